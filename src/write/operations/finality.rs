//! The two commits that make a period final. The first closes it, so that no write to it can still be under way.
//! A job then copies its ranking, and the second commit turns readers to the copy.

use std::ops::Range;
use std::sync::Arc;

use super::amendment::Amendment;
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::{Result, error, require};
use crate::model::job::{Job, WindowId};
use crate::model::limits::check_id;
use crate::model::ranking::Scope;
use crate::model::scoring::entry::Slot;
use crate::model::time::{Time, timestamp};
use crate::model::webhook::message::{Listed, Message, PeriodFinal, TierSummary};
use crate::store::{Sql, StoredJob};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};

impl Draft<'_> {
    /// The board and the window's number on it, if both are still there.
    pub(super) fn find_window(&self, window: &WindowId) -> Option<(Arc<Board>, u8)> {
        let board = self.find_board(&window.board)?;
        window.on(&board).map(|number| (board, number))
    }

    /// Gives the job that copies it. For a period that is closed already, that job starts again.
    fn close_period(&mut self, board: &Board, window: u8, period: Time) -> Result<Job> {
        let (seq, mut archive) = (self.next_seq(), 0);
        self.amend_board(board, |settings| {
            let record = settings.record_mut(&board.window(window).key);
            archive = record.archive_for(board.archived_rules(window, period), seq);
            record.closed.insert(period);
            record.has_results = true;
        })?;
        let job = Job::Finalize { window: WindowId::new(board, window), period, archive };
        self.writes.schedule(&job);
        Ok(job)
    }
}

/// A job that stands for the copy of a period that is closed already. Only its id counts.
fn copy_under_way(board: &Board, window: u8, period: Time) -> Job {
    Job::Finalize { window: WindowId::new(board, window), period, archive: 0 }
}

struct CloseOnRequest {
    board: String,
    scope: Scope,
}

impl Amendment for CloseOnRequest {
    /// The job to wait for, and whether this request began it. `None` if the period is final.
    type Output = Option<(Job, bool)>;

    fn board(&self) -> &str {
        &self.board
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<Self::Output> {
        let board = draft.board(&self.board)?;
        let Slot { window, period, .. } = match self.scope.resolve(&board, draft.now)?.0.slot {
            slot if slot.is_final() => return Ok(None),
            slot => slot,
        };
        if board.record(window).closed.contains(&period) {
            return Ok(Some((copy_under_way(&board, window, period), false)));
        }
        check_may_close(&board, window, period, draft.now)?;
        draft.close_period(&board, window, period).map(|job| Some((job, true)))
    }
}

fn check_may_close(board: &Board, window: u8, period: Time, now: Time) -> Result<()> {
    let (key, has_periods) = (&board.window(window).key, board.schedule(window).is_some());
    require!(
        !board.window(window).sheds_increments(),
        BadUserInput,
        "The window {key:?} is rolling or trending and never ends, so it can't be final."
    );
    require!(
        board.will_keep(window),
        BadUserInput,
        "A rebuild is changing the window {key:?}. Finalize when it has ended."
    );
    match board.end_of(window, period)? {
        Some(end) if end <= now => Ok(()),
        _ if has_periods => Err(error!(
            BadUserInput,
            "The period of {key:?} that began at {} has not ended. Name an ended one, as with `periodsAgo: 1`.",
            timestamp(period)
        )),
        _ => Err(error!(
            BadUserInput,
            "The window {key:?} is all-time, so it can be final only once the board's closesAt has passed."
        )),
    }
}

/// Takes the next step towards making final all that `finalAfter` has made due by `now`.
struct CloseNextDue {
    window: WindowId,
    now: Time,
}

impl Amendment for CloseNextDue {
    /// The job to wait for, if there is one.
    type Output = Option<Job>;

    fn board(&self) -> &str {
        &self.window.board
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Option<Job>> {
        let Some((board, window)) = draft.find_window(&self.window) else { return Ok(None) };
        let Some(open) = board.awaiting_finality(window).filter(|_| board.will_keep(window)) else {
            return Ok(None);
        };
        let period = first_to_announce(sql, &board, window, &open).await?;
        if period > open.start {
            let seq = draft.next_seq();
            draft.amend_board(&board, |settings| {
                let record = settings.record_mut(&self.window.key);
                let archive = record.archive_for(board.archived_rules(window, open.start), seq);
                record.make_final(open.start..period, archive);
            })?;
            return Ok(None);
        }
        if board.record(window).closed.contains(&period) {
            return Ok(Some(copy_under_way(&board, window, period)));
        }
        let is_due = board.final_at(window, period)?.is_some_and(|due| due <= self.now);
        is_due.then(|| draft.close_period(&board, window, period)).transpose()
    }
}

/// The periods of `open` before this one were empty, and long over when `finalAfter` was set.
async fn first_to_announce(sql: &Sql<'_>, board: &Board, window: u8, open: &Range<Time>) -> Result<Time> {
    let Some(first_new) = board.first_period_to_announce(window)?.filter(|first| *first > open.start) else {
        return Ok(open.start);
    };
    let with_entries =
        sql.first_period_with_entries(Slot::new(board.incarnation(), window, open.start)).await?;
    let closed = board.record(window).closed.range(open.clone()).next().copied();
    Ok([with_entries, closed].into_iter().flatten().fold(first_new.min(open.end), Time::min))
}

/// For a closed period whose board has changed its rules before the copy began.
struct CloseAgain {
    window: WindowId,
    period: Time,
}

impl Amendment for CloseAgain {
    type Output = ();

    fn board(&self) -> &str {
        &self.window.board
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
        match draft.find_window(&self.window) {
            Some((board, window)) if board.record(window).closed.contains(&self.period) => {
                draft.close_period(&board, window, self.period).map(drop)
            }
            _ => Ok(()),
        }
    }
}

/// A closed period, all of whose results are stored.
pub struct CopiedPeriod {
    /// Another node that takes the job over begins by deleting those.
    pub job: StoredJob,
    pub window: WindowId,
    pub period: Time,
    pub archive: Seq,
    pub entry_count: u32,
    /// Best first, and still without their names.
    pub leaders: Vec<Listed>,
    pub tiers: Vec<TierSummary>,
}

impl Amendment for CopiedPeriod {
    /// False if its window is gone.
    type Output = bool;

    fn board(&self) -> &str {
        &self.window.board
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.users.extend(self.leaders.iter().filter_map(Listed::user_id));
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<bool> {
        let is_closed = |(board, window): &(Arc<Board>, u8)| {
            board.archive(self.archive).is_some() && board.record(*window).closed.contains(&self.period)
        };
        let Some((board, window)) = draft.find_window(&self.window).filter(is_closed) else {
            return Ok(false);
        };
        require!(sql.holds_lease(&self.job).await?, Unavailable, "The job was taken over.");

        let (key, span) = (&self.window.key, board.span_of(window, self.period)?);
        let message = Message::PeriodFinal(PeriodFinal {
            board: board.id.clone(),
            window: key.clone(),
            period: board.current_period(window, self.period)?.map(Into::into),
            entry_count: self.entry_count,
            entries: self.leaders.clone(),
            tiers: self.tiers.clone(),
        });
        draft.amend_board(&board, |settings| settings.record_mut(key).make_final(span, self.archive))?;
        for webhook in board.settings.webhooks.iter().filter(|webhook| webhook.wants_final(key)) {
            draft.post(webhook, message.clone());
        }
        // `keepPeriods` may have been sparing it.
        if board.window(window).keep_periods.is_some() {
            draft.writes.schedule(&Job::PrunePeriods { board: board.incarnation() });
        }
        Ok(true)
    }
}

impl Writer {
    /// Gives the job that makes it final, and whether this request began that. `None` if it is final.
    pub async fn close_period(
        &self,
        caller: &Caller,
        board: String,
        scope: Scope,
    ) -> Result<Option<(Job, bool)>> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        require!(
            scope.segment.is_none() && scope.stage.is_none() && scope.group_of.is_none(),
            BadUserInput,
            "A period becomes final whole, so finalize takes no scope.segment, scope.stage or scope.groupOf."
        );
        self.amend(CloseOnRequest { board, scope }).await
    }

    pub async fn close_next_due(&self, window: WindowId, now: Time) -> Result<Option<Job>> {
        self.amend(CloseNextDue { window, now }).await
    }

    pub async fn close_again(&self, window: WindowId, period: Time) -> Result<()> {
        self.amend(CloseAgain { window, period }).await
    }

    /// False if its window is gone.
    pub async fn make_final(&self, copied: CopiedPeriod) -> Result<bool> {
        self.amend(copied).await
    }
}
