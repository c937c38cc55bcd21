use std::time::Instant;

use tokio::sync::Mutex;

use crate::model::error::Result;

/// Runs a job for many callers at once. Each gets the outcome of a run that began after they asked.
pub struct SingleFlight<T = Result<()>> {
    last: Mutex<Option<(Instant, T)>>,
}

impl<T> Default for SingleFlight<T> {
    fn default() -> Self {
        Self { last: Mutex::new(None) }
    }
}

impl<T: Clone> SingleFlight<T> {
    pub async fn run(&self, job: impl Future<Output = T>) -> T {
        self.run_after(Instant::now(), || job).await
    }

    pub async fn run_after<F: Future<Output = T>>(&self, asked: Instant, job: impl FnOnce() -> F) -> T {
        let mut last = self.last.lock().await;
        if let Some((_, outcome)) = last.as_ref().filter(|(began, _)| *began > asked) {
            return outcome.clone();
        }
        let began = Instant::now();
        last.insert((began, job().await)).1.clone()
    }
}
