//! The one routine that brings a board in the index up to date from SQL. It serves start-up, a writer
//! that died before it published, an eviction, a failover and a restore.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::Engine;
use super::catalog::{Progress, Tracked};
use crate::index::{Change, Moves};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error};
use crate::model::ranking::{Member, RankingId};
use crate::store::Sql;

/// Past this many touched members, the board's rankings are loaded again instead.
const MOST_TO_REPLAY: usize = 50_000;
/// Each failed try means that another node made progress.
const TRIES: usize = 8;

pub fn board_changed() -> Error {
    error!(Unavailable, "The board changed while it was being read. Try again.")
}

pub fn moves(board: &Board, ranking: &RankingId, members: Vec<Member>) -> Moves {
    Moves { ranking: ranking.name(), layout: ranking.layout(board), members }
}

impl Engine {
    /// Afterwards the index has all that was committed to the board before the call. It outlives the
    /// request that asked for it, which would otherwise leave a change half applied.
    pub(super) async fn catch_up(
        self: &Arc<Self>,
        board: &Arc<Board>,
        progress: &Arc<Progress>,
    ) -> Result<()> {
        let (engine, board, progress) = (self.clone(), board.clone(), progress.clone());
        let task = self.spawn(async move { progress.catching_up.run(engine.mend(&board, &progress)).await });
        task.await.map_err(Error::internal)?.unwrap_or_else(|| Err(board_changed()))
    }

    /// Makes sure that the index has heard of the changes that SQL reported. Readers would mend it too,
    /// but an erased name must leave Redis even if nobody reads.
    pub(super) async fn settle(self: &Arc<Self>) -> Result<()> {
        let unsettled = std::mem::take(&mut self.catalog.state.write().unsettled);
        let mut rest = unsettled.into_iter();
        while let Some((incarnation, tracked)) = rest.next() {
            if let Err(error) = self.settle_board(&tracked).await {
                self.catalog.state.write().unsettled.extend(rest.chain([(incarnation, tracked)]));
                return Err(error);
            }
        }
        Ok(())
    }

    async fn settle_board(self: &Arc<Self>, Tracked { board, progress }: &Tracked) -> Result<()> {
        let floor = progress.floor.load(SeqCst);
        let Some(head) = self.index.head(board).await? else { return Ok(()) };
        if head.version < floor || self.catalog.incarnation(board.incarnation()).is_none() {
            // Its writer is most likely about to publish.
            tokio::time::sleep(super::reads::PUBLISHED_WITHIN).await;
            let behind = self.index.head(board).await?.is_some_and(|later| later.version == head.version);
            if behind {
                self.catch_up(board, progress).await?;
            }
        }
        Ok(())
    }

    async fn mend(&self, board: &Arc<Board>, progress: &Progress) -> Result<()> {
        for _ in 0..TRIES {
            // The index is read first, so that it can be ahead of SQL only if SQL has lost writes.
            let (floor, generation) = (progress.floor.load(SeqCst), self.index.generation());
            let head = self.index.head(board).await?;
            let snapshot = self.store.snapshot().await?;
            let sql = snapshot.sql();
            let Some(stored) = sql.boards_by_incarnation([board.incarnation()]).await?.pop() else {
                self.index.discard(board, None).await?;
                return Err(board_changed());
            };
            let board = self.catalog.parse(&stored)?.ok_or_else(board_changed)?;
            if stored.version < floor {
                progress.floor.store(stored.version, SeqCst);
            }
            let Some(head) = head else {
                self.index.keep(&board, "", self.now() + super::load::KEEP_IDLE).await?;
                self.index.open(&board, stored.version).await?;
                continue;
            };
            if head.version != stored.version || head.torn {
                let change = missed_change(&sql, &board, head.version, stored.version).await?;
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
            progress.synced.store(stored.version, SeqCst);
            progress.verified.store(generation.unwrap_or(0), SeqCst);
            return Ok(());
        }
        Err(board_changed())
    }
}

/// One change that covers all the commits between two versions, if the journal has them.
async fn missed_change(sql: &Sql<'_>, board: &Arc<Board>, from: Seq, to: Seq) -> Result<Option<Change>> {
    let touched = sql.touched_between(board.incarnation(), from, to, MOST_TO_REPLAY).await?;
    let Some(touched) = touched.filter(|_| from < to) else { return Ok(None) };
    let wanted = touched
        .into_iter()
        .filter_map(|(name, ids)| Some((RankingId::from_name(board, &name)?, Vec::from_iter(ids))));
    let rows = sql.members(board, wanted.collect()).await?;
    let moves = rows.into_iter().map(|(ranking, members)| moves(board, &ranking, members)).collect();
    Ok(Some(Change { board: board.clone(), from, to, moves }))
}
