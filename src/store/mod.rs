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
mod rankings;
mod users;
mod writes;

use std::time::Duration;

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseExecutor, DatabaseTransaction, DbBackend, DbErr,
    EntityTrait, IsolationLevel, Select, SqliteTransactionMode, TransactionOptions, TransactionTrait,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::catalog::StoredBoard;
pub use self::chores::Chore;
pub use self::connect::Tenancy;
pub use self::head::Head;
pub use self::ledger::{EventRange, Receipt};
pub use self::rankings::TotalId;
pub use self::writes::Writes;
use crate::model::error::{Error, Result, error};
use crate::telemetry::log_outage;

/// Longer than a stalled node may hold the write lock, and short enough to get past a dead link soon.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(4);

pub struct Store {
    /// For the writer.
    writes: DatabaseConnection,
    /// For the node's own look at what changed, which must not queue behind users' reads.
    polls: DatabaseConnection,
    reads: DatabaseConnection,
    claim: connect::Claim,
}

/// Runs statements, on a pool or in a transaction.
pub struct Sql<'a>(DatabaseExecutor<'a>);

pub struct Transaction(DatabaseTransaction);

impl Store {
    pub fn reads(&self) -> Sql<'_> {
        Sql((&self.reads).into())
    }

    pub fn polls(&self) -> Sql<'_> {
        Sql((&self.polls).into())
    }

    /// All reads in it see one version.
    pub async fn snapshot(&self) -> Result<Transaction> {
        let sqlite = self.reads.get_database_backend() == DbBackend::Sqlite;
        let level = (!sqlite).then_some(IsolationLevel::RepeatableRead);
        timed(self.reads.begin_with_config(level, None)).await.map(Transaction)
    }

    /// Begins a write, once all others on all nodes have ended. Also gives the database's time.
    pub async fn lock(&self) -> Result<(Transaction, Head, crate::model::time::Time)> {
        let options = TransactionOptions {
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
            ..Default::default()
        };
        let transaction = Transaction(timed(self.writes.begin_with_options(options)).await?);
        let (head, time) = transaction.sql().read_head(true).await?;
        Ok((transaction, head, time))
    }

    pub async fn close(&self) {
        let pools = [&self.writes, &self.polls, &self.reads].map(DatabaseConnection::close_by_ref);
        let _ = timed(futures_util::future::try_join_all(pools)).await;
        self.claim.release().await;
    }
}

impl Transaction {
    pub fn sql(&self) -> Sql<'_> {
        Sql((&self.0).into())
    }

    /// UNAVAILABLE means that nothing was written.
    pub async fn commit(self, writes: Writes) -> Result<()> {
        writes.run(&self.sql()).await?;
        timed(self.0.commit()).await.map_err(|_| {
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
        self.0.get_database_backend()
    }

    async fn all<E: EntityTrait>(&self, select: Select<E>) -> Result<Vec<E::Model>> {
        timed(select.all(&self.0)).await
    }

    async fn first<E: EntityTrait>(&self, select: Select<E>) -> Result<Option<E::Model>> {
        timed(select.one(&self.0)).await
    }
}

async fn timed<T>(statement: impl Future<Output = Result<T, DbErr>>) -> Result<T> {
    match tokio::time::timeout(STATEMENT_TIMEOUT, statement).await {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(cause)) => log_outage("database", cause),
        Err(cause) => log_outage("database", cause),
    }
    Err(error!(Unavailable, "The database is not answering, and nothing was written. Try again shortly."))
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
