//! Brings a database of the first release to the second format. `src/store/entities.rs` says what the
//! tables and columns mean.
//!
//! MySQL can't roll tables back, so every step can be done again after a start that was cut short.

mod names;

use sea_orm::DbBackend;
use sea_orm_migration::prelude::*;

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0002_second_format"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        stop_older_nodes(manager).await?;
        let types = TextTypes::of(manager).await?;
        create_home(manager, &types).await?;
        names::index_again(manager, &types).await?;
        enable_row_security(manager).await
    }
}

/// Each write of the first release begins by reading this column, so a node that is still running fails
/// from here on, and can't store anything in the old format.
async fn stop_older_nodes(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    if manager.has_column("rankwire_head", "clock").await? {
        let rename = Table::alter().table("rankwire_head").rename_column("clock", "written_at").take();
        manager.alter_table(rename).await?;
    }
    Ok(())
}

async fn create_home(manager: &SchemaManager<'_>, types: &TextTypes) -> Result<(), DbErr> {
    let table = Table::create()
        .table("rankwire_home")
        .if_not_exists()
        .col(ColumnDef::new("id").small_integer().not_null().primary_key())
        .col(ColumnDef::new("place").custom(types.text))
        .col(ColumnDef::new("namespace").custom(types.text).not_null())
        .col(ColumnDef::new("former").custom(types.text).not_null())
        .take();
    manager.create_table(table).await?;
    // The first release named its keys in Redis by the instance.
    let fill = "INSERT INTO rankwire_home (id, namespace, former) SELECT id, instance, '[]' FROM rankwire_head \
        WHERE NOT EXISTS (SELECT 1 FROM rankwire_home)";
    manager.get_connection().execute_unprepared(fill).await.map(drop)
}

/// Some hosts publish every table that lacks row-level security. With it and no policy, only the tables'
/// owner sees their rows.
async fn enable_row_security(manager: &SchemaManager<'_>) -> Result<(), DbErr> {
    const TABLES: &str = "boards chores credentials entries events expiries head home journal migrations \
        name_parts receipts totals users";
    if manager.get_database_backend() == DbBackend::Postgres {
        for table in TABLES.split_whitespace() {
            let statement = format!("ALTER TABLE rankwire_{table} ENABLE ROW LEVEL SECURITY");
            manager.get_connection().execute_unprepared(&statement).await?;
        }
    }
    Ok(())
}

struct TextTypes {
    /// Short text that is compared and sorted byte for byte.
    id: &'static str,
    text: &'static str,
}

impl TextTypes {
    async fn of(manager: &SchemaManager<'_>) -> Result<Self, DbErr> {
        Ok(match manager.get_database_backend() {
            DbBackend::Postgres => Self { id: r#"text COLLATE "C""#, text: "text" },
            DbBackend::MySql => {
                let query = Query::select().expr(Expr::cust("VERSION()")).take();
                let version = manager.get_connection().query_one(&query).await?;
                let version: Option<String> = version.map(|row| row.try_get_by_index(0)).transpose()?;
                let id = if version.is_some_and(|version| version.contains("MariaDB")) {
                    "varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin"
                } else {
                    "varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin"
                };
                Self { id, text: "longtext CHARACTER SET utf8mb4" }
            }
            _ => Self { id: "text", text: "text" },
        })
    }
}
