//! A user's place in one ranking, for a profile page.

use async_graphql::{ID, SimpleObject};

use super::rows::Entry;
use crate::read::{Page, Whereabouts};

/// A user's present place in one ranking.
#[derive(SimpleObject)]
pub struct Place {
    /// The board's id.
    board: ID,
    /// The window's key.
    window: String,
    /// Null for the overall ranking, and on a board without stages.
    stage: Option<ID>,
    /// Their rank and score there.
    entry: Entry,
}

impl From<(Whereabouts, Page)> for Place {
    fn from((Whereabouts { board, window, stage, .. }, page): (Whereabouts, Page)) -> Self {
        Self { board: board.into(), window, stage: stage.map(ID), entry: Entry(page) }
    }
}
