//! Sends the deliveries that are due.

use std::sync::Arc;

use super::{BoardWebhook, Webhooks};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::webhook::delivery::{Delivery, DeliveryId};
use crate::write::WebhookEdit;

impl Webhooks {
    /// Asks nothing of SQL while there are no webhooks.
    pub async fn send_due(self: &Arc<Self>) -> Result<()> {
        if !self.registered().is_empty() {
            let due = self.rankings.store.polls().webhooks_with_due(self.rankings.clock.now()).await?;
            due.into_iter().for_each(|webhook| self.start_sending(webhook));
        }
        Ok(())
    }

    pub(super) fn start_sending(self: &Arc<Self>, webhook: Seq) {
        if self.enabled(webhook).is_some() && self.sending.lock().insert(webhook) {
            let this = self.clone();
            self.tasks.spawn("webhook", async move {
                let _ = this.send_all_due(webhook).await;
                this.sending.lock().remove(&webhook);
            });
        }
    }

    fn enabled(&self, webhook: Seq) -> Option<BoardWebhook> {
        self.registered().get(&webhook).filter(|found| !found.webhook.disabled).cloned()
    }

    async fn send_all_due(&self, webhook: Seq) -> Result<()> {
        let (store, clock) = (&self.rankings.store, &self.rankings.clock);
        while let Some(id) = store.reads().due_delivery(webhook, clock.now()).await? {
            self.rankings.catalog.require_trusted().await?;
            let Some(target) = self.enabled(webhook) else { break };
            self.attempt(target, id).await?;
        }
        Ok(())
    }

    async fn attempt(&self, BoardWebhook { board, webhook }: BoardWebhook, id: DeliveryId) -> Result<()> {
        let (store, now) = (&self.rankings.store, self.rankings.clock.now());
        let Some(delivery) = store.edit_delivery(id, |delivery| delivery.begin_attempt(now)).await? else {
            return Ok(());
        };
        let attempt = self.courier.attempt(&webhook, &delivery, now).await;
        self.metrics.webhook_attempts.inc();
        if !attempt.succeeded() {
            self.metrics.webhook_failures.inc();
            tracing::warn!(delivery = %id, status = attempt.status, "a webhook's receiver did not take a message");
        }
        if attempt.met_gone() {
            self.writer.edit_webhook(board, webhook.id, WebhookEdit::Enable(false)).await?;
        }
        let end = |delivery: &mut Delivery| {
            delivery.end_attempt(attempt, self.rankings.clock.now(), rand::random());
            true
        };
        store.edit_delivery(id, end).await.map(drop)
    }
}
