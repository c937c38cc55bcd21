//! Reads a plain Redis sorted set, whose members are user ids. It writes nothing there.

use std::time::Duration;

use anyhow::{Context, ensure};
use redis::AsyncConnectionConfig;

use super::record::{Cell, Record, about};
use super::rows::RowReader;
use crate::cli::progress;
use crate::cli::spreadsheet::{NAME, SCORE, USER_ID};
use crate::model::board::SortOrder;
use crate::model::scoring::decimal::Decimal;

const PAGE: u64 = 1000;
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Redis sorted set")]
pub struct Options {
    /// The key of the sorted set
    #[arg(long, value_name = "KEY")]
    pub sorted_set: Option<String>,

    /// The key of a hash from member to name
    #[arg(long, value_name = "KEY", requires = "sorted_set")]
    pub names: Option<String>,
}

pub async fn read(url: &str, key: &str, names: Option<&str>, rows: &mut RowReader<'_>) -> anyhow::Result<()> {
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(TIMEOUT))
        .set_response_timeout(Some(TIMEOUT));
    let client = redis::Client::open(url).context("the Redis URL is not valid")?;
    let mut redis = client
        .get_multiplexed_async_connection_with_config(&config)
        .await
        .context("cannot connect to Redis")?;

    // Pages by position keep the order of ties, but skip or repeat members if the set changes meanwhile.
    redis::cmd("WATCH").arg(key).exec_async(&mut redis).await?;
    for (key, expected) in std::iter::once((key, "zset")).chain(names.map(|names| (names, "hash"))) {
        let kind: String = redis::cmd("TYPE").arg(key).query_async(&mut redis).await?;
        ensure!(kind != "none", "Redis has no key {key:?} in this database");
        ensure!(kind == expected, "the Redis key {key:?} holds a {kind}, not a {expected}");
    }
    let size: u64 = redis::cmd("ZCARD").arg(key).query_async(&mut redis).await?;
    let bar = progress::bar("Checking", size);
    let range = if rows.board.order == SortOrder::HighestFirst { "ZREVRANGE" } else { "ZRANGE" };
    let headers = [USER_ID, SCORE, NAME].map(String::from);

    for start in (0..size).step_by(PAGE as usize) {
        let page: Vec<(Vec<u8>, f64)> = redis::cmd(range)
            .arg((key, start, start + PAGE - 1, "WITHSCORES"))
            .query_async(&mut redis)
            .await?;
        let members: Vec<_> = page.iter().map(|(member, _)| member).collect();
        let page_names: Vec<Option<Vec<u8>>> = match names {
            Some(hash) if !page.is_empty() => {
                redis::cmd("HMGET").arg(hash).arg(members).query_async(&mut redis).await?
            }
            _ => vec![None; page.len()],
        };
        for (position, ((member, score), name)) in (start + 1..).zip(page.into_iter().zip(page_names)) {
            let cells = cells(member, score, name.unwrap_or_default());
            let record = cells.map(|cells| Record { headers: (&headers).into(), cells, ..Record::default() });
            rows.add(position, record)?;
        }
        bar.inc(PAGE);
    }

    let unchanged: Option<(u64,)> =
        redis::pipe().atomic().cmd("ZCARD").arg(key).query_async(&mut redis).await?;
    ensure!(
        unchanged.is_some(),
        "{key:?} changed while it was read, so nothing was written. Pause its writers, or import a copy made with COPY"
    );
    Ok(())
}

fn cells(member: Vec<u8>, score: f64, name: Vec<u8>) -> Result<Vec<Cell>, String> {
    let text = |field: &str, bytes: Vec<u8>| {
        String::from_utf8(bytes)
            .map_err(|error| about(field, &String::from_utf8_lossy(error.as_bytes()), "is not UTF-8"))
    };
    let user_id = text("member", member)?;
    // A fraction is good for 15 digits: ZINCRBY by 0.1 and by 0.2 leaves 0.30000000000000004.
    let decimal =
        if score.fract() == 0.0 { format!("{score:.0}").parse() } else { Decimal::from_double(score) };
    let score = decimal
        .map_err(|_| about("member", &user_id, &format!("has the score {score:?}, which no board holds")))?;
    let score = Cell { text: score.to_string(), is_typed: true, is_list: false };
    Ok(vec![Cell::text(user_id), score, Cell::text(text("name", name)?)])
}
