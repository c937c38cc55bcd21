//! One change of a score, in each window of its board.

use std::sync::Arc;

use super::Draft;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error};
use crate::model::scoring::change::{Change, Outcome, WindowOutcome, Write};
use crate::model::scoring::decimal::out_of_range;
use crate::model::scoring::entry::{Entry, Expiry, Slot};
use crate::model::scoring::event::Event;
use crate::model::scoring::late::{self, Placed, Placement};
use crate::model::scoring::named::NamedWrite;
use crate::model::scoring::replay::MAX_HISTORY;
use crate::model::user::User;
use crate::store::Sql;

/// A change, with all that it has been found to mean.
struct Scoring<'a> {
    change: &'a Change,
    board: &'a Board,
    user: &'a User,
    write: &'a Write,
}

/// A window, as the write found it.
struct Target {
    slot: Slot,
    before: Option<Arc<Entry>>,
    /// False for a write that is too late for it.
    counted: bool,
    superseded: bool,
}

impl Draft<'_> {
    /// The board, if it is open to this caller.
    pub fn open_board(&mut self, caller: &Caller, id: &str) -> Result<Arc<Board>> {
        let board = self.board(id)?;
        if !caller.rights.may(Action::Administer) {
            board.check_open(self.now)?;
        }
        Ok(board)
    }

    pub async fn apply_change(
        &mut self,
        sql: &Sql<'_>,
        caller: &Caller,
        change: &Change,
    ) -> Result<(Arc<User>, Outcome)> {
        let board = self.open_board(caller, &change.board)?;
        let user = match &change.user {
            Some(patch) => self.save_user(caller, &change.user_id, patch, change.at)?,
            None => self.user(&change.user_id)?,
        };
        let key = change.reference.clone().map(|name| (board.incarnation(), name));
        let earlier = key.as_ref().and_then(|key| self.standing_write(key));
        // In the ledger, the voiding of an earlier write comes before its replacement.
        let earlier = earlier.map(|(named, owner)| (named, owner, self.next_seq()));
        let mut write = change.to_write(&board, self.next_seq(), self.now)?;
        if let Some((named, ..)) = &earlier {
            write.at = self.time_of(change.at.or(Some(named.at)));
        }
        let scoring = Scoring { change, board: &board, user: &user, write: &write };
        let mut targets = self.find_targets(&scoring)?;

        if let Some((named, ..)) =
            earlier.as_ref().filter(|(named, ..)| named.is_repeated_by(&user.id, &write))
        {
            // The first answer may never have come because its node died before it published.
            self.touch(board.incarnation());
            let outcome = self.outcome(&scoring, targets)?;
            return Ok((user, Outcome { event: Some(named.seq), ..outcome }));
        }

        for target in targets.iter_mut().filter(|target| target.counted) {
            let placed = self.place(sql, &scoring, target).await?;
            target.superseded = placed.superseded;
            self.add_expiries(Expiry::of(&board, target.slot.window, &user.id, &write));
            self.set_entry(&user, target.slot, placed.entry.map(Arc::new));
        }
        let position = self.tentative.events.len();
        self.record(Event {
            value: Some(write.value),
            tiebreaks: write.tiebreaks.clone(),
            metadata: write.metadata.clone(),
            at: write.at,
            reference: change.reference.clone(),
            ..self.new_event(write.seq, write.operator.into(), &board, &user.id, caller.token_id())
        });

        // The new write goes in first, so that an entry which both count in keeps its segments, and needs no replay.
        let mut ref_so_far = key.as_ref().and_then(|key| self.named_write(key)).cloned();
        if let Some((named, owner, id)) = earlier {
            let voiding = Box::pin(self.take_back(sql, &board, &owner, &named.write(), id)).await?;
            self.record(Event {
                token_id: caller.token_id(),
                reference: change.reference.clone(),
                ..voiding
            });
            self.tentative.events.swap(position, position + 1);
            ref_so_far = Some(named.voided_by(id));
        }
        if let Some(key) = key {
            self.set_named_write(key, NamedWrite::new(&user.id, &write, ref_so_far));
        }

        let has_entry = self.entry_after(&user, &targets[0]).is_some();
        let outcome = self.outcome(&scoring, targets)?;
        let score = has_entry.then(|| outcome.windows[0].score.to_units(board.decimals)).transpose()?;
        self.tentative.events.last_mut().expect("the write was just recorded").score = score;
        Ok((user, outcome))
    }

    fn find_targets(&mut self, Scoring { board, user, write, .. }: &Scoring) -> Result<Vec<Target>> {
        let now = self.now;
        let target = |window| {
            let slot = Slot::at(board, window, write.at)?;
            let before = self.entry(&user.id, slot).filter(|_| slot.period >= board.oldest_kept(window, now));
            Ok(Target { slot, before, counted: slot.counts(board, write.at, now), superseded: false })
        };
        board.window_numbers().map(target).collect()
    }

    /// The entry with the write in its place.
    async fn place(
        &mut self,
        sql: &Sql<'_>,
        scoring: &Scoring<'_>,
        Target { slot, before, .. }: &Target,
    ) -> Result<Placed> {
        let Scoring { change, board, user, write } = *scoring;
        let mut placed = match late::place(board, slot.window, before.as_deref(), write, user, self.now)? {
            Placement::Certain(placed) => placed,
            uncertain => {
                let events = Box::pin(self.read_events(sql, board, &user.id, MAX_HISTORY)).await?;
                let before = before.as_deref().expect("a first write is never late");
                let replayed = self.history(board, user, &events, MAX_HISTORY).with(write, *slot, before)?;
                replayed.or(uncertain.into_guess()).ok_or_else(|| too_late(user))?
            }
        };
        if let (None, Some(entry)) = (before, &mut placed.entry)
            && !board.segment_by.is_empty()
            && let Some(period) =
                board.current_period(slot.window, write.at)?.filter(|period| period.end <= self.now)
        {
            entry.segments = Box::pin(self.segments_at(sql, board, user, change, period.end)).await?;
        }
        Ok(placed)
    }

    fn entry_after(&mut self, user: &User, target: &Target) -> Option<Arc<Entry>> {
        if target.counted { self.entry(&user.id, target.slot) } else { target.before.clone() }
    }

    fn outcome(
        &mut self,
        Scoring { board, user, write, .. }: &Scoring,
        targets: Vec<Target>,
    ) -> Result<Outcome> {
        let mut windows = Vec::with_capacity(targets.len());
        for target in targets {
            let after = self.entry_after(user, &target);
            let Target { slot, before, counted, superseded } = target;
            let shown = |entry: &Option<Arc<Entry>>| entry.as_ref()?.shown(board, slot.window, self.now);
            let score = shown(&after).unwrap_or(0);
            i64::try_from(score).map_err(|_| out_of_range(board.decimal(score), board.decimals))?;
            let is_same = before.as_ref().zip(after.as_ref()).is_some_and(|(old, new)| old.same_result(new));
            windows.push(WindowOutcome {
                key: board.window(slot.window).key.clone(),
                period: slot.period,
                score: board.decimal(score),
                previous: shown(&before).map(|units| board.decimal(units)),
                changed: after.is_some() && !is_same,
                counted,
                superseded,
            });
        }
        Ok(Outcome { incarnation: board.incarnation(), windows, event: Some(write.seq) })
    }
}

fn too_late(user: &User) -> Error {
    error!(
        BadUserInput,
        "Putting this write at its time needs events of {:?} that keepEvents has dropped, or that lie before \
         their last {MAX_HISTORY}. Give it a later time, or none.",
        user.id
    )
}
