//! `rankwire export`: writes a ranking to standard output.
//!
//! Entries are fetched in order of user id, where no write can move one, so each user comes once. They
//! are then sorted on disk, and ranked by the board's tie rule.

mod entry;
mod output;
mod sort;
mod totals;

use std::io::ErrorKind;

use anyhow::{anyhow, bail};
use jiff::tz::TimeZone;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::entry::{Entry, Ranker};
use self::output::Output;
use self::sort::Sorter;
use self::totals::Measure;
use super::client::board::Board;
use super::client::{Client, Connection, Failure, PageInfo};
use super::import::date::Dates;
use super::import::stage;
use super::progress::{self, count};
use crate::model::limits;

const ENTRIES: &str =
    "query($board: ID!, $scope: RankingScope, $after: String, $attributes: Boolean!, $metadata: Boolean!) {
  entriesByUser(board: $board, scope: $scope, first: 1000, after: $after) {
    nodes {
      sortKey exactScore tiebreaks achievedAt stageCount
      metadata @include(if: $metadata) segments @include(if: $attributes) { attribute value }
      user { id name metadata @include(if: $metadata) attributes @include(if: $attributes) { name values } }
    }
    totalCount period { startsAt } pageInfo { hasNextPage endCursor }
  }
}";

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

pub async fn run(args: Args) -> anyhow::Result<()> {
    let client = args.connection.open()?;
    let board = Board::fetch(&client, &args.board).await?;
    stage::check_flag(&board, args.stage.as_deref())?;
    let segment = args.segment.map(|(attribute, value)| json!({ "attribute": attribute, "value": value }));
    let mut dates = Dates::new(None, TimeZone::get(&board.time_zone)?);
    let at = args
        .at
        .map(|text| dates.read(&text).map_err(|cause| anyhow!("--at {text:?} {cause}")))
        .transpose()?;
    let scope = json!({
        "window": args.window, "at": at, "periodsAgo": args.periods_ago, "segment": segment, "stage": args.stage,
    });
    let mut variables = json!({ "board": board.id, "scope": scope });
    let output = Output::new(args.format, args.bom);

    let written = if let Some(attribute) = &args.totals {
        variables["attribute"] = attribute.as_str().into();
        variables["by"] = json!(args.by.unwrap_or(Measure::Sum));
        let totals = under_same_rules(&client, &board, totals::fetch(&client, variables)).await?;
        totals::write(&totals, attribute, output)
    } else {
        variables["metadata"] = (args.format == Format::Jsonl).into();
        variables["attributes"] = (args.format == Format::Jsonl || !board.segment_by.is_empty()).into();
        let mut sorter = Sorter::default();
        let reading =
            each_node(&client, ENTRIES, variables, |entry: Entry| sorter.push(&entry.sort_key, &entry));
        under_same_rules(&client, &board, reading).await?;
        write_entries(sorter, &board, args.stage.as_deref(), output)
    };
    match written {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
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
        bail!(
            "board {:?} got new rules or was cleared while it was read, so nothing was written. Run the export again",
            board.id
        );
    }
    outcome
}

fn write_entries(
    sorter: Sorter,
    board: &Board,
    stage: Option<&str>,
    mut output: Output,
) -> std::io::Result<()> {
    output.header(&entry::headers(board, stage))?;
    let mut ranker = Ranker::new(board.ties);
    let mut cut_short = 0;
    sorter.drain(|sort_key, entry: Entry| {
        cut_short += u64::from(entry.may_lack_segments(board));
        let rank = ranker.next(entry.ranked_result(sort_key));
        output.row(|| entry.cells(rank, board, stage), || entry.line(rank, board, stage))
    })?;
    if cut_short > 0 {
        eprintln!(
            "Note: {} may have earned in more than the {} segments shown. --segment and \
             --totals count them all.",
            count(cut_short, "user"),
            limits::SEGMENTS
        );
    }
    output.finish()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    nodes: Vec<T>,
    total_count: u64,
    period: Option<Period>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Period {
    starts_at: String,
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
        // Stay in the first page's period, even if it ends meanwhile.
        if let Some(period) = page.period {
            variables["scope"]["at"] = period.starts_at.into();
            variables["scope"]["periodsAgo"] = Value::Null;
        }
    }
}
