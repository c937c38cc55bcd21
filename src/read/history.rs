//! Ranks in snapshots: the last of a period beside each row, and all of one user's for a chart.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use quick_cache::sync::Cache;

use super::Page;
use crate::catalog::{Catalog, named};
use crate::coalesce::BatchLoader;
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::no_such_board;
use crate::model::error::Result;
use crate::model::limits::{self, check_id};
use crate::model::ranking::result::RankPoint;
use crate::model::time::Time;
use crate::store::Store;

const REMEMBERED_RANKS: usize = 100_000;
const REMEMBERED_PERIODS: usize = 10_000;

/// A snapshot and a user.
type RankKey = (Seq, String);

pub struct History {
    store: Arc<Store>,
    catalog: Arc<Catalog>,
    /// A period's last snapshot, by the window's last of all and the period's start.
    last_of_period: Cache<(Seq, Time), Option<Seq>>,
    /// Each with the catalog's revocation count, since only an erasure changes a snapshot.
    ranks: Cache<RankKey, (u64, Option<u32>)>,
    look_ups: BatchLoader<RankKey, u32>,
}

impl History {
    pub fn new(store: Arc<Store>, catalog: Arc<Catalog>) -> Self {
        Self {
            last_of_period: Cache::new(REMEMBERED_PERIODS),
            ranks: Cache::new(REMEMBERED_RANKS),
            look_ups: BatchLoader::default(),
            store,
            catalog,
        }
    }

    pub(super) async fn previous_ranks(&self, page: &Page) -> Result<BTreeMap<String, u32>> {
        let mut found = BTreeMap::new();
        let Some(snapshot) = self.last_snapshot(page).await? else { return Ok(found) };
        let (revocations, mut missing) = (self.catalog.revocation_count(), Vec::new());
        for key in page.rows().map(|ranked| (snapshot, ranked.row.id.to_owned())) {
            match self.ranks.get(&key) {
                Some((as_of, rank)) if as_of == revocations => found.extend(rank.map(|rank| (key.1, rank))),
                _ => missing.push(key),
            }
        }
        if missing.is_empty() {
            return Ok(found);
        }

        let query = |keys: HashSet<RankKey>| async move {
            let ranks =
                self.store.reads().snapshot_ranks(keys.iter().map(|(id, user)| (*id, user.as_str()))).await?;
            Ok(ranks.into_iter().map(|(key, (rank, _))| (key, rank)).collect())
        };
        let loaded = self.look_ups.load(missing.iter().cloned(), query).await?;
        for key in missing {
            let rank = loaded.get(&key).copied();
            found.extend(rank.map(|rank| (key.1.clone(), rank)));
            self.ranks.insert(key, (revocations, rank));
        }
        Ok(found)
    }

    async fn last_snapshot(&self, Page { view, .. }: &Page) -> Result<Option<Seq>> {
        let Some((_, kept)) = view.known.board.history(view.window()) else { return Ok(None) };
        let (Some(last), period) = (kept.last, view.ranking.slot.period) else { return Ok(None) };
        let find = async {
            Ok(self.store.reads().last_snapshot_of(kept.series, period).await?.map(|found| found.id))
        };
        self.last_of_period.get_or_insert_async(&(last, period), find).await
    }

    /// Oldest first.
    pub async fn of_user(
        &self,
        caller: &Caller,
        board_id: &str,
        window: Option<&str>,
        user_id: &str,
        last: Option<i32>,
    ) -> Result<Vec<RankPoint>> {
        check_id("The board id", board_id)?;
        check_id("The user id", user_id)?;
        let last = last.map_or(Ok(limits::LIST), |last| limits::count("last", last, limits::LIST))?;
        self.catalog.refresh_promptly().await?;
        let known = self.catalog.board(board_id);
        caller.rights.check(Action::ReadRanking(named(board_id, known.as_ref()), None))?;
        let board = &known.ok_or_else(|| no_such_board(board_id))?.board;
        let Some((history, kept)) = board.history(board.window_with_history(window)?) else {
            return Ok(Vec::new());
        };

        let sql = self.store.reads();
        if sql.users([user_id].into_iter()).await?.iter().all(|user| user.hidden) {
            return Ok(Vec::new());
        }
        let snapshots = sql.last_snapshots(kept.series, history.keep).await?;
        let ranks = sql.snapshot_ranks(snapshots.iter().map(|snapshot| (snapshot.id, user_id))).await?;
        let ranks = BTreeMap::from_iter(ranks.into_iter().map(|((snapshot, _), place)| (snapshot, place)));
        let points = snapshots.iter().filter_map(|snapshot| {
            ranks.get(&snapshot.id).map(|(rank, score)| RankPoint {
                at: snapshot.taken_at,
                rank: *rank,
                score: *score,
            })
        });
        let mut points = Vec::from_iter(points.take(last));
        points.reverse();
        Ok(points)
    }
}
