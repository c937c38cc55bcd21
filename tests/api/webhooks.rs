//! Webhooks are told once of each thing, and again until they have heard. `tests/webhooks` checks the requests
//! themselves, with the standard's own verifier.

use crate::harness::*;

/// Gives its id, as a literal.
async fn create(app: &Client, receiver: &Receiver, settings: &str) -> Value {
    let field = format!(
        "createWebhook(webhook: {{url: {}, {settings}}}) {{ webhook {{ id }} }}",
        json!(receiver.url)
    );
    app.mutate(&field).await["webhook"]["id"].take()
}

async fn deliveries(app: &Client, webhook: &Value) -> Value {
    let selection = "nodes { id status attemptCount attempts { status reply } body }";
    app.query(&format!("webhookDeliveries(webhookId: {webhook}) {{ {selection} }}")).await["nodes"].take()
}

async fn until_last_is(app: &Client, webhook: &Value, status: &str, attempts: u32) {
    let last = async || {
        let last = deliveries(app, webhook).await[0].take();
        json!([last["status"], last["attemptCount"]])
    };
    eventually(last, json!([status, attempts])).await;
}

/// Each reads "id previousRank>rank".
async fn next_changes(receiver: &mut Receiver) -> Vec<String> {
    let change =
        |each: &Value| format!("{} {}>{}", text(&each["user"]["id"]), each["previousRank"], each["rank"]);
    receiver.next().await.body["data"]["changes"].as_array().unwrap().iter().map(change).collect()
}

#[tokio::test]
async fn a_change_of_the_top_is_announced_by_one_of_the_nodes() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (app, other, mut receiver) = (stores.start().await, stores.start().await, Receiver::start());
    app.configure(r#"windows: [{key: "day", every: DAY}]"#).await;
    app.increment_each(&[("ann", 5), ("bob", 4)]).await;
    create(&app, &receiver, "events: [TOP_CHANGED], top: 2").await;
    other.increment_each(&[("ann", 1), ("cat", 1), ("cat", 9)]).await;
    assert_eq!(next_changes(&mut receiver).await, ["cat null>1", "ann 1>2", "bob 2>null"]);
    app.erase("cat").await;
    assert_eq!(next_changes(&mut receiver).await, ["ann 2>1", "bob null>2", "null 1>null"]);

    app.stores.set_clock("2026-03-03T12:00:00Z");
    assert_eq!(next_changes(&mut receiver).await, NO_ROWS);
    app.increment("ann", "\"9007199254740.993\"").await;
    let expected = json!({ "type": "top.changed", "timestamp": "2026-03-03T12:00:00Z", "data": {
        "board": "default", "window": "day",
        "period": { "startsAt": "2026-03-03T00:00:00Z", "endsAt": "2026-03-04T00:00:00Z" },
        "changes": [{ "user": { "id": "ann", "name": "ann" }, "rank": 1, "previousRank": null }],
        "entries": [{ "rank": 1, "user": { "id": "ann", "name": "ann" }, "score": "…", "exactScore": "9007199254740.993", "prize": null }],
    }});
    let body = receiver.next().await.body;
    assert!(same_json(&expected, &body), "{body}");
}

#[tokio::test]
async fn a_message_is_retried_under_one_id_through_a_restart_and_later_changes_merge_behind_it() {
    let (app, mut receiver) = (Stores::new().await.at(MONDAY_NOON).start().await, Receiver::start());
    let webhook = create(&app, &receiver, "events: [TOP_CHANGED]").await;
    receiver.answer_with(503);
    app.increment("ann", 1).await;
    let first = receiver.next().await;
    until_last_is(&app, &webhook, "PENDING", 1).await;
    app.increment_each(&[("bob", 2), ("cat", 3)]).await;

    let app = app.crash().start().await;
    receiver.answer_with(204);
    app.stores.set_clock("2026-03-02T12:00:06Z");
    let second = receiver.next().await;
    assert_eq!((second.id, second.body), (first.id.clone(), first.body));
    assert_eq!(next_changes(&mut receiver).await, ["cat null>1", "ann 1>null"]);
    let log = deliveries(&app, &webhook).await;
    assert_eq!(
        (text(&log[1]["id"]), column(&log[1]["attempts"], "/status")),
        (first.id, vec!["503".into(), "204".into()])
    );
}

#[tokio::test]
async fn a_410_disables_it_and_what_it_has_missed_can_be_sent_again() {
    let (app, mut receiver) =
        (TestApp::with_board(r#"windows: [{key: "season", manual: true}]"#).await, Receiver::start());
    let webhook = create(&app, &receiver, "events: [PERIOD_FINAL], format: SLACK").await;
    receiver.answer_with(410);
    app.mutate(&format!("testWebhook(id: {webhook}) {{ id }}")).await;
    receiver.next().await;
    until_last_is(&app, &webhook, "FAILED", 1).await;
    assert_eq!(app.query("webhooks { nodes { disabled } }").await["nodes"], json!([{ "disabled": true }]));

    app.increment("<!channel> @here https://x.example", 3).await;
    app.ask("mutation { endPeriod { endsAt } finalize(scope: {periodsAgo: 1}) }").await;
    until_last_is(&app, &webhook, "FAILED", 0).await;
    let resend = format!("resendDelivery(id: {}) {{ status }}", deliveries(&app, &webhook).await[0]["id"]);
    assert_eq!(app.refused_mutation(&resend).await, "BAD_USER_INPUT");
    receiver.answer_with(200);
    app.mutate(&format!("enableWebhook(id: {webhook}) {{ id }}")).await;
    app.mutate(&resend).await;
    let sentence = "default (season) is final: 1. &lt;!channel&gt; @\u{200B}here https:\u{200B}//x.\u{200B}example with 3.";
    assert_eq!(receiver.next().await.body, json!({ "text": sentence }));
}

#[tokio::test]
async fn the_log_forgets_an_erased_user_and_old_deliveries_and_goes_with_its_board() {
    let (app, mut receiver) = (Stores::new().await.at(MONDAY_NOON).start().await, Receiver::start());
    app.create_board("cup", r#"windows: [{key: "season", manual: true}]"#).await;
    let webhook = create(&app, &receiver, r#"board: "cup", events: [PERIOD_FINAL]"#).await;
    app.increment("secret", 3).on("cup").await;
    app.increment("bob", 2).on("cup").await;
    let end =
        r#"mutation { endPeriod(board: "cup") { endsAt } finalize(board: "cup", scope: {periodsAgo: 1}) }"#;
    app.ask(end).await;
    assert_eq!(column(&receiver.next().await.body["data"]["entries"], "/user/id"), ["secret", "bob"]);
    until_last_is(&app, &webhook, "DELIVERED", 1).await;
    app.erase("secret").await;
    let log = deliveries(&app, &webhook).await;
    assert_eq!(column(&log[0]["body"]["data"]["entries"], "/user/id"), ["null", "bob"]);
    assert!(!log.to_string().contains("secret"), "{log}");

    app.stores.set_clock("2026-04-02T12:00:00Z");
    eventually(async || deliveries(&app, &webhook).await, json!([])).await;
    app.increment("bob", 2).on("cup").await;
    app.ask(end).await;
    app.delete_board("cup").await;
    for table in ["deliveries", "mentions", "results"] {
        eventually(async || app.stores.database.count(&format!("rankwire_{table}")).await, 0).await;
    }
    assert_eq!(app.mutate(&format!("deleteWebhook(id: {webhook})")).await, false);
}

#[tokio::test]
async fn only_admins_manage_them_and_bad_ones_are_refused() {
    let (app, receiver) = (
        TestApp::with_board(r#"windows: [{key: "all"}, {key: "day", every: DAY}]"#).await,
        Receiver::start(),
    );
    let webhook = create(&app, &receiver, r#"events: [PERIOD_FINAL], window: "day""#).await;
    let writer = app.granted("role: WRITER").await;
    let creating = |settings| {
        format!("createWebhook(webhook: {{url: {}, {settings}}}) {{ secret }}", json!(receiver.url))
    };
    let of_webhook = [
        "deleteWebhook(ID)",
        "testWebhook(ID) { id }",
        "enableWebhook(ID) { id }",
        "replaceWebhookSecret(ID) { secret }",
        "resendDelivery(ID) { id }",
    ];
    for field in of_webhook
        .map(|field| field.replace("ID", &format!("id: {webhook}")))
        .into_iter()
        .chain([creating("events: [TOP_CHANGED]")])
    {
        assert_eq!(writer.refused_mutation(&field).await, "FORBIDDEN", "{field}");
    }
    for list in ["webhooks".into(), format!("webhookDeliveries(webhookId: {webhook})")] {
        assert_eq!(writer.refused_query(&format!("{list} {{ nodes {{ id }} }}")).await, "FORBIDDEN");
    }

    for (settings, code) in [
        ("events: []", "BAD_USER_INPUT"),
        ("events: [TOP_CHANGED], top: 101", "LIMIT_EXCEEDED"),
        (r#"events: [PERIOD_FINAL], window: "week""#, "BAD_USER_INPUT"),
        (r#"events: [PERIOD_FINAL], board: "other""#, "NOT_FOUND"),
    ] {
        assert_eq!(app.refused_mutation(&creating(settings)).await, code, "{settings}");
    }
    let dropping = r#"mutation { updateBoard(id: "default", settings: {windows: [{key: "all"}]}) { id } }"#;
    assert!(app.refusal(dropping).await.message.contains("webhook"));
    assert_eq!(app.mutate(&format!("deleteWebhook(id: {webhook})")).await, true);
    app.ask(dropping).await;
}
