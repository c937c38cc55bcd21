//! A database for one test, and a view of it from behind the server's back.

use std::path::Path;

use reqwest::Url;
use sea_orm::{ConnectOptions, ConnectionTrait, DatabaseConnection, DbBackend, QueryResult, Statement};
use tempfile::TempDir;

use super::{BACKGROUND, off_runtime};

const BACKUP_PREFIX: &str = "backup_of_";

pub struct Database {
    data_dir: TempDir,
    /// The admin URL of a SQL server, and this database's name there. SQLite lives in `data_dir`.
    server: Option<(Url, String)>,
}

impl Database {
    pub async fn create() -> Self {
        let admin_url = std::env::var("RANKWIRE_TEST_DATABASE_URL").ok().filter(|url| !url.is_empty());
        let name = format!("rankwire_test_{:016x}", rand::random::<u64>());
        let server = admin_url.map(|url| (url.parse::<Url>().unwrap(), name));
        if let Some((admin_url, name)) = &server {
            execute(admin_url.as_str(), [format!("CREATE DATABASE {name}")]).await;
        }
        Self { data_dir: TempDir::new().unwrap(), server }
    }

    pub fn data_dir(&self) -> &Path {
        self.data_dir.path()
    }

    pub fn server_url(&self) -> Option<String> {
        let (mut url, name) = self.server.clone()?;
        url.set_path(&name);
        Some(url.into())
    }

    fn url(&self) -> String {
        self.server_url()
            .unwrap_or_else(|| format!("sqlite://{}/rankwire.sqlite?mode=rwc", self.data_dir().display()))
    }

    /// Whether any text or binary column of any table holds these bytes.
    pub async fn holds(&self, needle: &str) -> bool {
        let mut cells = Vec::new();
        for table in self.tables().await {
            for row in self.select(|_| format!("SELECT * FROM {table}")).await {
                cells.extend((0..row.column_names().len()).filter_map(|index| cell(&row, index)));
            }
        }
        cells.iter().any(|cell| cell.contains(needle))
    }

    pub async fn execute(&self, statement: &str) {
        execute(&self.url(), [statement.to_owned()]).await;
    }

    pub async fn try_execute(&self, statement: &str) -> Result<(), sea_orm::DbErr> {
        connect(&self.url()).await.execute_unprepared(statement).await.map(drop)
    }

    /// How many rows there are of a table, which may be followed by a condition.
    pub async fn count(&self, rows: &str) -> i64 {
        self.select(|_| format!("SELECT count(*) FROM {rows}")).await[0].try_get_by_index(0).unwrap()
    }

    /// The first step of SQLite's plan for a query.
    pub async fn sqlite_plan(&self, query: &str) -> String {
        let file = format!("sqlite://{}/rankwire.sqlite", self.data_dir().display());
        let explain = Statement::from_string(DbBackend::Sqlite, format!("EXPLAIN QUERY PLAN {query}"));
        connect(&file).await.query_all_raw(explain).await.unwrap()[0].try_get("", "detail").unwrap()
    }

    /// Runs a statement in a transaction that stays open, with its locks, until it is dropped.
    pub async fn hold(&self, statement: &str) -> sea_orm::DatabaseTransaction {
        let transaction = sea_orm::TransactionTrait::begin(&connect(&self.url()).await).await.unwrap();
        transaction.execute_unprepared(statement).await.unwrap();
        transaction
    }

    pub fn dialect(&self) -> &'static str {
        match &self.server {
            None => "sqlite",
            Some((url, _)) if url.scheme().starts_with("postgres") => "postgres",
            Some(_) => "mariadb",
        }
    }

    /// Copies every table, which stands in for a dump in all three dialects.
    pub async fn back_up(&self) {
        let copy = |table| format!("CREATE TABLE {BACKUP_PREFIX}{table} AS SELECT * FROM {table}");
        execute(&self.url(), self.tables().await.into_iter().map(copy)).await;
    }

    pub async fn restore(&self) {
        let refill = |table| {
            [
                format!("DELETE FROM {table}"),
                format!("INSERT INTO {table} SELECT * FROM {BACKUP_PREFIX}{table}"),
            ]
        };
        execute(&self.url(), self.tables().await.into_iter().flat_map(refill)).await;
    }

    async fn tables(&self) -> Vec<String> {
        let rows = self.select(|backend| {
            match backend {
                DbBackend::Postgres => "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'",
                DbBackend::MySql => "SHOW TABLES",
                _ => "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'",
            }
            .to_owned()
        });
        let names = rows.await.into_iter().map(|row| cell(&row, 0).unwrap());
        names.filter(|name| !name.starts_with(BACKUP_PREFIX)).collect()
    }

    async fn select(&self, sql: impl FnOnce(DbBackend) -> String) -> Vec<QueryResult> {
        let connection = connect(&self.url()).await;
        let backend = connection.get_database_backend();
        let rows = connection.query_all_raw(Statement::from_string(backend, sql(backend))).await.unwrap();
        connection.close().await.unwrap();
        rows
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some((admin_url, name)) = &self.server {
            let force = if admin_url.scheme().starts_with("postgres") { "WITH (FORCE)" } else { "" };
            let statement = format!("DROP DATABASE {name} {force}");
            off_runtime(|| BACKGROUND.block_on(execute(admin_url.as_str(), [statement])));
        }
    }
}

fn cell(row: &QueryResult, index: usize) -> Option<String> {
    let binary = || row.try_get_by_index::<Vec<u8>>(index).ok();
    row.try_get_by_index(index).ok().or_else(|| Some(String::from_utf8_lossy(&binary()?).into_owned()))
}

async fn connect(url: &str) -> DatabaseConnection {
    let mut options = ConnectOptions::new(url);
    options.max_connections(1).sqlx_logging(false);
    sea_orm::Database::connect(options).await.unwrap()
}

async fn execute(url: &str, statements: impl IntoIterator<Item = String>) {
    let connection = connect(url).await;
    for statement in statements {
        connection
            .execute_unprepared(&statement)
            .await
            .unwrap_or_else(|error| panic!("{statement}: {error}"));
    }
    connection.close().await.unwrap();
}
