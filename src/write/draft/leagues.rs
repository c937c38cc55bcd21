//! Seats users in a league's groups. A board's commits take turns, so groups fill exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::gather::Scorer;
use super::{Draft, Undo};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::league::player::{LeagueStanding, Player};
use crate::model::league::settlement::GroupOutcome;
use crate::model::league::{LeagueGroup, Zone};
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;
use crate::store::{GroupKey, Sql, TierKey};

/// A user and a league.
pub(super) type PlayerKey = (String, Seq);
/// By user, league and period.
pub(super) type Groups = HashMap<(String, Seq, Time), LeagueGroup>;

#[derive(Default)]
pub(super) struct Leagues {
    stored_players: HashMap<PlayerKey, Player>,
    pub edited_players: HashMap<PlayerKey, Player>,
    stored_seated: HashMap<TierKey, u32>,
    /// How many more this transaction has seated.
    pub newly_seated: HashMap<TierKey, u32>,
    /// Of the groups that its users were in last.
    pub outcomes: HashMap<GroupKey, Arc<GroupOutcome>>,
}

impl Leagues {
    fn player(&self, key: &PlayerKey) -> Player {
        self.edited_players.get(key).or(self.stored_players.get(key)).cloned().unwrap_or_default()
    }

    /// Where a player's last group has left them, if that was before this period.
    fn zone(&self, league: Seq, player: &Player, period: Time) -> Option<Zone> {
        let seat = player.seat_before(period)?;
        self.outcomes.get(&(league, seat.period, seat.group))?.zone(seat)
    }
}

impl Draft<'_> {
    /// Reads all that seating these users takes.
    pub(super) async fn gather_leagues(&mut self, sql: &Sql<'_>, scorers: &[Scorer<'_>]) -> Result<()> {
        let (mut wanted, mut boards) = (BTreeSet::new(), BTreeMap::new());
        for Scorer { board, user_id } in scorers {
            if let Some(board) = self.find_board(board)
                && let Some((window, league)) = board.league()
            {
                wanted.insert((*user_id, league));
                boards.insert(league, (board.period_start(window, self.now)?, board));
            }
        }
        self.leagues.stored_players.extend(sql.players(wanted.iter().copied()).await?);

        let (mut filling, mut unknown) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
        for (user_id, league) in wanted {
            let (player, present) = (self.leagues.player(&(user_id.into(), league)), boards[&league].0);
            if player.seat_in(present).is_none() {
                filling.insert((league, present));
            }
            let Some(last) = player.seat_before(present) else { continue };
            match self.cache.outcome(&(league, last.period, last.group)) {
                Some(known) => drop(self.leagues.outcomes.insert((league, last.period, last.group), known)),
                None => drop(unknown.entry((league, last.period)).or_default().insert(last.group)),
            }
        }
        self.leagues.stored_seated.extend(sql.seated(filling.into_iter()).await?);
        for ((league, period), groups) in unknown {
            let found = sql.outcomes(&boards[&league].1, period, &Vec::from_iter(groups)).await?;
            let found =
                found.into_iter().map(|(group, outcome)| ((league, period, group), Arc::new(outcome)));
            self.leagues.outcomes.extend(found);
        }
        Ok(())
    }

    fn set_player(&mut self, key: PlayerKey, player: Player) {
        let before = self.leagues.edited_players.insert(key.clone(), player);
        self.tentative.undo.push(Undo::Player(key, before));
    }

    /// Puts a user in a group, if a write of this time is their first of a league's period.
    pub(super) fn seat(&mut self, board: &Board, user_id: &str, at: Time) -> Result<()> {
        let Some((window, league)) = board.league() else { return Ok(()) };
        let (slot, key) = (Slot::at(board, window, at)?, (user_id.to_owned(), league));
        let player = self.leagues.player(&key);
        let Some(rules) = board.league_in(slot).filter(|_| player.seat_in(slot.period).is_none()) else {
            return Ok(());
        };
        let tier = player.next_tier(board, rules, slot, self.leagues.zone(league, &player, slot.period))?;
        let tier_key = (league, slot.period, tier);
        let newly = self.leagues.newly_seated.entry(tier_key).or_default();
        let seat =
            rules.seat(slot.period, tier, self.leagues.stored_seated.get(&tier_key).unwrap_or(&0) + *newly);
        *newly += 1;
        self.tentative.undo.push(Undo::Seating(tier_key));
        self.set_player(key, player.seated(seat, rules.tiers[usize::from(tier)].name.clone()));
        Ok(())
    }

    /// An heir who is new to the league takes over the leaver's tier and seat. Any other keeps their own tier.
    pub(super) fn inherit_league_record(&mut self, board: &Board, leaver_id: &str, heir_id: &str) {
        let Some((_, league)) = board.league() else { return };
        let [leavers, heirs] = [leaver_id, heir_id].map(|id| self.leagues.player(&(id.into(), league)));
        if heirs == Player::default() && leavers != heirs {
            self.set_player((heir_id.into(), league), leavers);
            self.enter_lane(heir_id, board.incarnation());
        }
    }

    /// For a user who may have got an entry in the present period without a write of this moment.
    pub(super) fn seat_if_entered(&mut self, board: &Board, user_id: &str) -> Result<()> {
        let Some((window, _)) = board.league() else { return Ok(()) };
        match self.entry(user_id, Slot::at(board, window, self.now)?) {
            Some(_) => self.seat(board, user_id, self.now),
            None => Ok(()),
        }
    }

    pub fn assign_tier(&mut self, board: &Board, user_id: &str, tier: &str) -> Result<LeagueStanding> {
        let key = (user_id.to_owned(), board.required_league()?.1);
        let player = Player { assigned_tier: Some(tier.into()), ..self.leagues.player(&key) };
        let zone = self.leagues.zone(key.1, &player, board.league_rules(self.now)?.0.period);
        self.set_player(key, player.clone());
        // An erasure then takes this lane, and so comes wholly before or after.
        self.enter_lane(user_id, board.incarnation());
        player.standing(board, self.now, zone)
    }

    /// The groups in which this transaction may change rows.
    pub(super) async fn groups_of_entries(&self, sql: &Sql<'_>) -> Result<Groups> {
        let (mut groups, mut unknown) = (Groups::default(), BTreeSet::new());
        for (user_id, account) in &self.accounts {
            let user_changed = account.stored_user() != account.user.as_ref();
            for (slot, _) in
                account.entries.iter().filter(|(_, edit)| user_changed || edit.stored != edit.current)
            {
                let Some(league) = self.league_of(*slot) else { continue };
                match self.leagues.player(&(user_id.clone(), league)).seat_in(slot.period) {
                    Some(seat) => drop(groups.insert((user_id.clone(), league, slot.period), seat.group)),
                    None => drop(unknown.insert((user_id.as_str(), league, slot.period))),
                }
            }
        }
        groups.extend(sql.seats(unknown.into_iter()).await?.into_iter().map(|(key, seat)| (key, seat.group)));
        Ok(groups)
    }

    /// The league that has this slot for one of its periods.
    pub(super) fn league_of(&self, slot: Slot) -> Option<Seq> {
        let board = &self.boards.get(&slot.board)?.board;
        board.league_in(slot).filter(|_| slot.part.is_whole()).and(board.league()).map(|(_, league)| league)
    }

    pub(super) fn store_leagues(&mut self) {
        for (key, player) in self.leagues.edited_players.drain() {
            let stored = self.leagues.stored_players.get(&key).and_then(|stored| stored.last.as_ref());
            if let Some((seat, _)) = player.last.as_ref().filter(|last| Some(*last) != stored) {
                self.writes.put_seat(&key.0, key.1, *seat);
            }
            self.writes.put_player(key, &player);
        }
        for (key, newly) in self.leagues.newly_seated.drain() {
            self.writes.put_seated(key, self.leagues.stored_seated.get(&key).unwrap_or(&0) + newly);
        }
    }
}
