//! A ranking is one ordered list: a slot's entries, those of one segment, or the segments' totals.

pub mod cursor;
pub mod key;
pub mod row;
pub mod span;

use std::fmt::Write as _;

use serde::{Deserialize, Serialize};

use crate::model::board::schedule::Period;
use crate::model::board::{Board, Ties};
use crate::model::error::{Result, error, require};
use crate::model::limits::{self, check_id};
use crate::model::ranking::key::Layout;
use crate::model::ranking::row::entry_row;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::time::{Time, timestamp};
use crate::model::user::User;

/// Attributes are numbered as in the board's `segmentBy`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Group {
    Everyone,
    Segment { attribute: u8, value: String },
    Totals { attribute: u8 },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RankingId {
    pub slot: Slot,
    pub group: Group,
}

/// A member of a ranking, with their row if they hold a rank in it.
pub type Member = (String, Option<Vec<u8>>);

impl RankingId {
    /// Its name within its board, in the index and the journal: `window.period[.attribute[.value]]`.
    pub fn name(&self) -> String {
        let mut name = String::with_capacity(32);
        name.push(char::from(b'0' + self.slot.window));
        name.push('.');
        name.push_str(itoa::Buffer::new().format(self.slot.period));
        let _ = match &self.group {
            Group::Everyone => Ok(()),
            Group::Segment { attribute, value } => write!(name, ".{attribute}.{value}"),
            Group::Totals { attribute } => write!(name, ".{attribute}"),
        };
        name
    }

    pub fn from_name(board: &Board, name: &str) -> Option<Self> {
        let mut parts = name.splitn(4, '.');
        let window = parts.next()?.parse().ok().filter(|window| board.window_numbers().contains(window))?;
        let slot = Slot { board: board.incarnation(), window, period: parts.next()?.parse().ok()? };
        let group = match (parts.next().map(str::parse).transpose().ok()?, parts.next()) {
            (None, _) => Group::Everyone,
            (Some(attribute), None) => Group::Totals { attribute },
            (Some(attribute), Some(value)) => Group::Segment { attribute, value: value.to_owned() },
        };
        Some(Self { slot, group })
    }

    pub fn layout(&self, board: &Board) -> Layout {
        if let Group::Totals { .. } = self.group {
            return Layout::new(board.order, board.ties, true, std::iter::empty());
        }
        let wide = board.window(self.slot.window).sheds_increments();
        Layout::new(board.order, board.ties, wide, board.tiebreakers.iter().map(|column| column.order))
    }

    /// This user's row here, if they hold a rank here.
    pub fn row(&self, board: &Board, layout: Layout, user: &User, entry: &Entry) -> Option<Vec<u8>> {
        groups(user, entry).any(|group| group == self.group).then(|| entry_row(board, layout, user, entry))
    }
}

/// The rankings of a slot in which this user holds a rank.
fn groups<'a>(user: &User, entry: &'a Entry) -> impl Iterator<Item = Group> + use<'a> {
    let is_shown = !user.hidden;
    let segments =
        entry.memberships().map(|(attribute, value)| Group::Segment { attribute, value: value.clone() });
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
        let row = entry_row(board, layout, user, entry);
        changes.extend(groups(user, entry).map(|group| (RankingId { slot, group }, Some(row.clone()))));
    }
    for group in before.into_iter().flat_map(|(user, entry)| groups(user, entry)) {
        if changes.iter().all(|(ranking, _)| ranking.group != group) {
            changes.push((RankingId { slot, group }, None));
        }
    }
    changes
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub attribute: String,
    pub value: String,
}

impl Segment {
    pub fn check(&self) -> Result<()> {
        check_id("The segment's attribute", &self.attribute)?;
        check_id("The segment's value", &self.value)
    }
}

/// Which of a board's rankings a reader asks for.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub window: Option<String>,
    pub at: Option<Time>,
    pub periods_ago: Option<i32>,
    pub segment: Option<Segment>,
    /// The attribute whose totals are wanted, in place of entries.
    pub totals: Option<String>,
}

impl Scope {
    pub fn resolve(&self, board: &Board, now: Time) -> Result<(RankingId, Option<Period>)> {
        let window = match &self.window {
            None => 0,
            Some(key) => position(board, "window", key, board.windows.iter().map(|window| &window.key))?,
        };
        let period = self.period(board, window, now)?;
        let attribute = |name| position(board, "segment attribute", name, board.segment_by.iter());
        let group = match (&self.segment, &self.totals) {
            (None, None) => Group::Everyone,
            (Some(segment), None) => {
                segment.check()?;
                Group::Segment { attribute: attribute(&segment.attribute)?, value: segment.value.clone() }
            }
            (None, Some(name)) => {
                let trending = board.window(window).half_life().is_some();
                require!(!trending, BadUserInput, "A trending window has no segment totals.");
                Group::Totals { attribute: attribute(name)? }
            }
            (Some(_), Some(_)) => return Err(error!(BadUserInput, "topSegments takes no scope.segment.")),
        };
        let slot =
            Slot { board: board.incarnation(), window, period: period.map_or(0, |period| period.start) };
        Ok((RankingId { slot, group }, period))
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
