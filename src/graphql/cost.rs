//! How much an operation asks for, worked out before it runs, so that a refusal leaves nothing half done.

use async_graphql::parser::types::Field;
use async_graphql_value::Value;

use super::bind::{Bound, fields};
use super::limits::{INTROSPECTED_VALUES, ROWS, VALUES};
use crate::model::error::Result;
use crate::model::limits::{DEFAULT_PAGE, LIST, at_most};

/// The rows of a root field. One that is over its own limit gets that error later.
fn rows(field: &Field) -> usize {
    let given = field.arguments.iter().find_map(|(name, value)| match (name.node.as_str(), &value.node) {
        ("first" | "last", Value::Number(size)) => size.as_u64(),
        ("radius", Value::Number(radius)) => radius.as_u64().map(|radius| 2 * radius + 1),
        ("userIds" | "ids" | "changes", Value::List(items)) => Some(items.len() as u64),
        _ => None,
    });
    let paged = || {
        fields(&field.selection_set.node).any(|field| matches!(field.name.node.as_str(), "nodes" | "edges"))
    };
    given.map_or_else(|| if paged() { DEFAULT_PAGE } else { 1 }, |rows| (rows as usize).clamp(1, LIST))
}

/// About how many items a list below a root field has.
fn items(name: &str) -> usize {
    match name {
        "types" => 70,
        "fields" | "windows" | "directives" => 4,
        "args" | "inputFields" | "enumValues" => 2,
        _ => 1,
    }
}

/// Counts for values that may be long, and that the limit on a reply's size does not see.
fn weight(name: &str) -> usize {
    match name {
        "description" => 8,
        "boards" | "segments" => 200,
        _ => 1,
    }
}

fn values(field: &Field, items_each: usize) -> usize {
    let inner = fields(&field.selection_set.node).map(|inner| values(inner, items(&inner.name.node)));
    // A long alias is repeated in every row.
    let own = weight(&field.name.node) + field.response_key().node.len() / 32;
    inner.fold(0, usize::saturating_add).saturating_mul(items_each).saturating_add(own)
}

pub fn check_cost(operation: &Bound) -> Result<()> {
    let (mut all_rows, mut all_values, mut introspected) = (0, 0_usize, 0_usize);
    for field in operation.root_fields() {
        let rows = rows(field);
        all_rows += rows;
        let sum = if field.name.node.starts_with("__") { &mut introspected } else { &mut all_values };
        *sum = sum.saturating_add(values(field, rows));
    }
    at_most("The number of values that the introspection asks for", introspected, INTROSPECTED_VALUES)?;
    at_most("The number of rows that the operation asks for", all_rows, ROWS)?;
    at_most("The number of values that the operation asks for (rows times fields)", all_values, VALUES)
}
