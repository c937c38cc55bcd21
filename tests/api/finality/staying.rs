//! What happens to a board afterwards leaves its final rankings alone.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;

const ENTRIES: &str = "totalCount nodes { rank exactScore tiebreaks topPercent prize stageCount achievedAt metadata \
    segments { attribute value } user { id } }";

/// Everything that can be read of Monday: the whole ranking and one stage's, in each segment, and the totals.
async fn monday(app: &Client, has_stages: bool) -> Value {
    let mut fields = Vec::new();
    for stage in ["", r#"stage: "s0""#].into_iter().take(1 + usize::from(has_stages)) {
        for region in ["", "east", "west"] {
            let segment = format!(r#"segment: {{attribute: "region", value: "{region}"}}"#);
            let segment = if region.is_empty() { "" } else { &segment };
            fields.push(format!("top(first: 99, scope: {{{MONDAY} {stage} {segment}}}) {{ {ENTRIES} }}"));
        }
        for by in ["SUM", "AVERAGE"] {
            let totals = "nodes { rank value exactScore memberCount }";
            fields.push(format!(
                r#"topSegments(attribute: "region", by: {by}, scope: {{{MONDAY} {stage}}}) {{ {totals} }}"#
            ));
        }
    }
    let aliased = Vec::from_iter(fields.iter().enumerate().map(|(n, field)| format!("f{n}: {field}")));
    let reply = app.post(&format!("{{ {} }}", aliased.join(" ")), json!({})).await;
    assert_eq!(reply["errors"], Value::Null);
    reply
}

#[tokio::test]
async fn a_final_ranking_is_the_live_one_as_it_stood_whatever_follows() {
    let kinds = ["", "transfers: STAY", "stages: {best: 2, atLeast: 2}", "stages: {combine: AVERAGE}"];
    for seed in seeds(0..4) {
        let (mut random, kind) = (StdRng::seed_from_u64(seed), kinds[seed as usize % kinds.len()]);
        let (has_stages, ties) =
            (kind.starts_with("stages"), ["EARLIEST", "SHARED", "DENSE"][random.random_range(0..3)]);
        let window = daily(r#"prizes: [{upToRank: 2, value: "gold"}, {topPercent: 50, value: "tin"}]"#);
        let rules =
            format!(r#"{kind} ties: {ties} segmentBy: ["region"] tiebreakers: [{{name: "t"}}] {window}"#);
        let app = TestApp::with_board_at(MONDAY_NOON, &rules).await;
        for n in 0..40 {
            let write = app.increment(&format!("u{}", random.random_range(0..12)), random.random_range(0..4));
            let write = write.tiebreaks(&[random.random_range(0..2)]).option(&format!("metadata: {n}"));
            let write = write.in_region(["east", "west"][random.random_range(0..2)]);
            if has_stages { write.in_stage(&format!("s{}", random.random_range(0..3))) } else { write }.await;
        }
        let users = column(&app.events("user { id }").await, "/user/id");
        app.hide(&users[0], true).await;
        app.travel_to(TUESDAY).await;
        let before = monday(&app, has_stages).await;
        finalize(&app, MONDAY).await;
        assert_eq!(monday(&app, has_stages).await, before, "seed {seed}");
        for entry in before["data"]["f0"]["nodes"].as_array().unwrap() {
            let field = format!(
                "finalResults(userId: {}) {{ nodes {{ rank exactScore prize }} }}",
                entry["user"]["id"]
            );
            let own = json!([{ "rank": entry["rank"], "exactScore": entry["exactScore"], "prize": entry["prize"] }]);
            assert_eq!(app.query(&field).await["nodes"], own, "seed {seed}");
        }

        app.hide(&users[0], false).await;
        app.hide(&users[10], true).await;
        app.remove_score(&users[20]).await;
        app.move_to(&users[30], "north").await;
        app.void(&app.event_ids().await[5..15]).await;
        assert_eq!(monday(&app, has_stages).await, before, "seed {seed}");
        let windows = r#"windows: [{key: "all"}, {key: "day", prizes: []}]"#;
        app.configure(&format!(
            "order: LOWEST_FIRST stages: {} decimals: 0 tiebreakers: [] segmentBy: [] {windows}",
            if has_stages { "{combine: AVERAGE, best: 1}" } else { "null" }
        ))
        .await;
        assert_eq!(monday(&app, has_stages).await, before, "seed {seed}");
    }
}

#[tokio::test]
async fn a_rename_shows_and_an_erased_user_keeps_only_their_place() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (app, other) = (stores.start().await, stores.start().await);
    app.configure(&format!(r#"segmentBy: ["region"] {}"#, daily("prizes: [{upToRank: 1, value: 9}]"))).await;
    app.increment("secret-id", 6).in_region("east").option(r#"metadata: "secret-note""#).await;
    app.increment("bob", 5).in_region("east").await;
    app.travel_to(TUESDAY).await;
    finalize(&app, MONDAY).await;
    let selection = "nodes { rank score prize metadata user { id name } }";
    let scopes = [MONDAY.to_owned(), format!(r#"{MONDAY} segment: {{attribute: "region", value: "east"}}"#)];
    let read = async |scope| {
        other.query(&format!("top(scope: {{{scope}}}) {{ {selection} }}")).await["nodes"].take()
    };
    for scope in &scopes {
        read(scope).await;
    }

    // Bob has no entry left that would lead a rename to this board.
    app.remove_score("bob").await;
    app.save_user("bob", r#"name: "Robert""#).await;
    app.save_user("bob", r#"name: "Rob""#).await;
    app.erase("secret-id").await;
    for (scope, prize) in scopes.iter().zip([json!(9), Value::Null]) {
        let expected = json!([
            { "rank": 1, "score": 6, "prize": prize, "metadata": null, "user": { "id": "…", "name": "Erased user" } },
            { "rank": 2, "score": 5, "prize": null, "metadata": null, "user": { "id": "bob", "name": "Rob" } },
        ]);
        let found = read(scope).await;
        assert!(same_json(&expected, &found) && !found.to_string().contains("secret"), "{found}");
    }
    app.increment("secret-id", 1).await;
    assert_eq!(
        app.query(r#"finalResults(userId: "secret-id") { nodes { rank } }"#).await["nodes"],
        json!([])
    );
    app.erase("secret-id").await;
    app.stores.set_clock(WEDNESDAY);
    app.increment("bob", 1).await;
    eventually(async || app.stores.database.holds("secret-").await, false).await;
}

#[tokio::test]
async fn other_boundaries_need_the_final_periods_to_be_given_up() {
    let app = TestApp::with_board_at(MONDAY_NOON, &daily("")).await;
    app.increment("ann", 1).await;
    app.travel_to(TUESDAY).await;
    finalize(&app, MONDAY).await;
    let weekly = r#"windows: [{key: "day", every: WEEK}]"#;
    let update = |settings, rest| {
        format!(r#"mutation {{ updateBoard(id: "default", settings: {{{settings}}} {rest}) {{ id }} }}"#)
    };
    for (settings, word) in [
        (r#"timeZone: "Asia/Tokyo""#, "timeZone"),
        (weekly, "windows"),
        (r#"windows: [{key: "all"}]"#, "left out"),
    ] {
        let message = app.refusal(&update(settings, "")).await.message;
        assert!([word, "final", "dropWindows"].iter().all(|word| message.contains(word)), "{message}");
    }
    app.ask(&update(weekly, r#"dropWindows: ["day"]"#)).await;
    app.increment("ann", 1).at(MONDAY_NOON).await;
    assert_eq!(app.top_in(MONDAY).await, ["1 ann 2"]);
    until_count(&app, "rankwire_results", 0).await;
}
