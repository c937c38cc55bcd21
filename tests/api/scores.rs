//! The basic jobs: adding users, and the three ways to write a score.

use crate::harness::*;

#[tokio::test]
async fn a_new_user_is_ranked_at_once_on_zero() {
    let app = TestApp::start().await;
    let id = text(&app.mutate(r#"addUser(name: "wade") { id }"#).await["id"]);

    assert_eq!(
        app.entry(&id, "rank score user { name }").await,
        json!({ "rank": 1, "score": 0, "user": { "name": "wade" } })
    );
    assert_eq!(app.refused_mutation(r#"addUser(name: "wade") { id }"#).await, "ALREADY_EXISTS");
    assert_eq!(app.events("kind value").await, json!([{ "kind": "INCREMENT", "value": 0 }]));
}

#[tokio::test]
async fn rank_one_is_the_best() {
    let app = TestApp::start().await;
    app.mutate(r#"addUser(name: "Idle", id: "idle") { id }"#).await;
    app.mutate(r#"addUser(name: "Wade", id: "wade") { id }"#).await;
    app.increment("wade", 1).without_saving_the_user().await;

    assert_eq!(app.top().await, ["1 wade 1", "2 idle 0"]);
}

#[tokio::test]
async fn one_of_many_who_claim_a_name_at_once_gets_it() {
    let app = TestApp::start().await;
    let claims = (0..10).map(|_| app.try_ask(r#"mutation { addUser(name: "wade") { id } }"#, json!({})));
    let outcomes = futures_util::future::join_all(claims).await;

    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 1);
    assert_eq!(app.page("top").await.total, 1);
}

#[tokio::test]
async fn an_unknown_user_gets_no_entry() {
    let app = TestApp::start().await;

    assert_eq!(app.increment("ghost", 1).without_saving_the_user().refused().await, "NOT_FOUND");
    assert_eq!(app.entry("ghost", "rank").await, Value::Null);
    assert_eq!(app.top().await, NO_ROWS);
}

#[tokio::test]
async fn names_come_back_whole() {
    let app = TestApp::start().await;
    let longest = "🥤".repeat(255);
    let names = ["a:b", "雪碧 🥤", "<b>\"it's\"</b> \\ %_", "null", &longest];
    for name in names {
        app.ask_with("mutation($name: String!) { addUser(name: $name) { id } }", json!({ "name": name }))
            .await;
    }
    let app = app.restart().await;

    assert_eq!(column(&app.query("top { nodes { user { name } } }").await["nodes"], "/user/name"), names);
}

#[tokio::test]
async fn ids_are_compared_byte_for_byte() {
    let app = TestApp::start().await;
    let longest = "x".repeat(255);
    let ids = ["Bob", "bob", "bob ", "böb", "a:b{c}", "a:b", "1", "01", "🥤", &longest];
    for id in ids {
        app.increment(id, 1).await;
    }

    assert_eq!(app.top_ids().await, ids);
    assert_eq!(app.restart().await.top_ids().await, ids);
}

#[tokio::test]
async fn two_products_may_share_a_name_but_not_an_id() {
    let app = TestApp::start().await;
    for id in ["p1", "p2"] {
        app.mutate(&format!(r#"addUser(name: "Lamp", id: "{id}") {{ id }}"#)).await;
        app.increment(id, 1).without_saving_the_user().await;
    }

    assert_eq!(app.top().await, ["1 p1 1", "2 p2 1"]);
    assert_eq!(app.refused_mutation(r#"addUser(name: "Desk", id: "p1") { id }"#).await, "ALREADY_EXISTS");
}

#[tokio::test]
async fn nobody_is_added_on_zero_where_zero_would_lead() {
    let app = TestApp::with_board("order: LOWEST_FIRST").await;

    assert_eq!(app.refused_mutation(r#"addUser(name: "Wade", id: "wade") { id }"#).await, "BAD_USER_INPUT");
    assert_eq!(app.query(r#"user(id: "wade") { id }"#).await, Value::Null);
}

#[tokio::test]
async fn a_refund_lowers_a_commission_exactly() {
    let app = TestApp::with_board("decimals: 2").await;
    app.increment("ann", "2000.00").await;

    assert_eq!(app.increment("ann", "-150.25").await["score"], 1849.75);
    assert_eq!(app.top().await, ["1 ann 1849.75"]);
}

#[tokio::test]
async fn a_write_reports_what_it_did() {
    let app = TestApp::start().await;
    app.increment("zoe", 7).await;

    assert_eq!(app.increment("mia", 5).await["previousScore"], Value::Null);
    assert_eq!(
        app.increment("mia", 2.5).await,
        json!({
            "user": { "id": "mia", "name": "mia" },
            "score": 7.5, "exactScore": "7.5", "previousScore": 5, "rank": 1, "changed": true, "replayed": false, "eventId": app.event_ids().await[2],
            "windows": [{ "window": "all", "score": 7.5, "previousScore": 5, "rank": 1, "changed": true }],
        })
    );
}

#[tokio::test]
async fn a_set_score_replaces_the_old_one_even_with_zero() {
    let app = TestApp::start().await;
    for score in [5, 0, 3] {
        assert_eq!(app.set("mia", score).await["score"], score);
        assert_eq!(app.entry("mia", "score").await["score"], score);
    }
}

#[tokio::test]
async fn the_best_result_is_kept_whole() {
    let app = TestApp::with_board(r#"tiebreakers: [{name: "stars"}]"#).await;
    app.submit_best("mia", 100).tiebreaks(&[1]).option(r#"metadata: {run: "first"}"#).await;
    let worse = app.submit_best("mia", 50).tiebreaks(&[9]).option(r#"metadata: {run: "second"}"#).await;

    assert_eq!((&worse["score"], &worse["changed"]), (&json!(100), &json!(false)));
    let kept = json!({ "score": 100, "tiebreaks": [1], "metadata": { "run": "first" } });
    assert_eq!(app.entry("mia", "score tiebreaks metadata").await, kept);

    app.submit_best("mia", 100).tiebreaks(&[2]).await;
    let improved = json!({ "score": 100, "tiebreaks": [2], "metadata": null });
    assert_eq!(app.entry("mia", "score tiebreaks metadata").await, improved);
}

#[tokio::test]
async fn the_best_time_is_the_lowest() {
    let app = TestApp::with_board("order: LOWEST_FIRST").await;
    for time in [61.5, 59.25, 60.0] {
        app.submit_best("mia", time).await;
    }

    assert_eq!(app.top().await, ["1 mia 59.25"]);
}

#[tokio::test]
async fn an_increment_adds_each_tiebreak_to_its_own() {
    let app = TestApp::with_board(r#"tiebreakers: [{name: "difference"}, {name: "goals"}]"#).await;
    app.increment("lions", 3).tiebreaks(&[2, 3]).await;
    app.increment("lions", 0).tiebreaks(&[-3, 1]).await;
    app.increment("lions", 1).await;

    assert_eq!(app.entry("lions", "score tiebreaks").await, json!({ "score": 4, "tiebreaks": [-1, 4] }));
}

#[tokio::test]
async fn an_entry_is_dated_by_the_write_that_reached_its_score() {
    let app = TestApp::with_board_at(MONDAY_NOON, "").await;
    app.set("mia", 5).await;
    app.travel_to("2026-03-02T13:00:00Z").await;
    app.set("mia", 5).await;
    assert_eq!(app.entry("mia", "achievedAt").await["achievedAt"], MONDAY_NOON);

    app.travel_to("2026-03-02T14:00:00Z").await;
    app.set("mia", 6).at("2026-03-02T15:30:00+02:00").await;
    assert_eq!(app.entry("mia", "achievedAt").await["achievedAt"], "2026-03-02T13:30:00Z");
}

#[tokio::test]
async fn a_score_is_a_number_or_a_string() {
    let app = TestApp::start().await;
    app.save_user("mia", r#"name: "Mia""#).await;
    let set = r#"mutation($score: Score!) { setScore(userId: "mia", score: $score) { exactScore } }"#;
    for (sent, stored) in [
        (json!(0.300_000_000_000_000_04), "0.3"),
        (json!("-0.001"), "-0.001"),
        (json!("1.5000000"), "1.5"),
        (json!(1e6), "1000000"),
        (json!(-0.0), "0"),
        (json!("9223372036854775.807"), "9223372036854775.807"),
    ] {
        assert_eq!(app.ask_with(set, json!({ "score": sent })).await["exactScore"], stored);
    }
}

#[tokio::test]
async fn a_removed_score_starts_again_from_nothing() {
    let app = TestApp::start().await;
    app.create_board("other", "").await;
    app.increment_each(&[("mia", 10), ("zoe", 3)]).await;
    app.increment("mia", 1).on("other").await;

    assert_eq!(app.remove_score("mia").await, true);
    assert_eq!(app.remove_score("mia").await, false);
    assert_eq!(app.top().await, ["1 zoe 3"]);
    assert_eq!(app.rows(r#"top(board: "other")"#).await, ["1 mia 1"]);

    app.increment("mia", 3).await;
    assert_eq!(app.top().await, ["1 zoe 3", "2 mia 3"]);
}

#[tokio::test]
async fn increments_that_arrive_together_all_count() {
    let app = TestApp::start().await;
    let updates =
        futures_util::future::join_all((0..100).map(|_| app.increment("mia", 1).into_future())).await;
    let mut scores: Vec<_> = updates.iter().map(|update| update["score"].as_i64().unwrap()).collect();
    scores.sort_unstable();

    assert_eq!(scores, (1..=100).collect::<Vec<_>>());
    assert_eq!(app.top().await, ["1 mia 100"]);
}

#[tokio::test]
async fn scores_and_ties_survive_a_restart() {
    let app = TestApp::start().await;
    app.increment_each(&[("m", 10), ("z", 10), ("a", 10)]).await;
    let app = app.restart().await;
    app.increment("b", 10).await;

    assert_eq!(app.top_ids().await, ["m", "z", "a", "b"]);
}
