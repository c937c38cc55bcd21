//! A node's background tasks, which all end when it stops.

use std::pin::pin;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, info_span};

/// How often a node looks at its stores for what it was not told.
pub const POLL_EVERY: Duration = Duration::from_millis(500);

/// Threads for work that computes for many milliseconds at a stretch. Among the requests it would make each
/// wait its turn; here the operating system interrupts it for them.
struct BulkThreads(Option<Runtime>);

impl Drop for BulkThreads {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

#[derive(Clone)]
pub struct Tasks {
    pub stop: CancellationToken,
    bulk: Handle,
}

impl Tasks {
    /// The bulk threads end when the first value is dropped.
    pub fn new() -> std::io::Result<(impl Send + Sync + 'static, Self)> {
        let runtime = Builder::new_multi_thread().thread_name("bulk").build()?;
        let tasks = Self { stop: CancellationToken::new(), bulk: runtime.handle().clone() };
        Ok((BulkThreads(Some(runtime)), tasks))
    }

    /// Runs `work` to its end on the bulk threads, even if the caller leaves.
    pub fn in_bulk<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        let (home, mut work) = (Handle::current(), Box::pin(work.in_current_span()));
        self.bulk.spawn(std::future::poll_fn(move |context| {
            // The connections that it opens serve others later, and must not depend on these busy threads.
            let _home = home.enter();
            work.as_mut().poll(context)
        }))
    }

    /// The task gives `None` if the node stops first. Its log lines bear `name`.
    pub fn spawn<T: Send + 'static>(
        &self,
        name: &'static str,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<Option<T>> {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(task).instrument(info_span!("task", name)))
    }

    /// Like `spawn`, on the bulk threads.
    pub fn spawn_in_bulk<T: Send + 'static>(
        &self,
        name: &'static str,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<Option<T>> {
        self.in_bulk(self.stop.clone().run_until_cancelled_owned(task).instrument(info_span!("task", name)))
    }

    /// Runs a method of `part` now and then. Failures are logged where they happen.
    pub fn repeat<P, F>(&self, name: &'static str, part: &P, round: impl Fn(P) -> F + Send + 'static)
    where
        P: Clone + Send + 'static,
        F: Future + Send,
    {
        let part = part.clone();
        self.spawn(name, async move {
            loop {
                tokio::time::sleep(POLL_EVERY).await;
                round(part.clone()).await;
            }
        });
    }
}

/// Runs `work` when its turn comes. One that takes longer than `longest`, as on a shard that hangs, goes on
/// without keeping the others waiting.
pub async fn in_turn<T>(turns: &Semaphore, longest: Duration, work: impl Future<Output = T>) -> T {
    let turn = turns.acquire().await;
    let mut work = pin!(work);
    if let Ok(outcome) = tokio::time::timeout(longest, &mut work).await {
        return outcome;
    }
    drop(turn);
    work.await
}
