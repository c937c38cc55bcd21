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
    let sql = transaction.sql();
    let exists = run.board_by_id(&sql, board).await?.is_some_and(|board| board.webhook(webhook).is_some());
    let (has_more, then) = match exists {
        true => {
            (sql.prune_deliveries(webhook, KEEP, run.now() - KEEP_FOR).await?, Next::RunAt(run.now() + EVERY))
        }
        false => (sql.purge_deliveries(webhook).await?, Next::Done),
    };
    drop(sql);
    run.commit(transaction, Writes::default()).await?;
    Ok(if has_more { Next::Step } else { then })
}
