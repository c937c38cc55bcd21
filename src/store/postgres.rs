//! The settings that PostgreSQL needs, and how they get there.
//!
//! Behind a pooler, a session is shared with other programs, so nothing may be left in it. The settings
//! therefore travel in a connection's start-up message. A pooler refuses or drops those, which is how it
//! is recognised; then each transaction makes the settings for itself.

use std::sync::LazyLock;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor};

const SETTINGS: [(&str, &str); 10] = [
    // Every statement is a look-up by index. Left to itself, the planner settles on a table scan while a
    // table is small, and keeps that plan as it grows. On a large table it forks workers for a single page.
    ("enable_seqscan", "off"),
    ("enable_bitmapscan", "off"),
    ("enable_hashjoin", "off"),
    ("enable_mergejoin", "off"),
    ("enable_material", "off"),
    ("jit", "off"),
    ("plan_cache_mode", "force_generic_plan"),
    ("max_parallel_workers_per_gather", "0"),
    // These cut off a node that stalls while it holds a lock.
    ("idle_in_transaction_session_timeout", "3s"),
    ("lock_timeout", "1s"),
];

/// A made-up setting, which only a connection that received our start-up message has.
const MARKER: &str = "rankwire.direct";

pub const IS_STANDBY: &str = "pg_is_in_recovery()";

/// An acknowledged write must be on disk. A stricter level, such as `remote_apply`, is left as it is.
pub const DURABLE_SESSION: &str = "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// Runs first in each transaction behind a pooler.
pub static TRANSACTION_SETTINGS: LazyLock<String> = LazyLock::new(|| {
    let settings: String = SETTINGS.map(|(name, value)| format!("SET LOCAL {name} = '{value}'; ")).concat();
    settings + &DURABLE_SESSION.replace("false", "true")
});

pub fn with_settings(options: &PgConnectOptions) -> PgConnectOptions {
    let own = [("default_transaction_isolation", "read committed"), (MARKER, "on")];
    options.clone().options(SETTINGS).options(own)
}

/// Call it only once a connection without our settings has worked.
pub async fn is_behind_pooler(options: &PgConnectOptions) -> sqlx::Result<bool> {
    let mut connection = match with_settings(options).connect().await {
        Ok(connection) => connection,
        Err(sqlx::Error::Database(refusal)) if !refusal.is_transient_in_connect_phase() => return Ok(true),
        Err(cause) => return Err(cause),
    };
    let query = format!("SELECT WHERE current_setting('{MARKER}', true) = 'on'");
    let is_direct = connection.fetch_optional(sqlx::AssertSqlSafe(query)).await?.is_some();
    connection.close().await?;
    Ok(!is_direct)
}
