//! A board's settings, and what follows from them.

pub mod lane;
pub mod schedule;
pub mod window;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::model::board::lane::Lane;
use crate::model::board::schedule::{Period, Schedule};
use crate::model::board::window::{Window, WindowKind};
use crate::model::error::{Error, Result, error, require};
use crate::model::limits::{self, at_most, check_distinct_ids};
use crate::model::scoring::change::Operator;
use crate::model::scoring::decimal::Decimal;
use crate::model::time::{Micros, Time, timestamp};
use crate::model::{Metadata, Seq};

pub const DEFAULT_BOARD: &str = "default";
/// A node refuses a board whose stored settings have a later version, or a field that it does not know.
/// It would otherwise rank by part of the rules, and drop the rest when it saves them.
pub const SETTINGS_FORMAT: u8 = 1;

/// Which end of a column is the better one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SortOrder {
    /// For points and sales.
    #[default]
    HighestFirst,
    /// For times and strokes.
    LowestFirst,
}

/// How equal results rank. Under every rule they are listed in the order in which they were reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ties {
    /// 1, 2, 3, 4
    Earliest,
    /// 1, 2, 2, 4
    Shared,
    /// 1, 2, 2, 3
    Dense,
}

/// Who may read a board's rankings and settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    /// Read with a token only.
    Private,
    /// Read by anyone.
    Public,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tiebreaker {
    pub name: String,
    pub order: SortOrder,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlayerRules {
    pub operators: Vec<Operator>,
    pub min_value: Option<Decimal>,
    pub max_value: Option<Decimal>,
    pub writes_per_minute: u32,
}

/// The settings that give stored entries and events their meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    pub order: SortOrder,
    pub ties: Ties,
    pub decimals: u8,
    pub tiebreakers: Vec<Tiebreaker>,
    pub windows: Vec<Window>,
    pub time_zone: String,
    pub segment_by: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The version of this JSON. The first release wrote none.
    #[serde(default)]
    pub format: u8,
    pub structure: Structure,
    pub title: Option<String>,
    pub metadata: Option<Metadata>,
    pub visibility: Visibility,
    pub players: Option<PlayerRules>,
    pub opens_at: Option<Time>,
    pub closes_at: Option<Time>,
    pub keep_events: Option<Micros>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: SETTINGS_FORMAT,
            structure: Structure {
                order: SortOrder::HighestFirst,
                ties: Ties::Earliest,
                decimals: 3,
                tiebreakers: Vec::new(),
                windows: vec![Window { key: "all".into(), kind: WindowKind::AllTime, keep_periods: None }],
                time_zone: "UTC".into(),
                segment_by: Vec::new(),
            },
            title: None,
            metadata: None,
            visibility: Visibility::Private,
            players: None,
            opens_at: None,
            closes_at: None,
            keep_events: None,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        let Structure { decimals, tiebreakers, windows, segment_by, order, .. } = &self.structure;
        at_most("The number of tiebreakers", tiebreakers.len(), limits::TIEBREAKERS)?;
        at_most("The number of windows", windows.len(), limits::WINDOWS)?;
        at_most("The number of attributes in segmentBy", segment_by.len(), limits::SEGMENT_ATTRIBUTES)?;
        require!(!windows.is_empty(), BadUserInput, "A board needs at least one window.");
        check_distinct_ids("A tiebreaker's name", tiebreakers.iter().map(|column| &column.name))?;
        check_distinct_ids("A window's key", windows.iter().map(|window| &window.key))?;
        check_distinct_ids("An attribute in segmentBy", segment_by.iter())?;
        for window @ Window { key, .. } in windows {
            require!(
                window.keep_periods.is_none() || window.cron_line().is_some(),
                BadUserInput,
                "The window {key:?} never resets, so it takes no keepPeriods."
            );
            require!(
                window.half_life().is_none() || (tiebreakers.is_empty() && *order == SortOrder::HighestFirst),
                BadUserInput,
                "The window {key:?} has a halfLife, which needs HIGHEST_FIRST and no tiebreakers."
            );
            require!(
                window.rolling().zip(self.keep_events).is_none_or(|(length, kept)| kept >= length),
                BadUserInput,
                "keepEvents is shorter than the rolling window {key:?}."
            );
        }
        self.title.as_deref().map_or(Ok(()), |title| limits::check_name("The title", title))?;
        limits::check_metadata(self.metadata.as_ref())?;
        let open_hours = self.opens_at.zip(self.closes_at);
        require!(
            open_hours.is_none_or(|(from, to)| from < to),
            BadUserInput,
            "closesAt is not after opensAt."
        );
        if let Some(rules) = &self.players {
            let bounds = rules.bounds(*decimals)?;
            require!(!bounds.is_empty(), BadUserInput, "players.minValue is above players.maxValue.");
            require!(rules.writes_per_minute > 0, BadUserInput, "players.writesPerMinute must be 1 or more.");
        }
        Ok(())
    }
}

impl PlayerRules {
    pub fn bounds(&self, decimals: u8) -> Result<std::ops::RangeInclusive<i64>> {
        let units = |bound: Option<Decimal>, open| bound.map_or(Ok(open), |bound| bound.to_units(decimals));
        Ok(units(self.min_value, i64::MIN)?..=units(self.max_value, i64::MAX)?)
    }
}

/// When a board was made, last emptied and last edited, and where its writes take turns.
#[derive(Clone, Copy, Debug)]
pub struct Lineage {
    pub born: Seq,
    /// Entries, events and index keys are filed under this, so clearing a board is one small write.
    pub incarnation: Seq,
    pub edited: Seq,
    pub lane: Lane,
    /// The first release applied writes in order of commit. Those that it numbered, up to this, keep that order.
    pub commit_order_through: Seq,
}

#[derive(Debug)]
pub struct Board {
    pub id: String,
    pub lineage: Lineage,
    pub settings: Settings,
    schedules: Vec<Option<Schedule>>,
}

impl std::ops::Deref for Board {
    type Target = Structure;

    fn deref(&self) -> &Structure {
        &self.settings.structure
    }
}

impl Board {
    pub fn new(id: String, lineage: Lineage, settings: Settings) -> Result<Self> {
        let name = &settings.structure.time_zone;
        let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
            error!(BadUserInput, "\"{name:.64}\" is not an IANA time zone such as Europe/Berlin.")
        })?;
        let schedules = (settings.structure.windows.iter())
            .map(|window| window.cron_line().map(|line| Schedule::new(line, zone.clone())).transpose())
            .collect::<Result<_>>()?;
        Ok(Self { id, lineage, settings, schedules })
    }

    pub fn incarnation(&self) -> Seq {
        self.lineage.incarnation
    }

    pub fn lane(&self) -> Lane {
        self.lineage.lane
    }

    pub fn window(&self, window: u8) -> &Window {
        &self.windows[usize::from(window)]
    }

    pub fn window_numbers(&self) -> std::ops::Range<u8> {
        0..self.windows.len() as u8
    }

    pub fn schedule(&self, window: u8) -> Option<&Schedule> {
        self.schedules[usize::from(window)].as_ref()
    }

    pub fn current_period(&self, window: u8, now: Time) -> Result<Option<Period>> {
        self.schedule(window).map(|schedule| schedule.periods_ago(0, now)).transpose()
    }

    /// The start of the period that holds this instant; 0 in a window that never resets.
    pub fn period_start(&self, window: u8, time: Time) -> Result<Time> {
        self.schedule(window).map_or(Ok(0), |schedule| Ok(schedule.period_at(time)?.start))
    }

    /// The start of the oldest period that `keepPeriods` has not dropped.
    pub fn oldest_kept(&self, window: u8, now: Time) -> Time {
        let oldest = self.schedule(window).zip(self.window(window).keep_periods);
        oldest
            .and_then(|(schedule, kept)| schedule.periods_ago(kept, now).ok())
            .map_or(Time::MIN, |p| p.start)
    }

    /// When `keepPeriods` drops the period that starts at `period`, if that is by the end of `span`.
    pub fn dropped_before(
        &self,
        window: u8,
        period: Time,
        span: std::ops::Range<Time>,
    ) -> Result<Option<Time>> {
        let mut time = span.start;
        while time <= span.end && self.window(window).keep_periods.is_some() {
            if self.oldest_kept(window, time) > period {
                return Ok(Some(time));
            }
            time = self.current_period(window, time)?.map_or(Time::MAX, |period| period.end);
        }
        Ok(None)
    }

    pub fn takes_increments_only(&self) -> bool {
        self.windows.iter().any(Window::sheds_increments)
    }

    /// The time by which a write is put in order. Writes of one time go by their numbers.
    pub fn order_time(&self, seq: Seq, at: Time) -> Time {
        // A number is also the time of its commit, near enough.
        if seq <= self.lineage.commit_order_through { seq } else { at }
    }

    pub fn decimal(&self, units: impl Into<i128>) -> Decimal {
        Decimal::from_units(units, self.decimals)
    }

    pub fn check_open(&self, now: Time) -> Result<()> {
        let id = &self.id;
        if let Some(opens) = self.settings.opens_at {
            require!(now >= opens, BoardClosed, "The board {id:?} opens at {}.", timestamp(opens));
        }
        if let Some(closes) = self.settings.closes_at {
            require!(now < closes, BoardClosed, "The board {id:?} closed at {}.", timestamp(closes));
        }
        Ok(())
    }
}

pub fn no_such_board(id: &str) -> Error {
    error!(NotFound, "There is no board {id:?}. Make it with createBoard.")
}
