//! The ledger, as a query and as a feed.

use crate::harness::*;

async fn values(app: &TestApp, arguments: &str) -> (Vec<String>, [bool; 2]) {
    let selection = "nodes { value } pageInfo { hasPreviousPage hasNextPage }";
    let page = app.query(&format!("scoreEvents({arguments}) {{ {selection} }}")).await;
    let more = ["hasPreviousPage", "hasNextPage"].map(|side| page["pageInfo"][side] == true);
    (column(&page["nodes"], "/value"), more)
}

#[tokio::test]
async fn every_accepted_write_is_recorded_in_order() {
    let app = TestApp::start().await;
    app.increment("mia", 5).await;
    app.set("mia", 9).await;
    app.submit_best("mia", 2).await;
    app.increment("mia", 0.0001).refused().await;
    app.remove_score("mia").await;

    assert_eq!(
        app.events("kind value score").await,
        json!([
            { "kind": "INCREMENT", "value": 5, "score": 5 },
            { "kind": "SET", "value": 9, "score": 9 },
            { "kind": "BEST", "value": 2, "score": 9 },
            { "kind": "REMOVE", "value": null, "score": null },
        ])
    );
}

#[tokio::test]
async fn an_event_says_who_wrote_what_and_when() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"tiebreakers: [{name: "goals"}]"#).await;
    let writer = app.granted("role: WRITER").await;
    writer.set("mia", 3).tiebreaks(&[2]).at("2026-03-01T08:00:00Z").option("metadata: {match: 7}").await;
    app.increment("mia", 1).await;
    let events = app.events("user { id } tiebreaks metadata at recordedAt tokenId voided voids").await;

    assert_eq!(
        events[0],
        json!({
            "user": { "id": "mia" }, "tiebreaks": [2], "metadata": { "match": 7 },
            "at": "2026-03-01T08:00:00Z", "recordedAt": MONDAY_NOON,
            "tokenId": writer.query("viewer { id }").await["id"], "voided": false, "voids": null,
        })
    );
    assert_eq!((&events[1]["at"], &events[1]["tokenId"]), (&json!(MONDAY_NOON), &Value::Null));
}

#[tokio::test]
async fn the_ledger_pages_in_both_directions_by_event_id() {
    let app = TestApp::start().await;
    app.fill(12, |n| n).await;
    let ids = app.event_ids().await;

    assert_eq!(values(&app, "after: null").await.0.len(), 10);
    assert_eq!(values(&app, "first: 2").await, (vec!["1".into(), "2".into()], [false, true]));
    assert_eq!(values(&app, "last: 2").await, (vec!["11".into(), "12".into()], [true, false]));
    let (after, [_, more]) = values(&app, &format!(r#"first: 2, after: "{}""#, ids[9])).await;
    assert_eq!((after, more), (vec!["11".into(), "12".into()], false));
    let (before, [more, _]) = values(&app, &format!(r#"last: 2, before: "{}""#, ids[3])).await;
    assert_eq!((before, more), (vec!["2".into(), "3".into()], true));

    let edges = app.query("scoreEvents(first: 12) { edges { cursor } }").await;
    assert_eq!(column(&edges["edges"], "/cursor"), ids);
}

#[tokio::test]
async fn the_ledger_is_read_for_one_board_and_one_user() {
    let app = TestApp::start().await;
    app.create_board("other", "").await;
    app.increment_each(&[("mia", 1), ("zoe", 2), ("mia", 3)]).await;
    app.increment("mia", 4).on("other").await;

    assert_eq!(values(&app, r#"userId: "mia""#).await.0, ["1", "3"]);
    assert_eq!(values(&app, r#"board: "other""#).await.0, ["4"]);
    assert_eq!(values(&app, r#"userId: "ghost""#).await.0, NO_ROWS);
}

#[tokio::test]
async fn a_feed_starts_from_now() {
    let app = TestApp::start().await;
    app.increment("mia", 1).await;
    let mut feed = app.subscribe("scoreEvents { value }").await;

    app.increment("mia", 2).await;
    assert_eq!(feed.next().await["value"], 2);
}

#[tokio::test]
async fn a_feed_sends_each_event_of_a_long_backlog_and_a_burst_once_in_order() {
    let app = TestApp::start().await;
    app.increment("mia", 0).await;
    let start = app.event_ids().await.remove(0);
    app.fill(1200, |n| n).await;
    let mut feed = app.subscribe(&format!(r#"scoreEvents(after: "{start}") {{ value }}"#)).await;
    app.fill(300, |n| 1200 + n).await;

    for value in 1..=1500 {
        assert_eq!(feed.next().await["value"], value);
    }
}

#[tokio::test]
async fn a_feed_follows_one_user_through_removals_and_voids() {
    let app = TestApp::start().await;
    app.increment("mia", 1).await;
    let start = app.event_ids().await.remove(0);
    let mut feed =
        app.subscribe(&format!(r#"scoreEvents(userId: "mia", after: "{start}") {{ kind }}"#)).await;
    app.increment("zoe", 2).await;
    app.set("mia", 3).await;
    app.void(&[start]).await;
    app.remove_score("mia").await;

    for kind in ["SET", "VOID", "REMOVE"] {
        assert_eq!(feed.next().await["kind"], kind);
    }
}

#[tokio::test]
async fn a_feed_resumes_on_another_node_with_no_gap_and_no_repeat() {
    let (left, right) = TestApp::pair().await;
    left.increment("mia", 0).await;
    let mut seen = left.event_ids().await;

    let write = async |node: &TestApp| {
        for _ in 0..30 {
            node.increment("mia", 1).await;
        }
    };
    let follow = async {
        for node in [&left, &right].into_iter().cycle().take(6) {
            let mut feed =
                node.subscribe(&format!("scoreEvents(after: {}) {{ id score }}", json!(seen.last()))).await;
            for _ in 0..10 {
                let event = feed.next().await;
                assert_eq!(event["score"], seen.len());
                seen.push(text(&event["id"]));
            }
        }
    };
    tokio::join!(write(&left), write(&right), follow);

    assert_eq!(seen, right.event_ids().await);
}

#[tokio::test]
async fn old_events_are_dropped_and_their_scores_stay() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"keepEvents: "P2D""#).await;
    app.increment("mia", 1).await;
    app.travel_to("2026-03-04T11:00:00Z").await;
    app.increment("mia", 2).await;
    app.travel_to("2026-03-05T12:00:00Z").await;

    eventually(async || values(&app, "first: 10").await.0, ["2"]).await;
    assert_eq!(app.top().await, ["1 mia 3"]);
}

#[tokio::test]
async fn a_feed_cannot_resume_across_dropped_events() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"keepEvents: "P1D""#).await;
    app.increment_each(&[("mia", 1), ("mia", 2)]).await;
    let ids = app.event_ids().await;
    app.travel_to("2026-03-05T12:00:00Z").await;
    app.increment("mia", 3).await;
    eventually(async || values(&app, "first: 10").await.0, ["3"]).await;

    let resume = async |id| app.subscribe(&format!(r#"scoreEvents(after: "{id}") {{ value }}"#)).await;
    assert_eq!(root_field(&resume(&ids[0]).await.reply().await).unwrap_err().code, "CURSOR_EXPIRED");
    assert_eq!(resume(&ids[1]).await.next().await["value"], 3);
}

#[tokio::test]
async fn an_open_feed_runs_on_through_a_clearing_but_an_old_id_expires() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 1), ("mia", 2)]).await;
    let resume = format!("scoreEvents(after: {:?}) {{ value }}", app.event_ids().await[0]);
    let mut feed = app.subscribe(&resume).await;
    assert_eq!(feed.next().await["value"], 2);

    app.clear_board("default").await;
    app.increment("mia", 3).await;

    assert_eq!(feed.next().await["value"], 3);
    assert_eq!(app.subscribe(&resume).await.ending().await, "CURSOR_EXPIRED");
}

#[tokio::test]
async fn a_feed_that_a_clearing_overtakes_ends_and_skips_nothing() {
    let app = TestApp::start().await;
    let mut feed = app.subscribe("scoreEvents { value }").await;
    // A burst is read 50 ms at a time, so the clearing usually comes first.
    app.increment_each(&[("mia", 1), ("mia", 2), ("mia", 3)]).await;
    app.clear_board("default").await;
    app.increment("mia", 4).await;

    for expected in 1..=4 {
        match feed.next_or_ending().await {
            Ok(event) => assert_eq!(event["value"], expected),
            Err(code) => return assert_eq!(code, "CURSOR_EXPIRED"),
        }
    }
}

#[tokio::test]
async fn sqlite_finds_a_users_events_without_reading_the_whole_ledger() {
    let mut stores = Stores::new().await;
    stores.database_url = None;
    let _app = stores.start().await;
    let page = "SELECT * FROM rankwire_events WHERE board = 1 AND id > 0 AND id < 9 AND user_id = 'mia' ORDER BY id DESC";
    let plan = stores.database.sqlite_plan(page).await;
    assert!(plan.contains("by_user (user_id=? AND board=? AND id>? AND id<?)"), "{plan}");
}
