//! What a result rests on, so that it can be used again for as long as none of that has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use futures_util::future::join_all;

use super::Rankings;
use super::rankings::{Answers, Patience};
use super::view::View;
use crate::index::{Query, Read};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::ranking::row::Row;
use crate::model::ranking::span::Span;
use crate::model::time::Time;
use crate::sync::RankingState;

#[derive(Default)]
pub struct Dependencies {
    rankings: Vec<Dependency>,
    /// The first end of a period among those read.
    pub until: Option<Time>,
    /// It shows that a user has no league group yet, which any write may change.
    is_waiting: bool,
    /// Its scores shrink as time passes.
    pub decays: bool,
    pub read_at: Time,
    /// When the board that was read last was made, to tell it from a later one of the same name.
    pub born: Option<Seq>,
}

struct Dependency {
    view: View,
    /// A read that asks for nothing but the ranking's stamp.
    check: Arc<Read>,
    state: Arc<RankingState>,
    /// The scores of the rows that were read, and of the bounds that they were looked for by.
    scores: Vec<Span>,
    /// The board's version at which the result was last known to be right.
    version: AtomicI64,
}

impl Dependencies {
    /// Whether it names any ranking, by which the result could be checked.
    pub fn is_complete(&self) -> bool {
        !self.rankings.is_empty() && !self.is_waiting
    }

    pub(super) fn note_waiting(&mut self, view: &View) {
        self.is_waiting = true;
        self.note_board(&view.known.board, view.window()..view.window() + 1, view.now);
    }

    pub(super) fn note_board(&mut self, board: &Board, windows: std::ops::Range<u8>, now: Time) {
        let ends = windows.filter_map(|window| Some(board.current_period(window, now).ok()??.end));
        self.until = ends.chain(self.until).min();
        self.born = Some(board.lineage.born);
        self.read_at = now;
    }

    pub(super) fn note_ranking(
        &mut self,
        view: &View,
        state: Arc<RankingState>,
        read: &Read,
        answers: &Answers,
    ) {
        let window = view.window();
        self.decays |= view.half_life().is_some();
        self.note_board(&view.known.board, window..window + 1, view.now);
        self.rankings.push(Dependency {
            view: view.clone(),
            check: view.read(Vec::new(), false),
            state,
            scores: if view.half_life().is_some() {
                vec![Span::EVERYTHING]
            } else {
                scores_read(read, answers)
            },
            version: AtomicI64::new(answers.version),
        });
    }
}

fn scores_read(read: &Read, answers: &Answers) -> Vec<Span> {
    let layout = read.layout;
    let mut spans = Vec::new();
    for (query, found) in read.queries.iter().zip(&answers.found) {
        let mut scores =
            Row::parse_all(&found.rows, layout.key_len(), read.with_details).map(|row| layout.score(row.key));
        if let Some(first) = scores.next() {
            spans.push(Span::between(first, scores.last().unwrap_or(first)));
        }
        if let Query::Slice(slice) = query {
            let bounds = [&slice.low, &slice.high, &slice.after, &slice.before]
                .into_iter()
                .filter(|bound| !bound.is_empty());
            spans.extend(bounds.map(|bound| Span::between(layout.score(bound), layout.score(bound))));
        }
    }
    spans
}

impl Rankings {
    /// Whether a read now would give the same rows, of boards with the same settings.
    pub async fn still_holds(&self, dependencies: &Dependencies) -> bool {
        let Dependencies { rankings, until, read_at, .. } = dependencies;
        let is_known_stale = |ranking: &Dependency| {
            ranking.state.stamp.load(SeqCst) > ranking.version.load(SeqCst)
                && !self.notices.has_movements(&ranking.view.board().id)
        };
        if dependencies.is_waiting
            || rankings.iter().any(is_known_stale)
            || until.is_some_and(|end| !(*read_at..end).contains(&self.clock.now()))
        {
            return false;
        }
        match &rankings[..] {
            [] => false,
            [only] => self.is_unchanged(only).await,
            several => join_all(several.iter().map(|ranking| self.is_unchanged(ranking)))
                .await
                .into_iter()
                .all(|same| same),
        }
    }

    async fn is_unchanged(&self, dependency: &Dependency) -> bool {
        let Dependency { view, check, scores, .. } = dependency;
        let right_at = dependency.version.load(SeqCst);
        let Ok(Answers { stamp, version, .. }) = self.read_index(view, check, Patience::Full).await else {
            return false;
        };
        let has_same_settings = self
            .catalog
            .incarnation(view.known.board.incarnation())
            .is_some_and(|now| Arc::ptr_eq(&now, &view.known));
        let may_have_lost_seat =
            view.seated_as_of.is_some_and(|then| then != self.catalog.revocation_count());
        if !has_same_settings || may_have_lost_seat || version < right_at {
            return false;
        }
        let is_untouched = stamp <= right_at || {
            let movements = self.notices.movements(&view.board().id, right_at, version);
            movements
                .is_some_and(|movements| !movements.iter().any(|moved| moved.touches(&view.ranking, scores)))
        };
        if is_untouched && version > right_at {
            dependency.version.fetch_max(version, SeqCst);
        }
        is_untouched
    }
}
