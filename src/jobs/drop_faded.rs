//! Deletes the entries of a trending window that have long faded to nothing.

use super::{Next, Run};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::scoring::decay;
use crate::model::scoring::entry::Slot;
use crate::model::time::MINUTE;

const PAGE: usize = 500;
/// An entry takes over twenty half-lives to become negligible, so most of those that a round reads stay.
const HALF_LIVES_BETWEEN_ROUNDS: i64 = 10;

pub async fn step(run: &mut Run<'_>, incarnation: Seq, window: u8, after: Option<String>) -> Result<Next> {
    let Some(half_life) = run.board(incarnation).await?.and_then(|board| board.window(window).half_life())
    else {
        return Ok(Next::Done);
    };
    let (slot, now) = (Slot::new(incarnation, window, 0), run.now());
    let page = run.jobs.store.reads().entries_after(slot, &after.unwrap_or_default(), PAGE).await?;
    let after = page.get(PAGE - 1).map(|(user_id, ..)| user_id.clone());

    let faded = page.into_iter().filter(|(.., entry)| decay::is_negligible(entry.score, now, half_life));
    let user_ids: Vec<_> = faded.map(|(user_id, ..)| user_id).collect();
    if !user_ids.is_empty() {
        run.jobs.writer.drop_faded(slot, user_ids, now).await?;
    }
    let is_last_page = after.is_none();
    run.job = Job::DropFaded { board: incarnation, window, after };
    if is_last_page {
        Ok(Next::RunAt(now + (HALF_LIVES_BETWEEN_ROUNDS * half_life).max(MINUTE)))
    } else {
        run.save().await
    }
}
