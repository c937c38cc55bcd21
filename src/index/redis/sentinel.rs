//! Asks Redis Sentinel where the primary is, and tells those who are connected when that changes.
//!
//! redis-rs has a client for this, but it asks one sentinel after another and takes the first answer. A
//! sentinel that hangs would then delay each connection, and one that missed a failover would mislead it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use redis::{ConnectionInfo, FromRedisValue, RedisError, RedisResult};
use tokio::sync::watch;

use super::target::{Address, Connection, Target};
use super::trouble::Trouble;
use crate::telemetry::log_outage;

const ASK_EVERY: Duration = Duration::from_millis(500);
/// How long the other sentinels are waited for, once one has answered.
const WAIT_FOR_OTHERS: Duration = Duration::from_millis(200);

pub struct Sentinels {
    /// What they call the primary.
    name: String,
    members: Vec<Sentinel>,
    /// The last answer that anyone got.
    primary: watch::Sender<Option<Address>>,
}

struct Sentinel {
    server: ConnectionInfo,
    /// Taken out for each question and put back after its answer, so one that hangs or fails is dropped.
    idle: Mutex<Option<Connection>>,
}

struct Answer {
    primary: Address,
    /// Grows with each failover that the sentinel has heard of.
    epoch: u64,
}

impl Sentinels {
    pub fn new(name: String, servers: Vec<ConnectionInfo>) -> Arc<Self> {
        let members = servers.into_iter().map(|server| Sentinel { server, idle: Mutex::default() }).collect();
        Arc::new(Self { name, members, primary: watch::Sender::default() })
    }

    /// Asks all at once, and believes the one that knows of the latest failover.
    pub async fn find_primary(&self) -> RedisResult<Address> {
        let mut asking = FuturesUnordered::new();
        for sentinel in &self.members {
            asking.push(sentinel.ask(&self.name));
        }
        let mut failures = Vec::new();
        let mut newest = loop {
            match asking.next().await {
                Some(Ok(answer)) => break answer,
                Some(Err(failure)) => failures.push(failure),
                None => {
                    let (name, failures) = (&self.name, failures.join("; "));
                    let message = format!("no sentinel names a primary for {name:?} ({failures})");
                    return Err(io::Error::other(message).into());
                }
            }
        };
        let deadline = tokio::time::Instant::now() + WAIT_FOR_OTHERS;
        while let Ok(Some(outcome)) = tokio::time::timeout_at(deadline, asking.next()).await {
            if let Some(answer) = outcome.ok().filter(|answer| answer.epoch > newest.epoch) {
                newest = answer;
            }
        }
        self.announce(&newest.primary);
        Ok(newest.primary)
    }

    fn announce(&self, primary: &Address) {
        self.primary.send_if_modified(|known| {
            let has_moved = known.replace(primary.clone()).is_some_and(|old| old != *primary);
            if has_moved {
                tracing::warn!(host = primary.host, port = primary.port, "Redis has a new primary");
            }
            has_moved
        });
    }

    pub fn failovers(&self) -> Failovers {
        Failovers(Some(self.primary.subscribe()))
    }

    /// After a planned failover the old primary goes on taking writes for a while, so only asking shows it.
    pub async fn follow(self: Arc<Self>) {
        loop {
            tokio::time::sleep(ASK_EVERY).await;
            if let Err(cause) = self.find_primary().await {
                log_outage("redis sentinel", cause);
            }
        }
    }
}

impl Sentinel {
    /// A failure is described, with the sentinel's address.
    async fn ask(&self, name: &str) -> Result<Answer, String> {
        let describe = |cause: RedisError| match Trouble::of(&cause) {
            Trouble::WrongPassword => "wrong or missing sentinel_password".into(),
            _ => cause.to_string(),
        };
        self.try_ask(name).await.map_err(|cause| format!("{}: {}", self.server.addr(), describe(cause)))
    }

    async fn try_ask(&self, name: &str) -> RedisResult<Answer> {
        let idle = self.idle.lock().take();
        let mut connection = match idle {
            Some(connection) => connection,
            None => Target::single(self.server.clone()).connect_directly(|_| {}).await?,
        };
        // This reply has an address too, but during a failover it gives the new epoch with the old address.
        let state = connection.send(redis::cmd("SENTINEL").arg("MASTER").arg(name)).await?;
        let state = std::collections::HashMap::<String, String>::from_redis_value(state)?;
        let epoch = state.get("config-epoch").and_then(|epoch| epoch.parse().ok()).unwrap_or(0);

        let address =
            connection.send(redis::cmd("SENTINEL").arg("GET-MASTER-ADDR-BY-NAME").arg(name)).await?;
        let (host, port) = FromRedisValue::from_redis_value(address)?;
        *self.idle.lock() = Some(connection);
        Ok(Answer { primary: Address { host, port }, epoch })
    }
}

/// Tells the holder of a connection that the primary has moved. Without Sentinel, it never does.
#[derive(Default)]
pub struct Failovers(Option<watch::Receiver<Option<Address>>>);

impl Failovers {
    /// Returns at once if there has been one since this was made, or last returned.
    pub async fn next(&mut self) {
        if let Some(primary) = &mut self.0
            && primary.changed().await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }
}
