//! `rankwire import`: reads and checks the whole source into a plan, then sends the plan's batches.

mod columns;
mod convention;
mod csv_file;
pub(super) mod date;
mod journal;
mod json_lines;
mod number;
mod plan;
mod send;
mod slips;
mod sorted_set;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tempfile::NamedTempFile;

use self::plan::{Operator, Planner};
use super::client::Connection;
use super::client::board::Board;
use super::export::Format;
use super::progress::count;

#[derive(clap::Args)]
pub struct Args {
    /// A CSV or JSON lines file, `-` for standard input, or a redis:// URL with --sorted-set
    source: PathBuf,

    /// The board to write to
    #[arg(long, default_value = "default", value_name = "ID")]
    board: String,

    /// What a row does to its user's score
    #[arg(long, value_enum, default_value_t = Operator::Set, ignore_case = true)]
    operator: Operator,

    /// Check everything and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Round values that have more decimals than the board, instead of refusing them
    #[arg(long)]
    round: bool,

    /// Add increments that were imported before, or give up an unfinished import of other rows
    #[arg(long)]
    again: bool,

    /// The file's format [default: jsonl for .jsonl and .ndjson, else csv]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,

    /// Where an unfinished import keeps its place [default: ~/.local/state/rankwire]
    #[arg(long, env = "RANKWIRE_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,

    #[command(flatten)]
    csv: csv_file::Options,

    #[command(flatten)]
    redis: sorted_set::Options,

    #[command(flatten)]
    connection: Connection,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let client = args.connection.open()?;
    let board = Board::fetch(&client, &args.board).await?;
    ensure!(
        args.operator == Operator::Increment || !board.takes_only_increments(),
        "board {:?} has a rolling or trending window, so it takes only --operator increment",
        board.id
    );

    let mut planner = Planner::new(&board, args.operator, args.round)?;
    read_source(&args, &mut planner).await?;
    let plan = planner.finish()?;

    if args.dry_run {
        if !args.again {
            send::check_is_new(&client, &board, &plan).await?;
        }
        println!(
            "Checked {} for board {:?}: no problems. Nothing was written.",
            count(plan.rows(), "row"),
            board.id
        );
        return Ok(());
    }
    let journal = journal::Journal::open(args.state_dir, &board.generation, args.operator)?;
    send::send(&client, &board, plan, journal, args.again).await
}

async fn read_source(args: &Args, planner: &mut Planner<'_>) -> anyhow::Result<()> {
    let source = args.source.to_string_lossy();
    let is_redis = source.starts_with("redis://") || source.starts_with("rediss://");
    match (&args.redis.sorted_set, is_redis) {
        (Some(key), true) => {
            return sorted_set::read(&source, key, args.redis.names.as_deref(), planner).await;
        }
        (Some(_), false) => bail!("with --sorted-set, the source is a URL such as redis://127.0.0.1:6379"),
        (None, true) => bail!("name the key to read with --sorted-set"),
        (None, false) => {}
    }

    let copy = copy_if_stream(&args.source).with_context(|| format!("cannot read {source}"))?;
    let path = copy.as_ref().map_or(args.source.as_path(), NamedTempFile::path);
    match args.format.unwrap_or_else(|| format_by_name(&args.source)) {
        Format::Csv => csv_file::read(path, &args.csv, planner),
        Format::Jsonl => {
            ensure!(
                args.csv == csv_file::Options::default(),
                "the flags under \"CSV\" in --help don't apply to JSON lines"
            );
            json_lines::read(path, planner)
        }
    }
}

/// A file is read more than once, which a pipe does not allow.
fn copy_if_stream(source: &Path) -> std::io::Result<Option<NamedTempFile>> {
    let mut stream: Box<dyn std::io::Read> = if source == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        let file = std::fs::File::open(source)?;
        if file.metadata()?.is_file() {
            return Ok(None);
        }
        Box::new(file)
    };
    let mut copy = NamedTempFile::new()?;
    std::io::copy(&mut stream, &mut copy)?;
    Ok(Some(copy))
}

fn format_by_name(path: &Path) -> Format {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("jsonl" | "ndjson") => Format::Jsonl,
        _ => Format::Csv,
    }
}
