//! An exported entry: its CSV cells and its JSON line.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::columns::Columns;
use super::output::JsonNumber;
use crate::cli::spreadsheet::guard;
use crate::cli::value_list::Written;
use crate::model::limits;

/// The end of a `sortKey`, which tells when its result was reached.
const REACHED_DIGITS: usize = 32;

/// Tiebreaks stay raw, so that none passes through a float.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(default, skip_serializing)]
    pub sort_key: String,
    /// From the server in a final ranking, and otherwise from the `Ranker`. So is `prize`.
    #[serde(default)]
    pub rank: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prize: Option<Box<RawValue>>,
    exact_score: String,
    tiebreaks: Vec<Box<RawValue>>,
    achieved_at: String,
    /// Only in the overall ranking of a board with stages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage_count: Option<u64>,
    metadata: Option<Box<RawValue>>,
    pub segments: Option<Vec<Segment>>,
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
pub struct Segment {
    pub attribute: String,
    value: String,
}

#[derive(Serialize)]
pub struct Line<'a> {
    rank: u32,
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
    /// Left out where nobody wins any, and null for an entry that wins none.
    #[serde(skip_serializing_if = "Option::is_none")]
    prize: Option<Option<&'a RawValue>>,
    achieved_at: &'a str,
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
    pub fn cells(&self, columns: &Columns) -> Vec<String> {
        let attributes = self.attributes(columns);
        let mut cells = vec![self.rank.to_string(), guard(&self.user.id), guard(&self.user.name)];
        cells.extend(self.result());
        for name in &columns.attributes {
            cells.push(guard(&attributes.get(name.as_str()).map(Written::to_cell).unwrap_or_default()));
        }
        cells.extend(columns.stage.as_deref().map(guard));
        cells.extend(self.stage_count.map(|count| count.to_string()));
        cells.extend(columns.has_prize.then(|| guard(&self.prize_text())));
        cells.push(self.achieved_at.clone());
        cells
    }

    /// A string without its quotes, and any other value as JSON.
    fn prize_text(&self) -> String {
        let json = self.prize.as_deref().map_or("", RawValue::get);
        serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())
    }

    pub fn line<'a>(&'a self, columns: &'a Columns) -> Line<'a> {
        Line {
            rank: self.rank,
            user_id: &self.user.id,
            name: &self.user.name,
            score: JsonNumber(&self.exact_score),
            tiebreaks: &self.tiebreaks,
            attributes: self.attributes(columns),
            metadata: self.metadata.as_deref(),
            user_metadata: self.user.metadata.as_deref(),
            stage: columns.stage.as_deref(),
            stage_count: self.stage_count,
            prize: columns.has_prize.then_some(self.prize.as_deref()),
            achieved_at: &self.achieved_at,
        }
    }

    /// Those that the board ranks by are the entry's own, since its user may have moved after its period ended.
    fn attributes(&self, columns: &Columns) -> IndexMap<&str, Written<'_>> {
        let mut attributes: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for segment in self.segments.iter().flatten() {
            attributes.entry(&segment.attribute).or_default().push(&segment.value);
        }
        for Attribute { name, values } in self.user.attributes.iter().flatten() {
            if !columns.attributes.contains(name) {
                attributes.insert(name, values.iter().map(String::as_str).collect());
            } else if let Some(own) = attributes.get_mut(name.as_str()) {
                // In the user's order, since the first is their `Attribute.value`.
                own.sort_by_key(|value| values.iter().position(|present| present == value));
            }
        }
        attributes.into_iter().map(|(name, values)| (name, Written::new(values))).collect()
    }

    /// Whether it has as many segments as the API lists. On a STAY board it may then have earned in more.
    pub fn lists_most_segments(&self) -> bool {
        self.segments.as_ref().map_or(0, Vec::len) >= limits::SEGMENTS
    }
}
