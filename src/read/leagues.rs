//! Which group a user is in, where they stand in a league, and the attempts that they have left.

use std::sync::Arc;

use foldhash::HashSet;
use quick_cache::sync::Cache;

use super::Rankings;
use super::view::View;
use crate::catalog::named;
use crate::coalesce::BatchLoader;
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::{Board, no_such_board};
use crate::model::error::Result;
use crate::model::league::LeagueGroup;
use crate::model::league::player::LeagueStanding;
use crate::model::limits::check_id;
use crate::model::ranking::Group;
use crate::model::time::Time;
use crate::sync::board_changed;

const REMEMBERED_SEATS: usize = 100_000;

/// A user, a league and a period.
type SeatKey = (String, Seq, Time);

pub struct Seats {
    /// Each with the catalog's revocation count, since only an erasure takes a seat away.
    known: Cache<SeatKey, (u64, LeagueGroup)>,
    look_ups: BatchLoader<SeatKey, LeagueGroup>,
}

impl Default for Seats {
    fn default() -> Self {
        Self { known: Cache::new(REMEMBERED_SEATS), look_ups: BatchLoader::default() }
    }
}

/// One tier in the present period.
pub struct TierCount {
    pub name: String,
    pub players: u32,
    pub groups: u32,
}

impl Rankings {
    /// Narrows a period's whole ranking to one user's group.
    pub(super) async fn group_of(&self, mut view: View, user_id: &str) -> Result<View> {
        let (_, league) = view.known.board.required_league()?;
        let key = (user_id.to_owned(), league, view.ranking.slot.period);
        let revocations = self.catalog.revocation_count();
        let group = match self.seats.known.get(&key) {
            Some((as_of, group)) if as_of == revocations => Some(group),
            _ => self.look_up_group(key, revocations).await?,
        };
        view.seated_as_of = Some(revocations);
        // The index won't be read, so it can't tell this node that a season has ended.
        if group.is_none() {
            self.catalog.refresh_promptly().await?;
            let known = self.catalog.board(&view.known.board.id);
            known.is_some_and(|known| Arc::ptr_eq(&known, &view.known)).ok_or_else(board_changed)?;
        }
        view.ranking.group = Group::League { league, group: group.unwrap_or(LeagueGroup::NONE) };
        Ok(view)
    }

    async fn look_up_group(&self, key: SeatKey, revocations: u64) -> Result<Option<LeagueGroup>> {
        let query = |keys: HashSet<SeatKey>| async move {
            let sql = self.store.reads();
            let mut seats =
                sql.seats(keys.iter().map(|(id, league, period)| (id.as_str(), *league, *period))).await?;
            // The seat of one who is being erased must not be remembered for the next user with their id.
            let users =
                sql.users(HashSet::from_iter(seats.keys().map(|(id, ..)| id.as_str())).into_iter()).await?;
            let present = HashSet::from_iter(users.iter().map(|user| &user.id));
            seats.retain(|(id, ..), _| present.contains(id));
            Ok(seats.into_iter().map(|(key, seat)| (key, seat.group)).collect())
        };
        let group = self.seats.look_ups.load([key.clone()].into_iter(), query).await?.get(&key).copied();
        if let Some(group) = group {
            self.seats.known.insert(key, (revocations, group));
        }
        Ok(group)
    }

    async fn board_for_standing(&self, caller: &Caller, board_id: &str, user_id: &str) -> Result<Arc<Board>> {
        check_id("The board id", board_id)?;
        check_id("The user id", user_id)?;
        self.catalog.refresh_promptly().await?;
        let known = self.catalog.board(board_id);
        caller.rights.check(Action::ReadStanding(named(board_id, known.as_ref()), user_id))?;
        Ok(known.ok_or_else(|| no_such_board(board_id))?.board.clone())
    }

    /// A user who has never played, or does not exist yet, is in the first tier.
    pub async fn league_standing(
        &self,
        caller: &Caller,
        board_id: &str,
        user_id: &str,
    ) -> Result<LeagueStanding> {
        let board = self.board_for_standing(caller, board_id, user_id).await?;
        let ((_, league), now, sql) = (board.required_league()?, self.clock.now(), self.store.reads());
        let player = sql.players([(user_id, league)].into_iter()).await?.pop().unwrap_or_default().1;
        let mut zone = None;
        if let Some(last) = player.seat_before(board.league_rules(now)?.0.period) {
            let outcomes = sql.outcomes(&board, last.period, &[last.group]).await?;
            zone = outcomes.get(&last.group).and_then(|outcome| outcome.zone(last));
        }
        player.standing(&board, now, zone)
    }

    pub async fn attempts_left(&self, caller: &Caller, board_id: &str, user_id: &str) -> Result<Option<u32>> {
        let board = self.board_for_standing(caller, board_id, user_id).await?;
        let Some(allowed) = board.attempts() else { return Ok(None) };
        let stored = self.store.reads().attempts([(user_id, board.generation())].into_iter()).await?.pop();
        Ok(Some(allowed.saturating_sub(stored.unwrap_or_default().1.at(&board, self.clock.now())?.used)))
    }

    /// Lowest first.
    pub async fn tier_counts(&self, caller: &Caller, board_id: &str) -> Result<Vec<TierCount>> {
        check_id("The board id", board_id)?;
        caller.rights.check(Action::RunBoard(board_id))?;
        self.catalog.refresh_promptly().await?;
        let known = self.catalog.board(board_id).ok_or_else(|| no_such_board(board_id))?;
        let ((_, league), (present, rules)) =
            (known.board.required_league()?, known.board.league_rules(self.clock.now())?);
        let seated = self.store.reads().seated([(league, present.period)].into_iter()).await?;
        let count = |(number, name)| {
            let players = seated.get(&(league, present.period, number)).copied().unwrap_or(0);
            TierCount { name, players, groups: players.div_ceil(rules.size_of(number)) }
        };
        Ok((0..).zip(rules.tiers.iter().map(|tier| tier.name.clone())).map(count).collect())
    }
}
