//! Standard output, as CSV or JSON lines.

use std::io::{self, BufWriter, Stdout, Write};

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::Format;
use crate::cli::spreadsheet::guard;

pub enum Output {
    Csv { writer: Box<csv::Writer<Stdout>>, bom: bool },
    Jsonl(BufWriter<Stdout>),
}

impl Output {
    pub fn new(format: Format, bom: bool) -> Self {
        match format {
            Format::Csv => Self::Csv { writer: Box::new(csv::Writer::from_writer(io::stdout())), bom },
            Format::Jsonl => Self::Jsonl(BufWriter::new(io::stdout())),
        }
    }

    pub fn header(&mut self, headers: &[String]) -> io::Result<()> {
        if let Self::Csv { bom: true, .. } = self {
            io::stdout().write_all("\u{feff}".as_bytes())?;
        }
        match self {
            Self::Csv { writer, .. } => {
                write_record(writer, headers.iter().map(|header| guard(header)).collect())
            }
            Self::Jsonl(_) => Ok(()),
        }
    }

    /// Writes a row in whichever of its two forms the format needs.
    pub fn row<L: Serialize>(
        &mut self,
        cells: impl FnOnce() -> Vec<String>,
        line: impl FnOnce() -> L,
    ) -> io::Result<()> {
        match self {
            Self::Csv { writer, .. } => write_record(writer, cells()),
            Self::Jsonl(writer) => {
                serde_json::to_writer(&mut *writer, &line())?;
                writer.write_all(b"\n")
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv { mut writer, .. } => writer.flush(),
            Self::Jsonl(mut writer) => writer.flush(),
        }
    }
}

/// Keeps the kind of an I/O error, which the crate's own conversion drops.
fn write_record(writer: &mut csv::Writer<Stdout>, cells: Vec<String>) -> io::Result<()> {
    writer.write_record(cells).map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    })
}

/// An exact score, written as a JSON number with all its digits.
pub struct JsonNumber<'a>(pub &'a str);

impl Serialize for JsonNumber<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.0).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}
