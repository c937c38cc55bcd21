//! `Score`, `DateTime`, `Duration` and `JSON`.
//!
//! JSON text that is ready to send travels through the executor as `Value::Binary`. That keeps all the
//! digits of a score, and spares parsing what was stored as JSON.

use async_graphql::{InputType, InputValueError, InputValueResult, Scalar, ScalarType, Value};

use crate::graphql::limits::NESTING;
use crate::model::Metadata;
use crate::model::error::{Result, error};
use crate::model::limits::at_most;
use crate::model::scoring::decimal::Decimal;
use crate::model::time::{self, Micros, Time};

#[derive(Clone, Copy)]
pub struct Score(pub Decimal);
#[derive(Clone, Copy)]
pub struct DateTime(pub Time);
#[derive(Clone, Copy)]
pub struct Duration(pub Micros);
#[derive(Clone)]
pub struct Json(pub Metadata);

fn text<'a>(value: &'a Value, type_name: &str) -> Result<&'a str> {
    match value {
        Value::String(text) => Ok(text),
        _ => Err(error!(BadUserInput, "A {type_name} is sent as a string.")),
    }
}

fn score(value: &Value) -> Result<Decimal> {
    match value {
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(whole), _) => Ok(Decimal::from_units(whole, 0)),
            (_, Some(whole)) => Ok(Decimal::from_units(whole, 0)),
            _ => Decimal::from_double(number.as_f64().unwrap_or(f64::NAN)),
        },
        Value::String(text) => text.parse(),
        _ => Err(error!(BadUserInput, "A Score is sent as a number or a string.")),
    }
}

/// Limited, since clients' parsers have limits too, and one user's metadata must not break a page.
fn depth(value: &Value) -> usize {
    match value {
        Value::List(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Checks a value that is not null against a scalar type.
pub fn check_scalar(type_name: &str, value: &Value) -> Result<()> {
    let fits = match (type_name, value) {
        ("JSON", _) => return at_most("The nesting of the JSON value", depth(value), NESTING),
        ("Score", _) => return score(value).map(drop),
        ("DateTime", _) => return time::parse_time(text(value, type_name)?).map(drop),
        ("Duration", _) => return time::parse_duration(text(value, type_name)?).map(drop),
        ("Int", Value::Number(number)) => number.as_i64().is_some_and(|whole| i32::try_from(whole).is_ok()),
        ("ID", Value::Number(number)) => number.is_i64(),
        ("ID" | "String", Value::String(_))
        | ("Boolean", Value::Boolean(_))
        | ("Float", Value::Number(_)) => true,
        _ => false,
    };
    if fits {
        Ok(())
    } else {
        Err(error!(BadUserInput, "{:.64} is not of the type {type_name}.", value.to_string()))
    }
}

fn parsed<T: InputType>(value: Result<T>) -> InputValueResult<T> {
    value.map_err(InputValueError::custom)
}

/// An exact decimal: 0.1 + 0.2 is 0.3. Sent as a JSON number or a string, returned as a JSON number.
/// A value that needs more places than the board's `decimals` is refused, never rounded. A JSON fraction
/// is read to 15 significant digits (0.30000000000000004 is 0.3), so longer values must be sent as strings.
#[Scalar]
impl ScalarType for Score {
    fn parse(value: Value) -> InputValueResult<Self> {
        parsed(score(&value).map(Self))
    }

    fn to_value(&self) -> Value {
        let mut digits = Vec::new();
        self.0.write(&mut digits);
        Value::Binary(digits.into())
    }
}

/// RFC 3339, with an offset.
#[Scalar]
impl ScalarType for DateTime {
    fn parse(value: Value) -> InputValueResult<Self> {
        parsed(text(&value, "DateTime").and_then(time::parse_time).map(Self))
    }

    fn to_value(&self) -> Value {
        Value::String(time::timestamp(self.0).to_string())
    }
}

/// ISO 8601, such as PT15M or P7D. A day is 24 hours.
#[Scalar]
impl ScalarType for Duration {
    fn parse(value: Value) -> InputValueResult<Self> {
        parsed(text(&value, "Duration").and_then(time::parse_duration).map(Self))
    }

    fn to_value(&self) -> Value {
        Value::String(time::format_duration(self.0))
    }
}

/// Any JSON value, of at most 4 KiB.
#[Scalar(name = "JSON")]
impl ScalarType for Json {
    fn parse(value: Value) -> InputValueResult<Self> {
        Ok(Self(serde_json::to_string(&value)?))
    }

    fn to_value(&self) -> Value {
        Value::Binary(self.0.clone().into())
    }
}

impl Json {
    /// Stored metadata on its way into a reply.
    pub async fn shown(call: &super::Call, metadata: Option<&Metadata>) -> Option<Result<Self>> {
        Some(Self::counted(call, metadata?.clone()).await)
    }

    /// Counts the text towards the size of the reply.
    pub async fn counted(call: &super::Call, text: String) -> Result<Self> {
        if call.meter.must_reserve_for(text.len()) {
            Box::pin(call.meter.reserve()).await?;
        }
        call.meter.spend(text.len()).map(|()| Self(text))
    }
}
