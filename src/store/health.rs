//! Whether the database can serve this node, for `/readyz`. It is checked even when no client asks anything.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, Statement};

use super::trouble::Trouble;
use super::{Receipt, Store, Writes};
use crate::model::board::lane::Lane;
use crate::model::error::Result;
use crate::telemetry::log_outage;

/// A trial can pass where users' writes would still fail, so their failure counts for this long.
const REMEMBER_FAILURE_FOR: Duration = Duration::from_secs(3);
const PROBE_WITHIN: Duration = Duration::from_secs(2);
/// Too large to fit into the gaps of a full disk.
const BALLAST_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Health {
    /// The last statement to fail, until a check has looked into it.
    failure: Mutex<Option<(Trouble, Instant)>>,
    /// What the last check found.
    verdict: Mutex<Option<Trouble>>,
}

impl Health {
    /// Records a statement's trouble, and gives the one to report: a pool that can't connect looks silent
    /// whatever the cause, which the last check may know.
    pub fn note(&self, trouble: Trouble) -> Trouble {
        if trouble != Trouble::Busy {
            *self.failure.lock() = Some((trouble, Instant::now()));
        }
        self.verdict.lock().filter(|_| trouble == Trouble::Silent).unwrap_or(trouble)
    }
}

impl Store {
    /// Why this node can't use the database, if it can't.
    pub fn trouble(&self) -> Option<&'static str> {
        self.health.verdict.lock().map(Trouble::reason)
    }

    pub async fn check_health(&self) {
        let verdict = self.diagnose().await.err();
        let before = std::mem::replace(&mut *self.health.verdict.lock(), verdict);
        if before.is_some() && verdict.is_none() {
            tracing::info!("the database is serving again");
        }
    }

    async fn diagnose(&self) -> Result<(), Trouble> {
        let failure = self.health.failure.lock().take();
        let verdict = *self.health.verdict.lock();
        if failure.is_some() || verdict.is_some() {
            self.try_connection().await?;
        }
        if let Some((trouble @ (Trouble::DiskFull | Trouble::NoAccess), when)) = failure
            && when.elapsed() < REMEMBER_FAILURE_FOR
        {
            self.health.failure.lock().get_or_insert((trouble, when));
            return Err(trouble);
        }
        let trial = match verdict {
            Some(Trouble::DiskFull) => self.try_write(BALLAST_BYTES).await,
            Some(Trouble::NoAccess) => self.try_write(0).await,
            _ => self.try_pools().await,
        };
        // A trial that fails has noted why, unless the database was only busy.
        let noted = trial.err().and(*self.health.failure.lock());
        noted.map_or(Ok(()), |(trouble, _)| Err(trouble))
    }

    async fn try_connection(&self) -> Result<(), Trouble> {
        match tokio::time::timeout(PROBE_WITHIN, self.target.probe()).await {
            Ok(Ok(())) => Ok(()),
            Ok(Err(cause)) => {
                log_outage("database", &cause);
                Err(Trouble::of_driver(&cause).unwrap_or(Trouble::NoAccess))
            }
            Err(_) => Err(Trouble::Silent),
        }
    }

    /// This also keeps a connection open in each pool, so that a quiet node does not lose its share of
    /// a crowded database.
    async fn try_pools(&self) -> Result<()> {
        let pools = self.pools();
        let read_only = match pools.backend() {
            DbBackend::Postgres => "current_setting('transaction_read_only') = 'on'",
            DbBackend::MySql => super::trouble::MYSQL_IS_STANDBY,
            _ => return Ok(()),
        };
        for pool in [&pools.writes, &pools.reads] {
            let query = Statement::from_string(
                pools.backend(),
                format!("SELECT 1 FROM (SELECT 1) one WHERE {read_only}"),
            );
            let asking = async |pool: &DatabaseConnection| {
                let executor = pools.executor(pool).await?;
                executor.query_one_raw(query).await
            };
            if pools.timed(asking(pool)).await?.is_some() {
                return Err(pools.refuse_standby());
            }
        }
        Ok(())
    }

    /// Commits a row that means nothing: an idempotency key that has long expired, which upkeep deletes.
    pub(super) async fn try_write(&self, bytes: usize) -> Result<()> {
        let ballast: Vec<u8> = rand::random_iter().take(bytes / 2).collect();
        let receipt = Receipt { request: hex::encode(ballast), outcomes: Vec::new(), recorded_at: 0 };
        let mut writes = Writes::default();
        writes.add_receipt(format!("trial:{:x}", rand::random::<u64>()), &receipt);
        self.lock(Lane::CATALOG.into()).await?.commit(writes).await.map(drop)
    }
}
