//! Makes a board's next incarnation user by user, loads the rankings that are in use, and switches to it.

use std::sync::Arc;
use std::time::Instant;

use super::{Next, Run};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Error, Result};
use crate::model::job::{Job, RebuildProgress};
use crate::store::Store;
use crate::write::Histories;

const USERS_PER_STEP: usize = 500;

pub async fn step(run: &mut Run<'_>, next: Seq, mut progress: RebuildProgress) -> Result<Next> {
    let board = run.board_with(next).await?.filter(|board| board.lineage.next == Some(next));
    let Some(board) = board else { return Ok(Next::Done) };
    let jobs = run.jobs;
    if progress.error.is_some() {
        return jobs.writer.end_rebuild(next, progress.error).await.map(|()| Next::Done);
    }
    if progress.users.is_none() {
        progress.users = Some(jobs.store.reads().count_users_roughly().await?);
        progress.last_step = USERS_PER_STEP;
    }

    let began = Instant::now();
    let reading = read_page(jobs.store.clone(), board.clone(), progress);
    let (histories, mut progress, is_last) = jobs.tasks.in_bulk(reading).await.map_err(Error::internal)??;
    let outcome = match histories.is_empty() {
        true => Ok(false),
        false => jobs.writer.rebuild_users(board.clone(), next, histories).await,
    };
    match outcome {
        Err(error) if error.code.is_outage() => return Err(error),
        Err(error) => progress.error = Some(error.message),
        Ok(_) if is_last => {
            jobs.loader.load_counterparts(&board).await?;
            return jobs.writer.end_rebuild(next, None).await.map(|()| Next::Done);
        }
        // The board's own writes get at least half of the time.
        Ok(true) => tokio::time::sleep(began.elapsed()).await,
        Ok(false) => {}
    }
    run.job = Job::Rebuild { board: next, progress };
    run.save().await
}

/// The next users' histories, the progress once they are done, and whether they are the last.
async fn read_page(
    store: Arc<Store>,
    board: Arc<Board>,
    mut progress: RebuildProgress,
) -> Result<(Histories, RebuildProgress, bool)> {
    let (sql, limit) = (store.reads(), (2 * progress.last_step).clamp(1, USERS_PER_STEP));
    let ids = sql.user_ids_after(&progress.after, limit).await?;
    let (histories, taken) =
        Histories::read(&sql, &board, &Vec::from_iter(ids.iter().map(String::as_str))).await?;
    if let Some(last) = ids[..taken].last() {
        progress.after.clone_from(last);
    }
    progress.users_done += taken as u64;
    progress.last_step = taken;
    Ok((histories, progress, taken == ids.len() && taken < limit))
}
