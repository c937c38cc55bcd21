//! One websocket, from the upgrade to the close. An idle one costs a few kilobytes, so what it awaits
//! only now and then is boxed.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_graphql_axum::GraphQLProtocol;
use axum::Extension;
use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::Response;
use futures_util::SinkExt;
use tokio::time::{Instant, timeout};

use super::App;
use super::protocol::{self, Close, Incoming, Protocol};
use super::request::BODY_BYTES;
use crate::auth::SocketPermit;
use crate::graphql::{Delivery, OperationType, Outbox, Outgoing, Reply, Request, Sink, Subscribed};
use crate::model::access::caller::Caller;
use crate::model::access::source::Source;
use crate::model::error::error;

const OPERATIONS: usize = 100;
const LIVE_BYTES: usize = 32 << 20;
const READ_BUFFER: usize = 1 << 10;
/// How long a client gets to answer a close frame.
const FAREWELL: Duration = Duration::from_secs(1);

pub async fn upgrade(
    State(app): State<Arc<App>>,
    Extension(source): Extension<Source>,
    known_protocol: Result<GraphQLProtocol, StatusCode>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let authorization =
        headers.get(header::AUTHORIZATION).map(|value| String::from_utf8_lossy(value.as_bytes()).into());
    let task_token = app.tasks.token();
    let upgrade =
        upgrade.protocols(Protocol::NAMES).read_buffer_size(READ_BUFFER).write_buffer_size(16 << 10);
    upgrade.max_message_size(BODY_BYTES).max_frame_size(BODY_BYTES).on_upgrade(move |socket| {
        let legacy = socket.protocol().is_some_and(|name| name == Protocol::NAMES[1]);
        let protocol = if legacy { Protocol::Legacy } else { Protocol::Current };
        let (outbox, operations) = Default::default();
        let mut session = Box::new(Session {
            app,
            socket,
            protocol,
            authorization,
            source,
            caller: None,
            permit: None,
            outbox,
            operations,
            started: 0,
        });
        async move {
            session.run(known_protocol.is_ok()).await;
            drop(task_token);
        }
    })
}

struct Operation {
    id: Box<str>,
    number: u64,
    /// `None` for a query or a mutation, which runs to its end.
    subscription: Option<Subscribed>,
    /// The client has cancelled a query or a mutation. It counts until it ends.
    abandoned: bool,
    /// The size of a live query's last result, which the node keeps to compare with the next.
    held: usize,
}

struct Session {
    app: Arc<App>,
    socket: WebSocket,
    protocol: Protocol,
    /// From the upgrade request, for clients that can set headers.
    authorization: Option<String>,
    source: Source,
    /// These two are set once the client is acknowledged.
    caller: Option<Arc<Caller>>,
    permit: Option<SocketPermit>,
    outbox: Arc<Outbox>,
    operations: Vec<Operation>,
    started: u64,
}

/// `None` if the client has gone.
type Ending = Option<Close>;

impl Session {
    async fn run(&mut self, known_protocol: bool) {
        let app = self.app.clone();
        let ending = match app.sockets.try_acquire() {
            _ if !known_protocol => Some(protocol::NO_PROTOCOL),
            Ok(_room) => {
                app.api.services.metrics.sockets.inc();
                let Err(ending) = self.converse(&app).await;
                app.api.services.metrics.sockets.dec();
                ending
            }
            Err(_) => Some(protocol::TRY_LATER),
        };
        self.operations.clear();
        self.permit = None;
        let farewell = async {
            if let Some(Close(code, reason)) = ending {
                let _ = self
                    .socket
                    .send(Message::Close(Some(CloseFrame { code, reason: (&*reason).into() })))
                    .await;
            }
            // Closing with input unread would reset the connection, and the client might lose the code.
            while let Some(Ok(_)) = self.socket.recv().await {}
        };
        let _ = Box::pin(timeout(FAREWELL, farewell)).await;
    }

    async fn converse(&mut self, app: &App) -> Result<std::convert::Infallible, Ending> {
        let (limits, outbox) = (app.limits, self.outbox.clone());
        let mut revocations = app.api.services.auth.revocations();
        let mut stopped = pin!(app.stop.cancelled());
        let mut alarm = pin!(tokio::time::sleep(limits.init_timeout));
        let (mut next_ping, mut unanswered_pings) = (Instant::now() + limits.ping_interval, 0);
        loop {
            tokio::select! {
                outgoing = outbox.take() => self.deliver(outgoing).await?,
                message = self.socket.recv() => {
                    let greeted = self.caller.is_some();
                    Box::pin(self.receive(message)).await?;
                    unanswered_pings = 0;
                    if !greeted && self.caller.is_some() {
                        alarm.as_mut().reset(self.next_alarm(next_ping));
                    }
                }
                _ = revocations.changed() => self.check_token().await?,
                () = &mut stopped => return Box::pin(self.finish_writes()).await,
                () = &mut alarm => {
                    self.caller.as_ref().ok_or(protocol::NO_INIT)?;
                    self.check_token().await?;
                    if Instant::now() >= next_ping {
                        if unanswered_pings == 2 {
                            return Err(Some(protocol::SILENT));
                        }
                        // A ping of the websocket itself, which browsers answer without the page's help.
                        Box::pin(self.send([Message::Ping(Default::default())])).await?;
                        (next_ping, unanswered_pings) = (Instant::now() + limits.ping_interval, unanswered_pings + 1);
                    }
                    alarm.as_mut().reset(self.next_alarm(next_ping));
                }
            }
        }
    }

    fn next_alarm(&self, next_ping: Instant) -> Instant {
        let left = self
            .caller
            .as_ref()
            .and_then(|caller| caller.expires_at())
            .map(|end| end.saturating_sub(self.app.api.services.clock.now()));
        let left = left
            .map(|micros| Duration::from_micros(micros.max(1_000) as u64).min(self.app.limits.ping_interval));
        left.map_or(next_ping, |left| next_ping.min(Instant::now() + left))
    }

    /// A client that does not read is dropped.
    async fn send(&mut self, messages: impl IntoIterator<Item = Message>) -> Result<(), Ending> {
        let sending = async {
            for message in messages {
                self.socket.feed(message).await?;
            }
            self.socket.flush().await
        };
        timeout(self.app.limits.request_timeout, sending).await.ok().and_then(Result::ok).ok_or(None)
    }

    async fn deliver(&mut self, outgoing: Vec<Outgoing>) -> Result<(), Ending> {
        // The token may have ended while the last messages were being sent.
        self.check_token().await?;
        let (protocol, mut messages) = (self.protocol, Vec::new());
        for Outgoing { operation, delivery, .. } in &outgoing {
            let Some(position) = self.operations.iter().position(|known| known.number == *operation) else {
                continue;
            };
            let too_much;
            let mut delivery = delivery;
            if let Delivery::Latest { reply, .. } = delivery {
                self.operations[position].held = reply.body.len();
                if self.operations.iter().map(|operation| operation.held).sum::<usize>() > LIVE_BYTES {
                    let error = error!(
                        LimitExceeded,
                        "The results of this socket's subscriptions are over {LIVE_BYTES} bytes together."
                    );
                    too_much = Delivery::Failed(Reply::refused(error));
                    delivery = &too_much;
                }
            }
            let Operation { id, abandoned, .. } = &self.operations[position];
            match delivery {
                _ if *abandoned => {}
                Delivery::Latest { reply, .. } => messages.push(protocol.next(id, reply)),
                Delivery::Events(replies) => {
                    messages.extend(replies.iter().map(|reply| protocol.next(id, reply)))
                }
                Delivery::Last(reply) => messages.extend([protocol.next(id, reply), protocol::complete(id)]),
                Delivery::Failed(reply) => messages.push(protocol.error(id, reply)),
            }
            if let Delivery::Last(reply) | Delivery::Failed(reply) = delivery {
                self.app.api.note_sent(reply);
                self.operations.swap_remove(position);
            }
        }
        // `outgoing` lives until here, so large replies keep their reservations while they are written.
        self.send(messages).await
    }

    async fn receive(&mut self, message: Option<Result<Message, axum::Error>>) -> Result<(), Ending> {
        let bytes = match message.ok_or(None)? {
            Ok(Message::Ping(_) | Message::Pong(_)) => return Ok(()),
            Ok(Message::Close(_)) => return Err(None),
            Ok(message) => message.into_data(),
            Err(cause) => {
                let too_large =
                    matches!(cause.into_inner().downcast_ref(), Some(tungstenite::Error::Capacity(_)));
                return Err(Some(if too_large {
                    protocol::TOO_LARGE
                } else {
                    Close::bad_message("it is not a valid frame")
                }));
            }
        };
        match self.protocol.parse(&bytes)? {
            Incoming::Init { authorization } => self.greet(authorization).await,
            Incoming::Subscribe { id, request } => self.start(id, request).await,
            Incoming::Complete { id } => {
                self.cancel(&id);
                self.send((self.protocol == Protocol::Legacy).then(|| protocol::complete(&id))).await
            }
            Incoming::Ping(payload) => self.send([protocol::pong(payload.as_deref())]).await,
            Incoming::Pong => Ok(()),
            Incoming::Terminate => Err(Some(protocol::DONE)),
        }
    }

    async fn greet(&mut self, authorization: Option<String>) -> Result<(), Ending> {
        if self.caller.is_some() {
            return Err(Some(protocol::SECOND_INIT));
        }
        let authorization = authorization.or(self.authorization.take());
        match self.app.api.services.auth.authenticate(authorization.as_deref()).await {
            Ok(caller) => {
                if caller.rights.is_backend() {
                    self.source = Source::Backend;
                }
                self.permit =
                    Some(self.app.api.services.throttle.admit_socket(self.source).ok_or(protocol::CROWDED)?);
                self.caller = Some(caller);
                self.send([protocol::acknowledge()]).await
            }
            Err(error) => {
                let close = if error.code.is_outage() { protocol::TRY_LATER } else { protocol::FORBIDDEN };
                self.send(self.protocol.refusal(&Reply::refused(error))).await?;
                Err(Some(close))
            }
        }
    }

    fn cancel(&mut self, id: &str) {
        self.operations.retain_mut(|operation| {
            operation.abandoned |= *operation.id == *id;
            !operation.abandoned || operation.subscription.is_none()
        });
    }

    async fn start(&mut self, id: Box<str>, request: Request) -> Result<(), Ending> {
        let (api, caller) = (self.app.api.clone(), self.caller.clone().ok_or(protocol::UNAUTHORIZED)?);
        if self.operations.iter().any(|operation| operation.id == id && !operation.abandoned) {
            match self.protocol {
                Protocol::Current => return Err(Some(Close::id_in_use(id.trim_matches('"')))),
                Protocol::Legacy => self.cancel(&id),
            }
        }
        if api.services.auth.admit(&caller).await.is_err() {
            return self.check_token().await;
        }
        self.started += 1;
        let sink = Sink { outbox: self.outbox.clone(), operation: self.started };
        let started = match api.prepare(request, self.source).await {
            Err(refusal) => Err(Reply::refused(refusal)),
            Ok(_) if self.operations.len() >= OPERATIONS => Err(Reply::refused(error!(
                LimitExceeded,
                "A socket may have {OPERATIONS} operations open. Complete one first."
            ))),
            Ok(prepared) if prepared.kind == OperationType::Subscription => {
                api.subscribe(&caller, &prepared, sink).await.map(Some).map_err(Reply::refused)
            }
            Ok(prepared) => {
                // On a task of its own: others may share its execution, and must not wait for this client.
                let api = api.clone();
                self.app.tasks.spawn(async move {
                    let room = sink.room().await;
                    let reply = api.run(&caller, prepared).await;
                    sink.send(
                        if reply.has_data { Delivery::Last(reply) } else { Delivery::Failed(reply) },
                        room,
                    );
                });
                Ok(None)
            }
        };
        match started {
            Ok(subscription) => {
                self.operations.reserve_exact(1);
                self.operations.push(Operation {
                    id,
                    number: self.started,
                    subscription,
                    abandoned: false,
                    held: 0,
                });
                Ok(())
            }
            Err(reply) => {
                api.note_sent(&reply);
                self.send([self.protocol.error(&id, &reply)]).await
            }
        }
    }

    /// When the token has ended, so do its subscriptions and the socket.
    async fn check_token(&mut self) -> Result<(), Ending> {
        let Some(Err(error)) =
            self.caller.as_ref().map(|caller| self.app.api.services.auth.check_token(caller))
        else {
            return Ok(());
        };
        let reply = Reply::refused(error);
        let subscriptions = self.operations.extract_if(.., |operation| operation.subscription.is_some());
        let errors: Vec<_> =
            subscriptions.map(|operation| self.protocol.error(&operation.id, &reply)).collect();
        Box::pin(self.send(errors)).await?;
        Err(Some(protocol::FORBIDDEN))
    }

    async fn finish_writes(&mut self) -> Result<std::convert::Infallible, Ending> {
        self.operations.retain(|operation| operation.subscription.is_none());
        while !self.operations.is_empty() {
            self.deliver(self.outbox.clone().take().await).await?;
        }
        Err(Some(protocol::STOPPING))
    }
}
