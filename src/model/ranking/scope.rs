//! From the names that a reader gives to the ranking that they mean.

use serde::{Deserialize, Serialize};

use super::{Group, Measure, RankingId};
use crate::model::board::Board;
use crate::model::board::schedule::Period;
use crate::model::error::{Result, error, require};
use crate::model::limits::{self, check_id};
use crate::model::time::{Time, timestamp};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Segment {
    pub attribute: String,
    pub value: String,
}

impl Segment {
    pub fn check(&self) -> Result<()> {
        check_id("The segment's attribute", &self.attribute)?;
        check_id("The segment's value", &self.value)
    }

    pub fn attribute_on(&self, board: &Board) -> Result<u8> {
        position(board, "segment attribute", &self.attribute, board.segment_by.iter())
    }
}

/// Which of a board's rankings a reader asks for.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub window: Option<String>,
    pub at: Option<Time>,
    pub periods_ago: Option<i32>,
    pub segment: Option<Segment>,
    pub stage: Option<String>,
    /// The user whose league group is wanted. `resolve` gives the whole ranking that it is part of.
    pub group_of: Option<String>,
    /// The attribute whose totals are wanted, in place of entries.
    pub totals: Option<String>,
    pub measure: Measure,
}

impl Scope {
    pub fn resolve(&self, board: &Board, now: Time) -> Result<(RankingId, Option<Period>)> {
        let window = match &self.group_of {
            Some(user_id) => self.league_window(board, user_id)?,
            None => board.named_window(self.window.as_deref())?,
        };
        let period = self.period(board, window, now)?;
        let mut slot = board.slot_to_read(window, period.map_or(0, |period| period.start));
        let board = board.rules_of(slot);
        if let Some(stage) = &self.stage {
            slot.part = board.stage("scope.stage", stage)?.part;
        }
        let ranking = match (&self.segment, &self.totals) {
            (None, None) => RankingId { slot, group: Group::Everyone },
            (Some(segment), None) => {
                segment.check()?;
                RankingId::of_segment(board, slot, segment.attribute_on(board)?, &segment.value)
            }
            (None, Some(name)) => {
                let trending = board.window(slot.window).half_life().is_some();
                require!(!trending, BadUserInput, "A trending window has no segment totals.");
                let attribute = position(board, "segment attribute", name, board.segment_by.iter())?;
                RankingId { slot, group: Group::Totals { attribute, measure: self.measure } }
            }
            (Some(_), Some(_)) => return Err(error!(BadUserInput, "topSegments takes no scope.segment.")),
        };
        Ok((ranking, period))
    }

    fn league_window(&self, board: &Board, user_id: &str) -> Result<u8> {
        check_id("scope.groupOf", user_id)?;
        let (window, _) = board.required_league()?;
        let key = &board.window(window).key;
        require!(
            self.window.as_ref().is_none_or(|named| named == key),
            BadUserInput,
            "scope.groupOf needs the league's window, {key:?}."
        );
        require!(
            self.segment.is_none() && self.totals.is_none() && self.stage.is_none(),
            BadUserInput,
            "scope.groupOf can't be combined with segments or stages."
        );
        Ok(window)
    }

    fn period(&self, board: &Board, window: u8, now: Time) -> Result<Option<Period>> {
        let key = &board.window(window).key;
        let period = match (board.schedule(window), self.at, self.periods_ago) {
            (None, None, None) => return Ok(None),
            (None, ..) => {
                return Err(error!(BadUserInput, "The window {key:?} never resets, so it has no periods."));
            }
            (_, Some(_), Some(_)) => {
                return Err(error!(BadUserInput, "Give scope.at or scope.periodsAgo, not both."));
            }
            (Some(schedule), Some(at), None) => schedule.period_at(at)?,
            (Some(schedule), None, ago) => {
                schedule.periods_ago(limits::count("periodsAgo", ago.unwrap_or(0), limits::PERIODS)?, now)?
            }
        };
        require!(
            period.start >= board.oldest_kept(window, now),
            NotFound,
            "keepPeriods has dropped the period of {key:?} that began at {}.",
            timestamp(period.start)
        );
        Ok(Some(period))
    }
}

impl Board {
    /// The window with this key, or else the first.
    pub fn named_window(&self, key: Option<&str>) -> Result<u8> {
        key.map_or(Ok(0), |key| position(self, "window", key, self.windows.iter().map(|window| &window.key)))
    }
}

fn position<'a>(
    board: &Board,
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<u8> {
    known.clone().position(|candidate| candidate == name).map(|position| position as u8).ok_or_else(|| {
        let known: Vec<_> = known.collect();
        error!(BadUserInput, "The board {:?} has no {what} \"{name:.255}\". It has {known:?}.", board.id)
    })
}
