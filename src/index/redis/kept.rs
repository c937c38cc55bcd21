//! The `kept` set, which lists all that a namespace holds, and the removal of what it lists.

use std::sync::LazyLock;

use foldhash::HashMap;
use parking_lot::Mutex;
use redis::Value;

use super::keys::{Keys, script_keys};
use super::link::{Link, Script};
use super::script;
use crate::model::error::Result;
use crate::model::time::Time;

static EVICT: LazyLock<Script> = script!("evict");

const SWEEP_AT_ONCE: usize = 100;
/// Every node reads its `kept` set twice a second, so a set that has been idle this long has no node.
const UNUSED_AFTER_SECONDS: u64 = 4;

/// A member of some namespace's `kept` set.
#[derive(PartialEq, Eq, Hash)]
pub struct Listing {
    pub set: String,
    pub member: String,
}

/// Adds to `kept`. That set is on one shard of a cluster, and the boards on the others must open and load
/// without it. So what can't be added now waits here, for the next sweep.
#[derive(Default)]
pub struct Keeper {
    waiting: Mutex<HashMap<Listing, Time>>,
}

impl Keeper {
    pub async fn keep(&self, link: &Link, listing: Listing, until: Time) {
        let mut add = redis::cmd("ZADD");
        add.arg(&listing.set).arg("GT").arg(until).arg(&listing.member);
        if link.send::<()>(&add).await.is_err() {
            let mut waiting = self.waiting.lock();
            let latest = waiting.entry(listing).or_insert(until);
            *latest = until.max(*latest);
        }
    }

    pub async fn try_waiting_again(&self, link: &Link) {
        let waiting = std::mem::take(&mut *self.waiting.lock());
        for (listing, until) in waiting {
            self.keep(link, listing, until).await;
        }
    }
}

/// Adds a member that stands for no keys and is never due, and says whether it was missing.
pub async fn add_marker(link: &Link) -> Result<bool> {
    link.send(redis::cmd("ZADD").arg(link.keys().kept()).arg("NX").arg(Time::MAX).arg("marker")).await
}

pub async fn evict(link: &Link, board_key: &str, rankings: &[&str]) -> Result<()> {
    let keys = script_keys(board_key, rankings.iter().copied());
    link.run::<Value>(&EVICT, &keys, |command| _ = command.arg(rankings)).await.map(drop)
}

/// Removes some of what was kept until `now`, and says whether there may be more. A member leaves the
/// set after its keys have gone, so a sweep that is cut short loses track of nothing.
pub async fn sweep(link: &Link, keys: &Keys, now: Time) -> Result<bool> {
    let mut due = redis::cmd("ZRANGEBYSCORE");
    due.arg(keys.kept()).arg("-inf").arg(now).arg("LIMIT").arg(0).arg(SWEEP_AT_ONCE);
    let unused: Vec<String> = link.send(&due).await?;
    for member in &unused {
        if let Some((board_key, ranking)) = member.split_once(' ') {
            evict(link, board_key, &[ranking]).await?;
        }
        link.send::<()>(redis::cmd("ZREM").arg(keys.kept()).arg(member)).await?;
    }
    Ok(unused.len() == SWEEP_AT_ONCE)
}

pub async fn drop_if_unused(link: &Link, keys: &Keys) -> Result<()> {
    // Redis refuses this under an LFU policy or a narrow ACL, and then there is no telling.
    let idle_seconds: Option<u64> =
        link.send_unless_refused(redis::cmd("OBJECT").arg("IDLETIME").arg(keys.kept())).await?;
    if idle_seconds.is_some_and(|seconds| seconds >= UNUSED_AFTER_SECONDS) {
        while sweep(link, keys, Time::MAX).await? {}
    }
    Ok(())
}
