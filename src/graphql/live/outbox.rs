//! What waits to be sent on one socket. It holds at most one result of each live query, so a slow reader
//! skips to the newest and holds up nobody.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};

use crate::graphql::reply::{Reply, Reservation};

/// Queries, mutations and pages of events that a socket may have running or unsent.
const UNSENT: usize = 32;

pub enum Delivery {
    /// A live query's result, which a newer one replaces.
    /// The query keeps the result for longer than it takes to send, so the reservation comes apart from it.
    Latest { reply: Arc<Reply>, _reservation: Option<Reservation> },
    /// A feed's events, all of which are sent.
    Events(Vec<Reply>),
    /// The only result of a query or a mutation.
    Last(Arc<Reply>),
    /// The operation has ended with these errors.
    Failed(Arc<Reply>),
}

/// A delivery, and the number of the socket's operation that it is for.
pub struct Outgoing {
    pub operation: u64,
    pub delivery: Delivery,
    _room: Option<OwnedSemaphorePermit>,
}

pub struct Outbox {
    queue: Mutex<Vec<Outgoing>>,
    filled: Notify,
    room: Arc<Semaphore>,
}

impl Default for Outbox {
    fn default() -> Self {
        Self { queue: Mutex::default(), filled: Notify::new(), room: Arc::new(Semaphore::new(UNSENT)) }
    }
}

impl Outbox {
    /// Waits for deliveries, and takes them all. Cancelling it loses none.
    pub async fn take(&self) -> Vec<Outgoing> {
        self.filled.notified().await;
        std::mem::take(&mut self.queue.lock())
    }
}

/// Where one operation's results go.
#[derive(Clone)]
pub struct Sink {
    pub outbox: Arc<Outbox>,
    pub operation: u64,
}

impl Sink {
    /// Waits until the client has read enough.
    pub async fn room(&self) -> Option<OwnedSemaphorePermit> {
        self.outbox.room.clone().acquire_owned().await.ok()
    }

    /// The room is given back once the delivery is sent.
    pub fn send(&self, delivery: Delivery, room: Option<OwnedSemaphorePermit>) {
        let outgoing = Outgoing { operation: self.operation, delivery, _room: room };
        let mut queue = self.outbox.queue.lock();
        queue.retain(|old| {
            old.operation != self.operation || !matches!(old.delivery, Delivery::Latest { .. })
        });
        queue.reserve_exact(1);
        queue.push(outgoing);
        drop(queue);
        self.outbox.filled.notify_one();
    }
}
