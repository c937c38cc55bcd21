//! A user's places in final rankings. They are read from SQL, so no old ranking has to be loaded.

use super::paging::Lister;
use super::{Listing, Paging, Rankings};
use crate::catalog::named;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::no_such_board;
use crate::model::error::{Error, Result};
use crate::model::limits::check_id;
use crate::model::ranking::cursor::broken_cursor;
use crate::model::ranking::result::FinalResult;
use crate::store::{ResultFilter, ResultPlace};

impl Rankings {
    /// Newest first.
    pub async fn final_results(
        &self,
        caller: &Caller,
        board_id: &str,
        user_id: &str,
        unclaimed: Option<bool>,
        paging: &Paging,
    ) -> Result<Listing<FinalResult>> {
        check_id("The board id", board_id)?;
        check_id("The user id", user_id)?;
        let lister = Lister::new("results", paging)?;
        let mut before =
            lister.after.as_deref().map(serde_json::from_str).transpose().map_err(|_| broken_cursor())?;
        self.catalog.refresh_promptly().await?;
        let known = self.catalog.board(board_id);
        caller.rights.check(Action::UseResults(named(board_id, known.as_ref()), user_id))?;
        let board = &known.ok_or_else(|| no_such_board(board_id))?.board;

        let (filter, now) =
            (ResultFilter { user_id, generation: board.generation(), unclaimed }, self.clock.now());
        let mut found = Vec::new();
        while found.len() <= lister.size {
            let page = self.store.reads().results_before(filter, before, lister.size + 1).await?;
            for stored in &page {
                let Some(result) = stored.shown(board) else { continue };
                let is_kept = stored.slot.period >= board.oldest_kept(board.window_of(stored.slot), now);
                if is_kept || (stored.prize.is_some() && stored.claimed_at.is_none()) {
                    found.push((
                        serde_json::to_string(&ResultPlace::from(stored)).map_err(Error::internal)?,
                        result,
                    ));
                }
            }
            let Some(last) = page.get(lister.size) else { break };
            before = Some(last.into());
        }
        Ok(lister.page(found.into_iter()))
    }
}
