//! The benchmark's load generator. `benches/run` writes a plan to its input as one line of JSON,
//! and it answers in lines of JSON.

mod connection;
mod latencies;
mod requests;
mod sockets;
mod template;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Plan {
    Requests(requests::Plan),
    Sockets(sockets::Plan),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    // `cargo bench` and `cargo test --all-targets` start this program too, with no plan.
    if !std::env::args().any(|argument| argument == "--plan") {
        println!("This is the load generator. Run the benchmark with benches/run.");
        return Ok(());
    }
    match serde_json::from_str(&read_line().await?)? {
        Plan::Requests(plan) => requests::run(plan).await,
        Plan::Sockets(plan) => sockets::run(plan).await,
    }
}

async fn read_line() -> anyhow::Result<String> {
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await?;
    Ok(anyhow::Context::context(line, "the input ended")??)
}
