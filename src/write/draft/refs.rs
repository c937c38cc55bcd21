//! Replacing the earlier write under a ref.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::gather::Score;
use super::{Draft, Undo};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Result, error};
use crate::model::scoring::change::{Change, Write};
use crate::model::scoring::entry::{Entry, Expiry, Slot};
use crate::model::scoring::event::Event;
use crate::model::scoring::late::{self, Placement};
use crate::model::scoring::named::NamedWrite;
use crate::model::scoring::replay::MAX_HISTORY;
use crate::model::scoring::segments::{Attribution, Origin, Timeline};
use crate::model::user::User;
use crate::model::user::attributes::Attributes;
use crate::store::{RefKey, Sql};

/// Most often these few of a user's events show which write an entry's place passes to.
const RECENT_EVENTS: usize = 50;

#[derive(Default)]
pub(super) struct Refs {
    stored: HashMap<RefKey, NamedWrite>,
    pub edited: HashMap<RefKey, NamedWrite>,
    /// The events of the stored ones, by board and id, as far as the ledger has them.
    events: HashMap<(Seq, Seq), Event>,
}

/// The write that a change is to replace.
pub(super) struct Earlier {
    pub named: NamedWrite,
    pub owner: Arc<User>,
    /// Under the board's present rules. They may refuse one that a removal has cancelled.
    pub write: Result<Write>,
    /// The attributes that it counted under, where a new write of its time would find others.
    attributes: Attributes,
    /// The id for the event that voids it. In the ledger, that comes just before its replacement.
    pub voiding: Seq,
}

impl Earlier {
    pub fn is_repeated_by(&self, user: &User, write: &Write) -> bool {
        self.write.as_ref().is_ok_and(|own| self.named.is_repeated_by(own, &user.id, write))
    }

    /// A replacement of the same user and time stays in its segments, unless it is dated and names others.
    pub fn pass_on(&self, attribution: &mut Attribution, change: &Change, write: &Write) {
        if self.owner.id == change.user_id && self.named.at == write.at {
            let named =
                change.user.iter().filter(|_| change.at.is_some()).flat_map(|patch| &patch.attributes);
            let unnamed =
                self.attributes.iter().filter(|(name, _)| named.clone().all(|(own, _)| own != *name));
            attribution.attributes.extend(unnamed.map(|(name, values)| (name.clone(), values.clone())));
        }
    }
}

impl Draft<'_> {
    /// Reads what these writes' refs hold. Gives the further entries that replacing those would touch.
    pub(super) async fn gather_refs(
        &mut self,
        sql: &Sql<'_>,
        scores: &[(&str, Score<'_>)],
    ) -> Result<HashSet<(String, Slot)>> {
        let mut by_ref: HashMap<RefKey, Vec<&Score>> = HashMap::default();
        for (name, score) in scores {
            if let Some(board) = self.find_board(score.board) {
                by_ref.entry((board.generation(), name.to_string())).or_default().push(score);
            }
        }
        self.refs.stored.extend(sql.named_writes(by_ref.keys()).await?);

        let mut slots = HashSet::default();
        let mut event_ids: HashMap<Seq, Vec<Seq>> = HashMap::default();
        for (key, scores) in &by_ref {
            let Some(board) = &self.find_board(scores[0].board) else { continue };
            let stored = self.refs.stored.get(key).filter(|named| !named.voided);
            // A write without a time keeps that of the one before it, which may be in this batch too.
            let times = scores.iter().filter_map(|score| score.at).chain(stored.map(|named| named.at));
            let times: HashSet<_> = times.collect();
            let undated =
                scores.iter().filter(|score| score.at.is_none()).map(|score| (score.user_id, score.stage));
            for (user_id, stage) in HashSet::from_iter(undated) {
                let own = times.iter().flat_map(|at| self.slots_at(board, Some(*at), stage));
                slots.extend(own.map(|slot| (user_id.to_owned(), slot)));
            }
            if let Some(named) = stored {
                let own =
                    self.slots_at(board, Some(named.at), named.attribution.stage.as_deref()).into_iter();
                slots.extend(own.map(|slot| (named.user_id.clone(), slot)));
                if named.seq > self.pruned(board).through {
                    event_ids.entry(key.0).or_default().push(named.seq);
                }
            }
        }
        for (board, ids) in event_ids {
            let events = sql.events_by_id(board, &ids).await?;
            self.refs.events.extend(events.into_iter().map(|event| ((board, event.id), event)));
        }
        let others: HashSet<_> =
            slots.iter().map(|(id, _)| id.as_str()).filter(|id| !self.accounts.contains_key(*id)).collect();
        let found = sql.stored_users(others.iter().copied()).await?;
        self.add_users(others, found);

        let moved = self.refs.stored.values().filter(|named| {
            self.accounts
                .get(&named.user_id)
                .is_some_and(|owner| owner.lacks_moves_after(named.at, named.seq))
        });
        let moved: HashSet<_> = moved.map(|named| named.user_id.clone()).collect();
        self.read_moves(sql, moved.iter().map(String::as_str).collect()).await?;
        Ok(slots)
    }

    pub(super) fn named_write(&self, key: &RefKey) -> Option<&NamedWrite> {
        self.refs.edited.get(key).or_else(|| self.refs.stored.get(key))
    }

    /// The write that counts under this change's ref, if there is one.
    pub(super) async fn earlier_write(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        name: &str,
    ) -> Result<Option<Earlier>> {
        let named = self.named_write(&(board.generation(), name.to_owned())).filter(|named| !named.voided);
        let Some((named, owner)) =
            named.and_then(|named| Some((named.clone(), self.find_user(&named.user_id)?)))
        else {
            return Ok(None);
        };
        let origin =
            Origin { seq: named.seq, at: named.at, recorded_at: self.now, attribution: &named.attribution };
        let moves = self.moves_after(sql, &owner.id, named.at, named.seq).await?;
        let timeline = Timeline { present: &owner.attributes, moves: &moves };
        let (shares, attributes) = (timeline.shares(board, origin), timeline.peculiar_to(origin));
        let write = board.restate(Write { shares, ..named.write() });
        Ok(Some(Earlier { named, owner, write, attributes, voiding: self.next_seq() }))
    }

    pub fn set_named_write(&mut self, key: RefKey, named: NamedWrite) {
        let before = self.refs.edited.insert(key.clone(), named);
        self.tentative.undo.push(Undo::Ref(key, before));
    }

    /// Takes a write out of its user's entries, and gives the event that says so.
    pub(super) async fn take_back(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        earlier: &Earlier,
    ) -> Result<Event> {
        let Earlier { named, owner, write, voiding, .. } = earlier;
        let counted_in = write.as_ref().cloned().unwrap_or_else(|_| named.write());
        for slot in Slot::of_write(board, &counted_in, self.now)? {
            // An entry that is younger than the write began after a removal.
            if let Some(entry) = self.entry(&owner.id, slot).filter(|entry| entry.since <= named.seq) {
                let write = write.as_ref().map_err(Clone::clone)?;
                let rest = self.entry_without(sql, board, owner, slot, &entry, write).await?;
                self.set_result(sql, board, owner, slot, rest).await?;
                self.tentative.cancelled_expiries.extend(Expiry::of(board, slot, &owner.id, write));
            }
        }
        self.tentative.voided.push((board.generation(), named.seq));
        self.new_voiding(*voiding, board, &owner.id, (named.seq, named.at), write.clone().ok())
    }

    async fn entry_without(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user: &User,
        slot: Slot,
        entry: &Entry,
        write: &Write,
    ) -> Result<Option<Entry>> {
        let mut placement = late::take_back(board, slot.window, entry, write)?;
        let rest = placement.entry().cloned();
        for most_events in [RECENT_EVENTS, MAX_HISTORY] {
            if !matches!(placement, Placement::Certain(_)) {
                let past = self.read_past(sql, board, &user.id, Seq::MAX, most_events).await?;
                placement =
                    self.history(board, user, &past).without_write(write, slot, entry, rest.clone())?;
            }
        }
        let placed = placement.into_guess().ok_or_else(|| {
            error!(
                BadUserInput,
                "Replacing the earlier write needs events of {:?} that keepEvents has dropped, or that lie \
                 before their last {MAX_HISTORY}. Correct the score with a new write instead.",
                user.id
            )
        })?;
        Ok(placed.entry)
    }

    /// Marks the events that were replaced, whether they are stored or of this commit.
    pub(super) fn store_refs(&mut self) {
        for key @ (board, id) in self.voided.drain(..) {
            if let Some(event) = self.refs.events.remove(&key) {
                self.writes.replace_event(Event { voided: true, ..event });
            } else if let Some(event) =
                self.events.iter_mut().find(|event| (event.board, event.id) == (board, id))
            {
                event.voided = true;
            }
        }
        self.refs.edited.drain().for_each(|(key, named)| self.writes.put_named_write(key, &named));
    }
}
