//! The command line: one file a command.

mod check;
mod client;
mod demo;
mod export;
mod import;
mod progress;
mod serve;
mod spreadsheet;
mod value_list;

use std::process::ExitCode;

use clap::error::ErrorKind;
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
    /// Run a server on throwaway data, with five lively boards
    Demo(demo::Args),
    /// Write scores from a CSV or JSON file, or a Redis sorted set to a running server
    Import(Box<import::Args>),
    /// Print a ranking as CSV or JSON lines
    Export(Box<export::Args>),
    /// Compare a running server's index with its database
    Check(check::Args),
    /// Print the GraphQL schema
    Schema,
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        None => serve::run(cli.serve).await,
        Some(Command::Serve(args)) => serve::run(*args).await,
        Some(Command::Demo(args)) => demo::run(args).await,
        Some(Command::Import(args)) => import::run(*args).await,
        Some(Command::Export(args)) => export::run(*args).await,
        Some(Command::Check(args)) => check::run(args).await,
        Some(Command::Schema) => {
            Ok(std::io::Write::write_all(&mut std::io::stdout(), crate::sdl().as_bytes())?)
        }
    }
}

/// Parses a flag's `NAME=VALUE`.
fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it needs a name, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned()))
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

/// A wrong value and the values allowed, without the usage hints below them.
fn in_one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

pub fn main() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => runtime().map_err(Into::into).and_then(|runtime| runtime.block_on(run(cli))),
        Err(error) if matches!(error.kind(), ErrorKind::ValueValidation | ErrorKind::InvalidValue) => {
            Err(anyhow::Error::msg(in_one_line(&error)))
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
