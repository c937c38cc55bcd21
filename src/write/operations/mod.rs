//! The operations, each with the method of `Writer` that checks its caller and submits it.

mod amendment;
mod boards;
mod finality;
mod guests;
mod merge;
mod moderation;
mod players;
mod preview;
mod rebuild;
mod results;
mod scores;
mod seasons;
mod settings;
mod snapshots;
mod tiers;
mod tokens;
mod upkeep;
mod users;
mod void;
mod webhooks;

pub use self::finality::CopiedPeriod;
pub use self::moderation::Moderation;
pub use self::preview::Preview;
pub use self::rebuild::Histories;
pub use self::scores::ScoreUpdate;
pub use self::settings::SettingsEdit;
pub use self::tokens::Grant;
pub use self::webhooks::WebhookEdit;
