//! What boards can segment users by, and how it has changed over time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::time::Time;

pub type Attributes = BTreeMap<String, Values>;

/// For each attribute, the latest time at which it is known to have had its present values.
pub type StatedAt = BTreeMap<String, Time>;

/// The values of one attribute, without repeats. Having none is the same as lacking the attribute.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Option<OneOrMany>", into = "Option<OneOrMany>")]
pub struct Values(Vec<String>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<Option<OneOrMany>> for Values {
    fn from(stored: Option<OneOrMany>) -> Self {
        match stored {
            None => Self::default(),
            Some(OneOrMany::One(value)) => Self(vec![value]),
            Some(OneOrMany::Many(values)) => Self(values),
        }
    }
}

impl From<Values> for Option<OneOrMany> {
    fn from(Values(mut values): Values) -> Self {
        if values.len() > 1 { Some(OneOrMany::Many(values)) } else { values.pop().map(OneOrMany::One) }
    }
}

impl FromIterator<String> for Values {
    fn from_iter<I: IntoIterator<Item = String>>(values: I) -> Self {
        let mut seen = foldhash::HashSet::default();
        Self(values.into_iter().filter(|value| seen.insert(value.clone())).collect())
    }
}

impl std::ops::Deref for Values {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

pub fn set_attribute(attributes: &mut Attributes, name: &str, values: &Values) {
    if values.is_empty() {
        attributes.remove(name);
    } else {
        attributes.insert(name.to_owned(), values.clone());
    }
}

/// A change of a user's attributes. For each attribute, a later move never has an earlier time.
#[derive(Clone, Debug)]
pub struct Move {
    pub user_id: String,
    pub seq: Seq,
    pub at: Time,
    pub recorded_at: Time,
    /// The attributes that changed, as they were until then.
    pub from: Attributes,
}

impl Move {
    pub fn changed(before: &Attributes, after: &Attributes) -> Attributes {
        let names = before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
        names.map(|name| (name.clone(), before.get(name).cloned().unwrap_or_default())).collect()
    }
}
