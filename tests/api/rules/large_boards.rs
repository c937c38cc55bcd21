//! A large board is rebuilt in the background, under the old rules until one instant.

use super::{LARGE, rebuilt, update};
use crate::harness::*;

async fn large_board(stores: &Stores) -> TestApp {
    let app = stores.start().await;
    app.fill(LARGE, |n| n).await;
    app
}

/// Keeps the rebuild from starting, as if a node that has died held its job.
async fn begin_stalled(app: &TestApp, settings: &str) {
    let (client, document) = ((*app).clone(), update(settings));
    let has_title = async || app.query("board { title }").await["title"] == "Stalled";
    let stall =
        "UPDATE rankwire_jobs SET lease = 1, leased_until = 9000000000000000 WHERE id LIKE 'rebuild%'";
    tokio::spawn(async move {
        client.ask(&document.replace("settings: {", r#"settings: {title: "Stalled", "#)).await
    });
    eventually(has_title, true).await;
    app.stores.database.execute(stall).await;
}

async fn resume(app: &TestApp) {
    app.stores.database.execute("UPDATE rankwire_jobs SET leased_until = 0").await;
}

#[tokio::test]
async fn readers_on_every_node_see_the_old_rules_and_then_the_new() {
    let stores = Stores::shared().await;
    let (app, other) = (large_board(&stores).await, stores.start().await);
    let mut board = other.subscribe("board { order rebuild { error } }").await;
    begin_stalled(&app, "order: LOWEST_FIRST").await;
    board.until(json!({ "order": "HIGHEST_FIRST", "rebuild": { "error": null } })).await;
    resume(&app).await;

    // Each round lowers the lowest score, through one node, and reads it through the other.
    let (mut rounds_after, mut lowest) = (0, 0);
    while rounds_after < 5 {
        lowest -= 1;
        app.set("u1", lowest).await;
        let entry = other.entry("u1", "rank score").await;
        assert_eq!(entry["score"], lowest);
        rounds_after += i64::from(entry["rank"] == 1);
        assert_eq!(entry["rank"], if rounds_after > 0 { 1 } else { LARGE });
    }
    board.until(json!({ "order": "LOWEST_FIRST", "rebuild": null })).await;
    assert_eq!(other.page("top").await.total, LARGE as u64);
}

#[tokio::test]
async fn it_goes_on_after_the_death_of_its_node() {
    let app = large_board(&Stores::new().await).await;
    let client = (*app).clone();
    let updating = tokio::spawn(async move { client.ask(&update("order: LOWEST_FIRST")).await });
    let progress = async || app.query("board { rebuild { progress } }").await["rebuild"]["progress"].as_f64();
    eventually(async || progress().await > Some(0.0), true).await;
    updating.abort();

    let app = app.crash().start().await;
    assert_eq!(rebuilt(&app).await, Value::Null);
    let page = app.page_once_available("top(first: 1)").await;
    assert_eq!((page.rows, page.total), (vec!["1 u1 1".to_owned()], LARGE as u64));
}

#[tokio::test]
async fn a_write_that_breaks_the_new_rules_is_kept_and_ends_the_rebuild() {
    let app = large_board(&Stores::new().await).await;
    begin_stalled(&app, "decimals: 0, visibility: PUBLIC").await;
    let event = text(&app.increment("u1", "0.5").await["eventId"]);

    let error = text(&rebuilt(&app).await);
    assert!(error.starts_with("decimals") && error.contains(&event), "{error}");
    assert_eq!(rebuilt(&app.with_token(None)).await, "The new rules could not be applied.");
    assert_eq!(app.entry("u1", "score").await["score"], 1.5);
    eventually(async || app.stores.database.count("rankwire_entries").await, LARGE).await;

    // The same event stops the next try, until it is voided.
    app.configure("decimals: 0").await;
    assert_eq!(rebuilt(&app).await, error);
    app.void(&[event]).await;
    app.configure("decimals: 0").await;
    assert_eq!(rebuilt(&app).await, Value::Null);
    assert_eq!(app.query("board { decimals }").await["decimals"], 0);
}

#[tokio::test]
async fn only_rules_replace_rules_that_are_under_way() {
    let app = large_board(&Stores::new().await).await;
    let state = async || app.query("board { decimals ties rebuild { error } }").await;
    begin_stalled(&app, "decimals: 0").await;

    app.configure(r#"title: "Renamed""#).await;
    assert_eq!(state().await, json!({ "decimals": 3, "ties": "EARLIEST", "rebuild": { "error": null } }));
    // This needs no replay.
    app.configure("ties: SHARED").await;
    assert_eq!(state().await, json!({ "decimals": 3, "ties": "SHARED", "rebuild": null }));

    begin_stalled(&app, "decimals: 1").await;
    app.clear_board("default").await;
    assert_eq!(state().await, json!({ "decimals": 1, "ties": "SHARED", "rebuild": null }));
    eventually(async || app.stores.database.count("rankwire_entries").await, 0).await;
}

#[tokio::test]
async fn a_user_who_is_erased_meanwhile_is_in_neither_incarnation() {
    let app = large_board(&Stores::new().await).await;
    begin_stalled(&app, r#"windows: [{key: "all"}, {key: "day", rolling: "P1D"}]"#).await;
    app.increment("u7", 1).await;
    app.erase("u7").await;
    resume(&app).await;

    assert_eq!(rebuilt(&app).await, Value::Null);
    for table in ["entries", "expiries"] {
        assert_eq!(app.stores.database.count(&format!("rankwire_{table} WHERE user_id = 'u7'")).await, 0);
    }
    assert_eq!(app.page_once_available(r#"top(scope: {window: "day"})"#).await.total, LARGE as u64 - 1);
}
