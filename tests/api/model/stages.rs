//! The overall result on a board with stages, worked out from all of them each time.

use rand::RngExt;
use rand::rngs::StdRng;

use super::board::{Board, Entry};
use crate::harness::json;

pub const STAGES: [&str; 5] = ["1", "2", "l", "L", "a.b~c"];

#[derive(Clone, Copy)]
pub struct StageRules {
    is_average: bool,
    best: Option<usize>,
    pub at_least: usize,
}

impl StageRules {
    pub fn random(lowest_first: bool, random: &mut StdRng) -> Self {
        let (is_average, best) = (random.random_bool(0.5), random.random_range(1..4));
        if lowest_first && !is_average {
            return Self { is_average, best: Some(best), at_least: best };
        }
        Self {
            is_average,
            best: random.random_bool(0.5).then_some(best),
            at_least: random.random_range(1..3),
        }
    }

    pub fn input(self) -> String {
        let combine = if self.is_average { "AVERAGE" } else { "SUM" };
        format!("{{combine: {combine}, best: {}, atLeast: {}}}", json!(self.best), self.at_least)
    }

    pub fn overall(self, board: &Board, mut results: Vec<Entry>) -> Option<Entry> {
        let (stages, place) = (Some(results.len()), |entry: &Entry| (entry.at, entry.sequence));
        results.sort_by(|left, right| board.compare(left, right).then(place(left).cmp(&place(right))));
        results.truncate(self.best.unwrap_or(usize::MAX));
        results.sort_by_key(place);
        let divisor = if self.is_average { results.len() } else { 1 };
        let sum = results.into_iter().reduce(|sum, later| sum.plus(&later))?;
        Some(Entry { score: sum.score / divisor as f64, stages, ..sum })
    }
}
