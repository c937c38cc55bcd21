//! A voided write leaves the board as it would be without it.

use crate::harness::*;

async fn refused_void(app: &TestApp, ids: &[&String]) -> String {
    app.refused_mutation(&format!("voidScoreEvents(ids: {ids:?}) {{ id }}")).await
}

#[tokio::test]
async fn a_void_undoes_a_typo_and_is_recorded() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 10), ("mia", 9000), ("mia", 5)]).await;
    let typo = app.event_ids().await.remove(1);
    app.void(&[&typo]).await;

    assert_eq!(app.top().await, ["1 mia 15"]);
    let events = app.events("kind voided voids score").await;
    assert_eq!(column(&events, "/voided"), ["false", "true", "false", "false"]);
    assert_eq!(events[3], json!({ "kind": "VOID", "voided": false, "voids": typo, "score": 15 }));
    let undone = app.events("voidedEvent { id kind value voided }").await;
    assert_eq!(undone[1]["voidedEvent"], Value::Null);
    assert_eq!(
        undone[3]["voidedEvent"],
        json!({ "id": typo, "kind": "INCREMENT", "value": 9000, "voided": true })
    );
}

#[tokio::test]
async fn voiding_a_cheat_restores_the_old_best_with_its_place_and_metadata() {
    let app = TestApp::with_board_at(MONDAY_NOON, "").await;
    app.submit_best("mia", 50).option(r#"metadata: "fair""#).await;
    app.submit_best("zoe", 50).await;
    app.travel_to("2026-03-03T12:00:00Z").await;
    app.submit_best("mia", 9000).option(r#"metadata: "cheat""#).await;
    app.void(&app.event_ids().await[2..]).await;

    assert_eq!(app.top().await, ["1 mia 50", "2 zoe 50"]);
    assert_eq!(
        app.entry("mia", "metadata achievedAt").await,
        json!({ "metadata": "fair", "achievedAt": MONDAY_NOON })
    );
}

#[tokio::test]
async fn a_result_that_a_cheat_overshadowed_comes_to_count() {
    let app = TestApp::start().await;
    for score in [50, 9000, 70] {
        app.submit_best("mia", score).await;
    }
    app.void(&app.event_ids().await[1..2]).await;

    assert_eq!(app.top().await, ["1 mia 70"]);
}

#[tokio::test]
async fn voiding_what_a_later_set_replaced_changes_no_score() {
    let app = TestApp::start().await;
    app.increment("mia", 9000).await;
    app.set("mia", 7).await;
    app.void(&app.event_ids().await[..1]).await;

    assert_eq!(app.top().await, ["1 mia 7"]);
}

#[tokio::test]
async fn voiding_all_of_a_users_writes_takes_them_off_the_board() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 1), ("zoe", 2), ("mia", 3), ("ann", 4)]).await;
    app.void(&app.event_ids().await[..3]).await;

    assert_eq!(app.top().await, ["1 ann 4"]);
}

#[tokio::test]
async fn a_void_does_not_bring_back_a_removed_score() {
    let app = TestApp::start().await;
    app.increment("mia", 10).await;
    app.remove_score("mia").await;
    app.increment_each(&[("mia", 3), ("mia", 4)]).await;
    app.void(&app.event_ids().await[3..]).await;

    assert_eq!(app.top().await, ["1 mia 3"]);
}

#[tokio::test]
async fn a_write_is_undone_once_however_often_it_is_voided() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 10), ("mia", 5)]).await;
    let id = app.event_ids().await.remove(1);
    app.void(&[&id, &id]).await;
    app.void(&[&id]).await;

    assert_eq!(app.top().await, ["1 mia 10"]);
    assert_eq!(column(&app.events("kind").await, "/kind"), ["INCREMENT", "INCREMENT", "VOID"]);
}

#[tokio::test]
async fn a_void_with_one_bad_id_undoes_nothing() {
    let app = TestApp::start().await;
    app.create_board("other", "").await;
    app.increment_each(&[("mia", 10), ("mia", 5)]).await;
    app.increment("mia", 1).on("other").await;
    app.void(&app.event_ids().await[1..]).await;
    let ids = app.event_ids().await;
    let foreign = text(&app.query(r#"scoreEvents(board: "other") { nodes { id } }"#).await["nodes"][0]["id"]);

    assert_eq!(refused_void(&app, &[&ids[0], &foreign]).await, "NOT_FOUND");
    assert_eq!(refused_void(&app, &[&ids[0], &ids[2]]).await, "BAD_USER_INPUT");
    assert_eq!(app.top().await, ["1 mia 10"]);
}

#[tokio::test]
async fn a_void_that_would_overflow_is_refused() {
    let app = TestApp::with_board("decimals: 0").await;
    app.increment_each(&[("mia", i64::MAX), ("mia", -5), ("mia", 5)]).await;

    assert_eq!(refused_void(&app, &[&app.event_ids().await[1]]).await, "OUT_OF_RANGE");
    assert_eq!(app.top().await, [format!("1 mia {}", i64::MAX)]);
}

#[tokio::test]
async fn a_void_reaches_ended_periods_segments_and_totals() {
    let board = r#"windows: [{key: "all"}, {key: "day", every: DAY}], segmentBy: ["region"]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, board).await;
    app.increment("mia", 100).in_region("east").await;
    app.increment("mia", 1).await;
    app.travel_to("2026-03-03T12:00:00Z").await;
    app.increment("mia", 2).in_region("west").await;
    app.void(&app.event_ids().await[..1]).await;

    let totals =
        async |scope| app.rows(&format!(r#"topSegments(attribute: "region", scope: {{{scope}}})"#)).await;
    assert_eq!(app.top_in(r#"window: "day", periodsAgo: 1"#).await, ["1 mia 1"]);
    assert_eq!(totals(r#"window: "day", periodsAgo: 1"#).await, ["1 east 1"]);
    assert_eq!(totals(r#"window: "day""#).await, ["1 west 2"]);
    assert_eq!(totals(r#"window: "all""#).await, ["1 west 3"]);
}

#[tokio::test]
async fn a_void_is_refused_when_events_that_it_needs_were_dropped() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"keepEvents: "P1D""#).await;
    app.submit_best("mia", 50).await;
    app.travel_to("2026-03-05T12:00:00Z").await;
    app.submit_best("mia", 9000).await;
    app.submit_best("zoe", 9000).await;
    eventually(async || app.event_ids().await.len(), 2).await;
    let ids = app.event_ids().await;

    let refusal =
        app.refusal(&format!(r#"mutation {{ voidScoreEvents(ids: ["{}"]) {{ id }} }}"#, ids[0])).await;
    assert!(refusal.message.contains("keepEvents"), "{refusal:?}");
    app.void(&ids[1..]).await;
    assert_eq!(app.top().await, ["1 mia 9000"]);
}

#[tokio::test]
async fn voiding_a_removal_brings_the_score_back_in_every_window() {
    let windows = r#"windows: [{key: "all"}, {key: "day", every: DAY}, {key: "recent", rolling: "P2D"}]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, windows).await;
    app.increment_each(&[("mia", 10), ("zoe", 10)]).await;
    app.remove_score("mia").await;
    app.travel_to("2026-03-03T12:00:00Z").await;
    app.increment("mia", 0).await;
    app.void(&app.event_ids().await[2..3]).await;

    for scope in [r#"window: "all""#, r#"window: "day", periodsAgo: 1"#, r#"window: "recent""#] {
        assert_eq!(app.top_in(scope).await, ["1 mia 10", "2 zoe 10"], "{scope}");
    }
    app.travel_to("2026-03-05T00:00:00Z").await;
    eventually(async || app.top_in(r#"window: "recent""#).await, ["1 mia 0"]).await;
}

#[tokio::test]
async fn a_recent_increment_can_be_voided_after_older_ones_were_dropped() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"keepEvents: "P1D""#).await;
    app.increment("mia", 50).await;
    app.travel_to("2026-03-05T12:00:00Z").await;
    app.increment_each(&[("mia", 9000), ("mia", 1), ("mia", 2)]).await;
    eventually(async || app.event_ids().await.len(), 3).await;
    let ids = app.event_ids().await;

    app.void(&ids[..1]).await;
    assert_eq!(app.top().await, ["1 mia 53"]);
    app.void(&ids[1..2]).await;
    assert_eq!(app.top().await, ["1 mia 52"]);
}

#[tokio::test]
async fn a_trending_increment_can_be_voided_after_older_ones_were_dropped() {
    let settings = r#"keepEvents: "P1D", windows: [{key: "hot", halfLife: "P3D"}]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, settings).await;
    app.increment("mia", 50).await;
    app.travel_to("2026-03-05T12:00:00Z").await;
    app.increment_each(&[("mia", 9000), ("mia", 1)]).await;
    eventually(async || app.event_ids().await.len(), 2).await;
    let ids = app.event_ids().await;

    app.void(&ids[..1]).await;
    assert_eq!(app.top().await, ["1 mia 26"]);
    app.void(&ids[1..]).await;
    assert_eq!(app.top().await, ["1 mia 25"]);
}

#[tokio::test]
async fn a_removal_can_be_voided_unless_events_of_its_own_entries_were_dropped() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"keepEvents: "P1D""#).await;
    app.save_user("mia", r#"name: "mia""#).await;
    app.increment("zoe", 50).await;
    app.travel_to("2026-03-05T12:00:00Z").await;
    app.increment("mia", 5).await;
    app.remove_score("mia").await;
    app.remove_score("zoe").await;
    eventually(async || app.event_ids().await.len(), 3).await;
    let ids = app.event_ids().await;

    app.void(&ids[1..2]).await;
    assert_eq!(refused_void(&app, &[&ids[2]]).await, "BAD_USER_INPUT");
    assert_eq!(app.top().await, ["1 mia 5"]);
}
