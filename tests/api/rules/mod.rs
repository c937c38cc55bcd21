//! Any rule can change on a board that has results, and gives the board that it would always have given.

mod dropped_events;
mod large_boards;
mod small_boards;
mod twins;

use crate::harness::*;

/// More events than are rebuilt in one commit.
const LARGE: i64 = 5_100;

fn update(settings: &str) -> String {
    format!(
        r#"mutation {{ updateBoard(id: "default", settings: {{{settings}}}) {{ rebuild {{ error }} }} }}"#
    )
}

/// Waits for the end of any rebuild, and gives its error.
async fn rebuilt(app: &Client) -> Value {
    let rebuild = async || app.query("board { rebuild { error } }").await["rebuild"].take();
    eventually(async || rebuild().await != json!({ "error": null }), true).await;
    rebuild().await["error"].take()
}

async fn assert_refused(app: &Client, settings: &str, words: &[&str]) {
    let refusal = app.refusal(&update(settings)).await;
    assert_eq!(refusal.code, "BAD_USER_INPUT", "{settings}: {refusal:?}");
    words.iter().for_each(|word| assert!(refusal.message.contains(word), "{settings}: {refusal:?}"));
}
