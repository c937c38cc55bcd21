//! Keeps copies of a database apart in a Redis that they share.
//!
//! A database's keys in Redis lie under its *namespace*. A dump, snapshot or branch copies that name with
//! all other rows, so the database also records its *home*: the server process and table, or the file, in
//! which nodes last saw it. A restart or a failover changes the home too, but then a running node sees it
//! happen and records the new one. A database that turns up in another home unseen may be a copy, and
//! gets a new namespace.

use std::time::Duration;

use sea_orm::sea_query::Expr;
use sea_orm::{DbBackend, EntityTrait, QuerySelect};

use super::bulk::{IfPresent, Inserts};
use super::entities::{boards, home};
use super::{Pruned, Sql, Store, StoredBoard, Writes, from_json, to_json};
use crate::model::board::lane::Lane;
use crate::model::board::{DEFAULT_BOARD, Lineage, Settings};
use crate::model::error::{Error, Result};

/// Long enough for a running node to notice that the database has restarted.
const WAIT_FOR_WITNESS: Duration = Duration::from_millis(1_500);

pub struct Namespaces {
    pub present: String,
    /// Those that this database has left. Their keys can go, unless the database that it was copied from
    /// still uses them.
    pub former: Vec<String>,
}

fn random_name() -> String {
    format!("{:012x}", rand::random::<u64>() >> 16)
}

impl Store {
    /// Gives a new database its first rows. If nodes do so together, the first one's stay.
    pub(super) async fn insert_first_rows(&self) -> Result<()> {
        let sql = self.unlocked();
        if sql.first(home::Entity::find()).await?.is_some() {
            return Ok(());
        }
        let lineage = Lineage::new(1, Lane::OF_DEFAULT_BOARD);
        let board = StoredBoard::new(DEFAULT_BOARD, lineage, Some(&Settings::default()), Pruned::default());
        let home = home::Model {
            id: 1,
            instance: random_name(),
            place: None,
            namespace: random_name(),
            former: "[]".into(),
        };
        let mut inserts = Inserts::new(&sql);
        inserts.add::<boards::Entity>(&[board], IfPresent::Keep);
        inserts.add::<home::Entity>(&[home], IfPresent::Keep);
        inserts.run(&sql).await.map(drop)
    }

    /// Tells this database and its copies from all others.
    pub async fn instance(&self) -> Result<String> {
        Ok(self.read_home(&self.polls()).await?.0.instance)
    }

    /// The namespace for a node that is starting. With `has_peers`, other nodes may be running.
    pub async fn first_namespace(&self, has_peers: bool) -> Result<String> {
        let (stored, here) = self.read_home(&self.polls()).await?;
        if has_peers && stored.place.is_some_and(|place| place != here) {
            tokio::time::sleep(WAIT_FOR_WITNESS).await;
        }
        Ok(self.namespaces(None).await?.present)
    }

    /// Looks whether the database has moved. `in_use` is the namespace that this node has used so far.
    pub async fn namespaces(&self, in_use: Option<&str>) -> Result<Namespaces> {
        let (mut stored, here) = self.read_home(&self.polls()).await?;
        if stored.place != Some(here) {
            stored = self.record_move(in_use).await?;
        }
        Ok(Namespaces { present: stored.namespace, former: from_json(&stored.former)? })
    }

    async fn record_move(&self, in_use: Option<&str>) -> Result<home::Model> {
        let transaction = self.lock(Lane::CATALOG.into()).await?;
        let (mut stored, here) = self.read_home(&transaction.sql()).await?;
        if stored.place.as_ref() == Some(&here) {
            return Ok(stored);
        }
        if in_use != Some(&stored.namespace) {
            if stored.place.is_some() {
                tracing::info!("the database was restarted or copied; rankings will be loaded from it again");
            }
            let mut former: Vec<String> = from_json(&stored.former)?;
            former.push(std::mem::replace(&mut stored.namespace, random_name()));
            former.extend(in_use.map(str::to_owned));
            stored.former = to_json(&former);
        }
        stored.place = Some(here);
        let mut writes = Writes::default();
        writes.home.push(stored.clone());
        transaction.commit(writes).await.map(|_| stored)
    }

    pub async fn forget_namespaces(&self, dealt_with: &[String]) -> Result<()> {
        let transaction = self.lock(Lane::CATALOG.into()).await?;
        let (mut stored, _) = self.read_home(&transaction.sql()).await?;
        let mut former: Vec<String> = from_json(&stored.former)?;
        former.retain(|namespace| !dealt_with.contains(namespace));
        stored.former = to_json(&former);
        let mut writes = Writes::default();
        writes.home.push(stored);
        transaction.commit(writes).await.map(drop)
    }

    /// The stored row, and where the database really is, whatever address led to it.
    async fn read_home(&self, sql: &Sql<'_>) -> Result<(home::Model, String)> {
        let stored = sql.first(home::Entity::find()).await?;
        let stored = stored.ok_or_else(|| Error::internal("the table rankwire_home is empty"))?;
        if let Some(file) = self.target.file() {
            let id = file_id::get_file_id(file).map_err(Error::internal)?;
            return Ok((stored, format!("{id:?}")));
        }
        let place = match sql.backend() {
            DbBackend::Postgres => {
                "concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), current_database(), tableoid)"
            }
            // The upper bits of a short UUID are the server's id and the second in which it started.
            _ => "CAST(CONCAT_WS('/', UUID_SHORT() >> 24, @@hostname, @@port, DATABASE()) AS CHAR)",
        };
        let select = home::Entity::find().select_only().expr(Expr::cust(place)).into_tuple::<String>();
        Ok((stored, sql.pools.timed(select.one(sql)).await?.unwrap_or_default()))
    }
}
