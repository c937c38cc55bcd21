//! Large or numerous jobs must not take Redis for themselves.

use futures_util::future::join_all;

use crate::harness::*;

#[tokio::test]
async fn writes_that_race_with_a_load_are_all_in_it() {
    let app = Stores::fragile().await.start().await;
    app.fill(6000, |n| n).await;

    for round in 1..=3 {
        app.stores.redis().run(&["FLUSHALL"]).await;
        let writes = async {
            for n in 1..=10 {
                // Low and high ids, so that some are behind the load's position and some ahead of it.
                app.remove_score(&format!("u{round}{n:02}")).await;
                app.apply(&[json!({ "userId": format!("u9{n:02}"), "value": 10_000 })]).await;
            }
        };
        tokio::join!(app.page_once_available("top(first: 1)"), writes);

        let page = app.page_once_available("top(first: 1)").await;
        assert_eq!(page.rows, [format!("1 u910 {}", 910 + 10_000 * round)]);
        assert_eq!(page.total, 6000 - 10 * round);
        assert_eq!(app.mutate("checkIndex { faults }").await["faults"], json!([]));
    }
}

#[tokio::test]
async fn big_batches_reach_redis_in_chunks_and_are_never_seen_in_part() {
    let app = Stores::fragile().await.start().await;
    app.increment("first", 0).await;
    app.top().await;
    let batch = |name: char| {
        let change =
            |n| json!({ "userId": format!("{name}{n}"), "value": n, "options": { "user": { "name": "N" } } });
        (0..1000).map(change).collect::<Vec<_>>()
    };
    let batches = ['a', 'b', 'c', 'd', 'e'].map(batch);
    app.stores
        .redis()
        .run(&["CONFIG", "SET", "slowlog-log-slower-than", "0", "slowlog-max-len", "100000"])
        .await;

    let reads = async {
        loop {
            let total = app.page_once_available("top").await.total;
            assert_eq!(total % 1000, 1, "{total} entries");
            if total == 5001 {
                break;
            }
        }
    };
    tokio::join!(join_all(batches.iter().map(|changes| app.apply(changes))), reads);

    let most = most_arguments_of_a_command(app.stores.redis()).await;
    assert!((100..=5000).contains(&most), "a command had {most} arguments");
}

/// The slow log shows a command's first 31 arguments, then "... (N more arguments)".
async fn most_arguments_of_a_command(redis: &RedisServer) -> usize {
    type Logged = (u64, u64, u64, Vec<Vec<u8>>, redis::Value, redis::Value);
    let hidden = |(_, _, _, arguments, ..): Logged| {
        let last = String::from_utf8(arguments.last()?.clone()).ok()?;
        last.strip_prefix("... (")?.strip_suffix(" more arguments)")?.parse::<usize>().ok()
    };
    redis
        .query::<Vec<Logged>>(&["SLOWLOG", "GET", "-1"])
        .await
        .into_iter()
        .filter_map(hidden)
        .max()
        .unwrap_or(0)
}

#[tokio::test]
async fn a_big_board_is_freed_in_the_background() {
    let app = Stores::fragile().await.start().await;
    let redis = app.stores.redis();
    app.fill(2000, |n| n).await;
    app.top().await;
    assert!(redis.holds("u1999").await);
    redis.run(&["CONFIG", "RESETSTAT"]).await;

    app.clear_board("default").await;
    eventually(async || redis.holds("u1999").await, false).await;

    let commands = redis.query::<String>(&["INFO", "commandstats"]).await;
    assert!(commands.contains("cmdstat_unlink:") && !commands.contains("cmdstat_del:"), "{commands}");
}

#[tokio::test]
async fn reads_of_empty_periods_and_segments_make_no_keys() {
    let app = Stores::fragile().await.at(MONDAY_NOON).start().await;
    app.configure(r#"windows: [{key: "day", every: DAY}], segmentBy: ["region"]"#).await;
    app.increment("mia", 1).in_region("east").await;
    app.top().await;
    let keys = app.stores.redis().keys().await;

    for n in 1..=50 {
        assert_eq!(app.top_in(&format!("periodsAgo: {n}")).await, NO_ROWS);
        assert_eq!(app.top_in(&format!(r#"segment: {{attribute: "region", value: "{n}"}}"#)).await, NO_ROWS);
    }

    assert_eq!(app.stores.redis().keys().await, keys);
}

#[tokio::test]
async fn many_cold_periods_read_at_once_all_load() {
    let app = Stores::fragile().await.at("2026-03-31T12:00:00Z").start().await;
    app.configure(r#"windows: [{key: "day", every: DAY}]"#).await;
    for day in 1..=30 {
        app.increment("mia", day).at(&format!("2026-03-{day:02}T12:00:00Z")).await;
    }
    app.stores.redis().run(&["FLUSHALL"]).await;

    let read = async |n| {
        let (ago, first) = (1 + n % 30, 1 + n / 30);
        let page =
            app.page_once_available(&format!("top(first: {first}, scope: {{periodsAgo: {ago}}})")).await;
        assert_eq!(page.rows, [format!("1 mia {}", 31 - ago)]);
    };
    join_all((0..120).map(read)).await;
}

#[tokio::test]
async fn a_period_that_nobody_reads_leaves_redis_and_comes_back() {
    let app = Stores::fragile().await.at(MONDAY_NOON).start().await;
    app.configure(r#"windows: [{key: "day", every: DAY}]"#).await;
    app.increment("bygone", 1).await;
    app.top().await;
    assert!(app.stores.redis().holds("bygone").await);

    app.travel_to("2026-04-01T12:00:00Z").await;
    eventually(async || app.stores.redis().holds("bygone").await, false).await;
    assert_eq!(app.top_in("periodsAgo: 30").await, ["1 bygone 1"]);
}

#[tokio::test]
async fn hundreds_of_different_live_views_all_converge_while_writes_go_on() {
    const VIEWS: i64 = 200;
    let app = Stores::shared().await.start().await;
    app.fill(VIEWS, |n| -n).await;
    let mut views = Vec::new();
    for n in 1..=VIEWS {
        views.push(app.subscribe(&format!(r#"rank(userId: "u{n}") {{ rank }}"#)).await);
    }

    for newcomer in 0..30 {
        app.increment(&format!("new{newcomer}"), 1).await;
    }
    for (n, view) in (1..).zip(&mut views) {
        view.until(json!({ "rank": n + 30 })).await;
    }
}
