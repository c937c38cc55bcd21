//! Cells that are valid, but would put a stranger on the board or split a segment in two.
//!
//! Each check's error completes a sentence that starts with the value.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::record::quote;

/// Spreadsheets label subtotals with one of these beside the group's name, as in `East Total`.
const TOTALS: [&str; 13] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "ergebnis",
    "gesamtergebnis",
    "totale",
    "totaal",
    "eindtotaal",
    "合計",
    "総計",
];
/// Keeps memory bounded when an attribute has a value for each user.
const REMEMBERED_VALUES: usize = 50_000;

/// A totals row would lead the board. `kind` is what the id is of: a user or a stage.
pub fn check_not_total(id: &str, kind: &str) -> Result<(), String> {
    let label = id.trim_end_matches(':').to_lowercase();
    let mut words = label.split_whitespace();
    if [words.next(), words.next_back()].iter().flatten().any(|word| TOTALS.contains(word)) {
        return Err(format!("looks like a totals row. Delete it, or pass --verbatim if this is a {kind}"));
    }
    Ok(())
}

/// A spreadsheet saves the id 76561197960287930 as 7.65612E+16, and a data frame saves 12 as 12.0.
/// An export is often edited in a spreadsheet, so the first is looked for there too.
pub fn check_not_reformatted(user_id: &str, is_export: bool) -> Result<(), String> {
    let is_suspect = user_id.contains("E+") || (user_id.ends_with(".0") && !is_export);
    if is_suspect && user_id.replace(',', ".").parse::<f64>().is_ok() {
        return Err(
            "looks like an id that was saved as a number. Save the column as text, or pass --verbatim".into(),
        );
    }
    Ok(())
}

/// A list that has lost a quote, or has Python's or a word processor's, would become one odd segment.
pub fn check_not_broken_list(value: &str) -> Result<(), String> {
    let inside = value.strip_prefix('[').unwrap_or_default().trim_start();
    if inside.starts_with(['"', '\'', '“', '„', '‘']) {
        return Err(
            r#"looks like a list. Write it as ["a","b"], or pass --verbatim if it is one value"#.into()
        );
    }
    Ok(())
}

/// A STAY board's export has a user's total beside every segment that they earned a part of it in.
pub fn check_not_spread_total(values: &[String]) -> Result<(), String> {
    if values.len() > 1 {
        return Err(
            "would each get the whole score, though an export doesn't say what was earned in which. \
                    Import an export of each --segment, or pass --verbatim if all of it counts in each"
                .into(),
        );
    }
    Ok(())
}

/// The first spelling of each attribute value or stage, since `East` and `east` would be two of them.
#[derive(Default)]
pub struct Spellings(HashMap<(String, String), (String, u64)>);

impl Spellings {
    pub fn check(&mut self, attribute: &str, value: &str, unit: &str, line: u64) -> Result<(), String> {
        let bare = value.trim_end_matches('.');
        let folded = if bare.is_ascii() {
            bare.to_ascii_lowercase()
        } else {
            bare.nfkc().flat_map(char::to_lowercase).collect()
        };
        let key = (attribute.to_owned(), folded);
        match self.0.get(&key) {
            Some((first, first_line)) if first != value => {
                let first = quote(first);
                return Err(format!(
                    "is spelled {first} on {unit} {first_line}. Use one spelling, or pass --verbatim to keep both"
                ));
            }
            None if self.0.len() < REMEMBERED_VALUES => _ = self.0.insert(key, (value.to_owned(), line)),
            _ => {}
        }
        Ok(())
    }
}
