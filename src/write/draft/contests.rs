//! Holds writes to a contest's limits: how many users a period takes, and how many writes each player has.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::gather::Scorer;
use super::{Draft, Undo};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Result, require};
use crate::model::limits;
use crate::model::scoring::attempts::Attempts;
use crate::model::scoring::entry::Slot;
use crate::model::scoring::event::Event;
use crate::model::time::Time;
use crate::store::Sql;

/// A user and a board's generation.
pub(super) type AttemptsKey = (String, Seq);

#[derive(Default)]
pub(super) struct Contests {
    stored_attempts: HashMap<AttemptsKey, Attempts>,
    pub edited_attempts: HashMap<AttemptsKey, Attempts>,
    stored_entries: HashMap<Slot, usize>,
}

impl Draft<'_> {
    pub(super) async fn gather_attempts(&mut self, sql: &Sql<'_>, scorers: &[Scorer<'_>]) -> Result<()> {
        let wanted = scorers.iter().filter_map(|Scorer { board, user_id }| {
            let board = self.find_board(board)?;
            board.attempts().map(|_| (*user_id, board.generation()))
        });
        let found = sql.attempts(BTreeSet::from_iter(wanted).into_iter()).await?;
        self.contests.stored_attempts.extend(found);
        Ok(())
    }

    fn attempts(&self, key: &AttemptsKey) -> Attempts {
        let Contests { stored_attempts, edited_attempts, .. } = &self.contests;
        edited_attempts.get(key).or(stored_attempts.get(key)).copied().unwrap_or_default()
    }

    fn set_attempts(&mut self, key: AttemptsKey, attempts: Attempts) {
        let before = self.contests.edited_attempts.insert(key.clone(), attempts);
        self.tentative.undo.push(Undo::Attempts(key, before));
    }

    pub(super) fn use_attempt(&mut self, board: &Board, user_id: &str, allowed: u32) -> Result<()> {
        let key = (user_id.to_owned(), board.generation());
        let Attempts { period, used } = self.attempts(&key).at(board, self.now)?;
        let when = if board.schedule(0).is_some() { " in this period" } else { "" };
        require!(
            used < allowed,
            NoAttemptsLeft,
            "The board {:?} allows a player {allowed} writes{when}.",
            board.id
        );
        self.set_attempts(key, Attempts { period, used: used + 1 });
        Ok(())
    }

    /// The heir has used at least as many as the leaver.
    pub(super) fn inherit_attempts(&mut self, board: &Board, leaver_id: &str, heir_id: &str) -> Result<()> {
        let [leaver, heir] = [leaver_id, heir_id].map(|id| (id.to_owned(), board.generation()));
        let used = self.attempts(&leaver).at(board, self.now)?;
        if used.used > self.attempts(&heir).at(board, self.now)?.used {
            self.set_attempts(heir, used);
        }
        Ok(())
    }

    /// For events that are being voided.
    pub async fn return_attempts(&mut self, sql: &Sql<'_>, board: &Board, events: Vec<&Event>) -> Result<()> {
        let counted = || events.iter().filter(|event| event.attribution.is_attempt);
        let wanted = BTreeSet::from_iter(counted().map(|event| (event.user_id.as_str(), board.generation())));
        self.contests.stored_attempts.extend(sql.attempts(wanted.into_iter()).await?);
        for event in counted() {
            let key = (event.user_id.clone(), board.generation());
            let Attempts { period, used } = self.attempts(&key);
            if period == board.period_start(0, event.at)? {
                self.set_attempts(key, Attempts { period, used: used.saturating_sub(1) });
            }
        }
        Ok(())
    }

    /// Refuses a newcomer to a period of the first window that has `most` entries.
    pub(super) async fn check_room(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user_id: &str,
        at: Time,
        most: usize,
    ) -> Result<()> {
        let slot = Slot::at(board, 0, at)?;
        if self.entry(user_id, slot).is_some() || !slot.counts(board, at, self.now) {
            return Ok(());
        }
        let mut count = match self.contests.stored_entries.get(&slot) {
            Some(count) => *count,
            // This transaction may remove some, so the count has to go beyond the limit.
            None => sql.count_entries(slot, most + 2 * limits::LIST).await?,
        };
        self.contests.stored_entries.insert(slot, count);
        for edit in self.accounts.values().filter_map(|account| account.entry(slot)) {
            count = (count + usize::from(edit.current.is_some()))
                .saturating_sub(usize::from(edit.stored.is_some()));
        }
        require!(
            count < most,
            BoardFull,
            "The board {:?} has its {most} entries, and takes no more users.",
            board.id
        );
        Ok(())
    }

    pub(super) fn store_attempts(&mut self) {
        self.contests
            .edited_attempts
            .drain()
            .for_each(|(key, attempts)| self.writes.put_attempts(key, attempts));
    }
}
