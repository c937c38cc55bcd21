//! Metrics, and logging that an outage can't flood. No label names a board or a user.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use strum::IntoEnumIterator;

use crate::model::error::Code;

/// Logs a store's failure, at most once a second.
pub fn log_outage(store: &'static str, cause: impl std::fmt::Display) {
    static LAST_LOGGED: AtomicU64 = AtomicU64::new(0);
    let second = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
    if LAST_LOGGED.swap(second, Ordering::Relaxed) != second {
        tracing::warn!(store, %cause, "a store failed");
    }
}

type ErrorCounters = Family<[(&'static str, &'static str); 1], Counter>;

/// Every code starts at 0, since Prometheus's `increase()` misses the event that creates a series.
fn error_counters() -> ErrorCounters {
    let counters = ErrorCounters::default();
    for code in Code::iter() {
        counters.get_or_create(&[("code", code.as_str())]).inc_by(0);
    }
    counters
}

pub struct Metrics {
    registry: Registry,
    pub requests: Counter,
    pub request_seconds: Histogram,
    pub errors: ErrorCounters,
    pub cache_hits: Counter,
    pub batch_size: Histogram,
    pub commit_seconds: Histogram,
    pub index_lag_seconds: Histogram,
    pub catch_ups: Counter,
    pub loads: Counter,
    pub job_failures: Counter,
    pub webhook_attempts: Counter,
    pub webhook_failures: Counter,
    pub sockets: Gauge,
    pub live_queries: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("rankwire");
        let seconds = || Histogram::new(exponential_buckets(0.000_25, 2.0, 16));
        macro_rules! metrics {
            ($($name:ident = $metric:expr, $help:literal;)+) => {{
                $(let $name = $metric; registry.register(stringify!($name), $help, $name.clone());)+
                Self { registry, $($name),+ }
            }};
        }
        metrics! {
            requests = Counter::default(), "Queries and mutations answered";
            request_seconds = seconds(), "Time to answer a query or mutation";
            errors = error_counters(), "Errors sent to clients, by code";
            cache_hits = Counter::default(), "Queries answered from the result cache";
            batch_size = Histogram::new(exponential_buckets(1.0, 2.0, 12)), "Changes in a transaction";
            commit_seconds = seconds(), "Time from the start of a batch of writes to its commit";
            index_lag_seconds = seconds(), "Time from a commit until the index has it";
            catch_ups = Counter::default(), "Times that a board was brought up to date from SQL";
            loads = Counter::default(), "Rankings loaded whole from SQL";
            job_failures = Counter::default(), "Runs of background jobs that failed, outages aside";
            webhook_attempts = Counter::default(), "Attempts to deliver a webhook's message";
            webhook_failures = Counter::default(), "Those of them that got no 2xx reply";
            sockets = Gauge::default(), "Open websockets";
            live_queries = Gauge::default(), "Different live queries being kept current";
        }
    }
}

impl Metrics {
    /// In the OpenMetrics text format.
    pub fn encode(&self) -> String {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
