//! Entries, and their memberships of segments.

use sea_orm::Value;

use super::entities::entries::{Column, Entity, Model};
use super::entities::memberships;
use super::{Sql, Writes, from_optional_json, list_to_json, to_json};
use crate::model::error::{Error, Result};
use crate::model::scoring::change::Operator;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::late::Streak;

pub(super) const ENTRY_KEY: [Column; 5] =
    [Column::UserId, Column::Board, Column::WindowNo, Column::Period, Column::Part];
/// Finds a user's whole entry in a period along with its shares.
pub(super) const PERIOD_KEY: &[Column] = ENTRY_KEY.split_at(4).0;

/// A streak's operator is stored as its position here.
const OPERATORS: [Option<Operator>; 4] =
    [None, Some(Operator::Increment), Some(Operator::Set), Some(Operator::Best)];

/// An entry, with whose it is and where.
pub type UserEntry = (String, Slot, Entry);

pub(super) fn period_key(user_id: &str, slot: Slot) -> Vec<Value> {
    vec![user_id.into(), slot.board.into(), i16::from(slot.window).into(), slot.period.into()]
}

pub(super) fn wide(low: i64, high: Option<i64>) -> i128 {
    high.map_or(low.into(), |high| (i128::from(high) << 64) | i128::from(low as u64))
}

pub(super) fn entry(row: Model) -> Result<UserEntry> {
    let part = row.part.parse().map_err(Error::internal)?;
    let slot = Slot { board: row.board, window: row.window_no as u8, period: row.period, part };
    let entry = Entry {
        score: wide(row.score, row.score_high),
        tiebreaks: from_optional_json(row.tiebreaks.as_deref())?,
        reached: row.reached,
        since: row.since,
        increments: row.increments,
        achieved_at: row.achieved_at,
        streak: Streak {
            operator: OPERATORS.get(row.streak_operator as usize).copied().flatten(),
            since: row.streak_since,
            latest: row.streak_latest,
        },
        metadata: row.metadata,
        segments: from_optional_json(row.segments.as_deref())?,
        hidden: row.hidden,
    };
    Ok((row.user_id, slot, entry))
}

fn entry_row(user_id: &str, slot: Slot, entry: &Entry) -> Model {
    Model {
        user_id: user_id.into(),
        board: slot.board,
        window_no: slot.window.into(),
        period: slot.period,
        part: slot.part.into(),
        score: entry.score as i64,
        score_high: i64::try_from(entry.score).is_err().then_some((entry.score >> 64) as i64),
        tiebreaks: list_to_json(&entry.tiebreaks),
        reached: entry.reached,
        since: entry.since,
        increments: entry.increments,
        achieved_at: entry.achieved_at,
        streak_operator: OPERATORS.iter().take_while(|each| **each != entry.streak.operator).count() as i16,
        streak_since: entry.streak.since,
        streak_latest: entry.streak.latest,
        metadata: entry.metadata.clone(),
        segments: (!entry.segments.is_empty()).then(|| to_json(&entry.segments)),
        hidden: entry.hidden,
    }
}

pub(super) fn membership(user_id: &str, slot: Slot, (attribute, value): &(u8, String)) -> memberships::Model {
    memberships::Model {
        board: slot.board,
        window_no: slot.window.into(),
        period: slot.period,
        attribute: (*attribute).into(),
        segment: value.clone(),
        user_id: user_id.into(),
    }
}

impl Sql<'_> {
    /// Each whole entry comes with its shares.
    pub async fn entries(&self, keys: impl Iterator<Item = (&str, Slot)>) -> Result<Vec<UserEntry>> {
        let keys = keys.map(|(user_id, slot)| period_key(user_id, slot)).collect();
        self.find::<Entity>(PERIOD_KEY, keys).await?.into_iter().map(entry).collect()
    }
}

impl Writes {
    pub fn set_entry(&mut self, user_id: &str, slot: Slot, entry: Option<&Entry>, is_new: bool) {
        match entry {
            Some(entry) if is_new => self.new_entries.push(entry_row(user_id, slot, entry)),
            Some(entry) => self.entries.push(entry_row(user_id, slot, entry)),
            None => self
                .deleted
                .entries
                .push([period_key(user_id, slot), vec![slot.part.to_string().into()]].concat()),
        }
    }

    pub fn set_memberships(&mut self, user_id: &str, slot: Slot, [before, after]: [&[(u8, String)]; 2]) {
        let row = |segment| membership(user_id, slot, segment);
        self.deleted.memberships.extend(before.iter().filter(|segment| !after.contains(segment)).map(row));
        self.memberships.extend(after.iter().filter(|segment| !before.contains(segment)).map(row));
    }
}
