//! Boards in different lanes commit side by side. What they share, users and keys, must stay right.

use futures_util::future::{join, join_all};

use crate::harness::*;

const BOARDS: [&str; 4] = ["a", "b", "c", "d"];

async fn two_nodes_with_boards(settings: &str) -> [TestApp; 2] {
    let (first, second) = TestApp::pair().await;
    for board in BOARDS {
        first.mutate(&format!(r#"createBoard(id: "{board}", settings: {{{settings}}}) {{ id }}"#)).await;
    }
    [first, second]
}

#[tokio::test]
async fn a_rename_and_transfer_that_races_first_writes_reaches_every_board() {
    let nodes = two_nodes_with_boards(r#"segmentBy: ["region"]"#).await;
    let users: Vec<_> = (0..20).map(|n| format!("u{n}")).collect();
    let (edit, east) = (
        r#"name: "New", attributes: [{name: "region", value: "west"}]"#,
        r#"name: "Old", attributes: [{name: "region", value: "east"}]"#,
    );
    for board in BOARDS {
        nodes[0].increment("first", 0).on(board).await;
        nodes[0].page(&format!(r#"top(board: "{board}")"#)).await;
    }
    for user in &users {
        nodes[0].save_user(user, east).await;
        let writes = BOARDS.iter().zip(nodes.iter().cycle());
        let writes = writes
            .map(|(board, node)| node.increment(user, 1).on(board).without_saving_the_user().into_future());
        join(join_all(writes), nodes[1].save_user(user, edit)).await;
    }

    for board in BOARDS {
        let top = nodes[0]
            .query(&format!(r#"top(board: "{board}", first: 20) {{ nodes {{ user {{ name }} }} }}"#))
            .await;
        assert_eq!(column(&top["nodes"], "/user/name"), ["New"; 20]);
        assert_eq!(
            nodes[1].rows(&format!(r#"topSegments(board: "{board}", attribute: "region")"#)).await,
            ["1 west 20"]
        );
    }
}

#[tokio::test]
async fn a_new_user_who_writes_on_several_boards_at_once_is_created_once() {
    let nodes = two_nodes_with_boards("").await;
    for n in 0..10 {
        let writes = BOARDS.iter().zip(nodes.iter().cycle());
        join_all(writes.map(|(board, node)| node.increment(&format!("u{n}"), 1).on(board).into_future()))
            .await;
        nodes[0].erase(&format!("u{n}")).await;
    }
    for board in BOARDS {
        assert_eq!(nodes[1].rows(&format!(r#"top(board: "{board}")"#)).await, NO_ROWS);
    }
}

#[tokio::test]
async fn a_key_or_a_name_that_is_used_on_several_boards_at_once_goes_to_one() {
    let nodes = two_nodes_with_boards("").await;
    nodes[0].save_user("mia", r#"name: "Mia""#).await;
    for n in 0..5 {
        for (field, refusal) in [
            (
                format!(
                    r#"incrementScore(userId: "mia", by: 1, idempotencyKey: "k{n}", board: "?") {{ score }}"#
                ),
                "IDEMPOTENCY_CONFLICT",
            ),
            (format!(r#"addUser(name: "Team {n}", board: "?") {{ id }}"#), "ALREADY_EXISTS"),
        ] {
            let documents = BOARDS.map(|board| format!("mutation {{ {} }}", field.replace('?', board)));
            let sent = documents
                .iter()
                .zip(nodes.iter().cycle())
                .map(|(document, node)| node.try_ask(document, json!({})));
            let codes: Vec<_> =
                join_all(sent).await.into_iter().filter_map(|outcome| Some(outcome.err()?.code)).collect();
            assert_eq!(codes, [refusal; 3]);
        }
    }
}

#[tokio::test]
async fn batches_across_lanes_in_opposite_orders_all_count() {
    let nodes = two_nodes_with_boards("").await;
    nodes[0].save_user("mia", r#"name: "Mia""#).await;
    let client = async |number: usize| {
        let mut changes = BOARDS.map(|board| json!({ "board": board, "userId": "mia", "value": 1 }));
        changes.rotate_left(number % 4);
        for _ in 0..10 {
            nodes[number % 2].apply(&changes[..2]).await;
        }
    };
    join_all((0..8).map(client)).await;
    for board in BOARDS {
        assert_eq!(nodes[0].rows(&format!(r#"top(board: "{board}")"#)).await, ["1 mia 40"]);
    }
}

#[tokio::test]
#[ignore = "needs a SQL server"]
async fn a_lane_that_is_held_stalls_no_board_of_another() {
    let [app, _] = two_nodes_with_boards("").await;
    app.increment("mia", 1).on("a").await;
    let lock = "SELECT id FROM rankwire_lanes WHERE id = (SELECT lane FROM rankwire_boards WHERE id = 'a') FOR UPDATE";
    let holder = app.stores.database.hold(lock).await;

    let stalled = tokio::spawn(app.increment("mia", 1).on("a").into_future());
    for score in 1..=10 {
        assert_eq!(app.increment("zoe", 1).on("b").await["score"], score);
    }
    assert!(!stalled.is_finished());
    holder.rollback().await.unwrap();
    assert_eq!(stalled.await.unwrap()["score"], 2);
}

#[tokio::test]
async fn a_board_with_settings_of_a_later_release_is_refused_by_name_and_the_rest_are_served() {
    for (old, new) in [(r#""format":1"#, r#""format":2"#), (r#""title""#, r#""stages":{},"title""#)] {
        let app = TestApp::start().await;
        app.mutate(r#"createBoard(id: "later") { id }"#).await;
        let stores = app.stop();
        let edit = format!(
            "UPDATE rankwire_boards SET settings = REPLACE(settings, '{old}', '{new}') WHERE id = 'later'"
        );
        stores.database.execute(&edit).await;

        let app = stores.start().await;
        for document in [
            r#"{ top(board: "later") { totalCount } }"#,
            r#"mutation { addUser(name: "Mia", board: "later") { id } }"#,
            r#"mutation { updateBoard(id: "later", settings: {title: "Lossy"}) { id } }"#,
        ] {
            assert!(
                app.refusal(document).await.message.contains(r#"settings of the board "later""#),
                "{document}"
            );
        }
        assert_eq!(app.increment("mia", 1).await["rank"], 1);
        assert!(stores.database.holds(new).await);
    }
}
