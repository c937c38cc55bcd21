//! Adding, saving and erasing users.

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::access::token::Role;
use crate::model::board::SortOrder;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::error::{Result, error, require};
use crate::model::job::Job;
use crate::model::limits::check_id;
use crate::model::scoring::change::{Change, Operator};
use crate::model::scoring::decimal::Decimal;
use crate::model::scoring::entry::Slot;
use crate::model::time::Time;
use crate::model::user::name;
use crate::model::user::{Existence, User, UserPatch, no_such_user};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};
use crate::write::rate_limit::OTHERS_PER_MINUTE;

impl Draft<'_> {
    fn require_user_is(&self, expected: Existence, id: &str) -> Result<()> {
        match (expected, self.find_user(id)) {
            (Existence::New, Some(_)) => {
                Err(error!(AlreadyExists, "There is already a user {id:?}. Change them with saveUser."))
            }
            (Existence::Existing, None) => Err(no_such_user(id)),
            _ => Ok(()),
        }
    }

    /// `at` is the time of the write that brings the patch, if it has one.
    pub fn save_user(
        &mut self,
        caller: &Caller,
        id: &str,
        patch: &UserPatch,
        at: Option<Time>,
    ) -> Result<Arc<User>> {
        let (before, mut patch) = (self.find_user(id), self.present_part(id, patch, at));
        let is_player = caller.rights.role == Some(Role::Player);
        if is_player && before.as_ref().is_some_and(|user| user.status.name_locked) {
            // A game sends the name that it knows with each score, and those have to go on counting.
            patch.to_mut().name = None;
        }
        let saved = match &before {
            None if caller.rights.is_guest => return Err(no_such_user(id)),
            None => self.under_sanction(patch.create(id)?)?,
            Some(before) => patch.apply((**before).clone())?,
        };
        if is_player {
            self.check_may_write(&saved)?;
            self.profile_rules.check(&patch, before.as_deref(), &saved)?;
        }
        self.note_attributes(before.as_deref(), &saved, &patch, at);
        if let Some(before) = before {
            if saved == *before {
                return Ok(before);
            }
            caller.rights.check(Action::AlterUser)?;
        }
        let saved = Arc::new(saved);
        self.set_user(saved.clone()).map(|()| saved)
    }

    /// Removes a user. A job deletes their rows, and gives their final results to the heir.
    pub(super) fn begin_erasure(&mut self, user: &User, heir: Option<String>) -> Result<()> {
        self.erase_user(user)?;
        let after = (!self.has_unread_totals(&user.id)).then_some(Slot::LAST);
        let lanes = Some(self.lanes_of_user(&user.id).stored());
        self.writes.schedule(&Job::EraseUser { user_id: user.id.clone(), after, lanes, heir });
        Ok(())
    }
}

struct AddUser {
    caller: Arc<Caller>,
    /// An increment of 0 that creates the user.
    change: Change,
    unique_name: Option<String>,
}

impl Operation for AddUser {
    type Output = Arc<User>;
    const KIND: Kind = Kind::Shared;

    fn board(&self) -> Option<&str> {
        Some(&self.change.board)
    }

    /// Those who ask for a name that nobody has take turns in the catalog's lane, whatever their boards.
    fn lanes(&self, catalog: &Catalog) -> Lanes {
        let own = catalog.lanes_of(self.board());
        if self.unique_name.is_some() { own | Lane::CATALOG } else { own }
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.change(&self.change);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Arc<User>> {
        let Change { board, user_id, .. } = &self.change;
        require!(
            draft.board(board)?.order == SortOrder::HighestFirst,
            BadUserInput,
            "On the board {board:?} the lowest score leads, so a user at 0 would be first. \
             Use saveUser, or pass options.user with their first score."
        );
        require!(
            draft.board(board)?.stages.is_none(),
            BadUserInput,
            "The board {board:?} has stages, and a user joins it with their first score in one. Use saveUser, or \
             pass options.user with that score."
        );
        draft.require_user_is(Existence::New, user_id)?;
        if let Some(name) = &self.unique_name {
            let taken = draft.name_is_taken(sql, name).await?;
            require!(
                !taken,
                AlreadyExists,
                "There is already a user named {name:?}. Give an id to add another."
            );
        }
        draft.apply_change(sql, &self.caller, &self.change).await.map(|(user, _)| user)
    }
}

struct SaveUser {
    caller: Arc<Caller>,
    id: String,
    patch: UserPatch,
    only: Option<Existence>,
}

impl Operation for SaveUser {
    type Output = Arc<User>;
    const KIND: Kind = Kind::Shared;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.changed_users.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Arc<User>> {
        self.only.map_or(Ok(()), |expected| draft.require_user_is(expected, &self.id))?;
        let user = draft.save_user(&self.caller, &self.id, &self.patch, None)?;
        require!(
            self.patch.name.as_ref().is_none_or(|name| *name == user.name),
            Forbidden,
            "The name is locked, so a player can't change it."
        );
        // Even if nothing changes: this may be the retry of an edit that the index has yet to get.
        draft.set_user(user.clone()).map(|()| user)
    }
}

struct EraseUser {
    id: String,
    is_own_wish: bool,
}

impl Operation for EraseUser {
    /// Whether there was such a user.
    type Output = bool;
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.changed_users.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<bool> {
        let Some(user) = draft.find_user(&self.id) else { return Ok(false) };
        draft.begin_erasure(&user, None)?;
        draft.cut_off_player(&user.id);
        draft.leave_sanction(&user, self.is_own_wish);
        Ok(true)
    }
}

impl Writer {
    pub async fn add_user(
        &self,
        caller: &Arc<Caller>,
        name: String,
        id: Option<String>,
        board: String,
    ) -> Result<Arc<User>> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        name::check(&name)?;
        let unique_name = id.is_none().then(|| name.clone());
        let change = Change {
            board,
            user_id: id.unwrap_or_else(|| format!("{:020x}", rand::random::<u128>() >> 48)),
            operator: Operator::Increment,
            value: Decimal::ZERO,
            user: Some(UserPatch { name: Some(name), ..UserPatch::default() }),
            tiebreaks: None,
            metadata: None,
            at: None,
            reference: None,
            segments: None,
            stage: None,
        };
        change.check()?;
        self.submit(AddUser { caller: caller.clone(), change, unique_name }).await
    }

    pub async fn save_user(
        &self,
        caller: &Arc<Caller>,
        id: String,
        patch: UserPatch,
        only: Option<Existence>,
    ) -> Result<Arc<User>> {
        self.auth.authorize(caller, Action::SaveUser(&id, &patch)).await?;
        check_id("The user id", &id)?;
        patch.check()?;
        if caller.rights.role == Some(Role::Player) {
            self.rate_limits.charge(None, &id, 1, OTHERS_PER_MINUTE, self.clock.now())?;
        }
        self.submit(SaveUser { caller: caller.clone(), id, patch, only }).await
    }

    /// Leaves a job that deletes their rows. False if there is no such user.
    pub async fn erase_user(&self, caller: &Caller, id: String) -> Result<bool> {
        self.auth.authorize(caller, Action::EraseUser(&id)).await?;
        check_id("The user id", &id)?;
        self.submit(EraseUser { id, is_own_wish: !caller.rights.is_backend() }).await
    }
}
