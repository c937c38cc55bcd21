//! A player merges the guest that they were into themself.

use super::*;

fn merge(from: &str, secret: &str) -> String {
    format!(
        r#"mutation {{ mergeUsers(from: "{from}", into: "mia", fromToken: "{secret}") {{ name isGuest }} }}"#
    )
}

async fn start() -> (TestApp, Client) {
    let app = TestApp::with_board_at(MONDAY_NOON, FOR_GUESTS).await;
    let mia = app.granted(r#"role: PLAYER, userId: "mia", expiresIn: "P9D""#).await;
    (app, mia)
}

#[tokio::test]
async fn one_guest_a_day_and_a_repeat_is_harmless() {
    let (app, mia) = start().await;
    let (first, first_secret, guest) = app.guest("Phone").await;
    guest.increment(&first, 5).without_saving_the_user().await;
    let (second, second_secret, tablet) = app.guest("Tablet").await;
    tablet.increment(&second, 2).await;

    for _ in 0..2 {
        assert_eq!(
            mia.ask(&merge(&first, &first_secret)).await,
            json!({ "name": "Phone", "isGuest": false })
        );
    }
    assert_eq!(guest.increment(&first, 1).refused().await, "UNAUTHENTICATED");
    let refusal = &mia.post(&merge(&second, &second_secret), json!({})).await["errors"][0]["extensions"];
    assert_eq!(*refusal, json!({ "code": "RATE_LIMITED", "retryAfter": 86_400 }));

    app.travel_to("2026-03-03T12:00:01Z").await;
    mia.ask(&merge(&second, &second_secret)).await;
    assert_eq!(app.top().await, ["1 mia 7"]);
    assert_eq!(mia.refusal(&merge(&first, &first_secret)).await.code, "NOT_FOUND");
}

#[tokio::test]
async fn not_without_the_guests_secret_and_not_to_escape_a_moderator() {
    let (app, mia) = start().await;
    let (id, secret, guest) = app.guest("Rude").await;
    let (_, other_secret, _) = app.guest("Other").await;
    guest.increment(&id, 5).await;
    app.increment("mia", 1).await;

    assert_eq!(mia.refusal(&merge(&id, &other_secret)).await.code, "FORBIDDEN");
    assert_eq!(
        mia.refused_mutation(&format!(r#"mergeUsers(from: "{id}", into: "mia") {{ id }}"#)).await,
        "FORBIDDEN"
    );
    assert_eq!(guest.refusal(&merge(&id, &secret)).await.code, "FORBIDDEN");
    for user in [&id, "mia"] {
        app.ban(user, true).await;
        assert_eq!(mia.refusal(&merge(&id, &secret)).await.code, "FORBIDDEN");
        app.ban(user, false).await;
    }
    assert_eq!(app.top().await, [format!("1 {id} 5"), "2 mia 1".into()]);
}
