//! Clocks that disagree, expiry that counts twice, and numbers that outgrow their type.

use crate::harness::*;
use crate::rolling::{DAY_ONE, LAST_WEEK};

#[tokio::test]
async fn time_never_goes_back_when_a_slower_clock_writes() {
    let stores = Stores::shared().await;
    let ahead = stores.clone().at("2026-03-03T00:00:01Z").start().await;
    let behind = stores.at("2026-03-02T23:59:58Z").start().await;
    ahead.configure(r#"windows: [{key: "day", every: DAY}]"#).await;
    ahead.increment("mia", 1).await;
    behind.increment("mia", 2).await;

    for node in [&ahead, &behind] {
        assert_eq!(node.top().await, ["1 mia 3"]);
        assert_eq!(node.top_in("periodsAgo: 1").await, NO_ROWS);
    }
    assert!(column(&behind.events("recordedAt").await, "/recordedAt").is_sorted());
}

#[tokio::test]
async fn expiry_skips_what_was_removed_voided_or_erased() {
    let app = TestApp::with_board_at(DAY_ONE, LAST_WEEK).await;
    app.increment_each(&[("voided", 10), ("removed", 10), ("erased", 10), ("marker", 10)]).await;
    app.travel_to("2026-03-05T00:00:00Z").await;
    app.void(&app.event_ids().await[..1]).await;
    app.remove_score("removed").await;
    app.erase("erased").await;
    app.increment_each(&[("voided", 3), ("removed", 3), ("erased", 3)]).await;
    app.travel_to("2026-03-09T00:00:00Z").await;

    eventually(async || app.top().await, ["1 voided 3", "2 removed 3", "3 erased 3"]).await;
}

#[tokio::test]
async fn voiding_an_increment_that_has_expired_takes_nothing_more() {
    let app = TestApp::with_board_at(DAY_ONE, LAST_WEEK).await;
    app.increment("mia", 10).await;
    app.travel_to("2026-03-09T00:00:00Z").await;
    app.increment("mia", 3).await;
    eventually(async || app.top().await, ["1 mia 3"]).await;
    app.void(&app.event_ids().await[..1]).await;

    assert_eq!(app.top().await, ["1 mia 3"]);
    assert_eq!(app.top_in(r#"window: "all""#).await, ["1 mia 3"]);
}

#[tokio::test]
async fn two_nodes_expire_an_increment_once() {
    let stores = Stores::shared().await.at(DAY_ONE);
    let (left, right) = (stores.start().await, stores.start().await);
    left.configure(LAST_WEEK).await;
    left.increment("mia", 10).await;
    right.travel_to("2026-03-03T00:00:00Z").await;
    right.increment("mia", 5).await;
    left.travel_to("2026-03-05T00:00:00Z").await;
    left.increment("mia", 3).await;

    for (time, row) in [("2026-03-09T00:00:00Z", "1 mia 8"), ("2026-03-11T00:00:00Z", "1 mia 3")] {
        stores.set_clock(time);
        eventually(async || [left.top().await, right.top().await].concat(), [row, row]).await;
    }
}

#[tokio::test]
async fn an_expiry_that_overflows_does_not_hold_up_the_window() {
    let app = TestApp::with_board_at(DAY_ONE, &format!("decimals: 0, {LAST_WEEK}")).await;
    app.increment_each(&[("mia", -5), ("zoe", 1)]).await;
    app.travel_to("2026-03-05T00:00:00Z").await;
    app.increment_each(&[("mia", i64::MAX), ("mia", 5)]).await;

    app.travel_to("2026-03-09T00:00:00Z").await;
    eventually(async || app.top_ids().await, ["mia"]).await;
    app.increment("mia", -7).await;
    app.travel_to("2026-03-13T00:00:00Z").await;
    eventually(async || app.top().await, ["1 mia -7"]).await;
}

#[tokio::test]
async fn a_one_hour_half_life_is_still_right_after_years() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"windows: [{key: "hot", halfLife: "PT1H"}]"#).await;
    app.increment_each(&[("old", 1_000_000), ("a", 1_000_000)]).await;
    app.travel_to("2046-03-02T12:20:00Z").await;
    app.increment("a", 100).await;
    app.travel_to("2046-03-02T13:20:00Z").await;
    app.increment("b", 50.001).await;

    assert_eq!(app.top().await, ["1 b 50.001", "2 a 50"]);
}

#[tokio::test]
async fn a_total_may_exceed_64_bits() {
    let app = TestApp::with_board(r#"decimals: 0, segmentBy: ["region"]"#).await;
    for (user, score, region) in [
        ("a", i64::MAX, "east"),
        ("b", i64::MAX, "east"),
        ("c", i64::MAX, "west"),
        ("d", i64::MIN, "north"),
        ("e", i64::MIN, "north"),
    ] {
        app.set(user, score).in_region(region).await;
    }

    let totals =
        ["1 east 18446744073709551614", "2 west 9223372036854775807", "3 north -18446744073709551616"];
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, totals);
}
