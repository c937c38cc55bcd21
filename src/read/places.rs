//! A user's present places on all boards, for a profile page. SQL says where they have entries, and the index
//! has the ranks.

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::paging::Lister;
use super::{Listing, Page, Paging, Rankings, ReadContext};
use crate::catalog::named;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::{Board, no_such_board};
use crate::model::error::{Code, Error, Result};
use crate::model::limits::check_id;
use crate::model::ranking::Scope;
use crate::model::ranking::cursor::broken_cursor;
use crate::model::scoring::entry::Slot;
use crate::store::UserEntry;

/// Each may have to be loaded first.
const RANKINGS_AT_ONCE: usize = 4;

/// Which ranking a place is in. Places are listed in this order, so the overall one comes before its stages.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Whereabouts {
    pub board: String,
    window_number: u8,
    pub window: String,
    /// In `stages.ids`.
    stage_number: Option<usize>,
    pub stage: Option<String>,
}

#[derive(Clone, Copy)]
pub struct PlaceFilter<'a> {
    pub user_id: &'a str,
    pub board: Option<&'a str>,
    pub window: Option<&'a str>,
}

impl Whereabouts {
    fn new(board: &Board, window_number: u8, stage: Option<String>) -> Self {
        let mut ids = board.stages.iter().flat_map(|rules| rules.ids.iter().flatten());
        let stage_number = ids.position(|id| Some(id) == stage.as_ref());
        let window = board.window(window_number).key.clone();
        Self { board: board.id.clone(), window_number, window, stage_number, stage }
    }
}

impl Rankings {
    /// Each with a page of one row.
    pub async fn places_of(
        &self,
        context: &ReadContext,
        filter: PlaceFilter<'_>,
        paging: &Paging,
    ) -> Result<Listing<(Whereabouts, Page)>> {
        let lister = Lister::new("places", paging)?;
        let after: Option<Whereabouts> =
            lister.after.as_deref().map(serde_json::from_str).transpose().map_err(|_| broken_cursor())?;
        let mut candidates = self.whereabouts(&context.caller, filter).await?;
        candidates.retain(|each| Some(each) > after.as_ref());
        candidates.sort_unstable();
        candidates.dedup();

        let reading = stream::iter(candidates).map(|each| self.place(context, filter.user_id, each));
        let found =
            reading.buffered(RANKINGS_AT_ONCE).filter_map(|place| std::future::ready(place.transpose()));
        let places: Vec<_> = found.take(lister.size + 1).try_collect().await?;
        Ok(lister.page(places.into_iter()))
    }

    /// With its cursor. `None` if the user holds no rank there after all.
    async fn place(
        &self,
        context: &ReadContext,
        user_id: &str,
        whereabouts: Whereabouts,
    ) -> Result<Option<(String, (Whereabouts, Page))>> {
        let Whereabouts { board, window, stage, .. } = &whereabouts;
        let scope = Scope { window: Some(window.clone()), stage: stage.clone(), ..Scope::default() };
        let page = match self.around(context, board, &scope, user_id, 0).await {
            Ok(page) if page.total > 0 => page,
            Err(error) if error.code.is_outage() || error.code == Code::LimitExceeded => return Err(error),
            // The board has changed or gone since.
            _ => return Ok(None),
        };
        let cursor = serde_json::to_string(&whereabouts).map_err(Error::internal)?;
        Ok(Some((cursor, (whereabouts, page))))
    }

    /// Where the user has an entry that the caller may see.
    async fn whereabouts(&self, caller: &Caller, filter: PlaceFilter<'_>) -> Result<Vec<Whereabouts>> {
        check_id("The user id", filter.user_id)?;
        self.catalog.refresh_promptly().await?;
        if let Some(id) = filter.board {
            check_id("The board id", id)?;
            let known = self.catalog.board(id);
            caller.rights.check(Action::ReadRanking(named(id, known.as_ref()), None))?;
            let scope = Scope { window: filter.window.map(String::from), ..Scope::default() };
            scope.resolve(&known.ok_or_else(|| no_such_board(id))?.board, self.clock.now())?;
        }
        let sql = self.store.reads();
        if sql.users([filter.user_id].into_iter()).await?.iter().all(|user| user.hidden) {
            return Ok(Vec::new());
        }

        let (entries, now) =
            (sql.recent_entries([filter.user_id].into_iter()).await?.entries, self.clock.now());
        let visible = |(_, slot, entry): UserEntry| {
            let board = &*self.catalog.incarnation(slot.board)?.board;
            let is_wanted = filter.board.is_none_or(|id| id == board.id)
                && filter.window.is_none_or(|key| key == board.window(slot.window).key);
            let is_present = !board.is_being_built() && Slot::at(board, slot.window, now) == Ok(slot.whole());
            let is_share = !slot.part.is_whole() && entry.stage.is_none();
            let may_read = caller.rights.may(Action::ReadRanking(board.into(), None));
            (is_wanted && is_present && !is_share && may_read)
                .then(|| Whereabouts::new(board, slot.window, entry.stage))
        };
        Ok(entries.into_iter().filter_map(visible).collect())
    }
}
