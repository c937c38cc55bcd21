//! Look-ups by key that arrive together share one query. It is sent after the last of them arrived, so
//! each sees all that was committed before it.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::model::error::Result;

/// A round takes no more callers once it has this many keys.
const FULL: usize = 500;

pub type Loaded<K, V> = Arc<HashMap<K, V>>;

struct Round<K, V> {
    keys: Mutex<HashSet<K>>,
    found: OnceCell<Result<Loaded<K, V>>>,
}

/// Holds the round that callers may still join.
pub struct BatchLoader<K, V>(Mutex<Option<Arc<Round<K, V>>>>);

impl<K, V> Default for BatchLoader<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: Clone + Eq + Hash, V> BatchLoader<K, V> {
    fn join(&self, keys: impl Iterator<Item = K>) -> Arc<Round<K, V>> {
        let mut open = self.0.lock();
        open.take_if(|round| round.keys.lock().len() >= FULL);
        let round =
            open.get_or_insert_with(|| Arc::new(Round { keys: <_>::default(), found: OnceCell::new() }));
        round.keys.lock().extend(keys);
        round.clone()
    }

    /// The result may hold other callers' keys too. If the caller who queries leaves, another takes over.
    pub async fn load<F>(
        &self,
        keys: impl Iterator<Item = K>,
        query: impl FnOnce(HashSet<K>) -> F,
    ) -> Result<Loaded<K, V>>
    where
        F: Future<Output = Result<Vec<(K, V)>>>,
    {
        let round = self.join(keys);
        let run = || async {
            // No timer: this only lets in the requests that the node has already received.
            tokio::task::yield_now().await;
            self.0.lock().take_if(|open| Arc::ptr_eq(open, &round));
            let keys = round.keys.lock().clone();
            Ok(Arc::new(query(keys).await?.into_iter().collect()))
        };
        round.found.get_or_init(run).await.clone()
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    /// Gives the keys of the query that answered.
    async fn ask(rounds: &BatchLoader<u8, ()>, key: u8) -> Vec<u8> {
        let query = |keys: HashSet<u8>| async move {
            tokio::task::yield_now().await;
            Ok(keys.into_iter().map(|key| (key, ())).collect())
        };
        let mut keys: Vec<_> = rounds.load([key].into_iter(), query).await.unwrap().keys().copied().collect();
        keys.sort_unstable();
        keys
    }

    #[tokio::test]
    async fn a_caller_never_joins_a_query_that_is_under_way() {
        let rounds = BatchLoader::default();
        let (mut first, mut second) = (ask(&rounds, 1).boxed(), ask(&rounds, 2).boxed());
        assert_eq!([(&mut first).now_or_never(), (&mut second).now_or_never()], [None, None]);
        assert_eq!((&mut first).now_or_never(), None);

        assert_eq!(ask(&rounds, 3).await, [3]);
        assert_eq!([first.await, second.await], [[1, 2], [1, 2]]);
    }

    #[tokio::test]
    async fn the_others_get_their_answer_when_the_caller_who_queries_leaves() {
        let rounds = BatchLoader::default();
        let (mut first, mut second) = (ask(&rounds, 1).boxed(), ask(&rounds, 2).boxed());
        assert_eq!([(&mut first).now_or_never(), (&mut second).now_or_never()], [None, None]);
        assert_eq!((&mut first).now_or_never(), None);
        drop(first);

        assert_eq!(second.await, [1, 2]);
    }
}
