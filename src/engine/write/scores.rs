//! Writing and removing scores.

use std::sync::Arc;

use super::{Draft, Needs, Operation};
use crate::engine::auth::fingerprint;
use crate::engine::catalog::{Tracked, named};
use crate::engine::rates::Charge;
use crate::engine::reads::View;
use crate::engine::{Caller, Engine};
use crate::index::Query;
use crate::model::access::Action;
use crate::model::board::Board;
use crate::model::change::{Change, Outcome, WindowOutcome};
use crate::model::entry::{self, Entry, Expiry, Slot};
use crate::model::error::{Code, Result, require};
use crate::model::event::{Event, EventKind, Removed};
use crate::model::limits::{self, at_most, check_id};
use crate::model::ranking::{Group, RankingId};
use crate::model::score::out_of_range;
use crate::model::token::Role;
use crate::model::user::User;
use crate::store::{Receipt, Sql};

pub struct ScoreUpdate {
    pub user: Arc<User>,
    pub outcome: Outcome,
    pub replayed: bool,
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

impl Operation for ApplyScores {
    type Output = Vec<ScoreUpdate>;

    fn weight(&self) -> usize {
        self.changes.len()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.receipts.extend(self.key.iter().map(|(id, _)| id.as_str()));
        for change in &self.changes {
            needs.scores.push((&change.board, &change.user_id, change.at));
            needs.patched_users.extend(change.user.iter().map(|patch| (change.user_id.as_str(), patch)));
        }
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Self::Output> {
        if let Some((receipt, request)) =
            self.key.as_ref().and_then(|(id, request)| Some((draft.receipts.get(id)?.clone(), request)))
        {
            check_same(&receipt, request)?;
            let replay = |(change, outcome): (&Change, Outcome)| {
                // The first answer may never have come because its node died before it published.
                draft.touch(outcome.incarnation);
                let user =
                    draft.find_user(&change.user_id).unwrap_or_else(|| User::erased(&change.user_id).into());
                ScoreUpdate { user, outcome, replayed: true }
            };
            return Ok(self.changes.iter().zip(receipt.outcomes).map(replay).collect());
        }
        let count = self.changes.len();
        let apply = |(index, change)| {
            draft.apply_change(&self.caller, change).map_err(|error| error.in_change(index, count))
        };
        let updates: Vec<_> = self.changes.iter().enumerate().map(apply).collect::<Result<_>>()?;
        if let Some((id, request)) = self.key.clone() {
            let receipt =
                Receipt { request, outcomes: updates.iter().map(|update| update.outcome.clone()).collect() };
            draft.writes.put_receipt(id.clone(), &receipt, draft.now);
            draft.receipts.insert(id, receipt);
        }
        Ok(updates)
    }
}

impl Draft<'_> {
    /// The board, if it is open to this caller.
    fn open_board(&self, caller: &Caller, id: &str) -> Result<Arc<Board>> {
        let board = self.board(id)?;
        if !caller.rights.may(Action::Administer) {
            board.check_open(self.now)?;
        }
        Ok(board)
    }

    pub(super) fn apply_change(&mut self, caller: &Caller, change: &Change) -> Result<ScoreUpdate> {
        let board = self.open_board(caller, &change.board)?;
        let user = match &change.user {
            Some(patch) => self.save_user(caller, &change.user_id, patch)?,
            None => self.user(&change.user_id)?,
        };
        let now = self.now;
        let write = change.to_write(&board, self.next_seq(), now)?;
        let mut windows = Vec::with_capacity(board.windows.len());
        let mut first_score = None;
        for window in board.window_numbers() {
            let slot = Slot::at(&board, window, write.at)?;
            let counted = slot.counts(&board, write.at, now);
            let before = self.entry(&user.id, slot).filter(|_| slot.period >= board.oldest_kept(window, now));
            let mut after = before.clone();
            if counted {
                after = entry::apply(&board, window, before.as_deref(), &write, &user)?.map(Arc::new);
                self.expiries.extend(Expiry::of(&board, window, &user.id, &write));
                self.set_entry(&user, slot, after.clone());
            }
            let shown = |entry: &Option<Arc<Entry>>| entry.as_ref()?.shown(&board, window, now);
            let score = shown(&after).unwrap_or(0);
            let units =
                i64::try_from(score).map_err(|_| out_of_range(board.decimal(score), board.decimals))?;
            first_score.get_or_insert(after.is_some().then_some(units));
            windows.push(WindowOutcome {
                key: board.window(window).key.clone(),
                period: slot.period,
                score: board.decimal(score),
                previous: shown(&before).map(|units| board.decimal(units)),
                changed: after.as_ref().is_some_and(|after| after.reached == write.seq),
                counted,
            });
        }
        let event =
            self.new_event(write.seq, write.operator.into(), &board, &user.id, caller.token_id().as_ref());
        let (value, score) = (Some(write.value), first_score.flatten());
        self.record(Event {
            value,
            score,
            tiebreaks: write.tiebreaks,
            metadata: write.metadata,
            at: write.at,
            ..event
        });
        self.schedule_pruning(&board)?;
        Ok(ScoreUpdate {
            user,
            outcome: Outcome { incarnation: board.incarnation(), windows },
            replayed: false,
        })
    }
}

struct RemoveScore {
    caller: Arc<Caller>,
    board: String,
    user_id: String,
}

impl Operation for RemoveScore {
    type Output = bool;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(&self.board);
        needs.whole_users.insert(&self.user_id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<bool> {
        let board = draft.open_board(&self.caller, &self.board)?;
        draft.touch(board.incarnation());
        let Some(user) = draft.find_user(&self.user_id) else { return Ok(false) };
        let mut entries = draft.entries(&user.id);
        entries.retain(|(slot, _)| slot.board == board.incarnation());
        let Some(since) = entries.iter().map(|(_, entry)| entry.since).min() else { return Ok(false) };
        draft.schedule_pruning(&board)?;
        entries.iter().for_each(|(slot, _)| draft.set_entry(&user, *slot, None));
        draft.writes.cancel_expiries(&user.id, board.incarnation());
        let id = draft.next_seq();
        let event = draft.new_event(id, EventKind::Remove, &board, &user.id, self.caller.token_id().as_ref());
        let segmented = entries.iter().filter(|_| !board.segment_by.is_empty());
        let segments = segmented.map(|(slot, entry)| (slot.window, slot.period, entry.segments.clone()));
        draft.record(Event { removed: Some(Removed { since, segments: segments.collect() }), ..event });
        Ok(true)
    }
}

impl Engine {
    /// Applies all the changes, in order, or none.
    pub async fn apply_scores(
        &self,
        caller: &Arc<Caller>,
        changes: Vec<Change>,
        key: Option<&str>,
    ) -> Result<Vec<ScoreUpdate>> {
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
        self.require_standing(caller).await?;
        let outcome = self.queue.submit(ApplyScores { caller: caller.clone(), changes, key }).await;
        let wrote_nothing = match &outcome {
            Ok(updates) => updates[0].replayed && !charges.is_empty() && self.charge_retry(caller, count),
            Err(error) => error.code == Code::Unavailable,
        };
        if wrote_nothing {
            charges.into_iter().for_each(Charge::refund);
        }
        outcome
    }

    pub async fn remove_score(&self, caller: &Arc<Caller>, board: String, user_id: String) -> Result<bool> {
        self.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        check_id("The user id", &user_id)?;
        self.queue.submit(RemoveScore { caller: caller.clone(), board, user_id }).await
    }

    /// The user's rank in one window of a write, as it stands now. `None` if they hold none, or if the
    /// ranking can't be read, by this caller or just now.
    pub async fn rank_after(
        self: &Arc<Self>,
        caller: &Caller,
        update: &ScoreUpdate,
        window: usize,
    ) -> Option<u32> {
        let Outcome { incarnation, windows } = &update.outcome;
        if update.user.hidden {
            return None;
        }
        if self.catalog.incarnation(*incarnation).is_none() {
            self.refresh_promptly().await.ok()?;
        }
        let ranking = RankingId {
            slot: Slot { board: *incarnation, window: window as u8, period: windows[window].period },
            group: Group::Everyone,
        };
        let attempt = |tracked: Option<Arc<Tracked>>| async {
            let readable = |tracked: &Arc<Tracked>| {
                let board = &*tracked.board;
                board.incarnation() == *incarnation
                    && ranking.slot.period >= board.oldest_kept(ranking.slot.window, self.now())
                    && caller.rights.may(Action::ReadRanking(board.into(), None))
            };
            let Some(tracked) = tracked.filter(readable) else { return Ok(None) };
            let view = View::new(tracked, ranking.clone(), None, self.now());
            let read = view.read(vec![Query::Around { member: update.user.id.clone(), radius: 0 }], false);
            let (_, found) = self.read_index(&view, &read, true).await?;
            Ok((!found[0].rows.is_empty()).then(|| found[0].place.rank(view.layout.ties)))
        };
        self.with_board(&self.catalog.incarnation(*incarnation)?.board.id, attempt).await.ok()?
    }
}
