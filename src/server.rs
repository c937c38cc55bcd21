//! Puts a node together, and takes it apart in the right order.

use std::io::Write as _;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine as _;
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::auth::{AddressLimits, ProviderSettings};
use crate::graphql::Api;
use crate::http::{Limits, Site};
use crate::model::access::avatar::AvatarHost;
use crate::model::access::profile::ProfileRules;
use crate::model::access::source::Proxies;
use crate::model::user::blocked_words::BlockedWords;
use crate::model::webhook::address::AllowedHosts;
use crate::services::ServiceSettings;
use crate::services::Services;
use crate::settings::{ADMIN_KEY_FILE, Settings};

const SHORTEST_ADMIN_KEY: usize = 16;
/// Room for thousands of clients that reconnect at once.
const BACKLOG: u32 = 8_192;

/// A running node.
pub struct Server {
    address: SocketAddr,
    admin_key: String,
    services: Arc<Services>,
    stop: CancellationToken,
    serving: JoinHandle<()>,
}

/// An empty environment variable counts as unset.
fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

/// The items of a setting that is separated by commas.
fn listed(setting: &[String]) -> impl Iterator<Item = &str> {
    setting.iter().map(|item| item.trim()).filter(|item| !item.is_empty())
}

impl Server {
    pub async fn start(settings: Settings) -> Result<Self> {
        let provider = provider(&settings)?;
        let profile_rules = ProfileRules {
            avatar_hosts: avatar_hosts(&settings)?,
            attributes: listed(&settings.player_attributes).map(str::to_owned).collect(),
            blocked_words: blocked_words(&settings)?,
        };
        let proxies = Proxies::parse(listed(&settings.trusted_proxies)).map_err(|item| {
            anyhow!(
                "RANKWIRE_TRUSTED_PROXIES has {item:?}, which is no address or network such as 203.0.113.0/24"
            )
        })?;
        let webhook_hosts = AllowedHosts::parse(&settings.webhook_hosts).map_err(|item| {
            anyhow::anyhow!("RANKWIRE_WEBHOOK_HOSTS has {item:?}, which is no host name, address or network such as 10.0.0.0/8")
        })?;
        let pages = Site::pages(settings.graphiql_assets.clone())?;
        let (database_url, directory) = (given(&settings.database_url), &settings.data_dir);
        if database_url.is_none() || given(&settings.admin_key).is_none() {
            create_private_directory(directory)
                .with_context(|| format!("can't create the data directory {}", directory.display()))?;
        }
        let admin_key = match given(&settings.admin_key) {
            Some(key) => key.to_owned(),
            None => stored_admin_key(directory)
                .with_context(|| format!("can't keep the admin key in {}", directory.display()))?,
        };
        ensure!(
            admin_key.len() >= SHORTEST_ADMIN_KEY && admin_key.bytes().all(|byte| byte.is_ascii_graphic()),
            "the admin key (RANKWIRE_ADMIN_KEY, or {ADMIN_KEY_FILE}) needs {SHORTEST_ADMIN_KEY} or more ASCII characters, and no spaces"
        );

        let listener = listen(settings.listen)
            .with_context(|| format!("can't listen on {} (RANKWIRE_LISTEN)", settings.listen))?;
        let services = Services::start(ServiceSettings {
            database_url,
            sqlite_file: &directory.join("rankwire.sqlite"),
            redis_url: given(&settings.redis_url),
            admin_key: &admin_key,
            provider,
            profile_rules,
            address_limits: AddressLimits {
                guests_per_hour: settings.address_guests,
                sockets: settings.address_sockets,
                rows_per_second: settings.address_rows,
            },
            webhook_hosts,
            write_queue: settings.write_queue,
            clock: settings.clock.clone(),
        })
        .await?;
        let Settings { max_sockets, request_timeout, idle_timeout, init_timeout, ping_interval, .. } =
            settings;
        let limits = Limits { max_sockets, request_timeout, idle_timeout, init_timeout, ping_interval };
        let (address, stop) = (listener.local_addr()?, CancellationToken::new());
        let serving = tokio::spawn(
            Site::new(Api::new(services.clone()), limits, proxies, pages, stop.clone()).serve(listener),
        );
        Ok(Self { address, admin_key, services, stop, serving })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn admin_key(&self) -> &str {
        &self.admin_key
    }

    /// The database and the index, in words.
    pub fn stores(&self) -> &[String; 2] {
        &self.services.stores
    }

    /// Answers the requests in hand, and finishes the writes that it has accepted.
    pub async fn stop(self) {
        self.stop.cancel();
        let _ = self.serving.await;
        self.services.stop().await;
    }
}

fn provider(settings: &Settings) -> Result<Option<ProviderSettings>> {
    let boards: Vec<_> = listed(&settings.jwt_boards).map(str::to_owned).collect();
    match [&settings.jwks_url, &settings.jwt_issuer, &settings.jwt_audience]
        .map(|setting| given(setting).map(str::to_owned))
    {
        [Some(jwks_url), Some(issuer), Some(audience)] => {
            Ok(Some(ProviderSettings { jwks_url, issuer, audience, boards }))
        }
        [None, None, None] if boards.is_empty() => Ok(None),
        _ => bail!(
            "a sign-in provider needs all of RANKWIRE_JWKS_URL, RANKWIRE_JWT_ISSUER and RANKWIRE_JWT_AUDIENCE"
        ),
    }
}

fn avatar_hosts(settings: &Settings) -> Result<Vec<AvatarHost>> {
    listed(&settings.avatar_hosts)
        .map(|host| host.parse().map_err(|advice| anyhow!("RANKWIRE_AVATAR_HOSTS has {host:?}; {advice}")))
        .collect()
}

fn blocked_words(settings: &Settings) -> Result<BlockedWords> {
    let Some(path) = given(&settings.blocked_words) else { return Ok(BlockedWords::default()) };
    let text = std::fs::read_to_string(path)
        .with_context(|| format!("can't read {path} (RANKWIRE_BLOCKED_WORDS) as a text file in UTF-8"))?;
    Ok(BlockedWords::parse(&text))
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

fn create_private_directory(path: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn stored_admin_key(directory: &Path) -> Result<String> {
    let path = directory.join(ADMIN_KEY_FILE);
    if !path.exists() {
        // It is made with mode 0600, and appears whole or not at all.
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        writeln!(
            file,
            "rwa_{}",
            base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(rand::random::<[u8; 30]>())
        )?;
        file.as_file().sync_all()?;
        // If another node got there first, its key is the one to read.
        let _ = file.persist_noclobber(&path);
    }
    Ok(std::fs::read_to_string(path)?.trim().to_owned())
}
