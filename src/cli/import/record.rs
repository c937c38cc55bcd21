//! What every source is read into: cells under headers, not yet understood.

use std::borrow::Cow;

use serde_json::Value;

use crate::cli::spreadsheet::{ACHIEVED_AT, NAME, RANK, SCORE, USER_ID};

#[derive(Default)]
pub struct Record<'a> {
    /// The same throughout a CSV file. Each JSON object has its own.
    pub headers: Cow<'a, [String]>,
    /// One for each header.
    pub cells: Vec<Cell>,
    pub metadata: Option<Value>,
    pub user_metadata: Option<Value>,
}

pub struct Cell {
    pub text: String,
    /// If it is a number, a program wrote it, so 1.234 has only one meaning.
    pub is_typed: bool,
}

impl Cell {
    pub fn text(text: String) -> Self {
        Self { text, is_typed: false }
    }
}

/// Whether `rankwire export` wrote these headers, so that the text under them is exact.
pub fn is_export(headers: &[String]) -> bool {
    headers.iter().take(4).eq([RANK, USER_ID, NAME, SCORE])
        && headers.last().is_some_and(|last| last == ACHIEVED_AT)
}

/// A problem with one value: `score "n/a" is not a number`.
pub fn about(header: &str, value: &str, cause: &str) -> String {
    format!("{header} {} {cause}", quote(value))
}

/// Text from the source, short and safe to print.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

pub fn list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().take(20).map(|text| quote(text.as_ref())).collect::<Vec<_>>().join(", ")
}
