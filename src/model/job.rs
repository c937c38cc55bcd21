//! Work that goes on in the background, step by step. `src/jobs` has a file for each kind.

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::board::Board;
use crate::model::scoring::entry::Slot;

/// Stored as JSON, with how far it has come. `board` is a board's incarnation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    Tidy,
    PurgeBoard { board: Seq },
    PurgeLedger { generation: Seq },
    Rebuild { board: Seq, progress: RebuildProgress },
    PruneEvents { board: Seq },
    PrunePeriods { board: Seq },
    DropFaded { board: Seq, window: u8, after: Option<String> },
    RecountUser { user_id: String, after: Option<Slot> },
    EraseUser { user_id: String, after: Option<Slot> },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RebuildProgress {
    /// Users are taken in order of id. This is the last that is done.
    pub after: String,
    pub users_done: u64,
    /// How many there were at the start. `None` until they are counted.
    pub users: Option<u64>,
    /// Why the rebuild has to be given up.
    pub error: Option<String>,
}

impl RebuildProgress {
    pub fn failed(error: String) -> Self {
        Self { error: Some(error), ..Self::default() }
    }

    /// From 0 to 1. The last tenth is left for loading the rankings.
    pub fn fraction(&self) -> f64 {
        self.users.map_or(0.0, |users| 0.9 * (self.users_done as f64 / users.max(1) as f64).min(1.0))
    }
}

impl Job {
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    /// There is at most one job of a kind about one subject.
    pub fn id(&self) -> String {
        let subject = match self {
            Self::Tidy => String::new(),
            Self::PurgeBoard { board }
            | Self::PurgeLedger { generation: board }
            | Self::Rebuild { board, .. }
            | Self::PruneEvents { board }
            | Self::PrunePeriods { board } => board.to_string(),
            Self::DropFaded { board, window, .. } => format!("{board}.{window}"),
            Self::RecountUser { user_id, .. } | Self::EraseUser { user_id, .. } => {
                super::digest::fingerprint(user_id)
            }
        };
        format!("{}:{subject}", self.kind())
    }

    /// The jobs that a board's settings call for. Each comes due again by itself, for as long as they do.
    pub fn upkeep_of(board: &Board) -> Vec<Self> {
        let incarnation = board.incarnation();
        let mut jobs = Vec::new();
        if board.settings.keep_events.is_some() {
            jobs.push(Self::PruneEvents { board: incarnation });
        }
        if board.windows.iter().any(|window| window.keep_periods.is_some()) {
            jobs.push(Self::PrunePeriods { board: incarnation });
        }
        for window in board.window_numbers().filter(|window| board.window(*window).half_life().is_some()) {
            jobs.push(Self::DropFaded { board: incarnation, window, after: None });
        }
        jobs
    }
}
