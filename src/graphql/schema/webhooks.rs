//! Webhooks and their deliveries. Only admins see or manage them.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use super::call;
use super::connections::{WebhookConnection, WebhookDeliveryConnection};
use super::inputs::{board_id, default_board};
use super::scalars::{DateTime, Json};
use crate::model::error::Result;
use crate::model::webhook::delivery::{Attempt, Delivery, DeliveryStatus};
use crate::model::webhook::{self, WebhookEvent, WebhookFormat};
use crate::read::Paging;
use crate::webhooks::{BoardWebhook, secret_text};
use crate::write::WebhookEdit;

/// Where a board's news is to be sent.
#[derive(InputObject)]
struct WebhookInput {
    /// http or https. Its host must be public, unless the server's RANKWIRE_WEBHOOK_HOSTS lists it.
    url: String,
    /// At least one.
    events: Vec<WebhookEvent>,
    /// A board has at most 20 webhooks, and they go when it is deleted.
    #[graphql(default_with = "default_board()")]
    board: Option<ID>,
    /// Default: every window for PERIOD_FINAL, the first for TOP_CHANGED.
    window: Option<String>,
    /// How many places TOP_CHANGED watches, at most 100. 1 announces new leaders.
    #[graphql(default = 1)]
    top: i32,
    /// How its messages are laid out.
    #[graphql(default)]
    format: WebhookFormat,
}

impl From<WebhookInput> for BoardWebhook {
    fn from(WebhookInput { url, mut events, board, window, top, format }: WebhookInput) -> Self {
        events.sort_unstable();
        events.dedup();
        let (top, secret) = (top.max(0) as usize, rand::random());
        let webhook = webhook::Webhook {
            id: 0,
            url,
            events,
            window,
            top,
            format,
            disabled: false,
            secret,
            old_secret: None,
        };
        Self { board: board_id(board), webhook }
    }
}

pub struct Webhook(BoardWebhook);

/// An address that is told of a board's news.
#[Object]
impl Webhook {
    /// Opaque.
    async fn id(&self) -> ID {
        self.0.webhook.public_id().into()
    }

    /// Where its messages go.
    async fn url(&self) -> &str {
        &self.0.webhook.url
    }

    /// What it is told of.
    async fn events(&self) -> &[WebhookEvent] {
        &self.0.webhook.events
    }

    /// The board's id.
    async fn board(&self) -> ID {
        self.0.board.as_str().into()
    }

    /// Null for every window under PERIOD_FINAL, and the first under TOP_CHANGED.
    async fn window(&self) -> Option<&str> {
        self.0.webhook.window.as_deref()
    }

    /// How many places TOP_CHANGED watches.
    async fn top(&self) -> usize {
        self.0.webhook.top
    }

    /// How its messages are laid out.
    async fn format(&self) -> WebhookFormat {
        self.0.webhook.format
    }

    /// Set by `enableWebhook`, or when the receiver has answered 410. Nothing is sent to it meanwhile.
    async fn disabled(&self) -> bool {
        self.0.webhook.disabled
    }

    /// Its last ten, newest first. `webhookDeliveries` has the rest.
    #[graphql(tag = "items=10", tag = "weight=1000")]
    async fn deliveries(&self, context: &Context<'_>) -> Result<Vec<WebhookDelivery>> {
        let (webhook, paging) = (&self.0.webhook, Paging::default());
        let page = Box::pin(call(context).services.webhooks.deliveries(webhook.id, &paging)).await?;
        Ok(page
            .items
            .into_iter()
            .map(|(_, delivery)| WebhookDelivery { format: webhook.format, delivery })
            .collect())
    }
}

/// A webhook with its new secret.
#[derive(SimpleObject)]
struct NewWebhook {
    /// Its settings.
    webhook: Webhook,
    /// `whsec_…`, shown once.
    secret: String,
}

impl From<BoardWebhook> for NewWebhook {
    fn from(made: BoardWebhook) -> Self {
        Self { secret: secret_text(&made.webhook.secret), webhook: Webhook(made) }
    }
}

pub struct WebhookDelivery {
    format: WebhookFormat,
    delivery: Delivery,
}

impl From<(BoardWebhook, Delivery)> for WebhookDelivery {
    fn from((target, delivery): (BoardWebhook, Delivery)) -> Self {
        Self { format: target.webhook.format, delivery }
    }
}

/// One message to one webhook.
#[Object]
impl WebhookDelivery {
    /// Its `webhook-id` header, which is the same in every attempt.
    async fn id(&self) -> ID {
        self.delivery.id.to_string().into()
    }

    /// `period.final`, `top.changed` or `webhook.test`.
    #[graphql(name = "type")]
    async fn kind(&self) -> &str {
        self.delivery.message.type_name()
    }

    /// When it was stored.
    async fn created_at(&self) -> DateTime {
        DateTime(self.delivery.created_at)
    }

    /// How far it has come.
    async fn status(&self) -> DeliveryStatus {
        self.delivery.status()
    }

    /// When it is tried next, at the latest. Null unless it is PENDING.
    async fn next_attempt_at(&self) -> Option<DateTime> {
        self.delivery.due.map(|due| DateTime(due.max(self.delivery.created_at)))
    }

    /// How often it has been tried.
    async fn attempt_count(&self) -> u32 {
        self.delivery.log.count
    }

    /// The last ten, oldest first.
    #[graphql(tag = "items=10")]
    async fn attempts(&self) -> Vec<DeliveryAttempt> {
        let attempts = self.delivery.log.attempts.iter().cloned();
        attempts
            .map(|Attempt { at, status, reply }| DeliveryAttempt { at: DateTime(at), status, reply })
            .collect()
    }

    /// As it is sent.
    async fn body(&self, context: &Context<'_>) -> Result<Json> {
        Json::counted(call(context), self.delivery.body(self.format)).await
    }
}

/// One try at a delivery.
#[derive(SimpleObject)]
struct DeliveryAttempt {
    /// When it began.
    at: DateTime,
    /// The HTTP status. Null if there was no reply.
    status: Option<u16>,
    /// The first 1,000 bytes of the reply's body, or why there was no reply.
    #[graphql(tag = "weight=8")]
    reply: String,
}

pub struct WebhookQueries;

#[Object]
impl WebhookQueries {
    /// Webhooks, oldest first. For admins.
    async fn webhooks(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this board's.")] board: Option<ID>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<WebhookConnection> {
        let (call, paging) = (call(context), Paging::forward(first, after));
        let listing =
            call.services.webhooks.list(call.caller(), board.as_deref().map(String::as_str), &paging);
        Ok(WebhookConnection::new(Box::pin(listing).await?, Webhook))
    }

    /// A webhook's deliveries, newest first: at least the last 200, for 30 days. For admins.
    async fn webhook_deliveries(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "From `webhooks`.")] webhook_id: ID,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<WebhookDeliveryConnection> {
        let (call, paging) = (call(context), Paging::forward(first, after));
        let webhook = Box::pin(call.services.webhooks.find(call.caller(), &webhook_id)).await?.webhook;
        let listing = Box::pin(call.services.webhooks.deliveries(webhook.id, &paging)).await?;
        Ok(WebhookDeliveryConnection::new(listing, |delivery| WebhookDelivery {
            format: webhook.format,
            delivery,
        }))
    }
}

pub struct WebhookMutations;

#[Object]
impl WebhookMutations {
    /// Makes a webhook, and shows its secret this once. Like all that follow, it is for admins.
    async fn create_webhook(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Its settings.")] webhook: WebhookInput,
    ) -> Result<NewWebhook> {
        let call = call(context);
        Box::pin(call.services.webhooks.create(call.caller(), webhook.into())).await.map(NewWebhook::from)
    }

    /// Removes a webhook with its deliveries. False if there was none.
    async fn delete_webhook(&self, context: &Context<'_>, id: ID) -> Result<bool> {
        let call = call(context);
        Box::pin(call.services.webhooks.delete(call.caller(), &id)).await
    }

    /// Enables a webhook, or disables it. Periods that became final while it was disabled are logged as FAILED, and
    /// can be sent with `resendDelivery`.
    async fn enable_webhook(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(default = true, desc = "False disables it.")] enabled: bool,
    ) -> Result<Webhook> {
        let call = call(context);
        Box::pin(call.services.webhooks.edit(call.caller(), &id, WebhookEdit::Enable(enabled)))
            .await
            .map(Webhook)
    }

    /// Gives a webhook a new secret. For a day, its messages are signed with the old one too.
    async fn replace_webhook_secret(&self, context: &Context<'_>, id: ID) -> Result<NewWebhook> {
        let (call, edit) = (call(context), WebhookEdit::ReplaceSecret(rand::random()));
        Box::pin(call.services.webhooks.edit(call.caller(), &id, edit)).await.map(NewWebhook::from)
    }

    /// Sends a `webhook.test` message. It answers once that is stored, before the receiver has.
    async fn test_webhook(&self, context: &Context<'_>, id: ID) -> Result<WebhookDelivery> {
        let call = call(context);
        Box::pin(call.services.webhooks.test(call.caller(), &id)).await.map(WebhookDelivery::from)
    }

    /// Sends a delivery again now, under the same id, and retries it for three more days.
    async fn resend_delivery(&self, context: &Context<'_>, id: ID) -> Result<WebhookDelivery> {
        let call = call(context);
        Box::pin(call.services.webhooks.send_again(call.caller(), &id)).await.map(WebhookDelivery::from)
    }
}
