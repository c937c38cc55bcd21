use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::error::{Result, require};
use crate::model::limits::{self, at_most, check_id};
use crate::model::ranking::Segment;
use crate::model::time::{DAY, Micros, Time};
use crate::model::user::status::Sanction;

/// Anyone reads the rankings and settings of public boards. To a caller who may not read a board, it looks
/// the same whether or not it exists. What a role is not given here is FORBIDDEN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Also reads the rankings and settings of the private boards in its `boards`.
    Reader,
    /// A reader who is `userId`, and reads the boards that admit guests too. Also reads their own user and events,
    /// saves their own name and metadata, erases themself, and writes their own score, without `at`, on boards they
    /// can read, as the board's `players` allows.
    Player,
    /// A backend. On its `boards`, reads everything, writes, removes and voids scores, and creates reader
    /// and player tokens. Without `boards` that is every board, and it also lists, changes, hides and removes
    /// users; with `boards` it may create users, but change none. No token has a right that its maker lacks.
    Writer,
    /// Everything, including boards and tokens.
    Admin,
}

/// All that decides what a caller may do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rights {
    /// `None` without a token.
    pub role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boards: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub segments: Option<Vec<Segment>>,
    /// For a player, the `boards` of the writer that made the token: the player writes nowhere else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maker_boards: Option<Vec<String>>,
    /// A player who writes only on the boards that admit guests.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guest: bool,
}

impl Rights {
    pub fn is_backend(&self) -> bool {
        matches!(self.role, Some(Role::Admin | Role::Writer))
    }

    /// Checks that these make sense as the grant of a new token.
    pub fn check_grant(&self) -> Result<()> {
        require!(
            self.user_id.is_some() == (self.role == Some(Role::Player)),
            BadUserInput,
            "A PLAYER token needs a userId, and the other roles take none."
        );
        require!(
            self.boards.is_none() || self.role != Some(Role::Admin),
            BadUserInput,
            "An ADMIN token can't be limited to boards. Use a WRITER."
        );
        require!(
            self.segments.is_none() || matches!(self.role, Some(Role::Reader | Role::Player)),
            BadUserInput,
            "Only READER and PLAYER tokens can be limited to segments."
        );
        self.user_id.iter().try_for_each(|id| check_id("The user id", id))?;
        let (boards, segments) = (self.boards.iter().flatten(), self.segments.iter().flatten());
        at_most("The number of boards", boards.clone().count(), limits::LIST)?;
        at_most("The number of segments", segments.clone().count(), limits::LIST)?;
        boards.into_iter().try_for_each(|id| check_id("A board id", id))?;
        segments.into_iter().try_for_each(Segment::check)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    pub rights: Rights,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// The token that made this one, and takes it along when it ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maker: Option<String>,
    pub issued: Issued,
}

/// When a token was made, for comparing with `revokePlayerTokens`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Issued {
    Here(Seq),
    /// The latest instant that its `iat` allows.
    ByProvider(Time),
}

/// What is stored about tokens. None of it is secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Credential {
    /// A token other than a player's, with the SHA-256 of its secret.
    Token {
        token: Box<Token>,
        digest: [u8; 32],
    },
    Revoked,
    /// Ends a player's tokens issued until then.
    Cutoff {
        seq: Seq,
        time: Time,
    },
    /// Verifies players' tokens. The private half never leaves the memory of the node that made it.
    PublicKey(Vec<u8>),
    Sanction(Sanction),
}

/// A provider's JWT works for no longer than this after its issue, so that a cutoff need not last for ever.
pub const LONGEST_SIGN_IN: Micros = 30 * DAY;
/// The expiry of a credential that is never forgotten.
pub const NEVER: Time = Time::MAX;

pub struct StoredCredential {
    pub id: String,
    pub credential: Credential,
    /// After this it makes no difference to any token, and is forgotten.
    pub expires: Time,
}

/// When to forget a credential that matters until `end`: at a midnight, at least a day later. The margin
/// covers nodes whose clocks differ. The rounding lets a signing key's row stay as it is for a day.
pub fn forget_after(end: Option<Time>) -> Time {
    end.map_or(NEVER, |end| (end / DAY + 2).saturating_mul(DAY))
}
