//! Signing guests in, and removing those who never score.

use std::sync::Arc;

use crate::auth::random_text;
use crate::catalog::Catalog;
use crate::model::access::caller::cutoff_id;
use crate::model::access::guest::{GUEST_SECRET_PREFIX, KEEP_IDLE_GUESTS, guest_id, guest_token};
use crate::model::access::token::{Credential, Token, forget_after};
use crate::model::board::lane::{Lane, Lanes};
use crate::model::error::{Result, require};
use crate::model::job::Job;
use crate::model::user::UserPatch;
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

struct AddGuest {
    id: String,
    patch: UserPatch,
}

impl Operation for AddGuest {
    type Output = ();
    const KIND: Kind = Kind::Shared;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.users.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
        let mut guest = self.patch.create(&self.id)?;
        guest.status.is_guest = true;
        draft.profile_rules.check(&self.patch, None, &guest)?;
        draft.set_user(Arc::new(guest))?;
        draft
            .writes
            .schedule_at(&Job::DropIdleGuest { user_id: self.id.clone() }, draft.now + KEEP_IDLE_GUESTS);
        Ok(())
    }
}

struct DropIdleGuest(String);

impl Operation for DropIdleGuest {
    type Output = ();
    const KIND: Kind = Kind::Shared;

    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.changed_users.insert(&self.0);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<()> {
        let Some(guest) = draft.find_user(&self.0) else { return Ok(()) };
        let has_scored =
            draft.has_any_lane(&guest.id) || !sql.generations_with_events(&guest.id).await?.is_empty();
        if has_scored || guest.status.merge.is_some() {
            return Ok(());
        }
        draft.begin_erasure(&guest, None)?;
        // It need only outlast the nodes' memory of the guest. So visitors who never play leave nothing for long.
        let cutoff = Credential::Cutoff { seq: draft.next_seq(), time: draft.now };
        draft.put_credential(cutoff_id(&guest.id), cutoff, forget_after(Some(draft.now)));
        Ok(())
    }
}

impl Writer {
    /// Gives the guest's token and its secret.
    pub async fn sign_in_guest(&self, name: String) -> Result<(Token, String)> {
        let admits_guests = || self.catalog.boards().values().any(|known| known.board.admits_guests());
        self.catalog.require_trusted().await?;
        if !admits_guests() {
            // Another node may just have changed that.
            self.catalog.refresh_promptly().await?;
        }
        require!(
            admits_guests(),
            Forbidden,
            "No board admits guests. An admin sets `players.guests` in a board's settings."
        );
        let patch = UserPatch { name: Some(name), ..UserPatch::default() };
        patch.check()?;
        let secret = format!("{GUEST_SECRET_PREFIX}{}", random_text::<30>());
        let id = guest_id(&secret);
        self.submit(AddGuest { id: id.clone(), patch }).await?;
        Ok((guest_token(id), secret))
    }

    pub async fn drop_idle_guest(&self, user_id: String) -> Result<()> {
        self.submit(DropIdleGuest(user_id)).await
    }
}
