//! Receives a webhook's messages, on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::SeqCst};

use axum::http::{HeaderMap, StatusCode};
use tokio::sync::mpsc;

use super::{BACKGROUND, PATIENCE, Value};

pub struct Receiver {
    pub url: String,
    status: Arc<AtomicU16>,
    requests: mpsc::UnboundedReceiver<Received>,
}

#[derive(Debug)]
pub struct Received {
    pub id: String,
    pub body: Value,
}

impl Receiver {
    /// Its replies repeat the request's body.
    pub fn start() -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let (status, (sender, requests)) = (Arc::new(AtomicU16::new(200)), mpsc::unbounded_channel());
        let next_status = status.clone();
        let receive = async move |headers: HeaderMap, body: String| {
            let status = StatusCode::from_u16(next_status.load(SeqCst)).unwrap();
            let id = headers["webhook-id"].to_str().unwrap().to_owned();
            let _ = sender.send(Received { id, body: body.parse().unwrap() });
            (status, body)
        };
        listener.set_nonblocking(true).unwrap();
        BACKGROUND.spawn(async move {
            let routes = axum::Router::new().route("/hook", axum::routing::post(receive));
            axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), routes).await
        });
        Self { url, status, requests }
    }

    pub fn answer_with(&self, status: u16) {
        self.status.store(status, SeqCst);
    }

    pub async fn next(&mut self) -> Received {
        tokio::time::timeout(PATIENCE, self.requests.recv()).await.expect("a message comes").unwrap()
    }
}
