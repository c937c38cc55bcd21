//! A window's settings as clients give them.

use async_graphql::{InputObject, MaybeUndefined};

use super::scalars::{DateTime, Duration, Json};
use super::settings::edited;
use crate::model::board::prizes::{Cutoff, Prize};
use crate::model::board::window::{CalendarUnit, History, Window, WindowKind};
use crate::model::error::{Result, error, require};
use crate::model::limits;

/// At most one of `every`, `cron`, `manual`, `rolling` and `halfLife`; with none, a new window is all-time.
/// If the board has a window with this key, what is omitted stays, and null removes a setting.
#[derive(InputObject)]
pub struct WindowInput {
    /// Names it in a scope.
    key: String,
    /// Starts empty at each boundary, in the board's time zone.
    every: MaybeUndefined<CalendarUnit>,
    /// With `every` and `from`: a period is this many units long, such as two weeks. At most 1,000.
    times: MaybeUndefined<i32>,
    /// With `every`: the start of one period, from which the others are counted.
    from: MaybeUndefined<DateTime>,
    /// Starts empty on a five-field cron schedule.
    cron: MaybeUndefined<String>,
    /// A period lasts until `endPeriod` is called: seasons that end when you say.
    manual: MaybeUndefined<bool>,
    /// The sum of the increments made this long ago or less. The board takes increments only.
    rolling: MaybeUndefined<Duration>,
    /// Trending: each increment's weight halves in this time. The board takes increments of 0 or more only,
    /// ranks the highest first and has no tiebreakers; the window has no segment totals. Scores are shown as
    /// of now, rounded to the board's decimals, and entries that have faded to 0 drop out.
    half_life: MaybeUndefined<Duration>,
    /// How many ended periods stay readable. Default: all. It spares unclaimed prizes, and periods that `finalAfter`
    /// has yet to make final.
    keep_periods: MaybeUndefined<i32>,
    /// A period becomes final this long after its end; an all-time window, after the board's `closesAt`. That holds
    /// for past periods too, and can't be undone. Default: only by `finalize`.
    final_after: MaybeUndefined<Duration>,
    /// The first that fits an entry is its prize. At most 100; list all that the window is to have.
    prizes: MaybeUndefined<Vec<PrizeInput>>,
    /// Default: no snapshots. It is replaced whole, and null deletes the snapshots.
    history: MaybeUndefined<HistoryInput>,
}

/// Exactly one of `upToRank` and `topPercent`. Equal ranks get equal prizes.
#[derive(InputObject)]
pub struct PrizeInput {
    /// It fits this rank and better ones.
    up_to_rank: Option<i32>,
    /// It fits entries whose `topPercent` is this or less.
    top_percent: Option<f64>,
    /// Whatever your game or payroll needs. Shown to all who can read the board.
    value: Json,
}

/// Snapshots of a window's ranking. With neither `every` nor `cron`, only `takeSnapshot` makes them.
#[derive(InputObject)]
struct HistoryInput {
    /// One is taken at each boundary, in the board's time zone.
    every: Option<CalendarUnit>,
    /// The same, on a five-field cron schedule.
    cron: Option<String>,
    /// How many are kept, at most 1,000.
    #[graphql(default = 90)]
    keep: i32,
    /// How many ranks each holds, at most a million.
    #[graphql(default = 10_000)]
    top: i32,
}

impl PrizeInput {
    pub fn to_prize(&self) -> Result<Prize> {
        let cutoff = match (self.up_to_rank, self.top_percent) {
            (Some(rank), None) => Cutoff::Rank(rank.max(0) as u32),
            (None, Some(percent)) => Cutoff::TopPercent(percent),
            _ => return Err(error!(BadUserInput, "A prize needs exactly one of upToRank and topPercent.")),
        };
        Ok(Prize { cutoff, value: self.value.0.clone() })
    }
}

impl HistoryInput {
    fn to_history(&self) -> Result<History> {
        require!(
            self.every.is_none() || self.cron.is_none(),
            BadUserInput,
            "Give history.every or history.cron, not both."
        );
        let rhythm = self.every.map(WindowKind::Calendar).or(self.cron.clone().map(WindowKind::Cron));
        Ok(History { rhythm, keep: self.keep.max(0) as usize, top: self.top.max(0) as usize })
    }
}

impl WindowInput {
    pub fn to_window(&self, existing: &[Window]) -> Result<Window> {
        let blank = Window::new(self.key.clone(), WindowKind::AllTime);
        let old = existing.iter().find(|window| window.key == self.key).unwrap_or(&blank).clone();
        let kind = self.counted(self.kind(&old.kind)?, &old.kind)?;
        // A window that no longer resets has no periods to keep.
        let old_keep = old.keep_periods.filter(|_| kind.has_periods()).map(Ok);
        let keep_periods = edited(&self.keep_periods, old_keep, |count| {
            limits::count("keepPeriods", *count, limits::PERIODS)
        });
        let prizes = edited(&self.prizes, Some(Ok(old.prizes)), |prizes| {
            prizes.iter().map(PrizeInput::to_prize).collect()
        });
        Ok(Window {
            kind,
            keep_periods: keep_periods.transpose()?,
            final_after: edited(&self.final_after, old.final_after, |length| length.0),
            prizes: prizes.transpose()?.unwrap_or_default(),
            history: edited(&self.history, old.history.map(Ok), HistoryInput::to_history).transpose()?,
            ..blank
        })
    }

    /// The five kinds exclude each other, so one that is given takes the place of the old one.
    fn kind(&self, old: &WindowKind) -> Result<WindowKind> {
        let given = [
            self.every.value().copied().map(WindowKind::Calendar),
            self.cron.value().cloned().map(WindowKind::Cron),
            (self.manual.value() == Some(&true)).then_some(WindowKind::Manual),
            self.rolling.value().map(|length| WindowKind::Rolling(length.0)),
            self.half_life.value().map(|length| WindowKind::HalfLife(length.0)),
        ];
        let mut given = given.into_iter().flatten();
        if let Some(kind) = given.next() {
            require!(
                given.next().is_none(),
                BadUserInput,
                "The window \"{:.255}\" has more than one of every, cron, manual, rolling and halfLife.",
                self.key
            );
            return Ok(kind);
        }
        let removed = match old {
            WindowKind::AllTime => false,
            WindowKind::Calendar(_) | WindowKind::Counted { .. } => self.every.is_null(),
            WindowKind::Cron(_) => self.cron.is_null(),
            WindowKind::Manual => !self.manual.is_undefined(),
            WindowKind::Rolling(_) => self.rolling.is_null(),
            WindowKind::HalfLife(_) => self.half_life.is_null(),
        };
        Ok(if removed { WindowKind::AllTime } else { old.clone() })
    }

    /// That kind, with `times` and `from` as they are after the edit.
    fn counted(&self, kind: WindowKind, old: &WindowKind) -> Result<WindowKind> {
        let key = &self.key;
        let (WindowKind::Calendar(unit) | WindowKind::Counted { unit, .. }) = kind else {
            let has_neither = !self.times.is_value() && !self.from.is_value();
            require!(
                has_neither,
                BadUserInput,
                "The window \"{key:.255}\" needs `every` for `times` or `from`."
            );
            return Ok(kind);
        };
        let (old_times, old_from) = match *old {
            WindowKind::Counted { times, from, .. } => (Some(times as i32), Some(from)),
            _ => (None, None),
        };
        let times = limits::count(
            "times",
            edited(&self.times, old_times, |times| *times).unwrap_or(1),
            limits::TIMES,
        )?;
        match (times, edited(&self.from, old_from, |time| time.0)) {
            (0, _) => Err(error!(BadUserInput, "times must be 1 or more.")),
            (_, Some(from)) => Ok(WindowKind::Counted { unit, times: times as u32, from }),
            (1, None) => Ok(WindowKind::Calendar(unit)),
            _ => Err(error!(
                BadUserInput,
                "The window \"{key:.255}\" has `times`, so give `from`: the start of one period."
            )),
        }
    }
}
