//! A response as the bytes to send, written once however many clients get it.

use std::io::Write as _;
use std::sync::{Arc, OnceLock};

use async_graphql::{Response, ServerError, Value};
use bytes::Bytes;
use serde_json::json;

use super::limits;
use crate::model::error::{Code, Error};
use crate::read::Dependencies;

/// Some messages quote the client's input.
const MESSAGE_CHARS: usize = 1_000;

pub struct Answer {
    pub body: Bytes,
    /// False if the request was refused before it ran.
    pub has_data: bool,
    pub errors: Vec<serde_json::Value>,
    /// That of the first error.
    pub code: Option<Code>,
    pub dependencies: Dependencies,
    gzipped: OnceLock<Bytes>,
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
        // See `schema::scalars`.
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
    described
}

impl Answer {
    pub fn executed(response: &Response, dependencies: Dependencies) -> Arc<Self> {
        Self::new(Some(&response.data), &response.errors, dependencies)
    }

    pub fn refused(refusal: impl Into<Refusal>) -> Arc<Self> {
        Self::new(None, &refusal.into().0, Dependencies::default())
    }

    fn new(data: Option<&Value>, errors: &[ServerError], dependencies: Dependencies) -> Arc<Self> {
        let code = errors.first().map(code_of);
        let errors: Vec<_> = errors.iter().take(limits::ERRORS).map(describe).collect();
        let mut body = Vec::with_capacity(256);
        if let Some(data) = data {
            body.extend_from_slice(b"{\"data\":");
            write_value(&mut body, data);
        }
        if !errors.is_empty() {
            body.extend_from_slice(if data.is_some() { b",\"errors\":" } else { b"{\"errors\":" });
            let _ = serde_json::to_writer(&mut body, &errors);
        }
        body.push(b'}');
        Arc::new(Self {
            body: body.into(),
            has_data: data.is_some(),
            errors,
            code,
            dependencies,
            gzipped: OnceLock::new(),
        })
    }

    pub fn gzipped(&self) -> Bytes {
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
