//! The last write under each ref of a board.

use sea_orm::Value;

use super::entities::refs::{Column, Entity, Model};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::scoring::named::NamedWrite;

/// A board's generation, and a ref on it.
pub type RefKey = (Seq, String);

impl Sql<'_> {
    pub async fn named_writes(
        &self,
        keys: impl Iterator<Item = &RefKey>,
    ) -> Result<Vec<(RefKey, NamedWrite)>> {
        let keys: Vec<Vec<Value>> = keys.map(|(board, name)| vec![(*board).into(), name.into()]).collect();
        let rows = self.find::<Entity>(&[Column::Board, Column::Name], keys).await?;
        let parse = |row: Model| {
            let mut named: NamedWrite = from_json(&row.body)?;
            named.user_id = row.user_id;
            Ok(((row.board, row.name), named))
        };
        rows.into_iter().map(parse).collect()
    }
}

impl Writes {
    pub fn put_named_write(&mut self, (board, name): RefKey, named: &NamedWrite) {
        self.refs.push(Model { board, name, user_id: named.user_id.clone(), body: to_json(named) });
    }
}
