//! Opening the database: refusing one that can never work, and bringing its tables up to date.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DbBackend, IsolationLevel, TransactionTrait};
use sea_orm_migration::MigratorTrait;
use sqlx::sqlite::SqliteConnectOptions;

use super::claim::{Claim, Tenancy, is_true, mysql_lock_name};
use super::health::Health;
use super::pools::Pools;
use super::target::{Purpose, Target};
use super::trouble::Trouble;
use super::{Store, postgres};
use crate::migrations::Migrator;

/// The number of an advisory lock. Arbitrary, and unlikely to be another program's.
const MIGRATION_LOCK: i64 = 0x7261_6e6b_7769_0003;
const ANSWER_WITHIN: Duration = Duration::from_secs(5);
const REPORT_WAIT_EVERY: Duration = Duration::from_secs(5);

impl Store {
    /// Opens the database at `url`, or else the SQLite file.
    pub async fn open(url: Option<&str>, file: &Path, tenancy: Tenancy) -> Result<Self> {
        let target = match url {
            Some(url) => Target::parse(url).context("RANKWIRE_DATABASE_URL is not valid")?,
            None => Target::sqlite(SqliteConnectOptions::new().filename(file)),
        };
        let description = target.describe();
        Self::open_target(target, tenancy).await.with_context(|| format!("can't use {description}"))
    }

    async fn open_target(target: Target, tenancy: Tenancy) -> Result<Self> {
        let _turn = turn_at_file(&target).await?;
        let reached = tokio::time::timeout(ANSWER_WITHIN, reach(target)).await;
        let target = reached.context("no answer in 5 seconds")?.map_err(|cause| match cause {
            sqlx::Error::Configuration(trouble) if trouble.is::<Trouble>() => anyhow!("{trouble}"),
            // sqlx repeats its cause in its own message, so only the message is kept.
            _ => anyhow!("{cause}"),
        })?;
        let claim = Claim::new(&target, tenancy).await?;
        migrate(&target).await.map_err(|cause| anyhow!("{cause}"))?;

        let health = Arc::new(Health::default());
        let pools = Mutex::new(Pools::new(&target, health.clone()));
        let store = Self { target, pools, claim, health };
        store.insert_first_rows().await?;
        store.try_write(0).await?;
        Ok(store)
    }
}

/// Connects once, and finds out whether a pooler is in between.
async fn reach(target: Target) -> sqlx::Result<Target> {
    target.probe().await?;
    match target {
        Target::Postgres(options) if postgres::is_behind_pooler(&options).await? => {
            Ok(Target::Pooler(options))
        }
        direct => Ok(direct),
    }
}

/// Nodes take turns at opening an SQLite file, from before their first connection: SQLite refuses one of
/// two that switch a new file to WAL together, without waiting.
async fn turn_at_file(target: &Target) -> Result<Option<File>> {
    let Some(file) = target.lock_file(".migration.lock")? else { return Ok(None) };
    Ok(Some(tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await??))
}

/// Nodes that start together take turns, so only the first finds anything to do.
async fn migrate(target: &Target) -> Result<()> {
    let session = target.pool(Purpose::Locks);
    if session.get_database_backend() == DbBackend::MySql {
        // MySQL can't change tables within a transaction. The lock ends with the connection.
        wait_for_turn(&session, &format!("GET_LOCK({}, 0)", mysql_lock_name(MIGRATION_LOCK))).await?;
        check_mysql(&session).await?;
        Migrator::up(&session, None).await?;
    } else {
        let is_postgres = session.get_database_backend() == DbBackend::Postgres;
        let level = is_postgres.then_some(IsolationLevel::ReadCommitted);
        let transaction = session.begin_with_config(level, None).await?;
        if is_postgres {
            transaction.execute_unprepared("SET LOCAL statement_timeout = 0").await?;
            wait_for_turn(&transaction, &format!("pg_try_advisory_xact_lock({MIGRATION_LOCK})")).await?;
            check_postgres(&transaction).await?;
        } else {
            // Takes SQLite's write lock now. Asked for after a read, it would be refused without a wait.
            transaction.execute_unprepared("COMMIT; BEGIN IMMEDIATE").await?;
        }
        Migrator::up(&transaction, None).await?;
        transaction.commit().await?;
    }
    Ok(session.close().await?)
}

async fn wait_for_turn(connection: &impl ConnectionTrait, try_lock: &str) -> Result<()> {
    let mut reported = Instant::now();
    while !is_true(connection, try_lock).await? {
        if reported.elapsed() >= REPORT_WAIT_EVERY {
            tracing::info!("waiting for another node to finish upgrading the database");
            reported = Instant::now();
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

async fn check_postgres(connection: &impl ConnectionTrait) -> Result<()> {
    // SQL_ASCII stores whatever bytes it is given.
    ensure!(
        is_true(connection, "current_setting('server_encoding') IN ('UTF8', 'SQL_ASCII')").await?,
        "its encoding can't hold every name. Use a database that was created with ENCODING 'UTF8'"
    );
    ensure!(
        !is_true(connection, "current_setting('transaction_read_only') = 'on'").await?,
        Trouble::ReadOnly
    );
    ensure!(
        !is_true(connection, "row_security_active(to_regclass('rankwire_boards'))").await?,
        "row-level security hides Rankwire's tables from this user. Connect as their owner, or as a role \
         with BYPASSRLS"
    );
    Ok(())
}

async fn check_mysql(connection: &impl ConnectionTrait) -> Result<()> {
    let without_transactions = "COALESCE( \
        (SELECT engine FROM information_schema.tables \
         WHERE table_schema = DATABASE() AND table_name = 'rankwire_boards'), \
        @@default_storage_engine) IN ('MyISAM', 'Aria', 'MEMORY')";
    ensure!(
        !is_true(connection, without_transactions).await?,
        "its storage engine has no transactions. Use InnoDB"
    );
    Ok(())
}
