//! Numbers as people and spreadsheets write them.

use unicode_normalization::UnicodeNormalization;

use super::convention::{Convention, Doubt, Readings};
use crate::model::score::Decimal;

const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];
const GROUP_MARKS: [char; 7] = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’'];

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
    currency: Option<char>,
}

impl Numbers {
    pub fn new(mark: Option<DecimalMark>) -> Self {
        Self { mark: Convention::new(mark.map(|mark| mark as usize)), currency: None }
    }

    /// Call with every number of the file before the first `read`.
    pub fn learn(&mut self, text: &str) {
        self.currency = self.currency.or_else(|| currency(text));
        if text.contains(['.', ',']) {
            self.mark.learn(&readings(text));
        }
    }

    /// The error completes a sentence that starts with the value.
    pub fn read(&self, text: &str) -> Result<Decimal, String> {
        if let Some(other) = self.currency.filter(|&first| currency(text).is_some_and(|this| this != first)) {
            return Err(format!("is in another currency than the {other} above it"));
        }
        match self.mark.choose(readings(text)) {
            Ok(plain) => exact(&plain),
            Err(Doubt::Unreadable) => Err("is not a number".into()),
            Err(Doubt::Contrary) => {
                Err("has another decimal mark than the file. --decimal-mark sets the file's".into())
            }
            Err(Doubt::Ambiguous(point, comma)) => Err(format!(
                "is {point} with --decimal-mark point, and {comma} with --decimal-mark comma: say which"
            )),
        }
    }
}

/// Reads a number as programs write it.
pub fn exact(plain: &str) -> Result<Decimal, String> {
    plain.parse().map_err(|_| "is not a number that a board can hold".into())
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

fn currency(text: &str) -> Option<char> {
    text.chars().find(|letter| CURRENCIES.contains(letter))
}

fn readings(text: &str) -> Readings<String> {
    // Only full-width forms: normalising everything would turn 10² into 102.
    let narrow = |letter: char| match letter {
        '！'..='～' => letter.nfkc().next().unwrap_or(letter),
        _ => letter,
    };
    let text: String = text.chars().map(narrow).collect();
    let (sign, digits) = split_sign(&text);
    ['.', ','].map(|mark| plain(sign, digits, mark))
}

/// Takes off a currency symbol and the sign, in any of its forms: -5, −5, 5-, (5), -$5, $-5.
fn split_sign(text: &str) -> (&'static str, &str) {
    fn bare(text: &str) -> &str {
        text.trim_matches(|letter: char| letter.is_whitespace() || CURRENCIES.contains(&letter))
    }
    let text = bare(text);
    let negative = (text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    match negative {
        Some(digits) => ("-", bare(digits)),
        None => ("", bare(text.strip_prefix('+').unwrap_or(text))),
    }
}

/// The number in the form that `exact` reads, if it is well formed with this decimal mark.
fn plain(sign: &str, text: &str, mark: char) -> Option<String> {
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let is_whole = is_digits(whole) || (exponent.is_empty() && is_grouped(whole));
    let is_exponent = exponent.is_empty() || exponent[1..].parse::<i16>().is_ok();
    if !is_whole || !is_digits(fraction) || !is_exponent || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    let mut plain = String::from(sign);
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    if !fraction.is_empty() {
        plain.extend([if whole.is_empty() { "0." } else { "." }, fraction]);
    }
    Some(plain + exponent)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Thousands in groups of three, or in the Indian way (12,34,567), with one mark throughout.
fn is_grouped(whole: &str) -> bool {
    let Some(mark) = whole.chars().find(|letter| GROUP_MARKS.contains(letter)) else { return false };
    let groups: Vec<&str> = whole.split(mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    let middle_has = |size: usize| middle.iter().all(|group| group.len() == size);
    groups.iter().all(|group| is_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (middle_has(3) || (mark == ',' && middle_has(2)))
        && last.len() == 3
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_last(mark: Option<DecimalMark>, column: &[&str]) -> Result<String, String> {
        let mut numbers = Numbers::new(mark);
        column.iter().for_each(|text| numbers.learn(text));
        numbers.read(column[column.len() - 1]).map(|number| number.to_string())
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
            ("9223372036854775807", "9223372036854775807"),
        ] {
            assert_eq!(read_last(None, &[text]).as_deref(), Ok(number), "{text}");
        }
    }

    #[test]
    fn other_text_is_not_a_number() {
        for text in [
            "", "-", ".", "NaN", "inf", "n/a", "#REF!", "5%", "1,2,3", "1 2", "--5", "1:23.4", "1e", "1_000",
            "10²",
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
    fn currencies_do_not_mix() {
        assert!(read_last(None, &["$5", "€5"]).unwrap_err().contains("another currency"));
    }

    #[test]
    fn rounding_goes_half_away_from_zero() {
        for (text, rounded) in
            [("1.005", "1.01"), ("-0.0049", "0"), ("-9.995", "-10"), ("2.5", "2.5"), ("7", "7")]
        {
            assert_eq!(round(exact(text).unwrap(), 2).to_string(), rounded);
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn no_text_panics(text in "[0-9eE.,'( )€−+-]{0,40}") {
            if let Ok(number) = read_last(None, &[&text]) {
                assert_eq!(exact(&number).unwrap().to_string(), number);
            }
        }
    }
}
