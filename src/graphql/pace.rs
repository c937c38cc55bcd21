//! Keeps subscriptions from taking all of a node, or of Redis, when thousands of different ones change at once.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};

/// A burst is merged into at most 20 messages a second.
const BETWEEN_MESSAGES: Duration = Duration::from_millis(50);
/// With more than 600 or so busy, each waits this much longer for every other one.
const SHARE: Duration = Duration::from_micros(84);
/// Requests get in between rounds of this many refreshes.
const AT_ONCE: usize = 64;
/// A refresh that waits for a load gives up its turn.
const LONGEST_TURN: Duration = Duration::from_millis(50);
pub const RETRY_AFTER: Duration = Duration::from_millis(250);

pub struct Pace {
    busy: AtomicU32,
    turns: Semaphore,
}

impl Default for Pace {
    fn default() -> Self {
        Self { busy: AtomicU32::new(0), turns: Semaphore::new(AT_ONCE) }
    }
}

/// A subscription that is refreshing, or resting after it.
pub struct Busy<'a> {
    pace: &'a Pace,
    since: Instant,
}

impl Pace {
    pub fn begin(&self) -> Busy<'_> {
        self.busy.fetch_add(1, Relaxed);
        Busy { pace: self, since: Instant::now() }
    }
}

impl Busy<'_> {
    /// `work` is made only once its turn has come, so that waiting takes little memory.
    pub async fn in_turn<F: Future>(&mut self, work: impl FnOnce() -> F) -> F::Output {
        let turn = self.pace.turns.acquire().await;
        self.since = Instant::now();
        let mut work = Box::pin(work());
        if let Ok(output) = timeout(LONGEST_TURN, &mut work).await {
            return output;
        }
        drop(turn);
        work.await
    }

    /// After a look that found nothing new, a quiet node need not rest at all.
    pub async fn rest(self, found_change: bool) {
        let share = SHARE * self.pace.busy.load(Relaxed);
        let rest = if found_change { share.max(BETWEEN_MESSAGES) } else { share };
        if rest >= Duration::from_millis(1) {
            tokio::time::sleep_until(self.since + rest).await;
        }
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.pace.busy.fetch_sub(1, Relaxed);
    }
}
