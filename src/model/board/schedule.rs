//! Where a resetting window's periods begin and end.

use std::collections::BTreeMap;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::tz::TimeZone;
use parking_lot::Mutex;

use crate::model::error::{Result, error, require};
use crate::model::time::{SECOND, Time, timestamp};

/// Over a year of hours.
const REMEMBERED_PERIODS: usize = 10_000;

/// Includes its start, and not its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: Time,
    pub end: Time,
}

#[derive(Debug)]
pub struct Schedule {
    cron: Cron,
    zone: TimeZone,
    /// The current period, then as many earlier ones as were asked for.
    recent: Mutex<Vec<Period>>,
    /// By start. A replay asks for the same few again and again, and a search is slow.
    found: Mutex<BTreeMap<Time, Period>>,
}

impl Schedule {
    pub fn new(line: &str, zone: TimeZone) -> Result<Self> {
        require!(line.len() <= 255, LimitExceeded, "A cron line has at most 255 bytes.");
        let parser = CronParser::builder()
            .seconds(Seconds::Disallowed)
            .year(Year::Disallowed)
            .fixed_time_rule(FixedTimeRule::NoWildcard);
        let cron = parser.build().parse(line).map_err(|cause| {
            error!(BadUserInput, "{line:?} is not a five-field cron line such as \"0 9 * * MON\": {cause}")
        })?;
        Ok(Self { cron, zone, recent: Mutex::default(), found: Mutex::default() })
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
        let local = timestamp(time - time.rem_euclid(SECOND)).to_zoned_datetime(self.zone.clone());
        let never = |_| {
            let line = self.cron.as_str();
            error!(BadUserInput, "The schedule {line:?} has no period around {}.", local.timestamp())
        };
        let start = self.cron.find_previous_occurrence(&local, true).map_err(never)?;
        let end = self.cron.find_next_occurrence(&local, false).map_err(never)?;
        Ok(Period { start: start.timestamp().as_microsecond(), end: end.timestamp().as_microsecond() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::{DAY, MINUTE, parse_time};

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
            for line in ["0 * * * *", "0 0 * * *", "30 2 * * *", "0 0 * * 0", "*/20 * * * *", "30 1,2 * * *"]
            {
                let schedule = Schedule::new(line, TimeZone::get(zone).unwrap()).unwrap();
                let from = parse_time(change).unwrap() - DAY;
                let mut period = schedule.period_at(from).unwrap();
                for time in (from..from + 2 * DAY).step_by(10 * MINUTE as usize) {
                    if time >= period.end {
                        period = Period { start: period.end, end: schedule.period_at(time).unwrap().end };
                    }
                    assert_eq!(schedule.search(time), Ok(period), "{zone} {line} {}", timestamp(time));
                    assert_eq!(schedule.search(period.end - 1), Ok(period), "{zone} {line}");
                }
            }
        }
    }
}
