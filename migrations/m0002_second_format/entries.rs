//! Gives entries and totals keys with room for shares and stages, and any number of segments.

use sea_orm::DbBackend;
use sea_orm_migration::prelude::*;

use super::Tables;
use super::tables::{key, number, small};

const UNCHANGED: &str = "user_id, board, window_no, period, score, score_high, tiebreaks, reached, since, \
    increments, achieved_at, metadata";

pub async fn change_keys(tables: &Tables<'_>) -> Result<(), DbErr> {
    if tables.manager.has_column("rankwire_entries", "segment0").await? {
        list_memberships(tables).await?;
        copy_entries(tables).await?;
    }
    replace_with_copy(tables, "rankwire_entries").await?;
    tables
        .create_index("rankwire_entries", "by_slot", &["board", "window_no", "period", "part", "user_id"])
        .await?;

    if tables.manager.has_table("rankwire_totals").await?
        && !tables.manager.has_column("rankwire_totals", "part").await?
    {
        copy_totals(tables).await?;
    }
    replace_with_copy(tables, "rankwire_totals").await?;
    tables.add_column("rankwire_expiries", &mut tables.text("shares")).await
}

/// SQLite can't change a table's key, so the rows go to a new table, which then takes the old one's name.
async fn replace_with_copy(tables: &Tables<'_>, name: &str) -> Result<(), DbErr> {
    if tables.manager.has_table(format!("{name}2")).await? {
        tables.run(&format!("DROP TABLE IF EXISTS {name}")).await?;
        tables.run(&format!("ALTER TABLE {name}2 RENAME TO {name}")).await?;
    }
    Ok(())
}

/// For a table whose rows are rewritten all the time.
async fn create_empty(
    tables: &Tables<'_>,
    name: &'static str,
    mut table: TableCreateStatement,
) -> Result<(), DbErr> {
    if tables.backend() == DbBackend::Postgres {
        // Room in each page lets PostgreSQL rewrite a row without touching its indexes.
        table.extra("WITH (fillfactor = 80)");
    }
    tables.create(table.table(name).take()).await?;
    tables.run(&format!("DELETE FROM {name}")).await
}

async fn copy_totals(tables: &Tables<'_>) -> Result<(), DbErr> {
    let table = Table::create()
        .col(number("board"))
        .col(small("window_no"))
        .col(number("period"))
        .col(tables.part())
        .col(small("attribute"))
        .col(tables.id("segment"))
        .col(tables.text("total").not_null())
        .col(number("members"))
        .col(number("reached_at"))
        .col(number("reached"))
        .primary_key(&mut key(&["board", "window_no", "period", "part", "attribute", "segment"]))
        .take();
    create_empty(tables, "rankwire_totals2", table).await?;
    // A number is also the time of its commit, near enough.
    let copy = "INSERT INTO rankwire_totals2 \
        SELECT board, window_no, period, '', attribute, segment, total, members, reached, reached FROM rankwire_totals";
    tables.run(copy).await
}

async fn list_memberships(tables: &Tables<'_>) -> Result<(), DbErr> {
    let mut table = Table::create()
        .table("rankwire_memberships")
        .col(number("board"))
        .col(small("window_no"))
        .col(number("period"))
        .col(tables.part())
        .col(small("attribute"))
        .col(tables.id("segment"))
        .col(tables.id("user_id"))
        .primary_key(&mut key(&["board", "window_no", "period", "part", "attribute", "segment", "user_id"]))
        .take();
    if tables.backend() == DbBackend::Sqlite {
        table.extra("WITHOUT ROWID");
    }
    tables.create(table).await?;
    tables.run("DELETE FROM rankwire_memberships").await?;
    for attribute in 0..4 {
        let insert = format!(
            "INSERT INTO rankwire_memberships SELECT board, window_no, period, '', {attribute}, segment{attribute}, user_id \
             FROM rankwire_entries WHERE segment{attribute} IS NOT NULL"
        );
        tables.run(&insert).await?;
    }
    Ok(())
}

async fn copy_entries(tables: &Tables<'_>) -> Result<(), DbErr> {
    let mut table = Table::create()
        .col(tables.id("user_id"))
        .col(tables.part())
        .col(small("window_no"))
        .col(small("streak_operator").default(0))
        .col(ColumnDef::new("hidden").boolean().not_null().default(false))
        .primary_key(&mut key(&["user_id", "board", "window_no", "period", "part"]))
        .take();
    for name in ["board", "period", "score", "reached", "since", "increments", "achieved_at"] {
        table.col(number(name));
    }
    table.col(number("streak_since").default(0)).col(number("streak_latest").default(0));
    table.col(ColumnDef::new("score_high").big_integer());
    for name in ["tiebreaks", "metadata", "segments", "stage", "tally"] {
        table.col(tables.text(name));
    }
    create_empty(tables, "rankwire_entries2", table).await?;

    let is_postgres = tables.backend() == DbBackend::Postgres;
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
