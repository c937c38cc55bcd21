//! Hiding and banning users, and making that outlast their erasure.

use std::sync::Arc;

use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::access::token::{Credential, NEVER, forget_after};
use crate::model::board::lane::Lane;
use crate::model::error::{Result, require};
use crate::model::job::Job;
use crate::model::limits::check_id;
use crate::model::user::User;
use crate::model::user::status::{Sanction, is_banned, sanction_id};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

/// `false` undoes it.
#[derive(Clone, Copy)]
pub enum Moderation {
    Hide(bool),
    Ban(bool),
}

impl Draft<'_> {
    /// A new user, as whatever an erased one of their id has left makes them.
    pub(super) fn under_sanction(&self, user: User) -> Result<User> {
        match self.catalog.credentials().sanction(&user.id) {
            Some(Sanction::Banned) => Err(is_banned(&user.id)),
            Some(Sanction::Hidden) => Ok(User { hidden: true, ..user }),
            None => Ok(user),
        }
    }

    /// For a user who is being erased. A backend that erases a hidden user frees their id; a player can't.
    pub(super) fn leave_sanction(&mut self, user: &User, is_own_wish: bool) {
        let hiding = (user.hidden && is_own_wish).then_some(Sanction::Hidden);
        match user.status.banned.then_some(Sanction::Banned).or(hiding) {
            Some(sanction) => {
                self.put_credential(sanction_id(&user.id), Credential::Sanction(sanction), NEVER)
            }
            None => drop(self.lift_sanction(&user.id)),
        }
    }

    /// Says whether there was one.
    fn lift_sanction(&mut self, user_id: &str) -> bool {
        let exists = self.catalog.credentials().sanction(user_id).is_some();
        if exists {
            self.put_credential(sanction_id(user_id), Credential::Revoked, forget_after(Some(self.now)));
        }
        exists
    }
}

struct Moderate {
    id: String,
    moderation: Moderation,
}

impl Operation for Moderate {
    type Output = Arc<User>;
    const KIND: Kind = Kind::Shared;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.changed_users.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Arc<User>> {
        let (Moderation::Hide(imposes) | Moderation::Ban(imposes)) = self.moderation;
        if !imposes && draft.find_user(&self.id).is_none() {
            draft.require_lanes(Lane::CATALOG)?;
            if draft.lift_sanction(&self.id) {
                return Ok(User::erased(&self.id).into());
            }
        }
        let mut user = User::clone(&*draft.user(&self.id)?);
        match self.moderation {
            Moderation::Hide(hidden) => user.hidden = hidden,
            Moderation::Ban(banned) if banned == user.status.banned => {}
            Moderation::Ban(banned) => (user.hidden, user.status.banned) = (banned, banned),
        }
        require!(
            user.hidden || !user.status.banned,
            BadUserInput,
            "The user is banned, and so stays hidden. Lift the ban with banUser(banned: false)."
        );
        let user = Arc::new(user);
        // Even if nothing changes: this may be the retry of an edit that the index has yet to get.
        draft.set_user(user.clone())?;
        if draft.has_unread_totals(&self.id) {
            draft.writes.schedule(&Job::RecountUser { user_id: self.id.clone(), after: None });
        }
        Ok(user)
    }
}

impl Writer {
    /// May leave a job that puts the totals of long-ended periods right.
    pub async fn moderate(&self, caller: &Caller, id: String, moderation: Moderation) -> Result<Arc<User>> {
        self.auth.authorize(caller, Action::ManageUsers).await?;
        check_id("The user id", &id)?;
        self.submit(Moderate { id, moderation }).await
    }
}
