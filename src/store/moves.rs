//! The attributes that users used to have.

use super::entities::moves::{Column, Entity, Model};
use super::{Sql, Writes, from_json, to_json};
use crate::model::error::Result;
use crate::model::user::attributes::Move;

impl Sql<'_> {
    /// In order of commit.
    pub async fn moves_of(&self, user_ids: impl Iterator<Item = &str>) -> Result<Vec<Move>> {
        let mut rows =
            self.find::<Entity>(&[Column::UserId], user_ids.map(|id| vec![id.into()]).collect()).await?;
        rows.sort_unstable_by_key(|row| row.seq);
        let parse = |Model { user_id, seq, moved_at, recorded_at, previous }| {
            Ok(Move { user_id, seq, at: moved_at, recorded_at, from: from_json(&previous)? })
        };
        rows.into_iter().map(parse).collect()
    }
}

impl Writes {
    pub fn add_move(&mut self, Move { user_id, seq, at, recorded_at, from }: Move) {
        self.moves.push(Model { user_id, seq, moved_at: at, recorded_at, previous: to_json(&from) });
    }
}
