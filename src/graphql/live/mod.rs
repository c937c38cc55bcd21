//! Subscriptions: live queries, feeds of events, and what keeps them from crowding out requests.

mod feed;
mod outbox;
mod pace;
mod query;

pub use self::outbox::{Delivery, Outbox, Outgoing, Sink};
pub use self::pace::Pace;
pub use self::query::{LiveQueries, LiveQuery};
