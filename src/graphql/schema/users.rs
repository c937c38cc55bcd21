//! Adding and changing users: guests, moderation and merges.

use async_graphql::{Context, ID, Object};

use super::call;
use super::inputs::{UserInput, board_id, default_board};
use super::rows::User;
use super::tokens::NewToken;
use crate::model::error::Result;
use crate::model::user::Existence;
use crate::write::Moderation;

pub struct UserMutations;

#[Object]
impl UserMutations {
    /// Adds a user and enters them on a board at 0 (refused where the lowest score leads, or there are stages).
    /// Without `id`, one is generated, and a name that any user already has is ALREADY_EXISTS.
    /// With `id`, names may repeat.
    async fn add_user(
        &self,
        context: &Context<'_>,
        name: String,
        id: Option<ID>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<User> {
        let call = call(context);
        call.writer().add_user(call.caller(), name, id.map(|id| id.0), board_id(board)).await.map(User)
    }

    /// Changes a user, or creates them, on no board, if the id is new.
    async fn save_user(
        &self,
        context: &Context<'_>,
        id: ID,
        user: UserInput,
        #[graphql(desc = "Saves only a user who is new, or only one who exists. Default: either.")]
        only: Option<Existence>,
    ) -> Result<User> {
        let call = call(context);
        call.writer().save_user(call.caller(), id.0, user.try_into()?, only).await.map(User)
    }

    /// A hidden user keeps their scores and can write more, but holds no rank and counts in no total.
    async fn hide_user(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(default = true)] hidden: bool,
    ) -> Result<User> {
        let call = call(context);
        call.services.jobs.moderate(call.caller(), id.0, Moderation::Hide(hidden)).await.map(User)
    }

    /// Erases a user with all their entries and events, and ends their tokens. False if there was no such user.
    /// A player may erase themself. A ban outlives an erasure, and a hiding outlives the player's own; either then
    /// holds no more than a digest of the id.
    async fn remove_user(&self, context: &Context<'_>, id: ID) -> Result<bool> {
        let call = call(context);
        call.services.jobs.erase_user(call.caller(), id.0).await
    }

    /// Hides a user, and refuses every write of theirs, with whatever token. Lifting the ban shows them again.
    async fn ban_user(
        &self,
        context: &Context<'_>,
        id: ID,
        #[graphql(default = true, desc = "False lifts the ban, also one that has outlived its user.")] banned: bool,
    ) -> Result<User> {
        let call = call(context);
        call.services.jobs.moderate(call.caller(), id.0, Moderation::Ban(banned)).await.map(User)
    }

    /// Needs no token; FORBIDDEN unless some board admits guests. Makes a user, with an id of the server's choice,
    /// and a player's token that does not expire and writes only where `players.guests` is set. A guest who has
    /// not scored within 30 days is removed.
    async fn sign_in_guest(&self, context: &Context<'_>, name: String) -> Result<NewToken> {
        let call = call(context);
        call.services.throttle.charge_sign_in(call.source)?;
        let (token, secret) = call.writer().sign_in_guest(name).await?;
        Ok(NewToken { token: token.into(), secret })
    }

    /// Gives `from`'s writes, with their times, and their prizes to `into` on every board, and removes `from`. Where
    /// a board limits attempts or has a league, and both wrote in a period, `into` keeps only their own. If there is
    /// no user `into`, one is made like `from`. A player may merge one guest a day into themself, by giving its
    /// token, unless either is hidden or banned.
    async fn merge_users(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The user who goes.")] from: ID,
        #[graphql(desc = "The user who remains.")] into: ID,
        #[graphql(desc = "The secret of the guest `from`. A backend needs none.")] from_token: Option<String>,
    ) -> Result<User> {
        let call = call(context);
        call.services.jobs.merge_users(call.caller(), from.0, into.0, from_token.as_deref()).await.map(User)
    }
}
