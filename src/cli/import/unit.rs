//! What a number is counted in: the `$` of `$5`, the `pts` of `12 pts`.

const CURRENCIES: [char; 6] = ['$', '€', '£', '¥', '₹', '₩'];
/// These change the number itself, so dropping one would misread it. `e` is half an exponent.
const MULTIPLIERS: [&str; 15] = [
    "e", "k", "b", "bn", "mn", "mio", "mrd", "thousand", "million", "billion", "lakh", "crore", "千", "万",
    "億",
];

#[derive(Clone, PartialEq)]
pub enum Unit {
    None,
    /// Written with colons, as in 1:30.031.
    Clock,
    Currency(String),
    Other(String),
}

/// Takes the unit off a number. `None` if what stands around the number can't be a unit.
pub fn split(text: &str) -> Option<(Unit, String)> {
    let is_unit = |letter: char| letter.is_alphabetic() || letter == '%' || CURRENCIES.contains(&letter);
    let is_edge = |letter: char| letter.is_whitespace() || "+-−()".contains(letter);
    if !text.contains(is_unit) {
        return Some((if text.contains(':') { Unit::Clock } else { Unit::None }, text.to_owned()));
    }

    let inner = text.trim_matches(is_edge);
    let before = &inner[..inner.len() - inner.trim_start_matches(is_unit).len()];
    let after = &inner[inner.trim_end_matches(|letter| is_unit(letter) || letter == '/').len()..];
    let unit = if before.is_empty() { after } else { before };
    let number = text.replacen(unit, "", 1);

    let is_code = unit.len() == 3 && unit.bytes().all(|letter| letter.is_ascii_uppercase());
    let word = unit.to_lowercase();
    if unit.is_empty() {
        Some((Unit::None, number))
    } else if number.contains(':') || unit == "M" || MULTIPLIERS.contains(&word.as_str()) {
        None
    } else if unit.ends_with(CURRENCIES) && (before == unit || unit.chars().count() == 1) {
        Some((Unit::Currency(unit.to_owned()), number))
    } else if (before.is_empty() || is_code) && !unit.contains(CURRENCIES) {
        // 1 pt and 2 pts are in one unit, but 1 m and 2 ms are not.
        let singular = word.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&word);
        Some((Unit::Other(singular.to_owned()), number))
    } else {
        None
    }
}
