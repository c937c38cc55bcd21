//! One subscription, on a websocket of its own.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::net::SocketAddr;

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::ClientRequestBuilder;

use super::{PATIENCE, Page, Value, json, root_field};

pub struct Subscription {
    socket: WebSocketStream<TcpStream>,
    /// Those that arrived while it was being opened.
    early_messages: VecDeque<Value>,
}

impl Subscription {
    /// Returns once the server has started it, so that no write which follows can get there first.
    pub(super) async fn open(
        address: SocketAddr,
        token: Option<&str>,
        query: &str,
        variables: Value,
    ) -> Self {
        let url = format!("ws://{address}/graphql").parse().unwrap();
        let request = ClientRequestBuilder::new(url).with_sub_protocol("graphql-transport-ws");
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let (socket, _) = tokio_tungstenite::client_async(request, stream).await.unwrap();
        let mut this = Self { socket, early_messages: VecDeque::new() };
        let payload = token.map_or(json!({}), |token| json!({ "authorization": format!("Bearer {token}") }));
        this.send(json!({ "type": "connection_init", "payload": payload })).await;
        assert_eq!(this.receive().await["type"], "connection_ack");
        let payload = json!({ "query": query, "variables": variables });
        this.send(json!({ "type": "subscribe", "id": "1", "payload": payload })).await;
        // The server takes a socket's messages in turn.
        this.send(json!({ "type": "ping" })).await;
        loop {
            let message = this.receive().await;
            if message["type"] == "pong" {
                return this;
            }
            this.early_messages.push_back(message);
        }
    }

    /// The next message, in the shape of an HTTP reply.
    pub async fn reply(&mut self) -> Value {
        timeout(PATIENCE, self.next_reply()).await.expect("a message arrives")
    }

    /// The root field of the next message.
    pub async fn next(&mut self) -> Value {
        root_field(&self.reply().await).unwrap()
    }

    pub async fn next_rows(&mut self) -> Vec<String> {
        Page::read(&self.next().await).rows
    }

    /// Reads on until the result is this one.
    pub async fn until(&mut self, expected: Value) {
        self.until_seen(|field| field, expected).await;
    }

    pub async fn until_rows<R: Debug>(&mut self, expected: R)
    where
        Vec<String>: PartialEq<R>,
    {
        self.until_seen(|connection| Page::read(&connection).rows, expected).await;
    }

    /// The root field of the next message, or the code of its error.
    pub async fn next_or_ending(&mut self) -> Result<Value, String> {
        root_field(&self.reply().await).map_err(|refusal| refusal.code)
    }

    /// Reads on until an error, and gives its code.
    pub async fn ending(&mut self) -> String {
        loop {
            if let Err(code) = self.next_or_ending().await {
                return code;
            }
        }
    }

    async fn until_seen<T: PartialEq<E> + Debug, E: Debug>(
        &mut self,
        view: impl Fn(Value) -> T,
        expected: E,
    ) {
        let mut last = None;
        let read_on = async {
            while !last.as_ref().is_some_and(|seen| *seen == expected) {
                last = Some(view(root_field(&self.next_reply().await).unwrap()));
            }
        };
        let arrived = timeout(PATIENCE, read_on).await.is_ok();
        assert!(arrived, "the last message was {last:?}, expected {expected:?}");
    }

    async fn next_reply(&mut self) -> Value {
        let mut message = match self.early_messages.pop_front() {
            Some(message) => message,
            None => self.receive().await,
        };
        match message["type"].as_str() {
            Some("next") => message["payload"].take(),
            Some("error") => json!({ "errors": message["payload"] }),
            _ => panic!("unexpected message {message}"),
        }
    }

    async fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).await.unwrap();
    }

    async fn receive(&mut self) -> Value {
        loop {
            let message: Value = match self.socket.next().await.expect("the socket stays open").unwrap() {
                Message::Text(text) => serde_json::from_str(&text).unwrap(),
                Message::Close(frame) => panic!("the socket closed: {frame:?}"),
                _ => continue,
            };
            if message["type"] != "ping" {
                return message;
            }
            self.send(json!({ "type": "pong" })).await;
        }
    }
}
