//! A user's events on a board, for the writes that have to replay them.

use super::Draft;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Result, require};
use crate::model::scoring::event::Event;
use crate::model::scoring::replay::{History, MAX_HISTORY, Past};
use crate::model::time::Time;
use crate::model::user::User;
use crate::store::{EventRange, Sql};

const EVENTS_PER_QUERY: usize = 2_000;
/// For one operation, which holds its lane meanwhile. A single write in every window stays below it.
const MOST_REPLAYED: usize = 10 * MAX_HISTORY;

/// A user's last events in a board's generation after the id `after`, oldest first: all of them, or at least `most`.
pub async fn read_history(
    sql: &Sql<'_>,
    board: Seq,
    user_id: &str,
    after: Seq,
    most: usize,
) -> Result<Vec<Event>> {
    let mut range =
        EventRange { user_id: Some(user_id), newest_first: true, ..EventRange::after(board, after) };
    let (mut events, limit) = (Vec::new(), most.min(EVENTS_PER_QUERY));
    while events.len() < most {
        let page = sql.events(range, limit).await?;
        let oldest = page.get(limit - 1).map(|event| event.id);
        events.extend(page);
        let Some(oldest) = oldest else { break };
        range.before = oldest;
    }
    events.reverse();
    Ok(events)
}

impl Draft<'_> {
    /// With the user's last events before the id `before`, those of this transaction included: all of them, or
    /// at least `most`.
    pub(super) async fn read_past(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user_id: &str,
        before: Seq,
        most: usize,
    ) -> Result<Past> {
        let key = (board.generation(), user_id.to_owned(), most);
        if !self.histories.contains_key(&key) {
            if self.histories.values().map(Vec::len).sum::<usize>() >= MAX_HISTORY {
                self.histories.clear();
            }
            self.histories.insert(key.clone(), read_history(sql, key.0, user_id, 0, most).await?);
        }
        let unstored = self.unstored_events(board, user_id).filter(|event| event.id < before);
        let events: Vec<_> = self.histories[&key].iter().chain(unstored).cloned().collect();
        self.tentative.replayed += events.len();
        require!(
            self.tentative.replayed <= MOST_REPLAYED,
            LimitExceeded,
            "Putting these writes in their places would replay over {MOST_REPLAYED} events. Send fewer at a time."
        );
        self.past(sql, board, user_id, events, most).await
    }

    pub(super) fn unstored_events(&self, board: &Board, user_id: &str) -> impl Iterator<Item = &Event> {
        let unstored = self.events.iter().chain(&self.tentative.events);
        unstored.filter(move |event| event.board == board.generation() && event.user_id == user_id)
    }

    /// Adds the user's moves to their events, if the board has a use for them.
    pub async fn past(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user_id: &str,
        events: Vec<Event>,
        most_read: usize,
    ) -> Result<Past> {
        let moves = match board.segment_by.is_empty() {
            true => Vec::new(),
            false => self.moves_after(sql, user_id, Time::MIN, 0).await?,
        };
        Ok(Past { events, most_read, moves })
    }

    pub fn history<'a>(&self, board: &'a Board, user: &'a User, past: &'a Past) -> History<'a> {
        History::new(board, user, past, self.pruned(board).through, self.now)
    }
}
