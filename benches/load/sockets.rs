//! Websocket load. Opens the subscriptions and reports how long that took. Then, when told to go on,
//! it writes scores and reports how long each took to show in the subscriptions.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use futures_util::future::try_join_all;
use futures_util::{SinkExt, StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Utf8Bytes};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::connection::{Connection, dial, is_success};
use crate::latencies::Latencies;
use crate::template::{Lists, Template};

const PATIENCE: Duration = Duration::from_secs(30);
const RESULT: &str = r#""data":{"#;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    address: SocketAddr,
    token: String,
    sockets: usize,
    /// How many sockets may be connecting at a time.
    connecting: usize,
    subscription: String,
    /// Whether the server sends a result at once. The baseline sends only changes.
    first_result: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Probes {
    /// An `incrementScore` that selects `score`.
    write: String,
    /// Whether a write must reach every socket, or only the one whose number it was filled with.
    to_all: bool,
    writers: usize,
    pause_seconds: f64,
    seconds: f64,
}

type Socket = WebSocketStream<TcpStream>;
/// A socket's latest result, and when it came.
type View = watch::Receiver<(Instant, Utf8Bytes)>;

pub async fn run(plan: Plan) -> anyhow::Result<()> {
    let subscription = Template::parse(&plan.subscription, &Lists::new())?;
    let start = Instant::now();
    let opening = stream::iter(1..=plan.sockets).map(|number| subscribe(&plan, &subscription, number));
    let views: Vec<View> = timeout(PATIENCE, opening.buffered(plan.connecting).try_collect())
        .await
        .context("the sockets did not all get a first result")??;
    println!("{}", json!(Latencies::of(views.iter().map(|view| view.borrow().0 - start).collect())));

    let probes: Probes = serde_json::from_str(&crate::read_line().await?)?;
    let shared = Arc::new((plan, probes, views));
    let writers = (0..shared.1.writers).map(|first| {
        let shared = shared.clone();
        tokio::spawn(async move { probe(&shared.0, &shared.1, &shared.2, first).await })
    });
    let times = try_join_all(writers).await?.into_iter().collect::<Result<Vec<_>, _>>()?;
    println!("{}", json!(Latencies::of(times.concat())));
    Ok(())
}

async fn subscribe(plan: &Plan, subscription: &Template, number: usize) -> anyhow::Result<View> {
    let request = ClientRequestBuilder::new(format!("ws://{}/graphql", plan.address).parse()?)
        .with_sub_protocol("graphql-transport-ws");
    let config = WebSocketConfig::default().read_buffer_size(2048);
    let (mut socket, _) = client_async_with_config(request, dial(plan.address).await?, Some(config)).await?;

    let authorization = format!("Bearer {}", plan.token);
    let init = json!({ "type": "connection_init", "payload": { "authorization": authorization } });
    socket.send(init.to_string().into()).await?;
    receive(&mut socket, "connection_ack").await?;

    let mut payload = Vec::new();
    subscription.fill(number, &mut payload);
    let message = format!(r#"{{"type":"subscribe","id":"1","payload":{}}}"#, str::from_utf8(&payload)?);
    socket.send(message.into()).await?;
    if !plan.first_result {
        socket.send(r#"{"type":"ping"}"#.into()).await?;
    }
    let first = receive(&mut socket, if plan.first_result { RESULT } else { "pong" }).await?;

    let (latest, view) = watch::channel((Instant::now(), first));
    tokio::spawn(async move {
        loop {
            match receive(&mut socket, RESULT).await {
                Ok(result) => latest.send_replace((Instant::now(), result)),
                Err(error) => break eprintln!("socket {number}: {error}"),
            };
        }
    });
    Ok(view)
}

/// The next message that is not a ping. It must hold `expected`.
async fn receive(socket: &mut Socket, expected: &str) -> anyhow::Result<Utf8Bytes> {
    loop {
        let message = socket.next().await.context("the socket was closed")??;
        if message.is_ping() {
            continue;
        }
        let text = message.into_text()?;
        if text.contains(expected) {
            return Ok(text);
        } else if text.contains(r#""type":"ping""#) {
            socket.send(r#"{"type":"pong"}"#.into()).await?;
        } else {
            bail!("expected {expected}, got {text}");
        }
    }
}

/// Times writes, one after another, from sending each until its last subscriber has the new score.
async fn probe(plan: &Plan, probes: &Probes, views: &[View], first: usize) -> anyhow::Result<Vec<Duration>> {
    let write = Template::parse(&probes.write, &Lists::new())?;
    let mut connection = Connection::open(plan.address).await?;
    let (mut times, mut body) = (Vec::new(), Vec::new());
    let start = Instant::now();
    for index in (first..views.len()).step_by(probes.writers).cycle() {
        sleep(Duration::from_secs_f64(probes.pause_seconds)).await;
        write.fill(index + 1, &mut body);
        let sent = Instant::now();
        let reply = connection.post(plan.token.as_bytes(), &body).await?;
        ensure!(is_success(reply), "a write failed: {}", String::from_utf8_lossy(reply));
        let reply: Value = serde_json::from_slice(reply)?;
        let score = format!(r#""score":{},"#, reply["data"]["incrementScore"]["score"]);

        let audience = if probes.to_all { views } else { &views[index..=index] };
        let arrived =
            timeout(PATIENCE, last_arrival(audience, &score)).await.context("a change never came")??;
        times.push(arrived.unwrap_or(sent) - sent);
        if times.len() > 1 && start.elapsed().as_secs_f64() >= probes.seconds {
            break;
        }
    }
    // The first write only warms the way.
    Ok(times.split_off(1))
}

async fn last_arrival(views: &[View], text: &str) -> anyhow::Result<Option<Instant>> {
    let mut last = None;
    for view in views {
        last = last.max(Some(view.clone().wait_for(|(_, result)| result.contains(text)).await?.0));
    }
    Ok(last)
}
