//! A change to a user reads only their recent entries. It must reach the older ones all the same.

use crate::harness::*;

const NOW: &str = "2026-03-20T12:30:00Z";
/// More than a change reads at once, and than one step of a job puts right.
const HOURS: i64 = 250;
const BOARDS: [&str; 2] = ["default", "other"];

fn hours_ago(hours: i64) -> String {
    (NOW.parse::<jiff::Timestamp>().unwrap() - jiff::SignedDuration::from_hours(hours)).to_string()
}

/// Mia has 2 and Zoe 1 in each hour, both in the east, and the oldest hour is in the index.
async fn app_with_long_past() -> TestApp {
    let settings = r#"windows: [{key: "hour", every: HOUR}, {key: "all"}, {key: "again", every: HOUR}], segmentBy: ["region"]"#;
    let app = TestApp::with_board_at(NOW, settings).await;
    app.mutate(&format!(r#"createBoard(id: "other", settings: {{{settings}}}) {{ id }}"#)).await;
    for (user, value) in [("mia", 2), ("zoe", 1)] {
        app.save_user(
            user,
            &format!(r#"name: "Old {user}", attributes: [{{name: "region", value: "east"}}]"#),
        )
        .await;
        for board in BOARDS {
            let change = |hours| json!({ "board": board, "userId": user, "value": value, "options": { "at": hours_ago(hours) } });
            app.apply(&Vec::from_iter((0..HOURS).map(change))).await;
        }
    }
    assert_hour(&app, HOURS - 1, &["Old mia", "Old zoe"], "1 east 3").await;
    app
}

async fn assert_hour(app: &TestApp, hours: i64, names: &[&str], total: &str) {
    for (board, window) in BOARDS.into_iter().flat_map(|board| [(board, "hour"), (board, "again")]) {
        let scope = format!(r#"window: "{window}", periodsAgo: {hours}"#);
        let east = if hours > 0 { r#"segment: {attribute: "region", value: "east"}"# } else { "" };
        for segment in ["", east] {
            let top = format!(
                r#"top(board: "{board}", scope: {{{scope} {segment}}}) {{ nodes {{ user {{ name }} }} }}"#
            );
            assert_eq!(column(&app.query(&top).await["nodes"], "/user/name"), names, "{top}");
        }
        let totals = format!(r#"topSegments(board: "{board}", attribute: "region", scope: {{{scope}}})"#);
        assert_eq!(app.rows(&totals).await[0], total, "{totals}");
    }
}

#[tokio::test]
async fn a_rename_shows_in_every_period_and_a_transfer_in_the_present_one() {
    let app = app_with_long_past().await;
    app.save_user("mia", r#"name: "New", attributes: [{name: "region", value: "west"}]"#).await;

    assert_hour(&app, 0, &["New", "Old zoe"], "1 west 2").await;
    for hours in [1, 100, HOURS - 1] {
        assert_hour(&app, hours, &["New", "Old zoe"], "1 east 3").await;
    }
}

#[tokio::test]
async fn hiding_leaves_every_total_and_showing_comes_back_to_them() {
    let app = app_with_long_past().await;
    for (hidden, names, total) in
        [(true, &["Old zoe"][..], "1 east 1"), (false, &["Old mia", "Old zoe"], "1 east 3")]
    {
        app.hide("mia", hidden).await;
        for hours in [0, 100, HOURS - 1] {
            assert_hour(&app, hours, names, total).await;
        }
    }
}

#[tokio::test]
async fn an_erasure_leaves_nothing_and_the_id_starts_afresh() {
    let app = app_with_long_past().await;
    assert_eq!(app.erase("mia").await, true);

    for hours in [0, 100, HOURS - 1] {
        assert_hour(&app, hours, &["Old zoe"], "1 east 1").await;
    }
    assert!(!app.stores.database.holds("Old mia").await);
    for table in ["entries", "events"] {
        assert_eq!(app.stores.database.count(&format!("rankwire_{table} WHERE user_id = 'mia'")).await, 0);
    }
    assert_eq!(app.increment("mia", 5).await["windows"][1]["score"], 5);
}
