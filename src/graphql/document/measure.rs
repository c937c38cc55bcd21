//! Measures a parsed document before it is validated, since the library's validation expands fragments
//! without a limit. The same pass notes what the document's fields need.

use async_graphql::Name;
use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};
use async_graphql_value::Value;
use foldhash::HashSet;

use super::text::check_nesting;
use crate::graphql::limits::{LITERALS, SELECTIONS};
use crate::graphql::schema::{Declarations, TypeId};
use crate::model::error::{Result, error, require};
use crate::read::Wants;

/// What some field of a document needs, in any of its operations.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub rows: Wants,
    /// A reply of its own for each player.
    pub privacy: bool,
}

struct Measurer<'a> {
    declarations: &'a Declarations,
    document: &'a ExecutableDocument,
    selections: usize,
    literals: usize,
    /// The fragments that enclose the selection in hand.
    entered: Vec<&'a Name>,
    used: HashSet<&'a Name>,
    needs: Needs,
}

pub fn measure(declarations: &Declarations, document: &ExecutableDocument) -> Result<Needs> {
    let mut measurer = Measurer {
        declarations,
        document,
        selections: 0,
        literals: 0,
        entered: Vec::new(),
        used: HashSet::default(),
        needs: Needs::default(),
    };
    for (_, operation) in document.operations.iter() {
        measurer.selections += operation.node.variable_definitions.len() / 8;
        measurer.walk(&operation.node.selection_set.node, declarations.root(operation.node.ty), 1)?;
    }
    match document.fragments.keys().find(|name| !measurer.used.contains(name)) {
        Some(name) => Err(error!(BadUserInput, "The fragment \"{name}\" is never used.")),
        None => Ok(measurer.needs),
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

impl<'a> Measurer<'a> {
    /// The schema has no interfaces or unions, so a valid fragment is on the type that encloses it.
    fn walk(&mut self, set: &'a SelectionSet, parent: TypeId, depth: usize) -> Result<()> {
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
                    let declared = self.declarations.field(parent, name);
                    self.needs.rows.details |= !declared.brief;
                    self.needs.rows.previous_ranks |= declared.from_snapshot;
                    self.needs.privacy |= !declared.shared;
                    self.walk(&field.node.selection_set.node, declared.returns, depth + 1)?;
                }
                Selection::InlineFragment(fragment) => {
                    self.walk(&fragment.node.selection_set.node, parent, depth + 1)?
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
                    self.walk(&fragment.node.selection_set.node, parent, depth + 1)?;
                    self.entered.pop();
                }
            }
        }
        Ok(())
    }
}
