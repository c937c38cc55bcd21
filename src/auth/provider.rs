//! Takes a sign-in provider's JWTs as players' tokens.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use jsonwebtoken::jwk::{Jwk, KeyOperations, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;

use super::unknown_token;
use crate::coalesce::SingleFlight;
use crate::model::access::token::{Issued, LONGEST_SIGN_IN, Rights, Role, Token};
use crate::model::error::{Error, Result, error};
use crate::model::limits::check_id;
use crate::model::time::{SECOND, Time};
use crate::telemetry::log_outage;

const REFETCH_EVERY: Duration = Duration::from_secs(300);
/// Tokens that name unknown keys can't make us ask the provider more often than this.
const FETCH_SPACING: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

pub struct ProviderSettings {
    pub jwks_url: String,
    pub issuer: String,
    pub audience: String,
    /// The private boards that its players may read.
    pub boards: Vec<String>,
}

pub struct Provider {
    settings: ProviderSettings,
    client: reqwest::Client,
    keys: RwLock<Vec<Arc<ProviderKey>>>,
    fetching: SingleFlight,
    next_fetch: Mutex<Instant>,
}

/// A key that verifies JWTs. Each caller that it let in shares `withdrawn`.
pub struct ProviderKey {
    published: Jwk,
    verifier: DecodingKey,
    pub withdrawn: Arc<AtomicBool>,
}

impl ProviderKey {
    /// `None` for a key that is not for signatures, or is of a kind that we don't know.
    fn parse(json: Value) -> Option<Self> {
        let published: Jwk = serde_json::from_value(json).ok()?;
        let verifier = DecodingKey::from_jwk(&published).ok()?;
        let signs =
            |operation: &KeyOperations| matches!(operation, KeyOperations::Sign | KeyOperations::Verify);
        let usable = published.common.public_key_use != Some(PublicKeyUse::Encryption)
            && published.common.key_operations.as_ref().is_none_or(|operations| operations.iter().any(signs))
            // A published key is no secret, so it must not verify a shared-secret signature.
            && verifier.family() != AlgorithmFamily::Hmac;
        usable.then(|| Self { published, verifier, withdrawn: Arc::default() })
    }

    fn id(&self) -> Option<&str> {
        self.published.common.key_id.as_deref()
    }

    /// What is published beside a key, such as its certificate, may change while the key stays.
    fn is_same_as(&self, other: &Self) -> bool {
        self.id() == other.id() && self.published.algorithm == other.published.algorithm
    }

    fn signed(&self, jwt: &str, header: &Header) -> bool {
        let Some((message, signature)) = jwt.rsplit_once('.') else { return false };
        (header.kid.is_none() || header.kid.as_deref() == self.id())
            && self.verifier.family().algorithms().contains(&header.alg)
            && jsonwebtoken::crypto::verify(signature, message.as_bytes(), &self.verifier, header.alg)
                .unwrap_or(false)
    }
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    exp: f64,
    iat: Option<f64>,
    aud: Option<Value>,
    /// Clerk's name for the application.
    azp: Option<Value>,
    /// Cognito's name for it.
    client_id: Option<Value>,
}

impl Claims {
    /// An `aud` has the last word: a JWT for another API is not ours, though our application asked for it.
    fn is_for(&self, audience: &str) -> bool {
        match &self.aud {
            Some(Value::Array(audiences)) => audiences.iter().any(|one| one == audience),
            Some(only) => only == audience,
            None => self.azp.iter().chain(&self.client_id).any(|application| application == audience),
        }
    }

    /// The latest instant at which the JWT may have been issued: a whole `iat` stands for all of its second.
    fn issued_by(&self) -> Option<Time> {
        self.iat.map(|seconds| to_time(if seconds.fract() == 0.0 { seconds + 1.0 } else { seconds }))
    }
}

fn to_time(seconds: f64) -> Time {
    (seconds * SECOND as f64) as Time
}

fn refused(cause: impl std::fmt::Display) -> Error {
    error!(Unauthenticated, "The sign-in token was refused: {cause}.")
}

impl Provider {
    pub fn new(settings: ProviderSettings) -> anyhow::Result<Self> {
        let url = reqwest::Url::parse(&settings.jwks_url).context("RANKWIRE_JWKS_URL is not a URL")?;
        ensure!(matches!(url.scheme(), "https" | "http"), "RANKWIRE_JWKS_URL must start with https://");
        let client = reqwest::Client::builder().timeout(FETCH_TIMEOUT).build()?;
        let next_fetch = Mutex::new(Instant::now());
        Ok(Self { settings, client, keys: RwLock::default(), fetching: SingleFlight::default(), next_fetch })
    }

    pub async fn follow(&self, on_withdrawal: impl Fn()) {
        loop {
            let _ = self.fetch(&on_withdrawal).await;
            tokio::time::sleep(REFETCH_EVERY).await;
        }
    }

    async fn fetch(&self, on_withdrawal: impl Fn()) -> Result<()> {
        let job = async {
            let mut next_fetch = self.next_fetch.lock().await;
            tokio::time::sleep_until((*next_fetch).into()).await;
            *next_fetch = Instant::now() + FETCH_SPACING;
            let request = async {
                self.client.get(&self.settings.jwks_url).send().await?.error_for_status()?.json().await
            };
            let set: KeySet = request.await.map_err(|cause: reqwest::Error| {
                log_outage("sign-in provider", format_args!("{:#}", anyhow::Error::from(cause)));
                error!(Unavailable, "The sign-in provider's keys can't be fetched. Try again shortly.")
            })?;
            if self.replace_keys(set) {
                on_withdrawal();
            }
            Ok(())
        };
        self.fetching.run(job).await
    }

    /// Says whether a key was withdrawn.
    fn replace_keys(&self, set: KeySet) -> bool {
        let mut keys = self.keys.write();
        let old = std::mem::take(&mut *keys);
        for key in set.keys.into_iter().filter_map(ProviderKey::parse) {
            let known = old.iter().find(|known| known.is_same_as(&key));
            keys.push(known.cloned().unwrap_or_else(|| Arc::new(key)));
        }
        let mut any_withdrawn = false;
        for gone in old.iter().filter(|old| !keys.iter().any(|key| key.is_same_as(old))) {
            gone.withdrawn.store(true, Relaxed);
            any_withdrawn = true;
        }
        any_withdrawn
    }

    /// The key that made the JWT's signature. Without a `kid`, each is tried.
    async fn find_signer(&self, jwt: &str, on_withdrawal: impl Fn()) -> Result<Arc<ProviderKey>> {
        let header = jsonwebtoken::decode_header(jwt).map_err(|_| unknown_token())?;
        let signer = || self.keys.read().iter().find(|key| key.signed(jwt, &header)).cloned();
        if let Some(key) = signer() {
            return Ok(key);
        }
        let names_known_key =
            header.kid.is_some() && self.keys.read().iter().any(|key| key.id() == header.kid.as_deref());
        if !names_known_key {
            // The provider may just have added it.
            self.fetch(on_withdrawal).await?;
        }
        signer().ok_or_else(|| refused("none of the provider's public keys made its signature"))
    }

    /// `on_withdrawal` is called when the provider turns out to have dropped a key.
    pub async fn verify(
        &self,
        jwt: &str,
        now: Time,
        on_withdrawal: impl Fn(),
    ) -> Result<(Token, Arc<ProviderKey>)> {
        let key = self.find_signer(jwt, on_withdrawal).await?;
        let mut validation = Validation::new_for_family(key.verifier.family());
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_required_spec_claims(&["exp", "iss", "sub"]);
        validation.validate_nbf = true;
        // The library knows only `aud`, so the audience is checked below.
        validation.validate_aud = false;
        let claims: Claims = jsonwebtoken::decode(jwt, &key.verifier, &validation).map_err(refused)?.claims;
        if !claims.is_for(&self.settings.audience) {
            return Err(refused(
                "its `aud`, or without one its `azp` or `client_id`, is not RANKWIRE_JWT_AUDIENCE",
            ));
        }
        check_id("its subject", &claims.sub).map_err(|cause| refused(cause.message.trim_end_matches('.')))?;

        // Revocations are forgotten in time, so a JWT of unknown or great age could be one that was revoked.
        let issued = claims.issued_by().ok_or_else(|| refused("it has no `iat`"))?;
        let expires_at = to_time(claims.exp).min(issued.min(now) + LONGEST_SIGN_IN);
        let boards = Some(self.settings.boards.clone());
        let token = Token {
            id: "sign-in".into(),
            rights: Rights {
                role: Some(Role::Player),
                user_id: Some(claims.sub),
                boards,
                ..Rights::default()
            },
            label: None,
            expires_at: Some(expires_at),
            maker: None,
            issued: Issued::ByProvider(issued),
        };
        Ok((token, key))
    }
}
