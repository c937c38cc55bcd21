//! A user's events on a board, for the writes that have to replay them.

use super::Draft;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Result, require};
use crate::model::scoring::event::Event;
use crate::model::scoring::replay::MAX_HISTORY;
use crate::store::{EventRange, Sql};

const EVENTS_PER_QUERY: usize = 2_000;
/// For one operation, which holds its lane meanwhile. A single write in every window stays below it.
const MOST_REPLAYED: usize = 10 * MAX_HISTORY;

/// A user's last `MAX_HISTORY` events after the id `after`, oldest first.
pub async fn read_history(sql: &Sql<'_>, board: Seq, user_id: &str, after: Seq) -> Result<Vec<Event>> {
    let mut range = EventRange { board, user_id: Some(user_id), after, before: Seq::MAX, newest_first: true };
    let mut events = Vec::new();
    while events.len() < MAX_HISTORY {
        let page = sql.events(range, EVENTS_PER_QUERY).await?;
        let oldest = page.get(EVENTS_PER_QUERY - 1).map(|event| event.id);
        events.extend(page);
        let Some(oldest) = oldest else { break };
        range.before = oldest;
    }
    events.reverse();
    Ok(events)
}

impl Draft<'_> {
    /// The stored events, then those of this transaction. The stored ones are kept for the user's next late
    /// write, up to `MAX_HISTORY` events for all users together.
    pub async fn history(&mut self, sql: &Sql<'_>, board: &Board, user_id: &str) -> Result<Vec<Event>> {
        let key = (board.incarnation(), user_id.to_owned());
        if !self.histories.contains_key(&key) {
            if self.histories.values().map(Vec::len).sum::<usize>() >= MAX_HISTORY {
                self.histories.clear();
            }
            self.histories.insert(key.clone(), read_history(sql, key.0, user_id, 0).await?);
        }
        let unstored = self.events.iter().chain(&self.tentative.events);
        let own = unstored.filter(|event| event.board == key.0 && event.user_id == user_id);
        let events: Vec<_> = self.histories[&key].iter().chain(own).cloned().collect();
        self.tentative.replayed += events.len();
        require!(
            self.tentative.replayed <= MOST_REPLAYED,
            LimitExceeded,
            "Putting these late writes in their places would replay over {MOST_REPLAYED} events. Send fewer at a time."
        );
        Ok(events)
    }
}
