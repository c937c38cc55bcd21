//! Reads JSON lines, such as those that `rankwire export` writes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::columns::list;
use super::number;
use super::plan::{Planner, Row, about};
use crate::cli::progress;
use crate::cli::spreadsheet::{ACHIEVED_AT, AT, NAME, RANK, SCORE, USER_ID, same_header};
use crate::model::score::Decimal;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const UNUSED_SHOWN: usize = 20;

/// The fields of a line that are yet to be read. They stay raw, so that no number passes through a float.
struct Fields<'a>(IndexMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    fn take<T: Deserialize<'a>>(&mut self, field: &str, kind: &str) -> Result<Option<T>, String> {
        let alike = || self.0.keys().position(|key| same_header(key, field));
        let found = self.0.get_index_of(field).or_else(alike).and_then(|at| self.0.swap_remove_index(at));
        let Some((_, raw)) = found else { return Ok(None) };
        serde_json::from_str(raw.get())
            .map_err(|_| about(field, raw.get().trim_matches('"'), &format!("is not {kind}")))
    }

    fn require<T: Deserialize<'a>>(&mut self, field: &str, kind: &str) -> Result<T, String> {
        self.take(field, kind)?.ok_or_else(|| format!("{field} is missing"))
    }
}

pub fn read(path: &Path, planner: &mut Planner) -> anyhow::Result<()> {
    let bar = progress::bar("Checking", path.metadata()?.len());
    let mut unused = BTreeSet::new();
    for (number, line) in (1..).zip(BufReader::new(bar.wrap_read(File::open(path)?)).split(b'\n')) {
        let line = line?;
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line);
        if !line.trim_ascii().is_empty() {
            planner.add(number, row(line, &mut unused))?;
        }
    }
    if !unused.is_empty() {
        eprintln!(
            "Note: not importing {}. A user's attributes go in the field \"attributes\".",
            list(unused)
        );
    }
    Ok(())
}

fn row(line: &[u8], unused: &mut BTreeSet<String>) -> Result<Row, String> {
    let mut fields =
        Fields(serde_json::from_slice(line).map_err(|error| error.to_string().replace(" line 1 ", " "))?);
    let tiebreaks: Vec<&RawValue> = fields.take("tiebreaks", "a list")?.unwrap_or_default();
    let attributes: IndexMap<_, _> = fields.take("attributes", "an object of strings")?.unwrap_or_default();
    let row = Row {
        user_id: fields.require(USER_ID, "a string")?,
        score: decimal(SCORE, fields.require(SCORE, "a number")?)?,
        tiebreaks: tiebreaks.into_iter().map(|raw| decimal("tiebreak", raw)).collect::<Result<_, _>>()?,
        name: fields.take(NAME, "a string")?,
        at: fields.take(AT, "a time such as 2026-01-31T18:30:00Z")?,
        attributes: attributes.into_iter().collect(),
        metadata: fields.take("metadata", "JSON that can be stored")?,
        user_metadata: fields.take("user_metadata", "JSON that can be stored")?,
    };
    if unused.len() < UNUSED_SHOWN {
        unused.extend(fields.0.into_keys().filter(|key| ![RANK, ACHIEVED_AT].contains(&key.as_str())));
    }
    Ok(row)
}

fn decimal(field: &str, raw: &RawValue) -> Result<Decimal, String> {
    let text = raw.get().trim_matches('"');
    number::exact(text).map_err(|cause| about(field, text, &cause))
}
