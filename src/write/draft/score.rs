//! One change of a score, in each window of its board.

use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::Draft;
use super::refs::Earlier;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::access::token::Role;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error};
use crate::model::ranking::row::push_entry_key;
use crate::model::ranking::{Group, RankingId};
use crate::model::scoring::change::{Change, Outcome, WindowOutcome, Write};
use crate::model::scoring::decimal::out_of_range;
use crate::model::scoring::entry::{Entry, Expiry, Slot};
use crate::model::scoring::event::Event;
use crate::model::scoring::late::{self, Placement};
use crate::model::scoring::named::NamedWrite;
use crate::model::scoring::replay::MAX_HISTORY;
use crate::model::scoring::segments::{Origin, Segments, Timeline};
use crate::model::user::User;
use crate::store::Sql;

/// A write of this transaction, with all that it has been found to mean.
#[derive(Clone, Copy)]
pub(super) struct Scoring<'a> {
    pub board: &'a Board,
    pub user: &'a User,
    pub write: &'a Write,
    pub origin: Origin<'a>,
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
        let mut attribution = self.attribution(change);
        let attempts = board.attempts().filter(|_| caller.rights.role == Some(Role::Player));
        attribution.is_attempt = attempts.is_some();
        let user = match &change.user {
            Some(patch) => self.save_user(caller, &change.user_id, patch, change.at)?,
            None => self.user(&change.user_id)?,
        };
        self.check_may_write(&user)?;
        let earlier = match &change.reference {
            Some(name) => Box::pin(self.earlier_write(sql, &board, name)).await?,
            None => None,
        };
        let mut write = change.to_write(&board, self.next_seq(), self.now)?;
        if let Some(earlier) = &earlier {
            write.at = self.time_of(change.at.or(Some(earlier.named.at)));
            earlier.pass_on(&mut attribution, change, &write);
        }
        let origin =
            Origin { seq: write.seq, at: write.at, recorded_at: self.now, attribution: &attribution };
        write.shares = self.shares(sql, &board, &user, origin).await?;
        let scoring = Scoring { board: &board, user: &user, write: &write, origin };
        let mut targets = self.find_targets(&scoring)?;

        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.is_repeated_by(&user, &write)) {
            // The first answer may never have come because its node died before it published.
            self.touch(board.incarnation());
            let outcome = self.outcome(&scoring, targets)?;
            return Ok((user, Outcome { event: Some(earlier.named.seq), ..outcome }));
        }
        board.check_not_final(write.at, self.now)?;
        if let Some(most) = board.settings.max_entries {
            Box::pin(self.check_room(sql, &board, &user.id, write.at, most)).await?;
        }
        attempts.map_or(Ok(()), |allowed| self.use_attempt(&board, &user.id, allowed))?;
        self.seat(&board, &user.id, write.at)?;
        for target in targets.iter_mut().filter(|target| target.counted) {
            for part in write.parts() {
                target.superseded |= self.count_in(sql, scoring, Slot { part, ..target.slot }).await?;
            }
        }
        self.record_write(sql, caller, change, scoring, earlier).await?;

        let has_entry = self.entry_after(&user, &targets[0]).is_some();
        let outcome = self.outcome(&scoring, targets)?;
        let score = has_entry.then(|| outcome.windows[0].score.to_units(board.decimals)).transpose()?;
        self.tentative.events.last_mut().expect("the write was just recorded").score = score;
        Ok((user, outcome))
    }

    /// Comes after the write has been counted, so that an entry which an earlier one under its ref counts in too
    /// keeps its segments, and needs no replay.
    async fn record_write(
        &mut self,
        sql: &Sql<'_>,
        caller: &Caller,
        change: &Change,
        Scoring { board, user, write, origin }: Scoring<'_>,
        earlier: Option<Earlier>,
    ) -> Result<()> {
        let position = self.tentative.events.len();
        let event = Event {
            value: Some(write.value),
            tiebreaks: write.tiebreaks.clone(),
            metadata: write.metadata.clone(),
            at: write.at,
            reference: change.reference.clone(),
            attribution: origin.attribution.clone(),
            ..self.new_event(write.seq, write.operator.into(), board, &user.id, caller.token_id())
        };
        self.record(board, event);
        let Some(name) = &change.reference else { return Ok(()) };

        let key = (board.generation(), name.clone());
        let mut so_far = self.named_write(&key).cloned();
        if let Some(earlier) = earlier {
            let voiding = Box::pin(self.take_back(sql, board, &earlier)).await?;
            self.record(
                board,
                Event { token_id: caller.token_id(), reference: Some(name.clone()), ..voiding },
            );
            self.tentative.events.swap(position, position + 1);
            so_far = Some(earlier.named.voided_by(earlier.voiding));
        }
        self.set_named_write(key, NamedWrite::new(&user.id, write, origin.attribution.clone(), so_far));
        Ok(())
    }

    fn find_targets(&mut self, Scoring { board, user, write, .. }: &Scoring) -> Result<Vec<Target>> {
        let now = self.now;
        let target = |window| {
            let slot = Slot { part: write.part(), ..Slot::at(board, window, write.at)? };
            let before = self.entry(&user.id, slot).filter(|_| slot.period >= board.oldest_kept(window, now));
            Ok(Target { slot, before, counted: slot.counts(board, write.at, now), superseded: false })
        };
        board.window_numbers().map(target).collect()
    }

    /// Puts the write in its place in one entry. Says whether a SET that happened later has superseded it.
    pub(super) async fn count_in(&mut self, sql: &Sql<'_>, scoring: Scoring<'_>, slot: Slot) -> Result<bool> {
        let Scoring { board, user, write, origin } = scoring;
        let before = self.entry(&user.id, slot);
        let mut placed = match late::place(board, slot, before.as_deref(), write, user, self.now)? {
            Placement::Certain(placed) => placed,
            uncertain => {
                let past = Box::pin(self.read_past(sql, board, &user.id, write.seq, MAX_HISTORY)).await?;
                let before = before.as_deref().expect("a first write is never late");
                let replayed = self.history(board, user, &past).with(write, slot, before)?;
                replayed.or(uncertain.into_guess()).ok_or_else(|| too_late(user))?
            }
        };
        if let (None, Some(entry)) = (before, &mut placed.entry) {
            entry.start_from_initials(board, write.operator, write.seq)?;
            if let Some(overall) = write.stage.as_ref().and_then(|_| self.entry(&user.id, slot.whole())) {
                entry.segments.clone_from(&overall.segments);
            } else if let Some(end) = slot.segments_fixed_at(board, self.now)? {
                let moves = self.moves_after(sql, &user.id, end - 1, write.seq).await?;
                let timeline = Timeline { present: &user.attributes, moves: &moves };
                entry.segments = Segments::of(board, &timeline.at_end(end, Some(origin)));
            }
        }
        self.add_expiries(Expiry::of(board, slot, &user.id, write));
        self.set_result(sql, board, user, slot, placed.entry).await?;
        Ok(placed.superseded)
    }

    fn entry_after(&mut self, user: &User, target: &Target) -> Option<Arc<Entry>> {
        if target.counted { self.entry(&user.id, target.slot) } else { target.before.clone() }
    }

    fn outcome(
        &mut self,
        Scoring { board, user, write, .. }: &Scoring,
        targets: Vec<Target>,
    ) -> Result<Outcome> {
        let previous_key = targets[0].before.as_deref().map(|entry| {
            let (ranking, mut key) =
                (RankingId { slot: targets[0].slot, group: Group::Everyone }, Vec::new());
            push_entry_key(&mut key, board, ranking.layout(board), entry);
            STANDARD_NO_PAD.encode(key)
        });
        let mut windows = Vec::with_capacity(targets.len());
        for target in targets {
            let after = self.entry_after(user, &target);
            let Target { slot, before, counted, superseded } = target;
            let shown = |entry: &Option<Arc<Entry>>| entry.as_ref()?.shown(board, slot, self.now);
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
        Ok(Outcome { incarnation: board.incarnation(), windows, event: Some(write.seq), previous_key })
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
