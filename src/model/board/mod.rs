//! A board, and what follows from its settings.

mod finality;
mod history;
pub mod lane;
pub mod notation;
pub mod prizes;
pub mod record;
pub mod rule_change;
pub mod schedule;
mod settings;
pub mod stages;
pub mod window;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::tz::TimeZone;

pub use self::settings::*;
use crate::model::Seq;
use crate::model::board::lane::Lane;
use crate::model::board::schedule::{Period, Schedule};
use crate::model::board::window::Window;
use crate::model::error::{Error, Result, error, require};
use crate::model::scoring::change::Operator;
use crate::model::scoring::decimal::Decimal;
use crate::model::time::{Time, timestamp};

pub const DEFAULT_BOARD: &str = "default";

/// When a board was made, last emptied and last edited, and where its writes take turns.
#[derive(Clone, Copy, Debug)]
pub struct Lineage {
    pub born: Seq,
    /// Events and refs are filed under this, so clearing a board is one small write.
    pub generation: Seq,
    /// Entries and index keys are filed under this. It is new in each generation, and after each rebuild.
    pub incarnation: Seq,
    /// The incarnation that a rebuild is making.
    pub next: Option<Seq>,
    /// The incarnation that the last rebuild replaced.
    pub former: Option<Seq>,
    /// When that happened. Events up to this were written under other rules.
    pub rebuilt: Seq,
    pub edited: Seq,
    pub lane: Lane,
    /// The first release applied writes in order of commit. Those that it numbered, up to this, keep that order.
    pub commit_order_through: Seq,
}

impl Lineage {
    pub fn new(seq: Seq, lane: Lane) -> Self {
        Self {
            born: seq,
            generation: seq,
            incarnation: seq,
            next: None,
            former: None,
            rebuilt: 0,
            edited: seq,
            lane,
            commit_order_through: 0,
        }
    }

    pub fn cleared(self, seq: Seq) -> Self {
        Self { born: self.born, ..Self::new(seq, self.lane) }
    }
}

#[derive(Debug)]
pub struct Board {
    pub id: String,
    pub lineage: Lineage,
    pub settings: Settings,
    /// The board under its new rules, while a rebuild is making it. No client sees it.
    pub next: Option<Arc<Board>>,
    schedules: Vec<Option<Schedule>>,
    /// When each window's snapshots are taken.
    rhythms: Vec<Option<Schedule>>,
    /// By id.
    archives: BTreeMap<Seq, Board>,
    /// Its window and its id.
    pub(super) league: Option<(u8, Seq)>,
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
        let (mut schedules, mut rhythms) = (Vec::new(), Vec::new());
        for Window { key, kind, history, .. } in &settings.structure.windows {
            schedules.push(Schedule::of(kind, &zone, &settings.record(key).season_starts)?);
            let rhythm = history.as_ref().and_then(|history| history.rhythm.as_ref());
            rhythms.push(rhythm.map_or(Ok(None), |kind| Schedule::of(kind, &zone, &[]))?);
        }
        let mut next = None;
        if let (Some(incarnation), Some(Rebuild::Towards(rules))) = (lineage.next, &settings.rebuild) {
            // Until the switch, every event is written under the old rules.
            let lineage = Lineage { incarnation, former: None, rebuilt: Seq::MAX, ..lineage };
            next = Some(Arc::new(Self::new(id.clone(), lineage, settings.with_rules(rules, Seq::MAX))?));
        }
        let mut windows = (0..).zip(&settings.structure.windows);
        let league = windows
            .find_map(|(number, window)| Some((number, settings.record(&window.key).league.as_ref()?.id)));
        let board =
            Self { id, lineage, settings, next, schedules, rhythms, archives: BTreeMap::new(), league };
        let archives = board.settings.records.values().flat_map(|record| &record.archives);
        let archives =
            archives.map(|archive| Ok((archive.id, board.archived(archive)?))).collect::<Result<_>>()?;
        Ok(Self { archives, ..board })
    }

    /// Itself, and the board that a rebuild is making of it.
    pub fn incarnations(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::once(self).chain(&self.next)
    }

    /// Stands for the incarnation that the last rebuild replaced.
    pub fn former(&self) -> Option<Self> {
        let lineage = Lineage { incarnation: self.lineage.former?, next: None, ..self.lineage };
        Self::new(self.id.clone(), lineage, self.settings.clone()).ok()
    }

    /// Whether it is the `next` of another.
    pub fn is_being_built(&self) -> bool {
        self.lineage.next == Some(self.lineage.incarnation)
    }

    pub fn generation(&self) -> Seq {
        self.lineage.generation
    }

    pub fn incarnation(&self) -> Seq {
        self.lineage.incarnation
    }

    pub fn lane(&self) -> Lane {
        self.lineage.lane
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

    /// The start of the oldest period that `keepPeriods` has not dropped. It spares those that are yet to be final.
    pub fn oldest_kept(&self, window: u8, now: Time) -> Time {
        let oldest = self.schedule(window).zip(self.window(window).keep_periods);
        let oldest = oldest.and_then(|(schedule, kept)| schedule.periods_ago(kept, now).ok());
        let oldest = oldest.map(|period| {
            let awaiting = self.awaiting_finality(window).map(|time| time.start);
            awaiting
                .into_iter()
                .chain(self.record(window).closed.first().copied())
                .fold(period.start, Time::min)
        });
        oldest.max(self.window(window).kept_from).max(self.record(window).dropped_before).unwrap_or(Time::MIN)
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
        self.transfers == Transfers::Stay || self.windows.iter().any(Window::sheds_increments)
    }

    /// The rule that a write breaks, if it breaks one, in words that follow the board's name.
    pub fn objection(&self, operator: Operator, value: i64) -> Option<&'static str> {
        if operator != Operator::Increment && self.transfers == Transfers::Stay {
            Some("has transfers: STAY, so it takes increments only")
        } else if operator != Operator::Increment && self.takes_increments_only() {
            Some("has a rolling or trending window, so it takes increments only")
        } else if value < 0 && self.windows.iter().any(|window| window.half_life().is_some()) {
            Some("has a trending window, so it takes no negative increment")
        } else {
            None
        }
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
