//! When a period takes no more writes, and which rules its final ranking keeps.
//!
//! A final ranking is a copy of a period's entries. The entries themselves go on following the ledger, unseen, so
//! that voids, removals and rebuilds need to know nothing of this.

use std::ops::Range;

use super::record::{Archive, ArchivedRules, Automatic, Snapshots, WindowRecord};
use super::schedule::Period;
use super::stages::StageRules;
use super::window::{Window, WindowKind};
use super::{Board, Lineage, Settings, Structure};
use crate::model::Seq;
use crate::model::error::{Result, require};
use crate::model::scoring::entry::Slot;
use crate::model::time::{Time, timestamp};

impl Board {
    pub fn record(&self, window: u8) -> &WindowRecord {
        self.settings.record(&self.window(window).key)
    }

    /// In any of its windows; 0 if no season has ended.
    pub fn last_season_start(&self) -> Time {
        let starts = self.settings.records.values().filter_map(|record| record.season_starts.last());
        starts.copied().max().unwrap_or(0)
    }

    /// The period that starts at this time, as `WindowRecord` counts it. A window that never resets has one, at 0.
    pub fn span_of(&self, window: u8, period: Time) -> Result<Range<Time>> {
        Ok(self.current_period(window, period)?.map_or(0..1, |Period { start, end }| start..end))
    }

    /// When a period ends. An all-time window ends when its board closes, if that ever does.
    pub fn end_of(&self, window: u8, period: Time) -> Result<Option<Time>> {
        let closes_at = self.settings.closes_at.filter(|_| self.window(window).kind == WindowKind::AllTime);
        Ok(self.current_period(window, period)?.map(|period| period.end).or(closes_at))
    }

    /// When `finalAfter` or a league makes a period final.
    pub fn final_at(&self, window: u8, period: Time) -> Result<Option<Time>> {
        let in_league = self.league_in(Slot::new(self.incarnation(), window, period)).map(|_| 0);
        let Some(after) = in_league.or(self.window(window).final_after) else { return Ok(None) };
        Ok(self.end_of(window, period)?.map(|end| end + after))
    }

    /// Refuses a write whose time lies in a period that is final, or is due to be.
    pub fn check_not_final(&self, at: Time, now: Time) -> Result<()> {
        for window in self.window_numbers() {
            let (record, Window { key, final_after, .. }) = (self.record(window), self.window(window));
            if final_after.is_none() && record.archives.is_empty() && record.league.is_none() {
                continue;
            }
            let period = self.period_start(window, at)?;
            let is_due = self.final_at(window, period)?.is_some_and(|due| due <= now);
            require!(
                !is_due && !record.closed.contains(&period) && record.archive_of(period).is_none(),
                PeriodFinal,
                "The ranking of the window {key:?} at {} is final, so nothing was written. A correction needs a \
                 time in a period that is still open.",
                timestamp(at)
            );
        }
        Ok(())
    }

    /// What `finalAfter` or a league has yet to make final: up to the next period that `finalize` has.
    pub fn awaiting_finality(&self, window: u8) -> Option<Range<Time>> {
        let record = self.record(window);
        let Some(automatic) = record.automatic.filter(|_| self.window(window).final_after.is_some()) else {
            return self.first_open_in_league(window);
        };
        match self.schedule(window) {
            Some(_) => Some(record.first_open(automatic.from)),
            None => record.archive_of(0).is_none().then_some(0..1),
        }
    }

    /// The first period that was not yet due when `finalAfter` was set. From it on, even empty ones are announced.
    pub fn first_period_to_announce(&self, window: u8) -> Result<Option<Time>> {
        let rules = self.record(window).automatic.zip(self.window(window).final_after);
        rules
            .map(|(automatic, after)| self.period_start(window, (automatic.set_at - after).max(0)))
            .transpose()
    }

    /// When `finalAfter` or a league next has work to do.
    pub fn finality_due(&self, window: u8) -> Result<Option<Time>> {
        let Some(open) = self.awaiting_finality(window).filter(|_| self.will_keep(window)) else {
            return Ok(None);
        };
        let is_long_over = self.first_period_to_announce(window)?.is_some_and(|first| open.start < first);
        if is_long_over {
            return Ok(self.record(window).automatic.map(|automatic| automatic.set_at));
        }
        self.final_at(window, open.start)
    }

    /// False while a rebuild is giving the window up, or moving its boundaries.
    pub fn will_keep(&self, window: u8) -> bool {
        self.next.as_ref().is_none_or(|next| next.same_window(self, window).is_some())
    }

    pub fn archived_rules(&self, window: u8, period: Time) -> ArchivedRules {
        let league = self.record(window).league.as_ref().and_then(|league| league.as_of(period));
        let Window { key, prizes, .. } = self.window(window);
        let only = Window { prizes: prizes.clone(), ..Window::new(key.clone(), WindowKind::AllTime) };
        let stages = self.stages.as_ref().map(|rules| StageRules { ids: None, ..rules.clone() });
        let own = self.settings.structure.clone();
        ArchivedRules {
            structure: Structure { windows: vec![only], time_zone: "UTC".into(), stages, ..own },
            league,
        }
    }

    /// An archive as a board, whose one window holds the final periods.
    pub(super) fn archived(&self, Archive { id, rules }: &Archive) -> Result<Self> {
        let (structure, visibility) = (rules.structure.clone(), self.settings.visibility);
        let mut settings = Settings { structure, visibility, ..Settings::default() };
        settings.record_mut(&rules.structure.window(0).key).league.clone_from(&rules.league);
        Self::new(self.id.clone(), Lineage { incarnation: *id, next: None, ..self.lineage }, settings)
    }

    pub fn archive(&self, id: Seq) -> Option<&Self> {
        self.archives.get(&id)
    }

    /// The board by whose rules a slot is ranked: its archive if it is final.
    pub fn rules_of(&self, slot: Slot) -> &Self {
        self.archive(slot.board).unwrap_or(self)
    }

    /// The number of a slot's window on this board, also if it is final.
    pub fn window_of(&self, slot: Slot) -> u8 {
        let archive = self.archive(slot.board);
        archive.and_then(|archive| self.window_number(&archive.window(0).key)).unwrap_or(slot.window)
    }

    /// Where readers find a period.
    pub fn slot_to_read(&self, window: u8, period: Time) -> Slot {
        match self.record(window).archive_of(period) {
            Some(archive) => Slot::new(archive, 0, period),
            None => Slot::new(self.incarnation(), window, period),
        }
    }

    /// Whether this is where a final period's results are, and not what an unfinished copy has left.
    pub fn holds_final(&self, slot: Slot) -> bool {
        self.archive(slot.board).is_some()
            && self.slot_to_read(self.window_of(slot), slot.period) == slot.whole()
    }

    /// With its windows' records in step with settings that are about to replace those of `old`.
    /// `is_unused` says that it is known to have no events or entries.
    pub fn with_records_in_step(
        self,
        old: Option<&Self>,
        now: Time,
        is_unused: bool,
        mut next_seq: impl FnMut() -> Seq,
    ) -> Result<Self> {
        let mut settings = self.settings.clone();
        for (window, Window { key, final_after, history, .. }) in (0..).zip(&self.windows) {
            let record = settings.record_mut(key);
            let dropped = old.and_then(|old| Some(old.oldest_kept(old.same_window(&self, window)?, now)));
            if let Some(dropped) = dropped.filter(|dropped| record.has_finals_before(*dropped)) {
                record.dropped_before = Some(dropped);
            }
            record.automatic = final_after.map(|_| Automatic {
                from: self.oldest_kept(window, now).max(record.dropped_before.unwrap_or(Time::MIN)),
                set_at: record.automatic.map_or(now, |automatic| automatic.set_at),
            });
            record.snapshots = history.as_ref().map(|_| {
                let first = || Snapshots { series: next_seq(), last: None, scheduled_through: now };
                record.snapshots.unwrap_or_else(first)
            });
        }
        self.record_league(&mut settings, now, is_unused, next_seq())?;
        settings.records.retain(|_, record| *record != WindowRecord::BLANK);
        Self::new(self.id, self.lineage, settings)
    }
}
