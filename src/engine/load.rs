//! Loads a ranking from SQL when it is first read, and keeps it in the index while it is used.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::{Semaphore, mpsc};

use super::Engine;
use super::catalog::Tracked;
use super::sync::board_changed;
use crate::index::{Load, LoadStep};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error};
use crate::model::ranking::{Member, RankingId};
use crate::model::time::{DAY, MINUTE, Micros, Time};

/// How long an unread ranking stays in the index, while its period lasts and once it has ended.
pub const KEEP_IDLE: Micros = 7 * DAY;
const KEEP_ENDED: Micros = 10 * MINUTE;

const ROWS_PER_QUERY: usize = 4_000;
const ROWS_PER_SCRIPT: usize = 1_000;
/// Rows are sorted in runs of this size, but passed on before other nodes would take the load for stalled.
const RUN_BYTES: usize = 2 << 20;
const RUN_TIME: Duration = Duration::from_millis(400);
/// Loads take turns by the page, so a small one never waits for a large one.
const QUERIES_AT_ONCE: usize = 4;
const LOADS_AT_ONCE: usize = 64;
const REMEMBERED_RANKINGS: usize = 100_000;
const WHILE_ANOTHER_NODE_LOADS: Duration = Duration::from_millis(25);

pub type Loading = (Instant, Shared<BoxFuture<'static, Result<()>>>);

/// What this node remembers of a ranking.
#[derive(Default)]
pub struct Residence {
    /// The board's version when SQL was last found to have no entry for it. It takes no room in the index.
    pub empty_at: AtomicI64,
    /// The newest that this node has read.
    pub stamp: AtomicI64,
    renew_at: AtomicI64,
    loading: Mutex<Option<Loading>>,
}

pub struct Loads {
    rankings: Cache<RankingId, Arc<Residence>>,
    queries: Semaphore,
    running: Semaphore,
}

impl Default for Loads {
    fn default() -> Self {
        let running = Semaphore::new(LOADS_AT_ONCE);
        Self { rankings: Cache::new(REMEMBERED_RANKINGS), queries: Semaphore::new(QUERIES_AT_ONCE), running }
    }
}

impl Loads {
    pub fn residence(&self, ranking: &RankingId) -> Arc<Residence> {
        let Ok(residence) =
            self.rankings.get_or_insert_with(ranking, || Ok::<_, std::convert::Infallible>(Arc::default()));
        residence
    }
}

pub fn still_loading() -> Error {
    error!(Unavailable, "The ranking is being loaded from the database. Try again shortly.")
}

impl Engine {
    /// Notes a read. Only now and then does the index need to hear of it.
    pub(super) fn note_use(self: &Arc<Self>, tracked: &Arc<Tracked>, ranking: &RankingId, stamp: Seq) {
        let (residence, now) = (self.loads.residence(ranking), self.now());
        residence.stamp.store(stamp, SeqCst);
        if residence.renew_at.load(SeqCst) <= now {
            residence.renew_at.store(now + KEEP_ENDED / 2, SeqCst);
            let (engine, tracked, ranking) = (self.clone(), tracked.clone(), ranking.clone());
            self.spawn(async move { engine.keep(&tracked, &ranking).await });
        }
    }

    async fn keep(&self, Tracked { board, .. }: &Tracked, ranking: &RankingId) -> Result<()> {
        let (now, slot) = (self.now(), ranking.slot);
        let period =
            board.schedule(slot.window).map(|schedule| schedule.period_at(slot.period)).transpose()?;
        let until = period.map_or(Time::MAX, |period| period.end.max(now) + KEEP_ENDED).min(now + KEEP_IDLE);
        // Erasing a user no longer reaches a period that `keepPeriods` has dropped, so it must go at once.
        let dropped = board.dropped_before(slot.window, slot.period, now..until)?;
        self.index.keep(board, &ranking.name(), dropped.unwrap_or(until)).await
    }

    /// Joins the ranking's load, or starts one. `version` is the board's, as the index just gave it.
    /// When the load ends, read again.
    pub(super) fn load(
        self: &Arc<Self>,
        tracked: &Arc<Tracked>,
        ranking: &RankingId,
        version: Seq,
    ) -> Loading {
        let residence = self.loads.residence(ranking);
        let mut loading = residence.loading.lock();
        if let Some(loading) = &*loading {
            return loading.clone();
        }

        let (engine, tracked, ranking, own) =
            (self.clone(), tracked.clone(), ranking.clone(), residence.clone());
        let task = self.spawn(async move {
            let outcome =
                match tokio::time::timeout(super::reads::PATIENCE, engine.loads.running.acquire()).await {
                    Ok(_turn) => Box::pin(engine.load_unless_empty(&tracked, &ranking, &own, version)).await,
                    Err(_) => Err(still_loading()),
                };
            own.loading.lock().take();

            outcome
        });
        let outcome =
            task.map(|outcome| outcome.map_err(Error::internal)?.unwrap_or_else(|| Err(board_changed())));
        loading.insert((Instant::now(), outcome.boxed().shared())).clone()
    }

    async fn next_page(
        &self,
        board: &Board,
        ranking: &RankingId,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Member>> {
        let _turn = self.loads.queries.acquire().await;
        self.store.reads().members_after(board, ranking, after, limit).await
    }

    async fn load_unless_empty(
        self: &Arc<Self>,
        tracked: &Tracked,
        ranking: &RankingId,
        residence: &Residence,
        version: Seq,
    ) -> Result<()> {
        if self.next_page(&tracked.board, ranking, "", 1).await?.is_empty() {
            residence.empty_at.store(version, SeqCst);
            return Ok(());
        }
        self.keep(tracked, ranking).await?;
        let (board, name) = (&*tracked.board, ranking.name());
        let load = Load {
            board,
            ranking: &name,
            layout: ranking.layout(board),
            token: rand::random_range(1..u32::MAX),
        };
        if !self.index.load(load, LoadStep::Begin).await? {
            tokio::time::sleep(WHILE_ANOTHER_NODE_LOADS).await;
            return Ok(());
        }
        self.metrics.loads.inc();
        if self.copy_rows(&tracked.board, ranking, load).await? {
            self.catch_up(&tracked.board, &tracked.progress).await?;
            self.index.load(load, LoadStep::Finish(tracked.progress.synced.load(SeqCst))).await?;
        }
        Ok(())
    }

    /// SQL reads the next rows while the index takes the last. False if the load was lost on the way.
    async fn copy_rows(
        self: &Arc<Self>,
        board: &Arc<Board>,
        ranking: &RankingId,
        load: Load<'_>,
    ) -> Result<bool> {
        let (runs, mut ready) = mpsc::channel(1);
        let reading = self.spawn(self.clone().read_runs(board.clone(), ranking.clone(), runs));
        let mut number = 0;
        while let Some(run) = ready.recv().await {
            for rows in run.chunks(ROWS_PER_SCRIPT) {
                number += 1;
                if !self.index.load(load, LoadStep::Rows(number, rows)).await? {
                    return Ok(false);
                }
                tokio::task::yield_now().await;
            }
        }
        reading.await.map_err(Error::internal)?.transpose().map(|finished| finished.is_some())
    }

    async fn read_runs(
        self: Arc<Self>,
        board: Arc<Board>,
        ranking: RankingId,
        runs: mpsc::Sender<Vec<Member>>,
    ) -> Result<()> {
        let (mut next, mut run, mut bytes) = (Some(String::new()), Vec::new(), 0);
        let mut began = Instant::now();
        while let Some(after) = next {
            let page = self.next_page(&board, &ranking, &after, ROWS_PER_QUERY).await?;
            next = page.get(ROWS_PER_QUERY - 1).map(|(id, _)| id.clone());
            bytes += page.iter().filter_map(|(_, row)| row.as_ref()).map(Vec::len).sum::<usize>();
            run.extend(page);
            if next.is_none() || bytes >= RUN_BYTES || began.elapsed() >= RUN_TIME {
                // Rows that go in sorted find their neighbours in the processor's cache.
                run.sort_unstable_by(|left, right| left.1.cmp(&right.1));
                if runs.send(std::mem::take(&mut run)).await.is_err() {
                    break;
                }
                (bytes, began) = (0, Instant::now());
            }
        }
        Ok(())
    }
}
