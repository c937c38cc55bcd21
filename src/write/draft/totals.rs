//! Segments' totals. They can't be refused, so a draft only notes how they move, and sums that up last.

use foldhash::HashMap;

use super::Draft;
use crate::model::board::Transfers;
use crate::model::error::Result;
use crate::model::ranking::row::total_row;
use crate::model::ranking::total::Total;
use crate::model::ranking::{Group, Measure, Member, RankingId};
use crate::model::scoring::entry::{Entry, Slot};
use crate::store::{Sql, TotalId};

/// A total, and what is added to it.
pub type TotalDelta = (TotalId, Total);

impl Draft<'_> {
    pub(super) fn move_totals(&mut self, slot: Slot, before: Option<&Entry>, after: Option<&Entry>) {
        let board = &*self.boards[&slot.board].board;
        if board.segment_by.is_empty()
            || board.window(slot.window).half_life().is_some()
            || slot.period < board.oldest_kept(slot.window, self.now)
        {
            return;
        }
        let mut deltas: HashMap<&(u8, String), (i128, i64)> = HashMap::default();
        for (sign, entry) in [(-1, before), (1, after)] {
            let Some(entry) = entry else { continue };
            for segment in entry.totalled_in(board, slot) {
                let (sum, members) = deltas.entry(segment).or_default();
                *sum += i128::from(sign) * entry.shown(board, slot, self.now).unwrap_or(0);
                *members += sign;
            }
        }
        let result_time = after.map(|entry| board.order_time(entry.reached, entry.achieved_at));
        let slot = if board.transfers == Transfers::Stay { slot.whole() } else { slot };
        let mut deltas = Vec::from_iter(deltas.into_iter().filter(|(_, delta)| *delta != (0, 0)));
        deltas.sort_unstable();
        for ((attribute, value), (sum, members)) in deltas {
            // A member's result counts from its own time. Joining or leaving with one happens now.
            let time = result_time.filter(|_| before.is_none() || members == 0).unwrap_or(self.now);
            let id = TotalId { slot, attribute: *attribute, value: value.clone() };
            let reached = (time, self.next_seq());
            self.tentative.totals.push((id, Total { sum, members, reached }));
        }
    }

    /// Gives the rows that change in the rankings of segments.
    pub(super) async fn store_totals(&mut self, sql: &Sql<'_>) -> Result<Vec<(RankingId, Member)>> {
        let mut totals: HashMap<&TotalId, Option<Total>> =
            self.totals.iter().map(|(id, _)| (id, None)).collect();
        let mut stored = sql.totals(Vec::from_iter(totals.keys().copied()).into_iter()).await?;
        totals.iter_mut().for_each(|(id, total)| *total = stored.remove(id));
        for (id, delta) in &self.totals {
            let total = totals.entry(id).or_default();
            *total = Total::after(total.take(), delta);
        }
        let mut rows = Vec::new();
        for (id, total) in totals {
            self.writes.set_total(id, total.as_ref());
            for measure in Measure::ALL {
                let ranking =
                    RankingId { slot: id.slot, group: Group::Totals { attribute: id.attribute, measure } };
                let layout = ranking.layout(&self.boards[&id.slot.board].board);
                let row = total.as_ref().map(|total| total_row(layout, measure, &id.value, total));
                rows.push((ranking, (id.value.clone(), row)));
            }
        }
        Ok(rows)
    }
}
