//! The flags that say how to read a file.

use super::date::DateOrder;
use super::number::DecimalMark;
use super::record::{Cell, is_export};
use crate::cli::name_and_value;
use crate::cli::spreadsheet::same_header;

#[derive(clap::Args)]
#[group(id = "file", conflicts_with = "sorted_set")]
#[command(next_help_heading = "CSV and JSON")]
pub struct Options {
    /// Read a field from a column with another header, as in score=Points. `name=` skips the field. With
    /// ref=HEADER, each row is named by that column, and importing it again replaces it
    #[arg(long, value_name = "FIELD=HEADER", value_parser = name_and_value)]
    pub column: Vec<(String, String)>,

    /// Also save this column as a user attribute. The board's segment attributes need no flag
    #[arg(long, value_name = "NAME")]
    pub attribute: Vec<String>,

    /// Import only the rows with this value, as in kind=driver, or without it, as in kind!=team
    #[arg(long = "where", value_name = "HEADER=VALUE", value_parser = Condition::parse)]
    pub conditions: Vec<Condition>,

    /// For CSV: one character, or `tab` [default: the header's comma, semicolon, tab or bar]
    #[arg(long, value_parser = separator, value_name = "CHARACTER")]
    pub separator: Option<u8>,

    /// How to read 1.234 and 1,234 [default: as the file's other numbers show]
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal_mark: Option<DecimalMark>,

    /// How to read 01/02/2026 [default: as the file's other dates show]
    #[arg(long, value_enum, ignore_case = true, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,

    /// The IANA zone of times that have no offset [default: the board's]
    #[arg(long, value_name = "ZONE")]
    pub time_zone: Option<String>,

    /// Accept text that looks like a slip: a totals row, an id such as 12.0, `East` beside `east`
    #[arg(long)]
    pub verbatim: bool,
}

impl Options {
    /// Whether the text under these headers is meant as it stands, and so is not tidied.
    pub fn is_exact(&self, headers: &[String]) -> bool {
        self.verbatim || is_export(headers)
    }

    /// The header that `--column` gives a field.
    pub fn header_of(&self, field: &str) -> Option<&str> {
        self.column.iter().rfind(|(mapped, _)| same_header(mapped, field)).map(|(_, header)| header.as_str())
    }
}

#[derive(Clone)]
pub struct Condition {
    pub header: String,
    value: String,
    is_negated: bool,
}

impl Condition {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (header, value) = name_and_value(text)?;
        Ok(Self {
            is_negated: header.ends_with('!'),
            header: header.trim_end_matches('!').to_owned(),
            value: value.trim().to_lowercase(),
        })
    }

    /// A list has the value if any of its items does. A missing cell is an empty one.
    pub fn accepts(&self, cell: Option<&Cell>) -> bool {
        let is_wanted = |text: &str| text.to_lowercase() == self.value;
        let has_value = match cell.and_then(Cell::items).filter(|items| !items.is_empty()) {
            Some(items) => items.iter().any(|item| is_wanted(item.trim())),
            None => is_wanted(cell.map_or("", |cell| &cell.text)),
        };
        has_value != self.is_negated
    }
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        [byte] => Ok(*byte),
        _ => Err("give one ASCII character, or `tab`"),
    }
}
