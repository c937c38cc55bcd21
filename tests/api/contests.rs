//! A cap on entries, and attempts for each player, hold exactly when nodes race.

use futures_util::future::join_all;

use crate::harness::*;

const TUESDAY: &str = "2026-03-03T12:00:00Z";

/// Sends them all at once, each to the next client, and counts the refusals, which must all have this code.
async fn race(clients: &[Client], users: impl Iterator<Item = String>, code: &str) -> usize {
    let write = |user| {
        format!(
            r#"mutation {{ incrementScore(userId: "{user}", by: 1, options: {{user: {{name: "U"}}}}) {{ score }} }}"#
        )
    };
    let documents = Vec::from_iter(users.map(write));
    let replies =
        documents.iter().zip(clients.iter().cycle()).map(|(write, client)| client.try_ask(write, json!({})));
    let refusals = join_all(replies).await.into_iter().filter_map(Result::err);
    refusals.inspect(|refusal| assert_eq!(refusal.code, code)).count()
}

#[tokio::test]
async fn a_period_takes_so_many_users_and_a_place_that_is_freed_goes_to_the_next() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (app, other) = (stores.start().await, stores.start().await);
    app.configure(r#"windows: [{key: "day", every: DAY}]"#).await;
    app.increment("early", 1).await;
    app.configure("maxEntries: 10").await;
    let clients = [Client::clone(&app), Client::clone(&other)];
    assert_eq!(race(&clients, (0..30).map(|n| format!("u{n}")), "BOARD_FULL").await, 21);
    assert_eq!(app.page("top").await.total, 10);

    app.hide("early", true).await;
    app.increment("early", 1).await;
    assert_eq!(app.increment("late", 1).refused().await, "BOARD_FULL");
    app.remove_score("early").await;
    assert_eq!(race(&clients, (0..4).map(|n| format!("late{n}")), "BOARD_FULL").await, 3);
    app.travel_to(TUESDAY).await;
    app.increment("late", 1).await;
    assert_eq!(app.increment("later", 1).at(MONDAY_NOON).refused().await, "BOARD_FULL");
}

#[tokio::test]
async fn a_player_has_so_many_attempts_a_period_and_a_void_gives_one_back() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (app, other) = (stores.start().await, stores.start().await);
    let left = async || app.query(r#"attemptsLeft(userId: "ann")"#).await;
    assert_eq!(left().await, Value::Null);
    app.configure(r#"visibility: PUBLIC, windows: [{key: "day", every: DAY}], players: {operators: [INCREMENT], attempts: 3}"#).await;
    let grant = r#"role: PLAYER, userId: "ann", expiresIn: "P9D""#;
    let ann = [app.granted(grant).await, other.granted(grant).await];
    app.increment("ann", 100).await;
    ann[0].increment("ann", 1).key("first").await;
    assert_eq!(race(&ann, (0..12).map(|_| "ann".into()), "NO_ATTEMPTS_LEFT").await, 10);
    assert_eq!(ann[1].increment("ann", 1).key("first").await["replayed"], true);
    assert_eq!((left().await, app.top().await), (json!(0), vec!["1 ann 103".into()]));

    let events = app.event_ids().await;
    app.void(&events[..2]).await;
    app.void(&events[..2]).await;
    assert_eq!(left().await, 1);
    app.travel_to(TUESDAY).await;
    ann[0].increment("ann", 1).await;
    app.void(&events[2..3]).await;
    assert_eq!(left().await, 2);
    app.erase("ann").await;
    assert_eq!(app.stores.database.count("rankwire_attempts").await, 0);
}
