//! A board as its ledger: every entry is worked out again from all the events, whenever it is needed.

use std::cmp::Ordering;
use std::collections::HashMap;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::ranking::Scope;
use super::stages::{STAGES, StageRules};
use super::window::{HALF_LIFE_MINUTES, Hour, Window};
use super::{Outdated, Users};
use crate::harness::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Calendar,
    /// The same windows, with `transfers: STAY`.
    Staying,
    /// The same windows, with stages.
    Staged,
    Rolling,
    Trending,
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub kind: &'static str,
    pub user: &'static str,
    /// What was written, with the time and sequence number of the write.
    pub written: Entry,
    pub recorded_at: Hour,
    pub voided: bool,
    pub reference: Option<&'static str>,
    /// Where it was earned.
    pub region: Option<&'static str>,
    pub stage: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// In units of the board's last decimal place. A whole number, except in a trending window.
    pub score: f64,
    pub tiebreaks: Vec<i64>,
    pub sequence: u64,
    pub at: Hour,
    /// In an overall result, how many stages the user has.
    pub stages: Option<usize>,
}

impl Entry {
    pub fn plus(&self, other: &Self) -> Self {
        let tiebreaks =
            self.tiebreaks.iter().zip(&other.tiebreaks).map(|(ours, theirs)| ours + theirs).collect();
        Self { score: self.score + other.score, tiebreaks, ..*other }
    }

    pub fn is_zero(&self) -> bool {
        self.score == 0.0 && self.tiebreaks.iter().all(|&tiebreak| tiebreak == 0)
    }
}

#[derive(Clone)]
pub struct Board {
    pub id: &'static str,
    pub flavour: Flavour,
    pub ties: &'static str,
    pub windows: Vec<Window>,
    /// Whether the lowest leads: for the score, then for each tiebreaker.
    pub lowest_first: Vec<bool>,
    decimals: i32,
    pub stages: Option<StageRules>,
    pub events: Vec<Event>,
    /// The region that each entry counts in.
    regions: HashMap<(Window, i64, &'static str), Option<&'static str>>,
}

impl Board {
    /// Six seeds in a row give every tie rule in both orders.
    pub fn random(id: &'static str, flavour: Flavour, seed: u64, random: &mut StdRng) -> Self {
        let mut lowest_first = vec![seed % 2 == 1];
        lowest_first.extend((0..random.random_range(0..3)).map(|_| random.random_bool(0.5)));
        let mut windows = match flavour {
            Flavour::Calendar | Flavour::Staying | Flavour::Staged => {
                vec![Window::AllTime, Window::Daily, Window::TwiceDaily]
            }
            Flavour::Rolling => vec![Window::Rolling, Window::Daily],
            Flavour::Trending => {
                lowest_first = vec![false];
                vec![Window::Trending, Window::AllTime]
            }
        };
        windows.shuffle(random);
        let ties = ["EARLIEST", "SHARED", "DENSE"][seed as usize % 3];
        let decimals = random.random_range(0..3);
        Self {
            stages: (flavour == Flavour::Staged).then(|| StageRules::random(lowest_first[0], random)),
            id,
            flavour,
            ties,
            windows,
            lowest_first,
            decimals,
            events: Vec::new(),
            regions: HashMap::new(),
        }
    }

    pub fn settings(&self) -> String {
        let order = |column: usize| if self.lowest_first[column] { "LOWEST_FIRST" } else { "HIGHEST_FIRST" };
        let tiebreakers: String = (1..self.lowest_first.len())
            .map(|n| format!(r#"{{name: "t{n}", order: {}}}"#, order(n)))
            .collect();
        let windows: String = self.windows.iter().map(|window| window.input()).collect();
        format!(
            r#"order: {}, ties: {}, decimals: {}, tiebreakers: [{tiebreakers}], windows: [{windows}], segmentBy: ["region"], transfers: {}, stages: {}"#,
            order(0),
            self.ties,
            self.decimals,
            if self.flavour == Flavour::Staying { "STAY" } else { "MOVE" },
            self.stages.map_or("null".into(), StageRules::input),
        )
    }

    /// A score as the API shows it.
    pub fn number(&self, units: f64) -> Value {
        let value = units.round() / 10f64.powi(self.decimals);
        if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
    }

    pub fn numbers(&self, units: &[i64]) -> Value {
        units.iter().map(|&units| self.number(units as f64)).collect()
    }

    /// `Less` means better.
    pub fn compare(&self, left: &Entry, right: &Entry) -> Ordering {
        let tiebreaks = left.tiebreaks.iter().zip(&right.tiebreaks).map(|(left, right)| left.cmp(right));
        let columns = [left.score.partial_cmp(&right.score).unwrap()].into_iter().chain(tiebreaks);
        let directed = columns
            .zip(&self.lowest_first)
            .map(|(order, &lowest)| if lowest { order } else { order.reverse() });
        directed.fold(Ordering::Equal, Ordering::then)
    }

    /// Whether or not it has enough stages for a rank.
    pub fn entry(&self, window: Window, period: i64, user: &str, now: Hour) -> Option<Entry> {
        let in_stage = |stage| self.stage_entry(stage, window, period, user, now);
        match self.stages {
            Some(rules) => rules.overall(self, STAGES.map(Some).into_iter().filter_map(in_stage).collect()),
            None => in_stage(None),
        }
    }

    fn stage_entry(
        &self,
        stage: Option<&str>,
        window: Window,
        period: i64,
        user: &str,
        now: Hour,
    ) -> Option<Entry> {
        self.sum_up(window, period, now, |event| {
            event.user == user && (event.kind == "REMOVE" || event.stage == stage)
        })
    }

    /// What a user has in a ranking.
    pub fn ranked(
        &self,
        Scope { window, period, region, stage, .. }: Scope,
        user: &'static str,
        now: Hour,
    ) -> Option<Entry> {
        if self.flavour == Flavour::Staying && region.is_some() {
            let is_earned_there = |event: &Event| event.kind == "REMOVE" || event.region == region;
            return self.sum_up(window, period, now, |event| event.user == user && is_earned_there(event));
        }
        let entry = match stage {
            Some(_) => self.stage_entry(stage, window, period, user, now)?,
            None => self
                .entry(window, period, user, now)
                .filter(|entry| entry.stages >= self.stages.map(|rules| rules.at_least))?,
        };
        (region.is_none() || self.regions[&(window, period, user)] == region).then_some(entry)
    }

    fn sum_up(
        &self,
        window: Window,
        period: i64,
        now: Hour,
        is_own: impl Fn(&Event) -> bool,
    ) -> Option<Entry> {
        let own: Vec<_> = self.events.iter().filter(|event| is_own(event) && !event.voided).collect();
        let since_removal = own.rsplit(|event| event.kind == "REMOVE").next().unwrap();
        let counted = since_removal.iter().copied().filter(|event| {
            let at = event.written.at;
            event.kind != "VOID" && window.period(at) == period && window.counts(at, event.recorded_at)
        });
        let mut counted: Vec<_> = counted.collect();
        match window {
            Window::Rolling => {
                // A void works the entry out again from the increments that still counted then.
                if let Some(void) = own.iter().rfind(|event| event.kind == "VOID") {
                    counted.retain(|event| window.counts(event.written.at, void.recorded_at));
                    let recounted =
                        counted.partition_point(|event| event.written.sequence <= void.written.sequence);
                    counted[..recounted].sort_by_key(|event| event.written.at);
                    return rolling_entry(&counted, recounted, now);
                }
                rolling_entry(&counted, 0, now)
            }
            Window::Trending => {
                counted.sort_by_key(|event| event.written.at);
                trending_entry(counted.into_iter(), now)
            }
            _ => {
                counted.sort_by_key(|event| event.written.at);
                counted.into_iter().fold(None, |entry, event| Some(self.after(entry, event)))
            }
        }
    }

    fn after(&self, entry: Option<Entry>, event: &Event) -> Entry {
        let Some(entry) = entry else { return event.written.clone() };
        let candidate =
            if event.kind == "INCREMENT" { entry.plus(&event.written) } else { event.written.clone() };
        match self.compare(&candidate, &entry) {
            Ordering::Less => candidate,
            Ordering::Greater if event.kind != "BEST" => candidate,
            _ => entry,
        }
    }

    /// Entries of open periods take their user's region, and the others keep theirs. A new one in an ended period
    /// takes the region that its write has named, or else the one that its user had then.
    pub fn settle_regions(&mut self, users: &Users, now: Hour, outdated: Outdated) {
        let mut regions = HashMap::new();
        for event in &self.events {
            for &window in &self.windows {
                let (period, user) = (window.period(event.written.at), event.user);
                let place = (window, period, user);
                if !regions.contains_key(&place) && self.entry(window, period, user, now).is_some() {
                    let kept = self.regions.get(&place).filter(|_| period < window.period(now));
                    let then = users[user].region_before(|at| window.period(at) > period);
                    let then = outdated.filter(|_| period < window.period(now)).unwrap_or(then);
                    regions.insert(place, kept.copied().unwrap_or(then));
                }
            }
        }
        self.regions = regions;
    }
}

/// The first `recounted` events were put in order of time by a void. The others are in order of commit.
fn rolling_entry(events: &[&Event], recounted: usize, now: Hour) -> Option<Entry> {
    let alive = |event: &Event, at| Window::Rolling.counts(event.written.at, at);
    let sum = events.iter().filter(|event| alive(event, now)).map(|event| event.written.clone());
    let sum = sum.reduce(|sum, written| sum.plus(&written))?;
    let mut place = &events[0].written;
    for (n, Event { written, recorded_at, .. }) in events.iter().enumerate() {
        let begins_entry = n >= recounted && !events[..n].iter().any(|earlier| alive(earlier, *recorded_at));
        if begins_entry || (!written.is_zero() && written.at >= place.at) {
            place = written;
        }
    }
    Some(Entry { sequence: place.sequence, at: place.at, ..sum })
}

fn trending_entry<'a>(events: impl Iterator<Item = &'a Event>, now: Hour) -> Option<Entry> {
    let decayed = events.filter(|event| !event.written.is_zero()).map(|Event { written, .. }| {
        let half_lives = (now - written.at) as f64 * 60.0 / HALF_LIFE_MINUTES as f64;
        Entry { score: written.score * 0.5f64.powf(half_lives), ..written.clone() }
    });
    decayed.reduce(|sum, entry| sum.plus(&entry)).filter(|entry| entry.score >= 0.5)
}
