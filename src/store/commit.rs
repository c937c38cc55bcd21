//! Transactions, and the two ways to commit.
//!
//! A writer either locks its lanes and then reads, or reads first and commits only if no lane's head has
//! moved since. On PostgreSQL the second way usually takes a single statement.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sea_orm::sea_query::ArrayType;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, IsolationLevel, SqliteTransactionMode, Statement,
    TransactionOptions, Value,
};

use super::pools::Pools;
use super::trouble::{commit_was_refused, is_conflict};
use super::{Commit, Route, Sql, Store, Writes};
use crate::model::board::lane::Lanes;
use crate::model::error::{Error, Result, error};

/// The database ends a wait for a lane after this long, before it ends a stalled holder. Otherwise
/// each cut-off node in the queue would get the lock in turn, and stall it again.
/// PostgreSQL may take twice this, since a row lock is two locks.
const LOCK_WAIT: Duration = Duration::from_secs(1);
/// A live node asks again, until a stalled holder must have been ended.
const LOCK_WAITS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub enum Verdict {
    Committed,
    /// Another commit changed what this one had read. Nothing was written.
    Conflict,
}

pub struct Transaction {
    pools: Arc<Pools>,
    inner: DatabaseTransaction,
}

fn outcome_unknown() -> Error {
    error!(
        OutcomeUnknown,
        "The database did not confirm the commit, so the write may or may not be stored. \
         Retry with the same idempotency key."
    )
}

impl Store {
    /// All reads in it see one version.
    pub async fn snapshot(&self) -> Result<Transaction> {
        let pools = self.pools();
        let level = (pools.backend() != DbBackend::Sqlite).then_some(IsolationLevel::RepeatableRead);
        let options = TransactionOptions { isolation_level: level, ..Default::default() };
        let inner = pools.timed(pools.begin(&pools.reads, options)).await?;
        Ok(Transaction { pools, inner })
    }

    /// Begins a write, once all others in these lanes have ended, on all nodes.
    pub async fn lock(&self, lanes: Lanes) -> Result<Transaction> {
        let options = TransactionOptions {
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
            ..Default::default()
        };
        let mut waits = 0;
        loop {
            let pools = self.pools();
            let inner = pools.heartbeat(pools.timed(pools.begin(&pools.writes, options))).await?;
            let transaction = Transaction { pools, inner };
            let asked = Instant::now();
            let locked = transaction.sql().lock_lanes(lanes).await;
            let waited_out =
                locked.is_err() && asked.elapsed() >= LOCK_WAIT && !transaction.pools.retired.is_cancelled();
            waits += 1;
            if !waited_out || waits == LOCK_WAITS {
                return locked.map(|()| transaction);
            }
        }
    }

    /// Whether reading first and checking at the commit saves round trips here.
    pub fn commits_in_one_statement(&self) -> bool {
        self.target.is_direct_postgres()
    }

    /// How many transactions of one node can usefully write at the same time.
    pub fn parallel_writes(&self) -> usize {
        self.target.parallel_writes()
    }

    /// For a writer that read without a lock. After any error but OUTCOME_UNKNOWN, nothing was written.
    pub async fn commit_unless_moved(&self, writes: Writes) -> Result<Verdict> {
        if self.commits_in_one_statement() && writes.only_inserts() && !writes.commits.is_empty() {
            return self.commit_at_once(writes).await;
        }
        let lanes = writes.expected_heads.iter().map(|head| head.lane).collect();
        let transaction = self.lock(lanes).await?;
        if transaction.sql().heads(lanes).await? != writes.expected_heads {
            return Ok(Verdict::Conflict);
        }
        transaction.commit(writes).await
    }

    async fn commit_at_once(&self, writes: Writes) -> Result<Verdict> {
        let sql = self.unlocked();
        let heads = writes.expected_heads.clone();
        let statement = writes.into_inserts(&sql).after(|bound| lock_heads(&heads, bound));
        let mut was_refused = false;
        let committing = async {
            match sql.execute_raw(statement).await {
                Ok(_) => Ok(Verdict::Committed),
                Err(cause) if is_conflict(&cause) => Ok(Verdict::Conflict),
                Err(cause) => {
                    was_refused = commit_was_refused(&cause);
                    Err(cause)
                }
            }
        };
        let verdict = sql.pools.timed(committing).await;
        verdict.map_err(|error| if was_refused { error } else { outcome_unknown() })
    }
}

/// A query that locks these heads' lanes, and fails at once if another has one: that one will move the head.
/// A head that has been followed since is noticed by the
/// key of the next commit. One that is gone, as after a restore, is noticed here, by a division by zero.
fn lock_heads(heads: &[Commit], bound: &mut Vec<Value>) -> String {
    let mut bind = |number: fn(&Commit) -> i64| {
        let numbers = heads.iter().map(|head| number(head).into()).collect();
        bound.push(Value::Array(ArrayType::BigInt, Some(Box::new(numbers))));
        format!("${}", bound.len())
    };
    let lanes = bind(|head| head.lane.stored().into());
    let previous = bind(|head| head.previous);
    let versions = bind(|head| head.version);
    format!(
        "SELECT (SELECT id FROM rankwire_lanes WHERE id = k.lane FOR UPDATE NOWAIT), \
         1 / (SELECT count(*) FROM rankwire_commits c \
              WHERE c.lane = k.lane AND c.previous = k.previous AND c.version = k.version) \
         FROM unnest({lanes}, {previous}, {versions}) k(lane, previous, version)"
    )
}

impl Transaction {
    pub fn sql(&self) -> Sql<'_> {
        Sql { pools: self.pools.clone(), route: Route::Within(&self.inner) }
    }

    /// After any error but OUTCOME_UNKNOWN, nothing was written.
    pub async fn commit(self, writes: Writes) -> Result<Verdict> {
        if writes.run(&self.sql()).await? == Verdict::Conflict {
            return Ok(Verdict::Conflict);
        }
        let mut was_refused = false;
        let committing =
            async { self.inner.commit().await.inspect_err(|cause| was_refused = commit_was_refused(cause)) };
        match self.pools.timed(committing).await {
            Ok(()) => Ok(Verdict::Committed),
            Err(error) => Err(if was_refused { error } else { outcome_unknown() }),
        }
    }
}

impl Sql<'_> {
    /// Runs a statement that another transaction's rows may be in the way of.
    pub(super) async fn execute_unless_conflict(&self, statement: Statement) -> Result<Verdict> {
        let running = async {
            match self.execute_raw(statement).await {
                Err(cause) if is_conflict(&cause) => Ok(Verdict::Conflict),
                outcome => outcome.map(|_| Verdict::Committed),
            }
        };
        self.pools.timed(running).await
    }
}
