//! Finds a CSV file's header and separator, and which column holds what.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use super::csv_file::Options;
use super::plan::{Operator, Planner, quote};
use super::table::{Record, Table};
use crate::cli::spreadsheet::{self, ACHIEVED_AT, AT, NAME, RANK, SCORE, USER_ID, same_header, unguard};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How far down the header may be, below a title or a report's details.
const HEADER_SEARCH_ROWS: usize = 50;

pub struct Columns {
    pub separator: u8,
    pub header_line: u64,
    pub headers: Vec<String>,
    pub user_id: usize,
    pub score: usize,
    pub name: Option<usize>,
    pub at: Option<usize>,
    pub tiebreaks: Vec<usize>,
    pub attributes: Vec<(String, usize)>,
}

impl Columns {
    pub fn find(path: &Path, options: &Options, planner: &Planner) -> anyhow::Result<Self> {
        let (separator, header) = find_header(path, options)?;
        header.check_quotes().map_err(|cause| anyhow!("line {}: {cause}", header.line))?;
        let mut headers = header.cells;
        while headers.last().is_some_and(String::is_empty) {
            headers.pop();
        }
        let finder = Finder { headers: &headers, options };

        let board = planner.board;
        let tiebreakers: Vec<&str> = board.tiebreakers.iter().map(|column| column.name.as_str()).collect();
        let mut attribute_names: Vec<&str> = board.segment_by.iter().map(String::as_str).collect();
        attribute_names.extend(
            options.attribute.iter().filter(|name| !board.segment_by.contains(name)).map(String::as_str),
        );
        let (tiebreak_fields, attribute_fields) = spreadsheet::extra_headers(&tiebreakers, &attribute_names);

        let mut fields = vec![USER_ID, SCORE, NAME, AT];
        fields.extend(tiebreak_fields.iter().chain(&attribute_fields).map(String::as_str));
        if let Some((unknown, _)) =
            options.column.iter().find(|(to, _)| !fields.iter().any(|field| same_header(field, to)))
        {
            bail!(
                "--column: {unknown:?} is none of {}. For a user attribute, add --attribute",
                fields.join(", ")
            );
        }

        let mut wants_tiebreaks = planner.operator != Operator::Increment;
        for field in &tiebreak_fields {
            wants_tiebreaks |= finder.optional(field)?.is_some();
        }
        let tiebreaks =
            tiebreak_fields.iter().filter(|_| wants_tiebreaks).map(|field| finder.required(field));
        let mut attributes = Vec::new();
        for (name, field) in attribute_names.iter().zip(&attribute_fields) {
            let is_asked_for = options.attribute.iter().any(|asked| asked == name);
            let position =
                if is_asked_for { Some(finder.required(field)?) } else { finder.optional(field)? };
            attributes.extend(position.map(|position| (name.to_string(), position)));
        }

        Ok(Self {
            separator,
            header_line: header.line,
            user_id: finder.required(USER_ID)?,
            score: finder.required(SCORE)?,
            name: finder.optional(NAME)?,
            at: finder.optional(AT)?,
            tiebreaks: tiebreaks.collect::<anyhow::Result<_>>()?,
            attributes,
            headers,
        })
    }

    /// Whether `rankwire export` wrote the file, so that its text is exact and its decimal mark a point.
    pub fn is_export(&self) -> bool {
        self.separator == b','
            && self.headers.iter().take(4).eq([RANK, USER_ID, NAME, SCORE])
            && self.headers.last().is_some_and(|last| last == ACHIEVED_AT)
    }

    /// The headers of the columns that are not imported.
    pub fn unused(&self) -> Vec<&String> {
        let mut used = vec![self.user_id, self.score];
        used.extend(self.name.iter().chain(&self.at).chain(&self.tiebreaks));
        used.extend(self.attributes.iter().map(|(_, position)| position));
        let is_unused =
            |(position, header): &(usize, &String)| !used.contains(position) && !header.is_empty();
        self.headers.iter().enumerate().filter(is_unused).map(|(_, header)| header).collect()
    }
}

/// The header is the first row that, with some separator, names the user id and the score.
fn find_header(path: &Path, options: &Options) -> anyhow::Result<(u8, Record)> {
    let wanted = [USER_ID, SCORE].map(|field| options.header_of(field).unwrap_or(field));
    let has = |record: &Record, header: &str| record.cells.iter().any(|cell| same_header(cell, header));
    let mut likeliest: Option<((usize, usize), Record)> = None;

    for separator in options.separator.map_or(SEPARATORS.to_vec(), |given| vec![given]) {
        let mut table = Table::open(path, separator)?;
        for _ in 0..HEADER_SEARCH_ROWS {
            let Some(mut record) = table.next()? else { break };
            record.cells.iter_mut().for_each(|cell| *cell = unguard(cell));
            let found = wanted.iter().filter(|header| has(&record, header)).count();
            if found == wanted.len() {
                return Ok((separator, record));
            }
            let likeness = (found, record.cells.len());
            if likeliest.as_ref().is_none_or(|(best, _)| likeness > *best) {
                likeliest = Some((likeness, record));
            }
        }
    }

    let (_, record) = likeliest.context("the file is empty")?;
    let (field, header) = if has(&record, wanted[0]) { (SCORE, wanted[1]) } else { (USER_ID, wanted[0]) };
    let advice = match &record.cells[..] {
        [first, ..] if first.starts_with('{') => "For JSON lines, pass --format jsonl".into(),
        [_] => "Give the --separator".into(),
        _ => advice(field),
    };
    bail!("no column is headed {header:?}: line {} has {}. {advice}", record.line, list(&record.cells))
}

struct Finder<'a> {
    headers: &'a [String],
    options: &'a Options,
}

impl Finder<'_> {
    fn optional(&self, field: &str) -> anyhow::Result<Option<usize>> {
        match self.options.header_of(field) {
            Some("") => Ok(None),
            Some(_) => self.required(field).map(Some),
            None => self.position(field),
        }
    }

    fn required(&self, field: &str) -> anyhow::Result<usize> {
        let header = self.options.header_of(field).unwrap_or(field);
        self.position(header)?.with_context(|| {
            format!(
                "no column is headed {header:?}: the header has {}. {}",
                list(self.headers),
                advice(field)
            )
        })
    }

    fn position(&self, header: &str) -> anyhow::Result<Option<usize>> {
        let mut matches: Vec<_> =
            self.headers.iter().enumerate().filter(|(_, cell)| same_header(cell, header)).collect();
        if matches.iter().any(|(_, cell)| *cell == header) {
            matches.retain(|(_, cell)| *cell == header);
        }
        ensure!(matches.len() < 2, "{} columns are headed {header:?}. Rename all but one", matches.len());
        Ok(matches.first().map(|(position, _)| *position))
    }
}

fn advice(field: &str) -> String {
    format!("Name the right one with --column {field}=HEADER")
}

pub fn list(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    cells.into_iter().take(20).map(|cell| quote(cell.as_ref())).collect::<Vec<_>>().join(", ")
}
