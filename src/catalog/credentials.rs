//! The stored tokens, signing keys and revocations, and whether a caller's token still holds by them.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::model::access::caller::Caller;
use crate::model::access::token::{Credential, Issued, NEVER, StoredCredential, forget_after};
use crate::model::digest::Digest;
use crate::model::error::{Result, require};
use crate::model::time::Time;
use crate::model::user::status::{Sanction, sanction_id};

#[derive(Default)]
pub struct Credentials {
    /// Those that are not revoked, by id.
    pub tokens: BTreeMap<String, Arc<Caller>>,
    pub by_digest: HashMap<Digest, Arc<Caller>>,
    /// Signing keys, revocations and sanctions, by id.
    others: HashMap<String, Expiring>,
    /// Until there is one, a new user needs no look-up.
    has_sanctions: bool,
    /// Nothing is to be forgotten before this.
    next_expiry: Time,
}

struct Expiring {
    credential: Credential,
    expires: Time,
}

impl Credentials {
    /// Says whether this may have ended a token.
    pub fn put(&mut self, stored: StoredCredential) -> bool {
        let StoredCredential { id, credential, expires } = stored;
        self.next_expiry = self.next_expiry.min(expires);
        if let Credential::Token { token, digest } = credential {
            let caller = Caller::new(Some(*token));
            self.by_digest.insert(digest, caller.clone());
            self.tokens.insert(id, caller);
            return false;
        }
        self.has_sanctions |= matches!(credential, Credential::Sanction(_));
        let ends = !matches!(credential, Credential::PublicKey(_));
        self.tokens.remove(&id);
        // A renewal by a node that was behind may have the earlier expiry.
        let expires = self.expiry(&id).map_or(expires, |known| known.max(expires));
        self.others.insert(id, Expiring { credential, expires });
        ends
    }

    /// Drops what the tidy job deletes from SQL. Expiries fall at midnight, so this has work once a day.
    pub fn forget_expired(&mut self, now: Time) {
        if now <= self.next_expiry {
            return;
        }
        self.next_expiry = NEVER;
        let mut keep = |expires: Time| {
            if expires >= now {
                self.next_expiry = self.next_expiry.min(expires);
            }
            expires >= now
        };
        self.tokens.retain(|_, holder| keep(forget_after(holder.expires_at())));
        self.by_digest.retain(|_, holder| keep(forget_after(holder.expires_at())));
        self.others.retain(|_, other| keep(other.expires));
    }

    /// A signing key or a revocation.
    pub fn other(&self, id: &str) -> Option<&Credential> {
        self.others.get(id).map(|other| &other.credential)
    }

    /// What an erased user of this id has left behind.
    pub fn sanction(&self, user_id: &str) -> Option<Sanction> {
        match self.has_sanctions.then(|| self.other(&sanction_id(user_id)))? {
            Some(Credential::Sanction(sanction)) => Some(*sanction),
            _ => None,
        }
    }

    /// Of a signing key or a revocation.
    pub fn expiry(&self, id: &str) -> Option<Time> {
        self.others.get(id).map(|other| other.expires)
    }

    /// Whether this node has heard of the token, be it valid or revoked.
    pub fn knows(&self, id: &str) -> bool {
        self.tokens.contains_key(id) || self.others.contains_key(id)
    }

    pub fn check(&self, caller: &Caller, now: Time) -> Result<()> {
        let Some(token) = &caller.token else { return Ok(()) };
        require!(
            token.expires_at.is_none_or(|end| now < end),
            Unauthenticated,
            "The token has expired. Get a new one."
        );
        require!(
            !caller.key_is_withdrawn(),
            Unauthenticated,
            "The sign-in provider has withdrawn the key that signed the token. Get a new one."
        );
        let cut_off = match (caller.cutoff_id.as_ref().and_then(|id| self.other(id)), token.issued) {
            (Some(Credential::Cutoff { seq, .. }), Issued::Here(issued)) => issued < *seq,
            (Some(Credential::Cutoff { time, seq }), Issued::ByProvider(issued)) => {
                issued <= *time || caller.sign_in.as_ref().is_some_and(|sign_in| sign_in.first_seen < *seq)
            }
            _ => false,
        };
        let maker = |id: &&String| self.tokens.get(*id)?.token.as_ref()?.maker.as_ref();
        let mut makers = std::iter::successors(token.maker.as_ref(), maker);
        let revoked =
            cut_off || self.others.contains_key(&token.id) || makers.any(|id| !self.tokens.contains_key(id));
        require!(
            !revoked,
            Unauthenticated,
            "The token was revoked, or the one that made it was. Get a new one."
        );
        Ok(())
    }
}
