//! Rankwire, a live leaderboard server. `docs/architecture.md` is the tour.
//!
//! The product is the `rankwire` binary and its GraphQL API. This library lets tests and the demo start a
//! server in their own process.

mod auth;
mod catalog;
pub mod cli;
mod clock;
mod coalesce;
mod graphql;
mod http;
mod index;
mod jobs;
#[path = "../migrations/mod.rs"]
mod migrations;
mod model;
mod read;
mod server;
mod services;
mod settings;
mod store;
mod sync;
mod tasks;
mod telemetry;
mod webhooks;
mod write;

pub use clock::ManualClock;
pub use graphql::sdl;
pub use server::Server;
pub use settings::Settings;
