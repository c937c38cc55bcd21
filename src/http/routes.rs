use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper::body::Incoming;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;

use super::{App, request, socket};

const GRAPHQL: &str = "/graphql";

pub fn router(app: Arc<App>) -> Router {
    Router::new()
        .route(GRAPHQL, get(socket::upgrade))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(app)
}

/// GraphQL over HTTP, which is nearly all requests, skips the router's matching and boxing.
pub async fn dispatch(
    app: &App,
    router: &Router,
    peer: IpAddr,
    mut request: hyper::Request<Incoming>,
) -> Response {
    let upgrades = request
        .headers()
        .get(header::UPGRADE)
        .is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"));
    if request.uri().path() == GRAPHQL && !upgrades {
        return request::respond(app, peer, request).await;
    }
    let source = app.source(peer, request.headers());
    request.extensions_mut().insert(source);
    let Ok(response) = Box::pin(TowerToHyperService::new(router.clone()).call(request.map(Body::new))).await;
    response
}

async fn readiness(State(app): State<Arc<App>>) -> Response {
    match app.stop.is_cancelled().then_some("stopping").or(app.api.services.unready()) {
        Some(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("not ready: {reason}\n")).into_response(),
        None => "ready\n".into_response(),
    }
}

async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, content_type)], app.api.services.metrics.encode())
}
