//! What merging two users does to the results that can't be replayed from the ledger.

use crate::model::board::{Board, Transfers};
use crate::model::error::Result;
use crate::model::ranking::result::StoredResult;
use crate::model::scoring::change::Operator;
use crate::model::scoring::decay;
use crate::model::scoring::entry::{Entry, Slot, compare_results};
use crate::model::scoring::segments::Segments;
use crate::model::time::Time;
use crate::model::user::User;

impl Board {
    /// Whether a player's tries in this window's periods are limited, so that two users' must not be added up.
    pub fn limits_players_in(&self, window: u8) -> bool {
        (window == 0 && self.attempts().is_some()) || self.league().is_some_and(|(own, _)| own == window)
    }
}

/// The heir's entry with another's added. The one that was written last counts as a single write with its last
/// operator, which is exact where all their writes have the same.
pub fn combine(
    board: &Board,
    slot: Slot,
    own: Option<&Entry>,
    other: &Entry,
    heir: &User,
    now: Time,
) -> Result<Entry> {
    let Some(own) = own else {
        let follows_user = board.transfers == Transfers::Move && !slot.has_ended(board, now)?;
        let segments =
            if follows_user { Segments::of(board, &heir.attributes) } else { other.segments.clone() };
        return Ok(Entry { segments, ..other.clone() });
    };
    let [earlier, later] = if own.streak.latest <= other.streak.latest { [own, other] } else { [other, own] };
    let operator =
        if board.takes_increments_only() { Some(Operator::Increment) } else { later.streak.operator };
    let mut combined = later.clone();
    match operator {
        _ if board.window(slot.window).half_life().is_some() => {
            combined.score = decay::add(own.score, other.score)
        }
        Some(Operator::Increment) => {
            let sum = |left: i64, right: i64| left.saturating_add(right);
            combined.score = sum(own.score as i64, other.score as i64).into();
            combined.tiebreaks =
                own.tiebreaks.iter().zip(&other.tiebreaks).map(|(a, b)| sum(*a, *b)).collect();
        }
        Some(Operator::Best) => {
            let lead =
                compare_results(board, (earlier.score, &earlier.tiebreaks), (later.score, &later.tiebreaks));
            if lead.is_ge() {
                combined = Entry { streak: later.streak, ..earlier.clone() };
            }
        }
        Some(Operator::Set) | None => {}
    }
    Ok(Entry { since: own.since.min(other.since), segments: own.segments.clone(), ..combined })
}

/// The heir's place in a final ranking, with the prize of another's place in it, if they are to have that. One user
/// has one prize in a period: the better, unless they have claimed their own.
pub fn with_prize_of(board: &Board, own: &StoredResult, other: &StoredResult) -> Option<StoredResult> {
    let is_better = other.prize.is_some() && (own.prize.is_none() || other.rank < own.rank);
    let may_change = own.rank.is_some() && own.claimed_at.is_none();
    (is_better && may_change && !board.limits_players_in(board.window_of(own.slot))).then(|| StoredResult {
        prize: other.prize,
        claimed_at: other.claimed_at,
        claim_key: other.claim_key.clone(),
        ..own.clone()
    })
}
