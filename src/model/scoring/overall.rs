//! A user's overall result on a board with stages.
//!
//! It is a function of their results in the stages: [`Tally::of`]. The overall entry keeps its tally, so that a
//! write can mostly put it right from the one stage that has changed, however many others there are.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::board::Board;
use crate::model::board::stages::StageRules;
use crate::model::error::Result;
use crate::model::scoring::decimal::out_of_range;
use crate::model::scoring::entry::{Entry, compare_results};
use crate::model::time::Time;

/// The score, the tiebreaks, and the time and number of the write that reached them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StageResult(i128, Vec<i64>, (Time, Seq));

impl StageResult {
    fn of(entry: &Entry) -> Self {
        Self(entry.score, entry.tiebreaks.clone(), (entry.achieved_at, entry.reached))
    }

    /// `Less` is better. Of equal results the earlier counts, so that another of the same changes nothing.
    fn compare(&self, other: &Self, board: &Board) -> Ordering {
        compare_results(board, (other.0, &other.1), (self.0, &self.1)).then(self.2.cmp(&other.2))
    }
}

/// Of the stages that count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Sums {
    score: i128,
    tiebreaks: Vec<i128>,
    /// When the last of their results was reached, which places the user among ties.
    latest: Option<(Time, Seq)>,
}

impl Sums {
    fn add(&mut self, sign: i128, StageResult(score, tiebreaks, reached): &StageResult) {
        self.score += sign * score;
        self.tiebreaks.resize(tiebreaks.len(), 0);
        self.tiebreaks.iter_mut().zip(tiebreaks).for_each(|(sum, value)| *sum += sign * i128::from(*value));
        self.latest = self.latest.max(Some(*reached));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// How many the user has a result in.
    stages: usize,
    sums: Sums,
    /// Under `best`, the results that count, best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    best: Vec<StageResult>,
}

impl Tally {
    pub fn of<'a>(board: &Board, rules: &StageRules, stages: impl Iterator<Item = &'a Entry>) -> Self {
        let mut results = Vec::from_iter(stages.map(StageResult::of));
        let mut tally = Self { stages: results.len(), ..Self::default() };
        if let Some(best) = rules.best {
            results.sort_unstable_by(|left, right| left.compare(right, board));
            results.truncate(best);
            tally.best.clone_from(&results);
        }
        results.iter().for_each(|result| tally.sums.add(1, result));
        tally
    }

    /// After one stage's result has come, changed or gone. `None` if that takes a look at the other stages.
    pub fn after(
        mut self,
        board: &Board,
        rules: &StageRules,
        [old, new]: [Option<&Entry>; 2],
    ) -> Option<Self> {
        let (old, new) = (old.map(StageResult::of), new.map(StageResult::of));
        let had_uncounted = rules.best.is_some_and(|best| self.stages > best);
        self.stages = self.stages + usize::from(new.is_some()) - usize::from(old.is_some());
        let Some(best) = rules.best else {
            let latest = self.sums.latest;
            let loses_latest =
                old.as_ref().map(|old| old.2) == latest && new.as_ref().map(|new| new.2) < latest;
            old.iter().for_each(|old| self.sums.add(-1, old));
            new.iter().for_each(|new| self.sums.add(1, new));
            return (!loses_latest).then_some(self);
        };

        // The best of the uncounted results may move up, unless the new one is at least as good as all that counted.
        let stays_counted =
            |new: &StageResult| self.best.last().is_some_and(|last| new.compare(last, board).is_le());
        let place = self.best.iter().position(|counted| Some(counted) == old.as_ref());
        if had_uncounted && place.is_some() && !new.as_ref().is_some_and(stays_counted) {
            return None;
        }
        place.into_iter().for_each(|place| drop(self.best.remove(place)));
        if let Some(new) = new {
            let place = self.best.partition_point(|counted| counted.compare(&new, board).is_lt());
            self.best.insert(place, new);
            self.best.truncate(best);
        }
        self.sums = Sums::default();
        self.best.iter().for_each(|result| self.sums.add(1, result));
        Some(self)
    }

    /// `stage` is any of the user's entries in the stages, whose segments the overall entry shares.
    pub fn into_entry(
        self,
        board: &Board,
        rules: &StageRules,
        stage: &Entry,
        since: Seq,
    ) -> Result<Option<Entry>> {
        let Some((achieved_at, reached)) = self.sums.latest else { return Ok(None) };
        let counted = self.stages.min(rules.best.unwrap_or(usize::MAX));
        let in_range =
            |sum: &i128| i64::try_from(*sum).map_err(|_| out_of_range(board.decimal(*sum), board.decimals));
        Ok(Some(Entry {
            score: rules.combine.of(self.sums.score, counted as i64),
            tiebreaks: self.sums.tiebreaks.iter().map(in_range).collect::<Result<_>>()?,
            reached,
            since,
            count: self.stages as i64,
            achieved_at,
            segments: stage.segments.clone(),
            tally: Some(Box::new(self)),
            ..Entry::default()
        }))
    }
}

/// The overall entry that these entries of one period's stages make.
pub fn overall_entry(board: &Board, rules: &StageRules, stages: &[&Entry]) -> Result<Option<Entry>> {
    let Some(oldest) = stages.iter().min_by_key(|stage| stage.since) else { return Ok(None) };
    Tally::of(board, rules, stages.iter().copied()).into_entry(board, rules, oldest, oldest.since)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::model::board::lane::Lane;
    use crate::model::board::{Lineage, Settings};
    use crate::model::ranking::Measure;
    use crate::model::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_tally_that_is_put_right_equals_one_that_is_made_afresh(
            best in prop::option::of(1..4_usize),
            changes in prop::collection::vec((0..6_u8, prop::option::weighted(0.8, (-2..3_i128, 0..4_i64))), 1..40),
        ) {
            let board = Board::new("b".into(), Lineage::new(1, Lane::OF_DEFAULT_BOARD), Settings::default()).unwrap();
            let rules = StageRules { combine: Measure::Sum, best, at_least: 1, ids: None };
            let (mut stages, mut tally) = (BTreeMap::new(), Tally::default());
            for (reached, (stage, result)) in (0..).zip(changes) {
                let new = result.map(|(score, achieved_at)| Entry { score, achieved_at, reached, ..Entry::default() });
                let old = stages.remove(&stage);
                stages.extend(new.clone().map(|new| (stage, new)));
                let afresh = Tally::of(&board, &rules, stages.values());
                if let Some(put_right) = tally.after(&board, &rules, [old.as_ref(), new.as_ref()]) {
                    prop_assert_eq!(&put_right, &afresh);
                }
                tally = afresh;
            }
        }
    }
}
