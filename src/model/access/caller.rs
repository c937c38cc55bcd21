//! Whoever sent a request, as far as their token tells.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::model::Seq;
use crate::model::access::token::{Rights, Role, Token};
use crate::model::digest::{Digest, digest, fingerprint};
use crate::model::time::Time;

pub const ADMIN_KEY_ID: &str = "admin-key";

/// The id of the credential that ends a player's earlier tokens.
pub fn cutoff_id(user_id: &str) -> String {
    format!("cutoff:{}", fingerprint(&user_id))
}

/// What a node knows of a provider's JWT, beyond its claims.
pub struct SignIn {
    /// Set when the provider withdraws the key that signed it.
    pub key_withdrawn: Arc<AtomicBool>,
    /// The catalog's version when the node first saw the JWT. Any later revocation is after its issue,
    /// whatever its `iat` says.
    pub first_seen: Seq,
}

pub struct Caller {
    pub rights: Rights,
    pub token: Option<Token>,
    pub sign_in: Option<SignIn>,
    /// For a player. Worked out once, since every request looks it up.
    pub cutoff_id: Option<String>,
    /// Equal for callers who get the same answers, as long as none shows a user's private fields.
    pub audience: Digest,
    /// Equal for callers who always get the same rankings.
    pub private_audience: Digest,
}

impl Caller {
    pub fn new(token: Option<Token>) -> Arc<Self> {
        Self::with_sign_in(token, None)
    }

    /// For what the node reads on its own account.
    pub fn the_node() -> Arc<Self> {
        Self::with_rights(Rights { role: Some(Role::Admin), ..Rights::default() }, None, None)
    }

    pub fn with_sign_in(token: Option<Token>, sign_in: Option<SignIn>) -> Arc<Self> {
        Self::with_rights(
            token.as_ref().map(|token| token.rights.clone()).unwrap_or_default(),
            token,
            sign_in,
        )
    }

    fn with_rights(rights: Rights, token: Option<Token>, sign_in: Option<SignIn>) -> Arc<Self> {
        let audience = |rights: &Rights| digest(fingerprint(rights));
        Arc::new(Self {
            audience: audience(&Rights { user_id: None, ..rights.clone() }),
            private_audience: audience(&rights),
            cutoff_id: rights.user_id.as_deref().map(cutoff_id),
            rights,
            token,
            sign_in,
        })
    }

    pub fn key_is_withdrawn(&self) -> bool {
        self.sign_in.as_ref().is_some_and(|sign_in| sign_in.key_withdrawn.load(Relaxed))
    }

    /// `None` for the admin key.
    pub fn token_id(&self) -> Option<String> {
        self.token.as_ref().map(|token| token.id.clone()).filter(|id| id != ADMIN_KEY_ID)
    }

    pub fn expires_at(&self) -> Option<Time> {
        self.token.as_ref()?.expires_at
    }
}
