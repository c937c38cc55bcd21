//! Exports segments, ranked by their totals or averages.

use anyhow::bail;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::each_node;
use super::output::{JsonNumber, Output};
use crate::cli::client::Client;
use crate::cli::spreadsheet::{RANK, SCORE, guard};

const TOTALS: &str =
    "query($board: ID!, $attribute: String!, $scope: RankingScope, $by: Measure, $after: String) {
  topSegments(board: $board, attribute: $attribute, scope: $scope, by: $by, first: 1000, after: $after) {
    nodes { rank value exactScore memberCount }
    totalCount pageInfo { hasNextPage endCursor }
  }
}";
const ATTEMPTS: usize = 10;

#[derive(Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "UPPERCASE")]
pub enum Measure {
    Sum,
    Average,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Total {
    rank: u64,
    value: String,
    exact_score: String,
    member_count: u64,
}

#[derive(Serialize)]
struct Line<'a> {
    rank: u64,
    value: &'a str,
    score: JsonNumber<'a>,
    members: u64,
}

/// Totals are paged by rank, where a write can carry one past the cursor. So they are read until all have come.
pub async fn fetch(client: &Client, variables: Value) -> anyhow::Result<Vec<Total>> {
    for _ in 0..ATTEMPTS {
        let mut totals = IndexMap::new();
        let size = each_node(client, TOTALS, variables.clone(), |total: Total| {
            totals.entry(total.value.clone()).or_insert(total);
            Ok(())
        })
        .await?;
        if totals.len() as u64 >= size {
            return Ok(totals.into_values().collect());
        }
    }
    bail!("the totals keep changing places while they are read. Try again, or export a period that has ended")
}

pub fn write(totals: &[Total], attribute: &str, mut output: Output) -> std::io::Result<()> {
    output.header(&[RANK, attribute, SCORE, "members"].map(String::from))?;
    for Total { rank, value, exact_score, member_count } in totals {
        output.row(
            || vec![rank.to_string(), guard(value), exact_score.clone(), member_count.to_string()],
            || Line { rank: *rank, value, score: JsonNumber(exact_score), members: *member_count },
        )?;
    }
    output.finish()
}
