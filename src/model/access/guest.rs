//! Guests: players who have no account anywhere else.
//!
//! A guest's id is a digest of their secret. So their token needs no record besides their user, and lasts as long.

use super::token::{Issued, Rights, Role, Token};
use crate::model::digest::digest;
use crate::model::time::{DAY, Micros};

pub const GUEST_SECRET_PREFIX: &str = "rwg_";
/// A guest who has never scored is removed after this time.
pub const KEEP_IDLE_GUESTS: Micros = 30 * DAY;

pub fn guest_id(secret: &str) -> String {
    format!("guest-{}", hex::encode(&digest(secret)[..14]))
}

pub fn guest_token(user_id: String) -> Token {
    Token {
        id: "guest".into(),
        rights: Rights {
            role: Some(Role::Player),
            user_id: Some(user_id),
            is_guest: true,
            ..Rights::default()
        },
        label: None,
        expires_at: None,
        maker: None,
        issued: Issued::Here(0),
    }
}
