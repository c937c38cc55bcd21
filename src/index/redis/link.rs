//! The connection that commands and scripts share, and what is known of its state. `health` repairs it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::RwLock;
use redis::{
    Cmd, ErrorKind, FromRedisValue, PushInfo, PushKind, RedisError, RedisResult, ServerErrorKind, Value,
};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::keys::Keys;
use super::migration;
use super::slots::Slots;
use super::target::{Connection, Target};
use super::trouble::Trouble;
use crate::model::error::{Error, Result};
use crate::telemetry::log_outage;

pub const RETRY_AFTER: Duration = Duration::from_millis(100);
/// A dead link shows only to a command.
pub const PING_EVERY: Duration = Duration::from_secs(1);

pub struct Script {
    pub source: &'static str,
    digest: String,
}

impl Script {
    pub fn new(source: &'static str) -> Self {
        Self { source, digest: redis::Script::new(source).get_hash().to_owned() }
    }
}

#[derive(Clone)]
struct Current {
    connection: Connection,
    /// From then on its commands' failures say nothing about the next connection. On a single Redis they also end at
    /// once, so that no board's changes wait behind one.
    given_up: CancellationToken,
}

pub struct Link {
    target: Target,
    keys: RwLock<Keys>,
    /// `None` while a single Redis is unreachable, so that commands fail at once. A cluster's stays
    /// until it is replaced, since its other shards may be well.
    connection: RwLock<Option<Current>>,
    generation: AtomicU64,
    /// What the last check found.
    trouble: RwLock<Option<Trouble>>,
    /// A command has failed in a way that a new connection may mend.
    is_suspect: AtomicBool,
    became_suspect: Notify,
    pub slots: Slots,
}

impl Link {
    pub async fn open(target: Target, keys: Keys) -> RedisResult<Arc<Self>> {
        let link = Arc::new(Self {
            target,
            keys: RwLock::new(keys),
            connection: RwLock::default(),
            generation: AtomicU64::new(1),
            trouble: RwLock::default(),
            is_suspect: AtomicBool::new(false),
            became_suspect: Notify::new(),
            slots: Slots::default(),
        });
        link.reconnect().await?;
        Ok(link)
    }

    pub async fn reconnect(self: &Arc<Self>) -> RedisResult<()> {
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
        self.replace_connection(Some(Current { connection, given_up: CancellationToken::new() }));
        self.is_suspect.store(false, Ordering::SeqCst);
        Ok(())
    }

    fn replace_connection(&self, next: Option<Current>) {
        if let Some(old) = std::mem::replace(&mut *self.connection.write(), next) {
            old.given_up.cancel();
        }
    }

    pub fn needs_reconnecting(&self) -> bool {
        self.is_suspect() || self.connection.read().is_none()
    }

    pub fn suspect(&self) {
        if !self.is_suspect.swap(true, Ordering::SeqCst) {
            self.became_suspect.notify_one();
        }
    }

    pub fn is_suspect(&self) -> bool {
        self.is_suspect.load(Ordering::SeqCst)
    }

    pub async fn suspected(&self) {
        self.became_suspect.notified().await;
    }

    fn note_failure(&self, cause: &RedisError) {
        let trouble = Trouble::of(cause);
        if trouble == Trouble::Silent && !self.target.cluster {
            self.replace_connection(None);
        }
        if trouble.calls_for_reconnection() {
            self.suspect();
        }
    }

    pub fn set_trouble(&self, trouble: Option<Trouble>) {
        *self.trouble.write() = trouble;
    }

    pub fn trouble(&self) -> Option<Trouble> {
        let found = *self.trouble.read();
        found.or_else(|| self.connection.read().is_none().then_some(Trouble::Silent))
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
        let connected = self.connection.read().is_some() && *self.trouble.read() != Some(Trouble::Silent);
        connected.then(|| self.generation.load(Ordering::SeqCst))
    }

    /// Fails if the command can't be sent. Otherwise gives what came of it.
    pub async fn try_send(&self, command: &Cmd) -> Result<RedisResult<Value>> {
        let current = self.connection.read().clone();
        let Some(Current { connection, given_up }) = current else {
            return Err(self.trouble().unwrap_or(Trouble::Silent).into());
        };
        let reply = match connection {
            Connection::Cluster(_) if self.slots.is_silent(command) => return Err(Trouble::Silent.into()),
            Connection::Cluster(mut cluster) => self.slots.send(&mut cluster, command).await,
            mut single => given_up.run_until_cancelled(single.send(command)).await.ok_or(Trouble::Silent)?,
        };
        if let Some(cause) = reply.as_ref().err().filter(|_| !given_up.is_cancelled()) {
            self.note_failure(cause);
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
        arguments: impl Fn(&mut Cmd) + Sync,
    ) -> Result<T> {
        // A script with one key follows it from shard to shard, as any command does.
        if keys.len() == 1 || !self.slots.is_migrating(&keys[0]) {
            let reply = self.try_run(script, keys, &arguments).await?;
            if !migration::is_interrupted(&reply) {
                return parse(reply);
            }
        }
        parse(Box::pin(migration::run(self, script, keys, &arguments)).await?)
    }

    pub async fn try_run(
        &self,
        script: &Script,
        keys: &[String],
        arguments: &(impl Fn(&mut Cmd) + Sync),
    ) -> Result<RedisResult<Value>> {
        let command = |verb, script: &str| {
            let mut command = redis::cmd(verb);
            arguments(command.arg(script).arg(keys.len()).arg(keys));
            command
        };
        match self.try_send(&command("EVALSHA", &script.digest)).await? {
            Err(cause) if cause.kind() == ErrorKind::Server(ServerErrorKind::NoScript) => {
                self.try_send(&command("EVAL", script.source)).await
            }
            reply => Ok(reply),
        }
    }
}

fn parse<T: FromRedisValue>(reply: RedisResult<Value>) -> Result<T> {
    let value = reply.map_err(|cause| {
        log_outage("redis", &cause);
        Trouble::of(&cause)
    })?;
    T::from_redis_value(value).map_err(Error::internal)
}
