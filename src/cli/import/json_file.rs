//! Reads JSON objects into records, from one array or from a line each.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, ensure};
use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, Error, SeqAccess};
use serde_json::value::RawValue;

use super::record::{Cell, Record, Visitor, about, is_export};
use crate::cli::client::board::Board;
use crate::cli::progress;
use crate::cli::spreadsheet::{ATTRIBUTE_PREFIX, TIEBREAK_PREFIX};

/// Values stay raw, so that no number passes through a float.
type Object<'a> = IndexMap<String, &'a RawValue>;

pub fn is_array(path: &Path) -> anyhow::Result<bool> {
    Ok(open(path)?.fill_buf()?.trim_ascii_start().starts_with(b"["))
}

pub fn read(path: &Path, board: &Board, is_verbatim: bool, mut visit: impl Visitor) -> anyhow::Result<()> {
    let file = progress::bar("Checking", path.metadata()?.len()).wrap_read(open(path)?);
    let mut visit_object = |line: u64, json: &[u8]| {
        let mut headers = Vec::new();
        visit(line, record(json, board, is_verbatim, &mut headers))
    };

    if is_array(path)? {
        let mut json = serde_json::Deserializer::from_reader(BufReader::new(file));
        return json
            .deserialize_seq(Items(visit_object))
            .and_then(|()| json.end())
            .context("cannot read the array");
    }
    for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
        let line = line?;
        ensure!(
            line.trim_ascii() != b"{",
            "line {number} starts an object of several lines. Give an array of rows, or one row on each line"
        );
        if !line.trim_ascii().is_empty() {
            visit_object(number, &line)?;
        }
    }
    Ok(())
}

fn open(path: &Path) -> std::io::Result<BufReader<File>> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let mut file = BufReader::new(File::open(path)?);
    if file.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        file.consume(BYTE_ORDER_MARK.len());
    }
    Ok(file)
}

/// Hands on an array's items as they are parsed, so that the array is never in memory.
struct Items<F>(F);

impl<'de, F: FnMut(u64, &[u8]) -> anyhow::Result<()>> serde::de::Visitor<'de> for Items<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let mut number = 0;
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            number += 1;
            self.0(number, item.get().as_bytes()).map_err(A::Error::custom)?;
        }
        Ok(())
    }
}

/// Lays an object out flat, with the headers that its values would have in CSV.
fn record<'a>(
    json: &[u8],
    board: &Board,
    is_verbatim: bool,
    headers: &'a mut Vec<String>,
) -> Result<Record<'a>, String> {
    let object: Object =
        serde_json::from_slice(json).map_err(|error| error.to_string().replace(" line 1 ", " "))?;
    let mut record = Record::default();
    let mut values = Vec::new();
    for (key, raw) in object {
        match key.to_ascii_lowercase().as_str() {
            _ if raw.get() == "null" => {}
            "metadata" => record.metadata = parse(&key, raw, "JSON that can be stored")?,
            "user_metadata" | "usermetadata" => {
                record.user_metadata = parse(&key, raw, "JSON that can be stored")?
            }
            "tiebreaks" => {
                let tiebreaks: Vec<&RawValue> = parse(&key, raw, "a list")?;
                if !tiebreaks.is_empty() {
                    board.check_tiebreak_count(tiebreaks.len())?;
                }
                let names =
                    board.tiebreakers.iter().map(|column| format!("{TIEBREAK_PREFIX}{}", column.name));
                values.extend(names.zip(tiebreaks));
            }
            lower if lower == "attributes" || raw.get().starts_with('{') => {
                let prefix = if lower == "attributes" { ATTRIBUTE_PREFIX } else { &format!("{key}.") };
                for (name, raw) in parse::<Object>(&key, raw, "an object")? {
                    values.push((format!("{prefix}{name}"), raw));
                }
            }
            _ => values.push((key, raw)),
        }
    }

    for (header, raw) in values {
        let first = raw.get().as_bytes()[0];
        record.cells.push(match first {
            b'n' => continue,
            b'"' => Cell::text(parse(&header, raw, "valid text")?),
            _ => Cell { text: raw.get().to_owned(), is_typed: true },
        });
        // A list is no name or score, so it gets a header that matches no field.
        headers.push(if matches!(first, b'[' | b'{') { format!("nested {header}") } else { header });
    }
    if !is_verbatim && !is_export(headers) {
        for cell in &mut record.cells {
            cell.text = cell.text.trim().to_owned();
        }
    }
    Ok(Record { headers, ..record })
}

fn parse<'a, T: Deserialize<'a>>(key: &str, raw: &'a RawValue, kind: &str) -> Result<T, String> {
    serde_json::from_str(raw.get()).map_err(|_| about(key, raw.get(), &format!("is not {kind}")))
}
