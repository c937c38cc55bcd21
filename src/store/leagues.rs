//! A league's players, their seats, and what became of each group.

use std::collections::BTreeMap;

use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entities::{outcomes, players, seats, tiers};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::league::player::Player;
use crate::model::league::settlement::GroupOutcome;
use crate::model::league::{LeagueGroup, Seat};
use crate::model::ranking::{Group, RankingId, SortKeys};
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;

/// A league, a period and a group.
pub type GroupKey = (Seq, Time, LeagueGroup);
/// A league, a period and a tier.
pub type TierKey = (Seq, Time, u8);

const GROUP_KEY: [seats::Column; 3] = [seats::Column::League, seats::Column::Period, seats::Column::GroupNo];

fn seat(row: &seats::Model) -> Seat {
    Seat { period: row.period, group: LeagueGroup::from_stored(row.group_no), position: row.position as u16 }
}

impl Sql<'_> {
    /// By user and league.
    pub async fn players(
        &self,
        wanted: impl Iterator<Item = (&str, Seq)>,
    ) -> Result<Vec<((String, Seq), Player)>> {
        let keys = wanted.map(|(user_id, league)| vec![user_id.into(), league.into()]).collect();
        let rows =
            self.find::<players::Entity>(&[players::Column::UserId, players::Column::League], keys).await?;
        rows.into_iter().map(|row| Ok(((row.user_id, row.league), from_json(&row.body)?))).collect()
    }

    pub async fn leagues_of(&self, user_id: &str) -> Result<Vec<Seq>> {
        let rows = self.all(players::Entity::find().filter(players::Column::UserId.eq(user_id))).await?;
        Ok(rows.into_iter().map(|row| row.league).collect())
    }

    /// By user, league and period.
    pub async fn seats(
        &self,
        wanted: impl Iterator<Item = (&str, Seq, Time)>,
    ) -> Result<HashMap<(String, Seq, Time), Seat>> {
        let keys = wanted.map(|(user_id, league, period)| vec![user_id.into(), league.into(), period.into()]);
        let columns = [seats::Column::UserId, seats::Column::League, seats::Column::Period];
        let rows = self.find::<seats::Entity>(&columns, keys.collect()).await?;
        Ok(rows
            .into_iter()
            .map(|row| (seat(&row), row))
            .map(|(seat, row)| ((row.user_id, row.league, row.period), seat))
            .collect())
    }

    /// The ids of a group's next members, from just after `after`.
    pub(super) async fn seated_after(
        &self,
        (league, period, group): GroupKey,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        let select = seats::Entity::find()
            .filter(seats::Column::League.eq(league))
            .filter(seats::Column::Period.eq(period))
            .filter(seats::Column::GroupNo.eq(group.stored()))
            .filter(seats::Column::UserId.gt(after))
            .order_by_asc(seats::Column::UserId);
        Ok(self.all(select.limit(limit as u64)).await?.into_iter().map(|row| row.user_id).collect())
    }

    /// How many seats each tier has given out in these periods of these leagues.
    pub async fn seated(&self, periods: impl Iterator<Item = (Seq, Time)>) -> Result<HashMap<TierKey, u32>> {
        let keys = periods.map(|(league, period)| vec![league.into(), period.into()]).collect();
        let rows = self.find::<tiers::Entity>(&[tiers::Column::League, tiers::Column::Period], keys).await?;
        Ok(rows
            .into_iter()
            .map(|row| ((row.league, row.period, row.tier as u8), row.seated as u32))
            .collect())
    }

    /// Of some groups of one ended period. Until that is final, they are worked out from its frozen entries.
    pub async fn outcomes(
        &self,
        board: &Board,
        period: Time,
        groups: &[LeagueGroup],
    ) -> Result<BTreeMap<LeagueGroup, GroupOutcome>> {
        let (window, league) = board.required_league()?;
        let slot = board.slot_to_read(window, period);
        let keys = |first: Seq| {
            groups.iter().map(|group| vec![first.into(), period.into(), group.stored().into()]).collect()
        };
        if slot.is_final() {
            let columns = [outcomes::Column::Board, outcomes::Column::Period, outcomes::Column::GroupNo];
            let rows = self.find::<outcomes::Entity>(&columns, keys(slot.board)).await?;
            return rows
                .iter()
                .map(|row| Ok((LeagueGroup::from_stored(row.group_no), from_json(&row.body)?)))
                .collect();
        }

        let Some(rules) = board.league_in(slot) else { return Ok(BTreeMap::new()) };
        let rows = self.find::<seats::Entity>(&GROUP_KEY, keys(league)).await?;
        let seats = HashMap::from_iter(rows.iter().map(|row| (row.user_id.as_str(), seat(row))));
        let mut entries = self.entries(seats.keys().map(|user_id| (*user_id, slot))).await?;
        entries.retain(|(.., entry)| !entry.hidden && entry.is_ranked(board, slot));
        let mut sort_keys = SortKeys::new(RankingId { slot, group: Group::Everyone }.layout(board));
        entries.iter().for_each(|(.., entry)| sort_keys.push(board, entry));
        let seats = Vec::from_iter(entries.iter().map(|(user_id, ..)| seats.get(user_id.as_str()).copied()));
        Ok(rules.settle(board.ties, &sort_keys.into_places(), &seats).outcomes)
    }
}

impl Writes {
    pub fn put_player(&mut self, (user_id, league): (String, Seq), player: &Player) {
        self.players.push(players::Model { user_id, league, body: to_json(player) });
    }

    pub fn put_seat(&mut self, user_id: &str, league: Seq, Seat { period, group, position }: Seat) {
        let (user_id, group_no) = (user_id.to_owned(), group.stored());
        self.seats.push(seats::Model { user_id, league, period, group_no, position: position as i16 });
    }

    pub fn put_seated(&mut self, (league, period, tier): TierKey, seated: u32) {
        self.tiers.push(tiers::Model { league, period, tier: tier.into(), seated: seated.into() });
    }

    pub fn put_outcome(&mut self, period: Slot, group: LeagueGroup, outcome: &GroupOutcome) {
        let (board, period) = (period.board, period.period);
        self.outcomes.push(outcomes::Model {
            board,
            period,
            group_no: group.stored(),
            body: to_json(outcome),
        });
    }
}
