//! Changes to tables that do nothing when they have been made already.

use sea_orm::{DbBackend, FromQueryResult, StatementBuilder};
use sea_orm_migration::prelude::*;

pub fn number(name: &'static str) -> ColumnDef {
    ColumnDef::new(name).big_integer().not_null().take()
}

pub fn small(name: &'static str) -> ColumnDef {
    ColumnDef::new(name).small_integer().not_null().take()
}

pub fn key(columns: &[&'static str]) -> IndexCreateStatement {
    columns.iter().fold(Index::create(), |mut key, column| key.col(*column).take())
}

pub struct Tables<'a> {
    pub manager: &'a SchemaManager<'a>,
    id_type: &'static str,
    text_type: &'static str,
}

impl<'a> Tables<'a> {
    pub async fn new(manager: &'a SchemaManager<'a>) -> Result<Self, DbErr> {
        let (id_type, text_type) = match manager.get_database_backend() {
            DbBackend::Postgres => (r#"text COLLATE "C""#, "text"),
            DbBackend::MySql => {
                let query = Query::select().expr(Expr::cust("VERSION()")).take();
                let version = manager.get_connection().query_one(&query).await?;
                let version: Option<String> = version.map(|row| row.try_get_by_index(0)).transpose()?;
                let id_type = if version.is_some_and(|version| version.contains("MariaDB")) {
                    "varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin"
                } else {
                    "varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin"
                };
                (id_type, "longtext CHARACTER SET utf8mb4")
            }
            _ => ("text", "text"),
        };
        Ok(Self { manager, id_type, text_type })
    }

    pub fn backend(&self) -> DbBackend {
        self.manager.get_database_backend()
    }

    /// A column of short text that is compared and sorted byte for byte.
    pub fn id(&self, name: &'static str) -> ColumnDef {
        ColumnDef::new(name).custom(self.id_type).not_null().take()
    }

    /// Empty, or 32 hex digits. As long as an id, it would make some keys too long for MySQL.
    pub fn part(&self) -> ColumnDef {
        ColumnDef::new("part").custom(self.id_type.replace("255", "32")).not_null().default("").take()
    }

    pub fn text(&self, name: &'static str) -> ColumnDef {
        ColumnDef::new(name).custom(self.text_type).take()
    }

    pub async fn run(&self, sql: &str) -> Result<(), DbErr> {
        self.manager.get_connection().execute_unprepared(sql).await.map(drop)
    }

    pub async fn select<T: FromQueryResult>(&self, query: &impl StatementBuilder) -> Result<Vec<T>, DbErr> {
        T::find_by_statement(self.backend().build(query)).all(self.manager.get_connection()).await
    }

    pub async fn create(&self, mut table: TableCreateStatement) -> Result<(), DbErr> {
        self.manager.create_table(table.if_not_exists().take()).await
    }

    pub async fn add_column(&self, table: &'static str, column: &mut ColumnDef) -> Result<(), DbErr> {
        if self.manager.has_column(table, column.get_column_name()).await? {
            return Ok(());
        }
        self.manager.alter_table(Table::alter().table(table).add_column(column).take()).await
    }

    pub async fn drop_column(&self, table: &'static str, column: &'static str) -> Result<(), DbErr> {
        if !self.manager.has_column(table, column).await? {
            return Ok(());
        }
        self.manager.alter_table(Table::alter().table(table).drop_column(column).take()).await
    }

    pub async fn create_index(
        &self,
        table: &'static str,
        suffix: &str,
        columns: &[&'static str],
    ) -> Result<(), DbErr> {
        self.complete_index(Index::create(), table, suffix, columns).await
    }

    /// Like `create_index`, on top of what `index` already says.
    pub async fn complete_index(
        &self,
        mut index: IndexCreateStatement,
        table: &'static str,
        suffix: &str,
        columns: &[&'static str],
    ) -> Result<(), DbErr> {
        let name = format!("{table}_{suffix}");
        if self.manager.has_index(table, &name).await? {
            return Ok(());
        }
        index.name(name).table(table);
        for column in columns {
            index.col(*column);
        }
        self.manager.create_index(index).await
    }
}
