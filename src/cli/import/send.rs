//! Sends a plan's batches, one at a time so that ties follow the source's order, and each exactly once.
//!
//! A batch's idempotency key is the run's name and the batch's number. The journal holds the name of an
//! unfinished run. A first run of increments is named after its rows, so that even with the journal lost
//! the server knows which batches it has. Any other run has a random name, and so is applied anew.
//! The last batch of increments is named after all the rows in every run, so the server can tell that
//! they were imported, even if the file was mended on the way.

use anyhow::{Context, anyhow, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::final_periods;
use super::journal::{Journal, Place};
use super::plan::{Batch, Plan};
use crate::cli::client::board::Board;
use crate::cli::client::{Client, Failure};
use crate::cli::progress::{self, count};

const APPLY: &str = "mutation($changes: [ScoreChange!]!, $key: String!, $forgets: Boolean! = false) {
  applyScores(changes: $changes, idempotencyKey: $key) {
    replayed superseded windows @include(if: $forgets) { window }
  }
}";
/// The server keeps idempotency keys for seven days; the hour allows for clocks that differ.
const KEY_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24 - 1);

#[derive(Serialize)]
struct Variables {
    changes: Box<RawValue>,
    key: String,
    forgets: bool,
}

#[derive(Deserialize)]
struct Update {
    replayed: bool,
    superseded: bool,
    /// Those that the row counted in.
    windows: Option<Vec<IgnoredAny>>,
}

pub async fn send(
    client: &Client,
    board: &Board,
    plan: Plan,
    journal: Journal,
    again: bool,
) -> anyhow::Result<()> {
    let resumed = place_to_resume(&plan.batches, plan.adds_up(), journal.place(), again)?;
    let is_resumed = resumed.is_some();
    let (run, done) = match resumed {
        Some(place) => (place.run.clone(), place.done),
        None if plan.adds_up() && !again => {
            check_is_new(client, board, &plan).await?;
            (plan.batches[plan.batches.len() - 1].digest.clone(), 0)
        }
        None => (format!("{:032x}", rand::random::<u128>()), 0),
    };
    let mut sender =
        Sender { client, board, plan: &plan, journal, run, done, written: 0, too_old: 0, superseded: 0 };
    if is_resumed {
        eprintln!("Continuing an unfinished import after {}.", count(sender.rows_done(), "row"));
    }

    let outcome = tokio::select! {
        outcome = sender.send_rest() => outcome,
        Ok(()) = tokio::signal::ctrl_c() => Err(anyhow!("interrupted")),
    };
    if outcome.is_err() && sender.journal.place().is_some() {
        let (done, all) = (count(sender.rows_done(), "row"), count(plan.rows(), "row"));
        eprintln!(
            "Stopped after {done} of {all}. The same command continues from there, and counts no row twice."
        );
    }
    outcome?;
    sender.journal.clear()?;

    if sender.too_old > 0 {
        eprintln!(
            "Note: {} happened too long ago to count in any of the board's windows. Only its ledger has them.",
            count(sender.too_old, "row")
        );
    }
    if sender.superseded > 0 {
        eprintln!(
            "Note: {} changed no score in the board's first window, where a score with a later date had been set.",
            count(sender.superseded, "row")
        );
    }
    let earlier = match plan.rows() - sender.written {
        0 => String::new(),
        rows => format!(", after {} in an earlier run", count(rows, "row")),
    };
    println!("Imported {} into board {:?}{earlier}.", count(sender.written, "row"), board.id);
    Ok(())
}

fn key(name: &str, batch: usize) -> String {
    format!("import:{name}:{batch}")
}

/// Asks with a write that the server must refuse: for its key if that is taken, or else for its user.
async fn was_imported(client: &Client, board: &Board, plan: &Plan) -> Result<bool, Failure> {
    let last = plan.batches.len() - 1;
    let nobody = format!("{:032x}", rand::random::<u128>());
    let mut change = json!({ "board": board.id, "userId": nobody, "value": 0 });
    if let Some(stages) = &board.stages {
        let any_stage = stages.ids.iter().flatten().next().unwrap_or(&nobody);
        change["options"] = json!({ "stage": any_stage });
    }
    let variables = json!({ "changes": [change], "key": key(&plan.batches[last].digest, last) });
    match client.call::<IgnoredAny>(APPLY, variables).await {
        Err(Failure::Refused(error)) if error.code() == "IDEMPOTENCY_CONFLICT" => Ok(true),
        Err(Failure::Refused(error)) if error.code() == "NOT_FOUND" => Ok(false),
        outcome => outcome.map(|_| false),
    }
}

pub async fn check_is_new(client: &Client, board: &Board, plan: &Plan) -> anyhow::Result<()> {
    ensure!(
        !plan.adds_up() || !was_imported(client, board, plan).await?,
        "these same increments were already imported into board {:?}, so nothing was written. \
         To add them a second time, pass --again",
        board.id
    );
    Ok(())
}

/// The unfinished run's place, or `None` if these rows start a new run.
fn place_to_resume<'a>(
    batches: &[Batch],
    adds_up: bool,
    place: Option<&'a Place>,
    again: bool,
) -> anyhow::Result<Option<&'a Place>> {
    let Some(place) = place else { return Ok(None) };
    let could_count_twice = adds_up && !again;
    let last_sent = place.sent.checked_sub(1).and_then(|index| batches.get(index));
    // Rows that were never sent may differ, so a file can be mended after a refusal.
    let is_same = last_sent.is_some_and(|batch| batch.digest == place.digest);
    // Starting over is harmless unless the rows add up.
    if is_same && (adds_up || !again) {
        ensure!(
            !could_count_twice || place.sent == place.done || place.at + KEY_LIFETIME > Timestamp::now(),
            "this import stopped on {:.0}, and the server no longer knows whether it got the last batch. \
                 Clear the board, or pass --again to continue with that batch, which may then count twice",
            place.at
        );
        return Ok(Some(place));
    }
    ensure!(
        !could_count_twice,
        "an import of increments into this board stopped on {:.0}, and these rows do not start as its rows \
             did. Finish it with its own file, or pass --again to add all of these rows to what it wrote",
        place.at
    );
    Ok(None)
}

struct Sender<'a> {
    client: &'a Client,
    board: &'a Board,
    plan: &'a Plan,
    journal: Journal,
    run: String,
    /// Batches that the server has.
    done: usize,
    /// Rows that this process added.
    written: u64,
    /// Those of them that counted in no window.
    too_old: u64,
    /// Those that a later score had already replaced.
    superseded: u64,
}

impl Sender<'_> {
    fn rows_done(&self) -> u64 {
        self.plan.batches[..self.done].iter().map(|batch| batch.rows).sum()
    }

    async fn send_rest(&mut self) -> anyhow::Result<()> {
        let plan = self.plan;
        let bar = progress::bar("Writing", plan.rows() - self.rows_done());
        for stored in plan.stored_batches().skip(self.done) {
            let (lines, changes) = stored?;
            let is_sealed = self.seals_next().await?;
            self.record(self.done + 1, is_sealed)?;
            let key = key(if is_sealed { &plan.batches[self.done].digest } else { &self.run }, self.done);
            let variables = Variables { changes, key, forgets: self.board.forgets() };
            match self.client.call_and_tell::<Vec<Update>>(APPLY, variables).await {
                // The replay of a try whose reply was lost is this process's own write.
                Ok(answer) if !answer.was_in_doubt && answer.value.iter().all(|update| update.replayed) => {}
                Ok(answer) => {
                    let is_too_old = |update: &&Update| update.windows.as_ref().is_some_and(Vec::is_empty);
                    self.too_old += answer.value.iter().filter(is_too_old).count() as u64;
                    self.superseded += answer.value.iter().filter(|update| update.superseded).count() as u64;
                    self.written += lines.len() as u64;
                }
                Err(failure) => return Err(self.explain(failure, &lines)?),
            }
            self.done += 1;
            bar.inc(lines.len() as u64);
        }
        Ok(())
    }

    /// Whether the next batch's key is named after the rows. One that is in doubt keeps the key that it had.
    async fn seals_next(&self) -> Result<bool, Failure> {
        if let Some(place) =
            self.journal.place().filter(|place| place.run == self.run && place.sent > self.done)
        {
            return Ok(place.is_sealed);
        }
        let is_last = self.done + 1 == self.plan.batches.len();
        Ok(is_last && self.plan.adds_up() && !was_imported(self.client, self.board, self.plan).await?)
    }

    /// Names the rows at fault. A batch that was refused for its content is certainly not written.
    fn explain(&mut self, failure: Failure, lines: &[u64]) -> anyhow::Result<anyhow::Error> {
        let Failure::Refused(error) = &failure else { return Ok(failure.into()) };
        match error.code() {
            // It is about the token, and not about a banned user's row.
            "FORBIDDEN" if error.extensions.index.is_none() => Ok(failure.into()),
            "IDEMPOTENCY_CONFLICT" => {
                self.journal.clear()?;
                Ok(anyhow!(
                    "another version of these increments was already imported. To add these too, pass --again"
                ))
            }
            code @ ("BAD_USER_INPUT" | "OUT_OF_RANGE" | "LIMIT_EXCEEDED" | "PERIOD_FINAL" | "BOARD_FULL"
            | "FORBIDDEN") => {
                let unit = self.plan.unit;
                let rows = match error.extensions.index.and_then(|index| lines.get(index)) {
                    Some(line) => format!("{unit} {line}"),
                    None => format!("{unit}s {} to {}", lines[0], lines[lines.len() - 1]),
                };
                let refusal = match code {
                    "PERIOD_FINAL" => final_periods::refusal(&rows),
                    _ => format!("the server refused {rows}"),
                };
                self.record(self.done, false)?;
                Ok(anyhow::Error::from(failure).context(refusal))
            }
            _ => Ok(failure.into()),
        }
    }

    fn record(&mut self, sent: usize, is_sealed: bool) -> anyhow::Result<()> {
        let Some(last) = self.plan.batches[..sent].last() else { return self.journal.clear() };
        let (run, digest) = (self.run.clone(), last.digest.clone());
        let place = Place { run, done: self.done, sent, digest, is_sealed, at: Timestamp::now() };
        self.journal.record(place).context("cannot record the import's place")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADDS_UP: bool = true;

    fn start(
        digests: &[&str],
        adds_up: bool,
        place: Option<&Place>,
        again: bool,
    ) -> anyhow::Result<Option<(String, usize)>> {
        let batches: Vec<_> =
            digests.iter().map(|digest| Batch { rows: 1, digest: digest.to_string() }).collect();
        Ok(place_to_resume(&batches, adds_up, place, again)?.map(|place| (place.run.clone(), place.done)))
    }

    fn stopped_in_second_batch(days_ago: i64) -> Place {
        let at = Timestamp::now() - SignedDuration::from_hours(24 * days_ago);
        Place { run: "run".into(), done: 1, sent: 2, digest: "ab".into(), is_sealed: false, at }
    }

    #[test]
    fn the_same_command_resumes_also_with_again() {
        for again in [false, true] {
            let start = start(&["a", "ab", "abc"], ADDS_UP, Some(&stopped_in_second_batch(0)), again);
            assert_eq!(start.unwrap(), Some(("run".into(), 1)));
        }
    }

    #[test]
    fn again_starts_an_unfinished_set_over() {
        let place = stopped_in_second_batch(0);
        assert!(matches!(start(&["a", "ab"], !ADDS_UP, Some(&place), false), Ok(Some(_))));
        assert!(matches!(start(&["a", "ab"], !ADDS_UP, Some(&place), true), Ok(None)));
    }

    #[test]
    fn other_rows_start_anew_unless_they_could_count_twice() {
        let place = stopped_in_second_batch(0);
        assert!(matches!(start(&["a", "ax"], !ADDS_UP, Some(&place), false), Ok(None)));
        assert!(matches!(start(&["a"], ADDS_UP, Some(&place), true), Ok(None)));
        assert!(start(&["a", "ax"], ADDS_UP, Some(&place), false).is_err());
    }

    #[test]
    fn a_batch_in_doubt_is_not_sent_again_once_its_key_has_expired() {
        let mut place = stopped_in_second_batch(8);
        assert!(start(&["a", "ab"], ADDS_UP, Some(&place), false).is_err());
        place.done = 2;
        assert!(start(&["a", "ab", "abc"], ADDS_UP, Some(&place), false).is_ok());
    }
}
