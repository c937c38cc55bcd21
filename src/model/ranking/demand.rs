//! How much a ranking is read.

use serde::{Deserialize, Serialize};

use super::RankingId;
use crate::model::Seq;
use crate::model::time::{HOUR, Micros, Time};

/// A read counts half as much after this long.
const HALF_LIFE: Micros = HOUR;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Demand {
    /// The incarnation.
    pub board: Seq,
    /// Its name when it was last read.
    pub ranking: String,
    pub read_at: Time,
    /// As they counted at `read_at`.
    reads: f64,
}

impl Demand {
    pub fn new(ranking: &RankingId, reads: u64, now: Time) -> Self {
        Self { board: ranking.slot.board, ranking: ranking.name(), read_at: now, reads: reads as f64 }
    }

    pub fn reads_at(&self, now: Time) -> f64 {
        self.reads * 0.5_f64.powf((now - self.read_at).max(0) as f64 / HALF_LIFE as f64)
    }

    /// Takes in the reads that came before these.
    pub fn add_earlier(&mut self, earlier: &Self) {
        self.reads += earlier.reads_at(self.read_at);
    }
}
