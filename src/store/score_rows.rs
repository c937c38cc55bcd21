//! The rows that a batch of scores reads. On PostgreSQL they come in one statement, from one snapshot.

use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, EntityTrait, FromQueryResult, IdenStatic, Iterable, QueryResult,
    Statement, Value,
};

use super::bulk::look_up;
use super::entities::{commits, entries, receipts, users};
use super::entries::{ENTRY_KEY, PERIOD_KEY, entry, look_up_keys};
use super::ledger::receipt;
use super::{Commit, Receipt, RowAddress, Sql, StoredUser, UserEntry};
use crate::model::board::lane::Lanes;
use crate::model::error::Result;
use crate::model::scoring::entry::Slot;

#[derive(Default)]
pub struct ScoreKeys<'a> {
    pub lanes: Lanes,
    pub user_ids: Vec<&'a str>,
    pub entries: Vec<(&'a str, Slot)>,
    pub receipts: Vec<&'a str>,
}

pub struct ScoreRows {
    /// In order of lane.
    pub heads: Vec<Commit>,
    pub users: Vec<StoredUser>,
    pub entries: Vec<(UserEntry, Option<RowAddress>)>,
    pub receipts: Vec<(String, Receipt)>,
}

/// Look-ups in several tables as one union. After a row's part and address, its columns are those of all the tables,
/// with nulls in those that its own table lacks. Tables that share a column's name must agree on its type.
#[derive(Default)]
struct Union {
    parts: Vec<Part>,
    bound: Vec<Value>,
}

struct Part {
    table: &'static str,
    columns: Vec<&'static str>,
    query: String,
}

impl Union {
    /// Gives the number that the part's rows will bear, unless there is nothing to look up.
    fn add<E: EntityTrait>(&mut self, by: &[E::Column], keys: Vec<Vec<Value>>, clause: &str) -> Option<i32> {
        if keys.is_empty() {
            return None;
        }
        let query = look_up::<E>("*, ctid AS address", by, keys, clause, &mut self.bound);
        let columns = E::Column::iter().map(|column| column.as_str()).collect();
        self.parts.push(Part { table: E::default().table_name(), columns, query });
        Some(self.parts.len() as i32 - 1)
    }

    fn into_statement(self) -> Statement {
        let mut columns: Vec<(&str, &str)> = Vec::new();
        for Part { table, columns: own, .. } in &self.parts {
            let new = own.iter().filter(|name| columns.iter().all(|(known, _)| known != *name));
            columns.extend(Vec::from_iter(new.map(|name| (*name, *table))));
        }
        let select = |(number, part): (usize, &Part)| {
            let mut text = format!("SELECT {number} AS source, p.address::text");
            for (name, table) in &columns {
                let source: &[&str] =
                    if part.columns.contains(name) { &[",p.\""] } else { &[",(NULL::", table, ").\""] };
                text.extend(source.iter().copied().chain([*name, "\""]));
            }
            text + " FROM (" + &part.query + ") p"
        };
        let text = self.parts.iter().enumerate().map(select).collect::<Vec<_>>().join(" UNION ALL ");
        Statement::from_sql_and_values(DbBackend::Postgres, text, self.bound)
    }
}

fn rows_of(rows: &[QueryResult], part: Option<i32>) -> impl Iterator<Item = &QueryResult> {
    rows.iter().filter(move |row| part.is_some() && row.try_get_by_index(0).ok() == part)
}

fn models<M: FromQueryResult>(rows: &[QueryResult], part: Option<i32>) -> Result<Vec<M>, DbErr> {
    rows_of(rows, part).map(|row| M::from_query_result(row, "")).collect()
}

fn entry_with_address(row: &QueryResult) -> Result<(entries::Model, RowAddress), DbErr> {
    Ok((entries::Model::from_query_result(row, "")?, RowAddress(row.try_get_by_index(1)?)))
}

impl Sql<'_> {
    pub async fn score_rows(&self, mut keys: ScoreKeys<'_>) -> Result<ScoreRows> {
        if self.backend() != DbBackend::Postgres || (keys.user_ids.is_empty() && keys.entries.is_empty()) {
            return Ok(ScoreRows {
                heads: self.heads(keys.lanes).await?,
                users: self.stored_users(keys.user_ids.into_iter()).await?,
                entries: self
                    .entries(keys.entries.into_iter())
                    .await?
                    .into_iter()
                    .map(|entry| (entry, None))
                    .collect(),
                receipts: self.receipts(keys.receipts.into_iter()).await?,
            });
        }
        // In order, each look-up finds the upper pages of its index in the processor's cache.
        keys.user_ids.sort_unstable();
        keys.entries.sort_unstable();
        let by_id = |ids: Vec<&str>| ids.into_iter().map(|id| vec![id.into()]).collect();
        let lanes = keys.lanes.iter().map(|lane| vec![lane.stored().into()]).collect();
        let [slots, periods] = look_up_keys(keys.entries.into_iter());
        let mut union = Union::default();
        let of_heads =
            union.add::<commits::Entity>(&[commits::Column::Lane], lanes, "ORDER BY t.previous DESC LIMIT 1");
        let of_users = union.add::<users::Entity>(&[users::Column::Id], by_id(keys.user_ids), "");
        let of_entries = union.add::<entries::Entity>(&ENTRY_KEY, slots, "");
        let of_periods = union.add::<entries::Entity>(PERIOD_KEY, periods, "");
        let of_receipts = union.add::<receipts::Entity>(&[receipts::Column::Id], by_id(keys.receipts), "");

        let reading = async {
            let rows = self.query_all_raw(union.into_statement()).await?;
            Ok((
                models(&rows, of_heads)?,
                models(&rows, of_users)?,
                rows_of(&rows, of_entries)
                    .chain(rows_of(&rows, of_periods))
                    .map(entry_with_address)
                    .collect::<Result<Vec<_>, _>>()?,
                models(&rows, of_receipts)?,
            ))
        };
        let (heads, users, entries, receipts) = self.pools.timed(reading).await?;
        Ok(ScoreRows {
            heads: Commit::heads_from_rows(heads, keys.lanes)?,
            users: users.into_iter().map(StoredUser::from_row).collect::<Result<_>>()?,
            entries: entries
                .into_iter()
                .map(|(row, address)| Ok((entry(row)?, Some(address))))
                .collect::<Result<_>>()?,
            receipts: receipts.into_iter().map(receipt).collect::<Result<_>>()?,
        })
    }
}
