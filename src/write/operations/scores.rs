//! Writing and removing scores.

use std::sync::Arc;

use crate::catalog::{Catalog, named};
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::access::token::Role;
use crate::model::board::lane::Lanes;
use crate::model::digest::fingerprint;
use crate::model::error::{Code, Error, Result, require};
use crate::model::limits::{self, at_most, check_id};
use crate::model::scoring::change::{Change, Outcome};
use crate::model::scoring::event::{Event, EventKind, Removed};
use crate::model::user::User;
use crate::store::{KEEP_RECEIPTS, Receipt, Sql};
use crate::sync::Published;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};
use crate::write::rate_limit::Charge;

pub struct ScoreUpdate {
    pub board: String,
    pub stage: Option<String>,
    pub user: Arc<User>,
    pub outcome: Outcome,
    pub replayed: bool,
}

impl ScoreUpdate {
    fn new(change: &Change, user: Arc<User>, outcome: Outcome, replayed: bool) -> Self {
        Self { board: change.board.clone(), stage: change.stage.clone(), user, outcome, replayed }
    }
}

struct ApplyScores {
    caller: Arc<Caller>,
    changes: Vec<Change>,
    /// The digests of the idempotency key and of the changes.
    key: Option<(String, String)>,
}

pub(super) fn check_same(receipt: &Receipt, request: &str) -> Result<()> {
    require!(
        receipt.request == request,
        IdempotencyConflict,
        "This idempotency key was used for a different write in the last seven days. Use a new key."
    );
    Ok(())
}

impl Draft<'_> {
    /// The receipt of an earlier write with these digests of its key and its request, if that is still remembered.
    pub(super) fn recall(&self, key: Option<&(String, String)>) -> Result<Option<Receipt>> {
        let Some((id, request)) = key else { return Ok(None) };
        let receipt = self.receipts.get(id).filter(|receipt| receipt.recorded_at >= self.now - KEEP_RECEIPTS);
        receipt.map(|receipt| check_same(receipt, request).map(|()| receipt.clone())).transpose()
    }

    pub(super) fn remember(&mut self, (id, request): (String, String), outcomes: Vec<Outcome>) {
        let receipt = Receipt { request, outcomes, recorded_at: self.now };
        if self.receipts.contains_key(&id) {
            self.writes.delete_receipt(&id);
        }
        self.writes.add_receipt(id.clone(), &receipt);
        self.receipts.insert(id, receipt);
    }
}

impl Operation for ApplyScores {
    type Output = Vec<ScoreUpdate>;
    const KIND: Kind = Kind::Scores;

    fn board(&self) -> Option<&str> {
        Some(&self.changes[0].board)
    }

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        catalog.lanes_of(self.changes.iter().map(|change| change.board.as_str()))
    }

    fn weight(&self) -> usize {
        self.changes.len()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.receipts.extend(self.key.iter().map(|(id, _)| id.as_str()));
        self.changes.iter().for_each(|change| needs.change(change));
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Self::Output> {
        draft.require_lanes(self.all_lanes(draft))?;
        if let Some(receipt) = draft.recall(self.key.as_ref())? {
            let replay = |(change, outcome): (&Change, Outcome)| {
                // The first answer may never have come because its node died before it published.
                if let Some(board) = draft.find_board(&change.board) {
                    draft.touch(board.incarnation());
                }
                let user =
                    draft.find_user(&change.user_id).unwrap_or_else(|| User::erased(&change.user_id).into());
                ScoreUpdate::new(change, user, outcome, true)
            };
            return Ok(self.changes.iter().zip(receipt.outcomes).map(replay).collect());
        }
        let count = self.changes.len();
        let mut updates = Vec::with_capacity(count);
        for (index, change) in self.changes.iter().enumerate() {
            let applied = draft.apply_change(sql, &self.caller, change).await;
            // If the clock refuses a retry, a first try that is still on its way must not get through either.
            let is_too_late = |error: &Error| matches!(error.code, Code::PeriodFinal | Code::BoardClosed);
            if self.key.is_some() && applied.as_ref().is_err_and(is_too_late) {
                draft.commit_regardless();
            }
            let (user, outcome) = applied.map_err(|error| error.in_change(index, count))?;
            updates.push(ScoreUpdate::new(change, user, outcome, false));
        }
        if let Some(key) = self.key.clone() {
            draft.remember(key, updates.iter().map(|update| update.outcome.clone()).collect());
        }
        Ok(updates)
    }
}

impl ApplyScores {
    /// Those of its boards, and of the users whom it changes. Asking for all at once saves tries.
    fn all_lanes(&self, draft: &Draft) -> Lanes {
        let mut lanes = Lanes::NONE;
        for Change { board, user_id, user: patch, .. } in &self.changes {
            lanes |= draft.find_board(board).map_or(Lanes::NONE, |board| board.lane().into());
            if patch.as_ref().zip(draft.find_user(user_id)).is_some_and(|(patch, user)| patch.changes(&user))
            {
                lanes |= draft.lanes_of_user(user_id);
            }
        }
        lanes
    }
}

struct RemoveScore {
    caller: Arc<Caller>,
    board: String,
    user_id: String,
}

impl Operation for RemoveScore {
    type Output = bool;
    const KIND: Kind = Kind::Shared;

    fn board(&self) -> Option<&str> {
        Some(&self.board)
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.whole_boards.push((&self.user_id, &self.board));
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<bool> {
        let board = draft.open_board(&self.caller, &self.board)?;
        draft.touch(board.incarnation());
        let Some(user) = draft.find_user(&self.user_id) else { return Ok(false) };
        let mut entries = draft.entries_on(&user.id, &board);
        entries.retain(|slot, _| !board.is_frozen(*slot, draft.now));
        let Some(since) = entries.values().map(|entry| entry.since).min() else { return Ok(false) };
        let mut segments = Vec::new();
        for (slot, entry) in entries {
            draft.set_entry(&user, slot, None);
            if slot.part.is_whole() && slot.segments_fixed_at(&board, draft.now)?.is_some() {
                segments.push((slot.window, slot.period, entry.segments));
            }
        }
        draft.writes.cancel_expiries(&user.id, board.incarnation());
        let id = draft.next_seq();
        let event = draft.new_event(id, EventKind::Remove, &board, &user.id, self.caller.token_id());
        draft.record(&board, Event { removed: Some(Removed { since, segments }), ..event });
        Ok(true)
    }
}

impl Writer {
    /// Applies all the changes, in order, or none. If it gives a `Published`, await that before answering.
    pub async fn apply_scores(
        &self,
        caller: &Arc<Caller>,
        changes: Vec<Change>,
        key: Option<&str>,
    ) -> Result<(Vec<ScoreUpdate>, Option<Published>)> {
        let count = changes.len();
        at_most("The number of changes", count, limits::LIST)?;
        require!(count > 0, BadUserInput, "There are no changes to apply.");
        key.map_or(Ok(()), |key| check_id("The idempotency key", key))?;
        for (index, change) in changes.iter().enumerate() {
            change.check().map_err(|error| error.in_change(index, count))?;
        }
        let key = key.map(|key| {
            (
                fingerprint(&(&caller.rights.user_id, key)),
                fingerprint(&Vec::from_iter(changes.iter().map(Change::in_one_spelling))),
            )
        });
        let mut charges = Vec::new();
        if caller.rights.role == Some(Role::Player) {
            charges = match Box::pin(self.admit_player_changes(caller, &changes)).await {
                Ok(charges) => charges,
                Err(refusal) => Box::pin(self.admit_retry(caller, count, key.as_ref(), refusal))
                    .await
                    .map(|()| Vec::new())?,
            };
        } else {
            // No other role's right to write depends on the board's settings.
            changes.iter().try_for_each(|change| {
                caller.rights.check(Action::WriteScore(named(&change.board, None), change))
            })?;
        }
        self.auth.require_standing(caller).await?;
        let outcome = self.commit(ApplyScores { caller: caller.clone(), changes, key }).await;
        let wrote_nothing = match &outcome {
            Ok((updates, _)) => {
                updates[0].replayed && !charges.is_empty() && self.charge_retry(caller, count)
            }
            Err(error) => error.code == Code::Unavailable,
        };
        if wrote_nothing {
            charges.into_iter().for_each(Charge::refund);
        }
        outcome
    }

    pub async fn remove_score(&self, caller: &Arc<Caller>, board: String, user_id: String) -> Result<bool> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        check_id("The user id", &user_id)?;
        self.submit(RemoveScore { caller: caller.clone(), board, user_id }).await
    }
}
