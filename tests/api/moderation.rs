//! Bans, locked names and hidings outlive new tokens, and a player's erasure of themself.

use crate::harness::*;

const FOR_PLAYERS: &str = "visibility: PUBLIC, players: {operators: [INCREMENT]}";

async fn as_mia(app: &Client) -> Client {
    app.granted(r#"role: PLAYER, userId: "mia""#).await
}

#[tokio::test]
async fn a_ban_hides_a_user_and_refuses_their_writes_with_whatever_token() {
    let app = TestApp::with_board(FOR_PLAYERS).await;
    app.increment_each(&[("mia", 5), ("ann", 1)]).await;
    assert_eq!(app.ban("mia", true).await, json!({ "hidden": true, "banned": true }));

    let mia = as_mia(&app).await;
    assert_eq!(app.top().await, ["1 ann 1"]);
    assert_eq!(mia.increment("mia", 1).without_saving_the_user().refused().await, "FORBIDDEN");
    assert_eq!(app.increment("mia", 1).refused().await, "FORBIDDEN");
    assert_eq!(mia.refused_mutation(r#"saveUser(id: "mia", user: {name: "New"}) { id }"#).await, "FORBIDDEN");
    assert_eq!(mia.query(r#"user(id: "mia") { banned }"#).await["banned"], Value::Null);
    assert_eq!(app.refused_mutation(r#"hideUser(id: "mia", hidden: false) { id }"#).await, "BAD_USER_INPUT");
    app.save_user("mia", r#"name: "Renamed""#).await;

    assert_eq!(app.ban("mia", false).await, json!({ "hidden": false, "banned": false }));
    assert_eq!(mia.increment("mia", 1).await["score"], 6);
    app.hide("mia", true).await;
    assert_eq!(app.ban("mia", false).await["hidden"], true);
}

#[tokio::test]
async fn a_player_cannot_change_a_locked_name_and_their_scores_go_on_counting() {
    let app = TestApp::with_board(FOR_PLAYERS).await;
    app.save_user("mia", r#"name: "Player 7", nameLocked: true"#).await;
    let mia = as_mia(&app).await;

    for input in [r#"name: "Rude""#, "nameLocked: false"] {
        let save = format!(r#"saveUser(id: "mia", user: {{{input}}}) {{ id }}"#);
        assert_eq!(mia.refused_mutation(&save).await, "FORBIDDEN");
    }
    assert_eq!(mia.increment("mia", 1).await["user"]["name"], "Player 7");
    assert_eq!(mia.save_user("mia", r#"name: "Player 7", metadata: 1"#).await["metadata"], 1);
    assert_eq!(mia.query(r#"user(id: "mia") { nameLocked }"#).await["nameLocked"], true);

    app.save_user("mia", "nameLocked: false").await;
    assert_eq!(mia.save_user("mia", r#"name: "Mia""#).await["name"], "Mia");
}

#[tokio::test]
async fn a_player_erases_only_themself_and_starts_afresh() {
    let app = TestApp::with_board(FOR_PLAYERS).await;
    app.increment_each(&[("mia", 5), ("ann", 1)]).await;
    let mia = as_mia(&app).await;

    assert_eq!(mia.refused_mutation(r#"removeUser(id: "ann")"#).await, "FORBIDDEN");
    assert_eq!(mia.erase("mia").await, true);
    assert_eq!(mia.increment("mia", 1).refused().await, "UNAUTHENTICATED");
    as_mia(&app).await.increment("mia", 2).await;
    assert_eq!(app.top().await, ["1 mia 2", "2 ann 1"]);
}

#[tokio::test]
async fn a_ban_outlives_an_erasure_on_every_node_until_it_is_lifted() {
    let (app, other) = TestApp::pair().await;
    app.configure(FOR_PLAYERS).await;
    app.increment("mia", 5).await;
    app.ban("mia", true).await;
    as_mia(&app).await.erase("mia").await;

    assert_eq!(other.increment("mia", 1).refused().await, "FORBIDDEN");
    assert_eq!(as_mia(&other).await.increment("mia", 1).refused().await, "FORBIDDEN");
    let traces = "rankwire_credentials WHERE id LIKE '%:mia%' OR body LIKE '%mia%'";
    assert_eq!(
        (app.stores.database.count("rankwire_users").await, app.stores.database.count(traces).await),
        (0, 0)
    );

    let other = other.restart().await;
    assert_eq!(other.increment("mia", 1).refused().await, "FORBIDDEN");
    other.ban("mia", false).await;
    assert_eq!(other.increment("mia", 1).await["rank"], 1);
    assert_eq!(other.refused_mutation(r#"banUser(id: "nobody", banned: false) { id }"#).await, "NOT_FOUND");
}

#[tokio::test]
async fn a_hiding_outlives_the_players_own_erasure_but_not_a_backends() {
    let app = TestApp::with_board(FOR_PLAYERS).await;
    app.increment("mia", 5).await;
    app.hide("mia", true).await;

    as_mia(&app).await.erase("mia").await;
    assert_eq!(as_mia(&app).await.increment("mia", 1).await["score"], 1);
    assert_eq!(app.top().await, NO_ROWS);
    app.erase("mia").await;
    app.increment("mia", 2).await;
    assert_eq!(app.top().await, ["1 mia 2"]);
}
