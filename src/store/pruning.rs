//! Deletes what nobody reads any more, a chunk at a time. None of it needs a lane.
//!
//! A method that gives a `bool` says whether there may be more to delete.

use sea_orm::{
    ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
};

use super::entities::{
    attempts, credentials, entries, events, expiries, journal, memberships, moves, outcomes, players, ranks,
    receipts, refs, results, seats, snapshots, tiers, totals, users,
};
use super::entries::{entry, membership};
use super::results::{has_unclaimed_prize, result};
use super::{Snapshot, Sql};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;

/// Rows deleted at a time. It is more than a batch of writes adds, so that deleting keeps pace even on
/// SQLite, where the two take turns.
const CHUNK: usize = 2_000;
/// Events go by ranges, which costs less.
const EVENTS_AT_ONCE: usize = 4_000;

impl Sql<'_> {
    async fn delete_chunk<E: EntityTrait>(&self, select: Select<E>) -> Result<bool> {
        Ok(self.delete_some(select, CHUNK).await? == CHUNK)
    }

    pub async fn delete_receipts(&self, before: Time) -> Result<bool> {
        let old = receipts::Entity::find().filter(receipts::Column::RecordedAt.lt(before));
        let old = self.all(old.limit(CHUNK as u64)).await?;
        // By its time too, since a key that has expired may be used afresh meanwhile.
        let keys = old.iter().map(|row| vec![(&row.id).into(), row.recorded_at.into()]).collect();
        self.delete::<receipts::Entity>(&[receipts::Column::Id, receipts::Column::RecordedAt], keys).await?;
        Ok(old.len() == CHUNK)
    }

    pub async fn delete_credentials(&self, expired_before: Time) -> Result<bool> {
        self.delete_chunk(credentials::Entity::find().filter(credentials::Column::Expires.lt(expired_before)))
            .await
    }

    /// All that is filed under an incarnation or an archive that has ended. Expiries go when they are due.
    pub async fn purge_board(&self, board: Seq) -> Result<bool> {
        Ok(self.delete_entries(entries::Entity::find().filter(entries::Column::Board.eq(board))).await?
            || self.delete_results(results::Entity::find().filter(results::Column::Board.eq(board))).await?
            || self.delete_chunk(totals::Entity::find().filter(totals::Column::Board.eq(board))).await?
            || self.delete_chunk(outcomes::Entity::find().filter(outcomes::Column::Board.eq(board))).await?
            || self.delete_chunk(journal::Entity::find().filter(journal::Column::Board.eq(board))).await?)
    }

    /// All that is filed under a generation that has ended.
    pub async fn purge_ledger(&self, board: Seq) -> Result<bool> {
        Ok(self.delete_chunk(events::Entity::find().filter(events::Column::Board.eq(board))).await?
            || self.delete_chunk(attempts::Entity::find().filter(attempts::Column::Board.eq(board))).await?
            || self.delete_chunk(refs::Entity::find().filter(refs::Column::Board.eq(board))).await?)
    }

    pub async fn purge_league(&self, league: Seq) -> Result<bool> {
        Ok(self.delete_seats(league, Time::MAX).await?
            || self.delete_chunk(players::Entity::find().filter(players::Column::League.eq(league))).await?)
    }

    pub async fn delete_seats(&self, league: Seq, before: Time) -> Result<bool> {
        let seats = seats::Entity::find()
            .filter(seats::Column::League.eq(league))
            .filter(seats::Column::Period.lt(before))
            // True of every row. PostgreSQL uses the index by group only for a query that names this column.
            .filter(seats::Column::GroupNo.gte(0));
        let tiers = tiers::Entity::find()
            .filter(tiers::Column::League.eq(league))
            .filter(tiers::Column::Period.lt(before));
        Ok(self.delete_chunk(seats).await? || self.delete_chunk(tiers).await?)
    }

    /// With their memberships.
    async fn delete_entries(&self, select: Select<entries::Entity>) -> Result<bool> {
        let rows = self.all(select.limit(CHUNK as u64)).await?;
        self.delete_rows::<entries::Entity>(&rows).await?;
        let mut theirs = Vec::new();
        for row in rows.iter().filter(|row| row.segments.is_some()) {
            let (user_id, slot, entry) = entry(row.clone())?;
            theirs.extend(entry.segments.iter().map(|segment| membership(&user_id, slot, segment)));
        }
        self.delete_rows::<memberships::Entity>(&theirs).await.map(|()| rows.len() == CHUNK)
    }

    /// With their memberships.
    async fn delete_results(&self, select: Select<results::Entity>) -> Result<bool> {
        let rows = self.all(select.limit(CHUNK as u64)).await?;
        self.delete_rows::<results::Entity>(&rows).await?;
        let mut theirs = Vec::new();
        for row in rows.iter().filter(|row| row.segments.is_some()) {
            let gone = result(row.clone())?;
            theirs.extend(
                gone.entry.segments.iter().map(|segment| membership(&gone.user_id, gone.slot, segment)),
            );
        }
        self.delete_rows::<memberships::Entity>(&theirs).await.map(|()| rows.len() == CHUNK)
    }

    /// What an unfinished copy of a period has left in an archive.
    pub async fn delete_copy(&self, period: Slot) -> Result<bool> {
        let outcomes = outcomes::Entity::find()
            .filter(outcomes::Column::Board.eq(period.board))
            .filter(outcomes::Column::Period.eq(period.period));
        Ok(self.delete_results(super::results::in_period(period)).await?
            || self.delete_chunk(outcomes).await?
            || self.delete_chunk(super::totals::in_period(period)).await?)
    }

    /// Spares the results whose prizes are unclaimed, or were claimed since `claimed_before`, for a retry.
    pub async fn delete_final_periods(
        &self,
        archive: Seq,
        before: Time,
        claimed_before: Time,
    ) -> Result<bool> {
        let claimed_at = results::Column::ClaimedAt;
        let results = results::Entity::find()
            .filter(results::Column::Board.eq(archive))
            .filter(results::Column::Period.lt(before))
            .filter(has_unclaimed_prize().not())
            .filter(Condition::any().add(claimed_at.is_null()).add(claimed_at.lt(claimed_before)));
        Ok(self.delete_results(results).await? || self.delete_periods(archive, 0, before).await?)
    }

    pub async fn delete_ranks(&self, snapshot: Seq) -> Result<bool> {
        self.delete_chunk(ranks::Entity::find().filter(ranks::Column::Snapshot.eq(snapshot))).await
    }

    /// Its own row goes last.
    pub async fn delete_snapshot(&self, snapshot: Snapshot) -> Result<()> {
        if self.delete_ranks(snapshot.id).await? {
            return Ok(());
        }
        self.delete_rows::<snapshots::Entity>(&[snapshot]).await
    }

    async fn delete_refs_of(&self, user_id: &str) -> Result<bool> {
        let own = self
            .all(refs::Entity::find().filter(refs::Column::UserId.eq(user_id)).limit(CHUNK as u64))
            .await?;
        // By its user too, since a ref may be given to another meanwhile.
        let keys = own.iter().map(|row| vec![row.board.into(), (&row.name).into(), user_id.into()]).collect();
        self.delete::<refs::Entity>(&[refs::Column::Board, refs::Column::Name, refs::Column::UserId], keys)
            .await?;
        Ok(own.len() == CHUNK)
    }

    /// What is left of a user who is being erased. Their own row goes last, which frees their id.
    pub async fn purge_user(&self, id: &str) -> Result<bool> {
        let more = self
            .delete_entries(entries::Entity::find().filter(entries::Column::UserId.eq(id)))
            .await?
            || self.delete_chunk(events::Entity::find().filter(events::Column::UserId.eq(id))).await?
            || self.delete_chunk(expiries::Entity::find().filter(expiries::Column::UserId.eq(id))).await?
            || self.delete_chunk(moves::Entity::find().filter(moves::Column::UserId.eq(id))).await?
            || self.delete_chunk(ranks::Entity::find().filter(ranks::Column::UserId.eq(id))).await?
            || self.delete_chunk(seats::Entity::find().filter(seats::Column::UserId.eq(id))).await?
            || self.delete_chunk(players::Entity::find().filter(players::Column::UserId.eq(id))).await?
            || self.delete_chunk(attempts::Entity::find().filter(attempts::Column::UserId.eq(id))).await?
            || self.delete_refs_of(id).await?
            || self.forget_in_deliveries(id).await?;
        if !more {
            let row = users::Entity::delete_by_id(id).filter(users::Column::Erasing.eq(true));
            self.execute(row.build(self.backend())).await?;
        }
        Ok(more)
    }

    pub async fn delete_periods(&self, board: Seq, window: u8, before: Time) -> Result<bool> {
        let entries = entries::Entity::find()
            .filter(entries::Column::Board.eq(board))
            .filter(entries::Column::WindowNo.eq(i16::from(window)))
            .filter(entries::Column::Period.lt(before));
        let totals = totals::Entity::find()
            .filter(totals::Column::Board.eq(board))
            .filter(totals::Column::WindowNo.eq(i16::from(window)))
            .filter(totals::Column::Period.lt(before));
        Ok(self.delete_entries(entries).await? || self.delete_chunk(totals).await?)
    }

    /// The ids of a chunk of a board's oldest events, and when each was recorded.
    pub async fn oldest_events(&self, board: Seq) -> Result<Vec<(Seq, Time)>> {
        let oldest = events::Entity::find()
            .select_only()
            .columns([events::Column::Id, events::Column::RecordedAt])
            .filter(events::Column::Board.eq(board))
            .order_by_asc(events::Column::Id)
            .limit(EVENTS_AT_ONCE as u64);
        self.pools.timed(oldest.into_tuple().all(self)).await
    }

    pub async fn delete_events(&self, board: Seq, first: Seq, last: Seq) -> Result<()> {
        let range = events::Entity::delete_many()
            .filter(events::Column::Board.eq(board))
            .filter(events::Column::Id.between(first, last));
        self.execute(range.build(self.backend())).await
    }
}
