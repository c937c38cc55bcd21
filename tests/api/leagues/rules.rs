//! The cases that a simulation does not reach.

use futures_util::future::join_all;

use super::*;

const TIERS: &str = r#"tiers: [{name: "Low", promote: 1, prizes: [{upToRank: 1, value: "cup"}]}, {name: "High", relegate: 1}]"#;

fn league(size: u32) -> String {
    format!(r#"league: {{window: "season", groupSize: {size}, {TIERS}}}"#)
}

/// Keeps every job from starting, so that an ended period stays as its last write has left it.
async fn stall_jobs(app: &TestApp) {
    app.stores.database.execute("UPDATE rankwire_jobs SET leased_until = 9000000000000000").await;
}

#[tokio::test]
async fn groups_fill_exactly_when_nodes_race() {
    let (app, other) = TestApp::pair().await;
    app.configure(&format!("{SEASONS} {}", league(7))).await;
    let users = Vec::from_iter((0..40).map(|n| format!("u{n}")));
    let writes = users.iter().flat_map(|user| [app.increment(user, 1), other.increment(user, 1)]);
    join_all(writes.map(IntoFuture::into_future)).await;

    let mut groups = Vec::new();
    for user in &users {
        groups.push(text(&standing(&other, user).await["group"]));
    }
    groups.sort();
    assert_eq!(Vec::from_iter(groups.chunk_by(String::eq).map(<[_]>::len)), [7, 7, 7, 7, 7, 5]);
    let counts = app.query("tierCounts { name players groups }").await;
    assert_eq!(
        counts,
        json!([{ "name": "Low", "players": 40, "groups": 6 }, { "name": "High", "players": 0, "groups": 0 }])
    );
}

#[tokio::test]
async fn a_live_query_follows_its_user_into_the_next_group_and_the_outcome_is_announced() {
    let (app, other) = TestApp::pair().await;
    app.configure(&format!("{SEASONS} {}", league(2))).await;
    let mut receiver = Receiver::start();
    let webhook = format!("url: {}, events: [PERIOD_FINAL]", json!(receiver.url));
    app.mutate(&format!("createWebhook(webhook: {{{webhook}}}) {{ secret }}")).await;
    let mut live = other.subscribe(r#"top(scope: {groupOf: "ann"}) { tier totalCount }"#).await;
    live.until(json!({ "tier": null, "totalCount": 0 })).await;
    app.increment_each(&[("ann", 5), ("bob", 3), ("cat", 9)]).await;
    live.until(json!({ "tier": "Low", "totalCount": 2 })).await;
    let around = r#"around(userId: "bob", radius: 5, scope: {groupOf: "bob"})"#;
    assert_eq!(other.rows(around).await, ["1 ann 5", "2 bob 3"]);
    assert_eq!(other.rows(r#"entriesByUser(scope: {groupOf: "cat"})"#).await, ["1 cat 9"]);

    end_season(&app).await;
    live.until(json!({ "tier": null, "totalCount": 0 })).await;
    app.increment("ann", 1).await;
    live.until(json!({ "tier": "High", "totalCount": 1 })).await;
    let data = receiver.next().await.body["data"].take();
    let expected = json!({ "rank": 2, "user": "…", "score": 5, "exactScore": "5", "prize": "cup", "tier": "Low", "groupRank": 1, "zone": "PROMOTION" });
    assert!(same_json(&expected, &data["entries"][1]), "{data}");
    assert_eq!(data["tiers"][0], json!({ "name": "Low", "promoted": 2, "relegated": 0 }));
}

#[tokio::test]
async fn an_erased_user_leaves_their_group_even_if_no_row_that_was_read_changes() {
    let app = TestApp::with_board(&format!("{SEASONS} {}", league(2))).await;
    app.increment_each(&[("ann", 5), ("bob", 3)]).await;
    app.hide("bob", true).await;
    let mut live = app.subscribe(r#"top(scope: {groupOf: "bob"}) { nodes { score } }"#).await;
    live.until(json!({ "nodes": [{ "score": 5 }] })).await;
    assert_eq!(group(&app, "bob", "").await, ["1 ann 5 PROMOTION cup"]);

    app.erase("bob").await;
    assert_eq!(group(&app, "bob", "").await, NO_ROWS);
    app.increment("bob", 1).await;
    live.until(json!({ "nodes": [{ "score": 1 }] })).await;
}

#[tokio::test]
async fn nothing_after_the_end_changes_an_outcome_even_before_it_is_stored() {
    let settings = format!(r#"windows: [{{key: "season", every: DAY, keepPeriods: 1}}] {}"#, league(3));
    let app = TestApp::with_board_at(MONDAY_NOON, &settings).await;
    app.increment_each(&[("ann", 5), ("bob", 3), ("cat", 1)]).await;
    let before = group(&app, "bob", "").await;
    stall_jobs(&app).await;
    app.travel_to("2026-03-03T00:00:00Z").await;

    assert_eq!(app.increment("bob", 9).at(MONDAY_NOON).refused().await, "PERIOD_FINAL");
    assert_eq!(
        app.refused_mutation(r#"updateBoard(id: "default", settings: {order: LOWEST_FIRST}) { id }"#).await,
        "UNAVAILABLE"
    );
    app.void(&app.event_ids().await[..1]).await;
    app.hide("ann", true).await;
    app.remove_score("cat").await;
    app.increment_each(&[("ann", 1), ("bob", 1)]).await;
    assert_eq!([&standing(&app, "ann").await["tier"], &standing(&app, "bob").await["tier"]], ["High", "Low"]);

    app.erase("cat").await;
    let after = group(&app, "bob", "periodsAgo: 1").await;
    assert_eq!(after[..2], before[..2]);
    assert!(after[2].starts_with("3 erased-"), "{after:?}");
}

#[tokio::test]
async fn a_promotion_waits_for_its_player_through_new_rules_and_dropped_periods() {
    let settings = format!(r#"windows: [{{key: "season", every: DAY, keepPeriods: 0}}] {}"#, league(2));
    let app =
        TestApp::with_board_at(MONDAY_NOON, &settings.replace("prizes: [{upToRank: 1, value: \"cup\"}]", ""))
            .await;
    app.increment_each(&[("ann", 5), ("bob", 3)]).await;
    app.travel_to("2026-03-05T12:00:00Z").await;
    for table in ["seats", "entries", "results"] {
        eventually(async || app.stores.database.count(&format!("rankwire_{table}")).await, 0).await;
    }
    let update = r#"mutation { updateBoard(id: "default", settings: {order: LOWEST_FIRST}) { id } }"#;
    app.ask_once_available(update, json!({})).await;

    let app = app.restart().await;
    app.increment("ann", 1).await;
    assert_eq!(standing(&app, "ann").await["tier"], "High");
    assert_eq!(standing(&app, "bob").await, json!({ "tier": "Low", "group": null, "previousTier": "Low" }));
    app.clear_board("default").await;
    assert_eq!(standing(&app, "ann").await["tier"], "Low");
    for table in ["seats", "players", "tiers", "outcomes"] {
        eventually(async || app.stores.database.count(&format!("rankwire_{table}")).await, 0).await;
    }
}

#[tokio::test]
async fn a_league_starts_changes_and_ends_with_the_next_period() {
    let app = TestApp::with_board(SEASONS).await;
    let is_pending = async || app.query("board { league { isPending } }").await["league"]["isPending"].take();
    app.increment("ann", 1).await;
    app.configure(&league(2)).await;
    app.increment("bob", 1).await;
    assert_eq!((is_pending().await, group(&app, "bob", "").await), (json!(true), vec![]));

    end_season(&app).await;
    app.increment("ann", 1).at("2020-01-01T00:00:00Z").await;
    app.configure(r#"league: {groupSize: 9, tiers: [{name: "Lowest"}, {name: "Low"}, {name: "Top"}]}"#).await;
    app.increment_each(&[("ann", 2), ("bob", 1), ("cat", 1)]).await;
    assert_eq!(group(&app, "bob", "").await, ["1 ann 2 PROMOTION cup", "2 bob 1"]);

    end_season(&app).await;
    assert_eq!(is_pending().await, false);
    assert_eq!([&standing(&app, "ann").await["tier"], &standing(&app, "bob").await["tier"]], ["Top", "Low"]);
    app.increment("bob", 1).await;
    app.configure("league: null").await;
    end_season(&app).await;
    app.increment("bob", 1).await;
    assert_eq!(group(&app, "bob", "").await, NO_ROWS);
    let results = async || {
        column(&app.query(r#"finalResults(userId: "bob") { nodes { tier } }"#).await["nodes"], "/tier")
    };
    eventually(results, ["Low", "Low"]).await;
    end_season(&app).await;
    app.increment("bob", 1).await;
    assert_eq!(
        app.query(r#"top(scope: {window: "season", periodsAgo: 1}) { isFinal }"#).await["isFinal"],
        false
    );
}

#[tokio::test]
async fn what_does_not_go_with_a_league_is_refused_in_words() {
    let app = TestApp::start().await;
    for (settings, word) in [
        (format!("league: {{{TIERS}}}"), "never resets"),
        (league(2), "no window"),
        (format!("{SEASONS} {} stages: {{}}", league(2)), "stages"),
        (format!("{SEASONS} {} transfers: STAY", league(2)), "STAY"),
        (format!("{SEASONS} {} maxEntries: 5", league(2)), "maxEntries"),
        (
            format!(r#"windows: [{{key: "season", every: DAY, finalAfter: "P1D"}}] {}"#, league(2)),
            "finalAfter",
        ),
        (format!("{SEASONS} {}", league(0)), "groupSize"),
        (format!(r#"{SEASONS} league: {{window: "season", tiers: []}}"#), "at least one"),
        (
            format!(
                r#"{SEASONS} league: {{window: "season", tiers: [{{name: "A", promote: 20, relegate: 11}}]}}"#
            ),
            "only 30",
        ),
    ] {
        let refusal = app
            .refusal(&format!(r#"mutation {{ createBoard(id: "b", settings: {{{settings}}}) {{ id }} }}"#))
            .await;
        assert!(
            refusal.code == "BAD_USER_INPUT" && refusal.message.contains(word),
            "{settings}: {refusal:?}"
        );
    }
    assert_eq!(app.refused_query(&group_field("ann", "")).await, "BAD_USER_INPUT");
    app.configure(&format!("{SEASONS} {}", league(2))).await;
    app.increment("ann", 1).await;
    assert_eq!(app.refused_query(&group_field("ann", r#"window: "all""#)).await, "BAD_USER_INPUT");
    assert_eq!(
        app.refused_mutation(r#"setTier(userId: "ann", tier: "Mid") { tier }"#).await,
        "BAD_USER_INPUT"
    );
    let moving = r#"mutation { updateBoard(id: "default", settings: {windows: [{key: "season", every: DAY}]}) { id } }"#;
    assert!(app.refusal(moving).await.message.contains("dropWindows"));
}
