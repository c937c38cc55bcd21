//! Users' names: which are refused, which count as the same, and how they are found.
//!
//! [`fold`] and [`later_parts`] decide what is stored for search, so a change to either needs a migration.

use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::model::error::{Result, error, require};
use crate::model::limits::NAME_CHARS;

/// How many words of a name, after its first, a search can start at.
const LATER_WORDS: usize = 8;

/// Unicode counts it as a symbol, but it draws nothing.
const BLANK_BRAILLE: char = '\u{2800}';

pub(super) fn is_mark(character: char) -> bool {
    GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(character))
}

/// Joiners, direction marks, fillers and the like. Within a name they may shape their neighbours.
fn is_invisible(character: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == BLANK_BRAILLE
}

fn code_point(character: char) -> String {
    format!("U+{:04X}", u32::from(character))
}

/// Refuses a name that shows nothing, or that would disturb the row it stands in.
pub fn check(name: &str) -> Result<()> {
    for character in name.chars() {
        let effect = match character {
            '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => "breaks the line",
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => "changes the direction of the text after it",
            _ if character.is_control() => "is a control character",
            _ => continue,
        };
        let character = code_point(character);
        return Err(error!(BadUserInput, "The name contains {character}, which {effect}. Remove it."));
    }
    let shows = |character| !(is_blank(character) || is_invisible(character) || is_mark(character));
    require!(
        name.chars().any(shows),
        BadUserInput,
        "The name shows nothing: {} is invisible. Add a letter, a digit or a symbol.",
        code_point(name.trim().chars().next().unwrap_or(' '))
    );
    Ok(())
}

/// Equal for names that differ only in letter case, spacing, invisible characters or Unicode form.
pub fn reading(name: &str) -> String {
    let plain = if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        // Going through upper case also joins ß with ss, and ς with σ.
        let visible = name.chars().filter(|character| !is_invisible(*character));
        visible
            .nfkd()
            .flat_map(char::to_lowercase)
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
            .collect()
    };
    plain.split(is_blank).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A name or a search as it is compared: its [`reading`], without accents.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for character in reading(name).chars() {
        match character {
            // The accents of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic.
            // Marks of other scripts make other letters.
            '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5BD}' | '\u{64B}'..='\u{652}' => {}
            // Unicode does not take these apart.
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'þ' => folded.push_str("th"),
            'đ' | 'ð' => folded.push('d'),
            'ħ' => folded.push('h'),
            'ł' => folded.push('l'),
            'ø' => folded.push('o'),
            '’' => folded.push('\''),
            _ => folded.push(character),
        }
    }
    folded.truncate(folded.char_indices().nth(NAME_CHARS).map_or(folded.len(), |(end, _)| end));
    folded
}

/// A folded name from each later word on: for "maria del mar", "del mar" and "mar".
pub fn later_parts(folded: &str) -> impl Iterator<Item = &str> {
    let in_word =
        |character: char| character.is_alphanumeric() || (!character.is_ascii() && is_mark(character));
    let neighbours = folded.chars().zip(folded.char_indices().skip(1));
    neighbours
        .filter(move |(before, (_, character))| *before == ' ' || (!in_word(*before) && in_word(*character)))
        .map(|(_, (start, _))| &folded[start..])
        .take(LATER_WORDS)
}

/// A place in the results of a search: the part of a folded name that matched, and whose it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Match {
    pub text: String,
    pub user_id: String,
}

impl Match {
    /// The one place at which a user is listed, however many of their words match. That of the whole
    /// name if none does, as for a user who is found by id.
    pub fn first(user_id: &str, name: &str, prefix: &str) -> Self {
        let folded = fold(name);
        let matching = later_parts(&folded).filter(|part| part.starts_with(prefix));
        let text = if folded.starts_with(prefix) { &folded } else { matching.min().unwrap_or(&folded) };
        Self { text: text.to_owned(), user_id: user_id.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    #[test]
    fn folding_drops_accents_but_keeps_the_letters_of_other_scripts_apart() {
        assert_eq!(fold(" Søren  ŁUKASZ Straße Nguyễn İpek"), "soren lukasz strasse nguyen ipek");
        assert_ne!(fold("かき"), fold("がき"));
        assert_ne!(fold("कल"), fold("काल"));
    }

    #[test]
    fn a_word_starts_after_a_space_or_punctuation() {
        assert_eq!(Vec::from_iter(later_parts("anne-marie o'neil")), ["marie o'neil", "o'neil", "neil"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_name_reads_the_same_in_every_unicode_form(name in "[\\p{Latin}\\p{Greek}\\p{Hangul} \u{301}]{0,12}") {
            for form in [name.nfc().collect::<String>(), name.nfd().collect()] {
                prop_assert_eq!(reading(&form), reading(&name));
            }
        }
    }
}
