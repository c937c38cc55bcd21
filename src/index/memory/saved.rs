//! Large rankings wait in a file while the node is stopped, since that is read far sooner than SQL.
//!
//! The next start deletes the file, so an erasure never has to reach it. What it holds is trusted no more than a
//! Redis that has been running meanwhile: each board's version is compared with SQL's before it is read.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use foldhash::HashMap;
use parking_lot::RwLock;
use tempfile::NamedTempFile;

use super::{MemoryIndex, Ranking, Space};
use crate::index::BoardHead;
use crate::model::Seq;
use crate::model::ranking::row::Row;
use crate::model::time::Time;

/// A smaller ranking is loaded from SQL in a moment.
const FEWEST_ROWS: usize = 10_000;

/// The incarnation, its version, and that of its settings.
type SavedBoard = (Seq, Seq, Seq);
/// The name, the stamp, how long it is kept, the length of its keys, its rows and its different results.
type SavedRanking = (String, Seq, Time, usize, Vec<Arc<[u8]>>, Vec<Box<[u8]>>);
/// The release that wrote them, and the rankings.
type Contents = (String, Vec<(SavedBoard, SavedRanking)>);

/// Another release may lay its rows out differently.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone)]
pub struct SavedRankings(pub PathBuf);

impl SavedRankings {
    pub fn delete(&self) -> io::Result<()> {
        std::fs::remove_file(&self.0).or_else(|cause| match cause.kind() {
            ErrorKind::NotFound => Ok(()),
            _ => Err(cause),
        })
    }

    /// Uncompressed gzip, for its checksum.
    fn write(&self, contents: &Contents) -> io::Result<()> {
        // It is made with mode 0600. It has its name at once, so that a file which is cut short is deleted too.
        let file = NamedTempFile::new_in(self.0.with_file_name("."))?.persist(&self.0)?;
        let mut out = BufWriter::new(GzEncoder::new(file, Compression::none()));
        borsh::to_writer(&mut out, contents)?;
        out.into_inner()?.finish().map(drop)
    }

    fn read(&self) -> io::Result<Contents> {
        borsh::from_reader(&mut BufReader::new(GzDecoder::new(File::open(&self.0)?)))
    }
}

impl MemoryIndex {
    /// Begins with what the last stop has saved there, if that can be read.
    pub fn restored(file: SavedRankings) -> Self {
        let index = Self { file: Some(file.clone()), ..Self::default() };
        match file.read() {
            Ok((release, rankings)) if release == RELEASE => {
                rankings.into_iter().for_each(|(board, ranking)| index.restore(board, ranking));
            }
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                tracing::warn!(%cause, "can't read the saved rankings; they will be loaded from the database");
            }
            _ => {}
        }
        index
    }

    fn restore(&self, (board, version, edited): SavedBoard, saved: SavedRanking) {
        let (name, stamp, until, key_len, rows, results) = saved;
        let by_id = |row: &Arc<[u8]>| Some((Row::parse(row, key_len, false)?.id.into(), row.clone()));
        let mut ranking =
            Ranking { stamp, key_len, results: results.into_iter().collect(), ..Ranking::default() };
        ranking.rows.reserve(rows.len());
        ranking.rows.extend(rows.iter().filter_map(by_id));
        ranking.sorted = rows.into_iter().collect();

        self.kept.lock().insert((board, name.clone()), until);
        let head = BoardHead { version, edited, torn: false };
        let empty = || Arc::new(RwLock::new(Space { head, rankings: HashMap::default() }));
        self.boards.write().entry(board).or_insert_with(empty).write().rankings.insert(name, ranking);
    }

    pub(super) fn save(&self) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let (kept, mut saved) = (self.kept.lock().clone(), Vec::new());
        for ((board, name), until) in kept {
            let Some(space) = self.space(board) else { continue };
            let space = space.read();
            let is_worth_saving =
                |ranking: &&Ranking| ranking.loading.is_none() && ranking.rows.len() >= FEWEST_ROWS;
            let Some(ranking) = space.rankings.get(&name).filter(is_worth_saving) else { continue };
            let (rows, results) =
                (ranking.sorted.iter().cloned().collect(), ranking.results.iter().cloned().collect());
            saved.push((
                (board, space.head.version, space.head.edited),
                (name, ranking.stamp, until, ranking.key_len, rows, results),
            ));
        }
        if saved.is_empty() { Ok(()) } else { file.write(&(RELEASE.into(), saved)) }
    }
}
