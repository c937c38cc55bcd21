//! Entries, and their memberships of segments.

use sea_orm::Value;

use super::entities::entries::{Column, Entity, Model};
use super::entities::memberships;
use super::{RowAddress, Sql, Writes, from_optional_json, list_to_json, to_json};
use crate::model::error::{Error, Result};
use crate::model::scoring::change::Operator;
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::scoring::late::Streak;
use crate::model::scoring::segments::Part;

pub(super) const ENTRY_KEY: [Column; 5] =
    [Column::UserId, Column::Board, Column::WindowNo, Column::Period, Column::Part];
/// Finds a user's whole entry in a period along with its shares or stages.
pub(super) const PERIOD_KEY: &[Column] = ENTRY_KEY.split_at(4).0;

/// A streak's operator is stored as its position here.
const OPERATORS: [Option<Operator>; 4] =
    [None, Some(Operator::Increment), Some(Operator::Set), Some(Operator::Best)];

/// An entry, with whose it is and where.
pub type UserEntry = (String, Slot, Entry);

fn entry_key(user_id: &str, slot: Slot) -> Vec<Value> {
    let mut key = period_key(user_id, slot);
    key.push(slot.part.to_string().into());
    key
}

/// The keys of single entries, and those of periods whose every part is wanted.
pub(super) fn look_up_keys<'a>(wanted: impl Iterator<Item = (&'a str, Slot)>) -> [Vec<Vec<Value>>; 2] {
    let [mut entries, mut periods] = [Vec::new(), Vec::new()];
    for (user_id, slot) in wanted {
        if slot.part == Part::EVERY {
            periods.push(period_key(user_id, slot));
        } else {
            entries.push(entry_key(user_id, slot));
        }
    }
    [entries, periods]
}

fn period_key(user_id: &str, slot: Slot) -> Vec<Value> {
    vec![user_id.into(), slot.board.into(), i16::from(slot.window).into(), slot.period.into()]
}

pub(super) fn wide(low: i64, high: Option<i64>) -> i128 {
    high.map_or(low.into(), |high| (i128::from(high) << 64) | i128::from(low as u64))
}

/// The two columns that `wide` reads.
pub(super) fn halves(score: i128) -> (i64, Option<i64>) {
    (score as i64, i64::try_from(score).is_err().then_some((score >> 64) as i64))
}

pub(super) fn entry(row: Model) -> Result<UserEntry> {
    let part = row.part.parse().map_err(Error::internal)?;
    let slot = Slot { board: row.board, window: row.window_no as u8, period: row.period, part };
    let entry = Entry {
        score: wide(row.score, row.score_high),
        tiebreaks: from_optional_json(row.tiebreaks.as_deref())?,
        reached: row.reached,
        since: row.since,
        count: row.increments,
        achieved_at: row.achieved_at,
        streak: Streak {
            operator: OPERATORS.get(row.streak_operator as usize).copied().flatten(),
            since: row.streak_since,
            latest: row.streak_latest,
        },
        metadata: row.metadata,
        segments: from_optional_json(row.segments.as_deref())?,
        hidden: row.hidden,
        stage: row.stage,
        tally: from_optional_json(row.tally.as_deref())?,
    };
    Ok((row.user_id, slot, entry))
}

fn entry_row(user_id: &str, slot: Slot, entry: &Entry) -> Model {
    let (score, score_high) = halves(entry.score);
    Model {
        user_id: user_id.into(),
        board: slot.board,
        window_no: slot.window.into(),
        period: slot.period,
        part: slot.part.into(),
        score,
        score_high,
        tiebreaks: list_to_json(&entry.tiebreaks),
        reached: entry.reached,
        since: entry.since,
        increments: entry.count,
        achieved_at: entry.achieved_at,
        streak_operator: OPERATORS.iter().take_while(|each| **each != entry.streak.operator).count() as i16,
        streak_since: entry.streak.since,
        streak_latest: entry.streak.latest,
        metadata: entry.metadata.clone(),
        segments: (!entry.segments.is_empty()).then(|| to_json(&entry.segments)),
        hidden: entry.hidden,
        stage: entry.stage.clone(),
        tally: entry.tally.as_ref().map(to_json),
    }
}

pub(super) fn membership(user_id: &str, slot: Slot, (attribute, value): &(u8, String)) -> memberships::Model {
    memberships::Model {
        board: slot.board,
        window_no: slot.window.into(),
        period: slot.period,
        part: slot.part.into(),
        attribute: (*attribute).into(),
        segment: value.clone(),
        user_id: user_id.into(),
    }
}

impl Sql<'_> {
    pub async fn entries(&self, wanted: impl Iterator<Item = (&str, Slot)>) -> Result<Vec<UserEntry>> {
        let [entries, periods] = look_up_keys(wanted);
        let mut rows = self.find::<Entity>(&ENTRY_KEY, entries).await?;
        rows.extend(self.find::<Entity>(PERIOD_KEY, periods).await?);
        rows.into_iter().map(entry).collect()
    }
}

impl Writes {
    pub fn add_entry(&mut self, user_id: &str, slot: Slot, entry: &Entry) {
        self.new_entries.push(entry_row(user_id, slot, entry));
    }

    pub fn replace_entry(&mut self, user_id: &str, slot: Slot, entry: &Entry, address: Option<RowAddress>) {
        self.entries.push(entry_row(user_id, slot, entry));
        self.entry_addresses.push(address);
    }

    pub fn delete_entry(&mut self, user_id: &str, slot: Slot) {
        self.deleted.entries.push(entry_key(user_id, slot));
    }

    pub fn set_memberships(&mut self, user_id: &str, slot: Slot, [before, after]: [&[(u8, String)]; 2]) {
        let row = |segment| membership(user_id, slot, segment);
        self.deleted.memberships.extend(before.iter().filter(|segment| !after.contains(segment)).map(row));
        self.memberships.extend(after.iter().filter(|segment| !before.contains(segment)).map(row));
    }
}
