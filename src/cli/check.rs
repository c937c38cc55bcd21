//! `rankwire check`: compares the index with SQL.

use std::time::Duration;

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Connection, PageInfo};
use super::progress::count;

const BOARDS: &str = "query($after: String) {
  boards(first: 1000, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } }
}";
const CHECK: &str = "mutation($board: ID!, $repair: Boolean!) {
  checkIndex(board: $board, repair: $repair) { rankings entries faults repaired }
}";

/// The server reads every entry of the board before it answers.
const CHECK_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(clap::Args)]
pub struct Args {
    /// The board to check [default: all of them]
    #[arg(long, value_name = "ID")]
    board: Option<String>,

    /// Load the rankings that differ again from SQL
    #[arg(long)]
    repair: bool,

    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct IndexCheck {
    rankings: u64,
    entries: u64,
    faults: Vec<String>,
    repaired: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BoardPage {
    nodes: Vec<BoardId>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
struct BoardId {
    id: String,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let client = args.connection.open()?.with_reply_timeout(CHECK_TIMEOUT);
    let boards = match args.board {
        Some(board) => vec![board],
        None => all_boards(&client).await?,
    };

    let mut faulty = 0;
    for board in boards {
        let check: IndexCheck = client
            .call(CHECK, json!({ "board": board, "repair": args.repair }))
            .await
            .with_context(|| format!("cannot check board {board:?}"))?;
        let verdict = match (check.faults.is_empty(), check.repaired) {
            (true, _) => "ok",
            (false, true) => "repaired",
            (false, false) => {
                faulty += 1;
                "FAULTY"
            }
        };
        let (rankings, entries) = (HumanCount(check.rankings), HumanCount(check.entries));
        println!("{}: {verdict} (rankings: {rankings}, entries: {entries})", board.escape_debug());
        for fault in &check.faults {
            println!("  {fault}");
        }
    }
    ensure!(faulty == 0, "the index differs from SQL on {}. Mend it with --repair", count(faulty, "board"));
    Ok(())
}

async fn all_boards(client: &Client) -> anyhow::Result<Vec<String>> {
    let mut ids = Vec::new();
    let mut after = None;
    loop {
        let page: BoardPage = client.call(BOARDS, json!({ "after": after })).await?;
        ids.extend(page.nodes.into_iter().map(|board| board.id));
        after = page.page_info.next();
        if after.is_none() {
            return Ok(ids);
        }
    }
}
