//! Gives out ranks and prizes in a ranking that is not final.
//!
//! The server's own are each as of one page, so on a busy board two users could both come first.

use serde_json::value::RawValue;

use super::entry::Entry;
use crate::model::board::Ties;
use crate::model::board::prizes::{Prize, prize_number};
use crate::model::ranking::Place;

pub struct Ranker<'a> {
    ties: Ties,
    prizes: &'a [Prize],
    entry_count: u32,
    /// The last entry's place and result.
    previous: Option<(Place, Vec<String>)>,
}

impl<'a> Ranker<'a> {
    pub fn new(ties: Ties, prizes: &'a [Prize], entry_count: u32) -> Self {
        Self { ties, prizes, entry_count, previous: None }
    }

    /// Entries must arrive best first.
    pub fn place(&mut self, entry: &mut Entry, sort_key: &str) -> serde_json::Result<()> {
        let result = entry.ranked_result(sort_key);
        let place = match &self.previous {
            Some((place, previous)) => place.next(result == *previous),
            None => Place::default(),
        };
        self.previous = Some((place, result));

        let prize = prize_number(self.prizes, self.ties, place, self.entry_count);
        entry.prize =
            prize.map(|number| RawValue::from_string(self.prizes[number].value.clone())).transpose()?;
        entry.rank = place.rank(self.ties);
        Ok(())
    }
}
