//! Makes every stored name findable by each of its words, and without its accents.

use std::time::{Duration, Instant};

use sea_orm::{DbBackend, FromQueryResult};
use sea_orm_migration::prelude::*;

use super::Tables;
use crate::model::user::name;

/// With all the parts of their names, this many users are within every database's limit on bound values.
const PAGE: u64 = 1_000;
const REPORT_EVERY: Duration = Duration::from_secs(2);

#[derive(FromQueryResult)]
struct User {
    id: String,
    name: String,
    folded: String,
    hidden: bool,
}

pub async fn index_again(tables: &Tables<'_>) -> Result<(), DbErr> {
    let mut table = Table::create()
        .table("rankwire_name_parts")
        .col(ColumnDef::new("hidden").boolean().not_null())
        .col(tables.id("part"))
        .col(tables.id("user_id"))
        .primary_key(Index::create().col("hidden").col("part").col("user_id"))
        .take();
    if tables.backend() == DbBackend::Sqlite {
        table.extra("WITHOUT ROWID");
    }
    tables.create(table).await?;

    let (mut after, mut done, mut reported) = (String::new(), 0, Instant::now());
    loop {
        let users = users_after(tables, &after).await?;
        let Some(last) = users.last() else { return Ok(()) };
        after.clone_from(&last.id);
        store_names(tables.manager, &users).await?;
        done += users.len();
        if reported.elapsed() >= REPORT_EVERY {
            tracing::info!(users = done, "upgrading the database: indexing names");
            reported = Instant::now();
        }
    }
}

async fn users_after(tables: &Tables<'_>, id: &str) -> Result<Vec<User>, DbErr> {
    let query = Query::select()
        .columns(["id", "name", "folded", "hidden"])
        .from("rankwire_users")
        .and_where(Expr::col("id").gt(id))
        .order_by("id", Order::Asc)
        .limit(PAGE)
        .take();
    tables.select(&query).await
}

async fn store_names(manager: &SchemaManager<'_>, users: &[User]) -> Result<(), DbErr> {
    let key = ["hidden", "part", "user_id"];
    let mut parts = Query::insert()
        .into_table("rankwire_name_parts")
        .columns(key)
        .on_conflict(OnConflict::columns(key).do_nothing_on(key).clone())
        .take();
    let mut has_parts = false;
    let mut refolded = Vec::new();
    for user in users {
        let folded = name::fold(&user.name);
        for part in name::later_parts(&folded) {
            parts.values_panic([user.hidden.into(), part.into(), (&user.id).into()]);
            has_parts = true;
        }
        if folded != user.folded {
            refolded.push((&user.id, folded));
        }
    }
    if has_parts {
        manager.execute(parts).await?;
    }
    for some in refolded.chunks(100) {
        let by_id = some.iter().fold(CaseStatement::new(), |case, (id, folded)| {
            case.case(Expr::col("id").eq(*id), folded.as_str())
        });
        let update = Query::update()
            .table("rankwire_users")
            .value("folded", by_id)
            .and_where(Expr::col("id").is_in(some.iter().map(|(id, _)| *id)))
            .take();
        manager.execute(update).await?;
    }
    Ok(())
}
