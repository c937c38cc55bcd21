//! A question that is asked often is answered from a cache, which must never show.

use crate::harness::*;

/// Asks often enough for the answer to be cached.
async fn ask_often(app: &TestApp, document: &str) -> Value {
    let first = app.post(document, json!({})).await;
    for _ in 0..3 {
        assert_eq!(app.post(document, json!({})).await, first);
    }
    first
}

#[tokio::test]
async fn a_repeated_query_sees_every_kind_of_change_on_another_node() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (writer, reader) = (stores.start().await, stores.start().await);
    writer.configure(r#"windows: [{key: "day", every: DAY}], segmentBy: ["region"]"#).await;
    let fields = [
        "top { period { endsAt } nodes { score metadata user { name metadata attributes { value } } } }",
        r#"top(scope: {segment: {attribute: "region", value: "west"}}) { totalCount }"#,
        r#"topSegments(attribute: "region") { nodes { value score memberCount } }"#,
        r#"rankOfScore(score: 1) board { title }"#,
        r#"rankOfScore(score: 1) user(id: "zoe") { name }"#,
        r#"rankOfScore(score: 1) scoreEvents { nodes { kind } }"#,
        r#"rankOfScore(score: 1) boards { nodes { id } }"#,
    ];
    let changes = [
        r#"incrementScore(userId: "mia", by: 5, options: {user: {name: "Mia"}}) { score }"#,
        r#"incrementScore(userId: "mia", by: 0) { score }"#,
        r#"saveUser(id: "mia", user: {metadata: "avatar"}) { id }"#,
        r#"saveUser(id: "mia", user: {attributes: [{name: "desk", value: "7"}]}) { id }"#,
        r#"saveUser(id: "mia", user: {attributes: [{name: "region", value: "west"}]}) { id }"#,
        r#"saveUser(id: "zoe", user: {name: "Zoe"}) { id }"#,
        r#"updateBoard(id: "default", settings: {title: "Sales"}) { id }"#,
        r#"createBoard(id: "other") { id }"#,
        r#"hideUser(id: "mia") { id }"#,
        r#"hideUser(id: "mia", hidden: false) { id }"#,
        r#"clearBoard(id: "default") { id }"#,
        r#"setScore(userId: "mia", score: 2) { score }"#,
    ];

    for (step, change) in changes.iter().enumerate() {
        writer.mutate(change).await;
        for field in fields {
            let never_asked_before = writer.post(&format!("query Step{step} {{ {field} }}"), json!({})).await;
            assert_eq!(never_asked_before.get("errors"), None);
            assert_eq!(ask_often(&reader, &format!("{{ {field} }}")).await, never_asked_before, "{change}");
        }
    }
}

#[tokio::test]
async fn a_repeated_query_sees_time_pass() {
    let windows = r#"windows: [{key: "day", every: DAY, keepPeriods: 0}, {key: "hot", halfLife: "P1D"}]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, windows).await;
    app.increment("mia", 8).await;
    let answers = async || {
        let mut answers = Vec::new();
        for scope in ["", r#"window: "hot""#, &format!(r#"at: "{MONDAY_NOON}""#)] {
            let document = format!(r#"{{ rank(userId: "mia", scope: {{{scope}}}) {{ score }} }}"#);
            let entry = root_field(&ask_often(&app, &document).await);
            answers.push(entry.map_or_else(|refusal| refusal.code, |entry| text(&entry["score"])));
        }
        answers
    };
    assert_eq!(answers().await, ["8", "8", "8"]);

    app.travel_to("2026-03-03T12:00:00Z").await;
    assert_eq!(answers().await, ["null", "4", "NOT_FOUND"]);
}
