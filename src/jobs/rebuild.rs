//! Makes a board's next incarnation user by user, loads the rankings that are in use, and switches to it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::try_join;

use super::{Jobs, Next, Run};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::job::{Job, RebuildProgress};
use crate::write::Histories;

const USERS_PER_PAGE: usize = 500;
/// Within a step, each page is read while the one before it is stored.
const STEP: Duration = Duration::from_secs(5);
const SAVE_PROGRESS_EVERY: Duration = Duration::from_millis(200);
/// After it has held the lane, a rebuild leaves it to the board's writes for so many times as long. They cost more
/// while they count twice, so this keeps them at about half their speed.
const REST_IF_WRITTEN: f64 = 1.4;
const REST_IF_FLOODED: f64 = 2.5;

/// Some users, by id.
struct Page {
    histories: Histories,
    /// As it will be once they are stored.
    progress: RebuildProgress,
    users: usize,
    is_last: bool,
}

pub async fn step(run: &mut Run<'_>, next: Seq, progress: RebuildProgress) -> Result<Next> {
    let board = run.board_with(next).await?.filter(|board| board.lineage.next == Some(next));
    let Some(board) = board else { return Ok(Next::Done) };
    let error = match progress.error {
        Some(error) => Some(error),
        None => match replay_users(run, &board, next, progress).await {
            Ok(Next::Done) => run.jobs.loader.load_counterparts(&board).await.map(|()| None)?,
            Err(error) if !error.code.is_outage() => Some(error.message),
            unfinished => return unfinished,
        },
    };
    run.jobs.writer.end_rebuild(next, error).await.map(|()| Next::Done)
}

async fn replay_users(
    run: &mut Run<'_>,
    board: &Arc<Board>,
    next: Seq,
    mut progress: RebuildProgress,
) -> Result<Next> {
    let (jobs, began) = (run.jobs, Instant::now());
    if progress.users.is_none() {
        progress.users = Some(jobs.store.reads().count_users_roughly().await?);
    }
    let (mut page, mut saved_at) = (read_page(jobs, board, progress, USERS_PER_PAGE / 10).await?, began);
    while !page.is_last {
        // Long histories make a page short.
        let reading = read_page(jobs, board, page.progress.clone(), (2 * page.users).min(USERS_PER_PAGE));
        let (following, ()) = try_join(reading, store_page(jobs, board, next, page.histories)).await?;
        run.job = Job::Rebuild { board: next, progress: page.progress };
        if began.elapsed() > STEP {
            return run.save().await;
        }
        if saved_at.elapsed() > SAVE_PROGRESS_EVERY {
            run.save().await?;
            saved_at = Instant::now();
        }
        page = following;
    }
    store_page(jobs, board, next, page.histories).await.map(|()| Next::Done)
}

async fn read_page(
    jobs: &Jobs,
    board: &Arc<Board>,
    mut progress: RebuildProgress,
    limit: usize,
) -> Result<Page> {
    let sql = jobs.store.reads();
    let ids = sql.user_ids_after(&progress.after, limit).await?;
    let (histories, users) =
        Histories::read(&sql, board, &Vec::from_iter(ids.iter().map(String::as_str))).await?;
    if let Some(last) = ids[..users].last() {
        progress.after.clone_from(last);
    }
    progress.users_done += users as u64;
    Ok(Page { histories, progress, users, is_last: users == ids.len() && users < limit })
}

async fn store_page(jobs: &Jobs, board: &Arc<Board>, next: Seq, histories: Histories) -> Result<()> {
    if histories.is_empty() {
        return Ok(());
    }
    let began = Instant::now();
    let rest = match jobs.writer.rebuild_users(board.clone(), next, histories).await? {
        0 => return Ok(()),
        1..USERS_PER_PAGE => REST_IF_WRITTEN,
        _ => REST_IF_FLOODED,
    };
    tokio::time::sleep(began.elapsed().mul_f64(rest)).await;
    Ok(())
}
