//! The transports: connections, GraphQL over HTTP and websockets, probes and pages.

mod head_timeout;
mod pages;
mod protocol;
mod request;
mod routes;
mod socket;

use std::convert::Infallible;
use std::net::IpAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::head_timeout::{HeadTimeout, Phase};
use crate::graphql::Api;
use crate::model::access::source::{Proxies, Source};

/// HTTP connections on top of `max_sockets`, so that a full node can still answer probes and say no.
const SPARE_CONNECTIONS: usize = 10_000;
/// For a request's line and headers.
const HEAD_BYTES: usize = 128 << 10;
const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
/// A stopping node waits this long for its connections.
const DRAIN: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub struct Limits {
    pub max_sockets: usize,
    pub request_timeout: Duration,
    pub idle_timeout: Duration,
    pub init_timeout: Duration,
    pub ping_interval: Duration,
}

pub struct App {
    api: Arc<Api>,
    limits: Limits,
    proxies: Proxies,
    sockets: Arc<Semaphore>,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl App {
    /// Whatever its token is.
    fn source(&self, peer: IpAddr, headers: &HeaderMap) -> Source {
        let lines = headers.get_all(FORWARDED_FOR).into_iter().map(|line| line.as_bytes());
        // By the item, so that bytes which a client has put before them can't spoil those that a proxy has added.
        let items = lines.flat_map(|line| line.split(|byte| *byte == b','));
        self.proxies.source(peer, items.map(|item| str::from_utf8(item).unwrap_or_default()))
    }
}

pub struct Site {
    app: Arc<App>,
    router: Router,
}

impl Site {
    pub fn new(
        api: Arc<Api>,
        limits: Limits,
        proxies: Proxies,
        pages: Router,
        stop: CancellationToken,
    ) -> Arc<Self> {
        let sockets = Arc::new(Semaphore::new(limits.max_sockets));
        let app = Arc::new(App { api, limits, proxies, sockets, stop, tasks: TaskTracker::new() });
        Arc::new(Self { router: routes::router(app.clone()).merge(pages), app })
    }

    pub fn pages(graphiql_assets: Option<PathBuf>) -> anyhow::Result<Router> {
        pages::routes(graphiql_assets)
    }

    /// Serves until told to stop, and then until the requests in hand are answered.
    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        let App { limits, stop, tasks, .. } = &*self.app;
        let room = Arc::new(Semaphore::new(limits.max_sockets + SPARE_CONNECTIONS));
        while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
            match (accepted, room.clone().try_acquire_owned()) {
                (Ok((stream, peer)), Ok(permit)) => {
                    let site = self.clone();
                    tasks.spawn(async move {
                        site.converse(stream, peer.ip()).await;
                        drop(permit);
                    });
                }
                (Ok(_), Err(_)) => {}
                (Err(cause), _) => {
                    tracing::warn!(%cause, "can't accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
        drop(listener);
        tasks.close();
        let _ = tokio::time::timeout(DRAIN, tasks.wait()).await;
    }

    async fn converse(self: Arc<Self>, stream: TcpStream, peer: IpAddr) {
        let Limits { request_timeout, idle_timeout, .. } = self.app.limits;
        let _ = stream.set_nodelay(true);
        // Ends a connection whose client has stopped reading a reply.
        #[cfg(target_os = "linux")]
        let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(2 * request_timeout));

        let phase = Arc::new(Phase::default());
        let stream = HeadTimeout::new(stream, phase.clone(), request_timeout);
        let (site, phase) = (&*self, &*phase);
        let service = hyper::service::service_fn(move |request| async move {
            phase.head_arrived();
            let response = routes::dispatch(&site.app, &site.router, peer, request).await;
            // What follows an upgrade is a websocket's frames, and no request.
            if response.status() != StatusCode::SWITCHING_PROTOCOLS {
                phase.answered();
            }
            Ok::<_, Infallible>(response)
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(idle_timeout).max_buf_size(HEAD_BYTES);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service).with_upgrades());
        if self.app.stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
