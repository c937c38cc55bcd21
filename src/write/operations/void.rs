//! Undoing writes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error, require};
use crate::model::limits::{self, at_most, check_id};
use crate::model::scoring::entry::Slot;
use crate::model::scoring::event::{Event, EventKind, Recorded, parse_event_id};
use crate::model::scoring::replay::{History, MAX_HISTORY};
use crate::model::user::User;
use crate::store::{Sql, Store};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs, read_history};
use crate::write::operation::{Kind, Operation};

/// Bounds the memory of one voiding. The histories beyond it are read in the transaction, one at a time.
const READ_AHEAD_AT_MOST: usize = 4 * MAX_HISTORY;

/// Users' events, oldest first, as they were before the lane was taken. Only newer ones are read under its lock.
#[derive(Default)]
struct ReadAhead {
    incarnation: Seq,
    histories: BTreeMap<String, Vec<Event>>,
}

struct VoidEvents {
    caller: Arc<Caller>,
    board: String,
    ids: Vec<Seq>,
    read_ahead: ReadAhead,
}

impl Operation for VoidEvents {
    type Output = Vec<Recorded>;
    const KIND: Kind = Kind::Alone;

    fn board(&self) -> Option<&str> {
        Some(&self.board)
    }

    /// Replaying an event costs about a fiftieth of writing one.
    fn weight(&self) -> usize {
        (self.read_ahead.histories.values().map(Vec::len).sum::<usize>() / 50)
            .max(self.ids.len())
            .min(limits::LIST)
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(&self.board);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Vec<Recorded>> {
        let board = draft.board(&self.board)?;
        let mut targets = self.find_targets(draft, sql, &board).await?;

        let standing: BTreeMap<_, _> = targets
            .iter()
            .filter(|target| !target.event.voided)
            .map(|target| (target.event.id, target))
            .collect();
        let mut by_user = BTreeMap::<&str, HashSet<Seq>>::new();
        for (id, target) in &standing {
            by_user.entry(&target.user.id).or_default().insert(*id);
        }
        for (user_id, voided) in &by_user {
            self.replay(draft, sql, &board, &*draft.user(user_id)?, voided).await?;
        }
        for Recorded { user, event, .. } in standing.values() {
            let first_window = draft.entry(&user.id, Slot::at(&board, 0, event.at)?);
            let score = first_window.and_then(|entry| entry.shown(&board, 0, draft.now)?.try_into().ok());
            let id = draft.next_seq();
            let voiding = draft.new_event(id, EventKind::Void, &board, &user.id, self.caller.token_id());
            draft.record(Event {
                value: event.value,
                tiebreaks: event.tiebreaks.clone(),
                score,
                voids: Some(event.id),
                ..voiding
            });
        }

        draft.touch(board.incarnation());
        by_user.keys().for_each(|user_id| draft.writes.cancel_expiries(user_id, board.incarnation()));
        standing
            .values()
            .for_each(|target| draft.writes.replace_event(Event { voided: true, ..target.event.clone() }));
        targets.iter_mut().for_each(|target| target.event.voided = true);
        Ok(targets)
    }
}

impl VoidEvents {
    /// The events in the order of `ids`. Their users' entries on the board are read into the draft.
    async fn find_targets(
        &self,
        draft: &mut Draft<'_>,
        sql: &Sql<'_>,
        board: &Arc<Board>,
    ) -> Result<Vec<Recorded>> {
        let pruned = draft.pruned(board);
        let found = sql.events_by_id(board.incarnation(), &self.ids).await?;
        let found: BTreeMap<_, _> =
            found.into_iter().filter(|event| event.id > pruned).map(|event| (event.id, event)).collect();
        let mut needs = Needs::default();
        needs.whole_boards.extend(found.values().map(|event| (event.user_id.as_str(), board.id.as_str())));
        draft.gather(sql, needs).await?;

        let target = |id: &Seq| {
            let event = found.get(id).and_then(|event| Some((event, draft.find_user(&event.user_id)?)));
            let dropped = if *id <= pruned { " keepEvents or a clearing may have dropped it." } else { "" };
            let (event, user) = event
                .ok_or_else(|| error!(NotFound, "The board {:?} has no event {id}.{dropped}", board.id))?;
            require!(
                event.kind != EventKind::Void,
                BadUserInput,
                "The event {id} is itself a voiding. Make the write again instead."
            );
            Ok(Recorded { board: board.clone(), user, event: event.clone(), undone: None })
        };
        self.ids.iter().map(target).collect()
    }

    async fn replay(
        &self,
        draft: &mut Draft<'_>,
        sql: &Sql<'_>,
        board: &Board,
        user: &User,
        voided: &HashSet<Seq>,
    ) -> Result<()> {
        let (incarnation, pruned) = (board.incarnation(), draft.pruned(board));
        let earlier =
            self.read_ahead.histories.get(&user.id).filter(|_| self.read_ahead.incarnation == incarnation);
        let mut events = earlier.cloned().unwrap_or_default();
        events.extend(
            read_history(sql, incarnation, &user.id, events.last().map_or(0, |event| event.id)).await?,
        );
        // One that was read ahead may have been voided since.
        let voided_since: HashSet<Seq> = events.iter().filter_map(|event| event.voids).collect();
        events.iter_mut().for_each(|event| event.voided |= voided_since.contains(&event.id));

        let history = History::new(board, user, &events, pruned, draft.now);
        let entries =
            draft.entries(&user.id).into_iter().map(|(slot, entry)| (slot, (*entry).clone())).collect();
        let replayed = history.without(voided, &entries)?;
        replayed
            .entries
            .into_iter()
            .for_each(|(slot, entry)| draft.set_entry(user, slot, entry.map(Arc::new)));
        draft.add_expiries(replayed.expiries);
        Ok(())
    }
}

impl Writer {
    pub async fn void_events(
        &self,
        caller: &Arc<Caller>,
        board: String,
        ids: &[String],
    ) -> Result<Vec<Recorded>> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        at_most("The number of ids", ids.len(), limits::LIST)?;
        let ids: Vec<_> = ids.iter().map(|id| parse_event_id(id)).collect::<Result<_>>()?;
        let read_ahead = match self.catalog.board(&board) {
            Some(known) => {
                let reading = read_ahead(self.store.clone(), known.board.incarnation(), ids.clone());
                self.tasks.in_bulk(reading).await.map_err(Error::internal)??
            }
            None => ReadAhead::default(),
        };
        self.submit(VoidEvents { caller: caller.clone(), board, ids, read_ahead }).await
    }
}

async fn read_ahead(store: Arc<Store>, incarnation: Seq, ids: Vec<Seq>) -> Result<ReadAhead> {
    let sql = store.reads();
    let targets = sql.events_by_id(incarnation, &ids).await?.into_iter().filter(|event| !event.voided);
    let user_ids: BTreeSet<_> = targets.map(|event| event.user_id).collect();
    let (mut histories, mut count) = (BTreeMap::new(), 0);
    for user_id in user_ids {
        let events = read_history(&sql, incarnation, &user_id, 0).await?;
        count += events.len();
        histories.insert(user_id, events);
        if count >= READ_AHEAD_AT_MOST {
            break;
        }
    }
    Ok(ReadAhead { incarnation, histories })
}
