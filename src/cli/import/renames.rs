//! Tells which rows rename a user. Boards share their users, so ids that clash with another file's would
//! otherwise change the names on other boards without a word.

use std::collections::HashMap;

use serde::Deserialize;

use super::plan::Row;
use super::record::quote;
use crate::cli::client::Client;
use crate::cli::progress::count;
use crate::model::limits;

/// Looking up a user costs about as much as writing a row, so a large file is judged by its start.
const ROWS_COMPARED: usize = 10_000;
const RENAMES_SHOWN: usize = 5;

#[derive(Default)]
pub struct Renames {
    rows: Vec<NamedRow>,
    has_more: bool,
}

struct NamedRow {
    line: u64,
    user_id: String,
    name: String,
}

#[derive(Deserialize)]
struct User {
    name: String,
}

impl Renames {
    pub fn add(&mut self, row: &Row, line: u64) {
        let Some(name) = &row.user.name else { return };
        self.has_more = self.rows.len() == ROWS_COMPARED;
        if !self.has_more {
            self.rows.push(NamedRow { line, user_id: row.user_id.clone(), name: name.clone() });
        }
    }

    pub async fn report(&self, client: &Client, unit: &str) -> anyhow::Result<()> {
        // Each user's name as the rows so far have left it.
        let mut names: HashMap<&str, &str> = HashMap::new();
        let mut renames = Vec::new();
        for rows in self.rows.chunks(limits::LIST) {
            let field = |row: &NamedRow| format!("r{0}: user(id: $r{0}) {{ name }} ", row.line);
            let declared: String = rows.iter().map(|row| format!("$r{}: ID! ", row.line)).collect();
            let query = format!("query({declared}) {{ {} }}", rows.iter().map(field).collect::<String>());
            let ids: HashMap<_, _> =
                rows.iter().map(|row| (format!("r{}", row.line), &row.user_id)).collect();
            let users = client.call_fields::<Option<User>>(&query, ids).await?.value;

            for NamedRow { line, user_id, name } in rows {
                let stored =
                    users.get(&format!("r{line}")).and_then(Option::as_ref).map(|user| user.name.as_str());
                if let Some(old) = names.insert(user_id, name).or(stored).filter(|old| old != name) {
                    renames.push(format!(
                        "{unit} {line}: {} from {} to {}",
                        quote(user_id),
                        quote(old),
                        quote(name)
                    ));
                }
            }
        }

        if !renames.is_empty() {
            let among =
                if self.has_more { format!(" among the first {ROWS_COMPARED}") } else { String::new() };
            eprintln!(
                "Note: {}{among} will rename a user, on every board. --column name= keeps the stored names.",
                count(renames.len() as u64, "row")
            );
            renames.iter().take(RENAMES_SHOWN).for_each(|rename| eprintln!("  {rename}"));
        }
        Ok(())
    }
}
