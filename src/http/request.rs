//! GraphQL over HTTP, as its specification has it.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use bytes::Bytes;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body as _, Incoming};

use super::App;
use crate::graphql::{OperationType, Reply, Request};
use crate::model::access::source::Source;
use crate::model::error::{Code, Error, error};

/// Room for a batch of 1,000 with all its metadata.
const BACKEND_BODY_BYTES: usize = 10 << 20;
/// For everyone else, and for a socket's messages. Room for 1,000 of the longest ids.
pub const BODY_BYTES: usize = 512 << 10;
const DISCARD_FOR: std::time::Duration = std::time::Duration::from_secs(1);
const COMPRESS_FROM: usize = 2 << 10;
const GRAPHQL_RESPONSE: &str = "application/graphql-response+json";
const METHODS: HeaderValue = HeaderValue::from_static("GET, POST, OPTIONS");
/// Tokens are sent by hand and never as cookies, so any page may call.
const ANY_ORIGIN: HeaderValue = HeaderValue::from_static("*");

/// A request that never reached GraphQL.
struct Rejection(StatusCode, Error);

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// Whether a header such as `Accept` lists this, and not with `q=0`.
fn lists(header: &str, wanted: &str) -> bool {
    header.split(',').any(|item| {
        let mut parts = item.split(';').map(str::trim);
        parts.next().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
            && !parts
                .any(|parameter| parameter.strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0)))
    })
}

pub async fn respond(app: &App, peer: IpAddr, request: hyper::Request<Incoming>) -> Response {
    let (head, mut body) = request.into_parts();
    let accept = text(&head.headers, header::ACCEPT);
    match head.method {
        Method::OPTIONS => return preflight(&head.headers),
        Method::GET if head.uri.query().is_none() && lists(accept, "text/html") => {
            return Redirect::to("graphiql").into_response();
        }
        _ => {}
    }
    let modern = lists(accept, GRAPHQL_RESPONSE);
    let (status, reply) = match run(app, peer, &head, &mut body).await {
        Ok(reply) if reply.retry_after().is_some() => (StatusCode::TOO_MANY_REQUESTS, reply),
        // Clients of persisted queries look for their cue only in a success.
        Ok(reply) if reply.has_data || !modern || reply.code == Some(Code::PersistedQueryNotFound) => {
            (StatusCode::OK, reply)
        }
        Ok(reply) => (StatusCode::BAD_REQUEST, reply),
        Err(Rejection(status, error)) => {
            if status != StatusCode::REQUEST_TIMEOUT && !head.headers.contains_key(header::EXPECT) {
                Box::pin(discard(body)).await;
            }
            (status, Reply::refused(error))
        }
    };
    app.api.note_sent(&reply);

    let gzip =
        reply.body.len() >= COMPRESS_FROM && lists(text(&head.headers, header::ACCEPT_ENCODING), "gzip");
    let mut response = Response::new(Body::from(reply.http_body(gzip)));
    *response.status_mut() = status;
    // The request's map has its room already.
    *response.headers_mut() = head.headers;
    let headers = response.headers_mut();
    headers.clear();
    let mut set = |name, value| _ = headers.insert(name, HeaderValue::from_static(value));
    set(
        header::CONTENT_TYPE,
        if modern {
            "application/graphql-response+json; charset=utf-8"
        } else {
            "application/json; charset=utf-8"
        },
    );
    if gzip {
        set(header::CONTENT_ENCODING, "gzip");
    }
    if head.method == Method::GET {
        set(header::CACHE_CONTROL, "no-store");
    }
    match status {
        StatusCode::UNAUTHORIZED => set(header::WWW_AUTHENTICATE, "Bearer"),
        StatusCode::METHOD_NOT_ALLOWED => {
            set(header::ALLOW, if head.method == Method::GET { "POST" } else { "GET, POST, OPTIONS" })
        }
        _ => {}
    }
    headers.extend(reply.retry_after().map(|seconds| (header::RETRY_AFTER, HeaderValue::from(seconds))));
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, ANY_ORIGIN);
    response
}

fn preflight(asked: &HeaderMap) -> Response {
    let wanted = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, ANY_ORIGIN),
        (header::ACCESS_CONTROL_ALLOW_METHODS, METHODS),
        (
            header::ACCESS_CONTROL_ALLOW_HEADERS,
            wanted.unwrap_or(HeaderValue::from_static("authorization, content-type")),
        ),
        (header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("86400")),
        (header::VARY, HeaderValue::from_static("access-control-request-headers")),
    ];
    (StatusCode::NO_CONTENT, headers).into_response()
}

async fn run(
    app: &App,
    peer: IpAddr,
    head: &axum::http::request::Parts,
    body: &mut Incoming,
) -> Result<Arc<Reply>, Rejection> {
    let authorization =
        head.headers.get(header::AUTHORIZATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let caller = app.api.services.auth.authenticate(authorization.as_deref()).await.map_err(|error| {
        Rejection(
            if error.code.is_outage() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::UNAUTHORIZED },
            error,
        )
    })?;
    let backend = caller.rights.is_backend();
    let source = if backend { Source::Backend } else { app.source(peer, &head.headers) };
    let request = match head.method {
        Method::GET => Request::from_url_query(head.uri.query().unwrap_or_default()),
        Method::POST => {
            if !lists(text(&head.headers, header::CONTENT_TYPE), "application/json") {
                let error = error!(BadUserInput, "Send the request with `Content-Type: application/json`.");
                return Err(Rejection(StatusCode::UNSUPPORTED_MEDIA_TYPE, error));
            }
            Request::from_json(
                &read_body(app, body, if backend { BACKEND_BODY_BYTES } else { BODY_BYTES }).await?,
            )
        }
        _ => {
            return Err(Rejection(
                StatusCode::METHOD_NOT_ALLOWED,
                error!(BadUserInput, "Use POST, or GET for a query."),
            ));
        }
    };
    let request = request.map_err(|error| Rejection(StatusCode::BAD_REQUEST, error))?;
    let prepared = match app.api.prepare(request, source).await {
        Ok(prepared) => prepared,
        Err(refusal) => return Ok(Reply::refused(refusal)),
    };
    if head.method == Method::GET && prepared.kind == OperationType::Mutation {
        return Err(Rejection(
            StatusCode::METHOD_NOT_ALLOWED,
            error!(BadUserInput, "A mutation must be sent with POST."),
        ));
    }
    Ok(app.api.run(&caller, prepared).await)
}

/// A client that is still sending would see the connection reset, and never the refusal.
async fn discard(body: Incoming) {
    let mut body = Limited::new(body, 4 * BACKEND_BODY_BYTES);
    let _ = tokio::time::timeout(DISCARD_FOR, async { while let Some(Ok(_)) = body.frame().await {} }).await;
}

async fn read_body(app: &App, body: &mut Incoming, limit: usize) -> Result<Bytes, Rejection> {
    let too_large = || {
        Rejection(StatusCode::PAYLOAD_TOO_LARGE, error!(LimitExceeded, "The request is over {limit} bytes."))
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let patience = app.limits.request_timeout;
    match tokio::time::timeout(patience, Limited::new(body, limit).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(_)) => {
            Err(Rejection(StatusCode::BAD_REQUEST, error!(BadUserInput, "The request's body was cut short.")))
        }
        Err(_) => Err(Rejection(
            StatusCode::REQUEST_TIMEOUT,
            error!(LimitExceeded, "The request took over {patience:?} to arrive."),
        )),
    }
}
