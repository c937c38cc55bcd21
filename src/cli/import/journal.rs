//! The place of an unfinished import, kept in a small file for each board and operator.
//!
//! The file is named after the board's generation, so it is found through any node or URL, and is not
//! found once the board has been cleared.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};
use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::plan::Operator;

/// Every record is padded to this size, so that one write replaces the last whole.
const RECORD_BYTES: usize = 256;

#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    /// The start of the import's idempotency keys.
    pub run: String,
    /// How many batches the server has acknowledged.
    pub done: usize,
    /// How many it may have: `done`, or one more.
    pub sent: usize,
    /// Of the batches sent.
    pub digest: String,
    /// The key of the last one sent is named after `digest`, and not after `run`.
    pub is_sealed: bool,
    pub at: Timestamp,
}

pub struct Journal {
    path: PathBuf,
    file: File,
    place: Option<Place>,
}

impl Journal {
    pub fn open(directory: Option<PathBuf>, generation: &str, operator: Operator) -> anyhow::Result<Self> {
        let directory = directory
            .or_else(|| Some(std::env::home_dir()?.join(".local/state/rankwire")))
            .context("there is no home directory. Give a --state-dir")?;
        let name = format!("import-{}-{operator:?}.json", utf8_percent_encode(generation, NON_ALPHANUMERIC));
        let path = directory.join(name);
        let mut file = std::fs::create_dir_all(&directory)
            .and_then(|()| File::options().read(true).write(true).create(true).truncate(false).open(&path))
            .with_context(|| format!("cannot write in {}; give another --state-dir", directory.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another import into this board is running. Wait for it to end")
            }
            locked => locked?,
        }

        let mut record = String::new();
        file.read_to_string(&mut record)?;
        let place = (!record.is_empty()).then(|| serde_json::from_str(&record)).transpose();
        let place =
            place.with_context(|| format!("{} is damaged; delete it to start over", path.display()))?;
        Ok(Self { path, file, place })
    }

    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    pub fn record(&mut self, place: Place) -> anyhow::Result<()> {
        self.file.rewind()?;
        self.file.write_all(format!("{:RECORD_BYTES$}", serde_json::to_string(&place)?).as_bytes())?;
        // Only the keys' names must survive a power cut: from an older place, batches are merely replayed.
        if place.done == 0 || place.is_sealed {
            self.file.sync_data()?;
        }
        self.place = Some(place);
        Ok(())
    }

    /// Forgets the place: nothing is left unfinished.
    pub fn clear(&mut self) -> anyhow::Result<()> {
        self.place = None;
        Ok(self.file.set_len(0)?)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.place.is_none() {
            // An empty file that stays behind does no harm.
            _ = std::fs::remove_file(&self.path);
        }
    }
}
