//! Background jobs: nothing grows without bound, and a job that fails stops no other.

use crate::harness::*;

async fn until_count(app: &TestApp, rows: &str, expected: i64) {
    eventually(async || app.stores.database.count(rows).await, expected).await;
}

#[tokio::test]
async fn old_commits_and_keys_go_and_boards_keep_their_versions() {
    let app = Stores::shared().await.at(MONDAY_NOON).start().await;
    for n in 0..5 {
        app.increment("someone", 1).key(&format!("k{n}")).await;
    }
    let last_event = app.event_ids().await.pop().unwrap();
    app.top().await;
    app.stores.set_clock("2026-03-10T12:00:00Z");
    until_count(&app, "rankwire_receipts", 0).await;
    until_count(&app, "rankwire_journal WHERE touched LIKE '%someone%'", 0).await;
    until_count(&app, "rankwire_commits", 32).await;

    let app = app.restart().await;
    assert_eq!(app.top().await, ["1 someone 5"]);
    let mut feed = app.subscribe(&format!(r#"scoreEvents(after: "{last_event}") {{ score }}"#)).await;
    assert_eq!(app.increment("someone", 1).key("k0").await["replayed"], false);
    assert_eq!(feed.next().await["score"], 6);
}

#[tokio::test]
async fn trending_entries_leave_the_database_long_after_they_have_faded() {
    let app =
        TestApp::with_board_at(MONDAY_NOON, r#"decimals: 0, windows: [{key: "hot", halfLife: "PT1H"}]"#)
            .await;
    app.fill(600, |_| 1).await;
    app.increment("strong", 1_i64 << 40).await;
    app.increment("faint", 1 << 20).await;
    app.top().await;

    app.stores.set_clock("2026-03-03T18:00:00Z");
    until_count(&app, "rankwire_entries", 2).await;
    assert_eq!(app.top().await, ["1 strong 1024"]);
}

#[tokio::test]
async fn a_job_that_keeps_failing_is_counted_and_stops_no_other() {
    let app = TestApp::start().await;
    let unknown = |n| format!(r#"('unknown:{n}', '{{"kind":"unknown"}}')"#);
    let rows = Vec::from_iter((0..10).map(unknown)).join(", ");
    app.stores.database.execute(&format!("INSERT INTO rankwire_jobs (id, payload) VALUES {rows}")).await;
    app.fill(10, |n| n).await;
    app.mutate(r#"clearBoard(id: "default") { id }"#).await;

    until_count(&app, "rankwire_entries", 0).await;
    until_count(&app, "rankwire_jobs WHERE failures >= 2", 10).await;
}

#[tokio::test]
async fn a_dead_nodes_job_is_taken_over_when_its_lease_ends() {
    let app = TestApp::start().await;
    app.increment("mia", 1).await;
    let stores = app.stop();
    let until = jiff::Timestamp::now().as_microsecond() + 1_000_000;
    let job = r#"'purge_board:1', '{"kind":"purge_board","board":1}'"#;
    stores
        .database
        .execute(&format!(
            "INSERT INTO rankwire_jobs (id, payload, lease, leased_until) VALUES ({job}, 7, {until})"
        ))
        .await;

    let app = stores.start().await;
    until_count(&app, "rankwire_entries", 0).await;
    assert!(jiff::Timestamp::now().as_microsecond() >= until);
}
