//! The messages of webhooks, with their attempts.

use std::collections::BTreeSet;

use sea_orm::{ColumnTrait, EntityTrait, ExprTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::entities::deliveries::{Column, Entity, Model};
use super::entities::mentions;
use super::{Sql, Store, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::board::lane::Lanes;
use crate::model::error::Result;
use crate::model::time::Time;
use crate::model::webhook::Webhook;
use crate::model::webhook::delivery::{Delivery, DeliveryId};
use crate::model::webhook::message::Message;

/// A message may have hundreds of kilobytes.
const AT_ONCE: usize = 20;

fn delivery(row: Model) -> Result<Delivery> {
    Ok(Delivery {
        id: DeliveryId { webhook: row.webhook, number: row.number },
        created_at: row.created_at,
        message: from_json(&row.message)?,
        due: row.due,
        log: from_json(&row.log)?,
    })
}

fn mentions_in(delivery: &mut Delivery) -> impl Iterator<Item = mentions::Model> + use<> {
    let DeliveryId { webhook, number } = delivery.id;
    let user_ids = BTreeSet::from_iter(delivery.message.people().flatten().map(|person| person.id.clone()));
    user_ids.into_iter().map(move |user_id| mentions::Model { user_id, webhook, number })
}

fn newest_first(webhook: Seq) -> Select<Entity> {
    Entity::find().filter(Column::Webhook.eq(webhook)).order_by_desc(Column::Number)
}

impl Store {
    /// Changes a delivery while no other node can. `None` if it is gone, or if `edit` gives false.
    pub async fn edit_delivery(
        &self,
        id: DeliveryId,
        edit: impl FnOnce(&mut Delivery) -> bool,
    ) -> Result<Option<Delivery>> {
        let transaction = self.lock(Lanes::NONE).await?;
        let edited = transaction.sql().edit_delivery(id, edit).await?;
        transaction.commit(Writes::default()).await.map(|_| edited)
    }
}

impl Sql<'_> {
    async fn edit_delivery(
        &self,
        DeliveryId { webhook, number }: DeliveryId,
        edit: impl FnOnce(&mut Delivery) -> bool,
    ) -> Result<Option<Delivery>> {
        let row = self.first(Entity::find_by_id((webhook, number)).lock_exclusive()).await?;
        let Some(mut found) = row.map(delivery).transpose()? else { return Ok(None) };
        if !edit(&mut found) {
            return Ok(None);
        }
        let update = Entity::update_many()
            .filter(Column::Webhook.eq(webhook))
            .filter(Column::Number.eq(number))
            .col_expr(Column::Due, found.due.into())
            .col_expr(Column::Message, to_json(&found.message).into())
            .col_expr(Column::Log, to_json(&found.log).into());
        self.changes_a_row(update).await.map(|_| Some(found))
    }

    /// The webhooks that have a delivery due.
    pub async fn webhooks_with_due(&self, now: Time) -> Result<Vec<Seq>> {
        let due =
            Entity::find().filter(Column::Due.lte(now)).select_only().column(Column::Webhook).distinct();
        self.pools.timed(due.into_tuple().all(self)).await
    }

    /// The oldest of a webhook's that is due.
    pub async fn due_delivery(&self, webhook: Seq, now: Time) -> Result<Option<DeliveryId>> {
        let due = Entity::find().filter(Column::Webhook.eq(webhook)).filter(Column::Due.lte(now));
        let oldest = due.select_only().column(Column::Number).order_by_asc(Column::Number);
        let number = self.pools.timed(oldest.into_tuple().one(self)).await?;
        Ok(number.map(|number| DeliveryId { webhook, number }))
    }

    /// Newest first, without the webhook's baseline.
    pub async fn deliveries_before(&self, webhook: Seq, before: Seq, limit: usize) -> Result<Vec<Delivery>> {
        let listed =
            newest_first(webhook).filter(Column::Number.gt(webhook)).filter(Column::Number.lt(before));
        self.all(listed.limit(limit as u64)).await?.into_iter().map(delivery).collect()
    }

    pub async fn last_top_delivery(&self, webhook: Seq) -> Result<Option<Delivery>> {
        self.first(newest_first(webhook).filter(Column::IsTop.eq(true))).await?.map(delivery).transpose()
    }

    /// Takes a user out of some stored messages, and says whether there may be more.
    pub async fn forget_in_deliveries(&self, user_id: &str) -> Result<bool> {
        let theirs = mentions::Entity::find().filter(mentions::Column::UserId.eq(user_id));
        // In one order, so that two erasures never wait for each other in a circle.
        let theirs = theirs.order_by_asc(mentions::Column::Webhook).order_by_asc(mentions::Column::Number);
        let rows = self.all(theirs.limit(AT_ONCE as u64)).await?;
        for mentions::Model { webhook, number, .. } in &rows {
            let forget = |delivery: &mut Delivery| {
                delivery.forget_user(user_id);
                true
            };
            self.edit_delivery(DeliveryId { webhook: *webhook, number: *number }, forget).await?;
        }
        self.delete_rows::<mentions::Entity>(&rows).await.map(|()| rows.len() == AT_ONCE)
    }

    /// Deletes some of those that are not being tried, if they are older than `before` or not among the last `keep`.
    /// The last one about the top stays, since the next is worked out from it.
    pub async fn prune_deliveries(&self, webhook: &Webhook, keep: usize, before: Time) -> Result<bool> {
        let numbers = newest_first(webhook.id).select_only().column(Column::Number).offset(keep as u64);
        let first_surplus: Option<Seq> = self.pools.timed(numbers.into_tuple().one(self)).await?;
        let spared = self.last_top_delivery(webhook.id).await?.map_or(0, |last| last.id.number);
        let is_old = Column::CreatedAt.lt(before).or(Column::Number.lte(first_surplus.unwrap_or(0)));
        let old = newest_first(webhook.id).filter(is_old).filter(Column::Number.ne(spared));
        self.delete_deliveries(if webhook.disabled { old } else { old.filter(Column::Due.is_null()) }).await
    }

    /// Deletes some of those of a webhook that is gone.
    pub async fn purge_deliveries(&self, webhook: Seq) -> Result<bool> {
        self.delete_deliveries(newest_first(webhook)).await
    }

    async fn delete_deliveries(&self, select: Select<Entity>) -> Result<bool> {
        let rows = self.all(select.limit(AT_ONCE as u64)).await?;
        self.delete_rows::<Entity>(&rows).await?;
        let (has_more, mut theirs) = (rows.len() == AT_ONCE, Vec::new());
        for row in rows {
            theirs.extend(mentions_in(&mut delivery(row)?));
        }
        self.delete_rows::<mentions::Entity>(&theirs).await.map(|()| has_more)
    }
}

impl Writes {
    pub fn add_delivery(&mut self, mut delivery: Delivery) {
        self.mentions.extend(mentions_in(&mut delivery));
        self.deliveries.push(Model {
            webhook: delivery.id.webhook,
            number: delivery.id.number,
            created_at: delivery.created_at,
            is_top: matches!(delivery.message, Message::TopChanged(_)),
            due: delivery.due,
            message: to_json(&delivery.message),
            log: to_json(&delivery.log),
        });
    }
}
