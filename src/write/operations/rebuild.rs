//! The steps of a rebuild: replaying some users, and ending it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::upkeep::lanes_of;
use crate::catalog::Catalog;
use crate::model::Seq;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::board::{Board, Lineage, Rebuild, Settings};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::limits;
use crate::model::scoring::event::Event;
use crate::model::scoring::replay::MAX_REBUILT_HISTORY;
use crate::model::time::{Micros, SECOND};
use crate::store::{EventRange, Sql};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs, read_history};
use crate::write::operation::{Kind, Operation};

/// Reads that began before the switch may still be using the old entries.
const KEEP_REPLACED_ENTRIES: Micros = 10 * SECOND;
/// Of each user, in the query that reads them all. Longer histories are read one at a time.
const EVENTS_IN_FIRST_LOOK: usize = 200;
/// A page takes no further user once it has this many.
const EVENTS_PER_PAGE: usize = 20_000;
const EVENTS_PER_QUERY: usize = 5_000;

/// Some users' events, oldest first. They are read before the lane is taken, and only newer ones under its lock.
pub struct Histories {
    /// They lack no event up to this id.
    complete_through: Seq,
    by_user: BTreeMap<String, Vec<Event>>,
}

impl Histories {
    /// Goes through as many of these users as one commit should take, and says how many that was. Those who
    /// have nothing on the board are left out.
    pub async fn read(sql: &Sql<'_>, board: &Board, user_ids: &[&str]) -> Result<(Self, usize)> {
        let generation = board.generation();
        let complete_through = sql.last_event(generation).await?.unwrap_or(0);
        let mut found: BTreeMap<String, Vec<Event>> = BTreeMap::new();
        for event in sql.last_events_of(generation, user_ids, EVENTS_IN_FIRST_LOOK).await? {
            found.entry(event.user_id.clone()).or_default().push(event);
        }
        // `keepEvents` may have dropped all the events of one who has entries.
        let without_events = user_ids.iter().filter(|id| !found.contains_key(**id));
        let without_events = Vec::from_iter(without_events.map(|id| (*id, board.incarnation())));
        for (user_id, ..) in sql.entries_on_boards(without_events.into_iter()).await? {
            found.entry(user_id).or_default();
        }

        let (mut by_user, mut events_taken, mut users_taken) = (BTreeMap::new(), 0, 0);
        while users_taken < user_ids.len() && events_taken < EVENTS_PER_PAGE {
            if let Some((id, mut events)) = found.remove_entry(user_ids[users_taken]) {
                if events.len() == EVENTS_IN_FIRST_LOOK {
                    events = read_history(sql, generation, &id, 0, MAX_REBUILT_HISTORY).await?;
                }
                events.sort_unstable_by_key(|event| event.id);
                events_taken += events.len();
                by_user.insert(id, events);
            }
            users_taken += 1;
        }
        Ok((Self { complete_through, by_user }, users_taken))
    }

    pub fn is_empty(&self) -> bool {
        self.by_user.is_empty()
    }

    /// A copy that has the events since. Also says how many the board has had.
    async fn up_to_date(
        &self,
        sql: &Sql<'_>,
        board: &Board,
    ) -> Result<(BTreeMap<String, Vec<Event>>, usize)> {
        let (mut by_user, mut count) = (self.by_user.clone(), 0);
        let mut range = EventRange::after(board.generation(), self.complete_through);
        loop {
            let newer = sql.events(range, EVENTS_PER_QUERY).await?;
            let is_last_page = newer.len() < EVENTS_PER_QUERY;
            count += newer.len();
            for event in newer {
                range.after = event.id;
                if let Some(events) = by_user.get_mut(&event.user_id)
                    && events.last().is_none_or(|last| last.id < event.id)
                {
                    events.push(event);
                }
            }
            if is_last_page {
                return Ok((by_user, count));
            }
        }
    }
}

impl Draft<'_> {
    /// The board whose next incarnation this is. `None` if that rebuild has ended or was replaced.
    fn board_in_rebuild(&mut self, next: Seq) -> Result<Option<Arc<Board>>> {
        let next = self.board_for_upkeep(next)?.filter(|next| next.is_being_built());
        Ok(next.and_then(|next| self.find_board(&next.id)))
    }

    pub(super) async fn rebuild_at_once(
        &mut self,
        sql: &Sql<'_>,
        board: Arc<Board>,
        histories: BTreeMap<String, Vec<Event>>,
    ) -> Result<Arc<Board>> {
        self.add_next_incarnation(&board);
        self.gather_for_replay(sql, &board, &Vec::from_iter(histories.keys().map(String::as_str))).await?;
        for (user_id, events) in histories {
            self.rebuild_user(sql, &board, &user_id, events).await?;
        }
        self.switch_to_next(&board)
    }

    fn switch_to_next(&mut self, old: &Arc<Board>) -> Result<Arc<Board>> {
        let (next, seq) = (old.next.as_ref().expect("only a rebuild ends in a switch"), self.next_seq());
        let former = Some(old.incarnation());
        let lineage = Lineage { next: None, former, rebuilt: seq, edited: seq, ..next.lineage };
        let board = Board::new(old.id.clone(), lineage, old.settings.with_rules(next, seq))?;
        self.end_incarnation(old);
        self.writes
            .schedule_at(&Job::PurgeBoard { board: old.incarnation() }, self.now + KEEP_REPLACED_ENTRIES);
        self.save_board(board, self.pruned(old))
    }
}

struct RebuildUsers {
    board: Arc<Board>,
    next: Seq,
    histories: Histories,
}

impl Operation for RebuildUsers {
    /// How many events the board has had since the histories were read.
    type Output = usize;
    const KIND: Kind = Kind::Alone;

    fn board(&self) -> Option<&str> {
        Some(&self.board.id)
    }

    fn lanes(&self, _: &Catalog) -> Lanes {
        self.board.lane().into()
    }

    /// At least as much as a batch that goes to the bulk threads.
    fn weight(&self) -> usize {
        limits::LIST / 2
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs
            .whole_boards
            .extend(self.histories.by_user.keys().map(|id| (id.as_str(), self.board.id.as_str())));
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<usize> {
        let Some(board) = draft.board_in_rebuild(self.next)? else { return Ok(0) };
        let (mut by_user, new_events) = self.histories.up_to_date(sql, &board).await?;

        // An erasure leaves no event, and the id may be someone else's by now. They have no entries, or new events.
        let may_be_another = |(user_id, events): &(&String, &mut Vec<Event>)| {
            events.last().is_some_and(|last| {
                last.id > self.histories.complete_through || draft.entries_on(user_id, &board).is_empty()
            })
        };
        let doubtful = Vec::from_iter(by_user.iter_mut().filter(may_be_another));
        let first_events = Vec::from_iter(doubtful.iter().map(|(_, events)| events[0].id));
        let still_stored = sql.stored_event_ids(board.generation(), &first_events).await?;
        for (user_id, events) in
            doubtful.into_iter().filter(|(_, events)| !still_stored.contains(&events[0].id))
        {
            *events = read_history(sql, board.generation(), user_id, 0, MAX_REBUILT_HISTORY).await?;
        }
        for (user_id, events) in by_user {
            draft.rebuild_user(sql, &board, &user_id, events).await?;
        }
        Ok(new_events)
    }
}

struct EndRebuild {
    next: Seq,
    error: Option<String>,
}

impl Operation for EndRebuild {
    type Output = ();
    const KIND: Kind = Kind::Upkeep;

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        lanes_of(catalog, [self.next]) | Lane::CATALOG
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.incarnations.insert(self.next);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<()> {
        let Some(board) = draft.board_in_rebuild(self.next)? else { return Ok(()) };
        // A write may just have broken the new rules.
        let stored = sql.rebuild_progress(self.next).await?.and_then(|progress| progress.error);
        let Some(error) = self.error.clone().or(stored) else {
            board.require_settled(draft.now)?;
            return draft.switch_to_next(&board).map(drop);
        };

        let lineage = Lineage { next: None, edited: draft.next_seq(), ..board.lineage };
        let settings = Settings { rebuild: Some(Rebuild::Failed(error)), ..board.settings.clone() };
        let as_it_was = Board::new(board.id.clone(), lineage, settings)?;
        board.next.iter().for_each(|next| draft.retire(next));
        draft.save_board(as_it_was, draft.pruned(&board)).map(drop)
    }
}

impl Writer {
    /// Says how many events the board has had since the histories were read.
    pub async fn rebuild_users(&self, board: Arc<Board>, next: Seq, histories: Histories) -> Result<usize> {
        self.submit(RebuildUsers { board, next, histories }).await
    }

    /// Switches the board to this incarnation or, with an error, gives that up.
    pub async fn end_rebuild(&self, next: Seq, error: Option<String>) -> Result<()> {
        self.submit(EndRebuild { next, error }).await
    }
}
