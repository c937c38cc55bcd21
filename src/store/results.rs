//! The entries of final periods, and the claims of their prizes.

use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select, Value};
use serde::{Deserialize, Serialize};

use super::entities::results::{Column, Entity, Model};
use super::entries::{halves, membership, wide};
use super::{Sql, Writes, from_optional_json, list_to_json, to_json};
use crate::model::Seq;
use crate::model::error::{Error, Result};
use crate::model::league::{LeagueGroup, Zone};
use crate::model::ranking::result::StoredResult;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::time::Time;

pub(super) const RESULT_KEY: [Column; 4] = [Column::Board, Column::Period, Column::Part, Column::UserId];
const USERS_PER_QUERY: usize = 250;

#[derive(Clone, Copy)]
pub struct ResultFilter<'a> {
    pub user_id: &'a str,
    pub generation: Seq,
    /// Only those with a prize that is yet to be claimed, or only the others.
    pub unclaimed: Option<bool>,
}

/// Where a result lies among its user's.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ResultPlace {
    ended_at: Time,
    archive: Seq,
}

impl From<&StoredResult> for ResultPlace {
    fn from(result: &StoredResult) -> Self {
        Self { ended_at: result.ended_at, archive: result.slot.board }
    }
}

fn result_key(user_id: &str, slot: Slot) -> Vec<Value> {
    vec![slot.board.into(), slot.period.into(), slot.part.to_string().into(), user_id.into()]
}

pub(super) fn result(row: Model) -> Result<StoredResult> {
    let entry = Entry {
        score: wide(row.score, row.score_high),
        tiebreaks: from_optional_json(row.tiebreaks.as_deref())?,
        reached: row.reached,
        achieved_at: row.achieved_at,
        metadata: row.metadata,
        segments: from_optional_json(row.segments.as_deref())?,
        count: row.increments,
        ..Entry::default()
    };
    Ok(StoredResult {
        user_id: row.user_id,
        slot: Slot {
            part: row.part.parse().map_err(Error::internal)?,
            ..Slot::new(row.board, 0, row.period)
        },
        entry,
        generation: row.generation,
        ended_at: row.ended_at,
        league: row.group_no.map(|group| {
            (
                LeagueGroup::from_stored(group),
                row.zone.map(|step| if step > 0 { Zone::Promotion } else { Zone::Relegation }),
            )
        }),
        rank: row.final_rank.map(|rank| rank as u32),
        prize: row.prize.map(|number| number as usize),
        claimed_at: row.claimed_at,
        claim_key: row.claim_key,
    })
}

pub(super) fn in_period(slot: Slot) -> Select<Entity> {
    Entity::find().filter(Column::Board.eq(slot.board)).filter(Column::Period.eq(slot.period))
}

/// A slot's results by user id, from just after `after`.
pub(super) fn results_of(slot: Slot, after: &str, limit: usize) -> Select<Entity> {
    in_period(slot)
        .filter(Column::Part.eq(slot.part.to_string()))
        .filter(Column::UserId.gt(after))
        .order_by_asc(Column::UserId)
        .limit(limit as u64)
}

pub(super) fn has_unclaimed_prize() -> Condition {
    Condition::all().add(Column::Prize.is_not_null()).add(Column::ClaimedAt.is_null())
}

fn of_user(user_id: &str, generation: Seq) -> Select<Entity> {
    Entity::find().filter(Column::UserId.eq(user_id)).filter(Column::Generation.eq(generation))
}

impl Sql<'_> {
    async fn select_results(&self, select: Select<Entity>, limit: usize) -> Result<Vec<StoredResult>> {
        self.all(select.limit(limit as u64)).await?.into_iter().map(result).collect()
    }

    pub async fn results(&self, wanted: impl Iterator<Item = (&str, Slot)>) -> Result<Vec<StoredResult>> {
        let keys = wanted.map(|(user_id, slot)| result_key(user_id, slot)).collect();
        self.find::<Entity>(&RESULT_KEY, keys).await?.into_iter().map(result).collect()
    }

    /// A user's results in whole rankings, newest first.
    pub async fn results_before(
        &self,
        filter: ResultFilter<'_>,
        before: Option<ResultPlace>,
        limit: usize,
    ) -> Result<Vec<StoredResult>> {
        let mut select = of_user(filter.user_id, filter.generation).filter(Column::Part.eq(""));
        if let Some(unclaimed) = filter.unclaimed {
            select =
                select.filter(if unclaimed { has_unclaimed_prize() } else { has_unclaimed_prize().not() });
        }
        if let Some(ResultPlace { ended_at, archive }) = before {
            let is_past = Condition::any().add(Column::EndedAt.lt(ended_at)).add(Column::Board.lt(archive));
            select = select.filter(Column::EndedAt.lte(ended_at)).filter(is_past);
        }
        self.select_results(select.order_by_desc(Column::EndedAt).order_by_desc(Column::Board), limit).await
    }

    /// Some of a user's results on a board. Those in whole rankings come last.
    pub async fn some_results_of(
        &self,
        user_id: &str,
        generation: Seq,
        limit: usize,
    ) -> Result<Vec<StoredResult>> {
        self.select_results(of_user(user_id, generation).order_by_desc(Column::Part), limit).await
    }

    /// Pairs of a user and the generation of a board on which they have results.
    pub async fn generations_with_results(&self, user_ids: &[&str]) -> Result<Vec<(String, Seq)>> {
        let mut pairs = Vec::new();
        for ids in user_ids.chunks(USERS_PER_QUERY) {
            let theirs = Entity::find().filter(Column::UserId.is_in(ids.iter().copied()));
            let distinct = theirs.select_only().columns([Column::UserId, Column::Generation]).distinct();
            pairs.extend(self.pools.timed(distinct.into_tuple::<(String, Seq)>().all(self)).await?);
        }
        Ok(pairs)
    }

    /// False if it was claimed before. Of claims that meet, the database lets one through.
    pub async fn claim_prize(&self, claimed: &StoredResult) -> Result<bool> {
        let key = RESULT_KEY.iter().zip(result_key(&claimed.user_id, claimed.slot));
        let update = key
            .fold(Entity::update_many(), |update, (column, value)| update.filter(column.eq(value)))
            .filter(has_unclaimed_prize())
            .col_expr(Column::ClaimedAt, claimed.claimed_at.into())
            .col_expr(Column::ClaimKey, claimed.claim_key.clone().into());
        self.changes_a_row(update).await
    }
}

impl Writes {
    /// `lists_segments` is false under STAY, where a segment's ranking is made of shares.
    pub fn add_result(&mut self, result: StoredResult, lists_segments: bool) {
        let StoredResult { user_id, slot, entry, .. } = result;
        if lists_segments {
            self.set_memberships(&user_id, slot, [&[], &entry.segments]);
        }
        let (score, score_high) = halves(entry.score);
        self.results.push(Model {
            board: slot.board,
            period: slot.period,
            part: slot.part.into(),
            user_id,
            generation: result.generation,
            ended_at: result.ended_at,
            score,
            score_high,
            tiebreaks: list_to_json(&entry.tiebreaks),
            reached: entry.reached,
            achieved_at: entry.achieved_at,
            metadata: entry.metadata,
            segments: (!entry.segments.is_empty()).then(|| to_json(&entry.segments)),
            increments: entry.count,
            group_no: result.league.map(|(group, _)| group.stored()),
            zone: result
                .league
                .and_then(|(_, zone)| zone)
                .map(|zone| if zone == Zone::Promotion { 1 } else { -1 }),
            final_rank: result.rank.map(i64::from),
            prize: result.prize.map(|number| number as i64),
            claimed_at: result.claimed_at,
            claim_key: result.claim_key,
        });
    }

    pub fn delete_result(&mut self, StoredResult { user_id, slot, entry, .. }: &StoredResult) {
        self.deleted.results.push(result_key(user_id, *slot));
        self.deleted
            .memberships
            .extend(entry.segments.iter().map(|segment| membership(user_id, *slot, segment)));
    }
}
