//! Reads `redis+sentinel://[USER:PASSWORD@]HOST[:PORT][,HOST…]/NAME[/DATABASE][?PARAMETERS][#insecure]`.
//! An error quotes no part of the URL, since a badly encoded password could be in any of them.

use anyhow::{Context, bail, ensure};
use percent_encoding::percent_decode_str;
use redis::ConnectionInfo;

use super::target::parse_url;

const DEFAULT_PORT: u16 = 26379;
const MALFORMED: &str =
    "RANKWIRE_REDIS_URL is not a URL such as redis+sentinel://:password@one:26379,two:26379/mymaster";

pub struct SentinelUrl {
    /// What the sentinels call the primary.
    pub name: String,
    pub sentinels: Vec<ConnectionInfo>,
    /// The primary's password, database and TLS. Its address is a placeholder.
    pub primary: ConnectionInfo,
}

impl SentinelUrl {
    /// `None` for a URL with another scheme.
    pub fn parse(url: &str) -> anyhow::Result<Option<Self>> {
        let Some((scheme, rest)) = url.trim().split_once("+sentinel://") else { return Ok(None) };
        let (rest, fragment) = rest.split_at(rest.find('#').unwrap_or(rest.len()));
        let (rest, query) = split(rest, '?');
        let (authority, path) = split(rest, '/');
        let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (name, database) = split(path, '/');
        ensure!(!name.is_empty(), MALFORMED);

        let server = |login: &str, host: &str, database: &str| {
            parse_url(&format!("{scheme}://{login}@{host}/{database}{fragment}")).context(MALFORMED)
        };
        let sentinel_login = sentinel_login(query)?;
        let sentinels = hosts.split(',').map(|host| server(&sentinel_login, &with_port(host.trim()), ""));
        Ok(Some(Self {
            name: percent_decode_str(name).decode_utf8_lossy().into_owned(),
            sentinels: sentinels.collect::<anyhow::Result<_>>()?,
            primary: server(login, "primary", database)?,
        }))
    }
}

/// The second part is empty if there is no separator.
fn split(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn with_port(host: &str) -> String {
    let has_port = host.contains(':') && !host.ends_with(']');
    if has_port { host.into() } else { format!("{host}:{DEFAULT_PORT}") }
}

/// As `USER:PASSWORD`, still percent-encoded.
fn sentinel_login(query: &str) -> anyhow::Result<String> {
    let mut user = "";
    let mut password = "";
    for parameter in query.split_terminator('&') {
        match split(parameter, '=') {
            ("sentinel_username", value) => user = value,
            ("sentinel_password", value) => password = value,
            _ => bail!("RANKWIRE_REDIS_URL takes no parameters but sentinel_username and sentinel_password"),
        }
    }
    // A query may hold these as they are, and a login may not.
    Ok(format!("{user}:{password}").replace('/', "%2F").replace('?', "%3F"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentinels_and_the_primary_each_get_their_own_settings() {
        let url = "redis+sentinel://app:p%2C1@one,[::1],two:5000/scores/3?sentinel_password=a/b%26=";
        let url = SentinelUrl::parse(url).unwrap().unwrap();

        assert_eq!(url.name, "scores");
        let addresses: Vec<_> = url.sentinels.iter().map(|sentinel| sentinel.addr().to_string()).collect();
        assert_eq!(addresses, ["one:26379", "::1:26379", "two:5000"]);
        let sentinel = url.sentinels[0].redis_settings();
        assert_eq!((sentinel.username(), sentinel.password(), sentinel.db()), (None, Some("a/b&="), 0));
        let primary = url.primary.redis_settings();
        assert_eq!((primary.username(), primary.password(), primary.db()), (Some("app"), Some("p,1"), 3));
    }
}
