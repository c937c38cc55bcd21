//! Tells this node's live queries that a board may have changed.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::Engine;

#[derive(Default)]
pub struct Notices {
    /// With the number of watchers.
    boards: Mutex<HashMap<String, (watch::Sender<()>, usize)>>,
}

impl Notices {
    pub fn notify(&self, board_id: &str) {
        let sender = self.boards.lock().get(board_id).map(|(sender, _)| sender.clone());
        sender.inspect(|sender| sender.send_replace(()));
    }

    pub fn notify_all(&self) {
        self.boards.lock().values().for_each(|(sender, _)| sender.send_replace(()));
    }
}

/// The node holds one subscription to a board, for as long as one of these exists.
pub struct Watch {
    engine: Arc<Engine>,
    board_id: String,
    changes: watch::Receiver<()>,
}

impl Engine {
    pub fn watch(self: &Arc<Self>, board_id: &str) -> Watch {
        let mut boards = self.notices.boards.lock();
        let (sender, watchers) = boards.entry(board_id.into()).or_default();
        *watchers += 1;
        if *watchers == 1 {
            self.index.watch(board_id, true);
        }
        Watch { engine: self.clone(), board_id: board_id.into(), changes: sender.subscribe() }
    }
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
        let mut boards = self.engine.notices.boards.lock();
        let Some((_, watchers)) = boards.get_mut(&self.board_id) else { return };
        *watchers -= 1;
        if *watchers == 0 {
            boards.remove(&self.board_id);
            self.engine.index.watch(&self.board_id, false);
        }
    }
}
