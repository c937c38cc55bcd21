//! Reads what a batch needs into its draft, in a few queries however large the batch is. Outside a
//! transaction, those that don't depend on each other run side by side.

use std::sync::Arc;

use foldhash::HashSet;
use futures_util::future::{try_join, try_join4};

use super::account::Edit;
use super::{Account, BoardState, Draft};
use crate::model::Seq;
use crate::model::board::lane::Lanes;
use crate::model::board::{Board, Transfers};
use crate::model::error::Result;
use crate::model::scoring::change::Change;
use crate::model::scoring::entry::Slot;
use crate::model::scoring::segments::Part;
use crate::model::time::Time;
use crate::model::user::UserPatch;
use crate::store::{Commit, RowAddress, ScoreKeys, Sql, StoredBoard, StoredUser, UserEntry};

/// Up to this many scores, entries are read without waiting to learn which of their users are new.
const FEW_SCORES: usize = 256;

#[derive(Clone, Copy)]
pub struct Score<'a> {
    pub board: &'a str,
    pub user_id: &'a str,
    pub at: Option<Time>,
    pub stage: Option<&'a str>,
}

/// A user who is to write on a board.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    pub board: &'a str,
    pub user_id: &'a str,
}

#[derive(Default)]
pub struct Needs<'a> {
    pub boards: HashSet<&'a str>,
    pub incarnations: HashSet<Seq>,
    pub generations: HashSet<Seq>,
    /// Without their entries.
    pub users: HashSet<&'a str>,
    /// The entries that these writes would count in.
    scores: Vec<Score<'a>>,
    /// Their places in leagues, and their attempts.
    scorers: Vec<Scorer<'a>>,
    /// The scores that have a time.
    dated: Vec<Score<'a>>,
    /// Those that have a ref, with it.
    named: Vec<(&'a str, Score<'a>)>,
    pub entries: HashSet<(&'a str, Slot)>,
    /// A user's entries in every window and period of a board and of its next incarnation, by the ids of the two.
    pub whole_boards: Vec<(&'a str, &'a str)>,
    /// With the entries that a change to them must reach.
    pub changed_users: HashSet<&'a str>,
    /// The same, if the patch would change them.
    pub patched_users: Vec<(&'a str, &'a UserPatch)>,
    pub receipts: Vec<&'a str>,
}

impl<'a> Needs<'a> {
    pub fn change(&mut self, Change { board, user_id, at, user, reference, stage, .. }: &'a Change) {
        self.scorer(board, user_id);
        let score = Score { board, user_id, at: *at, stage: stage.as_deref() };
        self.scores.push(score);
        self.dated.extend(at.map(|_| score));
        self.named.extend(reference.as_deref().map(|name| (name, score)));
        self.patched_users.extend(user.iter().map(|patch| (user_id.as_str(), patch)));
    }

    pub fn scorer(&mut self, board: &'a str, user_id: &'a str) {
        self.boards.insert(board);
        self.scorers.push(Scorer { board, user_id });
    }

    fn user_ids(&self) -> HashSet<&'a str> {
        let mut ids = self.changed_users.clone();
        ids.extend(&self.users);
        ids.extend(self.scores.iter().map(|score| score.user_id));
        ids.extend(self.entries.iter().map(|(id, _)| *id));
        ids.extend(self.whole_boards.iter().map(|(id, _)| *id));
        ids.extend(self.patched_users.iter().map(|(id, _)| *id));
        ids
    }
}

impl Draft<'_> {
    /// What the draft has already stays as it is.
    pub async fn gather(&mut self, sql: &Sql<'_>, needs: Needs<'_>) -> Result<()> {
        self.gather_if_heads_hold(sql, needs, Lanes::NONE).await.map(drop)
    }

    /// Reads the heads of `to_confirm` along with the first rows. If they are not those that the draft was
    /// begun on, it is of no use, and they are given for a new one.
    pub async fn gather_if_heads_hold(
        &mut self,
        sql: &Sql<'_>,
        mut needs: Needs<'_>,
        to_confirm: Lanes,
    ) -> Result<Option<Vec<Commit>>> {
        needs.boards.extend(needs.whole_boards.iter().map(|(_, board)| *board));
        needs.boards.retain(|id| !self.knows_board(id));
        let mut user_ids = needs.user_ids();
        user_ids.retain(|id| !self.accounts.contains_key(*id));
        if self.locks_users {
            sql.lock_users(user_ids.iter().copied()).await?;
        }
        let early = if needs.scores.len() <= FEW_SCORES {
            self.take_slots(&mut needs.scores)
        } else {
            HashSet::default()
        };
        let keys = ScoreKeys {
            lanes: to_confirm,
            user_ids: user_ids.iter().copied().collect(),
            entries: early.into_iter().collect(),
            receipts: std::mem::take(&mut needs.receipts),
        };
        let (boards, rows) =
            try_join(sql.boards_by_id(needs.boards.iter().copied()), sql.score_rows(keys)).await?;
        if to_confirm != Lanes::NONE && rows.heads != self.heads {
            return Ok(Some(rows.heads));
        }
        let unversioned = self.add_boards(boards)?;
        self.add_users(user_ids, rows.users);
        self.add_entries_at(rows.entries);
        self.receipts.extend(rows.receipts);
        self.gather_the_rest(sql, needs, unversioned).await.map(|()| None)
    }

    /// What could not be asked for before the boards and users were known. Most batches need none of it.
    async fn gather_the_rest(
        &mut self,
        sql: &Sql<'_>,
        mut needs: Needs<'_>,
        mut unversioned: Vec<Seq>,
    ) -> Result<()> {
        let replaced = match needs.named.is_empty() {
            true => HashSet::default(),
            false => Box::pin(self.gather_refs(sql, &needs.named)).await?,
        };
        if self
            .boards
            .values()
            .any(|state| state.board.league().is_some() || state.board.attempts().is_some())
        {
            Box::pin(self.gather_leagues(sql, &needs.scorers)).await?;
            Box::pin(self.gather_attempts(sql, &needs.scorers)).await?;
        }
        let mut slots = self.take_slots(&mut needs.scores);
        slots.extend(&needs.entries);
        slots.extend(replaced.iter().map(|(id, slot)| (id.as_str(), *slot)));
        slots.retain(|(id, _)| self.accounts[*id].stored.is_some());
        let mut whole = HashSet::default();
        for (id, board) in
            needs.whole_boards.iter().filter_map(|(id, board)| Some((*id, self.find_board(board)?)))
        {
            whole.extend(board.incarnations().map(|board| (id, board.incarnation())));
        }
        let moved = self.users_whose_moves_matter(&needs);
        if !moved.is_empty() {
            Box::pin(self.read_moves(sql, moved)).await?;
        }
        let changed = Vec::from_iter(self.users_to_change(&needs));
        let (scored, on_boards, recent, with_results) = try_join4(
            sql.score_rows(ScoreKeys { entries: slots.into_iter().collect(), ..ScoreKeys::default() }),
            sql.entries_on_boards(whole.into_iter()),
            sql.recent_entries(changed.iter().copied()),
            sql.generations_with_results(&changed),
        )
        .await?;
        needs.incarnations.extend(needs.entries.iter().map(|(_, slot)| slot.board));
        needs.incarnations.extend(recent.entries.iter().map(|(_, slot, _)| slot.board));
        self.add_entries_at(scored.entries);
        [on_boards, recent.entries].into_iter().for_each(|entries| self.add_entries(entries));
        for (user_id, board) in recent.with_older {
            self.account(&user_id).boards_with_older.push(board);
        }

        needs.incarnations.retain(|incarnation| !self.boards.contains_key(incarnation));
        unversioned.extend(self.add_boards(sql.boards_by_incarnation(needs.incarnations).await?)?);
        needs.generations.extend(with_results.iter().map(|(_, generation)| generation));
        needs.generations.retain(|generation| self.find_generation(*generation).is_none());
        unversioned.extend(self.add_boards(sql.boards_by_generation(needs.generations.into_iter()).await?)?);
        for (user_id, generation) in with_results {
            let Some(board) = self.find_generation(generation) else { continue };
            self.account(&user_id)
                .boards_with_results
                .extend(board.incarnations().map(|each| each.incarnation()));
        }
        for (incarnation, version) in sql.versions(unversioned).await? {
            self.boards.entry(incarnation).and_modify(|state| state.version = version);
        }
        Ok(())
    }

    /// Takes the board from the lane's cache if it is there.
    fn knows_board(&mut self, id: &str) -> bool {
        if !self.incarnations.contains_key(id)
            && let Some(states) = self.cache.board(id, self.lanes)
        {
            states.into_iter().for_each(|state| self.add_board(state));
        }
        self.incarnations.contains_key(id)
    }

    pub(super) fn add_board(&mut self, state: BoardState) {
        if !state.board.is_being_built() {
            self.incarnations.insert(state.board.id.clone(), state.board.incarnation());
        }
        self.boards.insert(state.board.incarnation(), state);
    }

    /// Gives the incarnations whose versions have yet to be read: all but those that a head has touched.
    fn add_boards(&mut self, rows: Vec<StoredBoard>) -> Result<Vec<Seq>> {
        let mut unversioned = Vec::new();
        for stored in rows {
            let Some(board) = self.catalog.parse(&stored)? else { continue };
            for board in board.incarnations() {
                let head = self.heads.iter().find(|head| head.boards.contains(&board.incarnation()));
                if head.is_none() && self.lanes.contains(board.lane()) {
                    unversioned.push(board.incarnation());
                }
                let version = head.map_or(0, |head| head.version);
                self.add_board(BoardState { board: board.clone(), version, pruned: stored.pruned() });
            }
        }
        Ok(unversioned)
    }

    pub(super) fn add_users(&mut self, ids: HashSet<&str>, found: Vec<StoredUser>) {
        self.accounts.reserve(ids.len());
        for stored in found {
            // Each lane counts for itself, and what comes after a move must have a higher number in all of them.
            self.seq = self.seq.max(stored.last_move.unwrap_or(0));
            self.accounts.insert(stored.user.id.clone(), Account::new(Some(stored)));
        }
        for id in ids {
            if !self.accounts.contains_key(id) {
                self.accounts.insert(id.into(), Account::new(None));
            }
        }
    }

    pub(super) fn add_entries(&mut self, entries: Vec<UserEntry>) {
        self.add_entries_at(entries.into_iter().map(|entry| (entry, None)).collect());
    }

    fn add_entries_at(&mut self, mut entries: Vec<(UserEntry, Option<RowAddress>)>) {
        // In this order, each goes to the end of its user's list.
        entries.sort_unstable_by_key(|((_, slot, _), _)| *slot);
        for ((user_id, slot, entry), address) in entries {
            let edit = self.account(&user_id).entry_mut(slot);
            if edit.stored.is_none() {
                let entry = Some(Arc::new(entry));
                *edit = Edit { stored: entry.clone(), current: entry, address };
            }
        }
    }

    /// What has to be read for a write of this time and stage, in each incarnation of the board.
    pub(super) fn slots_at(&self, board: &Arc<Board>, at: Option<Time>, stage: Option<&str>) -> Vec<Slot> {
        let (at, stage, mut slots) = (self.time_of(at), stage.map(Part::of_stage), Vec::new());
        for board in board.incarnations() {
            for whole in board.window_numbers().filter_map(|window| Slot::at(board, window, at).ok()) {
                slots.push(if board.transfers == Transfers::Stay { whole.every_part() } else { whole });
                slots.extend(stage.map(|part| Slot { part, ..whole }));
            }
        }
        slots
    }

    /// Takes out the scores whose boards are known, and gives the entries that they would count in.
    fn take_slots<'a>(&self, scores: &mut Vec<Score<'a>>) -> HashSet<(&'a str, Slot)> {
        let mut slots = HashSet::default();
        scores.retain(|score| {
            let Some(board) = self.find_board(score.board) else { return true };
            slots.extend(
                self.slots_at(&board, score.at, score.stage).into_iter().map(|slot| (score.user_id, slot)),
            );
            false
        });
        slots
    }

    /// Those whose segments may be asked for at some earlier time. Any other's moves are read when needed.
    fn users_whose_moves_matter<'a>(&self, needs: &Needs<'a>) -> Vec<&'a str> {
        let dated = needs.dated.iter().map(|score| (score.user_id, score.board, self.time_of(score.at)));
        let replayed = needs.whole_boards.iter().map(|(id, board)| (*id, *board, Time::MIN));
        let is_segmented = |board: Arc<Board>| board.incarnations().any(|board| !board.segment_by.is_empty());
        let moved = dated.chain(replayed).filter(|(id, board, at)| {
            self.accounts[*id].lacks_moves_after(*at, Seq::MAX)
                && self.find_board(board).is_some_and(is_segmented)
        });
        Vec::from_iter(HashSet::from_iter(moved.map(|(id, ..)| id)))
    }

    /// Marks and gives those whose recent entries must be read. One whose lanes are not all held is left
    /// out, since their change will be deferred.
    fn users_to_change<'a>(&mut self, needs: &Needs<'a>) -> HashSet<&'a str> {
        let mut ids = needs.changed_users.clone();
        for (id, patch) in &needs.patched_users {
            if self.find_user(id).is_some_and(|user| patch.changes(&user)) {
                ids.insert(id);
            }
        }
        ids.retain(|id| {
            self.lanes.contains(self.lanes_of_user(id))
                && !std::mem::replace(&mut self.account(id).has_recent_entries, true)
        });
        ids
    }
}
