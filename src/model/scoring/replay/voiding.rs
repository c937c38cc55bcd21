//! All of a user's entries on a board, as they would be without some events. Those may be removals too.

use std::collections::{BTreeMap, HashSet};

use super::{History, MAX_HISTORY, Replayed, Start};
use crate::model::Seq;
use crate::model::error::{Result, require};
use crate::model::scoring::change::Write;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::event::Event;
use crate::model::scoring::segments::Segments;
use crate::model::time::Time;

impl History<'_> {
    pub fn without(&self, voided: &HashSet<Seq>, entries: &BTreeMap<Slot, Entry>) -> Result<Replayed> {
        let removal = self.removals().find(|id| !voided.contains(id));
        let restores = removal != self.removals().next();
        let all_read = voided.iter().all(|id| *id > self.missing_through());
        let lacks_start =
            restores && removal.is_none() && self.events.iter().any(|event| self.took_missing(event));
        require!(all_read && !lacks_start, BadUserInput, "{}", self.too_old());

        let is_rolling = |slot: &Slot| self.board.window(slot.window).rolling().is_some();
        let mut by_slot = self.writes_by_slot(removal)?;
        for slot in entries.keys().filter(|slot| is_rolling(slot)) {
            by_slot.entry(*slot).or_default();
        }
        let mut replayed = Replayed::default();
        for (slot, writes) in by_slot {
            let kept: Vec<_> =
                writes.iter().filter(|(_, write)| !voided.contains(&write.seq)).cloned().collect();
            if !(restores || is_rolling(&slot) || kept.len() < writes.len()) {
                continue;
            }
            let current = entries.get(&slot);
            let start = self.start(slot, current, [&writes, &kept], removal)?;
            require!(!matches!(start, Start::Unknown), BadUserInput, "{}", self.too_old());
            let mut entry = self.fold(start, &kept, slot, current)?;
            if let Some(entry) = entry.as_mut().filter(|_| restores)
                && let Some(end) = slot.segments_fixed_at(self.board, self.now)?
            {
                entry.segments = self.restored_segments(slot, end, removal);
            }
            replayed.expiries.extend(self.expiries(slot, &kept));
            replayed.entries.insert(slot, entry);
        }
        replayed.add_overall(self.board, entries).map(|()| replayed)
    }

    /// Whether this is a removal, or the voiding of one, that reaches back to events which are missing.
    fn took_missing(&self, event: &Event) -> bool {
        match &event.removed {
            Some(removed) => removed.since <= self.missing_through(),
            None => event.value.is_none() && event.voids.is_some_and(|id| id <= self.missing_through()),
        }
    }

    /// What a slot's writes are replayed on. They are given with and without those to be voided.
    fn start(
        &self,
        slot: Slot,
        current: Option<&Entry>,
        [writes, kept]: [&[(Time, Write)]; 2],
        removal: Option<Seq>,
    ) -> Result<Start> {
        let Some(current) = current else { return Ok(Start::Nothing) };
        let window = self.board.window(slot.window);
        if let Some(length) = window.rolling() {
            // `keepEvents` never drops what is still in a rolling window.
            let has_unread =
                removal.is_none() && self.unread_through.is_some() && self.horizon() + length >= self.now;
            return Ok(if has_unread { Start::Unknown } else { Start::Nothing });
        }
        if current.since > self.missing_through() || self.has_fresh_start(kept) {
            return Ok(Start::Nothing);
        }
        // With no write left to reach the result, its place among ties is not known.
        let keeps_place = kept.iter().any(|(_, write)| write.value != 0);
        if keeps_place || window.half_life().is_some() {
            self.take_off(writes, slot, current)
        } else {
            Ok(Start::Unknown)
        }
    }

    /// For an entry of an ended period, once the removals after `standing` are undone. They know more than a
    /// replay does, since the first release kept no moves.
    fn restored_segments(&self, slot: Slot, end: Time, standing: Option<Seq>) -> Segments {
        let undone = self.events.iter().filter(|event| {
            Some(event.id) > standing && event.id > self.board.lineage.rebuilt && event.recorded_at >= end
        });
        let mut taken =
            undone.filter_map(|event| event.removed.as_ref()).flat_map(|removed| &removed.segments);
        match taken.find(|(window, period, _)| (*window, *period) == (slot.window, slot.period)) {
            Some((.., segments)) => segments.clone(),
            None => Segments::of(self.board, &self.attributes_at_end(slot, end, standing)),
        }
    }

    fn too_old(&self) -> String {
        format!(
            "Voiding this needs events of {:?} that keepEvents has dropped, or that lie before their last \
             {MAX_HISTORY}. Correct the score with a new write instead.",
            self.user.id
        )
    }
}
