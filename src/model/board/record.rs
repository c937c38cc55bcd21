//! What has happened to a window: which seasons have ended, which periods are final, its snapshots and
//! its league.
//!
//! It is stored with the board's settings, so that nodes, the index and cached results all learn of it as they
//! learn of an edit.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Structure;
use crate::model::Seq;
use crate::model::league::LeagueRecord;
use crate::model::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WindowRecord {
    /// In a manual window, when each season but the first began.
    pub season_starts: Vec<Time>,
    /// The starts of the periods that take no more writes, and whose results are being copied.
    pub closed: BTreeSet<Time>,
    /// In order, without overlaps.
    finals: Vec<FinalSpan>,
    /// Oldest first.
    pub archives: Vec<Archive>,
    /// Whether a period was ever closed. Empty ones before `finalAfter` was set are final without that.
    pub has_results: bool,
    /// Set while the window has `finalAfter`.
    pub automatic: Option<Automatic>,
    /// `keepPeriods` has dropped final periods before this time. The ledger can't bring those back.
    pub dropped_before: Option<Time>,
    /// Set while the window has `history`.
    pub snapshots: Option<Snapshots>,
    /// Set once the window has a league.
    pub league: Option<LeagueRecord>,
}

/// The periods that start in this stretch of time are final.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FinalSpan {
    time: Range<Time>,
    archive: Seq,
}

/// The rules that some periods were made final under. Their results are filed under its id, as a board's entries
/// are under its incarnation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Archive {
    /// Negative, which tells it from an incarnation.
    pub id: Seq,
    pub rules: ArchivedRules,
}

/// All that decides what a final ranking shows, and nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArchivedRules {
    pub structure: Structure,
    pub league: Option<LeagueRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Automatic {
    /// The periods from this time on become final.
    pub from: Time,
    /// When `finalAfter` was set. An empty period that was due by then is not announced.
    pub set_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshots {
    /// They are filed under this.
    pub series: Seq,
    /// The one that was stored last.
    pub last: Option<Seq>,
    /// The next one on the schedule is the first after this time.
    pub scheduled_through: Time,
}

impl Default for WindowRecord {
    fn default() -> Self {
        Self::BLANK
    }
}

impl WindowRecord {
    pub const BLANK: Self = Self {
        season_starts: Vec::new(),
        closed: BTreeSet::new(),
        finals: Vec::new(),
        archives: Vec::new(),
        has_results: false,
        automatic: None,
        dropped_before: None,
        snapshots: None,
        league: None,
    };

    /// Only the seasons outlast a clearing of the board.
    pub fn clear(&mut self) {
        *self = Self { season_starts: std::mem::take(&mut self.season_starts), ..Self::BLANK };
    }

    /// The archive of the period that starts at this time, if it is final.
    pub fn archive_of(&self, period: Time) -> Option<Seq> {
        let span = self.finals.get(self.finals.partition_point(|span| span.time.end <= period))?;
        span.time.contains(&period).then_some(span.archive)
    }

    /// The first stretch of time from `time` on in which no period is final.
    pub fn first_open(&self, mut time: Time) -> Range<Time> {
        for span in &self.finals {
            if span.time.start > time {
                return time..span.time.start;
            }
            time = time.max(span.time.end);
        }
        time..Time::MAX
    }

    pub fn has_finals_before(&self, time: Time) -> bool {
        self.finals.first().is_some_and(|span| span.time.start < time)
    }

    /// No period in `time` may be final yet.
    pub fn make_final(&mut self, time: Range<Time>, archive: Seq) {
        self.closed.retain(|period| !time.contains(period));
        let place = self.finals.partition_point(|span| span.time.start < time.start);
        self.finals.insert(place, FinalSpan { time, archive });
        self.finals.dedup_by(|later, earlier| {
            let joins = earlier.time.end == later.time.start && earlier.archive == later.archive;
            if joins {
                earlier.time.end = later.time.end;
            }
            joins
        });
    }

    /// The last archive if it has these rules, and otherwise a new one that is numbered by `seq`.
    pub fn archive_for(&mut self, rules: ArchivedRules, seq: Seq) -> Seq {
        match self.archives.last() {
            Some(last) if last.rules == rules => last.id,
            _ => {
                self.archives.push(Archive { id: -seq, rules });
                -seq
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn spans_say_what_a_list_of_final_periods_would(made_final in prop::collection::vec((0..12_i64, -2..0_i64), 0..20)) {
            let (mut record, mut list) = (WindowRecord::BLANK, BTreeMap::new());
            for (period, archive) in made_final {
                list.entry(period).or_insert_with(|| {
                    record.make_final(period..period + 1, archive);
                    archive
                });
            }
            for period in 0..13 {
                prop_assert_eq!(record.archive_of(period), list.get(&period).copied());
                let start = (period..14).find(|later| !list.contains_key(later)).unwrap();
                let end = list.range(start..).next().map_or(Time::MAX, |(end, _)| *end);
                prop_assert_eq!(record.first_open(period), start..end);
            }
            let changes = list.iter().filter(|(period, archive)| list.get(&(*period - 1)) != Some(archive));
            prop_assert_eq!(record.finals.len(), changes.count());
        }
    }
}
