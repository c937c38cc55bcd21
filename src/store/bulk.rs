//! Statements on many rows of any entity. PostgreSQL takes a column as one array, so that a statement is
//! prepared once whatever the size of the batch. The others take rows, in chunks.

use sea_orm::sea_query::{ArrayType, OnConflict, Query};
use sea_orm::{
    ColumnTrait, ColumnType, Condition, ConnectionTrait, DbBackend, EntityTrait, IdenStatic, Iterable,
    ModelTrait, PrimaryKeyToColumn, QueryFilter, QuerySelect, QueryTrait, Select, Statement, Value,
};

use super::Sql;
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

/// A query for `wanted` of the rows with these keys. `OFFSET 0` holds the planner to one index look-up
/// for each key, whatever size it believes the table to have.
fn look_up<E: EntityTrait>(
    wanted: &str,
    columns: &[E::Column],
    mut keys: Vec<Vec<Value>>,
) -> (String, Vec<Value>) {
    let mut bound = Vec::new();
    let array = |(position, column): (usize, &E::Column)| {
        let values = keys.iter_mut().map(|key| std::mem::replace(&mut key[position], Value::Int(None)));
        format!("{} AS {}", unnest(*column, values.collect(), &mut bound), quoted(column.as_str()))
    };
    let keys = columns.iter().enumerate().map(array).collect::<Vec<_>>().join(",");
    let same = joined(columns.iter().copied(), " AND ", |name| format!("t.\"{name}\" = k.\"{name}\""));
    let table = E::default().table_name();
    (
        format!(
            "SELECT found.* FROM (SELECT {keys}) k, LATERAL (SELECT {wanted} FROM {table} t WHERE {same} OFFSET 0) found"
        ),
        bound,
    )
}

fn any_key<C: ColumnTrait>(columns: &[C], keys: &[Vec<Value>]) -> Condition {
    if let [column] = columns {
        return Condition::all().add(column.is_in(keys.iter().map(|key| key[0].clone())));
    }
    keys.iter().fold(Condition::any(), |any, key| {
        any.add(
            columns
                .iter()
                .zip(key)
                .fold(Condition::all(), |all, (column, value)| all.add(column.eq(value.clone()))),
        )
    })
}

impl Sql<'_> {
    /// The rows whose `columns` equal one of `keys`, in any order.
    pub(super) async fn find<E: EntityTrait>(
        &self,
        columns: &[E::Column],
        keys: Vec<Vec<Value>>,
    ) -> Result<Vec<E::Model>> {
        if self.backend() == DbBackend::Postgres && !keys.is_empty() {
            let (sql, bound) = look_up::<E>("*", columns, keys);
            let statement = Statement::from_sql_and_values(DbBackend::Postgres, sql, bound);
            return self.pools.timed(E::find().from_raw_sql(statement).all(self)).await;
        }
        let mut found = Vec::new();
        for chunk in keys.chunks(CHUNK) {
            found.extend(self.all(E::find().filter(any_key(columns, chunk))).await?);
        }
        Ok(found)
    }

    pub(super) async fn delete<E: EntityTrait>(
        &self,
        columns: &[E::Column],
        keys: Vec<Vec<Value>>,
    ) -> Result<()> {
        if self.backend() == DbBackend::Postgres && !keys.is_empty() {
            let (rows, bound) = look_up::<E>("ctid AS place", columns, keys);
            let sql = format!("DELETE FROM {} WHERE ctid = ANY(ARRAY({rows}))", E::default().table_name());
            return self.execute(Statement::from_sql_and_values(DbBackend::Postgres, sql, bound)).await;
        }
        for chunk in keys.chunks(CHUNK) {
            self.execute(E::delete_many().filter(any_key(columns, chunk)).build(self.backend())).await?;
        }
        Ok(())
    }

    /// Deletes up to `limit` of the selected rows, and gives them.
    pub(super) async fn delete_some<E: EntityTrait>(
        &self,
        select: Select<E>,
        limit: usize,
    ) -> Result<Vec<E::Model>> {
        let rows = self.all(select.limit(limit as u64)).await?;
        let columns = key_columns::<E>();
        let keys = rows.iter().map(|row| columns.iter().map(|column| row.get(*column)).collect());
        self.delete::<E>(&columns, keys.collect()).await?;
        Ok(rows)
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
        let columns: Vec<_> = E::Column::iter().collect();
        if self.backend == DbBackend::Postgres && !rows.is_empty() {
            return self.add_arrays::<E>(&columns, rows, if_present);
        }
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

    fn add_arrays<E: EntityTrait>(
        &mut self,
        columns: &[E::Column],
        rows: &[E::Model],
        if_present: IfPresent,
    ) {
        let array = |column: &E::Column| {
            unnest(*column, rows.iter().map(|row| row.get(*column)).collect(), &mut self.bound)
        };
        let values: Vec<_> = columns.iter().map(array).collect();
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
            "insert{} AS (INSERT INTO {} ({}) SELECT {} {conflict})",
            self.clauses.len(),
            E::default().table_name(),
            joined(columns.iter().copied(), ",", quoted),
            values.join(","),
        ));
    }

    pub async fn run(mut self, sql: &Sql<'_>) -> Result<()> {
        if !self.clauses.is_empty() {
            let text = format!("WITH {} SELECT", self.clauses.join(", "));
            self.statements.push(Statement::from_sql_and_values(self.backend, text, self.bound));
        }
        for statement in self.statements {
            sql.execute(statement).await?;
        }
        Ok(())
    }
}
