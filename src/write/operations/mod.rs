//! The operations, each with the method of `Writer` that checks its caller and submits it.

mod boards;
mod players;
mod preview;
mod rebuild;
mod scores;
mod settings;
mod tokens;
mod upkeep;
mod users;
mod void;

pub use self::preview::Preview;
pub use self::rebuild::Histories;
pub use self::scores::ScoreUpdate;
pub use self::settings::SettingsEdit;
pub use self::tokens::Grant;
