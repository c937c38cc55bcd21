//! A segment's place among the others, by the sum of its members' scores or by their average.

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

    /// The number that it is ranked by.
    pub fn measured(&self, measure: Measure) -> i128 {
        if measure == Measure::Sum {
            return self.sum;
        }
        let members = i128::from(self.members);
        let fraction = (self.sum.rem_euclid(members) << FRACTION_BITS) / members;
        self.sum.div_euclid(members).saturating_mul(1 << FRACTION_BITS).saturating_add(fraction)
    }
}

impl Measure {
    pub const ALL: [Self; 2] = [Self::Sum, Self::Average];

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
        Total { sum: sum.into(), members, reached: (0, 0) }.measured(Measure::Average)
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
        }
    }
}
