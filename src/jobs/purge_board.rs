//! Deletes the rows of a board that was cleared or deleted, and the entries that a rebuild has replaced.

use super::{Next, Run};
use crate::model::Seq;
use crate::model::error::Result;
use crate::store::Writes;

pub async fn entries_step(run: &Run<'_>, incarnation: Seq) -> Result<Next> {
    let transaction = run.begin().await?;
    let more = transaction.sql().purge_board(incarnation).await?;
    run.commit(transaction, Writes::default()).await?;
    Ok(if more { Next::Step } else { Next::Done })
}

pub async fn ledger_step(run: &Run<'_>, generation: Seq) -> Result<Next> {
    let transaction = run.begin().await?;
    let more = transaction.sql().purge_ledger(generation).await?;
    run.commit(transaction, Writes::default()).await?;
    Ok(if more { Next::Step } else { Next::Done })
}

pub async fn league_step(run: &Run<'_>, league: Seq) -> Result<Next> {
    let transaction = run.begin().await?;
    let more = transaction.sql().purge_league(league).await?;
    run.commit(transaction, Writes::default()).await?;
    Ok(if more { Next::Step } else { Next::Done })
}
