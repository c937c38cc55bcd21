//! How often each player has written in their present minute, on this node.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use quick_cache::sync::Cache;

use crate::model::error::{Error, Result};
use crate::model::time::{MINUTE, Time};

/// For what no board's rate covers: saving their own user, merges, and retries.
pub const OTHERS_PER_MINUTE: u32 = 60;
const TRACKED_PLAYERS: usize = 200_000;

struct Minute {
    began: Time,
    writes: u32,
}

pub struct Charge {
    counter: Arc<Mutex<Minute>>,
    writes: u32,
}

impl Charge {
    /// For writes that were not made after all.
    pub fn refund(self) {
        let mut minute = self.counter.lock();
        minute.writes = minute.writes.saturating_sub(self.writes);
    }
}

pub struct RateLimits(Cache<(Option<String>, String), Arc<Mutex<Minute>>>);

impl Default for RateLimits {
    fn default() -> Self {
        Self(Cache::new(TRACKED_PLAYERS))
    }
}

impl RateLimits {
    /// Counts a player's writes to a board or, without one, their other writes. A refusal counts nothing.
    pub fn charge(
        &self,
        board_id: Option<&str>,
        user_id: &str,
        writes: u32,
        per_minute: u32,
        now: Time,
    ) -> Result<Charge> {
        let key = (board_id.map(str::to_owned), user_id.to_owned());
        let counter = self.0.get_or_insert_with(&key, || {
            Result::<_>::Ok(Arc::new(Mutex::new(Minute { began: now, writes: 0 })))
        })?;
        let mut minute = counter.lock();
        if (now - minute.began).abs() >= MINUTE {
            *minute = Minute { began: now, writes: 0 };
        }
        if minute.writes + writes > per_minute {
            let wait = Duration::from_micros((minute.began + MINUTE - now) as u64);
            return Err(Error::rate_limited(
                format!("A player may make {per_minute} such writes a minute."),
                wait,
            ));
        }
        minute.writes += writes;
        Ok(Charge { counter: counter.clone(), writes })
    }
}
