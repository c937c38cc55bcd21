//! A ranking is one ordered list: a slot's entries, those of one segment or league group, or the segments' totals.

pub mod cursor;
pub mod demand;
pub mod key;
mod place;
pub mod result;
pub mod row;
mod scope;
pub mod span;
pub mod total;

use std::fmt::Write as _;

use serde::{Deserialize, Serialize};

pub use self::place::{Place, SortKeys};
pub use self::scope::{Scope, Segment};
use crate::model::Seq;
use crate::model::board::{Board, Transfers};
use crate::model::league::LeagueGroup;
use crate::model::ranking::key::Layout;
use crate::model::ranking::row::entry_row;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::segments::Part;
use crate::model::time::Time;
use crate::model::user::User;

/// How several scores make one: those of a segment's members, or of a user's stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Measure {
    #[default]
    Sum,
    Average,
}

/// Attributes are numbered as in the board's `segmentBy`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Group {
    Everyone,
    Segment { attribute: u8, value: String },
    Totals { attribute: u8, measure: Measure },
    League { league: Seq, group: LeagueGroup },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RankingId {
    pub slot: Slot,
    pub group: Group,
}

/// A member of a ranking, with their row if they hold a rank in it.
pub type Member = (String, Option<Vec<u8>>);

impl RankingId {
    /// The ranking of one segment. Under STAY, that is everyone who has a share in it.
    pub fn of_segment(board: &Board, slot: Slot, attribute: u8, value: &str) -> Self {
        if board.transfers == Transfers::Move {
            return Self { slot, group: Group::Segment { attribute, value: value.into() } };
        }
        let part = Part::of_segment(&board.segment_by[usize::from(attribute)], value);
        Self { slot: Slot { part, ..slot }, group: Group::Everyone }
    }

    /// Its name within its board, in the index and the journal: `window.period[~part]`, followed for a segment
    /// by `.attribute.value`, for sums by `.attribute`, for averages by `.attribute/` and for a league's group by
    /// `.g.group`. A final ranking has its
    /// archive and `f` in place of the window. The index knows a ranking's name by the digit that it starts with.
    pub fn name(&self) -> String {
        let mut name = String::with_capacity(32);
        if self.slot.is_final() {
            let _ = write!(name, "{}f", -self.slot.board);
        } else {
            name.push(char::from(b'0' + self.slot.window));
        }
        name.push('.');
        name.push_str(itoa::Buffer::new().format(self.slot.period));
        if !self.slot.part.is_whole() {
            let _ = write!(name, "~{}", self.slot.part);
        }
        let _ = match &self.group {
            Group::Everyone => Ok(()),
            Group::Segment { attribute, value } => write!(name, ".{attribute}.{value}"),
            Group::Totals { attribute, measure: Measure::Sum } => write!(name, ".{attribute}"),
            Group::Totals { attribute, measure: Measure::Average } => write!(name, ".{attribute}/"),
            Group::League { group, .. } => write!(name, ".g.{}", group.stored()),
        };
        name
    }

    pub fn from_name(board: &Board, name: &str) -> Option<Self> {
        let mut parts = name.splitn(4, '.');
        let window = parts.next()?;
        let (board, window) = match window.strip_suffix('f') {
            Some(archive) => (board.archive(-archive.parse::<Seq>().ok()?)?, 0),
            None => (board, window.parse().ok().filter(|window| board.window_numbers().contains(window))?),
        };
        let period = parts.next()?;
        let (period, part) = period.split_once('~').unwrap_or((period, ""));
        let slot = Slot {
            board: board.incarnation(),
            window,
            period: period.parse().ok()?,
            part: part.parse().ok()?,
        };
        let group = match (parts.next(), parts.next()) {
            (None, _) => Group::Everyone,
            (Some("g"), Some(group)) => Group::League {
                league: board.league()?.1,
                group: LeagueGroup::from_stored(group.parse().ok()?),
            },
            (Some(attribute), Some(value)) => {
                Group::Segment { attribute: attribute.parse().ok()?, value: value.to_owned() }
            }
            (Some(totals), None) => {
                let measure = if totals.ends_with('/') { Measure::Average } else { Measure::Sum };
                Group::Totals { attribute: totals.trim_end_matches('/').parse().ok()?, measure }
            }
        };
        Some(Self { slot, group })
    }

    /// The ranking of `other`, another incarnation of the board, that answers the same question now.
    pub fn counterpart(&self, board: &Board, other: &Board, now: Time) -> Option<Self> {
        let window =
            other.window_number(&board.window(self.slot.window).key).filter(|_| !self.slot.is_final())?;
        let slot = Slot { part: self.slot.part, ..Slot::at(other, window, now).ok()? };
        let number = |attribute: &u8| other.attribute_number(&board.segment_by[usize::from(*attribute)]);
        Some(match &self.group {
            Group::Everyone => Self { slot, group: Group::Everyone },
            Group::Segment { attribute, value } => Self::of_segment(other, slot, number(attribute)?, value),
            Group::Totals { attribute, measure } => {
                Self { slot, group: Group::Totals { attribute: number(attribute)?, measure: *measure } }
            }
            // Each loads in a moment, and there may be thousands.
            Group::League { .. } => return None,
        })
    }

    pub fn layout(&self, board: &Board) -> Layout {
        let board = board.rules_of(self.slot);
        if let Group::Totals { .. } = self.group {
            return Layout::new(board.order, board.ties, true, std::iter::empty());
        }
        let wide =
            board.window(self.slot.window).sheds_increments() || board.overall_rules(self.slot).is_some();
        Layout::new(board.order, board.ties, wide, board.tiebreakers.iter().map(|column| column.order))
    }

    /// What its scores are: plain sums or single results, or else averages.
    pub fn measure(&self, board: &Board) -> Measure {
        match self.group {
            Group::Totals { measure, .. } => measure,
            _ => {
                board.rules_of(self.slot).overall_rules(self.slot).map_or(Measure::Sum, |rules| rules.combine)
            }
        }
    }

    /// This user's row here, if they hold a rank here. In a league's group, they are taken to have a seat.
    pub fn row(&self, board: &Board, layout: Layout, user: &User, entry: &Entry) -> Option<Vec<u8>> {
        let (slot, board) = (self.slot, board.rules_of(self.slot));
        groups(board, slot, user, entry)
            .any(|group| group == self.group || matches!(self.group, Group::League { .. }))
            .then(|| entry_row(board, slot, layout, user, entry))
    }
}

/// The rankings of a slot in which this user holds a rank.
fn groups<'a>(
    board: &Board,
    slot: Slot,
    user: &User,
    entry: &'a Entry,
) -> impl Iterator<Item = Group> + use<'a> {
    let is_shown = (!user.hidden || slot.is_final()) && entry.is_ranked(board, slot);
    let segments = if board.transfers == Transfers::Move { &entry.segments[..] } else { &[] };
    let segments = segments.iter().cloned().map(|(attribute, value)| Group::Segment { attribute, value });
    std::iter::once(Group::Everyone).chain(segments).filter(move |_| is_shown)
}

/// A user with their entry in some slot, if they have one.
pub type Standing<'a> = Option<(&'a User, &'a Entry)>;

/// The rows to write (or, with `None`, to remove) when a standing changes. Scoring, renaming, hiding,
/// moving and removing all come down to this.
pub fn row_changes(
    board: &Board,
    slot: Slot,
    league_group: Option<Group>,
    before: Standing,
    after: Standing,
) -> Vec<(RankingId, Option<Vec<u8>>)> {
    let layout = RankingId { slot, group: Group::Everyone }.layout(board);
    let mut changes = Vec::new();
    if let Some((user, entry)) = after {
        let row = entry_row(board, slot, layout, user, entry);
        changes.extend(
            groups(board, slot, user, entry).map(|group| (RankingId { slot, group }, Some(row.clone()))),
        );
    }
    for group in before.into_iter().flat_map(|(user, entry)| groups(board, slot, user, entry)) {
        if changes.iter().all(|(ranking, _)| ranking.group != group) {
            changes.push((RankingId { slot, group }, None));
        }
    }
    let in_whole = changes.iter().find(|(ranking, _)| ranking.group == Group::Everyone);
    let in_group =
        league_group.zip(in_whole).map(|(group, (_, row))| (RankingId { slot, group }, row.clone()));
    changes.extend(in_group);
    changes
}
