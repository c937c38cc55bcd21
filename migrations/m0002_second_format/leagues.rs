//! Makes room for leagues, and for the attempts of contests.

use sea_orm::DbBackend;
use sea_orm_migration::prelude::*;

use super::Tables;
use super::tables::{key, number, small};

pub async fn create(tables: &Tables<'_>) -> Result<(), DbErr> {
    let body = || tables.text("body").not_null().take();
    let specs: [(_, &[_], _); 5] = [
        ("rankwire_players", &["user_id", "league"], vec![tables.id("user_id"), number("league"), body()]),
        (
            "rankwire_seats",
            &["user_id", "league", "period"],
            vec![
                tables.id("user_id"),
                number("league"),
                number("period"),
                number("group_no"),
                small("position"),
            ],
        ),
        (
            "rankwire_tiers",
            &["league", "period", "tier"],
            vec![number("league"), number("period"), small("tier"), number("seated")],
        ),
        (
            "rankwire_outcomes",
            &["board", "period", "group_no"],
            vec![number("board"), number("period"), number("group_no"), body()],
        ),
        (
            "rankwire_attempts",
            &["user_id", "board"],
            vec![tables.id("user_id"), number("board"), number("period"), number("used")],
        ),
    ];
    for (name, key_columns, columns) in specs {
        let mut table = Table::create().table(name).primary_key(&mut key(key_columns)).take();
        for column in columns {
            table.col(column);
        }
        if tables.backend() == DbBackend::Sqlite {
            table.extra("WITHOUT ROWID");
        }
        tables.create(table).await?;
    }
    create_indexes(tables).await
}

/// To PostgreSQL, all indexes of a table that was analysed while empty cost the same, and it keeps its choice while
/// the table grows. So each of these either finds a row by its key as well as the primary one, or can't be chosen for that.
async fn create_indexes(tables: &Tables<'_>) -> Result<(), DbErr> {
    tables.create_index("rankwire_players", "by_league", &["league", "user_id"]).await?;
    tables.create_index("rankwire_attempts", "by_board", &["board", "user_id"]).await?;
    let mut by_group = Index::create();
    if tables.backend() == DbBackend::Postgres {
        by_group.and_where(Expr::col("group_no").is_not_null());
    }
    tables
        .complete_index(by_group, "rankwire_seats", "by_group", &["league", "period", "group_no", "user_id"])
        .await
}
