//! A board's windows as clients see them.

use async_graphql::{Context, Object, SimpleObject};

use super::call;
use super::rows::Period;
use super::scalars::{DateTime, Duration, Json};
use crate::model::board::Board;
use crate::model::board::prizes::{self, Cutoff};
use crate::model::board::window::{CalendarUnit, Window, WindowKind};
use crate::model::error::Result;

pub struct BoardWindow<'a> {
    pub board: &'a Board,
    pub number: u8,
}

impl BoardWindow<'_> {
    fn window(&self) -> &Window {
        self.board.window(self.number)
    }
}

fn unit_of(kind: &WindowKind) -> Option<CalendarUnit> {
    if let WindowKind::Calendar(unit) | WindowKind::Counted { unit, .. } = kind { Some(*unit) } else { None }
}

fn cron_of(kind: &WindowKind) -> Option<String> {
    if let WindowKind::Cron(line) = kind { Some(line.clone()) } else { None }
}

/// A stretch of time that a board ranks over. With none of `every`, `cron`, `manual`, `rolling` and `halfLife`, it is
/// all-time.
#[Object]
impl BoardWindow<'_> {
    /// Names it in a scope.
    #[graphql(tag = "shared")]
    async fn key(&self) -> &str {
        &self.window().key
    }

    /// It starts empty at each of these.
    #[graphql(tag = "shared")]
    async fn every(&self) -> Option<CalendarUnit> {
        unit_of(&self.window().kind)
    }

    /// A period is this many of `every` long. Null unless it has `from`.
    #[graphql(tag = "shared")]
    async fn times(&self) -> Option<u32> {
        if let WindowKind::Counted { times, .. } = self.window().kind { Some(times) } else { None }
    }

    /// The start of one period, from which the others are counted. Null if they follow the calendar.
    #[graphql(tag = "shared")]
    async fn from(&self) -> Option<DateTime> {
        if let WindowKind::Counted { from, .. } = self.window().kind { Some(DateTime(from)) } else { None }
    }

    /// It starts empty on this schedule.
    #[graphql(tag = "shared")]
    async fn cron(&self) -> Option<String> {
        cron_of(&self.window().kind)
    }

    /// A period lasts until `endPeriod` is called.
    #[graphql(tag = "shared")]
    async fn manual(&self) -> bool {
        self.window().kind == WindowKind::Manual
    }

    /// It sums the increments made this long ago or less.
    #[graphql(tag = "shared")]
    async fn rolling(&self) -> Option<Duration> {
        self.window().rolling().map(Duration)
    }

    /// Each increment's weight halves in this time.
    #[graphql(tag = "shared")]
    async fn half_life(&self) -> Option<Duration> {
        self.window().half_life().map(Duration)
    }

    /// How many ended periods stay readable. Null for all.
    #[graphql(tag = "shared")]
    async fn keep_periods(&self) -> Option<usize> {
        self.window().keep_periods
    }

    /// A period becomes final this long after its end. Null if only `finalize` does that.
    #[graphql(tag = "shared")]
    async fn final_after(&self) -> Option<Duration> {
        self.window().final_after.map(Duration)
    }

    /// The first that fits an entry is its prize. A final ranking keeps those that it had.
    #[graphql(tag = "shared", tag = "items=4")]
    async fn prizes(&self) -> Vec<Prize<'_>> {
        self.window().prizes.iter().map(Prize).collect()
    }

    /// Null if it keeps no snapshots.
    #[graphql(tag = "shared")]
    async fn history(&self) -> Option<History> {
        self.window().history.as_ref().map(|history| History {
            every: history.rhythm.as_ref().and_then(unit_of),
            cron: history.rhythm.as_ref().and_then(cron_of),
            keep: history.keep,
            top: history.top,
        })
    }

    /// Set if `keepEvents` had dropped older writes when this window was added. They don't count in it.
    #[graphql(tag = "shared")]
    async fn counts_from(&self) -> Option<DateTime> {
        self.window().counts_from.map(DateTime)
    }

    /// Null in a window that never resets.
    #[graphql(tag = "shared")]
    async fn current_period(&self, context: &Context<'_>) -> Option<Result<Period>> {
        let period = self.board.current_period(self.number, call(context).services.clock.now());
        period.map(|period| period.map(Period)).transpose()
    }
}

pub struct Prize<'a>(pub &'a prizes::Prize);

/// What some places of a ranking win.
#[Object]
impl Prize<'_> {
    /// It fits this rank and better ones.
    #[graphql(tag = "shared")]
    async fn up_to_rank(&self) -> Option<u32> {
        if let Cutoff::Rank(rank) = self.0.cutoff { Some(rank) } else { None }
    }

    /// It fits entries whose `topPercent` is this or less.
    #[graphql(tag = "shared")]
    async fn top_percent(&self) -> Option<f64> {
        if let Cutoff::TopPercent(percent) = self.0.cutoff { Some(percent) } else { None }
    }

    /// As it was given.
    #[graphql(tag = "shared")]
    async fn value(&self, context: &Context<'_>) -> Result<Json> {
        Json::counted(call(context), self.0.value.clone()).await
    }
}

/// The snapshots of a window's ranking.
#[derive(SimpleObject)]
struct History {
    /// One is taken at each of these.
    #[graphql(tag = "shared")]
    every: Option<CalendarUnit>,
    /// One is taken on this schedule.
    #[graphql(tag = "shared")]
    cron: Option<String>,
    /// How many are kept.
    #[graphql(tag = "shared")]
    keep: usize,
    /// How many ranks each holds.
    #[graphql(tag = "shared")]
    top: usize,
}
