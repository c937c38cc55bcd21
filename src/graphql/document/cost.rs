//! How much an operation asks for. It is added up while the operation is bound, so that a refusal leaves
//! nothing half done.

use async_graphql::parser::types::Field;
use async_graphql_value::Value;

use super::bind::fields;
use crate::graphql::limits::{INTROSPECTED_VALUES, ROWS, VALUES};
use crate::graphql::schema::{Declaration, Declarations, RowCount};
use crate::model::error::Result;
use crate::model::limits::{DEFAULT_PAGE, LIST, at_most};

/// Writing this many values takes about as long as reading a row.
const VALUES_A_ROW: usize = 16;
/// More values than this take megabytes, however short they are.
const MANY_VALUES: usize = 100_000;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    rows: usize,
    /// Rows times the fields selected on them.
    values: usize,
    introspected_values: usize,
}

/// The rows of a root field. One that is over its own limit gets that error later.
fn rows(declarations: &Declarations, field: &Field, declared: &Declaration) -> usize {
    let given = declared.row_arguments.iter().filter_map(|(name, count)| {
        match (&field.get_argument(name)?.node, count) {
            (Value::List(items), _) => Some(items.len() as u64),
            (Value::Number(size), RowCount::Exact) => size.as_u64(),
            (Value::Number(radius), RowCount::Radius) => radius.as_u64().map(|radius| 2 * radius + 1),
            _ => None,
        }
    });
    let lists_rows = |inner: &Field| declarations.field(declared.returns, &inner.name.node).lists_rows;
    match given.max() {
        Some(rows) => (rows as usize).clamp(1, LIST),
        None if !declared.row_arguments.is_empty() && fields(&field.selection_set.node).any(lists_rows) => {
            DEFAULT_PAGE
        }
        None => 1,
    }
}

/// The values of a field that has this many items, each with `inner_values`.
pub fn values(field: &Field, declared: &Declaration, items: usize, inner_values: usize) -> usize {
    // A long alias is repeated in every row.
    let own = declared.weight + field.response_key().node.len() / 32;
    inner_values.saturating_mul(items).saturating_add(own)
}

impl Cost {
    pub fn add_root_field(
        &mut self,
        declarations: &Declarations,
        field: &Field,
        declared: &Declaration,
        inner_values: usize,
    ) {
        let rows = rows(declarations, field, declared);
        self.rows += rows;
        let sum =
            if field.name.node.starts_with("__") { &mut self.introspected_values } else { &mut self.values };
        *sum = sum.saturating_add(values(field, declared, rows, inner_values));
    }

    pub fn check(self) -> Result<()> {
        let Self { rows, values, introspected_values } = self;
        at_most(
            "The number of values that the introspection asks for",
            introspected_values,
            INTROSPECTED_VALUES,
        )?;
        at_most("The number of rows that the operation asks for", rows, ROWS)?;
        at_most("The number of values that the operation asks for (rows times fields)", values, VALUES)
    }

    /// The work of one run, in rows.
    pub fn work(self) -> usize {
        self.rows.max(self.values / VALUES_A_ROW)
    }

    /// Whether running it may take much memory before any of its reply is written.
    pub fn is_bulky(self, with_details: bool) -> bool {
        (with_details && self.rows > LIST) || self.values + self.introspected_values > MANY_VALUES
    }
}
