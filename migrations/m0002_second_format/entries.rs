//! Gives entries a key with room for shares, and any number of segments.

use sea_orm::DbBackend;
use sea_orm_migration::prelude::*;

use super::Tables;
use super::tables::{number, small};

const UNCHANGED: &str = "user_id, board, window_no, period, score, score_high, tiebreaks, reached, since, \
    increments, achieved_at, metadata";

/// SQLite can't change a table's key, so the rows go to a new table, which then takes the old one's name.
pub async fn copy_to_new_table(tables: &Tables<'_>) -> Result<(), DbErr> {
    if tables.manager.has_column("rankwire_entries", "segment0").await? {
        list_memberships(tables).await?;
        copy_entries(tables).await?;
        tables.run("DROP TABLE rankwire_entries").await?;
    }
    if tables.manager.has_table("rankwire_entries2").await? {
        tables.run("ALTER TABLE rankwire_entries2 RENAME TO rankwire_entries").await?;
    }
    tables
        .create_index("rankwire_entries", "by_slot", &["board", "window_no", "period", "part", "user_id"])
        .await?;

    // A number is also the time of its commit, near enough.
    tables.add_column("rankwire_totals", number("reached_at").default(0)).await?;
    tables.run("UPDATE rankwire_totals SET reached_at = reached").await?;
    tables.add_column("rankwire_expiries", &mut tables.text("shares")).await
}

async fn list_memberships(tables: &Tables<'_>) -> Result<(), DbErr> {
    let mut key = Index::create();
    for column in ["board", "window_no", "period", "attribute", "segment", "user_id"] {
        key.col(column);
    }
    let mut table = Table::create()
        .table("rankwire_memberships")
        .col(number("board"))
        .col(small("window_no"))
        .col(number("period"))
        .col(small("attribute"))
        .col(tables.id("segment"))
        .col(tables.id("user_id"))
        .primary_key(&mut key)
        .take();
    if tables.backend() == DbBackend::Sqlite {
        table.extra("WITHOUT ROWID");
    }
    tables.create(table).await?;
    tables.run("DELETE FROM rankwire_memberships").await?;
    for attribute in 0..4 {
        let insert = format!(
            "INSERT INTO rankwire_memberships SELECT board, window_no, period, {attribute}, segment{attribute}, user_id \
             FROM rankwire_entries WHERE segment{attribute} IS NOT NULL"
        );
        tables.run(&insert).await?;
    }
    Ok(())
}

async fn copy_entries(tables: &Tables<'_>) -> Result<(), DbErr> {
    let mut table = Table::create()
        .table("rankwire_entries2")
        .col(tables.id("user_id"))
        .col(tables.id("part").default(""))
        .col(small("window_no"))
        .col(small("streak_operator").default(0))
        .col(ColumnDef::new("hidden").boolean().not_null().default(false))
        .primary_key(Index::create().col("user_id").col("board").col("window_no").col("period").col("part"))
        .take();
    for name in ["board", "period", "score", "reached", "since", "increments", "achieved_at"] {
        table.col(number(name));
    }
    table.col(number("streak_since").default(0)).col(number("streak_latest").default(0));
    table.col(ColumnDef::new("score_high").big_integer());
    for name in ["tiebreaks", "metadata", "segments"] {
        table.col(tables.text(name));
    }
    let is_postgres = tables.backend() == DbBackend::Postgres;
    if is_postgres {
        // Room in each page lets PostgreSQL rewrite a row without touching its indexes.
        table.extra("WITH (fillfactor = 80)");
    }
    tables.create(table).await?;
    tables.run("DELETE FROM rankwire_entries2").await?;

    let columns = "segment0, segment1, segment2, segment3";
    let list = if is_postgres {
        format!("to_json(ARRAY[{columns}])::text")
    } else {
        format!("json_array({columns})")
    };
    let copy = format!(
        "INSERT INTO rankwire_entries2 ({UNCHANGED}, segments, hidden) \
         SELECT {UNCHANGED}, CASE WHEN COALESCE({columns}) IS NOT NULL THEN {list} END, \
           user_id IN (SELECT id FROM rankwire_users WHERE hidden = true) \
         FROM rankwire_entries"
    );
    tables.run(&copy).await
}
