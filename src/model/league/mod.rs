//! Leagues: each period, players compete in small groups of their tier, and move up or down by their places.

mod eras;
pub mod player;
pub mod settlement;

use serde::{Deserialize, Serialize};

pub use self::eras::LeagueRecord;
use crate::model::board::prizes::{Prize, prize_number};
use crate::model::board::{Settings, Ties, Transfers};
use crate::model::error::{Result, error, require};
use crate::model::limits::{self, at_most, check_distinct_ids};
use crate::model::ranking::Place;
use crate::model::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct League {
    /// The window's key.
    pub window: String,
    pub group_size: u32,
    /// Lowest first.
    pub tiers: Vec<Tier>,
    /// Tiers lost for each whole period without a write.
    pub idle_drop: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    pub name: String,
    /// Of a full group.
    pub promote: u32,
    pub relegate: u32,
    pub group_size: Option<u32>,
    pub prizes: Vec<Prize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Zone {
    Promotion,
    Relegation,
}

/// One group of one period. A tier's groups are numbered in the order in which they filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LeagueGroup {
    pub tier: u8,
    pub number: u32,
}

impl LeagueGroup {
    /// Where a reader finds a user who has no group. It is always empty.
    pub const NONE: Self = Self { tier: u8::MAX, number: 0 };

    pub fn stored(self) -> i64 {
        (i64::from(self.tier) << 32) | i64::from(self.number)
    }

    pub fn from_stored(stored: i64) -> Self {
        Self { tier: (stored >> 32) as u8, number: stored as u32 }
    }

    pub fn public_id(self, period: Time) -> String {
        format!("{period:x}-{}-{}", self.tier, self.number)
    }
}

/// A user's place in a group, as their first write of a period has given it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seat {
    pub period: Time,
    pub group: LeagueGroup,
    /// How many had arrived in the group before them.
    pub position: u16,
}

impl League {
    pub fn tier(&self, number: u8) -> Option<&Tier> {
        self.tiers.get(usize::from(number))
    }

    pub fn tier_number(&self, name: &str) -> Option<u8> {
        self.tiers.iter().position(|tier| tier.name == name).map(|number| number as u8)
    }

    pub fn size_of(&self, tier: u8) -> u32 {
        self.tier(tier).and_then(|tier| tier.group_size).unwrap_or(self.group_size)
    }

    /// For a newcomer to a tier in which so many are seated.
    pub fn seat(&self, period: Time, tier: u8, seated: u32) -> Seat {
        let size = self.size_of(tier);
        Seat { period, group: LeagueGroup { tier, number: seated / size }, position: (seated % size) as u16 }
    }

    /// Where a place among so many ranked members of a group leads.
    pub fn zone(&self, tier: u8, ties: Ties, place: Place, members: u32) -> Option<Zone> {
        let (rules, size) = (self.tier(tier)?, self.size_of(tier));
        let has_above = usize::from(tier) + 1 < self.tiers.len();
        let promoted = if has_above { (rules.promote * members).div_ceil(size) } else { 0 };
        let relegated = if tier > 0 { rules.relegate * members / size } else { 0 };
        match place.ranked_better(ties) {
            better if better < promoted => Some(Zone::Promotion),
            better if better + relegated >= members => Some(Zone::Relegation),
            _ => None,
        }
    }

    /// The number of that place's prize among its tier's.
    pub fn prize_number(&self, tier: u8, ties: Ties, place: Place, members: u32) -> Option<usize> {
        prize_number(&self.tier(tier)?.prizes, ties, place, members)
    }

    pub fn check(&self, settings: &Settings) -> Result<()> {
        self.check_board(settings)?;
        require!(!self.tiers.is_empty(), BadUserInput, "league.tiers needs at least one tier.");
        at_most("The number of a league's tiers", self.tiers.len(), limits::TIERS)?;
        check_distinct_ids("A tier's name", self.tiers.iter().map(|tier| &tier.name))?;
        let prizes = || self.tiers.iter().flat_map(|tier| &tier.prizes);
        at_most("The number of prizes in all tiers", prizes().count(), limits::LEAGUE_PRIZES)?;
        prizes().try_for_each(Prize::check)?;
        for (number, Tier { name, promote, relegate, .. }) in (0..).zip(&self.tiers) {
            let size = self.size_of(number);
            require!(size > 0, BadUserInput, "A league's groupSize must be 1 or more.");
            at_most("A league's groupSize", size as usize, limits::LIST)?;
            require!(
                promote + relegate <= size,
                BadUserInput,
                "The tier {name:?} promotes {promote} and relegates {relegate}, but its groups have only {size}."
            );
        }
        Ok(())
    }

    fn check_board(&self, settings: &Settings) -> Result<()> {
        let (rules, key) = (&settings.structure, &self.window);
        let window = rules.window_number(key).map(|number| rules.window(number));
        let window =
            window.ok_or_else(|| error!(BadUserInput, "league: the board has no window \"{key:.255}\"."))?;
        require!(
            window.kind.has_periods(),
            BadUserInput,
            "league: the window {key:?} never resets. Name one with `every`, `cron` or `manual` in league.window."
        );
        let conflicts = [
            (rules.stages.is_some(), "stages"),
            (rules.transfers == Transfers::Stay, "transfers: STAY"),
            (settings.max_entries.is_some(), "maxEntries"),
            (window.final_after.is_some(), "finalAfter on its window, whose periods are final at their end"),
            (!window.prizes.is_empty(), "prizes on its window. Give them to its tiers"),
        ];
        match conflicts.iter().find(|(applies, _)| *applies) {
            Some((_, setting)) => Err(error!(BadUserInput, "A league can't be combined with {setting}.")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The zones of a middle tier's group, best first. `tied` lists the places that tie with the one above.
    fn zones(tier: u8, members: u32, tied: &[u32]) -> String {
        let middle =
            Tier { name: String::new(), promote: 3, relegate: 4, group_size: None, prizes: Vec::new() };
        let league = League { window: String::new(), group_size: 10, tiers: vec![middle; 3], idle_drop: 0 };
        let places = std::iter::successors(Some(Place::default()), |above| {
            Some(above.next(tied.contains(&(above.position + 1))))
        });
        let letter = |place| match league.zone(tier, Ties::Shared, place, members) {
            Some(Zone::Promotion) => 'P',
            Some(Zone::Relegation) => 'R',
            None => '-',
        };
        places.take(members as usize).map(letter).collect()
    }

    #[test]
    fn a_smaller_group_rounds_promotion_up_and_relegation_down() {
        assert_eq!(
            [10, 7, 3, 2, 1].map(|members| zones(1, members, &[])),
            ["PPP---RRRR", "PPP--RR", "P-R", "P-", "P"]
        );
    }

    #[test]
    fn those_who_tie_on_a_line_share_the_better_side() {
        assert_eq!(zones(1, 10, &[3, 6, 7]), "PPPP----RR");
    }

    #[test]
    fn nobody_leaves_the_top_upwards_or_the_bottom_downwards() {
        assert_eq!([zones(0, 10, &[]), zones(2, 10, &[])], ["PPP-------", "------RRRR"]);
    }
}
