//! Making a board's next incarnation, and keeping it in step with the writes that go on meanwhile.
//!
//! A rebuild replays each user in turn. Every write counts in both incarnations from the start, so it needs
//! no knowledge of how far that has come: what it leaves for a user who is yet to come is replaced.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::score::Scoring;
use super::{BoardState, Draft, Needs, read_history};
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::job::{Job, RebuildProgress};
use crate::model::scoring::change::Write;
use crate::model::scoring::entry::Slot;
use crate::model::scoring::event::Event;
use crate::model::scoring::replay::MAX_REBUILT_HISTORY;
use crate::store::Sql;

impl Draft<'_> {
    /// For a rebuild that begins in this transaction.
    pub fn add_next_incarnation(&mut self, board: &Arc<Board>) {
        let pruned = self.pruned(board);
        self.boards.entry(board.incarnation()).and_modify(|state| state.board = board.clone());
        if let Some(next) = &board.next {
            self.add_board(BoardState { board: next.clone(), version: next.incarnation(), pruned });
        }
    }

    /// Reads these users with all their entries on the board.
    pub async fn gather_for_replay(&mut self, sql: &Sql<'_>, board: &Board, user_ids: &[&str]) -> Result<()> {
        let mut needs = Needs::default();
        needs.whole_boards.extend(user_ids.iter().map(|id| (*id, board.id.as_str())));
        self.gather(sql, needs).await
    }

    /// Gives a user the entries that the new rules make of `events`, which are all of theirs on the board.
    pub async fn rebuild_user(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user_id: &str,
        events: Vec<Event>,
    ) -> Result<()> {
        let (Some(next), Some(user)) = (&board.next, self.find_user(user_id)) else { return Ok(()) };
        let old_entries = self.entries_on(user_id, board);
        let segmented = if next.segment_by.is_empty() { board } else { next };
        let mut past = self.past(sql, segmented, user_id, events, MAX_REBUILT_HISTORY).await?;
        for event in self.history(board, &user, &past).attributed_by_entries(&old_entries)? {
            let place = past.events.partition_point(|other| other.id < event.id);
            past.events[place] = event.clone();
            self.writes.replace_event(event);
        }

        let mut replayed = self.history(next, &user, &past).under_new_rules(board, &old_entries)?;
        for slot in self.entries_on(user_id, next).into_keys() {
            replayed.entries.entry(slot).or_default();
        }
        for (slot, entry) in replayed.entries {
            self.set_entry(&user, slot, entry.map(Arc::new));
        }
        if next.windows.iter().any(|window| window.rolling().is_some()) {
            self.tentative
                .expiries
                .retain(|expiry| expiry.board != next.incarnation() || expiry.user_id != user_id);
            self.writes.cancel_expiries(user_id, next.incarnation());
            self.add_expiries(replayed.expiries);
        }
        Ok(())
    }

    /// A write that the new rules can't take ends the rebuild, and is kept.
    pub(super) async fn follow_rebuilds(&mut self, sql: &Sql<'_>) -> Result<()> {
        for board in Vec::from_iter(self.boards.values().map(|state| state.board.clone())) {
            let Some(next) = &board.next else { continue };
            match self.follow_events(sql, &board, next).await {
                Ok(()) => drop(self.keep()),
                Err(error) if error.code.is_outage() => return Err(error),
                Err(error) => {
                    self.undo();
                    let progress = RebuildProgress::failed(error.message);
                    self.writes.schedule(&Job::Rebuild { board: next.incarnation(), progress });
                }
            }
        }
        Ok(())
    }

    async fn follow_events(&mut self, sql: &Sql<'_>, board: &Board, next: &Board) -> Result<()> {
        let events =
            Vec::from_iter(self.events.iter().filter(|event| event.board == board.generation()).cloned());
        let undoing = events.iter().filter(|event| event.write().is_none());
        let mut to_replay: BTreeSet<&str> = undoing.map(|event| event.user_id.as_str()).collect();
        let heir = self.heir_to_replay.clone();
        to_replay.extend(heir.as_deref());
        for event in &events {
            if !to_replay.contains(event.user_id.as_str()) {
                match self.follow_write(sql, next, event).await {
                    Ok(()) => {}
                    Err(error) if error.code.is_outage() => return Err(error),
                    // The fault may lie in an entry that is not yet whole.
                    Err(_) => drop(to_replay.insert(&event.user_id)),
                }
            }
        }

        let user_ids = Vec::from_iter(to_replay);
        self.gather_for_replay(sql, board, &user_ids).await?;
        for user_id in user_ids {
            let mut events = read_history(sql, board.generation(), user_id, 0, MAX_REBUILT_HISTORY).await?;
            events.extend(self.unstored_events(board, user_id).cloned());
            self.rebuild_user(sql, board, user_id, events).await?;
        }
        Ok(())
    }

    async fn follow_write(&mut self, sql: &Sql<'_>, next: &Board, event: &Event) -> Result<()> {
        let (Some(user), Some(write)) = (self.find_user(&event.user_id), event.write()) else {
            return Ok(());
        };
        let shares = self.shares(sql, next, &user, event.origin()).await?;
        let write = next.restate(Write { shares, ..write })?;
        for slot in Slot::of_write(next, &write, self.now)? {
            self.count_in(
                sql,
                Scoring { board: next, user: &user, write: &write, origin: event.origin() },
                slot,
            )
            .await?;
        }
        Ok(())
    }
}
