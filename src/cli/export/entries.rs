//! Exports users' entries.
//!
//! Those of a live ranking are fetched in order of user id, where no write can move one, so each user comes
//! once. They are then sorted on disk, and ranked by the board's tie rule. Those of a final ranking are fetched
//! by rank, since only an erased user's id can change there, and keep the server's ranks and prizes.

use super::columns::Columns;
use super::entry::Entry;
use super::output::Output;
use super::ranker::Ranker;
use super::ranking::Ranking;
use super::sort::Sorter;
use super::{Args, Format, each_node};
use crate::cli::client::Client;
use crate::cli::client::board::{Board, Window};
use crate::cli::progress::count;
use crate::model::board::Transfers;
use crate::model::board::prizes::Prize;
use crate::model::limits;

fn query(is_final: bool) -> String {
    let (field, outcome) = if is_final { ("top", "rank prize") } else { ("entriesByUser", "") };
    format!(
        "query($board: ID!, $scope: RankingScope, $after: String, $attributes: Boolean!, $metadata: Boolean!) {{
  {field}(board: $board, scope: $scope, first: 1000, after: $after) {{
    nodes {{
      sortKey exactScore tiebreaks achievedAt stageCount {outcome}
      metadata @include(if: $metadata) segments @include(if: $attributes) {{ attribute value }}
      user {{ id name metadata @include(if: $metadata) attributes @include(if: $attributes) {{ name values }} }}
    }}
    totalCount pageInfo {{ hasNextPage endCursor }}
  }}
}}"
    )
}

pub struct Entries {
    sorter: Sorter,
    count: u32,
    columns: Columns,
    /// The window's present ones. Empty within a segment or a stage, where nothing is won.
    prizes: Vec<Prize>,
    is_final: bool,
}

impl Entries {
    pub async fn fetch(
        client: &Client,
        args: &Args,
        board: &Board,
        window: &Window,
        ranking: &Ranking,
    ) -> anyhow::Result<Self> {
        let is_whole = args.segment.is_none() && args.stage.is_none();
        let prizes = if is_whole { window.prizes() } else { Vec::new() };
        let columns = Columns::new(board, ranking, args.stage.clone(), !prizes.is_empty());
        let is_final = ranking.is_final;
        let mut entries = Self { sorter: Sorter::default(), count: 0, columns, prizes, is_final };

        let is_json = args.format == Format::Jsonl;
        let mut variables = ranking.variables.clone();
        variables["metadata"] = is_json.into();
        variables["attributes"] = (is_json || is_final || !board.segment_by.is_empty()).into();
        each_node(client, &query(is_final), variables, |entry: Entry| {
            if is_final {
                entries.columns.fit(&entry);
            }
            entries.count += 1;
            entries.sorter.push(&entry.sort_key, &entry)
        })
        .await?;
        Ok(entries)
    }

    pub fn write(self, board: &Board, mut output: Output) -> std::io::Result<()> {
        let Self { sorter, count: entry_count, columns, prizes, is_final } = self;
        output.header(&columns.headers())?;
        let mut ranker = Ranker::new(board.ties, &prizes, entry_count);
        let may_be_stay = is_final || board.transfers == Transfers::Stay;
        let mut cut_short = 0;
        sorter.drain(|sort_key, mut entry: Entry| {
            cut_short += u64::from(may_be_stay && entry.lists_most_segments());
            if !is_final {
                ranker.place(&mut entry, sort_key)?;
            }
            output.row(|| entry.cells(&columns), || entry.line(&columns))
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
}
