//! The rows of rankings, made from entries and totals.

use foldhash::{HashMap, HashSet};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, JoinType, QueryFilter, QueryOrder, QueryResult, QuerySelect,
    QueryTrait, Select, TryGetable,
};
use serde::de::DeserializeOwned;

use super::entities::entries::{Column, Entity};
use super::entities::{memberships, users};
use super::entries::{entry, wide};
use super::{Sql, TotalId, UserEntry, from_optional_json};
use crate::model::board::Board;
use crate::model::error::{Error, Result};
use crate::model::ranking::key::Layout;
use crate::model::ranking::row::total_row;
use crate::model::ranking::{Group, Member, RankingId};
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::user::User;

const ROW_COLUMNS: [Column; 9] = [
    Column::UserId,
    Column::Score,
    Column::ScoreHigh,
    Column::Tiebreaks,
    Column::Reached,
    Column::AchievedAt,
    Column::Metadata,
    Column::Segments,
    Column::Increments,
];

/// From `ROW_COLUMNS`, followed by the user's name, hidden, attributes and metadata.
fn member(board: &Board, ranking: &RankingId, layout: Layout, row: &QueryResult) -> Result<Member> {
    fn column<T: TryGetable>(row: &QueryResult, index: usize) -> Result<T> {
        row.try_get_by_index(index).map_err(Error::internal)
    }
    fn json<T: DeserializeOwned + Default>(row: &QueryResult, index: usize) -> Result<T> {
        from_optional_json(column::<Option<String>>(row, index)?.as_deref())
    }

    let id = column(row, 0)?;
    let (Some(name), Some(false)) = (column(row, 9)?, column(row, 10)?) else { return Ok((id, None)) };
    let user = User { id, name, attributes: json(row, 11)?, metadata: column(row, 12)?, hidden: false };
    let entry = Entry {
        score: wide(column(row, 1)?, column(row, 2)?),
        tiebreaks: json(row, 3)?,
        reached: column(row, 4)?,
        achieved_at: column(row, 5)?,
        metadata: column(row, 6)?,
        segments: json(row, 7)?,
        count: column(row, 8)?,
        ..Entry::default()
    };
    let row = ranking.row(board, layout, &user, &entry);
    Ok((user.id, row))
}

/// A slot's entries by user id, from just after `after`.
fn entries_of(slot: Slot, after: &str, limit: usize) -> Select<Entity> {
    Entity::find()
        .filter(Column::Board.eq(slot.board))
        .filter(Column::WindowNo.eq(i16::from(slot.window)))
        .filter(Column::Period.eq(slot.period))
        .filter(Column::Part.eq(slot.part.to_string()))
        .filter(Column::UserId.gt(after))
        .order_by_asc(Column::UserId)
        .limit(limit as u64)
}

impl Sql<'_> {
    /// A slot's next entries by user id, from just after `after`.
    pub async fn entries_after(&self, slot: Slot, after: &str, limit: usize) -> Result<Vec<UserEntry>> {
        self.all(entries_of(slot, after, limit)).await?.into_iter().map(entry).collect()
    }

    /// The ids of a ranking's next members, hidden users included, from just after `after`.
    pub async fn member_ids_after(
        &self,
        ranking: &RankingId,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        let slot = ranking.slot;
        match &ranking.group {
            Group::Everyone => {
                let ids = entries_of(slot, after, limit).select_only().column(Column::UserId);
                self.pools.timed(ids.into_tuple().all(self)).await
            }
            Group::Segment { attribute, value } => {
                let select = memberships::Entity::find()
                    .filter(memberships::Column::Board.eq(slot.board))
                    .filter(memberships::Column::WindowNo.eq(i16::from(slot.window)))
                    .filter(memberships::Column::Period.eq(slot.period))
                    .filter(memberships::Column::Part.eq(slot.part.to_string()))
                    .filter(memberships::Column::Attribute.eq(i16::from(*attribute)))
                    .filter(memberships::Column::Segment.eq(value))
                    .filter(memberships::Column::UserId.gt(after))
                    .order_by_asc(memberships::Column::UserId);
                Ok(self.all(select.limit(limit as u64)).await?.into_iter().map(|row| row.user_id).collect())
            }
            Group::Totals { attribute, .. } => {
                let totals = self.totals_after(slot, *attribute, after, limit).await?;
                Ok(totals.into_iter().map(|(id, _)| id.value).collect())
            }
        }
    }

    /// The next members of a ranking by id, from just after `after`. Hidden users come without a row.
    pub async fn members_after(
        &self,
        board: &Board,
        ranking: &RankingId,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Member>> {
        if ranking.group != Group::Everyone {
            let ids = self.member_ids_after(ranking, after, limit).await?;
            return self.members_by_id(board, ranking, ids).await;
        }
        // A load reads millions of these, so it takes only the columns that a row holds.
        let owner = Entity::belongs_to(users::Entity).from(Column::UserId).to(users::Column::Id);
        let select = entries_of(ranking.slot, after, limit)
            .join(JoinType::LeftJoin, owner.into())
            .select_only()
            .columns(ROW_COLUMNS)
            .columns([users::Column::Name, users::Column::Hidden, users::Column::Attributes])
            .column_as(users::Column::Metadata, "user_metadata");
        let rows = self.pools.timed(self.query_all_raw(select.build(self.backend()))).await?;
        let layout = ranking.layout(board);
        rows.iter().map(|row| member(board, ranking, layout, row)).collect()
    }

    pub async fn members_by_id(
        &self,
        board: &Board,
        ranking: &RankingId,
        ids: Vec<String>,
    ) -> Result<Vec<Member>> {
        let mut rankings = self.members(board, vec![(ranking.clone(), ids)]).await?;
        Ok(rankings.pop().map(|(_, members)| members).unwrap_or_default())
    }

    /// The present rows of these members of these rankings.
    pub async fn members(
        &self,
        board: &Board,
        wanted: Vec<(RankingId, Vec<String>)>,
    ) -> Result<Vec<(RankingId, Vec<Member>)>> {
        let (mut entry_keys, mut total_ids) = (HashSet::default(), HashSet::default());
        for (RankingId { slot, group }, ids) in &wanted {
            match *group {
                Group::Totals { attribute, .. } => {
                    total_ids.extend(ids.iter().map(|id| TotalId {
                        slot: *slot,
                        attribute,
                        value: id.clone(),
                    }));
                }
                _ => entry_keys.extend(ids.iter().map(|id| (id.as_str(), *slot))),
            }
        }
        let totals = self.totals(total_ids.iter()).await?;
        let entries = self.entries(entry_keys.into_iter()).await?;
        let user_ids: HashSet<_> = entries.iter().map(|(id, ..)| id.as_str()).collect();
        let users = self.users(user_ids.into_iter()).await?;
        let users: HashMap<_, _> = users.iter().map(|user| (user.id.as_str(), &**user)).collect();
        let entries: HashMap<_, _> =
            entries.iter().map(|(id, slot, entry)| ((id.as_str(), *slot), entry)).collect();

        let rows = wanted.into_iter().map(|(ranking, ids)| {
            let (layout, slot) = (ranking.layout(board), ranking.slot);
            let row = |id: &str| match ranking.group {
                Group::Totals { attribute, measure } => {
                    let total = totals.get(&TotalId { slot, attribute, value: id.into() })?;
                    Some(total_row(layout, measure, id, total))
                }
                _ => ranking.row(board, layout, users.get(id)?, entries.get(&(id, slot))?),
            };
            let members = ids.into_iter().map(|id| (row(&id), id)).map(|(row, id)| (id, row)).collect();
            (ranking, members)
        });
        Ok(rows.collect())
    }
}
