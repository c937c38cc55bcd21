//! Checks rows against the board, and stores them in a temporary file as batches that are ready to send.
//!
//! So memory stays small, and what is written is what was checked, even if the source changes meanwhile.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::number;
use crate::cli::client::board::Board;
use crate::cli::progress::count;
use crate::model::error::{self, Code};
use crate::model::limits;
use crate::model::score::Decimal;
use crate::model::time;

/// Well under the server's limit on a request.
const BATCH_BYTES: usize = 4 << 20;
const PROBLEMS_SHOWN: usize = 20;
/// How many users are remembered in order to notice a repeat.
const REMEMBERED_USERS: usize = 50_000;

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

pub struct Row {
    pub user_id: String,
    pub name: Option<String>,
    pub score: Decimal,
    pub tiebreaks: Vec<Decimal>,
    pub at: Option<Timestamp>,
    pub attributes: Vec<(String, String)>,
    pub metadata: Option<Value>,
    pub user_metadata: Option<Value>,
}

impl Row {
    pub fn new(user_id: String, score: Decimal) -> Self {
        let (tiebreaks, attributes) = (Vec::new(), Vec::new());
        Self {
            user_id,
            name: None,
            score,
            tiebreaks,
            at: None,
            attributes,
            metadata: None,
            user_metadata: None,
        }
    }
}

pub struct Batch {
    pub rows: u64,
    /// Stands for the changes of this batch and of all before it.
    pub digest: String,
}

/// A batch as it is stored: the line of each row, and the `changes` argument of `applyScores`.
pub type StoredBatch = (Vec<u64>, Box<serde_json::value::RawValue>);

pub struct Plan {
    pub operator: Operator,
    pub unit: &'static str,
    /// Never empty.
    pub batches: Vec<Batch>,
    file: File,
}

impl Plan {
    pub fn rows(&self) -> u64 {
        self.batches.iter().map(|batch| batch.rows).sum()
    }

    pub fn stored_batches(&self) -> impl Iterator<Item = std::io::Result<StoredBatch>> {
        BufReader::new(&self.file).lines().map(|line| Ok(serde_json::from_str(&line?)?))
    }
}

pub struct Planner<'a> {
    pub board: &'a Board,
    pub operator: Operator,
    /// What the source's rows are counted in.
    pub unit: &'static str,
    round: bool,
    latest: Timestamp,
    first_lines: HashMap<String, u64>,
    repeat: Option<String>,
    problems: Vec<String>,
    bad_rows: u64,
    lines: Vec<u64>,
    changes: Vec<u8>,
    hasher: Sha256,
    batches: Vec<Batch>,
    file: BufWriter<File>,
}

impl<'a> Planner<'a> {
    pub fn new(board: &'a Board, operator: Operator, round: bool) -> anyhow::Result<Self> {
        Ok(Self {
            board,
            operator,
            unit: "line",
            round,
            latest: Timestamp::now() + SignedDuration::from_mins(1),
            first_lines: HashMap::new(),
            repeat: None,
            problems: Vec::new(),
            bad_rows: 0,
            lines: Vec::new(),
            changes: Vec::new(),
            hasher: Sha256::new_with_prefix(&board.generation),
            batches: Vec::new(),
            file: BufWriter::new(tempfile::tempfile().context("cannot create a temporary file")?),
        })
    }

    /// Takes the next row of the source, or the reason why it could not be read.
    pub fn add(&mut self, line: u64, row: Result<Row, String>) -> anyhow::Result<()> {
        match row.and_then(|row| self.check(row)) {
            Ok(row) if self.bad_rows == 0 => self.store(line, &row)?,
            Ok(_) => {}
            Err(problem) => {
                self.bad_rows += 1;
                if self.problems.len() < PROBLEMS_SHOWN {
                    self.problems.push(format!("{} {line}: {problem}", self.unit));
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<Plan> {
        if self.bad_rows > 0 {
            self.problems.iter().for_each(|problem| eprintln!("{problem}"));
            let shown = if self.bad_rows > PROBLEMS_SHOWN as u64 { " (the first are above)" } else { "" };
            bail!("found {}{shown}. Nothing was written", count(self.bad_rows, "bad row"));
        }
        self.close_batch()?;
        ensure!(!self.batches.is_empty(), "there are no rows to import");
        if let Some(repeat) = self.repeat {
            eprintln!("Note: {repeat}. A user's last row wins; --operator increment adds rows up.");
        }
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        Ok(Plan { operator: self.operator, unit: self.unit, batches: self.batches, file })
    }

    /// Refuses what the server would refuse.
    fn check(&self, mut row: Row) -> Result<Row, String> {
        check_text("user_id", &row.user_id, limits::check_id)?;
        check_text("name", row.name.as_ref().unwrap_or(&row.user_id), limits::check_name)?;
        for (name, value) in &row.attributes {
            check_text(name, value, limits::check_id)?;
        }
        for metadata in row.metadata.iter().chain(&row.user_metadata) {
            limits::check_metadata(Some(&metadata.to_string())).map_err(|error| error.message)?;
        }
        if let Some(at) = row.at.filter(|at| *at > self.latest) {
            return Err(format!("at {at} is in the future"));
        }
        if let Some(at) = row.at {
            time::supported(at).map_err(|error| format!("at {}", error.message))?;
        }

        row.score = self.fit("score", row.score)?;
        if self.board.is_trending() && row.score.to_string().starts_with('-') {
            return Err(format!("score {} is negative, which a trending board does not take", row.score));
        }
        let (needed, given) = (self.board.tiebreakers.len(), row.tiebreaks.len());
        if given != needed && (given > 0 || self.operator != Operator::Increment) {
            return Err(format!(
                "the board has {}, and the row has {given}",
                count(needed as u64, "tiebreaker")
            ));
        }
        for (value, tiebreaker) in row.tiebreaks.iter_mut().zip(&self.board.tiebreakers) {
            *value = self.fit(&tiebreaker.name, *value)?;
        }
        Ok(row)
    }

    fn fit(&self, field: &str, value: Decimal) -> Result<Decimal, String> {
        let decimals = self.board.decimals;
        let value = if self.round { number::round(value, decimals) } else { value };
        match value.to_units(decimals) {
            Ok(_) => Ok(value),
            Err(error) if error.code == Code::OutOfRange => Err(format!("{field} {}", error.message)),
            Err(_) => Err(format!(
                "{field} {value} has more decimals than the board's {decimals}. --round rounds it"
            )),
        }
    }

    fn store(&mut self, line: u64, row: &Row) -> anyhow::Result<()> {
        if self.operator == Operator::Set && self.repeat.is_none() {
            self.look_for_repeat(line, &row.user_id);
        }
        self.changes.push(if self.lines.is_empty() { b'[' } else { b',' });
        serde_json::to_writer(&mut self.changes, &change(&self.board.id, self.operator, row))?;
        self.lines.push(line);
        if self.lines.len() == limits::LIST || self.changes.len() > BATCH_BYTES {
            self.close_batch()?;
        }
        Ok(())
    }

    fn look_for_repeat(&mut self, line: u64, user_id: &str) {
        if let Some(first) = self.first_lines.get(user_id) {
            self.repeat = Some(format!("user {} is on lines {first} and {line}", quote(user_id)));
        } else if self.first_lines.len() < REMEMBERED_USERS {
            self.first_lines.insert(user_id.to_owned(), line);
        }
    }

    fn close_batch(&mut self) -> anyhow::Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        self.changes.push(b']');
        self.hasher.update(&self.changes);
        let digest = BASE64_URL_SAFE_NO_PAD.encode(self.hasher.clone().finalize());
        self.batches.push(Batch { rows: self.lines.len() as u64, digest });

        writeln!(self.file, "[{:?},{}]", self.lines, str::from_utf8(&self.changes)?)
            .context("cannot write to a temporary file")?;
        self.lines.clear();
        self.changes.clear();
        Ok(())
    }
}

/// A `ScoreChange`. What the row does not give is left out, and so stays as it is.
fn change(board: &str, operator: Operator, row: &Row) -> Value {
    let mut user = match &row.name {
        Some(name) => json!({ "name": name }),
        None => json!({ "defaultName": row.user_id }),
    };
    if !row.attributes.is_empty() {
        user["attributes"] =
            row.attributes.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    }
    if let Some(metadata) = &row.user_metadata {
        user["metadata"] = metadata.clone();
    }

    let mut change = json!({ "userId": row.user_id, "operator": operator, "value": row.score.to_string(), "board": board });
    let options = &mut change["options"];
    options["user"] = user;
    if !row.tiebreaks.is_empty() {
        options["tiebreaks"] = row.tiebreaks.iter().map(Decimal::to_string).collect();
    }
    if let Some(at) = row.at {
        options["at"] = at.to_string().into();
    }
    if let Some(metadata) = &row.metadata {
        options["metadata"] = metadata.clone();
    }
    change
}

fn check_text(field: &str, text: &str, check: fn(&str, &str) -> error::Result<()>) -> Result<(), String> {
    check("", text).map_err(|error| about(field, text, error.message.trim_start()))
}

/// A problem with one value: `score "n/a" is not a number`.
pub fn about(field: &str, value: &str, cause: &str) -> String {
    format!("{field} {} {cause}", quote(value))
}

/// Text from the source, short and safe to print.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
