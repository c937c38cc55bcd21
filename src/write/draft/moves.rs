//! Changes of users' attributes, by which a late write or a replay finds the segments of its time.

use std::borrow::Cow;

use super::account::Account;
use super::{Draft, Undo};
use crate::model::Seq;
use crate::model::board::{Board, Transfers};
use crate::model::error::Result;
use crate::model::limits;
use crate::model::scoring::change::Change;
use crate::model::scoring::segments::{Attribution, Origin, Share, Timeline};
use crate::model::time::{MINUTE, Micros, Time};
use crate::model::user::attributes::{Attributes, Move};
use crate::model::user::{User, UserPatch};
use crate::store::Sql;

/// Attributes that are dated no further back than this are meant for the present: clocks differ.
const AS_GOOD_AS_NOW: Micros = MINUTE;

impl Account {
    /// Whether they have stored moves that are unread, and that may come after this time or this number.
    pub(super) fn lacks_moves_after(&self, at: Time, seq: Seq) -> bool {
        let Some(last_move) = self.stored.as_ref().and_then(|stored| stored.last_move) else { return false };
        self.moves.is_none() && (last_move > seq || self.stated_at().values().any(|stated| *stated > at))
    }
}

impl Draft<'_> {
    /// Comes before its patch is saved.
    pub(super) fn attribution(&self, change: &Change) -> Attribution {
        let (stated_at, at) = (self.accounts[&change.user_id].stated_at(), self.time_of(change.at));
        let outdated = change.user.as_ref().filter(|patch| patch.is_outdated(stated_at, at));
        let attributes = outdated.into_iter().flat_map(|patch| patch.attributes.clone()).collect();
        Attribution {
            attributes,
            segments: change.segments.clone(),
            stage: change.stage.clone(),
            is_attempt: false,
        }
    }

    /// What a patch that holds as of `at` says about the present.
    pub fn present_part<'p>(&self, id: &str, patch: &'p UserPatch, at: Option<Time>) -> Cow<'p, UserPatch> {
        let stated_at = self.accounts[id].stated_at();
        match at.filter(|at| *at < self.now - AS_GOOD_AS_NOW && patch.is_outdated(stated_at, *at)) {
            Some(at) => Cow::Owned(patch.without_outdated(stated_at, at)),
            None => Cow::Borrowed(patch),
        }
    }

    /// Records what a patch that holds as of `at` has changed or confirmed. `before` is `None` for a new user.
    pub fn note_attributes(
        &mut self,
        before: Option<&User>,
        after: &User,
        patch: &UserPatch,
        at: Option<Time>,
    ) {
        if patch.attributes.is_empty() {
            return;
        }
        let (id, at) = (&after.id, self.time_of(at));
        let from =
            Move::changed(before.map_or(&Attributes::new(), |user| &user.attributes), &after.attributes);
        // To confirm attributes for the present is not worth a write of the user's row.
        if from.is_empty() && at >= self.now - AS_GOOD_AS_NOW {
            return;
        }
        let mut stated_at = self.accounts[id].stated_at().clone();
        let at =
            from.keys().filter_map(|name| stated_at.get(name).copied()).fold(at, Time::max).min(self.now);
        stated_at.extend(patch.attributes.iter().map(|(name, _)| (name.clone(), at)));
        if stated_at.len() > 2 * limits::ATTRIBUTES {
            stated_at.retain(|name, _| after.attributes.contains_key(name));
        }
        let earlier = self.account(id).stated_at.replace(stated_at);
        self.tentative.undo.push(Undo::StatedAt(id.clone(), earlier));
        if before.is_some() && !from.is_empty() {
            let seq = self.next_seq();
            self.tentative.moves.push(Move { user_id: id.clone(), seq, at, recorded_at: self.now, from });
        }
    }

    pub(super) async fn read_moves(&mut self, sql: &Sql<'_>, mut user_ids: Vec<&str>) -> Result<()> {
        user_ids.retain(|id| self.account(id).moves.replace(Vec::new()).is_none());
        for each in sql.moves_of(user_ids.into_iter()).await? {
            self.account(&each.user_id).moves.get_or_insert_default().push(each);
        }
        Ok(())
    }

    /// At least those of a user's moves that come after this time or this number.
    pub(super) async fn moves_after(
        &mut self,
        sql: &Sql<'_>,
        id: &str,
        at: Time,
        seq: Seq,
    ) -> Result<Vec<Move>> {
        if self.accounts[id].lacks_moves_after(at, seq) {
            Box::pin(self.read_moves(sql, vec![id])).await?;
        }
        let unstored = self.moves.iter().chain(&self.tentative.moves).filter(|each| each.user_id == id);
        Ok(self.accounts[id].moves.iter().flatten().chain(unstored).cloned().collect())
    }

    pub(super) async fn shares(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user: &User,
        write: Origin<'_>,
    ) -> Result<Vec<Share>> {
        if board.transfers == Transfers::Move {
            return Ok(Vec::new());
        }
        let moves = self.moves_after(sql, &user.id, write.at, write.seq).await?;
        Ok(Timeline { present: &user.attributes, moves: &moves }.shares(board, write))
    }
}
