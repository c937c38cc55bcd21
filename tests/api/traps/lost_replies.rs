//! A write gets through, and the news of it does not.

use crate::harness::*;

#[tokio::test]
#[ignore = "needs a SQL server"]
async fn a_commit_whose_reply_is_lost_is_not_run_again() {
    let mut stores = Stores::shared().await;
    let link = Proxy::intercept(&mut stores.database_url);
    let app = stores.start().await;
    app.increment("mia", 1).await;
    let mut top = app.watch("top").await;
    let write = || app.increment("mia", 10).option(r#"metadata: "doomed""#);
    // On PostgreSQL the statement that holds the write is also its commit.
    let commit: &[_] =
        if stores.database.dialect() == "postgres" { &["doomed"] } else { &["doomed", "COMMIT"] };

    link.lose_the_reply_after(commit);
    assert_eq!(write().key("k").refused().await, "OUTCOME_UNKNOWN");
    top.until_rows(["1 mia 11"]).await;
    assert_eq!(write().key("k").await["replayed"], true);

    link.lose_the_reply_after(commit);
    assert_eq!(write().refused().await, "OUTCOME_UNKNOWN");
    top.until_rows(["1 mia 21"]).await;
    assert_eq!(app.event_ids().await.len(), 3);
}

#[tokio::test]
#[ignore = "needs a SQL server"]
async fn a_transaction_that_breaks_before_its_commit_counts_once_or_says_it_did_not() {
    let mut stores = Stores::shared().await;
    let link = Proxy::intercept(&mut stores.database_url);
    let app = stores.start().await;
    app.increment("mia", 1).await;

    // A rename takes a transaction of several statements on every database.
    link.lose_the_reply_after(&["doomed"]);
    let write =
        r#"mutation { incrementScore(userId: "mia", by: 10, options: {user: {name: "doomed"}}) { score } }"#;
    let expected = match app.try_ask(write, json!({})).await {
        Ok(_) => 11,
        Err(refusal) if refusal.code == "UNAVAILABLE" => 1,
        Err(refusal) => panic!("{refusal:?}"),
    };

    assert_eq!(app.increment("mia", 0).await["score"], expected);
}

#[tokio::test]
async fn a_replayed_or_unchanged_write_waits_until_the_index_has_the_original() {
    let direct = Stores::fragile().await;
    let mut proxied = direct.clone();
    let link = Proxy::intercept(&mut proxied.redis_url);
    let (healthy, cut_off) = (direct.start().await, proxied.start().await);
    healthy.set("mia", 0).await;
    healthy.top().await;
    link.cut();

    // Without `rank`, whose lookup could mend the index on the write's behalf.
    for (score, key) in [(1, r#""k""#), (2, "null")] {
        let write = format!(r#"setScore(userId: "mia", score: {score}, idempotencyKey: {key}) {{ score }}"#);
        cut_off.mutate(&write).await;
        healthy.mutate(&write).await;
        assert_eq!(healthy.top().await, [format!("1 mia {score}")]);
    }
    link.mend();
    assert_eq!(cut_off.page_once_available("top").await.rows, ["1 mia 2"]);
}

#[tokio::test]
async fn a_write_whose_node_dies_before_publishing_still_reaches_subscribers() {
    let direct = Stores::fragile().await;
    let mut proxied = direct.clone();
    let link = Proxy::intercept(&mut proxied.redis_url);
    let (survivor, doomed) = (direct.start().await, proxied.start().await);
    survivor.increment("mia", 1).await;
    let mut top = survivor.watch("top").await;
    top.next().await;

    link.cut();
    doomed.increment("mia", 1).await;
    doomed.crash();

    top.until_rows(["1 mia 2"]).await;
}

#[tokio::test]
async fn a_change_whose_reply_from_redis_is_lost_counts_once() {
    let mut stores = Stores::fragile().await;
    let link = Proxy::intercept(&mut stores.redis_url);
    let app = stores.start().await;
    app.increment("mia", 1).await;
    app.top().await;

    link.lose_the_reply_after(&["doomed"]);
    app.increment("mia", 10).option(r#"metadata: "doomed""#).await;

    assert_eq!(app.page_once_available("top").await.rows, ["1 mia 11"]);
}

/// A node whose clock is behind stands for a first try that has been held up.
#[tokio::test]
async fn once_a_retry_is_too_late_its_first_try_is_too() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let (slow, prompt) = (stores.start().await, stores.clone().at(MONDAY_NOON).start().await);
    slow.create_board("cup", r#"closesAt: "2026-03-02T12:00:10Z""#).await;
    slow.configure(r#"closesAt: "2026-03-02T12:00:19Z", windows: [{key: "all", finalAfter: "PT1S"}]"#).await;
    let (slow_writer, prompt_writer) =
        (slow.granted("role: WRITER").await, prompt.granted("role: WRITER").await);

    prompt.stores.set_clock("2026-03-02T12:00:10Z");
    for writer in [&prompt_writer, &slow_writer] {
        assert_eq!(writer.increment("mia", 1).on("cup").key("a").refused().await, "BOARD_CLOSED");
    }
    prompt.stores.set_clock("2026-03-02T12:00:20Z");
    for admin in [&prompt, &slow] {
        assert_eq!(admin.increment("mia", 1).key("b").refused().await, "PERIOD_FINAL");
    }
}
