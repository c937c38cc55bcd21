//! The ranking that an export reads: which period it is of, and whether that is final.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::cli::client::board::{Board, Window};
use crate::cli::client::{Client, Failure};
use crate::model::time::parse_duration;

const OF_ENTRIES: &str = "query($board: ID!, $scope: RankingScope) {
  top(board: $board, scope: $scope, first: 1) { isFinal tiebreakers period { startsAt endsAt } }
}";
const OF_TOTALS: &str = "query($board: ID!, $attribute: String!, $scope: RankingScope, $by: Measure) {
  topSegments(board: $board, attribute: $attribute, scope: $scope, by: $by, first: 1) {
    isFinal period { startsAt endsAt }
  }
}";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ranking {
    pub is_final: bool,
    #[serde(default)]
    pub tiebreakers: Vec<String>,
    period: Option<Period>,
    /// Those of a query for it. They name its period outright, so they still mean it if it ends meanwhile.
    #[serde(skip)]
    pub variables: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Period {
    starts_at: Timestamp,
    ends_at: Timestamp,
}

impl Ranking {
    pub async fn find(client: &Client, mut variables: Value) -> Result<Self, Failure> {
        let query = if variables.get("attribute").is_some() { OF_TOTALS } else { OF_ENTRIES };
        let found: Self = client.call(query, &variables).await?;
        if let Some(period) = &found.period
            && variables["scope"]["at"].is_null()
        {
            variables["scope"]["at"] = period.starts_at.to_string().into();
            variables["scope"]["periodsAgo"] = Value::Null;
        }
        Ok(Self { variables, ..found })
    }

    /// Whether anyone could take it for a result. An all-time board that never closes is plainly live.
    pub fn could_become_final(&self, board: &Board, window: &Window) -> bool {
        let is_meant_to_end = board.closes_at.is_some() || window.final_after.is_some();
        self.period.is_some() || (is_meant_to_end && !window.is_rolling_or_trending())
    }

    /// For a ranking that is not final: a sentence that says so, and what it is waiting for.
    pub fn why_not_final(&self, board: &Board, window: &Window, zone: &TimeZone) -> anyhow::Result<String> {
        let local =
            |time: Timestamp| time.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M %Z").to_string();
        let now = Timestamp::now();
        let end = self.period.as_ref().map(|period| period.ends_at).or(board.closes_at);
        let reason = match (end, &window.final_after) {
            _ if window.is_rolling_or_trending() => "a rolling or trending window never is".to_owned(),
            (None, _) => "an all-time window can be only after the board's closesAt".to_owned(),
            (Some(end), _) if end > now && self.period.is_some() => {
                "its period has not ended. --periods-ago 1 gives the last one that has".to_owned()
            }
            (Some(end), _) if end > now => format!("the board is open until {}", local(end)),
            (Some(end), None) => {
                format!("it ended at {}, and can change until `finalize` is called", local(end))
            }
            (Some(end), Some(wait)) => {
                let wait = SignedDuration::from_micros(parse_duration(wait)?);
                match end.checked_add(wait)? {
                    due if due > now => format!("it takes corrections until {}", local(due)),
                    _ => "the server is still storing its results. Try again shortly".to_owned(),
                }
            }
        };
        Ok(format!("this ranking of the window {:?} is not final: {reason}", window.key))
    }
}
