//! A user's result in one window and period, and how writes move it.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::model::board::{Board, SortOrder, Transfers};
use crate::model::error::Result;
use crate::model::scoring::change::{Operator, Write};
use crate::model::scoring::decimal::out_of_range;
use crate::model::scoring::late::Streak;
use crate::model::scoring::overall::Tally;
use crate::model::scoring::segments::{Part, Segments};
use crate::model::time::Time;
use crate::model::user::User;
use crate::model::{Metadata, Seq, scoring::decay};

/// One window of one board, in one period: the whole, or one share or stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    /// The board's incarnation, or for a final period its archive.
    pub board: Seq,
    pub window: u8,
    pub period: Time,
    #[serde(default, skip_serializing_if = "Part::is_whole")]
    pub part: Part,
}

impl Slot {
    /// Sorts after every real slot.
    pub const LAST: Self = Self::new(Seq::MAX, u8::MAX, Time::MAX);

    pub const fn new(board: Seq, window: u8, period: Time) -> Self {
        Self { board, window, period, part: Part::WHOLE }
    }

    pub fn at(board: &Board, window: u8, time: Time) -> Result<Self> {
        Ok(Self::new(board.incarnation(), window, board.period_start(window, time)?))
    }

    /// All that a write counts in, unless it is too late for them.
    pub fn of_write(board: &Board, write: &Write, now: Time) -> Result<Vec<Self>> {
        let mut slots = Vec::with_capacity(board.windows.len());
        for window in board.window_numbers() {
            let whole = Self::at(board, window, write.at)?;
            if whole.counts(board, write.at, now) {
                slots.extend(write.parts().map(|part| Self { part, ..whole }));
            }
        }
        Ok(slots)
    }

    /// For a look-up of a user's whole entry in this period, with all its shares or stages.
    pub fn every_part(self) -> Self {
        Self { part: Part::EVERY, ..self }
    }

    pub fn is_final(self) -> bool {
        self.board < 0
    }

    pub fn whole(self) -> Self {
        Self { part: Part::WHOLE, ..self }
    }

    /// When its period ended, if it has, and if its entries then stopped following their users to new segments.
    pub fn segments_fixed_at(self, board: &Board, now: Time) -> Result<Option<Time>> {
        if board.segment_by.is_empty() || board.transfers == Transfers::Stay {
            return Ok(None);
        }
        Ok(board.current_period(self.window, self.period)?.map(|period| period.end).filter(|end| *end <= now))
    }

    pub fn has_ended(self, board: &Board, by: Time) -> Result<bool> {
        Ok(self.is_final() || self.period < board.period_start(self.window, by)?)
    }

    /// Whether a write that happened `at` still counts here.
    pub fn counts(self, board: &Board, at: Time, now: Time) -> bool {
        let rolled_out = board.window(self.window).rolling().is_some_and(|length| at + length < now);
        !rolled_out && self.period >= board.oldest_kept(self.window, now) && !board.is_frozen(self, now)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// Units; in a trending window a [`decay::Weight`]; in an overall entry, what `Measure::of` gives.
    pub score: i128,
    pub tiebreaks: Vec<i64>,
    /// The write that reached this result.
    pub reached: Seq,
    /// The first of its writes to be committed.
    pub since: Seq,
    /// In a rolling window, how many increments have yet to leave. In an overall entry, how many stages it has.
    pub count: i64,
    pub achieved_at: Time,
    pub streak: Streak,
    pub metadata: Option<Metadata>,
    /// Under STAY, a share has its own, and the whole has those of all its shares.
    pub segments: Segments,
    /// Whether the segments' totals leave it out. It follows its user's `hidden`, in long-ended periods a
    /// moment later.
    pub hidden: bool,
    /// The id of the stage that it is in.
    pub stage: Option<String>,
    /// In an overall entry, what it is made of.
    pub tally: Option<Box<Tally>>,
}

impl Entry {
    /// False for an overall entry with too few stages.
    pub fn is_ranked(&self, board: &Board, slot: Slot) -> bool {
        board.overall_rules(slot).is_none_or(|rules| self.count >= rules.at_least as i64)
    }

    /// The segments whose totals count it.
    pub fn totalled_in(&self, board: &Board, slot: Slot) -> &[(u8, String)] {
        let is_counted = board.transfers == Transfers::Move || !slot.part.is_whole();
        if is_counted && !self.hidden && self.is_ranked(board, slot) { &self.segments } else { &[] }
    }

    fn result(&self) -> (i128, &[i64]) {
        (self.score, &self.tiebreaks)
    }

    pub fn same_result(&self, other: &Self) -> bool {
        self.score == other.score && self.tiebreaks == other.tiebreaks
    }

    /// This result, as reached by the write that reached the other.
    pub fn with_place_of(self, other: &Self) -> Self {
        Self {
            reached: other.reached,
            achieved_at: other.achieved_at,
            metadata: other.metadata.clone(),
            ..self
        }
    }

    /// This result, as reached by that write.
    pub fn reached_by(self, write: &Write) -> Self {
        Self { reached: write.seq, achieved_at: write.at, metadata: write.metadata.clone(), ..self }
    }

    pub fn is_zero(&self) -> bool {
        self.score == 0 && self.tiebreaks.iter().all(|tiebreak| *tiebreak == 0)
    }

    /// Whether readers could tell the two apart.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.same_result(other)
            && (self.reached, self.count) == (other.reached, other.count)
            && self.segments == other.segments
    }

    /// The score in units, as readers see it now. `None` once it has faded.
    pub fn shown(&self, board: &Board, slot: Slot, now: Time) -> Option<i128> {
        match board.window(slot.window).half_life() {
            Some(half_life) => Some(decay::shown(self.score, now, half_life)).filter(|units| *units > 0),
            None => {
                Some(board.overall_rules(slot).map_or(self.score, |rules| rules.combine.shown(self.score)))
            }
        }
    }

    /// Adds `sign` times these amounts to the result, which must stay in range.
    pub fn add(&mut self, board: &Board, sign: i128, value: i64, tiebreaks: &[i64]) -> Result<()> {
        let sum = |old: i128, by: i64| {
            let sum = old + sign * i128::from(by);
            i64::try_from(sum).map_err(|_| out_of_range(board.decimal(sum), board.decimals))
        };
        self.score = sum(self.score, value)?.into();
        for (old, by) in self.tiebreaks.iter_mut().zip(tiebreaks) {
            *old = sum((*old).into(), *by)?;
        }
        Ok(())
    }

    /// For a new entry that begins with this operator. A sum of increments that lack a tiebreaker starts
    /// from its `initial`. `oldest` is the id of the entry's first event.
    pub fn start_from_initials(&mut self, board: &Board, operator: Operator, oldest: Seq) -> Result<()> {
        if operator == Operator::Increment && !self.tiebreaks.is_empty() {
            self.add(board, 1, 0, &board.initial_tiebreaks(oldest)?)?;
        }
        Ok(())
    }

    /// The entry once an increment has left its rolling window.
    pub fn expire(mut self, value: i64, tiebreaks: &[i64]) -> Option<Self> {
        // What remains may be out of range although no write ever was. It can't be refused, so the
        // score is kept wide, and tiebreaks wrap, which keeps later sums exact.
        self.score -= i128::from(value);
        for (old, by) in self.tiebreaks.iter_mut().zip(tiebreaks) {
            *old = old.wrapping_sub(*by);
        }
        self.count -= 1;
        (self.count > 0).then_some(self)
    }
}

/// Of two scores with their tiebreaks, the better is the greater.
pub fn compare_results(board: &Board, left: (i128, &[i64]), right: (i128, &[i64])) -> Ordering {
    let directed = |order, comparison: Ordering| match order {
        SortOrder::HighestFirst => comparison,
        SortOrder::LowestFirst => comparison.reverse(),
    };
    let columns = board.tiebreakers.iter().zip(left.1.iter().zip(right.1));
    let by_score = directed(board.order, left.0.cmp(&right.0));
    columns.fold(by_score, |so_far, (column, (left, right))| {
        so_far.then(directed(column.order, left.cmp(right)))
    })
}

/// The entry after a write that comes last. One that leaves the result as it was leaves its place among ties too.
pub fn apply(
    board: &Board,
    slot: Slot,
    before: Option<&Entry>,
    write: &Write,
    user: &User,
) -> Result<Option<Entry>> {
    let (window, time) = (board.window(slot.window), board.order_time(write.seq, write.at));
    let own_shares = write.shares.iter().filter(|share| share.part == slot.part);
    let segments = match (before, board.transfers) {
        (Some(before), _) => before.segments.clone(),
        (None, Transfers::Move) => Segments::of(board, &user.attributes),
        (None, Transfers::Stay) => own_shares.map(|share| share.segment.clone()).collect(),
    };
    let mut after = Entry {
        score: write.value.into(),
        tiebreaks: write.tiebreaks.clone(),
        reached: write.seq,
        since: before.map_or(write.seq, |before| before.since.min(write.seq)),
        count: before.map_or(0, |before| before.count) + i64::from(window.rolling().is_some()),
        achieved_at: write.at,
        streak: Streak::after(before.map(|before| before.streak), write.operator, time),
        metadata: write.metadata.clone(),
        segments,
        hidden: user.hidden,
        stage: write.stage.as_ref().map(|stage| stage.id.clone()),
        tally: None,
    };
    if let Some(half_life) = window.half_life() {
        if write.value == 0 {
            return Ok(before.cloned());
        }
        let weight = decay::weigh(write.value as f64, write.at, half_life);
        after.score = before.map_or(weight, |before| decay::add(before.score, weight));
    } else if let (Operator::Increment, Some(before)) = (write.operator, before) {
        after.score = before.score;
        after.tiebreaks.clone_from(&before.tiebreaks);
        after.add(board, 1, write.value, &write.tiebreaks)?;
    }
    let Some(before) = before else { return Ok(Some(after)) };
    let is_losing_best =
        write.operator == Operator::Best && compare_results(board, after.result(), before.result()).is_le();
    if !is_losing_best && !after.same_result(before) {
        return Ok(Some(after));
    }
    let continues_bests = is_losing_best && before.streak.operator == Some(Operator::Best);
    let streak = if continues_bests { before.streak } else { after.streak };
    Ok(Some(Entry { count: after.count, since: after.since, streak, ..before.clone() }))
}

/// An increment's appointment to leave a rolling window.
#[derive(Clone, Debug)]
pub struct Expiry {
    pub board: Seq,
    pub user_id: String,
    pub event: Seq,
    pub window: u8,
    /// The last instant at which it counts.
    pub due: Time,
    pub value: i64,
    pub tiebreaks: Vec<i64>,
    /// The shares that it leaves along with the whole.
    pub shares: Vec<Part>,
}

impl Expiry {
    pub fn slot(&self) -> Slot {
        Slot::new(self.board, self.window, 0)
    }

    /// `None` unless the slot is the whole of a rolling window.
    pub fn of(board: &Board, slot: Slot, user_id: &str, write: &Write) -> Option<Self> {
        let window = slot.window;
        board.window(window).rolling().filter(|_| slot.part.is_whole()).map(|length| Self {
            board: board.incarnation(),
            user_id: user_id.to_owned(),
            event: write.seq,
            window,
            due: write.at + length,
            value: write.value,
            tiebreaks: write.tiebreaks.clone(),
            shares: write.shares.iter().map(|share| share.part).collect(),
        })
    }
}
