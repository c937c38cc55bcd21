//! The ways in which an index beside a database goes wrong, each with the test that keeps it out.

mod arithmetic;
mod load;
mod lost_replies;
mod stale_stores;
