//! What a webhook is told.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::model::board::schedule::Period;
use crate::model::league::Zone;
use crate::model::scoring::decimal::Decimal;
use crate::model::time::{Time, timestamp};
use crate::model::user::User;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    PeriodFinal(PeriodFinal),
    TopChanged(TopChanged),
    Test(Test),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PeriodFinal {
    pub board: String,
    pub window: String,
    pub period: Option<Dates>,
    pub entry_count: u32,
    pub entries: Vec<Listed>,
    /// In a league.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiers: Vec<TierSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TierSummary {
    pub name: String,
    pub promoted: usize,
    pub relegated: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TopChanged {
    pub board: String,
    pub window: String,
    pub period: Option<Dates>,
    pub changes: Vec<RankChange>,
    /// As it is now. The next message is worked out from this.
    pub entries: Vec<Listed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    pub board: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dates {
    pub starts_at: jiff::Timestamp,
    pub ends_at: jiff::Timestamp,
}

impl From<Period> for Dates {
    fn from(Period { start, end }: Period) -> Self {
        Self { starts_at: timestamp(start), ends_at: timestamp(end) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub id: String,
    pub name: String,
}

impl From<&User> for Person {
    fn from(user: &User) -> Self {
        Self { id: user.id.clone(), name: user.name.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub rank: u32,
    /// `None` once they are erased.
    pub user: Option<Person>,
    /// Raw, since a double would round it.
    score: Box<RawValue>,
    pub exact_score: String,
    prize: Option<Box<RawValue>>,
    /// These three are set in a league's final ranking, and `zone` only for one who leaves their tier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_rank: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
}

impl Listed {
    /// The user's name is added when the message is stored.
    pub fn new(rank: u32, user_id: &str, score: Decimal, prize: Option<&str>) -> Self {
        let raw = |json: &str| RawValue::from_string(json.into()).unwrap_or_default();
        let exact_score = score.to_string();
        let user = Some(Person { id: user_id.into(), name: String::new() });
        Self {
            rank,
            user,
            score: raw(&exact_score),
            exact_score,
            prize: prize.map(raw),
            tier: None,
            group_rank: None,
            zone: None,
        }
    }

    pub fn user_id(&self) -> Option<&str> {
        self.user.as_ref().map(|user| user.id.as_str())
    }
}

/// A rank is `None` outside the places that are watched.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RankChange {
    pub user: Option<Person>,
    pub rank: Option<u32>,
    pub previous_rank: Option<u32>,
}

impl TopChanged {
    /// With the changes since an earlier message. `None` if there is nothing to tell. A new period starts from
    /// nobody, so that whoever leads it first is announced.
    pub fn since(mut self, earlier: &Self) -> Option<Self> {
        let is_same_period = (&self.window, &self.period) == (&earlier.window, &earlier.period);
        let before = if is_same_period { &earlier.entries[..] } else { &[] };
        let rank_in = |entries: &[Listed], listed: &Listed| {
            entries.iter().find(|other| other.user_id() == listed.user_id()).map(|other| other.rank)
        };
        let who_left = before.iter().filter(|listed| rank_in(&self.entries, listed).is_none());
        let changes = self.entries.iter().chain(who_left).map(|listed| RankChange {
            user: listed.user.clone(),
            rank: rank_in(&self.entries, listed),
            previous_rank: rank_in(before, listed),
        });
        self.changes = changes.filter(|change| change.rank != change.previous_rank).collect();
        let was_emptied = !is_same_period && !earlier.entries.is_empty();
        (was_emptied || !self.changes.is_empty()).then_some(self)
    }
}

impl Message {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::PeriodFinal(_) => "period.final",
            Self::TopChanged(_) => "top.changed",
            Self::Test(_) => "webhook.test",
        }
    }

    /// Every place where it names a user.
    pub fn people(&mut self) -> impl Iterator<Item = &mut Option<Person>> {
        let (entries, changes) = match self {
            Self::PeriodFinal(message) => (&mut message.entries[..], &mut [][..]),
            Self::TopChanged(message) => (&mut message.entries[..], &mut message.changes[..]),
            Self::Test(_) => (&mut [][..], &mut [][..]),
        };
        let listed = entries.iter_mut().map(|listed| &mut listed.user);
        listed.chain(changes.iter_mut().map(|change| &mut change.user))
    }

    /// As Standard Webhooks lays it out.
    pub fn standard_body(&self, created_at: Time) -> String {
        let data = match self {
            Self::PeriodFinal(data) => serde_json::to_string(data),
            Self::TopChanged(data) => serde_json::to_string(data),
            Self::Test(data) => serde_json::to_string(data),
        };
        let (kind, time, data) = (self.type_name(), timestamp(created_at), data.unwrap_or_default());
        format!(r#"{{"type":"{kind}","timestamp":"{time}","data":{data}}}"#)
    }
}
