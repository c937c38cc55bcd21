//! Answers each client of a batch as soon as their own boards are in the index.

use std::sync::Arc;

use foldhash::HashSet;
use futures_util::future::{join, join_all};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::draft::Effects;
use super::operation::Kind;
use super::queue::Queued;
use crate::catalog::Catalog;
use crate::model::board::Board;
use crate::sync::{Publication, Publisher};

#[derive(Default)]
pub struct Committed {
    /// One for each operation.
    pub effects: Vec<Effects>,
    pub publications: Vec<Publication>,
    /// Incarnations that the commit ended.
    pub ended: Vec<Arc<Board>>,
}

impl Committed {
    /// Whether it is one small write on a quiet node, whose client waits for round trips and nothing else.
    pub fn is_lone_score(&self, operations: &[Queued], publisher: &Publisher) -> bool {
        let ([only], [publication]) = (operations, &self.publications[..]) else { return false };
        let is_small = !publication.change.movement.is_empty();
        only.kind == Kind::Scores && is_small && publisher.is_idle()
    }
}

/// Lets the client read its new rank while the change is still on its way, which saves a round trip to Redis.
pub fn answer_while_publishing(
    publisher: &Arc<Publisher>,
    mut committed: Committed,
    mut operations: Vec<Queued>,
) -> impl Future<Output = ()> + use<> {
    let (publication, queued) = (committed.publications.remove(0), operations.remove(0));
    publisher.expect(&publication.change);
    let published = publisher.publish(publication);
    async move {
        // The change should be sent first. A read that overtakes it only has to look again.
        tokio::task::yield_now().await;
        queued.operation.answer_early(published);
    }
}

/// Hands the changes to the publisher at once. The future does the waiting and answering.
pub fn answer_when_published(
    publisher: &Arc<Publisher>,
    catalog: &Arc<Catalog>,
    Committed { effects, publications, ended }: Committed,
    operations: Vec<Queued>,
) -> impl Future<Output = ()> + use<> {
    let mut unpublished = HashSet::default();
    let mut published = FuturesUnordered::new();
    for publication in publications {
        let incarnation = publication.change.board.incarnation();
        unpublished.insert(incarnation);
        published.push(publisher.publish(publication).map(move |_| incarnation));
    }
    let (publisher, catalog) = (publisher.clone(), catalog.clone());

    async move {
        let mut waiting: Vec<_> = operations.into_iter().zip(effects).collect();
        if waiting.iter().any(|(_, effects)| effects.edits_catalog) {
            let discarding = join_all(ended.iter().map(|board| publisher.discard(board)));
            let _ = join(discarding, catalog.refresh_promptly()).await;
        }
        loop {
            let is_ready = |(queued, effects): &mut (Queued, Effects)| {
                queued.kind == Kind::Upkeep || !effects.boards.iter().any(|board| unpublished.contains(board))
            };
            waiting.extract_if(.., is_ready).for_each(|(queued, _)| queued.operation.answer(None));
            let Some(incarnation) = published.next().await else { return };
            unpublished.remove(&incarnation);
        }
    }
}
