//! What RANKWIRE_REDIS_URL leads to, a single Redis, a cluster or sentinels, and how to connect to it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use redis::aio::{ConnectionLike, MultiplexedConnection};
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::io::tcp::TcpSettings;
use redis::{
    AsyncConnectionConfig, Cmd, ConnectionAddr, ConnectionInfo, FromRedisValue, InfoDict, IntoConnectionInfo,
    ProtocolVersion, PushInfo, RedisError, RedisResult, Value,
};

use super::sentinel::{Failovers, Sentinels};
use super::sentinel_url::SentinelUrl;
use super::trouble::Trouble;

const TIMEOUT: Duration = Duration::from_secs(2);

/// Of one node of a cluster, or of the primary that sentinels name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

#[derive(Clone)]
pub struct Target {
    seeds: Vec<ConnectionInfo>,
    pub cluster: bool,
    /// They give the address, and the one seed gives the other settings.
    pub sentinels: Option<Arc<Sentinels>>,
}

#[derive(Clone)]
pub enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

pub fn parse_url(url: &str) -> Option<ConnectionInfo> {
    let server = url.trim().into_connection_info().ok()?;
    let settings = server.redis_settings().clone().set_protocol(ProtocolVersion::RESP3);
    Some(server.set_redis_settings(settings).set_tcp_settings(TcpSettings::default().set_nodelay(true)))
}

fn check_server(address: &ConnectionAddr, info: &InfoDict) -> anyhow::Result<()> {
    ensure!(
        info.get::<String>("redis_mode").as_deref() != Some("sentinel"),
        "Redis at {address} is a sentinel, so give a URL such as redis+sentinel://{address}/mymaster"
    );
    let version: String = info.get("redis_version").unwrap_or_default();
    let major = version.split('.').next().and_then(|major| major.parse::<u32>().ok());
    ensure!(major >= Some(7), "Redis at {address} is version {version}, and 7.0 or later is needed");
    Ok(())
}

impl Target {
    /// Finds out what is at these comma-separated URLs, and describes it without the password.
    pub async fn probe(urls: &str) -> anyhow::Result<(Self, String)> {
        if let Some(url) = SentinelUrl::parse(urls)? {
            return Self::probe_sentinels(url).await;
        }
        let seeds: Option<Vec<_>> = urls.split(',').map(parse_url).collect();
        let seeds = seeds.context("RANKWIRE_REDIS_URL is not a URL such as redis://:password@host:6379")?;
        let mut failure = None;
        for seed in &seeds {
            let address = seed.addr();
            match Self::single(seed.clone()).info().await {
                Err(cause) => failure = Some(cause),
                Ok(info) => {
                    check_server(address, &info)?;
                    let cluster = info.get("cluster_enabled") == Some(1);
                    ensure!(
                        cluster || seeds.len() == 1,
                        "Redis at {address} is not a cluster, so give one URL only"
                    );
                    let description = format!("Redis {}at {address}", if cluster { "Cluster " } else { "" });
                    return Ok((Self { seeds: seeds.clone(), cluster, sentinels: None }, description));
                }
            }
        }
        Err(failure.context("RANKWIRE_REDIS_URL is empty")?)
    }

    async fn probe_sentinels(url: SentinelUrl) -> anyhow::Result<(Self, String)> {
        let sentinels = Sentinels::new(url.name.clone(), url.sentinels);
        let found = sentinels.find_primary().await;
        let found = found.map_err(|cause| anyhow!("can't use Redis: {}", explain(&cause)))?;
        let primary = Self::single(url.primary).node(&found);
        let address = primary.seeds[0].addr();
        check_server(address, &primary.info().await?)?;
        let description = format!("Redis {:?} through Sentinel, now at {address}", url.name);
        Ok((Self { sentinels: Some(sentinels), ..primary }, description))
    }

    pub fn single(server: ConnectionInfo) -> Self {
        Self { seeds: vec![server], cluster: false, sentinels: None }
    }

    async fn info(&self) -> anyhow::Result<InfoDict> {
        let info = async {
            let mut connection = self.connect(|_| {}).await?;
            RedisResult::Ok(InfoDict::from_redis_value(connection.send(&redis::cmd("INFO")).await?)?)
        };
        let address = self.seeds[0].addr();
        info.await.map_err(|cause| anyhow!("can't use Redis at {address}: {}", explain(&cause)))
    }

    /// Call it before connecting, so that no failover falls between the two.
    pub fn failovers(&self) -> Failovers {
        self.sentinels.as_deref().map(Sentinels::failovers).unwrap_or_default()
    }

    pub fn seed_addresses(&self) -> Vec<Address> {
        let addresses = self.seeds.iter().filter_map(|seed| match seed.addr() {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
                Some(Address { host: host.clone(), port: *port })
            }
            _ => None,
        });
        addresses.collect()
    }

    /// One server by itself, with the seeds' password and TLS.
    pub fn node(&self, address: &Address) -> Self {
        let mut addr = self.seeds[0].addr().clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } = &mut addr {
            host.clone_from(&address.host);
            *port = address.port;
        }
        Self::single(self.seeds[0].clone().set_addr(addr))
    }

    pub async fn connect(
        &self,
        on_push: impl Fn(PushInfo) + Send + Sync + 'static,
    ) -> RedisResult<Connection> {
        match &self.sentinels {
            Some(sentinels) => self.node(&sentinels.find_primary().await?).connect_directly(on_push).await,
            None => self.connect_directly(on_push).await,
        }
    }

    /// Without asking any sentinel.
    pub async fn connect_directly(
        &self,
        on_push: impl Fn(PushInfo) + Send + Sync + 'static,
    ) -> RedisResult<Connection> {
        let pushes = move |push| {
            on_push(push);
            Ok::<(), std::convert::Infallible>(())
        };
        if self.cluster {
            let client = ClusterClient::builder(self.seeds.clone())
                .use_protocol(ProtocolVersion::RESP3)
                .tcp_settings(self.seeds[0].tcp_settings().clone())
                .connection_timeout(TIMEOUT / 2)
                .response_timeout(TIMEOUT)
                .overall_response_timeout(Some(TIMEOUT))
                .retries(3)
                .min_retry_wait(10)
                .max_retry_wait(100)
                .push_sender(pushes);
            return client.build()?.get_async_connection().await.map(Connection::Cluster);
        }
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(TIMEOUT))
            .set_response_timeout(Some(TIMEOUT))
            .set_push_sender(pushes);
        let client = redis::Client::open(self.seeds[0].clone())?;
        client.get_multiplexed_async_connection_with_config(&config).await.map(Connection::Single)
    }
}

impl Connection {
    pub async fn send(&mut self, command: &Cmd) -> RedisResult<Value> {
        match self {
            Self::Single(connection) => connection.send_packed_command(command).await,
            Self::Cluster(connection) => connection.req_packed_command(command).await,
        }?
        .extract_error()
    }
}

/// Why a first connection failed, with what to do about it if that is known.
pub fn explain(cause: &RedisError) -> String {
    let text = cause.to_string();
    if text.contains("invalid peer certificate") {
        return format!(
            "{text}. Name its authority's file in SSL_CERT_FILE, or to accept any certificate, end each URL with #insecure"
        );
    }
    match Trouble::of(cause).remedy() {
        Some(remedy) => format!("{text}. {remedy}"),
        None => text,
    }
}
