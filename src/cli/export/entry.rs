//! An exported entry: its rank, its CSV cells and its JSON line.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::output::JsonNumber;
use crate::cli::client::board::Board;
use crate::cli::spreadsheet::{self, ACHIEVED_AT, NAME, RANK, SCORE, STAGE, STAGE_COUNT, USER_ID, guard};
use crate::cli::value_list::Written;
use crate::model::board::{Ties, Transfers};
use crate::model::limits;

/// The end of a `sortKey`, which tells when its result was reached.
const REACHED_DIGITS: usize = 32;

/// Tiebreaks stay raw, so that none passes through a float.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(default, skip_serializing)]
    pub sort_key: String,
    exact_score: String,
    tiebreaks: Vec<Box<RawValue>>,
    achieved_at: String,
    /// Only in the overall ranking of a board with stages.
    #[serde(skip_serializing_if = "Option::is_none")]
    stage_count: Option<u64>,
    metadata: Option<Box<RawValue>>,
    segments: Option<Vec<Segment>>,
    user: User,
}

#[derive(Serialize, Deserialize)]
struct User {
    id: String,
    name: String,
    metadata: Option<Box<RawValue>>,
    attributes: Option<Vec<Attribute>>,
}

#[derive(Serialize, Deserialize)]
struct Attribute {
    name: String,
    values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Segment {
    attribute: String,
    value: String,
}

#[derive(Serialize)]
pub struct Line<'a> {
    rank: u64,
    user_id: &'a str,
    name: &'a str,
    score: JsonNumber<'a>,
    tiebreaks: &'a [Box<RawValue>],
    attributes: IndexMap<&'a str, Written<'a>>,
    metadata: Option<&'a RawValue>,
    user_metadata: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage_count: Option<u64>,
    achieved_at: &'a str,
}

pub fn headers(board: &Board, stage: Option<&str>) -> Vec<String> {
    let tiebreakers: Vec<&str> = board.tiebreakers.iter().map(|column| column.name.as_str()).collect();
    let attributes: Vec<&str> = board.segment_by.iter().map(String::as_str).collect();
    let (tiebreaks, attributes) =
        spreadsheet::extra_headers(&tiebreakers, &attributes, board.stages.is_some());
    let mut headers =
        [[RANK, USER_ID, NAME, SCORE].map(String::from).to_vec(), tiebreaks, attributes].concat();
    if board.stages.is_some() {
        headers.push(if stage.is_some() { STAGE } else { STAGE_COUNT }.into());
    }
    headers.push(ACHIEVED_AT.into());
    headers
}

impl Entry {
    /// What tied entries have in common. An average of stages is shown rounded, and only its key has it exactly.
    pub fn ranked_result(&self, sort_key: &str) -> Vec<String> {
        match self.stage_count {
            Some(_) => vec![sort_key[..sort_key.len().saturating_sub(REACHED_DIGITS)].to_owned()],
            None => self.result(),
        }
    }

    /// The score and the tiebreaks.
    fn result(&self) -> Vec<String> {
        let tiebreaks = self.tiebreaks.iter().map(|tiebreak| tiebreak.get().to_owned());
        std::iter::once(self.exact_score.clone()).chain(tiebreaks).collect()
    }

    /// Numbers need no guard: a spreadsheet reads -5 as a number.
    pub fn cells(&self, rank: u64, board: &Board, stage: Option<&str>) -> Vec<String> {
        let attributes = self.attributes(board);
        let mut cells = vec![rank.to_string(), guard(&self.user.id), guard(&self.user.name)];
        cells.extend(self.result());
        for name in &board.segment_by {
            cells.push(guard(&attributes.get(name.as_str()).map(Written::to_cell).unwrap_or_default()));
        }
        cells.extend(stage.map(guard));
        cells.extend(self.stage_count.map(|count| count.to_string()));
        cells.push(self.achieved_at.clone());
        cells
    }

    pub fn line<'a>(&'a self, rank: u64, board: &Board, stage: Option<&'a str>) -> Line<'a> {
        Line {
            rank,
            user_id: &self.user.id,
            name: &self.user.name,
            score: JsonNumber(&self.exact_score),
            tiebreaks: &self.tiebreaks,
            attributes: self.attributes(board),
            metadata: self.metadata.as_deref(),
            user_metadata: self.user.metadata.as_deref(),
            stage,
            stage_count: self.stage_count,
            achieved_at: &self.achieved_at,
        }
    }

    /// Those that the board ranks by are the entry's own, since its user may have moved after its period ended.
    fn attributes(&self, board: &Board) -> IndexMap<&str, Written<'_>> {
        let mut attributes: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for segment in self.segments.iter().flatten() {
            attributes.entry(&segment.attribute).or_default().push(&segment.value);
        }
        for Attribute { name, values } in self.user.attributes.iter().flatten() {
            if !board.segment_by.contains(name) {
                attributes.insert(name, values.iter().map(String::as_str).collect());
            } else if let Some(own) = attributes.get_mut(name.as_str()) {
                // In the user's order, since the first is their `Attribute.value`.
                own.sort_by_key(|value| values.iter().position(|present| present == value));
            }
        }
        attributes.into_iter().map(|(name, values)| (name, Written::new(values))).collect()
    }

    /// Whether it may have earned in more segments than the API lists.
    pub fn may_lack_segments(&self, board: &Board) -> bool {
        let listed = self.segments.as_ref().map_or(0, Vec::len);
        board.transfers == Transfers::Stay && listed >= limits::SEGMENTS
    }
}

/// Ranks results that arrive best first.
pub struct Ranker {
    ties: Ties,
    position: u64,
    rank: u64,
    previous: Vec<String>,
}

impl Ranker {
    pub fn new(ties: Ties) -> Self {
        Self { ties, position: 0, rank: 0, previous: Vec::new() }
    }

    pub fn next(&mut self, result: Vec<String>) -> u64 {
        self.position += 1;
        self.rank = match (self.ties, result == self.previous) {
            (Ties::Shared | Ties::Dense, true) => self.rank,
            (Ties::Dense, false) => self.rank + 1,
            _ => self.position,
        };
        self.previous = result;
        self.rank
    }
}
