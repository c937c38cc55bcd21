//! Reads JSON objects into records, from one array or from a line each.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, ensure};
use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::record::{Cell, Record, about};
use super::rows::RowReader;
use crate::cli::progress;
use crate::cli::spreadsheet::{ATTRIBUTE_PREFIX, TIEBREAK_PREFIX};

/// Values stay raw, so that no number passes through a float.
type Object<'a> = IndexMap<String, &'a RawValue>;

pub fn is_array(path: &Path) -> anyhow::Result<bool> {
    Ok(open(path)?.fill_buf()?.trim_ascii_start().starts_with(b"["))
}

pub fn read_array(path: &Path, rows: &mut RowReader) -> anyhow::Result<()> {
    let mut json = serde_json::Deserializer::from_reader(open(path)?);
    json.deserialize_seq(Items(rows)).and_then(|()| json.end()).context("cannot read the array")
}

pub fn read_lines(path: &Path, rows: &mut RowReader) -> anyhow::Result<()> {
    for (number, line) in (1..).zip(open(path)?.split(b'\n')) {
        let line = line?;
        ensure!(
            line.trim_ascii() != b"{",
            "line {number} starts an object of several lines. Give an array of rows, or one row on each line"
        );
        if !line.trim_ascii().is_empty() {
            rows.add(number, record(&line, rows))?;
        }
    }
    Ok(())
}

fn open(path: &Path) -> std::io::Result<BufReader<impl Read>> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let bar = progress::bar("Checking", path.metadata()?.len());
    let mut file = BufReader::new(bar.wrap_read(File::open(path)?));
    if file.fill_buf()?.starts_with(BYTE_ORDER_MARK) {
        file.consume(BYTE_ORDER_MARK.len());
    }
    Ok(file)
}

/// Hands on an array's items as they are parsed, so that the array is never in memory.
struct Items<'a, 'b>(&'a mut RowReader<'b>);

impl<'de> Visitor<'de> for Items<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an array of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut number = 0;
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            number += 1;
            self.0.add(number, record(item.get().as_bytes(), self.0)).map_err(A::Error::custom)?;
        }
        Ok(())
    }
}

/// Lays an object out flat, with the headers that its values would have in CSV.
fn record(json: &[u8], rows: &RowReader) -> Result<Record<'static>, String> {
    let board = rows.board;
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

    let headers = record.headers.to_mut();
    for (header, raw) in values {
        let first = raw.get().as_bytes()[0];
        record.cells.push(match first {
            b'n' => continue,
            b'"' => Cell::text(parse(&header, raw, "valid text")?),
            _ => Cell { text: raw.get().to_owned(), is_typed: true, is_list: first == b'[' },
        });
        // An object is no name or score, so it gets a header that matches no field.
        headers.push(if first == b'{' { format!("nested {header}") } else { header });
    }
    if !rows.options.is_exact(headers) {
        for cell in &mut record.cells {
            cell.text = cell.text.trim().to_owned();
        }
    }
    Ok(record)
}

fn parse<'a, T: Deserialize<'a>>(key: &str, raw: &'a RawValue, kind: &str) -> Result<T, String> {
    serde_json::from_str(raw.get()).map_err(|_| about(key, raw.get(), &format!("is not {kind}")))
}
