//! From the order of rows to their ranks.

use super::key::Layout;
use super::row::push_entry_key;
use crate::model::board::{Board, Ties};
use crate::model::scoring::entry::Entry;

/// What lies ahead of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// Rows listed before it.
    pub position: u32,
    /// Rows with a better result. Known under SHARED and DENSE.
    pub better: u32,
    /// Different better results. Known under DENSE.
    pub better_results: u32,
}

impl Place {
    pub fn next(self, tied: bool) -> Self {
        let position = self.position + 1;
        if tied {
            Self { position, ..self }
        } else {
            Self { position, better: position, better_results: self.better_results + 1 }
        }
    }

    pub fn rank(self, ties: Ties) -> u32 {
        1 + match ties {
            Ties::Earliest => self.position,
            Ties::Shared => self.better,
            Ties::Dense => self.better_results,
        }
    }

    /// How many entries have a better rank.
    pub fn ranked_better(self, ties: Ties) -> u32 {
        if ties == Ties::Earliest { self.position } else { self.better }
    }

    pub fn top_percent(self, ties: Ties, entries: u32) -> f64 {
        100.0 * f64::from(self.ranked_better(ties) + 1) / f64::from(entries)
    }
}

/// The keys of a whole ranking, in any order. They lie end to end, since there may be millions.
pub struct SortKeys {
    layout: Layout,
    bytes: Vec<u8>,
}

impl SortKeys {
    pub fn new(layout: Layout) -> Self {
        Self { layout, bytes: Vec::new() }
    }

    pub fn push(&mut self, board: &Board, entry: &Entry) {
        push_entry_key(&mut self.bytes, board, self.layout, entry);
    }

    /// The place of each, in the order in which they were pushed.
    pub fn into_places(self) -> Vec<Place> {
        let (key_len, result_len) = (self.layout.key_len(), self.layout.result_len());
        let key = |number: u32| &self.bytes[number as usize * key_len..][..key_len];
        let mut best_first = Vec::from_iter(0..(self.bytes.len() / key_len) as u32);
        best_first.sort_unstable_by_key(|number| key(*number));

        let mut places = vec![Place::default(); best_first.len()];
        for pair in best_first.windows(2) {
            let is_tied = key(pair[0])[..result_len] == key(pair[1])[..result_len];
            places[pair[1] as usize] = places[pair[0] as usize].next(is_tied);
        }
        places
    }
}
