//! A board is what its writes give in order of time, and then of commit.

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::harness::*;

const JULY: &str = "2026-07-01T00:00:00Z";
const MONTHLY: &str = r#"windows: [{ key: "all" }, { key: "month", every: MONTH }]"#;

fn june(day: u32) -> String {
    format!("2026-06-{day:02}T00:00:00Z")
}

#[tokio::test]
async fn a_tie_goes_to_the_earlier_date_and_then_to_the_earlier_commit() {
    let app = TestApp::with_board_at(JULY, "").await;
    app.increment("b", 100).at(&june(2)).await;
    app.increment("c", 100).at(&june(1)).await;
    app.increment("a", 100).at(&june(1)).await;
    assert_eq!(app.top_ids().await, ["c", "a", "b"]);
    assert_eq!(app.restart().await.top_ids().await, ["c", "a", "b"]);
}

#[tokio::test]
async fn a_late_set_leaves_a_newer_one_and_still_counts_in_its_own_period() {
    let app = TestApp::with_board_at(JULY, MONTHLY).await;
    app.set("mia", 30).at(&june(9)).await;
    let late = r#"setScore(userId: "mia", score: 20, options: { at: "2026-05-01T00:00:00Z" })"#;
    let update =
        app.mutate(&format!("{late} {{ score changed superseded windows {{ score superseded }} }}")).await;

    let windows = json!([{ "score": 30, "superseded": true }, { "score": 20, "superseded": false }]);
    assert_eq!(update, json!({ "score": 30, "changed": false, "superseded": true, "windows": windows }));
}

#[tokio::test]
async fn a_late_set_goes_under_the_increments_and_bests_that_followed_it() {
    let app = TestApp::with_board_at(JULY, "").await;
    app.increment("mia", 1).at(&june(1)).await;
    app.increment("mia", 5).at(&june(9)).await;
    assert_eq!(app.set("mia", 100).at(&june(5)).await["score"], 105);

    // The second of these loses, and so leaves no trace in the entry.
    app.submit_best("zoe", 50).at(&june(1)).await;
    app.submit_best("zoe", 40).at(&june(9)).await;
    assert_eq!(app.set("zoe", 0).at(&june(5)).await["score"], 40);
}

#[tokio::test]
async fn a_removal_cancels_what_was_committed_before_it_whatever_its_time() {
    let app = TestApp::with_board_at(JULY, "").await;
    app.set("mia", 30).at(&june(9)).await;
    app.remove_score("mia").await;
    app.increment("mia", 2).at(&june(5)).await;
    assert_eq!(app.set("mia", 20).at(&june(1)).await["score"], 22);
}

#[tokio::test]
async fn a_write_that_the_clock_dated_in_the_future_does_not_supersede_later_ones() {
    let app = TestApp::with_board_at("2027-07-01T00:00:00Z", "").await;
    app.set("mia", 1).await;
    app.travel_to(&june(1)).await;
    assert_eq!(app.set("mia", 2).await["score"], 2);
    app.travel_to(JULY).await;
    assert_eq!(app.set("mia", 3).at(&june(9)).await["score"], 3);
    assert_eq!(app.set("mia", 4).at(&june(5)).await["score"], 3);
}

#[tokio::test]
async fn after_keep_events_a_late_write_is_placed_or_refused_and_never_guessed() {
    let app = TestApp::with_board_at(&june(1), r#"keepEvents: "P5D""#).await;
    app.set("mia", 100).await;
    app.travel_to(&june(2)).await;
    app.increment("mia", 10).await;
    app.travel_to(&june(20)).await;
    eventually(async || app.event_ids().await.len(), 0).await;
    app.increment("mia", 1).await;

    // No event is needed to add among increments, and the kept one is enough to set before it.
    assert_eq!(app.increment("mia", 5).at(&june(3)).await["score"], 116);
    assert_eq!(app.increment("mia", 7).at("2026-05-01T00:00:00Z").refused().await, "BAD_USER_INPUT");
    assert_eq!(app.set("mia", 7).at(&june(4)).refused().await, "BAD_USER_INPUT");
    assert_eq!(app.set("mia", 50).at(&june(19)).await["score"], 51);
    assert_eq!(app.increment("mia", 7).at("2026-05-01T00:00:00Z").await["score"], 51);
}

#[tokio::test]
async fn a_batch_that_would_replay_too_much_is_refused_whole() {
    let app = TestApp::with_board_at(JULY, "").await;
    app.increment("mia", 1).at(&june(1)).await;
    let early = vec![json!({ "userId": "mia", "value": 1, "options": { "at": june(1) } }); 1_000];
    app.apply(&early).await;
    app.set("mia", 5).await;

    let document = "mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { score } }";
    let refusal = app.try_ask(document, json!({ "changes": early })).await.unwrap_err();
    assert_eq!(refusal.code, "LIMIT_EXCEEDED");
    assert_eq!(app.top().await, ["1 mia 5"]);
}

#[tokio::test]
async fn an_entry_of_an_ended_period_shows_the_segments_that_it_ended_in() {
    let app = TestApp::with_board_at(
        &june(9),
        &format!(r#"{MONTHLY}, segmentBy: ["team", "region"], visibility: PUBLIC"#),
    )
    .await;
    app.increment("mia", 1).in_region("east").await;
    app.travel_to(JULY).await;
    app.move_to("mia", "west").await;

    let in_june =
        r#"rank(userId: "mia", scope: { window: "month", periodsAgo: 1 }) { segments { attribute value } }"#;
    assert_eq!(app.query(in_june).await["segments"], json!([{ "attribute": "region", "value": "east" }]));
    assert_eq!(app.entry("mia", "segments { value }").await["segments"], json!([{ "value": "west" }]));
    assert_eq!(app.with_token(None).query(in_june).await["segments"], Value::Null);
}

/// Writes at different times, with values so small that results often repeat.
fn random_writes(random: &mut StdRng, operators: &[&str]) -> Vec<Value> {
    let write = |minute: u32| {
        let at = format!("2026-0{}-01T{:02}:{:02}:00Z", 4 + minute / 40, minute / 60, minute % 60);
        let user = format!("u{}", random.random_range(0..12));
        let options = json!({ "at": at, "metadata": minute, "user": { "name": user } });
        json!({ "userId": user, "operator": operators.choose(random), "value": random.random_range(-1..3), "options": options })
    };
    (0..120).map(write).collect()
}

#[tokio::test]
async fn shuffling_dated_writes_changes_nothing() {
    let app = TestApp::with_board_at(JULY, MONTHLY).await;
    let rankings = async || {
        let mut all = Vec::new();
        for scope in ["", r#"window: "month", periodsAgo: 1"#, r#"window: "month", periodsAgo: 3"#] {
            let page = format!(
                "top(first: 20, scope: {{ {scope} }}) {{ nodes {{ score achievedAt metadata user {{ id }} }} }}"
            );
            all.push(app.query(&page).await);
        }
        app.clear_board("default").await;
        all
    };
    let mixes: [&[&str]; 5] = [
        &["INCREMENT"],
        &["SET"],
        &["BEST"],
        &["INCREMENT", "INCREMENT", "SET"],
        &["INCREMENT", "SET", "BEST"],
    ];
    for (seed, operators) in mixes.into_iter().cycle().take(15).enumerate() {
        let mut random = StdRng::seed_from_u64(seed as u64);
        let mut writes = random_writes(&mut random, operators);
        app.apply(&writes).await;
        let in_order = rankings().await;

        writes.shuffle(&mut random);
        for batch in writes.chunks(random.random_range(10..60)) {
            app.apply(batch).await;
        }
        assert_eq!(rankings().await, in_order, "seed {seed}, {operators:?}");
    }
}
