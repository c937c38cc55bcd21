//! Starts what a board's windows have made due: a period's finality, or a snapshot.
//!
//! The work itself is a job of its own, which no edit of the board restarts. This one waits for it, so a window's
//! periods become final in order.

use super::{Next, Run};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::job::WindowId;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Snapshot,
    Finality,
}

pub async fn step(run: &Run<'_>, incarnation: Seq) -> Result<Next> {
    let Some(board) = run.board(incarnation).await? else { return Ok(Next::Done) };
    let mut planned = Vec::new();
    for window in board.window_numbers() {
        planned.extend(board.next_snapshot_due(window)?.map(|due| (due, Work::Snapshot, window)));
        planned.extend(board.finality_due(window)?.map(|due| (due, Work::Finality, window)));
    }
    let Some((due, work, window)) = planned.into_iter().min() else { return Ok(Next::Done) };
    let (window, now) = (WindowId::new(&board, window), run.now());
    if due > now {
        return Ok(Next::RunAt(due));
    }
    let job = match work {
        Work::Snapshot => run.jobs.writer.request_due_snapshot(window, now).await?,
        Work::Finality => run.jobs.writer.close_next_due(window, now).await?,
    };
    if let Some(job) = job {
        run.jobs.finish(job).await?;
    }
    Ok(Next::Step)
}
