//! The time, as the database tells it, so that nodes agree on when a period ends. It never goes back.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::model::time::{Micros, Time};

/// An answer that took longer says little about when the database looked at its clock.
const PROMPT: Duration = Duration::from_millis(50);

/// A clock that stands still until it is set, for tests of periods and windows.
#[derive(Clone, Debug)]
pub struct ManualClock(Arc<AtomicI64>);

impl ManualClock {
    pub fn at(time: jiff::Timestamp) -> Self {
        Self(Arc::new(AtomicI64::new(time.as_microsecond())))
    }

    pub fn set(&self, time: jiff::Timestamp) {
        self.0.store(time.as_microsecond(), Relaxed);
    }
}

pub struct Clock {
    manual: Option<ManualClock>,
    origin: Instant,
    /// The database's time at `origin`.
    offset: AtomicI64,
    not_before: AtomicI64,
}

impl Clock {
    pub fn new(manual: Option<ManualClock>) -> Self {
        Self { manual, origin: Instant::now(), offset: AtomicI64::new(0), not_before: AtomicI64::new(0) }
    }

    fn since_origin(&self, instant: Instant) -> Micros {
        instant.duration_since(self.origin).as_micros() as Micros
    }

    pub fn now(&self) -> Time {
        self.overrule(self.offset.load(Relaxed) + self.since_origin(Instant::now()))
            .max(self.not_before.load(Relaxed))
    }

    /// The database's time, unless a manual clock stands in for it.
    pub fn overrule(&self, database_time: Time) -> Time {
        self.manual.as_ref().map_or(database_time, |manual| manual.0.load(Relaxed))
    }

    /// Errs ahead, so that no node still reads the old period once another has written to the new one.
    pub fn observe(&self, database_time: Time, asked: Instant) {
        self.reach(self.now());
        if asked.elapsed() < PROMPT {
            self.offset.store(database_time - self.since_origin(asked), Relaxed);
        } else {
            self.offset.fetch_max(database_time - self.since_origin(Instant::now()), Relaxed);
        }
    }

    pub fn reach(&self, time: Time) {
        self.not_before.fetch_max(time, Relaxed);
    }
}
