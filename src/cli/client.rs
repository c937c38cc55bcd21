//! The GraphQL client that the commands share.

pub mod board;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::settings::ADMIN_KEY_FILE;

const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Where the server is, and how to sign in.
#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Connection {
    /// The address of a running server
    #[arg(long, env = "RANKWIRE_URL", default_value = "http://127.0.0.1:8000")]
    url: String,

    /// The admin key, or a token [default: admin.key in the data directory]
    #[arg(long, env = "RANKWIRE_ADMIN_KEY", hide_env_values = true, value_name = "KEY")]
    admin_key: Option<String>,

    /// The server's data directory, read only for its admin.key
    #[arg(long, env = "RANKWIRE_DATA_DIR", default_value = "./rankwire-data", value_name = "DIR")]
    data_dir: PathBuf,

    /// How long to keep trying when the server stops answering
    #[arg(long, default_value = "1m", value_name = "DURATION")]
    retry_for: jiff::SignedDuration,
}

impl Connection {
    pub fn open(&self) -> anyhow::Result<Client> {
        let key = match self.admin_key.as_ref().filter(|key| !key.trim().is_empty()) {
            Some(key) => key.clone(),
            None => {
                let path = self.data_dir.join(ADMIN_KEY_FILE);
                std::fs::read_to_string(&path).map_err(|cause| {
                    anyhow!(
                        "cannot read {}: {cause}. Set RANKWIRE_ADMIN_KEY, or give the server's --data-dir",
                        path.display()
                    )
                })?
            }
        };
        Client::new(&self.url, key.trim(), self.retry_for.unsigned_abs())
    }
}

pub struct Client {
    http: reqwest::Client,
    endpoint: Url,
    retry_for: Duration,
    reply_timeout: Duration,
    /// A server that has never answered is a wrong address more often than an outage.
    has_answered: AtomicBool,
}

impl Client {
    pub fn new(url: &str, key: &str, retry_for: Duration) -> anyhow::Result<Self> {
        let base = url.trim_end_matches('/').trim_end_matches("/graphql");
        let endpoint = Url::parse(&format!("{base}/graphql"))
            .ok()
            .filter(|endpoint| matches!(endpoint.scheme(), "http" | "https"))
            .with_context(|| format!("{url:?} is not an address such as http://127.0.0.1:8000"))?;
        ensure!(!key.is_empty(), "the admin key is empty");
        let mut bearer =
            HeaderValue::try_from(format!("Bearer {key}")).context("the admin key is not valid")?;
        bearer.set_sensitive(true);

        let mut http = reqwest::Client::builder()
            .default_headers(HeaderMap::from_iter([(AUTHORIZATION, bearer)]))
            .connect_timeout(Duration::from_secs(10));
        if matches!(endpoint.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            http = http.no_proxy();
        }
        let has_answered = AtomicBool::new(false);
        Ok(Self { http: http.build()?, endpoint, retry_for, reply_timeout: REPLY_TIMEOUT, has_answered })
    }

    pub fn with_reply_timeout(self, reply_timeout: Duration) -> Self {
        Self { reply_timeout, ..self }
    }

    /// Runs an operation with one root field, and returns that field's value.
    ///
    /// The request is sent again through outages, so a write must carry an idempotency key.
    pub async fn call<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: impl Serialize,
    ) -> Result<T, Failure> {
        self.call_and_tell(query, variables).await.map(|answer| answer.value)
    }

    /// As `call`, and tells whether an earlier try may have taken effect.
    pub async fn call_and_tell<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: impl Serialize,
    ) -> Result<Answer<T>, Failure> {
        let Answer { value: fields, was_in_doubt } = self.call_fields(query, variables).await?;
        let value = fields.into_values().next().expect("a reply without fields is refused");
        Ok(Answer { value, was_in_doubt })
    }

    /// As `call_and_tell`, for an operation with several root fields of one type.
    pub async fn call_fields<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: impl Serialize,
    ) -> Result<Answer<HashMap<String, T>>, Failure> {
        let request = Request { query, variables };
        let started = Instant::now();
        let mut pause = FIRST_PAUSE;
        let mut was_in_doubt = false;
        loop {
            match self.send(&request).await {
                Err(failure) if self.may_pass(&failure) && started.elapsed() < self.retry_for => {
                    was_in_doubt |=
                        !matches!(&failure, Failure::Refused(error) if error.code() != "OUTCOME_UNKNOWN");
                    tokio::time::sleep(pause).await;
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
                outcome => return outcome.map(|value| Answer { value, was_in_doubt }),
            }
        }
    }

    fn may_pass(&self, failure: &Failure) -> bool {
        match failure {
            Failure::Refused(error) => {
                matches!(error.code(), "UNAVAILABLE" | "OUTCOME_UNKNOWN" | "RATE_LIMITED")
            }
            Failure::NoAnswer(_) => self.has_answered.load(Ordering::Relaxed),
        }
    }

    async fn send<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
    ) -> Result<HashMap<String, T>, Failure> {
        let origin = self.endpoint.origin().ascii_serialization();
        let unreachable = |error: reqwest::Error| {
            let error = anyhow::Error::from(error);
            let cause = error.root_cause();
            Failure::NoAnswer(format!(
                "no answer from {origin}: {cause}. Is the server running at this --url?"
            ))
        };
        let post = self.http.post(self.endpoint.clone()).timeout(self.reply_timeout).json(request);
        let response = post.send().await.map_err(unreachable)?;
        let status = response.status();
        let body = response.bytes().await.map_err(unreachable)?;

        let foreign =
            || Failure::NoAnswer(format!("{origin} did not answer as Rankwire does (HTTP {status})"));
        let reply: Reply = serde_json::from_slice(&body).map_err(|_| foreign())?;
        self.has_answered.store(true, Ordering::Relaxed);
        if let Some(error) = reply.errors.into_iter().next() {
            return Err(Failure::Refused(error));
        }
        let fields = reply.data.and_then(|data| serde_json::from_str::<HashMap<_, _>>(data.get()).ok());
        fields.filter(|fields| !fields.is_empty()).ok_or_else(foreign)
    }
}

pub struct Answer<T> {
    pub value: T,
    pub was_in_doubt: bool,
}

#[derive(Serialize)]
struct Request<'a, V> {
    query: &'a str,
    variables: V,
}

/// Data stays raw until the errors are read, and so that no score passes through a float.
#[derive(Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    data: Option<&'a serde_json::value::RawValue>,
    #[serde(default)]
    errors: Vec<ApiError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl PageInfo {
    /// The cursor of the next page, if there is one.
    pub fn next(self) -> Option<String> {
        self.end_cursor.filter(|_| self.has_next_page)
    }
}

#[derive(Debug, Deserialize)]
pub struct ApiError {
    pub message: String,
    #[serde(default)]
    pub extensions: Extensions,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Extensions {
    pub code: String,
    /// The change of a batch that was at fault.
    pub index: Option<usize>,
}

impl ApiError {
    pub fn code(&self) -> &str {
        &self.extensions.code
    }
}

#[derive(Debug)]
pub enum Failure {
    Refused(ApiError),
    NoAnswer(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(error) => write!(formatter, "{} ({})", error.message, error.code()),
            Self::NoAnswer(message) => formatter.write_str(message),
        }
    }
}

impl std::error::Error for Failure {}
