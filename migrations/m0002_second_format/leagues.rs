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
    tables.create_index("rankwire_players", "by_league", &["league"]).await?;
    tables.create_index("rankwire_seats", "by_group", &["league", "period", "group_no", "user_id"]).await?;
    tables.create_index("rankwire_attempts", "by_board", &["board"]).await
}
