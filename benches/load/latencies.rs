use std::time::Duration;

use serde::Serialize;

/// In milliseconds.
#[derive(Serialize)]
pub struct Latencies {
    count: usize,
    p50: f64,
    p99: f64,
    max: f64,
}

impl Latencies {
    pub fn of(mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        let percentile = |percent: usize| {
            let place = (times.len() * percent).div_ceil(100).saturating_sub(1);
            times.get(place).map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
        };
        Self { count: times.len(), p50: percentile(50), p99: percentile(99), max: percentile(100) }
    }
}
