//! Finds each row's stage, in its cell or in `--stage`.

use anyhow::{anyhow, bail, ensure};

use super::record::{about, list, quote};
use super::slips::{self, Spellings};
use crate::cli::client::board::{Board, Stages};
use crate::cli::spreadsheet::{STAGE, STAGE_COUNT, same_header};
use crate::model::limits;

/// A longer list would drown the message of each bad row.
const IDS_SHOWN: usize = 10;

pub struct StageReader<'a> {
    stages: &'a Stages,
    /// From `--stage`.
    pub of_all_rows: Option<&'a str>,
    spellings: Spellings,
}

impl<'a> StageReader<'a> {
    /// `None` for a board without stages.
    pub fn new(board: &'a Board, of_all_rows: Option<&'a str>) -> Option<Self> {
        Some(Self { stages: board.stages.as_ref()?, of_all_rows, spellings: Spellings::default() })
    }

    /// The error completes a sentence that starts with the cell's text.
    pub fn read(&mut self, text: &str, is_exact: bool, unit: &str, line: u64) -> Result<String, String> {
        if let Some(expected) = self.of_all_rows {
            if text != expected {
                return Err(format!(
                    "is not the --stage {}. --where chooses rows, and --column stage= ignores this column",
                    quote(expected)
                ));
            }
        } else {
            check_exists(self.stages, text)?;
            // Where any stage may be named, a slip would make a new one, and add to its user's overall score.
            if self.stages.ids.is_none() && !is_exact {
                slips::check_not_reformatted(text, false)?;
                slips::check_not_total(text, STAGE)?;
                self.spellings.check(STAGE, text, unit, line)?;
            }
        }
        Ok(text.to_owned())
    }
}

/// For the `--stage` of import and of export.
pub fn check_flag(board: &Board, stage: Option<&str>) -> anyhow::Result<()> {
    let Some(stage) = stage else { return Ok(()) };
    let Some(stages) = &board.stages else {
        bail!("board {:?} has no stages, so it takes no --stage", board.id)
    };
    check_exists(stages, stage).map_err(|cause| anyhow!(about("--stage", stage, &cause)))
}

fn check_exists(stages: &Stages, stage: &str) -> Result<(), String> {
    limits::check_id("", stage).map_err(|error| error.message.trim().to_owned())?;
    let Some(ids) = stages.ids.as_ref().filter(|ids| !ids.contains(stage)) else { return Ok(()) };
    let hint = match ids.iter().find(|id| same_header(id, stage)) {
        Some(alike) => format!("Did you mean {}?", quote(alike)),
        None if ids.len() > IDS_SHOWN => "updateBoard can add it".to_owned(),
        None => format!("They are {}, and updateBoard can add more", list(ids)),
    };
    Err(format!("is not in the board's stages.ids. {hint}"))
}

/// An overall score is made of several results, and would count as one more.
pub fn check_not_overall_export(headers: &[String]) -> anyhow::Result<()> {
    ensure!(
        !headers.iter().any(|header| same_header(header, STAGE_COUNT)),
        "this file has a {STAGE_COUNT} column, so it holds overall scores, not results in a stage. Nothing was \
         written. Import an export of each --stage, or pass --verbatim and --stage to make them one stage's results"
    );
    Ok(())
}
