//! The reads of a ranking: from arguments to index queries, and from rows to ranks.

use std::sync::Arc;

use super::reads::View;
use super::{Engine, Visit};
use crate::index::{Bound, Found, Query, Slice};
use crate::model::access::Action;
use crate::model::board::{SortOrder, Visibility};
use crate::model::cursor::{Cursors, broken_cursor};
use crate::model::decay;
use crate::model::error::{Result, require};
use crate::model::limits::{self, at_most, check_id};
use crate::model::ranking::{Place, Scope};
use crate::model::row::Row;
use crate::model::score::Decimal;

/// The arguments of a connection.
#[derive(Default)]
pub struct Paging {
    pub first: Option<i32>,
    pub after: Option<String>,
    pub last: Option<i32>,
    pub before: Option<String>,
    pub offset: Option<i32>,
}

impl Paging {
    pub fn forward(first: Option<i32>, after: Option<String>) -> Self {
        Self { first, after, ..Self::default() }
    }

    pub fn is_backward(&self) -> bool {
        self.last.is_some() || (self.first.is_none() && self.before.is_some() && self.after.is_none())
    }

    pub fn size(&self) -> Result<usize> {
        require!(
            self.first.is_none() || self.last.is_none(),
            BadUserInput,
            "Give `first` or `last`, not both."
        );
        let name = if self.last.is_some() { "last" } else { "first" };
        self.first
            .or(self.last)
            .map_or(Ok(limits::DEFAULT_PAGE), |size| limits::count(name, size, limits::LIST))
    }

    fn slice(&self, view: &View) -> Result<Slice> {
        let skip = limits::count("offset", self.offset.unwrap_or(0), usize::MAX)? as u32;
        require!(
            skip == 0 || !self.is_backward(),
            BadUserInput,
            "`offset` counts from the start: use it with `first`."
        );
        let key = |cursor: &String| {
            let key = by_rank(view).decode(cursor)?;
            if key.len() == view.layout.key_len() { Ok(key) } else { Err(broken_cursor()) }
        };
        Ok(Slice {
            after: self
                .after
                .as_ref()
                .map(key)
                .transpose()?
                .map(|key| view.layout.past(key))
                .unwrap_or_default(),
            before: self.before.as_ref().map(key).transpose()?.unwrap_or_default(),
            skip,
            take: self.size()? as u32,
            from_end: self.is_backward(),
            ..Slice::default()
        })
    }
}

fn by_rank(view: &View) -> Cursors {
    Cursors::of_ranking("rank", view.board(), &view.ranking)
}

fn by_user(view: &View) -> Cursors {
    Cursors::of_ranking("user", view.board(), &view.ranking)
}

/// Rows of one ranking, from one version.
pub struct Page {
    pub view: View,
    pub total: u32,
    with_details: bool,
    /// Each is a run of neighbours.
    runs: Vec<Found>,
    /// Whether there is more before and after, when the rows are not one run.
    more: Option<(bool, bool)>,
    /// Set in a listing by user id: the last user looked at.
    last_user: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    pub view: &'a View,
    pub row: Row<'a>,
    place: Place,
    size: u32,
}

impl Ranked<'_> {
    pub fn rank(&self) -> u32 {
        self.place.rank(self.view.layout.ties)
    }

    pub fn top_percent(&self) -> f64 {
        self.place.top_percent(self.view.layout.ties, self.size)
    }

    pub fn score(&self) -> Decimal {
        let (view, score) = (self.view, self.view.layout.score(self.row.key));
        view.board()
            .decimal(view.half_life().map_or(score, |half_life| decay::shown(score, view.now, half_life)))
    }

    pub fn tiebreaks(&self) -> Vec<Decimal> {
        self.view.layout.tiebreaks(self.row.key).map(|units| self.view.board().decimal(units)).collect()
    }
}

impl Page {
    fn of_run(view: View, visit: &Visit, runs: Vec<Found>) -> Self {
        let total = runs.first().map_or(0, |run| run.matching.len() as u32);
        Self { view, total, with_details: visit.with_details, runs, more: None, last_user: None }
    }

    /// Of single rows, each looked up by id.
    fn of_members(view: View, visit: &Visit, mut runs: Vec<Found>) -> Self {
        runs.retain(|run| !run.rows.is_empty());
        Self { total: runs.len() as u32, more: Some((false, false)), ..Self::of_run(view, visit, runs) }
    }

    fn sorted(mut self) -> Self {
        self.runs.sort_by_key(|run| run.place.position);
        self.runs.dedup_by_key(|run| run.place.position);
        Self { total: self.runs.len() as u32, ..self }
    }

    pub fn rows(&self) -> impl Iterator<Item = Ranked<'_>> {
        let (view, layout) = (&self.view, self.view.layout);
        let (key_len, result_len) = (layout.key_len(), layout.result_len());
        self.runs.iter().flat_map(move |run| {
            Row::parse_all(&run.rows, key_len, self.with_details).scan(
                None,
                move |last: &mut Option<Ranked>, row| {
                    let place = last.map_or(run.place, |last| {
                        last.place.next(last.row.key[..result_len] == row.key[..result_len])
                    });
                    Some(*last.insert(Ranked { view, row, place, size: run.size }))
                },
            )
        })
    }

    /// Whether matching rows lie before the page, and after it.
    pub fn has_more(&self) -> (bool, bool) {
        self.more.unwrap_or_else(|| {
            let Found { matching, place, .. } = &self.runs[0];
            (place.position > matching.start, place.position + (self.rows().count() as u32) < matching.end)
        })
    }

    pub fn cursor_maker(&self) -> impl Fn(&Ranked) -> String {
        let listing = self.last_user.is_some();
        let cursors = if listing { by_user(&self.view) } else { by_rank(&self.view) };
        move |ranked| cursors.encode(if listing { ranked.row.id.as_bytes() } else { ranked.row.key })
    }

    pub fn end_cursor(&self) -> Option<String> {
        match &self.last_user {
            Some(id) => Some(by_user(&self.view).encode(id.as_bytes())),
            None => self.rows().last().as_ref().map(self.cursor_maker()),
        }
    }
}

fn member(id: &str, radius: u32) -> Query {
    Query::Around { member: id.into(), radius }
}

impl View {
    /// Where the rows that show this score begin and end.
    fn score_bounds(&self, score: Decimal) -> Result<(Bound, Bound)> {
        let units = i128::from(score.to_units(self.board().decimals)?);
        Ok(match self.half_life() {
            Some(half_life) => (self.past_showing(units + 1, half_life), self.past_showing(units, half_life)),
            None => (self.layout.before_score(units), self.layout.past(self.layout.before_score(units))),
        })
    }
}

impl Engine {
    async fn read_ranking(
        self: &Arc<Self>,
        visit: &Visit,
        board: &str,
        scope: &Scope,
        queries: impl Fn(&View) -> Result<Vec<Query>>,
    ) -> Result<(View, Vec<Found>)> {
        let attempt = |tracked| async {
            let view = self.view(&visit.caller, board, tracked, scope)?;
            let found = self.answer(visit, &view, queries(&view)?).await?;
            Ok((view, found))
        };
        self.with_board(board, attempt).await
    }

    /// Rows with `min <= score <= max`, best first.
    pub async fn range(
        self: &Arc<Self>,
        visit: &Visit,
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
        let (view, found) = self.read_ranking(visit, board, scope, queries).await?;
        Ok(Page::of_run(view, visit, found))
    }

    pub async fn around(
        self: &Arc<Self>,
        visit: &Visit,
        board: &str,
        scope: &Scope,
        user_id: &str,
        radius: i32,
    ) -> Result<Page> {
        check_id("The user id", user_id)?;
        let radius = limits::count("radius", radius, limits::RADIUS)? as u32;
        let (view, found) =
            self.read_ranking(visit, board, scope, |_| Ok(vec![member(user_id, radius)])).await?;
        Ok(if found[0].rows.is_empty() {
            Page::of_members(view, visit, found)
        } else {
            Page::of_run(view, visit, found)
        })
    }

    pub async fn among(
        self: &Arc<Self>,
        visit: &Visit,
        board: &str,
        scope: &Scope,
        user_ids: &[String],
    ) -> Result<Page> {
        at_most("The number of userIds", user_ids.len(), limits::LIST)?;
        user_ids.iter().try_for_each(|id| check_id("A user id", id))?;
        let queries = |_: &View| Ok(user_ids.iter().map(|id| member(id, 0)).collect());
        let (view, found) = self.read_ranking(visit, board, scope, queries).await?;
        Ok(Page::of_members(view, visit, found).sorted())
    }

    pub async fn rank_of_score(
        self: &Arc<Self>,
        visit: &Visit,
        board: &str,
        scope: &Scope,
        score: Decimal,
    ) -> Result<u32> {
        let queries = |view: &View| {
            let low = match view.half_life() {
                Some(_) => view.score_bounds(score)?.1,
                None => view.layout.newcomer(score.to_units(view.board().decimals)?.into()),
            };
            Ok(vec![Query::Slice(Box::new(Slice { low, ..Slice::default() }))])
        };
        let (view, found) = self.read_ranking(visit, board, scope, queries).await?;
        Ok(found[0].place.rank(view.layout.ties))
    }

    /// A token that is limited to segments sees only those, with their ranks among all.
    pub async fn top_segments(
        self: &Arc<Self>,
        visit: &Visit,
        board: &str,
        scope: &Scope,
        paging: &Paging,
    ) -> Result<Page> {
        let granted = |view: &View| {
            let private = view.board().settings.visibility != Visibility::Public;
            visit.caller.rights.segments.as_ref().filter(|_| private)
        };
        let queries = |view: &View| {
            let Some(granted) = granted(view) else {
                return Ok(vec![Query::Slice(Box::new(paging.slice(view)?))]);
            };
            let of_attribute =
                granted.iter().filter(|segment| Some(&segment.attribute) == scope.totals.as_ref());
            Ok(of_attribute.map(|segment| member(&segment.value, 0)).collect())
        };
        let (view, found) = self.read_ranking(visit, board, scope, queries).await?;
        if granted(&view).is_none() {
            return Ok(Page::of_run(view, visit, found));
        }
        let Slice { after, take, .. } = paging.slice(&view)?;
        let mut page = Page::of_members(view, visit, found).sorted();
        page.runs.retain(|run| run.rows[..] > after[..]);
        page.more = Some((page.runs.len() < page.total as usize, page.runs.len() > take as usize));
        page.runs.truncate(take as usize);
        Ok(page)
    }

    /// Entries in order of user id, which no write changes, so that paging meets each user once.
    pub async fn entries_by_user(
        self: &Arc<Self>,
        visit: &Visit,
        board: &str,
        scope: &Scope,
        paging: &Paging,
    ) -> Result<Page> {
        visit.caller.rights.check(Action::RunBoard(board))?;
        let size = paging.size()?;
        let attempt = |tracked| async move {
            let view = self.view(&visit.caller, board, tracked, scope)?;
            let after = paging
                .after
                .as_deref()
                .map(|cursor| by_user(&view).decode_text(cursor))
                .transpose()?
                .unwrap_or_default();
            let mut ids = self.store.reads().user_ids_after(&view.ranking, &after, size + 1).await?;
            let more = Some((!after.is_empty(), ids.len() > size));
            ids.truncate(size);
            let count = Query::Slice(Box::default());
            let mut found = self
                .answer(visit, &view, ids.iter().map(|id| member(id, 0)).chain([count]).collect())
                .await?;
            let total = found.pop().map_or(0, |count| count.size);
            Ok(Page {
                total,
                more,
                last_user: ids.pop().or(Some(after)),
                ..Page::of_members(view, visit, found)
            })
        };
        self.with_board(board, attempt).await
    }
}
