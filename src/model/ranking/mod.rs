//! A ranking is one ordered list: a slot's entries, those of one segment, or the segments' totals.

pub mod cursor;
pub mod key;
pub mod row;
pub mod span;
pub mod total;

use std::fmt::Write as _;

use serde::{Deserialize, Serialize};

use crate::model::board::schedule::Period;
use crate::model::board::{Board, Ties, Transfers};
use crate::model::error::{Result, error, require};
use crate::model::limits::{self, check_id};
use crate::model::ranking::key::Layout;
use crate::model::ranking::row::entry_row;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::segments::Part;
use crate::model::time::{Time, timestamp};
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
    /// by `.attribute.value`, for sums by `.attribute` and for averages by `.attribute/`.
    pub fn name(&self) -> String {
        let mut name = String::with_capacity(32);
        name.push(char::from(b'0' + self.slot.window));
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
        };
        name
    }

    pub fn from_name(board: &Board, name: &str) -> Option<Self> {
        let mut parts = name.splitn(4, '.');
        let window = parts.next()?.parse().ok().filter(|window| board.window_numbers().contains(window))?;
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

    /// The ranking of `other`, another incarnation of the board, that answers the same question.
    pub fn counterpart(&self, board: &Board, other: &Board, now: Time) -> Option<Self> {
        let window = other.window_number(&board.window(self.slot.window).key)?;
        let slot = Slot { part: self.slot.part, ..Slot::at(other, window, now).ok()? };
        let number = |attribute: &u8| other.attribute_number(&board.segment_by[usize::from(*attribute)]);
        Some(match &self.group {
            Group::Everyone => Self { slot, group: Group::Everyone },
            Group::Segment { attribute, value } => Self::of_segment(other, slot, number(attribute)?, value),
            Group::Totals { attribute, measure } => {
                Self { slot, group: Group::Totals { attribute: number(attribute)?, measure: *measure } }
            }
        })
    }

    pub fn layout(&self, board: &Board) -> Layout {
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
            _ => board.overall_rules(self.slot).map_or(Measure::Sum, |rules| rules.combine),
        }
    }

    /// This user's row here, if they hold a rank here.
    pub fn row(&self, board: &Board, layout: Layout, user: &User, entry: &Entry) -> Option<Vec<u8>> {
        let slot = self.slot;
        groups(board, slot, user, entry)
            .any(|group| group == self.group)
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
    let is_shown = !user.hidden && entry.is_ranked(board, slot);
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
    changes
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Segment {
    pub attribute: String,
    pub value: String,
}

impl Segment {
    pub fn check(&self) -> Result<()> {
        check_id("The segment's attribute", &self.attribute)?;
        check_id("The segment's value", &self.value)
    }

    pub fn attribute_on(&self, board: &Board) -> Result<u8> {
        position(board, "segment attribute", &self.attribute, board.segment_by.iter())
    }
}

/// Which of a board's rankings a reader asks for.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub window: Option<String>,
    pub at: Option<Time>,
    pub periods_ago: Option<i32>,
    pub segment: Option<Segment>,
    pub stage: Option<String>,
    /// The attribute whose totals are wanted, in place of entries.
    pub totals: Option<String>,
    pub measure: Measure,
}

impl Scope {
    pub fn resolve(&self, board: &Board, now: Time) -> Result<(RankingId, Option<Period>)> {
        let window = match &self.window {
            None => 0,
            Some(key) => position(board, "window", key, board.windows.iter().map(|window| &window.key))?,
        };
        let period = self.period(board, window, now)?;
        let mut slot = Slot::new(board.incarnation(), window, period.map_or(0, |period| period.start));
        if let Some(stage) = &self.stage {
            slot.part = board.stage("scope.stage", stage)?.part;
        }
        let ranking = match (&self.segment, &self.totals) {
            (None, None) => RankingId { slot, group: Group::Everyone },
            (Some(segment), None) => {
                segment.check()?;
                RankingId::of_segment(board, slot, segment.attribute_on(board)?, &segment.value)
            }
            (None, Some(name)) => {
                let trending = board.window(window).half_life().is_some();
                require!(!trending, BadUserInput, "A trending window has no segment totals.");
                let attribute = position(board, "segment attribute", name, board.segment_by.iter())?;
                RankingId { slot, group: Group::Totals { attribute, measure: self.measure } }
            }
            (Some(_), Some(_)) => return Err(error!(BadUserInput, "topSegments takes no scope.segment.")),
        };
        Ok((ranking, period))
    }

    fn period(&self, board: &Board, window: u8, now: Time) -> Result<Option<Period>> {
        let key = &board.window(window).key;
        let period = match (board.schedule(window), self.at, self.periods_ago) {
            (None, None, None) => return Ok(None),
            (None, ..) => {
                return Err(error!(BadUserInput, "The window {key:?} never resets, so it has no periods."));
            }
            (_, Some(_), Some(_)) => {
                return Err(error!(BadUserInput, "Give scope.at or scope.periodsAgo, not both."));
            }
            (Some(schedule), Some(at), None) => schedule.period_at(at)?,
            (Some(schedule), None, ago) => {
                schedule.periods_ago(limits::count("periodsAgo", ago.unwrap_or(0), limits::PERIODS)?, now)?
            }
        };
        require!(
            period.start >= board.oldest_kept(window, now),
            NotFound,
            "keepPeriods has dropped the period of {key:?} that began at {}.",
            timestamp(period.start)
        );
        Ok(Some(period))
    }
}

fn position<'a>(
    board: &Board,
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Result<u8> {
    known.clone().position(|candidate| candidate == name).map(|position| position as u8).ok_or_else(|| {
        let known: Vec<_> = known.collect();
        error!(BadUserInput, "The board {:?} has no {what} \"{name:.255}\". It has {known:?}.", board.id)
    })
}

/// What lies ahead of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    /// Rows listed before it.
    pub position: u32,
    /// Rows with a better result. Known under SHARED and DENSE.
    pub better: u32,
    /// Different better results. Known under DENSE.
    pub better_results: u32,
}

impl Place {
    pub fn next(self, tied: bool) -> Self {
        let position = self.position + 1;
        if tied {
            Self { position, ..self }
        } else {
            Self { position, better: position, better_results: self.better_results + 1 }
        }
    }

    pub fn rank(self, ties: Ties) -> u32 {
        1 + match ties {
            Ties::Earliest => self.position,
            Ties::Shared => self.better,
            Ties::Dense => self.better_results,
        }
    }

    pub fn top_percent(self, ties: Ties, entries: u32) -> f64 {
        let ranked_better = if ties == Ties::Earliest { self.position } else { self.better };
        100.0 * f64::from(ranked_better + 1) / f64::from(entries)
    }
}
