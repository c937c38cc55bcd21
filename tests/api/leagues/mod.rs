//! Leagues: groups fill exactly, and a place in one decides the next tier.

mod rules;
mod simulation;

use crate::harness::*;

const SEASONS: &str = r#"windows: [{key: "all"}, {key: "season", manual: true}]"#;

async fn standing(app: &Client, user: &str) -> Value {
    app.query(&format!(r#"league(userId: "{user}") {{ tier group previousTier }}"#)).await
}

fn group_field(user: &str, scope: &str) -> String {
    format!(
        r#"top(first: 99, scope: {{groupOf: "{user}" {scope}}}) {{ tier nodes {{ rank score zone prize user {{ id }} }} }}"#
    )
}

/// Each row reads "rank id score zone prize", without what is null.
fn group_rows(page: &Value) -> Vec<String> {
    let row = |node: &Value| {
        let cells = [&node["rank"], &node["user"]["id"], &node["score"], &node["zone"], &node["prize"]];
        Vec::from_iter(cells.into_iter().filter(|cell| !cell.is_null()).map(text)).join(" ")
    };
    page["nodes"].as_array().unwrap().iter().map(row).collect()
}

async fn group(app: &Client, user: &str, scope: &str) -> Vec<String> {
    group_rows(&app.query(&group_field(user, scope)).await)
}

async fn end_season(app: &Client) {
    app.mutate("endPeriod { endsAt }").await;
}

async fn finalize_last(app: &Client) {
    app.mutate(r#"finalize(scope: {window: "season", periodsAgo: 1})"#).await;
}
