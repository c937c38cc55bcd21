//! Bad input gets its code and changes nothing.

use futures_util::future::{join, join_all};

use crate::harness::*;

fn bad_writes() -> Vec<(String, &'static str)> {
    let increment = |arguments: &str| format!("incrementScore({arguments}) {{ score }}");
    let with_options = |options: &str| increment(&format!(r#"userId: "mia", by: 1, options: {{{options}}}"#));
    let add = |arguments: &str| format!("addUser({arguments}) {{ id }}");
    let save = |input: &str| format!(r#"saveUser(id: "mia", user: {{{input}}}) {{ id }}"#);
    let (long, large) = ("x".repeat(256), "x".repeat(4096));
    let attributes: String = (0..17).map(|n| format!(r#"{{name: "a{n}", value: "v"}}"#)).collect();
    let changes = r#"{userId: "mia", value: 1}"#.repeat(1001);
    vec![
        (increment(r#"userId: "ghost", by: 1"#), "NOT_FOUND"),
        (increment(r#"userId: "mia", by: 1, board: "missing""#), "NOT_FOUND"),
        (increment(r#"userId: "mi\u0000a", by: 1"#), "BAD_USER_INPUT"),
        (increment(r#"userId: "mia", by: 1, board: "\u0000""#), "BAD_USER_INPUT"),
        (increment(r#"userId: "mia", by: 0.0001"#), "BAD_USER_INPUT"),
        (increment(r#"userId: "mia", by: "ten""#), "BAD_USER_INPUT"),
        (increment(r#"userId: "mia", by: "NaN""#), "BAD_USER_INPUT"),
        (increment(r#"userId: "mia", by: """#), "BAD_USER_INPUT"),
        (increment(r#"userId: "mia", by: true"#), "BAD_USER_INPUT"),
        (increment(r#"userId: "mia", by: "9223372036854775.807""#), "OUT_OF_RANGE"),
        (increment(r#"userId: "mia", by: 9223372036854776"#), "OUT_OF_RANGE"),
        (increment(r#"userId: "mia", by: 1e300"#), "OUT_OF_RANGE"),
        (increment(r#"userId: "mia", by: 1, idempotencyKey: "\u0000""#), "BAD_USER_INPUT"),
        (increment(&format!(r#"userId: "mia", by: 1, idempotencyKey: "{long}""#)), "LIMIT_EXCEEDED"),
        (increment(r#"userId: "new", by: 1, options: {user: {}}"#), "BAD_USER_INPUT"),
        (increment(r#"userId: "new", by: 0.0001, options: {user: {name: "New"}}"#), "BAD_USER_INPUT"),
        (
            increment(r#"userId: "mia", by: "9223372036854775.807", options: {user: {name: "M"}}"#),
            "OUT_OF_RANGE",
        ),
        (with_options("tiebreaks: [1]"), "BAD_USER_INPUT"),
        (with_options(r#"at: "2999-01-01T00:00:00Z""#), "BAD_USER_INPUT"),
        (with_options(r#"at: "2020-01-01T00:00:00""#), "BAD_USER_INPUT"),
        (with_options(&format!(r#"metadata: "{large}""#)), "LIMIT_EXCEEDED"),
        (add(r#"name: """#), "BAD_USER_INPUT"),
        (add(r#"name: "a\u0000b""#), "BAD_USER_INPUT"),
        (add(r#"name: "New", id: """#), "BAD_USER_INPUT"),
        (add(r#"name: "New", id: "\u0000""#), "BAD_USER_INPUT"),
        (add(r#"name: "New", board: "missing""#), "NOT_FOUND"),
        (add(r#"name: "mia""#), "ALREADY_EXISTS"),
        (add(&format!(r#"name: "{long}""#)), "LIMIT_EXCEEDED"),
        (add(&format!(r#"name: "New", id: "{}""#, "é".repeat(128))), "LIMIT_EXCEEDED"),
        (save(r#"name: """#), "BAD_USER_INPUT"),
        (save(r#"attributes: [{name: "region", value: "\u0000"}]"#), "BAD_USER_INPUT"),
        (save(r#"attributes: [{name: "", value: "east"}]"#), "BAD_USER_INPUT"),
        (save(&format!("attributes: [{attributes}]")), "LIMIT_EXCEEDED"),
        (save(&format!(r#"metadata: "{large}""#)), "LIMIT_EXCEEDED"),
        (r#"hideUser(id: "ghost") { id }"#.into(), "NOT_FOUND"),
        (r#"voidScoreEvents(ids: ["999999"]) { id }"#.into(), "NOT_FOUND"),
        (format!("applyScores(changes: [{changes}]) {{ score }}"), "LIMIT_EXCEEDED"),
    ]
}

/// Everything that a bad write could have touched.
async fn everything_about_mia(app: &TestApp) -> Value {
    let document = r#"{
        rank(userId: "mia") { score metadata achievedAt }
        scoreEvents(userId: "mia") { nodes { id voided } }
        users { nodes { id name metadata hidden attributes { name } } }
    }"#;
    app.post(document, json!({})).await
}

#[tokio::test]
async fn a_bad_write_gets_its_code_and_changes_nothing() {
    let app = TestApp::start().await;
    app.increment("mia", 5).await;
    let before = everything_about_mia(&app).await;

    let mut wrong = Vec::new();
    for (write, code) in bad_writes() {
        let refusal = app.refusal(&format!("mutation {{ {write} }}")).await;
        if refusal.code != code {
            wrong.push(format!("{write:.120}: {refusal:?}, expected {code}"));
        }
    }

    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(everything_about_mia(&app).await, before);
}

#[tokio::test]
async fn a_bad_write_fails_alone_among_good_ones() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 5), ("zoe", 0)]).await;
    let before = everything_about_mia(&app).await;
    let writes = bad_writes();

    // Sent together, so that they share transactions.
    for _ in 0..3 {
        let pairs = writes
            .iter()
            .map(|(write, _)| join(app.refused_mutation(write), app.increment("zoe", 1).into_future()));
        for ((write, code), (refused, _)) in writes.iter().zip(join_all(pairs).await) {
            assert_eq!(refused, *code, "{write:.120}");
        }
    }

    assert_eq!(app.entry("zoe", "score").await["score"], 3 * writes.len());
    assert_eq!(everything_about_mia(&app).await, before);
}

#[tokio::test]
async fn a_bad_read_gets_its_code() {
    let app = TestApp::start().await;
    app.increment("mia", 5).await;
    let crowd = format!("among(userIds: {:?})", (0..1001).map(|n| n.to_string()).collect::<Vec<_>>());

    let mut wrong = Vec::new();
    for (read, code) in [
        ("top(first: -1)", "BAD_USER_INPUT"),
        ("top(last: -1)", "BAD_USER_INPUT"),
        ("top(offset: -1)", "BAD_USER_INPUT"),
        ("top(first: 1001)", "LIMIT_EXCEEDED"),
        ("top(last: 1001)", "LIMIT_EXCEEDED"),
        (r#"top(after: "not a cursor")"#, "BAD_USER_INPUT"),
        (r#"top(before: "AAAA")"#, "BAD_USER_INPUT"),
        (r#"top(board: "missing")"#, "NOT_FOUND"),
        (r#"top(scope: {window: "missing"})"#, "BAD_USER_INPUT"),
        ("top(scope: {periodsAgo: 1})", "BAD_USER_INPUT"),
        (r#"top(scope: {at: "2026-01-01T00:00:00Z"})"#, "BAD_USER_INPUT"),
        (r#"top(scope: {segment: {attribute: "region", value: "east"}})"#, "BAD_USER_INPUT"),
        ("scoreRange(min: 2, max: 1)", "BAD_USER_INPUT"),
        ("scoreRange(first: -1)", "BAD_USER_INPUT"),
        ("scoreRange(min: 0.0001)", "BAD_USER_INPUT"),
        ("scoreRange(max: 1e30)", "OUT_OF_RANGE"),
        (r#"around(userId: "mia", radius: -1)"#, "BAD_USER_INPUT"),
        (r#"around(userId: "mia", radius: 101)"#, "LIMIT_EXCEEDED"),
        (&crowd, "LIMIT_EXCEEDED"),
        (r#"topSegments(attribute: "region")"#, "BAD_USER_INPUT"),
        (r#"entriesByUser(after: "not a cursor")"#, "BAD_USER_INPUT"),
        ("entriesByUser(first: 1001)", "LIMIT_EXCEEDED"),
        (r#"scoreEvents(after: "not a cursor")"#, "BAD_USER_INPUT"),
        ("scoreEvents(first: -1)", "BAD_USER_INPUT"),
        ("scoreEvents(last: 1001)", "LIMIT_EXCEEDED"),
        ("users(first: -1)", "BAD_USER_INPUT"),
        (r#"users(after: "not a cursor")"#, "BAD_USER_INPUT"),
        ("boards(first: 1001)", "LIMIT_EXCEEDED"),
        (r#"boards(after: "not a cursor")"#, "BAD_USER_INPUT"),
    ] {
        let outcome = app.try_ask(&format!("{{ {read} {{ pageInfo {{ hasNextPage }} }} }}"), json!({})).await;
        if !outcome.as_ref().is_err_and(|refusal| refusal.code == code) {
            wrong.push(format!("{read:.120}: {outcome:?}, expected {code}"));
        }
    }

    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[tokio::test]
async fn a_nul_in_a_read_is_never_an_internal_error() {
    let app = TestApp::start().await;
    app.configure(r#"segmentBy: ["region"]"#).await;
    app.increment("mia", 5).await;

    for read in [
        r#"user(id: "\u0000") { id }"#,
        r#"board(id: "\u0000") { id }"#,
        r#"rank(userId: "\u0000") { rank }"#,
        r#"users(search: "\u0000") { nodes { id } }"#,
        r#"scoreEvents(userId: "\u0000") { nodes { id } }"#,
        r#"top(scope: {segment: {attribute: "region", value: "\u0000"}}) { nodes { rank } }"#,
    ] {
        match app.try_ask(&format!("{{ {read} }}"), json!({})).await {
            Ok(found) => assert!(found.is_null() || found["nodes"] == json!([]), "{read}: {found}"),
            Err(refusal) => assert_eq!(refusal.code, "BAD_USER_INPUT", "{read}"),
        }
    }
}

#[tokio::test]
async fn a_set_or_best_score_needs_every_tiebreak() {
    let app = TestApp::with_board(r#"decimals: 0, tiebreakers: [{name: "a"}, {name: "b"}]"#).await;

    for write in [
        app.set("mia", 1),
        app.submit_best("mia", 1),
        app.set("mia", 1).tiebreaks(&[1]),
        app.increment("mia", 1).tiebreaks(&[1, 2, 3]),
        app.set("mia", 1).option("tiebreaks: [1, 0.5]"),
    ] {
        assert_eq!(write.refused().await, "BAD_USER_INPUT");
    }
    assert_eq!(app.top().await, NO_ROWS);
}

#[tokio::test]
async fn metadata_may_hold_any_json() {
    let app = TestApp::start().await;
    let metadata = json!({ "z": [1, 2.5, null, true], "a": { "nul": "\u{0}", "": "雪" }, "big": i64::MAX });
    let write = r#"mutation($json: JSON) {
        setScore(userId: "mia", score: 1, options: {metadata: $json, user: {name: "Mia", metadata: $json}}) { score }
    }"#;
    app.ask_with(write, json!({ "json": metadata })).await;

    let expected = json!({ "metadata": metadata, "user": { "metadata": metadata } });
    assert_eq!(app.entry("mia", "metadata user { metadata }").await, expected);
    assert_eq!(app.events("metadata user { metadata }").await, json!([expected]));
}
