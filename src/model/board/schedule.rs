//! Where a resetting window's periods begin and end.

use std::collections::BTreeMap;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::Span;
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use super::window::{CalendarUnit, WindowKind};
use crate::model::error::{Result, error, require};
use crate::model::time::{DAY, EARLIEST, HOUR, SECOND, Time, timestamp};

/// Over a year of hours.
const REMEMBERED_PERIODS: usize = 10_000;

/// Up to the start of 9999. Any time that a write can have lies in one season.
const ALL_SEASONS: Period = Period { start: EARLIEST, end: 253_370_764_800 * SECOND };

/// Includes its start, and not its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: Time,
    pub end: Time,
}

#[derive(Debug)]
enum Boundaries {
    Cron(Box<Cron>),
    Counted {
        unit: CalendarUnit,
        times: u32,
        from: Time,
    },
    /// When each season but the first began.
    Seasons(Vec<Time>),
}

#[derive(Debug)]
pub struct Schedule {
    boundaries: Boundaries,
    zone: TimeZone,
    /// The current period, then as many earlier ones as were asked for.
    recent: Mutex<Vec<Period>>,
    /// By start. A replay asks for the same few again and again, and a search is slow.
    found: Mutex<BTreeMap<Time, Period>>,
}

impl CalendarUnit {
    fn cron_line(self) -> &'static str {
        match self {
            Self::Hour => "0 * * * *",
            Self::Day => "0 0 * * *",
            Self::Week => "0 0 * * MON",
            Self::Month => "0 0 1 * *",
            Self::Quarter => "0 0 1 1,4,7,10 *",
            Self::Year => "0 0 1 1 *",
        }
    }

    /// One of them, and about how long that is.
    fn length(self) -> (Span, Time) {
        const MONTH: Time = 146_097 * DAY / (400 * 12);
        match self {
            Self::Hour => (Span::new().hours(1), HOUR),
            Self::Day => (Span::new().days(1), DAY),
            Self::Week => (Span::new().weeks(1), 7 * DAY),
            Self::Month => (Span::new().months(1), MONTH),
            Self::Quarter => (Span::new().months(3), 3 * MONTH),
            Self::Year => (Span::new().years(1), 12 * MONTH),
        }
    }
}

fn parse_cron(line: &str) -> Result<Boundaries> {
    require!(line.len() <= 255, LimitExceeded, "A cron line has at most 255 bytes.");
    let parser = CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed)
        .fixed_time_rule(FixedTimeRule::NoWildcard);
    let cron = parser.build().parse(line).map_err(|cause| {
        error!(BadUserInput, "{line:?} is not a five-field cron line such as \"0 9 * * MON\": {cause}")
    })?;
    Ok(Boundaries::Cron(Box::new(cron)))
}

impl Schedule {
    /// `None` for a kind of window that never resets.
    pub fn of(kind: &WindowKind, zone: &TimeZone, season_starts: &[Time]) -> Result<Option<Self>> {
        let boundaries = match *kind {
            WindowKind::Calendar(unit) => parse_cron(unit.cron_line())?,
            WindowKind::Cron(ref line) => parse_cron(line)?,
            WindowKind::Counted { unit, times, from } => Boundaries::Counted { unit, times, from },
            WindowKind::Manual => Boundaries::Seasons(season_starts.to_vec()),
            WindowKind::AllTime | WindowKind::Rolling(_) | WindowKind::HalfLife(_) => return Ok(None),
        };
        Ok(Some(Self { boundaries, zone: zone.clone(), recent: Mutex::default(), found: Mutex::default() }))
    }

    pub fn period_at(&self, time: Time) -> Result<Period> {
        let mut found = self.found.lock();
        if let Some((_, period)) = found.range(..=time).next_back().filter(|(_, period)| time < period.end) {
            return Ok(*period);
        }
        if found.len() == REMEMBERED_PERIODS {
            found.clear();
        }
        self.search(time).inspect(|period| _ = found.insert(period.start, *period))
    }

    pub fn periods_ago(&self, count: usize, now: Time) -> Result<Period> {
        let mut recent = self.recent.lock();
        if !recent.first().is_some_and(|period| (period.start..period.end).contains(&now)) {
            *recent = vec![self.search(now)?];
        }
        while recent.len() <= count {
            let earlier = self.search(recent[recent.len() - 1].start - 1)?;
            recent.push(earlier);
        }
        Ok(recent[count])
    }

    fn search(&self, time: Time) -> Result<Period> {
        match &self.boundaries {
            Boundaries::Cron(cron) => self.search_cron(cron, time),
            Boundaries::Counted { unit, times, from } => self.count(*unit, i64::from(*times), *from, time),
            Boundaries::Seasons(starts) => {
                require!(time >= ALL_SEASONS.start, NotFound, "There is no season before the first.");
                let (earlier, later) = starts.split_at(starts.partition_point(|start| *start <= time));
                let start = earlier.last().copied().unwrap_or(ALL_SEASONS.start);
                Ok(Period { start, end: later.first().copied().unwrap_or(ALL_SEASONS.end) })
            }
        }
    }

    fn search_cron(&self, cron: &Cron, time: Time) -> Result<Period> {
        let local = timestamp(time - time.rem_euclid(SECOND)).to_zoned_datetime(self.zone.clone());
        let never = |_| {
            let line = cron.as_str();
            error!(BadUserInput, "The schedule {line:?} has no period around {}.", local.timestamp())
        };
        let start = cron.find_previous_occurrence(&local, true).map_err(never)?;
        let end = cron.find_next_occurrence(&local, false).map_err(never)?;
        Ok(Period { start: start.timestamp().as_microsecond(), end: end.timestamp().as_microsecond() })
    }

    /// Each start is counted from `from` itself, so that a short month does not shift those after it.
    fn count(&self, unit: CalendarUnit, times: i64, from: Time, time: Time) -> Result<Period> {
        let ((one, about), anchor) = (unit.length(), timestamp(from).to_zoned_datetime(self.zone.clone()));
        let start_of = |number: i64| {
            let start = one.checked_mul(number * times).and_then(|span| anchor.checked_add(span));
            let start =
                start.map_err(|_| error!(BadUserInput, "There is no period around {}.", timestamp(time)));
            start.map(|start| start.timestamp().as_microsecond())
        };
        let mut number = (time - from).div_euclid(about * times);
        while start_of(number)? > time {
            number -= 1;
        }
        while start_of(number + 1)? <= time {
            number += 1;
        }
        Ok(Period { start: start_of(number)?, end: start_of(number + 1)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::{MINUTE, parse_time};

    /// Around clock changes at midnight, of half an hour, and of a whole day.
    #[test]
    fn periods_tile_time_across_clock_changes() {
        let changes = [
            ("Europe/Berlin", "2026-03-29T01:00:00Z"),
            ("Europe/Berlin", "2026-10-25T01:00:00Z"),
            ("America/Havana", "2026-03-08T05:00:00Z"),
            ("America/Havana", "2026-11-01T05:00:00Z"),
            ("America/Santiago", "2026-04-05T03:00:00Z"),
            ("America/Santiago", "2026-09-06T04:00:00Z"),
            ("Australia/Lord_Howe", "2026-04-04T15:00:00Z"),
            ("Australia/Lord_Howe", "2026-10-03T15:30:00Z"),
            ("Pacific/Apia", "2011-12-30T10:00:00Z"),
        ];
        for (zone, change) in changes {
            let from = parse_time(change).unwrap() - DAY;
            let lines = ["0 * * * *", "0 0 * * *", "30 2 * * *", "0 0 * * 0", "*/20 * * * *", "30 1,2 * * *"];
            let counted = [(CalendarUnit::Hour, 5), (CalendarUnit::Day, 1), (CalendarUnit::Day, 2)]
                .map(|(unit, times)| WindowKind::Counted { unit, times, from: from - 400 * DAY });
            for kind in lines.map(|line| WindowKind::Cron(line.into())).into_iter().chain(counted) {
                let schedule = Schedule::of(&kind, &TimeZone::get(zone).unwrap(), &[]).unwrap().unwrap();
                let mut period = schedule.period_at(from).unwrap();
                for time in (from..from + 2 * DAY).step_by(10 * MINUTE as usize) {
                    if time >= period.end {
                        period = Period { start: period.end, end: schedule.period_at(time).unwrap().end };
                    }
                    assert_eq!(schedule.search(time), Ok(period), "{zone} {kind:?} {}", timestamp(time));
                    assert_eq!(schedule.search(period.end - 1), Ok(period), "{zone} {kind:?}");
                }
            }
        }
    }
}
