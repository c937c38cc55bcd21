//! Hears other nodes' notices, on a connection of its own. A notice only says that a board changed, and
//! may be lost: each node also asks SQL.

use std::sync::Arc;

use foldhash::HashSet;
use redis::{PushInfo, PushKind, RedisResult, Value};
use tokio::sync::{Notify, mpsc};

use super::keys::Keys;
use super::link::{Connection, PING_EVERY, RETRY_AFTER, Target};
use crate::index::OnChange;
use crate::telemetry::log_outage;

pub struct Listener {
    pub target: Target,
    pub keys: Keys,
    pub on_change: OnChange,
    /// A board's id, and whether to start or stop watching it.
    pub requests: mpsc::UnboundedReceiver<(String, bool)>,
    pub watched: HashSet<String>,
}

impl Listener {
    pub async fn run(mut self) {
        while let Err(cause) = self.listen().await {
            log_outage("redis", cause);
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    fn note(&mut self, board_id: &str, watching: bool) {
        let _ = if watching { self.watched.insert(board_id.into()) } else { self.watched.remove(board_id) };
    }

    async fn listen(&mut self) -> RedisResult<()> {
        while let Ok((board_id, watching)) = self.requests.try_recv() {
            self.note(&board_id, watching);
        }
        let dropped = Arc::new(Notify::new());
        let (on_change, on_drop) = (self.on_change.clone(), dropped.clone());
        let on_push = move |push: PushInfo| match (push.kind, &push.data[..]) {
            (PushKind::Message | PushKind::SMessage, [_, Value::BulkString(id)]) => {
                on_change(&String::from_utf8_lossy(id))
            }
            (PushKind::Disconnection, _) => on_drop.notify_one(),
            _ => {}
        };
        let mut connection = self.target.connect(on_push).await?;
        for board_id in &self.watched {
            self.subscribe(&mut connection, board_id, true).await?;
        }
        loop {
            tokio::select! {
                request = self.requests.recv() => {
                    let Some((board_id, watching)) = request else { return Ok(()) };
                    self.note(&board_id, watching);
                    self.subscribe(&mut connection, &board_id, watching).await?;
                }
                () = dropped.notified() => return Err(std::io::Error::from(std::io::ErrorKind::ConnectionReset).into()),
                () = tokio::time::sleep(PING_EVERY) => connection.send(&redis::cmd("PING")).await.map(drop)?,
            }
        }
    }

    async fn subscribe(
        &self,
        connection: &mut Connection,
        board_id: &str,
        watching: bool,
    ) -> RedisResult<()> {
        let channel = self.keys.channel(board_id);
        match (connection, watching) {
            (Connection::Single(single), true) => single.subscribe(channel).await?,
            (Connection::Single(single), false) => single.unsubscribe(channel).await?,
            (Connection::Cluster(cluster), true) => cluster.ssubscribe(channel).await?,
            (Connection::Cluster(cluster), false) => cluster.sunsubscribe(channel).await?,
        }
        if watching {
            // It may have changed before the subscription took effect.
            (self.on_change)(board_id);
        }
        Ok(())
    }
}
