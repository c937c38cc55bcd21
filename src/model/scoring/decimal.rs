//! Exact decimals. A board stores a score as a whole number of its smallest units.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Result, error, require};

/// Beyond any double's exponent, and small enough that every decimal prints in a line or two.
const MAX_EXPONENT: i32 = 400;

/// `digits * 10^exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    pub const ZERO: Self = Self { digits: 0, exponent: 0 };

    pub fn from_units(units: impl Into<i128>, decimals: u8) -> Self {
        Self { digits: units.into(), exponent: -i32::from(decimals) }
    }

    /// Reads 15 significant digits, all that a double holds for certain.
    pub fn from_double(value: f64) -> Result<Self> {
        format!("{value:.14e}").parse()
    }

    pub fn to_units(mut self, decimals: u8) -> Result<i64> {
        while self.exponent < -i32::from(decimals) && self.digits % 10 == 0 {
            self = Self { digits: self.digits / 10, exponent: self.exponent + 1 };
        }
        let Ok(shift) = u32::try_from(self.exponent + i32::from(decimals)) else {
            return Err(error!(
                BadUserInput,
                "{self} has more than the board's {decimals} decimal places. Round it first."
            ));
        };
        let units = 10_i128.checked_pow(shift).and_then(|scale| self.digits.checked_mul(scale));
        units.and_then(|units| units.try_into().ok()).ok_or_else(|| out_of_range(self, decimals))
    }

    /// Appends the shortest plain form, which is also a JSON number.
    pub fn write(self, out: &mut Vec<u8>) {
        if self.digits <= 0 {
            out.push(if self.digits == 0 { b'0' } else { b'-' });
            if self.digits == 0 {
                return;
            }
        }
        let mut buffer = itoa::Buffer::new();
        let digits = match u64::try_from(self.digits.unsigned_abs()) {
            Ok(small) => buffer.format(small),
            Err(_) => buffer.format(self.digits.unsigned_abs()),
        };
        let places = self.exponent.min(0).unsigned_abs() as usize;
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
        out.extend_from_slice(if whole.is_empty() { b"0" } else { whole.as_bytes() });
        out.resize(out.len() + self.exponent.max(0) as usize, b'0');
        let significant = fraction.trim_end_matches('0');
        if !significant.is_empty() {
            out.push(b'.');
            out.resize(out.len() + places - fraction.len(), b'0');
            out.extend_from_slice(significant.as_bytes());
        }
    }
}

pub fn out_of_range(value: impl fmt::Display, decimals: u8) -> Error {
    let (min, max) = (Decimal::from_units(i64::MIN, decimals), Decimal::from_units(i64::MAX, decimals));
    error!(
        OutOfRange,
        "{value} is outside this board's range, {min} to {max}. Fewer decimals give a wider one."
    )
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        require!(text.len() <= 100, BadUserInput, "A score has at most 100 characters.");
        let malformed = || error!(BadUserInput, "{text:?} is not a decimal number such as 12 or -0.5.");
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = exponent.parse::<i16>().map_err(|_| malformed())?;
        let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(malformed());
        }
        let significant = all.trim_end_matches('0');
        if significant.is_empty() {
            return Ok(Self::ZERO);
        }
        let exponent = i32::from(exponent) - fraction.len() as i32 + (all.len() - significant.len()) as i32;
        match significant.parse::<i128>() {
            Ok(digits) if exponent.abs() <= MAX_EXPONENT => {
                Ok(Self { digits: if number.starts_with('-') { -digits } else { digits }, exponent })
            }
            _ if exponent >= 0 => Err(error!(OutOfRange, "{text} is too large for any board.")),
            _ => Err(error!(BadUserInput, "{text} has too many digits for any board. Round it first.")),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.write(&mut text);
        out.write_str(&String::from_utf8_lossy(&text))
    }
}

impl From<Decimal> for String {
    fn from(value: Decimal) -> Self {
        value.to_string()
    }
}

impl TryFrom<String> for Decimal {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::error::Code;
    use crate::model::seeded;

    fn units(text: &str, decimals: u8) -> Result<i64, Code> {
        text.parse::<Decimal>().and_then(|value| value.to_units(decimals)).map_err(|error| error.code)
    }

    #[test]
    fn a_value_is_exact_or_refused() {
        assert_eq!(units("-150.250", 2), Ok(-15025));
        assert_eq!(units("1.5e3", 0), Ok(1500));
        assert_eq!(units("0.000000", 0), Ok(0));
        assert_eq!(units("-9223372036854775808", 0), Ok(i64::MIN));
        assert_eq!(units("9223372036854775808", 0), Err(Code::OutOfRange));
        assert_eq!(units("1e999", 0), Err(Code::OutOfRange));
        for refused in ["0.0001", "", ".", "-", "1,5", "--1", "1e", "NaN", " 1", "1e-999"] {
            assert_eq!(units(refused, 3), Err(Code::BadUserInput), "{refused:?}");
        }
    }

    #[test]
    fn a_double_is_read_to_fifteen_digits() {
        assert_eq!(Decimal::from_double(0.1 + 0.2).unwrap().to_string(), "0.3");
        assert_eq!(Decimal::from_double(-1200.0).unwrap().to_string(), "-1200");
        assert_eq!(Decimal::from_double(0.005).unwrap().to_string(), "0.005");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn printing_and_reading_agree(value: i64, decimals in 0..=9_u8) {
            prop_assert_eq!(units(&Decimal::from_units(value, decimals).to_string(), decimals), Ok(value));
        }

        #[test]
        fn what_is_read_prints_as_a_json_number(text in "[-+]?[0-9.]{0,45}([eE][-+]?[0-9]{0,2})?") {
            if let Ok(value) = text.parse::<Decimal>() {
                prop_assert_eq!(serde_json::from_str::<f64>(&value.to_string()).ok(), text.parse().ok());
            }
        }
    }
}
