//! Which of a board's windows keep snapshots, and when they are taken.

use super::Board;
use super::record::Snapshots;
use super::window::History;
use crate::model::error::{Result, error};
use crate::model::time::Time;

impl Board {
    /// A window's settings for snapshots, and those that it has.
    pub fn history(&self, window: u8) -> Option<(&History, Snapshots)> {
        self.window(window).history.as_ref().zip(self.record(window).snapshots)
    }

    /// When the first snapshot after this time is due, if the window takes them on a schedule.
    pub fn snapshot_due(&self, window: u8, after: Time) -> Result<Option<Time>> {
        let rhythm = self.rhythms[usize::from(window)].as_ref();
        rhythm.map(|rhythm| Ok(rhythm.period_at(after)?.end)).transpose()
    }

    pub fn next_snapshot_due(&self, window: u8) -> Result<Option<Time>> {
        self.history(window).map_or(Ok(None), |(_, kept)| self.snapshot_due(window, kept.scheduled_through))
    }

    /// The window with this key, or else the first that has `history`.
    pub fn window_with_history(&self, key: Option<&str>) -> Result<u8> {
        let first = self.window_numbers().find(|window| self.history(*window).is_some());
        first.filter(|_| key.is_none()).map_or_else(|| self.named_window(key), Ok)
    }

    pub fn required_history(&self, window: u8) -> Result<(&History, Snapshots)> {
        let key = &self.window(window).key;
        self.history(window).ok_or_else(|| {
            error!(BadUserInput, "The window {key:?} keeps no snapshots. Give it `history` with updateBoard.")
        })
    }
}
