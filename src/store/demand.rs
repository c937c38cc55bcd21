//! The list of the rankings that are read most.

use sea_orm::EntityTrait;

use super::bulk::{IfPresent, Inserts};
use super::entities::demand::{Entity, Model};
use super::{Sql, to_json};
use crate::model::error::Result;
use crate::model::ranking::demand::Demand;

impl Sql<'_> {
    /// Busiest first. It is only a hint, so a list that this release can't read is an empty one.
    pub async fn demand(&self) -> Result<Vec<Demand>> {
        let row = self.first(Entity::find()).await?;
        Ok(row.and_then(|row| serde_json::from_str(&row.body).ok()).unwrap_or_default())
    }

    pub async fn put_demand(&self, list: &[Demand]) -> Result<()> {
        let mut inserts = Inserts::new(self);
        inserts.add::<Entity>(&[Model { id: 1, body: to_json(&list) }], IfPresent::Replace);
        inserts.run(self).await.map(drop)
    }
}
