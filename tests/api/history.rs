//! Snapshots give each entry its previous rank, and each user a history.

use crate::harness::*;

const MOVEMENT: &str = "nodes { previousRank user { id } }";

/// Each row reads "id previousRank".
fn movement(page: &Value) -> Vec<String> {
    let rows = column(&page["nodes"], "/user/id").into_iter().zip(column(&page["nodes"], "/previousRank"));
    rows.map(|(id, previous)| format!("{id} {previous}")).collect()
}

async fn moved(app: &Client, arguments: &str) -> Vec<String> {
    movement(&app.query(&format!("top(first: 10 {arguments}) {{ {MOVEMENT} }}")).await)
}

async fn history(app: &Client, user: &str) -> Vec<String> {
    column(&app.query(&format!(r#"rankHistory(userId: "{user}") {{ rank }}"#)).await, "/rank")
}

#[tokio::test]
async fn every_node_and_live_query_follows_each_snapshot() {
    let (app, other) = TestApp::pair().await;
    assert_eq!(app.refused_mutation("takeSnapshot").await, "BAD_USER_INPUT");
    app.configure(
        r#"ties: SHARED, segmentBy: ["region"], windows: [{key: "all", history: {top: 3, keep: 2}}]"#,
    )
    .await;
    app.increment_each(&[("a", 9), ("b", 9), ("c", 5), ("d", 1), ("hidden", 99)]).await;
    app.hide("hidden", true).await;
    assert_eq!(moved(&other, "").await, ["a null", "b null", "c null", "d null"]);
    app.mutate("takeSnapshot").await;
    assert_eq!(moved(&other, "").await, ["a 1", "b 1", "c 3", "d null"]);

    app.increment("c", 10).in_region("east").await;
    let mut live = other.subscribe(r#"rank(userId: "c") { rank previousRank }"#).await;
    live.until(json!({ "rank": 1, "previousRank": 3 })).await;
    assert_eq!(moved(&app, r#"scope: {segment: {attribute: "region", value: "east"}}"#).await, ["c null"]);
    app.mutate("takeSnapshot").await;
    live.until(json!({ "rank": 1, "previousRank": 1 })).await;
    assert_eq!(history(&other, "c").await, ["3", "1"]);

    app.configure("order: LOWEST_FIRST, decimals: 0").await;
    assert_eq!(movement(&app.query(&format!(r#"among(userIds: ["c"]) {{ {MOVEMENT} }}"#)).await), ["c 1"]);
    app.mutate("takeSnapshot").await;
    assert_eq!(history(&app, "a").await, ["2", "2"]);
    let points = app.query(r#"rankHistory(userId: "c", last: 1) { rank score }"#).await;
    assert_eq!(points, json!([{ "rank": 1, "score": 15 }]));
    eventually(async || app.stores.database.count("rankwire_ranks").await, 6).await;
    app.configure(r#"windows: [{key: "all", history: null}]"#).await;
    assert_eq!(moved(&app, "").await, ["d null", "a null", "b null", "c null"]);
    eventually(async || app.stores.database.count("rankwire_ranks").await, 0).await;
}

#[tokio::test]
async fn a_schedule_takes_them_and_a_new_period_starts_without_one() {
    let app = TestApp::with_board_at(
        MONDAY_NOON,
        r#"windows: [{key: "week", every: WEEK, history: {every: DAY}}]"#,
    )
    .await;
    app.increment_each(&[("ann", 2), ("bob", 1)]).await;
    app.travel_to("2026-03-05T00:00:00Z").await;
    eventually(async || moved(&app, "").await, ["ann 1", "bob 2"]).await;
    assert_eq!(
        app.query(r#"rankHistory(userId: "bob") { at }"#).await,
        json!([{ "at": "2026-03-05T00:00:00Z" }])
    );

    app.travel_to("2026-03-09T00:00:00Z").await;
    eventually(async || app.stores.database.count("rankwire_snapshots").await, 2).await;
    app.increment("bob", 1).await;
    app.mutate("finalize(scope: {periodsAgo: 1})").await;
    assert_eq!(moved(&app, "").await, ["bob null"]);
    assert_eq!(moved(&app, "scope: {periodsAgo: 1}").await, ["ann 1", "bob 2"]);
}

#[tokio::test]
async fn history_is_as_private_as_the_ranking_and_goes_with_its_user() {
    let app = TestApp::with_board(r#"segmentBy: ["region"], windows: [{key: "all", history: {}}]"#).await;
    app.increment_each(&[("ann", 2), ("bob", 1)]).await;
    app.mutate("takeSnapshot").await;
    assert_eq!(moved(&app, "").await, ["ann 1", "bob 2"]);
    let limited = app
        .granted(r#"role: READER, boards: ["default"], segments: [{attribute: "region", value: "east"}]"#)
        .await;
    assert_eq!(limited.refused_query(r#"rankHistory(userId: "ann") { rank }"#).await, "FORBIDDEN");
    assert_eq!(limited.refused_mutation("takeSnapshot").await, "FORBIDDEN");
    app.hide("bob", true).await;
    assert_eq!(history(&app, "bob").await, NO_ROWS);

    app.erase("ann").await;
    app.increment("ann", 1).await;
    assert_eq!(moved(&app, "").await, ["ann null"]);
    assert_eq!(history(&app, "ann").await, NO_ROWS);
    app.clear_board("default").await;
    eventually(async || app.stores.database.count("rankwire_snapshots").await, 0).await;
}
