//! Merging one user into another: the commit that begins it, a step on one board, and the commit that ends it.
//!
//! Meanwhile each of the two has the other's id in their status, so neither can be part of a second merge.

use std::sync::Arc;
use std::time::Duration;

use crate::catalog::Catalog;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::access::guest::guest_id;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::digest::fingerprint;
use crate::model::error::{Error, Result, error, require};
use crate::model::job::Job;
use crate::model::limits::check_id;
use crate::model::time::DAY;
use crate::model::user::status::{Merge, MergedGuest, Status};
use crate::model::user::{User, no_such_user};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Deferral, Draft, EVENTS_PER_MERGE_STEP, Needs};
use crate::write::operation::{Kind, Operation};
use crate::write::rate_limit::OTHERS_PER_MINUTE;

impl Draft<'_> {
    /// The two users, as far as they are still part of this merge. Either may have been erased.
    fn merging(&self, from: &str, into: &str) -> [Option<Arc<User>>; 2] {
        let side = |id, merge| self.find_user(id).filter(|user| user.status.merge.as_deref() == Some(&merge));
        [side(from, Merge::Into(into.into())), side(into, Merge::From(from.into()))]
    }
}

struct BeginMerge {
    from: String,
    into: String,
    /// A player asks, and has shown that `from` is theirs.
    by_player: bool,
}

impl BeginMerge {
    fn check_for_player(&self, draft: &Draft<'_>, from: &User, into: &User) -> Result<()> {
        from.status
            .is_guest
            .ok_or_else(|| error!(NotFound, "The user {:?} is no guest any more.", from.id))?;
        require!(
            !from.hidden && !into.hidden,
            Forbidden,
            "A player can't merge these users. Ask a moderator."
        );
        match into.status.last_guest.as_ref().map(|last| last.at + DAY - draft.now).filter(|wait| *wait > 0) {
            Some(wait) => Err(Error::rate_limited(
                "A player may merge one guest a day.",
                Duration::from_micros(wait as u64),
            )),
            None => Ok(()),
        }
    }

    /// Whether it has begun before, and its answer may have been lost.
    fn is_repeat(&self, draft: &Draft<'_>, into: &User) -> bool {
        let was_last_guest = |last: &MergedGuest| last.id_digest == fingerprint(&self.from);
        draft.merging(&self.from, &self.into)[1].is_some()
            || (self.by_player && into.status.last_guest.as_deref().is_some_and(was_last_guest))
    }
}

impl Operation for BeginMerge {
    /// The user who remains.
    type Output = Arc<User>;
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.changed_users.extend([&*self.from, &*self.into]);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Arc<User>> {
        let existing = draft.find_user(&self.into);
        if let Some(into) = existing.as_ref().filter(|into| self.is_repeat(draft, into)) {
            return Ok(into.clone());
        }
        let from = draft.find_user(&self.from).ok_or_else(|| no_such_user(&self.from))?;
        let into = match existing {
            Some(into) => User::clone(&into),
            None => {
                let status = Status { name_locked: from.status.name_locked, ..Status::default() };
                draft.under_sanction(User { id: self.into.clone(), status, ..User::clone(&from) })?
            }
        };
        if from.status.merge.is_some() || into.status.merge.is_some() {
            return Err(draft.defer(Deferral::UserIsBeingErased));
        }
        if self.by_player {
            self.check_for_player(draft, &from, &into)?;
        }

        draft.change_status(&from, |status| {
            status.merge = Some(Box::new(Merge::Into(self.into.clone())));
            status.is_guest = false;
        })?;
        let guest = MergedGuest { id_digest: fingerprint(&self.from), at: draft.now };
        let into = draft.change_status(&into, |status| {
            status.merge = Some(Box::new(Merge::From(self.from.clone())));
            if self.by_player {
                status.last_guest = Some(Box::new(guest));
            }
        })?;
        draft.cut_off_player(&self.from);
        draft.writes.schedule(&Job::MergeUsers {
            from: self.from.clone(),
            into: self.into.clone(),
            board: None,
        });
        Ok(into)
    }
}

struct MergeOnBoard {
    from: String,
    into: String,
    board: String,
}

impl Operation for MergeOnBoard {
    /// Whether more is left on this board.
    type Output = bool;
    const KIND: Kind = Kind::Alone;

    fn board(&self) -> Option<&str> {
        Some(&self.board)
    }

    fn weight(&self) -> usize {
        EVENTS_PER_MERGE_STEP
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        for user_id in [&self.from, &self.into] {
            needs.whole_boards.push((user_id, &self.board));
            needs.scorer(&self.board, user_id);
        }
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<bool> {
        let ([Some(from), Some(into)], Some(board)) =
            (draft.merging(&self.from, &self.into), draft.find_board(&self.board))
        else {
            return Ok(false);
        };
        draft.require_lanes(board.lane())?;
        draft.merge_step(sql, &board, &from, &into).await
    }
}

struct EndMerge {
    from: String,
    into: String,
}

impl Operation for EndMerge {
    type Output = ();
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.changed_users.extend([&*self.from, &*self.into]);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
        let [from, into] = draft.merging(&self.from, &self.into);
        if let Some(into) = &into {
            draft.change_status(into, |status| status.merge = None)?;
        }
        if let Some(from) = from {
            draft.begin_erasure(&from, into.map(|into| into.id.clone()))?;
            draft.cut_off_player(&from.id);
            draft.leave_sanction(&from, false);
        }
        Ok(())
    }
}

impl Writer {
    /// Leaves a job that carries it through. Gives the user who remains.
    pub async fn begin_merge(
        &self,
        caller: &Caller,
        from: String,
        into: String,
        from_token: Option<&str>,
    ) -> Result<Arc<User>> {
        self.auth.authorize(caller, Action::AbsorbGuest(&into)).await?;
        [&from, &into].into_iter().try_for_each(|id| check_id("The user id", id))?;
        require!(from != into, BadUserInput, "A user can't be merged into themself.");
        let by_player = !caller.rights.is_backend();
        require!(
            from_token.map_or(!by_player, |secret| guest_id(secret) == from),
            Forbidden,
            "A player merges only a guest, and shows that guest's secret as fromToken."
        );
        if by_player {
            self.rate_limits.charge(None, &into, 1, OTHERS_PER_MINUTE, self.clock.now())?;
        }
        self.submit(BeginMerge { from, into, by_player }).await
    }

    /// Says whether more is left on this board.
    pub async fn merge_on_board(&self, from: &str, into: &str, board: &str) -> Result<bool> {
        self.submit(MergeOnBoard { from: from.into(), into: into.into(), board: board.into() }).await
    }

    /// Leaves a job that erases `from`.
    pub async fn end_merge(&self, from: String, into: String) -> Result<()> {
        self.submit(EndMerge { from, into }).await
    }
}
