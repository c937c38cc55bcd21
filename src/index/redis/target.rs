//! What RANKWIRE_REDIS_URL leads to, a single Redis or a cluster, and how to connect to it.

use std::time::Duration;

use anyhow::{Context, ensure};
use redis::aio::{ConnectionLike, MultiplexedConnection};
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::io::tcp::TcpSettings;
use redis::{
    AsyncConnectionConfig, Cmd, ConnectionAddr, ConnectionInfo, FromRedisValue, InfoDict, IntoConnectionInfo,
    ProtocolVersion, PushInfo, RedisError, RedisResult, Value,
};

use super::trouble::Trouble;

const TIMEOUT: Duration = Duration::from_secs(2);

/// Of one node of a cluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

#[derive(Clone)]
pub struct Target {
    seeds: Vec<ConnectionInfo>,
    pub cluster: bool,
}

#[derive(Clone)]
pub enum Connection {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

impl Target {
    /// Finds out what is at these comma-separated URLs, and describes it without the password.
    pub async fn probe(urls: &str) -> anyhow::Result<(Self, String)> {
        let mut seeds = Vec::new();
        for url in urls.split(',') {
            let seed = url.trim().into_connection_info().ok();
            let seed = seed.context("RANKWIRE_REDIS_URL is not a URL such as redis://:password@host:6379")?;
            let settings = seed.redis_settings().clone().set_protocol(ProtocolVersion::RESP3);
            seeds.push(
                seed.set_redis_settings(settings).set_tcp_settings(TcpSettings::default().set_nodelay(true)),
            );
        }
        let mut failure = None;
        for seed in &seeds {
            let info = async {
                let mut single = Self { seeds: vec![seed.clone()], cluster: false }.connect(|_| {}).await?;
                RedisResult::Ok(InfoDict::from_redis_value(single.send(&redis::cmd("INFO")).await?)?)
            };
            let address = seed.addr();
            match info.await {
                Err(cause) => {
                    failure = Some(anyhow::anyhow!("can't use Redis at {address}: {}", explain(&cause)))
                }
                Ok(info) => {
                    let version: String = info.get("redis_version").unwrap_or_default();
                    let major = version.split('.').next().and_then(|major| major.parse::<u32>().ok());
                    ensure!(
                        major >= Some(7),
                        "Redis at {address} is version {version}, and 7.0 or later is needed"
                    );
                    let cluster = info.get("cluster_enabled") == Some(1);
                    ensure!(
                        cluster || seeds.len() == 1,
                        "Redis at {address} is not a cluster, so give one URL only"
                    );
                    let description = format!("Redis {}at {address}", if cluster { "Cluster " } else { "" });
                    return Ok((Self { seeds: seeds.clone(), cluster }, description));
                }
            }
        }
        Err(failure.context("RANKWIRE_REDIS_URL is empty")?)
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

    /// One node of the cluster by itself, with the seeds' password and TLS.
    pub fn node(&self, address: &Address) -> Self {
        let mut addr = self.seeds[0].addr().clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } = &mut addr {
            host.clone_from(&address.host);
            *port = address.port;
        }
        Self { seeds: vec![self.seeds[0].clone().set_addr(addr)], cluster: false }
    }

    pub async fn connect(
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
