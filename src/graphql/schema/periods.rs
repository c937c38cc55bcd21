//! Ending periods, final results, and snapshots.

use async_graphql::{Context, ID, Object, SimpleObject};

use super::call;
use super::connections::FinalResultConnection;
use super::inputs::{RankingScope, board_id, default_board, to_scope};
use super::rows::Period;
use super::scalars::{DateTime, Json, Score};
use crate::model::error::Result;
use crate::model::league::Zone;
use crate::model::ranking::result;
use crate::read::Paging;

pub struct FinalResult(result::FinalResult);

/// A user's place in a final ranking.
#[Object]
impl FinalResult {
    /// For `claimPrize`.
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    /// The window's key.
    async fn window(&self) -> &str {
        &self.0.window
    }

    /// Null in an all-time window.
    async fn period(&self) -> Option<Period> {
        self.0.period.map(Period)
    }

    /// In the whole ranking or, in a league, in their group.
    async fn rank(&self) -> u32 {
        self.0.rank
    }

    /// On a board with stages, the overall one.
    async fn score(&self) -> Score {
        Score(self.0.score)
    }

    /// The score as text, for clients whose numbers hold only 15 digits.
    async fn exact_score(&self) -> String {
        self.0.score.to_string()
    }

    /// Null if the place won none.
    async fn prize(&self, context: &Context<'_>) -> Option<Result<Json>> {
        Json::shown(call(context), self.0.prize.as_ref()).await
    }

    /// In a league, the tier that they played in.
    async fn tier(&self) -> Option<&str> {
        self.0.tier.as_deref()
    }

    /// In a league, where it left them. Null if they stayed.
    async fn zone(&self) -> Option<Zone> {
        self.0.zone
    }

    /// Null until the prize is claimed.
    async fn claimed_at(&self) -> Option<DateTime> {
        self.0.claimed_at.map(DateTime)
    }
}

/// A user's place in one snapshot.
#[derive(SimpleObject)]
struct RankPoint {
    /// When the snapshot was taken. It is of one committed version.
    at: DateTime,
    /// In the whole ranking.
    rank: u32,
    /// As it was shown then.
    score: Score,
}

pub struct PeriodQueries;

#[Object]
impl PeriodQueries {
    /// A user's places in final rankings, newest first. For admins, writers and that user.
    async fn final_results(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        #[graphql(desc = "Only those with a prize that is yet to be claimed, or only the others.")]
        unclaimed: Option<bool>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<FinalResultConnection> {
        let (call, board, paging) = (call(context), board_id(board), Paging::forward(first, after));
        let results = call.rankings().final_results(call.caller(), &board, &user_id, unclaimed, &paging);
        Ok(FinalResultConnection::new(Box::pin(results).await?, FinalResult))
    }

    /// A user's ranks in a window's snapshots, oldest first, leaving out those in which they had no rank.
    #[graphql(tag = "items=90")]
    async fn rank_history(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        #[graphql(desc = "Default: the first that has `history`.")] window: Option<String>,
        #[graphql(desc = "Only the last so many. Default: all.")] last: Option<i32>,
    ) -> Result<Vec<RankPoint>> {
        let (call, board) = (call(context), board_id(board));
        let points =
            call.rankings().history.of_user(call.caller(), &board, window.as_deref(), &user_id, last);
        let shown =
            |result::RankPoint { at, rank, score }| RankPoint { at: DateTime(at), rank, score: Score(score) };
        Ok(Box::pin(points).await?.into_iter().map(shown).collect())
    }
}

pub struct PeriodMutations;

#[Object]
impl PeriodMutations {
    /// Ends the present period of a manual window, and starts the next. Returns the one that has ended.
    /// For admins and writers.
    async fn end_period(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        #[graphql(desc = "Default: the first that is manual.")] window: Option<String>,
        idempotency_key: Option<String>,
    ) -> Result<Period> {
        let call = call(context);
        let ending =
            call.writer().end_season(call.caller(), board_id(board), window, idempotency_key.as_deref());
        Box::pin(ending).await.map(Period)
    }

    /// Makes an ended period final now, or an all-time window of a closed board, and answers once it is. False if it
    /// was. It can't be undone. For admins and writers.
    async fn finalize(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Result<bool> {
        let call = call(context);
        Box::pin(call.services.jobs.finalize(call.caller(), board_id(board), to_scope(scope))).await
    }

    /// Succeeds once for a result, on whichever node; after that it is ALREADY_EXISTS, except for a retry with the
    /// same key. For admins, writers and the result's user.
    async fn claim_prize(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "From `finalResults`.")] result_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        idempotency_key: Option<String>,
    ) -> Result<FinalResult> {
        let (call, board) = (call(context), board_id(board));
        let claiming =
            call.writer().claim_prize(call.caller(), &board, &result_id, idempotency_key.as_deref());
        Box::pin(claiming).await.map(FinalResult)
    }

    /// Takes a snapshot of a window that has `history`, and answers once it is stored. For movement since the last
    /// round or match day. For admins and writers.
    async fn take_snapshot(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        #[graphql(desc = "Default: the first that has `history`.")] window: Option<String>,
    ) -> Result<DateTime> {
        let call = call(context);
        Box::pin(call.services.jobs.take_snapshot(call.caller(), board_id(board), window)).await.map(DateTime)
    }
}
