//! Takes snapshots of rankings, on a schedule or on request, and deletes the old ones.

use std::sync::Arc;

use super::copy::Source;
use super::{Jobs, Next, Run};
use crate::model::Seq;
use crate::model::access::caller::Caller;
use crate::model::error::{Result, error};
use crate::model::job::{Job, WindowId};
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;
use crate::store::{ScannedEntry, Snapshot, Writes};

impl Jobs {
    /// Returns once it is stored, with the time at which it was taken.
    pub async fn take_snapshot(
        self: &Arc<Self>,
        caller: &Caller,
        board: String,
        window: Option<String>,
    ) -> Result<Time> {
        let job = self.writer.request_snapshot(caller, board, window).await?;
        let Job::Snapshot { series, id, .. } = job else { unreachable!("a snapshot was asked for") };
        self.finish(job).await?;
        // If another node did the work, this one may not have heard yet.
        let _ = self.catalog.refresh_promptly().await;
        let stored = self.store.reads().snapshot_by_id(series, id).await?;
        let gone =
            || error!(NotFound, "The board changed while the snapshot was being taken, and has not kept it.");
        stored.map(|snapshot| snapshot.taken_at).ok_or_else(gone)
    }
}

pub async fn step(run: &Run<'_>, window: WindowId, series: Seq, id: Seq) -> Result<Next> {
    // The lease is held from here on, so no earlier run can still add the snapshot.
    let transaction = run.begin().await?;
    if transaction.sql().snapshot_by_id(series, id).await?.is_some() {
        return Ok(Next::Done);
    }
    let has_more = transaction.sql().delete_ranks(id).await?;
    run.commit(transaction, Writes::default()).await?;
    if has_more {
        return Ok(Next::Step);
    }

    let Some(source) = Source::open(run, &window).await? else { return Ok(Next::Done) };
    let (board, now) = (source.board.clone(), source.now);
    let Some((history, _)) = board.history(source.window).filter(|(_, kept)| kept.series == series) else {
        return Ok(Next::Done);
    };
    let slot = Slot::at(&board, source.window, now)?;
    let (places, _) = source.places(slot.period, None).await?;
    let keep = |ScannedEntry { user_id, entry, .. }, number: Option<usize>, writes: &mut Writes| {
        let place =
            number.map(|number| places[number]).filter(|place| (place.position as usize) < history.top);
        let Some((place, score)) = place.zip(entry.shown(&board, slot, now)) else { return false };
        writes.add_rank(id, user_id, place.rank(board.ties), board.decimal(score));
        true
    };
    source.copy(slot.period, false, keep).await?;
    drop(source);
    let snapshot = Snapshot { series, taken_at: now, id, period: slot.period };
    // If the window has gone meanwhile, the next step deletes the ranks.
    Ok(if run.jobs.writer.add_snapshot(run.stored.clone(), window, snapshot).await? {
        Next::Done
    } else {
        Next::Step
    })
}

pub async fn prune_step(run: &Run<'_>, series: Seq, keep: usize) -> Result<Next> {
    let transaction = run.begin().await?;
    let Some(surplus) = transaction.sql().surplus_snapshot(series, keep).await? else {
        return Ok(Next::Done);
    };
    transaction.sql().delete_snapshot(surplus).await?;
    run.commit(transaction, Writes::default()).await.map(|()| Next::Step)
}
