//! Makes periods final: each window's in order when `finalAfter` says so, and any that `finalize` names.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::copy::{ROWS_AT_ONCE, Source, Standing};
use super::{Jobs, Next, Run};
use crate::model::Seq;
use crate::model::access::caller::Caller;
use crate::model::board::Transfers;
use crate::model::board::prizes::prize_number;
use crate::model::error::Result;
use crate::model::job::WindowId;
use crate::model::limits::ANNOUNCED_PLACES;
use crate::model::ranking::Scope;
use crate::model::ranking::result::StoredResult;
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;
use crate::model::webhook::message::Listed;
use crate::store::{ScannedEntry, TotalId, Writes};
use crate::write::CopiedPeriod;

impl Jobs {
    /// Returns once the period is final. False if it was, or if another request or the clock had begun that.
    pub async fn finalize(self: &Arc<Self>, caller: &Caller, board: String, scope: Scope) -> Result<bool> {
        let Some((job, is_first)) = self.writer.close_period(caller, board, scope).await? else {
            return Ok(false);
        };
        self.finish(job).await?;
        // If another node did the work, this one may not have heard yet.
        let _ = self.catalog.refresh_promptly().await;
        Ok(is_first)
    }
}

pub async fn step(run: &Run<'_>, window: WindowId, period: Time, archive: Seq) -> Result<Next> {
    let target = Slot::new(archive, 0, period);
    // The lease is held from here on, so no earlier run can still make the period final.
    let transaction = run.begin().await?;
    let found = run.window(&transaction.sql(), &window).await?;
    if found.is_some_and(|(board, _)| board.holds_final(target)) {
        return Ok(Next::Done);
    }
    let has_more = transaction.sql().delete_copy(target).await?;
    run.commit(transaction, Writes::default()).await?;
    if has_more {
        return Ok(Next::Step);
    }

    let Some(source) = Source::open(run, &window).await? else { return Ok(Next::Done) };
    let rules = source.board.archived_rules(source.window);
    if !source.board.record(source.window).closed.contains(&period) {
        return Ok(Next::Done);
    } else if source.board.archive(archive).is_none_or(|archive| archive.settings.structure != rules) {
        drop(source);
        return run.jobs.writer.close_again(window, period).await.map(|()| Next::Done);
    }
    copy_totals(run, &source, target).await?;
    let (entry_count, leaders) = copy_entries(&source, target).await?;
    drop(source);
    let copied = CopiedPeriod { job: run.stored.clone(), window, period, archive, entry_count, leaders };
    // If the window has gone meanwhile, the next step deletes the copy.
    Ok(if run.jobs.writer.make_final(copied).await? { Next::Done } else { Next::Step })
}

/// Gives the number of ranked entries, and the first of them.
async fn copy_entries(source: &Source<'_>, target: Slot) -> Result<(u32, Vec<Listed>)> {
    let (board, window) = (&*source.board, source.window);
    let (prizes, archive) = (&board.window(window).prizes, board.rules_of(target));
    let (generation, ended_at) =
        (board.generation(), board.end_of(window, target.period)?.unwrap_or(source.now));
    let mut leaders = BTreeMap::new();
    let keep = |ScannedEntry { user_id, part, entry }, standing: Option<Standing>, writes: &mut Writes| {
        let rank = standing.map(|standing| standing.place.rank(board.ties));
        let prize =
            standing.and_then(|Standing { place, entries }| prize_number(prizes, board.ties, place, entries));
        if let Some(Standing { place, .. }) =
            standing.filter(|own| (own.place.position as usize) < ANNOUNCED_PLACES)
        {
            let score = archive.decimal(entry.shown(archive, target, ended_at).unwrap_or(0));
            let value = prize.map(|number| prizes[number].value.as_str());
            leaders.insert(place.position, Listed::new(place.rank(board.ties), &user_id, score, value));
        }
        let slot = Slot { part, ..target };
        let result = StoredResult {
            user_id,
            slot,
            entry,
            generation,
            ended_at,
            rank,
            prize,
            claimed_at: None,
            claim_key: None,
        };
        writes.add_result(result, board.transfers == Transfers::Move);
        true
    };
    let has_parts = board.stages.is_some() || board.transfers == Transfers::Stay;
    let count = source.copy(target.period, has_parts, keep).await?;
    Ok((count, leaders.into_values().collect()))
}

async fn copy_totals(run: &Run<'_>, source: &Source<'_>, target: Slot) -> Result<()> {
    let (period, mut after) = (Slot::new(source.board.incarnation(), source.window, target.period), None);
    while !source.board.segment_by.is_empty() {
        let mut totals = source.snapshot.sql().totals_of_period(period, after.as_ref(), ROWS_AT_ONCE).await?;
        let mut writes = Writes::default();
        for (id, total) in &totals {
            writes.set_total(
                &TotalId { slot: Slot { part: id.slot.part, ..target }, ..id.clone() },
                Some(total),
            );
        }
        let Some((last, _)) = totals.pop() else { break };
        after = Some(last);
        source.meanwhile(run.store(writes)).await??;
    }
    Ok(())
}
