//! The model's time, and its windows. A window's key is its name here.

use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};

/// Whole hours since the model's first midnight.
pub type Hour = i64;

/// The real window is half an hour longer, so that no increment is ever exactly on its edge.
pub const ROLLING_HOURS: Hour = 36;
/// Never a whole number of half-lives between two writes, so that no score is rounded from a half.
pub const HALF_LIFE_MINUTES: i64 = 241;

pub fn instant(hour: Hour) -> String {
    ("2026-01-01T00:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hour)).to_string()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Window {
    AllTime,
    Daily,
    /// By cron, and only the last two ended periods are kept.
    TwiceDaily,
    Rolling,
    Trending,
}

impl Window {
    pub fn input(self) -> String {
        let kind = match self {
            Self::AllTime => String::new(),
            Self::Daily => "every: DAY".into(),
            Self::TwiceDaily => r#"cron: "0 0,12 * * *", keepPeriods: 2"#.into(),
            Self::Rolling => format!(r#"rolling: "PT{ROLLING_HOURS}H30M""#),
            Self::Trending => format!(r#"halfLife: "PT{HALF_LIFE_MINUTES}M""#),
        };
        format!(r#"{{key: "{self:?}", {kind}}}"#)
    }

    /// Periods are numbered; a window that never resets has only the period 0.
    pub fn period(self, at: Hour) -> i64 {
        match self {
            Self::Daily => at / 24,
            Self::TwiceDaily => at / 12,
            _ => 0,
        }
    }

    pub fn readable_periods(self, now: Hour) -> RangeInclusive<i64> {
        let current = self.period(now);
        match self {
            Self::TwiceDaily => current - 2..=current,
            _ => 0..=current,
        }
    }

    pub fn counts(self, at: Hour, now: Hour) -> bool {
        self.readable_periods(now).contains(&self.period(at))
            && (self != Self::Rolling || now - at <= ROLLING_HOURS)
    }
}
