//! Putting a write in among others that happened later, and taking one out from among them.
//!
//! An entry is what its writes give in order of time. Most late writes can be put in their place from the
//! entry alone, with the help of its [`Streak`]. The others need the user's ledger, which `replay` works from.

use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::scoring::change::{Operator, Write};
use crate::model::scoring::decay;
use crate::model::scoring::entry::{self, Entry, Slot};
use crate::model::time::Time;
use crate::model::user::User;

/// An entry's last writes in order of time, as far back as they all have one operator.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Streak {
    /// `None` in an entry that the first release wrote, which kept no streaks.
    pub operator: Option<Operator>,
    /// No write with another operator is later than this.
    pub since: Time,
    /// The time of the last. Bests that lose are left out, so that they need not rewrite their entry.
    pub latest: Time,
}

impl Streak {
    /// After a write that comes last.
    pub fn after(before: Option<Self>, operator: Operator, time: Time) -> Self {
        let operator = Some(operator);
        match before {
            None => Self { operator, since: Time::MIN, latest: time },
            Some(before) if before.operator == operator => Self { latest: time.max(before.latest), ..before },
            Some(_) => Self { operator, since: time, latest: time },
        }
    }

    /// Whether no write of the entry can be later than `time`.
    fn ends_by(self, board: &Board, time: Time) -> bool {
        match self.operator {
            None => time >= board.lineage.commit_order_through,
            Some(Operator::Best) => false,
            Some(_) => time >= self.latest,
        }
    }
}

/// A write's effect on one entry.
pub struct Placed {
    pub entry: Option<Entry>,
    /// A SET that happened later has replaced whatever the write did.
    pub superseded: bool,
}

pub enum Placement {
    Certain(Placed),
    /// The result is right. Only the ledger can tell the place among ties.
    AllButTies(Placed),
    NeedsLedger,
}

impl Placement {
    /// For a write that was taken out.
    pub fn leaving(entry: Option<Entry>, is_certain: bool) -> Self {
        let placed = Placed { entry, superseded: false };
        if is_certain { Self::Certain(placed) } else { Self::AllButTies(placed) }
    }

    /// The best that is known.
    pub fn into_guess(self) -> Option<Placed> {
        match self {
            Self::Certain(placed) | Self::AllButTies(placed) => Some(placed),
            Self::NeedsLedger => None,
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        match self {
            Self::Certain(placed) | Self::AllButTies(placed) => placed.entry.as_ref(),
            Self::NeedsLedger => None,
        }
    }
}

pub fn place(
    board: &Board,
    slot: Slot,
    before: Option<&Entry>,
    write: &Write,
    user: &User,
    now: Time,
) -> Result<Placement> {
    let as_last = || entry::apply(board, slot, before, write, user);
    // A write of this moment is last even if a wrong clock has dated others in the future.
    let Some(before) = before.filter(|before| write.at < now && !before.streak.ends_by(board, write.at))
    else {
        return Ok(Placement::Certain(Placed { entry: as_last()?, superseded: false }));
    };
    let only_sums = board.takes_increments_only();
    if !only_sums && (before.streak.operator != Some(write.operator) || write.at < before.streak.since) {
        return Ok(Placement::NeedsLedger);
    }

    let is_before_reached = write.at < board.order_time(before.reached, before.achieved_at);
    let repeats_result = before.score == write.value.into() && before.tiebreaks == write.tiebreaks;
    let (entry, is_certain) = match write.operator {
        Operator::Increment if is_before_reached => {
            let entry = as_last()?.map(|sum| sum.with_place_of(before));
            // A result of 0 may have been reached by a first write of 0, which is now not the first.
            // A window that sheds its increments as time passes has no replay that could tell.
            (entry, !before.is_zero() || board.window(slot.window).sheds_increments())
        }
        Operator::Best if is_before_reached && repeats_result => {
            (Some(before.clone().reached_by(write)), true)
        }
        Operator::Increment | Operator::Best => (as_last()?, true),
        // It moves the place only if it lengthens the final run of equal results, or breaks it.
        Operator::Set => (Some(before.clone()), is_before_reached != repeats_result),
    };
    let placed = Placed { entry, superseded: write.operator == Operator::Set };
    Ok(if is_certain { Placement::Certain(placed) } else { Placement::AllButTies(placed) })
}

/// The entry without one of its writes. An increment among increments is subtracted.
pub fn take_back(board: &Board, window: u8, entry: &Entry, write: &Write) -> Result<Placement> {
    let is_summed = write.operator == Operator::Increment
        && entry.streak.operator == Some(Operator::Increment)
        && write.at > entry.streak.since;
    if !is_summed && !board.takes_increments_only() {
        return Ok(Placement::NeedsLedger);
    }
    let (window, mut rest) = (board.window(window), entry.clone());
    let rest = match (window.half_life(), window.rolling()) {
        (Some(_), _) if write.value == 0 => Some(rest),
        (Some(half_life), _) => {
            let weight = decay::weigh(write.value as f64, write.at, half_life);
            decay::subtract(entry.score, weight).map(|score| Entry { score, ..entry.clone() })
        }
        (None, Some(_)) => rest.expire(write.value, &write.tiebreaks),
        (None, None) => rest.add(board, -1, write.value, &write.tiebreaks).map(|()| Some(rest))?,
    };
    let is_certain = rest.is_none() || entry.reached != write.seq;
    Ok(Placement::leaving(rest, is_certain))
}
