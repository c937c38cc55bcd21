//! The first release kept no moves. Where its writes were earned is known only from the entries of ended
//! periods, so a rebuild copies that into the ledger before it replaces them.

use std::collections::BTreeMap;

use super::History;
use crate::model::board::Transfers;
use crate::model::error::Result;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::event::Event;
use crate::model::scoring::segments::Segments;

impl History<'_> {
    /// Those of its events that the user's moves would put in other segments, each with the right ones.
    pub fn attributed_by_entries(&self, entries: &BTreeMap<Slot, Entry>) -> Result<Vec<Event>> {
        let (board, mut attributed) = (self.board, Vec::new());
        if board.transfers == Transfers::Stay || board.segment_by.is_empty() {
            return Ok(attributed);
        }
        let old = self.events.iter().take_while(|event| event.id <= board.lineage.commit_order_through);
        for event in old.filter(|event| self.stands(event) && event.attribution.is_empty()) {
            let mut ended = Vec::new();
            for window in board.window_numbers() {
                let slot = Slot::at(board, window, event.at)?;
                ended.extend(slot.segments_fixed_at(board, self.now)?.zip(entries.get(&slot)));
            }
            let assumed = Segments::of(board, &self.timeline.known_to(event.origin(), event.at));
            let nearest = ended.into_iter().min_by_key(|(end, _)| *end).map(|(_, entry)| entry);
            if let Some(entry) = nearest.filter(|entry| entry.segments != assumed) {
                let mut event = event.clone();
                event.attribution.attributes = entry.segments.to_attributes(board);
                attributed.push(event);
            }
        }
        Ok(attributed)
    }
}
