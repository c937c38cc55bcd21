//! A board's settings, as far as import and export need them.

use anyhow::Context;
use async_graphql::InputType;
use indexmap::IndexSet;
use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::json;

use super::Client;
use crate::cli::progress::count;
use crate::model::board::prizes::{Cutoff, Prize};
use crate::model::board::{SortOrder, Ties, Transfers};

const BOARD: &str = "query($id: ID!) {
  board(id: $id) {
    id generation order ties decimals timeZone segmentBy transfers metadata closesAt
    tiebreakers { name }
    stages { ids }
    windows { key rolling halfLife keepPeriods finalAfter every cron manual prizes { upToRank topPercent value } }
  }
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Board {
    pub id: String,
    /// Differs between servers, and changes when the board is cleared or made again.
    pub generation: String,
    #[serde(deserialize_with = "graphql_enum")]
    pub order: SortOrder,
    #[serde(deserialize_with = "graphql_enum")]
    pub ties: Ties,
    pub decimals: u8,
    pub time_zone: String,
    pub segment_by: Vec<String>,
    #[serde(deserialize_with = "graphql_enum")]
    pub transfers: Transfers,
    pub tiebreakers: Vec<Tiebreaker>,
    pub stages: Option<Stages>,
    pub closes_at: Option<Timestamp>,
    metadata: serde_json::Value,
    windows: Vec<Window>,
}

/// Reads an enum as GraphQL spells it.
fn graphql_enum<'de, D: Deserializer<'de>, T: InputType>(deserializer: D) -> Result<T, D::Error> {
    T::parse(Some(Deserialize::deserialize(deserializer)?))
        .map_err(|_| D::Error::custom("unknown enum value"))
}

#[derive(Deserialize)]
pub struct Stages {
    /// `None` if a write may name any stage.
    pub ids: Option<IndexSet<String>>,
}

#[derive(Deserialize, PartialEq)]
pub struct Tiebreaker {
    pub name: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    pub key: String,
    rolling: Option<String>,
    half_life: Option<String>,
    keep_periods: Option<u32>,
    pub final_after: Option<String>,
    every: Option<String>,
    cron: Option<String>,
    manual: bool,
    prizes: Vec<PrizeRule>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct PrizeRule {
    up_to_rank: Option<u32>,
    top_percent: Option<f64>,
    value: serde_json::Value,
}

impl Window {
    pub fn is_rolling_or_trending(&self) -> bool {
        self.rolling.is_some() || self.half_life.is_some()
    }

    fn resets(&self) -> bool {
        self.every.is_some() || self.cron.is_some() || self.manual
    }

    pub fn prizes(&self) -> Vec<Prize> {
        let prize = |rule: &PrizeRule| {
            let cutoff = rule.up_to_rank.map(Cutoff::Rank).or(rule.top_percent.map(Cutoff::TopPercent))?;
            Some(Prize { cutoff, value: rule.value.to_string() })
        };
        self.prizes.iter().filter_map(prize).collect()
    }
}

impl Board {
    pub async fn fetch(client: &Client, id: &str) -> anyhow::Result<Self> {
        let board: Option<Self> = client.call(BOARD, json!({ "id": id })).await?;
        board.with_context(|| format!("there is no board {id:?}. Check the id, or create it in the console"))
    }

    /// The window with this key, or else the first.
    pub fn window(&self, key: Option<&str>) -> Option<&Window> {
        self.windows.iter().find(|window| key.is_none_or(|key| key == window.key))
    }

    pub fn may_have_final_periods(&self) -> bool {
        self.closes_at.is_some() || self.windows.iter().any(Window::resets)
    }

    /// Whether entries that were read under one could be written out under the other.
    pub fn has_same_rules(&self, other: &Self) -> bool {
        self.order == other.order
            && self.ties == other.ties
            && self.time_zone == other.time_zone
            && self.segment_by == other.segment_by
            && self.transfers == other.transfers
            && self.tiebreakers == other.tiebreakers
            && self.stages.is_some() == other.stages.is_some()
            && self.windows == other.windows
    }

    pub fn check_tiebreak_count(&self, given: usize) -> Result<(), String> {
        let needed = self.tiebreakers.len();
        if given != needed {
            return Err(format!(
                "the board has {}, and the row has {given}",
                count(needed as u64, "tiebreaker")
            ));
        }
        Ok(())
    }

    /// How widgets show its scores, such as `time-ms`.
    pub fn format(&self) -> Option<&str> {
        self.metadata["format"].as_str()
    }

    /// Whether its first window, which an export gives unless told otherwise, is trending.
    pub fn exports_trending(&self) -> bool {
        self.windows.first().is_some_and(|window| window.half_life.is_some())
    }

    pub fn is_trending(&self) -> bool {
        self.windows.iter().any(|window| window.half_life.is_some())
    }

    /// Whether a write can be too old to count in any window.
    pub fn forgets(&self) -> bool {
        self.windows.iter().all(|window| window.rolling.is_some() || window.keep_periods.is_some())
    }

    /// The setting because of which it takes only increments, if it has one.
    pub fn increments_only_setting(&self) -> Option<&'static str> {
        if self.windows.iter().any(Window::is_rolling_or_trending) {
            Some("a rolling or trending window")
        } else if self.transfers == Transfers::Stay {
            Some("transfers: STAY")
        } else {
            None
        }
    }
}
