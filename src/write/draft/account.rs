//! A user and their entries in a draft.
//!
//! A user's row lists the lanes in which they have entries, and a change to the user takes all of those. So
//! a score in one of them can trust the row that it reads. A first score in a lane adds the lane to the row,
//! and fails with a conflict if the row has changed meanwhile.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Deferral, Draft, Undo};
use crate::model::Seq;
use crate::model::board::lane::Lanes;
use crate::model::board::{Board, Transfers};
use crate::model::error::Result;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::segments::Segments;
use crate::model::user::attributes::{Move, StatedAt};
use crate::model::user::status::{Status, is_banned};
use crate::model::user::{User, name, no_such_user};
use crate::store::{RowAddress, Sql, StoredUser};

/// An entry as SQL has it, and as it is to be.
#[derive(Default)]
pub struct Edit {
    pub stored: Option<Arc<Entry>>,
    pub current: Option<Arc<Entry>>,
    pub address: Option<RowAddress>,
}

#[derive(Default)]
pub struct Account {
    pub stored: Option<StoredUser>,
    /// The user as they are to be. `None` if there is none, or they are erased.
    pub user: Option<Arc<User>>,
    /// Set if this transaction has changed it.
    pub stated_at: Option<StatedAt>,
    /// Those that are stored, once they have been read.
    pub moves: Option<Vec<Move>>,
    /// This transaction erases them.
    pub was_erased: bool,
    /// The lanes that this transaction has written for them in.
    pub entered: Lanes,
    /// In order of slot. Under STAY, a whole entry is always read along with its shares.
    pub entries: Vec<(Slot, Edit)>,
    /// Whether `entries` has the newest one in each window of each board. Only then can the user be changed.
    pub has_recent_entries: bool,
    /// The boards on which they may have entries in ended periods beyond those.
    pub boards_with_older: Vec<Seq>,
    /// The boards on which they have final results. Like those, they are read only if the user is to be changed.
    pub boards_with_results: Vec<Seq>,
}

impl Account {
    pub fn new(stored: Option<StoredUser>) -> Self {
        let user = stored.as_ref().filter(|stored| !stored.erasing).map(|stored| stored.user.clone());
        Self { has_recent_entries: user.is_none(), user, stored, ..Self::default() }
    }

    pub fn stored_user(&self) -> Option<&Arc<User>> {
        self.stored.as_ref().filter(|stored| !stored.erasing).map(|stored| &stored.user)
    }

    pub fn stored_lanes(&self) -> Lanes {
        self.stored.as_ref().map_or(Lanes::NONE, |stored| stored.lanes)
    }

    pub fn stated_at(&self) -> &StatedAt {
        static NOTHING: StatedAt = StatedAt::new();
        self.stated_at.as_ref().or(self.stored.as_ref().map(|stored| &stored.stated_at)).unwrap_or(&NOTHING)
    }

    pub fn entry(&self, slot: Slot) -> Option<&Edit> {
        self.entries.binary_search_by_key(&slot, |(slot, _)| *slot).ok().map(|at| &self.entries[at].1)
    }

    /// A slot that was not read is taken to have no entry.
    pub fn entry_mut(&mut self, slot: Slot) -> &mut Edit {
        let at = self.entries.binary_search_by_key(&slot, |(slot, _)| *slot).unwrap_or_else(|at| {
            self.entries.insert(at, (slot, Edit::default()));
            at
        });
        &mut self.entries[at].1
    }

    /// Makes each whole entry on these boards list the segments of its shares.
    pub fn list_shares(&mut self, has_shares: impl Fn(Seq) -> bool) {
        for period in self.entries.chunk_by_mut(|(left, _), (right, _)| left.whole() == right.whole()) {
            if let [(slot, Edit { current: Some(whole), .. }), shares @ ..] = period
                && slot.part.is_whole()
                && has_shares(slot.board)
            {
                let shares = shares.iter().filter_map(|(_, share)| share.current.as_ref());
                let segments = shares.flat_map(|share| share.segments.iter().cloned()).collect();
                if whole.segments != segments {
                    Arc::make_mut(whole).segments = segments;
                }
            }
        }
    }
}

impl Draft<'_> {
    pub(super) fn account(&mut self, user_id: &str) -> &mut Account {
        self.accounts.get_mut(user_id).expect("an operation names the users that it needs")
    }

    pub fn find_user(&self, id: &str) -> Option<Arc<User>> {
        self.accounts[id].user.clone()
    }

    pub fn user(&self, id: &str) -> Result<Arc<User>> {
        self.find_user(id).ok_or_else(|| no_such_user(id))
    }

    /// Refuses a banned user's write. That of one who is being merged away waits, as during an erasure.
    pub fn check_may_write(&mut self, user: &User) -> Result<()> {
        if user.status.is_leaving() {
            return Err(self.defer(Deferral::UserIsBeingErased));
        }
        if user.status.banned { Err(is_banned(&user.id)) } else { Ok(()) }
    }

    pub fn user_even_if_erased(&self, id: &str) -> Option<Arc<User>> {
        self.accounts[id].stored.as_ref().map(|stored| stored.user.clone())
    }

    /// Whether they are gone, and their rows are not yet.
    fn is_being_erased(&self, id: &str) -> bool {
        let account = &self.accounts[id];
        account.user.is_none() && (account.stored.is_some() || account.was_erased)
    }

    /// The lanes that a change to this user needs.
    pub fn lanes_of_user(&self, id: &str) -> Lanes {
        self.accounts[id].stored_lanes()
    }

    /// Whether they have written on some board, in this transaction or before, and may still have entries there.
    pub fn has_any_lane(&self, id: &str) -> bool {
        self.lanes_of_user(id) | self.accounts[id].entered != Lanes::NONE
    }

    /// Whether any segment's total may count an entry of theirs that was not read.
    pub fn has_unread_totals(&self, id: &str) -> bool {
        let mut boards =
            self.accounts[id].boards_with_older.iter().filter_map(|board| self.incarnation(*board));
        boards.any(|board| !board.segment_by.is_empty())
    }

    /// Whether any user's name reads like this one, counting the edits of this transaction.
    pub async fn name_is_taken(&self, sql: &Sql<'_>, name: &str) -> Result<bool> {
        let reading = name::reading(name);
        let has_name = |account: &Account| {
            account.user.as_ref().is_some_and(|user| name::reading(&user.name) == reading)
        };
        if self.new_names.contains(&reading) && self.accounts.values().any(has_name) {
            return Ok(true);
        }
        let stored = sql.users_named(name, self.accounts.len() + 1).await?;
        Ok(stored.iter().any(|id| self.accounts.get(id).is_none_or(has_name)))
    }

    pub fn entry(&mut self, user_id: &str, slot: Slot) -> Option<Arc<Entry>> {
        self.account(user_id).entry_mut(slot).current.clone()
    }

    /// Those that were read, on boards that still exist.
    pub fn entries(&self, user_id: &str) -> Vec<(Slot, Arc<Entry>)> {
        let entries =
            self.accounts[user_id].entries.iter().filter(|(slot, _)| self.boards.contains_key(&slot.board));
        entries.filter_map(|(slot, edit)| Some((*slot, edit.current.clone()?))).collect()
    }

    /// Those that were read on one board.
    pub fn entries_on(&self, user_id: &str, board: &Board) -> BTreeMap<Slot, Entry> {
        let entries =
            self.accounts[user_id].entries.iter().filter(|(slot, _)| slot.board == board.incarnation());
        entries.filter_map(|(slot, edit)| Some((*slot, edit.current.as_deref()?.clone()))).collect()
    }

    pub fn enter_lane(&mut self, user_id: &str, incarnation: Seq) {
        let lane = self.boards[&incarnation].board.lane();
        assert!(self.lanes.contains(lane), "a board is written only in its lane");
        self.account(user_id).entered |= lane;
    }

    /// Saves or removes an entry, and moves its segments' totals with it. That of a league's ended period stays.
    pub fn set_entry(&mut self, user: &User, slot: Slot, mut entry: Option<Arc<Entry>>) {
        if self.boards[&slot.board].board.is_frozen(slot, self.now) {
            return;
        }
        if let Some(entry) = entry.as_mut().filter(|entry| entry.hidden != user.hidden) {
            Arc::make_mut(entry).hidden = user.hidden;
        }
        self.enter_lane(&user.id, slot.board);
        let before = std::mem::replace(&mut self.account(&user.id).entry_mut(slot).current, entry.clone());
        self.move_totals(slot, before.as_deref(), entry.as_deref());
        self.tentative.undo.push(Undo::Entry(user.id.clone(), slot, before));
    }

    /// Creates or changes a user. Under MOVE, entries in periods that have not ended follow them to new segments.
    pub fn set_user(&mut self, user: Arc<User>) -> Result<()> {
        if self.is_being_erased(&user.id) {
            return Err(self.defer(Deferral::UserIsBeingErased));
        }
        self.replace_user(&user.id, Some(user.clone()))?;
        self.new_names.insert(name::reading(&user.name));
        for (slot, mut entry) in self.entries(&user.id) {
            let board = self.boards[&slot.board].board.clone();
            let segments = Segments::of(&board, &user.attributes);
            if board.transfers == Transfers::Move
                && segments != entry.segments
                && !slot.has_ended(&board, self.now)?
            {
                Arc::make_mut(&mut entry).segments = segments;
            }
            self.set_entry(&user, slot, Some(entry));
        }
        Ok(())
    }

    pub fn change_status(&mut self, user: &User, change: impl FnOnce(&mut Status)) -> Result<Arc<User>> {
        let mut user = user.clone();
        change(&mut user.status);
        let user = Arc::new(user);
        self.set_user(user.clone()).map(|()| user)
    }

    /// Removes a user with the entries that were read. A job deletes the rest of their rows.
    pub fn erase_user(&mut self, user: &User) -> Result<()> {
        self.replace_user(&user.id, None)?;
        self.entries(&user.id).into_iter().for_each(|(slot, _)| self.set_entry(user, slot, None));
        self.account(&user.id).was_erased = true;
        Ok(())
    }

    fn replace_user(&mut self, id: &str, after: Option<Arc<User>>) -> Result<()> {
        // A first score in another lane may have been committed between the reads of the row and the entries.
        let mut boards = self.accounts[id].boards_with_results.clone();
        boards.extend(self.entries(id).iter().map(|(slot, _)| slot.board));
        let of_boards: Lanes = boards.iter().map(|board| self.boards[board].board.lane()).collect();
        self.require_lanes(self.lanes_of_user(id) | of_boards)?;
        let account = self.account(id);
        assert!(account.has_recent_entries, "a user is changed only with their recent entries at hand");
        let before = std::mem::replace(&mut account.user, after);
        self.tentative.undo.push(Undo::User(id.into(), before));
        boards.into_iter().for_each(|board| self.touch(board));
        Ok(())
    }
}
