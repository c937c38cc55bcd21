//! All of a user's entries on a board, as they would be without some events. Those may be removals too.

use std::collections::{BTreeMap, HashSet};

use super::{History, MAX_HISTORY, Start};
use crate::model::Seq;
use crate::model::error::{Result, require};
use crate::model::scoring::change::Write;
use crate::model::scoring::entry::{Entry, Expiry, Segments, Slot};
use crate::model::scoring::event::{Event, EventKind};
use crate::model::time::Time;

#[derive(Default)]
pub struct Replayed {
    /// The new state of each slot that the voided events touched.
    pub entries: Vec<(Slot, Option<Entry>)>,
    /// All the increments that are still in a rolling window.
    pub expiries: Vec<Expiry>,
}

impl History<'_> {
    pub fn without(&self, voided: &HashSet<Seq>, entries: &BTreeMap<Slot, Entry>) -> Result<Replayed> {
        let (board, now) = (self.board, self.now);
        let standing = || self.events.iter().filter(|event| self.stands(event));
        let last_removal = |gone: &HashSet<Seq>| {
            let mut removals = standing().filter(|event| event.kind == EventKind::Remove);
            removals.rfind(|event| !gone.contains(&event.id)).map(|event| event.id)
        };
        let removal = last_removal(voided);
        let restores = removal != last_removal(&HashSet::new());
        let missing_through = self.missing_through();
        let lost_before = |event: &Event| match &event.removed {
            Some(removed) => removed.since <= missing_through,
            // The voiding of a removal that is itself missing.
            None => event.value.is_none() && event.voids.is_some_and(|id| id <= missing_through),
        };
        let lacks_start = removal.is_none() && self.events.iter().any(lost_before);
        let all_read = voided.iter().all(|id| *id > missing_through);
        require!(all_read && !(restores && lacks_start), BadUserInput, "{}", self.too_old());

        let mut by_slot: BTreeMap<Slot, Vec<(Time, Write)>> = BTreeMap::new();
        for window in board.window_numbers().filter(|window| board.window(*window).rolling().is_some()) {
            by_slot.insert(Slot::at(board, window, now)?, Vec::new());
        }
        // A removal cancels what was committed before it, whatever its time.
        for (time, write) in self.writes_in_order().into_iter().filter(|(_, write)| Some(write.seq) > removal)
        {
            for window in board.window_numbers() {
                let slot = Slot::at(board, window, write.at)?;
                if slot.counts(board, write.at, now) {
                    by_slot.entry(slot).or_default().push((time, write.clone()));
                }
            }
        }

        let removed_from = self.removed_from(removal)?;
        let mut replayed = Replayed::default();
        for (slot, writes) in by_slot {
            let rolling = board.window(slot.window).rolling();
            let kept: Vec<_> =
                writes.iter().filter(|(_, write)| !voided.contains(&write.seq)).cloned().collect();
            if !(restores || rolling.is_some() || kept.len() < writes.len()) {
                continue;
            }
            let current = entries.get(&slot);
            let start = match (current, rolling) {
                (Some(current), None) if current.since <= missing_through && !self.has_fresh_start(&kept) => {
                    // With no write left to reach the result, its place among ties is not known.
                    let keeps_place = kept.iter().any(|(_, write)| write.value != 0);
                    let is_trending = board.window(slot.window).half_life().is_some();
                    if keeps_place || is_trending {
                        self.take_off(&writes, slot, current)?
                    } else {
                        Start::Unknown
                    }
                }
                // `keepEvents` never drops what is still in a rolling window.
                (Some(_), Some(length))
                    if removal.is_none()
                        && self.unread_through.is_some()
                        && self.horizon() + length >= now =>
                {
                    Start::Unknown
                }
                _ => Start::Nothing,
            };
            require!(!matches!(start, Start::Unknown), BadUserInput, "{}", self.too_old());
            let mut entry = self.fold(start, &kept, slot, current)?;
            let expiries =
                kept.iter().filter_map(|(_, write)| Expiry::of(board, slot.window, &self.user.id, write));
            replayed.expiries.extend(expiries);
            // An ended period does not follow its user to new segments.
            if let (Some(entry), Some((segments, had_ended))) = (&mut entry, removed_from.get(&slot))
                && (*had_ended || (current.is_none() && slot.has_ended(board, now)?))
            {
                entry.segments.clone_from(segments);
            }
            replayed.entries.push((slot, entry));
        }
        Ok(replayed)
    }

    /// For the removals after `standing`: the segments that each entry was in, and whether its period had
    /// ended. The first removal from an ended period decides, or else the last removal.
    fn removed_from(&self, standing: Option<Seq>) -> Result<BTreeMap<Slot, (&Segments, bool)>> {
        let mut found = BTreeMap::new();
        for event in self.events.iter().filter(|event| Some(event.id) > standing) {
            for (window, period, segments) in event.removed.iter().flat_map(|removed| &removed.segments) {
                let slot = Slot { board: self.board.incarnation(), window: *window, period: *period };
                if !matches!(found.get(&slot), Some((_, true))) {
                    found.insert(slot, (segments, slot.has_ended(self.board, event.recorded_at)?));
                }
            }
        }
        Ok(found)
    }

    fn too_old(&self) -> String {
        format!(
            "Voiding this needs events of {:?} that keepEvents has dropped, or that lie before their last \
             {MAX_HISTORY}. Correct the score with a new write instead.",
            self.user.id
        )
    }
}
