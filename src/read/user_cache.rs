//! Remembers facts about users that only an erasure changes.

use std::hash::Hash;

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::watch;

use crate::catalog::Catalog;

const CAPACITY: usize = 100_000;

pub struct UserCache<K, V> {
    facts: Cache<K, V>,
    /// Every erasure is one of these.
    revocations: Mutex<watch::Receiver<()>>,
}

impl<K: Eq + Hash, V: Clone> UserCache<K, V> {
    pub fn new(catalog: &Catalog) -> Self {
        Self { facts: Cache::new(CAPACITY), revocations: Mutex::new(catalog.revocations()) }
    }

    /// Emptied if anyone may have been erased since the last call.
    pub fn current(&self) -> &Cache<K, V> {
        if self.revocations.lock().borrow_and_update().has_changed() {
            self.facts.clear();
        }
        &self.facts
    }
}
