//! Replaces the one row that every write locked with a log of commits for each lane.

use sea_orm_migration::prelude::*;

use super::Tables;

const LANES: i16 = 32;

pub async fn create(tables: &Tables<'_>) -> Result<(), DbErr> {
    let lanes = Table::create()
        .table("rankwire_lanes")
        .col(ColumnDef::new("id").small_integer().not_null().primary_key())
        .take();
    tables.create(lanes).await?;
    let mut rows = Query::insert().into_table("rankwire_lanes").columns(["id"]).take();
    for lane in 0..LANES {
        rows.values_panic([lane.into()]);
    }
    tables
        .manager
        .execute(rows.on_conflict(OnConflict::column("id").do_nothing_on(["id"]).clone()).take())
        .await?;

    let commits = Table::create()
        .table("rankwire_commits")
        .col(ColumnDef::new("lane").small_integer().not_null())
        .col(ColumnDef::new("previous").big_integer().not_null())
        .col(ColumnDef::new("version").big_integer().not_null())
        .col(ColumnDef::new("written_at").big_integer().not_null())
        .col(tables.text("touched").not_null())
        .primary_key(Index::create().col("lane").col("previous"))
        .take();
    tables.create(commits).await?;
    // Every lane goes on from the last number that was given out.
    tables
        .run(
            r#"INSERT INTO rankwire_commits (lane, previous, version, written_at, touched)
            SELECT l.id, 0, COALESCE(h.seq, 1), COALESCE(h.written_at, 0), '{"boards":[]}'
            FROM rankwire_lanes l LEFT JOIN rankwire_head h ON h.id = 1
            WHERE NOT EXISTS (SELECT 1 FROM rankwire_commits)"#,
        )
        .await?;

    tables
        .add_column("rankwire_boards", ColumnDef::new("lane").small_integer().not_null().default(0))
        .await?;
    tables.run(&format!("UPDATE rankwire_boards SET lane = 1 + born % {}", LANES - 1)).await?;
    // Being in every lane is never wrong, and a user's next change narrows it.
    let every_lane = (1_i64 << LANES) - 1;
    tables
        .add_column("rankwire_users", ColumnDef::new("lanes").big_integer().not_null().default(every_lane))
        .await?;
    move_versions_to_journal(tables).await
}

/// The old rows served an index that is left behind by this upgrade.
async fn move_versions_to_journal(tables: &Tables<'_>) -> Result<(), DbErr> {
    let manager = tables.manager;
    if manager.has_index("rankwire_journal", "rankwire_journal_by_version").await? {
        manager
            .drop_index(Index::drop().name("rankwire_journal_by_version").table("rankwire_journal").clone())
            .await?;
    }
    if manager.has_column("rankwire_boards", "version").await? {
        tables.run("DELETE FROM rankwire_journal").await?;
        tables
            .run(
                "INSERT INTO rankwire_journal (board, version, previous, touched) \
                 SELECT incarnation, 0, version, '{}' FROM rankwire_boards WHERE settings IS NOT NULL",
            )
            .await?;
    }
    tables.drop_column("rankwire_boards", "version").await
}
