//! Opening the database: pools, the claim on it, and migrations.

use std::fs::File;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, Statement};
use sea_orm_migration::MigratorTrait;
use sqlx::mysql::MySqlConnectOptions;
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Database, Executor};

use super::pools::Pools;
use super::{Route, Sql, Store};
use crate::migrations::Migrator;
use crate::telemetry::log_outage;

/// Every statement is a look-up by index. Left to itself, the planner settles on a table scan while a
/// table is small, and keeps that plan as it grows. On a large table it forks workers for a single page.
const POSTGRES_SESSION: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; \
    SET enable_mergejoin = off; SET enable_material = off; SET jit = off; SET plan_cache_mode = force_generic_plan; \
    SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = '3s'; \
    SET lock_timeout = '1s'; SET max_parallel_workers_per_gather = 0; \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";
/// MySQL has no time-out for idle transactions alone, so the writer's connections end when idle at all.
const MYSQL_WRITER_SESSION: &str = "SET SESSION wait_timeout = 3, innodb_lock_wait_timeout = 1";
const MYSQL_WRITER_IDLE: Duration = Duration::from_secs(1);

/// Advisory locks. Arbitrary, and unlikely to be another program's.
const MIGRATION_LOCK: i64 = 0x7261_6e6b_7769_0001;
const TENANCY_LOCK: i64 = 0x7261_6e6b_7769_0002;

/// Whether other nodes may use the database at the same time.
#[derive(Clone, Copy, PartialEq)]
pub enum Tenancy {
    Sole,
    Shared,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Claim,
    Writes,
    Polls,
    Reads,
}

pub(super) enum Target {
    Postgres(PgConnectOptions),
    MySql(MySqlConnectOptions),
    Sqlite(SqliteConnectOptions),
}

/// Held for as long as the node runs.
pub(super) struct Claim {
    session: DatabaseConnection,
    file: Mutex<Option<File>>,
    tenancy: Tenancy,
}

impl Claim {
    /// Takes the claim, or confirms it. False if another server's is in the way.
    async fn take(&self) -> Result<bool> {
        if let Some(file) = &*self.file.lock() {
            return Ok(match self.tenancy {
                Tenancy::Sole => file.try_lock().is_ok(),
                Tenancy::Shared => file.try_lock_shared().is_ok(),
            });
        }
        let name = mysql_lock_name(TENANCY_LOCK);
        let condition = match (self.session.get_database_backend(), self.tenancy) {
            (DbBackend::MySql, Tenancy::Sole) => format!("GET_LOCK({name}, 0)"),
            (DbBackend::MySql, Tenancy::Shared) => format!("IS_FREE_LOCK({name})"),
            (_, Tenancy::Sole) => format!("pg_try_advisory_lock({TENANCY_LOCK})"),
            (_, Tenancy::Shared) => format!("pg_try_advisory_lock_shared({TENANCY_LOCK})"),
        };
        holds(&self.session, condition).await
    }

    pub async fn release(&self) {
        let _ = tokio::time::timeout(Duration::from_secs(1), self.session.close_by_ref()).await;
        self.file.lock().take();
    }
}

fn pool<D: Database>(purpose: Purpose, session: Option<&'static str>) -> PoolOptions<D>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    let options = PoolOptions::new().acquire_timeout(Duration::from_secs(3)).test_before_acquire(false);
    let options = match purpose {
        Purpose::Claim => return options.max_connections(1).idle_timeout(None).max_lifetime(None),
        // One is in use at a time. The rest stand in for those that hang on a dead link.
        Purpose::Writes | Purpose::Polls => options.max_connections(6),
        Purpose::Reads => options.max_connections(12),
    };
    options
        .idle_timeout(Duration::from_secs(60))
        .before_acquire(|connection: &mut D::Connection, state| {
            // One that has lain idle may not have noticed a restart of the database.
            Box::pin(async move { Ok(state.idle_for < MYSQL_WRITER_IDLE || connection.ping().await.is_ok()) })
        })
        .after_connect(move |connection, _| {
            Box::pin(async move {
                if let Some(session) = session {
                    connection.execute(session).await?;
                }
                Ok(())
            })
        })
}

impl Target {
    fn parse(url: &str) -> Result<Self> {
        Ok(match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("postgres" | "postgresql") => Self::Postgres(super::url::postgres(url)?),
            Some("mysql" | "mariadb") => Self::MySql(super::url::mysql(url)?),
            Some("sqlite") => {
                ensure!(!url.contains(":memory:") && !url.contains("mode=memory"), "SQLite needs a file");
                Self::sqlite(SqliteConnectOptions::from_str(url)?)
            }
            _ => bail!("it must start with postgres://, mysql:// or sqlite://"),
        })
    }

    fn sqlite(options: SqliteConnectOptions) -> Self {
        let durable = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
        Self::Sqlite(
            durable
                .create_if_missing(true)
                .pragma("secure_delete", "on")
                .pragma("cache_size", "-65536")
                // Rarer checkpoints write each page once for many commits, and a log that keeps its
                // size is quicker to sync than one that grows.
                .pragma("wal_autocheckpoint", "50000")
                .pragma("journal_size_limit", "268435456"),
        )
    }

    /// Says where the database is, without the password.
    fn describe(&self) -> String {
        match self {
            Self::Postgres(options) => format!("PostgreSQL at {}:{}", options.get_host(), options.get_port()),
            Self::MySql(options) => format!("MySQL at {}:{}", options.get_host(), options.get_port()),
            Self::Sqlite(options) => format!("SQLite at {}", options.get_filename().display()),
        }
    }

    /// A pool retries until it times out, and then hides the cause.
    async fn probe(&self) -> sqlx::Result<()> {
        match self {
            Self::Postgres(options) => options.connect().await?.close().await,
            Self::MySql(options) => options.connect().await?.close().await,
            Self::Sqlite(options) => options.connect().await?.close().await,
        }
    }

    fn pool(&self, purpose: Purpose) -> DatabaseConnection {
        match self {
            Self::Postgres(options) => {
                let options = options.clone().disable_statement_logging();
                pool::<sqlx::Postgres>(purpose, Some(POSTGRES_SESSION)).connect_lazy_with(options).into()
            }
            Self::MySql(options) => {
                let session = (purpose == Purpose::Writes).then_some(MYSQL_WRITER_SESSION);
                pool::<sqlx::MySql>(purpose, session)
                    .connect_lazy_with(options.clone().disable_statement_logging())
                    .into()
            }
            Self::Sqlite(options) => {
                let mut pool = pool::<sqlx::Sqlite>(purpose, None);
                if purpose == Purpose::Writes {
                    // A connection drops its page cache whenever another has written.
                    pool = pool.max_connections(1);
                }
                pool.connect_lazy_with(options.clone().disable_statement_logging()).into()
            }
        }
    }

    pub(super) fn pools(&self) -> Arc<Pools> {
        let [writes, polls, reads] =
            [Purpose::Writes, Purpose::Polls, Purpose::Reads].map(|to| self.pool(to));
        Arc::new(Pools { writes, polls, reads, retired: <_>::default() })
    }

    /// A file beside an SQLite database, to lock.
    fn lock_file(&self, suffix: &str) -> Result<Option<File>> {
        let Self::Sqlite(options) = self else { return Ok(None) };
        let mut path = options.get_filename().as_os_str().to_owned();
        path.push(suffix);
        Ok(Some(File::create(path)?))
    }
}

/// Whether the query gives a row.
async fn holds(session: &DatabaseConnection, condition: String) -> Result<bool> {
    let backend = session.get_database_backend();
    let from = if backend == DbBackend::MySql { "FROM DUAL" } else { "" };
    let query = Statement::from_string(backend, format!("SELECT 1 {from} WHERE {condition}"));
    Ok(session.query_one_raw(query).await?.is_some())
}

fn mysql_lock_name(lock: i64) -> String {
    format!("CONCAT(LEFT(DATABASE(), 40), {lock})")
}

async fn claim(target: &Target, tenancy: Tenancy) -> Result<Claim> {
    let claim =
        Claim { session: target.pool(Purpose::Claim), file: Mutex::new(target.lock_file(".lock")?), tenancy };
    // A server that has just stopped may take a moment to let go.
    for _ in 0..20 {
        if claim.take().await? {
            return Ok(claim);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    bail!("another server is using it. To run several, give them all the same RANKWIRE_REDIS_URL")
}

/// Nodes take turns at opening an SQLite file, from before their first connection: SQLite refuses one of
/// two that switch a new file to WAL together, without waiting.
async fn turn_at_file(target: &Target) -> Result<Option<File>> {
    let Some(file) = target.lock_file(".migration.lock")? else { return Ok(None) };
    Ok(Some(tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await??))
}

/// Nodes that start together take turns, so only the first finds anything to do.
async fn migrate(target: &Target, pools: Arc<Pools>) -> Result<()> {
    let session = target.pool(Purpose::Claim);
    while !match target {
        Target::Sqlite(_) => true,
        Target::MySql(_) => {
            holds(&session, format!("GET_LOCK({}, 1)", mysql_lock_name(MIGRATION_LOCK))).await?
        }
        Target::Postgres(_) => holds(&session, format!("pg_try_advisory_lock({MIGRATION_LOCK})")).await?,
    } {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Migrator::up(&session, None).await?;
    Sql { pools, route: Route::Reads }.found().await?;
    Ok(session.close().await?)
}

impl Store {
    /// A claim on a server ends with its connection, as when the database restarts.
    pub async fn renew_claim(&self) {
        if !matches!(self.target, Target::Sqlite(_)) && matches!(self.claim.take().await, Ok(false)) {
            log_outage("database", "another server is using it, and one of the two has no Redis");
        }
    }

    /// Opens the database at `url`, or else the SQLite file.
    pub async fn open(url: Option<&str>, file: &std::path::Path, tenancy: Tenancy) -> Result<(Self, String)> {
        let target = match url {
            Some(url) => Target::parse(url).context("RANKWIRE_DATABASE_URL is not valid")?,
            None => Target::sqlite(SqliteConnectOptions::new().filename(file)),
        };
        let description = target.describe();
        let open = async {
            let _turn = turn_at_file(&target).await?;
            let probe = tokio::time::timeout(Duration::from_secs(5), target.probe());
            // sqlx repeats its cause in its own message, so only the message is kept.
            probe.await.context("no answer in 5 seconds")?.map_err(|cause| anyhow::anyhow!("{cause}"))?;
            let claim = claim(&target, tenancy).await?;
            let pools = target.pools();
            migrate(&target, pools.clone()).await?;
            anyhow::Ok(Self { target, pools: Mutex::new(pools), claim })
        };
        Ok((open.await.with_context(|| format!("can't use {description}"))?, description))
    }
}
