//! Finds the jobs that are due, and runs a few at a time, on the bulk threads.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;
use tracing::{Instrument, info_span};

use super::{Next, step};
use crate::catalog::Catalog;
use crate::clock::{Clock, DELETE_AFTER};
use crate::model::error::{Code, Error, Result, error, require};
use crate::model::job::Job;
use crate::model::time::Time;
use crate::store::{Store, StoredJob, Transaction, Verdict, Writes};
use crate::sync::Loader;
use crate::tasks::Tasks;
use crate::telemetry::Metrics;
use crate::write::Writer;

const JOBS_AT_ONCE: usize = 3;
/// After a node's death, its jobs wait this long, and so does a client who waits for one.
const LEASE: Duration = Duration::from_secs(3);
const EXTEND_LEASE_EVERY: Duration = Duration::from_secs(1);
/// A job that has run this long goes behind the others that are due.
const TURN: Duration = Duration::from_secs(2);
/// Each holds a connection for as long as it takes.
const COPIES_AT_ONCE: usize = 2;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const LOOK_AT_OTHERS_JOB_EVERY: Duration = Duration::from_millis(25);

pub struct Jobs {
    pub(super) store: Arc<Store>,
    pub(super) catalog: Arc<Catalog>,
    pub(super) writer: Arc<Writer>,
    pub(super) clock: Arc<Clock>,
    pub(super) loader: Arc<Loader>,
    pub(super) tasks: Tasks,
    metrics: Arc<Metrics>,
    room: Arc<Semaphore>,
    pub(super) copies: Semaphore,
}

/// One node's work on a job whose lease it holds.
pub(super) struct Run<'a> {
    pub jobs: &'a Arc<Jobs>,
    /// A step changes it to record how far the job has come.
    pub job: Job,
    pub stored: StoredJob,
}

fn lease_lost() -> Error {
    error!(Unavailable, "The job was taken over, or started again.")
}

impl Run<'_> {
    /// The time by which old data is deleted.
    pub fn now(&self) -> Time {
        self.jobs.clock.lasted(DELETE_AFTER)
    }

    /// Begins a transaction that holds no lane, and that no node gets which has lost the job's lease.
    pub async fn begin(&self) -> Result<Transaction> {
        let transaction = self.jobs.store.lock(Default::default()).await?;
        let renewed =
            transaction.sql().renew_lease(&self.stored, &self.job, self.jobs.clock.believed(), LEASE).await?;
        if renewed { Ok(transaction) } else { Err(lease_lost()) }
    }

    pub async fn commit(&self, transaction: Transaction, writes: Writes) -> Result<()> {
        require!(
            transaction.commit(writes).await? == Verdict::Committed,
            Unavailable,
            "A job's step met a conflict."
        );
        Ok(())
    }

    /// Stores what no lane guards.
    pub async fn store(&self, writes: Writes) -> Result<()> {
        self.commit(self.begin().await?, writes).await
    }

    pub async fn delete_in(&self, transaction: &Transaction) -> Result<()> {
        transaction.sql().delete_job(&self.stored).await.map(drop)
    }

    /// For a step that went through the writer: saves how far the job has come, and renews the lease.
    pub async fn save(&self) -> Result<Next> {
        self.store(Writes::default()).await.map(|()| Next::Step)
    }

    async fn steps(&mut self, until: Option<Instant>) -> Result<()> {
        let sql = self.jobs.store.unlocked();
        loop {
            let due = match step(self).await? {
                Next::Step if until.is_none_or(|until| Instant::now() < until) => continue,
                Next::Step => self.now(),
                Next::RunAt(due) => due,
                Next::Done => return sql.delete_job(&self.stored).await.map(drop),
            };
            return sql.reschedule_job(&self.stored, &self.job, due).await.map(drop);
        }
    }
}

impl Jobs {
    pub fn new(
        store: Arc<Store>,
        catalog: Arc<Catalog>,
        writer: Arc<Writer>,
        clock: Arc<Clock>,
        loader: Arc<Loader>,
        metrics: Arc<Metrics>,
        tasks: Tasks,
    ) -> Arc<Self> {
        Arc::new(Self {
            store,
            catalog,
            writer,
            clock,
            loader,
            metrics,
            tasks,
            room: Arc::new(Semaphore::new(JOBS_AT_ONCE)),
            copies: Semaphore::new(COPIES_AT_ONCE),
        })
    }

    /// Returns once no job that is due is left to start.
    pub async fn start_due(self: &Arc<Self>) -> Result<()> {
        loop {
            let room = self.room.clone().acquire_owned().await.map_err(Error::internal)?;
            let due = self
                .store
                .polls()
                .due_jobs(self.clock.lasted(DELETE_AFTER), self.clock.believed(), 1)
                .await?;
            let Some(stored) = due.into_iter().next() else { return Ok(()) };
            let Some(stored) = self.lease(stored).await? else { continue };
            let this = self.clone();
            self.tasks.spawn_in_bulk("jobs", async move {
                let _ = this.run(stored, Some(Instant::now() + TURN)).await;
                drop(room);
            });
        }
    }

    /// For a client who waits: returns once the job is done, by this node or another. If the client leaves
    /// or the job fails, it goes on in the background. Its future is boxed, since a job may wait for another.
    pub(super) fn finish(self: &Arc<Self>, job: Job) -> BoxFuture<'static, Result<()>> {
        let this = self.clone();
        let finishing = self.tasks.spawn_in_bulk("jobs", async move {
            while let Some(stored) = this.store.reads().job(&job).await? {
                require!(
                    stored.failures() == 0,
                    Unavailable,
                    "The job has failed, and is yet to be tried again."
                );
                if stored.is_leased(this.clock.believed()) {
                    tokio::time::sleep(LOOK_AT_OTHERS_JOB_EVERY).await;
                } else if let Some(stored) = this.lease(stored).await? {
                    this.run(stored, None)
                        .await
                        .or_else(|error| if error == lease_lost() { Ok(()) } else { Err(error) })?;
                }
            }
            Ok::<_, Error>(())
        });
        let unfinished = || {
            error!(
                OutcomeUnknown,
                "The change is stored, but not yet carried through. It will be; repeat it to wait for that."
            )
        };
        finishing
            .map(move |outcome| outcome.ok().flatten().and_then(Result::ok).ok_or_else(unfinished))
            .boxed()
    }

    /// Returns once this run of a job can store nothing more: it has ended, or its lease has.
    pub(super) async fn outlast(&self, begun: &StoredJob) -> Result<()> {
        let job = begun.job()?;
        while let Some(mut stored) = self.store.reads().job(&job).await?.filter(|now| now.is_same_run(begun))
        {
            let now = self.clock.believed();
            // Nobody renews a lease for that long, so it is the pause after a failure.
            if stored.is_leased(now + 2 * LEASE.as_micros() as Time) {
                break;
            } else if stored.is_leased(now) {
                tokio::time::sleep(LOOK_AT_OTHERS_JOB_EVERY).await;
            } else {
                self.store.unlocked().take_lease(&mut stored, now, Duration::ZERO).await?;
            }
        }
        Ok(())
    }

    async fn lease(&self, mut stored: StoredJob) -> Result<Option<StoredJob>> {
        Ok(self
            .store
            .unlocked()
            .take_lease(&mut stored, self.clock.believed(), LEASE)
            .await?
            .then_some(stored))
    }

    /// A slow step must not lose the job to a node that would be just as slow.
    async fn keep_lease(&self, stored: &StoredJob) -> Infallible {
        loop {
            tokio::time::sleep(EXTEND_LEASE_EVERY).await;
            let _ = self.store.unlocked().extend_lease(stored, self.clock.believed(), LEASE).await;
        }
    }

    async fn run(self: &Arc<Self>, stored: StoredJob, until: Option<Instant>) -> Result<()> {
        let span = info_span!("job", id = stored.id());
        let running =
            async { Run { jobs: self, job: stored.job()?, stored: stored.clone() }.steps(until).await };
        let outcome = tokio::select! {
            outcome = running.instrument(span.clone()) => outcome,
            never = self.keep_lease(&stored) => match never {},
        };
        // An outage is no fault of the job's, and is logged where it happens.
        if let Some(error) = outcome
            .as_ref()
            .err()
            .filter(|error| !matches!(error.code, Code::Unavailable | Code::OutcomeUnknown))
        {
            let pause = Duration::from_secs(1 << stored.failures().min(10)).min(LONGEST_PAUSE);
            span.in_scope(
                || tracing::error!(%error, failures = stored.failures() + 1, ?pause, "a job failed"),
            );
            self.metrics.job_failures.inc();
            let _ = self.store.unlocked().note_job_failure(&stored, self.clock.believed(), pause).await;
        }
        outcome
    }
}
