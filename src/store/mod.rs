//! SQL, through SeaORM: the truth. It does no score arithmetic, so the dialects need only plain
//! selects and upserts.

mod bulk;
mod catalog;
mod chores;
mod connect;
mod entities;
mod head;
mod journal;
mod ledger;
mod pools;
mod rankings;
mod url;
mod users;
mod writes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sea_orm::{
    ConnectionTrait, DatabaseExecutor, DatabaseTransaction, DbBackend, EntityTrait, IsolationLevel, Select,
    SqliteTransactionMode, TransactionOptions, TransactionTrait,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::catalog::StoredBoard;
pub use self::chores::Chore;
pub use self::connect::Tenancy;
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
    target: connect::Target,
    pools: Mutex<Arc<Pools>>,
    claim: connect::Claim,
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
            *pools = self.target.pools();
        }
        pools.clone()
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
        let inner = pools.timed(pools.reads.begin_with_config(level, None)).await?;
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
            let inner = pools.heartbeat(pools.timed(pools.writes.begin_with_options(options))).await?;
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

    /// UNAVAILABLE means that nothing was written.
    pub async fn commit(self, writes: Writes) -> Result<()> {
        writes.run(&self.sql()).await?;
        self.pools.timed(self.inner.commit()).await.map_err(|_| {
            error!(
                OutcomeUnknown,
                "The database did not confirm the commit, so the write may or may not be stored. \
                 Retry with the same idempotency key."
            )
        })
    }
}

impl Sql<'_> {
    fn backend(&self) -> DbBackend {
        self.pools.backend()
    }

    fn executor(&self) -> DatabaseExecutor<'_> {
        match self.route {
            Route::Reads => (&self.pools.reads).into(),
            Route::Polls => (&self.pools.polls).into(),
            Route::Within(transaction) => transaction.into(),
        }
    }

    async fn all<E: EntityTrait>(&self, select: Select<E>) -> Result<Vec<E::Model>> {
        self.pools.timed(select.all(&self.executor())).await
    }

    async fn first<E: EntityTrait>(&self, select: Select<E>) -> Result<Option<E::Model>> {
        let executor = self.executor();
        let row = self.pools.timed(select.one(&executor));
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
