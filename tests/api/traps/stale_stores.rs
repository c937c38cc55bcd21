//! One store holds less, or something older, than the other.

use crate::harness::*;

#[tokio::test]
async fn a_write_after_any_one_key_was_evicted_builds_no_partial_board() {
    let app = Stores::fragile().await.start().await;
    let redis = app.stores.redis();
    app.configure("ties: DENSE").await;
    app.increment_each(&[("a", 300), ("b", 200), ("c", 200), ("d", 0)]).await;
    app.top().await;
    let keys = redis.keys().await;
    assert!(keys.len() > 1);

    for (score, key) in (1..).zip(&keys) {
        redis.evict(key).await;
        let rank = app.increment("d", 1).await["rank"].take();
        assert!(rank == 3 || rank.is_null(), "rank {rank}");
        let expected = ["1 a 300", "2 b 200", "2 c 200", &format!("3 d {score}")];
        assert_eq!(app.page_once_available("top").await.rows, expected);

        // A page size that was not asked for before, so that no cached result can answer.
        redis.evict(key).await;
        let around = format!(r#"around(userId: "d", radius: {})"#, 5 + score);
        assert_eq!(app.page_once_available(&around).await.rows, expected);
    }
}

#[tokio::test]
async fn an_old_snapshot_of_redis_is_never_served() {
    let app = Stores::fragile().await.start().await;
    app.increment_each(&[("mia", 1), ("zoe", 2)]).await;
    app.top().await;
    app.stores.redis().run(&["SAVE"]).await;
    app.increment("mia", 10).await;
    app.erase("zoe").await;

    app.stores.redis().restart().await;
    assert_eq!(app.page_once_available("top(first: 5)").await.rows, ["1 mia 11"]);

    let stores = app.stop();
    stores.redis().restart().await;
    assert_eq!(stores.start().await.top().await, ["1 mia 11"]);
}

#[tokio::test]
async fn a_restored_database_wins_over_the_index_of_its_lost_future() {
    let app = Stores::shared().await.start().await;
    app.increment("mia", 1).await;
    let stores = app.stop();
    stores.database.back_up().await;
    let app = stores.start().await;
    app.increment("lost", 5).await;
    assert_eq!(app.top_ids().await, ["lost", "mia"]);

    app.stop().database.restore().await;
    assert_eq!(stores.start().await.top().await, ["1 mia 1"]);
}

#[tokio::test]
async fn version_numbers_that_a_restored_database_uses_again_are_not_trusted() {
    for writes_after_restore in [1, 2, 3] {
        let stores = Stores::fragile().await;
        let app = stores.start().await;
        app.increment("mia", 1).await;
        app.stop().database.back_up().await;
        let app = stores.start().await;
        app.increment_each(&[("lost", 5), ("lost", 5)]).await;
        app.top().await;
        app.stop().database.restore().await;

        // These writes go by another Redis, so the first one still holds the lost future.
        let mut elsewhere = stores.clone();
        let spare = RedisServer::start().await;
        elsewhere.redis_url = Some(spare.url());
        let app = elsewhere.start().await;
        app.increment_each(&vec![("zoe", 2); writes_after_restore]).await;
        app.stop();

        let expected = [format!("1 zoe {}", 2 * writes_after_restore), "2 mia 1".into()];
        assert_eq!(stores.start().await.top().await, expected);
    }
}

#[tokio::test]
async fn catching_up_misses_no_removal_however_long_ago() {
    for journal_is_pruned in [false, true] {
        let app = Stores::fragile().await.start().await;
        app.configure(r#"segmentBy: ["region"]"#).await;
        for user in ["stays", "removed", "erased", "hidden", "moved"] {
            app.increment(user, 1).in_region("east").await;
        }
        let east = r#"top(scope: {segment: {attribute: "region", value: "east"}})"#;
        assert_eq!((app.page("top").await.total, app.page(east).await.total), (5, 5));
        app.stores.redis().run(&["SAVE"]).await;

        app.remove_score("removed").await;
        app.erase("erased").await;
        app.hide("hidden", true).await;
        app.move_to("moved", "west").await;
        app.increment("stays", 0).await;
        let stores = app.stop();
        if journal_is_pruned {
            // What the passing of time would do: only the newest commit is still on record.
            let newest =
                "SELECT newest FROM (SELECT MAX(version) AS newest FROM rankwire_journal) AS journal";
            stores
                .database
                .execute(&format!("DELETE FROM rankwire_journal WHERE version < ({newest})"))
                .await;
        }
        stores.redis().restart().await;

        let app = stores.start().await;
        assert_eq!(app.top().await, ["1 stays 1", "2 moved 1"]);
        assert_eq!(app.rows(east).await, ["1 stays 1"]);
    }
}

#[tokio::test]
async fn the_index_check_finds_and_repairs_a_changed_entry() {
    let app = Stores::fragile().await.start().await;
    app.increment_each(&[("mia", 2), ("zoe", 1)]).await;
    app.top().await;
    let check = async |repair| {
        app.mutate(&format!("checkIndex(repair: {repair}) {{ rankings entries faults repaired }}")).await
    };
    assert_eq!(check(false).await, json!({ "rankings": 1, "entries": 2, "faults": [], "repaired": false }));

    // Keeps every size as it was, so that only a comparison with SQL can tell.
    let tamper = "for _, key in ipairs(redis.call('KEYS', '*')) do
        if redis.call('TYPE', key).ok == 'zset' and redis.call('ZCARD', key) == 2 then
            redis.call('ZADD', key, 0, redis.call('ZPOPMAX', key)[1] .. 'x')
        end
    end";
    app.stores.redis().run(&["EVAL", tamper, "0"]).await;

    assert_ne!(check(false).await["faults"], json!([]));
    assert_eq!(check(true).await["repaired"], true);
    assert_eq!(app.rows("top(first: 5)").await, ["1 mia 2", "2 zoe 1"]);
}
