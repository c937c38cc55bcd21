//! Undoing writes.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{Draft, Needs, Operation};
use crate::engine::{Caller, Engine, Recorded};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::board::Board;
use crate::model::entry::Slot;
use crate::model::error::{Result, error, require};
use crate::model::event::{Event, EventKind, parse_event_id};
use crate::model::limits::{self, at_most, check_id};
use crate::model::replay::{History, MAX_HISTORY};
use crate::model::user::User;
use crate::store::{EventRange, Sql};

struct VoidEvents {
    caller: Arc<Caller>,
    board: String,
    ids: Vec<Seq>,
}

impl Operation for VoidEvents {
    type Output = Vec<Recorded>;
    const ALONE: bool = true;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(&self.board);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Vec<Recorded>> {
        let board = draft.board(&self.board)?;
        let pruned = draft.boards[&board.incarnation()].stored.pruned;
        let found = sql.events_by_id(board.incarnation(), &self.ids).await?;
        let found: BTreeMap<_, _> = found.into_iter().map(|event| (event.id, event)).collect();
        let whole_users = found.values().map(|event| event.user_id.as_str()).collect();
        draft.gather(sql, Needs { whole_users, ..Needs::default() }).await?;

        let mut targets = Vec::new();
        for id in &self.ids {
            let event = found.get(id).and_then(|event| {
                Some((event, draft.find_user(&event.user_id).filter(|user| user.created <= *id)?))
            });
            let dropped = if *id <= pruned { " keepEvents or a clearing may have dropped it." } else { "" };
            let (event, user) = event
                .ok_or_else(|| error!(NotFound, "The board {:?} has no event {id}.{dropped}", board.id))?;
            require!(
                event.kind != EventKind::Void,
                BadUserInput,
                "The event {id} is itself a voiding. Make the write again instead."
            );
            targets.push(Recorded { board: board.clone(), user, event: event.clone() });
        }

        let standing: BTreeMap<_, _> = targets
            .iter()
            .filter(|target| !target.event.voided)
            .map(|target| (target.event.id, target))
            .collect();
        let mut users = BTreeMap::<&str, HashSet<Seq>>::new();
        standing.iter().for_each(|(id, target)| _ = users.entry(&target.user.id).or_default().insert(*id));
        for (user_id, voided) in &users {
            draft.replay(sql, &board, &*draft.user(user_id)?, voided, pruned).await?;
        }
        for Recorded { user, event, .. } in standing.into_values() {
            let first_window = draft.entry(&user.id, Slot::at(&board, 0, event.at)?);
            let score = first_window.and_then(|entry| entry.shown(&board, 0, draft.now)?.try_into().ok());
            let id = draft.next_seq();
            let voiding =
                draft.new_event(id, EventKind::Void, &board, &user.id, self.caller.token_id().as_ref());
            draft.record(Event {
                value: event.value,
                tiebreaks: event.tiebreaks.clone(),
                score,
                voids: Some(event.id),
                ..voiding
            });
        }

        draft.touch(board.incarnation());
        for (user_id, voided) in users {
            draft.writes.cancel_expiries(user_id, board.incarnation());
            voided
                .iter()
                .for_each(|id| draft.writes.replace_event(Event { voided: true, ..found[id].clone() }));
        }
        targets.iter_mut().for_each(|target| target.event.voided = true);
        Ok(targets)
    }
}

impl Draft<'_> {
    async fn replay(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user: &User,
        voided: &HashSet<Seq>,
        pruned: Seq,
    ) -> Result<()> {
        let (user_id, after) = (Some(user.id.as_str()), user.created);
        let range =
            EventRange { board: board.incarnation(), user_id, after, before: Seq::MAX, newest_first: true };
        let mut events = sql.events(range, MAX_HISTORY).await?;
        let unread_through = events.get(MAX_HISTORY - 1).map(|oldest| oldest.id - 1);
        events.reverse();
        let history = History { board, user, events: &events, pruned, unread_through };
        let entries =
            self.entries(&user.id).into_iter().map(|(slot, entry)| (slot, (*entry).clone())).collect();
        let replayed = history.without(voided, &entries, self.now)?;
        replayed
            .entries
            .into_iter()
            .for_each(|(slot, entry)| self.set_entry(user, slot, entry.map(Arc::new)));
        self.expiries.extend(replayed.expiries);
        Ok(())
    }
}

impl Engine {
    pub async fn void_events(
        &self,
        caller: &Arc<Caller>,
        board: String,
        ids: &[String],
    ) -> Result<Vec<Recorded>> {
        self.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        at_most("The number of ids", ids.len(), limits::LIST)?;
        let ids = ids.iter().map(|id| parse_event_id(id)).collect::<Result<_>>()?;
        self.queue.submit(VoidEvents { caller: caller.clone(), board, ids }).await
    }
}
