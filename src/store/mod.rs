//! SQL, through SeaORM: the truth. It does no score arithmetic, so the dialects need only plain
//! selects and upserts.

mod bulk;
mod catalog;
mod claim;
mod commit;
mod contests;
mod deliveries;
mod demand;
mod entities;
mod entries;
mod health;
mod home;
mod jobs;
mod journal;
mod lanes;
mod leagues;
mod ledger;
mod moves;
mod open;
mod period_scan;
mod pools;
mod postgres;
mod pruning;
mod rankings;
mod refs;
mod results;
mod score_rows;
mod snapshots;
mod target;
mod totals;
mod trouble;
mod url;
mod user_entries;
mod users;
mod writes;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use sea_orm::{
    Condition, ConnectionTrait, DatabaseExecutor, DatabaseTransaction, DbBackend, DbErr, EntityTrait,
    ExecResult, QueryFilter, QueryResult, Select, Statement,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::bulk::RowAddress;
pub use self::catalog::{Pruned, StoredBoard};
pub use self::claim::Tenancy;
pub use self::commit::{Transaction, Verdict};
pub use self::entries::UserEntry;
pub use self::jobs::StoredJob;
pub use self::journal::PAST_PERIODS;
pub use self::lanes::Commit;
pub use self::leagues::{GroupKey, TierKey};
pub use self::ledger::{EventRange, KEEP_RECEIPTS, Receipt};
pub use self::period_scan::{PeriodScan, ScannedEntry};
use self::pools::Pools;
pub use self::refs::RefKey;
pub use self::results::{ResultFilter, ResultPlace};
pub use self::score_rows::ScoreKeys;
pub use self::snapshots::Snapshot;
pub use self::totals::TotalId;
pub use self::users::StoredUser;
pub use self::writes::Writes;
use crate::model::error::{Error, Result};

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
    Writes,
    Within(&'a DatabaseTransaction),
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

    /// The path of a file that belongs to an SQLite database.
    pub fn file_beside(&self, suffix: &str) -> Option<PathBuf> {
        self.target.file_beside(suffix)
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

    /// On the writers' connections, outside any transaction.
    pub fn unlocked(&self) -> Sql<'_> {
        Sql { pools: self.pools(), route: Route::Writes }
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
            Route::Writes => self.pools.executor(&self.pools.writes).await,
            Route::Within(transaction) => Ok(transaction.into()),
        }
    }

    async fn all<E: EntityTrait>(&self, select: Select<E>) -> Result<Vec<E::Model>> {
        self.pools.timed(select.all(self)).await
    }

    /// The rows of the first of these ranges that has any.
    async fn first_rows_among<E: EntityTrait>(
        &self,
        select: Select<E>,
        ranges: Vec<Condition>,
    ) -> Result<Vec<E::Model>> {
        for range in ranges {
            let rows = self.all(select.clone().filter(range)).await?;
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }

    /// The database ends a transaction that lies idle for three seconds.
    pub async fn keep_alive(&self) -> Result<()> {
        self.execute(Statement::from_string(self.backend(), "SELECT 1")).await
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

fn list_to_json(list: &[impl Serialize]) -> Option<String> {
    (!list.is_empty()).then(|| to_json(&list))
}

fn from_optional_json<T: DeserializeOwned + Default>(text: Option<&str>) -> Result<T> {
    text.map_or_else(|| Ok(T::default()), from_json)
}
