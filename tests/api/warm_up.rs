//! Rankings that were in use are there again before their first reader asks.

use crate::harness::*;

const LOADS: &str = "loads_total";
/// The fewest rows of a ranking that a stopping node saves.
const LARGE: i64 = 10_000;

async fn read_times(app: &TestApp, board: &str, times: usize) {
    for _ in 0..times {
        app.rows(&format!(r#"top(board: "{board}")"#)).await;
    }
}

#[tokio::test]
async fn after_a_loss_of_redis_those_that_were_read_are_loaded_busiest_first() {
    let app = Stores::fragile().await.start().await;
    for (board, reads) in [("quiet", 1), ("busy", 9), ("unread", 0), ("middle", 4)] {
        app.create_board(board, "").await;
        let ann =
            json!({ "board": board, "userId": "ann", "value": 1, "options": { "user": { "name": "Ann" } } });
        app.apply(&[ann]).await;
        read_times(&app, board, reads).await;
    }
    let (redis, loads) = (app.stores.redis(), app.metric(LOADS).await);

    redis.run(&["FLUSHALL"]).await;

    eventually(async || app.metric(LOADS).await, loads + 3).await;
    // A ranking is kept for a week from the start of its load, so this set has them in that order.
    let keys = redis.keys().await;
    let kept = keys.iter().find(|key| key.ends_with(b":kept")).map(|key| str::from_utf8(key).unwrap());
    let members: Vec<String> = redis.query(&["ZRANGE", kept.unwrap(), "0", "-1"]).await;
    let boards = members.iter().filter(|member| member.ends_with(" 0.0"));
    let boards: Vec<_> = boards.map(|member| member.split(['{', '}']).nth(1).unwrap()).collect();
    assert_eq!(boards, ["busy", "middle", "quiet"]);
    assert_eq!(app.rows(r#"top(board: "quiet")"#).await, ["1 ann 1"]);
    assert_eq!(app.metric(LOADS).await, loads + 3);
}

#[tokio::test]
async fn a_start_loads_the_present_period_of_a_segment_that_was_read_in_an_earlier_one() {
    let app = Stores::fragile().await.at("2026-03-03T12:00:00Z").start().await;
    app.configure(r#"windows: [{key: "day", every: DAY}], segmentBy: ["region"]"#).await;
    app.increment("ann", 1).in_region("east").await;
    let east = r#"segment: {attribute: "region", value: "east"}"#;
    app.top_in(east).await;
    let app = app.restart().await;
    app.travel_to("2026-03-04T12:00:00Z").await;
    app.increment("bob", 2).in_region("east").await;

    let stores = app.crash();
    stores.redis().run(&["FLUSHALL"]).await;
    let app = stores.start().await;

    // The writes have read their ranks in the whole.
    eventually(async || app.metric(LOADS).await, 2).await;
    assert_eq!(app.top_in(east).await, ["1 bob 2"]);
    assert_eq!(app.metric(LOADS).await, 2);
}

/// A stopped node on SQLite and its own index, which has saved a large ranking, and the file's path.
async fn with_saved_ranking() -> (Stores, std::path::PathBuf) {
    let mut stores = Stores::new().await;
    (stores.database_url, stores.redis_url) = (None, None);
    let app = stores.start().await;
    app.configure("ties: DENSE").await;
    app.fill(LARGE, |number| number / 2).await;
    app.page_once_available("top").await;
    let file = app.stop().database.data_dir().join("rankwire.sqlite.rankings");
    (stores, file)
}

async fn assert_last_rank(app: &TestApp, expected: i64) {
    let last = app.ask_once_available("{ top(last: 1) { nodes { rank } } }", json!({})).await;
    assert_eq!(last["nodes"][0]["rank"], expected);
}

#[tokio::test]
async fn a_saved_ranking_is_used_once_and_only_if_it_is_whole_and_up_to_date() {
    let (stores, file) = with_saved_ranking().await;
    let saved = std::fs::read(&file).unwrap();
    let app = stores.start().await;
    assert_last_rank(&app, LARGE / 2 + 1).await;
    assert_eq!(app.metric(LOADS).await, 0);
    assert!(!file.exists(), "an erasure would not reach it");
    app.set("latecomer", -1).await;
    app.stop();

    let mut damaged = std::fs::read(&file).unwrap();
    let middle = damaged.len() / 2;
    damaged[middle] ^= 1;
    for (contents, loads) in [(&saved[..], 0), (&damaged[..], 1), (&saved[..middle], 1)] {
        std::fs::write(&file, contents).unwrap();
        let app = stores.start().await;
        assert_last_rank(&app, LARGE / 2 + 2).await;
        assert_eq!(app.metric(LOADS).await, loads);
    }
}
