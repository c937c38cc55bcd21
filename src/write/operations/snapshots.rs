//! Asking for a snapshot, and making it known once a job has stored its ranks.

use super::amendment::Amendment;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::{Result, require};
use crate::model::job::{Job, WindowId};
use crate::model::limits::check_id;
use crate::model::time::Time;
use crate::store::{Snapshot, Sql, StoredJob};
use crate::write::Writer;
use crate::write::draft::Draft;

impl Draft<'_> {
    fn schedule_snapshot(&mut self, board: &Board, window: u8) -> Result<Job> {
        let (_, snapshots) = board.required_history(window)?;
        let (series, id) = (snapshots.series, self.next_seq());
        let job = Job::Snapshot { window: WindowId::new(board, window), series, id };
        self.writes.schedule(&job);
        Ok(job)
    }
}

struct RequestSnapshot {
    board: String,
    window: Option<String>,
}

impl Amendment for RequestSnapshot {
    type Output = Job;

    fn board(&self) -> &str {
        &self.board
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Job> {
        let board = draft.board(&self.board)?;
        draft.schedule_snapshot(&board, board.window_with_history(self.window.as_deref())?)
    }
}

/// However many were missed while no node ran, one is taken.
struct RequestDueSnapshot {
    window: WindowId,
    now: Time,
}

impl Amendment for RequestDueSnapshot {
    type Output = Option<Job>;

    fn board(&self) -> &str {
        &self.window.board
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Option<Job>> {
        let Some((board, window)) = draft.find_window(&self.window) else { return Ok(None) };
        if board.next_snapshot_due(window)?.is_none_or(|due| due > self.now) {
            return Ok(None);
        }
        draft.amend_board(&board, |settings| {
            let snapshots = settings.record_mut(&self.window.key).snapshots.iter_mut();
            snapshots.for_each(|snapshots| snapshots.scheduled_through = self.now);
        })?;
        draft.schedule_snapshot(&board, window).map(Some)
    }
}

struct AddSnapshot {
    job: StoredJob,
    window: WindowId,
    snapshot: Snapshot,
}

impl Amendment for AddSnapshot {
    /// False if the window no longer keeps that series.
    type Output = bool;

    fn board(&self) -> &str {
        &self.window.board
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<bool> {
        let Snapshot { series, id, .. } = self.snapshot;
        let Some((board, window)) = draft.find_window(&self.window) else { return Ok(false) };
        let Some((history, _)) = board.history(window).filter(|(_, kept)| kept.series == series) else {
            return Ok(false);
        };
        require!(sql.holds_lease(&self.job).await?, Unavailable, "The job was taken over.");
        draft.amend_board(&board, |settings| {
            settings.record_mut(&self.window.key).snapshots.iter_mut().for_each(|kept| kept.last = Some(id));
        })?;
        draft.writes.add_snapshot(self.snapshot.clone());
        draft.writes.schedule(&Job::PruneSnapshots { series, keep: history.keep });
        Ok(true)
    }
}

impl Writer {
    /// Gives the job that takes it.
    pub async fn request_snapshot(
        &self,
        caller: &Caller,
        board: String,
        window: Option<String>,
    ) -> Result<Job> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        self.amend(RequestSnapshot { board, window }).await
    }

    pub async fn request_due_snapshot(&self, window: WindowId, now: Time) -> Result<Option<Job>> {
        self.amend(RequestDueSnapshot { window, now }).await
    }

    /// False if the window no longer keeps that series.
    pub async fn add_snapshot(&self, job: StoredJob, window: WindowId, snapshot: Snapshot) -> Result<bool> {
        self.amend(AddSnapshot { job, window, snapshot }).await
    }
}
