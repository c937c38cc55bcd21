//! One attempt: a signed request to an address that may be called.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aws_lc_rs::hmac;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;
use url::Host;

use crate::model::error::Result;
use crate::model::time::Time;
use crate::model::webhook::Webhook;
use crate::model::webhook::address::AllowedHosts;
use crate::model::webhook::delivery::{Attempt, Delivery, REPLY_WITHIN};

const REPLY_BYTES: usize = 1_000;
/// A name that takes longer to resolve is left for each attempt to check.
const FIRST_LOOK_UP_WITHIN: Duration = Duration::from_secs(2);

pub fn secret_text(secret: &[u8]) -> String {
    format!("whsec_{}", STANDARD.encode(secret))
}

/// The client connects to the very addresses that this has checked, so a name can't change its mind in between.
#[derive(Clone)]
struct GuardedResolver(Arc<AllowedHosts>);

impl GuardedResolver {
    /// The outer error is that of the look-up, and the inner one a refusal.
    async fn look_up(&self, host: &str) -> std::io::Result<Result<Vec<SocketAddr>>> {
        let addresses = tokio::net::lookup_host((host, 0)).await?;
        Ok(addresses.map(|address| self.0.check(host, address.ip()).map(|()| address)).collect())
    }
}

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let this = self.clone();
        Box::pin(async move { Ok(Box::new(this.look_up(name.as_str()).await??.into_iter()) as Addrs) })
    }
}

pub struct Courier {
    resolver: GuardedResolver,
    /// Made at the first attempt, since reading the system's certificates would slow every start.
    client: OnceLock<reqwest::Client>,
}

impl Courier {
    pub fn new(allowed: AllowedHosts) -> Self {
        Self { resolver: GuardedResolver(Arc::new(allowed)), client: OnceLock::new() }
    }

    /// Tells an admin at once of a URL that would be refused.
    pub async fn check_url(&self, url: &str) -> Result<()> {
        let url = self.resolver.0.parse_url(url)?;
        let Some(Host::Domain(host)) = url.host() else { return Ok(()) };
        match tokio::time::timeout(FIRST_LOOK_UP_WITHIN, self.resolver.look_up(host)).await {
            Ok(Ok(verdict)) => verdict.map(drop),
            _ => Ok(()),
        }
    }

    fn client(&self) -> reqwest::Result<&reqwest::Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        // A proxy would resolve the name itself, and a redirect could lead anywhere.
        let client = reqwest::Client::builder()
            .no_proxy()
            .redirect(Policy::none())
            .dns_resolver(self.resolver.clone())
            .timeout(Duration::from_micros(REPLY_WITHIN as u64))
            .user_agent(concat!("Rankwire/", env!("CARGO_PKG_VERSION")))
            .build()?;
        Ok(self.client.get_or_init(|| client))
    }

    pub async fn attempt(&self, webhook: &Webhook, delivery: &Delivery, at: Time) -> Attempt {
        match self.post(webhook, delivery, at).await {
            Ok((status, reply)) => Attempt { at, status: Some(status), reply },
            Err(cause) => Attempt { at, status: None, reply: cause.root_cause().to_string() },
        }
    }

    async fn post(&self, webhook: &Webhook, delivery: &Delivery, now: Time) -> anyhow::Result<(u16, String)> {
        let url = self.resolver.0.parse_url(&webhook.url)?;
        let (id, body) = (delivery.id.to_string(), delivery.body(webhook.format));
        // The receiver compares this with its own clock.
        let timestamp = jiff::Timestamp::now().as_second();
        let signed = format!("{id}.{timestamp}.{body}");
        let sign = |secret: [u8; 32]| {
            let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &secret), signed.as_bytes());
            format!("v1,{}", STANDARD.encode(tag))
        };
        let request = (self.client()?.post(url))
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", Vec::from_iter(webhook.signing_secrets(now).map(sign)).join(" "));
        let mut response = request.body(body).send().await.map_err(reqwest::Error::without_url)?;

        let mut reply = Vec::new();
        while reply.len() < REPLY_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            reply.extend_from_slice(&chunk);
        }
        reply.truncate(REPLY_BYTES);
        Ok((response.status().as_u16(), String::from_utf8_lossy(&reply).into_owned()))
    }
}
