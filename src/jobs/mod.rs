//! Background work. A job is a row in SQL, which any node may take under a lease and work through in
//! small steps. If that node dies, another goes on from the last step when the lease runs out.
//!
//! A job holds no lane. What readers can see goes through the writer, like any other write.

mod copy;
mod drop_faded;
mod expiry;
mod finalize;
mod merge;
mod prune_deliveries;
mod prune_events;
mod prune_periods;
mod purge_board;
mod rebuild;
mod runner;
mod snapshot;
mod tidy;
mod timetable;
mod users;

use std::sync::Arc;

pub use self::expiry::expire_increments;
pub use self::runner::Jobs;
use self::runner::Run;
pub use self::tidy::last_tidied;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::job::{Job, WindowId};
use crate::model::time::Time;
use crate::store::Sql;

/// What follows a step.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    Step,
    RunAt(Time),
    Done,
}

async fn step(run: &mut Run<'_>) -> Result<Next> {
    match run.job.clone() {
        Job::Tidy => tidy::step(run).await,
        Job::PurgeBoard { board } => purge_board::entries_step(run, board).await,
        Job::PurgeLedger { generation } => purge_board::ledger_step(run, generation).await,
        Job::PurgeLeague { league } => purge_board::league_step(run, league).await,
        Job::Rebuild { board, progress } => rebuild::step(run, board, progress).await,
        Job::PruneEvents { board } => prune_events::step(run, board).await,
        Job::PrunePeriods { board } => prune_periods::step(run, board).await,
        Job::DropFaded { board, window, after } => drop_faded::step(run, board, window, after).await,
        Job::RecountUser { user_id, after } => users::recount_step(run, user_id, after).await,
        Job::EraseUser { user_id, after, lanes, heir } => {
            users::erase_step(run, user_id, after, lanes, heir).await
        }
        Job::MergeUsers { from, into, board } => merge::step(run, from, into, board).await,
        Job::DropIdleGuest { user_id } => run.jobs.writer.drop_idle_guest(user_id).await.map(|()| Next::Done),
        Job::Timetable { board } => timetable::step(run, board).await,
        Job::Finalize { window, period, archive } => finalize::step(run, window, period, archive).await,
        Job::Snapshot { window, series, id } => snapshot::step(run, window, series, id).await,
        Job::PruneSnapshots { series, keep } => snapshot::prune_step(run, series, keep).await,
        Job::PruneDeliveries { board, webhook } => prune_deliveries::step(run, &board, webhook).await,
    }
}

impl Run<'_> {
    async fn board(&self, incarnation: Seq) -> Result<Option<Arc<Board>>> {
        Ok(self.board_with(incarnation).await?.filter(|board| board.incarnation() == incarnation))
    }

    async fn board_by_id(&self, sql: &Sql<'_>, id: &str) -> Result<Option<Arc<Board>>> {
        let stored = sql.boards_by_id([id].into_iter()).await?.pop();
        stored.map_or(Ok(None), |stored| self.jobs.catalog.parse(&stored))
    }

    /// The board and the window's number on it, if both are still there.
    async fn window(&self, sql: &Sql<'_>, window: &WindowId) -> Result<Option<(Arc<Board>, u8)>> {
        let board = self.board_by_id(sql, &window.board).await?;
        Ok(board.and_then(|board| window.on(&board).map(|number| (board, number))))
    }

    /// A rebuild works from the board's past, so nothing of that goes until its end, which schedules the job again.
    async fn board_to_prune(&self, incarnation: Seq) -> Result<Option<Arc<Board>>> {
        Ok(self.board(incarnation).await?.filter(|board| board.next.is_none()))
    }

    /// The board that has this incarnation, or is making it. It is read from SQL, since this node's catalog may
    /// not yet know the edit that scheduled the job.
    async fn board_with(&self, incarnation: Seq) -> Result<Option<Arc<Board>>> {
        let stored = self.jobs.store.reads().boards_by_incarnation([incarnation]).await?.pop();
        stored.map_or(Ok(None), |stored| self.jobs.catalog.parse(&stored))
    }
}
