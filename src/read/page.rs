//! From the index's rows to ranks, scores and cursors.

use std::collections::BTreeMap;

use super::ReadContext;
use super::view::View;
use crate::index::Found;
use crate::model::board::prizes::prize_number;
use crate::model::league::Zone;
use crate::model::ranking::row::Row;
use crate::model::ranking::{Place, Segment};
use crate::model::scoring::decay;
use crate::model::scoring::decimal::Decimal;

/// Rows of one ranking, from one version.
pub struct Page {
    pub view: View,
    pub total: u32,
    pub(super) with_details: bool,
    /// Each is a run of neighbours.
    pub(super) runs: Vec<Found>,
    /// Whether there is more before and after, when the rows are not one run.
    pub(super) more: Option<(bool, bool)>,
    /// Set in a listing by user id: the last user looked at.
    pub(super) last_user: Option<String>,
    /// By user id, if they were asked for.
    pub(super) previous_ranks: BTreeMap<String, u32>,
}

#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    pub view: &'a View,
    pub row: Row<'a>,
    place: Place,
    size: u32,
    previous_ranks: &'a BTreeMap<String, u32>,
}

impl<'a> Ranked<'a> {
    pub fn rank(&self) -> u32 {
        self.place.rank(self.view.layout.ties)
    }

    pub fn top_percent(&self) -> f64 {
        self.place.top_percent(self.view.layout.ties, self.size)
    }

    pub fn previous_rank(&self) -> Option<u32> {
        self.previous_ranks.get(self.row.id).copied()
    }

    /// As JSON.
    pub fn prize(&self) -> Option<&'a str> {
        let (board, slot) = (self.view.board(), self.view.ranking.slot);
        let prizes = match self.view.league_group() {
            Some((league, group)) => &league.tier(group.tier)?.prizes,
            None if self.view.is_whole() && board.league_in(slot).is_none() => {
                &board.window(slot.window).prizes
            }
            None => return None,
        };
        prize_number(prizes, board.ties, self.place, self.size).map(|number| prizes[number].value.as_str())
    }

    pub fn zone(&self) -> Option<Zone> {
        let (league, group) = self.view.league_group()?;
        league.zone(group.tier, self.view.layout.ties, self.place, self.size)
    }

    pub fn score(&self) -> Decimal {
        let (view, score) = (self.view, self.view.layout.score(self.row.key));
        view.board().decimal(match view.half_life() {
            Some(half_life) => decay::shown(score, view.now, half_life),
            None => view.measure().shown(score),
        })
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment> {
        let names = &self.view.board().segment_by;
        let segments = self.row.details.segments();
        segments.filter_map(|(number, value)| {
            Some(Segment { attribute: names.get(number)?.clone(), value: value.into() })
        })
    }

    pub fn tiebreaks(&self) -> Vec<Decimal> {
        self.view.layout.tiebreaks(self.row.key).map(|units| self.view.board().decimal(units)).collect()
    }
}

impl Page {
    pub(super) fn of_run(view: View, context: &ReadContext, runs: Vec<Found>) -> Self {
        let total = runs.first().map_or(0, |run| run.matching.len() as u32);
        let (with_details, previous_ranks) = (context.wants.details, BTreeMap::new());
        Self { view, total, with_details, runs, more: None, last_user: None, previous_ranks }
    }

    /// Of single rows, each looked up by id.
    pub(super) fn of_members(view: View, context: &ReadContext, mut runs: Vec<Found>) -> Self {
        runs.retain(|run| !run.rows.is_empty());
        Self { total: runs.len() as u32, more: Some((false, false)), ..Self::of_run(view, context, runs) }
    }

    pub(super) fn sorted(mut self) -> Self {
        self.runs.sort_by_key(|run| run.place.position);
        self.runs.dedup_by_key(|run| run.place.position);
        Self { total: self.runs.len() as u32, ..self }
    }

    pub fn rows(&self) -> impl Iterator<Item = Ranked<'_>> {
        let (view, layout) = (&self.view, self.view.layout);
        let (key_len, result_len) = (layout.key_len(), layout.result_len());
        self.runs.iter().flat_map(move |run| {
            Row::parse_all(&run.rows, key_len, self.with_details).scan(
                None,
                move |last: &mut Option<Ranked>, row| {
                    let place = last.map_or(run.place, |last| {
                        last.place.next(last.row.key[..result_len] == row.key[..result_len])
                    });
                    Some(*last.insert(Ranked {
                        view,
                        row,
                        place,
                        size: run.size,
                        previous_ranks: &self.previous_ranks,
                    }))
                },
            )
        })
    }

    /// Whether matching rows lie before the page, and after it.
    pub fn has_more(&self) -> (bool, bool) {
        self.more.unwrap_or_else(|| {
            let Found { matching, place, .. } = &self.runs[0];
            (place.position > matching.start, place.position + (self.rows().count() as u32) < matching.end)
        })
    }

    pub fn cursor_maker(&self) -> impl Fn(&Ranked) -> String {
        let listing = self.last_user.is_some();
        let cursors = if listing { self.view.user_cursors() } else { self.view.rank_cursors() };
        move |ranked| cursors.encode(if listing { ranked.row.id.as_bytes() } else { ranked.row.key })
    }

    pub fn end_cursor(&self) -> Option<String> {
        match &self.last_user {
            Some(id) => Some(self.view.user_cursors().encode(id.as_bytes())),
            None => self.rows().last().as_ref().map(self.cursor_maker()),
        }
    }
}
