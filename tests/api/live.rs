//! Live queries send their result at once, and again whenever it changes.

use crate::harness::*;

#[tokio::test]
async fn every_live_page_starts_with_the_present_and_follows_writes() {
    let app = TestApp::with_board(r#"segmentBy: ["region"]"#).await;
    for (user, score, region) in [("a", 30, "east"), ("b", 20, "west"), ("c", 10, "west")] {
        app.increment(user, score).in_region(region).await;
    }
    let views: [(&str, &[&str]); 7] = [
        ("top(first: 2)", &["1 c 35", "2 a 30"]),
        ("top(first: 1, offset: 2)", &["3 b 20"]),
        (r#"top(scope: {segment: {attribute: "region", value: "west"}})"#, &["1 c 35", "2 b 20"]),
        ("scoreRange(min: 10, max: 30)", &["2 a 30", "3 b 20"]),
        (r#"around(userId: "b", radius: 0)"#, &["3 b 20"]),
        (r#"among(userIds: ["a", "b"])"#, &["2 a 30", "3 b 20"]),
        (r#"topSegments(attribute: "region")"#, &["1 west 55", "2 east 30"]),
    ];
    let mut watchers = Vec::new();
    for (view, _) in views {
        let mut watcher = app.watch(view).await;
        assert_eq!(watcher.next_rows().await, app.rows(view).await, "{view}");
        watchers.push(watcher);
    }

    app.increment("c", 25).await;
    for ((view, expected), mut watcher) in views.into_iter().zip(watchers) {
        assert_eq!(watcher.next_rows().await, expected, "{view}");
    }
}

#[tokio::test]
async fn a_live_rank_follows_its_user_on_and_off_the_board() {
    let app = TestApp::start().await;
    let mut rank = app.subscribe(r#"rank(userId: "mia") { rank score }"#).await;
    assert_eq!(rank.next().await, Value::Null);

    app.increment("mia", 5).await;
    assert_eq!(rank.next().await, json!({ "rank": 1, "score": 5 }));
    app.increment("zoe", 9).await;
    assert_eq!(rank.next().await, json!({ "rank": 2, "score": 5 }));
    app.remove_score("mia").await;
    assert_eq!(rank.next().await, Value::Null);
}

#[tokio::test]
async fn a_change_that_a_subscriber_cannot_see_sends_nothing() {
    let app = TestApp::start().await;
    app.increment("mia", 10).await;
    let mut leader = app.subscribe("top(first: 1) { nodes { score } }").await;
    let mut everyone = app.watch("top").await;
    leader.next().await;

    app.increment("zoe", 1).await;
    everyone.until_rows(["1 mia 10", "2 zoe 1"]).await;
    app.increment("mia", 1).await;

    assert_eq!(leader.next().await["nodes"][0]["score"], 11);
}

#[tokio::test]
async fn a_burst_never_goes_backwards_and_ends_on_the_truth() {
    let app = TestApp::start().await;
    app.increment("mia", 0).await;
    let mut rank = app.subscribe(r#"rank(userId: "mia") { score }"#).await;
    let mut scores = vec![rank.next().await["score"].as_i64().unwrap()];
    futures_util::future::join_all((0..100).map(|_| app.increment("mia", 1).into_future())).await;

    while scores.last() != Some(&100) {
        scores.push(rank.next().await["score"].as_i64().unwrap());
    }
    assert!(scores.is_sorted_by(|earlier, later| earlier < later), "{scores:?}");
}

#[tokio::test]
async fn every_kind_of_moderation_reaches_an_open_subscription() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 30), ("zoe", 20), ("ann", 10)]).await;
    let mut top = app.subscribe("top { nodes { user { name } } }").await;
    let mut names = async || column(&top.next().await["nodes"], "/user/name");
    assert_eq!(names().await, ["mia", "zoe", "ann"]);

    app.save_user("zoe", r#"name: "Zoë""#).await;
    assert_eq!(names().await, ["mia", "Zoë", "ann"]);
    app.hide("mia", true).await;
    assert_eq!(names().await, ["Zoë", "ann"]);
    app.hide("mia", false).await;
    assert_eq!(names().await, ["mia", "Zoë", "ann"]);
    app.void(&app.event_ids().await[2..]).await;
    assert_eq!(names().await, ["mia", "Zoë"]);
    app.erase("mia").await;
    assert_eq!(names().await, ["Zoë"]);
    app.clear_board("default").await;
    assert_eq!(names().await, NO_ROWS);
    app.increment("ann", 1).await;
    assert_eq!(names().await, ["ann"]);
}

#[tokio::test]
async fn a_live_board_follows_its_settings() {
    let app = TestApp::start().await;
    let mut board = app.subscribe("board { title }").await;
    assert_eq!(board.next().await["title"], Value::Null);

    app.configure(r#"title: "Sales""#).await;
    assert_eq!(board.next().await["title"], "Sales");
}

#[tokio::test]
async fn a_subscription_outlives_a_change_of_the_boards_structure() {
    let app = TestApp::start().await;
    let mut top = app.watch("top").await;
    assert_eq!(top.next_rows().await, NO_ROWS);

    app.configure(r#"order: LOWEST_FIRST, windows: [{key: "ever"}]"#).await;
    app.increment_each(&[("mia", 2), ("zoe", 1)]).await;
    top.until_rows(["1 zoe 1", "2 mia 2"]).await;
}

#[tokio::test]
async fn deleting_a_board_ends_its_subscriptions() {
    let app = TestApp::start().await;
    app.create_board("cup", "").await;
    app.increment("mia", 1).on("cup").await;
    app.increment("mia", 1).on("cup").await;
    let start = app.query(r#"scoreEvents(board: "cup") { nodes { id } }"#).await["nodes"][0]["id"].take();
    let mut subscriptions = [
        app.watch(r#"top(board: "cup")"#).await,
        app.subscribe(r#"rank(userId: "mia", board: "cup") { rank }"#).await,
        app.subscribe(r#"board(id: "cup") { id }"#).await,
        app.subscribe(&format!(r#"scoreEvents(board: "cup", after: {start}) {{ id }}"#)).await,
    ];
    for subscription in &mut subscriptions {
        subscription.next().await;
    }

    app.delete_board("cup").await;
    for subscription in &mut subscriptions {
        assert_eq!(subscription.ending().await, "NOT_FOUND");
    }
}

#[tokio::test]
async fn a_bad_subscription_gets_the_code_of_the_bad_query() {
    let app = TestApp::start().await;

    for view in
        ["top(first: -1)", "top(first: 1001)", "scoreRange(min: 2, max: 1)", r#"top(board: "missing")"#]
    {
        assert_eq!(app.watch(view).await.ending().await, app.refused_page(view).await, "{view}");
    }
}

#[tokio::test]
async fn a_client_that_reconnects_starts_from_the_present() {
    let app = TestApp::start().await;
    app.increment_each(&[("a", 2), ("b", 1)]).await;
    // This one keeps the shared view alive, with a result that is about to be out of date.
    let mut bystander = app.watch("top").await;
    bystander.next().await;

    for round in 1..=5 {
        drop(app.watch("top").await);
        app.increment("b", 2).await;
        assert_eq!(app.watch("top").await.next_rows().await[0], format!("1 b {}", 1 + 2 * round));
    }
}

#[tokio::test]
async fn subscribers_with_other_variables_get_their_own_results() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 2), ("zoe", 1)]).await;
    let document = "subscription($user: ID!) { mine: rank(userId: $user) { rank } }";
    let mut mia = app.subscribe_with(document, json!({ "user": "mia" })).await;
    let mut zoe = app.subscribe_with(document, json!({ "user": "zoe" })).await;
    assert_eq!(mia.reply().await, json!({ "data": { "mine": { "rank": 1 } } }));
    assert_eq!(zoe.next().await["rank"], 2);

    app.increment("zoe", 5).await;
    assert_eq!(mia.next().await["rank"], 2);
    assert_eq!(zoe.next().await["rank"], 1);
}
