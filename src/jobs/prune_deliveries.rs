//! Keeps a webhook's log of deliveries short, and deletes all of it when the webhook is gone.

use super::{Next, Run};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::time::{DAY, HOUR, Micros};
use crate::store::Writes;

const EVERY: Micros = HOUR;
const KEEP: usize = 200;
const KEEP_FOR: Micros = 30 * DAY;

pub async fn step(run: &Run<'_>, board: &str, webhook: Seq) -> Result<Next> {
    let transaction = run.begin().await?;
    let (sql, now) = (transaction.sql(), run.now());
    let board = run.board_by_id(&sql, board).await?;
    let (has_more, then) = match board.as_ref().and_then(|board| board.webhook(webhook)) {
        Some(webhook) => {
            (sql.prune_deliveries(webhook, KEEP, now - KEEP_FOR).await?, Next::RunAt(now + EVERY))
        }
        None => (sql.purge_deliveries(webhook).await?, Next::Done),
    };
    drop(sql);
    run.commit(transaction, Writes::default()).await?;
    Ok(if has_more { Next::Step } else { then })
}
