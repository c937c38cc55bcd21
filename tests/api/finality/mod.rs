//! A period that is final never changes, and its prizes are claimed once.

mod becoming;
mod prizes;
mod staying;

use crate::harness::*;

const TUESDAY: &str = "2026-03-03T12:00:00Z";
const WEDNESDAY: &str = "2026-03-04T12:00:00Z";
/// Monday, as a scope.
const MONDAY: &str = r#"window: "day", at: "2026-03-02T12:00:00Z""#;

/// A daily window with these settings, and then an all-time one.
fn daily(settings: &str) -> String {
    format!(r#"windows: [{{key: "day", every: DAY, {settings}}}, {{key: "all"}}]"#)
}

async fn is_final(app: &Client, scope: &str) -> Value {
    app.ask_once_available(&format!("{{ top(scope: {{{scope}}}) {{ isFinal }} }}"), json!({})).await["isFinal"].take()
}

async fn until_final(app: &Client, scope: &str) {
    eventually(async || is_final(app, scope).await, true).await;
}

async fn finalize(app: &Client, scope: &str) -> Value {
    app.mutate(&format!("finalize(scope: {{{scope}}})")).await
}

async fn until_count(app: &TestApp, rows: &str, expected: i64) {
    eventually(async || app.stores.database.count(rows).await, expected).await;
}
