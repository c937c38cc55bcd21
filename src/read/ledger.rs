//! Reads of a board's events: by the page, and as a feed.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Directory, Listing, Paging};
use crate::catalog::{Catalog, KnownBoard, named};
use crate::coalesce::BatchLoader;
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::{Board, no_such_board};
use crate::model::error::{Result, error, require};
use crate::model::limits::{self, check_id};
use crate::model::scoring::event::{Recorded, parse_event_id};
use crate::store::{EventRange, Store, StoredBoard};
use crate::sync::board_changed;

const FEED_PAGE: usize = 200;

pub struct Ledger {
    store: Arc<Store>,
    catalog: Arc<Catalog>,
    directory: Arc<Directory>,
    // Both by incarnation.
    boards: BatchLoader<Seq, Arc<StoredBoard>>,
    versions: BatchLoader<Seq, Seq>,
}

/// A reader's place in a ledger.
pub struct Feed {
    pub board_id: String,
    user_id: Option<String>,
    /// `None` for "from now".
    after: Option<Seq>,
    /// When the board was made, once the feed has begun.
    born: Option<Seq>,
}

impl Feed {
    pub fn new(board_id: String, user_id: Option<String>, after: Option<&str>) -> Result<Self> {
        Ok(Self { board_id, user_id, after: after.map(parse_event_id).transpose()?, born: None })
    }
}

fn readable(
    caller: &Caller,
    board_id: &str,
    user_id: Option<&str>,
    known: Option<Arc<KnownBoard>>,
) -> Result<Arc<Board>> {
    check_id("The board id", board_id)?;
    user_id.map_or(Ok(()), |id| check_id("The user id", id))?;
    caller.rights.check(Action::ReadEvents(named(board_id, known.as_ref()), user_id))?;
    Ok(known.ok_or_else(|| no_such_board(board_id))?.board.clone())
}

fn check_kept(after: Seq, oldest: Seq) -> Result<()> {
    require!(
        after >= oldest,
        CursorExpired,
        "Events after {after} are gone: keepEvents dropped them, or the board was cleared. Start again without a cursor."
    );
    Ok(())
}

impl Ledger {
    pub fn new(store: Arc<Store>, catalog: Arc<Catalog>, directory: Arc<Directory>) -> Self {
        Self { store, catalog, directory, boards: BatchLoader::default(), versions: BatchLoader::default() }
    }

    /// Fails if the board has been edited, cleared or deleted.
    async fn stored_board(&self, board: &Board) -> Result<Arc<StoredBoard>> {
        let query = |incarnations| async move {
            let boards = self.store.reads().boards_by_incarnation(incarnations).await?;
            Ok(boards.into_iter().map(|board| (board.incarnation, Arc::new(board))).collect())
        };
        let found = self.boards.load([board.incarnation()].into_iter(), query).await?;
        let stored = found.get(&board.incarnation()).filter(|stored| stored.edited == board.lineage.edited);
        stored.cloned().ok_or_else(board_changed)
    }

    async fn version(&self, board: &Board) -> Result<Seq> {
        let query = |incarnations| async move {
            Ok(Vec::from_iter(self.store.reads().versions(incarnations).await?))
        };
        Ok(self.versions.load([board.incarnation()].into_iter(), query).await?[&board.incarnation()])
    }

    /// Leaves out the events of erased users, which take a moment to go.
    async fn read_events(
        &self,
        board: &Arc<Board>,
        mut range: EventRange<'_>,
        count: usize,
    ) -> Result<Vec<Recorded>> {
        self.catalog.require_trusted().await?;
        let (sql, mut found) = (self.store.reads(), Vec::new());
        for limit in std::iter::once(count).chain(std::iter::repeat(limits::LIST)) {
            let events = sql.events(range, limit).await?;
            let next = events.get(limit - 1).map(|event| event.id);
            let users = self
                .directory
                .look_up_users(events.iter().map(|event| event.user_id.clone()).collect())
                .await?;
            found.extend(events.into_iter().filter_map(|event| {
                let user = users.get(&event.user_id)?.clone();
                Some(Recorded { board: board.clone(), user, event, undone: None })
            }));
            match next.filter(|_| found.len() < count) {
                Some(next) if range.newest_first => range.before = next,
                Some(next) => range.after = next,
                None => break,
            }
        }
        found.truncate(count);
        self.add_undone(board, &mut found).await.map(|()| found)
    }

    async fn add_undone(&self, board: &Board, events: &mut [Recorded]) -> Result<()> {
        let ids: Vec<_> = events.iter().filter_map(|recorded| recorded.event.voids).collect();
        let undone = self.store.reads().events_by_id(board.generation(), &ids).await?;
        let mut undone: HashMap<_, _> = undone.into_iter().map(|event| (event.id, Box::new(event))).collect();
        for recorded in events {
            recorded.undone = recorded.event.voids.and_then(|id| undone.remove(&id));
        }
        Ok(())
    }

    async fn events_of_ref(&self, board: &Board, name: &str) -> Result<Vec<Seq>> {
        check_id("The ref", name)?;
        let key = (board.generation(), name.to_owned());
        let found = self.store.reads().named_writes([&key].into_iter()).await?;
        Ok(found.into_iter().flat_map(|(_, named)| named.events).collect())
    }

    pub async fn events(
        &self,
        caller: &Caller,
        board_id: &str,
        user_id: Option<&str>,
        reference: Option<&str>,
        paging: &Paging,
    ) -> Result<Listing<Recorded>> {
        let attempt = |known| async move {
            let board = readable(caller, board_id, user_id, known)?;
            let cursor = |cursor: &Option<String>| cursor.as_deref().map(parse_event_id).transpose();
            let (after, before, size) = (cursor(&paging.after)?, cursor(&paging.before)?, paging.size()?);
            let among = match reference {
                Some(name) => Some(self.events_of_ref(&board, name).await?),
                None => None,
            };
            let range = EventRange {
                board: board.generation(),
                user_id,
                after: after.unwrap_or(0),
                before: before.unwrap_or(Seq::MAX),
                newest_first: paging.is_backward(),
                among: among.as_deref(),
            };
            let mut events = self.read_events(&board, range, size + 1).await?;
            let stored = self.stored_board(&board).await?;
            after.map_or(Ok(()), |after| check_kept(after, stored.pruned.max(stored.generation)))?;
            let more = events.len() > size;
            events.truncate(size);
            let mut items: Vec<_> =
                events.into_iter().map(|recorded| (recorded.event.id.to_string(), recorded)).collect();
            Ok(if range.newest_first {
                items.reverse();
                Listing { items, has_previous: more, has_next: before.is_some() }
            } else {
                Listing { items, has_previous: after.is_some(), has_next: more }
            })
        };
        self.catalog.with_board(board_id, attempt).await
    }

    /// The feed's next events, and whether more are ready. It runs on through a clearing of the board.
    pub async fn next_events(&self, caller: &Caller, feed: &mut Feed) -> Result<(Vec<Recorded>, bool)> {
        let Feed { board_id, user_id, after, born } = &*feed;
        let attempt = |known| async move {
            let board = readable(caller, board_id, user_id.as_deref(), known)?;
            if born.is_some_and(|born| born != board.lineage.born) {
                return Err(error!(NotFound, "The board {board_id:?} was deleted."));
            }
            let (version, _) =
                futures_util::future::try_join(self.version(&board), self.stored_board(&board)).await?;
            let after = after.unwrap_or(version);
            let mut events = Vec::new();
            if after < version {
                let (user_id, before) = (user_id.as_deref(), version + 1);
                let range = EventRange { user_id, before, ..EventRange::after(board.generation(), after) };
                events = self.read_events(&board, range, FEED_PAGE).await?;
                let stored = self.stored_board(&board).await?;
                check_kept(
                    after,
                    if born.is_some() { stored.pruned } else { stored.pruned.max(stored.generation) },
                )?;
            }
            let reached = events.get(FEED_PAGE - 1).map_or(version.max(after), |last| last.event.id);
            Ok((events, reached, board.lineage.born))
        };
        let (events, reached, born) = self.catalog.with_board(board_id, attempt).await?;
        (feed.after, feed.born) = (Some(reached), Some(born));
        let more = events.len() == FEED_PAGE;
        Ok((events, more))
    }
}
