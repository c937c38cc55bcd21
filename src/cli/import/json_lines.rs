//! Reads the JSON lines that `rankwire export` writes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::number;
use super::plan::{Planner, Row, about};
use crate::cli::progress;
use crate::model::score::Decimal;

/// Numbers stay raw, so that none passes through a float.
#[derive(Deserialize)]
struct Line<'a> {
    user_id: String,
    name: Option<String>,
    #[serde(borrow)]
    score: &'a RawValue,
    #[serde(default)]
    tiebreaks: Vec<&'a RawValue>,
    at: Option<jiff::Timestamp>,
    #[serde(default)]
    attributes: IndexMap<String, String>,
    metadata: Option<Value>,
    user_metadata: Option<Value>,
}

pub fn read(path: &Path, planner: &mut Planner) -> anyhow::Result<()> {
    let bar = progress::bar("Checking", path.metadata()?.len());
    for (number, line) in (1..).zip(BufReader::new(bar.wrap_read(File::open(path)?)).split(b'\n')) {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            planner.add(number, row(&line))?;
        }
    }
    Ok(())
}

fn row(line: &[u8]) -> Result<Row, String> {
    let line: Line =
        serde_json::from_slice(line).map_err(|error| error.to_string().replace(" line 1 ", " "))?;
    Ok(Row {
        score: decimal("score", line.score)?,
        tiebreaks: line.tiebreaks.iter().map(|raw| decimal("tiebreak", raw)).collect::<Result<_, _>>()?,
        user_id: line.user_id,
        name: line.name,
        at: line.at,
        attributes: line.attributes.into_iter().collect(),
        metadata: line.metadata,
        user_metadata: line.user_metadata,
    })
}

fn decimal(field: &str, raw: &RawValue) -> Result<Decimal, String> {
    let text = raw.get().trim_matches('"');
    number::exact(text).map_err(|cause| about(field, text, &cause))
}
