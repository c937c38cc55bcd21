//! Keeps subscriptions from taking all of a node, or of Redis, when thousands of different ones change at once.
//!
//! Refreshes share a budget of rows in flight, so a request waits for at most that many. A large refresh
//! first queues with the large ones of its board, then with those of all boards, and only then with the small
//! ones. Each queue lets one budget's worth through, so a long queue delays nobody outside it for long.

use std::future::poll_fn;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};

/// A burst is merged into at most 20 messages a second.
const BETWEEN_MESSAGES: Duration = Duration::from_millis(50);
/// With more than 600 or so subscriptions busy, each rests this much longer for every other one.
const SHARE: Duration = Duration::from_micros(84);
const ROWS_IN_FLIGHT: usize = 1_024;
/// A refresh counts as at least this many rows, so at most 64 run at once.
const LEAST_ROWS: usize = 16;
/// A refresh that takes longer is waiting for something, such as a cold ranking, and gives up its turn.
const LONGEST_TURN: Duration = Duration::from_millis(50);
pub const RETRY_AFTER: Duration = Duration::from_millis(250);

pub struct Pace {
    /// How many subscriptions are refreshing, waiting to, or resting.
    busy: AtomicU32,
    all: Semaphore,
    large: Semaphore,
    large_by_board: Mutex<HashMap<String, Weak<Semaphore>>>,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            busy: AtomicU32::new(0),
            all: Semaphore::new(ROWS_IN_FLIGHT),
            large: Semaphore::new(ROWS_IN_FLIGHT),
            large_by_board: Mutex::default(),
        }
    }
}

/// What a refresh of more than the least size takes from the budget.
pub struct Large {
    rows: u32,
    board_queue: Arc<Semaphore>,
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

    /// `None` if a refresh of this many rows is a small one.
    pub fn weigh(&self, board_id: &str, rows: usize) -> Option<Large> {
        if rows <= LEAST_ROWS {
            return None;
        }
        let mut queues = self.large_by_board.lock();
        let board_queue = queues.get(board_id).and_then(Weak::upgrade).unwrap_or_else(|| {
            // Boards that nobody watches any more make room before the map grows.
            if queues.len() == queues.capacity() {
                queues.retain(|_, queue| queue.strong_count() > 0);
            }
            let queue = Arc::new(Semaphore::new(ROWS_IN_FLIGHT));
            queues.insert(board_id.into(), Arc::downgrade(&queue));
            queue
        });
        Some(Large { rows: rows.min(ROWS_IN_FLIGHT) as u32, board_queue })
    }
}

impl Busy<'_> {
    /// `work` is made only once its turn has come, so that waiting takes little memory.
    pub async fn in_small_turn<F: Future>(&mut self, work: impl FnOnce() -> F) -> F::Output {
        let turn = self.pace.all.acquire_many(LEAST_ROWS as u32).await;
        self.since = Instant::now();
        run_holding(turn, Box::pin(work())).await
    }

    pub async fn in_large_turn<F: Future>(&mut self, large: &Large, work: impl FnOnce() -> F) -> F::Output {
        let on_board = large.board_queue.acquire_many(large.rows).await;
        let among_large = self.pace.large.acquire_many(large.rows).await;
        let among_all = self.pace.all.acquire_many(large.rows).await;
        self.since = Instant::now();
        run_holding((on_board, among_large, among_all), Box::pin(work())).await
    }

    /// After a check that found nothing new, a quiet node need not rest at all.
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

async fn run_holding<Turn, F: Future + Unpin>(turn: Turn, mut work: F) -> F::Output {
    let mut polls = 0;
    let counted = poll_fn(|context| {
        polls += 1;
        std::pin::Pin::new(&mut work).poll(context)
    });
    let Ok(output) = timeout(LONGEST_TURN, counted).await else {
        drop(turn);
        return work.await;
    };
    // Reads of the in-process index never wait. Without this, each refresh would find the budget free, and
    // all of them would run before the next request.
    if polls == 1 {
        tokio::task::yield_now().await;
    }
    output
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    /// Starts a refresh for each board and size, none of which waits. Gives their numbers in the order in
    /// which they ran, with `None` for a request that arrived just after them all.
    async fn order_of(refreshes: Vec<(String, usize)>) -> Vec<Option<usize>> {
        let pace = Arc::new(Pace::default());
        let order = Arc::new(Mutex::new(Vec::new()));
        let mut tasks = Vec::new();
        for (number, (board, rows)) in refreshes.into_iter().enumerate() {
            let (pace, order) = (pace.clone(), order.clone());
            tasks.push(tokio::spawn(async move {
                let work = || async { order.lock().push(Some(number)) };
                match pace.weigh(&board, rows) {
                    Some(large) => pace.begin().in_large_turn(&large, work).await,
                    None => pace.begin().in_small_turn(work).await,
                }
            }));
        }
        let seen_by_request = order.clone();
        tasks.push(tokio::spawn(async move { seen_by_request.lock().push(None) }));
        join_all(tasks).await;
        order.lock().clone()
    }

    async fn ran_before(wanted: Option<usize>, refreshes: Vec<(String, usize)>) -> usize {
        order_of(refreshes).await.iter().position(|ran| *ran == wanted).unwrap()
    }

    #[tokio::test]
    async fn a_request_waits_for_one_budget_of_rows() {
        assert_eq!(ran_before(None, vec![("busy".into(), 200); 50]).await, 5);
        assert_eq!(ran_before(None, vec![("busy".into(), 10_000); 50]).await, 1);
    }

    #[tokio::test]
    async fn a_refresh_on_another_board_passes_a_long_queue() {
        for rows in [1, 200] {
            let mut refreshes = vec![("busy".into(), 200); 50];
            refreshes.push(("quiet".into(), rows));

            assert!(ran_before(Some(50), refreshes).await <= 10, "{rows} rows");
        }
    }

    #[tokio::test]
    async fn a_small_refresh_passes_the_large_ones_of_many_boards() {
        let mut refreshes: Vec<_> = (0..50).map(|board| (board.to_string(), 256)).collect();
        refreshes.push(("quiet".into(), 1));

        assert!(ran_before(Some(50), refreshes).await <= 8);
    }
}
