//! Reads a ranking from the index: right, or an error.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::view::View;
use super::{Dependencies, History, Seats};
use crate::catalog::{Catalog, KnownBoard, Notices, Watch, named};
use crate::clock::Clock;
use crate::index::{Found, Index, Query, Read};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::{Visibility, no_such_board};
use crate::model::error::Result;
use crate::model::league::LeagueGroup;
use crate::model::limits::check_id;
use crate::model::ranking::{Group, Scope};
use crate::store::Store;
use crate::sync::{CatchUp, LOAD_PATIENCE, Loader, PUBLISHED_WITHIN, board_changed, still_loading};

const BRIEF_PATIENCE: Duration = Duration::from_secs(2);

/// What rows need beyond their result, id and name.
#[derive(Clone, Copy, Default)]
pub struct Wants {
    pub details: bool,
    pub previous_ranks: bool,
}

/// Who reads, and what they want back.
pub struct ReadContext {
    pub caller: Arc<Caller>,
    pub wants: Wants,
    /// Present if the result may be used again.
    pub dependencies: Option<Mutex<Dependencies>>,
}

/// How long a read waits for its ranking to be loaded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    Full,
    /// For a write's rank, which is not worth a wait for a load that has already run for a while.
    Brief,
}

pub(super) struct Answers {
    /// The board's version that they are from.
    pub version: Seq,
    /// A version since which the ranking has not changed.
    pub stamp: Seq,
    /// One for each query.
    pub found: Vec<Found>,
}

pub struct Rankings {
    pub store: Arc<Store>,
    pub index: Arc<dyn Index>,
    pub catalog: Arc<Catalog>,
    pub notices: Arc<Notices>,
    pub clock: Arc<Clock>,
    pub catch_up: Arc<CatchUp>,
    pub loader: Arc<Loader>,
    pub history: History,
    pub seats: Seats,
}

impl Rankings {
    /// Tells of changes to a board, by any node.
    pub fn watch(&self, board_id: &str) -> Watch {
        self.notices.watch(self.index.clone(), board_id)
    }

    /// Finds the ranking, if the caller may read it.
    pub(super) async fn view(
        &self,
        caller: &Caller,
        board_id: &str,
        known: Option<Arc<KnownBoard>>,
        scope: &Scope,
    ) -> Result<View> {
        check_id("The board id", board_id)?;
        let board = named(board_id, known.as_ref());
        caller.rights.check(match scope.totals {
            Some(_) => Action::ReadBoard(board),
            None => Action::ReadRanking(board, scope.segment.as_ref()),
        })?;
        let (known, now) = (known.ok_or_else(|| no_such_board(board_id))?, self.clock.now());
        let (ranking, period) = scope.resolve(&known.board, now)?;
        let view = View::new(known, ranking, period, now);
        match &scope.group_of {
            Some(user_id) => Box::pin(self.group_of(view, user_id)).await,
            None => Ok(view),
        }
    }

    pub(super) async fn query(
        &self,
        context: &ReadContext,
        view: &View,
        queries: Vec<Query>,
    ) -> Result<Vec<Found>> {
        if matches!(view.ranking.group, Group::League { group: LeagueGroup::NONE, .. }) {
            context.dependencies.iter().for_each(|dependencies| dependencies.lock().note_waiting(view));
            return Ok(vec![Found::default(); queries.len()]);
        }
        let read = view.read(queries, context.wants.details);
        let answers = self.read_index(view, &read, Patience::Full).await?;
        if let Some(dependencies) = &context.dependencies {
            dependencies.lock().note_ranking(view, self.loader.state(&view.ranking), &read, &answers);
        }
        Ok(answers.found)
    }

    /// Brings the board up to date and loads the ranking, if either is needed.
    pub(super) async fn read_index(
        &self,
        view: &View,
        read: &Arc<Read>,
        patience: Patience,
    ) -> Result<Answers> {
        let KnownBoard { board, versions } = &*view.known;
        if board.settings.visibility != Visibility::Public {
            self.catalog.require_trusted().await?;
        }
        let started = Instant::now();
        let longest_wait = if patience == Patience::Brief { BRIEF_PATIENCE } else { LOAD_PATIENCE };
        let mut first_version = None;
        loop {
            let newest_seen = versions.newest.load(SeqCst);
            let reading = self.index.read(read.clone()).await?;
            let is_checked = Some(versions.checked_in_generation.load(SeqCst)) == self.index.generation();
            match reading.head.filter(|_| is_checked) {
                Some(head) if head.edited > board.lineage.edited => return Err(board_changed()),
                Some(head) if !head.torn && head.version >= newest_seen => {
                    let version = head.version;
                    if version > newest_seen {
                        versions.newest.fetch_max(version, SeqCst);
                    }
                    if let Some((stamp, found)) = reading.ranking {
                        self.loader.note_use(&view.known, &view.ranking, stamp);
                        return Ok(Answers { version, stamp, found });
                    }
                    let empty_at = self.loader.state(&view.ranking).empty_at.load(SeqCst);
                    if empty_at >= *first_version.get_or_insert(version) && empty_at <= version {
                        let found = vec![Found::default(); read.queries.len()];
                        return Ok(Answers { version: empty_at, stamp: empty_at, found });
                    }
                    let loading = self.loader.load(&view.known, &view.ranking, version);
                    let since =
                        if patience == Patience::Brief { loading.began.min(started) } else { started };
                    let waiting = tokio::time::timeout_at((since + longest_wait).into(), loading.outcome);
                    Box::pin(waiting).await.map_err(|_| still_loading())??;
                }
                Some(_) if started.elapsed() < PUBLISHED_WITHIN => {
                    Box::pin(tokio::time::sleep(Duration::from_millis(1))).await;
                }
                _ => {
                    self.catalog.require_trusted().await?;
                    Box::pin(self.catch_up.run(board, versions)).await?;
                }
            }
            if started.elapsed() > longest_wait {
                return Err(still_loading());
            }
        }
    }
}
