//! Rolling windows: the sum of recent increments.

use crate::harness::*;

pub const LAST_WEEK: &str = r#"windows: [{key: "recent", rolling: "P7D"}, {key: "all"}]"#;
pub const DAY_ONE: &str = "2026-03-01T00:00:00Z";

#[tokio::test]
async fn an_increment_leaves_when_its_time_is_up() {
    let app = TestApp::with_board_at(DAY_ONE, LAST_WEEK).await;
    app.increment("mia", 5).await;
    app.travel_to("2026-03-05T00:00:00Z").await;
    app.increment("mia", 3).await;
    let mut top = app.watch("top").await;

    app.travel_to("2026-03-07T23:59:59Z").await;
    assert_eq!(app.top().await, ["1 mia 8"]);
    assert_eq!(top.next_rows().await, ["1 mia 8"]);
    app.stores.set_clock("2026-03-08T00:00:01Z");
    assert_eq!(top.next_rows().await, ["1 mia 3"]);
    app.stores.set_clock("2026-03-12T00:00:01Z");
    assert_eq!(top.next_rows().await, NO_ROWS);
    assert_eq!(app.top_in(r#"window: "all""#).await, ["1 mia 8"]);
}

#[tokio::test]
async fn an_increment_leaves_on_the_real_clock_too() {
    let app = TestApp::with_board(r#"windows: [{key: "recent", rolling: "PT1S"}]"#).await;
    assert_eq!(app.increment("mia", 5).await["score"], 5);

    eventually(async || app.top().await, NO_ROWS).await;
}

#[tokio::test]
async fn increments_leave_after_downtime() {
    let app = TestApp::with_board_at(DAY_ONE, LAST_WEEK).await;
    app.fill(1500, |n| n).await;
    app.travel_to("2026-03-05T00:00:00Z").await;
    app.increment("u1", 3).await;
    let stores = app.stop();
    stores.set_clock("2026-03-10T00:00:00Z");
    let app = stores.start().await;

    eventually(async || app.top().await, ["1 u1 3"]).await;
}

#[tokio::test]
async fn a_late_increment_leaves_by_its_own_time_or_never_counts() {
    let app = TestApp::with_board_at("2026-03-10T00:00:00Z", LAST_WEEK).await;
    app.increment("mia", 1).await;
    app.increment("mia", 10).at("2026-03-04T00:00:00Z").await;
    let too_late = app.increment("mia", 100).at("2026-03-02T00:00:00Z").await;
    assert_eq!(column(&too_late["windows"], "/window"), ["all"]);
    assert_eq!(app.top().await, ["1 mia 11"]);

    app.travel_to("2026-03-11T00:00:01Z").await;
    eventually(async || app.top().await, ["1 mia 1"]).await;
}

#[tokio::test]
async fn an_entry_stays_on_zero_while_it_has_increments() {
    let app = TestApp::with_board_at(DAY_ONE, LAST_WEEK).await;
    app.increment("mia", 5).await;
    app.travel_to("2026-03-05T00:00:00Z").await;
    app.increment("mia", -5).await;
    assert_eq!(app.top().await, ["1 mia 0"]);

    app.travel_to("2026-03-09T00:00:00Z").await;
    eventually(async || app.top().await, ["1 mia -5"]).await;
}

#[tokio::test]
async fn expiry_takes_tiebreaks_and_totals_along_and_keeps_the_place_among_ties() {
    let settings = format!(r#"{LAST_WEEK}, tiebreakers: [{{name: "goals"}}], segmentBy: ["region"]"#);
    let app = TestApp::with_board_at(DAY_ONE, &settings).await;
    app.increment("mia", 5).tiebreaks(&[4]).in_region("east").await;
    app.travel_to("2026-03-05T00:00:00Z").await;
    app.increment("mia", 3).tiebreaks(&[1]).in_region("west").await;
    app.increment("zoe", 3).tiebreaks(&[1]).in_region("west").await;
    app.travel_to("2026-03-09T00:00:00Z").await;

    eventually(async || app.top().await, ["1 mia 3", "2 zoe 3"]).await;
    assert_eq!(app.entry("mia", "tiebreaks").await["tiebreaks"], json!([1]));
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 west 6"]);
}

#[tokio::test]
async fn a_rolling_board_takes_increments_only_and_has_no_periods() {
    let app = TestApp::with_board(LAST_WEEK).await;

    assert_eq!(app.set("mia", 1).refused().await, "BAD_USER_INPUT");
    assert_eq!(app.submit_best("mia", 1).refused().await, "BAD_USER_INPUT");
    assert_eq!(app.refused_page("top(scope: {periodsAgo: 1})").await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn the_ledger_outlasts_the_window_that_needs_it() {
    let app = TestApp::with_board_at(DAY_ONE, &format!(r#"{LAST_WEEK}, keepEvents: "P7D""#)).await;
    app.increment("mia", 5).await;
    let stores = app.stop();
    stores.set_clock("2026-06-01T00:00:00Z");
    let app = stores.start().await;

    eventually(async || app.event_ids().await, NO_ROWS).await;
    eventually(async || app.top().await, NO_ROWS).await;
}
