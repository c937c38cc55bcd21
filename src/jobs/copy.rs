//! Copies a ranking with its ranks, as of one committed version, while writes go on.
//!
//! It reads the period twice in one SQL snapshot: first the sort keys alone, which give the ranks, and then the
//! entries, which it passes on to be stored. So it holds about 40 bytes for each entry.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join;
use tokio::sync::{SemaphorePermit, mpsc};
use tokio::time::timeout;

use super::Run;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::{Error, Result};
use crate::model::job::WindowId;
use crate::model::league::Seat;
use crate::model::ranking::{Group, Place, RankingId, SortKeys};
use crate::model::scoring::entry::{Entry, Slot};
use crate::model::time::Time;
use crate::store::{PeriodScan, ScannedEntry, Transaction, Writes};

pub const ROWS_AT_ONCE: usize = 2_000;
const KEEP_ALIVE_EVERY: Duration = Duration::from_secs(1);

/// A window of a board, as one SQL snapshot has it.
pub struct Source<'a> {
    run: &'a Run<'a>,
    pub snapshot: Transaction,
    pub board: Arc<Board>,
    pub window: u8,
    pub now: Time,
    _turn: SemaphorePermit<'a>,
}

impl<'a> Source<'a> {
    /// `None` if the window is gone.
    pub async fn open(run: &'a Run<'a>, window: &WindowId) -> Result<Option<Self>> {
        let turn = run.jobs.copies.acquire().await.map_err(Error::internal)?;
        let snapshot = run.jobs.store.snapshot().await?;
        let found = run.window(&snapshot.sql(), window).await?;
        // The board may have ended a season that this node has yet to hear of.
        found.iter().for_each(|(board, _)| run.jobs.clock.reach(board.last_season_start()));
        let now = run.jobs.clock.now();
        Ok(found.map(|(board, window)| Self { run, snapshot, board, window, now, _turn: turn }))
    }

    /// Waits for `work` without letting the snapshot lie idle.
    pub async fn meanwhile<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = pin!(work);
        loop {
            match timeout(KEEP_ALIVE_EVERY, &mut work).await {
                Ok(outcome) => return Ok(outcome),
                Err(_) => self.snapshot.sql().keep_alive().await?,
            }
        }
    }

    fn is_ranked(&self, slot: Slot, entry: &Entry) -> bool {
        slot.part.is_whole()
            && entry.is_ranked(&self.board, slot)
            && entry.shown(&self.board, slot, self.now).is_some()
    }

    pub fn slot(&self, period: Time) -> Slot {
        Slot::new(self.board.incarnation(), self.window, period)
    }

    /// The place of each ranked entry of a period, by user id. With a league's id, also the seat of each.
    pub async fn places(&self, period: Time, league: Option<Seq>) -> Result<(Vec<Place>, Vec<Option<Seat>>)> {
        let (slot, sql, mut seats) = (self.slot(period), self.snapshot.sql(), Vec::new());
        let mut keys = SortKeys::new(RankingId { slot, group: Group::Everyone }.layout(&self.board));
        let mut scan = PeriodScan::new(&self.board, slot, false);
        while let Some(mut page) = scan.next(&sql, ROWS_AT_ONCE).await? {
            page.retain(|scanned| self.is_ranked(slot, &scanned.entry));
            page.iter().for_each(|scanned| keys.push(&self.board, &scanned.entry));
            if let Some(league) = league {
                let found =
                    sql.seats(page.iter().map(|scanned| (scanned.user_id.as_str(), league, period))).await?;
                seats.extend(
                    page.into_iter().map(|scanned| found.get(&(scanned.user_id, league, period)).copied()),
                );
            }
        }
        let sorting = tokio::task::spawn_blocking(|| keys.into_places());
        Ok((self.meanwhile(sorting).await?.map_err(Error::internal)?, seats))
    }

    /// Stores what `keep` makes of each entry of a period. A ranked one comes with its number among the `places`.
    pub async fn copy(
        &self,
        period: Time,
        with_parts: bool,
        mut keep: impl FnMut(ScannedEntry, Option<usize>, &mut Writes) -> bool,
    ) -> Result<()> {
        let (slot, mut numbers) = (self.slot(period), 0..);
        let (pages, mut ready) = mpsc::channel(1);
        let reading = async move {
            let (mut scan, mut writes, mut rows) =
                (PeriodScan::new(&self.board, slot, with_parts), Writes::default(), 0);
            while let Some(page) = scan.next(&self.snapshot.sql(), ROWS_AT_ONCE).await? {
                for scanned in page {
                    let is_ranked = self.is_ranked(Slot { part: scanned.part, ..slot }, &scanned.entry);
                    let number = if is_ranked { numbers.next() } else { None };
                    // A row for each of its segments may come with it.
                    let weight = 1 + scanned.entry.segments.len();
                    if keep(scanned, number, &mut writes) {
                        rows += weight;
                    }
                    if rows >= ROWS_AT_ONCE {
                        let _ = self.meanwhile(pages.send(std::mem::take(&mut writes))).await?;
                        rows = 0;
                    }
                }
            }
            if rows > 0 {
                let _ = self.meanwhile(pages.send(writes)).await?;
            }
            Ok(())
        };
        let storing = async {
            while let Some(writes) = ready.recv().await {
                self.run.store(writes).await?;
            }
            Ok(())
        };
        try_join(reading, storing).await.map(drop)
    }
}
