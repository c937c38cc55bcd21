//! The connection to Redis or a Redis Cluster, and its repair.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, ensure};
use parking_lot::RwLock;
use redis::aio::{ConnectionLike, MultiplexedConnection};
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::io::tcp::TcpSettings;
use redis::{
    AsyncConnectionConfig, Cmd, ConnectionInfo, ErrorKind, FromRedisValue, InfoDict, IntoConnectionInfo,
    ProtocolVersion, PushInfo, PushKind, RedisResult, ServerErrorKind, Value,
};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::keys::Keys;
use crate::model::error::{Error, Result, error};
use crate::telemetry::log_outage;

const TIMEOUT: Duration = Duration::from_secs(2);
pub const RETRY_AFTER: Duration = Duration::from_millis(100);
/// A dead link shows only to a command.
pub const PING_EVERY: Duration = Duration::from_secs(1);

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
                Err(cause) => failure = Some(anyhow::anyhow!("can't use Redis at {address}: {cause}")),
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

pub struct Script {
    source: &'static str,
    digest: String,
}

impl Script {
    pub fn new(source: &'static str) -> Self {
        Self { source, digest: redis::Script::new(source).get_hash().to_owned() }
    }
}

pub struct Link {
    target: Target,
    keys: RwLock<Keys>,
    /// `None` while a single Redis is unreachable, so that commands fail at once. A cluster's stays
    /// until it is replaced, since its other shards may be well.
    connection: RwLock<Option<Connection>>,
    generation: AtomicU64,
    reachable: std::sync::atomic::AtomicBool,
    /// A cluster of which neither the seeds nor the last known nodes answer.
    silent: std::sync::atomic::AtomicBool,
    broken: Notify,
}

pub fn unavailable() -> Error {
    error!(Unavailable, "Redis is not answering, so rankings can't be read. Try again shortly.")
}

impl Link {
    pub async fn open(target: Target, keys: Keys, stop: CancellationToken) -> RedisResult<Arc<Self>> {
        let link = Arc::new(Self {
            target,
            keys: RwLock::new(keys),
            connection: RwLock::default(),
            generation: AtomicU64::new(1),
            reachable: false.into(),
            silent: false.into(),
            broken: Notify::new(),
        });
        link.reconnect().await?;
        tokio::spawn(stop.run_until_cancelled_owned(link.clone().supervise()));
        Ok(link)
    }

    async fn reconnect(self: &Arc<Self>) -> RedisResult<()> {
        let link = Arc::downgrade(self);
        let on_push = move |push: PushInfo| {
            // The cluster client reconnects by itself, perhaps to a replica that is behind.
            if let (PushKind::Disconnection, Some(link)) = (push.kind, link.upgrade()) {
                link.generation.fetch_add(1, Ordering::SeqCst);
            }
        };
        let mut connection = self.target.connect(on_push).await?;
        if !self.target.cluster {
            connection.send(&redis::cmd("PING")).await?;
        }
        self.generation.fetch_add(1, Ordering::SeqCst);
        *self.connection.write() = Some(connection);
        self.reachable.store(true, Ordering::SeqCst);
        Ok(())
    }

    async fn supervise(self: Arc<Self>) {
        loop {
            let _ = tokio::time::timeout(PING_EVERY, self.broken.notified()).await;
            if self.reachable.load(Ordering::SeqCst) {
                let _ = self.send::<Value>(&redis::cmd("PING")).await;
                continue;
            }
            while let Err(cause) = self.reconnect().await {
                log_outage("redis", cause);
                let echo = self.send::<Value>(redis::cmd("ECHO").arg("")).await;
                self.silent.store(echo.is_err(), Ordering::SeqCst);
                tokio::time::sleep(RETRY_AFTER).await;
            }
            self.silent.store(false, Ordering::SeqCst);
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    /// The names to use now. Work of several steps asks once, so that all of it stays in one namespace.
    pub fn keys(&self) -> Keys {
        self.keys.read().clone()
    }

    pub fn is_in(&self, namespace: &str) -> bool {
        self.keys.read().namespace() == namespace
    }

    pub fn move_to(&self, namespace: &str) {
        let mut keys = self.keys.write();
        // Under the lock, so that nobody sees the new keys in the old generation, or the reverse.
        self.generation.fetch_add(1, Ordering::SeqCst);
        *keys = Keys::new(namespace);
    }

    pub fn generation(&self) -> Option<u64> {
        let connected = self.connection.read().is_some() && !self.silent.load(Ordering::SeqCst);
        connected.then(|| self.generation.load(Ordering::SeqCst))
    }

    async fn try_send(&self, command: &Cmd) -> Result<RedisResult<Value>> {
        let mut connection = self.connection.read().clone().ok_or_else(unavailable)?;
        let reply = connection.send(command).await;
        // Anything but a plain refusal may mean that the server is gone, or is a replica now.
        let suspect = reply.as_ref().is_err_and(|cause| {
            !matches!(cause.kind(), ErrorKind::Extension | ErrorKind::Server(_))
                || matches!(cause.code(), Some("READONLY" | "CLUSTERDOWN" | "MOVED" | "LOADING"))
        });
        if suspect && self.reachable.swap(false, Ordering::SeqCst) {
            if !self.target.cluster {
                self.connection.write().take();
            }
            self.broken.notify_one();
        }
        Ok(reply)
    }

    pub async fn send<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        parse(self.try_send(command).await?)
    }

    /// For a command that Rankwire can do without. Gives `None` if Redis refuses it, or replies nil.
    pub async fn send_unless_refused<T: FromRedisValue>(&self, command: &Cmd) -> Result<Option<T>> {
        match self.try_send(command).await? {
            Err(cause) if matches!(cause.code(), Some("ERR" | "NOPERM")) => Ok(None),
            reply => parse(reply),
        }
    }

    pub async fn run<T: FromRedisValue>(
        &self,
        script: &Script,
        keys: &[String],
        arguments: impl Fn(&mut Cmd),
    ) -> Result<T> {
        let command = |verb, script: &str| {
            let mut command = redis::cmd(verb);
            arguments(command.arg(script).arg(keys.len()).arg(keys));
            command
        };
        match self.try_send(&command("EVALSHA", &script.digest)).await? {
            Err(cause) if cause.kind() == ErrorKind::Server(ServerErrorKind::NoScript) => {
                self.send(&command("EVAL", script.source)).await
            }
            reply => parse(reply),
        }
    }
}

fn parse<T: FromRedisValue>(reply: RedisResult<Value>) -> Result<T> {
    let value = reply.map_err(|cause| {
        log_outage("redis", cause);
        unavailable()
    })?;
    T::from_redis_value(value).map_err(Error::internal)
}
