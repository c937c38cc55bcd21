//! Hears other nodes' notices, on a connection of its own. A notice only says that a board changed, and
//! may be lost: each node also asks SQL.

use std::sync::Arc;

use foldhash::HashSet;
use redis::{PushInfo, PushKind, RedisResult, Value};
use tokio::sync::{Notify, mpsc};

use super::keys::Keys;
use super::link::{Link, PING_EVERY, RETRY_AFTER};
use super::target::{Connection, Target};
use crate::index::OnChange;
use crate::telemetry::log_outage;

pub enum Request {
    Watch {
        board_id: String,
        watching: bool,
    },
    /// The link has moved to another namespace.
    Resubscribe,
}

pub struct Listener {
    pub target: Target,
    pub link: Arc<Link>,
    pub on_change: OnChange,
    pub requests: mpsc::UnboundedReceiver<Request>,
    pub watched: HashSet<String>,
}

impl Listener {
    pub async fn run(mut self) {
        while !self.requests.is_closed() {
            if let Err(cause) = self.listen().await {
                log_outage("redis", cause);
                tokio::time::sleep(RETRY_AFTER).await;
            }
        }
    }

    fn note(&mut self, board_id: &str, watching: bool) {
        let _ = if watching { self.watched.insert(board_id.into()) } else { self.watched.remove(board_id) };
    }

    /// Listens on one connection, until it fails or the subscriptions have to be made again.
    async fn listen(&mut self) -> RedisResult<()> {
        while let Ok(request) = self.requests.try_recv() {
            if let Request::Watch { board_id, watching } = request {
                self.note(&board_id, watching);
            }
        }
        let keys = self.link.keys();
        let dropped = Arc::new(Notify::new());
        let (on_change, on_drop) = (self.on_change.clone(), dropped.clone());
        let (on_unsubscribe, mut unsubscribed) = mpsc::unbounded_channel();
        let on_push = move |push: PushInfo| match (push.kind, &push.data[..]) {
            (PushKind::Message | PushKind::SMessage, [_, Value::BulkString(notice)]) => {
                let notice = String::from_utf8_lossy(notice);
                let (board_id, movement) = notice.split_once('\0').unwrap_or((&notice, ""));
                on_change(board_id, movement);
            }
            (PushKind::SUnsubscribe, [Value::BulkString(channel), ..]) => {
                _ = on_unsubscribe.send(channel.clone())
            }
            (PushKind::Disconnection, _) => on_drop.notify_one(),
            _ => {}
        };
        let mut failovers = self.target.failovers();
        let mut connection = self.target.connect(on_push).await?;
        for board_id in &self.watched {
            self.subscribe(&mut connection, &keys, board_id, true).await?;
        }
        loop {
            tokio::select! {
                request = self.requests.recv() => {
                    let Some(Request::Watch { board_id, watching }) = request else { return Ok(()) };
                    self.note(&board_id, watching);
                    self.subscribe(&mut connection, &keys, &board_id, watching).await?;
                }
                Some(channel) = unsubscribed.recv() => {
                    // A shard ends the subscriptions of a slot that it has handed over.
                    if self.watched.iter().any(|id| keys.channel(id).as_bytes() == channel) {
                        tokio::time::sleep(RETRY_AFTER).await;
                        return Ok(());
                    }
                }
                () = failovers.next() => return Ok(()),
                () = dropped.notified() => return Err(std::io::Error::from(std::io::ErrorKind::ConnectionReset).into()),
                () = tokio::time::sleep(PING_EVERY) => connection.send(&redis::cmd("PING")).await.map(drop)?,
            }
        }
    }

    async fn subscribe(
        &self,
        connection: &mut Connection,
        keys: &Keys,
        board_id: &str,
        watching: bool,
    ) -> RedisResult<()> {
        let channel = keys.channel(board_id);
        match (connection, watching) {
            (Connection::Single(single), true) => single.subscribe(channel).await?,
            (Connection::Single(single), false) => single.unsubscribe(channel).await?,
            (Connection::Cluster(cluster), true) => cluster.ssubscribe(channel).await?,
            (Connection::Cluster(cluster), false) => cluster.sunsubscribe(channel).await?,
        }
        if watching {
            // It may have changed before the subscription took effect.
            (self.on_change)(board_id, "");
        }
        Ok(())
    }
}
