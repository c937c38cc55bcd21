//! What the tests share: a running server, a client for it, and stores that can be damaged.

mod app;
mod client;
mod database;
mod proxy;
mod receiver;
mod redis_server;
mod subscription;
mod write;

use std::fmt::Debug;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use app::{Stores, TestApp};
pub use client::{Client, Page, root_field};
pub use proxy::Proxy;
pub use receiver::Receiver;
pub use redis_server::RedisServer;
pub use serde_json::{Value, json};
pub use subscription::Subscription;
use tokio::runtime::Runtime;
pub use write::Write;

/// A Monday.
pub const MONDAY_NOON: &str = "2026-03-02T12:00:00Z";
/// Settings for a board on which guests may write.
pub const FOR_GUESTS: &str = "players: {operators: [INCREMENT], guests: true}";
pub const NO_ROWS: [&str; 0] = [];

/// How long anything may take. It only bounds a failing test, so it allows for a very busy machine.
const PATIENCE: Duration = Duration::from_secs(90);

/// Runs proxies and clean-up, which must go on while a test's own runtime is blocked in a `drop`.
static BACKGROUND: LazyLock<Runtime> = LazyLock::new(new_runtime);

fn new_runtime() -> Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap()
}

/// Runs blocking work on a thread of its own, because Tokio forbids `block_on` inside a test.
fn off_runtime<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Observes again and again until it sees what is expected.
pub async fn eventually<T, E>(observe: impl AsyncFn() -> T, expected: E)
where
    T: PartialEq<E> + Debug,
    E: Debug,
{
    let deadline = Instant::now() + PATIENCE;
    loop {
        let seen = observe().await;
        if seen == expected {
            return;
        }
        assert!(Instant::now() < deadline, "still {seen:?}, expected {expected:?}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// Those of a property test, unless `RANKWIRE_TEST_SEEDS` names others.
pub fn seeds(default: Range<u64>) -> Range<u64> {
    std::env::var("RANKWIRE_TEST_SEEDS").map_or(default, |range| {
        let (start, end) = range.split_once("..").expect("seeds read like 100..200");
        start.parse().unwrap()..end.parse().unwrap()
    })
}

/// The values at a JSON pointer in each item of a list, as text.
pub fn column(list: &Value, pointer: &str) -> Vec<String> {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    items.iter().map(|item| text(&item.pointer(pointer).cloned().unwrap_or_default())).collect()
}

/// A string without its quotes; anything else as JSON.
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Equal, with keys in the same order. 50 is 50.0, and an expected "…" stands for anything.
pub fn same_json(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::String(anything), _) if anything == "…" => true,
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same_json(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.keys().eq(right.keys()) && left.iter().all(|(key, value)| same_json(value, &right[key]))
        }
        _ => expected == actual,
    }
}
