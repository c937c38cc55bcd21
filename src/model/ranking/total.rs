//! A segment's place among the others, and the sums and averages that segments and stages are ranked by.

use super::Measure;
use crate::model::Seq;
use crate::model::time::Time;

/// An average is kept with this many binary places, which tells apart any two of under 2^32 members each.
const FRACTION_BITS: u32 = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Total {
    pub sum: i128,
    pub members: i64,
    /// When the sum was reached, and the number of that change. They order equal totals.
    pub reached: (Time, Seq),
}

impl Total {
    /// After a change of the sum and the number of members, which `delta` holds. `None` once it has no members.
    pub fn after(before: Option<Self>, delta: &Self) -> Option<Self> {
        let Some(before) = before else { return (delta.members > 0).then(|| delta.clone()) };
        let reached = if delta.sum == 0 { before.reached } else { before.reached.max(delta.reached) };
        let after = Self { sum: before.sum + delta.sum, members: before.members + delta.members, reached };
        (after.members > 0).then_some(after)
    }
}

impl Measure {
    pub const ALL: [Self; 2] = [Self::Sum, Self::Average];

    /// The number by which this sum of so many scores is ranked.
    pub fn of(self, sum: i128, count: i64) -> i128 {
        if self == Self::Sum {
            return sum;
        }
        let count = i128::from(count);
        let fraction = (sum.rem_euclid(count) << FRACTION_BITS) / count;
        sum.div_euclid(count).saturating_mul(1 << FRACTION_BITS).saturating_add(fraction)
    }

    /// The least and the greatest such number that is shown as `units`.
    pub fn showing(self, units: i64) -> [i128; 2] {
        let (exact, half) = (self.of(units.into(), 1), 1 << (FRACTION_BITS - 1));
        match self {
            Self::Sum => [exact; 2],
            Self::Average => {
                [exact.saturating_sub(half - i128::from(units <= 0)), exact + half - i128::from(units >= 0)]
            }
        }
    }

    /// That number in the board's units. A half is rounded away from zero.
    pub fn shown(self, measured: i128) -> i128 {
        if self == Self::Sum {
            return measured;
        }
        let units = (measured.unsigned_abs() + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS;
        measured.signum() * units as i128
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    fn average((sum, members): (i64, i64)) -> i128 {
        Measure::Average.of(sum.into(), members)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn averages_compare_and_round_as_fractions_do(
            [left, right] in prop::array::uniform2((prop_oneof![-20..20_i64, any::<i64>()], prop_oneof![1..7_i64, 1..1_i64 << 32])),
        ) {
            let crossed = |(sum, _): (i64, i64), (_, members): (i64, i64)| i128::from(sum) * i128::from(members);
            prop_assert_eq!(average(left).cmp(&average(right)), crossed(left, right).cmp(&crossed(right, left)));
            let (sum, members) = (i128::from(left.0), i128::from(left.1));
            prop_assert_eq!(Measure::Average.shown(average(left)), (2 * sum + sum.signum() * members) / (2 * members));
            let [least, greatest] = Measure::Average.showing(left.0 / 2);
            let shown = [least - 1, least, greatest, greatest + 1].map(|measured| Measure::Average.shown(measured));
            prop_assert_eq!(shown, [-1, 0, 0, 1].map(|off| i128::from(left.0 / 2) + off));
        }
    }
}
