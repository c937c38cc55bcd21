//! Takes this node's commits to the index. Each board's go in order, and no board waits for another.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::CatchUp;
use crate::catalog::{Catalog, Notices};
use crate::index::{Change, Index};
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::tasks::Tasks;
use crate::telemetry::Metrics;

/// How long to wait, in turn, for the node that committed just before this one to publish.
const WAITS_FOR_PREDECESSOR: [u64; 4] = [1, 2, 4, 8];

/// A first failure is often a connection that is being replaced. Answering then would let a read on another
/// node miss the write, so the publisher tries again for this long. In a longer outage, it gives up at once.
const TRY_AGAIN_FOR: Duration = Duration::from_millis(500);
const TRY_AGAIN_EVERY: Duration = Duration::from_millis(20);
/// Failures that are further apart than this belong to different outages.
const OUTAGE_OVER_AFTER: Duration = Duration::from_secs(3);

/// What one commit did to one board.
pub struct Publication {
    pub change: Change,
    /// The commit also changed users whose rows in ended periods it did not read.
    pub reaches_past: bool,
}

/// Resolves when the index has a change, or can't be given it. The write is safe in SQL either way, and
/// readers bring an index that missed it up to date.
pub type Published = oneshot::Receiver<()>;

struct Waiting {
    publication: Publication,
    committed_at: Instant,
    done: oneshot::Sender<()>,
}

pub struct Publisher {
    index: Arc<dyn Index>,
    catalog: Arc<Catalog>,
    catch_up: Arc<CatchUp>,
    notices: Arc<Notices>,
    metrics: Arc<Metrics>,
    tasks: Tasks,
    /// By incarnation. A board is listed for as long as a task is publishing for it.
    queues: Mutex<HashMap<Seq, VecDeque<Waiting>>>,
    /// The incarnations that a rebuild has replaced, and that this node has seen leave the index.
    replaced: Mutex<HashSet<Seq>>,
    /// From the first failure of the latest outage to its last.
    outage: Mutex<Option<Range<Instant>>>,
}

impl Publisher {
    pub fn new(
        index: Arc<dyn Index>,
        catalog: Arc<Catalog>,
        catch_up: Arc<CatchUp>,
        notices: Arc<Notices>,
        metrics: Arc<Metrics>,
        tasks: Tasks,
    ) -> Arc<Self> {
        Arc::new(Self {
            index,
            catalog,
            catch_up,
            notices,
            metrics,
            tasks,
            queues: Mutex::default(),
            replaced: Mutex::default(),
            outage: Mutex::default(),
        })
    }

    pub fn publish(self: &Arc<Self>, publication: Publication) -> Published {
        let (done, published) = oneshot::channel();
        let incarnation = publication.change.board.incarnation();
        let waiting = Waiting { publication, committed_at: Instant::now(), done };
        match self.queues.lock().entry(incarnation) {
            Entry::Occupied(mut queue) => queue.get_mut().push_back(waiting),
            Entry::Vacant(queue) => {
                queue.insert(VecDeque::from([waiting]));
                self.tasks.spawn("publisher", self.clone().drain(incarnation));
            }
        }
        published
    }

    /// From now on, this node's reads of the board wait for the change, as they do once it is published.
    pub fn expect(&self, change: &Change) {
        if let Some(known) = self.catalog.incarnation(change.board.incarnation()) {
            known.versions.newest.fetch_max(change.to, SeqCst);
        }
    }

    pub fn is_idle(&self) -> bool {
        self.queues.lock().is_empty()
    }

    /// For an incarnation that has ended.
    pub async fn discard(&self, board: &Board) {
        let _ = self.index.discard(board, None).await;
    }

    async fn drain(self: Arc<Self>, incarnation: Seq) {
        let mut failed_at = None;
        while let Some(Waiting { publication, committed_at, done }) = self.next(incarnation) {
            let change = &publication.change;
            self.notices.note_movement(&change.board.id, &change.movement);
            // Those that waited through a failure don't each wait for a time-out of their own.
            let has_waited_in_vain = failed_at.is_some_and(|failed_at| committed_at < failed_at);
            if !has_waited_in_vain && !self.apply_with_retries(&publication).await {
                failed_at = Some(Instant::now());
            }
            self.expect(change);
            self.notices.notify(&change.board.id);
            self.metrics.index_lag_seconds.observe(committed_at.elapsed().as_secs_f64());
            let _ = done.send(());
        }
    }

    fn next(&self, incarnation: Seq) -> Option<Waiting> {
        let mut queues = self.queues.lock();
        let next = queues.get_mut(&incarnation)?.pop_front();
        if next.is_none() {
            queues.remove(&incarnation);
        }
        next
    }

    async fn apply_with_retries(&self, publication: &Publication) -> bool {
        while self.apply(publication).await.is_err() {
            let has_ended = self.catalog.incarnation(publication.change.board.incarnation()).is_none();
            if has_ended || self.note_failure() > TRY_AGAIN_FOR {
                return false;
            }
            tokio::time::sleep(TRY_AGAIN_EVERY).await;
        }
        // Unless other boards are still failing, as on one shard of a cluster.
        self.outage.lock().take_if(|outage| outage.end.elapsed() > TRY_AGAIN_FOR);
        true
    }

    /// Gives how long the outage has lasted.
    fn note_failure(&self) -> Duration {
        let (mut outage, now) = (self.outage.lock(), Instant::now());
        let began = outage
            .take()
            .filter(|outage| now - outage.end < OUTAGE_OVER_AFTER)
            .map_or(now, |outage| outage.start);
        *outage = Some(began..now);
        now - began
    }

    /// A node that has not heard of a rebuild's switch reads the old incarnation for as long as the index has it.
    /// So that has to go before any write to the new one is answered.
    async fn discard_replaced(&self, board: &Board) -> Result<()> {
        if board.lineage.former.is_some_and(|former| !self.replaced.lock().contains(&former))
            && let Some(former) = board.former()
        {
            self.index.discard(&former, None).await?;
            self.replaced.lock().insert(former.incarnation());
        }
        Ok(())
    }

    async fn apply(&self, Publication { change, reaches_past }: &Publication) -> Result<()> {
        let index = &self.index;
        self.discard_replaced(&change.board).await?;
        // An incarnation that is being built is in the index only for the last moments of that.
        if (*reaches_past || change.board.is_being_built()) && index.head(&change.board).await?.is_none() {
            return Ok(());
        }
        if !reaches_past {
            for wait in WAITS_FOR_PREDECESSOR {
                if index.apply(change).await? {
                    return Ok(());
                }
                tokio::time::sleep(Duration::from_millis(wait)).await;
            }
        }
        let known = self.catalog.incarnation(change.board.incarnation());
        self.catch_up.run(&change.board, &known.map(|known| known.versions.clone()).unwrap_or_default()).await
    }
}
