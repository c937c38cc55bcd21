//! Tells this node's live queries that a board may have changed, and where, if that is known.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::index::Index;
use crate::model::Seq;
use crate::model::ranking::span::Movement;

/// A live query that is further behind than this many commits simply runs again.
const MOVEMENTS_KEPT: usize = 64;

#[derive(Default)]
struct Watched {
    changes: watch::Sender<()>,
    watchers: usize,
    movements: VecDeque<Arc<Movement>>,
}

#[derive(Default)]
pub struct Notices {
    boards: Mutex<HashMap<String, Watched>>,
}

impl Notices {
    pub fn notify(&self, board_id: &str) {
        let changes = self.boards.lock().get(board_id).map(|watched| watched.changes.clone());
        changes.inspect(|changes| changes.send_replace(()));
    }

    pub fn notify_all(&self) {
        self.boards.lock().values().for_each(|watched| watched.changes.send_replace(()));
    }

    /// Takes a commit's [`Movement`] as JSON, which is empty when it is not known.
    pub fn note_movement(&self, board_id: &str, json: &str) {
        if let Some(watched) = self.boards.lock().get_mut(board_id)
            && let Ok(movement) = serde_json::from_str::<Movement>(json)
            && watched.movements.iter().all(|known| known.to != movement.to)
        {
            watched.movements.push_front(Arc::new(movement));
            watched.movements.truncate(MOVEMENTS_KEPT);
        }
    }

    pub fn has_movements(&self, board_id: &str) -> bool {
        self.boards.lock().get(board_id).is_some_and(|watched| !watched.movements.is_empty())
    }

    /// What each commit between two versions moved, if all of them are known.
    pub fn movements(&self, board_id: &str, from: Seq, mut to: Seq) -> Option<Vec<Arc<Movement>>> {
        let boards = self.boards.lock();
        let known = &boards.get(board_id)?.movements;
        let mut found = Vec::new();
        while to > from {
            let movement = known.iter().find(|movement| movement.to == to && movement.from < to)?;
            to = movement.from;
            found.push(movement.clone());
        }
        (to == from).then_some(found)
    }

    pub fn watch(self: &Arc<Self>, index: Arc<dyn Index>, board_id: &str) -> Watch {
        let mut boards = self.boards.lock();
        let watched = boards.entry(board_id.into()).or_default();
        watched.watchers += 1;
        if watched.watchers == 1 {
            index.watch(board_id, true);
        }
        Watch {
            notices: self.clone(),
            index,
            board_id: board_id.into(),
            changes: watched.changes.subscribe(),
        }
    }
}

/// The node holds one subscription to a board, for as long as one of these exists.
pub struct Watch {
    notices: Arc<Notices>,
    index: Arc<dyn Index>,
    board_id: String,
    changes: watch::Receiver<()>,
}

impl Watch {
    /// Call this just before reading.
    pub fn forget_changes(&mut self) {
        self.changes.mark_unchanged();
    }

    pub async fn changed(&mut self) {
        let _ = self.changes.changed().await;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut boards = self.notices.boards.lock();
        let Some(watched) = boards.get_mut(&self.board_id) else { return };
        watched.watchers -= 1;
        if watched.watchers == 0 {
            boards.remove(&self.board_id);
            self.index.watch(&self.board_id, false);
        }
    }
}
