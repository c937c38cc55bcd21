//! The stored tokens, signing keys and revocations, and whether a caller's token still holds by them.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::model::access::caller::Caller;
use crate::model::access::token::{Credential, Issued};
use crate::model::digest::Digest;
use crate::model::error::{Result, require};
use crate::model::time::Time;

#[derive(Default)]
pub struct Credentials {
    /// Those that are not revoked, by id.
    pub tokens: BTreeMap<String, Arc<Caller>>,
    pub by_digest: HashMap<Digest, Arc<Caller>>,
    pub others: HashMap<String, Credential>,
}

impl Credentials {
    /// Says whether this may have ended a token.
    pub fn put(&mut self, id: String, credential: Credential) -> bool {
        if let Credential::Token { token, digest } = credential {
            let caller = Caller::new(Some(*token));
            self.by_digest.insert(digest, caller.clone());
            self.tokens.insert(id, caller);
            return false;
        }
        let ends = !matches!(credential, Credential::PublicKey(_));
        self.tokens.remove(&id);
        self.others.insert(id, credential);
        ends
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
        let cut_off = match (caller.cutoff_id.as_ref().and_then(|id| self.others.get(id)), token.issued) {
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
