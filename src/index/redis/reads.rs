//! Reads that arrive together share a round trip, and those of one board share a script call.
//! Each is sent after it arrived, so it sees every write acknowledged before then.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use foldhash::HashMap;
use redis::Value;
use tokio::sync::{Semaphore, mpsc, oneshot};

use super::keys::script_keys;
use super::link::{Link, Script};
use super::{script, tie_rule};
use crate::index::{BoardHead, Found, Query, Read, Reading};
use crate::model::Seq;
use crate::model::error::{Error, Result};
use crate::model::ranking::Place;
use crate::tasks::in_turn;

static READ: LazyLock<Script> = script!("read");

/// Roughly how many rows one call reads, so that it never holds Redis for long.
const ROWS_PER_CALL: u32 = 2_000;
const ROWS_PER_QUERY: u32 = 4;
/// Reads of this many rows take turns, so that small ones never queue in Redis behind dozens of them.
const LARGE_READ_ROWS: u32 = 500;
const LARGE_CALLS_AT_ONCE: usize = 2;
const LONGEST_TURN: Duration = Duration::from_millis(500);
/// How long a round may keep the next one waiting, and growing.
const PATIENCE: Duration = Duration::from_millis(2);

pub type Request = (Arc<Read>, oneshot::Sender<Result<Reading>>);

pub async fn serve(link: Arc<Link>, mut requests: mpsc::UnboundedReceiver<Request>) {
    let large_calls = Arc::new(Semaphore::new(LARGE_CALLS_AT_ONCE));
    while let Some(first) = requests.recv().await {
        // Lets the requests that are already in this node's hands join the round.
        tokio::task::yield_now().await;
        let calls = into_calls(std::iter::once(first).chain(std::iter::from_fn(|| requests.try_recv().ok())));
        let calls =
            calls.into_iter().map(|call| tokio::spawn(answer(link.clone(), large_calls.clone(), call)));
        let _ = tokio::time::timeout(PATIENCE, futures_util::future::join_all(calls)).await;
    }
}

fn cost(read: &Read) -> u32 {
    let rows = read.queries.iter().map(|query| match query {
        Query::Slice(slice) => slice.take,
        Query::Around { radius, .. } => 2 * radius,
    });
    rows.map(|rows| rows + ROWS_PER_QUERY).sum::<u32>().max(ROWS_PER_QUERY)
}

/// The reads of each board, in calls of bounded cost, and within a call, by ranking.
fn into_calls(requests: impl Iterator<Item = Request>) -> Vec<Vec<Request>> {
    let mut calls: Vec<Vec<Request>> = Vec::new();
    let mut filling = HashMap::<Seq, (usize, u32)>::default();
    for request in requests {
        let (call, rows) = filling.entry(request.0.board.incarnation()).or_insert((0, ROWS_PER_CALL));
        if *rows >= ROWS_PER_CALL {
            (*call, *rows) = (calls.len(), 0);
            calls.push(Vec::new());
        }
        *rows += cost(&request.0);
        calls[*call].push(request);
    }
    calls
        .iter_mut()
        .for_each(|call| call.sort_unstable_by(|left, right| left.0.ranking.cmp(&right.0.ranking)));
    calls
}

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

async fn call(link: &Link, requests: &[Request]) -> Result<Vec<Reading>> {
    let by_ranking = || requests.chunk_by(|left, right| left.0.ranking == right.0.ranking);
    let keys = link.keys();
    let declared =
        script_keys(&keys.board(&requests[0].0.board), by_ranking().map(|same| same[0].0.ranking.as_str()));
    let arguments = |command: &mut redis::Cmd| {
        let mut packed = Vec::new();
        for same in by_ranking() {
            let Read { ranking, layout, .. } = &*same[0].0;
            packed.clear();
            packed.put_slice(&[layout.key_len() as u8, tie_rule(*layout)]);
            same.iter().for_each(|(read, _)| pack(&mut packed, read));
            command.arg(ranking).arg(&packed);
        }
    };
    let mut reply: Vec<Value> = link.run(&READ, &declared, arguments).await?;
    if !link.is_in(keys.namespace()) {
        // The answers are another namespace's. Readers who find no board read again.
        reply.clear();
    }
    let (head, mut answers) = match &mut reply[..] {
        [] => (None, Bytes::new()),
        [Value::Int(version), Value::Int(edited), Value::Int(torn), Value::BulkString(answers)] => (
            Some(BoardHead { version: *version, edited: *edited, torn: *torn == 1 }),
            std::mem::take(answers).into(),
        ),
        _ => return Err(Error::internal("unexpected reply from read.lua")),
    };
    let mut readings = Vec::with_capacity(requests.len());
    for same in by_ranking() {
        let stamp = answers.try_get_f64().ok().filter(|stamp| *stamp > 0.0);
        for (read, _) in same {
            let ranking = stamp
                .map(|stamp| (stamp as Seq, read.queries.iter().map(|_| unpack(&mut answers)).collect()));
            readings.push(Reading { head, ranking });
        }
    }
    Ok(readings)
}

async fn answer(link: Arc<Link>, large_calls: Arc<Semaphore>, requests: Vec<Request>) {
    let calling = call(&link, &requests);
    let is_large = requests.iter().any(|(read, _)| cost(read) >= LARGE_READ_ROWS);
    let outcome =
        if is_large { Box::pin(in_turn(&large_calls, LONGEST_TURN, calling)).await } else { calling.await };
    let replies = requests.into_iter().map(|(_, reply)| reply);
    match outcome {
        Ok(readings) => replies.zip(readings).for_each(|(reply, reading)| _ = reply.send(Ok(reading))),
        Err(error) => replies.for_each(|reply| _ = reply.send(Err(error.clone()))),
    }
}
