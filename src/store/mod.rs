//! SQL, through SeaORM: the truth. It does no score arithmetic, so the dialects need only plain
//! selects and upserts.

mod bulk;
mod catalog;
mod chores;
mod claim;
mod entities;
mod head;
mod health;
mod home;
mod journal;
mod ledger;
mod open;
mod pools;
mod postgres;
mod rankings;
mod target;
mod trouble;
mod url;
mod users;
mod writes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use sea_orm::{
    ConnectionTrait, DatabaseExecutor, DatabaseTransaction, DbBackend, DbErr, EntityTrait, ExecResult,
    IsolationLevel, QueryResult, Select, SqliteTransactionMode, Statement, TransactionOptions,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::catalog::StoredBoard;
pub use self::chores::{AT_ONCE, Chore};
pub use self::claim::Tenancy;
pub use self::head::Head;
pub use self::ledger::{EventRange, Receipt};
use self::pools::Pools;
pub use self::rankings::TotalId;
pub use self::writes::Writes;
use crate::model::error::{Error, Result, error};

/// The database ends a wait for the write lock after this long, before it ends a stalled holder. Otherwise
/// each cut-off node in the queue would get the lock in turn, and stall it again.
/// PostgreSQL may take twice this, since a row lock is two locks.
const LOCK_WAIT: Duration = Duration::from_secs(1);
/// A live node asks again, until a stalled holder must have been ended.
const LOCK_WAITS: u32 = 4;

pub struct Store {
    target: target::Target,
    pools: Mutex<Arc<Pools>>,
    claim: claim::Claim,
    health: Arc<health::Health>,
}

/// Runs statements, on a pool or in a transaction.
pub struct Sql<'a> {
    pools: Arc<Pools>,
    route: Route<'a>,
}

enum Route<'a> {
    Reads,
    Polls,
    Within(&'a DatabaseTransaction),
}

pub struct Transaction {
    pools: Arc<Pools>,
    inner: DatabaseTransaction,
}

impl Store {
    fn pools(&self) -> Arc<Pools> {
        let mut pools = self.pools.lock();
        if pools.retired.is_cancelled() {
            *pools = Pools::new(&self.target, self.health.clone());
        }
        pools.clone()
    }

    /// Says where the database is, without the password.
    pub fn describe(&self) -> String {
        self.target.describe()
    }

    pub async fn renew_claim(&self) {
        self.claim.renew().await;
    }

    pub fn reads(&self) -> Sql<'_> {
        Sql { pools: self.pools(), route: Route::Reads }
    }

    pub fn polls(&self) -> Sql<'_> {
        Sql { pools: self.pools(), route: Route::Polls }
    }

    /// All reads in it see one version.
    pub async fn snapshot(&self) -> Result<Transaction> {
        let pools = self.pools();
        let level = (pools.backend() != DbBackend::Sqlite).then_some(IsolationLevel::RepeatableRead);
        let options = TransactionOptions { isolation_level: level, ..Default::default() };
        let inner = pools.timed(pools.begin(&pools.reads, options)).await?;
        Ok(Transaction { pools, inner })
    }

    /// Begins a write, once all others on all nodes have ended. Also gives the database's time.
    pub async fn lock(&self) -> Result<(Transaction, Head, crate::model::time::Time)> {
        let options = TransactionOptions {
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
            ..Default::default()
        };
        let mut waits = 0;
        loop {
            let pools = self.pools();
            let inner = pools.heartbeat(pools.timed(pools.begin(&pools.writes, options))).await?;
            let (transaction, asked) = (Transaction { pools, inner }, Instant::now());
            let locked = transaction.sql().read_head(true).await;
            let waited_out =
                locked.is_err() && asked.elapsed() >= LOCK_WAIT && !transaction.pools.retired.is_cancelled();
            waits += 1;
            if !waited_out || waits == LOCK_WAITS {
                return locked.map(|(head, time)| (transaction, head, time));
            }
        }
    }

    /// SQLite overwrites what is deleted, but its log keeps the pages as they were.
    pub async fn wipe_log(&self) {
        let pools = self.pools();
        if pools.backend() == DbBackend::Sqlite {
            let _ = pools.timed(pools.writes.execute_unprepared("PRAGMA wal_checkpoint(TRUNCATE)")).await;
        }
    }

    pub async fn close(&self) {
        self.pools().close().await;
        self.claim.release().await;
    }
}

impl Transaction {
    pub fn sql(&self) -> Sql<'_> {
        Sql { pools: self.pools.clone(), route: Route::Within(&self.inner) }
    }

    /// After any error but OUTCOME_UNKNOWN, nothing was written.
    pub async fn commit(self, writes: Writes) -> Result<()> {
        writes.run(&self.sql()).await?;
        let mut was_refused = false;
        let committing = async {
            self.inner.commit().await.inspect_err(|cause| was_refused = trouble::commit_was_refused(cause))
        };
        match self.pools.timed(committing).await {
            Err(_) if !was_refused => Err(error!(
                OutcomeUnknown,
                "The database did not confirm the commit, so the write may or may not be stored. \
                 Retry with the same idempotency key."
            )),
            certain => certain,
        }
    }
}

/// Ends the transaction that a lone statement was given, if it was given one.
async fn finish<T>(executor: DatabaseExecutor<'_>, outcome: T) -> Result<T, DbErr> {
    if let DatabaseExecutor::OwnedTransaction(transaction) = executor {
        transaction.commit().await?;
    }
    Ok(outcome)
}

#[async_trait]
impl ConnectionTrait for Sql<'_> {
    fn get_database_backend(&self) -> DbBackend {
        self.backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        let executor = self.executor().await?;
        let outcome = executor.execute_raw(statement).await?;
        finish(executor, outcome).await
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.execute_raw(Statement::from_string(self.backend(), sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        let executor = self.executor().await?;
        let row = executor.query_one_raw(statement).await?;
        finish(executor, row).await
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        let executor = self.executor().await?;
        let rows = executor.query_all_raw(statement).await?;
        finish(executor, rows).await
    }
}

impl Sql<'_> {
    fn backend(&self) -> DbBackend {
        self.pools.backend()
    }

    async fn executor(&self) -> Result<DatabaseExecutor<'_>, DbErr> {
        match self.route {
            Route::Reads => self.pools.executor(&self.pools.reads).await,
            Route::Polls => self.pools.executor(&self.pools.polls).await,
            Route::Within(transaction) => Ok(transaction.into()),
        }
    }

    async fn all<E: EntityTrait>(&self, select: Select<E>) -> Result<Vec<E::Model>> {
        self.pools.timed(select.all(self)).await
    }

    async fn first<E: EntityTrait>(&self, select: Select<E>) -> Result<Option<E::Model>> {
        let row = self.pools.timed(select.one(self));
        if matches!(self.route, Route::Polls) { self.pools.heartbeat(row).await } else { row.await }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have string keys only")
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(Error::internal)
}

fn list_to_json(list: &[i64]) -> Option<String> {
    (!list.is_empty()).then(|| to_json(&list))
}

fn from_optional_json<T: DeserializeOwned + Default>(text: Option<&str>) -> Result<T> {
    text.map_or_else(|| Ok(T::default()), from_json)
}
