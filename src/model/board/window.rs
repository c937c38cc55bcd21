use serde::{Deserialize, Serialize};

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
    Cron(String),
    Rolling(Micros),
    HalfLife(Micros),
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
}

impl Window {
    pub fn new(key: String, kind: WindowKind) -> Self {
        Self { key, kind, keep_periods: None, counts_from: None, kept_from: None }
    }

    /// As its settings alone describe it.
    pub fn forget_reach(&mut self) {
        (self.counts_from, self.kept_from) = (None, None);
    }

    /// The schedule on which the window starts empty, if it does.
    pub fn cron_line(&self) -> Option<&str> {
        match &self.kind {
            WindowKind::Calendar(CalendarUnit::Hour) => Some("0 * * * *"),
            WindowKind::Calendar(CalendarUnit::Day) => Some("0 0 * * *"),
            WindowKind::Calendar(CalendarUnit::Week) => Some("0 0 * * MON"),
            WindowKind::Calendar(CalendarUnit::Month) => Some("0 0 1 * *"),
            WindowKind::Calendar(CalendarUnit::Quarter) => Some("0 0 1 1,4,7,10 *"),
            WindowKind::Calendar(CalendarUnit::Year) => Some("0 0 1 1 *"),
            WindowKind::Cron(line) => Some(line),
            WindowKind::AllTime | WindowKind::Rolling(_) | WindowKind::HalfLife(_) => None,
        }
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
}
