//! A node's background tasks, which all end when it stops.

use std::time::Duration;

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, info_span};

/// How often a node looks at its stores for what it was not told.
pub const POLL_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct Tasks {
    pub stop: CancellationToken,
}

impl Tasks {
    /// The task gives `None` if the node stops first. Its log lines bear `name`.
    pub fn spawn<T: Send + 'static>(
        &self,
        name: &'static str,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<Option<T>> {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(task).instrument(info_span!("task", name)))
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
