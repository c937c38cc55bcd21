//! Long jobs, and the statements that do one chunk of each.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::entities::{chores, entries, events, journal, receipts, totals};
use super::{Sql, Writes};
use crate::model::Seq;
use crate::model::error::{Error, Result};
use crate::model::time::Time;

pub(super) const CHORE_KEY: [chores::Column; 3] =
    [chores::Column::Kind, chores::Column::Seq, chores::Column::UserId];

/// A due time that has passed by any clock.
pub const AT_ONCE: Time = 0;

/// Rows deleted at a time, while other writes wait.
const CHUNK: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Chore {
    /// Drops old journal rows and idempotency keys.
    Tidy,
    /// Deletes all that is filed under an incarnation that has ended.
    PurgeBoard(Seq),
    /// Applies `keepEvents`.
    PruneEvents(Seq),
    /// Applies `keepPeriods`.
    PrunePeriods(Seq),
    /// Deletes the events of an erased user.
    EraseEvents { user_id: String, before: Seq },
}

impl Chore {
    pub(super) fn row(&self, due: Time) -> chores::Model {
        let (kind, seq, user_id) = match self {
            Self::Tidy => (0, 0, ""),
            Self::PurgeBoard(board) => (1, *board, ""),
            Self::PruneEvents(board) => (2, *board, ""),
            Self::PrunePeriods(board) => (3, *board, ""),
            Self::EraseEvents { user_id, before } => (4, *before, user_id.as_str()),
        };
        chores::Model { kind, seq, user_id: user_id.into(), due }
    }

    fn from_row(row: chores::Model) -> Result<Self> {
        Ok(match row.kind {
            0 => Self::Tidy,
            1 => Self::PurgeBoard(row.seq),
            2 => Self::PruneEvents(row.seq),
            3 => Self::PrunePeriods(row.seq),
            4 => Self::EraseEvents { user_id: row.user_id, before: row.seq },
            _ => return Err(Error::internal("unknown kind of chore")),
        })
    }
}

/// Each of the deleting methods says whether there may be more to delete.
impl Sql<'_> {
    pub async fn due_chore(&self, now: Time) -> Result<Option<Chore>> {
        let due =
            chores::Entity::find().filter(chores::Column::Due.lte(now)).order_by_asc(chores::Column::Due);
        self.first(due).await?.map(Chore::from_row).transpose()
    }

    async fn delete_chunk<E: EntityTrait>(&self, select: sea_orm::Select<E>) -> Result<bool> {
        Ok(self.delete_some(select, CHUNK).await?.len() == CHUNK)
    }

    pub async fn tidy(&self, journal_before: Seq, receipts_before: Time) -> Result<bool> {
        let journal = journal::Entity::find().filter(journal::Column::Version.lt(journal_before));
        let receipts = receipts::Entity::find().filter(receipts::Column::RecordedAt.lt(receipts_before));
        Ok(self.delete_chunk(journal.order_by_asc(journal::Column::Version)).await?
            | self.delete_chunk(receipts).await?)
    }

    pub async fn purge_board(&self, board: Seq) -> Result<bool> {
        Ok(self.delete_chunk(entries::Entity::find().filter(entries::Column::Board.eq(board))).await?
            || self.delete_chunk(events::Entity::find().filter(events::Column::Board.eq(board))).await?
            || self.delete_chunk(totals::Entity::find().filter(totals::Column::Board.eq(board))).await?)
    }

    pub async fn erase_events(&self, user_id: &str, before: Seq) -> Result<bool> {
        let theirs = events::Entity::find().filter(events::Column::UserId.eq(user_id));
        self.delete_chunk(theirs.filter(events::Column::Id.lt(before))).await
    }

    pub async fn prune_periods(&self, board: Seq, window: u8, before: Time) -> Result<bool> {
        let entries = entries_in(board, window).filter(entries::Column::Period.lt(before));
        let totals = totals::Entity::find()
            .filter(totals::Column::Board.eq(board))
            .filter(totals::Column::WindowNo.eq(i16::from(window)))
            .filter(totals::Column::Period.lt(before));
        Ok(self.delete_chunk(entries).await? || self.delete_chunk(totals).await?)
    }

    pub async fn window_has_entries(&self, board: Seq, window: u8) -> Result<bool> {
        Ok(self.first(entries_in(board, window)).await?.is_some())
    }

    /// Deletes the oldest events that were recorded before that time. Gives the id of the last one
    /// deleted, and when the oldest one left was recorded.
    pub async fn prune_events(&self, board: Seq, before: Time) -> Result<(Option<Seq>, Option<Time>)> {
        let oldest = || {
            events::Entity::find().filter(events::Column::Board.eq(board)).order_by_asc(events::Column::Id)
        };
        let chunk = self.all(sea_orm::QuerySelect::limit(oldest(), CHUNK as u64)).await?;
        let last = chunk.iter().take_while(|event| event.recorded_at < before).last().map(|event| event.id);
        if let Some(last) = last {
            self.delete_chunk(oldest().filter(events::Column::Id.lte(last))).await?;
        }
        Ok((last, self.first(oldest()).await?.map(|event| event.recorded_at)))
    }
}

fn entries_in(board: Seq, window: u8) -> sea_orm::Select<entries::Entity> {
    entries::Entity::find()
        .filter(entries::Column::Board.eq(board))
        .filter(entries::Column::WindowNo.eq(i16::from(window)))
}

impl Writes {
    /// Sets when a chore is next due; with `None`, it is done.
    pub fn set_chore(&mut self, chore: &Chore, due: Option<Time>) {
        let row = chore.row(due.unwrap_or(0));
        match due {
            Some(_) => self.chores.push(row),
            None => self.finished_chores.push(vec![row.kind.into(), row.seq.into(), row.user_id.into()]),
        }
    }

    /// Schedules a chore unless it is scheduled already.
    pub fn ensure_chore(&mut self, chore: &Chore, due: Time) {
        let row = chore.row(due);
        if self.ensured_chores.iter().all(|other| (other.kind, other.seq) != (row.kind, row.seq)) {
            self.ensured_chores.push(row);
        }
    }
}
