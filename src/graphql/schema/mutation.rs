use async_graphql::{Context, ID, Object, SimpleObject};

use super::boards::Board;
use super::call;
use super::events::ScoreEvent;
use super::inputs::{ScoreChange, WriteOptions, board_id, default_board, strings};
use super::leagues::LeagueMutations;
use super::periods::PeriodMutations;
use super::scalars::Score;
use super::settings::BoardSettings;
use super::tokens::{Grant, NewToken};
use super::updates::ScoreUpdate;
use super::users::UserMutations;
use super::webhooks::WebhookMutations;
use crate::model::error::Result;
use crate::model::scoring::change::{Change, Operator};

pub struct Mutation;

async fn apply(
    context: &Context<'_>,
    changes: Vec<ScoreChange>,
    key: Option<String>,
) -> Result<Vec<ScoreUpdate>> {
    let (call, count) = (call(context), changes.len());
    let convert = |(index, change): (usize, ScoreChange)| {
        Change::try_from(change).map_err(|error| error.in_change(index, count))
    };
    let changes = changes.into_iter().enumerate().map(convert).collect::<Result<_>>()?;
    let (updates, published) = call.writer().apply_scores(call.caller(), changes, key.as_deref()).await?;
    call.unpublished.lock().extend(published);
    Ok(updates.into_iter().map(ScoreUpdate).collect())
}

async fn apply_one(context: &Context<'_>, change: ScoreChange, key: Option<String>) -> Result<ScoreUpdate> {
    Ok(apply(context, vec![change], key).await?.remove(0))
}

/// A mutation is answered once it is committed to SQL. Every read that starts afterwards sees it.
#[Object]
impl Mutation {
    #[graphql(flatten)]
    async fn user_mutations(&self) -> UserMutations {
        UserMutations
    }

    /// Adds `by`, which may be negative, to the score, and each tiebreak to its own.
    async fn increment_score(
        &self,
        context: &Context<'_>,
        user_id: ID,
        by: Score,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        options: Option<WriteOptions>,
        idempotency_key: Option<String>,
    ) -> Result<ScoreUpdate> {
        apply_one(
            context,
            ScoreChange { user_id, operator: Operator::Increment, value: by, board, options },
            idempotency_key,
        )
        .await
    }

    /// Replaces the score.
    async fn set_score(
        &self,
        context: &Context<'_>,
        user_id: ID,
        score: Score,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        options: Option<WriteOptions>,
        idempotency_key: Option<String>,
    ) -> Result<ScoreUpdate> {
        apply_one(
            context,
            ScoreChange { user_id, operator: Operator::Set, value: score, board, options },
            idempotency_key,
        )
        .await
    }

    /// Keeps the better result, whole: its score, tiebreaks and metadata. Each window keeps its own best.
    async fn submit_best_score(
        &self,
        context: &Context<'_>,
        user_id: ID,
        score: Score,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        options: Option<WriteOptions>,
        idempotency_key: Option<String>,
    ) -> Result<ScoreUpdate> {
        apply_one(
            context,
            ScoreChange { user_id, operator: Operator::Best, value: score, board, options },
            idempotency_key,
        )
        .await
    }

    /// Applies all the changes, in order, or none. They may span boards. A refusal names the change at
    /// fault in `extensions.index`.
    async fn apply_scores(
        &self,
        context: &Context<'_>,
        changes: Vec<ScoreChange>,
        idempotency_key: Option<String>,
    ) -> Result<Vec<ScoreUpdate>> {
        apply(context, changes, idempotency_key).await
    }

    /// Takes a user off a board, in every window and period that is not final. False if they were not on it.
    async fn remove_score(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<bool> {
        let call = call(context);
        call.writer().remove_score(call.caller(), board_id(board), user_id.0).await
    }

    /// Undoes writes (a typo, a cheat), also on a closed board: every window and period of their users
    /// that is not final becomes what it would be without them.
    /// Refused if `keepEvents` has dropped events that this needs.
    /// Returns the events named, now voided.
    async fn void_score_events(
        &self,
        context: &Context<'_>,
        ids: Option<Vec<ID>>,
        refs: Option<Vec<ID>>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<Vec<ScoreEvent>> {
        let call = call(context);
        Ok(call
            .writer()
            .void_events(
                call.caller(),
                board_id(board),
                &strings(ids.unwrap_or_default()),
                strings(refs.unwrap_or_default()),
            )
            .await?
            .into_iter()
            .map(ScoreEvent)
            .collect())
    }

    /// Makes an empty board, which is private unless its settings say otherwise.
    async fn create_board(
        &self,
        context: &Context<'_>,
        id: ID,
        settings: Option<BoardSettings>,
    ) -> Result<Board> {
        let call = call(context);
        call.writer()
            .create_board(call.caller(), id.0, settings.unwrap_or_default().into_edit())
            .await
            .map(Board)
    }

    /// Changes the settings that are given. Null restores a setting's default.
    ///
    /// The board becomes what it would be had it always had the new rules; windows are matched by key. A small
    /// board is done when this answers. On a large one the old rules hold until `Board.rebuild` ends, and the other
    /// settings apply at once. New rules replace any that are under way. Rules that a kept event breaks, or that
    /// need events which `keepEvents` has dropped, are refused, and the message names the setting.
    async fn update_board(
        &self,
        context: &Context<'_>,
        id: ID,
        settings: BoardSettings,
        #[graphql(
            desc = "The keys of windows whose results may be given up, although the ledger could not build them again.",
            tag = "position"
        )]
        drop_windows: Option<Vec<String>>,
    ) -> Result<Board> {
        let (call, drop_windows) = (call(context), drop_windows.unwrap_or_default());
        Box::pin(call.writer().update_board(call.caller(), id.0, settings.into_edit(), drop_windows))
            .await
            .map(Board)
    }

    /// Removes a board's entries, events, final rankings and snapshots, and keeps its settings and webhooks.
    async fn clear_board(&self, context: &Context<'_>, id: ID) -> Result<Board> {
        let call = call(context);
        call.writer().clear_board(call.caller(), id.0).await.map(Board)
    }

    /// Removes a board and ends its subscriptions. False if there was none. The board `default` can only be cleared.
    async fn delete_board(&self, context: &Context<'_>, id: ID) -> Result<bool> {
        let call = call(context);
        call.writer().delete_board(call.caller(), id.0).await
    }

    /// Makes a token, and shows its secret this once.
    async fn create_token(&self, context: &Context<'_>, grant: Grant) -> Result<NewToken> {
        let call = call(context);
        let (token, secret) = call.writer().create_token(call.caller(), grant.into()).await?;
        Ok(NewToken { token: token.into(), secret })
    }

    /// Ends a token and those that it made. Takes effect on every node within two seconds, on open sockets
    /// too. False if there was nothing to revoke.
    async fn revoke_token(&self, context: &Context<'_>, id: ID) -> Result<bool> {
        let call = call(context);
        call.writer().revoke_token(call.caller(), id.0).await
    }

    /// Revokes every token issued to this player so far.
    async fn revoke_player_tokens(&self, context: &Context<'_>, user_id: ID) -> Result<bool> {
        let call = call(context);
        call.writer().revoke_player_tokens(call.caller(), user_id.0).await
    }

    /// Compares the board's rankings in the index with SQL. It is safe while writes go on.
    async fn check_index(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
        #[graphql(default = false, desc = "If there is a fault, load the board again from SQL.")]
        repair: bool,
    ) -> Result<IndexCheck> {
        let call = call(context);
        let check = Box::pin(call.rankings().check_index(call.caller(), &board_id(board), repair)).await?;
        Ok(IndexCheck {
            rankings: check.rankings as i32,
            entries: check.entries as i32,
            faults: check.faults,
            repaired: check.repaired,
        })
    }

    #[graphql(flatten)]
    async fn period_mutations(&self) -> PeriodMutations {
        PeriodMutations
    }

    #[graphql(flatten)]
    async fn league_mutations(&self) -> LeagueMutations {
        LeagueMutations
    }

    #[graphql(flatten)]
    async fn webhook_mutations(&self) -> WebhookMutations {
        WebhookMutations
    }
}

/// How a board's index compares with SQL.
#[derive(SimpleObject)]
struct IndexCheck {
    /// How many rankings were compared: those that were loaded.
    rankings: i32,
    /// How many rows they should have.
    entries: i32,
    /// Up to 100 differences, in words.
    faults: Vec<String>,
    /// Whether the board was dropped from the index, to be loaded again.
    repaired: bool,
}
