//! Reads what a batch needs into its draft, in a few queries however large the batch is.

use foldhash::HashSet;

use super::draft::{Account, Draft, DraftBoard, Edit};
use crate::model::Seq;
use crate::model::entry::Slot;
use crate::model::error::Result;
use crate::model::time::{DAY, Micros, Time};
use crate::model::user::UserPatch;
use crate::store::{Sql, StoredBoard};

/// How long an idempotency key is remembered.
pub const KEEP_RECEIPTS: Micros = 7 * DAY;

#[derive(Default)]
pub struct Needs<'a> {
    pub boards: HashSet<&'a str>,
    pub incarnations: HashSet<Seq>,
    /// A board's id, a user's, and the time of a write: the entries that it would count in.
    pub scores: Vec<(&'a str, &'a str, Option<Time>)>,
    pub entries: HashSet<(&'a str, Slot)>,
    /// With all their entries.
    pub whole_users: HashSet<&'a str>,
    /// Whole only if the patch would change them.
    pub patched_users: Vec<(&'a str, &'a UserPatch)>,
    pub receipts: Vec<&'a str>,
}

impl Draft<'_> {
    pub fn add_boards(&mut self, rows: Vec<StoredBoard>) -> Result<()> {
        for stored in rows {
            if let Some(board) = self.engine.catalog.parse(&stored)? {
                self.incarnations.insert(board.id.clone(), stored.incarnation);
                self.boards.entry(stored.incarnation).or_insert(DraftBoard { board, stored, touched: false });
            }
        }
        Ok(())
    }

    /// Comes before any edit to the users that it names.
    pub async fn gather(&mut self, sql: &Sql<'_>, mut needs: Needs<'_>) -> Result<()> {
        needs.boards.extend(needs.scores.iter().map(|(board, ..)| *board));
        needs.boards.retain(|id| !self.incarnations.contains_key(*id));
        self.add_boards(sql.boards_by_id(needs.boards.into_iter()).await?)?;
        self.receipts.extend(sql.receipts(needs.receipts.into_iter(), self.now - KEEP_RECEIPTS).await?);

        let mut user_ids = needs.whole_users.clone();
        user_ids.extend(needs.scores.iter().map(|(_, user, _)| *user));
        user_ids.extend(needs.entries.iter().map(|(user, _)| *user));
        user_ids.extend(needs.patched_users.iter().map(|(user, _)| *user));
        for user in sql.users(user_ids.iter().copied()).await? {
            self.accounts.insert(
                user.id.clone(),
                Account { user: Edit::of(Some(user)), entries: Vec::new(), whole: false },
            );
        }
        for id in user_ids {
            if !self.accounts.contains_key(id) {
                self.accounts
                    .insert(id.into(), Account { user: Edit::of(None), entries: Vec::new(), whole: true });
            }
        }

        for (id, patch) in needs.patched_users {
            if self.find_user(id).is_some_and(|user| patch.apply((*user).clone()).as_ref() != Ok(&*user)) {
                needs.whole_users.insert(id);
            }
        }
        needs.whole_users.retain(|id| {
            self.accounts.get_mut(*id).is_some_and(|account| !std::mem::replace(&mut account.whole, true))
        });
        for (board_id, user_id, at) in needs.scores {
            let Ok(board) = self.board(board_id) else { continue };
            let at = at.map_or(self.now, |at| at.min(self.now));
            needs.entries.extend(
                board
                    .window_numbers()
                    .filter_map(|window| Some((user_id, Slot::at(&board, window, at).ok()?))),
            );
        }
        let single = needs.entries.into_iter().filter(|(id, _)| !self.accounts[*id].whole);
        let mut entries = sql.entries(Vec::from_iter(single).into_iter()).await?;
        entries.extend(sql.entries_of_users(needs.whole_users.into_iter()).await?);
        for (user_id, slot, entry) in entries {
            needs.incarnations.insert(slot.board);
            if let Some(account) = self.accounts.get_mut(&user_id) {
                *account.entry_mut(slot) = Edit::of(Some(entry));
            }
        }

        needs.incarnations.retain(|incarnation| !self.boards.contains_key(incarnation));
        self.add_boards(sql.boards_by_incarnation(needs.incarnations).await?)
    }
}
