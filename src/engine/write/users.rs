//! Adding, saving, hiding and erasing users.

use std::sync::Arc;

use super::{Draft, Needs, Operation};
use crate::engine::rates::OTHERS_PER_MINUTE;
use crate::engine::{Caller, Engine};
use crate::model::access::Action;
use crate::model::board::SortOrder;
use crate::model::change::{Change, Operator};
use crate::model::error::{Result, require};
use crate::model::limits::check_id;
use crate::model::name;
use crate::model::score::Decimal;
use crate::model::token::Role;
use crate::model::user::{User, UserPatch};
use crate::store::{AT_ONCE, Chore, Sql};

impl Draft<'_> {
    pub(super) fn save_user(&mut self, caller: &Caller, id: &str, patch: &UserPatch) -> Result<Arc<User>> {
        let saved = match self.find_user(id) {
            None => patch.create(id, self.next_seq())?,
            Some(before) => {
                let after = patch.apply((*before).clone())?;
                if after == *before {
                    return Ok(before);
                }
                caller.rights.check(Action::AlterUser)?;
                after
            }
        };
        self.check_avatar(caller, &saved)?;
        let saved = Arc::new(saved);
        self.set_user(id, Some(saved.clone())).map(|()| saved)
    }

    /// Whether any user's name reads like this one, counting the edits of this transaction.
    async fn name_is_taken(&self, sql: &Sql<'_>, name: &str) -> Result<bool> {
        let reading = name::reading(name);
        let has_name = |account: &super::draft::Account| {
            account.user.current.as_ref().is_some_and(|user| name::reading(&user.name) == reading)
        };
        if self.new_names.contains(&reading) && self.accounts.values().any(has_name) {
            return Ok(true);
        }
        let stored = sql.users_named(name, self.accounts.len() + 1).await?;
        Ok(stored.iter().any(|id| self.accounts.get(id).is_none_or(has_name)))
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

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.scores.push((&self.change.board, &self.change.user_id, None));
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
            draft.find_user(user_id).is_none(),
            AlreadyExists,
            "There is already a user {user_id:?}. Change them with saveUser."
        );
        if let Some(name) = &self.unique_name {
            let taken = draft.name_is_taken(sql, name).await?;
            require!(
                !taken,
                AlreadyExists,
                "There is already a user named {name:?}. Give an id to add another."
            );
        }
        Ok(draft.apply_change(&self.caller, &self.change)?.user)
    }
}

enum UserEdit {
    Save(UserPatch),
    Hide(bool),
}

struct EditUser {
    caller: Arc<Caller>,
    id: String,
    edit: UserEdit,
}

impl Operation for EditUser {
    type Output = Arc<User>;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.whole_users.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Arc<User>> {
        let user = match &self.edit {
            UserEdit::Save(patch) => draft.save_user(&self.caller, &self.id, patch)?,
            UserEdit::Hide(hidden) => Arc::new(User { hidden: *hidden, ..(*draft.user(&self.id)?).clone() }),
        };
        // Even if nothing changes: this may be the retry of an edit that the index has yet to get.
        draft.set_user(&self.id, Some(user.clone())).map(|()| user)
    }
}

struct RemoveUser(String);

impl Operation for RemoveUser {
    /// The chore that deletes their events.
    type Output = Option<Chore>;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.whole_users.insert(&self.0);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Option<Chore>> {
        let id = &self.0;
        if draft.find_user(id).is_none() {
            return Ok(None);
        }
        let boards: std::collections::BTreeSet<_> =
            draft.entries(id).iter().map(|(slot, _)| slot.board).collect();
        draft.set_user(id, None)?;
        boards.into_iter().for_each(|board| draft.writes.cancel_expiries(id, board));
        draft.cut_off_player(id);
        let chore = Chore::EraseEvents { user_id: id.clone(), before: draft.next_seq() };
        draft.writes.set_chore(&chore, Some(AT_ONCE));
        Ok(Some(chore))
    }
}

impl Engine {
    pub async fn add_user(
        &self,
        caller: &Arc<Caller>,
        name: String,
        id: Option<String>,
        board: String,
    ) -> Result<Arc<User>> {
        self.authorize(caller, Action::RunBoard(&board)).await?;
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
        };
        change.check()?;
        self.queue.submit(AddUser { caller: caller.clone(), change, unique_name }).await
    }

    pub async fn save_user(&self, caller: &Arc<Caller>, id: String, patch: UserPatch) -> Result<Arc<User>> {
        self.authorize(caller, Action::SaveUser(&id, &patch)).await?;
        check_id("The user id", &id)?;
        patch.check()?;
        if caller.rights.role == Some(Role::Player) {
            self.rates.charge(None, &id, 1, OTHERS_PER_MINUTE, self.now())?;
        }
        self.queue.submit(EditUser { caller: caller.clone(), id, edit: UserEdit::Save(patch) }).await
    }

    pub async fn hide_user(&self, caller: &Arc<Caller>, id: String, hidden: bool) -> Result<Arc<User>> {
        self.authorize(caller, Action::ManageUsers).await?;
        check_id("The user id", &id)?;
        self.queue.submit(EditUser { caller: caller.clone(), id, edit: UserEdit::Hide(hidden) }).await
    }

    pub async fn remove_user(&self, caller: &Caller, id: String) -> Result<bool> {
        self.authorize(caller, Action::ManageUsers).await?;
        check_id("The user id", &id)?;
        let Some(chore) = self.queue.submit(RemoveUser(id)).await? else { return Ok(false) };
        // The events can't be read any more. If this is cut short, upkeep deletes the rest.
        while self.do_chore(chore.clone()).await == Ok(true) {}
        Ok(true)
    }
}
