//! Reads a ranking from the index: right, or an error.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::catalog::{Tracked, named};
use super::load::{Residence, still_loading};
use super::sync::board_changed;
use super::{Caller, Engine};
use crate::index::{Bound, Found, Query, Read};
use crate::model::access::Action;
use crate::model::board::{Board, Visibility, no_such_board};
use crate::model::error::Result;
use crate::model::key::Layout;
use crate::model::limits::check_id;
use crate::model::ranking::{RankingId, Scope};
use crate::model::schedule::Period;
use crate::model::time::Time;
use crate::model::{Seq, decay};

/// How long a read waits for a load.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// A write's rank is not worth a wait for a load that has already run this long.
const BRIEF_PATIENCE: Duration = Duration::from_secs(2);
/// The index trails a commit by a moment. Only after this long is its writer taken to have failed.
pub const PUBLISHED_WITHIN: Duration = Duration::from_millis(100);

/// Who reads, and what they want back.
pub struct Visit {
    pub caller: Arc<Caller>,
    /// Whether rows need more than their result, id and name.
    pub with_details: bool,
    /// Present if the answer may be used again.
    pub trace: Option<Mutex<Trace>>,
}

/// What an answer rests on.
#[derive(Default)]
pub struct Trace {
    rankings: Vec<Dependency>,
    /// The first end of a period among those read.
    pub until: Option<Time>,
    /// Its scores shrink as time passes.
    pub decays: bool,
    pub read_at: Time,
    /// When the board that was read last was made, to tell it from a later one of the same name.
    pub born: Option<Seq>,
}

impl Trace {
    /// Whether it names any ranking, by which the answer could be checked.
    pub fn is_complete(&self) -> bool {
        !self.rankings.is_empty()
    }

    pub(super) fn note_board(&mut self, board: &Board, windows: std::ops::Range<u8>, now: Time) {
        let ends = windows.filter_map(|window| Some(board.current_period(window, now).ok()??.end));
        self.until = ends.chain(self.until).min();
        (self.born, self.read_at) = (Some(board.lineage.born), now);
    }
}

struct Dependency {
    view: View,
    check: Arc<Read>,
    stamp: Seq,
    residence: Arc<Residence>,
}

/// One ranking of a board, at one time.
#[derive(Clone)]
pub struct View {
    pub(super) tracked: Arc<Tracked>,
    pub ranking: RankingId,
    pub layout: Layout,
    pub period: Option<Period>,
    pub now: Time,
}

impl View {
    pub(super) fn new(tracked: Arc<Tracked>, ranking: RankingId, period: Option<Period>, now: Time) -> Self {
        Self { layout: ranking.layout(&tracked.board), tracked, ranking, period, now }
    }

    pub fn board(&self) -> &Board {
        &self.tracked.board
    }

    pub(super) fn half_life(&self) -> Option<i64> {
        self.board().window(self.ranking.slot.window).half_life()
    }

    /// In a trending window, sorts just after every row that shows `units` or more.
    pub(super) fn past_showing(&self, units: i128, half_life: i64) -> Bound {
        self.layout.past(self.layout.before_score(decay::least_showing(units.max(1), self.now, half_life)))
    }

    pub(super) fn read(&self, queries: Vec<Query>, with_details: bool) -> Arc<Read> {
        Arc::new(Read {
            board: self.tracked.board.clone(),
            ranking: self.ranking.name(),
            layout: self.layout,
            end: self.half_life().map(|half_life| self.past_showing(1, half_life)).unwrap_or_default(),
            with_details,
            queries,
        })
    }
}

impl Engine {
    /// Finds the ranking, if the caller may read it.
    pub(super) fn view(
        &self,
        caller: &Caller,
        board_id: &str,
        tracked: Option<Arc<Tracked>>,
        scope: &Scope,
    ) -> Result<View> {
        check_id("The board id", board_id)?;
        let board = named(board_id, tracked.as_ref());
        caller.rights.check(match scope.totals {
            Some(_) => Action::ReadBoard(board),
            None => Action::ReadRanking(board, scope.segment.as_ref()),
        })?;
        let (tracked, now) = (tracked.ok_or_else(|| no_such_board(board_id))?, self.now());
        let (ranking, period) = scope.resolve(&tracked.board, now)?;
        Ok(View::new(tracked, ranking, period, now))
    }

    pub(super) async fn answer(
        self: &Arc<Self>,
        visit: &Visit,
        view: &View,
        queries: Vec<Query>,
    ) -> Result<Vec<Found>> {
        let (stamp, found) = self.read_index(view, &view.read(queries, visit.with_details), false).await?;
        if let Some(trace) = &visit.trace {
            let (mut trace, window) = (trace.lock(), view.ranking.slot.window);
            let (check, residence) = (view.read(Vec::new(), false), self.loads.residence(&view.ranking));
            trace.rankings.push(Dependency { view: view.clone(), check, stamp, residence });
            trace.decays |= view.half_life().is_some();
            trace.note_board(view.board(), window..window + 1, view.now);
        }
        Ok(found)
    }

    /// Whether a read now would meet the same rankings, of boards with the same settings.
    pub async fn still_holds(self: &Arc<Self>, trace: &Trace) -> bool {
        let known_stale = |ranking: &Dependency| ranking.residence.stamp.load(SeqCst) > ranking.stamp;
        if trace.rankings.iter().any(known_stale)
            || trace.until.is_some_and(|end| !(trace.read_at..end).contains(&self.now()))
        {
            return false;
        }
        match &trace.rankings[..] {
            [] => false,
            [only] => self.is_unchanged(only).await,
            several => join_all(several.iter().map(|ranking| self.is_unchanged(ranking)))
                .await
                .into_iter()
                .all(|same| same),
        }
    }

    async fn is_unchanged(self: &Arc<Self>, Dependency { view, check, stamp, .. }: &Dependency) -> bool {
        self.read_index(view, check, false).await.is_ok_and(|(now, _)| now == *stamp)
            && self
                .catalog
                .incarnation(view.ranking.slot.board)
                .is_some_and(|now| Arc::ptr_eq(&now, &view.tracked))
    }

    /// Gives the ranking's stamp, and an answer to each query.
    pub(super) async fn read_index(
        self: &Arc<Self>,
        view: &View,
        read: &Arc<Read>,
        briefly: bool,
    ) -> Result<(Seq, Vec<Found>)> {
        let Tracked { board, progress } = &*view.tracked;
        if board.settings.visibility != Visibility::Public {
            self.require_trusted_catalog().await?;
        }
        let started = Instant::now();
        let mut first_version = None;
        loop {
            let floor = progress.floor.load(SeqCst);
            let reading = self.index.read(read.clone()).await?;
            let verified = Some(progress.verified.load(SeqCst)) == self.index.generation();
            match reading.head.filter(|_| verified) {
                Some(head) if head.edited > board.lineage.edited => return Err(board_changed()),
                Some(head) if !head.torn && head.version >= floor => {
                    if head.version > floor {
                        progress.floor.fetch_max(head.version, SeqCst);
                    }
                    if let Some(answers) = reading.ranking {
                        self.note_use(&view.tracked, &view.ranking, answers.0);
                        return Ok(answers);
                    }
                    let empty_at = self.loads.residence(&view.ranking).empty_at.load(SeqCst);
                    if empty_at >= *first_version.get_or_insert(head.version) && empty_at <= head.version {
                        return Ok((empty_at, vec![Found::default(); read.queries.len()]));
                    }
                    let (began, load) = self.load(&view.tracked, &view.ranking, head.version);
                    let deadline =
                        if briefly { began.min(started) + BRIEF_PATIENCE } else { started + PATIENCE };
                    Box::pin(tokio::time::timeout_at(deadline.into(), load))
                        .await
                        .map_err(|_| still_loading())??;
                }
                Some(_) if started.elapsed() < PUBLISHED_WITHIN => {
                    Box::pin(tokio::time::sleep(Duration::from_millis(1))).await;
                }
                _ => {
                    self.require_trusted_catalog().await?;
                    Box::pin(self.catch_up(board, progress)).await?;
                }
            }
            if started.elapsed() > if briefly { BRIEF_PATIENCE } else { PATIENCE } {
                return Err(still_loading());
            }
        }
    }
}
