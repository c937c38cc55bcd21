//! The rules of a leaderboard, as plain functions: no I/O and no clock.

pub mod access;
pub mod board;
pub mod digest;
pub mod error;
pub mod job;
pub mod league;
pub mod limits;
pub mod ranking;
pub mod scoring;
pub mod time;
pub mod user;
pub mod webhook;

/// A number from the counter that orders the writes of a lane: a version, an event id or a place among ties.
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
