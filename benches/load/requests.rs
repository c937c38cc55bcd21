//! HTTP load: each connection sends its next request when it has the last reply.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::try_join_all;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep_until, timeout};

use crate::connection::{Connection, is_success};
use crate::latencies::Latencies;
use crate::template::{Lists, Template};

/// One reply in this many is handed back whole, to be checked against its request.
const SAMPLE_EVERY: usize = 1000;
const LAST_REPLY_WAIT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
pub struct Plan {
    /// Connections are spread over these.
    addresses: Vec<SocketAddr>,
    token: String,
    /// Each request is one of these, at random.
    bodies: Vec<String>,
    #[serde(default)]
    lists: Lists,
    connections: usize,
    seconds: f64,
    /// Requests a second over all connections. Omitted: as many as the server answers.
    rate: Option<f64>,
    /// Stops after so many requests, if that is within `seconds`.
    count: Option<i64>,
}

struct Load {
    token: Template,
    bodies: Vec<Template>,
    interval: Option<Duration>,
    end: Instant,
    left: AtomicI64,
}

#[derive(Serialize)]
struct Sample {
    operation: usize,
    request: String,
    reply: String,
}

#[derive(Default)]
struct Tally {
    times: Vec<Duration>,
    samples: Vec<Sample>,
    failures: usize,
    first_failure: Option<String>,
}

pub async fn run(plan: Plan) -> anyhow::Result<()> {
    let token = Template::parse(&plan.token, &plan.lists)?;
    let bodies =
        plan.bodies.iter().map(|body| Template::parse(body, &plan.lists)).collect::<Result<_, _>>()?;
    let addresses = plan.addresses.iter().cycle().take(plan.connections);
    let connections = try_join_all(addresses.map(|&address| Connection::open(address))).await?;

    let cpu_before = cpu_seconds()?;
    let (start, duration) = (Instant::now(), Duration::from_secs_f64(plan.seconds));
    let spacing = plan.rate.map(|rate| Duration::from_secs_f64(1.0 / rate));
    let interval = spacing.map(|spacing| spacing * plan.connections as u32);
    let left = plan.count.unwrap_or(i64::MAX).into();
    let load = Arc::new(Load { token, bodies, interval, end: start + duration, left });
    let clients = (0..).zip(connections).map(|(number, connection)| {
        tokio::spawn(send_requests(load.clone(), connection, start + spacing.unwrap_or_default() * number))
    });
    let tallies = timeout(duration + LAST_REPLY_WAIT, try_join_all(clients)).await??;
    let seconds = start.elapsed().as_secs_f64().max(if plan.count.is_some() { 0.0 } else { plan.seconds });
    let busy = 100.0 * (cpu_seconds()? - cpu_before) / seconds;

    let mut all = Tally::default();
    for tally in tallies {
        let tally = tally?;
        all.times.extend(tally.times);
        all.samples.extend(tally.samples);
        all.failures += tally.failures;
        all.first_failure = all.first_failure.or(tally.first_failure);
    }
    let report = json!({
        "seconds": seconds,
        "busy": busy,
        "latencies": Latencies::of(all.times),
        "samples": all.samples,
        "failures": all.failures,
        "firstFailure": all.first_failure,
    });
    println!("{report}");
    Ok(())
}

/// This thread's CPU time so far. Reported, so that it shows when the generator is the limit.
fn cpu_seconds() -> anyhow::Result<f64> {
    let stat = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(stat.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
}

async fn send_requests(
    load: Arc<Load>,
    mut connection: Connection,
    mut due: Instant,
) -> anyhow::Result<Tally> {
    let mut tally = Tally::default();
    let (mut token, mut body) = (Vec::new(), Vec::new());
    let mut now = Instant::now();
    while now.max(due) < load.end && load.left.fetch_sub(1, Relaxed) > 0 {
        // A paced request that a slow reply held up counts from when it was due.
        if now < due {
            sleep_until(due).await;
            due = Instant::now();
        }
        let operation = rand::rng().random_range(0..load.bodies.len());
        load.token.fill(0, &mut token);
        load.bodies[operation].fill(0, &mut body);
        let reply = connection.post(&token, &body).await?;
        now = Instant::now();

        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if is_success(reply) {
            if tally.times.len().is_multiple_of(SAMPLE_EVERY) {
                tally.samples.push(Sample { operation, request: text(&body), reply: text(reply) });
            }
            tally.times.push(now - due);
        } else {
            tally.failures += 1;
            tally.first_failure.get_or_insert_with(|| text(reply));
        }
        due = load.interval.map_or(now, |interval| due + interval);
    }
    Ok(tally)
}
