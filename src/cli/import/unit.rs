//! What a number is counted in: the `$` of `$5`, the `pts` of `12 pts`.

use std::sync::LazyLock;

use regex::Regex;

const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];
/// These change the number itself, so dropping one would misread it. `e` is half an exponent.
const MULTIPLIERS: [&str; 15] = [
    "e", "k", "b", "bn", "mn", "mio", "mrd", "thousand", "million", "billion", "lakh", "crore", "千", "万",
    "億",
];

static UNIT: LazyLock<Regex> = LazyLock::new(|| {
    let currencies = String::from_iter(CURRENCIES);
    let pattern = format!(
        r"(?x) ^ (\p{{Alphabetic}}* [{currencies}] | [A-Z]{{3}})                # In front: $  R$  USD
             | ([{currencies}] | [\p{{Alphabetic}}%/]* [\p{{Alphabetic}}%]) $    # Behind: €  pts  %  km/h"
    );
    Regex::new(&pattern).expect("the pattern is a constant")
});

#[derive(Clone, PartialEq)]
pub enum Unit {
    None,
    /// Written with colons, as in 1:30.031.
    Clock,
    Currency(String),
    Other(String),
}

/// Takes the unit off a number. `None` if it is a multiplier.
pub fn split(text: &str) -> Option<(Unit, String)> {
    if text.contains(':') {
        return Some((Unit::Clock, text.to_owned()));
    }
    // A sign may stand outside the unit, as in -$5 and ($5).
    let unsigned = text.trim_matches(|letter: char| letter.is_whitespace() || "+-−()".contains(letter));
    let Some(unit) = UNIT.find(unsigned).map(|found| found.as_str()) else {
        return Some((Unit::None, text.to_owned()));
    };
    let number = text.replacen(unit, "", 1);
    if unit.ends_with(CURRENCIES) {
        return Some((Unit::Currency(unit.to_owned()), number));
    }
    let word = unit.to_lowercase();
    if unit == "M" || MULTIPLIERS.contains(&word.as_str()) {
        return None;
    }
    // 1 pt and 2 pts are in one unit, but 1 m and 2 ms are not.
    let singular = word.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&word);
    Some((Unit::Other(singular.to_owned()), number))
}
