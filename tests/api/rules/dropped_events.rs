//! New rules on a board whose oldest events `keepEvents` has dropped.

use super::assert_refused;
use crate::harness::*;

const DAYS: &str = r#"{key: "all"}, {key: "day", every: DAY, keepPeriods: 2}"#;

/// Ann has written 1 on the 2nd of March, 2 on the 5th and 4 on the 8th, which is today. The first is dropped.
async fn board_with_a_gap(settings: &str, write: fn(&Client, i64) -> Write) -> TestApp {
    let settings = format!(r#"windows: [{DAYS}], keepEvents: "P5D", segmentBy: ["region"], {settings}"#);
    let app = TestApp::with_board_at(MONDAY_NOON, &settings).await;
    for (day, value) in [("02", 1), ("05", 2), ("08", 4)] {
        app.travel_to(&format!("2026-03-{day}T12:00:00Z")).await;
        write(&app, value).in_region("east").await;
    }
    eventually(async || app.event_ids().await.len(), 2).await;
    app
}

async fn sums_with_a_gap() -> TestApp {
    board_with_a_gap("", |app, value| app.increment("ann", value)).await
}

#[tokio::test]
async fn a_window_can_always_be_added_and_says_from_when_it_counts() {
    let app = sums_with_a_gap().await;
    let added = r#"{key: "week", every: WEEK}, {key: "recent", rolling: "P4D"}"#;
    app.configure(&format!("windows: [{DAYS}, {added}], decimals: 1, order: LOWEST_FIRST")).await;

    assert_eq!(app.top().await, ["1 ann 7"]);
    assert_eq!(app.top_in(r#"window: "week""#).await, ["1 ann 6"]);
    assert_eq!(app.top_in(r#"window: "recent""#).await, ["1 ann 6"]);
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 east 7"]);
    app.configure("ties: DENSE").await;
    let counts_from = column(&app.query("board { windows { countsFrom } }").await["windows"], "/countsFrom");
    assert!(counts_from[2].starts_with("2026-03-02T12:00:00"), "{counts_from:?}");
    assert_eq!([&counts_from[0], &counts_from[1], &counts_from[3]], ["null"; 3]);
}

#[tokio::test]
async fn only_whole_periods_come_back() {
    let app = sums_with_a_gap().await;
    app.configure(r#"windows: [{key: "all"}, {key: "day", keepPeriods: 30}]"#).await;

    assert_eq!(app.top_in(r#"window: "day", periodsAgo: 3"#).await, ["1 ann 2"]);
    assert_eq!(app.refused_page(r#"top(scope: {window: "day", periodsAgo: 6})"#).await, "NOT_FOUND");
}

#[tokio::test]
async fn results_are_given_up_only_by_name() {
    let app = sums_with_a_gap().await;
    assert_refused(&app, r#"windows: [{key: "day"}]"#, &["windows", r#""all""#, "dropWindows"]).await;
    assert_refused(&app, r#"windows: [{key: "all", every: YEAR}]"#, &[r#""all""#, "dropWindows"]).await;
    assert_refused(&app, "transfers: STAY", &["transfers", "keepEvents"]).await;
    // The ledger has all that the days hold.
    app.configure(r#"timeZone: "Asia/Tokyo""#).await;
    app.configure(r#"windows: [{key: "all"}]"#).await;
    assert_eq!(app.top().await, ["1 ann 7"]);

    let update = r#"updateBoard(id: "default", settings: {windows: [{key: "all", every: YEAR}]}, dropWindows: ["all"])"#;
    app.mutate(&format!("{update} {{ id }}")).await;
    assert_eq!(app.top().await, ["1 ann 6"]);
    assert_refused(&app, r#"timeZone: "UTC""#, &["timeZone", "dropWindows"]).await;
}

#[tokio::test]
async fn bests_cant_be_picked_again_without_their_events() {
    let app = board_with_a_gap("", |app, value| app.submit_best("ann", value)).await;
    assert_refused(&app, "order: LOWEST_FIRST", &["order", "keepEvents"]).await;

    app.configure(r#"tiebreakers: [{name: "moves", initial: 9}]"#).await;
    assert_eq!(app.entry("ann", "score tiebreaks").await, json!({ "score": 4, "tiebreaks": [9] }));
}

#[tokio::test]
async fn shares_and_trending_scores_are_carried_over() {
    let app = board_with_a_gap("transfers: STAY", |app, value| app.increment("ann", value)).await;
    app.increment("ann", 8).in_region("west").await;
    app.configure("decimals: 0").await;
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 west 8", "2 east 7"]);
    app.configure("transfers: MOVE").await;
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 west 15"]);

    let hot = r#"windows: [{key: "hot", halfLife: "P3D"}], keepEvents: "P1D", decimals: 0"#;
    let app = TestApp::with_board_at(MONDAY_NOON, hot).await;
    app.increment("ann", 5).await;
    app.travel_to("2026-03-05T12:00:00Z").await;
    eventually(async || app.event_ids().await.len(), 0).await;
    app.configure("decimals: 2").await;
    assert_eq!(app.top().await, ["1 ann 2.5"]);
}
