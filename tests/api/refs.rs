//! A write with a ref can be sent again, edited, or given to another user, and counts once.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::harness::*;

const JANUARY: &str = "2026-01-20T12:00:00Z";
const DECEMBER: &str = "2025-12-10T12:00:00Z";
const MONTHLY: &str = r#"windows: [{ key: "all" }, { key: "month", every: MONTH }], segmentBy: ["region"]"#;
const LAST_MONTH: &str = r#"window: "month", periodsAgo: 1"#;

async fn december_totals(app: &TestApp) -> Value {
    let totals = format!(
        r#"topSegments(attribute: "region", scope: {{ {LAST_MONTH} }}) {{ nodes {{ value score }} }}"#
    );
    app.query(&totals).await["nodes"].clone()
}

#[tokio::test]
async fn a_repeat_does_nothing_and_an_edit_replaces_the_write_at_its_time() {
    let app = TestApp::with_board_at(JANUARY, MONTHLY).await;
    let deal = |amount, metadata: &str| {
        app.increment("ann", amount).named("D4").option(&format!("metadata: {metadata}"))
    };
    let first = deal(100, "{ a: 1, b: 2 }").at(DECEMBER).await;
    let repeat = deal(100, "{ b: 2, a: 1 }").await;
    assert_eq!((&repeat["changed"], &repeat["score"]), (&json!(false), &json!(100)));
    assert_eq!(app.event_ids().await, [text(&first["eventId"])]);
    assert_eq!(repeat["eventId"], first["eventId"]);

    let edit = deal(110, "null").await;

    assert_eq!((&edit["previousScore"], &edit["score"]), (&json!(100), &json!(110)));
    assert_eq!(app.top_in(LAST_MONTH).await, ["1 ann 110"]);
    assert_eq!(app.top_in(r#"window: "month""#).await, NO_ROWS);
    let events = app.events("kind ref value score voided").await;
    let event = |kind, value, score, voided| json!({ "kind": kind, "ref": "D4", "value": value, "score": score, "voided": voided });
    assert_eq!(
        events,
        json!([
            event("INCREMENT", 100, 100, true),
            event("VOID", 100, 110, false),
            event("INCREMENT", 110, 110, false)
        ])
    );
}

#[tokio::test]
async fn no_reader_sees_the_gap_between_a_write_and_its_replacement() {
    let app = TestApp::start().await;
    app.increment("ann", 100).named("D4").await;
    app.increment("bob", 50).await;
    let editing = async {
        for amount in 101..140 {
            app.increment("ann", amount).named("D4").await;
        }
    };
    let reading = async {
        for _ in 0..150 {
            assert_eq!(app.top_ids().await, ["ann", "bob"]);
        }
    };
    tokio::join!(editing, reading);
    assert_eq!(app.top().await, ["1 ann 139", "2 bob 50"]);
}

#[tokio::test]
async fn a_deal_that_goes_to_another_seller_takes_its_points_and_its_date_along() {
    let app = TestApp::with_board_at(JANUARY, MONTHLY).await;
    app.increment("ann", 5).in_region("east").at("2025-12-01T00:00:00Z").option(r#"metadata: "small""#).await;
    app.increment("ann", 100).named("D4").at(DECEMBER).option(r#"metadata: "large""#).await;

    app.increment("bob", 100).in_region("west").named("D4").await;

    assert_eq!(app.top_in(LAST_MONTH).await, ["1 bob 100", "2 ann 5"]);
    assert_eq!(
        december_totals(&app).await,
        json!([{ "value": "west", "score": 100 }, { "value": "east", "score": 5 }])
    );
    assert_eq!(
        app.entry("ann", "metadata achievedAt").await,
        json!({ "metadata": "small", "achievedAt": "2025-12-01T00:00:00Z" })
    );
    app.increment("cyd", 100).named("D4").await;
    assert_eq!(app.top().await, ["1 cyd 100", "2 ann 5"]);
}

#[tokio::test]
async fn a_corrected_deal_stays_in_the_region_that_its_seller_was_in() {
    let app = TestApp::with_board_at(DECEMBER, MONTHLY).await;
    app.increment("ann", 4000).in_region("east").await;
    app.increment("bob", 10).in_region("east").named("D1").await;
    app.travel_to(JANUARY).await;
    app.move_to("ann", "west").await;

    app.void(&app.event_ids().await[..1]).await;
    app.increment("ann", 3900).at(DECEMBER).await;
    // A replacement leaves the entry where it is, even if it brings the seller's new region.
    app.increment("bob", 20).in_region("west").named("D1").await;

    assert_eq!(december_totals(&app).await, json!([{ "value": "east", "score": 3920 }]));
    assert_eq!(
        app.top_in(r#"segment: { attribute: "region", value: "west" }"#).await,
        ["1 ann 3900", "2 bob 20"]
    );
}

#[tokio::test]
async fn a_ref_is_voided_and_listed_by_name_and_counts_again_when_it_is_written_again() {
    let app = TestApp::start().await;
    app.increment("ann", 100).named("D4").await;
    app.increment("ann", 1).named("D5").await;
    let void = |name: &str| format!("voidScoreEvents(refs: [{name:?}]) {{ value voided }}");

    for _ in 0..2 {
        assert_eq!(app.mutate(&void("D4")).await, json!([{ "value": 100, "voided": true }]));
    }
    assert_eq!(app.top().await, ["1 ann 1"]);
    assert_eq!(app.refused_mutation(&void("d4")).await, "NOT_FOUND");

    app.increment("ann", 100).named("D4").await;
    assert_eq!(app.top().await, ["1 ann 101"]);
    let kinds = async |name: &str| {
        column(
            &app.query(&format!("scoreEvents(ref: {name:?}) {{ nodes {{ kind }} }}")).await["nodes"],
            "/kind",
        )
    };
    assert_eq!(kinds("D4").await, ["INCREMENT", "VOID", "INCREMENT"]);
    assert_eq!(kinds("unknown").await, NO_ROWS);
}

#[tokio::test]
async fn a_ref_counts_once_after_its_event_has_been_dropped() {
    let app = TestApp::with_board_at(DECEMBER, r#"keepEvents: "P5D""#).await;
    for (user, name) in [("ann", "D1"), ("ann", "D2"), ("bob", "D3")] {
        app.increment(user, 100).named(name).await;
    }
    app.submit_best("cyd", 7).named("lap").await;
    app.travel_to(JANUARY).await;
    eventually(async || app.event_ids().await.len(), 0).await;

    app.increment("ann", 100).named("D1").await;
    app.increment("ann", 110).named("D2").await;
    app.increment("ann", 100).named("D3").await;

    assert_eq!(app.top().await, ["1 ann 310", "2 cyd 7"]);
    assert_eq!(app.submit_best("cyd", 6).named("lap").refused().await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn a_removal_a_clearing_and_an_erasure_leave_nothing_to_take_back() {
    let app = TestApp::start().await;
    app.increment("ann", 100).named("D4").await;
    app.remove_score("ann").await;
    app.increment("ann", 1).await;
    assert_eq!(app.increment("ann", 100).named("D4").await["score"], 1);
    assert_eq!(app.increment("ann", 110).named("D4").await["score"], 111);

    app.clear_board("default").await;
    assert_eq!(app.increment("ann", 110).named("D4").await["score"], 110);
    app.erase("ann").await;
    assert_eq!(app.increment("ann", 110).named("D4").await["score"], 110);
}

#[tokio::test]
async fn a_refused_batch_leaves_its_refs_as_they_were_and_a_player_has_none() {
    let app = TestApp::with_board("visibility: PUBLIC, players: { operators: [INCREMENT] }").await;
    app.increment("ann", 100).named("D4").await;
    let spoilt = r#"applyScores(changes: [{ userId: "ann", value: 5, options: { ref: "D4" } }, { userId: "ghost", value: 1 }]) { score }"#;
    assert_eq!(app.refused_mutation(spoilt).await, "NOT_FOUND");
    let player = app.granted(r#"role: PLAYER, userId: "ann""#).await;
    assert_eq!(player.increment("ann", 1).named("D4").refused().await, "FORBIDDEN");

    assert_eq!(app.increment("ann", 100).named("D4").await["changed"], false);
    assert_eq!(app.top().await, ["1 ann 100"]);
}

#[tokio::test]
async fn two_nodes_that_race_to_write_one_ref_count_it_once() {
    let (one, other) = TestApp::pair().await;
    let write =
        async |n: usize| [&one, &other][n % 2].increment(&format!("u{}", n % 3), 10).named("D4").await;
    futures_util::future::join_all((0..30).map(write)).await;
    assert_eq!(column(&one.query("top { nodes { score } }").await["nodes"], "/score"), ["10"]);
}

#[tokio::test]
async fn edited_refs_give_what_their_last_writes_give_also_as_a_rolling_window_moves() {
    let windows =
        r#"windows: [{ key: "all" }, { key: "day", every: DAY }, { key: "recent", rolling: "PT30H" }]"#;
    let app = TestApp::with_board_at("2026-01-20T23:59:00Z", windows).await;
    app.create_board("plain", windows).await;
    let mut random = StdRng::seed_from_u64(1);
    let mut deals = std::collections::BTreeMap::new();
    for batch in 0..12 {
        let mut write = |n: usize| {
            let (name, user) =
                (format!("D{}", random.random_range(0..150)), format!("u{}", random.random_range(0..4)));
            let (day, hour) = (random.random_range(18..21), random.random_range(0..23));
            let at = format!("2026-01-{day}T{hour:02}:{n:02}:{batch:02}Z");
            let options = json!({ "ref": name, "at": at, "metadata": name, "user": { "name": user } });
            let change = json!({ "userId": user, "value": random.random_range(1..4), "options": options });
            deals.insert(name, change.clone());
            change
        };
        app.apply(&Vec::from_iter((0..50).map(&mut write))).await;
    }
    deals.values_mut().for_each(|change| change["board"] = "plain".into());
    app.apply(&Vec::from_iter(deals.into_values())).await;

    let ranking = async |board: &str, window: &str| {
        let nodes = "nodes { score achievedAt metadata user { id } }";
        app.query(&format!("top(board: {board:?}, scope: {{ window: {window:?} }}) {{ {nodes} }}")).await
    };
    for window in ["all", "day", "recent"] {
        assert_eq!(ranking("default", window).await, ranking("plain", window).await, "{window}");
    }
    let before = ranking("plain", "recent").await;
    app.travel_to("2026-01-21T15:00:00Z").await;
    let have_moved_alike = async || {
        let plain = ranking("plain", "recent").await;
        plain != before && plain == ranking("default", "recent").await
    };
    eventually(have_moved_alike, true).await;
}
