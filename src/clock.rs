//! The time, as the database tells it, so that nodes agree on when a period ends.
//!
//! Clocks are sometimes wrong for a moment. A node therefore counts the time by itself, and follows the
//! database's clock only through small steps. A larger jump is believed once it has lasted a minute, and
//! nothing is deleted on its account until it has lasted longer still (see [`Clock::lasted`]).

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

// Unlike the standard one, this clock goes on while the machine sleeps.
pub use boot_time::Instant;
use parking_lot::Mutex;

use crate::model::time::{MINUTE, Micros, SECOND, Time, timestamp};

/// An answer that took longer says little about when the database looked at its clock.
const PROMPT: Micros = SECOND / 20;
/// A larger step of the database's clock is a jump.
const SMALL_STEP: Micros = 2 * SECOND;
const BELIEVE_AFTER: Micros = MINUTE;
/// When the clock goes back by this much or less, the time stands still until it has caught up.
const STAND_STILL_FOR: Micros = MINUTE;
/// How long after a jump ahead `keepEvents`, `keepPeriods` and old idempotency keys wait.
pub const DELETE_AFTER: Micros = 10 * MINUTE;
/// While any node runs, upkeep leaves a mark every minute. After a longer gap, a starting node can't tell
/// downtime from a jump.
const LONGEST_SILENCE: Micros = 5 * MINUTE;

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

/// A way of telling the time, and the node's uptime at which it first appeared.
#[derive(Clone, Copy)]
struct Setting {
    /// Added to the uptime, it gives the time.
    offset: Micros,
    since: Micros,
}

/// Decides which time to believe. It reads no clock itself: it is told the node's uptime.
struct Judge {
    /// Added to the uptime, it gives the time that is believed.
    offset: Micros,
    /// How far `offset` may be ahead: the time that the last prompt answer took.
    uncertainty: Micros,
    /// What the database has said since it jumped, while that is not believed.
    doubted: Option<Setting>,
    /// The offset before the last jump ahead that was believed, and when that jump came.
    before_jump: Option<Setting>,
}

impl Judge {
    /// A starting node has not seen the clock run. Its witnesses are the last write and its own machine.
    fn new(database_time: Time, last_write: Time, machine_time: Time) -> Self {
        let witnessed = machine_time.max(last_write);
        let offset = if database_time - witnessed > BELIEVE_AFTER { witnessed } else { database_time };
        let after_silence = last_write > 0 && offset - last_write > LONGEST_SILENCE;
        let before_jump = after_silence.then_some(Setting { offset: last_write, since: 0 });
        Self { offset, uncertainty: 0, doubted: None, before_jump }
    }

    /// The database read its clock at some uptime from `asked` to `answered`.
    fn observe(&mut self, database_time: Time, asked: Micros, answered: Micros) {
        let (least, most) = (database_time - answered, database_time - asked);
        let agrees = |offset| (least - SMALL_STEP..=most + SMALL_STEP).contains(&offset);
        if agrees(self.offset) {
            if answered - asked < PROMPT {
                self.offset = most;
                self.uncertainty = answered - asked;
            } else {
                self.offset = self.offset.max(least);
            }
            if self.doubted.take().is_some() {
                tracing::info!("the database's clock is right again");
            }
            return;
        }

        let recent_jump = self.before_jump.filter(|before| answered - before.since < DELETE_AFTER);
        let comes_back =
            recent_jump.is_some_and(|before| (before.offset - SMALL_STEP..self.offset).contains(&most));
        let jump = self.doubted.filter(|jump| agrees(jump.offset)).unwrap_or_else(|| {
            let (database, expected) = (timestamp(database_time), timestamp(self.offset + answered));
            tracing::warn!(%database, %expected, "the database's clock has jumped");
            Setting { offset: most, since: answered }
        });
        self.doubted = Some(jump);
        if comes_back || answered - jump.since >= BELIEVE_AFTER {
            tracing::warn!(time = %timestamp(database_time), "following the jump of the database's clock");
            if most > self.offset {
                let offset = recent_jump.map_or(self.offset, |earlier| earlier.offset);
                self.before_jump = Some(Setting { offset, since: jump.since });
            }
            self.offset = most;
            self.doubted = None;
        }
    }

    fn offset_that_lasted(&self, span: Micros, uptime: Micros) -> Option<Micros> {
        self.before_jump.filter(|before| uptime - before.since < span).map(|before| before.offset)
    }
}

pub struct Clock {
    manual: Option<ManualClock>,
    started: Instant,
    judge: Mutex<Judge>,
    /// The judge's, for reading without the lock.
    offset: AtomicI64,
    /// The latest time that this node has used or seen committed.
    reached: AtomicI64,
}

/// Keeps the time from going back, unless `reached` is so far ahead that it came from a wrong clock.
fn not_before(reached: Time, now: Time) -> Time {
    if reached - now <= STAND_STILL_FOR { now.max(reached) } else { now }
}

impl Clock {
    /// Takes the database's time as it has just been read, and that of its last write.
    pub fn new(manual: Option<ManualClock>, database_time: Time, last_write: Time) -> Self {
        let judge = Judge::new(database_time, last_write, jiff::Timestamp::now().as_microsecond());
        let offset = AtomicI64::new(judge.offset);
        Self { manual, started: Instant::now(), judge: Mutex::new(judge), offset, reached: AtomicI64::new(0) }
    }

    fn uptime_at(&self, instant: Instant) -> Micros {
        instant.duration_since(self.started).as_micros() as Micros
    }

    /// The time even where a manual clock stands in for it.
    pub fn believed(&self) -> Time {
        self.offset.load(Relaxed) + self.uptime_at(Instant::now())
    }

    fn unless_manual(&self, time: Time) -> Time {
        self.manual.as_ref().map_or(time, |manual| manual.0.load(Relaxed))
    }

    pub fn now(&self) -> Time {
        not_before(self.reached.load(Relaxed), self.unless_manual(self.believed()))
    }

    /// The time, leaving out a jump ahead that is younger than `span`. For what can't be undone.
    pub fn lasted(&self, span: Micros) -> Time {
        let uptime = self.uptime_at(Instant::now());
        let offset = self.judge.lock().offset_that_lasted(span, uptime).filter(|_| self.manual.is_none());
        offset.map_or(Time::MAX, |offset| offset + uptime).min(self.now())
    }

    /// The time of a commit, given those of the commits that it follows. Readers err ahead and writers
    /// behind, so that no node still reads the old period once another has written to the new one.
    pub fn for_commit(&self, last_writes: impl Iterator<Item = Time>) -> Time {
        let uncertainty = self.judge.lock().uncertainty;
        let now = self.unless_manual(self.believed() - uncertainty);
        last_writes.map(|last_write| not_before(last_write, now)).fold(now, Time::max)
    }

    /// Says whether the time has jumped, so that live queries may be showing another period.
    pub fn observe(&self, database_time: Time, asked: Instant) -> bool {
        self.reach(self.now());
        let mut judge = self.judge.lock();
        judge.observe(database_time, self.uptime_at(asked), self.uptime_at(Instant::now()));
        (self.offset.swap(judge.offset, Relaxed) - judge.offset).abs() > SMALL_STEP
    }

    /// Makes sure that the time is no earlier than one that was committed.
    pub fn reach(&self, committed: Time) {
        let now = self.unless_manual(self.believed());
        let later = |reached| Some(not_before(reached, now).max(not_before(committed, now)));
        let _ = self.reached.try_update(Relaxed, Relaxed, later);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::DAY;

    const START: Time = 20_000 * DAY;

    /// Shows the judge a clock that is this far ahead, once a second over a span of uptime in seconds.
    fn show(judge: &mut Judge, ahead: Micros, seconds: std::ops::Range<i64>) {
        for uptime in seconds.map(|second| second * SECOND) {
            judge.observe(START + ahead + uptime, uptime, uptime);
        }
    }

    #[test]
    fn a_brief_jump_either_way_changes_nothing() {
        for ahead in [365 * DAY, DAY, 5 * SECOND, -DAY] {
            let mut judge = Judge::new(START, START, START);
            for first in [0, 60, 120] {
                show(&mut judge, ahead, first..first + 59);
                assert_eq!(judge.offset, START);
                show(&mut judge, 0, first + 59..first + 60);
            }
        }
    }

    #[test]
    fn a_jump_that_lasts_is_believed_after_a_minute_and_deletes_after_ten() {
        let mut judge = Judge::new(START, START, START);
        show(&mut judge, DAY, 0..61);
        assert_eq!(judge.offset, START + DAY);
        assert_eq!(judge.offset_that_lasted(DELETE_AFTER, 9 * MINUTE), Some(START));
        assert_eq!(judge.offset_that_lasted(DELETE_AFTER, 10 * MINUTE), None);
    }

    #[test]
    fn the_time_comes_back_even_after_a_jump_was_believed() {
        let mut judge = Judge::new(START, START, START);
        show(&mut judge, DAY, 0..100);
        show(&mut judge, 0, 100..101);
        assert_eq!(judge.offset, START);

        show(&mut judge, DAY, 101..3_600);
        show(&mut judge, 0, 3_600..3_661);
        assert_eq!(judge.offset, START);
    }

    #[test]
    fn a_node_that_starts_during_a_jump_deletes_nothing_for_it() {
        assert_eq!(Judge::new(START + DAY, START - MINUTE, START).offset, START);

        // The node is on the database's machine, so its own clock is as wrong.
        let mut judge = Judge::new(START + DAY, START - MINUTE, START + DAY);
        assert_eq!(judge.offset_that_lasted(DELETE_AFTER, 0), Some(START - MINUTE));
        show(&mut judge, 0, 3..4);
        assert_eq!(judge.offset, START);
    }
}
