//! Sends commands to a cluster, with care for the slots that are migrating or whose shard is silent.

use std::io;

use foldhash::HashSet;
use parking_lot::RwLock;
use redis::aio::ConnectionLike;
use redis::cluster_async::ClusterConnection;
use redis::cluster_routing::{Route, SingleNodeRoutingInfo, Slot, SlotAddr};
use redis::{Arg, Cmd, RedisResult, Value};

/// Both sets are empty on an ordinary day, and then no command's slot is worked out.
#[derive(Default)]
pub struct Slots {
    /// Their commands fail at once. Otherwise each would wait for its time-out, or make the client ask for
    /// the cluster's layout again, and either holds up the boards on other shards.
    silent: RwLock<HashSet<Slot>>,
    migrating: RwLock<HashSet<Slot>>,
}

/// In each of Rankwire's commands, the first argument with this prefix is a key.
fn slot_of(command: &Cmd) -> Option<Slot> {
    command.args_iter().find_map(|argument| match argument {
        Arg::Simple(key) if key.starts_with(b"rankwire:") => Some(Slot::for_key(key)),
        _ => None,
    })
}

fn concerns(slots: &RwLock<HashSet<Slot>>, command: &Cmd) -> bool {
    let slots = slots.read();
    !slots.is_empty() && slot_of(command).is_some_and(|slot| slots.contains(&slot))
}

impl Slots {
    pub fn set_silent(&self, slots: HashSet<Slot>) {
        *self.silent.write() = slots;
    }

    pub fn set_migrating(&self, key: &str, is_migrating: bool) {
        let mut migrating = self.migrating.write();
        if is_migrating {
            migrating.insert(Slot::for_key(key));
        } else {
            migrating.remove(&Slot::for_key(key));
        }
    }

    pub fn is_migrating(&self, key: &str) -> bool {
        let migrating = self.migrating.read();
        !migrating.is_empty() && migrating.contains(&Slot::for_key(key))
    }

    pub fn is_silent(&self, command: &Cmd) -> bool {
        concerns(&self.silent, command)
    }

    pub async fn send(&self, cluster: &mut ClusterConnection, command: &Cmd) -> RedisResult<Value> {
        if !concerns(&self.migrating, command) {
            match cluster.req_packed_command(command).await.and_then(Value::extract_error) {
                Err(cause) if matches!(cause.code(), Some("ASK" | "MOVED")) => {}
                reply => return reply,
            }
        }
        send_asking(cluster, command).await
    }
}

/// The shard that imports a slot serves only the command that comes straight after ASKING. The client sends
/// the two apart, so that on a busy connection another command gets between them; a pipeline stays whole.
async fn send_asking(cluster: &mut ClusterConnection, command: &Cmd) -> RedisResult<Value> {
    let route = slot_of(command).map(|slot| Route::with_slot(slot, SlotAddr::Master));
    let mut pipeline = redis::pipe();
    pipeline.cmd("ASKING").add_command(command.clone());
    let mut replies = cluster.route_pipeline(pipeline, 0, 2, SingleNodeRoutingInfo::from(route)).await?;
    replies.pop().ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?.extract_error()
}
