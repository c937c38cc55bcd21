//! Merges in contests, leagues and final rankings.

use super::*;

const DAYS: &str = r#"windows: [{key: "day", every: DAY}, {key: "all"}]"#;
const LEAGUE: &str = r#"league: {tiers: [{name: "Bronze", promote: 30}, {name: "Gold"}]}"#;

async fn finalize_yesterday(app: &Client) {
    app.mutate("finalize(scope: {periodsAgo: 1})").await;
}

async fn tier(app: &Client, user: &str) -> Value {
    app.query(&format!(r#"league(userId: "{user}") {{ tier }}"#)).await["tier"].take()
}

#[tokio::test]
async fn in_a_contest_the_heir_keeps_only_their_own_where_both_wrote_and_gains_no_attempts() {
    let settings = format!("visibility: PUBLIC, {DAYS}, players: {{operators: [INCREMENT], attempts: 2}}");
    let app = TestApp::with_board_at(MONDAY_NOON, &settings).await;
    app.increment("new", 1).await;
    // More than one step's worth.
    app.increment("old", 0).await;
    app.apply(&vec![json!({ "userId": "old", "value": 1 }); 600]).await;
    app.travel_to(TUESDAY).await;
    app.granted(r#"role: PLAYER, userId: "old""#).await.increment("old", 4).await;

    app.merge("old", "new").await;

    assert_eq!(app.top_in("periodsAgo: 1").await, ["1 new 1"]);
    assert_eq!(app.top().await, ["1 new 4"]);
    assert_eq!(app.top_in(r#"window: "all""#).await, ["1 new 5"]);
    assert_eq!(app.query(r#"attemptsLeft(userId: "new")"#).await, 1);
}

#[tokio::test]
async fn a_newcomer_to_a_league_inherits_tier_and_seat_and_a_veteran_keeps_their_tier() {
    let app = TestApp::with_board_at(MONDAY_NOON, &format!("{DAYS}, {LEAGUE}")).await;
    app.increment_each(&[("old", 3), ("veteran", 2), ("rival", 1)]).await;
    app.travel_to(TUESDAY).await;
    app.increment_each(&[("old", 5), ("rival", 4), ("guest", 7), ("double", 9)]).await;
    let mut live = app.watch(r#"top(scope: {groupOf: "rival"})"#).await;

    for (from, into) in [("old", "new"), ("guest", "veteran"), ("double", "rival")] {
        app.merge(from, into).await;
    }

    assert_eq!([tier(&app, "new").await, tier(&app, "veteran").await], ["Gold", "Gold"]);
    live.until_rows(["1 veteran 7", "2 new 5", "3 rival 4"]).await;
    assert_eq!(app.top_in(r#"groupOf: "new", periodsAgo: 1"#).await, ["1 new 3", "2 veteran 2", "3 rival 1"]);
    assert_eq!(app.top_in(r#"window: "all""#).await, ["1 veteran 9", "2 new 8", "3 rival 5"]);
}

#[tokio::test]
async fn a_final_ranking_keeps_its_places_and_a_prize_goes_to_the_heir_once() {
    let prizes = r#"prizes: [{upToRank: 1, value: "gold"}, {upToRank: 2, value: "silver"}]"#;
    let app =
        TestApp::with_board_at(MONDAY_NOON, &format!(r#"windows: [{{key: "day", every: DAY, {prizes}}}]"#))
            .await;
    app.increment_each(&[("first", 3), ("second", 2), ("third", 1)]).await;
    app.travel_to(TUESDAY).await;
    finalize_yesterday(&app).await;
    let result = async |user: &str| {
        let field = format!(r#"finalResults(userId: "{user}") {{ nodes {{ id rank prize claimedAt }} }}"#);
        app.query(&field).await["nodes"][0].take()
    };
    let claim = |result: &Value| format!("claimPrize(resultId: {}) {{ prize }}", result["id"]);
    app.mutate(&claim(&result("second").await)).await;
    assert_eq!(app.top_in("periodsAgo: 1").await[1], "2 second 2");

    app.merge("second", "new").await;
    app.merge("first", "third").await;

    let places =
        app.query("top(scope: {periodsAgo: 1}) { nodes { score user { name } } }").await["nodes"].take();
    assert_eq!(column(&places, "/user/name"), ["Erased user", "second", "third"]);
    assert_eq!(app.top_in("periodsAgo: 1").await[1..], ["2 new 2", "3 third 1"]);
    assert_eq!(app.refused_mutation(&claim(&result("new").await)).await, "ALREADY_EXISTS");
    assert_eq!(app.mutate(&claim(&result("third").await)).await["prize"], "gold");
}
