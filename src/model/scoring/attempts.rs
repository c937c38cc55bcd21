//! How many writes a player has left, on a board with `players.attempts`.

use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::time::Time;

/// A player's writes in the last period of the board's first window in which they made any.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Attempts {
    pub period: Time,
    pub used: u32,
}

impl Attempts {
    /// As they stand in the period that holds this time.
    pub fn at(self, board: &Board, time: Time) -> Result<Self> {
        let period = board.period_start(0, time)?;
        Ok(if period == self.period { self } else { Self { period, used: 0 } })
    }
}

impl Board {
    pub fn attempts(&self) -> Option<u32> {
        self.settings.players.as_ref()?.attempts
    }
}
