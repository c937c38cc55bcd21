//! Pages, ranges, neighbours and friends.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::harness::*;

/// The user `u{n}` has rank n, and 100 - n points.
async fn ladder(users: i64) -> TestApp {
    let app = TestApp::start().await;
    app.fill(users, |n| 100 - n).await;
    app
}

fn rungs(ranks: RangeInclusive<i64>) -> Vec<String> {
    ranks.map(|n| format!("{n} u{n} {}", 100 - n)).collect()
}

#[tokio::test]
async fn a_page_has_ten_rows_unless_asked() {
    let page = ladder(12).await.page("top").await;

    assert_eq!(page.rows, rungs(1..=10));
    assert_eq!((page.total, page.has_previous, page.has_next), (12, false, true));
}

#[tokio::test]
async fn an_empty_board_has_an_empty_page() {
    let page = TestApp::start().await.page("top").await;

    assert_eq!(page.rows, NO_ROWS);
    assert_eq!((page.total, page.has_previous, page.has_next), (0, false, false));
    assert_eq!((page.start, page.end), (Value::Null, Value::Null));
}

#[tokio::test]
async fn a_shared_rank_holds_across_pages() {
    let app = TestApp::with_board("ties: SHARED").await;
    app.fill(5, |_| 8).await;

    let mut after = Value::Null;
    for expected in [&["1 u1 8", "1 u2 8"][..], &["1 u3 8", "1 u4 8"], &["1 u5 8"]] {
        let page = app.page(&format!("top(first: 2, after: {after})")).await;
        assert_eq!(page.rows, expected);
        assert_eq!(page.has_next, expected.len() == 2);
        after = page.end;
    }
}

#[tokio::test]
async fn a_new_leader_between_two_pages_repeats_no_row() {
    let app = TestApp::start().await;
    app.fill(250, |_| 1).await;

    let (mut seen, mut after) = (Vec::new(), Value::Null);
    for turn in 0..3 {
        let page = app.page(&format!("top(first: 100, after: {after})")).await;
        seen.extend(page.rows.iter().map(|row| row.split(' ').nth(1).unwrap().to_owned()));
        after = page.end;
        app.increment(&format!("leader{turn}"), 9).await;
    }

    assert_eq!(seen, (1..=250).map(|n| format!("u{n}")).collect::<Vec<_>>());
}

#[tokio::test]
async fn paging_back_gives_the_page_before() {
    let app = ladder(10).await;
    let mut page = app.page("top(first: 3)").await;
    for _ in 0..2 {
        page = app.page(&format!("top(first: 3, after: {})", page.end)).await;
    }
    assert_eq!(page.rows, rungs(7..=9));

    let back = app.page(&format!("top(last: 3, before: {})", page.start)).await;
    assert_eq!((back.rows, back.has_previous, back.has_next), (rungs(4..=6), true, true));

    let first = app.page(&format!("top(last: 5, before: {})", back.start)).await;
    assert_eq!((first.rows, first.has_previous), (rungs(1..=3), false));
}

#[tokio::test]
async fn the_last_page_needs_no_cursor() {
    let page = ladder(10).await.page("top(last: 3)").await;

    assert_eq!((page.rows, page.has_previous, page.has_next), (rungs(8..=10), true, false));
}

#[tokio::test]
async fn an_offset_jumps_to_any_depth() {
    let app = ladder(10).await;

    let page = app.page("top(first: 2, offset: 4)").await;
    assert_eq!((page.rows, page.has_previous, page.has_next), (rungs(5..=6), true, true));
    for offset in [10, i32::MAX] {
        let beyond = app.page(&format!("top(offset: {offset})")).await;
        assert_eq!((beyond.rows.len(), beyond.total, beyond.has_next), (0, 10, false));
    }
}

#[tokio::test]
async fn a_page_of_no_rows_still_counts() {
    let page = ladder(3).await.page("top(first: 0)").await;

    assert_eq!((page.rows.len(), page.total, page.has_next), (0, 3, true));
}

#[tokio::test]
async fn every_edge_has_a_cursor_that_continues_after_it() {
    let app = ladder(4).await;
    let top = app.query("top { edges { cursor node { rank } } pageInfo { startCursor endCursor } }").await;
    let cursors = column(&top["edges"], "/cursor");

    assert_eq!(column(&top["edges"], "/node/rank"), ["1", "2", "3", "4"]);
    assert_eq!(top["pageInfo"], json!({ "startCursor": cursors[0], "endCursor": cursors[3] }));
    for (rank, cursor) in (1..).zip(&cursors) {
        assert_eq!(app.rows(&format!(r#"top(after: "{cursor}")"#)).await, rungs(rank + 1..=4));
    }
    let between = format!(r#"top(after: "{}", before: "{}")"#, cursors[0], cursors[3]);
    assert_eq!(app.rows(&between).await, rungs(2..=3));
}

#[tokio::test]
async fn a_cursor_outlives_its_entry() {
    let app = ladder(4).await;
    let page = app.page("top(first: 2)").await;
    app.erase("u2").await;

    assert_eq!(app.rows(&format!("top(after: {})", page.end)).await, ["2 u3 97", "3 u4 96"]);
}

#[tokio::test]
async fn a_cursor_belongs_to_its_ranking() {
    let app = ladder(3).await;
    app.create_board("other", "").await;
    let cursor = app.page("top(first: 1)").await.end;

    assert_eq!(app.refused_page(&format!(r#"top(board: "other", after: {cursor})"#)).await, "BAD_USER_INPUT");
    app.clear_board("default").await;
    assert_eq!(app.refused_page(&format!("top(after: {cursor})")).await, "CURSOR_EXPIRED");
}

#[tokio::test]
async fn a_score_range_includes_its_bounds_and_keeps_board_ranks() {
    let app = TestApp::start().await;
    app.increment_each(&[("a", 4), ("b", 5), ("c", 10), ("d", 11)]).await;

    let page = app.page("scoreRange(min: 5, max: 10)").await;
    assert_eq!(page.rows, ["2 c 10", "3 b 5"]);
    assert_eq!((page.total, page.has_previous, page.has_next), (2, false, false));
    assert_eq!(app.rows("scoreRange(min: 10)").await, ["1 d 11", "2 c 10"]);
    assert_eq!(app.rows("scoreRange(max: 4)").await, ["4 a 4"]);
    assert_eq!(app.rows("scoreRange(min: 6, max: 9)").await, NO_ROWS);
    assert_eq!(app.page("scoreRange").await.total, 4);
}

#[tokio::test]
async fn a_score_range_pages_best_first_where_the_lowest_leads() {
    let app = TestApp::with_board("order: LOWEST_FIRST").await;
    app.fill(6, |n| n).await;

    let first = app.page("scoreRange(min: 2, max: 5, first: 3)").await;
    assert_eq!(first.rows, ["2 u2 2", "3 u3 3", "4 u4 4"]);
    assert_eq!((first.total, first.has_next), (4, true));
    let second = app.page(&format!("scoreRange(min: 2, max: 5, first: 3, after: {})", first.end)).await;
    assert_eq!(second.rows, ["5 u5 5"]);
    assert_eq!((second.total, second.has_next), (4, false));
}

#[tokio::test]
async fn the_page_around_a_user_stays_full_at_either_end() {
    let app = ladder(10).await;

    assert_eq!(app.rows(r#"around(userId: "u2", radius: 2)"#).await, rungs(1..=5));
    assert_eq!(app.rows(r#"around(userId: "u5", radius: 2)"#).await, rungs(3..=7));
    assert_eq!(app.rows(r#"around(userId: "u10", radius: 2)"#).await, rungs(6..=10));
    assert_eq!(app.rows(r#"around(userId: "u7", radius: 0)"#).await, rungs(7..=7));
    assert_eq!(app.rows(r#"around(userId: "ghost")"#).await, NO_ROWS);
}

#[tokio::test]
async fn the_page_around_a_user_on_a_small_board_is_the_board() {
    assert_eq!(ladder(3).await.rows(r#"around(userId: "u2", radius: 2)"#).await, rungs(1..=3));
}

#[tokio::test]
async fn the_cursors_around_a_user_continue_in_top() {
    let app = ladder(20).await;
    let page = app.page(r#"around(userId: "u10")"#).await;

    assert_eq!((page.rows, page.has_previous, page.has_next), (rungs(5..=15), true, true));
    assert_eq!(app.rows(&format!("top(first: 2, after: {})", page.end)).await, rungs(16..=17));
    assert_eq!(app.rows(&format!("top(last: 2, before: {})", page.start)).await, rungs(3..=4));
}

#[tokio::test]
async fn friends_come_once_each_best_first_with_their_board_ranks() {
    let app = ladder(10).await;
    let page = app.page(r#"among(userIds: ["u9", "ghost", "u2", "u9"])"#).await;

    assert_eq!(page.rows, ["2 u2 98", "9 u9 91"]);
    assert_eq!((page.total, page.has_next), (2, false));
    assert_eq!(app.rows("among(userIds: [])").await, NO_ROWS);
}

#[tokio::test]
async fn the_largest_pages_are_served_whole() {
    let app = ladder(1001).await;
    let friends: Vec<_> = (1..=1000).rev().map(|n| format!("u{n}")).collect();

    assert_eq!(app.rows("top(first: 1000)").await, rungs(1..=1000));
    assert_eq!(app.rows(&format!("among(userIds: {friends:?})")).await, rungs(1..=1000));
    assert_eq!(app.rows(r#"around(userId: "u500", radius: 100)"#).await, rungs(400..=600));
}

#[tokio::test]
async fn paging_by_user_gives_each_user_once_while_ranks_change() {
    let app = ladder(20).await;
    let (mut seen, mut after) = (Vec::new(), Value::Null);
    for turn in 1.. {
        let page = app.page(&format!("entriesByUser(first: 6, after: {after})")).await;
        seen.extend(page.rows.iter().map(|row| row.split(' ').nth(1).unwrap().to_owned()));
        if !page.has_next {
            break;
        }
        after = page.end;
        app.increment_each(&[(&format!("u{turn}"), -500), (&format!("u{}", 21 - turn), 500)]).await;
    }

    assert_eq!(seen, Vec::from_iter((1..=20).map(|n| format!("u{n}")).collect::<BTreeSet<_>>()));
}

#[tokio::test]
async fn sort_keys_order_entries_as_plain_text() {
    let app = TestApp::start().await;
    app.fill(30, |n| n * 37 % 11 - 5).await;
    let keys = column(&app.query("top(first: 30) { nodes { sortKey } }").await["nodes"], "/sortKey");

    assert_eq!(keys.len(), 30);
    assert!(keys.is_sorted_by(|better, worse| better < worse), "{keys:?}");
}

#[tokio::test]
async fn rows_honour_aliases_fragments_and_directives() {
    let app = ladder(1).await;
    let document = "query($yes: Boolean = true) { top { rows: nodes {
        __typename place: rank ...Who ... on Entry { score @include(if: $yes) exactScore @skip(if: $yes) }
        user { name }
    } } } fragment Who on Entry { user { key: id __typename } }";

    let row =
        r#"{"__typename":"Entry","place":1,"user":{"key":"u1","__typename":"User","name":"U"},"score":99}"#;
    assert_eq!(app.ask(document).await["rows"][0].to_string(), row);
}
