//! Recognises guests' secrets, by looking up their users.

use std::sync::Arc;

use foldhash::HashSet;
use quick_cache::sync::Cache;

use super::REMEMBERED_PLAYERS;
use crate::coalesce::BatchLoader;
use crate::model::access::caller::Caller;
use crate::model::access::guest::{guest_id, guest_token};
use crate::model::error::{Result, require};
use crate::model::time::{DAY, Micros, Time};
use crate::store::Store;

/// The cutoff that ends a guest's token is kept for longer, so no node remembers them beyond it.
const REMEMBER_FOR: Micros = DAY / 2;

pub struct Guests {
    store: Arc<Store>,
    /// By id, with the time at which they were last looked up.
    known: Cache<String, (Time, Arc<Caller>)>,
    are_guests: BatchLoader<String, bool>,
}

impl Guests {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, known: Cache::new(REMEMBERED_PLAYERS), are_guests: BatchLoader::default() }
    }

    pub async fn recognise(&self, secret: &str, now: Time) -> Result<Arc<Caller>> {
        let id = guest_id(secret);
        if let Some((_, caller)) = self.known.get(&id).filter(|(then, _)| now - then < REMEMBER_FOR) {
            return Ok(caller);
        }
        let query = |ids: HashSet<String>| async move {
            let users = self.store.reads().users(ids.iter().map(String::as_str)).await?;
            Ok(users.iter().map(|user| (user.id.clone(), user.status.is_guest)).collect())
        };
        let found = self.are_guests.load([id.clone()].into_iter(), query).await?;
        require!(
            found.get(&id) == Some(&true),
            Unauthenticated,
            "The token is no guest's any more: they were removed, or merged into another user. Sign in again."
        );
        let caller = Caller::new(Some(guest_token(id.clone())));
        self.known.insert(id, (now, caller.clone()));
        Ok(caller)
    }
}
