//! The operator's list of words that players may not have in their names.

use foldhash::HashSet;
use unicode_security::skeleton;

use super::name;

/// A shorter word is part of too many harmless ones, so it counts only as a whole word.
const COUNTS_WITHIN_A_WORD: usize = 4;
/// From this length, a word is unlikely to form by chance across the gap between two others.
const COUNTS_ANYWHERE: usize = 6;

/// Words and names are compared by the shapes of their letters: see [`shape`].
#[derive(Debug, Default)]
pub struct BlockedWords {
    blocked: HashSet<Vec<char>>,
    /// Whole words that are harmless, although they hold a blocked one.
    allowed: HashSet<Vec<char>>,
    /// The length of the longest that is blocked.
    longest: usize,
}

impl BlockedWords {
    /// One word or phrase on each line, or between commas. A line that starts with `#` is a comment, and `!`
    /// marks a word that is allowed.
    pub fn parse(text: &str) -> Self {
        let mut list = Self::default();
        let lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{FEFF}').trim());
        for item in
            lines.filter(|line| !line.starts_with('#')).flat_map(|line| line.split([',', ';', '\t', '|']))
        {
            let item = item.trim().trim_matches('"');
            match item.strip_prefix('!') {
                Some(word) => list.allowed.insert(shape(word, Symbols::AreGaps)),
                None => list.blocked.insert(shape(item, Symbols::AreLetters)),
            };
        }
        list.blocked.remove(&Vec::new());
        list.longest = list.blocked.iter().map(Vec::len).max().unwrap_or(0);
        list
    }

    pub fn blocks(&self, name: &str) -> bool {
        if self.blocked.is_empty() {
            return false;
        }
        // Some letters look like others only as capitals, and "!" may be an "i" or the end of a word.
        let as_capitals = String::from_iter(name.chars().flat_map(looks_like));
        let readings =
            [name, &as_capitals].map(|name| [(name, Symbols::AreGaps), (name, Symbols::AreLetters)]);
        readings.concat().into_iter().any(|(name, symbols)| self.is_in(name, symbols))
    }

    fn is_in(&self, name: &str, symbols: Symbols) -> bool {
        let (mut letters, mut gaps) = (Vec::new(), vec![0]);
        for word in words(name, symbols) {
            let word = shape(word, symbols);
            let is_allowed = self.allowed.contains(&word);
            letters.extend(if is_allowed { vec![' '] } else { word });
            gaps.push(letters.len());
        }
        let counts = |start: usize, end: usize| {
            let is_whole = gaps.contains(&start) && gaps.contains(&end);
            let is_within_a_word = !gaps.iter().any(|gap| (start + 1..end).contains(gap));
            is_whole || end - start >= if is_within_a_word { COUNTS_WITHIN_A_WORD } else { COUNTS_ANYWHERE }
        };
        let mut stretches = (1..=letters.len())
            .flat_map(|end| (end.saturating_sub(self.longest)..end).map(move |start| (start, end)));
        stretches.any(|(start, end)| self.blocked.contains(&letters[start..end]) && counts(start, end))
    }
}

/// How to read digits, and signs such as `@`.
#[derive(Clone, Copy, PartialEq)]
enum Symbols {
    AreGaps,
    AreLetters,
}

fn stand_in_for(symbol: char) -> Option<char> {
    let pairs =
        [("0", 'o'), ("1!|", 'i'), ("3€", 'e'), ("4@", 'a'), ("5$", 's'), ("7", 't'), ("8", 'b'), ("9", 'g')];
    pairs.into_iter().find(|(symbols, _)| symbols.contains(symbol)).map(|(_, letter)| letter)
}

fn is_letter(character: char, symbols: Symbols) -> bool {
    character.is_alphabetic()
        || (symbols == Symbols::AreLetters && (character.is_numeric() || stand_in_for(character).is_some()))
}

/// The letters that Unicode says can be taken for this one. ASCII stays, since "m" would become "rn".
fn looks_like(character: char) -> Vec<char> {
    if character.is_ascii() {
        vec![character]
    } else {
        skeleton(character.encode_utf8(&mut [0; 4])).collect()
    }
}

/// Split at whatever is no letter, and where a capital follows a small letter.
fn words(name: &str, symbols: Symbols) -> Vec<&str> {
    let is_gap = |character| !is_letter(character, symbols) && !name::is_mark(character);
    let (mut words, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (index, character) in name.char_indices() {
        if is_gap(character) || is_gap(previous) || (previous.is_lowercase() && character.is_uppercase()) {
            words.push(&name[start..index]);
            start = index;
        }
        previous = character;
    }
    words.push(&name[start..]);
    words
}

/// Its letters, without case or accents, and with one for all that look alike.
fn shape(text: &str, symbols: Symbols) -> Vec<char> {
    let plain = name::fold(&String::from_iter(name::fold(text).chars().flat_map(looks_like)));
    let letters = plain.chars().filter(|character| is_letter(*character, symbols));
    letters.map(|letter| stand_in_for(letter).unwrap_or(if letter == 'l' { 'i' } else { letter })).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIST: &str = "# Rude\nnitwit\nprat\nrat\nbig oaf\nдурак\n!Pratt\n";

    #[test]
    fn case_spacing_and_look_alike_letters_hide_no_word() {
        let names = "NITWIT|n i t w i t|xXnit_witXx|N1tw!t|nïtwît|ｎｉｔｗｉｔ|nitwit99|nit\u{200B}wit|NlTWlT|nіtwіt|𝐧𝐢𝐭𝐰𝐢𝐭|\
            РRАТ|prats|p.r.a.t|pr@t|Rat|r a t|BigRat|rat!|rat7|the r4t|BigOaf|big-oaf|ДУРАК|дypaк";
        for name in names.split('|') {
            assert!(BlockedWords::parse(LIST).blocks(name), "{name}");
        }
    }

    #[test]
    fn a_short_word_inside_others_and_an_allowed_word_pass() {
        for name in ["Pirate", "Oscar Atkins", "Philip Rathbone", "Chris Pratt", "Big", "山田", "42", ""] {
            assert!(!BlockedWords::parse(LIST).blocks(name), "{name}");
        }
        assert!(BlockedWords::parse(LIST).blocks("Pratt the prat"));
    }

    #[test]
    fn a_list_may_be_saved_in_any_usual_way() {
        for text in [
            "\u{FEFF}Nitwit\r\n\r\nPRAT\r\n",
            "nitwit, prat,",
            "\"nitwit\";\"prat\"",
            "nitwit\tprat",
            "nitwit\rprat",
        ] {
            assert_eq!(
                BlockedWords::parse(text).blocked,
                BlockedWords::parse("nitwit\nprat").blocked,
                "{text:?}"
            );
        }
    }
}
