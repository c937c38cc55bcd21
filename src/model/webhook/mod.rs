//! Webhooks: where a board's news goes, what it says, and when it is tried again.

pub mod address;
pub mod delivery;
pub mod message;
pub mod slack;

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Error, Result, error, require};
use crate::model::limits::{self, at_most};
use crate::model::time::{DAY, Micros, Time};

/// A secret that was replaced signs for this long beside the new one, so that the receiver can follow.
const OLD_SECRET_SIGNS_FOR: Micros = DAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum WebhookEvent {
    PeriodFinal,
    TopChanged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum WebhookFormat {
    #[default]
    Standard,
    Slack,
}

/// It is stored with its board's settings, so that the commit which causes a message knows of it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    pub id: Seq,
    pub url: String,
    pub events: Vec<WebhookEvent>,
    pub window: Option<String>,
    pub top: usize,
    pub format: WebhookFormat,
    pub disabled: bool,
    pub secret: [u8; 32],
    /// The one before, and until when it signs.
    pub old_secret: Option<([u8; 32], Time)>,
}

/// Without the URL and the secrets.
impl std::fmt::Debug for Webhook {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.public_id())
    }
}

impl Webhook {
    pub fn public_id(&self) -> String {
        public_id(self.id)
    }

    pub fn check(&self) -> Result<()> {
        require!(!self.events.is_empty(), BadUserInput, "A webhook needs at least one of `events`.");
        require!(self.top > 0, BadUserInput, "A webhook's `top` must be 1 or more.");
        at_most("A webhook's `top`", self.top, limits::ANNOUNCED_PLACES)?;
        at_most("The length of the URL", self.url.len(), limits::URL_BYTES)
    }

    pub fn wants_final(&self, window_key: &str) -> bool {
        self.events.contains(&WebhookEvent::PeriodFinal)
            && self.window.as_ref().is_none_or(|key| key == window_key)
    }

    pub fn watches_top(&self) -> bool {
        self.events.contains(&WebhookEvent::TopChanged) && !self.disabled
    }

    pub fn replace_secret(&mut self, secret: [u8; 32], now: Time) {
        self.old_secret = Some((self.secret, now + OLD_SECRET_SIGNS_FOR));
        self.secret = secret;
    }

    pub fn signing_secrets(&self, now: Time) -> impl Iterator<Item = [u8; 32]> {
        let old = self.old_secret.filter(|(_, until)| now < *until);
        std::iter::once(self.secret).chain(old.map(|(secret, _)| secret))
    }
}

impl Board {
    pub fn webhook(&self, id: Seq) -> Option<&Webhook> {
        self.settings.webhooks.iter().find(|webhook| webhook.id == id)
    }
}

pub fn public_id(id: Seq) -> String {
    format!("wh_{id:x}")
}

pub fn parse_id(id: &str) -> Option<Seq> {
    Seq::from_str_radix(id.strip_prefix("wh_")?, 16).ok()
}

pub fn no_such_webhook(id: &str) -> Error {
    error!(NotFound, "There is no webhook \"{id:.64}\". `webhooks` lists them.")
}
