//! Lets a dry run foresee that a row lies in a final period, by asking the server what the row would do.
//!
//! A real run leaves this to its writes: rows that an interrupted run has written are no obstacle to it,
//! even if their period has become final since.

use std::collections::HashSet;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::plan::Plan;
use crate::cli::client::{Client, Failure};

const PREVIEW: &str = "query($change: ScoreChange!) { previewScore(change: $change) { window } }";
/// Each is a request, so a large file is judged by its start.
const MOST_PREVIEWS: usize = 1_000;

#[derive(Serialize)]
struct Variables<'a> {
    change: &'a RawValue,
}

#[derive(Deserialize)]
struct Change {
    options: Occasion,
}

/// All that decides whether a final period refuses a row. One that repeats its ref with nothing new passes.
#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Occasion {
    at: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
}

pub async fn check(client: &Client, plan: &Plan) -> anyhow::Result<()> {
    let mut previewed = HashSet::new();
    for stored in plan.stored_batches() {
        let (lines, changes) = stored?;
        for (line, change) in lines.iter().zip(serde_json::from_str::<Vec<&RawValue>>(changes.get())?) {
            if !previewed.insert(serde_json::from_str::<Change>(change.get())?.options) {
                continue;
            }
            let row = format!("{} {line}", plan.unit);
            if previewed.len() > MOST_PREVIEWS {
                eprintln!("Note: the rows from {row} on were not checked for periods that are final.");
                return Ok(());
            }
            match client.call::<IgnoredAny>(PREVIEW, Variables { change }).await {
                Err(Failure::Refused(error)) if error.code() == "PERIOD_FINAL" => {
                    return Err(anyhow::Error::from(Failure::Refused(error)).context(refusal(&row)));
                }
                Err(failure @ Failure::NoAnswer(_)) => return Err(failure.into()),
                // Another refusal may not hold once the rows before this one are written.
                Ok(_) | Err(Failure::Refused(_)) => {}
            }
        }
    }
    Ok(())
}

/// The server's "nothing was written" follows this, and is true only of the batch.
pub fn refusal(row: &str) -> String {
    format!("{row} would change a final ranking, so its batch is refused")
}
