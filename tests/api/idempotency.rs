//! A write with a key counts once, however often it is sent.

use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn a_repeated_key_writes_nothing_and_returns_the_first_scores() {
    let app = TestApp::start().await;
    assert_eq!(app.increment("mia", 10).key("k").await["replayed"], false);
    app.increment("mia", 1).await;
    let app = app.restart().await;
    let again = app.increment("mia", 10).key("k").await;

    assert_eq!(
        [&again["replayed"], &again["score"], &again["previousScore"]],
        [&json!(true), &json!(10), &Value::Null]
    );
    assert_eq!(app.top().await, ["1 mia 11"]);
    assert_eq!(app.event_ids().await.len(), 2);
}

#[tokio::test]
async fn a_key_with_other_arguments_is_a_conflict() {
    let app = TestApp::start().await;
    app.create_board("other", "").await;
    app.increment("mia", 10).key("k").await;

    for write in [
        app.increment("mia", 20),
        app.increment("zoe", 10),
        app.set("mia", 10),
        app.increment("mia", 10).on("other"),
        app.increment("mia", 10).option("metadata: 1"),
        app.increment("mia", 10).in_region("east"),
    ] {
        assert_eq!(write.key("k").refused().await, "IDEMPOTENCY_CONFLICT");
    }
    assert_eq!(app.top().await, ["1 mia 10"]);
}

#[tokio::test]
async fn the_same_number_in_another_spelling_is_no_conflict() {
    let app = TestApp::start().await;
    app.increment("mia", 10).key("k").await;

    assert_eq!(app.increment("mia", r#""10.0""#).key("k").await["replayed"], true);
}

#[tokio::test]
async fn a_key_counts_once_when_two_nodes_get_it_at_the_same_instant() {
    let (left, right) = TestApp::pair().await;
    for round in 0..10 {
        let key = format!("k{round}");
        let writes =
            [&left, &right, &left, &right].map(|node| node.increment("mia", 10).key(&key).into_future());
        let updates = join_all(writes).await;

        assert_eq!(updates.iter().filter(|update| update["replayed"] == false).count(), 1);
        assert!(updates.iter().all(|update| update["score"] == 10 * (round + 1)), "{updates:?}");
    }

    assert_eq!(right.increment("mia", 20).key("k0").refused().await, "IDEMPOTENCY_CONFLICT");
    assert_eq!(left.top().await, ["1 mia 100"]);
}

#[tokio::test]
async fn a_refused_write_does_not_use_up_its_key() {
    let app = TestApp::start().await;
    assert_eq!(app.increment("mia", 1).without_saving_the_user().key("k").refused().await, "NOT_FOUND");

    assert_eq!(app.increment("mia", 1).key("k").await["replayed"], false);
}

#[tokio::test]
async fn a_batch_has_one_key() {
    let app = TestApp::start().await;
    app.increment("mia", 0).await;
    let batch = r#"applyScores(idempotencyKey: "k", changes: [{userId: "mia", value: 1}, {userId: "mia", value: 2}])
        { score replayed }"#;
    app.mutate(batch).await;

    assert_eq!(
        app.mutate(batch).await,
        json!([{ "score": 1, "replayed": true }, { "score": 3, "replayed": true }])
    );
    assert_eq!(app.top().await, ["1 mia 3"]);
}

#[tokio::test]
async fn keys_are_compared_byte_for_byte() {
    let app = TestApp::start().await;
    for key in ["k", "K", "k ", "ķ"] {
        app.increment("mia", 1).key(key).await;
    }

    assert_eq!(app.top().await, ["1 mia 4"]);
}

#[tokio::test]
async fn a_key_lasts_seven_days() {
    let app = TestApp::with_board_at(MONDAY_NOON, "").await;
    app.increment("mia", 10).key("k").await;

    app.travel_to("2026-03-09T11:59:00Z").await;
    assert_eq!(app.increment("mia", 10).key("k").await["replayed"], true);
    app.travel_to("2026-03-10T12:00:00Z").await;
    eventually(async || app.increment("mia", 10).key("k").await["score"].take(), 20).await;
    assert_eq!(app.increment("mia", 10).key("k").await["score"], 20);
}

#[tokio::test]
async fn backends_share_their_keys_and_each_player_has_their_own() {
    let app = TestApp::with_board("players: {operators: [INCREMENT]}").await;
    app.increment("mia", 1).key("k").await;
    app.increment("zoe", 0).await;

    assert_eq!(app.granted("role: WRITER").await.increment("mia", 1).key("k").await["replayed"], true);
    for user in ["mia", "zoe"] {
        let player = app.granted(&format!(r#"role: PLAYER, userId: "{user}", boards: ["default"]"#)).await;
        assert_eq!(player.increment(user, 1).key("k").await["replayed"], false);
        assert_eq!(player.increment(user, 1).key("k").await["replayed"], true);
    }
    assert_eq!(app.top().await, ["1 mia 2", "2 zoe 1"]);
}

#[tokio::test]
async fn the_order_of_keys_and_attributes_is_no_conflict() {
    let app = TestApp::start().await;
    let write = |json: &str, attributes: &str| {
        let options = format!(
            r#"metadata: {json}, user: {{name: "Mia", metadata: {json}, attributes: [{attributes}]}}"#
        );
        app.increment("mia", 1).without_saving_the_user().option(&options).key("k")
    };
    write("{a: 1, b: [{c: 2, d: 3}]}", r#"{name: "x", value: "1"}, {name: "y", value: "2"}"#).await;
    let retry =
        write("{b: [{d: 3, c: 2}], a: 1}", r#"{name: "y", value: "2"}, {name: "x", value: "1"}"#).await;

    assert_eq!(retry["replayed"], true);
}

#[tokio::test]
async fn a_retry_after_its_user_was_erased_is_answered_and_brings_nobody_back() {
    let app = TestApp::start().await;
    app.increment("mia", 10).key("k").await;
    app.erase("mia").await;
    let retry = app.increment("mia", 10).key("k").await;

    assert_eq!(
        [&retry["replayed"], &retry["score"], &retry["rank"]],
        [&json!(true), &json!(10), &Value::Null]
    );
    assert_eq!(app.query(r#"user(id: "mia") { id }"#).await, Value::Null);
}

#[tokio::test]
async fn a_players_retry_uses_none_of_their_rate_and_outlasts_the_bounds() {
    let rules = |most| format!("players: {{operators: [INCREMENT], maxValue: {most}, writesPerMinute: 2}}");
    let app = TestApp::with_board_at(MONDAY_NOON, &rules(100)).await;
    let player = app.granted(r#"role: PLAYER, userId: "mia", boards: ["default"]"#).await;
    player.increment("mia", 50).key("k").await;
    assert_eq!(player.increment("mia", 50).key("k").await["replayed"], true);
    assert_eq!(player.increment("mia", 1).await["score"], 51);

    app.configure(&rules(10)).await;
    assert_eq!(player.increment("mia", 50).key("k").await["replayed"], true);
    assert_eq!(player.increment("mia", 50).key("other").refused().await, "OUT_OF_RANGE");
}
