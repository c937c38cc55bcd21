//! Which rules a league had in which period, and what that means for its board.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::League;
use crate::model::Seq;
use crate::model::board::{Board, Settings};
use crate::model::error::{Result, error, require};
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LeagueRecord {
    /// Players and seats are filed under this.
    pub id: Seq,
    /// Oldest first. Each holds for the periods that start at its time or later. `None` turns the league off.
    eras: Vec<(Time, Option<League>)>,
}

impl LeagueRecord {
    fn rules_at(&self, period: Time) -> Option<&League> {
        self.eras.iter().rfind(|(from, _)| *from <= period)?.1.as_ref()
    }

    /// With only the rules of one period, as its archive keeps them.
    pub fn as_of(&self, period: Time) -> Option<Self> {
        Some(Self { id: self.id, eras: vec![(Time::MIN, Some(self.rules_at(period)?.clone()))] })
    }

    /// With these rules from some time on. `None` if no period has any.
    fn changed(mut self, from: Time, rules: Option<&League>) -> Option<Self> {
        self.eras.retain(|(start, _)| *start < from);
        if self.rules_at(Time::MAX) != rules {
            self.eras.push((from, rules.cloned()));
        }
        (!self.eras.is_empty()).then_some(self)
    }
}

impl Board {
    /// The window that has a league, or has had one, and that league's id.
    pub fn league(&self) -> Option<(u8, Seq)> {
        self.league
    }

    pub fn required_league(&self) -> Result<(u8, Seq)> {
        let id = &self.id;
        self.league.ok_or_else(|| {
            error!(BadUserInput, "The board {id:?} has no league. Set `league` with updateBoard.")
        })
    }

    /// The league's rules in a slot's period, if it is one of a league.
    pub fn league_in(&self, slot: Slot) -> Option<&League> {
        let (window, _) = self.league.filter(|(window, _)| *window == slot.window)?;
        self.record(window).league.as_ref()?.rules_at(slot.period)
    }

    /// The rules of the present period or, before a league begins, those that it will have.
    pub fn league_rules(&self, now: Time) -> Result<(Slot, &League)> {
        let present = Slot::at(self, self.required_league()?.0, now)?;
        let rules = self.league_in(present).or(self.settings.league.as_ref());
        rules
            .map(|rules| (present, rules))
            .ok_or_else(|| error!(BadUserInput, "The league of {:?} has ended.", self.id))
    }

    /// A league's period is final at its end, so from then on nothing changes its entries, even before they are copied.
    pub fn is_frozen(&self, slot: Slot, now: Time) -> bool {
        self.league_in(slot).is_some() && slot.has_ended(self, now).unwrap_or(false)
    }

    /// The first of a league's periods that is not final, up to the next one that is.
    pub fn first_open_in_league(&self, window: u8) -> Option<Range<Time>> {
        let record = self.record(window);
        record.league.as_ref()?.eras.iter().find_map(|(from, _)| {
            let around = self.current_period(window, *from).ok()??;
            let open = record.first_open(if around.start == *from { around.start } else { around.end });
            self.league_in(Slot::new(self.incarnation(), window, open.start)).map(|_| open)
        })
    }

    /// A period whose outcomes still rest on its entries, since it has ended and is not yet final.
    pub fn unsettled_period(&self, now: Time) -> Option<Slot> {
        let (window, _) = self.league.filter(|(window, _)| self.will_keep(*window))?;
        let slot = Slot::new(self.incarnation(), window, self.first_open_in_league(window)?.start);
        self.is_frozen(slot, now).then_some(slot)
    }

    /// New rules would rank those entries otherwise.
    pub fn require_settled(&self, now: Time) -> Result<()> {
        require!(
            self.unsettled_period(now).is_none(),
            Unavailable,
            "The league's last period is being made final. Its rules can change in a moment."
        );
        Ok(())
    }

    /// Records what `settings.league` asks for: from the next period on or, on an unused board, at once.
    pub fn record_league(&self, settings: &mut Settings, now: Time, is_unused: bool, seq: Seq) -> Result<()> {
        let wanted = self.settings.league.as_ref();
        let window = wanted.and_then(|rules| self.window_number(&rules.window));
        if let Some((old, _)) = self.league.filter(|(old, _)| window.is_some_and(|new| new != *old)) {
            let key = &self.window(old).key;
            require!(
                is_unused,
                BadUserInput,
                "league.window: the league's tiers belong to the window {key:?}. To start afresh in another, first \
                 remove the league and that window, or clear the board."
            );
            settings.record_mut(key).league = None;
        }
        let Some(window) = window.or(self.league.map(|(old, _)| old)) else { return Ok(()) };
        let from = self.period_start(window, now)? + Time::from(!is_unused);
        let record = &mut settings.record_mut(&self.window(window).key).league;
        *record = record.take().unwrap_or(LeagueRecord { id: seq, eras: Vec::new() }).changed(from, wanted);
        Ok(())
    }
}
