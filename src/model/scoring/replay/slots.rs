//! What a replay of all of a user's entries on a board needs, whatever its cause.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included};

use super::History;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::scoring::change::Write;
use crate::model::scoring::entry::{Entry, Expiry, Slot};
use crate::model::scoring::event::{Event, EventKind};
use crate::model::scoring::overall::overall_entry;
use crate::model::time::Time;
use crate::model::user::attributes::Attributes;

#[derive(Default)]
pub struct Replayed {
    /// The new state of each slot that was replayed.
    pub entries: BTreeMap<Slot, Option<Entry>>,
    /// All the increments that are still in a rolling window.
    pub expiries: Vec<Expiry>,
}

impl Replayed {
    /// On a board with stages, adds the overall entry of each period in which a stage was replayed. `others` are the
    /// user's entries from before.
    pub(super) fn add_overall(&mut self, board: &Board, others: &BTreeMap<Slot, Entry>) -> Result<()> {
        let Some(rules) = &board.stages else { return Ok(()) };
        for whole in BTreeSet::from_iter(self.entries.keys().map(|slot| slot.whole())) {
            let stages = (Excluded(whole), Included(whole.every_part()));
            let replayed = self.entries.range(stages).filter_map(|(_, entry)| entry.as_ref());
            let untouched = others.range(stages).filter(|(slot, _)| !self.entries.contains_key(slot));
            let stages = Vec::from_iter(replayed.chain(untouched.map(|(_, entry)| entry)));
            let overall = overall_entry(board, rules, &stages)?;
            self.entries.insert(whole, overall);
        }
        Ok(())
    }
}

impl History<'_> {
    /// The removals that stand, newest first. Each cancels what was committed before it, whatever its time.
    pub(super) fn removals(&self) -> impl Iterator<Item = Seq> {
        let removals = self.events.iter().rev().filter(|event| event.kind == EventKind::Remove);
        removals.filter(|event| self.stands(event)).map(|event| event.id)
    }

    /// The writes that stand after a removal, in order, in each slot that they count in.
    pub(super) fn writes_by_slot(&self, removal: Option<Seq>) -> Result<BTreeMap<Slot, Vec<(Time, Write)>>> {
        let mut by_slot: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (time, write) in self.writes_in_order(|event| Some(event.id) > removal)? {
            for slot in Slot::of_write(self.board, &write, self.now)? {
                by_slot.entry(slot).or_default().push((time, write.clone()));
            }
        }
        Ok(by_slot)
    }

    pub(super) fn expiries(&self, slot: Slot, writes: &[(Time, Write)]) -> impl Iterator<Item = Expiry> {
        writes.iter().filter_map(move |(_, write)| Expiry::of(self.board, slot, &self.user.id, write))
    }

    /// The attributes that an entry was left with when its period ended at `end`.
    pub(super) fn attributes_at_end(&self, slot: Slot, end: Time, removal: Option<Seq>) -> Attributes {
        let opener = self.opener(slot.period..end, removal);
        let mut attributes = self.timeline.at_end(end, opener.map(Event::origin));
        if let Some(old) = opener.filter(|opener| opener.id <= self.board.lineage.commit_order_through) {
            attributes.extend(old.attribution.attributes.clone());
        }
        attributes
    }

    /// The write that began the entry of a period. It may be voided by now, if another kept the entry alive.
    fn opener(&self, period: std::ops::Range<Time>, removal: Option<Seq>) -> Option<&Event> {
        let (mut opener, mut alive_until) = (None, 0);
        for event in self.events.iter().filter(|event| Some(event.id) > removal && period.contains(&event.at))
        {
            if !matches!(event.kind, EventKind::Remove | EventKind::Void) {
                // A write under a ref comes directly after the voiding of the one that it replaces.
                if event.id - 1 > alive_until {
                    opener = Some(event);
                }
                alive_until = alive_until.max(self.voidings.get(&event.id).copied().unwrap_or(Seq::MAX));
            }
        }
        opener
    }
}
