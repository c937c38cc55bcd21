//! The row that orders all writes.

use sea_orm::sea_query::Expr;
use sea_orm::{ConnectionTrait, DbBackend, EntityTrait, FromQueryResult, QuerySelect, QueryTrait};

use super::bulk::{IfPresent, Inserts};
use super::entities::{boards, chores, head};
use super::{Chore, Sql, StoredBoard};
use crate::model::board::{DEFAULT_BOARD, Lineage, Settings};
use crate::model::error::{Error, Result};
use crate::model::time::Time;

pub type Head = head::Model;

impl Sql<'_> {
    /// The head, and the database's time.
    pub async fn head(&self) -> Result<(Head, Time)> {
        self.pools.heartbeat(self.read_head(false)).await
    }

    pub(super) async fn read_head(&self, lock: bool) -> Result<(Head, Time)> {
        let now = match self.backend() {
            DbBackend::Postgres => "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
            DbBackend::MySql => "CAST(UNIX_TIMESTAMP(SYSDATE(6)) * 1000000 AS SIGNED)",
            _ => "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
        };
        let select = head::Entity::find().expr_as(Expr::cust(now), "now");
        let select = if lock { select.lock_exclusive() } else { select };
        self.pools
            .timed(async {
                let row = self.executor().query_one_raw(select.build(self.backend())).await?;
                row.map(|row| Ok((Head::from_query_result(&row, "")?, row.try_get("", "now")?))).transpose()
            })
            .await?
            .ok_or_else(|| Error::internal("the table rankwire_head is empty"))
    }

    /// Gives a new database its first rows.
    pub(super) async fn found(&self) -> Result<()> {
        if self.first(head::Entity::find()).await?.is_some() {
            return Ok(());
        }
        let instance = format!("{:012x}", rand::random::<u64>() >> 16);
        let lineage = Lineage { born: 1, incarnation: 1, edited: 1 };
        let board = StoredBoard::new(DEFAULT_BOARD, lineage, Some(&Settings::default()));
        let mut inserts = Inserts::new(self);
        inserts.add::<boards::Entity>(&[board], IfPresent::Keep);
        inserts.add::<chores::Entity>(&[Chore::Tidy.row(0)], IfPresent::Keep);
        inserts.add::<head::Entity>(
            &[Head { id: 1, instance, seq: 1, clock: 0, epoch: 0, catalog: 1 }],
            IfPresent::Keep,
        );
        inserts.run(self).await
    }
}
