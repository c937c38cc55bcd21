//! A ranking and a total for each value of a user attribute.

use crate::harness::*;

const BY_REGION: &str = r#"segmentBy: ["region"]"#;
const TOTALS: &str = r#"topSegments(attribute: "region")"#;

fn region(value: &str) -> String {
    format!(r#"segment: {{attribute: "region", value: {}}}"#, json!(value))
}

async fn sales(settings: &str) -> TestApp {
    let app = TestApp::with_board_at(MONDAY_NOON, &format!("{BY_REGION}, {settings}")).await;
    for (user, amount, home) in [("ann", 10, "east"), ("bob", 20, "east"), ("cyd", 25, "west")] {
        app.increment(user, amount).in_region(home).await;
    }
    app
}

#[tokio::test]
async fn one_write_ranks_nationally_regionally_and_in_the_totals() {
    let app = sales("").await;

    assert_eq!(app.top().await, ["1 cyd 25", "2 bob 20", "3 ann 10"]);
    assert_eq!(app.top_in(&region("east")).await, ["1 bob 20", "2 ann 10"]);
    assert_eq!(app.top_in(&region("nowhere")).await, NO_ROWS);
    assert_eq!(
        app.query(&format!("{TOTALS} {{ nodes {{ rank value score memberCount }} }}")).await["nodes"],
        json!([
            { "rank": 1, "value": "east", "score": 30, "memberCount": 2 },
            { "rank": 2, "value": "west", "score": 25, "memberCount": 1 },
        ])
    );
}

#[tokio::test]
async fn every_read_works_within_a_segment() {
    let app = sales("").await;
    let scope = format!("scope: {{{}}}", region("east"));

    let entry = app.query(&format!(r#"rank(userId: "bob", {scope}) {{ rank topPercent }}"#)).await;
    assert_eq!((entry["rank"].as_i64(), entry["topPercent"].as_f64()), (Some(1), Some(50.0)));
    assert_eq!(app.query(&format!(r#"rank(userId: "cyd", {scope}) {{ rank }}"#)).await, Value::Null);
    assert_eq!(app.query(&format!("rankOfScore(score: 15, {scope})")).await, 2);
    assert_eq!(app.rows(&format!("scoreRange(min: 15, {scope})")).await, ["1 bob 20"]);
    assert_eq!(app.rows(&format!(r#"around(userId: "ann", {scope})"#)).await, ["1 bob 20", "2 ann 10"]);
    assert_eq!(app.rows(&format!(r#"among(userIds: ["ann", "cyd"], {scope})"#)).await, ["2 ann 10"]);
    assert_eq!(app.rows(&format!("entriesByUser({scope})")).await, ["2 ann 10", "1 bob 20"]);
}

#[tokio::test]
async fn a_transfer_moves_open_periods_and_leaves_ended_ones() {
    let app = sales(r#"windows: [{key: "all"}, {key: "day", every: DAY}]"#).await;
    app.travel_to("2026-03-03T12:00:00Z").await;
    app.increment("bob", 1).await;
    app.move_to("bob", "west").await;
    let totals =
        async |scope| app.rows(&format!(r#"topSegments(attribute: "region", scope: {{{scope}}})"#)).await;

    assert_eq!(app.top_in(&region("west")).await, ["1 cyd 25", "2 bob 21"]);
    assert_eq!(totals("").await, ["1 west 46", "2 east 10"]);
    assert_eq!(totals(r#"window: "day""#).await, ["1 west 1"]);
    let yesterday = r#"window: "day", periodsAgo: 1"#;
    assert_eq!(totals(yesterday).await, ["1 east 30", "2 west 25"]);

    app.increment("bob", 2).at(MONDAY_NOON).await;
    app.hide("bob", true).await;
    app.hide("bob", false).await;
    assert_eq!(app.top_in(&format!("{yesterday}, {}", region("east"))).await, ["1 bob 22", "2 ann 10"]);
    assert_eq!(totals(yesterday).await, ["1 east 32", "2 west 25"]);
}

#[tokio::test]
async fn voiding_a_removal_after_a_transfer_leaves_ended_periods_in_their_old_segment() {
    let app = sales(r#"windows: [{key: "all"}, {key: "day", every: DAY}]"#).await;
    app.travel_to("2026-03-03T12:00:00Z").await;
    app.increment("bob", 1).await;
    app.remove_score("bob").await;
    app.move_to("bob", "west").await;
    app.increment("bob", 0).at(MONDAY_NOON).await;
    app.void(&app.event_ids().await[4..5]).await;
    let totals =
        async |scope| app.rows(&format!(r#"topSegments(attribute: "region", scope: {{{scope}}})"#)).await;

    assert_eq!(totals("").await, ["1 west 46", "2 east 10"]);
    assert_eq!(totals(r#"window: "day""#).await, ["1 west 1"]);
    assert_eq!(totals(r#"window: "day", periodsAgo: 1"#).await, ["1 east 30", "2 west 25"]);
}

#[tokio::test]
async fn a_transfer_keeps_the_place_among_ties_on_every_board() {
    let app = sales("").await;
    app.create_board("other", BY_REGION).await;
    app.increment("ann", 7).on("other").await;
    app.increment("cyd", 7).on("other").await;
    app.increment("ann", 1).in_region("west").await;

    let west = format!(r#"top(board: "other", scope: {{{}}})"#, region("west"));
    assert_eq!(app.rows(&west).await, ["1 ann 7", "2 cyd 7"]);
}

#[tokio::test]
async fn a_user_without_the_attribute_is_in_no_segment() {
    let app = sales("").await;
    app.increment("dee", 99).await;
    app.save_user("cyd", r#"attributes: [{name: "region", value: null}]"#).await;
    assert_eq!(app.rows(TOTALS).await, ["1 east 30"]);
    assert_eq!(app.page("top").await.total, 4);

    app.move_to("dee", "north").await;
    assert_eq!(app.rows(TOTALS).await, ["1 north 99", "2 east 30"]);
}

#[tokio::test]
async fn totals_follow_sets_hiding_removing_and_erasing() {
    let app = sales("").await;

    app.set("ann", 1).await;
    assert_eq!(app.rows(TOTALS).await, ["1 west 25", "2 east 21"]);
    app.hide("bob", true).await;
    app.increment("bob", 100).in_region("west").await;
    assert_eq!(app.rows(TOTALS).await, ["1 west 25", "2 east 1"]);
    app.hide("bob", false).await;
    assert_eq!(app.rows(TOTALS).await, ["1 west 145", "2 east 1"]);
    app.remove_score("ann").await;
    app.erase("cyd").await;
    assert_eq!(app.rows(TOTALS).await, ["1 west 120"]);
}

#[tokio::test]
async fn totals_use_the_boards_order_and_tie_rule_and_are_paged() {
    let app = sales("order: LOWEST_FIRST, ties: SHARED").await;
    app.increment("dee", 25).in_region("north").await;

    let first = app.page(r#"topSegments(attribute: "region", first: 1)"#).await;
    assert_eq!(first.rows, ["1 west 25"]);
    assert_eq!((first.total, first.has_next), (3, true));
    let rest = app.page(&format!(r#"topSegments(attribute: "region", after: {})"#, first.end)).await;
    assert_eq!(rest.rows, ["1 north 25", "3 east 30"]);
    assert_eq!(app.refused_page(&format!("top(after: {})", first.end)).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn the_first_segment_to_reach_a_total_leads_the_tie() {
    let app = sales("").await;
    app.increment("cyd", 5).await;
    app.increment("dee", 0).in_region("east").await;
    app.save_user("ann", r#"name: "Ann""#).await;

    assert_eq!(app.rows(TOTALS).await, ["1 east 30", "2 west 30"]);
}

#[tokio::test]
async fn totals_name_their_period_and_refuse_a_segment() {
    let app = sales(r#"windows: [{key: "day", every: DAY}]"#).await;
    let totals =
        app.query(&format!("{TOTALS} {{ period {{ startsAt }} edges {{ node {{ value }} }} }}")).await;

    assert_eq!(totals["period"]["startsAt"], "2026-03-02T00:00:00Z");
    assert_eq!(column(&totals["edges"], "/node/value"), ["east", "west"]);
    let within = format!(r#"topSegments(attribute: "region", scope: {{{}}})"#, region("east"));
    assert_eq!(app.refused_page(&within).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn attributes_and_values_that_look_alike_stay_apart() {
    let app = TestApp::with_board(r#"segmentBy: ["a", "a:b"]"#).await;
    let segments = [("a", "b:c"), ("a:b", "c"), ("a", "C"), ("a", "c"), ("a", "c "), ("a", "{雪}")];
    for (n, (name, value)) in segments.iter().enumerate() {
        app.save_user(
            &n.to_string(),
            &format!(r#"name: "N", attributes: [{{name: "{name}", value: "{value}"}}]"#),
        )
        .await;
        app.increment(&n.to_string(), 1).await;
    }

    for (n, (name, value)) in segments.iter().enumerate() {
        let scope = format!(r#"segment: {{attribute: "{name}", value: "{value}"}}"#);
        assert_eq!(app.top_in(&scope).await, [format!("1 {n} 1")]);
    }
    assert_eq!(app.page(r#"topSegments(attribute: "a")"#).await.total, 5);
}

#[tokio::test]
async fn the_longest_names_fit_together() {
    let app = TestApp::start().await;
    let long = "x".repeat(255);
    app.create_board(&long, &format!(r#"segmentBy: ["{long}"], windows: [{{key: "{long}", every: YEAR}}]"#))
        .await;
    app.save_user(&long, &format!(r#"name: "N", attributes: [{{name: "{long}", value: "{long}"}}]"#)).await;
    app.increment(&long, 1).on(&long).key(&long).await;

    let read =
        format!(r#"top(board: "{long}", scope: {{segment: {{attribute: "{long}", value: "{long}"}}}})"#);
    assert_eq!(app.rows(&read).await, [format!("1 {long} 1")]);
}
