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
use crate::model::board::Board;
use crate::model::error::{Error, Result};
use crate::model::job::WindowId;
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

/// An entry's place in the whole ranking, among so many.
#[derive(Clone, Copy)]
pub struct Standing {
    pub place: Place,
    pub entries: u32,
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

    /// By user id.
    async fn places(&self, slot: Slot) -> Result<Vec<Place>> {
        let mut keys = SortKeys::new(RankingId { slot, group: Group::Everyone }.layout(&self.board));
        let mut scan = PeriodScan::new(slot, false);
        while let Some(page) = scan.next(&self.snapshot.sql(), ROWS_AT_ONCE).await? {
            let ranked = page.iter().filter(|scanned| self.is_ranked(slot, &scanned.entry));
            ranked.for_each(|scanned| keys.push(&self.board, &scanned.entry));
        }
        self.meanwhile(tokio::task::spawn_blocking(|| keys.into_places())).await?.map_err(Error::internal)
    }

    /// Stores what `keep` makes of each entry of a period, and says how many hold a rank in its whole ranking.
    pub async fn copy(
        &self,
        period: Time,
        with_parts: bool,
        mut keep: impl FnMut(ScannedEntry, Option<Standing>, &mut Writes) -> bool,
    ) -> Result<u32> {
        let slot = Slot::new(self.board.incarnation(), self.window, period);
        let mut places = self.places(slot).await?.into_iter();
        let entries = places.len() as u32;

        let (pages, mut ready) = mpsc::channel(1);
        let reading = async move {
            let (mut scan, mut writes, mut rows) = (PeriodScan::new(slot, with_parts), Writes::default(), 0);
            while let Some(page) = scan.next(&self.snapshot.sql(), ROWS_AT_ONCE).await? {
                for scanned in page {
                    let is_ranked = self.is_ranked(Slot { part: scanned.part, ..slot }, &scanned.entry);
                    let place = is_ranked.then(|| places.next().expect("a snapshot reads the same twice"));
                    // A row for each of its segments may come with it.
                    let weight = 1 + scanned.entry.segments.len();
                    if keep(scanned, place.map(|place| Standing { place, entries }), &mut writes) {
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
        try_join(reading, storing).await.map(|_| entries)
    }
}
