//! Tokens, keys and revocations are forgotten once they make no difference, and never before.

use std::cell::Cell;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};

use crate::harness::*;

const CUTOFF: &str = r#"{"Cutoff":"#;
const KEY: &str = r#"{"PublicKey":"#;
const REVOKED: &str = r#""Revoked""#;
const UNKNOWN: &str = "The token is not one of this server's";
const WAS_REVOKED: &str = "The token was revoked";

async fn player(app: &TestApp, user: &str, lifetime: &str) -> Client {
    app.granted(&format!(r#"role: PLAYER, userId: "{user}", expiresIn: "{lifetime}""#)).await
}

/// Gives the field that revokes it.
async fn revoke(app: &TestApp, holder: &Client) -> String {
    let field = format!("revokeToken(id: {})", holder.query("viewer { id }").await["id"]);
    assert_eq!(app.mutate(&field).await, true);
    field
}

async fn assert_refused(holder: &Client, reason: &str) {
    let message = holder.refusal("{ viewer { id } }").await.message;
    assert!(message.starts_with(reason), "{message}");
}

/// Moves the clock, and waits until SQL and the node have forgotten what is due by then.
async fn tidy_at(app: &TestApp, day: &str) {
    let marker = format!("expired by {day}");
    app.granted(&format!(r#"role: READER, label: "{marker}", expiresIn: "PT1S""#)).await;
    let noon = format!("{day}T12:00:00Z");
    app.travel_to(&noon).await;
    // The clock has to go on, since a tidy job that was under way comes back only a minute later.
    let time = Cell::new(noon.parse::<Timestamp>().unwrap());
    let is_stored = async || {
        time.set(time.get() + SignedDuration::from_mins(1));
        app.stores.set_clock(&time.get().to_string());
        app.stores.database.holds(&marker).await
    };
    eventually(is_stored, false).await;
    // This makes the node refresh its catalog.
    assert_eq!(app.mutate(r#"revokeToken(id: "none")"#).await, false);
}

#[tokio::test]
async fn expired_tokens_and_their_revocations_leave_and_the_others_stay() {
    let app = Stores::new().await.at(MONDAY_NOON).start().await;
    let brief = app.granted(r#"role: READER, expiresIn: "PT1H""#).await;
    let revoked = app.granted(r#"role: READER, expiresIn: "P10D""#).await;
    let lasting = app.granted("role: READER").await;
    revoke(&app, &revoked).await;

    tidy_at(&app, "2026-03-11").await;
    assert_refused(&brief, UNKNOWN).await;
    assert!(app.stores.database.holds(REVOKED).await);
    assert_eq!(revoked.refused_query("viewer { id }").await, "UNAUTHENTICATED");

    tidy_at(&app, "2026-03-15").await;
    assert!(!app.stores.database.holds(REVOKED).await);
    assert_refused(&revoked, UNKNOWN).await;
    assert_eq!(lasting.query("viewer { role }").await["role"], "READER");
}

#[tokio::test]
async fn players_revocations_outlast_the_longest_token_of_any_node_and_then_leave() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (one, other) = (stores.start().await, stores.start().await);
    player(&one, "mia", "PT1H").await;
    let erased = player(&one, "mia", "P100D").await;
    let revoked = player(&one, "zoe", "P100D").await;
    let untouched = player(&one, "ann", "P100D").await;
    player(&one, "ann", "PT1H").await;
    other.save_user("mia", r#"name: "Mia""#).await;
    other.erase("mia").await;
    let revocation = revoke(&other, &revoked).await;

    tidy_at(&one, "2026-06-09").await;
    assert_refused(&erased, WAS_REVOKED).await;
    assert_refused(&revoked, WAS_REVOKED).await;
    assert_eq!(untouched.query("viewer { userId }").await["userId"], "ann");
    for record in [CUTOFF, KEY, REVOKED] {
        assert!(stores.database.holds(record).await, "{record}");
    }

    tidy_at(&one, "2026-06-13").await;
    for record in [CUTOFF, KEY, REVOKED] {
        assert!(!stores.database.holds(record).await, "{record}");
    }
    assert_refused(&erased, "The token has expired").await;
    assert_eq!(other.mutate(&revocation).await, true, "the node no longer knows that it was revoked");
    let later = player(&one, "mia", "PT1H").await;
    assert_eq!(later.query("viewer { userId }").await["userId"], "mia", "the key is stored again");
}

#[tokio::test]
async fn a_cutoff_lasts_thirty_days_from_its_renewal_for_the_sake_of_jwts() {
    let app = Stores::new().await.at(MONDAY_NOON).start().await;
    app.mutate(r#"revokePlayerTokens(userId: "mia")"#).await;
    app.travel_to("2026-03-20T12:00:00Z").await;
    app.mutate(r#"revokePlayerTokens(userId: "mia")"#).await;

    tidy_at(&app, "2026-04-19").await;
    assert!(app.stores.database.holds(CUTOFF).await);
    tidy_at(&app, "2026-04-22").await;
    assert!(!app.stores.database.holds(CUTOFF).await);
}

/// Stores a key as the first release did, with no expiry, and gives a token of Mia's that lasts until 2096.
async fn token_of_the_first_release(stores: &Stores) -> String {
    let key = Ed25519KeyPair::generate().unwrap();
    let body = json!({ "PublicKey": key.public_key().as_ref() });
    let insert =
        format!("INSERT INTO rankwire_credentials (id, body, edited) VALUES ('key_old', '{body}', 1)");
    stores.database.execute(&insert).await;
    let grant = json!({
        "id": "player_1",
        "rights": { "role": "Player", "user_id": "mia" },
        "expires_at": 4_000_000_000_000_000_i64,
        "issued": { "Here": 1 },
    });
    let grant = URL_SAFE_NO_PAD.encode(grant.to_string());
    format!("rwp.key_old.{grant}.{}", URL_SAFE_NO_PAD.encode(key.sign(grant.as_bytes())))
}

#[tokio::test]
async fn what_a_key_of_the_first_release_signed_stays_revoked() {
    let stores = Stores::new().await.at(MONDAY_NOON).start().await.stop();
    let secret = token_of_the_first_release(&stores).await;
    let app = stores.start().await;
    assert_eq!(app.with_token(Some(&secret)).query("viewer { userId }").await["userId"], "mia");
    app.mutate(r#"revokePlayerTokens(userId: "mia")"#).await;

    tidy_at(&app, "2090-01-01").await;

    assert_refused(&app.restart().await.with_token(Some(&secret)), WAS_REVOKED).await;
}
