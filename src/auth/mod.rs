//! From a bearer secret to a caller, and whether that caller's token still holds.

mod guests;
mod provider;
mod signing;
mod throttle;

use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use quick_cache::sync::Cache;
use tokio::sync::watch;

use self::guests::Guests;
use self::provider::Provider;
pub use self::provider::ProviderSettings;
use self::signing::Signer;
pub use self::throttle::{AddressLimits, SocketPermit, Throttle};
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::model::access::Action;
use crate::model::access::caller::{ADMIN_KEY_ID, Caller, SignIn};
use crate::model::access::guest::GUEST_SECRET_PREFIX;
use crate::model::access::token::{Credential, Issued, Rights, Role, Token};
use crate::model::digest::{Digest, digest};
use crate::model::error::{Error, Result, error};
use crate::model::time::{Micros, SECOND};
use crate::store::Store;

pub const SECRET_PREFIX: &str = "rw_";
/// A revocation reaches every node within this time.
pub const REVOCATION_LAG: Micros = 2 * SECOND;
/// Spares a signature check for each request of this many players.
const REMEMBERED_PLAYERS: usize = 200_000;

pub struct Auth {
    catalog: Arc<Catalog>,
    clock: Arc<Clock>,
    anonymous: Arc<Caller>,
    admin_digest: Digest,
    admin: Arc<Caller>,
    players: Cache<Digest, Arc<Caller>>,
    guests: Guests,
    pub signer: Signer,
    provider: Option<Provider>,
}

pub fn random_text<const BYTES: usize>() -> String {
    URL_SAFE_NO_PAD.encode(rand::random::<[u8; BYTES]>())
}

pub fn unknown_token() -> Error {
    error!(Unauthenticated, "The token is not one of this server's. Send it as `Authorization: Bearer …`.")
}

impl Auth {
    pub fn new(
        admin_key: &str,
        provider: Option<ProviderSettings>,
        store: Arc<Store>,
        catalog: Arc<Catalog>,
        clock: Arc<Clock>,
    ) -> anyhow::Result<Arc<Self>> {
        let admin = Token {
            id: ADMIN_KEY_ID.into(),
            rights: Rights { role: Some(Role::Admin), ..Rights::default() },
            label: Some("The admin key".into()),
            expires_at: None,
            maker: None,
            issued: Issued::Here(0),
        };
        Ok(Arc::new(Self {
            catalog,
            clock,
            anonymous: Caller::new(None),
            admin_digest: digest(admin_key),
            admin: Caller::new(Some(admin)),
            players: Cache::new(REMEMBERED_PLAYERS),
            guests: Guests::new(store),
            signer: Signer::generate()?,
            provider: provider.map(Provider::new).transpose()?,
        }))
    }

    /// Takes the value of an `Authorization` header, with or without its scheme.
    pub async fn authenticate(&self, authorization: Option<&str>) -> Result<Arc<Caller>> {
        let value = authorization.unwrap_or_default().trim();
        let secret = match value.split_once(' ') {
            Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => secret.trim_start(),
            _ if value.is_empty() || value.eq_ignore_ascii_case("bearer") => {
                return Ok(self.anonymous.clone());
            }
            _ => value,
        };
        // Only digests are compared, so the time taken tells nothing of a secret.
        let digest = digest(secret);
        if digest == self.admin_digest {
            return Ok(self.admin.clone());
        }
        let stored = self.catalog.credentials().by_digest.get(&digest).cloned();
        // A key that was withdrawn may be published again, so its JWTs are checked afresh.
        let remembered = || self.players.get(&digest).filter(|caller| !caller.key_is_withdrawn());
        let caller = match stored.or_else(remembered) {
            Some(caller) => caller,
            None => Box::pin(self.recognise(secret, digest)).await?,
        };
        self.admit(&caller).await.map(|()| caller)
    }

    async fn recognise(&self, secret: &str, digest: Digest) -> Result<Arc<Caller>> {
        if secret.starts_with(SECRET_PREFIX) {
            // Another node may just have made it.
            self.catalog.refresh_promptly().await?;
            return self.catalog.credentials().by_digest.get(&digest).cloned().ok_or_else(unknown_token);
        }
        if secret.starts_with(GUEST_SECRET_PREFIX) {
            return self.guests.recognise(secret, self.clock.now()).await;
        }
        let caller = if let Some(signed) = signing::Signed::parse(secret) {
            let key = || self.catalog.credentials().other(signed.key_id).cloned();
            if key().is_none() {
                self.catalog.refresh_promptly().await?;
            }
            let Some(Credential::PublicKey(key)) = key() else { return Err(unknown_token()) };
            let token = signed.verify(&key).ok_or_else(unknown_token)?;
            let maker_is_news = token.maker.as_ref().is_some_and(|id| !self.catalog.credentials().knows(id));
            if maker_is_news {
                // Another node may just have made it, and a maker that is missing counts as revoked.
                self.catalog.refresh_promptly().await?;
            }
            Caller::new(Some(token))
        } else {
            self.recognise_sign_in(secret).await?
        };
        self.players.insert(digest, caller.clone());
        Ok(caller)
    }

    async fn recognise_sign_in(&self, jwt: &str) -> Result<Arc<Caller>> {
        let provider = self.provider.as_ref().ok_or_else(unknown_token)?;
        let (token, key) = provider.verify(jwt, self.clock.now(), || self.recheck_open_sockets()).await?;
        if matches!(token.issued, Issued::ByProvider(issued) if issued > self.clock.now() - REVOCATION_LAG) {
            // It may follow a revocation on another node, which must not count as later when it arrives here.
            let _ = self.catalog.refresh_promptly().await;
        }
        let first_seen = self.catalog.version();
        Ok(Caller::with_sign_in(
            Some(token),
            Some(SignIn { key_withdrawn: key.withdrawn.clone(), first_seen }),
        ))
    }

    fn recheck_open_sockets(&self) {
        self.catalog.announce_revocation();
    }

    /// Checks that a caller's token still holds, as far as this node can find out.
    pub async fn admit(&self, caller: &Caller) -> Result<()> {
        if caller.token.is_some() {
            // Without news from SQL, public boards are still served; the rest is refused further on.
            let _ = self.catalog.require_trusted().await;
        }
        self.check_token(caller)
    }

    pub fn check_token(&self, caller: &Caller) -> Result<()> {
        if caller.token.as_ref().is_none_or(|token| token.id == ADMIN_KEY_ID) {
            return Ok(());
        }
        self.catalog.credentials().check(caller, self.clock.now())
    }

    /// Changes when a token may have been revoked.
    pub fn revocations(&self) -> watch::Receiver<()> {
        self.catalog.revocations()
    }

    pub async fn authorize(&self, caller: &Caller, action: Action<'_>) -> Result<()> {
        caller.rights.check(action)?;
        self.require_standing(caller).await
    }

    /// For each write, since one request may hold thousands and outlast its token.
    pub async fn require_standing(&self, caller: &Caller) -> Result<()> {
        self.catalog.require_trusted().await?;
        self.check_token(caller)
    }

    /// Keeps up with the sign-in provider's keys.
    pub async fn follow_provider(self: Arc<Self>) {
        if let Some(provider) = &self.provider {
            provider.follow(|| self.recheck_open_sockets()).await;
        }
    }
}
