use serde::{Deserialize, Serialize};

use super::prizes::Prize;
use crate::model::error::{Result, require};
use crate::model::limits::{self, at_most};
use crate::model::time::{Micros, Time};

/// A length of period that follows the calendar of the board's time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CalendarUnit {
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WindowKind {
    AllTime,
    Calendar(CalendarUnit),
    /// Periods of so many units, one of which starts at `from`.
    Counted {
        unit: CalendarUnit,
        times: u32,
        from: Time,
    },
    Cron(String),
    /// Seasons, each of which lasts until it is ended.
    Manual,
    Rolling(Micros),
    HalfLife(Micros),
}

impl WindowKind {
    /// Whether the board's time zone decides where its periods begin.
    pub fn follows_calendar(&self) -> bool {
        matches!(self, Self::Calendar(_) | Self::Counted { .. } | Self::Cron(_))
    }

    pub fn has_periods(&self) -> bool {
        self.follows_calendar() || *self == Self::Manual
    }
}

/// The snapshots of a window's ranking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct History {
    /// One is taken whenever a window of this kind would reset.
    pub rhythm: Option<WindowKind>,
    pub keep: usize,
    /// How many places each holds.
    pub top: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    pub key: String,
    pub kind: WindowKind,
    pub keep_periods: Option<usize>,
    /// Set if `keepEvents` had dropped the writes up to this time when the window was added.
    pub counts_from: Option<Time>,
    /// Set if `keepPeriods` was raised, and the ledger could not bring back the periods before this time.
    pub kept_from: Option<Time>,
    pub final_after: Option<Micros>,
    #[serde(default)]
    pub prizes: Vec<Prize>,
    pub history: Option<History>,
}

impl Window {
    pub fn new(key: String, kind: WindowKind) -> Self {
        Self {
            key,
            kind,
            keep_periods: None,
            counts_from: None,
            kept_from: None,
            final_after: None,
            prizes: Vec::new(),
            history: None,
        }
    }

    /// As its settings alone describe it.
    pub fn forget_reach(&mut self) {
        (self.counts_from, self.kept_from) = (None, None);
    }

    pub fn rolling(&self) -> Option<Micros> {
        if let WindowKind::Rolling(length) = self.kind { Some(length) } else { None }
    }

    pub fn sheds_increments(&self) -> bool {
        self.rolling().or(self.half_life()).is_some()
    }

    pub fn half_life(&self) -> Option<Micros> {
        if let WindowKind::HalfLife(length) = self.kind { Some(length) } else { None }
    }

    /// What can be checked without the rest of the board.
    pub(super) fn check(&self) -> Result<()> {
        let key = &self.key;
        require!(
            self.keep_periods.is_none() || self.kind.has_periods(),
            BadUserInput,
            "The window {key:?} never resets, so it takes no keepPeriods."
        );
        require!(
            self.final_after.is_none() || !self.sheds_increments(),
            BadUserInput,
            "The window {key:?} is rolling or trending and never ends, so it takes no finalAfter."
        );
        if let Some(History { keep, top, .. }) = self.history {
            require!(keep > 0 && top > 0, BadUserInput, "history.keep and history.top must be 1 or more.");
            at_most("history.keep", keep, limits::LIST)?;
            at_most("history.top", top, limits::SNAPSHOT_RANKS)?;
        }
        at_most("The number of a window's prizes", self.prizes.len(), limits::PRIZES)?;
        self.prizes.iter().try_for_each(Prize::check)
    }
}
