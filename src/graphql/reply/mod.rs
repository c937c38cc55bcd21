//! A response as the bytes to send, written once however many clients get it.

mod budget;

use std::io::Write as _;
use std::sync::{Arc, OnceLock};

use async_graphql::{Response, ServerError, Value};
use bytes::Bytes;
use serde_json::json;

pub use self::budget::{Meter, ReplyBudget, Reservation};
use crate::graphql::limits;
use crate::model::error::{Code, Error};
use crate::read::Dependencies;

/// Messages are cut to this length, since some quote the client's input.
const MESSAGE_CHARS: usize = 1_000;

pub struct Reply {
    pub body: Bytes,
    /// False if the request was refused before it ran.
    pub has_data: bool,
    pub errors: Vec<serde_json::Value>,
    /// The code of the first error.
    pub code: Option<Code>,
    pub dependencies: Dependencies,
    /// What its operation asked for, which each caller who gets it from the cache is charged.
    pub rows: usize,
    /// A large reply's part of the memory budget.
    pub reservation: Option<Reservation>,
    gzipped: OnceLock<Bytes>,
}

/// Keeps a large reply's reservation until the connection has written these bytes and dropped them.
struct Reserved {
    bytes: Bytes,
    _reservation: Reservation,
}

impl AsRef<[u8]> for Reserved {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Why a request does not run.
pub struct Refusal(pub Vec<ServerError>);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let message = error.message.clone();
        Self(vec![ServerError { source: Some(Arc::new(error)), ..ServerError::new(message, None) }])
    }
}

pub fn write_string(out: &mut Vec<u8>, text: &str) {
    let _ = serde_json::to_writer(out, text);
}

fn write_value(out: &mut Vec<u8>, value: &Value) {
    let separate = |out: &mut Vec<u8>, position| out.extend((position > 0).then_some(b','));
    match value {
        // JSON text that a resolver has written already.
        Value::Binary(json) => out.extend_from_slice(json),
        Value::List(items) => {
            out.push(b'[');
            for (position, item) in items.iter().enumerate() {
                separate(out, position);
                write_value(out, item);
            }
            out.push(b']');
        }
        Value::Object(fields) => {
            out.push(b'{');
            for (position, (key, field)) in fields.iter().enumerate() {
                separate(out, position);
                write_string(out, key);
                out.push(b':');
                write_value(out, field);
            }
            out.push(b'}');
        }
        leaf => _ = serde_json::to_writer(out, leaf),
    }
}

/// The library's own errors are all about the request.
fn code_of(error: &ServerError) -> Code {
    error.source::<Error>().map_or(Code::BadUserInput, |error| error.code)
}

fn describe(error: &ServerError) -> serde_json::Value {
    let mut described = json!({ "message": format!("{:.MESSAGE_CHARS$}", error.message) });
    if !error.locations.is_empty() {
        described["locations"] = json!(error.locations);
    }
    if !error.path.is_empty() {
        described["path"] = json!(error.path);
    }
    described["extensions"] = json!({ "code": code_of(error).as_str() });
    if let Some(index) = error.source::<Error>().and_then(|error| error.index) {
        described["extensions"]["index"] = index.into();
    }
    if let Some(seconds) = error.source::<Error>().and_then(|error| error.retry_after) {
        described["extensions"]["retryAfter"] = seconds.into();
    }
    described
}

impl Reply {
    /// `data_bytes` is about how long the data will be, so that a large body need not be moved as it grows.
    pub fn executed(response: &Response, data_bytes: usize) -> Self {
        Self::new(Some(&response.data), &response.errors, data_bytes)
    }

    pub fn refused(refusal: impl Into<Refusal>) -> Arc<Self> {
        Arc::new(Self::not_executed(refusal))
    }

    pub fn not_executed(refusal: impl Into<Refusal>) -> Self {
        Self::new(None, &refusal.into().0, 0)
    }

    /// For a request that a rate has kept from running: the seconds until it may.
    pub fn retry_after(&self) -> Option<u64> {
        self.errors.first().filter(|_| !self.has_data)?["extensions"]["retryAfter"].as_u64()
    }

    fn new(data: Option<&Value>, errors: &[ServerError], data_bytes: usize) -> Self {
        let code = errors.first().map(code_of);
        let errors: Vec<_> = errors.iter().take(limits::ERRORS).map(describe).collect();
        let mut body = Vec::with_capacity(if errors.is_empty() { data_bytes + 256 } else { 256 });
        if let Some(data) = data {
            body.extend_from_slice(b"{\"data\":");
            write_value(&mut body, data);
        }
        if !errors.is_empty() {
            body.extend_from_slice(if data.is_some() { b",\"errors\":" } else { b"{\"errors\":" });
            let _ = serde_json::to_writer(&mut body, &errors);
        }
        body.push(b'}');
        Self {
            body: body.into(),
            has_data: data.is_some(),
            errors,
            code,
            dependencies: Dependencies::default(),
            rows: 0,
            reservation: None,
            gzipped: OnceLock::new(),
        }
    }

    pub fn http_body(&self, gzip: bool) -> Bytes {
        let bytes = if gzip { self.gzipped() } else { self.body.clone() };
        match &self.reservation {
            Some(reservation) => Bytes::from_owner(Reserved { bytes, _reservation: reservation.clone() }),
            None => bytes,
        }
    }

    fn gzipped(&self) -> Bytes {
        let compress = || {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder
                .write_all(&self.body)
                .and_then(|()| encoder.finish())
                .expect("writing to memory succeeds")
                .into()
        };
        self.gzipped.get_or_init(compress).clone()
    }
}
