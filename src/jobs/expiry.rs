//! Takes increments out of their rolling windows on time.
//!
//! This is no job with a lease, since a dead node's lease would outlast the two seconds that rolling windows
//! promise. Every node does it, and its steps go before that node's bulk writes, so it can't fall behind them.

use std::collections::BTreeMap;

use futures_util::future::join_all;

use super::Jobs;
use crate::model::error::Result;
use crate::model::time::{Micros, SECOND};

/// More than a batch of writes can add, with every window rolling.
const READ_AT_ONCE: usize = 10_000;
const PER_STEP: usize = 1_000;
/// Rolling windows can't wait long for a jump of the clock to prove itself, or they would be wrong.
const BELIEVE_JUMP_AFTER: Micros = 5 * SECOND;

/// Returns once few are due.
pub async fn expire_increments(jobs: &Jobs) -> Result<()> {
    loop {
        let due =
            jobs.store.polls().due_expiries(jobs.clock.lasted(BELIEVE_JUMP_AFTER), READ_AT_ONCE).await?;
        let count = due.len();
        let mut by_lane = BTreeMap::<_, Vec<_>>::new();
        for expiry in due {
            let lane = jobs.catalog.incarnation(expiry.board).map(|known| known.board.lane());
            by_lane.entry(lane).or_default().push(expiry);
        }
        let steps = by_lane.values().flat_map(|due| due.chunks(PER_STEP));
        let steps: Vec<_> = steps.map(|due| jobs.writer.expire(due.to_vec())).collect();
        join_all(steps).await.into_iter().collect::<Result<()>>()?;
        if count < PER_STEP {
            return Ok(());
        }
    }
}
