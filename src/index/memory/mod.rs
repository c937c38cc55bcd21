//! The index of a lone node, in its own memory.

mod saved;

use std::sync::Arc;

use async_trait::async_trait;
use foldhash::{HashMap, HashSet};
use indexset::BTreeSet;
use parking_lot::{Mutex, RwLock};

pub use self::saved::SavedRankings;
use super::{BoardHead, Change, Found, Index, Load, LoadStep, Query, Read, Reading};
use crate::model::Seq;
use crate::model::board::{Board, Ties};
use crate::model::error::Result;
use crate::model::ranking::Place;
use crate::model::ranking::key::Layout;
use crate::model::ranking::row::brief_len;
use crate::model::time::Time;

#[derive(Default)]
pub struct MemoryIndex {
    boards: RwLock<HashMap<Seq, Arc<RwLock<Space>>>>,
    kept: Mutex<HashMap<(Seq, String), Time>>,
    file: Option<SavedRankings>,
}

struct Space {
    head: BoardHead,
    rankings: HashMap<String, Ranking>,
}

#[derive(Default)]
struct Ranking {
    stamp: Seq,
    key_len: usize,
    sorted: BTreeSet<Arc<[u8]>>,
    rows: HashMap<Box<str>, Arc<[u8]>>,
    /// The different results, under DENSE.
    results: BTreeSet<Box<[u8]>>,
    /// The load's token, and the members that changes have touched since it began.
    loading: Option<(u32, HashSet<String>)>,
}

impl Ranking {
    fn set(&mut self, layout: Layout, id: &str, row: Option<&[u8]>) {
        let row = row.map(Arc::<[u8]>::from);
        let old = match &row {
            Some(row) => self.rows.insert(id.into(), row.clone()),
            None => self.rows.remove(id),
        };
        let dense = layout.ties == Ties::Dense;
        if let Some(old) = old {
            self.sorted.remove(&old);
            let result = &old[..layout.result_len()];
            if dense
                && !self.sorted.get_index(self.sorted.rank(result)).is_some_and(|row| row.starts_with(result))
            {
                self.results.remove(result);
            }
        }
        if let Some(row) = row {
            if dense {
                self.results.insert(row[..layout.result_len()].into());
            }
            self.sorted.insert(row);
        }
    }

    fn find(&self, read: &Read, query: &Query) -> Found {
        let position =
            |bound: &[u8], open: usize| if bound.is_empty() { open } else { self.sorted.rank(bound) };
        let size = position(&read.end, self.sorted.len());
        let (matching, page, low) = match query {
            Query::Slice(slice) => {
                let high = position(&slice.high, size).min(size);
                let low = position(&slice.low, 0).min(high);
                let end = position(&slice.before, high).clamp(low, high);
                let start = (position(&slice.after, low).max(low) + slice.skip as usize).min(end);
                let count = (slice.take as usize).min(end - start);
                (
                    low..high,
                    if slice.from_end { end - count..end } else { start..start + count },
                    &slice.low[..],
                )
            }
            Query::Around { member, radius } => {
                let at =
                    self.rows.get(member.as_str()).map(|row| self.sorted.rank(row)).filter(|at| *at < size);
                let count = at.map_or(0, |_| (2 * *radius as usize + 1).min(size));
                let start = at.unwrap_or(0).saturating_sub(*radius as usize).min(size - count);
                (0..size, start..start + count, &[][..])
            }
        };
        let mut rows = Vec::new();
        for row in page.clone().filter_map(|at| self.sorted.get_index(at)) {
            let brief = brief_len(row, read.layout.key_len()).filter(|_| !read.with_details);
            rows.extend_from_slice(&row[..brief.unwrap_or(row.len())]);
        }
        let result = rows.get(..read.layout.result_len()).unwrap_or(low);
        let mut place = Place { position: page.start as u32, ..Place::default() };
        if read.layout.ties != Ties::Earliest && !result.is_empty() {
            let result = if read.end.is_empty() { result } else { result.min(&read.end) };
            place.better = self.sorted.rank(result) as u32;
            place.better_results = self.results.rank(result) as u32;
        }
        Found {
            size: size as u32,
            matching: matching.start as u32..matching.end as u32,
            place,
            rows: rows.into(),
        }
    }
}

/// Freeing a million rows takes long enough to stall requests.
fn free_aside(garbage: Option<impl Send + 'static>) {
    if garbage.is_some() {
        tokio::task::spawn_blocking(move || drop(garbage));
    }
}

impl MemoryIndex {
    fn space(&self, board: Seq) -> Option<Arc<RwLock<Space>>> {
        self.boards.read().get(&board).cloned()
    }
}

#[async_trait]
impl Index for MemoryIndex {
    async fn read(&self, read: Arc<Read>) -> Result<Reading> {
        let Some(space) = self.space(read.board.incarnation()) else { return Ok(Reading::default()) };
        let space = space.read();
        let ranking = space.rankings.get(&read.ranking).filter(|ranking| ranking.loading.is_none());
        let answers =
            |ranking: &Ranking| read.queries.iter().map(|query| ranking.find(&read, query)).collect();
        Ok(Reading {
            head: Some(space.head),
            ranking: ranking.map(|ranking| (ranking.stamp, answers(ranking))),
        })
    }

    async fn head(&self, board: &Board) -> Result<Option<BoardHead>> {
        Ok(self.space(board.incarnation()).map(|space| space.read().head))
    }

    async fn open(&self, board: &Board, version: Seq) -> Result<()> {
        let head = BoardHead { version, edited: board.lineage.edited, torn: false };
        let empty = || Arc::new(RwLock::new(Space { head, rankings: HashMap::default() }));
        self.boards.write().entry(board.incarnation()).or_insert_with(empty);
        Ok(())
    }

    async fn discard(&self, board: &Board, version: Option<Seq>) -> Result<()> {
        let mut boards = self.boards.write();
        let unmoved =
            |space: &Arc<RwLock<Space>>| version.is_none_or(|version| space.read().head.version == version);
        if boards.get(&board.incarnation()).is_some_and(unmoved) {
            free_aside(boards.remove(&board.incarnation()));
        }
        Ok(())
    }

    async fn apply(&self, change: &Change) -> Result<bool> {
        let Some(space) = self.space(change.board.incarnation()) else { return Ok(true) };
        let mut space = space.write();
        if space.head.version != change.from {
            return Ok(space.head.version >= change.to);
        }
        for moves in &change.moves {
            let Some(ranking) = space.rankings.get_mut(&moves.ranking) else { continue };
            for (id, row) in &moves.members {
                ranking.set(moves.layout, id, row.as_deref());
                ranking.loading.iter_mut().for_each(|(_, touched)| _ = touched.insert(id.clone()));
            }
            ranking.stamp = change.to;
        }
        space.head = BoardHead { version: change.to, edited: change.board.lineage.edited, torn: false };
        Ok(true)
    }

    async fn load(&self, load: Load<'_>, step: LoadStep<'_>) -> Result<bool> {
        let Some(space) = self.space(load.board.incarnation()) else { return Ok(false) };
        let mut space = space.write();
        let version = space.head.version;
        let current = space.rankings.get_mut(load.ranking);
        if let LoadStep::Begin = step {
            if current.is_some_and(|ranking| ranking.loading.is_none()) {
                return Ok(false);
            }
            let loading = Some((load.token, HashSet::default()));
            let fresh = Ranking { loading, key_len: load.layout.key_len(), ..Ranking::default() };
            free_aside(space.rankings.insert(load.ranking.into(), fresh));
            return Ok(true);
        }
        let Some(ranking) = current else { return Ok(false) };
        let Some((token, touched)) = ranking.loading.take_if(|(token, _)| *token == load.token) else {
            return Ok(false);
        };
        match step {
            LoadStep::Finish(needed) if version >= needed => {
                ranking.stamp = version;
                return Ok(true);
            }
            LoadStep::Rows(_, members) => {
                for (id, row) in members.iter().filter(|(id, _)| !touched.contains(id)) {
                    ranking.set(load.layout, id, row.as_deref());
                }
            }
            _ => {}
        }
        ranking.loading = Some((token, touched));
        Ok(matches!(step, LoadStep::Rows(..)))
    }

    async fn rankings(&self, board: &Board) -> Result<Vec<String>> {
        Ok(self
            .space(board.incarnation())
            .map_or_else(Vec::new, |space| space.read().rankings.keys().cloned().collect()))
    }

    async fn keep(&self, board: &Board, ranking: &str, until: Time) -> Result<()> {
        let mut kept = self.kept.lock();
        let kept_until = kept.entry((board.incarnation(), ranking.into())).or_insert(until);
        *kept_until = until.max(*kept_until);
        Ok(())
    }

    async fn sweep(&self, now: Time) -> Result<bool> {
        let unused: Vec<_> = self.kept.lock().extract_if(|_, until| *until < now).collect();
        let mut boards = self.boards.write();
        for ((board, name), _) in unused {
            let Some(space) = boards.get(&board).cloned() else { continue };
            let mut space = space.write();
            free_aside(space.rankings.remove(&name));
            if space.rankings.is_empty() {
                boards.remove(&board);
            }
        }
        Ok(false)
    }

    async fn was_emptied(&self) -> Result<bool> {
        Ok(false)
    }

    fn close(&self) {
        if let Err(cause) = self.save() {
            tracing::warn!(%cause, "can't save the rankings; the next start will load them from the database");
        }
    }

    /// There is no other node.
    fn watch(&self, _: &str, _: bool) {}

    /// It serves one database, and shares nothing.
    fn use_namespace(&self, _: &str) {}

    async fn drop_if_unused(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn trouble(&self) -> Option<&'static str> {
        None
    }

    fn generation(&self) -> Option<u64> {
        Some(1)
    }
}
