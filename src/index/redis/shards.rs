//! Asks each primary of a cluster how it is. Each is asked on a connection of its own, because the cluster
//! client holds up all of its commands while it looks for a node that hangs.

use std::collections::BTreeMap;
use std::io;

use futures_util::future::{join_all, select_ok};
use parking_lot::Mutex;
use redis::cluster_routing::Slot;
use redis::{Cmd, ErrorKind, FromRedisValue, RedisResult, ServerErrorKind, Value};

use super::target::{Address, Connection, Target};

pub struct Shard {
    pub primary: Address,
    pub slots: Vec<Slot>,
    pub health: RedisResult<()>,
}

pub struct Survey {
    target: Target,
    /// The primaries as last heard of. With the seeds, they are asked for the next layout.
    primaries: Vec<Address>,
    connections: Mutex<BTreeMap<Address, Connection>>,
}

impl Survey {
    pub fn new(target: Target) -> Self {
        Self { target, primaries: Vec::new(), connections: Mutex::default() }
    }

    /// Runs the probe on every primary. Fails if no node says which those are.
    pub async fn run(&mut self, probe: &Cmd) -> RedisResult<Vec<Shard>> {
        let mut known = self.target.seed_addresses();
        known.extend(self.primaries.iter().cloned());
        known.sort();
        known.dedup();
        self.connections.lock().retain(|address, _| known.contains(address));

        let layout = select_ok(known.iter().map(|node| Box::pin(self.layout_from(node)))).await?.0;
        self.primaries = layout.keys().cloned().collect();
        let this = &*self;
        let shards = layout.into_iter().map(|(primary, slots)| async move {
            let health = this.examine(&primary, probe).await;
            Shard { primary, slots, health }
        });
        Ok(join_all(shards).await)
    }

    /// A connection is kept for the next time only once it has answered.
    async fn ask(&self, node: &Address, command: &Cmd) -> RedisResult<Value> {
        let kept = self.connections.lock().get(node).cloned();
        let mut connection = match kept {
            Some(connection) => connection,
            None => self.target.node(node).connect(|_| {}).await?,
        };
        let reply = connection.send(command).await;
        if reply.as_ref().is_err_and(|cause| cause.code().is_none()) {
            self.connections.lock().remove(node);
        } else {
            self.connections.lock().insert(node.clone(), connection);
        }
        reply
    }

    async fn layout_from(&self, node: &Address) -> RedisResult<BTreeMap<Address, Vec<Slot>>> {
        let reply = self.ask(node, redis::cmd("CLUSTER").arg("SLOTS")).await?;
        let mut layout = BTreeMap::<Address, Vec<Slot>>::new();
        for range in Vec::<Vec<Value>>::from_redis_value(reply)? {
            let [Value::Int(first), Value::Int(last), Value::Array(primary), ..] = &range[..] else {
                continue;
            };
            let [host, Value::Int(port), ..] = &primary[..] else { continue };
            // A node that does not know its own address leaves it out.
            let host = String::from_redis_value_ref(host).ok().filter(|host| !host.is_empty());
            let address = Address { host: host.unwrap_or_else(|| node.host.clone()), port: *port as u16 };
            layout
                .entry(address)
                .or_default()
                .extend((*first..=*last).filter_map(|slot| Slot::new(slot as u16)));
        }
        if layout.is_empty() {
            return Err(io::Error::other("the cluster has no slots").into());
        }
        Ok(layout)
    }

    async fn examine(&self, primary: &Address, probe: &Cmd) -> RedisResult<()> {
        self.ask(primary, probe).await?;
        // The probe names no key, so it runs even while the cluster refuses every key.
        let info = self.ask(primary, redis::cmd("CLUSTER").arg("INFO")).await.ok();
        let info = info.and_then(|info| String::from_redis_value(info).ok()).unwrap_or_default();
        if info.contains("cluster_state:fail") {
            return Err((ErrorKind::Server(ServerErrorKind::ClusterDown), "the cluster is down").into());
        }
        Ok(())
    }
}
