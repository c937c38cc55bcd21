//! Keeps the index in step with SQL.

mod catch_up;
mod follow;
mod load;
mod namespace;
mod publish;
mod warm_up;

pub use self::catch_up::{CatchUp, PUBLISHED_WITHIN, board_changed};
pub use self::follow::Follower;
pub use self::load::{LOAD_PATIENCE, Loader, RankingState, still_loading};
pub use self::namespace::follow_namespace;
pub use self::publish::{Publication, Published, Publisher};
pub use self::warm_up::WarmUp;
