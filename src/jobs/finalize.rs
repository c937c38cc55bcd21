//! Makes periods final: each window's in order when `finalAfter` or a league says so, and any that `finalize` names.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::copy::{ROWS_AT_ONCE, Source};
use super::{Jobs, Next, Run};
use crate::model::Seq;
use crate::model::access::caller::Caller;
use crate::model::board::Transfers;
use crate::model::board::prizes::prize_number;
use crate::model::board::record::Archive;
use crate::model::error::{Error, Result};
use crate::model::job::WindowId;
use crate::model::league::League;
use crate::model::league::settlement::Settlement;
use crate::model::limits::ANNOUNCED_PLACES;
use crate::model::ranking::result::StoredResult;
use crate::model::ranking::{Place, Scope};
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;
use crate::model::webhook::message::{Listed, TierSummary};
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
    let (record, rules) =
        (source.board.record(source.window), source.board.archived_rules(source.window, period));
    if !record.closed.contains(&period) {
        return Ok(Next::Done);
    } else if !record.archives.contains(&Archive { id: archive, rules }) {
        drop(source);
        return run.jobs.writer.close_again(window, period).await.map(|()| Next::Done);
    }
    copy_totals(run, &source, target).await?;
    let ranks = Ranks::read(&source, period).await?;
    store_outcomes(run, &source, target, &ranks.settlement).await?;
    let leaders = copy_entries(&source, target, &ranks).await?;
    let (entry_count, tiers) = (ranks.places.len() as u32, ranks.tier_summaries());
    drop(source);
    let copied =
        CopiedPeriod { job: run.stored.clone(), window, period, archive, entry_count, leaders, tiers };
    // If the window has gone meanwhile, the next step deletes the copy.
    Ok(if run.jobs.writer.make_final(copied).await? { Next::Done } else { Next::Step })
}

/// What a period's ranked entries have come to, by user id.
struct Ranks {
    places: Vec<Place>,
    league: Option<League>,
    /// Empty without a league.
    settlement: Settlement,
}

impl Ranks {
    async fn read(source: &Source<'_>, period: Time) -> Result<Self> {
        let (board, ties) = (&source.board, source.board.ties);
        let league = board.league_in(source.slot(period)).cloned();
        let league_id = league.as_ref().and(board.league()).map(|(_, id)| id);
        let (places, seats) = source.places(period, league_id).await?;
        let settling = tokio::task::spawn_blocking(move || {
            let settlement =
                league.as_ref().map(|rules| rules.settle(ties, &places, &seats)).unwrap_or_default();
            Self { places, league, settlement }
        });
        source.meanwhile(settling).await?.map_err(Error::internal)
    }

    fn tier_summaries(&self) -> Vec<TierSummary> {
        let tiers = self.league.iter().flat_map(|league| &league.tiers);
        let mut summaries = Vec::from_iter(tiers.map(|tier| TierSummary {
            name: tier.name.clone(),
            promoted: 0,
            relegated: 0,
        }));
        for (group, outcome) in &self.settlement.outcomes {
            if let Some(summary) = summaries.get_mut(usize::from(group.tier)) {
                summary.promoted += outcome.promoted.len();
                summary.relegated += outcome.relegated.len();
            }
        }
        summaries
    }
}

/// Gives the first of them, for the announcement.
async fn copy_entries(source: &Source<'_>, target: Slot, ranks: &Ranks) -> Result<Vec<Listed>> {
    let (board, window) = (&*source.board, source.window);
    let (prizes, ties, entries) = (&board.window(window).prizes, board.ties, ranks.places.len() as u32);
    let ended_at = board.end_of(window, target.period)?.unwrap_or(source.now);
    let mut leaders = BTreeMap::new();
    let keep = |ScannedEntry { user_id, part, entry }, number: Option<usize>, writes: &mut Writes| {
        let place = number.map(|number| ranks.places[number]);
        let finish = number.and_then(|number| *ranks.settlement.finishes.get(number)?);
        let result = StoredResult {
            user_id,
            slot: Slot { part, ..target },
            entry,
            generation: board.generation(),
            ended_at,
            league: finish.map(|finish| (finish.group, finish.zone)),
            rank: finish.map(|finish| finish.rank).or(place.map(|place| place.rank(ties))),
            prize: match finish {
                Some(finish) => finish.prize.map(usize::from),
                None => place.and_then(|place| prize_number(prizes, ties, place, entries)),
            },
            claimed_at: None,
            claim_key: None,
        };
        if let Some(place) = place.filter(|place| (place.position as usize) < ANNOUNCED_PLACES) {
            leaders.insert(place.position, result.listed(board.rules_of(target), place.rank(ties)));
        }
        writes.add_result(result, board.transfers == Transfers::Move);
        true
    };
    let has_parts = board.stages.is_some() || board.transfers == Transfers::Stay;
    source.copy(target.period, has_parts, keep).await?;
    Ok(leaders.into_values().collect())
}

async fn store_outcomes(
    run: &Run<'_>,
    source: &Source<'_>,
    target: Slot,
    settlement: &Settlement,
) -> Result<()> {
    for outcomes in Vec::from_iter(&settlement.outcomes).chunks(ROWS_AT_ONCE) {
        let mut writes = Writes::default();
        outcomes.iter().for_each(|(group, outcome)| writes.put_outcome(target, **group, outcome));
        source.meanwhile(run.store(writes)).await??;
    }
    Ok(())
}

async fn copy_totals(run: &Run<'_>, source: &Source<'_>, target: Slot) -> Result<()> {
    let (period, mut after) = (source.slot(target.period), None);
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
