//! Who ranks above whom.

use crate::harness::*;

#[tokio::test]
async fn the_first_to_reach_a_score_leads_the_tie() {
    let app = TestApp::start().await;
    for (user, score) in [("a", 1000), ("b", 1500), ("c", 1200)] {
        app.set(user, score).await;
    }
    app.increment("a", 200).await;

    assert_eq!(app.top_ids().await, ["b", "c", "a"]);
}

#[tokio::test]
async fn each_tie_rule_numbers_a_tie_in_its_own_way() {
    for (ties, ranks) in [("EARLIEST", [1, 2, 3, 4]), ("SHARED", [1, 2, 2, 4]), ("DENSE", [1, 2, 2, 3])] {
        let app = TestApp::with_board(&format!("ties: {ties}")).await;
        let scores = [("a", 9), ("c", 7), ("b", 7), ("d", 4)];
        app.increment_each(&scores).await;

        let rows = app.top().await;
        for (((user, score), rank), row) in scores.into_iter().zip(ranks).zip(rows) {
            assert_eq!(row, format!("{rank} {user} {score}"), "{ties}");
            assert_eq!(app.entry(user, "rank").await["rank"], rank, "{ties}");
            assert_eq!(app.increment(user, 0).await["rank"], rank, "{ties}");
        }
    }
}

#[tokio::test]
async fn ties_keep_their_order_whichever_way_the_board_is_sorted() {
    for order in ["HIGHEST_FIRST", "LOWEST_FIRST"] {
        let app = TestApp::with_board(&format!("order: {order}")).await;
        app.increment_each(&[("m", 10), ("z", 10), ("a", 10)]).await;

        assert_eq!(app.top_ids().await, ["m", "z", "a"], "{order}");
    }
}

#[tokio::test]
async fn zero_is_a_score() {
    let app = TestApp::with_board("ties: SHARED").await;
    app.increment_each(&[("a", 0), ("b", 0), ("c", -2)]).await;

    assert_eq!(app.top().await, ["1 a 0", "1 b 0", "3 c -2"]);
}

#[tokio::test]
async fn a_write_that_changes_nothing_keeps_the_place_among_ties() {
    let app = TestApp::start().await;
    app.increment_each(&[("a", 5), ("b", 5)]).await;

    for write in [app.increment("a", 0), app.set("a", 5), app.submit_best("a", 5)] {
        assert_eq!(write.await["changed"], false);
        assert_eq!(app.top_ids().await, ["a", "b"]);
    }
}

#[tokio::test]
async fn each_tiebreaker_has_its_own_direction() {
    let app =
        TestApp::with_board(r#"ties: SHARED, tiebreakers: [{name: "time", order: LOWEST_FIRST}]"#).await;
    for (user, points, time) in [("a", 50, 40), ("b", 50, 30), ("c", 60, 99), ("d", 50, 30)] {
        app.set(user, points).tiebreaks(&[time]).await;
    }

    assert_eq!(app.top().await, ["1 c 60", "2 b 50", "2 d 50", "4 a 50"]);
}

#[tokio::test]
async fn the_fourth_tiebreaker_still_decides() {
    let app =
        TestApp::with_board(r#"tiebreakers: [{name: "a"}, {name: "b"}, {name: "c"}, {name: "d"}]"#).await;
    app.set("mia", 1).tiebreaks(&[1, 1, 1, -1]).await;
    app.set("zoe", 1).tiebreaks(&[1, 1, 1, 0]).await;

    assert_eq!(app.top_ids().await, ["zoe", "mia"]);
}

#[tokio::test]
async fn a_tenth_and_two_tenths_tie_with_three_tenths() {
    let app = TestApp::with_board("ties: SHARED").await;
    for (user, by) in [("a", 0.1), ("a", 0.2), ("b", 0.3)] {
        app.increment(user, by).await;
    }

    assert_eq!(app.top().await, ["1 a 0.3", "1 b 0.3"]);
}

#[tokio::test]
async fn scores_are_exact_and_in_order_over_the_whole_64_bit_range() {
    let scores = [i64::MAX, 9_007_199_254_740_993, 9_007_199_254_740_992, 0, -1, i64::MIN + 1, i64::MIN];
    for order in ["HIGHEST_FIRST", "LOWEST_FIRST"] {
        let app = TestApp::with_board(&format!("decimals: 0, ties: DENSE, order: {order}")).await;
        for score in scores {
            app.set(&format!("u{score}"), score).await;
        }

        let top = app.query("top { nodes { score exactScore } }").await;
        let mut expected = scores.map(|score| score.to_string());
        if order == "LOWEST_FIRST" {
            expected.reverse();
        }
        assert_eq!(column(&top["nodes"], "/score"), expected);
        assert_eq!(column(&top["nodes"], "/exactScore"), expected);
        assert_eq!(app.page(&format!("scoreRange(min: {}, max: {})", i64::MIN, i64::MAX)).await.total, 7);
        assert_eq!(app.query(&format!("rankOfScore(score: {})", expected[6])).await, 7);
    }
}

#[tokio::test]
async fn the_largest_score_cannot_grow() {
    let app = TestApp::with_board(r#"decimals: 0, tiebreakers: [{name: "goals"}]"#).await;
    app.set("mia", i64::MAX).tiebreaks(&[i64::MIN]).await;

    assert_eq!(app.increment("mia", 1).refused().await, "OUT_OF_RANGE");
    assert_eq!(app.increment("mia", -1).tiebreaks(&[-1]).refused().await, "OUT_OF_RANGE");
    assert_eq!(app.top().await, [format!("1 mia {}", i64::MAX)]);
    assert_eq!(app.event_ids().await.len(), 1);
}

#[tokio::test]
async fn one_user_rises_out_of_a_tie_of_thousands() {
    for ties in ["SHARED", "DENSE"] {
        let app = TestApp::with_board(&format!("ties: {ties}")).await;
        app.fill(3000, |_| 0).await;

        assert_eq!(app.increment("u1500", 1).await["rank"], 1);
        assert_eq!(app.rows("top(first: 2)").await, ["1 u1500 1", "2 u1 0"]);
        assert_eq!(app.rows("top(last: 1)").await, ["2 u3000 0"]);
    }
}

#[tokio::test]
async fn the_fifth_of_two_hundred_is_in_the_top_two_and_a_half_percent() {
    let app = TestApp::start().await;
    app.fill(200, |n| -n).await;

    assert_eq!(app.entry("u5", "rank topPercent").await, json!({ "rank": 5, "topPercent": 2.5 }));
    assert_eq!(app.entry("u200", "topPercent").await["topPercent"].as_f64(), Some(100.0));
}

#[tokio::test]
async fn a_percentile_counts_entries_even_where_ranks_are_dense() {
    let app = TestApp::with_board("ties: DENSE").await;
    app.increment_each(&[("a", 9), ("b", 7), ("c", 7), ("d", 4)]).await;

    for (user, percent) in [("b", 50.0), ("c", 50.0), ("d", 100.0)] {
        assert_eq!(app.entry(user, "topPercent").await["topPercent"].as_f64(), Some(percent));
    }
}

#[tokio::test]
async fn the_rank_of_a_score_is_what_a_newcomer_would_get() {
    for (settings, ranks) in [
        ("ties: EARLIEST", [1, 4, 4, 5]),
        ("ties: SHARED", [1, 2, 4, 5]),
        ("ties: DENSE", [1, 2, 3, 4]),
        (r#"ties: SHARED, tiebreakers: [{name: "goals"}]"#, [1, 4, 4, 5]),
        ("order: LOWEST_FIRST", [5, 4, 2, 1]),
    ] {
        let app = TestApp::with_board(settings).await;
        assert_eq!(app.query("rankOfScore(score: 0)").await, 1);
        app.increment_each(&[("a", 9), ("b", 7), ("c", 7), ("d", 4)]).await;

        for (score, rank) in [10, 7, 5, 1].into_iter().zip(ranks) {
            assert_eq!(
                app.query(&format!("rankOfScore(score: {score})")).await,
                rank,
                "{score} with {settings}"
            );
        }
    }
}
