//! The `kept` set, which lists all that a namespace holds, and the removal of what it lists.

use std::sync::LazyLock;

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
