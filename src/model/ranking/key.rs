//! Sort keys: byte strings whose plain order is the order of a ranking, best first.
//!
//! A key is a *result* (the score, then each tiebreak) and the time and number of the write that reached it.

use crate::model::Seq;
use crate::model::board::{SortOrder, Ties};
use crate::model::limits::TIEBREAKERS;
use crate::model::time::Time;

const COLUMN: usize = 8;

/// How one ranking's keys are built.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub ties: Ties,
    order: SortOrder,
    /// 16 for totals, rolling sums and trending weights, which can outgrow 64 bits.
    score_len: usize,
    tiebreakers: [Option<SortOrder>; TIEBREAKERS],
}

/// Turns a big-endian signed integer into bytes that sort best first, and back again.
fn flip(column: &mut [u8], order: SortOrder) {
    column[0] ^= 0x80;
    if order == SortOrder::HighestFirst {
        column.iter_mut().for_each(|byte| *byte = !*byte);
    }
}

fn push_column(out: &mut Vec<u8>, bytes: &[u8], order: SortOrder) {
    let start = out.len();
    out.extend_from_slice(bytes);
    flip(&mut out[start..], order);
}

fn read_column(column: &[u8], order: SortOrder) -> i128 {
    let mut bytes = [0; 16];
    bytes[..column.len()].copy_from_slice(column);
    flip(&mut bytes, order);
    i128::from_be_bytes(bytes) >> (8 * (16 - column.len()))
}

impl Layout {
    pub fn new(
        order: SortOrder,
        ties: Ties,
        wide: bool,
        mut tiebreakers: impl Iterator<Item = SortOrder>,
    ) -> Self {
        let score_len = if wide { 2 * COLUMN } else { COLUMN };
        Self { ties, order, score_len, tiebreakers: std::array::from_fn(|_| tiebreakers.next()) }
    }

    fn tiebreakers(self) -> impl Iterator<Item = SortOrder> {
        self.tiebreakers.into_iter().flatten()
    }

    pub fn result_len(self) -> usize {
        self.score_len + COLUMN * self.tiebreakers().count()
    }

    pub fn key_len(self) -> usize {
        self.result_len() + 2 * COLUMN
    }

    pub fn push_key(self, out: &mut Vec<u8>, score: i128, tiebreaks: &[i64], time: Time, reached: Seq) {
        push_column(out, &score.to_be_bytes()[16 - self.score_len..], self.order);
        for (order, value) in self.tiebreakers().zip(tiebreaks) {
            push_column(out, &value.to_be_bytes(), order);
        }
        push_column(out, &time.to_be_bytes(), SortOrder::LowestFirst);
        out.extend_from_slice(&reached.to_be_bytes());
    }

    pub fn score(self, key: &[u8]) -> i128 {
        read_column(&key[..self.score_len], self.order)
    }

    pub fn tiebreaks(self, key: &[u8]) -> impl Iterator<Item = i128> {
        key[self.score_len..]
            .chunks(COLUMN)
            .zip(self.tiebreakers())
            .map(|(bytes, order)| read_column(bytes, order))
    }

    /// The time that a key holds, whatever its layout.
    pub fn time(key: &[u8]) -> Time {
        read_column(&key[key.len() - 2 * COLUMN..][..COLUMN], SortOrder::LowestFirst) as Time
    }

    /// Sorts just before every key with this score.
    pub fn before_score(self, score: i128) -> Vec<u8> {
        let mut bound = Vec::new();
        push_column(&mut bound, &score.to_be_bytes()[16 - self.score_len..], self.order);
        bound
    }

    /// Sorts just after every row that starts with this score or key.
    pub fn past(self, mut prefix: Vec<u8>) -> Vec<u8> {
        // In a row, the two bytes after the key are never both 0xFF.
        prefix.resize(self.key_len() + 2, 0xFF);
        prefix
    }

    /// Where a newcomer with this score and the worst tiebreaks would rank.
    pub fn newcomer(self, score: i128) -> Vec<u8> {
        let mut bound = self.past(self.before_score(score));
        if self.ties != Ties::Earliest {
            bound.truncate(self.result_len());
        }
        bound
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    fn order(highest: bool) -> SortOrder {
        if highest { SortOrder::HighestFirst } else { SortOrder::LowestFirst }
    }

    fn value() -> impl Strategy<Value = i64> {
        prop_oneof![-1..=1_i64, Just(i64::MIN), Just(i64::MAX), any::<i64>()]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn keys_sort_as_results_do_and_read_back(
            left in (value(), value(), value(), 0..i64::MAX),
            right in (value(), value(), value(), 0..i64::MAX),
            (highest, tiebreak_highest, wide) in any::<(bool, bool, bool)>(),
        ) {
            let layout = Layout::new(order(highest), Ties::Earliest, wide, [order(tiebreak_highest)].into_iter());
            let key = |(score, tiebreak, time, reached): (i64, i64, i64, i64)| {
                let mut key = Vec::new();
                layout.push_key(&mut key, score.into(), &[tiebreak], time, reached);
                key
            };
            let directed = |value: i64, highest| if highest { -i128::from(value) } else { i128::from(value) };
            let plain = |(score, tiebreak, time, reached)| (directed(score, highest), directed(tiebreak, tiebreak_highest), time, reached);
            prop_assert_eq!(key(left).cmp(&key(right)), plain(left).cmp(&plain(right)));
            prop_assert_eq!(layout.score(&key(left)), i128::from(left.0));
            prop_assert_eq!(layout.tiebreaks(&key(left)).collect::<Vec<_>>(), [i128::from(left.1)]);
            let bound = layout.before_score(left.0.into());
            prop_assert!(bound < key(left) && key(left) < layout.past(bound));
        }
    }
}
