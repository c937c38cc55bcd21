//! The ranks in a write's answer. They are read just after its commit, and are `None` if the user holds no rank,
//! or if the ranking can't be read, by this caller or just now.

use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::Rankings;
use super::rankings::Patience;
use super::view::View;
use crate::catalog::KnownBoard;
use crate::index::{Found, Query, Slice};
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Ties;
use crate::model::ranking::row::Row;
use crate::model::ranking::{Group, RankingId};
use crate::model::scoring::change::{Outcome, WindowOutcome};
use crate::model::scoring::entry::Slot;
use crate::model::scoring::segments::Part;
use crate::model::user::User;

/// A write that has been committed.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub board: &'a str,
    pub stage: Option<&'a str>,
    pub user: &'a User,
    pub outcome: &'a Outcome,
}

impl Rankings {
    pub async fn rank_after_write(
        &self,
        caller: &Caller,
        written: Written<'_>,
        window: usize,
    ) -> Option<u32> {
        let own = |_: &View| Some(vec![Query::Around { member: written.user.id.clone(), radius: 0 }]);
        let (view, found) = self.read_after_write(caller, written, window, own).await?;
        (!found[0].rows.is_empty()).then(|| found[0].place.rank(view.layout.ties))
    }

    /// The rank that the user would have in the first window, had they kept their previous result.
    pub async fn previous_rank(&self, caller: &Caller, written: Written<'_>) -> Option<u32> {
        let outcome = written.outcome;
        let key = outcome.windows[0].previous.and(outcome.previous_key.as_ref())?;
        let key = STANDARD_NO_PAD.decode(key).ok()?;
        let compared = |view: &View| match view.layout.ties {
            Ties::Earliest => view.layout.key_len(),
            Ties::Shared | Ties::Dense => view.layout.result_len(),
        };
        let queries = |view: &View| {
            // A key means nothing under other rules.
            let low =
                key.get(..compared(view)).filter(|_| outcome.incarnation == view.board().incarnation())?;
            let place = Query::Slice(Box::new(Slice { low: low.to_vec(), ..Slice::default() }));
            Some(vec![place, Query::Around { member: written.user.id.clone(), radius: 1 }])
        };
        let (view, found) = self.read_after_write(caller, written, 0, queries).await?;

        let (ties, length) = (view.layout.ties, compared(&view));
        let neighbours = Vec::from_iter(Row::parse_all(&found[1].rows, view.layout.key_len(), false));
        let own = &neighbours.iter().find(|row| row.id == written.user.id)?.key[..length];
        let shares_result = neighbours.iter().filter(|row| row.key.starts_with(own)).count() > 1;
        // Their new row is not ahead of themselves.
        let was_counted = own < &key[..length] && !(ties == Ties::Dense && shares_result);
        Some(found[0].place.rank(ties) - u32::from(was_counted))
    }

    async fn read_after_write(
        &self,
        caller: &Caller,
        Written { board, stage, user, outcome }: Written<'_>,
        window: usize,
        queries: impl Fn(&View) -> Option<Vec<Query>>,
    ) -> Option<(View, Vec<Found>)> {
        if user.hidden {
            return None;
        }
        // The write may have met a newer board than this node knows.
        if self.catalog.board(board).is_none_or(|known| known.board.incarnation() < outcome.incarnation) {
            self.catalog.refresh_promptly().await.ok()?;
        }
        let attempt = |known: Option<Arc<KnownBoard>>| async {
            let known = known.filter(|known| known.board.generation() <= outcome.incarnation);
            let view =
                known.and_then(|known| self.view_of_window(caller, known, &outcome.windows[window], stage));
            let Some((queries, view)) = view.and_then(|view| Some((queries(&view)?, view))) else {
                return Ok(None);
            };
            let found = self.read_index(&view, &view.read(queries, false), Patience::Brief).await?.found;
            Ok(Some((view, found)))
        };
        self.catalog.with_board(board, attempt).await.ok()?
    }

    fn view_of_window(
        &self,
        caller: &Caller,
        known: Arc<KnownBoard>,
        window: &WindowOutcome,
        stage: Option<&str>,
    ) -> Option<View> {
        let (board, now) = (&*known.board, self.clock.now());
        let slot = Slot::at(board, board.window_number(&window.key)?, window.period).ok()?;
        let slot = Slot { part: stage.map(Part::of_stage).unwrap_or_default(), ..slot };
        let is_readable = slot.period == window.period
            && slot.period >= board.oldest_kept(slot.window, now)
            && caller.rights.may(Action::ReadRanking(board.into(), None));
        is_readable.then(|| View::new(known, RankingId { slot, group: Group::Everyone }, None, now))
    }
}
