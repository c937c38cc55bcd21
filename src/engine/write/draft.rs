//! A transaction's working copy of the rows that it reads, and its edits to them.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::engine::Engine;
use crate::engine::clock::DELETE_AFTER;
use crate::model::Seq;
use crate::model::board::{Board, no_such_board};
use crate::model::entry::{Entry, Expiry, Slot, segments_of};
use crate::model::error::Result;
use crate::model::event::{Event, EventKind};
use crate::model::name;
use crate::model::ranking::{Standing, memberships};
use crate::model::time::Time;
use crate::model::token::Credential;
use crate::model::user::{User, no_such_user};
use crate::store::{Receipt, StoredBoard, TotalId, Writes};

/// A row as SQL has it, and as it is to be.
pub struct Edit<T> {
    pub stored: Option<Arc<T>>,
    pub current: Option<Arc<T>>,
}

impl<T: PartialEq> Edit<T> {
    pub fn of(stored: Option<T>) -> Self {
        let stored = stored.map(Arc::new);
        Self { current: stored.clone(), stored }
    }

    pub fn is_changed(&self) -> bool {
        self.stored != self.current
    }
}

pub struct Account {
    pub user: Edit<User>,
    /// In order of slot.
    pub entries: Vec<(Slot, Edit<Entry>)>,
    /// Whether `entries` has them all. The user can be changed only then.
    pub whole: bool,
}

impl Account {
    /// A slot that was not read is taken to have no entry.
    pub fn entry_mut(&mut self, slot: Slot) -> &mut Edit<Entry> {
        let at = self.entries.binary_search_by_key(&slot, |(slot, _)| *slot).unwrap_or_else(|at| {
            self.entries.insert(at, (slot, Edit::of(None)));
            at
        });
        &mut self.entries[at].1
    }
}

pub struct DraftBoard {
    pub board: Arc<Board>,
    pub stored: StoredBoard,
    /// It gets a new version, and the answer waits until the index has that.
    pub touched: bool,
}

pub struct TotalDelta {
    pub id: TotalId,
    pub sum: i128,
    pub members: i64,
    pub seq: Seq,
}

enum Undo {
    User(String, Option<Arc<User>>),
    Entry(String, Slot, Option<Arc<Entry>>),
}

pub struct Draft<'a> {
    pub engine: &'a Engine,
    pub now: Time,
    /// The time by which old data is deleted. It trails `now` after a jump of the clock.
    pub lasting_now: Time,
    pub seq: Seq,
    /// By incarnation.
    pub boards: HashMap<Seq, DraftBoard>,
    pub incarnations: HashMap<String, Seq>,
    pub accounts: HashMap<String, Account>,
    pub receipts: HashMap<String, Receipt>,
    pub totals: Vec<TotalDelta>,
    /// Incarnations that this transaction ends.
    pub ended: Vec<Arc<Board>>,
    pub edits_catalog: bool,
    pub credentials: HashMap<String, Credential>,
    /// The readings of the names given to users in this transaction.
    pub new_names: HashSet<String>,
    /// Not undone, so an operation adds to it only once it can't be refused.
    pub writes: Writes,

    // The running operation's work.
    undo: Vec<Undo>,
    kept_totals: usize,
    events: Vec<Event>,
    pub expiries: Vec<Expiry>,
}

impl<'a> Draft<'a> {
    pub fn new(engine: &'a Engine, now: Time, seq: Seq) -> Self {
        Self {
            engine,
            now,
            lasting_now: engine.clock.lasted(DELETE_AFTER).min(now),
            seq,
            boards: HashMap::default(),
            incarnations: HashMap::default(),
            accounts: HashMap::default(),
            receipts: HashMap::default(),
            totals: Vec::new(),
            ended: Vec::new(),
            edits_catalog: false,
            credentials: HashMap::default(),
            new_names: HashSet::default(),
            writes: Writes::default(),
            undo: Vec::new(),
            kept_totals: 0,
            events: Vec::new(),
            expiries: Vec::new(),
        }
    }

    pub fn next_seq(&mut self) -> Seq {
        self.seq += 1;
        self.seq
    }

    /// Accepts the running operation's work.
    pub fn keep(&mut self) {
        self.undo.clear();
        self.kept_totals = self.totals.len();
        self.events.drain(..).for_each(|event| self.writes.append_event(event));
        self.expiries.drain(..).for_each(|expiry| self.writes.add_expiry(expiry));
    }

    /// Takes it back, so that a bad write fails alone.
    pub fn undo(&mut self) {
        while let Some(step) = self.undo.pop() {
            match step {
                Undo::User(id, user) => self.account(&id).user.current = user,
                Undo::Entry(id, slot, entry) => self.account(&id).entry_mut(slot).current = entry,
            }
        }
        self.totals.truncate(self.kept_totals);
        self.events.clear();
        self.expiries.clear();
    }

    pub fn board(&self, id: &str) -> Result<Arc<Board>> {
        self.incarnations
            .get(id)
            .and_then(|incarnation| self.incarnation(*incarnation))
            .ok_or_else(|| no_such_board(id))
    }

    /// `None` if it has ended.
    pub fn incarnation(&self, incarnation: Seq) -> Option<Arc<Board>> {
        self.boards.get(&incarnation).map(|draft| draft.board.clone())
    }

    pub fn touch(&mut self, incarnation: Seq) {
        if let Some(draft) = self.boards.get_mut(&incarnation) {
            draft.touched = true;
        }
    }

    fn account(&mut self, user_id: &str) -> &mut Account {
        self.accounts.get_mut(user_id).expect("an operation names the users that it needs")
    }

    pub fn find_user(&self, id: &str) -> Option<Arc<User>> {
        self.accounts[id].user.current.clone()
    }

    pub fn user(&self, id: &str) -> Result<Arc<User>> {
        self.find_user(id).ok_or_else(|| no_such_user(id))
    }

    pub fn entry(&mut self, user_id: &str, slot: Slot) -> Option<Arc<Entry>> {
        self.account(user_id).entry_mut(slot).current.clone()
    }

    /// All of them, if the user was read whole.
    pub fn entries(&self, user_id: &str) -> Vec<(Slot, Arc<Entry>)> {
        let entries = self.accounts[user_id].entries.iter();
        entries.filter_map(|(slot, edit)| Some((*slot, edit.current.clone()?))).collect()
    }

    pub fn set_entry(&mut self, user: &User, slot: Slot, entry: Option<Arc<Entry>>) {
        let before = self.replace_entry(&user.id, slot, entry.clone());
        self.move_totals(slot, Some(user).zip(before.as_deref()), Some(user).zip(entry.as_deref()));
    }

    fn replace_entry(&mut self, user_id: &str, slot: Slot, entry: Option<Arc<Entry>>) -> Option<Arc<Entry>> {
        let before = std::mem::replace(&mut self.account(user_id).entry_mut(slot).current, entry);
        self.undo.push(Undo::Entry(user_id.into(), slot, before.clone()));
        before
    }

    /// Saves a user or, with `None`, erases them with their entries. Entries in periods that have not
    /// ended follow the user to new segments.
    pub fn set_user(&mut self, id: &str, after: Option<Arc<User>>) -> Result<()> {
        let account = self.account(id);
        assert!(account.whole, "a user is changed only with all their entries at hand");
        let before = std::mem::replace(&mut account.user.current, after.clone());
        self.undo.push(Undo::User(id.into(), before.clone()));
        self.new_names.extend(after.iter().map(|user| name::reading(&user.name)));
        for (slot, entry) in self.entries(id) {
            self.touch(slot.board);
            let mut moved = after.is_some().then(|| entry.clone());
            if let (Some(user), Some(board)) = (&after, self.incarnation(slot.board)) {
                let segments = segments_of(&board, user);
                if segments != entry.segments && !slot.has_ended(&board, self.now)? {
                    moved = Some(Arc::new(Entry { segments, ..(*entry).clone() }));
                }
            }
            self.move_totals(
                slot,
                before.as_deref().zip(Some(&*entry)),
                after.as_deref().zip(moved.as_deref()),
            );
            self.replace_entry(id, slot, moved);
        }
        Ok(())
    }

    fn move_totals(&mut self, slot: Slot, before: Standing, after: Standing) {
        let mut deltas: Vec<(u8, &String, i128, i64)> = Vec::new();
        for (sign, (user, entry)) in
            [(-1, before), (1, after)].into_iter().filter_map(|(sign, standing)| Some((sign, standing?)))
        {
            for (attribute, value) in memberships(user, entry) {
                let sum = i128::from(sign) * entry.score;
                match deltas.iter_mut().find(|delta| (delta.0, delta.1) == (attribute, value)) {
                    Some(delta) => (delta.2, delta.3) = (delta.2 + sum, delta.3 + sign),
                    None => deltas.push((attribute, value, sum, sign)),
                }
            }
        }
        deltas.retain(|(_, _, sum, members)| (*sum, *members) != (0, 0));
        let has_totals = |board: Arc<Board>| {
            board.window(slot.window).half_life().is_none()
                && slot.period >= board.oldest_kept(slot.window, self.now)
        };
        if !deltas.is_empty() && self.incarnation(slot.board).is_some_and(has_totals) {
            for (attribute, value, sum, members) in deltas {
                let (id, seq) = (TotalId { slot, attribute, value: value.clone() }, self.next_seq());
                self.totals.push(TotalDelta { id, sum, members, seq });
            }
        }
    }

    /// An event of this moment that has no value and no score yet.
    pub fn new_event(
        &self,
        id: Seq,
        kind: EventKind,
        board: &Board,
        user_id: &str,
        token_id: Option<&String>,
    ) -> Event {
        Event {
            id,
            board: board.incarnation(),
            user_id: user_id.into(),
            kind,
            value: None,
            tiebreaks: Vec::new(),
            score: None,
            metadata: None,
            at: self.now,
            recorded_at: self.now,
            token_id: token_id.cloned(),
            voids: None,
            voided: false,
            removed: None,
        }
    }

    pub fn record(&mut self, event: Event) {
        self.touch(event.board);
        self.events.push(event);
    }

    pub fn put_credential(&mut self, id: String, credential: Credential) {
        self.edits_catalog = true;
        self.credentials.insert(id, credential);
    }
}
