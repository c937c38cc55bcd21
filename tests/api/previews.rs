//! A write can be tried out, and a user's scores can be read without their ranks.

use crate::harness::*;

const MONTHLY: &str = r#"windows: [{ key: "all" }, { key: "month", every: MONTH, keepPeriods: 1 }]"#;

fn preview(change: &str) -> String {
    format!(
        "previewScore(change: {{ {change} }}) {{ window period {{ startsAt }} previousScore score changed }}"
    )
}

#[tokio::test]
async fn a_preview_gives_each_window_that_the_write_would_count_in() {
    let app = TestApp::with_board_at(MONDAY_NOON, MONTHLY).await;
    app.increment("mia", 100).at("2026-02-10T00:00:00Z").await;
    app.increment("mia", 20).await;

    let february = r#"userId: "mia", operator: BEST, value: 90, options: { at: "2026-02-11T00:00:00Z" }"#;
    let period = json!({ "startsAt": "2026-02-01T00:00:00Z" });
    assert_eq!(
        app.query(&preview(february)).await,
        json!([
            { "window": "all", "period": null, "previousScore": 120, "score": 120, "changed": false },
            { "window": "month", "period": period, "previousScore": 100, "score": 100, "changed": false },
        ])
    );
    let set = app.query(&preview(&february.replace("BEST", "SET"))).await;
    assert_eq!(column(&set, "/score"), ["110", "90"]);
    let dropped = r#"userId: "mia", value: 1, options: { at: "2025-02-11T00:00:00Z" }"#;
    assert_eq!(column(&app.query(&preview(dropped)).await, "/window"), ["all"]);
}

#[tokio::test]
async fn a_preview_is_refused_as_its_write_would_be() {
    let app = TestApp::with_board("decimals: 0").await;
    app.increment("mia", 1).await;

    assert_eq!(app.refused_query(&preview(r#"userId: "zoe", value: 1"#)).await, "NOT_FOUND");
    let fraction = app.refused_query(&preview(r#"userId: "mia", value: 0.5"#)).await;
    assert_eq!(fraction, app.increment("mia", 0.5).refused().await);
}

#[tokio::test]
async fn previews_leave_nothing_behind_among_the_writes_that_share_their_commit() {
    let app = TestApp::with_board(r#"segmentBy: ["region"]"#).await;
    app.increment("mia", 0).in_region("east").await;
    let profile = r#"options: { user: { name: "Other", attributes: [{ name: "region", value: "west" }] } }"#;

    let round = async |_| {
        let trial =
            async |user: &str| app.query(&preview(&format!("userId: {user:?}, value: 500, {profile}"))).await;
        tokio::join!(trial("mia"), app.increment("mia", 1).without_saving_the_user(), trial("zoe"));
    };
    futures_util::future::join_all((0..20).map(round)).await;

    assert_eq!(app.top().await, ["1 mia 20"]);
    assert_eq!(app.query(r#"user(id: "mia") { name }"#).await, json!({ "name": "mia" }));
    assert_eq!(app.query(r#"user(id: "zoe") { name }"#).await, Value::Null);
    assert_eq!(app.event_ids().await.len(), 21);
    let totals = app.query(r#"topSegments(attribute: "region") { nodes { value score } }"#).await;
    assert_eq!(totals["nodes"], json!([{ "value": "east", "score": 20 }]));
}

#[tokio::test]
async fn a_hidden_user_has_scores_in_the_present_periods_and_an_erased_one_has_none() {
    let settings = format!(r#"{MONTHLY}, tiebreakers: [{{ name: "deals" }}]"#);
    let app = TestApp::with_board_at(MONDAY_NOON, &settings).await;
    let scores = async || app.query(r#"scoresOf(userId: "mia") { window exactScore tiebreaks }"#).await;
    app.increment("mia", 100).tiebreaks(&[2]).at("2026-02-10T00:00:00Z").await;
    app.hide("mia", true).await;
    assert_eq!(scores().await, json!([{ "window": "all", "exactScore": "100", "tiebreaks": [2] }]));

    app.increment("mia", 0.5).await;
    assert_eq!(column(&scores().await, "/exactScore"), ["100.5", "0.5"]);

    app.erase("mia").await;
    assert_eq!(scores().await, json!([]));
}
