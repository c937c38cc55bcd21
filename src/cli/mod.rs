//! The command line: one file a command.

mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A live leaderboard server. With no command, it serves.
#[derive(Parser)]
#[command(name = "rankwire", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server
    Serve(Box<serve::Args>),
    /// Print the GraphQL schema
    Schema,
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        None => serve::run(cli.serve).await,
        Some(Command::Serve(args)) => serve::run(*args).await,
        Some(Command::Schema) => {
            Ok(std::io::Write::write_all(&mut std::io::stdout(), crate::sdl().as_bytes())?)
        }
    }
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    // On one core, handing tasks between threads is all cost.
    let single = std::thread::available_parallelism().is_ok_and(|cores| cores.get() == 1);
    let mut builder = if single {
        tokio::runtime::Builder::new_current_thread()
    } else {
        tokio::runtime::Builder::new_multi_thread()
    };
    builder.enable_all().build()
}

pub fn main() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => runtime().map_err(Into::into).and_then(|runtime| runtime.block_on(run(cli))),
        Err(error) if matches!(error.kind(), clap::error::ErrorKind::ValueValidation) => {
            Err(anyhow::anyhow!(
                "{}",
                error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ")
            ))
        }
        Err(error) => error.exit(),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("rankwire: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
