//! Every kind of read, asked of both the server and the model.

use std::ops::Range;

use rand::RngExt;

use super::ranking::{NODE, Ranking, Scope};
use super::window::{Window, instant};
use super::{REGIONS, Run, USERS};
use crate::harness::*;

impl Run {
    pub async fn compare_some_reads(&mut self) {
        let board = self.pick_board();
        let window = self.pick(&self.boards[board].windows.clone());
        let periods = window.readable_periods(self.now);
        let period = (periods.end() - self.pick(&[0, 0, 0, 1, 2])).max(*periods.start());
        let region = self.one_in(3).then(|| self.pick(&REGIONS));
        let stage = self.pick_stage(board).filter(|_| self.one_in(3));
        let scope = Scope { board, window, period, region, stage };

        let cursors = self.compare_whole(scope).await;
        for _ in 0..2 {
            match self.random.random_range(0..7) {
                0 | 1 => self.compare_page(scope, &cursors).await,
                2 => self.compare_range(scope, &cursors).await,
                3 => self.compare_rank_and_neighbours(scope).await,
                4 => self.compare_friends(scope).await,
                5 => self.compare_rank_of_score(scope).await,
                _ => self.compare_totals(scope).await,
            }
        }
    }

    pub async fn compare_everything(&self) {
        for (board, model) in self.boards.iter().enumerate() {
            for &window in &model.windows {
                for period in window.readable_periods(self.now).rev().take(4) {
                    let scope = Scope { board, window, period, region: None, stage: None };
                    self.compare_totals(scope).await;
                    for region in REGIONS.map(Some).into_iter().chain([None]) {
                        self.compare_whole(Scope { region, ..scope }).await;
                    }
                }
            }
            self.compare_ledger(board).await;
        }
    }

    /// Gives the cursor of each position.
    async fn compare_whole(&self, scope: Scope) -> Vec<String> {
        let ranking = self.ranking(scope);
        let page = self.compare(&ranking, "top(", 0..ranking.rows.len(), "edges { cursor }").await;
        column(&page["edges"], "/cursor")
    }

    /// `field` is left open for the ranking's arguments. Gives the page, with `more` selected as well.
    async fn compare(
        &self,
        ranking: &Ranking<'_>,
        field: &str,
        positions: impl IntoIterator<Item = usize>,
        more: &str,
    ) -> Value {
        let read = format!("{field} {})", ranking.arguments());
        let page = self.app.query(&format!("{read} {{ nodes {{ {NODE} }} {more} }}")).await;
        assert_same(&page["nodes"], &ranking.nodes(positions), &read);
        page
    }

    /// `rows` of those that match, which are `all`.
    async fn compare_slice(&self, ranking: &Ranking<'_>, field: &str, rows: Range<usize>, all: Range<usize>) {
        let page = self
            .compare(ranking, field, rows.clone(), "totalCount pageInfo { hasPreviousPage hasNextPage }")
            .await;
        assert_eq!(page["totalCount"], all.len(), "{field}");
        if !rows.is_empty() {
            let more =
                json!({ "hasPreviousPage": rows.start > all.start, "hasNextPage": rows.end < all.end });
            assert_eq!(page["pageInfo"], more, "{field}");
        }
    }

    async fn compare_page(&mut self, scope: Scope, cursors: &[String]) {
        let (total, size) = (cursors.len(), self.random.random_range(1..4));
        let mark = self.random.random_range(0..=total);
        let (arguments, start, end) = match cursors.get(mark) {
            Some(cursor) if self.one_in(3) => {
                (format!(r#"first: {size}, after: "{cursor}""#), mark + 1, mark + 1 + size)
            }
            Some(cursor) if self.one_in(2) => {
                (format!(r#"last: {size}, before: "{cursor}""#), mark.saturating_sub(size), mark)
            }
            None if self.one_in(2) => (format!("last: {size}"), total.saturating_sub(size), total),
            _ => (format!("first: {size}, offset: {mark}"), mark, mark + size),
        };
        self.compare_slice(
            &self.ranking(scope),
            &format!("top({arguments}"),
            start..end.min(total),
            0..total,
        )
        .await;
    }

    /// A score on the board, or next to one.
    fn pick_score(&mut self, scope: Scope) -> f64 {
        let scores = self.ranking(scope).rows.into_iter().map(|(_, entry)| entry.score.round());
        self.pick(&scores.chain([0.0]).collect::<Vec<_>>()) + self.pick(&[-1.0, 0.0, 0.0, 1.0])
    }

    async fn compare_range(&mut self, scope: Scope, cursors: &[String]) {
        let (one, other) = (self.pick_score(scope), self.pick_score(scope));
        let [min, max] = [one.min(other), one.max(other)].map(|bound| (!self.one_in(4)).then_some(bound));
        let (size, mark) = (self.random.random_range(1..5), self.random.random_range(0..8));
        let ranking = self.ranking(scope);
        let within = |(_, entry): &(&str, super::board::Entry)| {
            (min.unwrap_or(f64::MIN)..=max.unwrap_or(f64::MAX)).contains(&entry.score.round())
        };
        let first = ranking.rows.iter().position(within).unwrap_or(0);
        let all = first..first + ranking.rows.iter().filter(|row| within(row)).count();
        let after = cursors.get(mark).filter(|_| all.contains(&mark));
        let start = if after.is_some() { mark + 1 } else { first };
        let [min, max] = [min, max].map(|bound| json!(bound.map(|units| ranking.board.number(units))));
        let field = format!("scoreRange(min: {min}, max: {max}, first: {size}, after: {}", json!(after));
        self.compare_slice(&ranking, &field, start..(start + size).min(all.end), all).await;
    }

    async fn compare_rank_and_neighbours(&mut self, scope: Scope) {
        let (user, radius) = (self.pick(&USERS), self.random.random_range(0..3));
        let ranking = self.ranking(scope);
        let position = ranking.position(user);
        let read = format!(r#"rank(userId: "{user}", {}) {{ {NODE} }}"#, ranking.arguments());
        assert_same(
            &self.app.query(&read).await,
            &json!(position.map(|position| ranking.node(position))),
            &read,
        );

        let mut nearest: Vec<_> = (0..ranking.rows.len()).filter(|_| position.is_some()).collect();
        nearest.sort_by_key(|&other| position.map(|position| position.abs_diff(other)));
        nearest.truncate(2 * radius + 1);
        nearest.sort_unstable();
        self.compare(&ranking, &format!(r#"around(userId: "{user}", radius: {radius}"#), nearest, "").await;
    }

    async fn compare_friends(&mut self, scope: Scope) {
        let friends = [(); 4].map(|()| self.pick(&USERS));
        let ranking = self.ranking(scope);
        let positions =
            (0..ranking.rows.len()).filter(|&position| friends.contains(&ranking.rows[position].0));
        self.compare(&ranking, &format!("among(userIds: {friends:?}"), positions, "").await;

        let mut by_user: Vec<_> = (0..ranking.rows.len()).collect();
        by_user.sort_by_key(|&position| ranking.rows[position].0);
        self.compare(&ranking, "entriesByUser(", by_user, "").await;
    }

    async fn compare_rank_of_score(&mut self, scope: Scope) {
        let score = self.pick_score(scope);
        let ranking = self.ranking(scope);
        let read = format!("rankOfScore(score: {}, {})", ranking.board.number(score), ranking.arguments());
        assert_eq!(self.app.query(&read).await, ranking.rank_of_score(score), "{read}");
    }

    async fn compare_totals(&self, scope: Scope) {
        if scope.window == Window::Trending {
            return;
        }
        for measure in ["SUM", "AVERAGE"] {
            let ranking = self.ranking(Scope { region: None, ..scope });
            let read = format!(r#"topSegments(attribute: "region", by: {measure}, {})"#, ranking.arguments());
            let totals =
                self.app.query(&format!("{read} {{ nodes {{ rank value score memberCount }} }}")).await;
            let listed = column(&totals["nodes"], "/value");
            assert_same(&totals["nodes"], &ranking.totals(measure == "AVERAGE", &listed), &read);
        }
    }

    /// Gives the id of each event.
    pub async fn compare_ledger(&self, board: usize) -> Vec<String> {
        let board = &self.boards[board];
        let selection = "nodes { kind user { id } recordedAt voided } edges { cursor }";
        let read = format!(r#"scoreEvents(first: 1000, board: "{}") {{ {selection} }}"#, board.id);
        let ledger = self.app.query(&read).await;
        let events = board.events.iter().map(|event| {
            let recorded_at = instant(event.recorded_at);
            json!({ "kind": event.kind, "user": { "id": event.user }, "recordedAt": recorded_at, "voided": event.voided })
        });
        assert_same(&ledger["nodes"], &events.collect(), &read);
        column(&ledger["edges"], "/cursor")
    }
}

#[track_caller]
pub fn assert_same(server: &Value, model: &Value, what: &str) {
    assert!(same_json(model, server), "{what}\nserver: {server}\n model: {model}");
}
