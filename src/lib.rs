//! Rankwire, a live leaderboard server. `docs/architecture.md` is the tour.
//!
//! The product is the `rankwire` binary and its GraphQL API. This library lets tests and the demo start a
//! server in their own process.

pub mod cli;
mod engine;
mod graphql;
mod http;
mod index;
#[path = "../migrations/mod.rs"]
mod migrations;
mod model;
mod server;
mod settings;
mod store;
mod telemetry;

pub use engine::ManualClock;
pub use graphql::sdl;
pub use server::Server;
pub use settings::Settings;
