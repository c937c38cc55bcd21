//! GraphQL strings may hold `\u{1F600}` and the surrogate pair `\uD83D\uDE00`. The library's parser knows
//! neither, so they are replaced with their characters before it sees the document.

use std::borrow::Cow;

use super::text::{skip_block_string, skip_comment, skip_string};

/// Leaves a malformed escape as it is, for the parser to refuse.
pub fn expand_escapes(document: &str) -> Cow<'_, str> {
    if !document.contains("\\u") {
        return Cow::Borrowed(document);
    }
    let mut expanded = String::with_capacity(document.len());
    let mut rest = document;
    while let Some(start) = rest.find(['"', '#']) {
        expanded.push_str(&rest[..start]);
        rest = &rest[start..];
        // In comments and block strings, a backslash is only a backslash.
        let (after, has_escapes) = match rest.as_bytes() {
            [b'"', b'"', b'"', inside @ ..] => (skip_block_string(inside), false),
            [b'"', inside @ ..] => (skip_string(inside), true),
            comment => (skip_comment(comment), false),
        };
        let (token, after) = rest.split_at(rest.len() - after.len());
        if has_escapes {
            expanded.push_str(&expand_string(token));
        } else {
            expanded.push_str(token);
        }
        rest = after;
    }
    Cow::Owned(expanded + rest)
}

/// Takes a string with its quotes. Spaces after it keep its width, so that errors name the right column.
fn expand_string(string: &str) -> String {
    let mut expanded = String::with_capacity(string.len());
    let mut rest = string;
    while let Some((plain, escape)) = rest.split_once('\\') {
        expanded.push_str(plain);
        if let Some((character, after)) = braced(escape).or_else(|| surrogate_pair(escape)) {
            match character {
                '"' | '\\' | '\n' | '\r' => expanded.extend(character.escape_default()),
                _ => expanded.push(character),
            }
            rest = after;
        } else {
            // The escaped character goes along, as it may be a backslash itself.
            let mut characters = escape.chars();
            expanded.push('\\');
            expanded.extend(characters.next());
            rest = characters.as_str();
        }
    }
    expanded.push_str(rest);
    let padding = string.chars().count() - expanded.chars().count();
    expanded + &" ".repeat(padding)
}

/// `u{1F600}`, and the text after it.
fn braced(escape: &str) -> Option<(char, &str)> {
    let inside = escape.strip_prefix("u{")?;
    let (digits, after) = inside.split_at(inside.bytes().take_while(u8::is_ascii_hexdigit).count());
    let code_point = u32::from_str_radix(digits, 16).ok()?;
    Some((char::from_u32(code_point)?, after.strip_prefix('}')?))
}

/// `uD83D\uDE00`, and the text after it.
fn surrogate_pair(escape: &str) -> Option<(char, &str)> {
    let (leading, after) = code_unit(escape)?;
    let (trailing, after) = code_unit(after.strip_prefix('\\')?)?;
    let character = char::decode_utf16([leading, trailing]).next()?.ok()?;
    (character.len_utf16() == 2).then_some((character, after))
}

fn code_unit(escape: &str) -> Option<(u16, &str)> {
    let (digits, after) = escape.strip_prefix('u')?.split_at_checked(4)?;
    Some((u16::from_str_radix(digits, 16).ok()?, after))
}
