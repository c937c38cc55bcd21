//! What a user's entries would be without some of their events.

use std::collections::{BTreeMap, HashSet};

use crate::model::board::Board;
use crate::model::error::{Result, require};
use crate::model::scoring::entry::{self, Entry, Expiry, Segments, Slot};
use crate::model::scoring::event::{Event, EventKind};
use crate::model::time::Time;
use crate::model::user::User;
use crate::model::{Seq, scoring::decay};

/// One user's events on one board, oldest first.
pub struct History<'a> {
    pub board: &'a Board,
    pub user: &'a User,
    pub events: &'a [Event],
    /// The board's events up to this id were dropped.
    pub pruned: Seq,
    /// Set if the user has more events than one voiding reads: those up to this id are not in `events`.
    pub unread_through: Option<Seq>,
}

#[derive(Default)]
pub struct Replayed {
    /// The new state of each slot that the voided events touched.
    pub entries: Vec<(Slot, Option<Entry>)>,
    /// All the increments that are still in a rolling window.
    pub expiries: Vec<Expiry>,
}

impl History<'_> {
    pub fn without(
        &self,
        voided: &HashSet<Seq>,
        entries: &BTreeMap<Slot, Entry>,
        now: Time,
    ) -> Result<Replayed> {
        let board = self.board;
        let standing = || self.events.iter().filter(|event| !event.voided);
        let last_removal = |gone: &HashSet<Seq>| {
            let mut removals = standing().filter(|event| event.kind == EventKind::Remove);
            removals.rfind(|event| !gone.contains(&event.id)).map(|event| event.id)
        };
        let removal = last_removal(voided);
        let restores = removal != last_removal(&HashSet::new());
        let missing_through = self.unread_through.unwrap_or(self.pruned);
        let lost_before = |event: &Event| match &event.removed {
            Some(removed) => removed.since <= missing_through,
            // The voiding of a removal that is itself missing.
            None => event.value.is_none() && event.voids.is_some_and(|id| id <= missing_through),
        };
        let lacks_start = removal.is_none() && self.events.iter().any(lost_before);
        let all_read = voided.iter().all(|id| *id > missing_through);
        require!(all_read && !(restores && lacks_start), BadUserInput, "{}", self.too_old());

        let mut by_slot: BTreeMap<Slot, Vec<&Event>> = BTreeMap::new();
        for window in board.window_numbers().filter(|window| board.window(*window).rolling().is_some()) {
            by_slot.insert(Slot::at(board, window, now)?, Vec::new());
        }
        for event in standing().filter(|event| Some(event.id) > removal && event.kind != EventKind::Void) {
            for window in board.window_numbers() {
                let slot = Slot::at(board, window, event.at)?;
                if event.kind != EventKind::Remove && slot.counts(board, event.at, now) {
                    by_slot.entry(slot).or_default().push(event);
                }
            }
        }

        let removed_from = self.removed_from(removal)?;
        let mut replayed = Replayed::default();
        for (slot, events) in by_slot {
            let rolling = board.window(slot.window).rolling();
            if !(restores || rolling.is_some() || events.iter().any(|event| voided.contains(&event.id))) {
                continue;
            }
            let current = entries.get(&slot);
            let mut entry = match (current, rolling) {
                (Some(current), None) if current.since <= missing_through => {
                    self.state_before(slot, current, &events, voided)?
                }
                // `keepEvents` never drops what is still in a rolling window.
                (Some(_), Some(length)) if removal.is_none() && self.unread_through.is_some() => {
                    require!(self.events[0].recorded_at + length < now, BadUserInput, "{}", self.too_old());
                    None
                }
                _ => None,
            };
            for write in
                events.iter().filter(|event| !voided.contains(&event.id)).filter_map(|event| event.write())
            {
                entry = entry::apply(board, slot.window, entry.as_ref(), &write, self.user)?;
                replayed.expiries.extend(Expiry::of(board, slot.window, &self.user.id, &write));
            }
            if let (Some(entry), Some(current)) = (&mut entry, current) {
                entry.segments.clone_from(&current.segments);
                entry.since = entry.since.min(current.since);
            }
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

    /// Where to start when the entry's first events are missing, if the rest still decide its result
    /// and its place among ties.
    fn state_before(
        &self,
        slot: Slot,
        current: &Entry,
        events: &[&Event],
        voided: &HashSet<Seq>,
    ) -> Result<Option<Entry>> {
        let kept = || events.iter().filter(|event| !voided.contains(&event.id));
        if kept().any(|event| event.kind == EventKind::Set) {
            return Ok(None);
        }
        // A trending board takes no negative increment, so nothing but a void can correct it.
        if let Some(half_life) = self.board.window(slot.window).half_life() {
            let mut increments =
                events.iter().rev().filter_map(|event| event.write()).filter(|write| write.value > 0);
            let rest = increments.try_fold(current.score, |rest, write| {
                decay::subtract(rest, decay::weigh(write.value as f64, write.at, half_life))
            });
            return Ok(rest.map(|score| Entry { score, metadata: None, ..current.clone() }));
        }
        let sums = events.iter().all(|event| event.kind == EventKind::Increment);
        require!(sums && kept().any(|event| event.value != Some(0)), BadUserInput, "{}", self.too_old());
        let mut start = current.clone();
        for event in events.iter().rev() {
            start.add(self.board, -1, event.value.unwrap_or(0), &event.tiebreaks)?;
        }
        Ok(Some(start))
    }

    fn too_old(&self) -> String {
        format!(
            "Voiding this needs events of {:?} that keepEvents has dropped, or that lie before their last \
             {MAX_HISTORY}. Correct the score with a new write instead.",
            self.user.id
        )
    }
}

/// How many of a user's events one voiding reads.
pub const MAX_HISTORY: usize = 100_000;
