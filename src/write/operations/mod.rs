//! The operations, each with the method of `Writer` that checks its caller and submits it.

mod boards;
mod players;
mod preview;
mod scores;
mod tokens;
mod upkeep;
mod users;
mod void;

pub use self::boards::SettingsEdit;
pub use self::preview::Preview;
pub use self::scores::ScoreUpdate;
pub use self::tokens::Grant;
