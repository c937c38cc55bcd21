//! This node's copy of the boards' settings and the credentials, kept up to date from SQL.

mod credentials;
mod notices;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::{MappedRwLockReadGuard, RwLock, RwLockReadGuard};
use tokio::sync::watch;

pub use self::credentials::Credentials;
pub use self::notices::{Notices, Watch};
use crate::clock::{Clock, DELETE_AFTER, Instant};
use crate::coalesce::SingleFlight;
use crate::model::Seq;
use crate::model::access::Named;
use crate::model::board::Board;
use crate::model::board::lane::{LANES, Lane, Lanes};
use crate::model::error::{Error, Result, error};
use crate::store::{Store, StoredBoard};

/// A revocation reaches every node within this time, or the node stops serving what needs a token.
const TRUSTED_FOR: Duration = Duration::from_secs(2);

/// A board as this node knows it. An edit of its settings replaces it.
pub struct KnownBoard {
    pub board: Arc<Board>,
    pub versions: Arc<Versions>,
}

/// What this node knows of a board's versions in SQL and in the index.
#[derive(Default)]
pub struct Versions {
    /// The highest that it has seen anywhere. The index is not served while it is behind this.
    pub newest: AtomicI64,
    /// SQL's at the end of the last catch-up.
    pub caught_up_to: AtomicI64,
    /// The index's generation at that catch-up. In any other, the index's version may be one that SQL never had.
    pub checked_in_generation: AtomicU64,
    pub catch_ups: SingleFlight,
}

#[derive(Default)]
struct State {
    boards: BTreeMap<String, Arc<KnownBoard>>,
    /// With those that rebuilds are making.
    by_incarnation: HashMap<Seq, Arc<KnownBoard>>,
    /// Boards whose settings are a later release's, with the error that says so.
    unreadable: HashMap<String, Error>,
    credentials: Credentials,
    /// The head of the catalog's lane as last read.
    version: Seq,
    /// When that read began.
    read_at: Option<Instant>,
    /// Boards that have changed or ended, and that the index may not have heard of. By incarnation.
    changed: HashMap<Seq, Arc<KnownBoard>>,
}

pub struct Catalog {
    store: Arc<Store>,
    clock: Arc<Clock>,
    notices: Arc<Notices>,
    state: RwLock<State>,
    refreshes: SingleFlight,
    /// The last refresh failed.
    failing: AtomicBool,
    /// The next refresh reads everything, since SQL is no longer what this node read before.
    outdated: AtomicBool,
    revocations: watch::Sender<()>,
    revocation_count: AtomicU64,
}

impl State {
    fn put_board(&mut self, stored: &StoredBoard, versions: &HashMap<Seq, Seq>) {
        let replaced = self.boards.remove(&stored.id);
        let incarnations =
            replaced.iter().flat_map(|old| old.board.incarnations()).map(|old| old.incarnation());
        let old: HashMap<_, _> =
            incarnations.filter_map(|old| self.by_incarnation.remove_entry(&old)).collect();
        self.changed.extend(old.clone());
        self.unreadable.remove(&stored.id);
        let board = match stored.parse() {
            Ok(Some(board)) => Arc::new(board),
            Ok(None) => return,
            Err(error) => {
                tracing::warn!(board = stored.id, "can't read a board's settings, so it is refused");
                self.unreadable.insert(stored.id.clone(), error);
                return;
            }
        };
        for board in board.incarnations() {
            let incarnation = board.incarnation();
            let own = old.get(&incarnation).map(|old| old.versions.clone()).unwrap_or_default();
            own.newest.fetch_max(versions.get(&incarnation).copied().unwrap_or(0), SeqCst);
            let known = Arc::new(KnownBoard { board: board.clone(), versions: own });
            self.by_incarnation.insert(incarnation, known.clone());
            self.changed.insert(incarnation, known);
        }
        self.boards.insert(stored.id.clone(), self.by_incarnation[&stored.incarnation].clone());
    }
}

pub fn named<'a>(id: &'a str, known: Option<&'a Arc<KnownBoard>>) -> Named<'a> {
    Named { id, board: known.map(|known| &*known.board) }
}

impl Catalog {
    pub async fn load(store: Arc<Store>, clock: Arc<Clock>, notices: Arc<Notices>) -> Result<Arc<Self>> {
        let catalog = Arc::new(Self {
            store,
            clock,
            notices,
            state: RwLock::default(),
            refreshes: SingleFlight::default(),
            failing: AtomicBool::new(false),
            outdated: AtomicBool::new(true),
            revocations: watch::Sender::default(),
            revocation_count: AtomicU64::new(0),
        });
        catalog.refresh().await.map(|()| catalog)
    }

    pub fn board(&self, id: &str) -> Option<Arc<KnownBoard>> {
        self.state.read().boards.get(id).cloned()
    }

    pub fn incarnation(&self, incarnation: Seq) -> Option<Arc<KnownBoard>> {
        self.state.read().by_incarnation.get(&incarnation).cloned()
    }

    /// By id. Don't hold it across an `await`.
    pub fn boards(&self) -> MappedRwLockReadGuard<'_, BTreeMap<String, Arc<KnownBoard>>> {
        RwLockReadGuard::map(self.state.read(), |state| &state.boards)
    }

    pub fn credentials(&self) -> MappedRwLockReadGuard<'_, Credentials> {
        RwLockReadGuard::map(self.state.read(), |state| &state.credentials)
    }

    pub fn version(&self) -> Seq {
        self.state.read().version
    }

    /// The lanes of those of these boards that this node knows.
    pub fn lanes_of<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Lanes {
        let state = self.state.read();
        ids.into_iter().filter_map(|id| Some(state.boards.get(id)?.board.lane())).collect()
    }

    /// The lane for a new board.
    pub fn emptiest_lane(&self) -> Lane {
        let mut boards = [0_usize; LANES as usize];
        self.boards().values().for_each(|known| boards[known.board.lane().index()] += 1);
        Lane::of_boards().min_by_key(|lane| boards[lane.index()]).unwrap_or(Lane::OF_DEFAULT_BOARD)
    }

    /// The stored board, without parsing its settings again if they are known.
    pub fn parse(&self, stored: &StoredBoard) -> Result<Option<Arc<Board>>> {
        match self.incarnation(stored.incarnation).filter(|known| known.board.lineage.edited == stored.edited)
        {
            Some(known) => Ok(Some(known.board.clone())),
            None => Ok(stored.parse()?.map(Arc::new)),
        }
    }

    pub fn check_readable(&self, id: &str) -> Result<()> {
        self.state.read().unreadable.get(id).cloned().map_or(Ok(()), Err)
    }

    /// Records a commit that SQL has reported.
    pub fn note_version(&self, incarnation: Seq, version: Seq) {
        let Some(known) = self.incarnation(incarnation) else { return };
        known.versions.newest.fetch_max(version, SeqCst);
        self.notices.notify(&known.board.id);
        self.state.write().changed.insert(incarnation, known);
    }

    /// The boards that SQL has reported as changed or ended since the last call.
    pub fn take_changed(&self) -> Vec<Arc<KnownBoard>> {
        std::mem::take(&mut self.state.write().changed).into_values().collect()
    }

    /// Makes the next `take_changed` give this board again.
    pub fn put_back_changed(&self, known: Arc<KnownBoard>) {
        self.state.write().changed.entry(known.board.incarnation()).or_insert(known);
    }

    /// Changes when a token may have been revoked.
    pub fn revocations(&self) -> watch::Receiver<()> {
        self.revocations.subscribe()
    }

    /// Every erasure raises it. So a fact that only an erasure changes holds for as long as this stays the same.
    pub fn revocation_count(&self) -> u64 {
        self.revocation_count.load(SeqCst)
    }

    pub fn announce_revocation(&self) {
        self.revocation_count.fetch_add(1, SeqCst);
        self.revocations.send_replace(());
    }

    fn is_trusted(&self) -> bool {
        self.state.read().read_at.is_some_and(|read_at| read_at.elapsed() < TRUSTED_FOR)
    }

    /// Why the node can't keep up with SQL, if it can't.
    pub fn trouble(&self) -> Option<&'static str> {
        let is_behind = self.failing.load(SeqCst) || !self.is_trusted();
        self.store.trouble().or(is_behind.then_some("the database is not answering"))
    }

    /// Afterwards the catalog has all that was committed before the call.
    pub async fn refresh(&self) -> Result<()> {
        let reading = async {
            let outcome = self.read_changes().await;
            self.failing.store(outcome.is_err(), SeqCst);
            outcome
        };
        Box::pin(self.refreshes.run(reading)).await
    }

    /// Forgets all that it knows, and reads it again.
    pub async fn reload(&self) -> Result<()> {
        self.outdated.store(true, SeqCst);
        self.refresh().await
    }

    /// Like `refresh`, but gives up at once in an outage.
    pub async fn refresh_promptly(&self) -> Result<()> {
        let unavailable = || {
            let reason = self.store.trouble().unwrap_or("the database is not answering");
            error!(Unavailable, "This node can't serve that, because {reason}. Try again shortly.")
        };
        if self.failing.load(SeqCst) {
            return Err(unavailable());
        }
        tokio::time::timeout(TRUSTED_FOR, self.refresh()).await.unwrap_or_else(|_| {
            self.failing.store(true, SeqCst);
            Err(unavailable())
        })
    }

    /// Fails if the node might have missed a revocation or a change of a board's rights.
    pub async fn require_trusted(&self) -> Result<()> {
        if self.is_trusted() { Ok(()) } else { self.refresh_promptly().await }
    }

    /// Runs `attempt` on the board as this node knows it, and after a failure, again if the board has
    /// changed: another node may just have made, edited or cleared it.
    pub async fn with_board<T, F>(
        &self,
        id: &str,
        attempt: impl Fn(Option<Arc<KnownBoard>>) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut known = self.board(id);
        loop {
            let error = match attempt(known.clone()).await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            if self.refresh_promptly().await.is_err() {
                self.require_trusted().await?;
            }
            self.check_readable(id)?;
            let newest = self.board(id);
            if newest.as_ref().map(Arc::as_ptr) == known.as_ref().map(Arc::as_ptr) {
                return Err(error);
            }
            known = newest;
        }
    }

    async fn read_changes(&self) -> Result<()> {
        let sql = self.store.polls();
        let read_at = Instant::now();
        let is_outdated = self.outdated.load(SeqCst);
        let (version, database_time) = sql.catalog_version().await?;
        let time_jumped = self.clock.observe(database_time, read_at);

        let from_scratch = is_outdated || version < self.version();
        let since = if from_scratch { 0 } else { self.version() };
        let (mut boards, mut credentials) = (Vec::new(), Vec::new());
        if version > since {
            boards = sql.boards_edited_after(since).await?;
            credentials = sql.credentials_edited_after(since).await?;
        }
        let existing = boards.iter().filter(|stored| stored.exists());
        let versions = sql.versions(Vec::from_iter(existing.flat_map(StoredBoard::incarnations))).await?;

        let mut revoked = from_scratch;
        {
            let mut state = self.state.write();
            if from_scratch {
                *state = State { changed: std::mem::take(&mut state.changed), ..State::default() };
            }
            for stored in &boards {
                state.put_board(stored, &versions);
                // A season that has ended is over here too, even if this node's clock is a little behind.
                state
                    .boards
                    .get(&stored.id)
                    .into_iter()
                    .for_each(|known| self.clock.reach(known.board.last_season_start()));
            }
            for stored in credentials {
                revoked |= state.credentials.put(stored);
            }
            state.credentials.forget_expired(self.clock.lasted(DELETE_AFTER));
            state.version = version;
            state.read_at = Some(read_at);
        }
        if is_outdated {
            self.outdated.store(false, SeqCst);
        }
        if from_scratch || time_jumped {
            self.notices.notify_all();
        }
        boards.iter().for_each(|stored| self.notices.notify(&stored.id));
        if revoked {
            self.announce_revocation();
        }
        Ok(())
    }
}
