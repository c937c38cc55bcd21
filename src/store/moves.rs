//! The attributes that users used to have.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::entities::moves::{Column, Entity, Model};
use super::{Sql, Writes, from_json, to_json};
use crate::model::error::Result;
use crate::model::time::Time;
use crate::model::user::Move;

impl Sql<'_> {
    /// The user's first change of attributes at or after this time.
    pub async fn first_move_from(&self, user_id: &str, time: Time) -> Result<Option<Move>> {
        let later = Entity::find().filter(Column::UserId.eq(user_id)).filter(Column::MovedAt.gte(time));
        let Some(row) = self.first(later.order_by_asc(Column::MovedAt).order_by_asc(Column::Seq)).await?
        else {
            return Ok(None);
        };
        Ok(Some(Move {
            user_id: row.user_id,
            at: row.moved_at,
            seq: row.seq,
            from: from_json(&row.previous)?,
        }))
    }
}

impl Writes {
    pub fn add_move(&mut self, Move { user_id, at, seq, from }: Move) {
        self.moves.push(Model { user_id, moved_at: at, seq, previous: to_json(&from) });
    }
}
