//! Moves one user's writes on a board to another, the oldest few in each step.
//!
//! Each leaves the ledger, and enters it again as a late write of the heir's. So feeds, replays and rebuilds need to
//! know nothing of merges, and a step can tell what is left from the rows alone. The leaver's entries go in the first
//! step, but for two kinds, which stay to show that their writes must not be counted:
//!
//! - those of a contest's or a league's period in which the heir has their own;
//! - those that began with an event which `keepEvents` has dropped. The last step adds them to the heir's whole.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Draft;
use super::score::Scoring;
use crate::model::board::Board;
use crate::model::error::{Code, Result};
use crate::model::scoring::change::Write;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::event::Event;
use crate::model::scoring::merge::combine;
use crate::model::scoring::named::NamedWrite;
use crate::model::scoring::replay::MAX_HISTORY;
use crate::model::scoring::segments::{Attribution, Timeline};
use crate::model::time::Time;
use crate::model::user::User;
use crate::store::{EventRange, Sql};

pub const EVENTS_PER_MERGE_STEP: usize = 500;

/// No replay of writes up to this size can take a score out of range.
const SAFE_AMOUNT: u64 = i64::MAX as u64 / (2 * MAX_HISTORY as u64);

fn may_overflow_with(board: &Board, events: &[Event]) -> bool {
    let writes = events.iter().filter_map(|event| board.restate(event.write()?).ok());
    let mut amounts = writes.flat_map(|write| write.tiebreaks.into_iter().chain([write.value]));
    amounts.any(|amount| amount.unsigned_abs() > SAFE_AMOUNT)
}

struct Merging<'a> {
    board: &'a Board,
    leaver: &'a User,
    heir: &'a User,
    /// The periods in which the heir keeps only their own writes.
    contested: Vec<Slot>,
    /// The leaver's entries that the ledger can't make again.
    unreplayable: BTreeMap<Slot, Entry>,
    /// The heir's entries that one write of this step has had to replay, each with the last write since. Among mixed
    /// operators nearly every write would, so the rest of the step's share one replay at its end.
    to_replay: BTreeMap<Slot, Option<Write>>,
    /// A write that overflows has to be left out alone, which a shared replay can't do.
    may_overflow: bool,
}

impl Merging<'_> {
    fn is_contested(&self, at: Time) -> bool {
        self.contested.iter().any(|slot| self.board.period_start(slot.window, at) == Ok(slot.period))
    }
}

impl Draft<'_> {
    /// Says whether more is left.
    pub async fn merge_step(
        &mut self,
        sql: &Sql<'_>,
        board: &Arc<Board>,
        leaver: &User,
        heir: &User,
    ) -> Result<bool> {
        let mut merging = self.release_entries(board, leaver, heir);
        self.inherit_league_record(board, &leaver.id, &heir.id);
        if !merging.is_contested(self.now) {
            self.inherit_attempts(board, &leaver.id, &heir.id)?;
        }
        self.keep();

        let own = EventRange { user_id: Some(&leaver.id), ..EventRange::after(board.generation(), 0) };
        let events = sql.events(own, EVENTS_PER_MERGE_STEP).await?;
        let removal = sql.last_removal(board.generation(), &leaver.id).await?;
        let counts_after = removal.unwrap_or(0).max(self.pruned(board).through);
        merging.may_overflow = may_overflow_with(board, &events);
        let (mut has_more, mut replayed) = (events.len() == EVENTS_PER_MERGE_STEP, 0);
        for event in events {
            if replayed > MAX_HISTORY {
                has_more = true;
                break;
            }
            self.writes.delete_event(&event);
            if event.id > counts_after && !event.voided && !merging.is_contested(event.at) {
                replayed += self.move_write(sql, &mut merging, event).await?;
            }
        }
        self.replay_postponed(sql, &merging).await?;
        if !has_more {
            self.add_unreplayable(sql, &merging).await?;
        }
        self.seat_if_entered(board, &heir.id)?;
        board.incarnations().for_each(|board| self.touch(board.incarnation()));
        Ok(has_more)
    }

    fn release_entries<'a>(
        &mut self,
        board: &'a Arc<Board>,
        leaver: &'a User,
        heir: &'a User,
    ) -> Merging<'a> {
        let (entries, heirs) = (self.entries_on(&leaver.id, board), self.entries_on(&heir.id, board));
        let is_contested =
            |slot: &Slot| board.limits_players_in(slot.window) && heirs.contains_key(&slot.whole());
        let contested =
            entries.keys().filter(|slot| slot.part.is_whole() && is_contested(slot)).copied().collect();

        let mut unreplayable = BTreeMap::new();
        for (slot, entry) in entries.into_iter().filter(|(slot, _)| !is_contested(slot)) {
            // The ledger has all of a rolling window's writes, and an overall entry follows from its stages.
            let is_derived =
                board.window(slot.window).rolling().is_some() || board.overall_rules(slot).is_some();
            if entry.since <= self.pruned(board).through && !is_derived {
                unreplayable.insert(slot, entry);
            } else {
                self.set_entry(leaver, slot, None);
            }
        }
        if let Some(next) = &board.next {
            self.entries_on(&leaver.id, next).into_keys().for_each(|slot| self.set_entry(leaver, slot, None));
        }
        board.incarnations().for_each(|board| self.writes.cancel_expiries(&leaver.id, board.incarnation()));
        Merging {
            board,
            leaver,
            heir,
            contested,
            unreplayable,
            to_replay: BTreeMap::new(),
            may_overflow: false,
        }
    }

    /// A merge has begun and must end, so a write that can't go where it belongs does not stop it. Gives the number
    /// of events that it has replayed.
    async fn move_write(&mut self, sql: &Sql<'_>, merging: &mut Merging<'_>, event: Event) -> Result<usize> {
        let mut outcome = self.write_for_heir(sql, merging, &event, event.at).await;
        if outcome.as_ref().is_err_and(|error| error.code == Code::BadUserInput) {
            // Its place is among events of the heir's that are gone.
            self.undo();
            outcome = self.write_for_heir(sql, merging, &event, self.now).await;
        }
        let replayed = self.tentative.replayed;
        match outcome {
            Ok(()) => drop(self.keep()),
            Err(error) if error.code.is_outage() => return Err(error),
            Err(error) => {
                tracing::warn!(board = merging.board.id, event = event.id, %error, "a merge has left a write out");
                self.undo();
            }
        }
        Ok(replayed)
    }

    /// `placed_at` is the time that the new write gets.
    async fn write_for_heir(
        &mut self,
        sql: &Sql<'_>,
        Merging { board, leaver, heir, unreplayable, to_replay, may_overflow, .. }: &mut Merging<'_>,
        old: &Event,
        placed_at: Time,
    ) -> Result<()> {
        let Some(write) = old.write() else { return Ok(()) };
        let mut write = Write { seq: self.next_seq(), at: placed_at, ..board.restate(write)? };
        // It stays with the segments that it was earned for.
        let moves = self.moves_after(sql, &leaver.id, old.at, old.id).await?;
        let attributes =
            Timeline { present: &leaver.attributes, moves: &moves }.known_to(old.origin(), old.at);
        let mut event = Event {
            id: write.seq,
            user_id: heir.id.clone(),
            value: Some(write.value),
            tiebreaks: write.tiebreaks.clone(),
            at: write.at,
            recorded_at: self.now,
            attribution: Attribution { attributes, ..old.attribution.clone() },
            ..old.clone()
        };
        write.shares = self.shares(sql, board, heir, event.origin()).await?;

        let scoring = Scoring { board, user: heir, write: &write, origin: event.origin() };
        let mut slots = Slot::of_write(board, &write, self.now)?;
        slots.retain(|slot| !unreplayable.contains_key(slot));
        let (postponed, direct): (Vec<_>, Vec<_>) =
            slots.into_iter().partition(|slot| to_replay.contains_key(slot));
        for slot in direct {
            let replayed_before = self.tentative.replayed;
            self.count_in(sql, scoring, slot).await?;
            // Only an entry whose events are all at hand can be made again from them alone.
            let history = self.tentative.replayed - replayed_before;
            let is_whole =
                self.entry(&heir.id, slot).is_some_and(|entry| entry.since > self.pruned(board).through);
            if is_whole && !*may_overflow && (1..MAX_HISTORY - EVENTS_PER_MERGE_STEP).contains(&history) {
                let past = self.read_past(sql, board, &heir.id, write.seq, MAX_HISTORY).await?;
                *may_overflow = may_overflow_with(board, &past.events);
                to_replay.extend((!*may_overflow).then_some((slot, None)));
            }
        }
        event.score = self.score_after(board, &heir.id, write.at, write.part())?;
        if let Some(name) = &event.reference {
            let named = NamedWrite::new(&heir.id, &write, event.attribution.clone(), None);
            self.set_named_write((board.generation(), name.clone()), named);
        }
        self.record(board, event);
        to_replay.extend(postponed.into_iter().map(|slot| (slot, Some(write.clone()))));
        Ok(())
    }

    async fn replay_postponed(&mut self, sql: &Sql<'_>, merging: &Merging<'_>) -> Result<()> {
        let Merging { board, heir, to_replay, .. } = merging;
        for (slot, last) in to_replay {
            let (Some(last), Some(entry)) = (last, self.entry(&heir.id, *slot)) else { continue };
            let past = self.read_past(sql, board, &heir.id, last.seq, MAX_HISTORY).await?;
            if let Some(placed) = self.history(board, heir, &past).with(last, *slot, &entry)? {
                self.set_result(sql, board, heir, *slot, placed.entry).await?;
            }
            self.keep();
        }
        Ok(())
    }

    async fn add_unreplayable(&mut self, sql: &Sql<'_>, merging: &Merging<'_>) -> Result<()> {
        let Merging { board, leaver, heir, unreplayable, .. } = merging;
        let Some(since) = unreplayable.values().map(|entry| entry.since).min() else { return Ok(()) };
        for (slot, entry) in unreplayable {
            let combined =
                combine(board, *slot, self.entry(&heir.id, *slot).as_deref(), entry, heir, self.now)?;
            self.set_result(sql, board, heir, *slot, Some(combined)).await?;
            self.set_entry(leaver, *slot, None);
        }
        // A ref outlives its event, and must not count twice when it is sent again.
        for (key, mut named) in sql.named_writes_of(board.generation(), &leaver.id).await? {
            if (since..=self.pruned(board).through).contains(&named.seq) {
                named.user_id.clone_from(&heir.id);
                self.set_named_write(key, named);
            }
        }
        self.heir_to_replay = Some(heir.id.clone());
        Ok(())
    }
}
