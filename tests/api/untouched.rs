//! A result is kept through moves that can't have touched it, and through no others.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::harness::*;

const FIELDS: [&str; 7] = [
    "top(first: 3)",
    "top(first: 3, offset: 20)",
    r#"around(userId: "u12", radius: 1)"#,
    r#"among(userIds: ["u3", "u17", "u25", "late"])"#,
    "scoreRange(min: 100, max: 180, first: 2)",
    r#"top(first: 2, scope: {segment: {attribute: "region", value: "east"}})"#,
    r#"topSegments(attribute: "region")"#,
];

#[tokio::test]
async fn live_queries_on_another_node_agree_with_fresh_ones_after_each_small_move() {
    for (seed, ties) in [(1, "EARLIEST"), (2, "SHARED"), (3, "DENSE")] {
        let (writer, watcher) = TestApp::pair().await;
        writer.configure(&format!(r#"ties: {ties}, segmentBy: ["region"]"#)).await;
        writer.fill(30, |n| 10 * n).await;
        let mut live = Vec::new();
        for field in FIELDS {
            let mut subscription = watcher.watch(field).await;
            live.push((subscription.next().await, subscription));
        }

        let mut random = StdRng::seed_from_u64(seed);
        for step in 0..40 {
            let user = if step == 30 { "late".into() } else { format!("u{}", random.random_range(1..=30)) };
            let write = writer.increment(&user, 10 * random.random_range(-3..=3));
            if random.random_ratio(1, 4) {
                write.in_region("east").await
            } else {
                write.await
            };
            for (field, (shown, subscription)) in FIELDS.iter().zip(&mut live) {
                // The comment makes it a new document, which no cache has.
                let fresh = writer.ask(&format!("# {step}\n{{ {} }}", Page::selection(field))).await;
                if *shown != fresh {
                    subscription.until(fresh.clone()).await;
                    *shown = fresh;
                }
            }
        }
    }
}

#[tokio::test]
async fn a_move_far_below_a_watched_page_leaves_its_result_in_use() {
    let app = TestApp::start().await;
    app.fill(10, |n| 10 * n).await;
    app.increment("last", 1).await;
    let mut watching = app.watch("top(first: 3)").await;
    watching.next().await;
    for _ in 0..3 {
        app.page("top(first: 3)").await;
    }

    let hits = app.metric("cache_hits_total").await;
    app.increment("last", 5).await;
    app.page("top(first: 3)").await;
    assert_eq!(app.metric("cache_hits_total").await, hits + 1);

    app.increment("last", 100).await;
    assert_eq!(app.page("top(first: 3)").await.rows[0], "1 last 106");
}
