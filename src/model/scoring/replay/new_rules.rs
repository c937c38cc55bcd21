//! All of a user's entries on a board, as they would be had it always had other rules.

use std::collections::BTreeMap;

use super::{History, Replayed, Start};
use crate::model::board::{Board, Transfers};
use crate::model::error::{Result, error, require};
use crate::model::scoring::change::Operator;
use crate::model::scoring::decay;
use crate::model::scoring::decimal::Decimal;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::segments::Segments;
use crate::model::time::Time;

/// How many of a user's events a rebuild reads. They are all in memory at once.
pub const MAX_REBUILT_HISTORY: usize = 1_000_000;

impl History<'_> {
    /// The history's board has the new rules. `entries` are the user's on `old`.
    pub fn under_new_rules(&self, old: &Board, entries: &BTreeMap<Slot, Entry>) -> Result<Replayed> {
        require!(
            self.unread_through.is_none(),
            LimitExceeded,
            "A user has {MAX_REBUILT_HISTORY} events or more, which is too many for a rebuild. Set keepEvents first."
        );
        let surviving: BTreeMap<_, _> = entries
            .iter()
            .filter_map(|(slot, entry)| Some((self.new_slot(old, *slot, entry)?, entry)))
            .collect();
        let mut replayed = Replayed::default();
        for (slot, entry) in surviving.iter().filter(|(_, entry)| entry.since <= self.pruned) {
            replayed.entries.insert(*slot, Some(self.carry_over(old, *slot, entry)?));
        }
        let removal = self.removals().next();
        for (slot, writes) in self.writes_by_slot(removal)? {
            if replayed.entries.contains_key(&slot) {
                continue;
            }
            let entry = self.fold(Start::Nothing, &writes, slot, None);
            let entry = entry.map_err(|error| error.about("decimals or windows"))?;
            replayed.entries.insert(slot, entry.filter(|entry| !self.has_faded(slot, entry)));
            replayed.expiries.extend(self.expiries(slot, &writes));
        }

        for (slot, entry) in &mut replayed.entries {
            if let (Some(entry), Some(end)) = (entry, slot.segments_fixed_at(self.board, self.now)?) {
                let mut attributes = self.attributes_at_end(*slot, end, removal);
                // The old entry knows best, since the first release kept no moves.
                if let Some(known) = surviving.get(slot).filter(|_| old.transfers == Transfers::Move) {
                    attributes.extend(known.segments.to_attributes(old));
                }
                entry.segments = Segments::of(self.board, &attributes);
            }
        }
        replayed.add_overall(self.board, &BTreeMap::new()).map(|()| replayed)
    }

    fn has_faded(&self, slot: Slot, entry: &Entry) -> bool {
        let half_life = self.board.window(slot.window).half_life();
        half_life.is_some_and(|half_life| decay::is_negligible(entry.score, self.now, half_life))
    }

    /// The place of an old entry under the new rules, if it has one. The ledger has all of a rolling window's.
    fn new_slot(&self, old: &Board, slot: Slot, entry: &Entry) -> Option<Slot> {
        let board = self.board;
        let window =
            board.same_window(old, slot.window).filter(|own| board.window(*own).rolling().is_none())?;
        let keeps_share = || board.transfers == Transfers::Stay && !self.renumbered(old, entry).is_empty();
        // An overall entry is made afresh from its stages.
        let keeps_part = if board.stages.is_some() {
            entry.stage.is_some()
        } else {
            slot.part.is_whole() || keeps_share()
        };
        let is_kept = keeps_part && slot.period >= board.oldest_kept(window, self.now);
        is_kept.then_some(Slot { board: board.incarnation(), window, ..slot })
    }

    fn renumbered(&self, old: &Board, entry: &Entry) -> Segments {
        Segments::of(self.board, &entry.segments.to_attributes(old))
    }

    /// An entry that began with an event which `keepEvents` has dropped, and so can't be replayed.
    fn carry_over(&self, old: &Board, slot: Slot, entry: &Entry) -> Result<Entry> {
        let board = self.board;
        if let (Some(rules), Some(stage)) = (&board.stages, &entry.stage) {
            require!(rules.has(stage), BadUserInput, "stages.ids: the stage {stage:?} has results. Keep it.");
        }
        let had_no_best = match entry.streak.operator {
            Some(Operator::Set) => true,
            Some(Operator::Increment) => entry.streak.since == Time::MIN,
            Some(Operator::Best) | None => old.takes_increments_only(),
        };
        require!(
            had_no_best || picks_same_best(old, board),
            BadUserInput,
            "order or tiebreakers: other results would have been the best, and keepEvents has dropped them. \
             Name the window {:?} in dropWindows and give its successor another key.",
            board.window(slot.window).key
        );

        let units = |number: Decimal| {
            number.to_units(board.decimals).map_err(|_| {
                let decimals = board.decimals;
                error!(
                    BadUserInput,
                    "decimals: a board with {decimals} decimal places can't hold the result {number}."
                )
            })
        };
        let score = match board.window(slot.window).half_life() {
            Some(_) => {
                decay::multiply(entry.score, 10_f64.powi(i32::from(board.decimals) - i32::from(old.decimals)))
            }
            None => units(old.decimal(entry.score))?.into(),
        };
        let mut tiebreaks = Vec::new();
        for column in &board.tiebreakers {
            let own = old.tiebreakers.iter().zip(&entry.tiebreaks).find(|(old, _)| old.name == column.name);
            let number = own.map(|(_, value)| old.decimal(*value)).or(column.initial);
            tiebreaks.push(units(number.unwrap_or(Decimal::ZERO))?);
        }
        let segments = match board.transfers {
            Transfers::Move => Segments::of(board, &self.user.attributes),
            Transfers::Stay => self.renumbered(old, entry),
        };
        Ok(Entry { score, tiebreaks, segments, ..entry.clone() })
    }
}

/// A tiebreaker that is added at the end is the same in all old results, so it decides nothing among them.
fn picks_same_best(old: &Board, new: &Board) -> bool {
    let columns =
        |board: &Board| Vec::from_iter(board.tiebreakers.iter().map(|each| (each.name.clone(), each.order)));
    old.order == new.order && columns(new).starts_with(&columns(old))
}
