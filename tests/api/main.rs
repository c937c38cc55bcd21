//! Black-box tests of the API: real servers, real HTTP and websockets, a database per test.
//!
//! `RANKWIRE_TEST_DATABASE_URL` (an admin URL) and `RANKWIRE_TEST_REDIS_URL` choose the back end; unset,
//! it is SQLite and the in-process index. Tests that damage Redis start a `redis-server` of their own.

mod harness;

mod attributes;
mod bad_input;
mod batches;
mod boards;
mod caching;
mod contention;
mod contests;
mod credentials;
mod docs;
mod finality;
mod guests;
mod history;
mod idempotency;
mod lanes;
mod late_writes;
mod leagues;
mod ledger;
mod live;
mod long_past;
mod merges;
mod model;
mod moderation;
mod names;
mod nodes;
mod order;
mod pages;
mod periods;
mod places;
mod previews;
mod refs;
mod rolling;
mod rules;
mod schema;
mod scores;
mod seasons;
mod segments;
mod stages;
mod transfers;
mod traps;
mod trending;
mod untouched;
mod upgrade;
mod upkeep;
mod users;
mod voiding;
mod warm_up;
mod webhooks;
