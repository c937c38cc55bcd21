//! The messages of `graphql-transport-ws`, and of the older `graphql-ws`.

use axum::extract::ws::Message;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::graphql::{Reply, Request};
use crate::model::limits::ID_BYTES;

/// Why the server closes a socket. Clients reconnect after those below 4400, and after 4403.
pub struct Close(pub u16, pub std::borrow::Cow<'static, str>);

pub const STOPPING: Close = Close::new(1001, "The server is stopping");
pub const SILENT: Close = Close::new(1001, "No answer to pings");
pub const TOO_LARGE: Close = Close::new(1009, "The message is too large");
pub const TRY_LATER: Close = Close::new(1013, "Try again later");
pub const CROWDED: Close =
    Close::new(1013, "Too many sockets from this address. Try again once one has closed");
pub const DONE: Close = Close::new(1000, "");
pub const UNAUTHORIZED: Close = Close::new(4401, "Unauthorized");
pub const FORBIDDEN: Close = Close::new(4403, "Forbidden");
pub const NO_PROTOCOL: Close = Close::new(4406, "Subprotocol not acceptable");
pub const NO_INIT: Close = Close::new(4408, "Connection initialisation timeout");
pub const SECOND_INIT: Close = Close::new(4429, "Too many initialisation requests");

impl Close {
    const fn new(code: u16, reason: &'static str) -> Self {
        Self(code, std::borrow::Cow::Borrowed(reason))
    }

    /// A close frame has room for 123 bytes of reason.
    fn explained(code: u16, mut reason: String) -> Self {
        reason.truncate(reason.floor_char_boundary(123));
        Self(code, reason.into())
    }

    pub fn bad_message(cause: impl std::fmt::Display) -> Self {
        Self::explained(4400, format!("Invalid message: {cause}"))
    }

    pub fn id_in_use(id: &str) -> Self {
        Self::explained(4409, format!("Subscriber for {id} already exists"))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Current,
    Legacy,
}

/// An id stays the JSON text that it came as, ready to be sent back.
pub enum Incoming {
    Init { authorization: Option<String> },
    Subscribe { id: Box<str>, request: Request },
    Complete { id: Box<str> },
    Ping(Option<Box<RawValue>>),
    Pong,
    Terminate,
}

#[derive(Deserialize)]
struct Envelope {
    r#type: String,
    id: Option<Value>,
    payload: Option<Box<RawValue>>,
}

/// Clients put it at the top, or under `headers`, in any letter case.
fn authorization(payload: &serde_json::Map<String, Value>) -> Result<Option<String>, Close> {
    let headers = payload.get("headers").and_then(Value::as_object).into_iter().flatten();
    match payload.iter().chain(headers).find(|(name, _)| name.eq_ignore_ascii_case("authorization")) {
        None | Some((_, Value::Null)) => Ok(None),
        Some((_, Value::String(value))) => Ok(Some(value.clone())),
        Some(_) => Err(Close::bad_message("authorization must be a string")),
    }
}

impl Protocol {
    pub const NAMES: [&str; 2] = ["graphql-transport-ws", "graphql-ws"];

    pub fn parse(self, message: &[u8]) -> Result<Incoming, Close> {
        if !message.trim_ascii_start().starts_with(b"{") {
            return Err(Close::bad_message("it is not a JSON object"));
        }
        let Envelope { r#type, id, payload } = serde_json::from_slice(message).map_err(Close::bad_message)?;
        let id = || match &id {
            Some(id @ Value::String(text)) if (1..=ID_BYTES).contains(&text.len()) => {
                Ok(id.to_string().into())
            }
            Some(id @ Value::Number(_)) if self == Self::Legacy => Ok(id.to_string().into()),
            _ => Err(Close::bad_message(format_args!("its id must be a string of 1 to {ID_BYTES} bytes"))),
        };
        let payload_text = payload.as_deref().map_or("{}", RawValue::get);
        Ok(match (self, r#type.as_str()) {
            (_, "connection_init") => Incoming::Init {
                authorization: authorization(
                    &serde_json::from_str(payload_text).map_err(Close::bad_message)?,
                )?,
            },
            (Self::Current, "subscribe") | (Self::Legacy, "start") => Incoming::Subscribe {
                id: id()?,
                request: Request::from_json(payload_text.as_bytes()).map_err(Close::bad_message)?,
            },
            (Self::Current, "complete") | (Self::Legacy, "stop") => Incoming::Complete { id: id()? },
            (Self::Current, "ping") => Incoming::Ping(payload),
            (Self::Current, "pong") => Incoming::Pong,
            (Self::Legacy, "connection_terminate") => Incoming::Terminate,
            (_, other) => return Err(Close::bad_message(format_args!("unknown type {other:.32}"))),
        })
    }

    pub fn next(self, id: &str, reply: &Reply) -> Message {
        let kind = if self == Self::Current { "next" } else { "data" };
        with_payload(kind, id, &reply.body)
    }

    pub fn error(self, id: &str, reply: &Reply) -> Message {
        let errors = if self == Self::Current { json!(reply.errors) } else { json!(reply.errors.first()) };
        with_payload("error", id, errors.to_string().as_bytes())
    }

    /// The older protocol says why in a message, before the socket closes.
    pub fn refusal(self, reply: &Reply) -> Option<Message> {
        (self == Self::Legacy).then(|| {
            Message::text(json!({ "type": "connection_error", "payload": reply.errors.first() }).to_string())
        })
    }
}

fn with_payload(kind: &str, id: &str, payload: &[u8]) -> Message {
    let parts =
        [b"{\"id\":", id.as_bytes(), b",\"type\":\"", kind.as_bytes(), b"\",\"payload\":", payload, b"}"];
    Message::Text(parts.concat().try_into().expect("JSON is UTF-8"))
}

pub fn acknowledge() -> Message {
    Message::text(r#"{"type":"connection_ack"}"#)
}

pub fn complete(id: &str) -> Message {
    Message::text(format!(r#"{{"id":{id},"type":"complete"}}"#))
}

pub fn pong(payload: Option<&RawValue>) -> Message {
    Message::text(payload.map_or_else(
        || r#"{"type":"pong"}"#.into(),
        |payload| format!(r#"{{"type":"pong","payload":{payload}}}"#),
    ))
}
