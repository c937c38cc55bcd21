//! What moderators, guests' sign-ins and merges record about a user.

use serde::{Deserialize, Serialize};

use crate::model::digest::fingerprint;
use crate::model::error::{Error, error};
use crate::model::time::Time;

/// Nothing is stored for the default, which most users have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Status {
    pub banned: bool,
    pub name_locked: bool,
    /// The secret that their id was made from signs them in.
    pub is_guest: bool,
    pub merge: Option<Box<Merge>>,
    pub last_guest: Option<Box<MergedGuest>>,
}

/// A user's side of a merge that is under way, with the id of the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Merge {
    Into(String),
    From(String),
}

/// The last guest whom a player merged into themself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergedGuest {
    pub id_digest: String,
    pub at: Time,
}

impl Status {
    /// They are being merged into another user, and take no more writes.
    pub fn is_leaving(&self) -> bool {
        matches!(self.merge.as_deref(), Some(Merge::Into(_)))
    }
}

/// What outlives a user's erasure, and holds for the next user of their id.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sanction {
    Hidden,
    Banned,
}

/// The id of the credential that holds a sanction.
pub fn sanction_id(user_id: &str) -> String {
    format!("sanction:{}", fingerprint(&user_id))
}

pub fn is_banned(user_id: &str) -> Error {
    error!(Forbidden, "The user {user_id:?} is banned.")
}
