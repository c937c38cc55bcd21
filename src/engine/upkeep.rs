//! A node's background work. None of it grows with the number of idle boards.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::Engine;
use super::clock::DELETE_AFTER;
use super::reads::View;
use crate::model::error::Result;
use crate::model::ranking::Scope;

const POLL_EVERY: Duration = Duration::from_millis(500);
/// By then all of this database's nodes have left a namespace, for long enough that Redis shows it as idle.
const NAMESPACE_LEFT_WITHIN: Duration = Duration::from_secs(7);
/// How many of the most recently written boards are loaded at start, before anyone asks.
const WARM_BOARDS: usize = 8;

impl Engine {
    pub(super) fn start_upkeep(self: &Arc<Self>, namespace: String) {
        self.repeat(|engine| async move { engine.refresh().await.map(|()| false) });
        self.repeat(|engine| async move { engine.settle().await.map(|()| false) });
        self.repeat(|engine| async move { engine.expire_due().await });
        self.repeat(|engine| async move { engine.do_due_chore().await });
        self.repeat(|engine| async move { engine.index.sweep(engine.now()).await });
        self.repeat(|engine| async move {
            engine.store.renew_claim().await;
            Ok(false)
        });
        self.repeat(|engine| async move {
            engine.store.check_health().await;
            Ok(false)
        });
        self.spawn(self.clone().follow_namespace(namespace));
        self.spawn(self.clone().follow_provider());
        self.spawn(self.clone().warm_up());
    }

    /// Runs a job now and then, and again at once while it says that there is more. Failures are logged
    /// where they happen.
    fn repeat<F: Future<Output = Result<bool>> + Send>(
        self: &Arc<Self>,
        job: impl Fn(Arc<Self>) -> F + Send + 'static,
    ) {
        let engine = self.clone();
        self.spawn(async move {
            loop {
                tokio::time::sleep(POLL_EVERY).await;
                while job(engine.clone()).await == Ok(true) {}
            }
        });
    }

    /// Keeps the index on the database's namespace, and clears away those that it has left.
    async fn follow_namespace(self: Arc<Self>, mut in_use: String) {
        let mut since = Instant::now();
        loop {
            tokio::time::sleep(POLL_EVERY).await;
            let Ok(namespaces) = self.store.namespaces(Some(&in_use)).await else { continue };
            if namespaces.present != in_use {
                self.index.use_namespace(&namespaces.present);
                in_use = namespaces.present;
                since = Instant::now();
            }
            if !namespaces.former.is_empty() && since.elapsed() >= NAMESPACE_LEFT_WITHIN {
                let _ = self.drop_namespaces(&namespaces.former).await;
            }
        }
    }

    async fn drop_namespaces(&self, former: &[String]) -> Result<()> {
        for namespace in former {
            self.index.drop_if_unused(namespace).await?;
        }
        self.store.forget_namespaces(former).await
    }

    async fn expire_due(&self) -> Result<bool> {
        match self.store.polls().next_expiry().await? {
            Some(due) if due < self.time_for_expiry() => self.expire().await,
            _ => Ok(false),
        }
    }

    async fn do_due_chore(&self) -> Result<bool> {
        let Some(chore) = self.store.polls().due_chore(self.clock.lasted(DELETE_AFTER)).await? else {
            return Ok(false);
        };
        let started = Instant::now();
        self.do_chore(chore).await?;
        // Leaves the write lock to users for at least half of the time.
        tokio::time::sleep(started.elapsed()).await;
        Ok(true)
    }

    async fn warm_up(self: Arc<Self>) {
        let mut boards: Vec<_> = self.catalog.state.read().boards.values().cloned().collect();
        boards.retain(|tracked| tracked.progress.floor.load(SeqCst) > tracked.board.incarnation());
        boards.sort_by_cached_key(|tracked| -tracked.progress.floor.load(SeqCst));
        for tracked in boards.into_iter().take(WARM_BOARDS) {
            let now = self.now();
            let Ok((ranking, period)) = Scope::default().resolve(&tracked.board, now) else { continue };
            let view = View::new(tracked, ranking, period, now);
            let _ = self.read_index(&view, &view.read(Vec::new(), false), false).await;
        }
    }
}
