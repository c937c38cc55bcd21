//! The row that orders all writes.

use sea_orm::sea_query::Expr;
use sea_orm::{ConnectionTrait, DbBackend, EntityTrait, FromQueryResult, QuerySelect, QueryTrait};

use super::bulk::{IfPresent, Inserts};
use super::entities::{boards, chores, head, home};
use super::home::random_name;
use super::trouble::MYSQL_IS_STANDBY;
use super::{Chore, Sql, Store, StoredBoard, postgres};
use crate::model::Seq;
use crate::model::board::{DEFAULT_BOARD, Lineage, Settings};
use crate::model::error::{Error, Result};
use crate::model::time::{DAY, MINUTE, Time};

pub type Head = head::Model;

impl Head {
    /// Where a commit's numbers start. They keep pace with the time, so that a restored database reuses
    /// none, and so that their age can be told. A wrong clock may have left them ahead of it for good.
    pub fn next_seq(&self, now: Time) -> Seq {
        if self.seq > now + MINUTE {
            self.seq + (now - self.written_at).clamp(0, DAY)
        } else {
            self.seq.max(now)
        }
    }
}

impl Sql<'_> {
    /// The head, and the database's time.
    pub async fn head(&self) -> Result<(Head, Time)> {
        self.pools.heartbeat(self.read_head(false)).await
    }

    pub(super) async fn read_head(&self, lock: bool) -> Result<(Head, Time)> {
        let (now, is_standby) = match self.backend() {
            DbBackend::Postgres => {
                ("(extract(epoch FROM clock_timestamp()) * 1000000)::bigint", postgres::IS_STANDBY)
            }
            DbBackend::MySql => ("CAST(UNIX_TIMESTAMP(SYSDATE(6)) * 1000000 AS SIGNED)", MYSQL_IS_STANDBY),
            _ => ("CAST(unixepoch('subsec') * 1000000 AS INTEGER)", "false"),
        };
        let select = head::Entity::find()
            .expr_as(Expr::cust(now), "now")
            .expr_as(Expr::cust(is_standby), "is_standby");
        let select = if lock { select.lock_exclusive() } else { select };
        let reading = async {
            let Some(row) = self.query_one_raw(select.build(self.backend())).await? else { return Ok(None) };
            let is_standby: bool = row.try_get("", "is_standby")?;
            Ok(Some((Head::from_query_result(&row, "")?, row.try_get("", "now")?, is_standby)))
        };
        match self.pools.timed(reading).await? {
            Some((_, _, true)) => Err(self.pools.refuse_standby()),
            Some((head, now, false)) => Ok((head, now)),
            None => Err(Error::internal("the table rankwire_head is empty")),
        }
    }
}

impl Store {
    /// Gives a new database its first rows. If nodes do so together, the first one's stay.
    pub(super) async fn insert_first_rows(&self) -> Result<()> {
        let sql = self.reads();
        if sql.first(home::Entity::find()).await?.is_some() {
            return Ok(());
        }
        let lineage = Lineage { born: 1, incarnation: 1, edited: 1 };
        let board = StoredBoard::new(DEFAULT_BOARD, lineage, Some(&Settings::default()));
        let head = Head { id: 1, instance: random_name(), seq: 1, written_at: 0, epoch: 0, catalog: 1 };
        let home = home::Model { id: 1, place: None, namespace: random_name(), former: "[]".into() };
        let mut inserts = Inserts::new(&sql);
        inserts.add::<boards::Entity>(&[board], IfPresent::Keep);
        inserts.add::<chores::Entity>(&[Chore::Tidy.row(0)], IfPresent::Keep);
        inserts.add::<head::Entity>(&[head], IfPresent::Keep);
        inserts.add::<home::Entity>(&[home], IfPresent::Keep);
        inserts.run(&sql).await
    }
}
