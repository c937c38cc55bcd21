//! Reads that arrive together share a round trip, and those of one ranking share a script call.
//! Each is sent after it arrived, so it sees every write acknowledged before then.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use foldhash::HashMap;
use redis::Value;
use tokio::sync::{mpsc, oneshot};

use super::keys::{Keys, script_keys};
use super::link::{Link, Script};
use super::{script, tie_rule};
use crate::index::{BoardHead, Found, Query, Read, Reading};
use crate::model::error::{Error, Result};
use crate::model::ranking::Place;

static READ: LazyLock<Script> = script!("read");

/// Roughly how many rows one call reads, so that it never holds Redis for long.
const ROWS_PER_CALL: u32 = 2_000;
const ROWS_PER_QUERY: u32 = 4;
/// How long a round may keep the next one waiting, and growing.
const PATIENCE: Duration = Duration::from_millis(2);

pub type Request = (Arc<Read>, oneshot::Sender<Result<Reading>>);

pub async fn serve(link: Arc<Link>, keys: Keys, mut requests: mpsc::UnboundedReceiver<Request>) {
    let keys = Arc::new(keys);
    while let Some(first) = requests.recv().await {
        // Lets the requests that are already in this node's hands join the round.
        tokio::task::yield_now().await;
        let calls = into_calls(std::iter::once(first).chain(std::iter::from_fn(|| requests.try_recv().ok())));
        let calls = calls.into_iter().map(|call| tokio::spawn(answer(link.clone(), keys.clone(), call)));
        let _ = tokio::time::timeout(PATIENCE, futures_util::future::join_all(calls)).await;
    }
}

fn cost(read: &Read) -> u32 {
    let rows = read.queries.iter().map(|query| match query {
        Query::Slice(slice) => slice.take,
        Query::Around { radius, .. } => 2 * radius,
    });
    rows.map(|rows| rows + ROWS_PER_QUERY).sum()
}

fn into_calls(requests: impl Iterator<Item = Request>) -> Vec<Vec<Request>> {
    let mut calls: Vec<Vec<Request>> = Vec::new();
    let mut filling = HashMap::<ByRanking, (usize, u32)>::default();
    for request in requests {
        let (call, rows) = filling.entry(ByRanking(request.0.clone())).or_insert((0, ROWS_PER_CALL));
        if *rows >= ROWS_PER_CALL {
            (*call, *rows) = (calls.len(), 0);
            calls.push(Vec::new());
        }
        *rows += cost(&request.0);
        calls[*call].push(request);
    }
    calls
}

struct ByRanking(Arc<Read>);

impl ByRanking {
    fn key(&self) -> (i64, &str) {
        (self.0.board.incarnation(), &self.0.ranking)
    }
}

impl std::hash::Hash for ByRanking {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl PartialEq for ByRanking {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for ByRanking {}

fn pack(out: &mut Vec<u8>, read: &Read) {
    let put_short = |out: &mut Vec<u8>, bytes: &[u8]| {
        out.put_u8(bytes.len() as u8);
        out.put_slice(bytes);
    };
    for query in &read.queries {
        let (kind, take, subject) = match query {
            Query::Slice(slice) => (0, slice.take, &slice.low[..]),
            Query::Around { member, radius } => (1, *radius, member.as_bytes()),
        };
        out.put_slice(&[kind, read.with_details.into()]);
        out.put_u32(take);
        put_short(out, &read.end);
        put_short(out, subject);
        if let Query::Slice(slice) = query {
            out.put_u8(slice.from_end.into());
            out.put_u32(slice.skip);
            [&slice.high, &slice.after, &slice.before].into_iter().for_each(|bound| put_short(out, bound));
        }
    }
}

fn unpack(answers: &mut Bytes) -> Found {
    let [size, low, high, position, better, better_results, length] =
        std::array::from_fn(|_| answers.get_u32());
    let place = Place { position, better, better_results };
    Found { size, matching: low..high, place, rows: answers.split_to(length as usize) }
}

async fn call(
    link: &Link,
    keys: &Keys,
    requests: &[Request],
) -> Result<(Option<BoardHead>, Option<(i64, Bytes)>)> {
    let first = &requests[0].0;
    let mut queries = Vec::new();
    requests.iter().for_each(|(read, _)| pack(&mut queries, read));
    let keys = script_keys(&keys.board(&first.board), [first.ranking.as_str()]);
    let arguments = |command: &mut redis::Cmd| {
        command.arg(&first.ranking).arg(first.layout.key_len()).arg(tie_rule(first.layout)).arg(&queries);
    };
    let mut reply: Vec<Value> = link.run(&READ, &keys, arguments).await?;
    match &mut reply[..] {
        [] => Ok((None, None)),
        [Value::Int(version), Value::Int(edited), Value::Int(torn), rest @ ..] => {
            let head = BoardHead { version: *version, edited: *edited, torn: *torn == 1 };
            let [Value::Int(stamp), Value::BulkString(answers)] = rest else { return Ok((Some(head), None)) };
            Ok((Some(head), Some((*stamp, std::mem::take(answers).into()))))
        }
        _ => Err(Error::internal("unexpected reply from read.lua")),
    }
}

async fn answer(link: Arc<Link>, keys: Arc<Keys>, requests: Vec<Request>) {
    let mut outcome = call(&link, &keys, &requests).await;
    for (read, reply) in requests {
        let _ = reply.send(match &mut outcome {
            Ok((head, ranking)) => {
                let own = |(stamp, answers): &mut (i64, Bytes)| {
                    (*stamp, read.queries.iter().map(|_| unpack(answers)).collect())
                };
                Ok(Reading { head: *head, ranking: ranking.as_mut().map(own) })
            }
            Err(error) => Err(error.clone()),
        });
    }
}
