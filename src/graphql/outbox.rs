//! What waits to be sent on one socket. It holds at most one result of each live query, so a slow reader
//! skips to the newest and holds up nobody.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use super::answer::Answer;

/// Queries, mutations and pages of events that a socket may have running or unsent.
const UNSENT: usize = 32;

pub enum Delivery {
    /// A live query's result, which a newer one replaces.
    Latest(Arc<Answer>),
    /// A feed's events, all of which are sent.
    Events(Vec<Arc<Answer>>),
    /// The only result of a query or a mutation.
    Last(Arc<Answer>),
    /// The operation has ended with these errors.
    Failed(Arc<Answer>),
}

pub struct Letter {
    pub operation: u64,
    pub delivery: Delivery,
    _room: Option<OwnedSemaphorePermit>,
}

pub struct Outbox {
    letters: Mutex<Vec<Letter>>,
    filled: Notify,
    room: Arc<Semaphore>,
}

impl Default for Outbox {
    fn default() -> Self {
        Self { letters: Mutex::default(), filled: Notify::new(), room: Arc::new(Semaphore::new(UNSENT)) }
    }
}

impl Outbox {
    /// Waits for letters, and takes them all. Cancelling it loses none.
    pub async fn take(&self) -> Vec<Letter> {
        self.filled.notified().await;
        std::mem::take(&mut self.letters.lock())
    }
}

/// Where one operation's results go.
#[derive(Clone)]
pub struct Port {
    pub outbox: Arc<Outbox>,
    pub operation: u64,
}

impl Port {
    /// Waits until the client has read enough.
    pub async fn room(&self) -> Option<OwnedSemaphorePermit> {
        self.outbox.room.clone().acquire_owned().await.ok()
    }

    /// The room is given back once the letter is sent.
    pub fn send(&self, delivery: Delivery, room: Option<OwnedSemaphorePermit>) {
        let letter = Letter { operation: self.operation, delivery, _room: room };
        let mut letters = self.outbox.letters.lock();
        letters.retain(|old| old.operation != self.operation || !matches!(old.delivery, Delivery::Latest(_)));
        letters.reserve_exact(1);
        letters.push(letter);
        drop(letters);
        self.outbox.filled.notify_one();
    }
}
