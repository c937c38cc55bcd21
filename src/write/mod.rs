//! Every change to SQL that users can see is an operation. Operations wait in one `queue`, and a few
//! workers take them out in batches, each of which is one transaction in the lanes that it needs.
//!
//! A worker reads what its batch needs into a `draft`, lets each operation work on the draft in turn, and
//! commits the difference. Each client is answered once the index has their boards' changes.

mod answer;
mod batch;
mod draft;
mod lane_cache;
mod operation;
mod operations;
mod queue;
mod rate_limit;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::task::TaskTracker;
use tracing::{Instrument, info_span};

use self::batch::Committer;
use self::draft::Deferral;
use self::operation::{Operation, Outcome, Submitted};
pub use self::operations::{
    CopiedPeriod, Grant, Histories, Moderation, Preview, ScoreUpdate, SettingsEdit, WebhookEdit,
};
use self::queue::{Queue, Request};
use self::rate_limit::RateLimits;
use crate::auth::Auth;
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::model::access::profile::ProfileRules;
use crate::model::error::{Result, require};
use crate::store::Store;
use crate::sync::{Follower, Published, Publisher};
use crate::tasks::Tasks;
use crate::telemetry::Metrics;

/// How long a write waits for an erased user's id to become free, and how often it looks.
const WAIT_FOR_ERASURE: Duration = Duration::from_secs(5);
const LOOK_AT_ERASURE_EVERY: Duration = Duration::from_millis(20);

/// What a [`Writer`] is given.
pub struct WriterParts {
    pub store: Arc<Store>,
    pub catalog: Arc<Catalog>,
    pub auth: Arc<Auth>,
    pub clock: Arc<Clock>,
    pub publisher: Arc<Publisher>,
    pub follower: Arc<Follower>,
    pub metrics: Arc<Metrics>,
    pub tasks: Tasks,
    pub profile_rules: ProfileRules,
    pub queue_capacity: usize,
}

pub struct Writer {
    store: Arc<Store>,
    catalog: Arc<Catalog>,
    auth: Arc<Auth>,
    clock: Arc<Clock>,
    tasks: Tasks,
    rate_limits: RateLimits,
    queue: Arc<Queue>,
    /// The workers, and the batches whose clients have yet to be answered.
    running: TaskTracker,
}

impl Writer {
    pub fn start(parts: WriterParts) -> Arc<Self> {
        let workers = parts.store.parallel_writes();
        let writer = Arc::new(Self {
            store: parts.store.clone(),
            catalog: parts.catalog.clone(),
            auth: parts.auth.clone(),
            clock: parts.clock.clone(),
            tasks: parts.tasks.clone(),
            rate_limits: RateLimits::default(),
            queue: Queue::new(parts.queue_capacity),
            running: TaskTracker::new(),
        });
        let committer = Committer::new(parts, writer.queue.clone(), writer.running.clone());
        for number in 0..workers {
            writer.running.spawn(committer.clone().work().instrument(info_span!("writer", number)));
        }
        writer
    }

    /// Finishes the writes that it has accepted.
    pub async fn stop(&self) {
        self.queue.close();
        self.running.close();
        self.running.wait().await;
    }

    /// Resolves once the write is committed and, unless it is upkeep, in the index.
    async fn submit<O: Operation>(&self, operation: O) -> Result<O::Output> {
        let (output, published) = self.commit(operation).await?;
        if let Some(published) = published {
            let _ = published.await;
        }
        Ok(output)
    }

    /// Like `submit`, but may leave the wait for the index to the caller.
    async fn commit<O: Operation>(&self, operation: O) -> Result<(O::Output, Option<Published>)> {
        let operation = Arc::new(operation);
        let mut lanes = operation.lanes(&self.catalog);
        let began = Instant::now();
        loop {
            let (submitted, outcome) = Submitted::new(operation.clone());
            let request =
                Request { kind: O::KIND, board: operation.board(), weight: operation.weight(), lanes };
            self.queue.push(request, submitted)?;
            match outcome.await {
                Outcome::Done(result) => return result.map(|output| (output, None)),
                Outcome::Publishing(output, published) => return Ok((output, Some(published))),
                Outcome::Deferred(Deferral::NeedsLanes(more)) => lanes |= more,
                Outcome::Deferred(Deferral::UserIsBeingErased) => {
                    require!(
                        began.elapsed() < WAIT_FOR_ERASURE,
                        Unavailable,
                        "A user with this id is still being erased or merged, and nothing was written. Try again shortly."
                    );
                    tokio::time::sleep(LOOK_AT_ERASURE_EVERY).await;
                }
            }
        }
    }
}
