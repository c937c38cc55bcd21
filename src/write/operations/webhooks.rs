//! Making and changing webhooks, and storing their messages.

use std::sync::Arc;

use super::amendment::Amendment;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::limits::{self, at_most};
use crate::model::webhook::delivery::{Delivery, DeliveryId, Log};
use crate::model::webhook::message::{Listed, Message, Test, TopChanged};
use crate::model::webhook::{Webhook, no_such_webhook, public_id};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

impl Draft<'_> {
    /// Stores a message. The operation must have named its users. For a disabled webhook it is only logged.
    pub(super) fn post(&mut self, webhook: &Webhook, message: Message) -> Delivery {
        let id = DeliveryId { webhook: webhook.id, number: self.next_seq() };
        self.store_delivery(id, message, !webhook.disabled)
    }

    /// The names are those of this commit, so an erasure comes either before it or finds it stored.
    fn store_delivery(&mut self, id: DeliveryId, mut message: Message, is_due: bool) -> Delivery {
        for person in message.people() {
            let user = person.take().and_then(|person| self.find_user(&person.id));
            *person = user.as_deref().map(Into::into);
        }
        // Due by any node's clock.
        let due = is_due.then_some(0);
        let delivery = Delivery { id, created_at: self.now, message, due, log: Log::default() };
        self.writes.add_delivery(delivery.clone());
        delivery
    }
}

struct CreateWebhook {
    board: String,
    webhook: Webhook,
    /// The top as it is now, so that only later changes are announced.
    baseline: Option<TopChanged>,
}

impl Amendment for CreateWebhook {
    type Output = Webhook;

    fn board(&self) -> &str {
        &self.board
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.users.extend(self.baseline.iter().flat_map(|top| &top.entries).filter_map(Listed::user_id));
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Webhook> {
        let board = draft.board(&self.board)?;
        for board in board.incarnations() {
            board.named_window(self.webhook.window.as_deref())?;
        }
        at_most("The number of a board's webhooks", board.settings.webhooks.len() + 1, limits::WEBHOOKS)?;
        let id = draft.next_seq();
        let webhook = Webhook { id, ..self.webhook.clone() };
        draft.amend_board(&board, |settings| settings.webhooks.push(webhook.clone()))?;
        if let Some(top) = self.baseline.clone() {
            draft.store_delivery(DeliveryId::of_baseline(id), Message::TopChanged(top), false);
        }
        draft.writes.schedule(&Job::pruning_of(&board, id));
        Ok(webhook)
    }
}

#[derive(Clone, Copy)]
pub enum WebhookEdit {
    Enable(bool),
    ReplaceSecret([u8; 32]),
    Delete,
}

struct EditWebhook {
    board: String,
    id: Seq,
    edit: WebhookEdit,
}

impl Amendment for EditWebhook {
    /// As it is afterwards, or as it was deleted.
    type Output = Webhook;

    fn board(&self) -> &str {
        &self.board
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Webhook> {
        let (board, mut webhook) = find_webhook(draft, &self.board, self.id)?;
        match self.edit {
            WebhookEdit::Enable(enabled) => webhook.disabled = !enabled,
            WebhookEdit::ReplaceSecret(secret) => webhook.replace_secret(secret, draft.now),
            WebhookEdit::Delete => draft.writes.schedule(&Job::pruning_of(&board, self.id)),
        }
        draft.amend_board(&board, |settings| {
            settings.webhooks.retain(|other| other.id != self.id);
            settings.webhooks.extend((!matches!(self.edit, WebhookEdit::Delete)).then(|| webhook.clone()));
        })?;
        Ok(webhook)
    }
}

fn find_webhook(draft: &mut Draft, board: &str, id: Seq) -> Result<(Arc<Board>, Webhook)> {
    let board = draft.board(board)?;
    let webhook = board.webhook(id).cloned().ok_or_else(|| no_such_webhook(&public_id(id)))?;
    Ok((board, webhook))
}

/// A message that changes nothing on its board.
struct Post {
    board: String,
    webhook: Seq,
    message: Message,
    user_ids: Vec<String>,
    /// For one about the top, the one that it follows. Of several nodes that see a change, one announces it.
    follows: Option<DeliveryId>,
}

impl Operation for Post {
    type Output = Option<Delivery>;
    const KIND: Kind = Kind::Alone;

    fn board(&self) -> Option<&str> {
        Some(&self.board)
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(&self.board);
        needs.users.extend(self.user_ids.iter().map(String::as_str));
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Option<Delivery>> {
        let (_, webhook) = find_webhook(draft, &self.board, self.webhook)?;
        if self.follows.is_some()
            && sql.last_top_delivery(webhook.id).await?.map(|last| last.id) != self.follows
        {
            return Ok(None);
        }
        Ok(Some(draft.post(&webhook, self.message.clone())))
    }
}

/// The `webhooks` part has checked the caller.
impl Writer {
    /// It gets its id here.
    pub async fn create_webhook(
        &self,
        board: String,
        webhook: Webhook,
        baseline: Option<TopChanged>,
    ) -> Result<Webhook> {
        self.amend(CreateWebhook { board, webhook, baseline }).await
    }

    pub async fn edit_webhook(&self, board: String, id: Seq, edit: WebhookEdit) -> Result<Webhook> {
        self.amend(EditWebhook { board, id, edit }).await
    }

    pub async fn post_test(&self, board: String, webhook: Seq) -> Result<Option<Delivery>> {
        let message = Message::Test(Test { board: board.clone() });
        self.submit(Post { board, webhook, message, user_ids: Vec::new(), follows: None }).await
    }

    /// Does nothing unless `follows` is still the webhook's last message about the top.
    pub async fn post_top(&self, top: TopChanged, follows: DeliveryId) -> Result<()> {
        let (board, mut message) = (top.board.clone(), Message::TopChanged(top));
        let user_ids = message.people().flatten().map(|person| person.id.clone()).collect();
        self.submit(Post { board, webhook: follows.webhook, message, user_ids, follows: Some(follows) })
            .await
            .map(drop)
    }
}
