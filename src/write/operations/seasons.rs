//! Ending a season of a manual window.

use super::amendment::Amendment;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::schedule::Period;
use crate::model::board::window::{Window, WindowKind};
use crate::model::digest::fingerprint;
use crate::model::error::{Result, require};
use crate::model::job::Job;
use crate::model::limits::{self, at_most, check_id};
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};

struct EndSeason {
    board: String,
    window: Option<String>,
    /// The digests of the idempotency key and of the request.
    key: Option<(String, String)>,
}

impl Amendment for EndSeason {
    /// The season that has ended.
    type Output = Period;

    fn board(&self) -> &str {
        &self.board
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.receipts.extend(self.key.iter().map(|(id, _)| id.as_str()));
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Period> {
        let board = draft.board(&self.board)?;
        let manual = board.window_numbers().find(|window| board.window(*window).kind == WindowKind::Manual);
        let window = match (&self.window, manual) {
            (None, Some(first_manual)) => first_manual,
            (key, _) => board.named_window(key.as_deref())?,
        };
        let Window { key, kind, .. } = board.window(window);
        require!(
            *kind == WindowKind::Manual,
            BadUserInput,
            "The window {key:?} is not manual. endPeriod needs one with `manual: true`."
        );
        if let Some(receipt) = draft.recall(self.key.as_ref())? {
            // The first answer may never have come because its node died before it published.
            draft.amend_board(&board, |_| {})?;
            let end = receipt.recorded_at;
            return Ok(Period { start: board.period_start(window, end - 1)?, end });
        }
        let starts = &board.record(window).season_starts;
        at_most("The number of a window's seasons", starts.len() + 2, limits::PERIODS)?;

        // Writes of this very microsecond stay in the old season. No later commit has an earlier time than this one.
        draft.now += 1;
        let (start, end) = (board.period_start(window, draft.now)?, draft.now);
        require!(
            starts.last().is_none_or(|last| *last < end),
            Unavailable,
            "The last season began after the present time, by a clock that was ahead. It can end once that has passed."
        );
        let board = draft.amend_board(&board, |settings| settings.record_mut(key).season_starts.push(end))?;
        Job::upkeep_of(&board).iter().for_each(|job| draft.writes.schedule(job));
        self.key.clone().into_iter().for_each(|key| draft.remember(key, Vec::new()));
        Ok(Period { start, end })
    }
}

impl Writer {
    pub async fn end_season(
        &self,
        caller: &Caller,
        board: String,
        window: Option<String>,
        key: Option<&str>,
    ) -> Result<Period> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        key.map_or(Ok(()), |key| check_id("The idempotency key", key))?;
        let key =
            key.map(|key| (fingerprint(&(&caller.rights.user_id, key)), fingerprint(&(&board, &window))));
        self.amend(EndSeason { board, window, key }).await
    }
}
