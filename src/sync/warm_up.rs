//! Loads the rankings that were in use after a start or a loss of the index, the busiest first, so that their first
//! readers need not wait.
//!
//! Each node counts its reads, and now and then adds them to one list in SQL. If two do so at once, one's counts
//! are lost, which at worst changes the order.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;

use super::load::idle_limit;
use super::{CatchUp, Loader};
use crate::catalog::KnownBoard;
use crate::index::Read;
use crate::model::error::Result;
use crate::model::ranking::RankingId;
use crate::model::ranking::demand::Demand;
use crate::model::time::Time;
use crate::tasks::POLL_EVERY;

const SAVE_EVERY: Duration = Duration::from_secs(30);
const MOST_LISTED: usize = 1_000;

pub struct WarmUp {
    loader: Arc<Loader>,
    catch_up: Arc<CatchUp>,
}

impl WarmUp {
    pub fn new(loader: Arc<Loader>, catch_up: Arc<CatchUp>) -> Arc<Self> {
        Arc::new(Self { loader, catch_up })
    }

    pub async fn run(self: Arc<Self>) {
        let (index, mut warmed_in) = (&self.catch_up.index, None);
        loop {
            if index.trouble().is_none() {
                let generation = index.generation();
                if index.was_emptied().await == Ok(true) || generation != warmed_in {
                    warmed_in = self.load_busiest().await.ok().and(generation);
                }
            }
            tokio::time::sleep(POLL_EVERY).await;
        }
    }

    pub async fn save_regularly(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SAVE_EVERY).await;
            let _ = self.save().await;
        }
    }

    /// Adds this node's reads since the last call to the list.
    pub async fn save(&self) -> Result<()> {
        let CatchUp { store, catalog, clock, .. } = &*self.catch_up;
        let (mut reads, now) = (self.loader.take_reads(), clock.now());
        // Ended periods and league groups are loaded when they are asked for.
        reads.retain(|(ranking, _)| {
            let known = catalog.incarnation(ranking.slot.board);
            known.is_some_and(|known| {
                ranking.counterpart(&known.board, &known.board, now).as_ref() == Some(ranking)
            })
        });
        if reads.is_empty() {
            return Ok(());
        }
        let stored = store.reads().demand().await?;
        let earlier =
            stored.into_iter().filter_map(|demand| Some((self.present_ranking(&demand, now)?.1, demand)));
        let mut by_ranking: HashMap<_, _> = earlier.collect();
        for (ranking, count) in reads {
            let mut demand = Demand::new(&ranking, count, now);
            by_ranking.get(&ranking).into_iter().for_each(|earlier| demand.add_earlier(earlier));
            by_ranking.insert(ranking, demand);
        }
        let mut list: Vec<_> = by_ranking.into_values().collect();
        list.sort_by(|left, right| right.reads_at(now).total_cmp(&left.reads_at(now)));
        list.truncate(MOST_LISTED);
        store.unlocked().put_demand(&list).await
    }

    /// The ranking that those readers would ask for now, unless it has been idle for too long.
    fn present_ranking(&self, demand: &Demand, now: Time) -> Option<(Arc<KnownBoard>, RankingId)> {
        let known = self.catch_up.catalog.incarnation(demand.board)?;
        let board = &known.board;
        let ranking = RankingId::from_name(board, &demand.ranking)?.counterpart(board, board, now)?;
        (now < demand.read_at + idle_limit(board, &ranking)).then_some((known, ranking))
    }

    async fn load_busiest(&self) -> Result<()> {
        self.save().await?;
        for demand in self.catch_up.store.reads().demand().await? {
            if let Some((known, ranking)) = self.present_ranking(&demand, self.catch_up.clock.now()) {
                // One that fails is left to its readers.
                let _ = self.load_if_absent(&known, &ranking).await;
            }
        }
        Ok(())
    }

    async fn load_if_absent(&self, known: &Arc<KnownBoard>, ranking: &RankingId) -> Result<()> {
        let look = Read {
            board: known.board.clone(),
            ranking: ranking.name(),
            layout: ranking.layout(&known.board),
            end: Vec::new(),
            with_details: false,
            queries: Vec::new(),
        };
        match self.catch_up.index.read(Arc::new(look)).await?.ranking {
            Some(_) => Ok(()),
            None => self.loader.load_unasked(known, ranking).await,
        }
    }
}
