//! The node's own writes: expiring increments, and one chunk at a time of each long job. They hold the
//! write lock like any other, so however many nodes try, each is done once.

use std::sync::Arc;

use super::gather::KEEP_RECEIPTS;
use super::{Draft, Needs, Operation};
use crate::engine::Engine;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::entry::{Expiry, Slot};
use crate::model::error::Result;
use crate::model::time::{MINUTE, Micros, SECOND, Time};
use crate::store::{AT_ONCE, Chore, Sql};

const EXPIRIES_AT_ONCE: usize = 1_000;
/// An index that is further behind than this is loaded again.
const KEEP_JOURNAL: Micros = 10 * MINUTE;

struct Expire;

fn rolling_slot(expiry: &Expiry) -> Slot {
    Slot { board: expiry.board, window: expiry.window, period: 0 }
}

impl Operation for Expire {
    /// Whether more may be due.
    type Output = bool;
    const ALONE: bool = true;

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<bool> {
        let due = sql.take_expiries(draft.engine.time_for_expiry().min(draft.now), EXPIRIES_AT_ONCE).await?;
        let entries = due.iter().map(|expiry| (expiry.user_id.as_str(), rolling_slot(expiry))).collect();
        draft.gather(sql, Needs { entries, ..Needs::default() }).await?;
        for expiry in &due {
            let slot = rolling_slot(expiry);
            let found = (
                draft.incarnation(slot.board),
                draft.find_user(&expiry.user_id),
                draft.entry(&expiry.user_id, slot),
            );
            if let (Some(_), Some(user), Some(entry)) = found {
                draft.set_entry(
                    &user,
                    slot,
                    (*entry).clone().expire(expiry.value, &expiry.tiebreaks).map(Arc::new),
                );
            }
        }
        Ok(due.len() == EXPIRIES_AT_ONCE)
    }
}

impl Operation for Chore {
    /// Whether it is still due.
    type Output = bool;
    const ALONE: bool = true;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        if let Self::PruneEvents(board) | Self::PrunePeriods(board) = self {
            needs.incarnations.insert(*board);
        }
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<bool> {
        let now = draft.lasting_now;
        let due = match self {
            Self::Tidy => Some(if sql.tidy(draft.seq - KEEP_JOURNAL, now - KEEP_RECEIPTS).await? {
                now
            } else {
                now + MINUTE
            }),
            Self::PurgeBoard(board) => sql.purge_board(*board).await?.then_some(AT_ONCE),
            Self::EraseEvents { user_id, before } => {
                sql.erase_events(user_id, *before).await?.then_some(AT_ONCE)
            }
            Self::PruneEvents(board) => draft.prune_events(sql, *board).await?,
            Self::PrunePeriods(board) => draft.prune_periods(sql, *board).await?,
        };
        draft.writes.set_chore(self, due);
        Ok(due.is_some_and(|due| due <= now))
    }
}

/// The pruning methods give the time at which they are next due.
impl Draft<'_> {
    /// A board costs upkeep only while it holds something that will have to go.
    pub(super) fn schedule_pruning(&mut self, board: &Board) -> Result<()> {
        if let Some(kept) = board.settings.keep_events {
            self.writes
                .ensure_chore(&Chore::PruneEvents(board.incarnation()), self.lasting_now + kept + SECOND);
        }
        let limited = board.window_numbers().filter(|window| board.window(*window).keep_periods.is_some());
        if let Some(due) = self.first_period_end(board, limited)? {
            self.writes.ensure_chore(&Chore::PrunePeriods(board.incarnation()), due);
        }
        Ok(())
    }

    fn first_period_end(&self, board: &Board, windows: impl Iterator<Item = u8>) -> Result<Option<Time>> {
        let periods: Vec<_> =
            windows.map(|window| board.current_period(window, self.lasting_now)).collect::<Result<_>>()?;
        Ok(periods.into_iter().flatten().map(|period| period.end).min())
    }

    async fn prune_events(&mut self, sql: &Sql<'_>, incarnation: Seq) -> Result<Option<Time>> {
        let Some(draft) = self.boards.get_mut(&incarnation) else { return Ok(None) };
        let Some(kept) = draft.board.settings.keep_events else { return Ok(None) };
        let (last_dropped, oldest_left) = sql.prune_events(incarnation, self.lasting_now - kept).await?;
        if let Some(id) = last_dropped {
            (draft.stored.pruned, draft.touched) = (id, true);
        }
        // The extra second lets a busy board's events go together.
        Ok(oldest_left.map(|recorded| {
            if recorded < self.lasting_now - kept { self.lasting_now } else { recorded + kept + SECOND }
        }))
    }

    async fn prune_periods(&mut self, sql: &Sql<'_>, incarnation: Seq) -> Result<Option<Time>> {
        let Some(board) = self.incarnation(incarnation) else { return Ok(None) };
        let mut occupied = Vec::new();
        for window in board.window_numbers().filter(|window| board.window(*window).keep_periods.is_some()) {
            if sql.prune_periods(incarnation, window, board.oldest_kept(window, self.lasting_now)).await? {
                return Ok(Some(self.lasting_now));
            }
            occupied.extend(sql.window_has_entries(incarnation, window).await?.then_some(window));
        }
        self.first_period_end(&board, occupied.into_iter())
    }
}

impl Engine {
    /// Rolling windows can't wait long for a jump of the clock to prove itself, or they would be wrong.
    pub(in crate::engine) fn time_for_expiry(&self) -> Time {
        self.clock.lasted(5 * SECOND)
    }

    pub(in crate::engine) async fn expire(&self) -> Result<bool> {
        self.queue.submit(Expire).await
    }

    /// Does one chunk, and says whether there is more.
    pub(in crate::engine) async fn do_chore(&self, chore: Chore) -> Result<bool> {
        let erases = matches!(chore, Chore::EraseEvents { .. });
        let more = self.queue.submit(chore).await?;
        if erases && !more {
            self.store.wipe_log().await;
        }
        Ok(more)
    }
}
