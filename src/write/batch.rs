//! A worker's round: from a batch of operations to its commit.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio_util::task::TaskTracker;

use super::WriterParts;
use super::answer::{Committed, answer_when_published, answer_while_publishing};
use super::draft::{Draft, Effects, Finished, Needs};
use super::lane_cache::LaneCache;
use super::operation::Kind;
use super::queue::{Batch, Queue, Queued};
use crate::model::error::{Code, Error, Result, error};
use crate::store::{Commit, Sql, Transaction, Verdict};

/// A failure this quick is likely a connection that had died, and a new one may do.
const WORTH_RETRYING_WITHIN: Duration = Duration::from_secs(1);
/// A batch that waits longer than this for its lanes is split, so that a stalled lane holds up only its own boards.
const SPLIT_AFTER: Duration = Duration::from_millis(100);
/// After the first, a try locks all that it reads, so only rows that did not exist yet can be in its way.
const TRIES: usize = 8;
/// Between two batches, a worker steps aside this often, and for no longer than this.
const GATHER_TURNS: usize = 8;
const GATHER_AT_MOST: Duration = Duration::from_millis(5);

pub struct Committer {
    parts: WriterParts,
    queue: Arc<Queue>,
    cache: LaneCache,
    running: TaskTracker,
}

fn needs_of(operations: &[Queued]) -> Needs<'_> {
    let mut needs = Needs::default();
    operations.iter().for_each(|queued| queued.operation.needs(&mut needs));
    needs
}

/// A commit costs as much as many writes, so a busy node first serves the requests that it has received, and
/// their writes share the next one. There is no timer: an idle node goes straight on.
async fn let_writes_gather() {
    let began = Instant::now();
    for _ in 0..GATHER_TURNS {
        tokio::task::yield_now().await;
        if began.elapsed() > GATHER_AT_MOST {
            return;
        }
    }
}

impl Committer {
    pub fn new(parts: WriterParts, queue: Arc<Queue>, running: TaskTracker) -> Arc<Self> {
        Arc::new(Self { parts, queue, cache: LaneCache::default(), running })
    }

    pub async fn work(self: Arc<Self>) {
        while let Some(batch) = self.queue.next_batch().await {
            let is_large = batch.is_large;
            let committing = self.clone().commit_whole(batch);
            let committed =
                if is_large { self.parts.tasks.in_bulk(committing).await } else { Ok(committing.await) };
            let Ok((mut batch, outcome)) = committed else { return };
            // The fault may lie in one of the writes, which must not take the others along.
            if batch.operations.len() > 1 && outcome.as_ref().is_err_and(|error| error.code == Code::Internal)
            {
                for queued in std::mem::take(&mut batch.operations) {
                    batch.operations.push(queued);
                    let outcome = self.commit(&mut batch, false).await;
                    self.answer(&mut batch, outcome);
                }
            } else {
                self.answer(&mut batch, outcome);
            }
            let_writes_gather().await;
            self.queue.give_back(&batch);
        }
    }

    async fn commit_whole(self: Arc<Self>, mut batch: Batch) -> (Batch, Result<Committed>) {
        let outcome = self.commit(&mut batch, true).await;
        (batch, outcome)
    }

    /// Comes before the lanes are given back, so that a board's commits are published in order.
    fn answer(&self, batch: &mut Batch, outcome: Result<Committed>) {
        let operations = std::mem::take(&mut batch.operations);
        let WriterParts { publisher, catalog, .. } = &self.parts;
        match outcome {
            Ok(committed) if committed.is_lone_score(&operations, publisher) => {
                self.running.spawn(answer_while_publishing(publisher, committed, operations));
            }
            Ok(committed) => {
                self.running.spawn(answer_when_published(publisher, catalog, committed, operations));
            }
            Err(error) => operations.into_iter().for_each(|queued| queued.operation.answer(Some(&error))),
        }
    }

    /// With `may_regroup`, operations may join the batch or go back to the queue.
    async fn commit(&self, batch: &mut Batch, may_regroup: bool) -> Result<Committed> {
        let began = Instant::now();
        let mut outcome = Ok(None);
        for tries in 0..TRIES {
            // A fault in one batch must not end all writing.
            let attempt = AssertUnwindSafe(self.attempt(batch, may_regroup, tries > 0)).catch_unwind();
            outcome = attempt.await.unwrap_or_else(|_| Err(Error::internal("a write panicked")));
            match &outcome {
                Ok(None) => self.cache.note_conflict(batch.lanes),
                // UNAVAILABLE is a certain rollback. After a doubtful commit, the batch must not run again.
                Err(error)
                    if error.code == Code::Unavailable
                        && tries == 0
                        && began.elapsed() < WORTH_RETRYING_WITHIN => {}
                _ => break,
            }
        }
        self.parts.metrics.batch_size.observe(batch.weight as f64);
        self.parts.metrics.commit_seconds.observe(began.elapsed().as_secs_f64());
        outcome?.ok_or_else(|| {
            error!(Unavailable, "Other writes kept getting in the way, and nothing was written. Try again.")
        })
    }

    /// `None` after a conflict.
    async fn attempt(
        &self,
        batch: &mut Batch,
        may_regroup: bool,
        is_retry: bool,
    ) -> Result<Option<Committed>> {
        let store = &self.parts.store;
        let needs_no_lock = store.commits_in_one_statement()
            && !is_retry
            && !self.cache.had_conflict(batch.lanes)
            && batch.operations.iter().all(|queued| queued.kind == Kind::Scores);
        if needs_no_lock {
            batch.refuse_late();
            let sql = store.unlocked();
            let draft = self.read_unlocked(&sql, batch).await?;
            return self.apply(draft, &sql, batch).await?.commit(self, None).await;
        }

        let may_split = may_regroup && batch.mixes_lanes() && store.parallel_writes() > 1;
        let patience = if may_split { SPLIT_AFTER } else { Duration::MAX };
        let Ok(locked) = tokio::time::timeout(patience, store.lock(batch.lanes)).await else {
            self.queue.split(batch);
            return Ok(Some(Committed::default()));
        };
        // Also after a failure, so that writes don't queue up behind an outage, each to wait for it in turn.
        if may_regroup {
            self.queue.top_up(batch);
        }
        batch.refuse_late();
        let transaction = locked?;
        let sql = transaction.sql();
        let mut draft = self.draft(sql.heads(batch.lanes).await?);
        draft.locks_users = is_retry;
        draft.gather(&sql, needs_of(&batch.operations)).await?;
        let applied = self.apply(draft, &sql, batch).await?;
        drop(sql);
        applied.commit(self, Some(transaction)).await
    }

    fn draft(&self, heads: Vec<Commit>) -> Draft<'_> {
        self.cache.note_heads(&heads);
        Draft::new(&self.parts, &self.cache, heads)
    }

    /// Rows count only if they were read after the heads that the commit will follow. Most often those are
    /// this node's own last commits, so they are confirmed while the rows are being read.
    async fn read_unlocked(&self, sql: &Sql<'_>, batch: &Batch) -> Result<Draft<'_>> {
        let heads = match self.cache.heads(batch.lanes) {
            Some(expected) => {
                let mut draft = self.draft(expected);
                match draft.gather_if_heads_hold(sql, needs_of(&batch.operations), batch.lanes).await? {
                    Some(moved) => moved,
                    None => return Ok(draft),
                }
            }
            None => sql.heads(batch.lanes).await?,
        };
        let mut draft = self.draft(heads);
        draft.gather(sql, needs_of(&batch.operations)).await.map(|()| draft)
    }

    async fn apply(&self, mut draft: Draft<'_>, sql: &Sql<'_>, batch: &Batch) -> Result<Applied> {
        let mut effects = Vec::with_capacity(batch.operations.len());
        for queued in &batch.operations {
            effects.push(queued.operation.run(&mut draft, sql).await?);
        }
        Ok(Applied { finished: draft.finish(sql).await?, effects })
    }
}

/// A batch that has only its commit left.
struct Applied {
    /// `None` if it changes nothing.
    finished: Option<Finished>,
    effects: Vec<Effects>,
}

impl Applied {
    async fn commit(
        self,
        committer: &Committer,
        transaction: Option<Transaction>,
    ) -> Result<Option<Committed>> {
        let Self { finished, effects } = self;
        let Some(finished) = finished else { return Ok(Some(Committed { effects, ..Committed::default() })) };
        let verdict = match transaction {
            Some(transaction) => transaction.commit(finished.writes).await?,
            None => committer.parts.store.commit_unless_moved(finished.writes).await?,
        };
        if verdict == Verdict::Conflict {
            return Ok(None);
        }
        finished.heads.iter().for_each(|head| committer.parts.follower.note_own_commit(head));
        committer.cache.note_outcomes(finished.outcomes);
        committer.cache.note_commit(finished.heads, finished.boards, finished.edits_boards);
        Ok(Some(Committed { effects, publications: finished.publications, ended: finished.ended }))
    }
}
