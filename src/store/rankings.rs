//! The rows of rankings, made from entries and totals.

use foldhash::{HashMap, HashSet};
use sea_orm::sea_query::{Expr, SelectStatement};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, JoinType, QueryFilter, QueryOrder, QueryResult, QuerySelect,
    QueryTrait, Select, TryGetable,
};
use serde::de::DeserializeOwned;

use super::entities::entries::{Column, Entity};
use super::entities::{memberships, results, users};
use super::entries::{entry, wide};
use super::results::results_of;
use super::{Sql, TotalId, UserEntry, from_optional_json};
use crate::model::board::Board;
use crate::model::error::{Error, Result};
use crate::model::ranking::key::Layout;
use crate::model::ranking::row::total_row;
use crate::model::ranking::{Group, Member, RankingId};
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::time::Time;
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

pub(super) fn column<T: TryGetable>(row: &QueryResult, index: usize) -> Result<T> {
    row.try_get_by_index(index).map_err(Error::internal)
}

fn json<T: DeserializeOwned + Default>(row: &QueryResult, index: usize) -> Result<T> {
    from_optional_json(column::<Option<String>>(row, index)?.as_deref())
}

/// `ROW_COLUMNS` of entries or results, joined to their users. A load reads millions of these, so it takes no more.
pub(super) fn row_columns<E: EntityTrait>(select: Select<E>, user_id: E::Column) -> Select<E> {
    let owner = E::belongs_to(users::Entity).from(user_id).to(users::Column::Id);
    let joined = select.join(JoinType::LeftJoin, owner.into()).select_only();
    ROW_COLUMNS.iter().fold(joined, |select, name| select.expr(Expr::col((E::default(), *name))))
}

/// As much of an entry as `ROW_COLUMNS` has.
pub(super) fn shown_entry(row: &QueryResult) -> Result<Entry> {
    Ok(Entry {
        score: wide(column(row, 1)?, column(row, 2)?),
        tiebreaks: json(row, 3)?,
        reached: column(row, 4)?,
        achieved_at: column(row, 5)?,
        metadata: column(row, 6)?,
        segments: json(row, 7)?,
        count: column(row, 8)?,
        ..Entry::default()
    })
}

fn with_profiles<E: EntityTrait>(select: Select<E>, user_id: E::Column) -> SelectStatement {
    row_columns(select, user_id)
        .columns([users::Column::Name, users::Column::Hidden, users::Column::Attributes])
        .column_as(users::Column::Metadata, "user_metadata")
        .into_query()
}

/// From a row of `with_profiles`.
fn member(board: &Board, ranking: &RankingId, layout: Layout, row: &QueryResult) -> Result<Member> {
    let id: String = column(row, 0)?;
    // One who is being erased has no name.
    let user = match column::<Option<String>>(row, 9)?.filter(|name| !name.is_empty()) {
        Some(name) => User {
            id,
            name,
            hidden: column(row, 10)?,
            attributes: json(row, 11)?,
            metadata: column(row, 12)?,
            // No row shows it.
            status: Default::default(),
        },
        None if ranking.slot.is_final() => User::nameless(&id),
        None => return Ok((id, None)),
    };
    let row = ranking.row(board, layout, &user, &shown_entry(row)?);
    Ok((user.id, row))
}

pub(super) fn in_period(slot: Slot) -> Select<Entity> {
    Entity::find()
        .filter(Column::Board.eq(slot.board))
        .filter(Column::WindowNo.eq(i16::from(slot.window)))
        .filter(Column::Period.eq(slot.period))
}

/// A slot's entries by user id, from just after `after`.
pub(super) fn entries_of(slot: Slot, after: &str, limit: usize) -> Select<Entity> {
    in_period(slot)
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

    /// The first of a window's periods from this one on that has entries.
    pub async fn first_period_with_entries(&self, from: Slot) -> Result<Option<Time>> {
        let later = Entity::find()
            .filter(Column::Board.eq(from.board))
            .filter(Column::WindowNo.eq(i16::from(from.window)))
            .filter(Column::Period.gte(from.period));
        Ok(self.first(later.order_by_asc(Column::Period)).await?.map(|row| row.period))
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
            Group::Everyone if slot.is_final() => {
                let ids = results_of(slot, after, limit).select_only().column(results::Column::UserId);
                self.pools.timed(ids.into_tuple().all(self)).await
            }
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
            Group::League { league, group } => {
                self.seated_after((*league, slot.period, *group), after, limit).await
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
        let select = match ranking.slot.is_final() {
            true => with_profiles(results_of(ranking.slot, after, limit), results::Column::UserId),
            false => with_profiles(entries_of(ranking.slot, after, limit), Column::UserId),
        };
        let rows = self.pools.timed(self.query_all(&select)).await?;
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
        let mut seat_keys = HashSet::default();
        for (RankingId { slot, group }, ids) in &wanted {
            if let Group::League { league, .. } = *group {
                seat_keys.extend(ids.iter().map(|id| (id.as_str(), league, slot.period)));
            }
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
        let (totals, seats) =
            (self.totals(total_ids.iter()).await?, self.seats(seat_keys.into_iter()).await?);
        let mut entries =
            self.entries(entry_keys.iter().copied().filter(|(_, slot)| !slot.is_final())).await?;
        let results = self.results(entry_keys.into_iter().filter(|(_, slot)| slot.is_final())).await?;
        entries.extend(results.into_iter().map(|result| (result.user_id, result.slot, result.entry)));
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
                Group::League { league, group }
                    if seats.get(&(id.into(), league, slot.period))?.group != group =>
                {
                    None
                }
                _ => {
                    let nameless = slot.is_final().then(|| User::nameless(id));
                    let user = users.get(id).copied().or(nameless.as_ref())?;
                    ranking.row(board, layout, user, entries.get(&(id, slot))?)
                }
            };
            let members = ids.into_iter().map(|id| (row(&id), id)).map(|(row, id)| (id, row)).collect();
            (ranking, members)
        });
        Ok(rows.collect())
    }
}
