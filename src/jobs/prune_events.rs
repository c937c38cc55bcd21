//! Applies `keepEvents`.

use super::{Next, Run};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::time::SECOND;
use crate::store::{Pruned, Writes};

pub async fn step(run: &Run<'_>, incarnation: Seq) -> Result<Next> {
    let Some(board) = run.board_to_prune(incarnation).await? else { return Ok(Next::Done) };
    let Some(kept) = board.settings.keep_events else { return Ok(Next::Done) };
    let now = run.now();
    let oldest = run.jobs.store.reads().oldest_events(board.generation()).await?;
    let (overdue, rest) =
        oldest.split_at(oldest.iter().take_while(|(_, recorded_at)| *recorded_at < now - kept).count());

    if let (Some((first, _)), Some((last, recorded_at))) = (overdue.first(), overdue.last()) {
        if run.jobs.is_merging_on(&board.id).await? {
            return Ok(Next::RunAt(now + SECOND));
        }
        if !run
            .jobs
            .writer
            .mark_pruned(&board, Pruned { through: *last, recorded_at: Some(*recorded_at) })
            .await?
        {
            return run.save().await;
        }
        let transaction = run.begin().await?;
        transaction.sql().delete_events(board.generation(), *first, *last).await?;
        run.commit(transaction, Writes::default()).await?;
        if rest.is_empty() {
            return Ok(Next::Step);
        }
    }
    // The extra second lets a busy board's events go together.
    Ok(Next::RunAt(rest.first().map_or(now, |(_, recorded_at)| *recorded_at) + kept + SECOND))
}
