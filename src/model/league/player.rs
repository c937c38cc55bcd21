//! A user's way through a league. Their next tier follows from their last group, so nothing has to move them when a
//! period ends.

use serde::{Deserialize, Serialize};

use super::{League, LeagueGroup, Seat, Zone};
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Player {
    /// In the last period that they wrote in, with its tier's name.
    pub last: Option<(Seat, String)>,
    /// Of the period before that in which they wrote.
    pub earlier_tier: Option<String>,
    /// From `setTier`, until their next group.
    pub assigned_tier: Option<String>,
}

pub struct LeagueStanding {
    pub tier: String,
    pub group: Option<(Time, LeagueGroup)>,
    pub previous_tier: Option<String>,
}

impl Player {
    pub fn seat_in(&self, period: Time) -> Option<Seat> {
        self.last.as_ref().map(|(seat, _)| *seat).filter(|seat| seat.period == period)
    }

    /// Their last seat, if its period is over.
    pub fn seat_before(&self, period: Time) -> Option<Seat> {
        self.last.as_ref().map(|(seat, _)| *seat).filter(|seat| seat.period < period)
    }

    /// The tier that a first write in `present` puts them in. `zone` is where their last group has left them.
    pub fn next_tier(&self, board: &Board, rules: &League, present: Slot, zone: Option<Zone>) -> Result<u8> {
        if let Some(assigned) = self.assigned_tier.as_ref().and_then(|name| rules.tier_number(name)) {
            return Ok(assigned);
        }
        let Some((seat, name)) = &self.last else { return Ok(0) };
        // A tier that has lost its name is known by its number.
        let (top, last) = (rules.tiers.len() as u8 - 1, rules.tier_number(name).unwrap_or(seat.group.tier));
        let mut tier = match zone {
            Some(Zone::Promotion) => last + 1,
            Some(Zone::Relegation) => last.saturating_sub(1),
            None => last,
        }
        .min(top);

        let mut idle_from = board.span_of(present.window, seat.period)?.end;
        while idle_from < present.period && tier > 0 && rules.idle_drop > 0 {
            tier = u32::from(tier).saturating_sub(rules.idle_drop) as u8;
            idle_from = board.span_of(present.window, idle_from)?.end;
        }
        Ok(tier)
    }

    pub fn seated(self, seat: Seat, tier_name: String) -> Self {
        Self {
            earlier_tier: self.last.map(|(_, name)| name),
            last: Some((seat, tier_name)),
            assigned_tier: None,
        }
    }

    pub fn standing(&self, board: &Board, now: Time, zone: Option<Zone>) -> Result<LeagueStanding> {
        let (present, rules) = board.league_rules(now)?;
        let last_tier = self.last.as_ref().map(|(_, name)| name.clone());
        if let Some((seat, tier)) = self.seat_in(present.period).zip(last_tier.clone()) {
            let (group, previous_tier) = (Some((seat.period, seat.group)), self.earlier_tier.clone());
            return Ok(LeagueStanding { tier, group, previous_tier });
        }
        let tier = rules.tiers[usize::from(self.next_tier(board, rules, present, zone)?)].name.clone();
        Ok(LeagueStanding { tier, group: None, previous_tier: last_tier })
    }
}
