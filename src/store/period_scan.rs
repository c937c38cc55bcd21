//! Reading all of a period, to copy its ranking.

use sea_orm::{
    ColumnTrait, ConnectionTrait, QueryFilter, QueryOrder, QueryResult, QuerySelect, QueryTrait, Select,
};

use super::Sql;
use super::entities::entries::{Column, Entity};
use super::entities::users;
use super::rankings::{column, entries_of, in_period, row_columns, shown_entry};
use crate::model::board::Board;
use crate::model::error::{Error, Result};
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::segments::Part;

pub struct ScannedEntry {
    pub user_id: String,
    pub part: Part,
    /// As much as a ranking shows.
    pub entry: Entry,
}

/// Goes through a period's entries by part and user id, and leaves out those of hidden users.
pub struct PeriodScan {
    /// The part and the user that it has reached.
    slot: Slot,
    after: String,
    with_parts: bool,
    /// Its entries are a league's, which know who was hidden when the period ended.
    is_league: bool,
}

impl PeriodScan {
    pub fn new(board: &Board, period: Slot, with_parts: bool) -> Self {
        Self {
            slot: period.whole(),
            after: String::new(),
            with_parts,
            is_league: board.league_in(period).is_some(),
        }
    }

    /// `None` at the end.
    pub async fn next(&mut self, sql: &Sql<'_>, limit: usize) -> Result<Option<Vec<ScannedEntry>>> {
        let mut rows = Self::read(sql, entries_of(self.slot, &self.after, limit)).await?;
        if rows.is_empty() && self.with_parts {
            let later = in_period(self.slot).filter(Column::Part.gt(self.slot.part.to_string()));
            let later = later.order_by_asc(Column::Part).order_by_asc(Column::UserId).limit(limit as u64);
            rows = Self::read(sql, later).await?;
        }
        let Some(last) = rows.last() else { return Ok(None) };
        let part = |row| column::<String>(row, 9)?.parse().map_err(Error::internal);
        (self.slot.part, self.after) = (part(last)?, column(last, 0)?);

        let mut visible = Vec::with_capacity(rows.len());
        for row in &rows {
            let entry = shown_entry(row)?;
            // Just after a hiding, the totals go by the entry's mark and not yet by the user's.
            let hidden: Option<bool> =
                column(row, if entry.segments.is_empty() && !self.is_league { 10 } else { 11 })?;
            if hidden == Some(false) {
                visible.push(ScannedEntry { user_id: column(row, 0)?, part: part(row)?, entry });
            }
        }
        Ok(Some(visible))
    }

    async fn read(sql: &Sql<'_>, select: Select<Entity>) -> Result<Vec<QueryResult>> {
        let select = row_columns(select, Column::UserId)
            .column(Column::Part)
            .column_as(users::Column::Hidden, "user_hidden")
            .column(Column::Hidden);
        sql.pools.timed(sql.query_all_raw(select.build(sql.backend()))).await
    }
}
