//! Asks SQL what all nodes have committed. Notices through Redis are quicker, but they can be lost, and
//! a writer can die before it has told the index.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use foldhash::{HashMap, HashSet};
use futures_util::StreamExt;
use futures_util::future::try_join_all;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::{CatchUp, PUBLISHED_WITHIN};
use crate::catalog::{Catalog, KnownBoard};
use crate::clock::Clock;
use crate::index::Index;
use crate::model::Seq;
use crate::model::board::lane::{LANES, Lanes};
use crate::model::error::Result;
use crate::store::{Commit, Store};
use crate::tasks::Tasks;

/// After more commits in a lane than this, reading the catalog again costs less than reading them.
const MOST_COMMITS: usize = 20_000;
/// Boards whose state in the index is looked at together.
const LOOKS_AT_ONCE: usize = 64;
const CATCH_UPS_AT_ONCE: usize = 4;

pub struct Follower {
    store: Arc<Store>,
    index: Arc<dyn Index>,
    catalog: Arc<Catalog>,
    clock: Arc<Clock>,
    catch_up: Arc<CatchUp>,
    tasks: Tasks,
    /// By lane: the head as last read, and this node's own last commit.
    read_to: Mutex<Vec<Seq>>,
    own: [AtomicI64; LANES as usize],
    /// The incarnations that are being compared with the index.
    checking: Mutex<HashSet<Seq>>,
    catch_ups: Semaphore,
}

impl Follower {
    /// `heads` are those of all lanes, from before the catalog was loaded.
    pub fn new(catch_up: Arc<CatchUp>, heads: &[Commit]) -> Arc<Self> {
        Arc::new(Self {
            store: catch_up.store.clone(),
            index: catch_up.index.clone(),
            catalog: catch_up.catalog.clone(),
            clock: catch_up.clock.clone(),
            tasks: catch_up.tasks.clone(),
            catch_up,
            read_to: Mutex::new(heads.iter().map(|head| head.version).collect()),
            own: Default::default(),
            checking: Mutex::default(),
            catch_ups: Semaphore::new(CATCH_UPS_AT_ONCE),
        })
    }

    /// If the commit later turns out to be missing, the database has lost writes.
    pub fn note_own_commit(&self, commit: &Commit) {
        self.own[commit.lane.index()].fetch_max(commit.version, SeqCst);
        self.clock.reach(commit.written_at);
    }

    pub async fn read_commits(&self) -> Result<()> {
        let own: Vec<Seq> = self.own.iter().map(|version| version.load(SeqCst)).collect();
        let read_to = self.read_to.lock().clone();
        let heads = self.store.polls().heads(Lanes::ALL).await?;
        let lanes = heads.iter().zip(read_to).zip(&own);
        let new = try_join_all(lanes.map(|((head, from), own)| self.commits_up_to(head, from, *own))).await?;

        match new.into_iter().collect::<Option<Vec<_>>>() {
            Some(new) => self.note_commits(new.iter().flatten()).await?,
            None => {
                tracing::warn!(
                    "the database's history does not go on from what this node saw; checking every board again"
                );
                self.catalog.reload().await?;
                for (lane, seen) in self.own.iter().zip(own) {
                    let _ = lane.compare_exchange(seen, 0, SeqCst, SeqCst);
                }
            }
        }
        heads.iter().for_each(|head| self.clock.reach(head.written_at));
        *self.read_to.lock() = heads.iter().map(|head| head.version).collect();
        Ok(())
    }

    /// A lane's commits since the version `from`. `None` if they don't lead from there through this node's
    /// own commit to the head: the database was restored, lost writes in a failover, or was long out of reach.
    async fn commits_up_to(&self, head: &Commit, from: Seq, own: Seq) -> Result<Option<Vec<Commit>>> {
        let commits = if head.version == from {
            Vec::new()
        } else if head.previous == from {
            vec![head.clone()]
        } else {
            self.store.polls().commits_after(head.lane, from, MOST_COMMITS).await?
        };
        let has = |version| version == from || commits.iter().any(|commit| commit.version == version);
        let is_unbroken = commits.first().is_none_or(|first| first.previous == from);
        Ok((is_unbroken && has(head.version) && (own < from || has(own))).then_some(commits))
    }

    async fn note_commits(&self, commits: impl Iterator<Item = &Commit>) -> Result<()> {
        let mut newest = HashMap::default();
        for commit in commits {
            newest.extend(commit.boards.iter().map(|board| (*board, commit.version)));
        }
        if newest.keys().any(|board| self.catalog.incarnation(*board).is_none()) {
            self.catalog.refresh().await?;
        }
        newest.into_iter().for_each(|(board, version)| self.catalog.note_version(board, version));
        Ok(())
    }

    /// Makes sure that the index has heard of the changes that SQL reported. Readers would notice too,
    /// but an erased name must leave Redis even if nobody reads. It does not wait, as a shard may hang.
    pub fn check_index(self: &Arc<Self>) {
        let mut boards = Vec::new();
        for known in self.catalog.take_changed() {
            if self.checking.lock().insert(known.board.incarnation()) {
                boards.push(known);
            } else {
                self.catalog.put_back_changed(known);
            }
        }
        if boards.is_empty() {
            return;
        }
        let this = self.clone();
        self.tasks.spawn("index check", async move {
            let check = |known: Arc<KnownBoard>| async {
                let outcome = this.check_board(&known).await;
                this.checking.lock().remove(&known.board.incarnation());
                if outcome.is_err() {
                    this.catalog.put_back_changed(known);
                }
            };
            futures_util::stream::iter(boards).for_each_concurrent(LOOKS_AT_ONCE, check).await;
        });
    }

    async fn check_board(&self, KnownBoard { board, versions }: &KnownBoard) -> Result<()> {
        let newest = versions.newest.load(SeqCst);
        let Some(head) = self.index.head(board).await? else { return Ok(()) };
        let has_ended = self.catalog.incarnation(board.incarnation()).is_none();
        let is_checked = Some(versions.checked_in_generation.load(SeqCst)) == self.index.generation();
        // Being ahead is usual on a busy board, but it is also what a restore leaves.
        let may_be_from_lost_commits = head.version > newest && !is_checked;
        if head.version < newest {
            // Its writer is most likely about to publish.
            tokio::time::sleep(PUBLISHED_WITHIN).await;
            if self.index.head(board).await?.is_none_or(|later| later.version >= newest) && !has_ended {
                return Ok(());
            }
        } else if !has_ended && !may_be_from_lost_commits {
            return Ok(());
        }
        let _turn = self.catch_ups.acquire().await;
        self.catch_up.run(board, versions).await
    }
}
