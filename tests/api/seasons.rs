//! Seasons that end on request, and periods of several units.

use crate::harness::*;

const SEASONS: &str = r#"windows: [{key: "all"}, {key: "season", manual: true}]"#;

async fn season(app: &Client, ago: u32) -> Vec<String> {
    app.top_in(&format!(r#"window: "season", periodsAgo: {ago}"#)).await
}

#[tokio::test]
async fn a_season_ends_between_two_writes_on_any_node_even_while_the_clock_stands_still() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (app, other) = (stores.start().await, stores.start().await);
    app.configure(SEASONS).await;
    other.increment("ann", 1).await;
    let mut live = other.watch(r#"top(scope: {window: "season"})"#).await;
    live.until_rows(["1 ann 1"]).await;
    let present = app.query("board { windows { currentPeriod { endsAt } } }").await;
    assert_eq!(present["windows"][1]["currentPeriod"]["endsAt"], "9999-01-01T00:00:00Z");

    let end = r#"endPeriod(idempotencyKey: "first") { startsAt endsAt }"#;
    let ended = app.mutate(end).await;
    assert_eq!(ended, json!({ "startsAt": "1900-01-01T00:00:00Z", "endsAt": "2026-03-02T12:00:00.000001Z" }));
    assert_eq!(season(&other, 0).await, NO_ROWS);
    live.until_rows(NO_ROWS).await;
    other.increment("bob", 2).await;
    assert_eq!(other.mutate(end).await, ended);
    other.mutate("endPeriod { endsAt }").await;
    app.increment("cat", 3).at("2020-01-01T00:00:00Z").await;

    for rules in ["title: \"Same rules\"", r#"decimals: 0, timeZone: "Asia/Tokyo""#] {
        app.configure(rules).await;
        assert_eq!(season(&app, 0).await, NO_ROWS);
        assert_eq!(season(&app, 1).await, ["1 bob 2"]);
        assert_eq!(season(&app, 2).await, ["1 cat 3", "2 ann 1"]);
    }
    assert_eq!(
        app.top_in(&format!(r#"window: "season", at: {}"#, ended["startsAt"])).await,
        season(&app, 2).await
    );
    assert_eq!(app.refused_page(r#"top(scope: {window: "season", periodsAgo: 3})"#).await, "NOT_FOUND");
    assert_eq!(app.refused_mutation(r#"endPeriod(window: "all") { endsAt }"#).await, "BAD_USER_INPUT");
    assert_eq!(app.increment("ann", 1).key("first").refused().await, "IDEMPOTENCY_CONFLICT");
}

#[tokio::test]
async fn no_write_is_lost_or_counted_twice_while_seasons_end_and_become_final() {
    let (app, other) = TestApp::pair().await;
    app.configure(SEASONS).await;
    let writing = async {
        for n in 0..60 {
            other.increment(&format!("u{}", n % 3), 1).await;
        }
    };
    let ending = async {
        for _ in 0..5 {
            app.mutate("endPeriod { endsAt }").await;
            app.mutate(r#"finalize(scope: {window: "season", periodsAgo: 1})"#).await;
        }
    };
    tokio::join!(writing, ending);
    let mut total = 0;
    for ago in 0..=5 {
        total += season(&app, ago)
            .await
            .iter()
            .map(|row| row.rsplit(' ').next().unwrap().parse::<i64>().unwrap())
            .sum::<i64>();
    }
    assert_eq!(total, 60);
}
