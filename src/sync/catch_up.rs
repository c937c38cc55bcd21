//! The one routine that brings a board in the index up to date from SQL. It serves start-up, a writer
//! that died before it published, an eviction, a failover and a restore.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::load::KEEP_IDLE;
use crate::catalog::{Catalog, Versions};
use crate::clock::Clock;
use crate::index::{Change, Index, Moves};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error};
use crate::model::ranking::{Group, RankingId};
use crate::model::time::MINUTE;
use crate::store::{PAST_PERIODS, Sql, Store};
use crate::tasks::Tasks;
use crate::telemetry::Metrics;

/// The index trails a commit by a moment. Only after this long is its writer taken to have failed.
pub const PUBLISHED_WITHIN: Duration = Duration::from_millis(100);
/// Past this many touched members, the board's rankings are loaded again instead.
const MOST_TO_REPLAY: usize = 50_000;
/// Boards that are checked against SQL for the first time. Thousands may be asked for at once.
const FIRST_LOOKS_AT_ONCE: usize = 1;
/// Each failed try means that another node made progress.
const TRIES: usize = 8;

pub fn board_changed() -> Error {
    error!(Unavailable, "The board changed while it was being read. Try again.")
}

pub struct CatchUp {
    pub(super) store: Arc<Store>,
    pub(super) index: Arc<dyn Index>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) clock: Arc<Clock>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) tasks: Tasks,
    first_looks: Semaphore,
}

impl CatchUp {
    pub fn new(
        store: Arc<Store>,
        index: Arc<dyn Index>,
        catalog: Arc<Catalog>,
        clock: Arc<Clock>,
        metrics: Arc<Metrics>,
        tasks: Tasks,
    ) -> Arc<Self> {
        Arc::new(Self {
            store,
            index,
            catalog,
            clock,
            metrics,
            tasks,
            first_looks: Semaphore::new(FIRST_LOOKS_AT_ONCE),
        })
    }

    /// Afterwards the index has all that was committed to the board before the call. It outlives the
    /// request that asked for it, which would otherwise leave a change half applied.
    pub async fn run(self: &Arc<Self>, board: &Arc<Board>, versions: &Arc<Versions>) -> Result<()> {
        let (this, board, versions) = (self.clone(), board.clone(), versions.clone());
        let task = self.tasks.spawn("catch-up", async move {
            versions.catch_ups.run(this.apply_missed_commits(&board, &versions)).await
        });
        task.await.map_err(Error::internal)?.unwrap_or_else(|| Err(board_changed()))
    }

    async fn apply_missed_commits(&self, board: &Arc<Board>, versions: &Versions) -> Result<()> {
        for _ in 0..TRIES {
            // The index is read first, so that it can be ahead of SQL only if SQL has lost writes.
            let (newest_seen, generation) = (versions.newest.load(SeqCst), self.index.generation());
            let head = self.index.head(board).await?;
            let is_first_look = versions.checked_in_generation.load(SeqCst) == 0;
            let turn = if is_first_look { self.first_looks.acquire().await.ok() } else { None };
            let snapshot = self.store.snapshot().await?;
            let sql = snapshot.sql();
            let Some(stored) = sql.boards_by_incarnation([board.incarnation()]).await?.pop() else {
                drop(snapshot);
                self.index.discard(board, None).await?;
                return Err(board_changed());
            };
            let newest = self.catalog.parse(&stored)?.ok_or_else(board_changed)?;
            let board = newest.incarnations().find(|each| each.incarnation() == board.incarnation());
            let board = board.ok_or_else(board_changed)?.clone();
            let version = sql.version(board.incarnation()).await?;
            drop(turn);
            if version < newest_seen {
                versions.newest.store(version, SeqCst);
            }
            let Some(head) = head else {
                drop(snapshot);
                self.index.keep(&board, "", self.clock.now() + KEEP_IDLE).await?;
                self.index.open(&board, version).await?;
                continue;
            };
            if head.version != version || head.torn {
                let change = self.missed_change(&sql, &board, head.version, version).await?;
                drop(snapshot);
                let Some(change) = change else {
                    tracing::warn!(
                        "a board in the index is too far from the database; its rankings will be reloaded"
                    );
                    self.index.discard(&board, Some(head.version)).await?;
                    continue;
                };
                self.metrics.catch_ups.inc();
                if !self.index.apply(&change).await? {
                    continue;
                }
            }
            versions.caught_up_to.store(version, SeqCst);
            versions.checked_in_generation.store(generation.unwrap_or(0), SeqCst);
            return Ok(());
        }
        Err(board_changed())
    }

    /// One change that covers all the commits between two versions, if the journal has them.
    async fn missed_change(
        &self,
        sql: &Sql<'_>,
        board: &Arc<Board>,
        from: Seq,
        to: Seq,
    ) -> Result<Option<Change>> {
        let touched = sql.touched_between(board.incarnation(), from, to, MOST_TO_REPLAY).await?;
        let Some(mut touched) = touched.filter(|_| from < to) else { return Ok(None) };
        if let Some(user_ids) = touched.remove(PAST_PERIODS) {
            // A ranking whose load begins after this look also begins after the snapshot, and needs nothing.
            let past = self.past_rankings(board).await?;
            if past.len() * user_ids.len() > MOST_TO_REPLAY {
                return Ok(None);
            }
            for name in past {
                touched.entry(name).or_insert_with(BTreeSet::new).extend(user_ids.iter().cloned());
            }
        }
        let wanted = touched
            .into_iter()
            .filter_map(|(name, ids)| Some((RankingId::from_name(board, &name)?, Vec::from_iter(ids))));
        let rows = sql.members(board, wanted.collect()).await?;
        let moves = rows.into_iter().map(|(ranking, members)| Moves::new(board, &ranking, members)).collect();
        Ok(Some(Change { board: board.clone(), from, to, moves, movement: String::new() }))
    }

    /// The names of the rankings of users that the index holds for ended periods.
    async fn past_rankings(&self, board: &Board) -> Result<Vec<String>> {
        // The writer's clock may be a little ahead of this node's.
        let soon = self.clock.now() + MINUTE;
        let is_past = |ranking: RankingId| {
            !matches!(ranking.group, Group::Totals { .. })
                && ranking.slot.has_ended(board, soon).unwrap_or(true)
        };
        let mut names = self.index.rankings(board).await?;
        names.retain(|name| RankingId::from_name(board, name).is_some_and(is_past));
        Ok(names)
    }
}
