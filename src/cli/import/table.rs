//! Splits a CSV file into cells, and numbers its lines.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::bail;

use super::record::quote;
use crate::cli::spreadsheet::unguard;

/// A row of the file. Quoted cells can make it longer than one line of text.
pub struct Line {
    pub number: u64,
    pub cells: Vec<String>,
    /// A cell whose quote is never closed properly, and which has swallowed the lines after it.
    unclosed: Option<String>,
}

/// A stray quote stops the import: skipping its row would lose the swallowed rows too.
impl Line {
    pub fn check_quotes(&self) -> anyhow::Result<()> {
        let Some(cell) = &self.unclosed else { return Ok(()) };
        bail!("line {}: {} runs into the rows below. Close its quote", self.number, quote(cell))
    }

    /// Two stray quotes close each other, and make one cell of the rows between them.
    pub fn check_holds_no_rows(&self, separator: char, width: usize) -> anyhow::Result<()> {
        let holds_row = |cell: &&String| {
            cell.split(['\n', '\r']).skip(1).any(|line| line.split(separator).count() >= width)
        };
        let Some(cell) = self.cells.iter().find(holds_row) else { return Ok(()) };
        bail!(
            "line {}: {} runs into the rows below. Close its quote, or pass --verbatim",
            self.number,
            quote(cell)
        )
    }
}

/// Yields the lines that have any text.
pub struct Table {
    reader: csv::Reader<File>,
    record: csv::StringRecord,
    pub separator: char,
    /// The same file again, for the text of each record as it was written.
    file: BufReader<File>,
    lines: LineCounter,
}

impl Table {
    pub fn open(path: &Path, separator: u8) -> anyhow::Result<Self> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_path(path)?;
        let file = BufReader::new(File::open(path)?);
        let lines = LineCounter::default();
        Ok(Self { reader, record: csv::StringRecord::new(), separator: separator.into(), file, lines })
    }

    pub fn bytes_read(&self) -> u64 {
        self.reader.position().byte()
    }

    pub fn next(&mut self) -> anyhow::Result<Option<Line>> {
        loop {
            let start = self.bytes_read();
            let outcome = self.reader.read_record(&mut self.record);
            let mut text = vec![0; (self.bytes_read() - start) as usize];
            self.file.read_exact(&mut text)?;
            let number = self.lines.first_line_of(&text);
            match outcome {
                Ok(false) => return Ok(None),
                Ok(true) if self.record.as_slice().trim().is_empty() => {}
                Ok(true) => {
                    let cells = cells(&self.record, self.separator);
                    return Ok(Some(Line { number, cells, unclosed: unclosed(&self.record, &text) }));
                }
                Err(error) if error.is_io_error() => return Err(error.into()),
                Err(_) => bail!("line {number} is not UTF-8 text. Save the file as \"CSV UTF-8\""),
            }
        }
    }
}

/// The CSV reader forgives bad quotes, so a cell of several lines is compared with the file's own text.
fn unclosed(record: &csv::StringRecord, text: &[u8]) -> Option<String> {
    let is_quoted =
        |field: &str| String::from_utf8_lossy(text).contains(&format!("\"{}\"", field.replace('"', "\"\"")));
    record.iter().find(|field| field.contains(['\n', '\r']) && !is_quoted(field)).map(str::to_owned)
}

/// In `a, "b, c"` the space hides the quotes from a CSV reader, so such a cell is put together here.
fn cells(record: &csv::StringRecord, separator: char) -> Vec<String> {
    let mut cells = Vec::with_capacity(record.len());
    let mut fields = record.iter();
    while let Some(field) = fields.next() {
        let mut cell = field.to_owned();
        if field.starts_with(' ') && field.trim_start().starts_with('"') {
            while cell.matches('"').count() % 2 == 1
                && let Some(more) = fields.next()
            {
                cell.push(separator);
                cell.push_str(more);
            }
            if let Some(quoted) = cell.trim()[1..].strip_suffix('"') {
                cell = quoted.replace("\"\"", "\"");
            }
        }
        cells.push(unguard(&cell));
    }
    cells
}

/// Numbers lines as an editor does. The CSV reader's own count is off after blank lines and CR line ends.
#[derive(Default)]
struct LineCounter {
    line_ends: u64,
    previous: u8,
}

impl LineCounter {
    /// Takes the next stretch of the file, and gives the number of its first line that is not blank.
    fn first_line_of(&mut self, text: &[u8]) -> u64 {
        let mut first = None;
        for &byte in text {
            match byte {
                b'\n' if self.previous == b'\r' => {}
                b'\n' | b'\r' => self.line_ends += 1,
                _ => first = first.or(Some(self.line_ends)),
            }
            self.previous = byte;
        }
        first.unwrap_or(self.line_ends) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn records(content: &[u8]) -> anyhow::Result<Vec<String>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, content)?;
        let mut table = Table::open(file.path(), b',')?;
        let mut found = Vec::new();
        while let Some(record) = table.next()? {
            found.push(format!("{}: {}", record.number, record.cells.join("|")));
        }
        Ok(found)
    }

    #[test]
    fn lines_are_numbered_as_in_an_editor() {
        for end in ["\n", "\r\n", "\r"] {
            let content = ["\u{feff}a,1", "", " , ", "\"b", "\",2", "c,3"].join(end);
            assert_eq!(records(content.as_bytes()).unwrap(), ["1: a|1", "4: b|2", "6: c|3"]);
        }
    }

    #[test]
    fn quotes_count_after_a_space() {
        assert_eq!(records(br#"a, "Zoe ""Z"", Jr", 5"#).unwrap(), [r#"1: a|Zoe "Z", Jr|5"#]);
    }

    #[test]
    fn another_encoding_is_named_with_its_line() {
        assert!(records(b"a,1\nJos\xe9,2").unwrap_err().to_string().starts_with("line 2 is not UTF-8"));
    }
}
