//! Trending scores. Old increments are never shrunk; new ones are grown by `2^(time / half-life)`, so
//! the order holds as time passes. A weight keeps a 64-bit exponent of its own and never overflows.

use crate::model::time::{Micros, Time};

/// The exponent in the high half, and the bits of a double in `[1, 2)` in the low half. Weights
/// compare as integers.
pub type Weight = i128;

const FRACTION_BITS: u32 = 52;
const ONE: u64 = 1.0_f64.to_bits();

fn pack(value: f64, exponent: i64) -> Weight {
    let bits = value.to_bits();
    let own_exponent = (bits >> FRACTION_BITS) as i64 - (ONE >> FRACTION_BITS) as i64;
    let mantissa = ONE | (bits & ((1 << FRACTION_BITS) - 1));
    (i128::from(exponent + own_exponent) << 64) | i128::from(mantissa)
}

/// The weight as a double, divided by `2^exponent`.
fn unpack(weight: Weight, exponent: i64) -> f64 {
    f64::from_bits(weight as u64) * (((weight >> 64) as i64 - exponent) as f64).exp2()
}

/// `2^(time / half_life)`, as a factor in `[1, 2)` and a whole exponent.
fn growth(time: Time, half_life: Micros) -> (f64, i64) {
    ((time.rem_euclid(half_life) as f64 / half_life as f64).exp2(), time.div_euclid(half_life))
}

/// The weight of a positive amount at that time.
pub fn weigh(units: f64, time: Time, half_life: Micros) -> Weight {
    let (factor, exponent) = growth(time, half_life);
    pack(units * factor, exponent)
}

pub fn add(left: Weight, right: Weight) -> Weight {
    let exponent = (left.max(right) >> 64) as i64;
    pack(unpack(left, exponent) + unpack(right, exponent), exponent)
}

pub fn multiply(weight: Weight, factor: f64) -> Weight {
    pack(f64::from_bits(weight as u64) * factor, (weight >> 64) as i64)
}

/// `None` if nothing is left.
pub fn subtract(whole: Weight, part: Weight) -> Option<Weight> {
    let exponent = (whole >> 64) as i64;
    (whole > part).then(|| pack(unpack(whole, exponent) - unpack(part, exponent), exponent))
}

/// What is left of a weight at that time, rounded to whole units.
pub fn shown(weight: Weight, time: Time, half_life: Micros) -> i128 {
    let (factor, exponent) = growth(time, half_life);
    let near = (unpack(weight, exponent) / factor).round() as i128;
    // Ranges and fading compare weights with `least_showing`; at a half, the rounding must agree.
    match near {
        0..=0xFFFF_FFFF_FFFF if weight >= least_showing(near + 1, time, half_life) => near + 1,
        1..=0xFFFF_FFFF_FFFF if weight < least_showing(near, time, half_life) => near - 1,
        _ => near,
    }
}

/// The least weight that shows as `units` (1 or more) at that time.
pub fn least_showing(units: i128, time: Time, half_life: Micros) -> Weight {
    weigh(units as f64 - 0.5, time, half_life)
}

/// Whether less than a millionth of a unit is left, so that dropping it changes no score that is shown.
pub fn is_negligible(weight: Weight, time: Time, half_life: Micros) -> bool {
    weight < weigh(1e-6, time, half_life)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::time::{DAY, HOUR, SECOND};

    #[test]
    fn a_weight_halves_in_each_half_life_whatever_the_year() {
        for half_life in [SECOND, HOUR, 30 * DAY] {
            for start in [-DAY - 7, 1_800_000_000 * SECOND + 123, 9_000_000_000 * SECOND] {
                let old = weigh(100_000.0, start, half_life);
                let new = weigh(60_000.0, start + half_life, half_life);
                assert!(new > old);
                assert_eq!(shown(old, start + half_life, half_life), 50_000);
                assert_eq!(shown(add(old, new), start + 2 * half_life, half_life), 55_000);
                assert_eq!(shown(old, start + 5_000 * half_life, half_life), 0);
            }
        }
    }
}
