//! Loads a ranking from SQL when it is first read, and keeps it in the index while it is used.
//!
//! However many are asked for, loads take a fixed share of the stores: they go in short steps, few at a time.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::{Semaphore, SemaphorePermit, mpsc};
use tokio::time::timeout;

use super::{CatchUp, board_changed};
use crate::catalog::KnownBoard;
use crate::clock::Clock;
use crate::index::{Index, Load, LoadStep};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error};
use crate::model::ranking::{Group, Member, RankingId, Scope};
use crate::model::time::{DAY, HOUR, MINUTE, Micros, Time};
use crate::store::Store;
use crate::tasks::{Tasks, in_turn};

/// How long a read waits for a load, and a load for its turn.
pub const LOAD_PATIENCE: Duration = Duration::from_secs(5);
/// How long an unread ranking stays in the index, while its period lasts and once it has ended.
pub const KEEP_IDLE: Micros = 7 * DAY;
const KEEP_ENDED: Micros = 10 * MINUTE;
/// A board may have millions of stages, most of them seldom read.
const KEEP_IDLE_STAGE: Micros = HOUR;
/// A league's group is loaded again in a moment.
const KEEP_IDLE_GROUP: Micros = KEEP_ENDED;

const ROWS_PER_QUERY: usize = 2_000;
const ROWS_PER_SCRIPT: usize = 500;
/// Rows are sorted in runs of this size, but passed on before other nodes would take the load for stalled.
const RUN_BYTES: usize = 2 << 20;
const RUN_TIME: Duration = Duration::from_millis(400);
const QUERIES_AT_ONCE: usize = 1;
/// Of each size. A small load, which is one script, never waits for a large one to end.
const LOADS_AT_ONCE: usize = 4;
const LONGEST_SCRIPT_TURN: Duration = Duration::from_millis(50);
const REMEMBERED_RANKINGS: usize = 100_000;
const WHILE_ANOTHER_NODE_LOADS: Duration = Duration::from_millis(25);

#[derive(Clone)]
pub struct Loading {
    pub began: Instant,
    pub outcome: Shared<BoxFuture<'static, Result<()>>>,
}

/// What this node remembers of a ranking.
#[derive(Default)]
pub struct RankingState {
    /// The board's version when SQL was last found to have no entry for it. It takes no room in the index.
    pub empty_at: AtomicI64,
    /// The ranking's stamp (the version that last changed it) at this node's latest read.
    pub stamp: AtomicI64,
    /// When to tell the index again that the ranking is in use.
    renew_at: AtomicI64,
    /// Since the last `take_reads`.
    reads: AtomicU64,
    loading: Mutex<Option<Loading>>,
}

pub struct Loader {
    store: Arc<Store>,
    index: Arc<dyn Index>,
    clock: Arc<Clock>,
    catch_up: Arc<CatchUp>,
    tasks: Tasks,
    rankings: Cache<RankingId, Arc<RankingState>>,
    /// Those that have `reads`.
    read_lately: Mutex<Vec<(RankingId, Arc<RankingState>)>>,
    queries: Semaphore,
    scripts: Semaphore,
    small_loads: Semaphore,
    large_loads: Semaphore,
}

pub fn still_loading() -> Error {
    error!(Unavailable, "The ranking is being loaded from the database. Try again shortly.")
}

/// How long a ranking whose period lasts stays in the index unread.
pub(super) fn idle_limit(board: &Board, ranking: &RankingId) -> Micros {
    let is_stage = board.stages.is_some() && !ranking.slot.part.is_whole();
    match ranking.group {
        Group::League { .. } => KEEP_IDLE_GROUP,
        _ if is_stage => KEEP_IDLE_STAGE,
        _ => KEEP_IDLE,
    }
}

/// A load that nobody waits for any more gives up its place.
async fn turn(among: &Semaphore) -> Result<SemaphorePermit<'_>> {
    timeout(LOAD_PATIENCE, among.acquire()).await.map_err(|_| still_loading())?.map_err(Error::internal)
}

impl Loader {
    pub fn new(catch_up: Arc<CatchUp>) -> Arc<Self> {
        Arc::new(Self {
            store: catch_up.store.clone(),
            index: catch_up.index.clone(),
            clock: catch_up.clock.clone(),
            tasks: catch_up.tasks.clone(),
            catch_up,
            rankings: Cache::new(REMEMBERED_RANKINGS),
            read_lately: Mutex::default(),
            queries: Semaphore::new(QUERIES_AT_ONCE),
            scripts: Semaphore::new(1),
            small_loads: Semaphore::new(LOADS_AT_ONCE),
            large_loads: Semaphore::new(LOADS_AT_ONCE),
        })
    }

    pub fn state(&self, ranking: &RankingId) -> Arc<RankingState> {
        let Ok(state) = self.rankings.get_or_insert_with(ranking, || Ok::<_, Infallible>(Arc::default()));
        state
    }

    /// Notes a read. Only now and then does the index need to hear of it.
    pub fn note_use(self: &Arc<Self>, known: &Arc<KnownBoard>, ranking: &RankingId, stamp: Seq) {
        let (state, now) = (self.state(ranking), self.clock.now());
        state.stamp.store(stamp, SeqCst);
        if state.reads.fetch_add(1, SeqCst) == 0 {
            self.read_lately.lock().push((ranking.clone(), state.clone()));
        }
        if state.renew_at.load(SeqCst) <= now {
            state.renew_at.store(now + KEEP_ENDED / 2, SeqCst);
            let (this, board, ranking) = (self.clone(), known.board.clone(), ranking.clone());
            self.tasks.spawn("keep", async move { this.keep(&board, &ranking).await });
        }
    }

    /// How often each ranking has been read since the last call.
    pub(super) fn take_reads(&self) -> Vec<(RankingId, u64)> {
        let rankings = std::mem::take(&mut *self.read_lately.lock());
        rankings.into_iter().map(|(ranking, state)| (ranking, state.reads.swap(0, SeqCst))).collect()
    }

    async fn keep(&self, board: &Board, ranking: &RankingId) -> Result<()> {
        let (now, slot) = (self.clock.now(), ranking.slot);
        let window = board.window_of(slot);
        let period = board.current_period(window, slot.period)?;
        let idle = idle_limit(board, ranking);
        let until = period.map_or(Time::MAX, |period| period.end.max(now) + KEEP_ENDED).min(now + idle);
        // Erasing a user no longer reaches a period that `keepPeriods` has dropped, so it must go at once.
        let dropped = board.dropped_before(window, slot.period, now..until)?;
        self.index.keep(board, &ranking.name(), dropped.unwrap_or(until)).await
    }

    /// Joins the ranking's load, or starts one. `version` is the board's, as the index just gave it.
    /// When the load ends, read again.
    pub fn load(self: &Arc<Self>, known: &Arc<KnownBoard>, ranking: &RankingId, version: Seq) -> Loading {
        let state = self.state(ranking);
        let mut loading = state.loading.lock();
        if let Some(loading) = &*loading {
            return loading.clone();
        }

        let (this, known, ranking, own) = (self.clone(), known.clone(), ranking.clone(), state.clone());
        let task = self.tasks.spawn("load", async move {
            let outcome = Box::pin(this.load_unless_empty(&known, &ranking, &own, version)).await;
            own.loading.lock().take();
            outcome
        });
        let outcome =
            task.map(|outcome| outcome.map_err(Error::internal)?.unwrap_or_else(|| Err(board_changed())));
        loading.insert(Loading { began: Instant::now(), outcome: outcome.boxed().shared() }).clone()
    }

    /// Loads the rankings of a board's next incarnation that are to take over from those in use, so that no
    /// reader has to wait after the switch. Those of ended periods are loaded when they are asked for.
    pub async fn load_counterparts(self: &Arc<Self>, board: &Board) -> Result<()> {
        let catalog = &self.catch_up.catalog;
        catalog.refresh().await?;
        let next = board.lineage.next.and_then(|next| catalog.incarnation(next)).ok_or_else(board_changed)?;
        let (names, now) = (self.index.rankings(board).await?, self.clock.now());
        let in_use = names.iter().filter_map(|name| RankingId::from_name(board, name));
        let mut wanted: BTreeSet<_> =
            in_use.filter_map(|old| old.counterpart(board, &next.board, now)).collect();
        if !names.is_empty() {
            wanted.insert(Scope::default().resolve(&next.board, now)?.0);
        }
        for ranking in wanted {
            self.load_unasked(&next, &ranking).await?;
        }
        Ok(())
    }

    /// Loads a ranking that no reader is waiting for, whose board may not be in the index yet.
    pub(super) async fn load_unasked(
        self: &Arc<Self>,
        known: &Arc<KnownBoard>,
        ranking: &RankingId,
    ) -> Result<()> {
        self.catch_up.run(&known.board, &known.versions).await?;
        self.load(known, ranking, known.versions.caught_up_to.load(SeqCst)).outcome.await
    }

    async fn load_unless_empty(
        self: &Arc<Self>,
        known: &KnownBoard,
        ranking: &RankingId,
        state: &RankingState,
        version: Seq,
    ) -> Result<()> {
        let mut _turn = turn(&self.small_loads).await?;
        let query_turn = self.queries.acquire().await;
        let size = self.store.reads().member_ids_after(ranking, "", ROWS_PER_SCRIPT).await?.len();
        drop(query_turn);
        if size == 0 {
            state.empty_at.store(version, SeqCst);
            return Ok(());
        }
        if size == ROWS_PER_SCRIPT {
            drop(_turn);
            _turn = turn(&self.large_loads).await?;
        }

        let (board, name) = (&known.board, ranking.name());
        self.keep(board, ranking).await?;
        let load = Load {
            board,
            ranking: &name,
            layout: ranking.layout(board),
            token: rand::random_range(1..u32::MAX),
        };
        if !self.index.load(load, LoadStep::Begin).await? {
            drop(_turn);
            tokio::time::sleep(WHILE_ANOTHER_NODE_LOADS).await;
            return Ok(());
        }
        self.catch_up.metrics.loads.inc();
        if self.copy_rows(board, ranking, load).await? {
            self.catch_up.run(board, &known.versions).await?;
            self.index.load(load, LoadStep::Finish(known.versions.caught_up_to.load(SeqCst))).await?;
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
        let reading = self.tasks.in_bulk(self.clone().read_runs(board.clone(), ranking.clone(), runs));
        let mut number = 0;
        while let Some(run) = ready.recv().await {
            for rows in run.chunks(ROWS_PER_SCRIPT) {
                number += 1;
                if !self.store_rows(load, LoadStep::Rows(number, rows)).await? {
                    return Ok(false);
                }
            }
        }
        reading.await.map_err(Error::internal)?.map(|()| true)
    }

    /// One script at a time, so that a request never waits behind more than one.
    async fn store_rows(&self, load: Load<'_>, rows: LoadStep<'_>) -> Result<bool> {
        let storing = async {
            // The index in this process never waits, so this is where requests get in.
            tokio::task::yield_now().await;
            self.index.load(load, rows).await
        };
        in_turn(&self.scripts, LONGEST_SCRIPT_TURN, storing).await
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
            let turn = self.queries.acquire().await;
            let page = self.store.reads().members_after(&board, &ranking, &after, ROWS_PER_QUERY).await?;
            drop(turn);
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
