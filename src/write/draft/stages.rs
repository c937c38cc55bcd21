//! Keeps a user's overall entry in step with their stages.

use std::sync::Arc;

use super::Draft;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::overall::overall_entry;
use crate::model::user::User;
use crate::store::Sql;

impl Draft<'_> {
    /// Saves or removes an entry that a write is applied to. If that is a stage's, the overall entry follows.
    pub(super) async fn set_result(
        &mut self,
        sql: &Sql<'_>,
        board: &Board,
        user: &User,
        slot: Slot,
        entry: Option<Entry>,
    ) -> Result<()> {
        let (before, after) = (self.entry(&user.id, slot), entry.map(Arc::new));
        self.set_entry(user, slot, after.clone());
        let is_same = before.as_ref().zip(after.as_ref()).is_some_and(|(old, new)| old.looks_like(new));
        let (Some(rules), Some(stage), false) = (&board.stages, after.as_ref().or(before.as_ref()), is_same)
        else {
            return Ok(());
        };

        let overall = self.entry(&user.id, slot.whole());
        let since = overall.as_ref().map_or(stage.since, |overall| overall.since);
        let tally = overall.and_then(|overall| overall.tally.clone()).unwrap_or_default();
        let overall = match tally.after(board, rules, [before.as_deref(), after.as_deref()]) {
            Some(tally) => tally.into_entry(board, rules, stage, since)?,
            None => {
                let stages = Box::pin(self.all_stages(sql, &user.id, slot)).await?;
                overall_entry(board, rules, &Vec::from_iter(stages.iter().map(Arc::as_ref)))?
            }
        };
        self.set_entry(user, slot.whole(), overall.map(Arc::new));
        Ok(())
    }

    /// A user's entries in the stages of one period.
    async fn all_stages(&mut self, sql: &Sql<'_>, user_id: &str, period: Slot) -> Result<Vec<Arc<Entry>>> {
        if self.periods_read.insert((user_id.to_owned(), period.whole())) {
            self.add_entries(sql.entries([(user_id, period.every_part())].into_iter()).await?);
        }
        let is_stage = |slot: &Slot| slot.whole() == period.whole() && !slot.part.is_whole();
        let stages = self.accounts[user_id].entries.iter().filter(|(slot, _)| is_stage(slot));
        Ok(stages.filter_map(|(_, edit)| edit.current.clone()).collect())
    }
}
