//! Instants and lengths of time, both in microseconds.

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use crate::model::error::{Result, error, require};

/// Microseconds since 1970.
pub type Time = i64;
/// A length of time.
pub type Micros = i64;

pub const SECOND: Micros = 1_000_000;
pub const MINUTE: Micros = 60 * SECOND;
pub const HOUR: Micros = 60 * MINUTE;
pub const DAY: Micros = 24 * HOUR;
const YEAR: Micros = 365 * DAY;

/// The start of the year 1900.
pub const EARLIEST: Time = -2_208_988_800 * SECOND;
/// Up to about the year 4000, which leaves room to step a period or a duration either way.
const SUPPORTED: std::ops::Range<Time> = EARLIEST..2030 * YEAR;

pub fn parse_time(text: &str) -> Result<Time> {
    let instant: Timestamp = text.parse().map_err(|_| {
        error!(
            BadUserInput,
            "{text:.64} is not an RFC 3339 time with an offset, such as 2026-03-29T12:00:00Z."
        )
    })?;
    supported(instant)
}

pub fn supported(instant: Timestamp) -> Result<Time> {
    let time = instant.as_microsecond();
    require!(SUPPORTED.contains(&time), BadUserInput, "{instant} is not between the years 1900 and 3997.");
    Ok(time)
}

pub fn timestamp(time: Time) -> Timestamp {
    Timestamp::from_microsecond(time).unwrap_or(if time < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

pub fn parse_duration(text: &str) -> Result<Micros> {
    let length = jiff::fmt::temporal::SpanParser::new()
        .parse_span(text)
        .and_then(|span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
        .map_err(|_| {
            error!(
                BadUserInput,
                "{text:.64} is not an ISO 8601 duration in weeks, days, hours, minutes or seconds, such as P7D or PT15M."
            )
        })?
        .as_micros();
    let supported = i128::from(SECOND)..=i128::from(100 * YEAR);
    require!(supported.contains(&length), BadUserInput, "{text:.64} is not between a second and 100 years.");
    Ok(length as Micros)
}

pub fn format_duration(length: Micros) -> String {
    let rest = SignedDuration::from_micros(length % DAY).to_string();
    match (length / DAY, length % DAY) {
        (0, _) => rest,
        (days, 0) => format!("P{days}D"),
        (days, _) => format!("P{days}D{}", &rest[1..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_come_back_in_their_shortest_form() {
        for (given, shown) in
            [("P1W", "P7D"), ("PT90M", "PT1H30M"), ("PT36H", "P1DT12H"), ("PT1.5S", "PT1.5S")]
        {
            assert_eq!(format_duration(parse_duration(given).unwrap()), shown);
        }
    }

    #[test]
    fn a_duration_of_no_fixed_length_is_refused() {
        for text in ["P1M", "P1Y", "PT0S", "-P1D", "7 days"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
