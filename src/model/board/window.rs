use serde::{Deserialize, Serialize};

use crate::model::time::Micros;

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
}

impl Window {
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
