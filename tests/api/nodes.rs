//! Several nodes on one database, and what survives the loss of a node or of Redis.

use std::cell::Cell;

use crate::harness::*;

#[tokio::test]
async fn a_read_on_any_node_sees_every_acknowledged_write() {
    let (left, right) = TestApp::pair().await;
    for score in 1..=40 {
        let (writer, reader) = if score % 4 < 2 { (&left, &right) } else { (&right, &left) };
        writer.increment("mia", 1).await;

        assert_eq!(reader.top().await, [format!("1 mia {score}")]);
    }
}

#[tokio::test]
async fn a_change_to_a_board_or_a_user_is_seen_at_once_on_another_node() {
    let (left, right) = TestApp::pair().await;
    let cup = r#"top(board: "cup")"#;
    assert_eq!(right.refused_page(cup).await, "NOT_FOUND");

    left.create_board("cup", "").await;
    assert_eq!(right.rows(cup).await, NO_ROWS);
    right.increment("mia", 1).on("cup").await;
    let name = r#"rank(userId: "mia", board: "cup") { user { name } }"#;
    assert_eq!(left.query(name).await["user"]["name"], "mia");
    right.save_user("mia", r#"name: "Mia""#).await;
    assert_eq!(left.query(name).await["user"]["name"], "Mia");

    assert_eq!(right.rows(cup).await, ["1 mia 1"]);
    left.clear_board("cup").await;
    assert_eq!(right.rows(cup).await, NO_ROWS);
    left.mutate(r#"updateBoard(id: "cup", settings: {order: LOWEST_FIRST, title: "Cup"}) { id }"#).await;
    assert_eq!(right.query(r#"board(id: "cup") { title }"#).await["title"], "Cup");
    left.increment("mia", 2).on("cup").await;
    left.increment("zoe", 1).on("cup").await;
    assert_eq!(right.rows(cup).await, ["1 zoe 1", "2 mia 2"]);
    left.delete_board("cup").await;
    assert_eq!(right.refused_page(cup).await, "NOT_FOUND");
}

#[tokio::test]
async fn a_write_on_one_node_reaches_a_subscriber_on_another() {
    let (left, right) = TestApp::pair().await;
    let mut top = right.watch("top").await;
    assert_eq!(top.next_rows().await, NO_ROWS);

    for score in 1..=3 {
        left.increment("mia", 1).await;
        assert_eq!(top.next_rows().await, [format!("1 mia {score}")]);
    }
}

#[tokio::test]
async fn a_node_holds_one_redis_subscription_for_a_watched_board_and_writes_publish_to_it() {
    let stores = Stores::fragile().await;
    let (left, right, redis) = (stores.start().await, stores.start().await, stores.redis());
    left.increment("mia", 1).await;
    let channels = async || redis.query::<Vec<Vec<u8>>>(&["PUBSUB", "CHANNELS"]).await.len();
    let idle = channels().await;

    let mut watchers = [right.watch("top").await, right.watch("top(first: 1)").await];
    eventually(channels, idle + 1).await;
    redis.run(&["CONFIG", "RESETSTAT"]).await;
    left.increment("mia", 1).await;

    for watcher in &mut watchers {
        watcher.until_rows(["1 mia 2"]).await;
    }
    assert!(redis.query::<String>(&["INFO", "commandstats"]).await.contains("publish:calls="));
    drop(watchers);
    eventually(channels, idle).await;
}

#[tokio::test]
#[ignore = "needs a SQL server"]
async fn pub_sub_alone_carries_a_public_board_to_a_node_that_has_lost_sql() {
    let direct = Stores::shared().await;
    let mut proxied = direct.clone();
    let link = Proxy::intercept(&mut proxied.database_url);
    let (healthy, cut_off) = (direct.start().await, proxied.start().await);
    healthy.configure("visibility: PUBLIC").await;
    healthy.increment("mia", 1).await;
    let mut top = cut_off.with_token(None).watch("top").await;
    assert_eq!(top.next_rows().await, ["1 mia 1"]);

    link.cut();
    for score in 2..=4 {
        healthy.increment("mia", 1).await;
        assert_eq!(top.next_rows().await, [format!("1 mia {score}")]);
    }
    link.mend();
}

#[tokio::test]
async fn a_live_query_converges_when_its_notices_are_lost() {
    let stores = Stores::fragile().await;
    let (left, right) = (stores.start().await, stores.start().await);
    let mut top = right.watch("top").await;
    top.next().await;

    for score in 1..=3 {
        stores.redis().run(&["CLIENT", "KILL", "TYPE", "pubsub"]).await;
        left.increment("mia", 1).await;
        top.until_rows([format!("1 mia {score}")]).await;
    }
}

#[tokio::test]
async fn two_installations_share_a_redis_without_meeting() {
    let first = Stores::shared().await;
    let mut second = Stores::new().await;
    second.redis_url.clone_from(&first.redis_url);
    let (ours, theirs) = (first.start().await, second.start().await);
    ours.increment("mia", 1).await;
    theirs.increment("zoe", 2).await;

    assert_eq!(ours.top().await, ["1 mia 1"]);
    assert_eq!(theirs.top().await, ["1 zoe 2"]);
}

#[tokio::test]
async fn nodes_that_start_together_on_a_new_database_all_work() {
    // The races are narrow, and one round would often miss them.
    for _ in 0..5 {
        let stores = Stores::shared().await;
        let (first, second, third) = tokio::join!(stores.start(), stores.start(), stores.start());
        first.increment("mia", 1).await;
        second.increment("mia", 1).await;

        assert_eq!(third.increment("mia", 1).await["score"], 3);
    }
}

#[tokio::test]
async fn a_second_node_without_redis_is_refused() {
    let mut stores = Stores::new().await;
    stores.redis_url = None;
    let first = stores.start().await;

    let error = stores.try_start().await.err().expect("the second node is refused");
    assert!(format!("{error:#}").to_lowercase().contains("redis"), "{error:#}");
    assert_eq!(first.increment("mia", 1).await["rank"], 1);
}

#[tokio::test]
async fn scores_and_ties_survive_a_flush_of_redis() {
    let app = Stores::fragile().await.start().await;
    app.increment_each(&[("m", 10), ("z", 10), ("a", 10), ("b", 20)]).await;
    let before = app.top().await;
    app.stores.redis().run(&["FLUSHALL"]).await;

    assert_eq!(app.page_once_available("top(first: 4)").await.rows, before);
    app.stores.redis().run(&["FLUSHALL"]).await;
    app.stores.redis().run(&["SCRIPT", "FLUSH"]).await;
    app.increment("c", 10).await;
    assert_eq!(app.top_ids().await, ["b", "m", "z", "a", "c"]);
}

#[tokio::test]
async fn acknowledged_writes_survive_a_crash_and_the_loss_of_redis() {
    let app = Stores::fragile().await.start().await;
    app.increment_each(&[("m", 10), ("z", 10), ("a", 10)]).await;
    let stores = app.crash();
    stores.redis().restart().await;

    assert_eq!(stores.start().await.top_ids().await, ["m", "z", "a"]);
}

#[tokio::test]
async fn writes_and_subscriptions_outlast_an_outage_of_redis() {
    let mut stores = Stores::fragile().await;
    let link = Proxy::intercept(&mut stores.redis_url);
    let app = stores.start().await;
    app.increment("mia", 1).await;
    let mut top = app.watch("top").await;
    top.next().await;

    link.cut();
    let update = app.increment("mia", 1).await;
    assert_eq!((&update["score"], &update["rank"]), (&json!(2), &Value::Null));
    link.mend();

    top.until_rows(["1 mia 2"]).await;
    assert_eq!(app.page_once_available("top").await.rows, ["1 mia 2"]);
}

#[tokio::test]
#[ignore = "needs a SQL server"]
async fn subscriptions_outlast_an_outage_of_sql() {
    let direct = Stores::shared().await;
    let mut proxied = direct.clone();
    let link = Proxy::intercept(&mut proxied.database_url);
    let (healthy, cut_off) = (direct.start().await, proxied.start().await);
    healthy.increment("mia", 1).await;
    let start = healthy.event_ids().await.remove(0);
    let mut top = cut_off.watch("top").await;
    let mut feed = cut_off.subscribe(&format!(r#"scoreEvents(after: "{start}") {{ value }}"#)).await;
    top.next().await;

    link.cut();
    let refusal = async || cut_off.try_ask("{ top { totalCount } }", json!({})).await.err();
    eventually(async || refusal().await.map(|refusal| refusal.code), Some("UNAVAILABLE".to_owned())).await;
    healthy.increment("mia", 2).await;
    link.mend();

    top.until_rows(["1 mia 3"]).await;
    assert_eq!(feed.next().await["value"], 2);
}

#[tokio::test]
async fn no_rank_or_count_is_wrong_while_a_cold_node_loads_and_writes_go_on() {
    const USERS: i64 = 6000;
    let app = Stores::fragile().await.start().await;
    app.fill(USERS, |n| n).await;
    let stores = app.stop();
    stores.redis().run(&["FLUSHALL"]).await;
    let app = stores.start().await;

    // Each write takes the last user to the top, and pushes the old leader down by one.
    let (acknowledged, done) = (Cell::new(0), Cell::new(false));
    let writes = async {
        for n in 1..=40 {
            app.set(&format!("u{n}"), USERS + n).await;
            acknowledged.set(n);
        }
        done.set(true);
    };
    let reads = async {
        while !done.get() {
            let at_least = acknowledged.get();
            let page = app.page_once_available(&format!(r#"around(userId: "u{USERS}", radius: 0)"#)).await;
            let passed_by = page.rows[0].split(' ').next().unwrap().parse::<i64>().unwrap() - 1;
            assert!(
                (at_least..=acknowledged.get() + 1).contains(&passed_by),
                "{page:?} after {at_least} writes"
            );
            assert_eq!(app.page_once_available("top").await.total, USERS as u64);
        }
    };
    tokio::join!(writes, reads);

    assert_eq!(app.entry(&format!("u{USERS}"), "rank").await["rank"], 41);
}
