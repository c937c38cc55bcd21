//! Statements on many rows of any entity. PostgreSQL takes a column as one array, so that a statement is
//! prepared once whatever the size of the batch. The others take rows, in chunks.

use foldhash::HashSet;
use indexmap::IndexMap;
use sea_orm::sea_query::extension::mysql::{IndexHintScope, MySqlSelectStatementExt};
use sea_orm::sea_query::{ArrayType, Asterisk, OnConflict, Query, UnionType};
use sea_orm::{
    ColumnTrait, ColumnType, Condition, ConnectionTrait, DbBackend, EntityTrait, IdenStatic, Iterable,
    ModelTrait, PrimaryKeyToColumn, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select, Statement,
    Value,
};

use super::{Sql, Verdict};
use crate::model::error::Result;

/// Within SQLite's limits on bound values and on the depth of an expression.
const CHUNK: usize = 250;

/// What to do with a row whose key exists.
#[derive(Clone, Copy, PartialEq)]
pub enum IfPresent {
    Fail,
    Replace,
    Keep,
}

/// Where a row lay in a PostgreSQL table when it was read. It is only a hint, by which an update needs no index.
#[derive(Clone)]
pub struct RowAddress(pub(super) String);

impl RowAddress {
    /// No row lies there.
    const UNKNOWN: &str = "(0,0)";
}

fn key_columns<E: EntityTrait>() -> Vec<E::Column> {
    E::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column).collect()
}

fn value_columns<E: EntityTrait>() -> impl Iterator<Item = E::Column> {
    E::Column::iter().filter(|column| E::PrimaryKey::from_column(*column).is_none())
}

fn joined<C: IdenStatic>(
    columns: impl IntoIterator<Item = C>,
    separator: &str,
    each: impl Fn(&str) -> String,
) -> String {
    columns.into_iter().map(|column| each(column.as_str())).collect::<Vec<_>>().join(separator)
}

fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}

/// Binds a column as an array, and gives the expression for its values. The driver's arrays hold no
/// nulls, so an optional column travels as text, with "" for null.
fn unnest(column: impl ColumnTrait, mut values: Vec<Value>, bound: &mut Vec<Value>) -> String {
    let definition = column.def();
    let array = format!("unnest(${})", bound.len() + 1);
    if !definition.is_null() {
        bound.push(Value::Array(values[0].array_type(), Some(Box::new(values))));
        return array;
    }
    let cast = if *definition.get_column_type() == ColumnType::BigInteger { "::bigint" } else { "" };
    if !values.iter().any(Value::is_some) {
        return format!("NULL{cast}");
    }
    for value in &mut values {
        match value {
            Value::String(Some(_)) => {}
            Value::BigInt(Some(number)) => *value = number.to_string().into(),
            _ => *value = String::new().into(),
        }
    }
    bound.push(Value::Array(ArrayType::String, Some(Box::new(values))));
    format!("NULLIF({array}, ''){cast}")
}

/// A query for `wanted` of the rows with these keys, with `clause` applied to each key's. `OFFSET 0` holds the planner to one index look-up
/// for each key, whatever size it believes the table to have.
pub(super) fn look_up<E: EntityTrait>(
    wanted: &str,
    columns: &[E::Column],
    mut keys: Vec<Vec<Value>>,
    clause: &str,
    bound: &mut Vec<Value>,
) -> String {
    let array = |(position, column): (usize, &E::Column)| {
        let values = keys.iter_mut().map(|key| std::mem::replace(&mut key[position], Value::Int(None)));
        format!("{} AS {}", unnest(*column, values.collect(), bound), quoted(column.as_str()))
    };
    let keys = columns.iter().enumerate().map(array).collect::<Vec<_>>().join(",");
    let same = joined(columns.iter().copied(), " AND ", |name| format!("t.\"{name}\" = k.\"{name}\""));
    let table = E::default().table_name();
    format!(
        "SELECT found.* FROM (SELECT {keys}) k, LATERAL (SELECT {wanted} FROM {table} t WHERE {same} {clause} OFFSET 0) found"
    )
}

fn is_key<C: ColumnTrait>(columns: &[C], key: &[Value]) -> Condition {
    columns.iter().zip(key).fold(Condition::all(), |all, (column, value)| all.add(column.eq(value.clone())))
}

fn any_key<C: ColumnTrait>(backend: DbBackend, columns: &[C], keys: &[Vec<Value>]) -> Condition {
    // SQLite takes each alternative as a look-up of its own. Given what they share, it may scan all rows that have that.
    if backend == DbBackend::Sqlite && columns.len() > 1 {
        return keys.iter().fold(Condition::any(), |any, key| any.add(is_key(columns, key)));
    }
    // MySQL's planning grows with the square of the alternatives, so keys that differ in one column share one.
    let variety = |position: &usize| HashSet::from_iter(keys.iter().map(|key| &key[*position])).len();
    let varying = (0..columns.len()).max_by_key(variety).unwrap_or(0);
    let mut groups = IndexMap::<Vec<Value>, Vec<Value>>::new();
    for mut key in keys.iter().cloned() {
        let value = key.remove(varying);
        groups.entry(key).or_default().push(value);
    }
    let mut shared = columns.to_vec();
    let listed = shared.remove(varying);
    groups
        .into_iter()
        .fold(Condition::any(), |any, (key, values)| any.add(is_key(&shared, &key).add(listed.is_in(values))))
}

fn begin_the_key<E: EntityTrait>(columns: &[E::Column]) -> bool {
    let key = key_columns::<E>();
    columns.len() <= key.len()
        && columns.iter().zip(key).all(|(column, of_key)| column.as_str() == of_key.as_str())
}

impl Sql<'_> {
    /// The rows whose `columns` equal one of `keys`, in any order.
    pub(super) async fn find<E: EntityTrait>(
        &self,
        columns: &[E::Column],
        keys: Vec<Vec<Value>>,
    ) -> Result<Vec<E::Model>> {
        if self.backend() == DbBackend::Postgres && !keys.is_empty() {
            return self.find_by_arrays::<E>(columns, keys, "").await;
        }
        let mut found = Vec::new();
        for chunk in keys.chunks(CHUNK) {
            let mut select = E::find().filter(any_key(self.backend(), columns, chunk));
            if self.backend() == DbBackend::MySql && begin_the_key::<E>(columns) {
                // Left to itself, it reads a whole board by the index that begins with what the keys share.
                QueryTrait::query(&mut select).force_index("PRIMARY", IndexHintScope::All);
            }
            found.extend(self.all(select).await?);
        }
        Ok(found)
    }

    async fn find_by_arrays<E: EntityTrait>(
        &self,
        columns: &[E::Column],
        keys: Vec<Vec<Value>>,
        clause: &str,
    ) -> Result<Vec<E::Model>> {
        let mut bound = Vec::new();
        let sql = look_up::<E>("*", columns, keys, clause, &mut bound);
        let statement = Statement::from_sql_and_values(DbBackend::Postgres, sql, bound);
        self.pools.timed(E::find().from_raw_sql(statement).all(self)).await
    }

    /// Finds rows by a column, and locks them in the order of `keys`.
    pub(super) async fn find_and_lock<E: EntityTrait>(
        &self,
        column: E::Column,
        keys: Vec<Value>,
    ) -> Result<Vec<E::Model>> {
        if self.backend() == DbBackend::Postgres && !keys.is_empty() {
            let keys = keys.into_iter().map(|key| vec![key]).collect();
            return self.find_by_arrays::<E>(&[column], keys, "FOR UPDATE").await;
        }
        let mut found = Vec::new();
        for chunk in keys.chunks(CHUNK) {
            let select = E::find().filter(column.is_in(chunk.iter().cloned())).order_by_asc(column);
            found.extend(self.all(select.lock_exclusive()).await?);
        }
        Ok(found)
    }

    /// For each of `keys`, the last `limit` by `order` of the rows that have it in `columns`.
    pub(super) async fn find_last<E: EntityTrait>(
        &self,
        columns: &[E::Column],
        keys: Vec<Vec<Value>>,
        order: &[E::Column],
        limit: usize,
    ) -> Result<Vec<E::Model>> {
        if self.backend() == DbBackend::Postgres && !keys.is_empty() {
            let order = joined(order.iter().copied(), ",", |name| format!("t.\"{name}\" DESC"));
            return self.find_by_arrays::<E>(columns, keys, &format!("ORDER BY {order} LIMIT {limit}")).await;
        }
        let last_of = |key: &Vec<Value>| {
            let rows = E::find().filter(is_key(columns, key)).limit(limit as u64);
            let rows = order.iter().fold(rows, |rows, column| rows.order_by_desc(*column));
            Query::select().column(Asterisk).from_subquery(rows.into_query(), "found").take()
        };
        let mut found = Vec::new();
        for chunk in keys.chunks(CHUNK) {
            let union =
                last_of(&chunk[0]).unions(chunk[1..].iter().map(|key| (UnionType::All, last_of(key)))).take();
            found.extend(
                self.pools.timed(E::find().from_raw_sql(self.backend().build(&union)).all(self)).await?,
            );
        }
        Ok(found)
    }

    pub(super) async fn delete<E: EntityTrait>(
        &self,
        columns: &[E::Column],
        keys: Vec<Vec<Value>>,
    ) -> Result<()> {
        if self.backend() == DbBackend::Postgres && !keys.is_empty() {
            let mut bound = Vec::new();
            let rows = look_up::<E>("ctid AS place", columns, keys, "", &mut bound);
            let sql = format!("DELETE FROM {} WHERE ctid = ANY(ARRAY({rows}))", E::default().table_name());
            return self.execute(Statement::from_sql_and_values(DbBackend::Postgres, sql, bound)).await;
        }
        for chunk in keys.chunks(CHUNK) {
            self.execute(
                E::delete_many().filter(any_key(self.backend(), columns, chunk)).build(self.backend()),
            )
            .await?;
        }
        Ok(())
    }

    /// Deletes up to `limit` of the selected rows, and says how many.
    pub(super) async fn delete_some<E: EntityTrait>(&self, select: Select<E>, limit: usize) -> Result<usize> {
        let rows = self.all(select.limit(limit as u64)).await?;
        self.delete_rows::<E>(&rows).await.map(|()| rows.len())
    }

    pub(super) async fn delete_rows<E: EntityTrait>(&self, rows: &[E::Model]) -> Result<()> {
        let columns = key_columns::<E>();
        let keys = rows.iter().map(|row| columns.iter().map(|column| row.get(*column)).collect());
        self.delete::<E>(&columns, keys.collect()).await
    }

    pub(super) async fn changes_a_row(&self, statement: impl QueryTrait) -> Result<bool> {
        Ok(self.pools.timed(self.execute_raw(statement.build(self.backend()))).await?.rows_affected() > 0)
    }

    pub(super) async fn execute(&self, statement: Statement) -> Result<()> {
        self.pools.timed(self.execute_raw(statement)).await.map(drop)
    }
}

/// Inserts into several tables. On PostgreSQL they are one statement, and so one round trip.
pub struct Inserts {
    backend: DbBackend,
    statements: Vec<Statement>,
    clauses: Vec<String>,
    bound: Vec<Value>,
}

impl Inserts {
    pub fn new(sql: &Sql) -> Self {
        Self { backend: sql.backend(), statements: Vec::new(), clauses: Vec::new(), bound: Vec::new() }
    }

    pub fn add<E: EntityTrait>(&mut self, rows: &[E::Model], if_present: IfPresent) {
        if rows.is_empty() {
            return;
        }
        if self.backend == DbBackend::Postgres {
            let selected = self.unnest_rows::<E>(rows);
            return self.add_selected::<E>(&selected, if_present);
        }
        let columns: Vec<_> = E::Column::iter().collect();
        for chunk in rows.chunks(CHUNK) {
            let mut insert = Query::insert().into_table(E::default()).columns(columns.clone()).take();
            for row in chunk {
                insert.values_panic(columns.iter().map(|column| row.get(*column).into()));
            }
            let mut conflict = OnConflict::columns(key_columns::<E>());
            match if_present {
                IfPresent::Fail => &mut insert,
                IfPresent::Replace => {
                    insert.on_conflict(conflict.update_columns(value_columns::<E>()).clone())
                }
                IfPresent::Keep => insert.on_conflict(conflict.do_nothing_on(key_columns::<E>()).clone()),
            };
            self.statements.push(self.backend.build(&insert));
        }
    }

    /// Replaces rows that were read, each with its address if that is known. One that is no longer there is
    /// replaced by its key.
    pub fn replace_at<E: EntityTrait>(&mut self, rows: &[E::Model], addresses: Vec<Option<RowAddress>>) {
        if addresses.iter().all(Option::is_none) {
            return self.add::<E>(rows, IfPresent::Replace);
        }
        let (table, columns) = (E::default().table_name(), self.unnest_rows::<E>(rows));
        let address =
            |address: Option<RowAddress>| address.map_or(RowAddress::UNKNOWN.into(), |known| known.0).into();
        let addresses = addresses.into_iter().map(address).collect();
        self.bound.push(Value::Array(ArrayType::String, Some(Box::new(addresses))));
        let array = self.bound.len();
        self.clauses.push(format!(
            "{table}_new AS (SELECT {columns}, unnest(${array})::tid AS address, \
             generate_subscripts(${array}, 1) AS number)"
        ));
        // Unlike `=`, this comparison gives the planner no index to prefer to the address.
        let same_key = joined(key_columns::<E>(), " AND ", |name| {
            format!("t.\"{name}\" IS NOT DISTINCT FROM k.\"{name}\"")
        });
        let values = joined(value_columns::<E>(), ",", |name| format!("\"{name}\" = k.\"{name}\""));
        self.clauses.push(format!(
            "{table}_found AS (UPDATE {table} t SET {values} FROM {table}_new k \
             WHERE t.ctid = k.address AND {same_key} RETURNING k.number)"
        ));
        let names = joined(E::Column::iter(), ",", quoted);
        let others =
            format!("{names} FROM {table}_new WHERE number NOT IN (SELECT number FROM {table}_found)");
        self.add_selected::<E>(&others, IfPresent::Replace);
    }

    /// Binds the rows, and gives the list that selects them.
    fn unnest_rows<E: EntityTrait>(&mut self, rows: &[E::Model]) -> String {
        let array = |column: E::Column| {
            let values = unnest(column, rows.iter().map(|row| row.get(column)).collect(), &mut self.bound);
            format!("{values} AS {}", quoted(column.as_str()))
        };
        E::Column::iter().map(array).collect::<Vec<_>>().join(",")
    }

    fn add_selected<E: EntityTrait>(&mut self, selected: &str, if_present: IfPresent) {
        let conflict = match if_present {
            IfPresent::Fail => String::new(),
            IfPresent::Keep => "ON CONFLICT DO NOTHING".into(),
            IfPresent::Replace => format!(
                "ON CONFLICT ({}) DO UPDATE SET {}",
                joined(key_columns::<E>(), ",", quoted),
                joined(value_columns::<E>(), ",", |name| format!("\"{name}\" = excluded.\"{name}\"")),
            ),
        };
        self.clauses.push(format!(
            "insert{} AS (INSERT INTO {} ({}) SELECT {selected} {conflict})",
            self.clauses.len(),
            E::default().table_name(),
            joined(E::Column::iter(), ",", quoted),
        ));
    }

    /// PostgreSQL's one statement. It runs `query` to its end before the inserts.
    pub fn after(mut self, query: impl FnOnce(&mut Vec<Value>) -> String) -> Statement {
        let text = format!("WITH {} {}", self.clauses.join(", "), query(&mut self.bound));
        Statement::from_sql_and_values(self.backend, text, self.bound)
    }

    pub async fn run(self, sql: &Sql<'_>) -> Result<Verdict> {
        let statements =
            if self.clauses.is_empty() { self.statements } else { vec![self.after(|_| "SELECT".into())] };
        for statement in statements {
            if sql.execute_unless_conflict(statement).await? == Verdict::Conflict {
                return Ok(Verdict::Conflict);
            }
        }
        Ok(Verdict::Committed)
    }
}
