//! Holds players' writes to their board's rules: its operators, bounds and rate.

use std::sync::Arc;

use super::scores::check_same;
use crate::catalog::{KnownBoard, named};
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::{Code, Error, Result, require};
use crate::model::scoring::change::Change;
use crate::model::time::MINUTE;
use crate::store::KEEP_RECEIPTS;
use crate::write::Writer;
use crate::write::rate_limit::{Charge, OTHERS_PER_MINUTE};

/// Gives the board, if the caller may make this change on it.
fn check_change(
    caller: &Caller,
    change: &Change,
    known: Option<Arc<KnownBoard>>,
) -> Result<Option<Arc<Board>>> {
    caller.rights.check(Action::WriteScore(named(&change.board, known.as_ref()), change))?;
    let board = known.map(|known| known.board.clone());
    if let Some((board, rules)) =
        board.as_ref().and_then(|board| Some((board, board.settings.players.as_ref()?)))
    {
        let (bounds, value) = (rules.bounds(board.decimals)?, change.value);
        let units = value.to_units(board.decimals)?;
        let nearest = units.max(*bounds.start()).min(*bounds.end());
        let (side, bound) = (if units < nearest { "least" } else { "most" }, board.decimal(nearest));
        require!(
            units == nearest,
            OutOfRange,
            "The {side} that a player may write on this board is {bound}, not {value}."
        );
    }
    Ok(board)
}

impl Writer {
    pub(super) async fn admit_player_changes(
        &self,
        caller: &Caller,
        changes: &[Change],
    ) -> Result<Vec<Charge>> {
        let mut writes = std::collections::BTreeMap::new();
        for (index, change) in changes.iter().enumerate() {
            let checked = self
                .catalog
                .with_board(&change.board, |known| std::future::ready(check_change(caller, change, known)))
                .await;
            let board = checked.map_err(|error| error.in_change(index, changes.len()))?;
            let per_minute = board.and_then(|board| Some(board.settings.players.as_ref()?.writes_per_minute));
            writes.entry((&change.board, &change.user_id)).or_insert((0, per_minute.unwrap_or(0))).0 += 1;
        }
        let mut charges = Vec::new();
        for ((board, user), (count, per_minute)) in writes {
            match self.rate_limits.charge(Some(board), user, count, per_minute, self.clock.now()) {
                Ok(charge) => charges.push(charge),
                Err(refusal) => {
                    charges.into_iter().for_each(Charge::refund);
                    return Err(refusal);
                }
            }
        }
        Ok(charges)
    }

    /// Retries have a rate of their own.
    pub(super) fn charge_retry(&self, player: &Caller, changes: usize) -> bool {
        let user_id = player.rights.user_id.as_deref().unwrap_or_default();
        self.rate_limits.charge(None, user_id, changes as u32, OTHERS_PER_MINUTE, self.clock.now()).is_ok()
    }

    /// A retry writes nothing, and its player must learn that the first try worked, whatever the bounds are now.
    pub(super) async fn admit_retry(
        &self,
        player: &Caller,
        changes: usize,
        key: Option<&(String, String)>,
        refusal: Error,
    ) -> Result<()> {
        let by_rules = matches!(refusal.code, Code::RateLimited | Code::OutOfRange);
        let Some((id, request)) = key.filter(|_| by_rules && self.charge_retry(player, changes)) else {
            return Err(refusal);
        };
        // The key must still be there when the write's turn comes, or it would be made afresh.
        let since = self.clock.now() - KEEP_RECEIPTS + MINUTE;
        let receipts = self.store.reads().receipts([id.as_str()].into_iter()).await?;
        let (_, receipt) =
            receipts.first().filter(|(_, receipt)| receipt.recorded_at >= since).ok_or(refusal)?;
        check_same(receipt, request)
    }
}
