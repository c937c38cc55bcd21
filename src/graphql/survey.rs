//! Measures a document before the library works on it. Its parser recurses without a limit, and its
//! validation expands fragments without one.

use async_graphql::Name;
use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};
use async_graphql_value::Value;
use foldhash::HashSet;

use super::limits::{DOCUMENT_BYTES, LITERALS, NESTING, SELECTIONS, TOKENS};
use super::schema::{DETAIL_FIELDS, PRIVATE_FIELD};
use crate::model::error::{Result, error, require};
use crate::model::limits::at_most;

fn check_nesting(depth: usize) -> Result<()> {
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

/// What a document may ask of a ranking's rows.
#[derive(Clone, Copy, Default)]
pub struct Interests {
    pub details: bool,
    pub private: bool,
}

struct Survey<'a> {
    document: &'a ExecutableDocument,
    selections: usize,
    literals: usize,
    entered: Vec<&'a Name>,
    used: HashSet<&'a Name>,
    interests: Interests,
}

pub fn survey(document: &ExecutableDocument) -> Result<Interests> {
    let (entered, used, interests) = Default::default();
    let mut survey = Survey { document, selections: 0, literals: 0, entered, used, interests };
    for (_, operation) in document.operations.iter() {
        survey.selections += operation.node.variable_definitions.len() / 8;
        survey.walk(&operation.node.selection_set.node, 1)?;
    }
    match document.fragments.keys().find(|name| !survey.used.contains(name)) {
        Some(name) => Err(error!(BadUserInput, "The fragment \"{name}\" is never used.")),
        None => Ok(survey.interests),
    }
}

fn count_literals(value: &Value) -> usize {
    1 + match value {
        Value::List(items) => items.iter().map(count_literals).sum(),
        Value::Object(fields) => fields.values().map(count_literals).sum(),
        Value::String(text) => text.len() / 64,
        _ => 0,
    }
}

impl<'a> Survey<'a> {
    fn walk(&mut self, set: &'a SelectionSet, depth: usize) -> Result<()> {
        for selection in &set.items {
            check_nesting(depth)?;
            let directives = selection.node.directives();
            self.selections += 1 + directives.len();
            let own =
                if let Selection::Field(field) = &selection.node { &field.node.arguments[..] } else { &[] };
            let arguments = directives.iter().flat_map(|directive| &directive.node.arguments).chain(own);
            self.literals += arguments.map(|(_, value)| count_literals(&value.node)).sum::<usize>();
            require!(
                self.selections <= SELECTIONS && self.literals <= LITERALS,
                LimitExceeded,
                "With its fragments expanded, the document has over {SELECTIONS} selections or {LITERALS} literal values."
            );
            match &selection.node {
                Selection::Field(field) => {
                    let name = field.node.name.node.as_str();
                    let is_bare = own.is_empty() && field.node.selection_set.node.items.is_empty();
                    require!(
                        name != "__typename" || is_bare,
                        BadUserInput,
                        "__typename takes no arguments and has no fields."
                    );
                    self.interests.details |= DETAIL_FIELDS.contains(&name);
                    self.interests.private |= name == PRIVATE_FIELD;
                    self.walk(&field.node.selection_set.node, depth + 1)?;
                }
                Selection::InlineFragment(fragment) => {
                    self.walk(&fragment.node.selection_set.node, depth + 1)?
                }
                Selection::FragmentSpread(spread) => {
                    let name = &spread.node.fragment_name.node;
                    let fragment = self.document.fragments.get(name);
                    let fragment =
                        fragment.ok_or_else(|| error!(BadUserInput, "There is no fragment \"{name}\"."))?;
                    require!(
                        !self.entered.contains(&name),
                        BadUserInput,
                        "The fragment \"{name}\" is spread within itself."
                    );
                    self.used.insert(name);
                    self.entered.push(name);
                    self.walk(&fragment.node.selection_set.node, depth + 1)?;
                    self.entered.pop();
                }
            }
        }
        Ok(())
    }
}
