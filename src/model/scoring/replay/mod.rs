//! Works a user's entries out again from their ledger: without some events, with a late write among them, or
//! under new rules.

mod first_release;
mod new_rules;
mod slots;
mod voiding;

use foldhash::HashMap;

pub use self::new_rules::MAX_REBUILT_HISTORY;
pub use self::slots::Replayed;

use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::scoring::change::{Operator, Write};
use crate::model::scoring::entry::{self, Entry, Slot};
use crate::model::scoring::event::Event;
use crate::model::scoring::late::{Placed, Placement};
use crate::model::scoring::segments::Timeline;
use crate::model::time::Time;
use crate::model::user::User;
use crate::model::user::attributes::Move;
use crate::model::{Seq, scoring::decay};

/// What is read of a user's past, both in order of commit.
#[derive(Default)]
pub struct Past {
    /// Their last events on one board: all that are stored, or at least `most_read`.
    pub events: Vec<Event>,
    pub most_read: usize,
    /// Needed only on a board with segments.
    pub moves: Vec<Move>,
}

/// One user's events on one board, in order of commit.
pub struct History<'a> {
    board: &'a Board,
    user: &'a User,
    timeline: Timeline<'a>,
    events: &'a [Event],
    /// The board's events up to this id were dropped.
    pruned: Seq,
    /// Set if the user has more events than one replay reads: those up to this id are not in `events`.
    unread_through: Option<Seq>,
    /// The id of each voiding, by the id that it names. An event that was read before its voiding is not marked itself.
    voidings: HashMap<Seq, Seq>,
    now: Time,
}

/// The state that a slot's writes are replayed on.
enum Start {
    Nothing,
    /// What the missing events left.
    From(Box<Entry>),
    Unknown,
}

impl<'a> History<'a> {
    pub fn new(board: &'a Board, user: &'a User, past: &'a Past, pruned: Seq, now: Time) -> Self {
        let Past { events, most_read, moves } = past;
        let first_read = events.len().checked_sub(*most_read);
        let unread_through = first_read.map(|first| events[first].id - 1).filter(|id| *id > pruned);
        let missing = events.partition_point(|event| event.id <= unread_through.unwrap_or(pruned));
        let voidings = events.iter().filter_map(|event| Some((event.voids?, event.id))).collect();
        let timeline = Timeline { present: &user.attributes, moves };
        Self { board, user, timeline, events: &events[missing..], pruned, unread_through, voidings, now }
    }

    fn stands(&self, event: &Event) -> bool {
        !event.voided && !self.voidings.contains_key(&event.id)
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
    fn writes_in_order(&self, is_wanted: impl Fn(&Event) -> bool) -> Result<Vec<(Time, Write)>> {
        // Nothing happened after a later event was recorded, whatever a clock that ran ahead has said.
        let mut ceiling = self.now;
        let mut writes = Vec::with_capacity(self.events.len());
        for event in self.events.iter().rev() {
            ceiling = ceiling.min(event.recorded_at);
            let time = self.board.order_time(event.id, event.at).min(ceiling);
            if self.stands(event)
                && is_wanted(event)
                && let Some(write) = event.write()
            {
                let shares = self.timeline.shares(self.board, event.origin());
                writes.push((time, self.board.restate(Write { shares, ..write })?));
            }
        }
        writes.sort_unstable_by_key(|(time, write)| (*time, write.seq));
        Ok(writes)
    }

    /// Those of an entry, whose period holds the instant `at`.
    fn writes_of(&self, slot: Slot, entry: &Entry, at: Time) -> Result<Vec<(Time, Write)>> {
        let period = self.board.current_period(slot.window, at)?;
        let mut writes = self.writes_in_order(|event| {
            event.id >= entry.since
                && period.is_none_or(|period| (period.start..period.end).contains(&event.at))
        })?;
        writes.retain(|(_, write)| write.parts().any(|part| part == slot.part));
        Ok(writes)
    }

    /// The entry with a new write put in its place among the others. `None` if events that this needs are missing.
    pub fn with(&self, late: &Write, slot: Slot, current: &Entry) -> Result<Option<Placed>> {
        let mut writes = self.writes_of(slot, current, late.at)?;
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

    /// The entry without a write. `rest` is what subtracting the write has left, if it could be subtracted.
    pub fn without_write(
        &self,
        gone: &Write,
        slot: Slot,
        current: &Entry,
        rest: Option<Entry>,
    ) -> Result<Placement> {
        let mut kept = self.writes_of(slot, current, gone.at)?;
        kept.retain(|(_, write)| write.seq != gone.seq && slot.counts(self.board, write.at, self.now));
        let is_whole = current.since > self.missing_through();
        let Some(rest) = rest else {
            return Ok(match is_whole || self.has_fresh_start(&kept) {
                true => Placement::leaving(self.fold(Start::Nothing, &kept, slot, Some(current))?, is_whole),
                false => Placement::NeedsLedger,
            });
        };

        // Only the place among ties is open, and that passes to the last increment that changed the sum.
        let is_summed = |time: Time| self.board.takes_increments_only() || time > current.streak.since;
        if let Some((time, last)) = kept.iter().rfind(|(time, write)| is_summed(*time) && !write.is_zero()) {
            return Ok(Placement::leaving(Some(rest.reached_by(last)), is_whole || *time >= self.horizon()));
        }
        let is_rolling = self.board.window(slot.window).rolling().is_some();
        if is_whole && !is_rolling {
            return Ok(Placement::leaving(self.fold(Start::Nothing, &kept, slot, Some(current))?, true));
        }
        let entry = match kept.first() {
            Some((_, first)) if rest.is_zero() => Some(rest.reached_by(first)),
            None if rest.is_zero() && current.since == gone.seq && !is_rolling => None,
            _ => Some(Entry { metadata: None, ..rest }),
        };
        Ok(Placement::leaving(entry, is_whole))
    }

    fn fold(
        &self,
        start: Start,
        writes: &[(Time, Write)],
        slot: Slot,
        current: Option<&Entry>,
    ) -> Result<Option<Entry>> {
        let mut entry = if let Start::From(entry) = start { Some(*entry) } else { None };
        for (_, write) in writes {
            let is_first = entry.is_none();
            entry = entry::apply(self.board, slot, entry.as_ref(), write, self.user)?;
            if let Some(entry) = entry.as_mut().filter(|_| is_first) {
                let oldest = writes.iter().map(|(_, write)| write.seq).fold(write.seq, Seq::min);
                entry.start_from_initials(self.board, write.operator, oldest)?;
            }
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
                Start::From(Box::new(Entry { score, metadata: None, ..current.clone() }))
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
        Ok(Start::From(Box::new(start)))
    }
}

/// How many of a user's events one replay reads.
pub const MAX_HISTORY: usize = 100_000;
