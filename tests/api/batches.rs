//! `applyScores`: all the changes, in order, or none.

use crate::harness::*;

#[tokio::test]
async fn a_batch_applies_in_order_across_boards() {
    let app = TestApp::start().await;
    app.create_board("laps", "order: LOWEST_FIRST").await;
    let batch = r#"applyScores(changes: [
        {userId: "mia", value: 5, options: {user: {name: "Mia"}}}
        {userId: "mia", value: 60, operator: BEST, board: "laps"}
        {userId: "mia", value: 2, operator: SET}
        {userId: "mia", value: 70, operator: BEST, board: "laps"}
        {userId: "mia", value: 1}
    ]) { score previousScore changed }"#;
    let updates = app.mutate(batch).await;

    assert_eq!(column(&updates, "/score"), ["5", "60", "2", "60", "3"]);
    assert_eq!(column(&updates, "/previousScore"), ["null", "null", "5", "60", "2"]);
    assert_eq!(column(&updates, "/changed"), ["true", "true", "true", "false", "true"]);
    assert_eq!(app.top().await, ["1 mia 3"]);
    assert_eq!(app.rows(r#"top(board: "laps")"#).await, ["1 mia 60"]);
}

#[tokio::test]
async fn one_bad_change_undoes_the_whole_batch() {
    let app = TestApp::with_board(r#"segmentBy: ["region"]"#).await;
    app.create_board("other", "").await;
    app.increment("mia", 5).in_region("east").await;

    for (bad, code) in [
        (r#"{userId: "ghost", value: 1}"#, "NOT_FOUND"),
        (r#"{userId: "mia", value: 1, board: "missing"}"#, "NOT_FOUND"),
        (r#"{userId: "mia", value: "9223372036854770"}"#, "OUT_OF_RANGE"),
    ] {
        let batch = format!(
            r#"applyScores(changes: [
                {{userId: "mia", value: 1, options: {{user: {{name: "M", attributes: [{{name: "region", value: "west"}}]}}}}}}
                {{userId: "new", value: 1, board: "other", options: {{user: {{name: "New"}}}}}}
                {bad}
            ]) {{ score }}"#
        );
        let reply = app.post(&format!("mutation {{ {batch} }}"), json!({})).await;
        assert_eq!(reply["errors"][0]["extensions"], json!({ "code": code, "index": 2 }));
    }

    assert_eq!(
        app.entry("mia", "score user { name }").await,
        json!({ "score": 5, "user": { "name": "mia" } })
    );
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 east 5"]);
    assert_eq!(app.rows(r#"top(board: "other")"#).await, NO_ROWS);
    assert_eq!(app.query(r#"user(id: "new") { id }"#).await, Value::Null);
    assert_eq!(app.event_ids().await.len(), 1);
}

#[tokio::test]
async fn no_reader_sees_half_a_batch() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 50), ("zoe", 50)]).await;
    let transfers = async {
        for _ in 0..50 {
            app.apply(&[json!({ "userId": "mia", "value": -1 }), json!({ "userId": "zoe", "value": 1 })])
                .await;
        }
    };
    let audits = async {
        for _ in 0..100 {
            let scores = column(&app.query("top { nodes { score } }").await["nodes"], "/score");
            assert_eq!(scores.iter().map(|score| score.parse::<i64>().unwrap()).sum::<i64>(), 100);
        }
    };
    tokio::join!(transfers, audits);

    assert_eq!(app.top().await, ["1 zoe 100", "2 mia 0"]);
}

#[tokio::test]
async fn an_empty_batch_is_refused() {
    let app = TestApp::start().await;

    assert_eq!(app.refused_mutation("applyScores(changes: []) { score }").await, "BAD_USER_INPUT");
}
