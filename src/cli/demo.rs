//! `rankwire demo`: a server on throwaway data, with five boards that keep moving.

mod boards;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use self::boards::BOARDS;
use super::client::{Client, Failure};
use crate::{Server, Settings};

const CREATE: &str =
    "mutation($id: ID!, $settings: BoardSettings!) { createBoard(id: $id, settings: $settings) { id } }";
const APPLY: &str = "mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { changed } }";
/// So that places show movement from the start, and not only after the first minute.
const FIRST_SNAPSHOT: &str = r#"mutation { takeSnapshot(board: "arcade") }"#;
const BEAT: Duration = Duration::from_millis(180);

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on
    #[arg(long, env = "RANKWIRE_LISTEN", default_value = "127.0.0.1:8000", value_parser = crate::settings::address, value_name = "ADDRESS")]
    listen: SocketAddr,

    /// A node_modules folder to serve GraphiQL from, instead of a CDN
    #[arg(long, env = "RANKWIRE_GRAPHIQL_ASSETS", value_name = "DIR")]
    graphiql_assets: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    // Listening for signals comes first, so that none can end the process with the data still there.
    let stop = super::serve::stop_signal()?;
    let hang_up = hang_up()?;
    let data = tempfile::Builder::new()
        .prefix("rankwire-demo-")
        .tempdir()
        .context("cannot create a data directory")?;
    let server = Server::start(Settings {
        listen: args.listen,
        data_dir: data.path().to_owned(),
        admin_key: Some(format!("demo-{:032x}", rand::random::<u128>())),
        graphiql_assets: args.graphiql_assets,
        ..Settings::default()
    })
    .await?;

    let outcome = tokio::select! {
        outcome = perform(&server) => outcome,
        () = stop => Ok(()),
        () = hang_up => Ok(()),
    };
    server.stop().await;
    data.close().context("cannot remove the demo's data")?;
    outcome
}

/// Resolves when the terminal is closed, which is how a demo often ends.
fn hang_up() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?;
    #[cfg(windows)]
    let mut signal = tokio::signal::windows::ctrl_logoff()?;
    Ok(async move { _ = signal.recv().await })
}

async fn perform(server: &Server) -> anyhow::Result<()> {
    let mut address = server.address();
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!("http://{address}");
    // No retries: a lost write is no loss here.
    let client = Client::new(&url, server.admin_key(), Duration::ZERO)?;

    for board in &BOARDS {
        client.call::<IgnoredAny>(CREATE, json!({ "id": board.id, "settings": board.settings() })).await?;
        apply(&client, board.history()).await?;
    }
    client.call::<IgnoredAny>(FIRST_SNAPSHOT, json!({})).await?;
    print_guide(&url, server.admin_key());

    for (beat, board) in (0..).zip(BOARDS.iter().cycle()) {
        tokio::time::sleep(BEAT).await;
        // A visitor may have changed or deleted the board in the console; the others play on.
        _ = apply(&client, board.next_changes(beat / BOARDS.len())).await;
    }
    Ok(())
}

async fn apply(client: &Client, changes: Vec<Value>) -> Result<IgnoredAny, Failure> {
    client.call(APPLY, json!({ "changes": changes })).await
}

fn print_guide(url: &str, key: &str) {
    let embeds: String =
        BOARDS.iter().map(|board| format!("  {:<10}{url}/embed/{}\n", board.id, board.id)).collect();
    println!(
        "The Rankwire demo is running at {url}, on invented data.

  Console   {url}/#token={key}
  GraphiQL  {url}/graphiql#token={key}

Live boards:
{embeds}
One player's league, whose season turns every minute:
  {url}/embed/league?group-of=koala&prizes=show

On a page of your own:
  <script src=\"{url}/widget.js\"></script>
  <rankwire-board board=\"arcade\"></rankwire-board>

Ctrl-C stops the demo and removes its data."
    );
}
