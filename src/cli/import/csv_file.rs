//! Turns a CSV file into rows, in two passes: the first learns how it writes numbers and dates.

use std::path::Path;

use anyhow::Context;
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;

use super::columns::{Columns, list};
use super::date::{DateOrder, Dates};
use super::number::{DecimalMark, Numbers};
use super::plan::{Planner, Row, about, quote};
use super::slips::{self, Spellings};
use super::table::{Record, Table};
use crate::cli::progress;
use crate::cli::spreadsheet::{same_header, unguard};

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "csv", conflicts_with = "sorted_set")]
#[command(next_help_heading = "CSV")]
pub struct Options {
    /// Read a field from a column with another header, as in score=Points. `name=` skips the field
    #[arg(long, value_name = "FIELD=HEADER", value_parser = crate::cli::name_and_value)]
    pub column: Vec<(String, String)>,

    /// Also save this column as a user attribute. The board's segment attributes need no flag
    #[arg(long, value_name = "NAME")]
    pub attribute: Vec<String>,

    /// One character, or `tab` [default: the header's comma, semicolon, tab or bar]
    #[arg(long, value_parser = separator, value_name = "CHARACTER")]
    pub separator: Option<u8>,

    /// How to read 1.234 and 1,234 [default: as the file's other numbers show]
    #[arg(long, value_enum, value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,

    /// How to read 01/02/2026 [default: as the file's other dates show]
    #[arg(long, value_enum, ignore_case = true, value_name = "ORDER")]
    date_order: Option<DateOrder>,

    /// The IANA zone of times that have no offset [default: the board's]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,

    /// Accept text that looks like a slip: a totals row, an id such as 12.0, `East` beside `east`
    #[arg(long)]
    verbatim: bool,
}

impl Options {
    /// The header that `--column` gives a field.
    pub fn header_of(&self, field: &str) -> Option<&str> {
        self.column.iter().rfind(|(mapped, _)| same_header(mapped, field)).map(|(_, header)| header.as_str())
    }
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        [byte] => Ok(*byte),
        _ => Err("give one ASCII character, or `tab`"),
    }
}

pub fn read(path: &Path, options: &Options, planner: &mut Planner) -> anyhow::Result<()> {
    let columns = Columns::find(path, options, planner)?;
    let is_export = columns.is_export();
    let unused = columns.unused();
    if !is_export && !unused.is_empty() {
        eprintln!("Note: not importing {}. --column and --attribute bring a column in.", list(unused));
    }

    let zone_name = options.time_zone.as_ref().unwrap_or(&planner.board.time_zone);
    let zone =
        TimeZone::get(zone_name).ok().with_context(|| format!("{zone_name:?} is not an IANA time zone"))?;
    let mut reader = RowReader {
        columns: &columns,
        numbers: Numbers::new(options.decimal_mark.or(is_export.then_some(DecimalMark::Point))),
        dates: Dates::new(options.date_order, zone),
        spellings: Spellings::default(),
        is_verbatim: options.verbatim,
        is_exact: options.verbatim || is_export,
    };
    each_record(path, &columns, "Reading", |record| {
        reader.learn(record);
        Ok(())
    })?;
    each_record(path, &columns, "Checking", |record| planner.add(record.line, reader.read(record)))?;

    if reader.dates.has_used_zone && options.time_zone.is_none() {
        eprintln!(
            "Note: times without an offset are read in the board's zone, {zone_name}. --time-zone sets another."
        );
    }
    Ok(())
}

fn each_record(
    path: &Path,
    columns: &Columns,
    activity: &'static str,
    mut visit: impl FnMut(&Record) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let bar = progress::bar(activity, path.metadata()?.len());
    let mut table = Table::open(path, columns.separator)?;
    while let Some(record) = table.next()? {
        if record.line > columns.header_line {
            visit(&record)?;
        }
        bar.set_position(table.bytes_read());
    }
    Ok(())
}

struct RowReader<'a> {
    columns: &'a Columns,
    numbers: Numbers,
    dates: Dates,
    spellings: Spellings,
    is_verbatim: bool,
    /// Text is taken as it is: the file is an export, or verbatim.
    is_exact: bool,
}

impl RowReader<'_> {
    fn learn(&mut self, record: &Record) {
        for &column in self.columns.tiebreaks.iter().chain([&self.columns.score]) {
            self.numbers.learn(cell(record, column).trim());
        }
        if let Some(column) = self.columns.at {
            self.dates.learn(cell(record, column).trim());
        }
    }

    fn read(&mut self, record: &Record) -> Result<Row, String> {
        self.check_shape(record)?;
        let columns = self.columns;
        let user_id = unguard(cell(record, columns.user_id));
        let name = columns.name.and_then(|column| self.label(record, column));
        let attributes =
            columns.attributes.iter().filter_map(|(name, at)| Some((name, *at, self.label(record, *at)?)));
        let attributes: Vec<_> = attributes.collect();

        if !self.is_verbatim {
            parse(columns, record, columns.user_id, |id| slips::check_not_reformatted(id, self.is_exact))?;
            if name.is_none() || columns.name == Some(columns.user_id) {
                parse(columns, record, columns.user_id, slips::check_not_total)?;
            }
        }
        if !self.is_exact {
            for (_, column, value) in &attributes {
                parse(columns, record, *column, |_| self.spellings.check(*column, value, record.line))?;
            }
        }

        let number = |column: &usize| parse(columns, record, *column, |text| self.numbers.read(text));
        let score = number(&columns.score)?;
        Ok(Row {
            name,
            tiebreaks: columns.tiebreaks.iter().map(number).collect::<Result<_, _>>()?,
            at: columns
                .at
                .map(|column| parse(columns, record, column, |text| self.dates.read(text)))
                .transpose()?,
            attributes: attributes.into_iter().map(|(name, _, value)| (name.clone(), value)).collect(),
            ..Row::new(user_id, score)
        })
    }

    /// A name or an attribute value. Accents are composed, so that text from macOS equals text from elsewhere.
    fn label(&self, record: &Record, column: usize) -> Option<String> {
        let text = Some(unguard(cell(record, column))).filter(|text| !text.is_empty())?;
        Some(if self.is_exact || text.is_ascii() { text } else { text.nfc().collect() })
    }

    /// A stray separator shifts the cells after it, and a stray quote swallows the rows after it.
    fn check_shape(&self, record: &Record) -> Result<(), String> {
        record.check_quotes()?;
        let width = self.columns.headers.len();
        let separator = char::from(self.columns.separator);
        if let Some(extra) = record.cells.iter().skip(width).find(|cell| !cell.trim().is_empty()) {
            let extra = quote(extra);
            return Err(format!(
                "{extra} is beyond the header's {width} columns. Quote values that hold {separator:?}"
            ));
        }
        let holds_row = |cell: &&String| {
            cell.split(['\n', '\r']).skip(1).any(|line| line.split(separator).count() >= width)
        };
        match record.cells.iter().find(holds_row) {
            Some(cell) if !self.is_exact => {
                Err(format!("{} runs into the rows below. Close its quote, or pass --verbatim", quote(cell)))
            }
            _ => Ok(()),
        }
    }
}

/// Spreadsheets leave off the empty cells at the end of a row.
fn cell(record: &Record, column: usize) -> &str {
    record.cells.get(column).map_or("", String::as_str)
}

/// Reads a cell that must not be empty, and puts its header and value in front of any error.
fn parse<T>(
    columns: &Columns,
    record: &Record,
    column: usize,
    read: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, String> {
    let (header, text) = (&columns.headers[column], cell(record, column).trim());
    if text.is_empty() {
        return Err(format!("{header} is empty in {}", quote(&record.cells.join(", "))));
    }
    read(text).map_err(|cause| about(header, text, &cause))
}
