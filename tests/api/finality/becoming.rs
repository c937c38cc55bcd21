//! When and how a period becomes final.

use super::*;

#[tokio::test]
async fn a_period_takes_corrections_until_its_time_and_no_write_after() {
    let app = TestApp::with_board_at(MONDAY_NOON, &daily(r#"finalAfter: "PT13H""#)).await;
    app.increment("ann", 6).named("deal").await;
    app.increment("bob", 5).at(MONDAY_NOON).key("once").await;
    let mut live = app.subscribe(&format!("top(scope: {{{MONDAY}}}) {{ isFinal totalCount }}")).await;
    app.travel_to(TUESDAY).await;
    app.increment("cat", 7).at(MONDAY_NOON).await;
    live.until(json!({ "isFinal": false, "totalCount": 3 })).await;

    app.stores.set_clock("2026-03-03T13:00:00Z");
    assert_eq!(app.increment("dan", 9).at(MONDAY_NOON).refused().await, "PERIOD_FINAL");
    live.until(json!({ "isFinal": true, "totalCount": 3 })).await;
    assert_eq!(app.increment("ann", 8).named("deal").refused().await, "PERIOD_FINAL");
    assert_eq!(app.increment("ann", 6).named("deal").await["changed"], false);
    assert_eq!(app.increment("bob", 5).at(MONDAY_NOON).key("once").await["replayed"], true);
    assert_eq!(app.query(r#"user(id: "dan") { id }"#).await, Value::Null);
    for scope in [MONDAY, r#"window: "all""#] {
        assert_eq!(app.top_in(scope).await, ["1 cat 7", "2 ann 6", "3 bob 5"]);
    }
}

#[tokio::test]
async fn finalize_takes_one_ended_period_and_every_node_sees_it_at_once() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (app, other) = (stores.start().await, stores.start().await);
    app.configure(&daily("")).await;
    app.increment("ann", 1).await;
    app.travel_to(WEDNESDAY).await;
    app.increment("bob", 2).at(TUESDAY).await;
    for scope in ["", r#"window: "all""#, r#"periodsAgo: 1, stage: "a""#] {
        assert_eq!(app.refused_mutation(&format!("finalize(scope: {{{scope}}})")).await, "BAD_USER_INPUT");
    }
    let reader = app.granted(r#"role: READER, boards: ["default"]"#).await;
    assert_eq!(reader.refused_mutation("finalize(scope: {periodsAgo: 1})").await, "FORBIDDEN");

    assert_eq!(is_final(&other, "periodsAgo: 1").await, false);
    let (first, second) = tokio::join!(finalize(&app, "periodsAgo: 1"), finalize(&other, "periodsAgo: 1"));
    assert_ne!(first, second);
    assert_eq!([is_final(&other, "periodsAgo: 1").await, is_final(&other, MONDAY).await], [true, false]);
    assert_eq!(other.increment("bob", 1).at(TUESDAY).refused().await, "PERIOD_FINAL");
    other.increment("ann", 1).at(MONDAY_NOON).await;
    assert_eq!(finalize(&app, "periodsAgo: 1").await, false);
}

#[tokio::test]
async fn an_all_time_window_is_final_after_its_board_has_closed() {
    let settings = format!(r#"closesAt: "{TUESDAY}", windows: [{{key: "cup", finalAfter: "PT1H"}}]"#);
    let app = TestApp::with_board_at(MONDAY_NOON, &settings).await;
    app.increment("ann", 1).await;
    app.travel_to(TUESDAY).await;
    app.increment("bob", 2).await;
    app.travel_to(WEDNESDAY).await;
    until_final(&app, "").await;

    app.configure("closesAt: null, order: LOWEST_FIRST").await;
    assert_eq!(app.increment("ann", 5).refused().await, "PERIOD_FINAL");
    assert_eq!(app.top().await, ["1 bob 2", "2 ann 1"]);
    let results =
        app.query(r#"finalResults(userId: "ann") { nodes { window period { endsAt } rank } }"#).await;
    assert_eq!(results["nodes"], json!([{ "window": "cup", "period": null, "rank": 2 }]));

    app.clear_board("default").await;
    app.increment("ann", 5).await;
    assert_eq!(is_final(&app, "").await, false);
    until_count(&app, "rankwire_results", 0).await;
}

#[tokio::test]
async fn periods_that_ended_while_no_node_ran_are_announced_in_order_before_keep_periods_drops_them() {
    let app = TestApp::with_board_at(MONDAY_NOON, &daily("")).await;
    app.increment("old", 1).at("1999-12-31T12:00:00Z").await;
    app.increment("ann", 1).await;
    let mut receiver = Receiver::start();
    let webhook = format!("url: {}, events: [PERIOD_FINAL]", json!(receiver.url));
    app.mutate(&format!("createWebhook(webhook: {{{webhook}}}) {{ secret }}")).await;
    app.configure(&daily(r#"finalAfter: "PT1S""#)).await;
    assert_eq!(receiver.next().await.body["data"]["period"]["startsAt"], "1999-12-31T00:00:00Z");
    until_final(&app, "periodsAgo: 1").await;
    app.configure(&daily("keepPeriods: 0")).await;

    let stores = app.stop();
    stores.set_clock("2026-03-05T12:00:00Z");
    let app = stores.start().await;
    for (day, entries) in [("02", 1), ("03", 0), ("04", 0)] {
        let data = receiver.next().await.body["data"].take();
        assert_eq!(data["period"]["startsAt"], format!("2026-03-{day}T00:00:00Z"));
        assert_eq!(data["entryCount"], entries);
    }
    until_count(&app, "rankwire_results", 0).await;
}

#[tokio::test]
async fn a_copy_that_was_cut_short_begins_again_and_an_erasure_reaches_it() {
    let app = TestApp::with_board_at(MONDAY_NOON, &daily("")).await;
    app.fill(6_500, |n| n).await;
    app.increment("leaver", 7_000).await;
    app.travel_to(TUESDAY).await;
    let client = (*app).clone();
    let finalizing = tokio::spawn(async move { finalize(&client, MONDAY).await });
    eventually(async || app.stores.database.count("rankwire_results").await > 0, true).await;
    finalizing.abort();

    let app = app.crash().start().await;
    app.erase("leaver").await;
    assert_eq!(app.stores.database.count("rankwire_results WHERE user_id = 'leaver'").await, 0);
    until_final(&app, MONDAY).await;
    // The erasure may have come before the copy that counts, or after it.
    let page = app.page_once_available(&format!("top(last: 1, scope: {{{MONDAY}}})")).await;
    assert!(matches!(page.total, 6_500 | 6_501), "{page:?}");
    assert_eq!(page.rows, [format!("{} u1 1", page.total)]);
    assert_eq!(
        app.query(r#"finalResults(userId: "u1") { nodes { rank } }"#).await["nodes"][0]["rank"],
        page.total
    );
}

#[tokio::test]
async fn settings_that_make_no_sense_are_refused_in_words() {
    let app = TestApp::start().await;
    for (window, word) in [
        (r#"rolling: "PT1H", finalAfter: "PT1H""#, "finalAfter"),
        ("prizes: [{value: 1}]", "exactly one"),
        ("prizes: [{upToRank: 1, topPercent: 5, value: 1}]", "exactly one"),
        ("prizes: [{upToRank: 0, value: 1}]", "upToRank"),
        ("prizes: [{topPercent: 101, value: 1}]", "topPercent"),
        ("every: WEEK, times: 2", "`from`"),
        ("times: 2", "`every`"),
        ("every: WEEK, manual: true", "more than one"),
        (r#"history: {every: DAY, cron: "0 0 * * *"}"#, "not both"),
        (r#"history: {cron: "0 0 30 2 *"}"#, "no period"),
        ("history: {keep: 0}", "history.keep"),
    ] {
        let update = format!(
            r#"mutation {{ createBoard(id: "b", settings: {{windows: [{{key: "w", {window}}}]}}) {{ id }} }}"#
        );
        let refusal = app.refusal(&update).await;
        assert!(refusal.code == "BAD_USER_INPUT" && refusal.message.contains(word), "{window}: {refusal:?}");
    }
}
