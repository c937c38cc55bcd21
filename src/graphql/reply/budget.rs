//! The memory that large replies share, from their execution until their bytes are written to the client.
//!
//! A reply's size is known only once it is made. So one that outgrows `SMALL_REPLY_BYTES` reserves room for
//! the largest reply allowed, and gives back what it did not use. It reserves only once, so no two replies can
//! wait for each other. Small replies never touch the budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};

use crate::graphql::limits::{LARGE_REPLIES_BYTES, REPLY_BYTES, SMALL_REPLY_BYTES, WAITING_REPLIES};
use crate::model::access::caller::Caller;
use crate::model::error::{Result, error, require};

const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// A finished reply's part of the budget, which returns when the last clone is dropped.
pub type Reservation = Arc<OwnedSemaphorePermit>;

/// Backends have a pool of their own, so that the public's slow readers can't stop an export.
#[derive(Default)]
pub struct ReplyBudget {
    backends: Arc<Pool>,
    public: Arc<Pool>,
}

struct Pool {
    bytes: Arc<Semaphore>,
    places_in_queue: Semaphore,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            bytes: Arc::new(Semaphore::new(LARGE_REPLIES_BYTES)),
            places_in_queue: Semaphore::new(WAITING_REPLIES),
        }
    }
}

impl Pool {
    async fn reserve(&self) -> Option<OwnedSemaphorePermit> {
        let _place = self.places_in_queue.try_acquire().ok()?;
        let room = self.bytes.clone().acquire_many_owned(REPLY_BYTES as u32);
        tokio::time::timeout(LONGEST_WAIT, room).await.ok()?.ok()
    }
}

impl ReplyBudget {
    pub fn meter(&self, caller: &Caller, is_mutation: bool) -> Meter {
        let is_backend = caller.rights.is_backend();
        Meter {
            pool: if is_backend { self.backends.clone() } else { self.public.clone() },
            is_mutation,
            spent: AtomicUsize::new(0),
            granted: OnceCell::new(),
            reserved: Mutex::new(None),
        }
    }
}

/// Counts the bytes of users' data that one execution puts into its reply.
pub struct Meter {
    pool: Arc<Pool>,
    is_mutation: bool,
    spent: AtomicUsize,
    /// Whether the reply got its reservation. All of its fields share the one attempt.
    granted: OnceCell<bool>,
    reserved: Mutex<Option<OwnedSemaphorePermit>>,
}

impl Meter {
    fn may_be_large(&self) -> bool {
        self.granted.get() == Some(&true)
    }

    pub fn spent(&self) -> usize {
        self.spent.load(Relaxed).min(REPLY_BYTES)
    }

    /// How many more bytes fit, with the reservation that the reply has now.
    pub fn room(&self) -> usize {
        let limit = if self.may_be_large() { REPLY_BYTES } else { SMALL_REPLY_BYTES };
        limit.saturating_sub(self.spent())
    }

    pub fn must_reserve_for(&self, bytes: usize) -> bool {
        bytes > self.room() && !self.may_be_large()
    }

    /// Waits for room for a large reply.
    pub async fn reserve(&self) -> Result<()> {
        let attempt = || async {
            let reserved = self.pool.reserve().await;
            let granted = reserved.is_some();
            *self.reserved.lock() = reserved;
            granted
        };
        if *self.granted.get_or_init(attempt).await {
            return Ok(());
        }
        // UNAVAILABLE would promise that nothing was written.
        require!(
            !self.is_mutation,
            LimitExceeded,
            "The mutation ran, but the node has no room for a reply of over {SMALL_REPLY_BYTES} bytes just now. \
             Ask for fewer fields."
        );
        Err(error!(
            Unavailable,
            "The node is sending too many large replies. Retry later, or ask for fewer rows or fields."
        ))
    }

    pub fn spend(&self, bytes: usize) -> Result<()> {
        let spent = self.spent.fetch_add(bytes, Relaxed) + bytes;
        require!(
            spent <= REPLY_BYTES,
            LimitExceeded,
            "The reply is over {REPLY_BYTES} bytes. Ask for fewer rows or fields."
        );
        Ok(())
    }

    /// Gives back all but what a finished reply of this size needs.
    pub fn finish(&self, reply_bytes: usize) -> Option<Reservation> {
        self.granted.get()?;
        let mut reserved = self.reserved.lock().take()?;
        if reply_bytes <= SMALL_REPLY_BYTES {
            return None;
        }
        reserved.split(reply_bytes.min(REPLY_BYTES)).map(Arc::new)
    }
}
