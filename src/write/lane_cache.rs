//! What this node's last commit in each lane left behind. While that commit is still the lane's head,
//! the next batch needs to read neither the head first nor the lane's boards.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use quick_cache::sync::Cache;

use super::draft::BoardState;
use crate::model::board::lane::{LANES, Lanes};
use crate::model::league::settlement::GroupOutcome;
use crate::store::{Commit, GroupKey};

/// After a conflict, other nodes are likely to be busy in the lane, and locking first wastes less.
const LOCK_AFTER_CONFLICT: Duration = Duration::from_secs(1);
const REMEMBERED_OUTCOMES: usize = 100_000;

#[derive(Default)]
struct Cached {
    head: Option<Commit>,
    /// Each board's incarnations by its id, as they were at `head`.
    boards: HashMap<String, Vec<BoardState>>,
    conflict_at: Option<Instant>,
}

pub struct LaneCache {
    lanes: Mutex<[Cached; LANES as usize]>,
    /// Each member of a league's group needs its outcome, at their first write of the next period.
    outcomes: Cache<GroupKey, Arc<GroupOutcome>>,
}

impl Default for LaneCache {
    fn default() -> Self {
        Self { lanes: Mutex::default(), outcomes: Cache::new(REMEMBERED_OUTCOMES) }
    }
}

impl LaneCache {
    pub fn outcome(&self, group: &GroupKey) -> Option<Arc<GroupOutcome>> {
        self.outcomes.get(group)
    }

    pub fn note_outcomes(&self, outcomes: HashMap<GroupKey, Arc<GroupOutcome>>) {
        outcomes.into_iter().for_each(|(group, outcome)| self.outcomes.insert(group, outcome));
    }

    /// `None` unless each of them is known.
    pub fn heads(&self, lanes: Lanes) -> Option<Vec<Commit>> {
        let cached = self.lanes.lock();
        lanes.iter().map(|lane| cached[lane.index()].head.clone()).collect()
    }

    pub fn board(&self, id: &str, lanes: Lanes) -> Option<Vec<BoardState>> {
        let cached = self.lanes.lock();
        lanes.iter().find_map(|lane| cached[lane.index()].boards.get(id)).cloned()
    }

    /// Takes heads that were just read. Where another node has committed, its boards are forgotten.
    pub fn note_heads(&self, heads: &[Commit]) {
        let mut cached = self.lanes.lock();
        for head in heads {
            let lane = &mut cached[head.lane.index()];
            if lane.head.as_ref() != Some(head) {
                lane.head = Some(head.clone());
                lane.boards.clear();
            }
        }
    }

    /// `boards` are those that the commit read in its lanes, as it left them.
    pub fn note_commit(&self, heads: Vec<Commit>, boards: Vec<BoardState>, edits_boards: bool) {
        let mut cached = self.lanes.lock();
        for head in heads {
            let lane = &mut cached[head.lane.index()];
            if edits_boards {
                lane.boards.clear();
            }
            lane.head = Some(head);
        }
        for state in boards.into_iter().filter(|_| !edits_boards) {
            let known = cached[state.board.lane().index()].boards.entry(state.board.id.clone()).or_default();
            known.retain(|other| other.board.incarnation() != state.board.incarnation());
            known.push(state);
        }
    }

    pub fn note_conflict(&self, lanes: Lanes) {
        let mut cached = self.lanes.lock();
        lanes.iter().for_each(|lane| cached[lane.index()].conflict_at = Some(Instant::now()));
    }

    pub fn had_conflict(&self, lanes: Lanes) -> bool {
        let cached = self.lanes.lock();
        lanes
            .iter()
            .any(|lane| cached[lane.index()].conflict_at.is_some_and(|at| at.elapsed() < LOCK_AFTER_CONFLICT))
    }
}
