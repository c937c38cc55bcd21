//! Entries and totals, and the rows of rankings that are made from them.

use foldhash::{HashMap, HashSet};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IdenStatic, JoinType, QueryFilter, QueryOrder, QueryResult,
    QuerySelect, QueryTrait, Select, Value,
};

use super::entities::{entries, totals, users};
use super::{Sql, Writes, from_optional_json, list_to_json};
use crate::model::board::Board;
use crate::model::error::{Error, Result};
use crate::model::ranking::key::Layout;
use crate::model::ranking::row::{Total, entry_row, total_row};
use crate::model::ranking::{Group, Member, RankingId};
use crate::model::scoring::change::Operator;
use crate::model::scoring::entry::{Entry, Segments, Slot};
use crate::model::scoring::late::Streak;
use crate::model::user::User;

pub(super) const ENTRY_KEY: [entries::Column; 4] =
    [entries::Column::UserId, entries::Column::Board, entries::Column::WindowNo, entries::Column::Period];
pub(super) const TOTAL_KEY: [totals::Column; 5] = [
    totals::Column::Board,
    totals::Column::WindowNo,
    totals::Column::Period,
    totals::Column::Attribute,
    totals::Column::Segment,
];
pub(super) const SEGMENTS: [entries::Column; 4] = [
    entries::Column::Segment0,
    entries::Column::Segment1,
    entries::Column::Segment2,
    entries::Column::Segment3,
];

/// A streak's operator is stored as its position here.
const OPERATORS: [Option<Operator>; 4] =
    [None, Some(Operator::Increment), Some(Operator::Set), Some(Operator::Best)];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TotalId {
    pub slot: Slot,
    pub attribute: u8,
    pub value: String,
}

pub(super) fn entry_key(user_id: &str, slot: Slot) -> Vec<Value> {
    vec![user_id.into(), slot.board.into(), i16::from(slot.window).into(), slot.period.into()]
}

fn total_key(TotalId { slot, attribute, value }: &TotalId) -> Vec<Value> {
    vec![
        slot.board.into(),
        i16::from(slot.window).into(),
        slot.period.into(),
        i16::from(*attribute).into(),
        value.into(),
    ]
}

/// An entry, with whose it is and where.
pub type UserEntry = (String, Slot, Entry);

pub(super) fn entry(row: entries::Model) -> Result<UserEntry> {
    let slot = Slot { board: row.board, window: row.window_no as u8, period: row.period };
    let entry = Entry {
        score: wide(row.score, row.score_high),
        tiebreaks: from_optional_json(row.tiebreaks.as_deref())?,
        reached: row.reached,
        since: row.since,
        increments: row.increments,
        achieved_at: row.achieved_at,
        streak: Streak {
            operator: OPERATORS.get(row.streak_operator as usize).copied().flatten(),
            since: row.streak_since,
            latest: row.streak_latest,
        },
        metadata: row.metadata,
        segments: [row.segment0, row.segment1, row.segment2, row.segment3],
        hidden: row.hidden,
    };
    Ok((row.user_id, slot, entry))
}

const ROW_COLUMNS: [entries::Column; 7] = [
    entries::Column::UserId,
    entries::Column::Score,
    entries::Column::ScoreHigh,
    entries::Column::Tiebreaks,
    entries::Column::Reached,
    entries::Column::AchievedAt,
    entries::Column::Metadata,
];

type Text = Option<String>;
/// `ROW_COLUMNS`, then the user's name, hidden, attributes and metadata.
type RowColumns = (String, i64, Option<i64>, Text, i64, i64, Text, Text, Option<bool>, Text, Text);

/// From `RowColumns`, followed by the segments that the board has.
fn member(board: &Board, layout: Layout, row: &QueryResult) -> Result<Member> {
    let columns: RowColumns = row.try_get_many_by_index().map_err(Error::internal)?;
    let mut segments = Segments::default();
    for (segment, column) in segments.iter_mut().zip(SEGMENTS).take(board.segment_by.len()) {
        *segment = row.try_get_by(column.as_str()).map_err(Error::internal)?;
    }
    let (id, low, high, tiebreaks, reached, achieved_at, metadata, name, hidden, attributes, user_metadata) =
        columns;
    let (Some(name), Some(false)) = (name, hidden) else { return Ok((id, None)) };
    let attributes = from_optional_json(attributes.as_deref())?;
    let user = User { id, name, metadata: user_metadata, attributes, hidden: false };
    let (score, tiebreaks) = (wide(low, high), from_optional_json(tiebreaks.as_deref())?);
    let entry = Entry { score, tiebreaks, reached, achieved_at, metadata, segments, ..Entry::default() };
    let row = entry_row(board, layout, &user, &entry);
    Ok((user.id, Some(row)))
}

fn wide(low: i64, high: Option<i64>) -> i128 {
    high.map_or(low.into(), |high| (i128::from(high) << 64) | i128::from(low as u64))
}

fn total(row: totals::Model) -> Result<(TotalId, Total)> {
    let slot = Slot { board: row.board, window: row.window_no as u8, period: row.period };
    let total = Total {
        sum: row.total.parse().map_err(Error::internal)?,
        members: row.members,
        reached: row.reached,
    };
    Ok((TotalId { slot, attribute: row.attribute as u8, value: row.segment }, total))
}

/// The entries of a ranking of users, by user id, from just after `after`.
fn entries_of(RankingId { slot, group }: &RankingId, after: &str, limit: usize) -> Select<entries::Entity> {
    let mut select = entries::Entity::find()
        .filter(entries::Column::Board.eq(slot.board))
        .filter(entries::Column::WindowNo.eq(i16::from(slot.window)))
        .filter(entries::Column::Period.eq(slot.period))
        .filter(entries::Column::UserId.gt(after));
    if let Group::Segment { attribute, value } = group {
        select = select.filter(SEGMENTS[usize::from(*attribute)].eq(value));
    }
    select.order_by_asc(entries::Column::UserId).limit(limit as u64)
}

fn totals_of(slot: Slot, attribute: u8, after: &str, limit: usize) -> Select<totals::Entity> {
    totals::Entity::find()
        .filter(totals::Column::Board.eq(slot.board))
        .filter(totals::Column::WindowNo.eq(i16::from(slot.window)))
        .filter(totals::Column::Period.eq(slot.period))
        .filter(totals::Column::Attribute.eq(i16::from(attribute)))
        .filter(totals::Column::Segment.gt(after))
        .order_by_asc(totals::Column::Segment)
        .limit(limit as u64)
}

impl Sql<'_> {
    pub async fn entries(&self, keys: impl Iterator<Item = (&str, Slot)>) -> Result<Vec<UserEntry>> {
        let keys = keys.map(|(user_id, slot)| entry_key(user_id, slot)).collect();
        self.find::<entries::Entity>(&ENTRY_KEY, keys).await?.into_iter().map(entry).collect()
    }

    /// The next entries of a ranking of users by id, from just after `after`.
    pub async fn entries_after(
        &self,
        ranking: &RankingId,
        after: &str,
        limit: usize,
    ) -> Result<Vec<UserEntry>> {
        self.all(entries_of(ranking, after, limit)).await?.into_iter().map(entry).collect()
    }

    pub async fn totals(&self, ids: impl Iterator<Item = &TotalId>) -> Result<HashMap<TotalId, Total>> {
        self.find::<totals::Entity>(&TOTAL_KEY, ids.map(total_key).collect())
            .await?
            .into_iter()
            .map(total)
            .collect()
    }

    /// How many members a ranking has, hidden users included, counting no further than `limit`.
    pub async fn count_members(&self, ranking: &RankingId, limit: usize) -> Result<usize> {
        Ok(match ranking.group {
            Group::Totals { attribute } => {
                self.all(totals_of(ranking.slot, attribute, "", limit)).await?.len()
            }
            _ => self.user_ids_after(ranking, "", limit).await?.len(),
        })
    }

    pub async fn user_ids_after(
        &self,
        ranking: &RankingId,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        let ids = entries_of(ranking, after, limit).select_only().column(entries::Column::UserId);
        self.pools.timed(ids.into_tuple().all(self)).await
    }

    /// The next members of a ranking by id, from just after `after`. Hidden users come without a row.
    pub async fn members_after(
        &self,
        board: &Board,
        ranking: &RankingId,
        after: &str,
        limit: usize,
    ) -> Result<Vec<Member>> {
        let layout = ranking.layout(board);
        if let Group::Totals { attribute } = ranking.group {
            let totals =
                self.all(totals_of(ranking.slot, attribute, after, limit)).await?.into_iter().map(total);
            let member = |(id, total): (TotalId, Total)| {
                let row = total_row(layout, &id.value, &total);
                (id.value, Some(row))
            };
            return totals.map(|total| total.map(member)).collect();
        }
        // A load reads millions of these, so it takes only the columns that a row holds.
        let owner =
            entries::Entity::belongs_to(users::Entity).from(entries::Column::UserId).to(users::Column::Id);
        let select = entries_of(ranking, after, limit)
            .join(JoinType::LeftJoin, owner.into())
            .select_only()
            .columns(ROW_COLUMNS)
            .columns([users::Column::Name, users::Column::Hidden, users::Column::Attributes])
            .column_as(users::Column::Metadata, "user_metadata")
            .columns(SEGMENTS.into_iter().take(board.segment_by.len()));
        let rows = self.pools.timed(self.query_all_raw(select.build(self.backend()))).await?;
        rows.iter().map(|row| member(board, layout, row)).collect()
    }

    /// The present rows of these members of these rankings.
    pub async fn members(
        &self,
        board: &Board,
        wanted: Vec<(RankingId, Vec<String>)>,
    ) -> Result<Vec<(RankingId, Vec<Member>)>> {
        let (mut entry_keys, mut total_ids) = (HashSet::default(), Vec::new());
        for (RankingId { slot, group }, ids) in &wanted {
            match *group {
                Group::Totals { attribute } => {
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
        let users = self.users(entries.iter().map(|(id, ..)| id.as_str())).await?;
        let users: HashMap<_, _> = users.iter().map(|user| (user.id.as_str(), &**user)).collect();
        let entries: HashMap<_, _> =
            entries.iter().map(|(id, slot, entry)| ((id.as_str(), *slot), entry)).collect();

        let rows = wanted.into_iter().map(|(ranking, ids)| {
            let (layout, slot) = (ranking.layout(board), ranking.slot);
            let row = |id: &str| match ranking.group {
                Group::Totals { attribute } => {
                    Some(total_row(layout, id, totals.get(&TotalId { slot, attribute, value: id.into() })?))
                }
                _ => ranking.row(board, layout, users.get(id)?, entries.get(&(id, slot))?),
            };
            let members = ids.into_iter().map(|id| (row(&id), id)).map(|(row, id)| (id, row)).collect();
            (ranking, members)
        });
        Ok(rows.collect())
    }
}

impl Writes {
    pub fn set_entry(&mut self, user_id: &str, slot: Slot, entry: Option<&Entry>, is_new: bool) {
        let Some(entry) = entry else { return self.deleted.entries.push(entry_key(user_id, slot)) };
        let [segment0, segment1, segment2, segment3] = entry.segments.clone();
        let rows = if is_new { &mut self.new_entries } else { &mut self.entries };
        rows.push(entries::Model {
            user_id: user_id.into(),
            board: slot.board,
            window_no: slot.window.into(),
            period: slot.period,
            score: entry.score as i64,
            score_high: i64::try_from(entry.score).is_err().then_some((entry.score >> 64) as i64),
            tiebreaks: list_to_json(&entry.tiebreaks),
            reached: entry.reached,
            since: entry.since,
            increments: entry.increments,
            achieved_at: entry.achieved_at,
            streak_operator: OPERATORS.iter().take_while(|each| **each != entry.streak.operator).count()
                as i16,
            streak_since: entry.streak.since,
            streak_latest: entry.streak.latest,
            metadata: entry.metadata.clone(),
            segment0,
            segment1,
            segment2,
            segment3,
            hidden: entry.hidden,
        });
    }

    pub fn set_total(&mut self, id: &TotalId, total: Option<&Total>) {
        let Some(total) = total else { return self.deleted.totals.push(total_key(id)) };
        self.totals.push(totals::Model {
            board: id.slot.board,
            window_no: id.slot.window.into(),
            period: id.slot.period,
            attribute: id.attribute.into(),
            segment: id.value.clone(),
            total: total.sum.to_string(),
            members: total.members,
            reached: total.reached,
        });
    }
}
