//! An attribute's several values in one cell, as a JSON list: `["toys","garden"]`.
//!
//! No separator would do, since any of them may be part of a value such as `Home, Garden`.

use serde::Serialize;

/// The values in a cell, or `None` if it is ordinary text.
pub fn parse(cell: &str) -> Option<Vec<String>> {
    if cell.starts_with('[') { serde_json::from_str(cell).ok() } else { None }
}

/// Values as an export writes them.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Written<'a> {
    Text(&'a str),
    List(Vec<&'a str>),
}

impl<'a> Written<'a> {
    /// A single value stands alone, unless it would be read back as a list.
    pub fn new(values: Vec<&'a str>) -> Self {
        match values[..] {
            [value] if parse(value).is_none() => Self::Text(value),
            _ => Self::List(values),
        }
    }

    pub fn to_cell(&self) -> String {
        match self {
            Self::Text(text) => text.to_string(),
            Self::List(values) => serde_json::json!(values).to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn any_values_come_back_whole(values in proptest::collection::vec(r#"\[?("a")?[,a"\\ ]?\]?"#, 1..3)) {
            let cell = Written::new(values.iter().map(String::as_str).collect()).to_cell();
            assert_eq!(parse(&cell).unwrap_or(vec![cell]), values);
        }
    }
}
