//! Which members of which rankings each recent commit touched.

use std::collections::{BTreeMap, BTreeSet};

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entities::journal::{Column, Entity, Model};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::error::Result;

/// Members' ids by ranking name.
pub type Touched = BTreeMap<String, BTreeSet<String>>;

impl Sql<'_> {
    /// All that was touched between two versions of a board. `None` if `from` is not one of its recent
    /// versions, or if that is more than `limit` members.
    pub async fn touched_between(
        &self,
        board: Seq,
        mut from: Seq,
        to: Seq,
        limit: usize,
    ) -> Result<Option<Touched>> {
        let (mut touched, mut count) = (Touched::new(), 0);
        while from < to {
            let newer = Entity::find().filter(Column::Board.eq(board)).filter(Column::Version.gt(from));
            let page = self.all(newer.order_by_asc(Column::Version).limit(200)).await?;
            if page.is_empty() {
                return Ok(None);
            }
            for row in page {
                if row.previous != from || count > limit {
                    return Ok(None);
                }
                from = row.version;
                for (ranking, members) in from_json::<Touched>(&row.touched)? {
                    count += members.len();
                    touched.entry(ranking).or_default().extend(members);
                }
            }
        }
        Ok((from == to).then_some(touched))
    }

    /// The boards touched since `seq`, each with its newest version.
    pub async fn versions_after(&self, seq: Seq) -> Result<Vec<(Seq, Seq)>> {
        let newer = Entity::find().filter(Column::Version.gt(seq)).order_by_asc(Column::Version);
        let versions =
            newer.select_only().columns([Column::Board, Column::Version]).into_tuple::<(Seq, Seq)>();
        let newest: BTreeMap<_, _> = self.pools.timed(versions.all(self)).await?.into_iter().collect();
        Ok(newest.into_iter().collect())
    }
}

impl Writes {
    pub fn record_commit<'a>(
        &mut self,
        board: Seq,
        previous: Seq,
        version: Seq,
        touched: impl Iterator<Item = (&'a str, Vec<&'a str>)>,
    ) {
        let touched = to_json(&touched.collect::<BTreeMap<_, _>>());
        self.journal.push(Model { board, version, previous, touched });
    }
}
