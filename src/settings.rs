use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, FromArgMatches};

use crate::ManualClock;

/// The file in the data directory that holds the generated admin key.
pub const ADMIN_KEY_FILE: &str = "admin.key";

/// A server's settings. Each is a flag and an environment variable.
#[derive(Args, Clone)]
pub struct Settings {
    /// The address to serve on. Only this machine can reach the default; use 0.0.0.0:8000 for others
    #[arg(long, env = "RANKWIRE_LISTEN", default_value = "127.0.0.1:8000", value_parser = address, value_name = "ADDRESS")]
    pub listen: SocketAddr,

    /// Where the SQLite database and the generated admin key are kept
    #[arg(long, env = "RANKWIRE_DATA_DIR", default_value = "./rankwire-data", value_name = "DIR")]
    pub data_dir: PathBuf,

    /// postgres://… or mysql://… [default: SQLite in the data directory]
    #[arg(long, env = "RANKWIRE_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,

    /// redis://… or rediss://…; for a cluster, one or more, separated by commas; for Sentinel,
    /// redis+sentinel://HOST,HOST/NAME [default: an index in this process]
    #[arg(long, env = "RANKWIRE_REDIS_URL", hide_env_values = true, value_name = "URL")]
    pub redis_url: Option<String>,

    /// The key that may do everything, 16 characters or more [default: generated into the data directory]
    #[arg(long, env = "RANKWIRE_ADMIN_KEY", hide_env_values = true, value_name = "KEY")]
    pub admin_key: Option<String>,

    /// A node_modules folder to serve GraphiQL's files from [default: a CDN]
    #[arg(long, env = "RANKWIRE_GRAPHIQL_ASSETS", value_name = "DIR")]
    pub graphiql_assets: Option<PathBuf>,

    /// Where a sign-in provider publishes its keys. Its JWTs then count as players' tokens
    #[arg(long, env = "RANKWIRE_JWKS_URL", value_name = "URL")]
    pub jwks_url: Option<String>,

    /// The `iss` that the provider's JWTs must have
    #[arg(long, env = "RANKWIRE_JWT_ISSUER", value_name = "ISSUER")]
    pub jwt_issuer: Option<String>,

    /// The `aud` that the provider's JWTs must have; for those without one, their `azp` or `client_id`
    #[arg(long, env = "RANKWIRE_JWT_AUDIENCE", value_name = "AUDIENCE")]
    pub jwt_audience: Option<String>,

    /// The private boards that the provider's players may read, separated by commas
    #[arg(long, env = "RANKWIRE_JWT_BOARDS", value_delimiter = ',', value_name = "IDS")]
    pub jwt_boards: Vec<String>,

    /// The hosts on which players may set an avatar, separated by commas; *.example.com covers subdomains [default: none]
    #[arg(long, env = "RANKWIRE_AVATAR_HOSTS", value_delimiter = ',', value_name = "HOSTS")]
    pub avatar_hosts: Vec<String>,

    /// The attributes that players may set on themselves, such as country, separated by commas [default: none]
    #[arg(long, env = "RANKWIRE_PLAYER_ATTRIBUTES", value_delimiter = ',', value_name = "NAMES")]
    pub player_attributes: Vec<String>,

    /// A text file of words that players may not have in their names, one on each line
    #[arg(long, env = "RANKWIRE_BLOCKED_WORDS", value_name = "FILE")]
    pub blocked_words: Option<String>,

    /// The addresses and networks of proxies whose X-Forwarded-For counts, separated by commas [default: private ones only]
    #[arg(long, env = "RANKWIRE_TRUSTED_PROXIES", value_delimiter = ',', value_name = "NETWORKS")]
    pub trusted_proxies: Vec<String>,

    /// How many guests one address may sign in an hour
    #[arg(long, env = "RANKWIRE_ADDRESS_GUESTS", default_value = "1000", value_parser = rate, value_name = "COUNT")]
    pub address_guests: NonZeroU32,

    /// How many websockets one address may have open without a backend's token
    #[arg(long, env = "RANKWIRE_ADDRESS_SOCKETS", default_value = "2000", value_parser = rate, value_name = "COUNT")]
    pub address_sockets: NonZeroU32,

    /// How many rows a second one address may ask for without a backend's token
    #[arg(long, env = "RANKWIRE_ADDRESS_ROWS", default_value = "20000", value_parser = rate, value_name = "COUNT")]
    pub address_rows: NonZeroU32,

    /// The host names, addresses and networks that webhooks may call although they are not public, separated by commas [default: none]
    #[arg(long, env = "RANKWIRE_WEBHOOK_HOSTS", value_delimiter = ',', value_name = "HOSTS")]
    pub webhook_hosts: Vec<String>,

    /// How many websockets may be open
    #[arg(long, env = "RANKWIRE_MAX_SOCKETS", default_value = "50000", value_parser = count(), value_name = "COUNT")]
    pub max_sockets: usize,

    /// How many changes may wait to be written
    #[arg(long, env = "RANKWIRE_WRITE_QUEUE", default_value = "20000", value_parser = count(), value_name = "COUNT")]
    pub write_queue: usize,

    /// How long a client may take to send a request or to read a message
    #[arg(long, env = "RANKWIRE_REQUEST_TIMEOUT", default_value = "30s", value_parser = duration, value_name = "TIME")]
    pub request_timeout: Duration,

    /// How long an HTTP connection may lie idle between requests. Keep it above your load balancer's
    #[arg(long, env = "RANKWIRE_IDLE_TIMEOUT", default_value = "620s", value_parser = duration, value_name = "TIME")]
    pub idle_timeout: Duration,

    /// How long a new websocket may take to send connection_init
    #[arg(long, env = "RANKWIRE_INIT_TIMEOUT", default_value = "10s", value_parser = duration, value_name = "TIME")]
    pub init_timeout: Duration,

    /// How often a websocket is pinged. One that misses two pings is closed
    #[arg(long, env = "RANKWIRE_PING_INTERVAL", default_value = "25s", value_parser = duration, value_name = "TIME")]
    pub ping_interval: Duration,

    /// Stands in for the database's clock.
    #[arg(skip)]
    pub clock: Option<ManualClock>,
}

/// The defaults above, whatever the environment holds.
impl Default for Settings {
    fn default() -> Self {
        let command =
            Self::augment_args(clap::Command::new("rankwire")).mut_args(|argument| argument.env(None));
        Self::from_arg_matches(&command.get_matches_from(["rankwire"])).expect("the defaults are valid")
    }
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found =
        std::net::ToSocketAddrs::to_socket_addrs(text).ok().and_then(|mut addresses| addresses.next());
    found.ok_or("give a host and a port, such as 127.0.0.1:8000")
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=100_000_000)
}

fn rate(text: &str) -> Result<NonZeroU32, &'static str> {
    text.parse()
        .ok()
        .filter(|rate: &NonZeroU32| rate.get() <= 100_000_000)
        .ok_or("give a number from 1 to 100000000")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let length = text.parse::<jiff::SignedDuration>().ok().and_then(|length| Duration::try_from(length).ok());
    let sensible = Duration::from_millis(1)..=Duration::from_secs(86_400);
    length.filter(|length| sensible.contains(length)).ok_or("give a time of up to 24h, such as 30s or 500ms")
}
