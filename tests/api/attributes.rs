//! Attributes with several values, attributes of a past time, and segments ranked by their average.

use crate::harness::*;

const BY_REGION: &str = r#"segmentBy: ["region"]"#;
const TOTALS: &str = r#"topSegments(attribute: "region")"#;
const AVERAGES: &str = r#"topSegments(attribute: "region", by: AVERAGE)"#;

fn in_regions(values: impl serde::Serialize) -> String {
    format!(r#"name: "N", attributes: [{{name: "region", values: {}}}]"#, json!(values))
}

#[tokio::test]
async fn a_user_counts_in_each_of_their_values_and_once_overall() {
    let app = TestApp::with_board(BY_REGION).await;
    app.save_user("kettle", &in_regions(["kitchen", "gifts", "kitchen"])).await;
    app.increment("kettle", 5).await;
    app.increment("scarf", 2).in_region("gifts").await;

    assert_eq!(app.top().await, ["1 kettle 5", "2 scarf 2"]);
    assert_eq!(app.rows(TOTALS).await, ["1 gifts 7", "2 kitchen 5"]);
    let shown = app.entry("kettle", "user { attributes { value values } }").await;
    assert_eq!(shown["user"]["attributes"], json!([{ "value": "kitchen", "values": ["kitchen", "gifts"] }]));

    app.save_user("kettle", &in_regions(["kitchen", "sale"])).await;
    assert_eq!(app.top_in(r#"segment: {attribute: "region", value: "gifts"}"#).await, ["1 scarf 2"]);
    // Equal totals, reached by one write, are still met once each.
    let first = app.page(r#"topSegments(attribute: "region", first: 1)"#).await;
    let rest = app.rows(&format!(r#"topSegments(attribute: "region", after: {})"#, first.end)).await;
    assert_eq!([first.rows, rest].concat(), ["1 kitchen 5", "2 sale 5", "3 gifts 2"]);
    assert_eq!(app.save_user("kettle", &in_regions([""; 0])).await["attributes"], json!([]));
}

#[tokio::test]
async fn bad_values_are_refused() {
    let app = TestApp::start().await;
    let long = |name| {
        format!(
            r#"{{name: "{name}", values: {}}}"#,
            json!(Vec::from_iter((0..16).map(|n| format!("{n:255}"))))
        )
    };
    for (input, code) in [
        (in_regions(Vec::from_iter((0..17).map(|n| n.to_string()))), "LIMIT_EXCEEDED"),
        (
            format!(r#"name: "N", attributes: [{}]"#, ["a", "b", "c", "d", "e"].map(long).concat()),
            "LIMIT_EXCEEDED",
        ),
        (in_regions(["a", ""]), "BAD_USER_INPUT"),
        (r#"name: "N", attributes: [{name: "region", value: "a", values: ["b"]}]"#.into(), "BAD_USER_INPUT"),
    ] {
        assert_eq!(
            app.refused_mutation(&format!(r#"saveUser(id: "u", user: {{{input}}}) {{ id }}"#)).await,
            code
        );
    }
}

#[tokio::test]
async fn a_late_write_does_not_take_a_user_back_to_an_earlier_region() {
    let windows = r#"windows: [{key: "all"}, {key: "month", every: MONTH}]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, &format!("{BY_REGION}, {windows}")).await;
    app.increment("ann", 1).in_region("west").await;
    app.increment("ann", 2).in_region("east").at("2025-12-10T00:00:00Z").await;

    assert_eq!(app.rows(TOTALS).await, ["1 west 3"]);
    let december = r#"topSegments(attribute: "region", scope: {window: "month", periodsAgo: 3})"#;
    assert_eq!(app.rows(december).await, ["1 east 2"]);
    // A client whose clock is a little behind means the present.
    app.increment("ann", 4).in_region("north").at("2026-03-02T11:59:58Z").await;
    assert_eq!(app.rows(TOTALS).await, ["1 north 7"]);
}

#[tokio::test]
async fn averages_rank_exactly_and_show_rounded() {
    let app = TestApp::with_board(&format!("{BY_REGION}, decimals: 0, ties: SHARED")).await;
    for (user, score, team) in [("a", 60, "X"), ("b", 50, "X"), ("c", 90, "Y")] {
        app.increment(user, score).in_region(team).await;
    }
    let mut live = app.watch(AVERAGES).await;
    assert_eq!(live.next_rows().await, ["1 Y 90", "2 X 55"]);
    assert_eq!(app.rows(TOTALS).await, ["1 X 110", "2 Y 90"]);

    app.increment("d", 21).in_region("Y").await;
    app.increment("e", 56).in_region("Z").await;
    live.until_rows(["1 Z 56", "2 Y 56", "3 X 55"]).await;
}

#[tokio::test]
async fn equal_totals_go_by_the_time_of_their_writes() {
    let app = TestApp::with_board_at(MONDAY_NOON, BY_REGION).await;
    app.increment("bob", 100).in_region("west").at("2026-02-02T00:00:00Z").await;
    app.increment("ann", 100).in_region("east").at("2026-02-01T00:00:00Z").await;
    assert_eq!(app.rows(TOTALS).await, ["1 east 100", "2 west 100"]);
}
