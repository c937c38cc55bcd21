//! Holds players' writes to their board's rules: its operators, bounds and rate.
//! Also holds their avatars to the operator's hosts.

use std::sync::Arc;

use super::Draft;
use super::gather::KEEP_RECEIPTS;
use super::scores::check_same;
use crate::engine::catalog::{Tracked, named};
use crate::engine::rates::{Charge, OTHERS_PER_MINUTE};
use crate::engine::{Caller, Engine};
use crate::model::access::Action;
use crate::model::avatar::check_player_avatar;
use crate::model::board::Board;
use crate::model::change::Change;
use crate::model::error::{Code, Error, Result, require};
use crate::model::time::MINUTE;
use crate::model::token::Role;
use crate::model::user::User;

/// Gives the board, if the caller may make this change on it.
fn check_change(
    caller: &Caller,
    change: &Change,
    tracked: Option<Arc<Tracked>>,
) -> Result<Option<Arc<Board>>> {
    caller.rights.check(Action::WriteScore(named(&change.board, tracked.as_ref()), change))?;
    let board = tracked.map(|tracked| tracked.board.clone());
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

impl Draft<'_> {
    /// For a user who is about to be saved.
    pub(super) fn check_avatar(&self, caller: &Caller, user: &User) -> Result<()> {
        if caller.rights.role != Some(Role::Player) {
            return Ok(());
        }
        let before = self.find_user(&user.id);
        let old = before.as_ref().and_then(|before| before.metadata.as_deref());
        check_player_avatar(&self.engine.avatar_hosts, old, user.metadata.as_deref())
    }
}

impl Engine {
    pub(super) async fn admit_player_changes(
        &self,
        caller: &Caller,
        changes: &[Change],
    ) -> Result<Vec<Charge>> {
        let mut writes = std::collections::BTreeMap::new();
        for (index, change) in changes.iter().enumerate() {
            let checked = self
                .with_board(&change.board, |tracked| {
                    std::future::ready(check_change(caller, change, tracked))
                })
                .await;
            let board = checked.map_err(|error| error.in_change(index, changes.len()))?;
            let per_minute = board.and_then(|board| Some(board.settings.players.as_ref()?.writes_per_minute));
            writes.entry((&change.board, &change.user_id)).or_insert((0, per_minute.unwrap_or(0))).0 += 1;
        }
        let mut charges = Vec::new();
        for ((board, user), (count, per_minute)) in writes {
            match self.rates.charge(Some(board), user, count, per_minute, self.now()) {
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
        self.rates.charge(None, user_id, changes as u32, OTHERS_PER_MINUTE, self.now()).is_ok()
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
        let since = self.now() - KEEP_RECEIPTS + MINUTE;
        let receipts = self.store.reads().receipts([id.as_str()].into_iter(), since).await?;
        check_same(&receipts.first().ok_or(refusal)?.1, request)
    }
}
