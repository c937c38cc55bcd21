//! The plain sorted list.

use std::collections::BTreeMap;

use super::board::{Board, Entry};
use super::window::{Window, instant};
use super::{REGIONS, Run};
use crate::harness::{Value, json};

/// What `Ranking::node` gives.
pub const NODE: &str = "rank score tiebreaks topPercent metadata stageCount achievedAt user { id name }";

#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub board: usize,
    pub window: Window,
    pub period: i64,
    pub region: Option<&'static str>,
    pub stage: Option<&'static str>,
}

pub struct Ranking<'a> {
    run: &'a Run,
    pub board: &'a Board,
    scope: Scope,
    pub rows: Vec<(&'static str, Entry)>,
}

impl Run {
    pub fn ranking(&self, scope: Scope) -> Ranking<'_> {
        let board = &self.boards[scope.board];
        let visible = self.users.iter().filter(|(_, user)| !user.hidden);
        let mut rows: Vec<_> =
            visible.filter_map(|(&id, _)| Some((id, board.ranked(scope, id, self.now)?))).collect();
        rows.sort_by(|(_, left), (_, right)| {
            board.compare(left, right).then((left.at, left.sequence).cmp(&(right.at, right.sequence)))
        });
        Ranking { run: self, board, scope, rows }
    }
}

impl Ranking<'_> {
    /// The arguments that name this ranking.
    pub fn arguments(&self) -> String {
        let Scope { window, period, region, .. } = self.scope;
        let ago = window.period(self.run.now) - period;
        let ago = if ago > 0 { format!("periodsAgo: {ago}") } else { String::new() };
        let segment = region.map(|value| format!(r#"segment: {{attribute: "region", value: "{value}"}}"#));
        let segment = segment.unwrap_or_default();
        format!(
            r#"board: "{}", scope: {{window: "{window:?}" {ago} {segment} stage: {}}}"#,
            self.board.id,
            json!(self.scope.stage)
        )
    }

    pub fn position(&self, user: &str) -> Option<usize> {
        self.rows.iter().position(|(id, _)| *id == user)
    }

    /// The entries that are ranked better than the one at this position.
    fn better(&self, position: usize) -> Vec<&Entry> {
        let beats = |other: &&Entry| {
            self.board.ties == "EARLIEST" || self.board.compare(other, &self.rows[position].1).is_lt()
        };
        self.rows[..position].iter().map(|(_, entry)| entry).filter(beats).collect()
    }

    pub fn rank(&self, position: usize) -> usize {
        let mut better = self.better(position);
        if self.board.ties == "DENSE" {
            better.dedup_by(|left, right| self.board.compare(left, right).is_eq());
        }
        better.len() + 1
    }

    pub fn rank_of_score(mut self, score: f64) -> usize {
        let worst =
            self.board.lowest_first[1..].iter().map(|&lowest| if lowest { i64::MAX } else { i64::MIN });
        // A trending entry that shows the same score counts as ahead.
        let score = if self.scope.window == Window::Trending { score - 0.5 } else { score };
        let newcomer = Entry { score, tiebreaks: worst.collect(), ..Entry::default() };
        let position = self.rows.partition_point(|(_, entry)| self.board.compare(entry, &newcomer).is_le());
        self.rows.insert(position, ("newcomer", newcomer));
        self.rank(position)
    }

    /// The rank that a user would have with another entry.
    pub fn rank_with(mut self, user: &'static str, entry: Entry) -> usize {
        self.rows.retain(|(id, _)| *id != user);
        let is_ahead = |other: &Entry| {
            self.board
                .compare(other, &entry)
                .then((other.at, other.sequence).cmp(&(entry.at, entry.sequence)))
                .is_lt()
        };
        let position = self.rows.partition_point(|(_, other)| is_ahead(other));
        self.rows.insert(position, (user, entry));
        self.rank(position)
    }

    pub fn node(&self, position: usize) -> Value {
        let (id, entry) = &self.rows[position];
        json!({
            "rank": self.rank(position),
            "score": self.board.number(entry.score),
            "tiebreaks": self.board.numbers(&entry.tiebreaks),
            "topPercent": 100.0 * (self.better(position).len() + 1) as f64 / self.rows.len() as f64,
            "metadata": entry.stages.is_none().then_some(entry.sequence),
            "stageCount": entry.stages,
            "achievedAt": instant(entry.at),
            "user": { "id": id, "name": self.run.users[id].name },
        })
    }

    pub fn nodes(&self, positions: impl IntoIterator<Item = usize>) -> Value {
        positions.into_iter().map(|position| self.node(position)).collect()
    }

    /// The regions' totals. The model does not know which of two equal totals came first, so it takes
    /// that from the order in which the server listed them.
    pub fn totals(self, is_average: bool, listed: &[String]) -> Value {
        let mut members = BTreeMap::<_, Vec<f64>>::new();
        for region in REGIONS {
            for (_, entry) in self.run.ranking(Scope { region: Some(region), ..self.scope }).rows {
                members.entry(region).or_default().push(entry.score.round());
            }
        }
        let total = |scores: &[f64]| {
            let divisor = if is_average { scores.len() } else { 1 };
            Entry { score: scores.iter().sum::<f64>() / divisor as f64, ..Entry::default() }
        };
        let mut rows: Vec<_> = members.iter().map(|(&region, scores)| (region, total(scores))).collect();
        rows.sort_by_key(|(region, _)| listed.iter().position(|value| value == region));
        rows.sort_by(|(_, left), (_, right)| self.board.compare(left, right));
        let totals = Self { rows, ..self };
        let node = |(position, (region, total)): (usize, &(&str, Entry))| {
            let score = totals.board.number(total.score);
            json!({ "rank": totals.rank(position), "value": region, "score": score, "memberCount": members[region].len() })
        };
        totals.rows.iter().enumerate().map(node).collect()
    }
}
