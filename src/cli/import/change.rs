//! A row as the API's `ScoreChange`. What the row does not give is left out, and so stays as it is.
//!
//! An import is known again by these bytes, so the order of the fields must not change.

use serde::Serialize;
use serde_json::value::RawValue;

use super::plan::{Operator, Row};
use crate::model::scoring::decimal::Decimal;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    user_id: &'a str,
    operator: Operator,
    value: Decimal,
    board: &'a str,
    options: Options<'a>,
}

#[derive(Serialize)]
struct Options<'a> {
    user: User<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tiebreaks: &'a [Decimal],
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<jiff::Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<&'a RawValue>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    reference: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    segments: Vec<Segment<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<&'a str>,
}

#[derive(Serialize)]
struct Segment<'a> {
    attribute: &'a str,
    value: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct User<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    default_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attributes: Vec<Attribute<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Attribute<'a> {
    One { name: &'a str, value: &'a str },
    Several { name: &'a str, values: &'a [String] },
}

impl<'a> Attribute<'a> {
    fn new(name: &'a str, values: &'a [String]) -> Self {
        match values {
            [value] => Self::One { name, value },
            _ => Self::Several { name, values },
        }
    }
}

pub fn write(out: &mut Vec<u8>, board: &str, operator: Operator, row: &Row) -> serde_json::Result<()> {
    let user_metadata = row.user.metadata.as_ref().and_then(Option::as_deref);
    let user = User {
        name: row.user.name.as_deref(),
        default_name: row.user.default_name.as_deref(),
        attributes: row.user.attributes.iter().map(|(name, values)| Attribute::new(name, values)).collect(),
        metadata: user_metadata.map(serde_json::from_str).transpose()?,
    };
    let metadata = row.metadata.as_deref().map(serde_json::from_str).transpose()?;
    let options = Options {
        user,
        tiebreaks: &row.tiebreaks,
        at: row.at,
        metadata,
        reference: row.reference.as_deref(),
        segments: row.segments.iter().map(|(attribute, value)| Segment { attribute, value }).collect(),
        stage: row.stage.as_deref(),
    };
    serde_json::to_writer(out, &Change { user_id: &row.user_id, operator, value: row.score, board, options })
}
