//! Works a user's entries out again from their ledger: without some events, or with a late write among them.

use std::collections::{BTreeMap, HashSet};

use crate::model::board::Board;
use crate::model::error::{Result, require};
use crate::model::scoring::change::{Operator, Write};
use crate::model::scoring::entry::{self, Entry, Expiry, Segments, Slot};
use crate::model::scoring::event::{Event, EventKind};
use crate::model::scoring::late::Placed;
use crate::model::time::Time;
use crate::model::user::User;
use crate::model::{Seq, scoring::decay};

/// One user's events on one board, in order of commit.
pub struct History<'a> {
    board: &'a Board,
    user: &'a User,
    events: &'a [Event],
    /// The board's events up to this id were dropped.
    pruned: Seq,
    /// Set if the user has more events than one replay reads: those up to this id are not in `events`.
    unread_through: Option<Seq>,
    now: Time,
}

/// The state that a slot's writes are replayed on.
enum Start {
    Nothing,
    /// What the missing events left.
    From(Entry),
    Unknown,
}

#[derive(Default)]
pub struct Replayed {
    /// The new state of each slot that the voided events touched.
    pub entries: Vec<(Slot, Option<Entry>)>,
    /// All the increments that are still in a rolling window.
    pub expiries: Vec<Expiry>,
}

impl<'a> History<'a> {
    /// `events` are the user's last: all that are stored, or at least `MAX_HISTORY`.
    pub fn new(board: &'a Board, user: &'a User, events: &'a [Event], pruned: Seq, now: Time) -> Self {
        let first_read = events.len().checked_sub(MAX_HISTORY);
        let unread_through = first_read.map(|first| events[first].id - 1).filter(|id| *id > pruned);
        let missing = events.partition_point(|event| event.id <= unread_through.unwrap_or(pruned));
        Self { board, user, events: &events[missing..], pruned, unread_through, now }
    }

    fn missing_through(&self) -> Seq {
        self.unread_through.unwrap_or(self.pruned)
    }

    /// No event that is missing happened after this.
    fn horizon(&self) -> Time {
        let first_read = self.events.first().map_or(self.now, |event| event.recorded_at);
        let kept_for = self.board.settings.keep_events.filter(|_| self.unread_through.is_none());
        kept_for.map_or(first_read, |kept_for| first_read.min(self.now - kept_for))
    }

    /// The writes that stand, by time and then by commit, each with the time that it goes by.
    fn writes_in_order(&self) -> Vec<(Time, Write)> {
        // Nothing happened after a later event was recorded, whatever a clock that ran ahead has said.
        let mut ceiling = self.now;
        let mut writes = Vec::with_capacity(self.events.len());
        for event in self.events.iter().rev() {
            ceiling = ceiling.min(event.recorded_at);
            let time = self.board.order_time(event.id, event.at).min(ceiling);
            writes.extend(event.write().filter(|_| !event.voided).map(|write| (time, write)));
        }
        writes.sort_unstable_by_key(|(time, write)| (*time, write.seq));
        writes
    }

    /// The entry with a new write put in its place among the others. `None` if events that this needs are missing.
    pub fn with(&self, late: &Write, slot: Slot, current: &Entry) -> Result<Option<Placed>> {
        let period = self.board.current_period(slot.window, late.at)?;
        let mut writes = self.writes_in_order();
        writes.retain(|(_, write)| {
            write.seq >= current.since
                && period.is_none_or(|period| (period.start..period.end).contains(&write.at))
        });
        let place = writes.partition_point(|(time, _)| *time <= late.at);
        let superseded = writes[place..].iter().any(|(_, write)| write.operator == Operator::Set);
        let start = if current.since > self.missing_through() || self.has_fresh_start(&writes) {
            Start::Nothing
        } else if late.at < self.horizon() {
            Start::Unknown
        } else if late.operator == Operator::Set {
            Start::Nothing
        } else {
            self.take_off(&writes, slot, current)?
        };
        if matches!(start, Start::Unknown) {
            return Ok(None);
        }
        writes.insert(place, (late.at, late.clone()));
        Ok(Some(Placed { entry: self.fold(start, &writes, slot, Some(current))?, superseded }))
    }

    pub fn without(&self, voided: &HashSet<Seq>, entries: &BTreeMap<Slot, Entry>) -> Result<Replayed> {
        let (board, now) = (self.board, self.now);
        let standing = || self.events.iter().filter(|event| !event.voided);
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

    fn fold(
        &self,
        start: Start,
        writes: &[(Time, Write)],
        slot: Slot,
        current: Option<&Entry>,
    ) -> Result<Option<Entry>> {
        let mut entry = if let Start::From(entry) = start { Some(entry) } else { None };
        for (_, write) in writes {
            entry = entry::apply(self.board, slot.window, entry.as_ref(), write, self.user)?;
        }
        if let (Some(entry), Some(current)) = (&mut entry, current) {
            entry.segments.clone_from(&current.segments);
            entry.since = entry.since.min(current.since);
            // The missing events may have had any operator.
            if current.since <= self.missing_through() && entry.streak.since == Time::MIN {
                let is_same_streak = entry.streak.operator == current.streak.operator;
                entry.streak.since = if is_same_streak { current.streak.since } else { self.horizon() };
            }
        }
        Ok(entry)
    }

    /// Whether one of these replaces all that the missing events did.
    fn has_fresh_start(&self, writes: &[(Time, Write)]) -> bool {
        writes.iter().any(|(time, write)| write.operator == Operator::Set && *time >= self.horizon())
    }

    /// The entry as the missing events left it, if these writes were simply added to that.
    fn take_off(&self, writes: &[(Time, Write)], slot: Slot, current: &Entry) -> Result<Start> {
        // A trending board takes no negative increment, so nothing but a void can correct it.
        if let Some(half_life) = self.board.window(slot.window).half_life() {
            let mut increments = writes.iter().rev().filter(|(_, write)| write.value > 0);
            let rest = increments.try_fold(current.score, |rest, (_, write)| {
                decay::subtract(rest, decay::weigh(write.value as f64, write.at, half_life))
            });
            return Ok(rest.map_or(Start::Nothing, |score| {
                Start::From(Entry { score, metadata: None, ..current.clone() })
            }));
        }
        // One that is dated before a missing SET was never added.
        let added_from = match current.streak.operator {
            _ if self.board.takes_increments_only() => Time::MIN,
            Some(Operator::Increment) => current.streak.since.min(self.horizon()),
            _ => self.horizon(),
        };
        let mut start = current.clone();
        for (time, write) in writes.iter().rev() {
            if write.operator != Operator::Increment || *time < added_from {
                return Ok(Start::Unknown);
            }
            start.add(self.board, -1, write.value, &write.tiebreaks)?;
        }
        Ok(Start::From(start))
    }

    fn too_old(&self) -> String {
        format!(
            "Voiding this needs events of {:?} that keepEvents has dropped, or that lie before their last \
             {MAX_HISTORY}. Correct the score with a new write instead.",
            self.user.id
        )
    }
}

/// How many of a user's events one replay reads.
pub const MAX_HISTORY: usize = 100_000;
