//! Under `transfers: STAY`, points stay in the segment where they were earned.

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::harness::*;

const STAY: &str = r#"segmentBy: ["region"], transfers: STAY"#;
const TOTALS: &str = r#"topSegments(attribute: "region")"#;

fn region(value: &str) -> String {
    format!(r#"segment: {{attribute: "region", value: "{value}"}}"#)
}

fn naming(value: &str) -> String {
    format!(r#"segments: [{{attribute: "region", value: "{value}"}}]"#)
}

#[tokio::test]
async fn a_user_is_ranked_in_each_segment_with_what_they_earned_there() {
    let app = TestApp::with_board(STAY).await;
    app.increment("ann", 25).in_region("A").await;
    let mut live = app.watch(TOTALS).await;
    app.move_to("ann", "B").await;
    app.increment("ann", 10).await;

    assert_eq!(app.top().await, ["1 ann 35"]);
    assert_eq!(app.top_in(&region("A")).await, ["1 ann 25"]);
    assert_eq!(app.top_in(&region("B")).await, ["1 ann 10"]);
    live.until_rows(["1 A 25", "2 B 10"]).await;
    assert_eq!(column(&app.entry("ann", "segments { value }").await["segments"], "/value"), ["A", "B"]);
    assert_eq!(app.query(r#"scoresOf(userId: "ann") { score }"#).await, json!([{ "score": 35 }]));
}

#[tokio::test]
async fn a_correction_stays_in_the_segment_of_its_time() {
    let app = TestApp::with_board_at("2025-12-10T00:00:00Z", STAY).await;
    app.increment("ann", 4000).in_region("east").named("D1").await;
    app.travel_to("2026-01-05T00:00:00Z").await;
    app.move_to("ann", "west").await;

    app.increment("ann", 3900).named("D1").await;
    assert_eq!(app.rows(TOTALS).await, ["1 east 3900"]);
    let again = app.increment("ann", 3900).named("D1").at("2025-12-10T00:00:00Z").in_region("east").await;
    assert_eq!((again["changed"].as_bool(), app.event_ids().await.len()), (Some(false), 3));
    assert_eq!(app.save_user("ann", "").await["attributes"][0]["value"], "west");
    app.increment("ann", 3900).named("D1").option(&naming("north")).await;
    assert_eq!(app.rows(TOTALS).await, ["1 north 3900"]);
}

#[tokio::test]
async fn deals_of_one_batch_stay_where_they_were_when_it_is_sent_again() {
    let app = TestApp::with_board(STAY).await;
    let deal = |name, value, team: Option<&str>| {
        let attributes = Vec::from_iter(team.map(|team| json!({ "name": "region", "value": team })));
        json!({ "userId": "kit", "value": value, "options": { "ref": name, "user": { "name": "Kit", "attributes": attributes } } })
    };
    for (edited, red) in [(2, "2 red 3"), (2, "2 red 3"), (4, "2 red 5"), (2, "2 red 3")] {
        app.apply(&[deal("a", 1, Some("red")), deal("b", edited, None), deal("c", 8, Some("blue"))]).await;
        assert_eq!(app.rows(TOTALS).await, ["1 blue 8", red]);
    }
    assert_eq!(app.event_ids().await.len(), 7);
}

#[tokio::test]
async fn dated_writes_give_the_same_segments_in_any_order() {
    let settings =
        format!(r#"{STAY}, windows: [{{key: "quarter", every: QUARTER}}, {{key: "month", every: MONTH}}]"#);
    let mut deals = [
        ("01-10", "east", 1),
        ("01-20", "west", 2),
        ("02-03", "west", 4),
        ("02-09", "east", 8),
        ("03-01", "north", 16),
    ];
    for seed in seeds(0..4) {
        deals.shuffle(&mut StdRng::seed_from_u64(seed));
        let app = TestApp::with_board_at(MONDAY_NOON, &settings).await;
        for (day, home, amount) in deals {
            app.increment("ann", amount).at(&format!("2026-{day}T00:00:00Z")).in_region(home).await;
        }
        app.increment("ann", 32).await;

        assert_eq!(app.rows(TOTALS).await, ["1 north 48", "2 east 9", "3 west 6"], "{deals:?}");
        let february = r#"topSegments(attribute: "region", scope: {window: "month", periodsAgo: 1})"#;
        assert_eq!(app.rows(february).await, ["1 east 8", "2 west 4"], "{deals:?}");
    }
}

#[tokio::test]
async fn an_increment_leaves_its_share_of_a_rolling_window() {
    let app =
        TestApp::with_board_at(MONDAY_NOON, &format!(r#"{STAY}, windows: [{{key: "day", rolling: "P1D"}}]"#))
            .await;
    app.increment("ann", 1).in_region("A").await;
    app.travel_to("2026-03-03T00:00:00Z").await;
    app.increment("ann", 2).in_region("B").await;
    app.travel_to("2026-03-03T13:00:00Z").await;

    eventually(async || app.rows(TOTALS).await, ["1 B 2"]).await;
    assert_eq!(app.top_in(&region("A")).await, NO_ROWS);
    assert_eq!(
        app.entry("ann", "score segments { value }").await,
        json!({ "score": 2, "segments": [{ "value": "B" }] })
    );
}

#[tokio::test]
async fn a_change_to_a_user_reaches_all_of_their_many_shares() {
    let app =
        TestApp::with_board_at(MONDAY_NOON, &format!(r#"{STAY}, windows: [{{key: "day", every: DAY}}]"#))
            .await;
    for at in ["2026-03-01T12:00:00Z", MONDAY_NOON] {
        let segments = |n| json!([{ "attribute": "region", "value": format!("r{n}") }]);
        let options = |n| json!({ "at": at, "segments": segments(n), "user": { "defaultName": "Ann" } });
        app.apply(&Vec::from_iter(
            (0..250).map(|n| json!({ "userId": "ann", "value": 1, "options": options(n) })),
        ))
        .await;
    }
    let segments = async |ago| {
        app.page(&format!(r#"topSegments(attribute: "region", scope: {{periodsAgo: {ago}}})"#)).await.total
    };
    assert_eq!(app.entry("ann", "segments { value }").await["segments"].as_array().unwrap().len(), 64);
    for n in 0..40 {
        app.top_in(&region(&format!("r{n}"))).await;
    }

    for (hidden, count) in [(true, 0), (false, 250)] {
        app.hide("ann", hidden).await;
        assert_eq!([segments(0).await, segments(1).await], [count; 2]);
    }
    // The harness compares the loaded rankings with SQL.
    app.save_user("ann", r#"name: "Anne""#).await;
}

#[tokio::test]
async fn what_stay_cant_do_is_refused_in_words() {
    let app =
        TestApp::with_board(&format!("{STAY}, visibility: PUBLIC, players: {{operators: [INCREMENT]}}"))
            .await;
    app.create_board("moving", r#"segmentBy: ["region"]"#).await;
    app.increment("ann", 1).await;
    let write = |field: &str, options: &str| {
        format!(r#"mutation {{ {field}, userId: "ann", options: {{{options}}}) {{ score }} }}"#)
    };
    let trending = r#"mutation { updateBoard(id: "default", settings: {windows: [{key: "hot", halfLife: "P1D"}]}) { id } }"#;
    for (document, word) in [
        (write("setScore(score: 1", ""), "STAY"),
        (write(r#"incrementScore(by: 1, board: "moving""#, &naming("A")), "STAY"),
        (write("incrementScore(by: 1", &naming("A").replace("region", "team")), "team"),
        (trending.into(), "halfLife"),
    ] {
        let refusal = app.refusal(&document).await;
        assert!(refusal.code == "BAD_USER_INPUT" && refusal.message.contains(word), "{refusal:?}");
    }
    let player = app.granted(r#"role: PLAYER, userId: "ann""#).await;
    assert_eq!(player.refusal(&write("incrementScore(by: 1", &naming("A"))).await.code, "FORBIDDEN");
}
