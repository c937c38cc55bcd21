//! What new rules ask of a board that has results, as far as its settings alone can tell.

use super::window::Window;
use super::{Board, Structure, Ties, Transfers};
use crate::model::error::{Result, require};
use crate::model::time::Time;

pub struct RuleChange<'a> {
    pub old: &'a Board,
    pub new: &'a Board,
    /// If `keepEvents` has dropped events: none of them happened after this.
    pub dropped_through: Option<Time>,
    /// The windows whose results may be given up.
    pub drop_windows: &'a [String],
    pub now: Time,
}

impl Structure {
    /// The number of the window that has the same key and boundaries as one of `other`'s.
    pub fn same_window(&self, other: &Self, window: u8) -> Option<u8> {
        let Window { key, kind, .. } = other.window(window);
        let has_same_zone = !kind.follows_calendar() || self.time_zone == other.time_zone;
        self.window_number(key).filter(|own| has_same_zone && self.window(*own).kind == *kind)
    }

    /// Whether entries and rankings that were made under these rules serve the others as they are.
    pub fn can_become(&self, other: &Self) -> bool {
        let mut rest = other.clone();
        // DENSE needs a list of the different results, which the index keeps under no other rule.
        if other.ties != Ties::Dense {
            rest.ties = self.ties;
        }
        if other.windows.iter().all(|window| !window.kind.follows_calendar()) {
            rest.time_zone.clone_from(&self.time_zone);
        }
        for (window, own) in rest.windows.iter_mut().zip(&self.windows) {
            if window.keep_periods.unwrap_or(usize::MAX) <= own.keep_periods.unwrap_or(usize::MAX) {
                window.keep_periods = own.keep_periods;
            }
            window.final_after = own.final_after;
            window.prizes.clone_from(&own.prizes);
            window.history.clone_from(&own.history);
        }
        if let (Some(own), Some(stages)) = (&self.stages, &mut rest.stages)
            && own.is_within(stages)
        {
            stages.ids.clone_from(&own.ids);
        }
        rest == *self
    }
}

impl RuleChange<'_> {
    /// The new rules, with how far back each window will reach. Fails if results would be lost.
    pub fn plan(&self) -> Result<Structure> {
        require!(
            self.old.stages.is_some() == self.new.stages.is_some(),
            BadUserInput,
            "stages can't be turned on or off on a board that has results. Clear it first, or make another board."
        );
        self.check_tiebreakers()?;
        if let Some((window, _)) = self.old.league() {
            self.check_window_stays(window, "it holds the league's tiers")?;
        }
        for window in self.old.window_numbers().filter(|window| self.lacks_events(self.old, *window)) {
            self.check_incomplete_window(window)?;
        }
        let mut rules = self.new.settings.structure.clone();
        for (number, window) in (0..).zip(&mut rules.windows) {
            (window.counts_from, window.kept_from) = self.reach(number)?;
        }
        Ok(rules)
    }

    /// Final rankings are decided once, so the ledger can't build them again.
    pub fn check_final_periods(&self) -> Result<()> {
        for window in self.old.window_numbers().filter(|window| self.old.record(*window).has_results) {
            self.check_window_stays(window, "it has final periods")?;
        }
        Ok(())
    }

    fn check_tiebreakers(&self) -> Result<()> {
        for column in &self.new.tiebreakers {
            require!(
                column.initial.is_some() || self.old.tiebreakers.iter().any(|old| old.name == column.name),
                BadUserInput,
                "tiebreakers: the board has results without {:?}. Give it an `initial`: its value in those.",
                column.name
            );
        }
        Ok(())
    }

    /// Whether a dropped event may count in this window.
    fn lacks_events(&self, board: &Board, window: u8) -> bool {
        let reaches_back_to = match board.window(window).rolling() {
            Some(length) => self.now - length,
            None => board.oldest_kept(window, self.now),
        };
        self.dropped_through.is_some_and(|dropped| dropped >= reaches_back_to)
    }

    /// For an old window that the ledger could not build again.
    fn check_incomplete_window(&self, window: u8) -> Result<()> {
        let (old, new) = (self.old, self.new);
        let key = &old.window(window).key;
        if new.same_window(old, window).is_some() {
            let has_shares = |name| old.transfers == Transfers::Stay && old.segment_by.contains(name);
            require!(
                new.transfers == Transfers::Move || new.segment_by.iter().all(has_shares),
                BadUserInput,
                "transfers: STAY needs to know where each point in the window {key:?} was earned, and keepEvents \
                 has dropped some of its events. Name it in dropWindows and give its successor another key."
            );
        }
        self.check_window_stays(window, "keepEvents has dropped events that it was made from")
    }

    fn check_window_stays(&self, window: u8, reason: &str) -> Result<()> {
        let (old, new) = (self.old, self.new);
        let key = &old.window(window).key;
        let (setting, fate) = match new.window_number(key) {
            None => ("windows", "is left out"),
            Some(_) if new.same_window(old, window).is_some() => return Ok(()),
            Some(own) if new.window(own).kind == old.window(window).kind => {
                ("timeZone", "would start afresh")
            }
            Some(_) => ("windows", "would start afresh"),
        };
        require!(
            self.drop_windows.contains(key),
            BadUserInput,
            "{setting}: the window {key:?} {fate}, and {reason}. To give up its results, name it in dropWindows."
        );
        Ok(())
    }

    /// A new window's `counts_from` and `kept_from`.
    fn reach(&self, window: u8) -> Result<(Option<Time>, Option<Time>)> {
        let dropped = self.dropped_through.filter(|_| self.lacks_events(self.new, window));
        let Some(same) = self.old.same_window(self.new, window) else { return Ok((dropped, None)) };
        let Window { counts_from, kept_from, .. } = *self.old.window(same);
        let oldest = self.old.oldest_kept(same, self.now);
        let Some(dropped) = dropped.filter(|_| self.new.oldest_kept(window, self.now) < oldest) else {
            return Ok((counts_from, kept_from));
        };
        // A period comes back whole or not at all.
        let first_whole = self.new.current_period(window, dropped)?.map(|period| period.end);
        Ok((counts_from, first_whole.map(|start| start.min(oldest))))
    }
}
