//! What is kept of a ranking: a user's place in a final one, and in a snapshot.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::model::board::Board;
use crate::model::board::schedule::Period;
use crate::model::error::{Result, error};
use crate::model::league::{LeagueGroup, Tier, Zone};
use crate::model::limits::check_id;
use crate::model::scoring::decimal::Decimal;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::time::Time;
use crate::model::webhook::message::Listed;
use crate::model::{Metadata, Seq};

/// An entry of a final period.
#[derive(Clone, Debug)]
pub struct StoredResult {
    pub user_id: String,
    pub slot: Slot,
    pub entry: Entry,
    /// Of the board. With `ended_at`, it lists a user's results in order.
    pub generation: Seq,
    pub ended_at: Time,
    /// In a league, their group, and where it has left them.
    pub league: Option<(LeagueGroup, Option<Zone>)>,
    /// In the whole ranking, or in that group. `None` for a share, a stage, or an overall entry with too few stages.
    pub rank: Option<u32>,
    /// Its number among the archive's prizes, or the tier's.
    pub prize: Option<usize>,
    pub claimed_at: Option<Time>,
    /// A digest of the claim's idempotency key.
    pub claim_key: Option<String>,
}

/// A user's place in a final ranking, as they see it.
pub struct FinalResult {
    pub id: String,
    pub window: String,
    pub period: Option<Period>,
    pub rank: u32,
    pub score: Decimal,
    pub prize: Option<Metadata>,
    pub tier: Option<String>,
    pub zone: Option<Zone>,
    pub claimed_at: Option<Time>,
}

impl StoredResult {
    fn tier<'a>(&self, archive: &'a Board) -> Option<&'a Tier> {
        archive.league_in(self.slot)?.tier(self.league?.0.tier)
    }

    fn prize<'a>(&self, archive: &'a Board) -> Option<&'a Metadata> {
        let prizes = self.tier(archive).map_or(&archive.window(0).prizes, |tier| &tier.prizes);
        Some(&prizes.get(self.prize?)?.value)
    }

    fn score(&self, archive: &Board) -> Decimal {
        archive.decimal(self.entry.shown(archive, self.slot, self.ended_at).unwrap_or(0))
    }

    fn zone(&self) -> Option<Zone> {
        self.league.and_then(|(_, zone)| zone)
    }

    /// `None` unless it has a rank, and its period is final on this board.
    pub fn shown(&self, board: &Board) -> Option<FinalResult> {
        let Self { slot, user_id, .. } = self;
        let archive = board.archive(slot.board).filter(|_| board.holds_final(*slot))?;
        Some(FinalResult {
            id: URL_SAFE_NO_PAD.encode(serde_json::to_vec(&(-slot.board, slot.period, user_id)).ok()?),
            window: archive.window(0).key.clone(),
            period: board.current_period(board.window_of(*slot), slot.period).ok()?,
            rank: self.rank?,
            score: self.score(archive),
            prize: self.prize(archive).cloned(),
            tier: self.tier(archive).map(|tier| tier.name.clone()),
            zone: self.zone(),
            claimed_at: self.claimed_at,
        })
    }

    /// As a webhook is told of it, with its rank in the whole ranking.
    pub fn listed(&self, archive: &Board, rank: u32) -> Listed {
        let mut listed =
            Listed::new(rank, &self.user_id, self.score(archive), self.prize(archive).map(String::as_str));
        listed.tier = self.tier(archive).map(|tier| tier.name.clone());
        listed.group_rank = self.league.and(self.rank);
        listed.zone = self.zone();
        listed
    }
}

/// Whose result it is, and where.
pub fn parse_result_id(id: &str) -> Result<(String, Slot)> {
    let parsed = URL_SAFE_NO_PAD.decode(id).ok().and_then(|json| serde_json::from_slice(&json).ok());
    let (archive, period, user_id): (Seq, Time, String) = parsed.ok_or_else(|| {
        error!(BadUserInput, "\"{id:.64}\" is not a result's id. Take one from finalResults.")
    })?;
    check_id("The result's user", &user_id)?;
    Ok((user_id, Slot::new(archive.wrapping_neg(), 0, period)))
}

/// A user's place in a snapshot.
pub struct RankPoint {
    pub at: Time,
    pub rank: u32,
    pub score: Decimal,
}
