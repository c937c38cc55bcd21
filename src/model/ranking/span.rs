//! Tells whether a commit can have changed a result, without reading the ranking again.
//!
//! A user who moves from one score to another shifts the ranks between the two, and no others. So a result
//! stands if none of the scores that it rests on lies in such a span.

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::board::{Board, Ties};
use crate::model::ranking::{Group, RankingId, Standing};
use crate::model::scoring::entry::Slot;

/// The scores from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    low: i128,
    high: i128,
}

impl Span {
    pub const EVERYTHING: Self = Self { low: i128::MIN, high: i128::MAX };

    pub fn between(one: i128, other: i128) -> Self {
        Self { low: one.min(other), high: one.max(other) }
    }

    /// Where a change of one user's standing can have changed ranks or rows.
    pub fn of_move(board: &Board, slot: Slot, before: Standing, after: Standing) -> Self {
        match before.zip(after) {
            // Under DENSE, a score that appears or vanishes shifts everyone below it.
            Some(((old_user, old), (new_user, new)))
                if board.ties != Ties::Dense
                    && old_user.hidden == new_user.hidden
                    && old.is_ranked(board, slot) == new.is_ranked(board, slot)
                    && old.segments == new.segments =>
            {
                Self::between(old.score, new.score)
            }
            // Whoever joins or leaves changes the size of a ranking, which any result may show.
            _ => Self::EVERYTHING,
        }
    }

    fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }
}

/// All that a small commit moved on one board, from one version to the next.
#[derive(Debug, Serialize, Deserialize)]
pub struct Movement {
    pub from: Seq,
    pub to: Seq,
    pub spans: Vec<(Slot, Span)>,
}

impl Movement {
    /// Whether it can have changed a result of this ranking that rests on these scores.
    pub fn touches(&self, ranking: &RankingId, scores: &[Span]) -> bool {
        let is_totals = matches!(ranking.group, Group::Totals { .. });
        // Shares count in the totals of the whole.
        let is_own = |slot: Slot| ranking.slot == slot || (is_totals && ranking.slot == slot.whole());
        let mut moved = self.spans.iter().filter(|(slot, _)| is_own(*slot)).map(|(_, span)| *span);
        moved.any(|moved| {
            is_totals || moved == Span::EVERYTHING || scores.iter().any(|span| span.overlaps(moved))
        })
    }
}
