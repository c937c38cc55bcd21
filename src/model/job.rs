//! Work that goes on in the background, step by step. `src/jobs` has a file for each kind.

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::board::Board;
use crate::model::board::record::Snapshots;
use crate::model::board::window::Window;
use crate::model::digest::fingerprint;
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;

/// Stored as JSON, with how far it has come. A `board` that is a number is an incarnation or an archive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum Job {
    Tidy,
    PurgeBoard { board: Seq },
    PurgeLedger { generation: Seq },
    PurgeLeague { league: Seq },
    Rebuild { board: Seq, progress: RebuildProgress },
    PruneEvents { board: Seq },
    PrunePeriods { board: Seq },
    DropFaded { board: Seq, window: u8, after: Option<String> },
    RecountUser { user_id: String, after: Option<Slot> },
    EraseUser { user_id: String, after: Option<Slot>, lanes: Option<i64>, heir: Option<String> },
    MergeUsers { from: String, into: String, board: Option<String> },
    DropIdleGuest { user_id: String },
    Timetable { board: Seq },
    Finalize { window: WindowId, period: Time, archive: Seq },
    Snapshot { window: WindowId, series: Seq, id: Seq },
    PruneSnapshots { series: Seq, keep: usize },
    PruneDeliveries { board: String, webhook: Seq },
}

/// Names a window in a way that outlasts rebuilds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WindowId {
    pub board: String,
    pub generation: Seq,
    pub key: String,
}

impl WindowId {
    pub fn new(board: &Board, window: u8) -> Self {
        Self {
            board: board.id.clone(),
            generation: board.generation(),
            key: board.window(window).key.clone(),
        }
    }

    /// Its number on this board, if it is still there.
    pub fn on(&self, board: &Board) -> Option<u8> {
        board.window_number(&self.key).filter(|_| board.generation() == self.generation)
    }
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
            | Self::PrunePeriods { board }
            | Self::Timetable { board } => board.to_string(),
            Self::Snapshot { id, .. }
            | Self::PurgeLeague { league: id }
            | Self::PruneSnapshots { series: id, .. }
            | Self::PruneDeliveries { webhook: id, .. } => id.to_string(),
            Self::Finalize { window, period, .. } => format!("{}.{period}", fingerprint(window)),
            Self::DropFaded { board, window, .. } => format!("{board}.{window}"),
            Self::RecountUser { user_id, .. }
            | Self::EraseUser { user_id, .. }
            | Self::DropIdleGuest { user_id } => fingerprint(user_id),
            Self::MergeUsers { from, into, .. } => fingerprint(&(from, into)),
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
        let is_timed = |window: &Window| window.final_after.is_some() || window.history.is_some();
        if board.windows.iter().any(is_timed) || board.league().is_some() {
            jobs.push(Self::Timetable { board: incarnation });
        }
        jobs
    }

    /// The jobs that delete what a board had under its old settings, and has no place for under the new.
    pub fn tidying_after(old: &Board, new: Option<&Board>) -> Vec<Self> {
        let mut jobs = Vec::new();
        for (key, record) in &old.settings.records {
            let gone =
                record.archives.iter().filter(|each| new.and_then(|new| new.archive(each.id)).is_none());
            jobs.extend(gone.map(|archive| Self::PurgeBoard { board: archive.id }));
            if let Some(Snapshots { series, .. }) = record.snapshots {
                let history = new.and_then(|new| new.history(new.window_number(key)?));
                let keep =
                    history.filter(|(_, kept)| kept.series == series).map_or(0, |(rules, _)| rules.keep);
                jobs.push(Self::PruneSnapshots { series, keep });
            }
        }
        if let Some((_, league)) = old.league()
            && new.and_then(Board::league).is_none_or(|(_, kept)| kept != league)
        {
            jobs.push(Self::PurgeLeague { league });
        }
        if new.is_none() {
            jobs.extend(old.settings.webhooks.iter().map(|webhook| Self::pruning_of(old, webhook.id)));
        }
        jobs
    }

    pub fn pruning_of(board: &Board, webhook: Seq) -> Self {
        Self::PruneDeliveries { board: board.id.clone(), webhook }
    }

    /// The window whose ranking it copies, if it is such a job.
    pub fn into_copied_window(self) -> Option<WindowId> {
        match self {
            Self::Finalize { window, .. } | Self::Snapshot { window, .. } => Some(window),
            _ => None,
        }
    }
}
