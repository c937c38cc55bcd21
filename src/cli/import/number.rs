//! Numbers as people and spreadsheets write them.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::convention::{Convention, Doubt};
use super::record::{Cell, quote};
use super::unit::{self, Unit};
use crate::model::scoring::decimal::Decimal;

const NOT_A_NUMBER: &str = "is not a number";
const FRACTIONS: [(char, &str); 3] = [('¼', "25"), ('½', "5"), ('¾', "75")];

static WITH_POINT: LazyLock<Regex> = LazyLock::new(|| {
    whole_text(
        r"  (\d+ \.? \d* | \. \d+) ([eE] [-+]? \d+)?                        # 12  12.5  .5  1.2E+03
          | [1-9]\d{0,2} ((,\d{3})+ | (\ \d{3})+ | ('\d{3})+) (\.\d*)?      # 1,234.5  1 234.5  1'234.5
          | [1-9]\d{0,2} (,\d{2})+ ,\d{3} (\.\d*)?                          # 12,34,567.5, as in India
        ",
    )
});
static WITH_COMMA: LazyLock<Regex> = LazyLock::new(|| {
    whole_text(
        r"  (\d+ ,? \d* | , \d+) ([eE] [-+]? \d+)?                          # 12  12,5  ,5  1,2E+03
          | [1-9]\d{0,2} ((\.\d{3})+ | (\ \d{3})+ | ('\d{3})+) (,\d*)?      # 1.234,5  1 234,5  1'234,5
        ",
    )
});
static CLOCK: LazyLock<Regex> = LazyLock::new(|| whole_text(r"\d+ (:[0-5]\d){1,2}"));

/// A pattern that may be spaced out and commented, and in which `\d` is only 0 to 9.
fn whole_text(pattern: &str) -> Regex {
    Regex::new(&format!("(?x-u)^({pattern})$")).expect("the patterns are constants")
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DecimalMark {
    /// 1,234.5
    #[value(alias = ".")]
    Point,
    /// 1.234,5
    #[value(alias = ",")]
    Comma,
}

pub struct Numbers {
    mark: Convention,
    /// The board's `format` is `time-ms`.
    counts_milliseconds: bool,
    /// Its `format` is `time`.
    counts_seconds: bool,
    /// For each field, the first value in each unit.
    units: HashMap<usize, Vec<(Unit, String)>>,
    /// Golf's E, for even par, is 0 only among signed scores. Elsewhere it may mean eliminated.
    has_signs: bool,
    has_refused_par: bool,
    /// The first time, such as 2:39, that could have been meant as hours and minutes.
    pub short_time: Option<String>,
}

impl Numbers {
    pub fn new(mark: Option<DecimalMark>, board_format: Option<&str>) -> Self {
        Self {
            mark: Convention::new(mark.map(|mark| mark as usize)),
            counts_milliseconds: board_format == Some("time-ms"),
            counts_seconds: board_format == Some("time"),
            units: HashMap::new(),
            has_signs: false,
            has_refused_par: false,
            short_time: None,
        }
    }

    /// Whether a value would now be read otherwise than it was. Asking starts a new reading.
    pub fn has_learnt_more(&mut self) -> bool {
        let knows_par = std::mem::take(&mut self.has_refused_par) && self.has_signs;
        self.mark.has_learnt_more() || knows_par
    }

    /// `field` is 0 for the score, and counts the tiebreaks from 1. The error completes a sentence that
    /// starts with the value.
    pub fn read(&mut self, field: usize, cell: &Cell) -> Result<Decimal, String> {
        let text = cell.text.as_str();
        self.has_signs |= text.starts_with(['+', '-', '−']) && text.contains(char::is_numeric);
        if text == "E" {
            self.has_refused_par |= !self.has_signs;
            return if self.has_signs { Ok(Decimal::ZERO) } else { Err(NOT_A_NUMBER.into()) };
        }
        let (unit, value) = match text.parse() {
            Ok(value) if cell.is_typed || is_digits(text) => (Unit::None, value),
            _ => self.read_written(text)?,
        };
        self.check_unit(field, unit, text)?;
        Ok(value)
    }

    fn read_written(&mut self, text: &str) -> Result<(Unit, Decimal), String> {
        let (unit, number) =
            unit::split(&text.chars().map(to_ascii).collect::<String>()).ok_or(NOT_A_NUMBER)?;
        let number = number.trim();
        let readings = [('.', &WITH_POINT), (',', &WITH_COMMA)].map(|(mark, shape)| match unit {
            Unit::Clock => seconds(number, mark),
            // How spreadsheets show zero in the accounting format.
            Unit::Currency(_) if number == "-" => Some("0".into()),
            _ => plain(number, mark, shape),
        });
        let mut plain = self.mark.choose(readings).map_err(|doubt| match doubt {
            Doubt::Unreadable => NOT_A_NUMBER.into(),
            Doubt::Contrary => {
                "has another decimal mark than the file. --decimal-mark sets the file's".into()
            }
            Doubt::Ambiguous(point, comma) => {
                format!(
                    "is {point} with --decimal-mark point, and {comma} with --decimal-mark comma: say which"
                )
            }
        })?;

        if unit == Unit::Clock && number.matches([':', '.', ',']).count() == 1 {
            self.short_time.get_or_insert_with(|| number.to_owned());
        }
        if unit == Unit::Clock && self.counts_milliseconds {
            plain.push_str("e3");
        }
        Ok((unit, plain.parse().or(Err("is not a number that a board can hold"))?))
    }

    /// Units are dropped, so values in different ones would be ranked as if they were alike.
    fn check_unit(&mut self, field: usize, unit: Unit, text: &str) -> Result<(), String> {
        if let (0, Unit::Other(word)) = (field, &unit) {
            if self.counts_milliseconds && word != "ms" {
                return Err("is not in the board's milliseconds. Write it as a time, such as 0:45.2".into());
            }
            if self.counts_seconds && !["s", "sec", "second"].contains(&word.as_str()) {
                return Err("is not in the board's seconds. Write it as a time, such as 0:45.2".into());
            }
        }
        if text == "0" {
            return Ok(());
        }
        // 59.8 may stand beside 1:01.2. But +5.2 is a gap to the winner, and on a board of milliseconds
        // it is unclear what 59.8 counts.
        let is_seconds = |text: &str| !self.counts_milliseconds && !text.starts_with('+');
        let fits = |(other, other_text): &(Unit, String)| match (&unit, other) {
            (Unit::None, Unit::Currency(_)) | (Unit::Currency(_), Unit::None) => true,
            (Unit::None, Unit::Clock) | (Unit::Clock, Unit::None) => {
                is_seconds(text) && is_seconds(other_text)
            }
            _ => unit == *other,
        };
        let firsts = self.units.entry(field).or_default();
        if let Some((_, other)) = firsts.iter().find(|first| !fits(first)) {
            return Err(format!("is in another unit than {} in its column. Use one unit", quote(other)));
        }
        if firsts.iter().all(|(other, _)| *other != unit) {
            firsts.push((unit, text.to_owned()));
        }
        Ok(())
    }
}

/// Rounds half away from zero.
pub fn round(value: Decimal, decimals: u8) -> Decimal {
    let text = value.to_string();
    let with_one_more_digit = || {
        let (whole, fraction) = text.split_once('.')?;
        [whole, fraction.get(..=usize::from(decimals))?].concat().parse::<i128>().ok()
    };
    match with_one_more_digit() {
        Some(tenths) => Decimal::from_units(tenths / 10 + tenths % 10 / 5, decimals),
        None => value,
    }
}

/// The ASCII form of a full-width letter or a group mark. NFKC on all the text would turn 10² into 102.
fn to_ascii(letter: char) -> char {
    match letter {
        '！'..='～' | '\u{a0}' | '\u{202f}' => letter.nfkc().next().unwrap_or(letter),
        '’' => '\'',
        _ => letter,
    }
}

/// 1:30.5 or 2:39:44 in seconds, if it is well formed with this decimal mark.
fn seconds(text: &str, mark: char) -> Option<String> {
    let (clock, fraction) = text.split_once(mark).unwrap_or((text, "0"));
    if !CLOCK.is_match(clock) || !is_digits(fraction) {
        return None;
    }
    let whole =
        clock.split(':').try_fold(0, |sum, part| Some(sum * 60 + u64::from(part.parse::<u32>().ok()?)))?;
    Some(format!("{whole}.{fraction}"))
}

/// Takes off the sign, in any of its forms: -5, −5, 5-, (5).
fn split_sign(text: &str) -> (&'static str, &str) {
    let negative = (text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    match negative {
        Some(digits) => ("-", digits.trim()),
        None => ("", text.strip_prefix('+').unwrap_or(text).trim()),
    }
}

/// The number as programs write it, if it is well formed with this decimal mark.
fn plain(text: &str, mark: char, shape: &Regex) -> Option<String> {
    let (sign, text) = split_sign(text);
    for (symbol, fraction) in FRACTIONS {
        if let Some(whole) = text.strip_suffix(symbol).map(str::trim_end) {
            return is_digits(whole).then(|| format!("{sign}{whole}.{fraction}"));
        }
    }
    let ungrouped = text.chars().filter_map(|letter| match letter {
        _ if letter == mark => Some('.'),
        '.' | ',' | ' ' | '\'' => None,
        _ => Some(letter),
    });
    shape.is_match(text).then(|| sign.chars().chain(ungrouped).collect())
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_last(mark: Option<DecimalMark>, column: &[&str]) -> Result<String, String> {
        let mut numbers = Numbers::new(mark, None);
        let results = column.iter().map(|text| numbers.read(0, &Cell::text(text.to_string())));
        results.collect::<Vec<_>>().pop().unwrap().map(|number| number.to_string())
    }

    #[test]
    fn every_usual_spelling_is_read_exactly() {
        for (text, number) in [
            ("12", "12"),
            ("+12.0", "12"),
            ("12,5", "12.5"),
            (".5", "0.5"),
            ("0.125", "0.125"),
            ("1234.567", "1234.567"),
            ("1,234.5", "1234.5"),
            ("1.234,5", "1234.5"),
            ("1\u{a0}234,5", "1234.5"),
            ("1'234.5", "1234.5"),
            ("1,500,000", "1500000"),
            ("12,34,567", "1234567"),
            ("1.234E+03", "1234"),
            ("-2,5e-1", "-0.25"),
            ("−7", "-7"),
            ("7-", "-7"),
            ("－１２．５", "-12.5"),
            ("($1,200.50)", "-1200.5"),
            ("-1.200,50 €", "-1200.5"),
            ("-$5", "-5"),
            ("USD 5", "5"),
            ("-5 ¼", "-5.25"),
            ("½", "0.5"),
            ("8.95 m", "8.95"),
            ("1:30,5", "90.5"),
            ("9223372036854775807", "9223372036854775807"),
        ] {
            assert_eq!(read_last(None, &[text]).as_deref(), Ok(number), "{text}");
        }
    }

    #[test]
    fn other_text_is_not_a_number() {
        for text in [
            "", "-", ".", "NaN", "inf", "n/a", "#REF!", "1,2,3", "1 2", "--5", "1e", "1_000", "10²", "3:1",
            "1:75", "+1:05.2", "6:30 PM", "1h 30m", "5k", "1.2M", "$5m", "5 k€", "T3", "E", "$", "DNF",
        ] {
            assert_eq!(read_last(None, &[text]), Err("is not a number".into()), "{text}");
        }
    }

    #[test]
    fn a_number_with_two_meanings_is_settled_by_the_file_or_a_flag() {
        assert_eq!(read_last(None, &["2.5", "1,234"]).unwrap(), "1234");
        assert_eq!(read_last(None, &["2,5", "1,234"]).unwrap(), "1.234");
        assert_eq!(read_last(Some(DecimalMark::Comma), &["1.234"]).unwrap(), "1234");
        assert!(read_last(None, &["7", "1.234"]).unwrap_err().contains("say which"));
        assert!(read_last(None, &["2.5", "2,5", "1.234"]).unwrap_err().contains("say which"));
        assert!(read_last(Some(DecimalMark::Comma), &["2.5"]).unwrap_err().contains("--decimal-mark"));
    }

    #[test]
    fn units_do_not_mix() {
        for column in [["$5", "€5"], ["$5", "R$ 5"], ["85%", "0.85"], ["1 m", "2 ms"], ["1:30:45", "+5.2"]]
        {
            assert!(read_last(None, &column).unwrap_err().contains("another unit"), "{column:?}");
        }
        for column in [["$7", "5"], ["1 pt", "5 Pts"], ["1:01.2", "5"]] {
            assert_eq!(read_last(None, &column).unwrap(), "5");
        }
    }

    #[test]
    fn rounding_goes_half_away_from_zero() {
        for (text, rounded) in
            [("1.005", "1.01"), ("-0.0049", "0"), ("-9.995", "-10"), ("2.5", "2.5"), ("7", "7")]
        {
            assert_eq!(round(text.parse().unwrap(), 2).to_string(), rounded);
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn no_text_panics(text in "[0-9eE.,'( )€−:½%+-]{0,40}") {
            if let Ok(number) = read_last(None, &[&text]) {
                assert_eq!(number.parse::<Decimal>().unwrap().to_string(), number);
            }
        }
    }
}
