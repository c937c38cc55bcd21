//! Applies `keepPeriods`. Readers and writers already pass over the periods that it deletes.

use super::{Next, Run};
use crate::model::Seq;
use crate::model::error::Result;
use crate::store::{KEEP_RECEIPTS, Writes};

pub async fn step(run: &Run<'_>, incarnation: Seq) -> Result<Next> {
    let Some(board) = run.board_to_prune(incarnation).await? else { return Ok(Next::Done) };
    let now = run.now();
    let transaction = run.begin().await?;
    let (mut more, mut ends) = (false, Vec::new());
    for window in board.window_numbers().filter(|window| board.window(*window).keep_periods.is_some()) {
        let oldest = board.oldest_kept(window, now);
        more = more || transaction.sql().delete_periods(incarnation, window, oldest).await?;
        if let Some(league) = &board.record(window).league {
            more = more || transaction.sql().delete_seats(league.id, oldest).await?;
        }
        for archive in &board.record(window).archives {
            more = more
                || transaction.sql().delete_final_periods(archive.id, oldest, now - KEEP_RECEIPTS).await?;
        }
        ends.extend(board.current_period(window, now)?.map(|period| period.end));
    }
    run.commit(transaction, Writes::default()).await?;
    Ok(if more { Next::Step } else { ends.into_iter().min().map_or(Next::Done, Next::RunAt) })
}
