//! Prizes show live, and are claimed once.

use futures_util::future::join_all;

use super::*;

const PRIZES: &str = "prizes: [{upToRank: 1, value: {gems: 100}}, {topPercent: 60, value: 5}]";

async fn results(app: &Client, arguments: &str) -> Value {
    app.query(&format!("finalResults({arguments}) {{ nodes {{ id rank prize claimedAt }} }}")).await["nodes"]
        .take()
}

fn claim(id: &Value, key: &str) -> String {
    format!(r#"mutation {{ claimPrize(resultId: {id}, idempotencyKey: "{key}") {{ prize claimedAt }} }}"#)
}

#[tokio::test]
async fn an_entry_shows_the_first_prize_that_fits_as_things_stand() {
    let app = TestApp::with_board(&format!("ties: SHARED {}", daily(PRIZES))).await;
    app.increment_each(&[("a", 9), ("b", 9), ("c", 7), ("d", 6)]).await;
    let prizes = async || column(&app.query("top { nodes { prize } }").await["nodes"], "/prize");
    assert_eq!(prizes().await, [r#"{"gems":100}"#, r#"{"gems":100}"#, "null", "null"]);
    // A newcomer at the bottom lifts the third place into the top 60%.
    let mut third = app.subscribe(r#"rank(userId: "c") { prize }"#).await;
    third.until(json!({ "prize": null })).await;
    app.increment("e", 1).await;
    third.until(json!({ "prize": 5 })).await;
    app.configure(&daily("prizes: null")).await;
    assert_eq!(prizes().await, ["null"; 5]);
}

#[tokio::test]
async fn a_prize_is_claimed_once_across_nodes_and_only_by_those_it_concerns() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let nodes = [stores.start().await, stores.start().await];
    let app = &nodes[0];
    app.configure(&format!("visibility: PUBLIC {}", daily(PRIZES))).await;
    app.increment_each(&[("ann", 2), ("bob", 1)]).await;
    app.travel_to(TUESDAY).await;
    finalize(app, MONDAY).await;
    let (ann, bob) = (
        app.granted(r#"role: PLAYER, userId: "ann""#).await,
        app.granted(r#"role: PLAYER, userId: "bob""#).await,
    );
    let id = results(&ann, r#"userId: "ann", unclaimed: true"#).await[0]["id"].take();
    assert_eq!(bob.refused_query(r#"finalResults(userId: "ann") { nodes { id } }"#).await, "FORBIDDEN");
    assert_eq!(bob.refusal(&claim(&id, "k")).await.code, "FORBIDDEN");
    assert_eq!(app.with_token(None).refusal(&claim(&id, "k")).await.code, "UNAUTHENTICATED");
    assert_eq!(
        bob.refusal(&claim(&results(&bob, r#"userId: "bob""#).await[0]["id"], "k")).await.code,
        "BAD_USER_INPUT"
    );
    assert_eq!(app.refusal(&claim(&json!("nonsense"), "k")).await.code, "BAD_USER_INPUT");

    let documents = Vec::from_iter((0..12).map(|n| claim(&id, &format!("k{n}"))));
    let claims = join_all(
        documents.iter().zip(nodes.iter().cycle()).map(|(claim, node)| node.try_ask(claim, json!({}))),
    )
    .await;
    let refusals =
        Vec::from_iter(claims.iter().filter_map(|claim| Some(claim.as_ref().err()?.code.as_str())));
    assert_eq!(refusals, ["ALREADY_EXISTS"; 11]);
    let winner = claims.iter().position(Result::is_ok).unwrap();
    assert_eq!(
        nodes[1].ask(&documents[winner]).await,
        json!({ "prize": { "gems": 100 }, "claimedAt": TUESDAY })
    );
    assert_eq!(ann.refusal(&documents[winner]).await.code, "ALREADY_EXISTS");
    assert_eq!(results(&ann, r#"userId: "ann", unclaimed: true"#).await, json!([]));
}

#[tokio::test]
async fn results_come_newest_first_and_keep_periods_spares_unclaimed_prizes() {
    let app = TestApp::with_board_at(MONDAY_NOON, &daily(&format!(r#"{PRIZES} finalAfter: "PT1S""#))).await;
    app.increment_each(&[("ann", 2), ("bob", 1)]).await;
    app.travel_to(TUESDAY).await;
    app.increment_each(&[("ann", 1), ("bob", 2)]).await;
    app.travel_to(WEDNESDAY).await;
    until_final(&app, "periodsAgo: 1").await;
    let first =
        app.query(r#"finalResults(userId: "ann", first: 1) { nodes { rank } pageInfo { endCursor } }"#).await;
    assert_eq!(first["nodes"], json!([{ "rank": 2 }]));
    let rest = results(&app, &format!(r#"userId: "ann", after: {}"#, first["pageInfo"]["endCursor"])).await;
    assert_eq!(column(&rest, "/rank"), ["1"]);

    app.configure(&daily("keepPeriods: 0")).await;
    until_count(&app, "rankwire_results", 2).await;
    app.configure(&daily("keepPeriods: null")).await;
    assert_eq!(app.refused_page(&format!("top(scope: {{{MONDAY}}})")).await, "NOT_FOUND");
    assert_eq!(results(&app, r#"userId: "ann""#).await, rest);
    assert_eq!(app.ask(&claim(&rest[0]["id"], "k")).await["prize"], json!({ "gems": 100 }));
}

#[tokio::test]
#[ignore = "needs a SQL server"]
async fn a_node_that_has_lost_sql_does_not_deny_a_result_that_it_has_not_heard_of() {
    let direct = Stores::shared().await.at(MONDAY_NOON);
    let mut proxied = direct.clone();
    let link = Proxy::intercept(&mut proxied.database_url);
    let (healthy, cut_off) = (direct.start().await, proxied.start().await);
    healthy.configure(&daily(PRIZES)).await;
    healthy.increment("ann", 1).await;
    healthy.travel_to(TUESDAY).await;
    cut_off.top().await;

    link.cut();
    finalize(&healthy, MONDAY).await;
    let claim = claim(&results(&healthy, r#"userId: "ann""#).await[0]["id"], "k");
    assert_eq!(cut_off.refusal(&claim).await.code, "UNAVAILABLE");
    link.mend();
    assert_eq!(cut_off.ask_once_available(&claim, json!({})).await["prize"], json!({ "gems": 100 }));
}
