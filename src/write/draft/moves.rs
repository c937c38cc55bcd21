//! Users' changes of attributes, by which a late write finds the segments of a period that has ended.

use super::Draft;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::scoring::change::Change;
use crate::model::scoring::entry::{Segments, segments_of};
use crate::model::time::Time;
use crate::model::user::{Move, User};
use crate::store::Sql;

impl Draft<'_> {
    /// `at` is the time of the write that brought the change, if it has one.
    pub fn note_move(&mut self, before: &User, after: &User, at: Option<Time>) {
        if before.attributes != after.attributes {
            let (at, seq) = (self.time_of(at), self.next_seq());
            self.tentative.moves.push(Move {
                user_id: before.id.clone(),
                at,
                seq,
                from: before.attributes.clone(),
            });
        }
    }

    /// For a new entry in a period that ended at `end`: the segments that the user was in then, apart from
    /// those that the change itself names.
    pub(super) async fn segments_at(
        &self,
        sql: &Sql<'_>,
        board: &Board,
        user: &User,
        change: &Change,
        end: Time,
    ) -> Result<Segments> {
        let mut segments = segments_of(board, user);
        let is_named = |name: &String| {
            change.user.iter().any(|patch| patch.attributes.iter().any(|(own, _)| own == name))
        };
        if board.segment_by.iter().all(is_named) {
            return Ok(segments);
        }
        let has_moved_since =
            self.accounts[&user.id].stored.as_ref().is_some_and(|stored| stored.last_move >= Some(end));
        let stored = if has_moved_since { sql.first_move_from(&user.id, end).await? } else { None };
        let moves = stored.iter().chain(&self.moves).chain(&self.tentative.moves);
        let later = moves.filter(|each| each.user_id == user.id && each.at >= end);
        if let Some(first) = later.min_by_key(|each| (each.at, each.seq)) {
            for (segment, name) in
                segments.iter_mut().zip(&board.segment_by).filter(|(_, name)| !is_named(name))
            {
                *segment = first.from.get(name).cloned();
            }
        }
        Ok(segments)
    }
}
