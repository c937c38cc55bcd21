//! Checks rows against the board, and stores them in a temporary file as batches that are ready to send.
//!
//! So memory stays small, and what is written is what was checked, even if the source changes meanwhile.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, Write};

use anyhow::{Context, bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::record::{about, quote};
use super::renames::Renames;
use super::repeats::Repeats;
use super::{change, number};
use crate::cli::client::board::Board;
use crate::cli::progress::count;
use crate::model::board::Transfers;
use crate::model::error::Code;
use crate::model::scoring::decimal::Decimal;
use crate::model::user::UserPatch;
use crate::model::user::name;
use crate::model::{Metadata, limits, time};

/// Well under the server's limit on a request.
const BATCH_BYTES: usize = 4 << 20;
const PROBLEMS_SHOWN: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operator {
    /// Replace the score
    Set,
    /// Add to the score
    Increment,
    /// Keep the better score
    Best,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Rules {
    /// What a row does to its user's score
    #[arg(long, value_enum, default_value_t = Operator::Set, ignore_case = true)]
    pub operator: Operator,

    /// Round values that have more decimals than the board, instead of refusing them
    #[arg(long)]
    round: bool,

    /// Import the good rows and list the bad ones, instead of writing nothing
    #[arg(long)]
    skip_bad_rows: bool,
}

pub struct Row {
    pub user_id: String,
    pub user: UserPatch,
    pub score: Decimal,
    pub tiebreaks: Vec<Decimal>,
    pub at: Option<Timestamp>,
    pub metadata: Option<Metadata>,
    pub reference: Option<String>,
    /// Set on a board with stages, and on no other.
    pub stage: Option<String>,
    /// Pairs of attribute and value that the row counts in. If empty, the server goes by the user's attributes.
    pub segments: Vec<(String, String)>,
}

pub struct Batch {
    pub rows: u64,
    /// Stands for the changes of this batch and of all before it.
    pub digest: String,
}

/// A batch as it is stored: the line of each row, and the `changes` argument of `applyScores`.
pub type StoredBatch = (Vec<u64>, Box<RawValue>);

pub struct Plan {
    pub operator: Operator,
    has_refs: bool,
    /// What the source's rows are counted in, such as `line`.
    pub unit: &'static str,
    /// Never empty in a finished plan.
    pub batches: Vec<Batch>,
    pub renames: Renames,
    file: File,
}

impl Plan {
    /// Whether sending the rows a second time would count them twice.
    pub fn adds_up(&self) -> bool {
        self.operator == Operator::Increment && !self.has_refs
    }

    pub fn rows(&self) -> u64 {
        self.batches.iter().map(|batch| batch.rows).sum()
    }

    pub fn stored_batches(&self) -> impl Iterator<Item = std::io::Result<StoredBatch>> {
        BufReader::new(&self.file).lines().map(|line| Ok(serde_json::from_str(&line?)?))
    }
}

pub struct Planner<'a> {
    board: &'a Board,
    pub rules: Rules,
    pub plan: Plan,
    latest: Timestamp,
    repeats: Repeats,
    problems: Vec<String>,
    bad_rows: u64,
    lines: Vec<u64>,
    changes: Vec<u8>,
    hasher: Sha256,
}

impl<'a> Planner<'a> {
    pub fn new(board: &'a Board, rules: Rules, unit: &'static str) -> anyhow::Result<Self> {
        let file = tempfile::tempfile().context("cannot create a temporary file")?;
        let operator = rules.operator;
        Ok(Self {
            board,
            rules,
            plan: Plan {
                operator,
                has_refs: false,
                unit,
                batches: Vec::new(),
                renames: Renames::default(),
                file,
            },
            latest: Timestamp::now() + SignedDuration::from_mins(1),
            repeats: Repeats::default(),
            problems: Vec::new(),
            bad_rows: 0,
            lines: Vec::new(),
            changes: Vec::new(),
            hasher: Sha256::new_with_prefix(&board.generation),
        })
    }

    /// Takes the next row of the source, or the reason why it could not be read.
    pub fn add(&mut self, line: u64, row: Result<Row, String>) -> anyhow::Result<()> {
        let row = row.and_then(|row| self.check(row));
        match row.and_then(|row| self.repeats.check_new_ref(&row, self.plan.unit, line).map(|()| row)) {
            Ok(row) => self.store(line, &row)?,
            Err(problem) => {
                self.bad_rows += 1;
                if self.rules.skip_bad_rows || self.problems.len() < PROBLEMS_SHOWN {
                    self.problems.push(format!("{} {line}: {problem}", self.plan.unit));
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<Plan> {
        self.problems.iter().for_each(|problem| eprintln!("{problem}"));
        let bad_rows = count(self.bad_rows, "bad row");
        if self.bad_rows > 0 && !self.rules.skip_bad_rows {
            let shown = if self.bad_rows > PROBLEMS_SHOWN as u64 { " (the first are above)" } else { "" };
            bail!("found {bad_rows}{shown}. Nothing was written. --skip-bad-rows imports the rest");
        } else if self.bad_rows > 0 {
            eprintln!("Note: skipping {bad_rows}, listed above.");
        }
        self.close_batch()?;
        ensure!(!self.plan.batches.is_empty(), "there are no rows to import");
        if let Some(note) = self.repeats.note {
            eprintln!("Note: {note}.");
        }
        self.plan.file.rewind()?;
        Ok(self.plan)
    }

    /// Refuses what the server would refuse.
    fn check(&self, mut row: Row) -> Result<Row, String> {
        limits::check_id("", &row.user_id)
            .map_err(|error| about("user_id", &row.user_id, error.message.trim()))?;
        if let Some(name) = &row.reference {
            limits::check_id("", name).map_err(|error| about("ref", name, error.message.trim()))?;
        }
        let name_is_sound =
            || row.user.name.iter().chain(&row.user.default_name).try_for_each(|given| name::check(given));
        row.user.check().and_then(|()| name_is_sound()).map_err(|error| {
            let named = row.user.name.as_ref().map(|name| format!(", named {}", quote(name)));
            format!("user {}{}: {}", quote(&row.user_id), named.unwrap_or_default(), error.message)
        })?;
        limits::check_metadata(row.metadata.as_ref()).map_err(|error| error.message)?;
        if let Some(at) = row.at {
            if at > self.latest {
                return Err(format!("at {at} is in the future"));
            }
            time::supported(at).map_err(|error| format!("at {}", error.message))?;
        }

        row.score = self.fit("score", row.score)?;
        if self.board.is_trending() && row.score.to_string().starts_with('-') {
            return Err(format!("score {} is negative, which a trending board does not take", row.score));
        }
        if !row.tiebreaks.is_empty() || self.rules.operator != Operator::Increment {
            self.board.check_tiebreak_count(row.tiebreaks.len())?;
        }
        for (value, tiebreaker) in row.tiebreaks.iter_mut().zip(&self.board.tiebreakers) {
            *value = self.fit(&tiebreaker.name, *value)?;
        }
        if self.board.transfers == Transfers::Stay && row.reference.is_some() && row.at.is_none() {
            row.segments = self.segments_of(&row)?;
        }
        Ok(row)
    }

    /// An undated row that is imported again keeps its first time, and would count in its user's segments of
    /// that time, whatever it says now. So its segments are named outright, which takes all of them or none.
    fn segments_of(&self, row: &Row) -> Result<Vec<(String, String)>, String> {
        let mut segments = Vec::new();
        let mut missing = None;
        for attribute in &self.board.segment_by {
            match row.user.attributes.iter().find(|(name, _)| name == attribute) {
                Some((_, values)) => {
                    segments.extend(values.iter().map(|value| (attribute.clone(), value.clone())))
                }
                None => missing = Some(attribute),
            }
        }
        if let (Some((given, _)), Some(missing)) = (segments.first(), missing) {
            return Err(format!(
                "{given} is given and {missing} is not. On a STAY board, a row with a ref needs both, or a date \
                 (--column at=HEADER)"
            ));
        }
        Ok(segments)
    }

    fn fit(&self, field: &str, value: Decimal) -> Result<Decimal, String> {
        let decimals = self.board.decimals;
        let value = if self.rules.round { number::round(value, decimals) } else { value };
        match value.to_units(decimals) {
            Ok(_) => Ok(value),
            Err(error) if error.code == Code::OutOfRange => Err(format!("{field} {}", error.message)),
            Err(_) => Err(format!(
                "{field} {value} has more decimals than the board's {decimals}. --round rounds it, or updateBoard \
                 gives the board more"
            )),
        }
    }

    fn store(&mut self, line: u64, row: &Row) -> anyhow::Result<()> {
        if self.rules.operator == Operator::Set {
            self.repeats.note_overwrite(row, self.plan.unit, line);
        }
        let rows_combine = self.rules.operator == Operator::Increment || row.stage.is_some();
        if rows_combine && self.board.transfers == Transfers::Move {
            self.repeats.check_one_segment(row, &self.board.segment_by, self.plan.unit, line)?;
        }
        self.plan.has_refs |= row.reference.is_some();
        self.plan.renames.add(row, line);
        self.changes.push(if self.lines.is_empty() { b'[' } else { b',' });
        change::write(&mut self.changes, &self.board.id, self.rules.operator, row)?;
        self.lines.push(line);
        if self.lines.len() == limits::LIST || self.changes.len() > BATCH_BYTES {
            self.close_batch()?;
        }
        Ok(())
    }

    fn close_batch(&mut self) -> anyhow::Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        self.changes.push(b']');
        self.hasher.update(&self.changes);
        let digest = BASE64_URL_SAFE_NO_PAD.encode(self.hasher.clone().finalize());
        self.plan.batches.push(Batch { rows: self.lines.len() as u64, digest });

        let stored = format!("[{:?},{}]\n", self.lines, str::from_utf8(&self.changes)?);
        self.plan.file.write_all(stored.as_bytes()).context("cannot write to a temporary file")?;
        self.lines.clear();
        self.changes.clear();
        Ok(())
    }
}
