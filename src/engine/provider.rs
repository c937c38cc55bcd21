//! Takes a sign-in provider's JWTs as players' tokens.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use parking_lot::RwLock;
use serde::Deserialize;
use tokio::sync::Mutex;

use super::auth::unknown_token;
use super::shared_run::SharedRun;
use crate::model::error::{Result, error};
use crate::model::limits::check_id;
use crate::model::time::SECOND;
use crate::model::token::{Issued, Rights, Role, Token};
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
    keys: RwLock<Vec<Jwk>>,
    fetching: SharedRun,
    next_fetch: Mutex<Instant>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    exp: f64,
    iat: Option<f64>,
}

impl Provider {
    pub fn new(settings: ProviderSettings) -> anyhow::Result<Self> {
        let url = reqwest::Url::parse(&settings.jwks_url).context("RANKWIRE_JWKS_URL is not a URL")?;
        ensure!(matches!(url.scheme(), "https" | "http"), "RANKWIRE_JWKS_URL must start with https://");
        let client = reqwest::Client::builder().timeout(FETCH_TIMEOUT).build()?;
        let next_fetch = Mutex::new(Instant::now());
        Ok(Self { settings, client, keys: RwLock::default(), fetching: SharedRun::default(), next_fetch })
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
            // A key of a kind that we don't know must not hide the others.
            let keys: Vec<Jwk> =
                set.keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).collect();
            let old = std::mem::replace(&mut *self.keys.write(), keys.clone());
            if old.iter().any(|key| !keys.contains(key)) {
                on_withdrawal();
            }
            Ok(())
        };
        self.fetching.run(job).await
    }

    /// `on_withdrawal` is called when the provider turns out to have dropped a key.
    pub async fn verify(&self, jwt: &str, on_withdrawal: impl Fn()) -> Result<Token> {
        let header = jsonwebtoken::decode_header(jwt).map_err(|_| unknown_token())?;
        let named = |key: &&Jwk| header.kid.is_none() || key.common.key_id == header.kid;
        let key = || self.keys.read().iter().find(named).and_then(|key| DecodingKey::from_jwk(key).ok());
        if key().is_none() {
            self.fetch(on_withdrawal).await?;
        }
        let refused = |cause: &dyn std::fmt::Display| {
            error!(Unauthenticated, "The sign-in token was refused: {cause}.")
        };
        // A published key is no secret, so it must not verify a shared-secret signature.
        let key = key().filter(|key| key.family() != AlgorithmFamily::Hmac);
        let key = key.ok_or_else(|| refused(&"the provider has no such public key"))?;

        let mut validation = Validation::new_for_family(key.family());
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.validate_nbf = true;
        let claims: Claims =
            jsonwebtoken::decode(jwt, &key, &validation).map_err(|cause| refused(&cause))?.claims;
        check_id("its subject", &claims.sub)
            .map_err(|cause| refused(&cause.message.trim_end_matches('.')))?;

        let time = |seconds: f64| (seconds * SECOND as f64) as i64;
        let boards = Some(self.settings.boards.clone());
        Ok(Token {
            id: "sign-in".into(),
            rights: Rights {
                role: Some(Role::Player),
                user_id: Some(claims.sub),
                boards,
                ..Rights::default()
            },
            label: None,
            expires_at: Some(time(claims.exp)),
            maker: None,
            issued: Issued::ByProvider(claims.iat.map_or(0, time)),
        })
    }
}
