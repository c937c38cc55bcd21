//! Makes room for writes that apply in order of time, for refs, for users' past attributes, and for rebuilds.

use sea_orm::DbBackend;
use sea_orm_migration::prelude::*;

use super::Tables;
use super::tables::number;

pub async fn extend(tables: &Tables<'_>) -> Result<(), DbErr> {
    order_by_time(tables).await?;
    describe_to_sqlite(tables).await?;
    create_refs(tables).await?;
    create_moves(tables).await?;
    let_ledgers_outlive_incarnations(tables).await
}

async fn let_ledgers_outlive_incarnations(tables: &Tables<'_>) -> Result<(), DbErr> {
    tables.add_column("rankwire_boards", number("generation").default(0)).await?;
    tables.run("UPDATE rankwire_boards SET generation = incarnation").await?;
    tables.add_column("rankwire_boards", number("rebuilt").default(0)).await?;
    for name in ["next_incarnation", "former_incarnation", "pruned_at"] {
        tables.add_column("rankwire_boards", ColumnDef::new(name).big_integer()).await?;
    }
    // A number is also the time of its commit, near enough.
    tables.run("UPDATE rankwire_boards SET pruned_at = pruned WHERE pruned > incarnation").await?;
    tables.create_index("rankwire_boards", "by_next", &["next_incarnation"]).await
}

/// What is stored stays in the order of commit. Later writes go by their times.
async fn order_by_time(tables: &Tables<'_>) -> Result<(), DbErr> {
    tables.add_column("rankwire_boards", number("commit_order_through").default(0)).await?;
    tables
        .run("UPDATE rankwire_boards SET commit_order_through = COALESCE((SELECT seq FROM rankwire_head), 0)")
        .await
}

/// Without statistics, SQLite looks for a user's events by reading the board's whole ledger. These say how many rows
/// a large ledger has in all, and for each further column of an index.
async fn describe_to_sqlite(tables: &Tables<'_>) -> Result<(), DbErr> {
    if tables.backend() != DbBackend::Sqlite {
        return Ok(());
    }
    let statistics = "ANALYZE sqlite_schema; \
        DELETE FROM sqlite_stat1 WHERE tbl = 'rankwire_events'; \
        INSERT INTO sqlite_stat1 VALUES \
          ('rankwire_events', 'sqlite_autoindex_rankwire_events_1', '100000000 1000000 1'), \
          ('rankwire_events', 'rankwire_events_by_user', '100000000 20 10 1')";
    tables.run(statistics).await
}

async fn create_refs(tables: &Tables<'_>) -> Result<(), DbErr> {
    tables.add_column("rankwire_events", &mut tables.text("reference")).await?;
    let refs = Table::create()
        .table("rankwire_refs")
        .col(number("board"))
        .col(tables.id("name"))
        .col(tables.id("user_id"))
        .col(tables.text("body").not_null())
        .primary_key(Index::create().col("board").col("name"))
        .take();
    tables.create(refs).await?;
    tables.create_index("rankwire_refs", "by_user", &["user_id"]).await
}

async fn create_moves(tables: &Tables<'_>) -> Result<(), DbErr> {
    tables.add_column("rankwire_users", ColumnDef::new("last_move").big_integer()).await?;
    tables.add_column("rankwire_users", &mut tables.text("stated_at")).await?;
    tables.add_column("rankwire_events", &mut tables.text("attribution")).await?;
    let moves = Table::create()
        .table("rankwire_moves")
        .col(tables.id("user_id"))
        .col(number("seq"))
        .col(number("moved_at"))
        .col(number("recorded_at"))
        .col(tables.text("previous").not_null())
        .primary_key(Index::create().col("user_id").col("seq"))
        .take();
    tables.create(moves).await
}
