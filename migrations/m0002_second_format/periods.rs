//! Makes room for final rankings, snapshots and the messages of webhooks.

use sea_orm::DbBackend;
use sea_orm_migration::prelude::*;

use super::Tables;
use super::tables::{key, number};

pub async fn create(tables: &Tables<'_>) -> Result<(), DbErr> {
    create_results(tables).await?;
    create_snapshots(tables).await?;
    create_deliveries(tables).await
}

async fn create_results(tables: &Tables<'_>) -> Result<(), DbErr> {
    let mut table = Table::create()
        .table("rankwire_results")
        .col(tables.part())
        .col(tables.id("user_id"))
        .primary_key(&mut key(&["board", "period", "part", "user_id"]))
        .take();
    for name in ["board", "period", "generation", "ended_at", "score", "reached", "achieved_at", "increments"]
    {
        table.col(number(name));
    }
    for name in ["score_high", "group_no", "zone", "final_rank", "prize", "claimed_at"] {
        table.col(ColumnDef::new(name).big_integer());
    }
    for name in ["tiebreaks", "metadata", "segments", "claim_key"] {
        table.col(tables.text(name));
    }
    tables.create(table).await?;
    tables
        .create_index("rankwire_results", "by_user", &["user_id", "generation", "part", "ended_at"])
        .await?;
    tables.create_index("rankwire_boards", "by_generation", &["generation"]).await
}

async fn create_snapshots(tables: &Tables<'_>) -> Result<(), DbErr> {
    let snapshots = Table::create()
        .table("rankwire_snapshots")
        .col(number("series"))
        .col(number("taken_at"))
        .col(number("id"))
        .col(number("period"))
        .primary_key(&mut key(&["series", "taken_at", "id"]))
        .take();
    tables.create(snapshots).await?;
    let mut ranks = Table::create()
        .table("rankwire_ranks")
        .col(number("snapshot"))
        .col(tables.id("user_id"))
        .col(number("place"))
        .col(tables.text("score").not_null())
        .primary_key(&mut key(&["snapshot", "user_id"]))
        .take();
    if tables.backend() == DbBackend::Sqlite {
        ranks.extra("WITHOUT ROWID");
    }
    tables.create(ranks).await?;
    tables.create_index("rankwire_ranks", "by_user", &["user_id"]).await
}

async fn create_deliveries(tables: &Tables<'_>) -> Result<(), DbErr> {
    let deliveries = Table::create()
        .table("rankwire_deliveries")
        .col(number("webhook"))
        .col(number("number"))
        .col(number("created_at"))
        .col(ColumnDef::new("is_top").boolean().not_null())
        .col(ColumnDef::new("due").big_integer())
        .col(tables.text("message").not_null())
        .col(tables.text("log").not_null())
        .primary_key(&mut key(&["webhook", "number"]))
        .take();
    tables.create(deliveries).await?;
    tables.create_index("rankwire_deliveries", "by_due", &["due"]).await?;
    let mentions = Table::create()
        .table("rankwire_mentions")
        .col(tables.id("user_id"))
        .col(number("webhook"))
        .col(number("number"))
        .primary_key(&mut key(&["user_id", "webhook", "number"]))
        .take();
    tables.create(mentions).await
}
