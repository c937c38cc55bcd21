//! Compares the index with SQL, while writes go on.

use std::sync::Arc;

use super::Rankings;
use super::rankings::{Answers, Patience};
use super::view::View;
use crate::catalog::KnownBoard;
use crate::index::{Query, Slice};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::no_such_board;
use crate::model::error::Result;
use crate::model::limits::{LIST, check_id};
use crate::model::ranking::row::Row;
use crate::model::ranking::{Member, RankingId};

/// A row that differs only because it is being written won't stay the same through this many looks.
const LOOKS: usize = 3;
const MOST_FAULTS: usize = 100;

#[derive(Default)]
pub struct IndexCheck {
    pub rankings: usize,
    pub entries: usize,
    pub faults: Vec<String>,
    pub repaired: bool,
}

impl Rankings {
    pub async fn check_index(&self, caller: &Caller, board_id: &str, repair: bool) -> Result<IndexCheck> {
        caller.rights.check(Action::Administer)?;
        self.catalog.require_trusted().await?;
        check_id("The board id", board_id)?;
        let attempt = |known: Option<Arc<KnownBoard>>| async move {
            let known = known.ok_or_else(|| no_such_board(board_id))?;
            let mut check = IndexCheck::default();
            self.catch_up.run(&known.board, &known.versions).await?;
            for name in self.index.rankings(&known.board).await? {
                let Some(ranking) = RankingId::from_name(&known.board, &name) else { continue };
                let window = known.board.window_of(ranking.slot);
                if ranking.slot.period >= known.board.oldest_kept(window, self.clock.now()) {
                    self.check_ranking(
                        &View::new(known.clone(), ranking, None, self.clock.now()),
                        &mut check,
                    )
                    .await?;
                }
            }
            if repair && !check.faults.is_empty() {
                self.index.discard(&known.board, None).await?;
                self.catch_up.run(&known.board, &known.versions).await?;
                check.repaired = true;
            }
            check.faults.truncate(MOST_FAULTS);
            Ok(check)
        };
        self.catalog.with_board(board_id, attempt).await
    }

    /// Reads the ranking as it is stored, faded rows too.
    async fn read_stored(&self, view: &View, queries: Vec<Query>, with_details: bool) -> Result<Answers> {
        let mut read = view.read(queries, with_details);
        Arc::get_mut(&mut read).into_iter().for_each(|read| read.end.clear());
        self.read_index(view, &read, Patience::Full).await
    }

    async fn stored_rows(
        &self,
        view: &View,
        queries: Vec<Query>,
        with_details: bool,
    ) -> Result<Vec<bytes::Bytes>> {
        let Answers { found, .. } = self.read_stored(view, queries, with_details).await?;
        Ok(found.into_iter().map(|found| found.rows).collect())
    }

    async fn stamp_and_size(&self, view: &View) -> Result<(Seq, usize)> {
        let answers = self.read_stored(view, vec![Query::Slice(Box::default())], false).await?;
        Ok((answers.stamp, answers.found[0].size as usize))
    }

    /// The members whose rows in the index are not these, each with the row that it has there.
    async fn differing(&self, view: &View, expected: Vec<Member>) -> Result<Vec<(String, bytes::Bytes)>> {
        let queries =
            expected.iter().map(|(id, _)| Query::Around { member: id.clone(), radius: 0 }).collect();
        let pairs = expected.into_iter().zip(self.stored_rows(view, queries, true).await?);
        let differing =
            pairs.filter(|((_, expected), actual)| expected.as_deref().unwrap_or_default() != &actual[..]);
        Ok(differing.map(|((id, _), actual)| (id, actual)).collect())
    }

    async fn expected(&self, view: &View, ids: Vec<String>) -> Result<Vec<Member>> {
        self.store.reads().members_by_id(view.board(), &view.ranking, ids).await
    }

    async fn check_ranking(&self, view: &View, check: &mut IndexCheck) -> Result<()> {
        let (name, key_len) = (view.ranking.name(), view.layout.key_len());
        let mut suspects = Vec::new();
        let (before, counted_before) = (self.stamp_and_size(view).await?, check.entries);
        let mut after = String::new();
        while suspects.len() < LIST {
            let page = self.store.reads().members_after(view.board(), &view.ranking, &after, LIST).await?;
            let Some((last, _)) = page.last() else { break };
            after.clone_from(last);
            check.entries += page.iter().filter(|(_, row)| row.is_some()).count();
            suspects.extend(self.confirmed(view, self.differing(view, page).await?).await?);
        }

        // Now the other way, for rows that SQL does not have. An unchanged ranking of the right size has no room for any.
        let is_proven = suspects.is_empty()
            && before.1 == check.entries - counted_before
            && self.stamp_and_size(view).await? == before;
        let mut after = Vec::new();
        while suspects.len() < LIST && !is_proven {
            let slice = Slice { after, take: LIST as u32, ..Slice::default() };
            let page = self.stored_rows(view, vec![Query::Slice(Box::new(slice))], false).await?.remove(0);
            let rows: Vec<_> = Row::parse_all(&page, key_len, false).collect();
            let Some(last) = rows.last() else { break };
            after = view.layout.past(last.key.to_vec());
            let expected = self.expected(view, rows.iter().map(|row| row.id.to_owned()).collect()).await?;
            let stray = expected.into_iter().zip(&rows).filter(|((_, expected), row)| {
                !expected.as_ref().is_some_and(|expected| expected.starts_with(row.bytes))
            });
            suspects.extend(
                self.confirmed(view, self.differing(view, stray.map(|(member, _)| member).collect()).await?)
                    .await?,
            );
        }

        suspects.sort();
        suspects.dedup();
        check.rankings += 1;
        check.faults.extend(
            suspects
                .iter()
                .map(|id| format!("In the ranking {name}, the row of {id:?} differs from the database's.")),
        );
        Ok(())
    }

    /// Those that keep the same wrong row, however often the index is brought up to date.
    async fn confirmed(&self, view: &View, mut suspects: Vec<(String, bytes::Bytes)>) -> Result<Vec<String>> {
        for _ in 0..LOOKS {
            if suspects.is_empty() {
                break;
            }
            let expected = self.expected(view, suspects.iter().map(|(id, _)| id.clone()).collect()).await?;
            self.catch_up.run(&view.known.board, &view.known.versions).await?;
            let again = self.differing(view, expected).await?;
            suspects.retain(|suspect| again.contains(suspect));
        }
        Ok(suspects.into_iter().map(|(id, _)| id).collect())
    }
}
