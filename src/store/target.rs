//! Where the database is, and how connections to it are made.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use sea_orm::DatabaseConnection;
use sqlx::mysql::MySqlConnectOptions;
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Database, Executor};

use super::postgres;
use super::trouble::{MYSQL_IS_STANDBY, Trouble};

/// MySQL has no time-out for idle transactions alone, so the writer's connections end when idle at all.
/// Its default isolation also locks the gaps between rows, by which lanes would wait for each other.
const MYSQL_WRITER_SESSION: &str = "SET SESSION wait_timeout = 3, innodb_lock_wait_timeout = 1; \
    SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED";
/// A connection that has lain idle for this long may not have noticed a restart of the database.
const PING_IF_IDLE_FOR: Duration = Duration::from_secs(1);

/// What a pool's connections are for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// One connection that is never replaced, so that it can hold a lock.
    Locks,
    Writes,
    Polls,
    Reads,
}

pub(super) enum Target {
    Postgres(PgConnectOptions),
    /// PostgreSQL behind PgBouncer or the like, where any transaction may get another session.
    Pooler(PgConnectOptions),
    MySql(MySqlConnectOptions),
    Sqlite(SqliteConnectOptions),
}

impl Target {
    pub fn parse(url: &str) -> Result<Self> {
        Ok(match url.split_once(':').map(|(scheme, _)| scheme) {
            // PgBouncer refuses a client that sends `extra_float_digits`, and no column holds a float.
            Some("postgres" | "postgresql") => {
                Self::Postgres(super::url::postgres(url)?.extra_float_digits(None))
            }
            Some("mysql" | "mariadb") => Self::MySql(super::url::mysql(url)?),
            Some("sqlite") => {
                ensure!(!url.contains(":memory:") && !url.contains("mode=memory"), "SQLite needs a file");
                Self::sqlite(SqliteConnectOptions::from_str(url)?)
            }
            _ => bail!("it must start with postgres://, mysql:// or sqlite://"),
        })
    }

    pub fn sqlite(options: SqliteConnectOptions) -> Self {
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
    pub fn describe(&self) -> String {
        match self {
            Self::Postgres(options) => format!("PostgreSQL at {}:{}", options.get_host(), options.get_port()),
            Self::Pooler(options) => {
                format!("PostgreSQL through a pooler at {}:{}", options.get_host(), options.get_port())
            }
            Self::MySql(options) => format!("MySQL at {}:{}", options.get_host(), options.get_port()),
            Self::Sqlite(options) => format!("SQLite at {}", options.get_filename().display()),
        }
    }

    pub fn is_pooler(&self) -> bool {
        matches!(self, Self::Pooler(_))
    }

    pub fn is_direct_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub fn parallel_writes(&self) -> usize {
        match self {
            Self::Sqlite(_) => 1,
            Self::Pooler(_) => 2,
            Self::Postgres(_) | Self::MySql(_) => 4,
        }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::Sqlite(options) = self { Some(options.get_filename()) } else { None }
    }

    pub fn file_beside(&self, suffix: &str) -> Option<PathBuf> {
        let mut path = self.file()?.as_os_str().to_owned();
        path.push(suffix);
        Some(path.into())
    }

    /// A file beside an SQLite database, to lock.
    pub fn lock_file(&self, suffix: &str) -> Result<Option<File>> {
        Ok(self.file_beside(suffix).map(File::create).transpose()?)
    }

    /// Makes one connection outside any pool, since a pool retries until it times out and then hides why.
    pub async fn probe(&self) -> sqlx::Result<()> {
        match self {
            Self::Postgres(options) | Self::Pooler(options) => {
                let mut connection = options.connect().await?;
                refuse_standby::<sqlx::Postgres>(&mut connection, postgres::IS_STANDBY).await?;
                connection.close().await
            }
            Self::MySql(options) => {
                let mut connection = options.connect().await?;
                refuse_standby::<sqlx::MySql>(&mut connection, MYSQL_IS_STANDBY).await?;
                connection.close().await
            }
            Self::Sqlite(options) => options.connect().await?.close().await,
        }
    }

    fn most_connections(&self, purpose: Purpose) -> u32 {
        match (self, purpose) {
            (_, Purpose::Locks) => 1,
            // An SQLite connection drops its page cache whenever another has written.
            (Self::Sqlite(_), Purpose::Writes) => 1,
            // By default PgBouncer serves twenty connections, and keeps the rest waiting. Two nodes fit in that.
            (Self::Pooler(_), Purpose::Writes) => 3,
            (Self::Pooler(_), Purpose::Polls) => 2,
            (Self::Pooler(_), Purpose::Reads) => 4,
            (_, Purpose::Writes) => 10,
            (_, Purpose::Polls) => 4,
            (_, Purpose::Reads) => 10,
        }
    }

    pub fn pool(&self, purpose: Purpose) -> DatabaseConnection {
        let size = self.most_connections(purpose);
        match self {
            Self::Postgres(options) if purpose != Purpose::Locks => {
                let options = postgres::with_settings(options).disable_statement_logging();
                let pool = pool_options::<sqlx::Postgres>(purpose, size);
                let pool = on_primary(pool, postgres::IS_STANDBY, Some(postgres::DURABLE_SESSION));
                pool.connect_lazy_with(options).into()
            }
            Self::Postgres(options) | Self::Pooler(options) => {
                // A prepared statement would stay behind in a session that others go on to use.
                let options = options.clone().statement_cache_capacity(0).disable_statement_logging();
                let pool = pool_options::<sqlx::Postgres>(purpose, size);
                on_primary(pool, postgres::IS_STANDBY, None).connect_lazy_with(options).into()
            }
            Self::MySql(options) => {
                let session = (purpose == Purpose::Writes).then_some(MYSQL_WRITER_SESSION);
                let pool = on_primary(pool_options::<sqlx::MySql>(purpose, size), MYSQL_IS_STANDBY, session);
                pool.connect_lazy_with(options.clone().disable_statement_logging()).into()
            }
            Self::Sqlite(options) => {
                let pool = pool_options::<sqlx::Sqlite>(purpose, size);
                pool.connect_lazy_with(options.clone().disable_statement_logging()).into()
            }
        }
    }
}

fn pool_options<D: Database>(purpose: Purpose, size: u32) -> PoolOptions<D> {
    let options = PoolOptions::new()
        .max_connections(size)
        .acquire_timeout(Duration::from_secs(3))
        .test_before_acquire(false);
    if purpose == Purpose::Locks {
        return options.idle_timeout(None).max_lifetime(None);
    }
    options.idle_timeout(Duration::from_secs(60)).before_acquire(|connection: &mut D::Connection, state| {
        Box::pin(async move { Ok(state.idle_for < PING_IF_IDLE_FOR || connection.ping().await.is_ok()) })
    })
}

/// After a failover an address can lead to a standby for a while. A pool would keep such a connection
/// for good, though it gives old rows and takes no writes. The others begin with `session`.
fn on_primary<D: Database>(
    options: PoolOptions<D>,
    is_standby: &'static str,
    session: Option<&'static str>,
) -> PoolOptions<D>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    options.after_connect(move |connection, _| {
        Box::pin(async move {
            refuse_standby::<D>(connection, is_standby).await?;
            if let Some(session) = session {
                connection.execute(session).await?;
            }
            Ok(())
        })
    })
}

async fn refuse_standby<D: Database>(connection: &mut D::Connection, is_standby: &str) -> sqlx::Result<()>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    let query = sqlx::AssertSqlSafe(format!("SELECT 1 FROM (SELECT 1) one WHERE {is_standby}"));
    match connection.fetch_optional(query).await? {
        Some(_) => Err(sqlx::Error::Configuration(Box::new(Trouble::ReadOnly))),
        None => Ok(()),
    }
}
