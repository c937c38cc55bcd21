//! The result cache. A reply is used again only once the index has confirmed, after the request
//! arrived, that its rankings have not changed.

mod key;

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

pub use self::key::{Key, OwnedKey};
use crate::coalesce::SingleFlight;
use crate::graphql::reply::Reply;
use crate::graphql::{Api, Prepared};
use crate::model::access::caller::Caller;
use crate::model::time::Micros;

const CACHED_BYTES: u64 = 64 << 20;
const LARGEST_CACHED: usize = 512 << 10;
/// A reply is cached only once its request repeats within about this many others.
const RECENT_KEYS: usize = 32_768;
/// Trending scores shrink all the time, so a reply that has any is used for only this long.
const DECAY_UNNOTICED: Micros = 20_000;

struct Slot {
    key: OwnedKey,
    reply: Mutex<Arc<Reply>>,
    /// The reply may grow to this size before the slot has to be weighed again.
    room: usize,
    running: SingleFlight<Arc<Reply>>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<u64, Arc<Slot>> for BySize {
    fn weight(&self, _: &u64, slot: &Arc<Slot>) -> u64 {
        (slot.room + slot.key.variables.len() + 1_024) as u64
    }
}

pub struct ResultCache {
    slots: Cache<u64, Arc<Slot>, BySize>,
    /// The hashes of recent keys, each at the position that it gives.
    recent: Box<[AtomicU64]>,
    hasher: foldhash::quality::RandomState,
}

impl Default for ResultCache {
    fn default() -> Self {
        let recent = (0..RECENT_KEYS).map(|_| AtomicU64::new(0)).collect();
        Self { slots: Cache::with_weighter(16_384, CACHED_BYTES, BySize), recent, hasher: Default::default() }
    }
}

impl ResultCache {
    fn keep(&self, hash: u64, key: Key<&str>, reply: &Arc<Reply>) {
        if !reply.dependencies.is_complete() || reply.code.is_some() || reply.body.len() > LARGEST_CACHED {
            self.slots.remove(&hash);
            return;
        }
        let (key, room) = (key.into_owned(), 2 * reply.body.len());
        self.slots.insert(
            hash,
            Arc::new(Slot { key, reply: Mutex::new(reply.clone()), room, running: SingleFlight::default() }),
        );
    }
}

impl Api {
    pub(super) async fn query(
        &self,
        caller: &Arc<Caller>,
        prepared: &Prepared,
        asked: Instant,
    ) -> Arc<Reply> {
        let (cache, key) = (&self.cache, Key::new(caller, prepared));
        let hash = cache.hasher.hash_one(&key);
        let Some(slot) = cache.slots.get(&hash).filter(|slot| slot.key.borrowed() == key) else {
            let repeats = cache.recent[hash as usize % RECENT_KEYS].swap(hash, Relaxed) == hash;
            let reply = self.execute_bound(caller, prepared, self.bind(prepared), repeats).await;
            if repeats {
                cache.keep(hash, key, &reply);
            }
            return reply;
        };
        let cached = slot.reply.lock().clone();
        if let Err(refusal) = self.services.throttle.charge_rows(prepared.source, cached.rows) {
            return Reply::refused(refusal);
        }
        let decayed = cached.dependencies.decays
            && self.services.clock.now() > cached.dependencies.read_at + DECAY_UNNOTICED;
        if !decayed && self.services.rankings.still_holds(&cached.dependencies).await {
            self.services.metrics.cache_hits.inc();
            return cached;
        }
        let renew = || async {
            let operation = self.documents.bind(&prepared.document, &prepared.request);
            let reply = self.execute_bound(caller, prepared, operation, true).await;
            if reply.code.is_none() && reply.body.len() <= slot.room {
                *slot.reply.lock() = reply.clone();
            } else {
                cache.keep(hash, key, &reply);
            }
            reply
        };
        slot.running.run_after(asked, renew).await
    }
}
