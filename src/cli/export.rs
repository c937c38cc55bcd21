//! `rankwire export`: reads the whole of a ranking, and then writes it to standard output.

mod columns;
mod entries;
mod entry;
mod output;
mod ranker;
mod ranking;
mod sort;
mod totals;

use std::io::ErrorKind;

use anyhow::{anyhow, ensure};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::entries::Entries;
use self::output::Output;
use self::ranking::Ranking;
use self::totals::{Measure, Total};
use super::client::board::{Board, Window};
use super::client::{Client, Connection, Failure, PageInfo};
use super::import::date::Dates;
use super::import::stage;
use super::progress;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Csv,
    Jsonl,
}

#[derive(clap::Args)]
pub struct Args {
    /// The board to read
    #[arg(long, default_value = "default", value_name = "ID")]
    board: String,

    /// CSV, or JSON lines, which also hold metadata and every attribute
    #[arg(long, value_enum, default_value_t = Format::Csv, ignore_case = true)]
    format: Format,

    /// Start CSV with the byte-order mark that Excel needs to read UTF-8
    #[arg(long)]
    bom: bool,

    /// The window's key [default: the board's first]
    #[arg(long, value_name = "KEY")]
    window: Option<String>,

    /// The period that holds this time, such as 2026-01-31 (in the board's zone) or 2026-01-31T12:00:00Z
    #[arg(long, value_name = "TIME")]
    at: Option<String>,

    /// An earlier period: 1 is the previous one
    #[arg(long, value_name = "COUNT", conflicts_with = "at")]
    periods_ago: Option<u32>,

    /// Fail, and write nothing, unless the ranking is final
    #[arg(long)]
    require_final: bool,

    /// Rank within one stage [default: the overall ranking]
    #[arg(long, value_name = "ID")]
    stage: Option<String>,

    /// Rank within one segment, as in region=east
    #[arg(long, value_name = "ATTRIBUTE=VALUE", value_parser = super::name_and_value)]
    segment: Option<(String, String)>,

    /// Rank the segments of this attribute by their totals
    #[arg(long, value_name = "ATTRIBUTE", conflicts_with = "segment")]
    totals: Option<String>,

    /// With --totals: rank by the sum of the members' scores, or by their average [default: sum]
    #[arg(
        long,
        value_enum,
        ignore_case = true,
        value_name = "MEASURE",
        requires = "totals",
        conflicts_with = "segment"
    )]
    by: Option<Measure>,

    #[command(flatten)]
    connection: Connection,
}

enum Rows<'a> {
    Entries(Box<Entries>),
    Totals { attribute: &'a str, totals: Vec<Total> },
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let client = args.connection.open()?;
    let board = Board::fetch(&client, &args.board).await?;
    stage::check_flag(&board, args.stage.as_deref())?;
    let zone = TimeZone::get(&board.time_zone)?;
    let mut ranking = Ranking::find(&client, variables(&args, &zone)?).await?;
    let window = board.window(args.window.as_deref()).ok_or_else(|| new_rules(&board))?;
    ensure!(
        ranking.is_final || !args.require_final,
        "nothing was written, because {}",
        ranking.why_not_final(&board, window, &zone)?
    );

    let mut rows = under_same_rules(&client, &board, read(&client, &args, &board, window, &ranking)).await;
    // If it became final meanwhile, its cursor has expired, or its pages are from before the last corrections.
    if !ranking.is_final
        && ranking.could_become_final(&board, window)
        && let Ok(latest) = Ranking::find(&client, ranking.variables.clone()).await
        && latest.is_final
    {
        ranking = latest;
        rows = under_same_rules(&client, &board, read(&client, &args, &board, window, &ranking)).await;
    }
    let rows = rows?;
    if !ranking.is_final && ranking.could_become_final(&board, window) {
        eprintln!("Note: {}.", ranking.why_not_final(&board, window, &zone)?);
    }

    let output = Output::new(args.format, args.bom);
    let written = match rows {
        Rows::Entries(entries) => entries.write(&board, output),
        Rows::Totals { attribute, totals } => totals::write(&totals, attribute, output),
    };
    match written {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// The ranking that the flags name, as the variables of a query.
fn variables(args: &Args, zone: &TimeZone) -> anyhow::Result<Value> {
    let segment =
        args.segment.as_ref().map(|(attribute, value)| json!({ "attribute": attribute, "value": value }));
    let mut dates = Dates::new(None, zone.clone());
    let at = args.at.as_ref().map(|text| dates.read(text).map_err(|cause| anyhow!("--at {text:?} {cause}")));
    let scope = json!({
        "window": args.window, "at": at.transpose()?, "periodsAgo": args.periods_ago,
        "segment": segment, "stage": args.stage,
    });
    let mut variables = json!({ "board": args.board, "scope": scope });
    if let Some(attribute) = &args.totals {
        variables["attribute"] = attribute.as_str().into();
        variables["by"] = json!(args.by.unwrap_or(Measure::Sum));
    }
    Ok(variables)
}

async fn read<'a>(
    client: &Client,
    args: &'a Args,
    board: &Board,
    window: &Window,
    ranking: &Ranking,
) -> anyhow::Result<Rows<'a>> {
    Ok(match &args.totals {
        Some(attribute) => {
            Rows::Totals { attribute, totals: totals::fetch(client, ranking.variables.clone()).await? }
        }
        None => Rows::Entries(Box::new(Entries::fetch(client, args, board, window, ranking).await?)),
    })
}

/// Fails if the rules changed during `reading`. A cursor expires if that happens between pages, but a change
/// before the first page would leave rows that don't fit the header, so the rules are compared too.
async fn under_same_rules<T>(
    client: &Client,
    board: &Board,
    reading: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let outcome = reading.await;
    let has_expired = match &outcome {
        Ok(_) => false,
        Err(error) => match error.downcast_ref() {
            Some(Failure::Refused(refusal)) => refusal.code() == "CURSOR_EXPIRED",
            _ => return outcome,
        },
    };
    if has_expired || !Board::fetch(client, &board.id).await?.has_same_rules(board) {
        return Err(new_rules(board));
    }
    outcome
}

fn new_rules(board: &Board) -> anyhow::Error {
    anyhow!(
        "board {:?} got new rules or was cleared while it was read, so nothing was written. Run the export again",
        board.id
    )
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    nodes: Vec<T>,
    total_count: u64,
    page_info: PageInfo,
}

/// Visits the nodes of every page of a ranking, and returns its size as of the last page.
async fn each_node<T: DeserializeOwned>(
    client: &Client,
    query: &str,
    mut variables: Value,
    mut visit: impl FnMut(T) -> std::io::Result<()>,
) -> anyhow::Result<u64> {
    let bar = progress::bar("Reading", 0);
    loop {
        let page: Page<T> = client.call(query, &variables).await?;
        bar.set_length(page.total_count);
        bar.inc(page.nodes.len() as u64);
        page.nodes.into_iter().try_for_each(&mut visit)?;

        let Some(cursor) = page.page_info.next() else { return Ok(page.total_count) };
        variables["after"] = cursor.into();
    }
}
