//! Snapshots of rankings, and the ranks in them.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::entities::ranks;
use super::entities::snapshots::{Column, Entity};
use super::{Sql, Writes};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::scoring::decimal::Decimal;
use crate::model::time::Time;

pub type Snapshot = super::entities::snapshots::Model;

fn newest_first(series: Seq) -> Select<Entity> {
    Entity::find().filter(Column::Series.eq(series)).order_by_desc(Column::TakenAt).order_by_desc(Column::Id)
}

impl Sql<'_> {
    /// Newest first.
    pub async fn last_snapshots(&self, series: Seq, limit: usize) -> Result<Vec<Snapshot>> {
        self.all(newest_first(series).limit(limit as u64)).await
    }

    /// The newest that is not among the last `keep`.
    pub async fn surplus_snapshot(&self, series: Seq, keep: usize) -> Result<Option<Snapshot>> {
        self.first(newest_first(series).offset(keep as u64)).await
    }

    pub async fn last_snapshot_of(&self, series: Seq, period: Time) -> Result<Option<Snapshot>> {
        self.first(newest_first(series).filter(Column::Period.eq(period))).await
    }

    pub async fn snapshot_by_id(&self, series: Seq, id: Seq) -> Result<Option<Snapshot>> {
        self.first(newest_first(series).filter(Column::Id.eq(id))).await
    }

    /// The rank and score of each pair of a snapshot and a user that has one.
    pub async fn snapshot_ranks(
        &self,
        wanted: impl Iterator<Item = (Seq, &str)>,
    ) -> Result<Vec<((Seq, String), (u32, Decimal))>> {
        let keys = wanted.map(|(snapshot, user_id)| vec![snapshot.into(), user_id.into()]).collect();
        let rows =
            self.find::<ranks::Entity>(&[ranks::Column::Snapshot, ranks::Column::UserId], keys).await?;
        let rank =
            |row: ranks::Model| Ok(((row.snapshot, row.user_id), (row.place as u32, row.score.parse()?)));
        rows.into_iter().map(rank).collect()
    }
}

impl Writes {
    pub fn add_snapshot(&mut self, snapshot: Snapshot) {
        self.snapshots.push(snapshot);
    }

    pub fn add_rank(&mut self, snapshot: Seq, user_id: String, rank: u32, score: Decimal) {
        self.ranks.push(ranks::Model { snapshot, user_id, place: rank.into(), score: score.to_string() });
    }
}
