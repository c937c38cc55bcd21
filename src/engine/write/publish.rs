//! Takes each commit to the index, and only then answers its clients.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::mpsc;

use super::Queued;
use super::commit::Committed;
use crate::engine::Engine;
use crate::index::Change;
use crate::model::error::Result;

/// How long to wait, in turn, for the node that committed just before this one to publish.
const WAITS_FOR_PREDECESSOR: [u64; 4] = [1, 2, 4, 8];

impl Engine {
    pub(super) async fn publish_batches(
        self: Arc<Self>,
        mut batches: mpsc::Receiver<(Committed, Vec<Queued>)>,
    ) {
        while let Some((committed, batch)) = batches.recv().await {
            // The write is safe in SQL whatever happens here. Readers mend an index that missed it.
            join_all(committed.changes.iter().map(|change| self.publish(change))).await;
            join_all(committed.ended.iter().map(|board| self.index.discard(board, None))).await;
            self.metrics.index_lag_seconds.observe(committed.at.elapsed().as_secs_f64());
            if committed.edits_catalog {
                let _ = self.refresh_promptly().await;
            }
            batch.into_iter().for_each(|queued| queued.job.answer(None));
        }
    }

    async fn publish(self: &Arc<Self>, change: &Change) {
        let _ = self.apply_in_order(change).await;
        if let Some(tracked) = self.catalog.incarnation(change.board.incarnation()) {
            tracked.progress.floor.fetch_max(change.to, SeqCst);
        }
        self.notices.notify(&change.board.id);
    }

    async fn apply_in_order(self: &Arc<Self>, change: &Change) -> Result<()> {
        for wait in WAITS_FOR_PREDECESSOR {
            if self.index.apply(change).await? {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(wait)).await;
        }
        let tracked = self.catalog.incarnation(change.board.incarnation());
        self.catch_up(&change.board, &tracked.map(|tracked| tracked.progress.clone()).unwrap_or_default())
            .await
    }
}
