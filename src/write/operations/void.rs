//! Undoing writes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error, require};
use crate::model::limits::{self, at_most, check_id};
use crate::model::scoring::event::{Event, EventKind, Recorded, parse_event_id};
use crate::model::scoring::replay::MAX_HISTORY;
use crate::model::user::User;
use crate::store::{RefKey, Sql, Store};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs, read_history};
use crate::write::operation::{Kind, Operation};

/// Bounds the memory of one voiding. The histories beyond it are read in the transaction, one at a time.
const READ_AHEAD_AT_MOST: usize = 4 * MAX_HISTORY;

/// Users' events, oldest first, as they were before the lane was taken. Only newer ones are read under its lock.
#[derive(Default)]
struct ReadAhead {
    generation: Seq,
    histories: BTreeMap<String, Vec<Event>>,
}

struct VoidEvents {
    caller: Arc<Caller>,
    board: String,
    ids: Vec<Seq>,
    refs: Vec<String>,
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
            .max(self.ids.len() + self.refs.len())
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
        draft.return_attempts(sql, &board, standing.values().map(|target| &target.event).collect()).await?;
        let names = standing.values().filter_map(|target| target.event.reference.clone());
        let keys: Vec<_> = names.map(|name| (board.generation(), name)).collect();
        let mut named_writes = BTreeMap::from_iter(sql.named_writes(keys.iter()).await?);
        for Recorded { user, event, .. } in standing.values() {
            let id = draft.next_seq();
            let undone = event.write().and_then(|write| board.restate(write).ok());
            let voiding = draft.new_voiding(id, &board, &user.id, (event.id, event.at), undone)?;
            let (token_id, reference) = (self.caller.token_id(), event.reference.clone());
            draft.record(&board, Event { token_id, reference, ..voiding });
            // An event that stands is the last write under its ref.
            let key = event.reference.clone().map(|name| (board.generation(), name));
            if let Some((key, named)) = key.and_then(|key| named_writes.remove_entry(&key)) {
                draft.set_named_write(key, named.voided_by(id));
            }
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
    /// The events in the order of `ids` and then of `refs`. Their users' entries on the board are read into the draft.
    async fn find_targets(
        &self,
        draft: &mut Draft<'_>,
        sql: &Sql<'_>,
        board: &Arc<Board>,
    ) -> Result<Vec<Recorded>> {
        let pruned = draft.pruned(board).through;
        let ids = event_ids(sql, board, &self.ids, &self.refs).await?;
        let found = sql.events_by_id(board.generation(), &ids).await?;
        let found: BTreeMap<_, _> =
            found.into_iter().filter(|event| event.id > pruned).map(|event| (event.id, event)).collect();
        let user_ids = Vec::from_iter(found.values().map(|event| event.user_id.as_str()));
        draft.gather_for_replay(sql, board, &user_ids).await?;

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
        ids.iter().map(target).collect()
    }

    async fn replay(
        &self,
        draft: &mut Draft<'_>,
        sql: &Sql<'_>,
        board: &Board,
        user: &User,
        voided: &HashSet<Seq>,
    ) -> Result<()> {
        let generation = board.generation();
        let earlier =
            self.read_ahead.histories.get(&user.id).filter(|_| self.read_ahead.generation == generation);
        let mut events = earlier.cloned().unwrap_or_default();
        let last_read = events.last().map_or(0, |event| event.id);
        events.extend(read_history(sql, generation, &user.id, last_read, MAX_HISTORY).await?);

        let past = draft.past(sql, board, &user.id, events, MAX_HISTORY).await?;
        let replayed =
            draft.history(board, user, &past).without(voided, &draft.entries_on(&user.id, board))?;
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
        refs: Vec<String>,
    ) -> Result<Vec<Recorded>> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        at_most("The number of ids and refs", ids.len() + refs.len(), limits::LIST)?;
        refs.iter().try_for_each(|name| check_id("A ref", name))?;
        let ids: Vec<_> = ids.iter().map(|id| parse_event_id(id)).collect::<Result<_>>()?;
        let read_ahead = match self.catalog.board(&board) {
            Some(known) => {
                let reading = read_ahead(self.store.clone(), known.board.clone(), ids.clone(), refs.clone());
                self.tasks.in_bulk(reading).await.map_err(Error::internal)??
            }
            None => ReadAhead::default(),
        };
        self.submit(VoidEvents { caller: caller.clone(), board, ids, refs, read_ahead }).await
    }
}

/// These ids, followed by that of the last write under each ref.
async fn event_ids(sql: &Sql<'_>, board: &Board, ids: &[Seq], refs: &[String]) -> Result<Vec<Seq>> {
    let keys: Vec<_> = refs.iter().map(|name| (board.generation(), name.clone())).collect();
    let found = BTreeMap::from_iter(sql.named_writes(keys.iter()).await?);
    let last_write = |key: &RefKey| match found.get(key) {
        Some(named) => Ok(named.seq),
        None => Err(error!(NotFound, "The board {:?} has no write with the ref {:?}.", board.id, key.1)),
    };
    ids.iter().copied().map(Ok).chain(keys.iter().map(last_write)).collect()
}

async fn read_ahead(
    store: Arc<Store>,
    board: Arc<Board>,
    ids: Vec<Seq>,
    refs: Vec<String>,
) -> Result<ReadAhead> {
    let (sql, generation) = (store.reads(), board.generation());
    // This node's copy of the board may be out of date, so an unknown ref is left for the transaction to refuse.
    let ids = event_ids(&sql, &board, &ids, &refs).await.unwrap_or(ids);
    let targets = sql.events_by_id(generation, &ids).await?.into_iter().filter(|event| !event.voided);
    let user_ids: BTreeSet<_> = targets.map(|event| event.user_id).collect();
    let (mut histories, mut count) = (BTreeMap::new(), 0);
    for user_id in user_ids {
        let events = read_history(&sql, generation, &user_id, 0, MAX_HISTORY).await?;
        count += events.len();
        histories.insert(user_id, events);
        if count >= READ_AHEAD_AT_MOST {
            break;
        }
    }
    Ok(ReadAhead { generation, histories })
}
