//! Reads the values of an attribute from its cell.

use super::record::{Cell, label};
use super::slips;
use crate::model::user::attributes::Values;

/// An empty cell has none. The error completes a sentence that starts with the cell's text.
pub fn values(cell: &Cell, is_exact: bool) -> Result<Values, String> {
    if let Some(items) = cell.items() {
        let tidy = |item: &String| label(if is_exact { item } else { item.trim() }, is_exact);
        return Ok(items.iter().filter_map(tidy).collect());
    }
    if cell.is_list {
        return Err("is not a list of texts or numbers".into());
    }
    if !is_exact {
        slips::check_not_broken_list(&cell.text)?;
    }
    Ok(label(&cell.text, is_exact).into_iter().collect())
}
