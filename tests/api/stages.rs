//! A score made of levels, races or rounds.

use crate::harness::*;

async fn play(app: &TestApp, user: &str, scores: &[i64]) {
    for (stage, score) in (1..).zip(scores) {
        app.set(user, score).in_stage(&format!("s{stage}")).await;
    }
}

async fn assert_refused(app: &Client, field: &str, word: &str) {
    let refusal = app.refusal(&format!("mutation {{ {field} {{ __typename }} }}")).await;
    assert!(refusal.code == "BAD_USER_INPUT" && refusal.message.contains(word), "{field}: {refusal:?}");
}

#[tokio::test]
async fn each_stage_has_its_ranking_and_a_reply_describes_its_stage() {
    let app = TestApp::with_board("stages: {}").await;
    play(&app, "ann", &[5, 1]).await;
    let (mut overall, mut second) = (app.watch("top").await, app.watch(r#"top(scope: {stage: "s2"})"#).await);
    let update = app.submit_best("bob", 4).in_stage("s2").await;

    assert_eq!((&update["score"], &update["rank"]), (&json!(4), &json!(1)));
    overall.until_rows(["1 ann 6", "2 bob 4"]).await;
    second.until_rows(["1 bob 4", "2 ann 1"]).await;
    assert_eq!(app.top_in(r#"stage: "unplayed""#).await, NO_ROWS);
    assert_eq!(app.entry("ann", "stageCount").await["stageCount"], 2);
    assert_eq!(column(&app.events("stage score").await, "/stage"), ["s1", "s2", "s2"]);
    assert_eq!(app.query(r#"scoresOf(userId: "ann") { score }"#).await, json!([{ "score": 6 }]));
}

#[tokio::test]
async fn only_the_best_count_and_the_next_moves_up_when_one_goes() {
    let app = TestApp::with_board("stages: {best: 3}").await;
    play(&app, "ann", &[9, 6, 9, 4]).await;
    assert_eq!(app.top().await, ["1 ann 24"]);

    app.void(&app.event_ids().await[..1]).await;
    assert_eq!(app.top().await, ["1 ann 19"]);
    app.set("ann", 7).in_stage("s5").await;
    app.set("ann", 1).in_stage("s3").await;
    assert_eq!(app.top().await, ["1 ann 17"]);
    assert_eq!(app.events("kind stage").await[4], json!({ "kind": "VOID", "stage": "s1" }));
}

#[tokio::test]
async fn an_average_needs_its_minimum_and_is_ranked_exactly() {
    let app = TestApp::with_board("stages: {combine: AVERAGE, atLeast: 3}, ties: SHARED").await;
    play(&app, "a", &[1, 1]).await;
    play(&app, "b", &[1, 0, 1]).await;
    assert_eq!(app.top().await, ["1 b 0.667"]);
    assert_eq!(app.top_in(r#"stage: "s1""#).await, ["1 a 1", "1 b 1"]);

    for stage in ["s1", "s2", "s3"] {
        app.set("c", "0.667").in_stage(stage).await;
    }
    assert_eq!(app.top().await, ["1 c 0.667", "2 b 0.667"]);
    assert_eq!(app.rows("scoreRange(min: 0.667, max: 0.667)").await.len(), 2);
    assert_eq!(app.query("rankOfScore(score: 0.667)").await, 1);
}

#[tokio::test]
async fn a_ref_can_move_a_result_to_another_stage() {
    let app = TestApp::with_board("stages: {}").await;
    app.increment("ann", 3).in_stage("s1").await;
    app.increment("ann", 5).in_stage("s2").named("race").await;
    app.increment("ann", 5).in_stage("s3").named("race").await;

    assert_eq!(app.top_in(r#"stage: "s2""#).await, NO_ROWS);
    assert_eq!(app.entry("ann", "score stageCount").await, json!({ "score": 8, "stageCount": 2 }));
    app.increment("bob", 5).in_stage("s3").named("race").await;
    assert_eq!(app.top().await, ["1 bob 5", "2 ann 3"]);
}

#[tokio::test]
async fn a_change_to_a_user_reaches_all_of_their_many_stages() {
    let app = TestApp::with_board(r#"stages: {}, segmentBy: ["region"]"#).await;
    app.increment("ann", 1).in_region("east").in_stage("s0").await;
    let change = |n| json!({ "userId": "ann", "value": 1, "options": { "stage": format!("s{n}") } });
    app.apply(&Vec::from_iter((1..300).map(change))).await;
    let totals = async |stage: &str| {
        app.rows(&format!(r#"topSegments(attribute: "region", scope: {{stage: {stage}}})"#)).await
    };
    for n in 0..40 {
        assert_eq!(totals(&format!(r#""s{n}""#)).await, ["1 east 1"]);
        app.top_in(&format!(r#"stage: "s{n}""#)).await;
    }

    // The harness compares the loaded rankings with SQL.
    app.move_to("ann", "west").await;
    assert_eq!(
        (totals("null").await, totals(r#""s7""#).await),
        (vec!["1 west 300".into()], vec!["1 west 1".into()])
    );
    app.erase("ann").await;
    for table in ["entries", "memberships", "totals"] {
        assert_eq!(app.stores.database.count(&format!("rankwire_{table}")).await, 0);
    }
}

#[tokio::test]
async fn only_the_stages_that_are_read_are_in_the_index() {
    let app = TestApp::with_board("stages: {}").await;
    let change = |n| json!({ "userId": "ann", "value": 1, "options": { "stage": format!("s{n}"), "user": { "name": "Ann" } } });
    app.apply(&Vec::from_iter((0..100).map(change))).await;
    app.top().await;
    app.top_in(r#"stage: "s7""#).await;
    assert_eq!(app.mutate("checkIndex { rankings }").await["rankings"], 2);
}

#[tokio::test]
async fn the_rule_can_change_even_after_events_were_dropped() {
    let app =
        TestApp::with_board_at(MONDAY_NOON, r#"stages: {ids: ["s1", "s2", "s3"]}, keepEvents: "P1D""#).await;
    play(&app, "ann", &[9, 6, 3]).await;
    let without_third = r#"updateBoard(id: "default", settings: {stages: {ids: ["s1", "s2"]}})"#;
    assert_refused(&app, without_third, "s3").await;
    assert_refused(&app, r#"updateBoard(id: "default", settings: {stages: null})"#, "on or off").await;
    app.travel_to("2026-03-09T12:00:00Z").await;
    eventually(async || app.event_ids().await.len(), 0).await;

    assert_refused(&app, without_third, "s3").await;
    app.configure("stages: {combine: AVERAGE, best: 2}").await;
    assert_eq!(app.top().await, ["1 ann 7.5"]);
    app.configure("stages: {atLeast: 4}").await;
    assert_eq!(app.top().await, NO_ROWS);
    app.set("ann", 1).in_stage("s4").await;
    assert_eq!(app.top().await, ["1 ann 19"]);
}

#[tokio::test]
async fn players_write_only_to_the_stages_that_are_listed() {
    let app =
        TestApp::with_board(r#"stages: {ids: ["s1"]}, visibility: PUBLIC, players: {operators: [BEST]}"#)
            .await;
    let player = app.granted(r#"role: PLAYER, userId: "ann""#).await;
    assert_eq!(player.submit_best("ann", 5).in_stage("s1").await["score"], 5);
    assert_eq!(player.submit_best("ann", 5).in_stage("invented").refused().await, "BAD_USER_INPUT");
    assert_eq!(app.refused_page(r#"top(scope: {stage: "invented"})"#).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn what_does_not_go_with_stages_is_refused_in_words() {
    let app = TestApp::start().await;
    for (settings, word) in [
        ("stages: {}, transfers: STAY", "STAY"),
        (r#"stages: {}, windows: [{key: "w", rolling: "P1D"}]"#, "rolling"),
        (r#"stages: {}, windows: [{key: "w", halfLife: "P1D"}]"#, "trending"),
        ("stages: {}, players: {operators: [BEST]}", "stages.ids"),
        ("stages: {}, order: LOWEST_FIRST", "atLeast"),
        ("stages: {best: 4, atLeast: 3}, order: LOWEST_FIRST", "atLeast"),
        ("stages: {best: 0}", "best"),
        ("stages: {atLeast: 0}", "atLeast"),
        (r#"stages: {ids: ["a"], atLeast: 2}"#, "atLeast"),
        (r#"stages: {ids: ["a", "a"]}"#, "twice"),
    ] {
        assert_refused(&app, &format!(r#"createBoard(id: "b", settings: {{{settings}}})"#), word).await;
    }
    app.create_board("golf", r#"stages: {ids: ["1", "2"], atLeast: 2}, order: LOWEST_FIRST"#).await;
    app.increment("ann", 1).await;
    assert_refused(&app, r#"setScore(board: "golf", userId: "ann", score: 1)"#, "options.stage").await;
    assert_refused(&app, r#"setScore(userId: "ann", score: 1, options: {stage: "1"})"#, "no stages").await;
    assert_refused(&app, r#"updateBoard(id: "default", settings: {stages: {}})"#, "on or off").await;
    assert_eq!(app.refused_page(r#"top(scope: {stage: "1"})"#).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn an_overall_score_may_exceed_64_bits() {
    let app = TestApp::with_board("stages: {}, decimals: 0").await;
    for stage in ["s1", "s2"] {
        app.set("ann", r#""9000000000000000000""#).in_stage(stage).await;
    }
    assert_eq!(app.top().await, ["1 ann 18000000000000000000"]);
    app.configure("stages: {combine: AVERAGE}").await;
    assert_eq!(app.top().await, ["1 ann 9000000000000000000"]);
}
