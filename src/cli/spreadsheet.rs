//! What export writes and import reads back: column names, and text that stays text.
//!
//! A spreadsheet runs a cell that starts with `=`, `+`, `-` or `@`, so such a cell gets an apostrophe in
//! front. So does text after a semicolon, tab or line break, where a spreadsheet that expects another
//! separator starts a new cell; and text with spaces at either end, which import would trim.

pub const RANK: &str = "rank";
pub const USER_ID: &str = "user_id";
pub const NAME: &str = "name";
pub const SCORE: &str = "score";
pub const AT: &str = "at";
/// What an export calls `at`.
pub const ACHIEVED_AT: &str = "achieved_at";
pub const REF: &str = "ref";
pub const STAGE: &str = "stage";
/// In the export of an overall ranking, in place of `stage`.
pub const STAGE_COUNT: &str = "stage_count";
pub const PRIZE: &str = "prize";
pub const TIEBREAK_PREFIX: &str = "tiebreak:";
pub const ATTRIBUTE_PREFIX: &str = "attribute:";

const GUARD: char = '\'';
const CELL_BREAKS: [char; 4] = [';', '\t', '\n', '\r'];
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Whether two headers are the same but for case, spacing and punctuation: `User ID` and `user_id`.
pub fn same_header(one: &str, other: &str) -> bool {
    fn letters(header: &str) -> impl Iterator<Item = char> {
        header.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    one == other || (letters(one).next().is_some() && letters(one).eq(letters(other)))
}

/// The headers that a board with stages keeps for itself.
pub fn stage_headers(has_stages: bool) -> &'static [&'static str] {
    if has_stages { &[STAGE, STAGE_COUNT] } else { &[] }
}

/// The headers of a board's tiebreakers and of its attributes. A name that another column has too, or that
/// is `taken`, gets its kind in front, as in `tiebreak:rank`.
pub fn extra_headers(
    tiebreakers: &[&str],
    attributes: &[&str],
    taken: &[&str],
) -> (Vec<String>, Vec<String>) {
    let all = [&[RANK, USER_ID, NAME, SCORE, AT, ACHIEVED_AT], taken, tiebreakers, attributes].concat();
    let headers = |prefix: &str, names: &[&str]| {
        let header = |name: &&str| match all.iter().filter(|other| same_header(name, other)).count() {
            1 => name.to_string(),
            _ => format!("{prefix}{name}"),
        };
        names.iter().map(header).collect()
    };
    (headers(TIEBREAK_PREFIX, tiebreakers), headers(ATTRIBUTE_PREFIX, attributes))
}

pub fn guard(text: &str) -> String {
    let mut cell = String::with_capacity(text.len());
    for (piece, needs_guard) in pieces(text) {
        if needs_guard {
            cell.push(GUARD);
        }
        cell.push_str(piece);
    }
    cell
}

/// The text of a cell: trimmed, unless it was guarded, and without its guards.
pub fn unguard(cell: &str) -> String {
    if !cell.contains(GUARD) {
        return cell.trim().to_owned();
    }
    let cell = if cell.starts_with(GUARD) { cell } else { cell.trim() };
    pieces(cell)
        .map(|(piece, needs_guard)| piece.strip_prefix(GUARD).filter(|_| needs_guard).unwrap_or(piece))
        .collect()
}

/// The parts that could become cells, and whether each needs a guard. Guards themselves are looked past,
/// so the answer is the same before and after guarding.
fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let bare = text.trim_start_matches(GUARD);
    let is_padded = bare.trim() != bare;
    text.split_inclusive(CELL_BREAKS).enumerate().map(move |(position, piece)| {
        let start =
            piece.trim_start_matches(|letter: char| matches!(letter, GUARD | '"') || letter.is_whitespace());
        (piece, start.starts_with(FORMULA_STARTS) || (position == 0 && is_padded))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_guarded_wherever_a_cell_could_start() {
        assert_eq!(guard("=1+1"), "'=1+1");
        assert_eq!(guard("@home"), "'@home");
        assert_eq!(guard("\t-2"), "'\t'-2");
        assert_eq!(guard("a;=SUM(A1)"), "a;'=SUM(A1)");
        assert_eq!(guard("'=typed"), "''=typed");
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in ["Mia", "'t Hooft", "Anne-Marie", "a=b", "雪碧 🥤", ""] {
            assert_eq!((guard(text), unguard(text)), (text.to_owned(), text.to_owned()));
        }
    }

    #[test]
    fn a_name_that_two_columns_share_gets_its_kind() {
        let (tiebreaks, attributes) = extra_headers(&["time", "Rank", "team"], &["team", "stage"], &[]);
        assert_eq!(tiebreaks, ["time", "tiebreak:Rank", "tiebreak:team"]);
        assert_eq!(attributes, ["attribute:team", "stage"]);
        assert_eq!(extra_headers(&[], &["Stage"], stage_headers(true)).1, ["attribute:Stage"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn any_text_comes_back_whole(text in "['\"=+@ ;\t\r\na-]{0,8}") {
            let cell = guard(&text);
            assert!(cell.split(CELL_BREAKS).all(|piece| !piece.trim_start().starts_with(FORMULA_STARTS)));
            assert_eq!(unguard(&cell), text);
        }
    }
}
