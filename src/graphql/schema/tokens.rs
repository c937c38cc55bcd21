use async_graphql::{ID, InputObject, SimpleObject};

use super::inputs::{SegmentInput, strings};
use super::rows::Segment;
use super::scalars::{DateTime, Duration};
use crate::model::access::token::{self, Rights, Role};
use crate::write;

/// What a new token may do. It ends when the token that made it does, if not before.
#[derive(InputObject)]
pub struct Grant {
    /// Its kind of rights.
    role: Role,
    /// What it is for, shown in `tokens`.
    label: Option<String>,
    /// Who a PLAYER is.
    user_id: Option<ID>,
    /// The private boards that a reader or a player may read, or the only boards that a writer runs.
    boards: Option<Vec<ID>>,
    /// For a reader or a player: on private boards, a read must name one of these segments in its scope, and
    /// `topSegments` lists only these. Public boards stay public.
    segments: Option<Vec<SegmentInput>>,
    /// Default: a day for players, never for the other roles.
    expires_in: Option<Duration>,
}

impl From<Grant> for write::Grant {
    fn from(grant: Grant) -> Self {
        let rights = Rights {
            role: Some(grant.role),
            user_id: grant.user_id.map(|id| id.0),
            boards: grant.boards.map(strings),
            segments: grant.segments.map(|segments| segments.into_iter().map(Into::into).collect()),
            ..Rights::default()
        };
        Self { rights, label: grant.label, expires_in: grant.expires_in.map(|length| length.0) }
    }
}

/// A token, without its secret.
#[derive(SimpleObject)]
pub struct Token {
    /// For `revokeToken`, and in the events that it writes.
    id: ID,
    /// Its kind of rights.
    role: Role,
    /// What it is for.
    label: Option<String>,
    /// Who a PLAYER is.
    user_id: Option<ID>,
    /// As granted.
    #[graphql(tag = "weight=200")]
    boards: Option<Vec<ID>>,
    /// As granted.
    #[graphql(tag = "weight=200")]
    segments: Option<Vec<Segment>>,
    /// Null if it never does.
    expires_at: Option<DateTime>,
}

impl From<token::Token> for Token {
    fn from(token::Token { id, rights, label, expires_at, .. }: token::Token) -> Self {
        Self {
            id: id.into(),
            role: rights.role.unwrap_or(Role::Reader),
            label,
            user_id: rights.user_id.map(ID),
            boards: rights.boards.map(|ids| ids.into_iter().map(ID).collect()),
            segments: rights.segments.map(|segments| segments.into_iter().map(Segment).collect()),
            expires_at: expires_at.map(DateTime),
        }
    }
}

/// A token that has just been made.
#[derive(SimpleObject)]
pub struct NewToken {
    /// What it may do.
    pub token: Token,
    /// Shown once. Sent as `Authorization: Bearer …`, and on a websocket as the `authorization` value
    /// of the connection_init payload.
    pub secret: String,
}
