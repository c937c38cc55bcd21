//! Which columns an export has.
//!
//! A final ranking keeps the rules that it had, which may no longer be the board's. So the ranking and its
//! entries have the last word.

use indexmap::IndexSet;

use super::entry::Entry;
use super::ranking::Ranking;
use crate::cli::client::board::Board;
use crate::cli::spreadsheet::{self, ACHIEVED_AT, NAME, PRIZE, RANK, SCORE, STAGE, STAGE_COUNT, USER_ID};

pub struct Columns {
    pub tiebreakers: Vec<String>,
    /// Those that the ranking is segmented by.
    pub attributes: IndexSet<String>,
    /// From `--stage`.
    pub stage: Option<String>,
    pub has_stage_count: bool,
    pub has_prize: bool,
}

impl Columns {
    pub fn new(board: &Board, ranking: &Ranking, stage: Option<String>, has_prize: bool) -> Self {
        Self {
            tiebreakers: ranking.tiebreakers.clone(),
            attributes: board.segment_by.iter().cloned().collect(),
            has_stage_count: board.stages.is_some() && stage.is_none(),
            stage,
            has_prize,
        }
    }

    /// Makes room for all that an entry of a final ranking holds.
    pub fn fit(&mut self, entry: &Entry) {
        self.attributes.extend(entry.segments.iter().flatten().map(|segment| segment.attribute.clone()));
        self.has_stage_count = entry.stage_count.is_some();
        self.has_prize |= entry.prize.is_some();
    }

    pub fn headers(&self) -> Vec<String> {
        let tiebreakers: Vec<&str> = self.tiebreakers.iter().map(String::as_str).collect();
        let attributes: Vec<&str> = self.attributes.iter().map(String::as_str).collect();
        let mut taken = spreadsheet::stage_headers(self.stage.is_some() || self.has_stage_count).to_vec();
        taken.extend(self.has_prize.then_some(PRIZE));
        let (tiebreaks, attributes) = spreadsheet::extra_headers(&tiebreakers, &attributes, &taken);

        let mut headers =
            [[RANK, USER_ID, NAME, SCORE].map(String::from).to_vec(), tiebreaks, attributes].concat();
        headers.extend(self.stage.is_some().then(|| STAGE.into()));
        headers.extend(self.has_stage_count.then(|| STAGE_COUNT.into()));
        headers.extend(self.has_prize.then(|| PRIZE.into()));
        headers.push(ACHIEVED_AT.into());
        headers
    }
}
