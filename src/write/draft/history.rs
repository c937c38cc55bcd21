//! A user's events on a board, for the writes that have to replay them.

use super::Draft;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Result, require};
use crate::model::scoring::event::Event;
use crate::model::scoring::replay::{History, MAX_HISTORY};
use crate::model::user::User;
use crate::store::{EventRange, Sql};

const EVENTS_PER_QUERY: usize = 2_000;
/// For one operation, which holds its lane meanwhile. A single write in every window stays below it.
const MOST_REPLAYED: usize = 10 * MAX_HISTORY;

/// A user's last events after the id `after`, oldest first: all of them, or at least `most`.
pub async fn read_history(
    sql: &Sql<'_>,
    board: Seq,
    user_id: &str,
    after: Seq,
    most: usize,
) -> Result<Vec<Event>> {
    let mut range = EventRange {
        board,
        user_id: Some(user_id),
        after,
        before: Seq::MAX,
        newest_first: true,
        among: None,
    };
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
    /// The user's last events, those of this transaction included: all of them, or at least `most`.
    pub(super) async fn read_events(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user_id: &str,
        most: usize,
    ) -> Result<Vec<Event>> {
        let board = board.incarnation();
        let key = (board, user_id.to_owned(), most);
        if !self.histories.contains_key(&key) {
            if self.histories.values().map(Vec::len).sum::<usize>() >= MAX_HISTORY {
                self.histories.clear();
            }
            self.histories.insert(key.clone(), read_history(sql, board, user_id, 0, most).await?);
        }
        let unstored = self.events.iter().chain(&self.tentative.events);
        let own = unstored.filter(|event| event.board == board && event.user_id == user_id);
        let events: Vec<_> = self.histories[&key].iter().chain(own).cloned().collect();
        self.tentative.replayed += events.len();
        require!(
            self.tentative.replayed <= MOST_REPLAYED,
            LimitExceeded,
            "Putting these writes in their places would replay over {MOST_REPLAYED} events. Send fewer at a time."
        );
        Ok(events)
    }

    pub fn history<'a>(
        &self,
        board: &'a Board,
        user: &'a User,
        events: &'a [Event],
        most_read: usize,
    ) -> History<'a> {
        History::new(board, user, events, most_read, self.pruned(board), self.now)
    }
}
