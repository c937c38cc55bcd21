//! Turns a draft's edits into the rows that SQL stores, and the changes that the index gets.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::account::Account;
use super::leagues::Groups;
use super::{BoardState, Draft};
use crate::index::{Change, Moves};
use crate::model::Seq;
use crate::model::board::lane::Lanes;
use crate::model::board::{Board, Transfers};
use crate::model::error::Result;
use crate::model::league::settlement::GroupOutcome;
use crate::model::ranking::span::{Movement, Span};
use crate::model::ranking::{Group, Member, RankingId, row_changes};
use crate::model::scoring::entry::Slot;
use crate::store::{Commit, GroupKey, PAST_PERIODS, Sql, StoredUser, Writes};
use crate::sync::Publication;

/// A commit that moves more entries than this touches most live queries anyway.
const MOST_SPANS: usize = 16;

pub struct Finished {
    pub writes: Writes,
    /// The new head of each lane.
    pub heads: Vec<Commit>,
    /// The boards of those lanes that were read, as the commit leaves them.
    pub boards: Vec<BoardState>,
    pub edits_boards: bool,
    pub publications: Vec<Publication>,
    pub ended: Vec<Arc<Board>>,
    /// Those that it has read. They are right if it commits, and never change.
    pub outcomes: HashMap<GroupKey, Arc<GroupOutcome>>,
}

/// What the commit does to one board's rankings.
#[derive(Default)]
struct BoardChanges {
    rows: BTreeMap<RankingId, Vec<Member>>,
    spans: Vec<(Slot, Span)>,
    /// Users who changed, and whose rows in ended periods were not all read.
    users_in_past: Vec<String>,
}

/// By incarnation.
type Changes = HashMap<Seq, BoardChanges>;

impl Draft<'_> {
    /// `None` if there is nothing to commit.
    pub async fn finish(mut self, sql: &Sql<'_>) -> Result<Option<Finished>> {
        if !self.has_work {
            return Ok(None);
        }
        if self.boards.values().any(|state| state.board.is_being_built()) {
            Box::pin(self.follow_rebuilds(sql)).await?;
        }
        let mut changes: Changes =
            self.touched.iter().map(|board| (*board, BoardChanges::default())).collect();
        let groups = match self.boards.values().any(|state| state.board.league().is_some()) {
            true => Box::pin(self.groups_of_entries(sql)).await?,
            false => Groups::default(),
        };
        let last_moves = self.store_moves();
        let keeps_shares = |state: &BoardState| state.board.transfers == Transfers::Stay;
        for (id, mut account) in std::mem::take(&mut self.accounts) {
            account.list_shares(|board| self.boards.get(&board).is_some_and(keeps_shares));
            self.store_user(&id, &account, last_moves.get(&id).copied());
            self.store_entries(&id, &account, &groups, &mut changes);
        }
        for (board, user_id) in self.changed_in_past.drain(..) {
            changes.entry(board).or_default().users_in_past.push(user_id);
        }
        self.store_refs();
        self.store_leagues();
        self.store_attempts();
        self.events.drain(..).for_each(|event| self.writes.append_event(event));
        for (ranking, member) in self.store_totals(sql).await? {
            changes.entry(ranking.slot.board).or_default().rows.entry(ranking).or_default().push(member);
        }
        self.store_credentials(sql).await?;

        let version = self.next_seq();
        let publications: Vec<_> = changes
            .into_iter()
            .map(|(incarnation, changes)| self.store_journal(incarnation, changes, version))
            .collect();
        let mut heads = Vec::new();
        for head in &self.heads {
            let boards = publications.iter().map(|publication| &publication.change.board);
            let boards =
                boards.filter(|board| board.lane() == head.lane).map(|board| board.incarnation()).collect();
            let next =
                Commit { lane: head.lane, previous: head.version, version, written_at: self.now, boards };
            self.writes.append_commit(head, &next);
            heads.push(next);
        }
        let boards =
            self.boards.into_values().filter(|state| self.lanes.contains(state.board.lane())).collect();
        Ok(Some(Finished {
            writes: self.writes,
            heads,
            boards,
            edits_boards: self.edits_boards,
            publications,
            ended: self.ended,
            outcomes: self.leagues.outcomes,
        }))
    }

    /// Gives the number of each user's last.
    fn store_moves(&mut self) -> HashMap<String, Seq> {
        let mut latest = HashMap::default();
        for change in self.moves.drain(..) {
            latest.insert(change.user_id.clone(), change.seq);
            self.writes.add_move(change);
        }
        latest
    }

    fn store_user(&mut self, id: &str, account: &Account, last_move: Option<Seq>) {
        let after = match &account.user {
            None if account.was_erased => StoredUser::erased(id),
            None => return,
            Some(user) => {
                // All their boards have been seen only when they were to be changed. Then lanes can also be dropped.
                let boards = account.entries.iter().filter_map(|(slot, _)| self.boards.get(&slot.board));
                let lanes: Lanes = match account.has_recent_entries {
                    true => boards.map(|state| state.board.lane()).collect(),
                    false => account.stored_lanes(),
                };
                StoredUser {
                    user: user.clone(),
                    lanes: lanes | account.entered,
                    erasing: false,
                    stated_at: account.stated_at().clone(),
                    last_move: last_move.or(account.stored.as_ref().and_then(|stored| stored.last_move)),
                }
            }
        };
        if account.stored.as_ref() != Some(&after) {
            self.writes.put_user(account.stored.as_ref(), &after);
        }
    }

    fn store_entries(&mut self, id: &str, account: &Account, groups: &Groups, changes: &mut Changes) {
        let (old_user, new_user) = (account.stored_user().map(Arc::as_ref), account.user.as_deref());
        let user_changed = old_user != new_user;
        for (slot, entry) in &account.entries {
            let entry_changed = entry.stored != entry.current;
            match &entry.current {
                _ if !entry_changed => {}
                Some(new) if entry.stored.is_none() => self.writes.add_entry(id, *slot, new),
                Some(new) => self.writes.replace_entry(id, *slot, new, entry.address.clone()),
                None => self.writes.delete_entry(id, *slot),
            }
            let (before, after) =
                (old_user.zip(entry.stored.as_deref()), new_user.zip(entry.current.as_deref()));
            let Some(BoardState { board, .. }) = self.boards.get(&slot.board) else { continue };
            if entry_changed && board.transfers == Transfers::Move {
                let segments = [&entry.stored, &entry.current]
                    .map(|entry| entry.as_ref().map_or(&[][..], |entry| &entry.segments));
                self.writes.set_memberships(id, *slot, segments);
            }
            let looks_alike = entry
                .stored
                .as_ref()
                .zip(entry.current.as_ref())
                .is_some_and(|(old, new)| old.looks_like(new));
            if (entry_changed && !looks_alike) || (user_changed && entry.current.is_some()) {
                let changes = changes.entry(slot.board).or_default();
                changes.spans.push((*slot, Span::of_move(board, *slot, before, after)));
                let league_group = self.league_of(*slot).and_then(|league| {
                    Some(Group::League { league, group: *groups.get(&(id.into(), league, slot.period))? })
                });
                for (ranking, row) in row_changes(board, *slot, league_group, before, after) {
                    changes.rows.entry(ranking).or_default().push((id.into(), row));
                }
            }
        }
        let with_past = account.boards_with_older.iter().chain(&account.boards_with_results);
        for board in with_past.filter(|board| user_changed && self.boards.contains_key(board)) {
            changes.entry(*board).or_default().users_in_past.push(id.into());
        }
    }

    fn store_journal(&mut self, incarnation: Seq, changes: BoardChanges, version: Seq) -> Publication {
        let BoardChanges { rows, spans, users_in_past } = changes;
        let state = self.boards.get_mut(&incarnation).expect("only boards that were read are touched");
        let board = state.board.clone();
        let from = std::mem::replace(&mut state.version, version);

        let reaches_past = !users_in_past.is_empty();
        // Movements are known by their board's id, which an incarnation that is being built shares with another.
        let is_small = spans.len() <= MOST_SPANS && !reaches_past && !board.is_being_built();
        let movement =
            is_small.then(|| serde_json::to_string(&Movement { from, to: version, spans }).ok()).flatten();

        let moves: Vec<_> =
            rows.into_iter().map(|(ranking, members)| Moves::new(&board, &ranking, members)).collect();
        let members = moves
            .iter()
            .map(|moves| (&*moves.ranking, moves.members.iter().map(|(id, _)| id.as_str()).collect()));
        let past = reaches_past.then(|| (PAST_PERIODS, users_in_past.iter().map(String::as_str).collect()));
        self.writes.record_commit(incarnation, from, version, members.chain(past));
        Publication {
            change: Change { board, from, to: version, moves, movement: movement.unwrap_or_default() },
            reaches_past,
        }
    }
}
