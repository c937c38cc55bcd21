//! Reads a CSV file into records, from below its header.

use std::path::Path;

use anyhow::{Context, bail};

use super::options::Options;
use super::record::{Cell, Record, is_export, list, quote};
use super::rows::RowReader;
use super::table::{Line, Table};
use crate::cli::progress;
use crate::cli::spreadsheet::{SCORE, USER_ID, same_header};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may be, below a title or a report's details.
const HEADER_SEARCH_ROWS: usize = 50;

pub fn read(path: &Path, rows: &mut RowReader) -> anyhow::Result<()> {
    let options = rows.options;
    let bar = progress::bar("Checking", path.metadata()?.len());
    let (mut table, header) = find_header(path, options)?;
    header.check_quotes()?;
    let mut headers = header.cells;
    while headers.last().is_some_and(String::is_empty) {
        headers.pop();
    }
    // A spreadsheet that saves an export with decimal commas changes its separator too.
    let is_typed = is_export(&headers) && table.separator == ',' && options.decimal_mark.is_none();

    while let Some(line) = table.next()? {
        line.check_quotes()?;
        if !options.is_exact(&headers) {
            line.check_holds_no_rows(table.separator, headers.len())?;
        }
        rows.add(line.number, record(&headers, line.cells, table.separator, is_typed))?;
        bar.set_position(table.bytes_read());
    }
    Ok(())
}

fn record(
    headers: &[String],
    mut cells: Vec<String>,
    separator: char,
    is_typed: bool,
) -> Result<Record<'_>, String> {
    let width = headers.len();
    if let Some(extra) = cells.iter().skip(width).find(|cell| !cell.is_empty()) {
        let extra = quote(extra);
        return Err(format!(
            "{extra} is beyond the header's {width} columns. Quote values that hold {separator:?}"
        ));
    }
    // Spreadsheets leave off the empty cells at the end of a row.
    cells.resize(width, String::new());
    let cells = cells.into_iter().map(|text| Cell { text, is_typed, is_list: false }).collect();
    Ok(Record { headers: headers.into(), cells, ..Record::default() })
}

/// The header is the first line that, with some separator, names the user id and the score.
fn find_header(path: &Path, options: &Options) -> anyhow::Result<(Table, Line)> {
    let wanted = [USER_ID, SCORE].map(|field| options.header_of(field).unwrap_or(field));
    let has = |line: &Line, header: &str| line.cells.iter().any(|cell| same_header(cell, header));
    let mut likeliest: Option<((usize, usize), Line)> = None;

    for separator in options.separator.map_or(SEPARATORS.to_vec(), |given| vec![given]) {
        let mut table = Table::open(path, separator)?;
        for _ in 0..HEADER_SEARCH_ROWS {
            let Some(line) = table.next()? else { break };
            let found = wanted.iter().filter(|header| has(&line, header)).count();
            if found == wanted.len() {
                return Ok((table, line));
            }
            let likeness = (found, line.cells.len());
            if likeliest.as_ref().is_none_or(|(best, _)| likeness > *best) {
                likeliest = Some((likeness, line));
            }
        }
    }

    let (_, line) = likeliest.context("the file is empty")?;
    let (field, header) = if has(&line, wanted[0]) { (SCORE, wanted[1]) } else { (USER_ID, wanted[0]) };
    let advice = match &line.cells[..] {
        [first, ..] if first.starts_with(['{', '[']) => "For JSON, pass --format json".into(),
        [_] => "Give the --separator".into(),
        _ => format!("Name the right one with --column {field}=HEADER"),
    };
    bail!("no column is headed {header:?}: line {} has {}. {advice}", line.number, list(&line.cells))
}
