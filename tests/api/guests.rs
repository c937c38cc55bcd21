//! Guests: a name and a token in one call, on the boards that admit them.

use crate::harness::*;

const VIEWER: &str = "viewer { role userId expiresAt }";

#[tokio::test]
async fn a_guest_reads_and_writes_only_where_guests_are_admitted_and_on_any_node() {
    let (app, other) = TestApp::pair().await;
    let sign_in = r#"signInGuest(name: "Mia") { secret }"#;
    assert_eq!(app.with_token(None).refused_mutation(sign_in).await, "FORBIDDEN");
    app.configure(FOR_GUESTS).await;
    app.create_board("members", "visibility: PUBLIC, players: {operators: [INCREMENT]}").await;
    app.create_board("secret", "").await;

    let (id, secret, _) = other.guest("Mia").await;
    let mia = app.with_token(Some(&secret));
    assert_eq!(mia.query(VIEWER).await, json!({ "role": "PLAYER", "userId": id, "expiresAt": null }));
    assert_eq!(mia.increment(&id, 5).without_saving_the_user().await["user"]["name"], "Mia");
    assert_eq!(mia.top().await, [format!("1 {id} 5")]);
    assert_eq!(mia.query(&format!(r#"user(id: "{id}") {{ isGuest }}"#)).await["isGuest"], true);
    assert_eq!(mia.set(&id, 5).refused().await, "FORBIDDEN");
    assert_eq!(mia.increment(&id, 5).on("members").refused().await, "FORBIDDEN");
    assert_eq!(mia.increment("another", 5).refused().await, "FORBIDDEN");
    assert_eq!(mia.refused_page(r#"top(board: "secret")"#).await, "FORBIDDEN");
    assert_eq!(app.with_token(None).refused_page("top").await, "UNAUTHENTICATED");

    // A player who has signed in loses nothing by it.
    app.granted(r#"role: PLAYER, userId: "ann""#).await.increment("ann", 1).await;
    let mut live = mia.watch("top").await;
    app.configure("players: {guests: false}").await;
    assert_eq!(live.ending().await, "FORBIDDEN");
}

#[tokio::test]
async fn a_secret_that_is_made_up_or_revoked_is_refused_for_good() {
    let app = TestApp::with_board_at(MONDAY_NOON, FOR_GUESTS).await;
    assert_eq!(app.with_token(Some("rwg_made-up")).refused_query(VIEWER).await, "UNAUTHENTICATED");
    assert_eq!(app.refused_mutation(r#"signInGuest(name: "\u200B") { secret }"#).await, "BAD_USER_INPUT");

    let (id, _, mia) = app.guest("Mia").await;
    mia.increment(&id, 1).await;
    app.mutate(&format!(r#"revokePlayerTokens(userId: "{id}")"#)).await;
    assert_eq!(mia.refused_query(VIEWER).await, "UNAUTHENTICATED");
    app.travel_to("2026-06-01T12:00:00Z").await;
    eventually(async || app.stores.database.count("rankwire_credentials").await, 0).await;
    assert_eq!(mia.refused_query(VIEWER).await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn a_guest_who_never_scored_goes_after_thirty_days_and_leaves_nothing() {
    let app = TestApp::with_board_at(MONDAY_NOON, FOR_GUESTS).await;
    let (_, _, idle) = app.guest("Idle").await;
    let (id, secret, busy) = app.guest("Busy").await;
    busy.increment(&id, 1).await;
    let guests = async || app.stores.database.count("rankwire_users WHERE id LIKE 'guest%'").await;

    app.travel_to("2026-04-01T11:00:00Z").await;
    idle.query(VIEWER).await;
    app.travel_to("2026-04-01T13:00:00Z").await;
    eventually(guests, 1).await;
    assert_eq!(idle.refused_query(VIEWER).await, "UNAUTHENTICATED");

    app.travel_to("2036-01-01T12:00:00Z").await;
    eventually(async || app.stores.database.count("rankwire_credentials").await, 0).await;
    assert_eq!(idle.refused_query(VIEWER).await, "UNAUTHENTICATED");
    let app = app.restart().await;
    assert_eq!(app.with_token(Some(&secret)).increment(&id, 1).await["score"], 2);
}
