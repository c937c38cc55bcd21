//! The rules of a leaderboard, as plain functions: no I/O and no clock.

pub mod access;
pub mod avatar;
pub mod board;
pub mod change;
pub mod cursor;
pub mod decay;
pub mod entry;
pub mod error;
pub mod event;
pub mod key;
pub mod limits;
pub mod name;
pub mod ranking;
pub mod replay;
pub mod row;
pub mod schedule;
pub mod score;
pub mod time;
pub mod token;
pub mod user;
pub mod window;

/// A number from the one counter that orders all writes: a version, an event id or a place among ties.
pub type Seq = i64;

/// Compact JSON text that users attach to boards, users and writes.
pub type Metadata = String;

#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
