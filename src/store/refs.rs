//! The last write under each ref of a board.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Value};

use super::entities::refs::{Column, Entity, Model};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::scoring::named::NamedWrite;

/// A board's generation, and a ref on it.
pub type RefKey = (Seq, String);

fn parse(row: Model) -> Result<(RefKey, NamedWrite)> {
    let mut named: NamedWrite = from_json(&row.body)?;
    named.user_id = row.user_id;
    Ok(((row.board, row.name), named))
}

impl Sql<'_> {
    pub async fn named_writes(
        &self,
        keys: impl Iterator<Item = &RefKey>,
    ) -> Result<Vec<(RefKey, NamedWrite)>> {
        let keys: Vec<Vec<Value>> = keys.map(|(board, name)| vec![(*board).into(), name.into()]).collect();
        let rows = self.find::<Entity>(&[Column::Board, Column::Name], keys).await?;
        rows.into_iter().map(parse).collect()
    }

    pub async fn named_writes_of(&self, generation: Seq, user_id: &str) -> Result<Vec<(RefKey, NamedWrite)>> {
        let own = Entity::find().filter(Column::UserId.eq(user_id)).filter(Column::Board.eq(generation));
        self.all(own).await?.into_iter().map(parse).collect()
    }
}

impl Writes {
    pub fn put_named_write(&mut self, (board, name): RefKey, named: &NamedWrite) {
        self.refs.push(Model { board, name, user_id: named.user_id.clone(), body: to_json(named) });
    }
}
