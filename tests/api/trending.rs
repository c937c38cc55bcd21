//! Trending windows: each increment's weight halves in the half-life.

use crate::harness::*;

const DAY_ZERO: &str = "2026-01-01T00:00:00Z";
const DAY_THIRTY: &str = "2026-01-31T00:00:00Z";
const MONTHLY_DECAY: &str = r#"windows: [{key: "hot", halfLife: "P30D"}, {key: "all"}]"#;

#[tokio::test]
async fn a_fresh_increment_outweighs_a_larger_old_one() {
    let app = TestApp::with_board_at(DAY_ZERO, MONTHLY_DECAY).await;
    app.increment("a", 100).await;
    assert_eq!(app.top().await, ["1 a 100"]);
    app.travel_to(DAY_THIRTY).await;
    app.increment("b", 60).await;

    assert_eq!(app.top().await, ["1 b 60", "2 a 50"]);
    assert_eq!(app.top_in(r#"window: "all""#).await, ["1 a 100", "2 b 60"]);
    let update = app.increment("a", 20).await;
    assert_eq!([&update["previousScore"], &update["score"], &update["rank"]], [50, 70, 1]);
}

#[tokio::test]
async fn ranges_and_ranks_of_scores_use_scores_as_of_now() {
    let app = TestApp::with_board_at(DAY_THIRTY, MONTHLY_DECAY).await;
    app.increment("a", 100).at(DAY_ZERO).await;
    app.increment("b", 60).await;

    assert_eq!(app.rows("scoreRange(min: 50, max: 50)").await, ["2 a 50"]);
    assert_eq!(app.rows("scoreRange(min: 50.001)").await, ["1 b 60"]);
    assert_eq!(app.page("scoreRange(min: -5)").await.total, 2);
    assert_eq!(app.page("scoreRange(max: -5)").await.total, 0);
    assert_eq!(app.query("rankOfScore(score: 55)").await, 2);
    assert_eq!(app.query("rankOfScore(score: 0)").await, 3);
}

#[tokio::test]
async fn scores_are_rounded_to_the_boards_decimals_and_drop_out_at_zero() {
    let app = TestApp::with_board_at(DAY_ZERO, &format!("decimals: 1, {MONTHLY_DECAY}")).await;
    app.increment_each(&[("a", 100), ("b", 1)]).await;
    app.travel_to("2026-01-16T00:00:00Z").await;
    assert_eq!(app.top().await, ["1 a 70.7", "2 b 0.7"]);

    app.travel_to("2026-06-30T00:00:00Z").await;
    let page = app.page("top").await;
    assert_eq!(page.rows, ["1 a 1.6"]);
    assert_eq!((page.total, page.has_next), (1, false));
    assert_eq!(app.entry("b", "rank").await, Value::Null);
    for read in
        ["top(last: 2)", r#"around(userId: "a")"#, r#"among(userIds: ["a", "b"])"#, "scoreRange(max: 5)"]
    {
        assert_eq!(app.rows(read).await, ["1 a 1.6"], "{read}");
    }
    assert_eq!(app.rows(r#"around(userId: "b")"#).await, NO_ROWS);
}

#[tokio::test]
async fn equal_increments_at_one_instant_tie() {
    let app = TestApp::with_board_at("2026-01-07T03:04:05Z", &format!("ties: SHARED, {MONTHLY_DECAY}")).await;
    app.increment_each(&[("m", 3), ("z", 3), ("a", 1), ("m", 0)]).await;

    assert_eq!(app.top().await, ["1 m 3", "1 z 3", "3 a 1"]);
}

#[tokio::test]
async fn decay_alone_reaches_a_subscriber() {
    let app = TestApp::with_board_at(DAY_ZERO, MONTHLY_DECAY).await;
    app.increment("a", 100).await;
    let mut top = app.watch("top").await;
    assert_eq!(top.next_rows().await, ["1 a 100"]);

    app.stores.set_clock(DAY_THIRTY);
    assert_eq!(top.next_rows().await, ["1 a 50"]);
}

#[tokio::test]
async fn voiding_a_huge_increment_leaves_the_small_ones_exact() {
    let app = TestApp::with_board_at(DAY_ZERO, MONTHLY_DECAY).await;
    app.increment_each(&[("a", 1), ("a", 9_000_000_000_000_000)]).await;
    app.travel_to(DAY_THIRTY).await;
    app.void(&app.event_ids().await[1..]).await;

    assert_eq!(app.top().await, ["1 a 0.5"]);
}

#[tokio::test]
async fn a_trending_window_has_segments_but_no_totals() {
    let app = TestApp::with_board_at(DAY_THIRTY, &format!(r#"segmentBy: ["region"], {MONTHLY_DECAY}"#)).await;
    app.increment("a", 100).in_region("east").at(DAY_ZERO).await;
    app.increment("b", 60).in_region("east").await;
    app.move_to("a", "west").await;

    assert_eq!(app.top_in(r#"segment: {attribute: "region", value: "west"}"#).await, ["1 a 50"]);
    assert_eq!(app.refused_page(r#"topSegments(attribute: "region")"#).await, "BAD_USER_INPUT");
    assert_eq!(app.page(r#"topSegments(attribute: "region", scope: {window: "all"})"#).await.total, 2);
}

#[tokio::test]
async fn a_trending_board_takes_only_increments_of_zero_or_more() {
    let app = TestApp::with_board(MONTHLY_DECAY).await;

    for write in [app.set("a", 1), app.submit_best("a", 1), app.increment("a", -1)] {
        assert_eq!(write.refused().await, "BAD_USER_INPUT");
    }
    app.increment("a", 0).await;
    assert_eq!(app.top().await, NO_ROWS);
}
