//! Every mutation goes through one queue, and those that arrive together share a transaction.
//!
//! The writer locks the head, reads what the batch needs into a [`Draft`], lets each operation work on
//! the draft in turn, and commits the difference. The publisher then applies it to the index and answers,
//! while the writer is on the next batch.

mod boards;
mod chores;
mod commit;
mod draft;
mod gather;
mod players;
mod publish;
mod scores;
mod tokens;
mod users;
mod void;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

pub use self::boards::SettingsEdit;
use self::commit::{Committed, Locked};
use self::draft::Draft;
use self::gather::Needs;
pub use self::scores::ScoreUpdate;
pub use self::tokens::Grant;
use super::Engine;
use crate::model::Seq;
use crate::model::error::{Code, Error, Result, error};
use crate::store::{Sql, StoredBoard};

/// Changes in one transaction, unless a single operation has more.
const BATCH: usize = 2_000;
/// A write that has waited this long is refused: its client has probably given up.
const QUEUED_AT_MOST: Duration = Duration::from_secs(10);
/// A failure this quick is likely a connection that had died, and a new one may do.
const WORTH_RETRYING_WITHIN: Duration = Duration::from_secs(1);

trait Operation: Send + Sync + 'static {
    type Output: Send + 'static;
    /// For operations that edit boards, or that read or delete rows which the draft might hold.
    const ALONE: bool = false;

    /// How many changes it counts as.
    fn weight(&self) -> usize {
        1
    }

    /// Names what it will read, so that the whole batch's rows come in a few queries.
    fn needs<'a>(&'a self, _: &mut Needs<'a>) {}

    /// After a refusal the draft is put back as it was. It may be called again after a rollback.
    fn apply(&self, draft: &mut Draft, sql: &Sql) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// An operation of any type, with the client who waits for it.
#[async_trait]
trait Job: Send + Sync {
    fn needs<'a>(&'a self, needs: &mut Needs<'a>);
    /// Fails only if the whole transaction has.
    async fn run(&self, draft: &mut Draft, sql: &Sql) -> Result<()>;
    fn answer(self: Box<Self>, failure: Option<&Error>);
}

struct Pending<O: Operation> {
    operation: O,
    outcome: Mutex<Option<Result<O::Output>>>,
    reply: oneshot::Sender<Result<O::Output>>,
}

#[async_trait]
impl<O: Operation> Job for Pending<O> {
    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        self.operation.needs(needs);
    }

    async fn run(&self, draft: &mut Draft, sql: &Sql) -> Result<()> {
        let outcome = self.operation.apply(draft, sql).await;
        match &outcome {
            Ok(_) => draft.keep(),
            Err(error) if error.code.is_outage() => return Err(error.clone()),
            Err(_) => draft.undo(),
        }
        *self.outcome.lock() = Some(outcome);
        Ok(())
    }

    fn answer(self: Box<Self>, failure: Option<&Error>) {
        if let Some(outcome) = failure.cloned().map(Err).or(self.outcome.into_inner()) {
            let _ = self.reply.send(outcome);
        }
    }
}

pub struct Queued {
    job: Box<dyn Job>,
    alone: bool,
    since: Instant,
    room: OwnedSemaphorePermit,
}

pub struct Queue {
    /// `None` once the node is stopping.
    jobs: Mutex<Option<mpsc::UnboundedSender<Queued>>>,
    room: Arc<Semaphore>,
    capacity: usize,
    /// This node's last commit, and the boards that it touched. They hold while the head is at that commit.
    last_boards: Mutex<(Seq, Vec<StoredBoard>)>,
}

fn overloaded() -> Error {
    error!(Unavailable, "Too many writes are waiting, and this one was not made. Try again shortly.")
}

impl Queue {
    pub fn new(capacity: usize) -> (Self, mpsc::UnboundedReceiver<Queued>) {
        let (jobs, receiver) = mpsc::unbounded_channel();
        let (jobs, room) = (Mutex::new(Some(jobs)), Arc::new(Semaphore::new(capacity)));
        (Self { jobs, room, capacity, last_boards: Mutex::default() }, receiver)
    }

    pub fn close(&self) {
        self.jobs.lock().take();
    }

    /// Resolves once the write is committed and in the index.
    async fn submit<O: Operation>(&self, operation: O) -> Result<O::Output> {
        let weight = operation.weight().clamp(1, self.capacity) as u32;
        let room = self.room.clone().try_acquire_many_owned(weight).map_err(|_| overloaded())?;
        let (reply, outcome) = oneshot::channel();
        let job = Box::new(Pending { operation, outcome: Mutex::new(None), reply });
        let queued = Queued { job, alone: O::ALONE, since: Instant::now(), room };
        if self.jobs.lock().as_ref().is_none_or(|jobs| jobs.send(queued).is_err()) {
            return Err(error!(Unavailable, "This node is stopping, and nothing was written. Try again."));
        }
        outcome.await.unwrap_or_else(|_| {
            Err(error!(OutcomeUnknown, "The write was cut short. Retry with the same idempotency key."))
        })
    }
}

impl Engine {
    pub(super) fn start_writing(self: &Arc<Self>, jobs: mpsc::UnboundedReceiver<Queued>) {
        let (to_publish, committed) = mpsc::channel(4);
        self.writing.spawn(self.clone().write_batches(jobs, to_publish));
        self.writing.spawn(self.clone().publish_batches(committed));
    }

    async fn write_batches(
        self: Arc<Self>,
        mut jobs: mpsc::UnboundedReceiver<Queued>,
        to_publish: mpsc::Sender<(Committed, Vec<Queued>)>,
    ) {
        let mut waiting = std::collections::VecDeque::new();
        loop {
            if waiting.is_empty() {
                let Some(first) = jobs.recv().await else { return };
                waiting.push_back(first);
                // No timer: this only lets in the requests that the node has already received.
                tokio::task::yield_now().await;
            }
            // The batch is made up only once the lock is held, so that it grows during the wait.
            let started = Instant::now();
            let locked = self.lock().await;
            waiting.extend(std::iter::from_fn(|| jobs.try_recv().ok()));
            while let Some(late) = waiting.pop_front_if(|queued| queued.since.elapsed() > QUEUED_AT_MOST) {
                late.job.answer(Some(&overloaded()));
            }
            let (batch, weight) = next_batch(&mut waiting);
            if batch.is_empty() {
                continue;
            }
            self.metrics.batch_size.observe(weight as f64);
            match self.write_batch(locked, &batch, started).await {
                Ok(committed) => _ = to_publish.send((committed, batch)).await,
                // The fault may lie in one of the writes, which must not take the others along.
                Err(error) if error.code == Code::Internal && batch.len() > 1 => {
                    for queued in batch.into_iter().rev() {
                        waiting.push_front(Queued { alone: true, ..queued });
                    }
                }
                Err(error) => batch.into_iter().for_each(|queued| queued.job.answer(Some(&error))),
            }
        }
    }

    async fn write_batch(
        &self,
        locked: Result<Locked>,
        batch: &[Queued],
        started: Instant,
    ) -> Result<Committed> {
        // A fault in one batch must not end all writing.
        let attempt = |locked: Result<Locked>| {
            AssertUnwindSafe(async { self.transact(locked?, batch).await }).catch_unwind()
        };
        let mut outcome = attempt(locked).await;
        // UNAVAILABLE is a certain rollback. After a doubtful commit, the batch must not run again.
        if matches!(&outcome, Ok(Err(error)) if error.code == Code::Unavailable)
            && started.elapsed() < WORTH_RETRYING_WITHIN
        {
            outcome = attempt(self.lock().await).await;
        }
        self.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
        outcome.unwrap_or_else(|_| Err(Error::internal("a write panicked")))
    }
}

/// The oldest operations that can share a transaction, and their weight.
fn next_batch(waiting: &mut std::collections::VecDeque<Queued>) -> (Vec<Queued>, usize) {
    let (mut batch, mut weight) = (Vec::<Queued>::new(), 0);
    loop {
        let fits = |next: &mut Queued| {
            batch
                .first()
                .is_none_or(|first| !first.alone && !next.alone && weight + next.room.num_permits() <= BATCH)
        };
        let Some(next) = waiting.pop_front_if(fits) else { return (batch, weight) };
        weight += next.room.num_permits();
        batch.push(next);
    }
}
