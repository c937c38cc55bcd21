//! A user's scores as SQL has them. No ranking is read, so a hidden user's are there too.

use std::sync::Arc;

use crate::auth::Auth;
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::no_such_board;
use crate::model::board::schedule::Period;
use crate::model::error::Result;
use crate::model::limits::check_id;
use crate::model::scoring::decimal::Decimal;
use crate::model::scoring::entry::Slot;
use crate::store::Store;

pub struct WindowScore {
    pub window: String,
    pub period: Option<Period>,
    pub score: Decimal,
    pub tiebreaks: Vec<Decimal>,
}

pub struct Scores {
    pub store: Arc<Store>,
    pub catalog: Arc<Catalog>,
    pub auth: Arc<Auth>,
    pub clock: Arc<Clock>,
}

impl Scores {
    /// In each window in whose present period the user has an entry.
    pub async fn of_user(&self, caller: &Caller, board_id: &str, user_id: &str) -> Result<Vec<WindowScore>> {
        self.auth.authorize(caller, Action::RunBoard(board_id)).await?;
        check_id("The board id", board_id)?;
        check_id("The user id", user_id)?;
        self.catalog.refresh_promptly().await?;
        self.catalog.check_readable(board_id)?;
        let board = self.catalog.board(board_id).ok_or_else(|| no_such_board(board_id))?.board.clone();

        let (sql, now) = (self.store.reads(), self.clock.now());
        // An erased user's entries take a moment to go.
        if sql.users([user_id].into_iter()).await?.is_empty() {
            return Ok(Vec::new());
        }
        let slots = board.window_numbers().map(|window| Ok((user_id, Slot::at(&board, window, now)?)));
        let mut entries = sql.entries(slots.collect::<Result<Vec<_>>>()?.into_iter()).await?;
        entries.sort_unstable_by_key(|(_, slot, _)| slot.window);

        let mut scores = Vec::new();
        for (_, slot @ Slot { window, .. }, entry) in entries {
            let Some(units) = entry.shown(&board, slot, now) else { continue };
            scores.push(WindowScore {
                window: board.window(window).key.clone(),
                period: board.current_period(window, now)?,
                score: board.decimal(units),
                tiebreaks: entry.tiebreaks.iter().map(|units| board.decimal(*units)).collect(),
            });
        }
        Ok(scores)
    }
}
