//! A node without Redis keeps its rankings to itself, so it must be alone on its database. Each node
//! therefore claims the database, for itself or to share, as long as it runs.

use std::fs::File;
use std::time::Duration;

use anyhow::{Result, bail};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, Statement, TransactionTrait,
};
use tokio::sync::Mutex;

use super::target::{Purpose, Target};
use crate::telemetry::log_outage;

/// The number of an advisory lock. Arbitrary, and unlikely to be another program's.
const TENANCY_LOCK: i64 = 0x7261_6e6b_7769_0002;

/// Whether other nodes may use the database at the same time.
#[derive(Clone, Copy, PartialEq)]
pub enum Tenancy {
    Sole,
    Shared,
}

/// What holds the lock.
enum Holder {
    File(File),
    Session(DatabaseConnection),
    /// Behind a pooler a lock may not outlast its transaction, so that stays open.
    Transaction {
        pool: DatabaseConnection,
        open: Mutex<Option<DatabaseTransaction>>,
    },
}

pub(super) struct Claim {
    holder: Holder,
    tenancy: Tenancy,
}

impl Claim {
    pub async fn new(target: &Target, tenancy: Tenancy) -> Result<Self> {
        let holder = match target.lock_file(".lock")? {
            Some(file) => Holder::File(file),
            None if target.is_pooler() => {
                Holder::Transaction { pool: target.pool(Purpose::Locks), open: Mutex::new(None) }
            }
            None => Holder::Session(target.pool(Purpose::Locks)),
        };
        let claim = Self { holder, tenancy };
        // A server that has just stopped may take a moment to let go.
        for _ in 0..20 {
            if claim.take().await? {
                return Ok(claim);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        bail!("another server is using it. To run several, give them all the same RANKWIRE_REDIS_URL")
    }

    /// A claim on a server ends with its connection, as when the database restarts.
    pub async fn renew(&self) {
        if !matches!(self.holder, Holder::File(_)) && matches!(self.take().await, Ok(false)) {
            log_outage("database", "another server is using it, and one of the two has no Redis");
        }
    }

    /// Takes the claim, or confirms it. False if another server's is in the way.
    async fn take(&self) -> Result<bool> {
        let is_sole = self.tenancy == Tenancy::Sole;
        let shared = if is_sole { "" } else { "_shared" };
        match &self.holder {
            Holder::File(file) if is_sole => Ok(file.try_lock().is_ok()),
            Holder::File(file) => Ok(file.try_lock_shared().is_ok()),
            Holder::Session(session) if session.get_database_backend() == DbBackend::MySql => {
                let name = mysql_lock_name(TENANCY_LOCK);
                let condition =
                    if is_sole { format!("GET_LOCK({name}, 0)") } else { format!("IS_FREE_LOCK({name})") };
                is_true(session, &condition).await
            }
            Holder::Session(session) => {
                is_true(session, &format!("pg_try_advisory_lock{shared}({TENANCY_LOCK})")).await
            }
            Holder::Transaction { pool, open } => {
                let mut open = open.lock().await;
                let transaction = match open.take() {
                    Some(transaction) => transaction,
                    None => pool.begin().await?,
                };
                let condition = format!("pg_try_advisory_xact_lock{shared}({TENANCY_LOCK})");
                let taken = is_true(&transaction, &condition).await?;
                // Nodes that share only look, since each would tie up one of the pooler's few sessions.
                *open = (taken && is_sole).then_some(transaction);
                Ok(taken)
            }
        }
    }

    pub async fn release(&self) {
        let closing = async {
            match &self.holder {
                Holder::File(file) => _ = file.unlock(),
                Holder::Session(session) => _ = session.close_by_ref().await,
                Holder::Transaction { pool, open } => {
                    open.lock().await.take();
                    let _ = pool.close_by_ref().await;
                }
            }
        };
        let _ = tokio::time::timeout(Duration::from_secs(1), closing).await;
    }
}

pub(super) async fn is_true(connection: &impl ConnectionTrait, condition: &str) -> Result<bool> {
    let query = format!("SELECT 1 FROM (SELECT 1) one WHERE {condition}");
    let query = Statement::from_string(connection.get_database_backend(), query);
    Ok(connection.query_one_raw(query).await?.is_some())
}

/// MySQL's named locks belong to the whole server.
pub(super) fn mysql_lock_name(lock: i64) -> String {
    format!("CONCAT(LEFT(DATABASE(), 40), {lock})")
}
