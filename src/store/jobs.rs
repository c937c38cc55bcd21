//! The table of jobs, and the leases by which one node at a time works on each.

use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, ExprTrait, QueryFilter, QueryOrder, QuerySelect, UpdateMany};

use super::entities::jobs::{Column, Entity, Model};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::job::{Job, RebuildProgress};
use crate::model::time::Time;

/// A due time that has passed by any clock.
const AT_ONCE: Time = 0;

/// A job's row, as it was last read or written by this node.
#[derive(Clone)]
pub struct StoredJob(Model);

impl StoredJob {
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// Fails for a kind that only a later release knows.
    pub fn job(&self) -> Result<Job> {
        from_json(&self.0.payload)
    }

    pub fn due(&self) -> Time {
        self.0.due
    }

    pub fn failures(&self) -> u32 {
        self.0.failures as u32
    }

    pub fn is_leased(&self, now: Time) -> bool {
        self.0.leased_until > now
    }

    /// Whether the run that `earlier` saw may still be going on.
    pub fn is_same_run(&self, earlier: &Self) -> bool {
        (self.0.lease, self.0.failures) == (earlier.0.lease, earlier.0.failures)
    }

    /// An update of the row that does nothing if someone else has leased or replaced it.
    fn update(&self) -> UpdateMany<Entity> {
        Entity::update_many().filter(Column::Id.eq(self.id())).filter(Column::Lease.eq(self.0.lease))
    }
}

fn later(now: Time, by: Duration) -> Expr {
    Expr::value(now + by.as_micros() as Time)
}

/// The methods that change a job give false if its lease was lost.
impl Sql<'_> {
    /// Those that are due by `due`, and that nobody holds at `now`.
    pub async fn due_jobs(&self, due: Time, now: Time, limit: usize) -> Result<Vec<StoredJob>> {
        let free = Entity::find().filter(Column::Due.lte(due)).filter(Column::LeasedUntil.lte(now));
        Ok(self
            .all(free.order_by_asc(Column::Due).limit(limit as u64))
            .await?
            .into_iter()
            .map(StoredJob)
            .collect())
    }

    pub async fn job(&self, job: &Job) -> Result<Option<StoredJob>> {
        Ok(self.first(Entity::find_by_id(job.id())).await?.map(StoredJob))
    }

    /// `None` once the rebuild that makes this incarnation has ended.
    pub async fn rebuild_progress(&self, board: Seq) -> Result<Option<RebuildProgress>> {
        let stored = self.job(&Job::Rebuild { board, progress: RebuildProgress::default() }).await?;
        Ok(match stored.map(|stored| stored.job()).transpose()? {
            Some(Job::Rebuild { progress, .. }) => Some(progress),
            _ => None,
        })
    }

    /// The jobs of one kind that some node has begun.
    pub async fn begun_jobs(&self, kind: &str) -> Result<Vec<StoredJob>> {
        let of_kind = Column::Id.between(format!("{kind}:"), format!("{kind};"));
        let begun = Entity::find().filter(of_kind).filter(Column::LeasedUntil.gt(0));
        Ok(self.all(begun).await?.into_iter().map(StoredJob).collect())
    }

    /// In a transaction, this keeps the lease until its end.
    pub async fn holds_lease(&self, stored: &StoredJob) -> Result<bool> {
        let touch = stored.update().col_expr(Column::LeasedUntil, Expr::col(Column::LeasedUntil).add(1));
        self.changes_a_row(touch).await
    }

    pub async fn take_lease(&self, stored: &mut StoredJob, now: Time, length: Duration) -> Result<bool> {
        let lease: i64 = rand::random();
        let update = stored
            .update()
            .filter(Column::LeasedUntil.eq(stored.0.leased_until))
            .col_expr(Column::Lease, lease.into())
            .col_expr(Column::LeasedUntil, later(now, length));
        stored.0.lease = lease;
        self.changes_a_row(update).await
    }

    /// Does nothing once the job has been rescheduled.
    pub async fn extend_lease(&self, stored: &StoredJob, now: Time, length: Duration) -> Result<bool> {
        let held = stored.update().filter(Column::LeasedUntil.gt(0));
        self.changes_a_row(held.col_expr(Column::LeasedUntil, later(now, length))).await
    }

    /// Also saves how far the job has come. In a transaction, this keeps the lease until its end.
    pub async fn renew_lease(
        &self,
        stored: &StoredJob,
        job: &Job,
        now: Time,
        length: Duration,
    ) -> Result<bool> {
        let update = stored
            .update()
            .col_expr(Column::Payload, to_json(job).into())
            .col_expr(Column::LeasedUntil, later(now, length));
        self.changes_a_row(update).await
    }

    pub async fn reschedule_job(&self, stored: &StoredJob, job: &Job, due: Time) -> Result<bool> {
        let update = stored
            .update()
            .col_expr(Column::Payload, to_json(job).into())
            .col_expr(Column::Due, due.into())
            .col_expr(Column::LeasedUntil, Time::from(0).into())
            .col_expr(Column::Failures, 0_i64.into());
        self.changes_a_row(update).await
    }

    /// Nobody runs the job again until the pause is over.
    pub async fn note_job_failure(&self, stored: &StoredJob, now: Time, pause: Duration) -> Result<bool> {
        let update = stored
            .update()
            .col_expr(Column::LeasedUntil, later(now, pause))
            .col_expr(Column::Failures, (stored.0.failures + 1).into());
        self.changes_a_row(update).await
    }

    pub async fn delete_job(&self, stored: &StoredJob) -> Result<bool> {
        let own =
            Entity::delete_many().filter(Column::Id.eq(stored.id())).filter(Column::Lease.eq(stored.0.lease));
        self.changes_a_row(own).await
    }
}

impl Writes {
    /// Makes a job due at once. If it is running, it starts again from the beginning.
    pub fn schedule(&mut self, job: &Job) {
        self.schedule_at(job, AT_ONCE);
    }

    pub fn schedule_at(&mut self, job: &Job, due: Time) {
        let id = job.id();
        self.jobs.retain(|other| other.id != id);
        let lease = rand::random();
        self.jobs.push(Model { id, payload: to_json(job), due, lease, leased_until: 0, failures: 0 });
    }
}
