//! Finds which column holds what.

use anyhow::{bail, ensure};
use indexmap::{IndexMap, IndexSet};

use super::options::Options;
use super::record::{is_export, list};
use crate::cli::client::board::Board;
use crate::cli::spreadsheet::{
    self, ACHIEVED_AT, AT, ATTRIBUTE_PREFIX, NAME, RANK, SCORE, TIEBREAK_PREFIX, USER_ID, same_header,
};

/// Bounds the memory for JSON objects that each have other keys.
const REMEMBERED_HEADERS: usize = 1_000;

/// The position of each field under one set of headers.
#[derive(Default)]
pub struct Columns {
    pub headers: Vec<String>,
    pub is_export: bool,
    pub user_id: Option<usize>,
    pub score: Option<usize>,
    pub name: Option<usize>,
    pub at: Option<usize>,
    /// One for each of the board's tiebreakers.
    pub tiebreaks: Vec<Option<usize>>,
    pub attributes: Vec<(String, usize)>,
    /// One for each `--where`.
    pub conditions: Vec<Option<usize>>,
}

/// A tiebreaker or an attribute.
struct Extra<'a> {
    name: &'a str,
    /// What `--column` and a CSV export call it.
    field: String,
}

pub struct Finder<'a> {
    board: &'a Board,
    options: &'a Options,
    needs_tiebreaks: bool,
    tiebreaks: Vec<Extra<'a>>,
    attributes: Vec<Extra<'a>>,
    /// The headers that the source must have, each with advice that lasts until it is found.
    missing: IndexMap<String, Option<String>>,
    seen: IndexSet<String>,
    used: IndexSet<String>,
}

impl<'a> Finder<'a> {
    pub fn new(board: &'a Board, options: &'a Options, needs_tiebreaks: bool) -> anyhow::Result<Self> {
        let tiebreakers: Vec<&str> = board.tiebreakers.iter().map(|column| column.name.as_str()).collect();
        let attributes: IndexSet<&str> =
            board.segment_by.iter().chain(&options.attribute).map(String::as_str).collect();
        let attributes = Vec::from_iter(attributes);
        let (tiebreak_fields, attribute_fields) = spreadsheet::extra_headers(&tiebreakers, &attributes);

        let mut fields = vec![USER_ID, SCORE, NAME, AT];
        fields.extend(tiebreak_fields.iter().chain(&attribute_fields).map(String::as_str));
        for (mapped, _) in &options.column {
            ensure!(
                fields.iter().any(|field| same_header(field, mapped)),
                "--column: {mapped:?} is none of {}. For a user attribute, add --attribute",
                fields.join(", ")
            );
        }

        let extras = |names: Vec<&'a str>, fields: Vec<String>| {
            names.into_iter().zip(fields).map(|(name, field)| Extra { name, field }).collect()
        };
        Ok(Self {
            board,
            options,
            needs_tiebreaks,
            tiebreaks: extras(tiebreakers, tiebreak_fields),
            attributes: extras(attributes, attribute_fields),
            missing: IndexMap::new(),
            seen: IndexSet::new(),
            used: IndexSet::new(),
        })
    }

    pub fn find(&mut self, headers: &[String]) -> anyhow::Result<Columns> {
        let mut search =
            Search { headers, options: self.options, missing: &mut self.missing, used: Vec::new() };
        // An exported trending score has faded already. Dated back, it would fade twice.
        let times: &[&str] = if self.board.exports_trending() { &[AT] } else { &[AT, ACHIEVED_AT] };
        let mut columns = Columns {
            headers: headers.to_vec(),
            is_export: is_export(headers),
            user_id: search.field(USER_ID, &[USER_ID], true)?,
            score: search.field(SCORE, &[SCORE], true)?,
            name: search.field(NAME, &[NAME], false)?,
            at: search.field(AT, times, false)?,
            ..Columns::default()
        };
        for Extra { name, field } in &self.tiebreaks {
            let in_full = format!("{TIEBREAK_PREFIX}{name}");
            columns.tiebreaks.push(search.field(field, &[&in_full, field], self.needs_tiebreaks)?);
        }
        for Extra { name, field } in &self.attributes {
            let is_asked_for = self.options.attribute.iter().any(|asked| asked == name);
            let position =
                search.field(field, &[&format!("{ATTRIBUTE_PREFIX}{name}"), field], is_asked_for)?;
            columns.attributes.extend(position.map(|position| (name.to_string(), position)));
        }
        for (position, header) in headers.iter().enumerate() {
            if let Some(name) = header.strip_prefix(ATTRIBUTE_PREFIX)
                && !self.attributes.iter().any(|known| known.name == name)
                && !search.used.contains(&position)
            {
                search.used.push(position);
                columns.attributes.push((name.to_owned(), position));
            }
        }
        for condition in &self.options.conditions {
            let position = search.position(&condition.header)?;
            search.require(&condition.header, position, || "Check the --where".into());
            columns.conditions.push(position);
        }

        if self.seen.len() < REMEMBERED_HEADERS {
            self.seen.extend(headers.iter().filter(|header| !header.is_empty()).cloned());
            self.used.extend(search.used.iter().map(|&position| headers[position].clone()));
        }
        Ok(columns)
    }

    /// Call after the last record, since a JSON key may be in only some of them.
    pub fn finish(&self) -> anyhow::Result<()> {
        for (header, advice) in &self.missing {
            if let Some(advice) = advice {
                bail!("no column is headed {header:?}: the file has {}. {advice}", list(&self.seen));
            }
        }
        let unused: Vec<_> = self.seen.difference(&self.used).filter(|header| *header != RANK).collect();
        if !unused.is_empty() {
            eprintln!("Note: not importing {}. --column and --attribute bring a column in.", list(unused));
        }
        Ok(())
    }
}

struct Search<'a> {
    headers: &'a [String],
    options: &'a Options,
    missing: &'a mut IndexMap<String, Option<String>>,
    used: Vec<usize>,
}

impl Search<'_> {
    /// A field is under the header that `--column` gives it, or else under the first of its usual ones.
    fn field(&mut self, field: &str, usual: &[&str], is_required: bool) -> anyhow::Result<Option<usize>> {
        let given = self.options.header_of(field);
        let mut position = None;
        for header in if given.is_some() { given.as_slice() } else { usual } {
            if position.is_none() {
                position = self.position(header)?;
            }
        }
        if is_required || given.is_some_and(|header| !header.is_empty()) {
            self.require(given.unwrap_or(field), position, || {
                format!("Name the right one with --column {field}=HEADER")
            });
        }
        Ok(position)
    }

    fn require(&mut self, header: &str, position: Option<usize>, advice: impl FnOnce() -> String) {
        let missing = self.missing.entry(header.to_owned()).or_insert_with(|| Some(advice()));
        if position.is_some() {
            *missing = None;
        }
    }

    fn position(&mut self, header: &str) -> anyhow::Result<Option<usize>> {
        let headers = self.headers;
        let mut matches: Vec<_> = (0..headers.len())
            .filter(|&at| !header.is_empty() && same_header(&headers[at], header))
            .collect();
        if matches.iter().any(|&at| headers[at] == header) {
            matches.retain(|&at| headers[at] == header);
        }
        ensure!(matches.len() < 2, "{} columns are headed {header:?}. Rename all but one", matches.len());
        self.used.extend(&matches);
        Ok(matches.pop())
    }
}
