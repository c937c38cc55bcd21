//! Which members of which rankings each recent commit touched.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entities::journal::{Column, Entity, Model};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::error::Result;

/// Members' ids by ranking name.
pub type Touched = BTreeMap<String, BTreeSet<String>>;

/// Stands in the place of a ranking's name, for users whose rows in any ended period may have changed.
pub const PAST_PERIODS: &str = "past";

pub(super) const JOURNAL_KEY: [Column; 2] = [Column::Board, Column::Version];

/// The version of the row that stands for all of a board's pruned ones.
const FLOOR: Seq = 0;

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

    /// The version of each of these incarnations: the number of the last commit that touched it.
    pub async fn versions(&self, boards: impl IntoIterator<Item = Seq>) -> Result<HashMap<Seq, Seq>> {
        let mut versions: HashMap<_, _> = boards.into_iter().map(|board| (board, board)).collect();
        let keys = versions.keys().map(|board| vec![(*board).into()]).collect();
        for row in self.find_last::<Entity>(&[Column::Board], keys, &[Column::Version], 1).await? {
            versions.insert(row.board, if row.version == FLOOR { row.previous } else { row.version });
        }
        Ok(versions)
    }

    pub async fn version(&self, board: Seq) -> Result<Seq> {
        Ok(self.versions([board]).await?[&board])
    }
}

impl Writes {
    pub fn delete_journal_row(&mut self, board: Seq, version: Seq) {
        self.deleted.journal.push(vec![board.into(), version.into()]);
    }

    /// Keeps a board's version when its rows up to that one are deleted.
    pub fn put_journal_floor(&mut self, board: Seq, version: Seq) {
        self.journal_floors.push(Model { board, version: FLOOR, previous: version, touched: "{}".into() });
    }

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
