//! Replaces chores, which ran under the write lock, with jobs.

use sea_orm::FromQueryResult;
use sea_orm_migration::prelude::*;
use serde_json::{Value, json};

use super::Tables;

const PURGE_BOARD: i16 = 1;
const ERASE_EVENTS: i16 = 4;

#[derive(FromQueryResult)]
struct Chore {
    kind: i16,
    seq: i64,
    user_id: String,
}

#[derive(FromQueryResult)]
struct Board {
    incarnation: i64,
    settings: Option<String>,
}

pub async fn replace_chores(tables: &Tables<'_>) -> Result<(), DbErr> {
    let table = Table::create()
        .table("rankwire_jobs")
        .col(tables.id("id").primary_key())
        .col(tables.text("payload").not_null())
        .col(ColumnDef::new("due").big_integer().not_null().default(0))
        .col(ColumnDef::new("lease").big_integer().not_null().default(0))
        .col(ColumnDef::new("leased_until").big_integer().not_null().default(0))
        .col(ColumnDef::new("failures").big_integer().not_null().default(0))
        .take();
    tables.create(table).await?;
    tables.create_index("rankwire_jobs", "by_due", &["due"]).await?;
    if !tables.manager.has_table("rankwire_chores").await? {
        return Ok(());
    }

    schedule(tables, "tidy:", json!({ "kind": "tidy" })).await?;
    let boards = Query::select().columns(["incarnation", "settings"]).from("rankwire_boards").take();
    for board in tables.select(&boards).await? {
        schedule_upkeep(tables, board).await?;
    }
    let chores = Query::select().columns(["kind", "seq", "user_id"]).from("rankwire_chores").take();
    for Chore { kind, seq, user_id } in tables.select(&chores).await? {
        if kind == PURGE_BOARD {
            schedule(tables, &format!("purge_board:{seq}"), json!({ "kind": "purge_board", "board": seq }))
                .await?;
            schedule(
                tables,
                &format!("purge_ledger:{seq}"),
                json!({ "kind": "purge_ledger", "generation": seq }),
            )
            .await?;
        } else if kind == ERASE_EVENTS {
            // From now on, an id is not used again until its erased user's events are gone.
            let theirs = Query::delete()
                .from_table("rankwire_events")
                .and_where(Expr::col("user_id").eq(user_id))
                .and_where(Expr::col("id").lt(seq))
                .take();
            tables.manager.execute(theirs).await?;
        }
    }
    tables.run("DROP TABLE rankwire_chores").await
}

async fn schedule_upkeep(
    tables: &Tables<'_>,
    Board { incarnation: board, settings }: Board,
) -> Result<(), DbErr> {
    let Some(settings) = settings else { return Ok(()) };
    let settings: Value = serde_json::from_str(&settings).map_err(|cause| DbErr::Json(cause.to_string()))?;
    let windows = settings["structure"]["windows"].as_array().map_or(&[][..], Vec::as_slice);
    if settings["keep_events"].is_number() {
        schedule(tables, &format!("prune_events:{board}"), json!({ "kind": "prune_events", "board": board }))
            .await?;
    }
    if windows.iter().any(|window| window["keep_periods"].is_number()) {
        schedule(
            tables,
            &format!("prune_periods:{board}"),
            json!({ "kind": "prune_periods", "board": board }),
        )
        .await?;
    }
    for (number, window) in windows.iter().enumerate() {
        if window["kind"]["HalfLife"].is_number() {
            let job = json!({ "kind": "drop_faded", "board": board, "window": number });
            schedule(tables, &format!("drop_faded:{board}.{number}"), job).await?;
        }
    }
    Ok(())
}

async fn schedule(tables: &Tables<'_>, id: &str, payload: Value) -> Result<(), DbErr> {
    let insert = Query::insert()
        .into_table("rankwire_jobs")
        .columns(["id", "payload"])
        .values_panic([id.into(), payload.to_string().into()])
        .on_conflict(OnConflict::column("id").do_nothing_on(["id"]).clone())
        .take();
    tables.manager.execute(insert).await
}
