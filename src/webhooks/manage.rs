//! What admins do with webhooks.

use std::sync::Arc;

use super::{BoardWebhook, Webhooks};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::error::{Code, Result, error, require};
use crate::model::limits::check_id;
use crate::model::ranking::cursor::broken_cursor;
use crate::model::webhook::delivery::{Delivery, DeliveryId};
use crate::model::webhook::{no_such_webhook, parse_id, public_id};
use crate::read::{Lister, Listing, Paging};
use crate::write::WebhookEdit;

fn place_after(lister: &Lister) -> Result<Option<Seq>> {
    lister.after.as_deref().map(str::parse).transpose().map_err(|_| broken_cursor())
}

impl Webhooks {
    /// Afterwards `registered` has all that was committed before the call.
    async fn admit(&self, caller: &Caller) -> Result<()> {
        self.auth.authorize(caller, Action::Administer).await?;
        self.rankings.catalog.refresh_promptly().await
    }

    pub async fn find(&self, caller: &Caller, id: &str) -> Result<BoardWebhook> {
        self.admit(caller).await?;
        parse_id(id).and_then(|id| self.registered().get(&id).cloned()).ok_or_else(|| no_such_webhook(id))
    }

    async fn find_enabled(&self, caller: &Caller, id: &str) -> Result<BoardWebhook> {
        let found = self.find(caller, id).await?;
        require!(
            !found.webhook.disabled,
            BadUserInput,
            "The webhook {id} is disabled. Call enableWebhook first."
        );
        Ok(found)
    }

    /// Oldest first.
    pub async fn list(
        &self,
        caller: &Caller,
        board: Option<&str>,
        paging: &Paging,
    ) -> Result<Listing<BoardWebhook>> {
        self.admit(caller).await?;
        let (lister, registered) = (Lister::new("webhooks", paging)?, self.registered());
        let after = place_after(&lister)?;
        let wanted = registered
            .iter()
            .filter(|(id, each)| Some(**id) > after && board.is_none_or(|id| id == each.board));
        Ok(lister.page(wanted.map(|(id, each)| (id.to_string(), each.clone()))))
    }

    /// Newest first. The caller has found the webhook, so they are an admin.
    pub async fn deliveries(&self, webhook: Seq, paging: &Paging) -> Result<Listing<Delivery>> {
        let lister = Lister::new(&public_id(webhook), paging)?;
        let before = place_after(&lister)?.unwrap_or(Seq::MAX);
        let found = self.rankings.store.reads().deliveries_before(webhook, before, lister.size + 1).await?;
        Ok(lister.page(found.into_iter().map(|delivery| (delivery.id.number.to_string(), delivery))))
    }

    pub async fn create(&self, caller: &Caller, new: BoardWebhook) -> Result<BoardWebhook> {
        self.auth.authorize(caller, Action::Administer).await?;
        check_id("The board id", &new.board)?;
        new.webhook.check()?;
        self.courier.check_url(&new.webhook.url).await?;
        let baseline = if new.webhook.watches_top() { Some(self.read_top(&new).await?) } else { None };
        let webhook = self.writer.create_webhook(new.board.clone(), new.webhook, baseline).await?;
        Ok(BoardWebhook { board: new.board, webhook })
    }

    pub async fn edit(&self, caller: &Caller, id: &str, edit: WebhookEdit) -> Result<BoardWebhook> {
        let BoardWebhook { board, webhook } = self.find(caller, id).await?;
        let webhook = self.writer.edit_webhook(board.clone(), webhook.id, edit).await?;
        Ok(BoardWebhook { board, webhook })
    }

    /// False if there was no such webhook.
    pub async fn delete(&self, caller: &Caller, id: &str) -> Result<bool> {
        match self.edit(caller, id, WebhookEdit::Delete).await {
            Err(error) if error.code == Code::NotFound => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    pub async fn test(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<(BoardWebhook, Delivery)> {
        let target = self.find_enabled(caller, id).await?;
        let delivery = self.writer.post_test(target.board.clone(), target.webhook.id).await?;
        self.start_sending(target.webhook.id);
        Ok((target, delivery.ok_or_else(|| no_such_webhook(id))?))
    }

    pub async fn send_again(self: &Arc<Self>, caller: &Caller, id: &str) -> Result<(BoardWebhook, Delivery)> {
        self.auth.authorize(caller, Action::Administer).await?;
        let missing =
            || error!(NotFound, "There is no delivery \"{id:.64}\". A webhook's `deliveries` lists them.");
        let parsed = DeliveryId::parse(id)
            .filter(|id| *id != DeliveryId::of_baseline(id.webhook))
            .ok_or_else(missing)?;
        let target = self.find_enabled(caller, &public_id(parsed.webhook)).await?;
        let again = |delivery: &mut Delivery| {
            delivery.send_again(self.rankings.clock.now());
            true
        };
        let delivery = self.rankings.store.edit_delivery(parsed, again).await?.ok_or_else(missing)?;
        self.start_sending(parsed.webhook);
        Ok((target, delivery))
    }
}
