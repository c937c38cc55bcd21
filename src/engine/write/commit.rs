//! One transaction, from the lock to the commit.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use foldhash::HashMap;

use super::Queued;
use super::draft::{Draft, DraftBoard, Edit};
use super::gather::Needs;
use crate::engine::Engine;
use crate::engine::sync::moves;
use crate::index::Change;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::ranking::{Group, Member, RankingId, row_changes};
use crate::model::row::{Total, total_row};
use crate::model::time::Time;
use crate::store::{Head, Sql, TotalId, Transaction};

/// A transaction that holds the write lock.
pub struct Locked {
    transaction: Transaction,
    head: Head,
    database_time: Time,
    went_back: bool,
}

/// What the index has yet to hear of.
pub struct Committed {
    pub at: Instant,
    pub changes: Vec<Change>,
    pub ended: Vec<Arc<Board>>,
    pub edits_catalog: bool,
}

/// By board's incarnation.
#[derive(Default)]
struct RowChanges(HashMap<Seq, BTreeMap<RankingId, Vec<Member>>>);

impl RowChanges {
    fn push(&mut self, ranking: RankingId, id: &str, row: Option<Vec<u8>>) {
        self.0.entry(ranking.slot.board).or_default().entry(ranking).or_default().push((id.into(), row));
    }
}

impl Engine {
    pub(super) async fn lock(&self) -> Result<Locked> {
        let highest = self.catalog.highest_seq.load(SeqCst);
        let (transaction, head, database_time) = self.store.lock().await?;
        let went_back = head.seq < highest || self.catalog.went_back.load(SeqCst);
        Ok(Locked { transaction, head, database_time, went_back })
    }

    pub(super) async fn transact(&self, locked: Locked, batch: &[Queued]) -> Result<Committed> {
        let Locked { transaction, mut head, database_time, went_back } = locked;
        let now = self.clock.for_commit(database_time, head.written_at);
        let mut draft = Draft::new(self, now, head.next_seq(self.clock.checked(database_time)));

        let (last_commit, last_boards) = std::mem::take(&mut *self.queue.last_boards.lock());
        if last_commit == head.seq {
            draft.add_boards(last_boards)?;
        }

        let sql = transaction.sql();
        let mut needs = Needs::default();
        batch.iter().for_each(|queued| queued.job.needs(&mut needs));
        draft.gather(&sql, needs).await?;
        for queued in batch {
            queued.job.run(&mut draft, &sql).await?;
        }

        let mut rows = RowChanges::default();
        draft.store_accounts(&mut rows);
        draft.store_totals(&sql, &mut rows).await?;
        for (id, credential) in std::mem::take(&mut draft.credentials) {
            let edited = draft.next_seq();
            draft.writes.put_credential(id, &credential, edited);
        }
        let version = draft.next_seq();
        let changes = draft.store_boards(version, rows);
        (head.seq, head.written_at) = (version, now);
        head.catalog = if draft.edits_catalog { version } else { head.catalog };
        head.epoch = if went_back { version } else { head.epoch };
        draft.writes.put_head(head);

        drop(sql);
        let boards = draft.writes.boards().to_vec();
        transaction.commit(draft.writes).await?;
        *self.queue.last_boards.lock() = (version, boards);
        if went_back {
            self.catalog.went_back.store(false, SeqCst);
        }
        self.catalog.highest_seq.fetch_max(version, SeqCst);
        self.clock.reach(now);
        Ok(Committed {
            at: Instant::now(),
            changes,
            ended: draft.ended,
            edits_catalog: draft.edits_catalog || went_back,
        })
    }
}

impl Draft<'_> {
    fn store_accounts(&mut self, rows: &mut RowChanges) {
        for (id, account) in &self.accounts {
            let Edit { stored: before, current: after } = &account.user;
            let user_changed = account.user.is_changed();
            if user_changed {
                self.writes.set_user(before.as_deref(), after.as_deref());
            }
            for (slot, entry) in &account.entries {
                let entry_changed = entry.is_changed();
                if entry_changed {
                    self.writes.set_entry(id, *slot, entry.current.as_deref(), entry.stored.is_none());
                }
                let Some(draft) = self.boards.get_mut(&slot.board).filter(|_| entry_changed || user_changed)
                else {
                    continue;
                };
                let before = before.as_deref().zip(entry.stored.as_deref());
                for (ranking, row) in
                    row_changes(&draft.board, *slot, before, after.as_deref().zip(entry.current.as_deref()))
                {
                    draft.touched = true;
                    rows.push(ranking, id, row);
                }
            }
        }
    }

    /// Totals can't be refused, so they are read and summed last, all at once.
    async fn store_totals(&mut self, sql: &Sql<'_>, rows: &mut RowChanges) -> Result<()> {
        let mut totals: HashMap<&TotalId, Option<Total>> =
            self.totals.iter().map(|delta| (&delta.id, None)).collect();
        let mut stored = sql.totals(Vec::from_iter(totals.keys().copied()).into_iter()).await?;
        totals.iter_mut().for_each(|(id, total)| *total = stored.remove(id));
        for delta in &self.totals {
            let total = totals.entry(&delta.id).or_default();
            let old = total.take().unwrap_or(Total { sum: 0, members: 0, reached: delta.seq });
            let reached = if delta.sum == 0 { old.reached } else { delta.seq };
            *total = Some(Total { sum: old.sum + delta.sum, members: old.members + delta.members, reached })
                .filter(|new| new.members > 0);
        }
        for (id, total) in totals {
            self.writes.set_total(id, total.as_ref());
            let Some(draft) = self.boards.get_mut(&id.slot.board) else { continue };
            let ranking = RankingId { slot: id.slot, group: Group::Totals { attribute: id.attribute } };
            let row = total.map(|total| total_row(ranking.layout(&draft.board), &id.value, &total));
            draft.touched = true;
            rows.push(ranking, &id.value, row);
        }
        Ok(())
    }

    fn store_boards(&mut self, version: Seq, mut rows: RowChanges) -> Vec<Change> {
        let touched = std::mem::take(&mut self.boards).into_values().filter(|draft| draft.touched);
        let change = |DraftBoard { board, mut stored, .. }| {
            let from = std::mem::replace(&mut stored.version, version);
            let rankings = rows.0.remove(&board.incarnation()).unwrap_or_default();
            let moves: Vec<_> =
                rankings.into_iter().map(|(ranking, members)| moves(&board, &ranking, members)).collect();
            let ids = moves
                .iter()
                .map(|moves| (&*moves.ranking, moves.members.iter().map(|(id, _)| id.as_str()).collect()));
            self.writes.record_commit(board.incarnation(), from, version, ids);
            self.writes.put_board(stored);
            Change { board, from, to: version, moves }
        };
        touched.map(change).collect()
    }
}
