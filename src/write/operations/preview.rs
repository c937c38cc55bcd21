//! Trying a write out. It runs as the write itself would, so that no rule is stated twice, and is taken back.

use std::sync::Arc;

use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::scoring::change::{Change, Outcome};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

pub struct Preview {
    pub board: Arc<Board>,
    pub outcome: Outcome,
}

struct PreviewScore {
    caller: Arc<Caller>,
    change: Change,
}

impl Operation for PreviewScore {
    type Output = Preview;
    const KIND: Kind = Kind::Scores;
    const IS_TRIAL: bool = true;

    fn board(&self) -> Option<&str> {
        Some(&self.change.board)
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.change(&self.change);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Preview> {
        let (_, outcome) = draft.apply_change(sql, &self.caller, &self.change).await?;
        Ok(Preview { board: draft.board(&self.change.board)?, outcome })
    }
}

impl Writer {
    pub async fn preview_score(&self, caller: &Arc<Caller>, change: Change) -> Result<Preview> {
        self.auth.authorize(caller, Action::RunBoard(&change.board)).await?;
        change.check()?;
        self.submit(PreviewScore { caller: caller.clone(), change }).await
    }
}
