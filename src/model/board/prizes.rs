//! What the places of a ranking win.

use serde::{Deserialize, Serialize};

use crate::model::Metadata;
use crate::model::board::Ties;
use crate::model::error::{Result, require};
use crate::model::limits::{self, at_most};
use crate::model::ranking::Place;

/// The worst place that wins a prize.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cutoff {
    Rank(u32),
    TopPercent(f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prize {
    pub cutoff: Cutoff,
    pub value: Metadata,
}

impl Prize {
    pub fn check(&self) -> Result<()> {
        match self.cutoff {
            Cutoff::Rank(rank) => require!(rank > 0, BadUserInput, "A prize's upToRank must be 1 or more."),
            Cutoff::TopPercent(percent) => require!(
                percent > 0.0 && percent <= 100.0,
                BadUserInput,
                "A prize's topPercent is {percent}; it must be above 0, and at most 100."
            ),
        }
        at_most("The size of a prize's value in bytes", self.value.len(), limits::METADATA_BYTES)
    }
}

/// The number of the first prize that fits a place among so many entries.
pub fn prize_number(prizes: &[Prize], ties: Ties, place: Place, entries: u32) -> Option<usize> {
    prizes.iter().position(|prize| match prize.cutoff {
        Cutoff::Rank(rank) => place.rank(ties) <= rank,
        Cutoff::TopPercent(percent) => place.top_percent(ties, entries) <= percent,
    })
}
