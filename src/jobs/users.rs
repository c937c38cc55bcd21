//! Hiding and erasing a user, whatever the length of their past.
//!
//! The write itself takes them off every ranking, and out of the totals of recent periods. These jobs
//! carry that through to older totals and, for an erasure, take them out of final rankings and delete
//! what is left of them.

use std::sync::Arc;
use std::time::Duration;

use super::{Jobs, Next, Run};
use crate::auth::REVOCATION_LAG;
use crate::catalog::KnownBoard;
use crate::model::access::caller::Caller;
use crate::model::board::lane::Lanes;
use crate::model::error::{Result, error};
use crate::model::job::Job;
use crate::model::ranking::Scope;
use crate::model::scoring::entry::Slot;
use crate::model::user::User;
use crate::model::user::status::sanction_id;
use crate::store::Writes;
use crate::write::Moderation;

const SLOTS_AT_ONCE: usize = 200;

impl Jobs {
    /// Returns once every total agrees.
    pub async fn moderate(
        self: &Arc<Self>,
        caller: &Caller,
        id: String,
        moderation: Moderation,
    ) -> Result<Arc<User>> {
        let user = self.writer.moderate(caller, id.clone(), moderation).await?;
        self.finish(Job::RecountUser { user_id: id, after: None }).await.map(|()| user)
    }

    /// Returns once nothing of them is left. False if there was no such user.
    pub async fn erase_user(self: &Arc<Self>, caller: &Caller, id: String) -> Result<bool> {
        let existed = self.writer.erase_user(caller, id.clone()).await?;
        self.finish_erasure(id).await.map(|()| existed)
    }

    pub(super) async fn finish_erasure(self: &Arc<Self>, user_id: String) -> Result<()> {
        self.finish(Job::EraseUser { user_id, after: None, lanes: None, heir: None }).await
    }
}

/// Puts some totals right, and gives the slot to go on from. `None` if there were none left.
async fn recount(run: &Run<'_>, user_id: &str, after: Option<Slot>) -> Result<Option<Slot>> {
    let sql = run.jobs.store.reads();
    let Some(stored) = sql.stored_users([user_id].into_iter()).await?.pop() else { return Ok(None) };
    let slots = sql.miscounted_slots(user_id, stored.user.hidden, after, SLOTS_AT_ONCE).await?;
    let last = slots.last().copied();
    if last.is_some() {
        run.jobs.writer.recount(user_id, slots).await?;
    }
    Ok(last)
}

pub async fn recount_step(run: &mut Run<'_>, user_id: String, after: Option<Slot>) -> Result<Next> {
    let Some(last) = recount(run, &user_id, after).await? else { return Ok(Next::Done) };
    run.job = Job::RecountUser { user_id, after: Some(last) };
    run.save().await
}

/// A copy of a ranking that began before the erasure may still be storing the user's place.
async fn outlast_copies(run: &Run<'_>, user_id: &str, lanes: Lanes) -> Result<()> {
    let sql = run.jobs.store.reads();
    for begun in [sql.begun_jobs("finalize").await?, sql.begun_jobs("snapshot").await?].concat() {
        let Some(window) = begun.job().ok().and_then(Job::into_copied_window) else { continue };
        let Some((board, _)) = run.window(&sql, &window).await? else { continue };
        // A user whose score was just removed may have left its lane.
        if lanes.contains(board.lane())
            || !sql.last_events_of(window.generation, &[user_id], 1).await?.is_empty()
        {
            run.jobs.outlast(&begun).await?;
        }
    }
    Ok(())
}

/// Until a league's ended period is final, the outcomes of the user's group rest on the user's entry.
async fn settle_leagues(run: &Run<'_>, user_id: &str) -> Result<()> {
    let (jobs, leagues) = (run.jobs, run.jobs.store.reads().leagues_of(user_id).await?);
    let unsettled = |known: &Arc<KnownBoard>| {
        known.board.league().filter(|(_, league)| leagues.contains(league))?;
        let slot = known.board.unsettled_period(jobs.clock.now())?;
        let window = Some(known.board.window(slot.window).key.clone());
        Some((known.board.id.clone(), Scope { window, at: Some(slot.period), ..Scope::default() }))
    };
    while !leagues.is_empty() {
        jobs.catalog.refresh().await?;
        let Some((board, scope)) = jobs.catalog.boards().values().find_map(unsettled) else { break };
        // By the writer's clock it may not quite have ended. That is no failure of this job.
        let finalizing = jobs.finalize(&Caller::the_node(), board, scope).await;
        finalizing.map_err(|cause| error!(Unavailable, "{cause}"))?;
    }
    Ok(())
}

/// The id must not be free before every node knows whether a ban or a hiding outlives its user.
async fn let_sanction_spread(run: &Run<'_>, user_id: &str) -> Result<()> {
    run.jobs.catalog.refresh().await?;
    if run.jobs.catalog.credentials().knows(&sanction_id(user_id)) {
        tokio::time::sleep(Duration::from_micros(REVOCATION_LAG as u64)).await;
    }
    Ok(())
}

/// `lanes` are those that the user had, until the copies in them have been waited for.
pub async fn erase_step(
    run: &mut Run<'_>,
    user_id: String,
    after: Option<Slot>,
    lanes: Option<i64>,
    heir: Option<String>,
) -> Result<Next> {
    if let Some(last) = recount(run, &user_id, after).await? {
        run.job = Job::EraseUser { user_id, after: Some(last), lanes, heir };
        return run.save().await;
    }
    if let Some(lanes) = lanes {
        settle_leagues(run, &user_id).await?;
        outlast_copies(run, &user_id, Lanes::from_stored(lanes)).await?;
        let_sanction_spread(run, &user_id).await?;
    }
    run.job =
        Job::EraseUser { user_id: user_id.clone(), after: Some(Slot::LAST), lanes: None, heir: heir.clone() };
    if let Some((_, generation)) = run.jobs.store.reads().generations_with_results(&[&user_id]).await?.pop() {
        run.jobs.writer.disown_results(&user_id, heir, generation).await?;
        return run.save().await;
    }
    let transaction = run.begin().await?;
    let more = transaction.sql().purge_user(&user_id).await?;
    if !more {
        // In one commit with the user's row, so that the job can never meet a new user of that id.
        run.delete_in(&transaction).await?;
    }
    run.commit(transaction, Writes::default()).await?;
    if more {
        return Ok(Next::Step);
    }
    run.jobs.store.wipe_log().await;
    Ok(Next::Done)
}
