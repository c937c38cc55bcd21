// A resolver's arguments are the API's.
#![allow(clippy::too_many_arguments)]

use async_graphql::{Context, ID, Object};

use super::access::Access;
use super::boards::Board;
use super::call;
use super::connections::{
    BoardConnection, PlaceConnection, ScoreEventConnection, TokenConnection, UserConnection,
};
use super::events::ScoreEvent;
use super::inputs::{RankingScope, ScoreChange, board_id, default_board, strings, to_scope};
use super::leagues::LeagueQueries;
use super::periods::PeriodQueries;
use super::places::Place;
use super::rows::{Entry, EntryConnection, SegmentConnection, User};
use super::scalars::Score;
use super::scores::{WindowPreview, WindowScore};
use super::tokens::Token;
use super::webhooks::WebhookQueries;
use crate::model::error::Result;
use crate::model::ranking::{Measure, Scope};
use crate::read::{Paging, PlaceFilter};

const DEFAULT_RADIUS: i32 = 5;

pub struct Query;

// A nullable field gives `Option<Result>`: the library lets the error of a `Result<Option>` null its parent.

/// Errors carry `extensions.code`, and a message that names the cause and the way out: BAD_USER_INPUT,
/// NOT_FOUND, ALREADY_EXISTS, OUT_OF_RANGE, BOARD_CLOSED, PERIOD_FINAL, BOARD_FULL, NO_ATTEMPTS_LEFT,
/// IDEMPOTENCY_CONFLICT, CURSOR_EXPIRED, UNAUTHENTICATED, FORBIDDEN, LIMIT_EXCEEDED, RATE_LIMITED, INTERNAL,
/// UNAVAILABLE (nothing was written) and OUTCOME_UNKNOWN (it may have been written: retry with the same idempotency key).
///
/// Pages default to 10 rows. Past these limits the answer is LIMIT_EXCEEDED: 1,000 rows a page, ids in a
/// list and changes in a batch; radius 100; ids and keys 255 bytes; names 255 characters; metadata 4 KiB;
/// 16 attributes a user, of 16 values each; 8 windows, 4 tiebreakers and 4 segment attributes a board.
///
/// Ids are opaque and compared byte for byte: `Bob`, `bob` and `a:b{c}` are three users.
#[Object]
impl Query {
    /// A user's entry. Null when the user has none here.
    #[graphql(tag = "cacheable", tag = "live")]
    async fn rank(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Option<Result<Entry>> {
        let call = call(context);
        let page =
            call.rankings().around(&call.read_context, &board_id(board), &to_scope(scope), &user_id, 0).await;
        page.map(|page| (page.total > 0).then_some(Entry(page))).transpose()
    }

    /// Entries, best first. Page by cursor, forward or backward, or jump with `offset`.
    /// A cursor marks a place in the order, so a new leader between two pages repeats no row.
    #[graphql(tag = "cacheable", tag = "live")]
    async fn top(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        #[graphql(desc = "How many entries to skip.", tag = "position")] offset: Option<i32>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Result<EntryConnection> {
        let (call, paging) = (call(context), Paging { first, after, last, before, offset });
        call.rankings()
            .range(&call.read_context, &board_id(board), &to_scope(scope), &paging, [None; 2])
            .await
            .map(EntryConnection)
    }

    /// Entries with min <= score <= max, best first, with their ranks. An omitted bound is open.
    #[graphql(tag = "cacheable", tag = "live")]
    async fn score_range(
        &self,
        context: &Context<'_>,
        min: Option<Score>,
        max: Option<Score>,
        first: Option<i32>,
        after: Option<String>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Result<EntryConnection> {
        let (call, paging) = (call(context), Paging::forward(first, after));
        let bounds = [min, max].map(|bound| bound.map(|score| score.0));
        call.rankings()
            .range(&call.read_context, &board_id(board), &to_scope(scope), &paging, bounds)
            .await
            .map(EntryConnection)
    }

    /// The 2 * radius + 1 entries around a user, shifted at either end of the board so that the page
    /// stays full. Empty when the user has no entry. Its cursors continue in `top`.
    #[graphql(tag = "cacheable", tag = "live")]
    async fn around(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "Some(DEFAULT_RADIUS)", tag = "radius")] radius: Option<i32>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Result<EntryConnection> {
        let (call, radius) = (call(context), radius.unwrap_or(DEFAULT_RADIUS));
        call.rankings()
            .around(&call.read_context, &board_id(board), &to_scope(scope), &user_id, radius)
            .await
            .map(EntryConnection)
    }

    /// The entries of these users (a friends list), all on one page, best first, with their board ranks.
    #[graphql(tag = "cacheable", tag = "live")]
    async fn among(
        &self,
        context: &Context<'_>,
        user_ids: Vec<ID>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Result<EntryConnection> {
        let call = call(context);
        call.rankings()
            .among(&call.read_context, &board_id(board), &to_scope(scope), &strings(user_ids))
            .await
            .map(EntryConnection)
    }

    /// The rank that a new user would get with this score. Tiebreakers count as the worst possible.
    #[graphql(tag = "cacheable", tag = "live")]
    async fn rank_of_score(
        &self,
        context: &Context<'_>,
        score: Score,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Result<i32> {
        let call = call(context);
        call.rankings()
            .rank_of_score(&call.read_context, &board_id(board), &to_scope(scope), score.0)
            .await
            .map(|rank| rank as i32)
    }

    /// Segments (regions, teams, a manager's staff) ranked by the sum or average of their members' scores,
    /// under the board's order and tie rule. `scope.segment` is refused here.
    #[graphql(tag = "cacheable", tag = "live")]
    async fn top_segments(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "One of the board's `segmentBy`.")] attribute: String,
        first: Option<i32>,
        after: Option<String>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
        #[graphql(desc = "What to rank them by.", default_with = "Some(Measure::Sum)")] by: Option<Measure>,
    ) -> Result<SegmentConnection> {
        let scope = Scope { totals: Some(attribute), measure: by.unwrap_or_default(), ..to_scope(scope) };
        let call = call(context);
        call.rankings()
            .top_segments(&call.read_context, &board_id(board), &scope, &Paging::forward(first, after))
            .await
            .map(SegmentConnection)
    }

    /// A ranking's entries in order of user id, for exports: paging meets each user once, even while scores
    /// change. Hidden users make a page short, so follow `pageInfo`. For admins and writers.
    #[graphql(tag = "brief")]
    async fn entries_by_user(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        scope: Option<RankingScope>,
    ) -> Result<EntryConnection> {
        let (call, paging) = (call(context), Paging::forward(first, after));
        Box::pin(call.rankings().entries_by_user(
            &call.read_context,
            &board_id(board),
            &to_scope(scope),
            &paging,
        ))
        .await
        .map(EntryConnection)
    }

    /// For a profile page: a user's present place on each board, window and stage that the caller may read.
    /// Boards come by id. In each window the overall place is first, and stages follow in the order of
    /// `stages.ids`, or else by id.
    async fn places_of(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(desc = "Only on this board.")] board: Option<ID>,
        #[graphql(desc = "Only in windows with this key.")] window: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<PlaceConnection> {
        let (call, paging) = (call(context), Paging::forward(first, after));
        let filter = PlaceFilter {
            user_id: &user_id,
            board: board.as_deref().map(String::as_str),
            window: window.as_deref(),
        };
        let places = Box::pin(call.rankings().places_of(&call.read_context, filter, &paging)).await?;
        Ok(PlaceConnection::new(places, Place::from))
    }

    /// A user's present score in each window where they have one, even if they are hidden.
    /// On a board with stages, it is the overall one. For admins and writers.
    #[graphql(tag = "items=4")]
    async fn scores_of(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<Vec<WindowScore>> {
        let call = call(context);
        let scores =
            Box::pin(call.services.scores.of_user(call.caller(), &board_id(board), &user_id)).await?;
        Ok(scores.into_iter().map(WindowScore::from).collect())
    }

    /// What a write would do in each window that it would count in, or the error that it would get.
    /// Nothing is written. For admins and writers.
    #[graphql(tag = "items=4")]
    async fn preview_score(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "As for `applyScores`.")] change: ScoreChange,
    ) -> Result<Vec<WindowPreview>> {
        let call = call(context);
        WindowPreview::list(Box::pin(call.writer().preview_score(call.caller(), change.try_into()?)).await?)
    }

    /// The ledger: every accepted write, in the order of commit.
    async fn score_events(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this user's events.")] user_id: Option<ID>,
        #[graphql(name = "ref", desc = "Only the events under this ref, of its last 1,000.")]
        reference: Option<ID>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<ScoreEventConnection> {
        let (call, paging) = (call(context), Paging { first, after, last, before, offset: None });
        let events = Box::pin(call.ledger().events(
            call.caller(),
            &board_id(board),
            user_id.map(|id| id.0).as_deref(),
            reference.map(|name| name.0).as_deref(),
            &paging,
        ))
        .await?;
        Ok(ScoreEventConnection::new(events, ScoreEvent))
    }

    /// A board's settings. Null if there is no such board.
    #[graphql(tag = "shared", tag = "live")]
    async fn board(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "default_board()")] id: Option<ID>,
    ) -> Option<Result<Board>> {
        let call = call(context);
        Box::pin(call.directory().board(&call.read_context, &board_id(id)))
            .await
            .map(|board| board.map(Board))
            .transpose()
    }

    /// The boards that the caller may read, by id.
    async fn boards(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<BoardConnection> {
        let call = call(context);
        Ok(BoardConnection::new(
            Box::pin(call.directory().boards(call.caller(), &Paging::forward(first, after))).await?,
            Board,
        ))
    }

    /// A user. Null if there is none with this id.
    async fn user(&self, context: &Context<'_>, id: ID) -> Option<Result<User>> {
        let call = call(context);
        Box::pin(call.directory().user(call.caller(), &id)).await.map(|user| user.map(User)).transpose()
    }

    /// Users, by name. `search` matches a whole id, or a name from the start of any word, whatever its letter
    /// case and accents. Results are in the order of the part that matched.
    async fn users(
        &self,
        context: &Context<'_>,
        search: Option<String>,
        #[graphql(desc = "Only those who are hidden, or only those who are not.")] hidden: Option<bool>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<UserConnection> {
        let (call, paging) = (call(context), Paging::forward(first, after));
        let users =
            Box::pin(call.directory().users(call.caller(), &search.unwrap_or_default(), hidden, &paging))
                .await?;
        Ok(UserConnection::new(users, User))
    }

    /// The tokens that are still valid, except those of players, oldest first.
    async fn tokens(
        &self,
        context: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<TokenConnection> {
        let call = call(context);
        Ok(TokenConnection::new(
            Box::pin(call.directory().tokens(call.caller(), &Paging::forward(first, after))).await?,
            Token::from,
        ))
    }

    /// The caller's own token. Null without one.
    async fn viewer(&self, context: &Context<'_>) -> Option<Token> {
        call(context).caller().token.as_ref().cloned().map(Token::from)
    }

    /// What the caller may do. `Board.access` has their rights on each board.
    async fn access(&self, context: &Context<'_>) -> Access {
        Access::of(&call(context).caller().rights)
    }

    #[graphql(flatten)]
    async fn period_queries(&self) -> PeriodQueries {
        PeriodQueries
    }

    #[graphql(flatten)]
    async fn league_queries(&self) -> LeagueQueries {
        LeagueQueries
    }

    #[graphql(flatten)]
    async fn webhook_queries(&self) -> WebhookQueries {
        WebhookQueries
    }
}
