//! This node's copy of the boards and credentials, and its regular look at what has changed in SQL.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::RwLock;
use tokio::sync::watch;

use super::auth::Credentials;
use super::shared_run::SharedRun;
use super::{Engine, clock};
use crate::model::Seq;
use crate::model::access::Named;
use crate::model::board::Board;
use crate::model::error::{Result, error};
use crate::store::{Head, StoredBoard};

/// A revocation reaches every node within this time, or the node stops serving what needs a token.
const TRUSTED_FOR: Duration = Duration::from_secs(2);
/// After a longer silence, reading the catalog again costs less than reading the journal.
const RESUME_WITHIN: Duration = Duration::from_secs(60);

/// A board, with what this node knows of its state in the index.
pub struct Tracked {
    pub board: Arc<Board>,
    pub progress: Arc<Progress>,
}

/// Outlives edits to the board's settings.
#[derive(Default)]
pub struct Progress {
    /// The highest version seen. Nothing older is served.
    pub floor: AtomicI64,
    /// The index's generation when its version was last found to be one of SQL's.
    pub verified: AtomicU64,
    /// SQL's version at the last catch-up.
    pub synced: AtomicI64,
    pub catching_up: SharedRun,
}

#[derive(Default)]
pub struct State {
    pub boards: BTreeMap<String, Arc<Tracked>>,
    by_incarnation: HashMap<Seq, Arc<Tracked>>,
    pub credentials: Credentials,
    /// The head as last read, and when it was asked for.
    heard: Option<(Head, clock::Instant)>,
    /// Boards that have changed or ended, and that the index has yet to be seen to know of. By incarnation.
    pub unsettled: HashMap<Seq, Arc<Tracked>>,
}

#[derive(Default)]
pub struct Catalog {
    pub state: RwLock<State>,
    refreshing: SharedRun,
    failing: AtomicBool,
    /// The highest number that this node has seen committed.
    pub highest_seq: AtomicI64,
    /// The database has gone back in time, and the other nodes have yet to be told.
    pub went_back: AtomicBool,
    pub revocations: watch::Sender<()>,
}

impl State {
    fn put_board(&mut self, id: &str, board: Option<Board>, version: Seq) {
        let old = self.boards.remove(id).and_then(|old| self.by_incarnation.remove(&old.board.incarnation()));
        self.unsettled.extend(old.clone().map(|old| (old.board.incarnation(), old)));
        let Some(board) = board else { return };
        let same = old.filter(|old| old.board.incarnation() == board.incarnation());
        let progress: Arc<Progress> = same.map(|old| old.progress.clone()).unwrap_or_default();
        progress.floor.fetch_max(version, SeqCst);
        let tracked = Arc::new(Tracked { board: Arc::new(board), progress });
        self.by_incarnation.insert(tracked.board.incarnation(), tracked.clone());
        self.unsettled.insert(tracked.board.incarnation(), tracked.clone());
        self.boards.insert(id.into(), tracked);
    }
}

impl Catalog {
    pub fn board(&self, id: &str) -> Option<Arc<Tracked>> {
        self.state.read().boards.get(id).cloned()
    }

    pub fn incarnation(&self, incarnation: Seq) -> Option<Arc<Tracked>> {
        self.state.read().by_incarnation.get(&incarnation).cloned()
    }

    /// The stored board, without parsing its settings again if they are known.
    pub fn parse(&self, stored: &StoredBoard) -> Result<Option<Arc<Board>>> {
        match self.incarnation(stored.incarnation).filter(|known| known.board.lineage.edited == stored.edited)
        {
            Some(known) => Ok(Some(known.board.clone())),
            None => Ok(stored.parse()?.map(Arc::new)),
        }
    }

    pub fn is_trusted(&self) -> bool {
        self.state.read().heard.as_ref().is_some_and(|(_, asked)| asked.elapsed() < TRUSTED_FOR)
    }
}

pub fn named<'a>(id: &'a str, tracked: Option<&'a Arc<Tracked>>) -> Named<'a> {
    Named { id, board: tracked.map(|tracked| &*tracked.board) }
}

impl Engine {
    /// Afterwards the catalog has all that was committed before the call.
    pub(super) async fn refresh(&self) -> Result<()> {
        let job =
            async { self.read_changes().await.inspect_err(|_| self.catalog.failing.store(true, SeqCst)) };
        Box::pin(self.catalog.refreshing.run(job)).await
    }

    /// Like `refresh`, but gives up at once in an outage.
    pub(super) async fn refresh_promptly(&self) -> Result<()> {
        let silent = || {
            let reason = self.store.trouble().unwrap_or("the database is not answering");
            error!(Unavailable, "This node can't serve that, because {reason}. Try again shortly.")
        };
        if self.catalog.failing.load(SeqCst) {
            return Err(silent());
        }
        tokio::time::timeout(TRUSTED_FOR, self.refresh()).await.unwrap_or_else(|_| {
            self.catalog.failing.store(true, SeqCst);
            Err(silent())
        })
    }

    /// Fails if the node might have missed a revocation or a change of a board's rights.
    pub(super) async fn require_trusted_catalog(&self) -> Result<()> {
        if self.catalog.is_trusted() { Ok(()) } else { self.refresh_promptly().await }
    }

    /// Runs `attempt` on the board as this node knows it, and after a failure, again if the board has
    /// changed: another node may just have made, edited or cleared it.
    pub(super) async fn with_board<T, F>(
        &self,
        id: &str,
        attempt: impl Fn(Option<Arc<Tracked>>) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut known = self.catalog.board(id);
        loop {
            let error = match attempt(known.clone()).await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            if self.refresh_promptly().await.is_err() {
                self.require_trusted_catalog().await?;
            }
            let newest = self.catalog.board(id);
            if newest.as_ref().map(Arc::as_ptr) == known.as_ref().map(Arc::as_ptr) {
                return Err(error);
            }
            known = newest;
        }
    }

    async fn read_changes(&self) -> Result<()> {
        let (catalog, sql) = (&self.catalog, self.store.polls());
        let highest = catalog.highest_seq.load(SeqCst);
        let asked = clock::Instant::now();
        let (head, database_time) = sql.head().await?;
        if self.clock.observe(database_time, asked) {
            self.notices.notify_all();
        }
        self.clock.reach(head.written_at);
        if head.seq < highest {
            tracing::warn!(
                "the database has gone back in time, as after a restore; checking every board again"
            );
            catalog.went_back.store(true, SeqCst);
            catalog.highest_seq.store(head.seq, SeqCst);
        }

        let last = catalog.state.read().heard.clone();
        let last = last.filter(|(last, heard)| {
            head.seq >= highest.max(last.seq) && head.epoch == last.epoch && heard.elapsed() < RESUME_WITHIN
        });
        let (last_seq, last_edit) = last.as_ref().map_or((head.seq, 0), |(last, _)| (last.seq, last.catalog));
        let (mut boards, mut credentials, mut versions) = (Vec::new(), Vec::new(), Vec::new());
        if head.catalog > last_edit {
            for stored in sql.boards_edited_after(last_edit).await? {
                boards.push((stored.parse()?, stored));
            }
            credentials = sql.credentials_edited_after(last_edit).await?;
        }
        if head.seq > last_seq {
            versions = sql.versions_after(last_seq).await?;
        }

        let mut changed = Vec::new();
        let mut revoked = last.is_none();
        {
            let mut state = catalog.state.write();
            if last.is_none() {
                *state = State { unsettled: std::mem::take(&mut state.unsettled), ..State::default() };
            }
            for (board, stored) in boards {
                state.put_board(&stored.id, board, stored.version);
                changed.push(stored.id);
            }
            for (id, credential) in credentials {
                revoked |= state.credentials.put(id, credential);
            }
            for (incarnation, version) in versions {
                let Some(tracked) = state.by_incarnation.get(&incarnation).cloned() else { continue };
                tracked.progress.floor.fetch_max(version, SeqCst);
                changed.push(tracked.board.id.clone());
                state.unsettled.insert(incarnation, tracked);
            }
            catalog.highest_seq.fetch_max(head.seq, SeqCst);
            state.heard = Some((head, asked));
        }
        catalog.failing.store(false, SeqCst);
        match last {
            Some(_) => changed.iter().for_each(|board_id| self.notices.notify(board_id)),
            None => self.notices.notify_all(),
        }
        if revoked {
            catalog.revocations.send_replace(());
        }
        Ok(())
    }

    /// The store that keeps this node from serving, if one does.
    pub fn unready(&self) -> Option<&'static str> {
        if let Some(reason) = self.store.trouble() {
            return Some(reason);
        }
        if self.catalog.failing.load(SeqCst) || !self.catalog.is_trusted() {
            return Some("the database is not answering");
        }
        self.index.trouble()
    }
}
