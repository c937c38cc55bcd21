//! Every minute, deletes old commits and journal rows, old idempotency keys and expired credentials.

use foldhash::HashMap;

use super::{Next, Run};
use crate::model::board::lane::{Lane, Lanes};
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::time::{MINUTE, Micros, Time};
use crate::store::{KEEP_RECEIPTS, Store, StoredBoard, Writes};

const EVERY: Micros = MINUTE;
/// An index that is further behind than this is loaded again.
const KEEP_JOURNAL: Micros = 10 * MINUTE;
const COMMITS_AT_ONCE: usize = 1_000;

/// About the last time at which any node was running.
pub async fn last_tidied(store: &Store) -> Result<Time> {
    Ok(store.polls().job(&Job::Tidy).await?.map_or(0, |stored| (stored.due() - EVERY).max(0)))
}

pub async fn step(run: &Run<'_>) -> Result<Next> {
    let (transaction, now) = (run.begin().await?, run.now());
    let mut more = transaction.sql().delete_receipts(now - KEEP_RECEIPTS).await?;
    more |= transaction.sql().delete_credentials(now).await?;
    run.commit(transaction, Writes::default()).await?;
    for lane in Lanes::ALL.iter() {
        more |= prune_lane(run, lane).await?;
    }
    Ok(if more { Next::Step } else { Next::RunAt(now + EVERY) })
}

/// Says whether there may be more.
async fn prune_lane(run: &Run<'_>, lane: Lane) -> Result<bool> {
    let (sql, now) = (run.jobs.store.reads(), run.now());
    let mut old = sql.commits_after(lane, 0, COMMITS_AT_ONCE).await?;
    // One from the far future was written by a wrong clock, and must not hold up those after it.
    let is_old = |written_at: Time| {
        written_at < now - KEEP_JOURNAL || written_at > run.jobs.clock.now() + KEEP_JOURNAL
    };
    old.truncate(old.iter().take_while(|commit| is_old(commit.written_at)).count());
    // The last one stays, since it may be the lane's head.
    let Some(last) = old.last().filter(|last| old.len() > 1 || !last.boards.is_empty()) else {
        return Ok(false);
    };

    let mut writes = Writes::default();
    let mut floors = HashMap::default();
    for commit in &old {
        for board in &commit.boards {
            writes.delete_journal_row(*board, commit.version);
            floors.insert(*board, commit.version);
        }
    }
    let existing = sql.boards_by_incarnation(Vec::from_iter(floors.keys().copied())).await?;
    for board in existing.iter().flat_map(StoredBoard::incarnations) {
        floors.get(&board).into_iter().for_each(|version| writes.put_journal_floor(board, *version));
    }
    let transaction = run.begin().await?;
    transaction.sql().trim_commits(last).await?;
    run.commit(transaction, writes).await?;
    Ok(old.len() == COMMITS_AT_ONCE)
}
