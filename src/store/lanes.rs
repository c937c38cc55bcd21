//! Each lane's log of commits, whose newest row is its head.
//!
//! A commit names the one before it, and that name is the key of its row, so two commits can't both follow
//! the same head. The log only grows at one end: a row that is updated in place thousands of times a second
//! gets slow to read on PostgreSQL while a backup holds a snapshot open.

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbBackend, EntityTrait, FromQueryResult, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait,
};
use serde::{Deserialize, Serialize};

use super::entities::commits::{Column, Entity, Model};
use super::entities::lanes;
use super::trouble::MYSQL_IS_STANDBY;
use super::{Sql, Writes, from_json, postgres, to_json};
use crate::model::Seq;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::error::{Error, Result};
use crate::model::time::{DAY, MINUTE, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    pub lane: Lane,
    pub previous: Seq,
    /// The last number that the commit gave out.
    pub version: Seq,
    pub written_at: Time,
    /// The incarnations of the lane's boards that it took to `version`.
    pub boards: Vec<Seq>,
}

#[derive(Serialize, Deserialize)]
struct Touched {
    boards: Vec<Seq>,
}

impl Commit {
    fn from_row(row: Model) -> Result<Self> {
        Ok(Self {
            lane: Lane::from_stored(row.lane),
            previous: row.previous,
            version: row.version,
            written_at: row.written_at,
            boards: from_json::<Touched>(&row.touched)?.boards,
        })
    }

    pub(super) fn heads_from_rows(mut rows: Vec<Model>, lanes: Lanes) -> Result<Vec<Self>> {
        rows.sort_unstable_by_key(|row| row.lane);
        if !rows.iter().map(|row| Lane::from_stored(row.lane)).eq(lanes.iter()) {
            return Err(Error::internal("a lane has no row in rankwire_commits"));
        }
        rows.into_iter().map(Self::from_row).collect()
    }

    /// Where the next commit's numbers start. They keep pace with the time, so that a restored database
    /// reuses none. A wrong clock may have left them ahead of it for good.
    pub fn next_seq(&self, now: Time) -> Seq {
        if self.version > now + MINUTE {
            self.version + (now - self.written_at).clamp(0, DAY)
        } else {
            self.version.max(now)
        }
    }
}

impl Sql<'_> {
    /// The newest commit of each of these lanes, in order of lane.
    pub async fn heads(&self, lanes: Lanes) -> Result<Vec<Commit>> {
        let keys = lanes.iter().map(|lane| vec![lane.stored().into()]).collect();
        Commit::heads_from_rows(
            self.find_last::<Entity>(&[Column::Lane], keys, &[Column::Previous], 1).await?,
            lanes,
        )
    }

    /// The catalog's version, and the database's time.
    pub async fn catalog_version(&self) -> Result<(Seq, Time)> {
        #[derive(FromQueryResult)]
        struct Answer {
            version: Seq,
            now: Time,
            is_standby: bool,
        }
        let now = match self.backend() {
            DbBackend::Postgres => "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint",
            DbBackend::MySql => "CAST(UNIX_TIMESTAMP(SYSDATE(6)) * 1000000 AS SIGNED)",
            _ => "CAST(unixepoch('subsec') * 1000000 AS INTEGER)",
        };
        let select = Entity::find()
            .select_only()
            .column(Column::Version)
            .expr_as(Expr::cust(now), "now")
            .expr_as(self.is_standby(), "is_standby")
            .filter(Column::Lane.eq(Lane::CATALOG.stored()))
            .order_by_desc(Column::Previous);
        match self.pools.heartbeat(self.pools.timed(select.into_model::<Answer>().one(self))).await? {
            Some(Answer { is_standby: true, .. }) => Err(self.pools.refuse_standby()),
            Some(Answer { version, now, .. }) => Ok((version, now)),
            None => Err(Error::internal("the table rankwire_commits is empty")),
        }
    }

    fn is_standby(&self) -> Expr {
        Expr::cust(match self.backend() {
            DbBackend::Postgres => postgres::IS_STANDBY,
            DbBackend::MySql => MYSQL_IS_STANDBY,
            _ => "false",
        })
    }

    /// Waits until no other transaction holds any of these lanes. SQLite lets only one write at a time anyway.
    pub(super) async fn lock_lanes(&self, wanted: Lanes) -> Result<()> {
        if wanted == Lanes::NONE || self.backend() == DbBackend::Sqlite {
            return Ok(());
        }
        let select = lanes::Entity::find()
            .expr_as(self.is_standby(), "is_standby")
            .filter(lanes::Column::Id.is_in(wanted.iter().map(Lane::stored)))
            .order_by_asc(lanes::Column::Id)
            .lock_exclusive();
        let locking = async {
            let rows = self.query_all_raw(select.build(self.backend())).await?;
            rows.first().map_or(Ok(false), |row| row.try_get("", "is_standby"))
        };
        if self.pools.timed(locking).await? { Err(self.pools.refuse_standby()) } else { Ok(()) }
    }

    /// A lane's oldest commits that came after the version `after`.
    pub async fn commits_after(&self, lane: Lane, after: Seq, limit: usize) -> Result<Vec<Commit>> {
        let select = Entity::find()
            .filter(Column::Lane.eq(lane.stored()))
            .filter(Column::Previous.gte(after))
            .order_by_asc(Column::Previous)
            .limit(limit as u64);
        self.all(select).await?.into_iter().map(Commit::from_row).collect()
    }

    /// Deletes the commits of a lane that are older than this one, and forgets which boards it touched.
    pub async fn trim_commits(&self, kept: &Commit) -> Result<()> {
        let lane = Column::Lane.eq(kept.lane.stored());
        let older = Entity::delete_many().filter(lane.clone()).filter(Column::Previous.lt(kept.previous));
        self.execute(older.build(self.backend())).await?;
        let emptied = Entity::update_many()
            .col_expr(Column::Touched, to_json(&Touched { boards: Vec::new() }).into())
            .filter(lane)
            .filter(Column::Previous.eq(kept.previous));
        self.execute(emptied.build(self.backend())).await
    }
}

impl Writes {
    /// The commit fails with a conflict unless `head` is still its lane's head.
    pub fn append_commit(&mut self, head: &Commit, next: &Commit) {
        self.expected_heads.push(head.clone());
        self.commits.push(Model {
            lane: next.lane.stored(),
            previous: next.previous,
            version: next.version,
            written_at: next.written_at,
            touched: to_json(&Touched { boards: next.boards.clone() }),
        });
    }
}
