//! What a contest's limits are checked against.

use sea_orm::sea_query::{Asterisk, Expr, Query};
use sea_orm::{ConnectionTrait, ExprTrait, QuerySelect, QueryTrait};

use super::entities::attempts::{Column, Entity, Model};
use super::entities::entries;
use super::rankings::{column, entries_of};
use super::{Sql, Writes};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::scoring::attempts::Attempts;
use crate::model::scoring::entry::Slot;

impl Sql<'_> {
    /// By user and generation.
    pub async fn attempts(
        &self,
        wanted: impl Iterator<Item = (&str, Seq)>,
    ) -> Result<Vec<((String, Seq), Attempts)>> {
        let keys = wanted.map(|(user_id, generation)| vec![user_id.into(), generation.into()]).collect();
        let rows = self.find::<Entity>(&[Column::UserId, Column::Board], keys).await?;
        let attempts =
            |row: Model| ((row.user_id, row.board), Attempts { period: row.period, used: row.used as u32 });
        Ok(rows.into_iter().map(attempts).collect())
    }

    /// It counts no further than `most`.
    pub async fn count_entries(&self, slot: Slot, most: usize) -> Result<usize> {
        let some = entries_of(slot, "", most).select_only().column(entries::Column::UserId).into_query();
        let count = Query::select().expr(Expr::col(Asterisk).count()).from_subquery(some, "counted").take();
        let row = self.pools.timed(self.query_one(&count)).await?;
        Ok(row.map_or(Ok(0), |row| column::<i64>(&row, 0))? as usize)
    }
}

impl Writes {
    pub fn put_attempts(&mut self, (user_id, board): (String, Seq), Attempts { period, used }: Attempts) {
        self.attempts.push(Model { user_id, board, period, used: used.into() });
    }
}
