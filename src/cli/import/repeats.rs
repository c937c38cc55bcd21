//! Notices users who are in several rows, where that may not do what was meant.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use anyhow::ensure;
use indexmap::IndexSet;

use super::plan::Row;
use super::record::{list, quote};

/// How many users are remembered for the note, which is only a hint.
const REMEMBERED_USERS: usize = 50_000;

#[derive(Default)]
pub struct Repeats {
    /// By user and stage.
    first_lines: HashMap<(String, Option<String>), u64>,
    pub note: Option<String>,
    /// By a hash of user and attribute: every user must be remembered, so each takes few bytes.
    first_segments: HashMap<u64, FirstSegment>,
    /// The line of each ref, by its hash.
    refs: HashMap<u64, u64>,
    hasher: RandomState,
    value_sets: IndexSet<Vec<String>>,
}

struct FirstSegment {
    line: u64,
    /// A position in `value_sets`.
    value_set: usize,
}

impl Repeats {
    /// For rows that set a score, where only a user's last row in each stage counts.
    pub fn note_overwrite(&mut self, row: &Row, unit: &str, line: u64) {
        if self.note.is_some() {
            return;
        }
        let result = (row.user_id.clone(), row.stage.clone());
        if let Some(first) = self.first_lines.get(&result) {
            let in_stage =
                row.stage.as_ref().map(|stage| format!(" for stage {}", quote(stage))).unwrap_or_default();
            self.note = Some(format!(
                "user {} is on {unit}s {first} and {line}{in_stage}. A user's latest row wins; --operator increment adds \
                 rows up, and --where chooses among them",
                quote(&row.user_id)
            ));
        } else if self.first_lines.len() < REMEMBERED_USERS {
            self.first_lines.insert(result, line);
        }
    }

    /// A second row under one ref would silently replace the first.
    pub fn check_new_ref(&mut self, row: &Row, unit: &str, line: u64) -> Result<(), String> {
        let Some(name) = &row.reference else { return Ok(()) };
        match *self.refs.entry(self.hasher.hash_one(name)).or_insert(line) {
            first if first == line => Ok(()),
            first => {
                Err(format!("ref {} is on {unit} {first} too. Each row needs a ref of its own", quote(name)))
            }
        }
    }

    /// For increments or stages under MOVE. A score moves with its user, in all stages at once, so the last
    /// segment would get the points of all.
    pub fn check_one_segment(
        &mut self,
        row: &Row,
        segment_by: &[String],
        unit: &str,
        line: u64,
    ) -> anyhow::Result<()> {
        let advice = match row.stage {
            Some(_) => "A board with stages can't keep points where they were earned",
            None => {
                "To keep points where they were earned, set transfers: STAY with updateBoard or in the console"
            }
        };
        for (attribute, values) in row.user.attributes.iter().filter(|(name, _)| segment_by.contains(name)) {
            let mut values = values.to_vec();
            values.sort_unstable();
            let (known, _) = self.value_sets.insert_full(values);
            let key = self.hasher.hash_one((&row.user_id, attribute));
            let first = self.first_segments.entry(key).or_insert(FirstSegment { line, value_set: known });
            ensure!(
                first.value_set == known,
                "user {} has {attribute} {} on {unit} {} and {} on {unit} {line}. On this board a user's whole \
                 score counts for their last {attribute}, so nothing was written. {advice}. To move them all, give \
                 the user's rows the same {attribute}",
                quote(&row.user_id),
                list(&self.value_sets[first.value_set]),
                first.line,
                list(&self.value_sets[known]),
            );
        }
        Ok(())
    }
}
