//! From a bearer secret to a caller, and whether that caller's token still holds.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use foldhash::HashMap;
use quick_cache::sync::Cache;
use sha2::{Digest as _, Sha256};
use tokio::sync::watch;

use super::Engine;
use super::provider::{Provider, ProviderKey, ProviderSettings};
use super::signing::{self, Signer};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::error::{Error, Result, error, require};
use crate::model::time::{Micros, SECOND, Time};
use crate::model::token::{Credential, Issued, Rights, Role, Token};

pub const SECRET_PREFIX: &str = "rw_";
const ADMIN_KEY_ID: &str = "admin-key";
/// Spares a signature check for each request of this many players.
const REMEMBERED_PLAYERS: usize = 200_000;
/// A revocation reaches every node within this time.
const REVOCATION_LAG: Micros = 2 * SECOND;

pub type Digest = [u8; 32];

pub fn digest(bytes: impl AsRef<[u8]>) -> Digest {
    Sha256::digest(bytes).into()
}

/// A short name for a value, from which the value can't be read.
pub fn fingerprint(value: &impl serde::Serialize) -> String {
    URL_SAFE_NO_PAD.encode(&digest(serde_json::to_vec(value).unwrap_or_default())[..18])
}

pub fn random_text<const BYTES: usize>() -> String {
    URL_SAFE_NO_PAD.encode(rand::random::<[u8; BYTES]>())
}

pub fn cutoff_id(user_id: &str) -> String {
    format!("cutoff:{}", fingerprint(&user_id))
}

/// What a node knows of a provider's JWT, beyond its claims.
struct SignIn {
    key: Arc<ProviderKey>,
    /// The last commit before the node first saw the JWT. Any later revocation is after its issue, whatever
    /// its `iat` says.
    first_seen: Seq,
}

pub struct Caller {
    pub rights: Rights,
    token: Option<Token>,
    cutoff_id: Option<String>,
    sign_in: Option<SignIn>,
    /// Equal for callers who get the same answers, as long as none shows a user's private fields.
    pub audience: Digest,
    /// Equal for callers who always get the same rankings.
    pub private_audience: Digest,
}

impl Caller {
    fn new(token: Option<Token>) -> Arc<Self> {
        Self::with_sign_in(token, None)
    }

    fn with_sign_in(token: Option<Token>, sign_in: Option<SignIn>) -> Arc<Self> {
        let rights = token.as_ref().map(|token| token.rights.clone()).unwrap_or_default();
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

    fn key_is_withdrawn(&self) -> bool {
        self.sign_in.as_ref().is_some_and(|sign_in| sign_in.key.is_withdrawn())
    }

    pub fn token(&self) -> Option<&Token> {
        self.token.as_ref()
    }

    /// `None` for the admin key.
    pub fn token_id(&self) -> Option<String> {
        self.token.as_ref().map(|token| token.id.clone()).filter(|id| id != ADMIN_KEY_ID)
    }

    pub fn expires_at(&self) -> Option<Time> {
        self.token.as_ref()?.expires_at
    }
}

#[derive(Default)]
pub struct Credentials {
    /// Those that are not revoked, by id.
    pub tokens: BTreeMap<String, Arc<Caller>>,
    by_digest: HashMap<Digest, Arc<Caller>>,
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
    fn knows(&self, id: &str) -> bool {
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

pub struct Authenticator {
    anonymous: Arc<Caller>,
    admin: (Digest, Arc<Caller>),
    players: Cache<Digest, Arc<Caller>>,
    pub signer: Signer,
    pub provider: Option<Provider>,
}

impl Authenticator {
    pub fn new(admin_key: &str, provider: Option<ProviderSettings>) -> anyhow::Result<Self> {
        let admin = Token {
            id: ADMIN_KEY_ID.into(),
            rights: Rights { role: Some(Role::Admin), ..Rights::default() },
            label: Some("The admin key".into()),
            expires_at: None,
            maker: None,
            issued: Issued::Here(0),
        };
        Ok(Self {
            anonymous: Caller::new(None),
            admin: (digest(admin_key), Caller::new(Some(admin))),
            players: Cache::new(REMEMBERED_PLAYERS),
            signer: Signer::generate()?,
            provider: provider.map(Provider::new).transpose()?,
        })
    }
}

pub fn unknown_token() -> Error {
    error!(Unauthenticated, "The token is not one of this server's. Send it as `Authorization: Bearer …`.")
}

impl Engine {
    /// Takes the value of an `Authorization` header, with or without its scheme.
    pub async fn authenticate(&self, authorization: Option<&str>) -> Result<Arc<Caller>> {
        let value = authorization.unwrap_or_default().trim();
        let secret = match value.split_once(' ') {
            Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => secret.trim_start(),
            _ if value.is_empty() || value.eq_ignore_ascii_case("bearer") => {
                return Ok(self.auth.anonymous.clone());
            }
            _ => value,
        };
        // Only digests are compared, so the time taken tells nothing of a secret.
        let digest = digest(secret);
        if digest == self.auth.admin.0 {
            return Ok(self.auth.admin.1.clone());
        }
        let stored = self.catalog.state.read().credentials.by_digest.get(&digest).cloned();
        // A key that was withdrawn may be published again, so its JWTs are checked afresh.
        let remembered = || self.auth.players.get(&digest).filter(|caller| !caller.key_is_withdrawn());
        let caller = match stored.or_else(remembered) {
            Some(caller) => caller,
            None => Box::pin(self.recognise(secret, digest)).await?,
        };
        self.admit(&caller).await.map(|()| caller)
    }

    async fn recognise(&self, secret: &str, digest: Digest) -> Result<Arc<Caller>> {
        if secret.starts_with(SECRET_PREFIX) {
            // Another node may just have made it.
            self.refresh_promptly().await?;
            return self
                .catalog
                .state
                .read()
                .credentials
                .by_digest
                .get(&digest)
                .cloned()
                .ok_or_else(unknown_token);
        }
        let caller = if let Some(signed) = signing::Signed::parse(secret) {
            let key = || self.catalog.state.read().credentials.others.get(signed.key_id).cloned();
            if key().is_none() {
                self.refresh_promptly().await?;
            }
            let Some(Credential::PublicKey(key)) = key() else { return Err(unknown_token()) };
            let token = signed.verify(&key).ok_or_else(unknown_token)?;
            let maker_is_news =
                token.maker.as_ref().is_some_and(|id| !self.catalog.state.read().credentials.knows(id));
            if maker_is_news {
                // Another node may just have made it, and a maker that is missing counts as revoked.
                self.refresh_promptly().await?;
            }
            Caller::new(Some(token))
        } else {
            self.recognise_sign_in(secret).await?
        };
        self.auth.players.insert(digest, caller.clone());
        Ok(caller)
    }

    async fn recognise_sign_in(&self, jwt: &str) -> Result<Arc<Caller>> {
        let provider = self.auth.provider.as_ref().ok_or_else(unknown_token)?;
        let (token, key) = provider.verify(jwt, || self.recheck_open_sockets()).await?;
        if matches!(token.issued, Issued::ByProvider(issued) if issued > self.now() - REVOCATION_LAG) {
            // It may follow a revocation on another node, which must not count as later when it arrives here.
            let _ = self.refresh_promptly().await;
        }
        let first_seen = self.catalog.highest_seq.load(SeqCst);
        Ok(Caller::with_sign_in(Some(token), Some(SignIn { key, first_seen })))
    }

    fn recheck_open_sockets(&self) {
        self.catalog.revocations.send_replace(());
    }

    /// Checks that a caller's token still holds, as far as this node can find out.
    pub async fn admit(&self, caller: &Caller) -> Result<()> {
        if caller.token.is_some() {
            // Without news from SQL, public boards are still served; the rest is refused further on.
            let _ = self.require_trusted_catalog().await;
        }
        self.check_token(caller)
    }

    pub fn check_token(&self, caller: &Caller) -> Result<()> {
        if caller.token.as_ref().is_none_or(|token| token.id == ADMIN_KEY_ID) {
            return Ok(());
        }
        self.catalog.state.read().credentials.check(caller, self.now())
    }

    /// Changes when a token may have been revoked.
    pub fn revocations(&self) -> watch::Receiver<()> {
        self.catalog.revocations.subscribe()
    }

    pub(super) async fn authorize(&self, caller: &Caller, action: Action<'_>) -> Result<()> {
        caller.rights.check(action)?;
        self.require_standing(caller).await
    }

    /// For each write, since one request may hold thousands and outlast its token.
    pub(super) async fn require_standing(&self, caller: &Caller) -> Result<()> {
        self.require_trusted_catalog().await?;
        self.check_token(caller)
    }

    /// Keeps up with the sign-in provider's keys.
    pub(super) async fn follow_provider(self: Arc<Self>) {
        if let Some(provider) = &self.auth.provider {
            provider.follow(|| self.recheck_open_sockets()).await;
        }
    }
}
