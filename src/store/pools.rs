//! Connection pools, and the time limit on what runs on them.
//!
//! A connection can fall silent for good while new ones work: a firewall forgets it, or a failover moves
//! an address. sqlx waits for such a connection without end, and its place in the pool stays taken. So
//! after a silence the pools are retired whole, and the store opens new ones.

use std::pin::pin;
use std::time::Duration;

use sea_orm::{DatabaseConnection, DbBackend, DbErr};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::model::error::{Result, error};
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
}

impl Pools {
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
            outcome = statement => match outcome {
                Ok(value) => return Ok(value),
                Err(cause) => log_outage("database", cause),
            },
            () = given_up => {
                log_outage("database", "no answer in time");
                self.retire();
            }
        }
        Err(error!(Unavailable, "The database is not answering, and nothing was written. Try again shortly."))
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
