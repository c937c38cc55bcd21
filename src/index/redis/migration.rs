//! Runs a script while its board's slot moves to another shard of a cluster.
//!
//! Redis then answers TRYAGAIN unless all of a script's keys are on one of the two shards, and some of a
//! ranking's keys seldom exist at all. Most moves take milliseconds, so the script first waits. If the move
//! drags on, the script's keys are deleted from the old shard, which to the scripts is an eviction, and the
//! ranking is loaded again on the new one.
//!
//! A script runs on the new shard only once none of its keys is left on the old one. A key that was on both
//! would stop the move, or be replaced by its outdated twin.

use std::time::{Duration, Instant};

use redis::{Cmd, RedisResult, Value};

use super::link::{Link, Script};
use super::trouble::Trouble;
use crate::model::error::Result;

const PATIENCE: Duration = Duration::from_millis(500);
const GIVE_UP_AFTER: Duration = Duration::from_secs(2);
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// As `locate.lua` numbers them.
const SETTLED: i64 = 0;
const ALL_GONE: i64 = 2;

pub fn is_interrupted(reply: &RedisResult<Value>) -> bool {
    reply.as_ref().is_err_and(|cause| cause.code() == Some("TRYAGAIN"))
}

pub async fn run(
    link: &Link,
    script: &Script,
    keys: &[String],
    arguments: &(impl Fn(&mut Cmd) + Sync),
) -> Result<RedisResult<Value>> {
    let board_key = &keys[0];
    let began = Instant::now();
    while began.elapsed() < GIVE_UP_AFTER {
        let mut locate = redis::cmd("EVAL");
        locate.arg(include_str!("lua/locate.lua")).arg(0).arg(began.elapsed() > PATIENCE).arg(keys);
        link.slots.set_migrating(board_key, true);
        match link.send(&locate).await? {
            SETTLED => {
                link.slots.set_migrating(board_key, false);
                let reply = link.try_run(script, keys, arguments).await?;
                if !is_interrupted(&reply) {
                    return Ok(reply);
                }
            }
            ALL_GONE => {
                let mut command = redis::cmd("EVAL");
                command
                    .arg([include_str!("lua/migrating.lua"), script.source].concat())
                    .arg(1)
                    .arg(board_key);
                arguments(&mut command);
                return link.try_send(command.arg(serde_json::json!(keys).to_string())).await;
            }
            _ => {}
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
    Err(Trouble::Migrating.into())
}
