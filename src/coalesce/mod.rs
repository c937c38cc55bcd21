//! Two ways for callers to share work. In both, a caller gets the result of work that began after they asked,
//! so sharing never makes an answer stale.

mod batch_loader;
mod single_flight;

pub use self::batch_loader::{BatchLoader, Loaded};
pub use self::single_flight::SingleFlight;
