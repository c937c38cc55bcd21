//! What every source is read into: cells under headers, not yet understood.

use std::borrow::Cow;

use serde_json::Value;
use serde_json::value::RawValue;
use unicode_normalization::UnicodeNormalization;

use crate::cli::spreadsheet::{ACHIEVED_AT, NAME, RANK, SCORE, USER_ID};
use crate::cli::value_list;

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
    /// A JSON list, whose text is as it was written. Only an attribute can be one.
    pub is_list: bool,
}

impl Cell {
    pub fn text(text: String) -> Self {
        Self { text, is_typed: false, is_list: false }
    }

    /// The values of a JSON list, or of text that spells one. `None` for any other cell.
    pub fn items(&self) -> Option<Vec<String>> {
        if !self.is_list {
            return value_list::parse(&self.text);
        }
        let item = |raw: &RawValue| match raw.get().as_bytes()[0] {
            b'"' => serde_json::from_str(raw.get()).ok(),
            b'n' => Some(String::new()),
            b'[' | b'{' => None,
            _ => Some(raw.get().to_owned()),
        };
        serde_json::from_str::<Vec<&RawValue>>(&self.text).ok()?.into_iter().map(item).collect()
    }
}

/// Whether `rankwire export` wrote these headers, so that the text under them is exact.
pub fn is_export(headers: &[String]) -> bool {
    headers.iter().take(4).eq([RANK, USER_ID, NAME, SCORE])
        && headers.last().is_some_and(|last| last == ACHIEVED_AT)
}

/// A name or an attribute value. Accents are composed, so that text from macOS equals text from elsewhere.
pub fn label(text: &str, is_exact: bool) -> Option<String> {
    let text = Some(text).filter(|text| !text.is_empty())?;
    Some(if is_exact || text.is_ascii() { text.to_owned() } else { text.nfc().collect() })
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
