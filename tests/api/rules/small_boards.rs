//! A small board is done, or the change refused, by the time `updateBoard` answers.

use super::assert_refused;
use crate::harness::*;

const WITH_WEEKS: &str = r#"windows: [{key: "all"}, {key: "week", every: WEEK}]"#;

#[tokio::test]
async fn a_new_window_has_each_past_period_and_hidden_users_scores_too() {
    let app = TestApp::with_board_at(MONDAY_NOON, "").await;
    app.increment("ann", 1).at("2026-02-17T00:00:00Z").await;
    app.increment("bob", 2).at("2026-02-24T00:00:00Z").await;
    app.increment("ann", 4).await;
    app.hide("bob", true).await;
    let generation = app.query("board { generation }").await;
    let events = app.events("id value score").await;

    app.configure(WITH_WEEKS).await;
    app.hide("bob", false).await;
    for (ago, rows) in [(0, "1 ann 4"), (1, "1 bob 2"), (2, "1 ann 1")] {
        assert_eq!(app.top_in(&format!(r#"window: "week", periodsAgo: {ago}"#)).await, [rows]);
    }
    assert_eq!(app.query("board { generation }").await, generation);
    assert_eq!(app.events("id value score").await, events);
}

#[tokio::test]
async fn periods_come_back_when_more_are_kept() {
    let keeping = |count: &str| format!(r#"windows: [{{key: "day", every: DAY, keepPeriods: {count}}}]"#);
    let app = TestApp::with_board_at(MONDAY_NOON, &keeping("null")).await;
    app.increment("ann", 1).at("2026-02-20T12:00:00Z").await;

    app.configure(&keeping("4")).await;
    assert_eq!(app.refused_page("top(scope: {periodsAgo: 10})").await, "NOT_FOUND");
    eventually(async || app.stores.database.count("rankwire_entries").await, 0).await;
    app.configure(&keeping("52")).await;
    assert_eq!(app.top_in("periodsAgo: 10").await, ["1 ann 1"]);
}

#[tokio::test]
async fn a_new_order_picks_other_bests() {
    let app = TestApp::start().await;
    for (user, time) in [("ann", 61), ("ann", 59), ("bob", 60)] {
        app.submit_best(user, time).await;
    }
    app.configure("order: LOWEST_FIRST").await;
    assert_eq!(app.top().await, ["1 ann 59", "2 bob 60"]);
}

#[tokio::test]
async fn events_keys_and_refs_keep_their_meaning_under_other_decimals() {
    let app = TestApp::with_board("decimals: 1").await;
    app.increment("ann", "1.5").named("D1").key("k").await;
    app.increment("ann", 2).named("D2").await;
    app.increment("ann", 4).await;
    app.configure("decimals: 3").await;

    let retry = app.increment("ann", "1.5").named("D1").key("k").await;
    assert_eq!((&retry["replayed"], &retry["score"], &retry["rank"]), (&json!(true), &json!(1.5), &json!(1)));
    assert_eq!(app.increment("ann", "1.5").named("D1").await["changed"], false);
    assert_eq!(app.increment("ann", "2.125").named("D2").await["score"], 7.625);
    app.void(&app.event_ids().await[2..3]).await;
    assert_eq!(app.top().await, ["1 ann 3.625"]);
    assert_eq!(column(&app.events("value").await, "/value"), ["1.5", "2", "4", "2", "2.125", "4"]);
}

#[tokio::test]
async fn a_new_tiebreaker_has_its_initial_in_old_results() {
    let app = TestApp::start().await;
    app.increment_each(&[("ann", 2), ("ann", 3)]).await;
    app.submit_best("bob", 5).await;
    assert_refused(&app, r#"tiebreakers: [{name: "moves"}]"#, &["tiebreakers", "moves", "initial"]).await;

    app.configure(r#"tiebreakers: [{name: "moves", order: LOWEST_FIRST, initial: 99}]"#).await;
    app.submit_best("cyd", 5).tiebreaks(&[40]).await;
    app.increment("ann", 0).tiebreaks(&[1]).await;
    let expected = json!({ "nodes": [{ "tiebreaks": [40] }, { "tiebreaks": [99] }, { "tiebreaks": [100] }] });
    assert_eq!(app.query("top { nodes { tiebreaks } }").await, expected);
    // Another rebuild finds the same.
    app.configure(r#"tiebreakers: [{name: "moves"}], decimals: 0"#).await;
    assert_eq!(app.query("top { nodes { tiebreaks } }").await, expected);
}

#[tokio::test]
async fn rules_that_an_event_breaks_are_refused_until_it_is_voided() {
    let cases = [
        ("decimals: 0", "decimals", "incrementScore(by: 1.25"),
        ("decimals: 9", "decimals", "incrementScore(by: 100000000000"),
        ("transfers: STAY", "transfers", "setScore(score: 1"),
        (r#"windows: [{key: "day", rolling: "P1D"}]"#, "rolling", "setScore(score: 1"),
        (r#"windows: [{key: "hot", halfLife: "P1D"}]"#, "trending", "incrementScore(by: -1"),
    ];
    for (settings, word, write) in cases {
        let app = TestApp::start().await;
        app.increment("ann", 7).await;
        let event = text(&app.mutate(&format!(r#"{write}, userId: "ann") {{ eventId }}"#)).await["eventId"]);
        let before = app.top().await;

        assert_refused(&app, &format!(r#"title: "New", {settings}"#), &[word, &event]).await;
        assert_eq!(
            app.query("board { title rebuild { error } }").await,
            json!({ "title": null, "rebuild": null })
        );
        assert_eq!(app.top().await, before);
        app.void(&[event]).await;
        app.configure(settings).await;
        assert_eq!(app.top().await, ["1 ann 7"], "{settings}");
    }
}

#[tokio::test]
async fn a_removal_that_the_new_rules_could_not_undo_stays() {
    let app = TestApp::start().await;
    app.increment("ann", "0.5").named("D1").await;
    app.remove_score("ann").await;
    app.configure("decimals: 0").await;

    let removal = format!("voidScoreEvents(ids: {}) {{ id }}", json!(app.event_ids().await[1..]));
    assert_eq!(app.refused_mutation(&removal).await, "BAD_USER_INPUT");
    assert_eq!(app.increment("ann", 3).named("D1").await["score"], 3);
}

#[tokio::test]
async fn subscriptions_and_feeds_go_on_and_cursors_of_pages_expire() {
    let (app, other) = TestApp::pair().await;
    app.increment_each(&[("ann", 2), ("bob", 1)]).await;
    let (mut live, mut feed) = (other.watch("top").await, other.subscribe("scoreEvents { value }").await);
    live.until_rows(["1 ann 2", "2 bob 1"]).await;
    let (cursor, last_event) = (app.page("top(first: 1)").await.end, app.event_ids().await.remove(1));

    app.configure("order: LOWEST_FIRST, decimals: 0").await;
    assert_eq!(other.top().await, ["1 bob 1", "2 ann 2"]);
    live.until_rows(["1 bob 1", "2 ann 2"]).await;
    assert_eq!(other.increment("cyd", 3).await["rank"], 3);
    assert_eq!(feed.next().await["value"], 3);
    assert_eq!(
        other.subscribe(&format!(r#"scoreEvents(after: "{last_event}") {{ value }}"#)).await.next().await["value"],
        3
    );
    assert_eq!(app.refused_page(&format!("top(after: {cursor})")).await, "CURSOR_EXPIRED");
}

#[tokio::test]
async fn the_old_entries_go_and_the_ledger_stays_until_the_board_is_cleared() {
    let app = TestApp::with_board_at(MONDAY_NOON, r#"segmentBy: ["region"]"#).await;
    app.increment("ann", 1).in_region("east").await;
    app.configure(WITH_WEEKS).await;
    app.travel_to("2026-03-02T13:00:00Z").await;
    let counts = async || {
        let mut counts = Vec::new();
        for table in ["entries", "memberships", "totals", "events"] {
            counts.push(app.stores.database.count(&format!("rankwire_{table}")).await);
        }
        counts
    };
    eventually(counts, [2, 2, 2, 1]).await;
    app.clear_board("default").await;
    eventually(counts, [0; 4]).await;
}
