//! Brings a database of the first release to the second format. `src/store/entities.rs` says what the
//! tables and columns mean.
//!
//! MySQL can't roll tables back, so every step can be done again after a start that was cut short.

mod entries;
mod jobs;
mod lanes;
mod leagues;
mod ledger;
mod names;
mod periods;
mod tables;

use sea_orm::DbBackend;
use sea_orm_migration::prelude::*;

use self::tables::Tables;

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0002_second_format"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let tables = Tables::new(manager).await?;
        // The old head goes last, so without it there is nothing left to do.
        if !manager.has_table("rankwire_head").await? {
            return Ok(());
        }
        stop_older_nodes(manager).await?;
        create_home(&tables).await?;
        create_demand(&tables).await?;
        lanes::create(&tables).await?;
        jobs::replace_chores(&tables).await?;
        change_users(&tables).await?;
        entries::change_keys(&tables).await?;
        ledger::extend(&tables).await?;
        periods::create(&tables).await?;
        leagues::create(&tables).await?;
        names::index_again(&tables).await?;
        tables.add_column("rankwire_credentials", ColumnDef::new("expires").big_integer()).await?;
        tables.create_index("rankwire_credentials", "by_expiry", &["expires"]).await?;
        enable_row_security(&tables).await?;
        tables.run("DROP TABLE rankwire_head").await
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

async fn create_home(tables: &Tables<'_>) -> Result<(), DbErr> {
    let table = Table::create()
        .table("rankwire_home")
        .col(ColumnDef::new("id").small_integer().not_null().primary_key())
        .col(tables.text("instance").not_null())
        .col(tables.text("place"))
        .col(tables.text("namespace").not_null())
        .col(tables.text("former").not_null())
        .take();
    tables.create(table).await?;
    // The first release named its keys in Redis by the instance.
    tables
        .run(
            "INSERT INTO rankwire_home (id, instance, namespace, former) SELECT id, instance, instance, '[]' \
             FROM rankwire_head WHERE NOT EXISTS (SELECT 1 FROM rankwire_home)",
        )
        .await
}

async fn create_demand(tables: &Tables<'_>) -> Result<(), DbErr> {
    let table = Table::create()
        .table("rankwire_demand")
        .col(ColumnDef::new("id").small_integer().not_null().primary_key())
        .col(tables.text("body").not_null())
        .take();
    tables.create(table).await
}

async fn change_users(tables: &Tables<'_>) -> Result<(), DbErr> {
    tables
        .add_column("rankwire_users", ColumnDef::new("erasing").boolean().not_null().default(false))
        .await?;
    tables.add_column("rankwire_users", &mut tables.text("status")).await?;
    tables.drop_column("rankwire_users", "created").await
}

/// Some hosts publish every table that lacks row-level security. With it and no policy, only the tables'
/// owner sees their rows.
async fn enable_row_security(tables: &Tables<'_>) -> Result<(), DbErr> {
    const NAMES: &str = "attempts boards commits credentials deliveries demand entries events expiries home jobs \
        journal lanes memberships mentions migrations moves name_parts outcomes players ranks receipts refs results seats \
        snapshots tiers totals users";
    if tables.backend() == DbBackend::Postgres {
        for name in NAMES.split_whitespace() {
            tables.run(&format!("ALTER TABLE rankwire_{name} ENABLE ROW LEVEL SECURITY")).await?;
        }
    }
    Ok(())
}
