//! The results of writes.

use async_graphql::{Context, ID, Object};

use super::call;
use super::rows::User;
use super::scalars::Score;
use crate::model::scoring::change::WindowOutcome;
use crate::read::Written;
use crate::write;

pub struct ScoreUpdate(pub write::ScoreUpdate);

#[derive(Clone, Copy)]
struct WindowUpdate<'a> {
    update: &'a write::ScoreUpdate,
    window: usize,
}

impl<'a> WindowUpdate<'a> {
    fn outcome(self) -> &'a WindowOutcome {
        &self.update.outcome.windows[self.window]
    }

    async fn read_rank(self, context: &Context<'_>) -> Option<i32> {
        let call = call(context);
        // Boxed, or every other field's future would be as large as this one.
        let rank =
            Box::pin(call.rankings().rank_after_write(call.caller(), written(self.update), self.window));
        rank.await.map(|rank| rank as i32)
    }
}

fn written(update: &write::ScoreUpdate) -> Written<'_> {
    Written {
        board: &update.board,
        stage: update.stage.as_deref(),
        user: &update.user,
        outcome: &update.outcome,
    }
}

impl ScoreUpdate {
    fn window(&self, window: usize) -> WindowUpdate<'_> {
        WindowUpdate { update: &self.0, window }
    }
}

/// The result of a committed write; the flat fields describe the board's first window, and on a board with stages
/// all describe the write's stage. A write that leaves a result as it was leaves its place among ties too. Repeating an `idempotencyKey` within seven days
/// writes nothing and returns the first scores; with other arguments it is IDEMPOTENCY_CONFLICT.
/// All admins and writers share one set of keys, and each player has their own.
#[Object]
impl ScoreUpdate {
    /// Whose score it is.
    async fn user(&self) -> User {
        User(self.0.user.clone())
    }

    /// Just after this write.
    async fn score(&self) -> Score {
        Score(self.window(0).outcome().score)
    }

    /// The score as text, for clients whose numbers hold only 15 digits.
    async fn exact_score(&self) -> String {
        self.window(0).outcome().score.to_string()
    }

    /// Null if the user had no entry.
    async fn previous_score(&self) -> Option<Score> {
        self.window(0).outcome().previous.map(Score)
    }

    /// Read just after the commit. Null for a hidden user, and while the ranking can't be read.
    async fn rank(&self, context: &Context<'_>) -> Option<i32> {
        self.window(0).read_rank(context).await
    }

    /// The rank of the user's previous result. Null if they had none, and whenever `rank` is.
    async fn previous_rank(&self, context: &Context<'_>) -> Option<i32> {
        let call = call(context);
        Box::pin(call.rankings().previous_rank(call.caller(), written(&self.0))).await.map(|rank| rank as i32)
    }

    /// Whether the score or a tiebreak is new.
    async fn changed(&self) -> bool {
        self.window(0).outcome().changed
    }

    /// Whether a SET with a later time has replaced whatever this write did.
    async fn superseded(&self) -> bool {
        self.window(0).outcome().superseded
    }

    /// The same for each window that the write counted in.
    #[graphql(tag = "items=4")]
    async fn windows(&self) -> Vec<WindowUpdate<'_>> {
        (0..self.0.outcome.windows.len())
            .map(|window| self.window(window))
            .filter(|update| update.outcome().counted)
            .collect()
    }

    /// The write's event in the ledger. If it repeats a ref with nothing new, that of the earlier write.
    async fn event_id(&self) -> Option<ID> {
        self.0.outcome.event.map(|id| id.to_string().into())
    }

    /// Whether this repeats the answer to an earlier write with the same key.
    async fn replayed(&self) -> bool {
        self.0.replayed
    }
}

/// What a write did in one window.
#[Object]
impl WindowUpdate<'_> {
    /// The window's key.
    async fn window(&self) -> &str {
        &self.outcome().key
    }

    /// Just after this write.
    async fn score(&self) -> Score {
        Score(self.outcome().score)
    }

    /// Null if the user had no entry.
    async fn previous_score(&self) -> Option<Score> {
        self.outcome().previous.map(Score)
    }

    /// Read just after the commit. Null for a hidden user, and while the ranking can't be read.
    async fn rank(&self, context: &Context<'_>) -> Option<i32> {
        self.read_rank(context).await
    }

    /// Whether the score or a tiebreak is new.
    async fn changed(&self) -> bool {
        self.outcome().changed
    }

    /// Whether a SET with a later time has replaced whatever this write did.
    async fn superseded(&self) -> bool {
        self.outcome().superseded
    }
}
