//! Connection pools, and the time limit on what runs on them.
//!
//! A connection can fall silent for good while new ones work: a firewall forgets it, or a failover moves
//! an address. sqlx waits for such a connection without end, and its place in the pool stays taken. So
//! after a silence the pools are retired whole, and the store opens new ones.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseExecutor, DatabaseTransaction, DbBackend, DbErr,
    IsolationLevel, TransactionOptions, TransactionTrait,
};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::health::Health;
use super::postgres;
use super::target::{Purpose, Target};
use super::trouble::Trouble;
use crate::model::error::{Error, Result};
use crate::telemetry::log_outage;

/// Longer than a stalled node may hold the write lock, and short enough to get past a dead link soon.
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(4);
/// A statement that waits for no lock and no turn tells of a dead link sooner.
const HEARTBEAT_WITHIN: Duration = Duration::from_millis(1_500);
/// How much longer a statement on retired pools may take.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Pools {
    /// For the writer.
    pub writes: DatabaseConnection,
    /// For the node's own look at what changed, which must not queue behind users' reads.
    pub polls: DatabaseConnection,
    pub reads: DatabaseConnection,
    pub retired: CancellationToken,
    behind_pooler: bool,
    health: Arc<Health>,
}

impl Pools {
    pub fn new(target: &Target, health: Arc<Health>) -> Arc<Self> {
        Arc::new(Self {
            writes: target.pool(Purpose::Writes),
            polls: target.pool(Purpose::Polls),
            reads: target.pool(Purpose::Reads),
            retired: CancellationToken::new(),
            behind_pooler: target.is_pooler(),
            health,
        })
    }

    pub async fn begin(
        &self,
        pool: &DatabaseConnection,
        options: TransactionOptions,
    ) -> Result<DatabaseTransaction, DbErr> {
        if !self.behind_pooler {
            return pool.begin_with_options(options).await;
        }
        let transaction = pool.begin().await?;
        let level = options.isolation_level.unwrap_or(IsolationLevel::ReadCommitted);
        let settings =
            format!("SET TRANSACTION ISOLATION LEVEL {level}; {}", *postgres::TRANSACTION_SETTINGS);
        transaction.execute_unprepared(&settings).await?;
        Ok(transaction)
    }

    /// What runs a lone statement. Behind a pooler that takes a transaction: the driver prepares and
    /// runs it in two steps, which could otherwise reach two sessions.
    pub async fn executor<'a>(&self, pool: &'a DatabaseConnection) -> Result<DatabaseExecutor<'a>, DbErr> {
        if self.behind_pooler {
            Ok(DatabaseExecutor::OwnedTransaction(self.begin(pool, TransactionOptions::default()).await?))
        } else {
            Ok(pool.into())
        }
    }

    pub fn backend(&self) -> DbBackend {
        self.reads.get_database_backend()
    }

    fn retire(&self) {
        // SQLite has no link to lose.
        if self.backend() != DbBackend::Sqlite {
            self.retired.cancel();
        }
    }

    pub async fn timed<T>(&self, statement: impl Future<Output = Result<T, DbErr>>) -> Result<T> {
        let given_up = async {
            let _ = timeout(STATEMENT_TIMEOUT - GRACE, self.retired.cancelled()).await;
            sleep(GRACE).await;
        };
        tokio::select! {
            biased;
            outcome = statement => outcome.map_err(|cause| match Trouble::of(&cause) {
                Some(trouble) => self.report(trouble, cause),
                None => Error::internal(cause),
            }),
            () = given_up => {
                self.retire();
                Err(self.report(Trouble::Silent, "no answer in time"))
            }
        }
    }

    pub fn refuse_standby(&self) -> Error {
        self.report(Trouble::ReadOnly, Trouble::ReadOnly)
    }

    fn report(&self, trouble: Trouble, cause: impl std::fmt::Display) -> Error {
        log_outage("database", cause);
        if trouble == Trouble::ReadOnly {
            // The address may lead to the new primary by now.
            self.retire();
        }
        self.health.note(trouble).for_client()
    }

    /// Retires the pools if a statement that is always quick takes long.
    pub async fn heartbeat<T>(&self, quick: impl Future<Output = T>) -> T {
        let mut quick = pin!(quick);
        if let Ok(outcome) = timeout(HEARTBEAT_WITHIN, quick.as_mut()).await {
            return outcome;
        }
        self.retire();
        quick.await
    }

    pub async fn close(&self) {
        let closing = [&self.writes, &self.polls, &self.reads].map(DatabaseConnection::close_by_ref);
        let _ = self.timed(futures_util::future::try_join_all(closing)).await;
    }
}
