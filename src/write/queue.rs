//! The writes that wait on this node, and which of them go next.
//!
//! It is a fair queue: each board gets an equal share of the work, so one change on a quiet board overtakes
//! another board's flood. To that end each operation is ordered by how much work its board has asked for.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::operation::{Kind, Pending};
use crate::model::board::lane::Lanes;
use crate::model::error::{Error, Result, error, require};

/// Changes in one transaction.
const BATCH: usize = 1_000;
/// A batch takes on further lanes only while it is this small, so quiet boards never wait for bulk work.
const SMALL_BATCH: usize = 256;
/// Larger batches that run at once. They take the node's processor, and this leaves workers for the small ones.
const LARGE_BATCHES: usize = 2;
/// Upkeep's share, in boards' shares. It must outrun all the writes that cause it.
const UPKEEP_SHARES: usize = 100;
/// A write that has waited this long is refused: its client has probably given up.
const WAIT_AT_MOST: Duration = Duration::from_secs(10);

pub struct Request<'a> {
    pub kind: Kind,
    pub board: Option<&'a str>,
    pub weight: usize,
    pub lanes: Lanes,
}

/// The work that its board had asked for with it, then the number of its arrival.
type Place = (u64, u64);

pub struct Queued {
    pub operation: Box<dyn Pending>,
    pub kind: Kind,
    lanes: Lanes,
    place: Place,
    /// It shares a batch only with operations of the same lanes.
    keeps_apart: bool,
    since: Instant,
    room: Room,
}

/// An operation's room in the queue, which is given back when its client has been answered.
struct Room {
    queue: Arc<Queue>,
    share: u64,
    weight: usize,
    /// What it takes of the queue's capacity. Upkeep takes none.
    taken: usize,
}

/// One board's part of the queue.
#[derive(Default)]
struct Share {
    /// Of its operations that have yet to be answered.
    weight: usize,
    /// The place of its last operation.
    last_place: f64,
}

#[derive(Default)]
struct State {
    waiting: BTreeMap<Place, Queued>,
    arrivals: u64,
    shares: HashMap<u64, Share>,
    weight: usize,
    /// The work done so far for each board that has had any waiting. A newcomer's places start here.
    served: f64,
    busy_lanes: Lanes,
    large_batches: usize,
    closed: bool,
}

pub struct Queue {
    state: Mutex<State>,
    capacity: usize,
    hasher: foldhash::fast::RandomState,
    changed: Notify,
}

/// Operations that share a transaction. No other batch of this node gets its lanes until it is given back.
#[derive(Default)]
pub struct Batch {
    pub operations: Vec<Queued>,
    pub lanes: Lanes,
    pub weight: usize,
    pub is_large: bool,
    /// Its one operation shares it with no other.
    is_exclusive: bool,
    keeps_apart: bool,
}

fn overloaded() -> Error {
    error!(Unavailable, "Too many writes are waiting, and this one was not made. Try again shortly.")
}

impl Queued {
    fn shares_batches(&self) -> bool {
        matches!(self.kind, Kind::Scores | Kind::Shared)
    }
}

impl Batch {
    fn has_room_for(&self, next: &Queued) -> bool {
        if self.weight == 0 {
            return true;
        }
        let limit = if self.lanes.contains(next.lanes) { BATCH } else { SMALL_BATCH };
        let lanes_suit = self.lanes == next.lanes || !(self.keeps_apart || next.keeps_apart);
        !self.is_exclusive && next.shares_batches() && lanes_suit && self.weight + next.room.weight <= limit
    }

    /// Whether any of its operations would wait for a lane that only another needs.
    pub fn mixes_lanes(&self) -> bool {
        self.operations.iter().any(|queued| queued.lanes != self.lanes)
    }

    pub fn refuse_late(&mut self) {
        for late in self.operations.extract_if(.., |queued| queued.since.elapsed() > WAIT_AT_MOST) {
            late.operation.answer(Some(&overloaded()));
        }
    }
}

impl State {
    /// Moves what can join it into the batch. With `may_grow`, the batch may take further lanes.
    fn fill(&mut self, batch: &mut Batch, may_grow: bool) {
        // An operation that must wait for a lane keeps later ones out of its others, or it might wait for ever.
        let mut blocked = self.busy_lanes.without(batch.lanes);
        let may_be_large = batch.is_large || self.large_batches < LARGE_BATCHES;
        let before = batch.weight;
        let mut places = Vec::new();
        for (place, next) in &self.waiting {
            if next.lanes.overlaps(blocked) {
                blocked |= next.lanes;
            } else if batch.has_room_for(next)
                && (may_grow || batch.lanes.contains(next.lanes))
                && (may_be_large || batch.weight + next.room.weight <= SMALL_BATCH)
            {
                batch.lanes |= next.lanes;
                batch.weight += next.room.weight;
                batch.is_exclusive = !next.shares_batches();
                batch.keeps_apart |= next.keeps_apart;
                places.push(*place);
            }
        }
        batch.operations.extend(places.iter().filter_map(|place| self.waiting.remove(place)));
        self.busy_lanes |= batch.lanes;
        self.served += (batch.weight - before) as f64 / self.shares.len().max(1) as f64;
        if batch.weight > SMALL_BATCH && !batch.is_large {
            batch.is_large = true;
            self.large_batches += 1;
        }
    }
}

impl Queue {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::default(),
            capacity,
            hasher: Default::default(),
            changed: Notify::new(),
        })
    }

    pub fn close(&self) {
        self.state.lock().closed = true;
        self.changed.notify_waiters();
    }

    pub fn push(self: &Arc<Self>, request: Request, operation: Box<dyn Pending>) -> Result<()> {
        let Request { kind, board, weight, lanes } = request;
        let (weight, is_upkeep) = (weight.max(1), kind == Kind::Upkeep);
        let share_key = self.hasher.hash_one((board, is_upkeep));

        let mut guard = self.state.lock();
        let state = &mut *guard;
        require!(!state.closed, Unavailable, "This node is stopping, and nothing was written. Try again.");
        let own = weight + state.shares.get(&share_key).map_or(0, |share| share.weight);
        // A board with little waiting still gets in when others have filled the queue.
        let capacity = if own <= self.capacity / 100 { 2 * self.capacity } else { self.capacity };
        if !is_upkeep && state.weight > 0 && state.weight + weight > capacity {
            return Err(overloaded());
        }
        let taken = if is_upkeep { 0 } else { weight };
        state.weight += taken;
        let share = state.shares.entry(share_key).or_default();
        share.weight += weight;
        let cost = weight as f64 / if is_upkeep { UPKEEP_SHARES as f64 } else { 1.0 };
        share.last_place = share.last_place.max(state.served) + cost;

        state.arrivals += 1;
        let room = Room { queue: self.clone(), share: share_key, weight, taken };
        let place = (share.last_place as u64, state.arrivals);
        let queued =
            Queued { operation, kind, lanes, place, keeps_apart: false, since: Instant::now(), room };
        state.waiting.insert(place, queued);
        // Otherwise the worker that holds its lane will find it.
        if !lanes.overlaps(state.busy_lanes) {
            self.changed.notify_one();
        }
        Ok(())
    }

    /// Waits for operations whose lanes are free. `None` once the queue is closed and empty.
    pub async fn next_batch(&self) -> Option<Batch> {
        loop {
            let mut changed = pin!(self.changed.notified());
            changed.as_mut().enable();
            let mut batch = Batch::default();
            let (is_over, more_can_start) = {
                let mut state = self.state.lock();
                state.fill(&mut batch, true);
                let can_start = |queued: &Queued| !queued.lanes.overlaps(state.busy_lanes);
                (state.closed && state.waiting.is_empty(), state.waiting.values().any(can_start))
            };
            if !batch.operations.is_empty() {
                if more_can_start {
                    self.changed.notify_one();
                }
                return Some(batch);
            }
            if is_over {
                self.changed.notify_waiters();
                return None;
            }
            changed.await;
            // No timer: this only lets in the requests that the node has already received.
            tokio::task::yield_now().await;
        }
    }

    /// Adds what has arrived for the batch's lanes while it waited for them.
    pub fn top_up(&self, batch: &mut Batch) {
        self.state.lock().fill(batch, false);
    }

    /// Returns the batch's operations to their places, to go on in a batch for each set of lanes.
    pub fn split(&self, batch: &mut Batch) {
        let apart =
            batch.operations.drain(..).map(|queued| (queued.place, Queued { keeps_apart: true, ..queued }));
        self.state.lock().waiting.extend(apart);
    }

    /// Frees the batch's lanes. Its worker looks for the next batch itself, so nobody is woken.
    pub fn give_back(&self, batch: &Batch) {
        let mut state = self.state.lock();
        state.busy_lanes = state.busy_lanes.without(batch.lanes);
        state.large_batches -= usize::from(batch.is_large);
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        let mut state = self.queue.state.lock();
        state.weight -= self.taken;
        let share = state.shares.entry(self.share).or_default();
        share.weight -= self.weight;
        if share.weight == 0 {
            state.shares.remove(&self.share);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::model::board::lane::Lane;
    use crate::store::Sql;
    use crate::write::draft::Draft;
    use crate::write::operation::{Operation, Submitted};

    struct Nothing;

    impl Operation for Nothing {
        type Output = ();
        const KIND: Kind = Kind::Scores;

        async fn apply(&self, _: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
            Ok(())
        }
    }

    fn push_as(queue: &Arc<Queue>, kind: Kind, board: &str, lanes: &[i16], weight: usize) -> Result<()> {
        let lanes = lanes.iter().map(|lane| Lane::from_stored(*lane)).collect();
        queue.push(Request { kind, board: Some(board), weight, lanes }, Submitted::new(Arc::new(Nothing)).0)
    }

    fn push(queue: &Arc<Queue>, board: &str, lanes: &[i16], weight: usize) {
        push_as(queue, Kind::Scores, board, lanes, weight).unwrap();
    }

    fn take(queue: &Queue) -> Option<Batch> {
        queue.next_batch().now_or_never().flatten()
    }

    fn weights(batch: &Batch) -> Vec<usize> {
        batch.operations.iter().map(|queued| queued.room.weight).collect()
    }

    #[test]
    fn a_quiet_board_overtakes_the_floods_in_its_lane() {
        let queue = Queue::new(100_000);
        (0..48).for_each(|n| push(&queue, &format!("import {}", n % 24), &[1], 1_000));
        let first = take(&queue).unwrap();
        push(&queue, "quiet", &[1], 1);
        assert!(take(&queue).is_none());
        queue.give_back(&first);
        assert_eq!(weights(&take(&queue).unwrap()), [1]);
    }

    #[test]
    fn quiet_boards_of_many_lanes_share_a_batch_and_bulk_work_gets_its_own() {
        let queue = Queue::new(100_000);
        push(&queue, "import", &[31], 500);
        (1..=30).for_each(|lane| push(&queue, &lane.to_string(), &[lane], 1));
        let (small, large) = (take(&queue).unwrap(), take(&queue).unwrap());
        assert_eq!((weights(&small), weights(&large)), (vec![1; 30], vec![500]));
    }

    #[test]
    fn a_batch_that_is_split_goes_on_lane_by_lane() {
        let queue = Queue::new(100_000);
        [("a", 1, 1), ("b", 2, 2), ("c", 1, 3)]
            .into_iter()
            .for_each(|(board, lane, weight)| push(&queue, board, &[lane], weight));
        let mut mixed = take(&queue).unwrap();
        queue.split(&mut mixed);
        queue.give_back(&mixed);
        assert_eq!([weights(&take(&queue).unwrap()), weights(&take(&queue).unwrap())], [vec![1, 3], vec![2]]);
    }

    #[test]
    fn an_operation_that_waits_for_one_lane_keeps_its_others_free() {
        let queue = Queue::new(100_000);
        push(&queue, "a", &[1], 1);
        let running = take(&queue).unwrap();
        push(&queue, "both", &[1, 2], 2);
        push(&queue, "b", &[2], 3);
        assert!(take(&queue).is_none());
        queue.give_back(&running);
        assert_eq!(weights(&take(&queue).unwrap()), [2, 3]);
    }

    #[test]
    fn a_full_queue_still_takes_a_quiet_board_and_upkeep_which_goes_before_the_flood() {
        let queue = Queue::new(2_000);
        (0..2).for_each(|_| push(&queue, "import", &[1], 1_000));
        assert_eq!(push_as(&queue, Kind::Scores, "import", &[1], 1), Err(overloaded()));
        push_as(&queue, Kind::Upkeep, "import", &[1], 999).unwrap();
        push(&queue, "quiet", &[1], 1);
        for expected in [1, 999, 1_000] {
            let batch = take(&queue).unwrap();
            assert_eq!(weights(&batch), [expected]);
            queue.give_back(&batch);
        }
    }
}
