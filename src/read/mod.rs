//! Everything that clients read, each with its check of the caller's rights.

mod after_write;
mod check;
mod dependencies;
mod directory;
mod history;
mod leagues;
mod ledger;
mod page;
mod paging;
mod places;
mod queries;
mod rankings;
mod results;
mod scores;
mod view;

pub use self::after_write::Written;
pub use self::dependencies::Dependencies;
pub use self::directory::Directory;
pub use self::history::History;
pub use self::leagues::{Seats, TierCount};
pub use self::ledger::{Feed, Ledger};
pub use self::page::{Page, Ranked};
pub use self::paging::{Lister, Listing, Paging};
pub use self::places::{PlaceFilter, Whereabouts};
pub use self::rankings::{Rankings, ReadContext, Wants};
pub use self::scores::{Scores, WindowScore};
