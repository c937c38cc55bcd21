//! The reads of a ranking, from their arguments to the index's queries.

use super::view::View;
use super::{Page, Paging, Rankings, ReadContext};
use crate::index::{Found, Query, Slice};
use crate::model::access::Action;
use crate::model::board::SortOrder;
use crate::model::error::{Result, require};
use crate::model::limits::{self, at_most, check_id};
use crate::model::ranking::Scope;
use crate::model::scoring::decimal::Decimal;

fn member(id: &str, radius: u32) -> Query {
    Query::Around { member: id.into(), radius }
}

impl Rankings {
    async fn read_ranking(
        &self,
        context: &ReadContext,
        board: &str,
        scope: &Scope,
        queries: impl Fn(&View) -> Result<Vec<Query>>,
    ) -> Result<(View, Vec<Found>)> {
        let attempt = |known| async {
            let view = self.view(&context.caller, board, known, scope).await?;
            let found = self.query(context, &view, queries(&view)?).await?;
            Ok((view, found))
        };
        self.catalog.with_board(board, attempt).await
    }

    /// Rows with `min <= score <= max`, best first.
    pub async fn range(
        &self,
        context: &ReadContext,
        board: &str,
        scope: &Scope,
        paging: &Paging,
        [min, max]: [Option<Decimal>; 2],
    ) -> Result<Page> {
        let queries = |view: &View| {
            if let (Some(min), Some(max), decimals) = (min, max, view.board().decimals) {
                require!(
                    min.to_units(decimals)? <= max.to_units(decimals)?,
                    BadUserInput,
                    "min, {min}, is above max, {max}."
                );
            }
            let (best, worst) =
                if view.board().order == SortOrder::HighestFirst { (max, min) } else { (min, max) };
            let low = best.map(|score| view.score_bounds(score)).transpose()?.unwrap_or_default().0;
            let high = worst.map(|score| view.score_bounds(score)).transpose()?.unwrap_or_default().1;
            Ok(vec![Query::Slice(Box::new(Slice { low, high, ..paging.slice(view)? }))])
        };
        let (view, found) = self.read_ranking(context, board, scope, queries).await?;
        self.with_previous_ranks(context, Page::of_run(view, context, found)).await
    }

    pub async fn around(
        &self,
        context: &ReadContext,
        board: &str,
        scope: &Scope,
        user_id: &str,
        radius: i32,
    ) -> Result<Page> {
        check_id("The user id", user_id)?;
        let radius = limits::count("radius", radius, limits::RADIUS)? as u32;
        let (view, found) =
            self.read_ranking(context, board, scope, |_| Ok(vec![member(user_id, radius)])).await?;
        if found[0].rows.is_empty() {
            return Ok(Page::of_members(view, context, found));
        }
        self.with_previous_ranks(context, Page::of_run(view, context, found)).await
    }

    pub async fn among(
        &self,
        context: &ReadContext,
        board: &str,
        scope: &Scope,
        user_ids: &[String],
    ) -> Result<Page> {
        at_most("The number of userIds", user_ids.len(), limits::LIST)?;
        user_ids.iter().try_for_each(|id| check_id("A user id", id))?;
        let queries = |_: &View| Ok(user_ids.iter().map(|id| member(id, 0)).collect());
        let (view, found) = self.read_ranking(context, board, scope, queries).await?;
        self.with_previous_ranks(context, Page::of_members(view, context, found).sorted()).await
    }

    pub async fn rank_of_score(
        &self,
        context: &ReadContext,
        board: &str,
        scope: &Scope,
        score: Decimal,
    ) -> Result<u32> {
        let queries = |view: &View| {
            let low = match view.half_life() {
                Some(_) => view.score_bounds(score)?.1,
                None => {
                    view.layout.newcomer(view.measure().of(score.to_units(view.board().decimals)?.into(), 1))
                }
            };
            Ok(vec![Query::Slice(Box::new(Slice { low, ..Slice::default() }))])
        };
        let (view, found) = self.read_ranking(context, board, scope, queries).await?;
        Ok(found[0].place.rank(view.layout.ties))
    }

    /// A token that is limited to segments sees only those, with their ranks among all.
    pub async fn top_segments(
        &self,
        context: &ReadContext,
        board: &str,
        scope: &Scope,
        paging: &Paging,
    ) -> Result<Page> {
        let granted = |view: &View| context.caller.rights.segments_on(view.board());
        let queries = |view: &View| {
            let Some(granted) = granted(view) else {
                return Ok(vec![Query::Slice(Box::new(paging.slice(view)?))]);
            };
            let of_attribute =
                granted.iter().filter(|segment| Some(&segment.attribute) == scope.totals.as_ref());
            Ok(of_attribute.map(|segment| member(&segment.value, 0)).collect())
        };
        let (view, found) = self.read_ranking(context, board, scope, queries).await?;
        if granted(&view).is_none() {
            return Ok(Page::of_run(view, context, found));
        }
        let Slice { after, take, .. } = paging.slice(&view)?;
        let mut page = Page::of_members(view, context, found).sorted();
        page.runs.retain(|run| run.rows[..] > after[..]);
        page.more = Some((page.runs.len() < page.total as usize, page.runs.len() > take as usize));
        page.runs.truncate(take as usize);
        Ok(page)
    }

    /// Entries in order of user id, which no write changes, so that paging meets each user once.
    pub async fn entries_by_user(
        &self,
        context: &ReadContext,
        board: &str,
        scope: &Scope,
        paging: &Paging,
    ) -> Result<Page> {
        context.caller.rights.check(Action::RunBoard(board))?;
        let size = paging.size()?;
        let attempt = |known| async move {
            let view = self.view(&context.caller, board, known, scope).await?;
            let after = paging
                .after
                .as_deref()
                .map(|cursor| view.user_cursors().decode_text(cursor))
                .transpose()?
                .unwrap_or_default();
            let mut ids = self.store.reads().member_ids_after(&view.ranking, &after, size + 1).await?;
            let more = Some((!after.is_empty(), ids.len() > size));
            ids.truncate(size);
            let count = Query::Slice(Box::default());
            let mut found = self
                .query(context, &view, ids.iter().map(|id| member(id, 0)).chain([count]).collect())
                .await?;
            let total = found.pop().map_or(0, |count| count.size);
            Ok(Page {
                total,
                more,
                last_user: ids.pop().or(Some(after)),
                ..Page::of_members(view, context, found)
            })
        };
        self.with_previous_ranks(context, self.catalog.with_board(board, attempt).await?).await
    }

    async fn with_previous_ranks(&self, context: &ReadContext, mut page: Page) -> Result<Page> {
        if context.wants.previous_ranks && page.view.is_whole() {
            page.previous_ranks = Box::pin(self.history.previous_ranks(&page)).await?;
        }
        Ok(page)
    }
}
