//! Look-ups by key that arrive together share one query. It is sent after the last of them arrived, so
//! each sees all that was committed before it.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::Engine;
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::user::User;
use crate::store::StoredBoard;

/// A round takes no more callers once it has this many keys.
const FULL: usize = 500;

type Found<K, V> = Arc<HashMap<K, Arc<V>>>;

struct Round<K, V> {
    keys: Mutex<HashSet<K>>,
    found: OnceCell<Result<Found<K, V>>>,
}

/// The round that callers may still join.
struct Rounds<K, V>(Mutex<Option<Arc<Round<K, V>>>>);

impl<K, V> Default for Rounds<K, V> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<K: Clone + Eq + Hash, V> Rounds<K, V> {
    fn join(&self, keys: impl Iterator<Item = K>) -> Arc<Round<K, V>> {
        let mut open = self.0.lock();
        open.take_if(|round| round.keys.lock().len() >= FULL);
        let round =
            open.get_or_insert_with(|| Arc::new(Round { keys: <_>::default(), found: OnceCell::new() }));
        round.keys.lock().extend(keys);
        round.clone()
    }

    /// The result may hold other callers' keys too. If the caller who queries leaves, another takes over.
    async fn find<F>(
        &self,
        keys: impl Iterator<Item = K>,
        query: impl FnOnce(HashSet<K>) -> F,
    ) -> Result<Found<K, V>>
    where
        F: Future<Output = Result<Vec<(K, V)>>>,
    {
        let round = self.join(keys);
        let run = || async {
            // No timer: this only lets in the requests that the node has already received.
            tokio::task::yield_now().await;
            self.0.lock().take_if(|open| Arc::ptr_eq(open, &round));
            let keys = round.keys.lock().clone();
            Ok(Arc::new(query(keys).await?.into_iter().map(|(key, value)| (key, Arc::new(value))).collect()))
        };
        round.found.get_or_init(run).await.clone()
    }
}

#[derive(Default)]
pub struct Lookups {
    users: Rounds<String, User>,
    boards: Rounds<Seq, StoredBoard>,
}

impl Engine {
    pub(super) async fn look_up_users(&self, ids: Vec<String>) -> Result<Found<String, User>> {
        let query = |ids: HashSet<String>| async move {
            let users = self.store.reads().users(ids.iter().map(String::as_str)).await?;
            Ok(users.into_iter().map(|user| (user.id.clone(), user)).collect())
        };
        self.lookups.users.find(ids.into_iter(), query).await
    }

    pub(super) async fn look_up_user(&self, id: &str) -> Result<Option<Arc<User>>> {
        Ok(self.look_up_users(vec![id.into()]).await?.get(id).cloned())
    }

    /// `None` if the incarnation has ended.
    pub(super) async fn look_up_board(&self, incarnation: Seq) -> Result<Option<Arc<StoredBoard>>> {
        let query = |incarnations| async move {
            let boards = self.store.reads().boards_by_incarnation(incarnations).await?;
            Ok(boards.into_iter().map(|board| (board.incarnation, board)).collect())
        };
        Ok(self.lookups.boards.find([incarnation].into_iter(), query).await?.get(&incarnation).cloned())
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    /// Gives the keys of the query that answered.
    async fn ask(rounds: &Rounds<u8, ()>, key: u8) -> Vec<u8> {
        let query = |keys: HashSet<u8>| async move {
            tokio::task::yield_now().await;
            Ok(keys.into_iter().map(|key| (key, ())).collect())
        };
        let mut keys: Vec<_> = rounds.find([key].into_iter(), query).await.unwrap().keys().copied().collect();
        keys.sort_unstable();
        keys
    }

    #[tokio::test]
    async fn a_caller_never_joins_a_query_that_is_under_way() {
        let rounds = Rounds::default();
        let (mut first, mut second) = (ask(&rounds, 1).boxed(), ask(&rounds, 2).boxed());
        assert_eq!([(&mut first).now_or_never(), (&mut second).now_or_never()], [None, None]);
        assert_eq!((&mut first).now_or_never(), None);

        assert_eq!(ask(&rounds, 3).await, [3]);
        assert_eq!([first.await, second.await], [[1, 2], [1, 2]]);
    }

    #[tokio::test]
    async fn the_others_get_their_answer_when_the_caller_who_queries_leaves() {
        let rounds = Rounds::default();
        let (mut first, mut second) = (ask(&rounds, 1).boxed(), ask(&rounds, 2).boxed());
        assert_eq!([(&mut first).now_or_never(), (&mut second).now_or_never()], [None, None]);
        assert_eq!((&mut first).now_or_never(), None);
        drop(first);

        assert_eq!(second.await, [1, 2]);
    }
}
