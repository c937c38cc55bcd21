//! Events, their appointments to leave rolling windows, and idempotency keys.

use foldhash::HashSet;
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, Value};

use super::entities::{events, expiries, receipts};
use super::{Sql, Writes, from_json, from_optional_json, list_to_json, to_json};
use crate::model::Seq;
use crate::model::error::{Error, Result};
use crate::model::scoring::change::Outcome;
use crate::model::scoring::entry::Expiry;
use crate::model::scoring::event::{Event, EventKind};
use crate::model::time::{DAY, Micros, Time};

/// How long an idempotency key is remembered.
pub const KEEP_RECEIPTS: Micros = 7 * DAY;

pub(super) const EXPIRY_KEY: [expiries::Column; 4] =
    [expiries::Column::UserId, expiries::Column::Board, expiries::Column::Event, expiries::Column::WindowNo];

/// A kind is stored as its position here.
const KINDS: [EventKind; 5] =
    [EventKind::Increment, EventKind::Set, EventKind::Best, EventKind::Remove, EventKind::Void];

/// The events of a board's generation with `after < id < before`.
#[derive(Clone, Copy)]
pub struct EventRange<'a> {
    pub board: Seq,
    pub user_id: Option<&'a str>,
    pub after: Seq,
    pub before: Seq,
    pub newest_first: bool,
    /// Only those with these ids.
    pub among: Option<&'a [Seq]>,
}

impl EventRange<'_> {
    /// All that come after an id, oldest first.
    pub fn after(board: Seq, after: Seq) -> Self {
        Self { board, user_id: None, after, before: Seq::MAX, newest_first: false, among: None }
    }
}

#[derive(Clone)]
pub struct Receipt {
    pub request: String,
    pub outcomes: Vec<Outcome>,
    pub recorded_at: Time,
}

fn expiry(row: expiries::Model) -> Result<Expiry> {
    Ok(Expiry {
        tiebreaks: from_optional_json(row.tiebreaks.as_deref())?,
        board: row.board,
        user_id: row.user_id,
        event: row.event,
        window: row.window_no as u8,
        due: row.due,
        value: row.amount,
        shares: from_optional_json(row.shares.as_deref())?,
    })
}

pub(super) fn receipt(row: receipts::Model) -> Result<(String, Receipt)> {
    let outcomes = from_json(&row.outcomes)?;
    Ok((row.id, Receipt { request: row.request, outcomes, recorded_at: row.recorded_at }))
}

fn expiry_key(expiry: &Expiry) -> Vec<Value> {
    vec![(&expiry.user_id).into(), expiry.board.into(), expiry.event.into(), i16::from(expiry.window).into()]
}

fn event(row: events::Model) -> Result<Event> {
    Ok(Event {
        id: row.id,
        board: row.board,
        user_id: row.user_id,
        kind: *KINDS.get(row.kind as usize).ok_or_else(|| Error::internal("unknown kind of event"))?,
        value: row.amount,
        tiebreaks: from_optional_json(row.tiebreaks.as_deref())?,
        score: row.score,
        metadata: row.metadata,
        at: row.happened_at,
        recorded_at: row.recorded_at,
        token_id: row.token_id,
        voids: row.voids,
        voided: row.voided,
        removed: from_optional_json(row.removed.as_deref())?,
        reference: row.reference,
        attribution: from_optional_json(row.attribution.as_deref())?,
    })
}

fn stored_kind(kind: EventKind) -> i16 {
    KINDS.iter().take_while(|each| **each != kind).count() as i16
}

fn event_row(event: Event) -> events::Model {
    events::Model {
        board: event.board,
        id: event.id,
        user_id: event.user_id,
        kind: stored_kind(event.kind),
        amount: event.value,
        tiebreaks: list_to_json(&event.tiebreaks),
        score: event.score,
        metadata: event.metadata,
        happened_at: event.at,
        recorded_at: event.recorded_at,
        token_id: event.token_id,
        voids: event.voids,
        voided: event.voided,
        removed: event.removed.as_ref().map(to_json),
        reference: event.reference,
        attribution: (!event.attribution.is_empty()).then(|| to_json(&event.attribution)),
    }
}

impl Sql<'_> {
    pub async fn events(&self, range: EventRange<'_>, limit: usize) -> Result<Vec<Event>> {
        let mut select = events::Entity::find()
            .filter(events::Column::Board.eq(range.board))
            .filter(events::Column::Id.gt(range.after))
            .filter(events::Column::Id.lt(range.before))
            .order_by(events::Column::Id, if range.newest_first { Order::Desc } else { Order::Asc });
        if let Some(user_id) = range.user_id {
            select = select.filter(events::Column::UserId.eq(user_id));
        }
        if let Some(ids) = range.among {
            select = select.filter(events::Column::Id.is_in(ids.iter().copied()));
        }
        self.all(select.limit(limit as u64)).await?.into_iter().map(event).collect()
    }

    /// The id of a board's newest event, if it has any.
    pub async fn last_event(&self, board: Seq) -> Result<Option<Seq>> {
        let newest = EventRange { newest_first: true, ..EventRange::after(board, 0) };
        Ok(self.events(newest, 1).await?.pop().map(|event| event.id))
    }

    /// The id of a user's last removal that stands.
    pub async fn last_removal(&self, board: Seq, user_id: &str) -> Result<Option<Seq>> {
        let removals = events::Entity::find()
            .filter(events::Column::UserId.eq(user_id))
            .filter(events::Column::Board.eq(board))
            .filter(events::Column::Kind.eq(stored_kind(EventKind::Remove)))
            .filter(events::Column::Voided.eq(false));
        Ok(self.first(removals.order_by_desc(events::Column::Id)).await?.map(|row| row.id))
    }

    /// Up to `limit` events of each user, in any order.
    pub async fn last_events_of(&self, board: Seq, user_ids: &[&str], limit: usize) -> Result<Vec<Event>> {
        let keys = user_ids.iter().map(|id| vec![(*id).into(), board.into()]).collect();
        let by = [events::Column::UserId, events::Column::Board];
        self.find_last::<events::Entity>(&by, keys, &[events::Column::Id], limit)
            .await?
            .into_iter()
            .map(event)
            .collect()
    }

    pub async fn events_by_id(&self, board: Seq, ids: &[Seq]) -> Result<Vec<Event>> {
        let keys = ids.iter().map(|id| vec![board.into(), (*id).into()]).collect();
        self.find::<events::Entity>(&[events::Column::Board, events::Column::Id], keys)
            .await?
            .into_iter()
            .map(event)
            .collect()
    }

    /// Those of these that the ledger has.
    pub async fn stored_event_ids(&self, board: Seq, ids: &[Seq]) -> Result<HashSet<Seq>> {
        Ok(self.events_by_id(board, ids).await?.into_iter().map(|event| event.id).collect())
    }

    /// The oldest of the increments that no longer count in their rolling windows.
    pub async fn due_expiries(&self, now: Time, limit: usize) -> Result<Vec<Expiry>> {
        let due = expiries::Entity::find()
            .filter(expiries::Column::Due.lt(now))
            .order_by_asc(expiries::Column::Due);
        self.all(due.limit(limit as u64)).await?.into_iter().map(expiry).collect()
    }

    /// Those of these that have yet to be subtracted.
    pub async fn remaining_expiries(&self, among: &[Expiry]) -> Result<Vec<Expiry>> {
        let keys = among.iter().map(expiry_key).collect();
        self.find::<expiries::Entity>(&EXPIRY_KEY, keys).await?.into_iter().map(expiry).collect()
    }

    /// Also those that are too old to count, and have yet to be deleted.
    pub async fn receipts(&self, ids: impl Iterator<Item = &str>) -> Result<Vec<(String, Receipt)>> {
        let keys = ids.map(|id| vec![id.into()]).collect();
        self.find::<receipts::Entity>(&[receipts::Column::Id], keys).await?.into_iter().map(receipt).collect()
    }
}

impl Writes {
    pub fn append_event(&mut self, event: Event) {
        self.events.push(event_row(event));
    }

    pub fn replace_event(&mut self, event: Event) {
        self.replaced_events.push(event_row(event));
    }

    pub fn delete_event(&mut self, event: &Event) {
        self.deleted.events.push(vec![event.board.into(), event.id.into()]);
    }

    pub fn add_expiry(&mut self, expiry: Expiry) {
        self.expiries.push(expiries::Model {
            tiebreaks: list_to_json(&expiry.tiebreaks),
            shares: list_to_json(&expiry.shares),
            user_id: expiry.user_id,
            board: expiry.board,
            event: expiry.event,
            window_no: expiry.window.into(),
            due: expiry.due,
            amount: expiry.value,
        });
    }

    /// Cancels those that are stored, and those added so far.
    pub fn cancel_expiries(&mut self, user_id: &str, board: Seq) {
        self.expiries.retain(|row| row.board != board || row.user_id != user_id);
        self.deleted.users_expiries.push(vec![user_id.into(), board.into()]);
    }

    /// The same for one of them.
    pub fn cancel_expiry(&mut self, expiry: &Expiry) {
        self.expiries.retain(|row| {
            (row.board, row.event, row.window_no) != (expiry.board, expiry.event, expiry.window.into())
        });
        self.delete_expiry(expiry);
    }

    pub fn delete_expiry(&mut self, expiry: &Expiry) {
        self.deleted.expiries.push(expiry_key(expiry));
    }

    pub fn add_receipt(&mut self, id: String, receipt: &Receipt) {
        let (request, recorded_at) = (receipt.request.clone(), receipt.recorded_at);
        self.receipts.push(receipts::Model {
            id,
            request,
            outcomes: to_json(&receipt.outcomes),
            recorded_at,
        });
    }

    pub fn delete_receipt(&mut self, id: &str) {
        self.deleted.receipts.push(vec![id.into()]);
    }
}
