//! Dates and times as people and spreadsheets write them.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::TimeZone;

use super::convention::{Convention, Doubt, Readings};

const NAMED_MONTHS: [&str; 5] = ["%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%B %d, %Y", "%b %d, %Y"];
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
const OFFSETS: [&str; 2] = ["%:z", "%z"];
const UNREADABLE: &str = "is not a date such as 2026-01-31 or 2026-01-31T18:30:00Z";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DateOrder {
    /// 31/01/2026
    Dmy,
    /// 01/31/2026
    Mdy,
}

pub struct Dates {
    order: Convention,
    /// For times that name no offset.
    zone: TimeZone,
    pub has_used_zone: bool,
}

impl Dates {
    pub fn new(order: Option<DateOrder>, zone: TimeZone) -> Self {
        Self { order: Convention::new(order.map(|order| order as usize)), zone, has_used_zone: false }
    }

    pub fn has_learnt_more(&mut self) -> bool {
        self.order.has_learnt_more()
    }

    /// The error completes a sentence that starts with the value.
    pub fn read(&mut self, text: &str) -> Result<Timestamp, String> {
        if let Ok(instant) = text.parse() {
            return Ok(instant);
        }
        if text.parse::<f64>().is_ok() {
            return unix_time(text);
        }
        // Browsers and phones put a narrow space, U+202F, before PM.
        let text = text.replace(char::is_whitespace, " ");
        let (readings, rest) = self.split_date(&text)?;
        let date = self.order.choose(readings).map_err(|doubt| match doubt {
            Doubt::Unreadable => "is not a day of the calendar".into(),
            Doubt::Contrary => "does not fit the --date-order".into(),
            Doubt::Ambiguous(dmy, mdy) => {
                format!("is {dmy} with --date-order dmy, and {mdy} with --date-order mdy: say which")
            }
        })?;
        let (time, zone) = time_and_zone(rest).ok_or(UNREADABLE)?;
        self.has_used_zone |= zone.is_none();
        let zone = zone.as_ref().unwrap_or(&self.zone);
        let local = zone.to_ambiguous_timestamp(date.to_datetime(time.unwrap_or(Time::MIN)));
        // A day begins once, even where the clocks change at midnight.
        let instant = if time.is_some() { local.unambiguous() } else { local.compatible() };
        instant.map_err(|_| {
            "is skipped or repeated when the clocks change: add its offset, such as +01:00".into()
        })
    }

    /// The date at the start of the text, read day first and month first, and what follows it.
    fn split_date<'a>(&self, text: &'a str) -> Result<(Readings<Date>, &'a str), &'static str> {
        const MARKS: [char; 3] = ['-', '/', '.'];
        let end = text.find(|letter: char| !letter.is_ascii_digit() && !MARKS.contains(&letter));
        let (digits, rest) = text.split_at(end.unwrap_or(text.len()));
        let date =
            |year: i16, month: &str, day: &str| Date::new(year, month.parse().ok()?, day.parse().ok()?).ok();

        let readings = match digits.split(MARKS).collect::<Vec<_>>()[..] {
            [year, month, day] if year.len() == 4 => [date(year.parse().or(Err(UNREADABLE))?, month, day); 2],
            [first, second, year] if matches!(year.len(), 2 | 4) => {
                let year = self.full_year(year.parse().ok())?;
                [date(year, second, first), date(year, first, second)]
            }
            _ => {
                let (mut named, rest) = parse_prefix(&NAMED_MONTHS, text).ok_or(UNREADABLE)?;
                named.set_year(Some(self.full_year(named.year())?)).or(Err(UNREADABLE))?;
                return Ok(([named.to_date().ok(); 2], rest));
            }
        };
        Ok((readings, rest))
    }

    /// 26-01-31 could start with its year as well as end with it, so only a flag settles a short one.
    fn full_year(&self, year: Option<i16>) -> Result<i16, &'static str> {
        match year {
            Some(year @ 1000..) => Ok(year),
            Some(year @ 0..100) if self.order.is_given() => Ok(2000 + year),
            Some(0..100) => Err("has a two-digit year: give --date-order dmy or mdy"),
            _ => Err(UNREADABLE),
        }
    }
}

fn unix_time(text: &str) -> Result<Timestamp, String> {
    let whole = text.split('.').next().unwrap_or(text);
    let instant = match whole.len() {
        5 => {
            return Err(
                "looks like a spreadsheet's day number: format the column as dates and save again".into()
            );
        }
        10 => BrokenDownTime::parse("%s%.f", text).and_then(|time| time.to_timestamp()).ok(),
        13 => text.parse().ok().and_then(|milliseconds| Timestamp::from_millisecond(milliseconds).ok()),
        _ => None,
    };
    instant.ok_or_else(|| UNREADABLE.into())
}

fn time_and_zone(text: &str) -> Option<(Option<Time>, Option<TimeZone>)> {
    if text.is_empty() {
        return Some((None, None));
    }
    let (time, rest) = parse_prefix(&TIMES, text.trim_start_matches(['T', ',', ' ']))?;
    let zone = match rest.trim() {
        "" => None,
        "Z" | "UTC" | "GMT" => Some(TimeZone::UTC),
        offset => {
            let (parsed, _) = parse_prefix(&OFFSETS, offset).filter(|(_, rest)| rest.is_empty())?;
            Some(TimeZone::fixed(parsed.offset()?))
        }
    };
    Some((Some(time.to_time().ok()?), zone))
}

fn parse_prefix<'a>(formats: &[&str], text: &'a str) -> Option<(BrokenDownTime, &'a str)> {
    let (parsed, length) =
        formats.iter().find_map(|format| BrokenDownTime::parse_prefix(format, text).ok())?;
    Some((parsed, text.get(length..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_last(order: Option<DateOrder>, column: &[&str]) -> Result<String, String> {
        let mut dates = Dates::new(order, TimeZone::get("Europe/Berlin").unwrap());
        column.iter().for_each(|text| _ = dates.read(text));
        dates.read(column[column.len() - 1]).map(|instant| instant.to_string())
    }

    #[test]
    fn every_usual_spelling_of_an_instant_is_read() {
        for text in [
            "2026-01-31T17:30:00Z",
            "2026-01-31 23:00:00+05:30",
            "2026-01-31T18:30:00+0100",
            "2026-01-31 17:30:00 UTC",
            "2026-01-31 12:30:00 -0500",
            "2026-01-31 18:30",
            "2026/01/31 18:30:00.000",
            "31.01.2026 18:30",
            "1/31/2026 6:30 PM",
            "1/31/2026, 6:30:00 pm",
            "31 Jan 2026 18:30",
            "January 31, 2026 6:30 PM",
            "1769880600",
            "1769880600.0",
            "1769880600000",
        ] {
            assert_eq!(read_last(None, &[text]).as_deref(), Ok("2026-01-31T17:30:00Z"), "{text}");
        }
    }

    #[test]
    fn a_day_starts_at_midnight_in_the_zone() {
        assert_eq!(read_last(None, &["2026-07-01"]).unwrap(), "2026-06-30T22:00:00Z");
    }

    #[test]
    fn a_date_with_two_meanings_is_settled_by_the_file_or_a_flag() {
        assert_eq!(read_last(None, &["13/02/2026", "01/02/2026 12:00"]).unwrap(), "2026-02-01T11:00:00Z");
        assert_eq!(read_last(None, &["02/13/2026", "01/02/2026 12:00"]).unwrap(), "2026-01-02T11:00:00Z");
        assert_eq!(read_last(Some(DateOrder::Mdy), &["1/2/26 12:00"]).unwrap(), "2026-01-02T11:00:00Z");
        assert!(read_last(None, &["2026-02-13", "01/02/2026"]).unwrap_err().contains("say which"));
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (text, cause) in [
            ("46053", "day number"),
            ("13/02/26", "two-digit year"),
            ("2026-02-30", "calendar"),
            ("2026-10-25 02:30", "clocks change"),
            ("2026-03-29 02:30", "clocks change"),
            ("2026-01-31 18:30 CST", "not a date"),
            ("31-Jan-26", "two-digit year"),
            ("yesterday", "not a date"),
        ] {
            assert!(read_last(None, &[text]).unwrap_err().contains(cause), "{text}");
        }
    }
}
