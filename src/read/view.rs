use std::sync::Arc;

use crate::catalog::KnownBoard;
use crate::index::{Bound, Query, Read};
use crate::model::board::Board;
use crate::model::board::schedule::Period;
use crate::model::error::Result;
use crate::model::league::{League, LeagueGroup};
use crate::model::ranking::cursor::Cursors;
use crate::model::ranking::key::Layout;
use crate::model::ranking::{Group, Measure, RankingId};
use crate::model::scoring::decay;
use crate::model::scoring::decimal::Decimal;
use crate::model::time::Time;

/// One ranking of a board, at one time.
#[derive(Clone)]
pub struct View {
    pub(super) known: Arc<KnownBoard>,
    pub ranking: RankingId,
    pub layout: Layout,
    pub period: Option<Period>,
    pub now: Time,
    /// If it is some user's league group: the catalog's revocation count when their seat was found.
    pub(super) seated_as_of: Option<u64>,
}

impl View {
    pub(super) fn new(known: Arc<KnownBoard>, ranking: RankingId, period: Option<Period>, now: Time) -> Self {
        Self { layout: ranking.layout(&known.board), known, ranking, period, now, seated_as_of: None }
    }

    /// With the rules that the ranking goes by, which for a final one may no longer be the board's.
    pub fn board(&self) -> &Board {
        self.known.board.rules_of(self.ranking.slot)
    }

    /// Its window's number on the board as that is now.
    pub(super) fn window(&self) -> u8 {
        self.known.board.window_of(self.ranking.slot)
    }

    /// Whether it is neither a segment's, nor a stage's, nor a group's, nor one of totals.
    pub(super) fn is_whole(&self) -> bool {
        self.ranking.group == Group::Everyone && self.ranking.slot.part.is_whole()
    }

    /// In a league's group: the rules of its period, and the group.
    pub fn league_group(&self) -> Option<(&League, LeagueGroup)> {
        let Group::League { group, .. } = self.ranking.group else { return None };
        self.board()
            .league_in(self.ranking.slot)
            .filter(|_| group != LeagueGroup::NONE)
            .map(|rules| (rules, group))
    }

    pub(super) fn measure(&self) -> Measure {
        self.ranking.measure(self.board())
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
            board: self.known.board.clone(),
            ranking: self.ranking.name(),
            layout: self.layout,
            end: self.half_life().map(|half_life| self.past_showing(1, half_life)).unwrap_or_default(),
            with_details,
            queries,
        })
    }

    /// Where the rows that show this score begin and end.
    pub(super) fn score_bounds(&self, score: Decimal) -> Result<(Bound, Bound)> {
        let units = score.to_units(self.board().decimals)?;
        if let Some(half_life) = self.half_life() {
            let units = i128::from(units);
            return Ok((self.past_showing(units + 1, half_life), self.past_showing(units, half_life)));
        }
        let mut ends = self.measure().showing(units).map(|end| self.layout.before_score(end));
        ends.sort_unstable();
        let [first, last] = ends;
        Ok((first, self.layout.past(last)))
    }

    pub(super) fn rank_cursors(&self) -> Cursors {
        Cursors::of_ranking("rank", &self.known.board, &self.ranking)
    }

    pub(super) fn user_cursors(&self) -> Cursors {
        Cursors::of_ranking("user", &self.known.board, &self.ranking)
    }
}
