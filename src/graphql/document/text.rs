//! Checks a document's text before it is parsed, since the library's parser recurses without a limit.

use crate::graphql::limits::{DOCUMENT_BYTES, NESTING, TOKENS};
use crate::model::error::{Result, require};
use crate::model::limits::at_most;

pub fn check_nesting(depth: usize) -> Result<()> {
    require!(depth <= NESTING, LimitExceeded, "The document is nested more than {NESTING} deep.");
    Ok(())
}

/// The rest of the text after a string or a comment that ends with one of `ends`.
fn skip_past<'a>(mut rest: &'a [u8], ends: &[&[u8]], escapes: &[&[u8]]) -> &'a [u8] {
    while !rest.is_empty() {
        if let Some(after) = ends.iter().find_map(|end| rest.strip_prefix(*end)) {
            return after;
        }
        rest = escapes.iter().find_map(|escape| rest.strip_prefix(*escape)).unwrap_or(&rest[1..]);
    }
    rest
}

pub fn skip_block_string(inside: &[u8]) -> &[u8] {
    skip_past(inside, &[b"\"\"\""], &[b"\\\"\"\""])
}

pub fn skip_string(inside: &[u8]) -> &[u8] {
    skip_past(inside, &[b"\"", b"\n", b"\r"], &[b"\\\"", b"\\\\"])
}

pub fn skip_comment(inside: &[u8]) -> &[u8] {
    skip_past(inside, &[b"\n", b"\r"], &[])
}

pub fn check_text(text: &str) -> Result<()> {
    at_most("The size of the document in bytes", text.len(), DOCUMENT_BYTES)?;
    let (mut rest, mut depth, mut tokens) = (text.as_bytes(), 0_usize, 0);
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (b'"', [b'"', b'"', inside @ ..]) => {
                // The parser would read an unended one as two plain strings, and go on into what follows.
                let end = skip_block_string(inside);
                require!(!end.is_empty(), BadUserInput, "The document ends in the middle of a block string.");
                end
            }
            (b'"', _) => skip_string(after),
            (b'#', _) => skip_comment(after),
            _ if in_word(first) => &after[after.iter().take_while(|byte| in_word(byte)).count()..],
            _ => after,
        };
        tokens += usize::from(in_word(first) || b"\"{[(@".contains(first));
        require!(
            tokens <= TOKENS,
            LimitExceeded,
            "The document has over {TOKENS} tokens. Send large values as variables."
        );
        match first {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        check_nesting(depth)?;
    }
    Ok(())
}
