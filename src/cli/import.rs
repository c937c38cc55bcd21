//! `rankwire import`: reads and checks the whole source into a plan, then sends the plan's batches.
//!
//! A source (`csv_file`, `json_file`, `sorted_set`) only splits its input into records. `rows` reads the
//! values in them, `plan` checks the rows against the board, and `send` writes them.

mod attribute;
mod change;
mod columns;
mod convention;
mod csv_file;
pub(super) mod date;
mod final_periods;
mod journal;
mod json_file;
mod number;
mod options;
mod plan;
mod record;
mod renames;
mod repeats;
mod rows;
mod send;
mod slips;
mod sorted_set;
pub(super) mod stage;
mod table;
mod unit;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::de::IgnoredAny;
use serde_json::json;
use tempfile::NamedTempFile;

use self::options::Options;
use self::plan::{Operator, Plan, Rules};
use self::rows::RowReader;
use super::client::board::Board;
use super::client::{Client, Connection};
use super::progress::{self, count};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
    /// An array of rows, or one row on each line
    #[value(alias = "jsonl")]
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// A CSV or JSON file, `-` for standard input, or a redis:// URL with --sorted-set
    source: PathBuf,

    /// The board to write to
    #[arg(long, default_value = "default", value_name = "ID")]
    board: String,

    /// The stage of every row, on a board with stages [default: each row's stage column]
    #[arg(long, value_name = "ID")]
    stage: Option<String>,

    #[command(flatten)]
    rules: Rules,

    /// Check everything and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Add increments that were imported before, or give up an unfinished import of other rows
    #[arg(long)]
    again: bool,

    /// The file's format [default: json for .json, .jsonl and .ndjson, else csv]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,

    /// Where an unfinished import keeps its place [default: ~/.local/state/rankwire]
    #[arg(long, env = "RANKWIRE_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,

    #[command(flatten)]
    file: Options,

    #[command(flatten)]
    redis: sorted_set::Options,

    #[command(flatten)]
    connection: Connection,
}

pub async fn run(mut args: Args) -> anyhow::Result<()> {
    let client = args.connection.open()?;
    let board = Board::fetch(&client, &args.board).await?;
    if let Some(setting) = board.increments_only_setting() {
        ensure!(
            args.rules.operator == Operator::Increment,
            "board {:?} has {setting}, so it takes only --operator increment",
            board.id
        );
    }

    stage::check_flag(&board, args.stage.as_deref())?;

    // Programs write a sorted set, so it has no slips of the pen.
    args.file.verbatim |= args.redis.sorted_set.is_some();
    let plan = read_source(&args, &board).await?;
    plan.renames.report(&client, plan.unit).await?;

    if args.dry_run {
        if !args.again {
            send::check_is_new(&client, &board, &plan).await?;
        }
        if board.may_have_final_periods() {
            final_periods::check(&client, &plan).await?;
        }
        println!("Checked {} for board {:?}. Nothing was written.", count(plan.rows(), "row"), board.id);
        return Ok(());
    }
    let journal = journal::Journal::open(args.state_dir, &board.generation, plan.operator)?;
    send::send(&client, &board, plan, journal, args.again).await?;
    load_ranking(&client, &board, args.stage.as_deref()).await;
    Ok(())
}

/// Reads the ranking, so that its first reader does not wait for its load. The rows are stored whatever comes of it.
async fn load_ranking(client: &Client, board: &Board, stage: Option<&str>) {
    const READ: &str =
        "query($board: ID, $stage: ID) { top(board: $board, scope: { stage: $stage }) { totalCount } }";
    let _spinner = progress::spinner("Loading the ranking");
    tokio::select! {
        _ = client.call::<IgnoredAny>(READ, json!({ "board": board.id, "stage": stage })) => {}
        Ok(()) = tokio::signal::ctrl_c() => {}
    }
}

async fn read_source(args: &Args, board: &Board) -> anyhow::Result<Plan> {
    let source = args.source.to_string_lossy();
    let is_redis = source.starts_with("redis://") || source.starts_with("rediss://");
    match (&args.redis.sorted_set, is_redis) {
        (Some(key), true) => {
            ensure!(
                board.stages.is_none() || args.stage.is_some(),
                "board {:?} has stages. Name the one that this set holds with --stage",
                board.id
            );
            let mut rows = RowReader::new(board, &args.file, args.rules, args.stage.as_deref(), "position")?;
            sorted_set::read(&source, key, args.redis.names.as_deref(), &mut rows).await?;
            rows.finish()
        }
        (Some(_), false) => bail!("with --sorted-set, the source is a URL such as redis://127.0.0.1:6379"),
        (None, true) => bail!("name the key to read with --sorted-set"),
        (None, false) => read_file(args, board),
    }
}

fn read_file(args: &Args, board: &Board) -> anyhow::Result<Plan> {
    let copy =
        copy_if_stream(&args.source).with_context(|| format!("cannot read {}", args.source.display()))?;
    let path = copy.as_ref().map_or(args.source.as_path(), NamedTempFile::path);
    let (read, unit): (fn(&Path, &mut RowReader) -> _, _) =
        match args.format.unwrap_or_else(|| format_by_name(&args.source)) {
            Format::Csv => (csv_file::read, "line"),
            // An array is often all on one line.
            Format::Json if json_file::is_array(path)? => (json_file::read_array, "item"),
            Format::Json => (json_file::read_lines, "line"),
        };
    let mut rows = RowReader::new(board, &args.file, args.rules, args.stage.as_deref(), unit)?;
    read(path, &mut rows)?;
    while rows.starts_over()? {
        read(path, &mut rows)?;
    }
    rows.finish()
}

/// A file may be read more than once, which a pipe does not allow.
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
        Some("json" | "jsonl" | "ndjson") => Format::Json,
        _ => Format::Csv,
    }
}
