//! A merge gives one user's writes to another, as if that one had made them.

mod players;
mod results;
mod twins;

use crate::harness::*;

const TUESDAY: &str = "2026-03-03T12:00:00Z";

#[tokio::test]
async fn writes_keep_their_periods_on_every_board_and_nothing_is_left_of_their_first_user() {
    let settings = r#"windows: [{key: "all"}, {key: "month", every: MONTH}]"#;
    let app = TestApp::with_board_at("2026-12-15T12:00:00Z", settings).await;
    app.create_board("best", "").await;
    app.increment("old", 40).await;
    app.submit_best("old", 9).on("best").await;
    app.travel_to("2027-01-15T12:00:00Z").await;
    app.submit_best("rival", 9).on("best").await;
    app.increment("new", 10).await;
    let (mut live, mut feed) =
        (app.watch("top").await, app.subscribe("scoreEvents { value user { id } }").await);

    app.merge("old", "new").await;

    assert_eq!(app.top_in(r#"window: "month", periodsAgo: 1"#).await, ["1 new 40"]);
    assert_eq!(app.top_in(r#"window: "month""#).await, ["1 new 10"]);
    assert_eq!(app.rows(r#"top(board: "best")"#).await, ["1 new 9", "2 rival 9"]);
    live.until_rows(["1 new 50"]).await;
    assert_eq!(feed.next().await, json!({ "value": 40, "user": { "id": "new" } }));
    for rows in ["users WHERE id", "entries WHERE user_id", "events WHERE user_id"] {
        assert_eq!(app.stores.database.count(&format!("rankwire_{rows} = 'old'")).await, 0, "{rows}");
    }
    assert_eq!(app.refused_mutation(r#"mergeUsers(from: "old", into: "new") { id }"#).await, "NOT_FOUND");
    assert_eq!(
        app.refused_mutation(r#"mergeUsers(from: "new", into: "new") { id }"#).await,
        "BAD_USER_INPUT"
    );
}

#[tokio::test]
async fn points_stay_with_their_segment_and_a_ref_stays_the_name_of_its_write() {
    let app = TestApp::with_board(r#"segmentBy: ["region"], transfers: STAY"#).await;
    app.increment("old", 40).in_region("east").named("deal").await;
    app.increment("new", 10).in_region("west").await;

    app.merge("old", "new").await;

    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 east 40", "2 west 10"]);
    app.increment("new", 45).named("deal").await;
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 east 45", "2 west 10"]);
}

#[tokio::test]
async fn results_whose_events_were_dropped_are_added_whole() {
    let settings = r#"keepEvents: "P2D", windows: [{key: "all"}, {key: "day", every: DAY}]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, settings).await;
    app.create_board("best", settings).await;
    app.increment("old", 1).named("deal").await;
    app.increment("new", 2).await;
    app.submit_best("old", 9).on("best").await;
    app.travel_to("2026-03-06T12:00:00Z").await;
    app.increment_each(&[("old", 4), ("new", 8)]).await;
    app.submit_best("new", 5).on("best").await;
    app.submit_best("old", 7).on("best").await;
    eventually(async || app.stores.database.count("rankwire_events").await, 4).await;

    app.merge("old", "new").await;

    assert_eq!(app.top().await, ["1 new 15"]);
    assert_eq!(app.top_in(r#"window: "day""#).await, ["1 new 12"]);
    assert_eq!(app.top_in(r#"window: "day", periodsAgo: 4"#).await, ["1 new 3"]);
    assert_eq!(app.rows(r#"top(board: "best")"#).await, ["1 new 9"]);
    assert_eq!(app.rows(r#"top(board: "best", scope: {window: "day"})"#).await, ["1 new 7"]);
    app.increment("new", 1).named("deal").await;
    app.configure("decimals: 1").await;
    assert_eq!(app.top().await, ["1 new 15"]);
}

#[tokio::test]
async fn a_long_merge_survives_a_crash_and_a_rebuild_and_counts_each_write_once() {
    let app = TestApp::start().await;
    app.increment_each(&[("old", 0), ("new", 1)]).await;
    for _ in 0..6 {
        app.apply(&vec![json!({ "userId": "old", "value": 1 }); 1000]).await;
    }
    let client = Client::clone(&app);
    let merging = tokio::spawn(async move { client.merge("old", "new").await });
    eventually(async || app.stores.database.count("rankwire_events WHERE user_id = 'new'").await > 1, true)
        .await;
    merging.abort();

    let app = app.crash().start().await;
    app.increment("new", 1).await;
    app.configure(r#"windows: [{key: "all"}, {key: "year", every: YEAR}]"#).await;

    eventually(async || app.stores.database.count("rankwire_users").await, 1).await;
    eventually(async || app.query("board { rebuild { error } }").await, json!({ "rebuild": null })).await;
    assert_eq!(app.top().await, ["1 new 6002"]);
    assert_eq!(app.top_in(r#"window: "year""#).await, ["1 new 6002"]);
}

#[tokio::test]
async fn merges_that_race_in_a_chain_or_a_circle_lose_no_write() {
    let (app, other) = TestApp::pair().await;
    app.increment_each(&[("a", 1), ("b", 2), ("c", 4)]).await;

    let merges = [("a", "b"), ("b", "c"), ("c", "a")]
        .map(|(from, into)| format!(r#"mutation {{ mergeUsers(from: "{from}", into: "{into}") {{ id }} }}"#));
    let racing = merges
        .iter()
        .zip([&app, &other, &app])
        .map(|(merge, node)| node.ask_once_available(merge, json!({})));
    futures_util::future::join_all(racing).await;

    let scores = column(&app.query("top { nodes { score } }").await["nodes"], "/score");
    assert_eq!(scores.iter().map(|score| score.parse::<i64>().unwrap()).sum::<i64>(), 7);
}

#[tokio::test]
async fn among_mixed_operators_only_the_write_that_overflows_is_left_out() {
    let app = TestApp::with_board_at(TUESDAY, "decimals: 0").await;
    let at = |minute: u32| format!("2026-03-03T11:{minute:02}:00Z");
    app.set("new", 1).at(&at(1)).await;
    app.set("old", 2).at(&at(2)).await;
    app.increment("new", 4).at(&at(3)).await;
    app.increment("old", 8).at(&at(4)).await;
    app.increment("old", format!("\"{}\"", i64::MAX - 10)).at(&at(5)).await;
    app.increment("new", 16).at(&at(6)).await;

    app.merge("old", "new").await;

    assert_eq!(app.top().await, ["1 new 30"]);
    assert_eq!(app.stores.database.count("rankwire_events WHERE user_id = 'new'").await, 5);
}
