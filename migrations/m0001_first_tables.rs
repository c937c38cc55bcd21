//! `src/store/entities.rs` says what the tables and columns mean.

use sea_orm::{DbBackend, Statement};
use sea_orm_migration::prelude::*;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[derive(Clone, Copy)]
enum Type {
    Big,
    Small,
    Flag,
    /// Short text that is compared and sorted byte for byte.
    Id,
    Text,
}

use Type::{Big, Flag, Id, Small, Text};

struct Spec {
    table: &'static str,
    key: &'static [(&'static str, Type)],
    required: &'static [(&'static str, Type)],
    optional: &'static [(&'static str, Type)],
    /// One that has an optional column leaves out the rows without it, where the database can.
    indexes: &'static [(&'static str, &'static [&'static str])],
    /// Rows are rewritten all the time, and no index covers what changes.
    hot: bool,
}

const PLAIN: Spec = Spec { table: "", key: &[], required: &[], optional: &[], indexes: &[], hot: false };

const TABLES: &[Spec] = &[
    Spec {
        table: "head",
        key: &[("id", Small)],
        required: &[("instance", Id), ("seq", Big), ("clock", Big), ("epoch", Big), ("catalog", Big)],
        ..PLAIN
    },
    Spec {
        table: "boards",
        key: &[("id", Id)],
        required: &[("born", Big), ("incarnation", Big), ("edited", Big), ("version", Big), ("pruned", Big)],
        optional: &[("settings", Text)],
        indexes: &[("by_incarnation", &["incarnation"]), ("by_edit", &["edited"])],
        hot: true,
    },
    Spec {
        table: "users",
        key: &[("id", Id)],
        required: &[("name", Id), ("folded", Id), ("hidden", Flag), ("created", Big)],
        optional: &[("metadata", Text), ("attributes", Text)],
        indexes: &[("by_name", &["hidden", "folded", "id"])],
        ..PLAIN
    },
    Spec {
        table: "entries",
        key: &[("user_id", Id), ("board", Big), ("window_no", Small), ("period", Big)],
        required: &[
            ("score", Big),
            ("reached", Big),
            ("since", Big),
            ("increments", Big),
            ("achieved_at", Big),
        ],
        optional: &[
            ("score_high", Big),
            ("tiebreaks", Text),
            ("metadata", Text),
            ("segment0", Id),
            ("segment1", Id),
            ("segment2", Id),
            ("segment3", Id),
        ],
        indexes: &[
            ("by_slot", &["board", "window_no", "period", "user_id"]),
            ("by_segment0", &["segment0", "board", "window_no", "period", "user_id"]),
            ("by_segment1", &["segment1", "board", "window_no", "period", "user_id"]),
            ("by_segment2", &["segment2", "board", "window_no", "period", "user_id"]),
            ("by_segment3", &["segment3", "board", "window_no", "period", "user_id"]),
        ],
        hot: true,
    },
    Spec {
        table: "totals",
        key: &[("board", Big), ("window_no", Small), ("period", Big), ("attribute", Small), ("segment", Id)],
        required: &[("total", Text), ("members", Big), ("reached", Big)],
        hot: true,
        ..PLAIN
    },
    Spec {
        table: "events",
        key: &[("board", Big), ("id", Big)],
        required: &[
            ("user_id", Id),
            ("kind", Small),
            ("happened_at", Big),
            ("recorded_at", Big),
            ("voided", Flag),
        ],
        optional: &[
            ("amount", Big),
            ("tiebreaks", Text),
            ("score", Big),
            ("metadata", Text),
            ("token_id", Text),
            ("voids", Big),
            ("removed", Text),
        ],
        indexes: &[("by_user", &["user_id", "board", "id"])],
        ..PLAIN
    },
    Spec {
        table: "expiries",
        key: &[("user_id", Id), ("board", Big), ("event", Big), ("window_no", Small)],
        required: &[("due", Big), ("amount", Big)],
        optional: &[("tiebreaks", Text)],
        indexes: &[("by_due", &["due"])],
        ..PLAIN
    },
    Spec {
        table: "journal",
        key: &[("board", Big), ("version", Big)],
        required: &[("previous", Big), ("touched", Text)],
        indexes: &[("by_version", &["version"])],
        ..PLAIN
    },
    Spec {
        table: "receipts",
        key: &[("id", Id)],
        required: &[("request", Text), ("outcomes", Text), ("recorded_at", Big)],
        indexes: &[("by_age", &["recorded_at"])],
        ..PLAIN
    },
    Spec {
        table: "credentials",
        key: &[("id", Id)],
        required: &[("body", Text), ("edited", Big)],
        indexes: &[("by_edit", &["edited"])],
        ..PLAIN
    },
    Spec {
        table: "chores",
        key: &[("kind", Small), ("seq", Big), ("user_id", Id)],
        required: &[("due", Big)],
        indexes: &[("by_due", &["due"])],
        ..PLAIN
    },
];

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let backend = manager.get_database_backend();
        let (id_type, text_type) = text_types(manager).await?;
        let column = |&(name, kind): &(&'static str, Type)| {
            let mut column = ColumnDef::new(name);
            match kind {
                Big => column.big_integer(),
                Small => column.small_integer(),
                Flag => column.boolean(),
                Id => column.custom(id_type),
                Text => column.custom(text_type),
            };
            column
        };
        for spec in TABLES {
            let name = format!("rankwire_{}", spec.table);
            // MySQL can't roll tables back, so a start that was cut short must be able to go on.
            let mut table = Table::create().table(name.clone()).if_not_exists().take();
            let mut key = Index::create();
            for definition in spec.key {
                key.col(definition.0);
            }
            for definition in spec.key.iter().chain(spec.required) {
                table.col(column(definition).not_null());
            }
            for definition in spec.optional {
                table.col(column(definition));
            }
            if spec.hot && backend == DbBackend::Postgres {
                // Room in each page lets PostgreSQL rewrite a row without touching its indexes.
                table.extra("WITH (fillfactor = 80)");
            }
            manager.create_table(table.primary_key(&mut key).take()).await?;

            for (suffix, columns) in spec.indexes {
                let index_name = format!("{name}_{suffix}");
                let exists = format!(
                    "FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = '{index_name}'"
                );
                if backend == DbBackend::MySql && mysql_finds(manager, &exists).await? {
                    continue;
                }
                let mut index = Index::create().name(index_name).table(name.clone()).take();
                for &column in *columns {
                    index.col(column);
                    if backend != DbBackend::MySql && spec.optional.iter().any(|(name, _)| *name == column) {
                        index.and_where(Expr::col(column).is_not_null());
                    }
                }
                manager.create_index(index).await?;
            }
        }
        Ok(())
    }
}

async fn mysql_finds(manager: &SchemaManager<'_>, source: &str) -> Result<bool, DbErr> {
    let query = Statement::from_string(DbBackend::MySql, format!("SELECT 1 {source}"));
    Ok(manager.get_connection().query_one_raw(query).await?.is_some())
}

/// Default collations fold case, accents or trailing spaces, and ids must not.
async fn text_types(manager: &SchemaManager<'_>) -> Result<(&'static str, &'static str), DbErr> {
    Ok(match manager.get_database_backend() {
        DbBackend::Postgres => (r#"text COLLATE "C""#, "text"),
        DbBackend::MySql => {
            let id = match mysql_finds(manager, "FROM DUAL WHERE VERSION() LIKE '%MariaDB%'").await? {
                true => "varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin",
                false => "varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin",
            };
            (id, "longtext CHARACTER SET utf8mb4")
        }
        _ => ("text", "text"),
    })
}
