//! Which avatars a player may set. Every viewer's browser fetches an avatar's URL, so its host learns
//! their addresses.

use std::collections::HashMap;
use std::str::FromStr;

use reqwest::Url;
use serde_json::value::RawValue;

use crate::model::error::{Result, error, require};

/// Stands for the page that shows an avatar. The name is reserved, so nobody's server has it.
const PAGE_HOST: &str = "page.invalid";

/// One entry of the operator's list.
#[derive(Clone, Debug)]
pub enum AvatarHost {
    /// `*`
    Any,
    /// `*.example.com`, kept without the star.
    EndingIn(String),
    Exactly(String),
}

impl FromStr for AvatarHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.strip_prefix("*.") {
            Some(domain) => Ok(Self::EndingIn(format!(".{}", bare_host(domain)?))),
            None if text == "*" => Ok(Self::Any),
            None => bare_host(text).map(Self::Exactly),
        }
    }
}

/// Spelled as in a parsed URL: in lower case, and in Punycode.
fn bare_host(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(&format!("https://{text}")).ok();
    let host = url.as_ref().and_then(Url::host_str);
    match url.as_ref().zip(host) {
        Some((url, host)) if url.as_str() == format!("https://{host}/") && !host.contains('*') => {
            Ok(host.into())
        }
        _ => Err("give a host with no scheme, port or path, such as cdn.example.com or *.example.com"),
    }
}

impl AvatarHost {
    fn covers(&self, host: &str) -> bool {
        match self {
            Self::Any => true,
            Self::EndingIn(suffix) => host.ends_with(suffix),
            Self::Exactly(name) => host == name,
        }
    }
}

/// Checks the metadata that a player saves for their user. They may keep the avatar that they have,
/// which their backend may have put anywhere.
pub fn check_player_avatar(allowed: &[AvatarHost], old: Option<&str>, new: Option<&str>) -> Result<()> {
    let Some(avatar) = new.and_then(avatar_in) else { return Ok(()) };
    if old.and_then(avatar_in).as_ref() == Some(&avatar) {
        return Ok(());
    }
    let Some(host) = host_of(&avatar)? else { return Ok(()) };
    require!(
        allowed.iter().any(|entry| entry.covers(&host)),
        Forbidden,
        "A player may not set an avatar on the host \"{host:.255}\", which would see every viewer's address. \
         Use an emoji, or a host that is listed in RANKWIRE_AVATAR_HOSTS."
    );
    Ok(())
}

fn avatar_in(metadata: &str) -> Option<String> {
    // Not a `serde_json::Value`, which gives one key a meaning of its own and could be made to miss the avatar.
    let fields: HashMap<String, &RawValue> = serde_json::from_str(metadata).ok()?;
    serde_json::from_str(fields.get("avatar")?.get()).ok()
}

/// The host that a browser would ask for this image. `None` for an emoji, a `data:` URL, or a path on the
/// page's own site.
fn host_of(avatar: &str) -> Result<Option<String>> {
    // Alone first: `https:host` is a path on an https page, but names a host on any other.
    let url = Url::parse(avatar)
        .or_else(|_| Url::parse(&format!("https://{PAGE_HOST}/"))?.join(avatar))
        // A browser might make a host of what we can't.
        .map_err(|cause| error!(BadUserInput, "The avatar is not a valid URL: {cause}."))?;
    Ok(url.host_str().filter(|host| *host != PAGE_HOST).map(str::to_owned))
}
