//! Random sequences of every operation, compared with a plain sorted list.
//!
//! `RANKWIRE_TEST_SEEDS=100..200` runs other seeds, or more of them. A failure prints its seed and steps.

mod board;
mod ranking;
mod reads;
mod stages;
mod steps;
mod window;

use std::collections::BTreeMap;
use std::ops::Range;

use board::{Board, Flavour};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use window::{Hour, instant};

use crate::harness::*;

const STEPS: usize = 90;
const USERS: [&str; 8] = ["a", "A", "a:b", "b", "c", "d", "é", "z"];
const REFS: [&str; 4] = ["r", "R", "r:1", "s"];
const REGIONS: [&str; 3] = ["east", "west", "north"];

#[derive(Clone)]
struct User {
    name: String,
    hidden: bool,
    region: Option<&'static str>,
    /// The latest time at which they are known to have been in it.
    stated_at: Option<Hour>,
    /// When they changed region, and from which.
    moves: Vec<(Hour, Option<&'static str>)>,
}

impl User {
    /// Their region just before the first hour that passes the test.
    fn region_before(&self, is_later: impl Fn(Hour) -> bool) -> Option<&'static str> {
        let first_later = self.moves.iter().filter(|(at, _)| is_later(*at)).min_by_key(|(at, _)| at);
        first_later.map_or(self.region, |(_, from)| *from)
    }
}

/// A region that a late write has named, when a later one was known already.
type Outdated = Option<Option<&'static str>>;

type Users = BTreeMap<&'static str, User>;

/// A server and its model, side by side.
struct Run {
    app: TestApp,
    random: StdRng,
    now: Hour,
    users: Users,
    boards: Vec<Board>,
    /// Counts writes, for the order of ties and for names and metadata that differ.
    sequence: u64,
}

impl Run {
    async fn start(flavour: Flavour, seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let now = 200;
        let app = Stores::new().await.at(&instant(now)).start().await;
        let boards = vec![
            Board::random("default", flavour, seed, &mut random),
            Board::random("other", Flavour::Calendar, seed + 1, &mut random),
        ];
        println!("seed {seed}\n{}\n{}", boards[0].settings(), boards[1].settings());
        app.configure(&boards[0].settings()).await;
        app.create_board("other", &boards[1].settings()).await;
        Self { app, random, now, users: Users::new(), boards, sequence: 0 }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.random.random_ratio(1, times)
    }

    /// `None` on a board without stages.
    fn pick_stage(&mut self, board: usize) -> Option<&'static str> {
        self.boards[board].stages.map(|_| self.pick(&stages::STAGES))
    }

    /// Mostly the board of the flavour under test.
    fn pick_board(&mut self) -> usize {
        self.pick(&[0, 0, 0, 1])
    }
}

async fn compare_with_the_model(flavour: Flavour, default_seeds: Range<u64>) {
    for seed in seeds(default_seeds) {
        let mut run = Run::start(flavour, seed).await;
        let mut live = run.app.watch("top").await;
        for _ in 0..STEPS {
            run.step().await;
            run.compare_some_reads().await;
        }
        run.compare_everything().await;
        live.until_rows(run.app.top().await).await;
    }
}

#[tokio::test]
async fn all_time_and_calendar_boards_match_a_sorted_list() {
    compare_with_the_model(Flavour::Calendar, 0..6).await;
}

#[tokio::test]
async fn boards_where_points_stay_match_a_sorted_list() {
    compare_with_the_model(Flavour::Staying, 12..15).await;
}

#[tokio::test]
async fn boards_with_stages_match_a_sorted_list() {
    compare_with_the_model(Flavour::Staged, 15..21).await;
}

#[tokio::test]
async fn rolling_boards_match_a_sorted_list() {
    compare_with_the_model(Flavour::Rolling, 6..9).await;
}

#[tokio::test]
async fn trending_boards_match_a_sorted_list() {
    compare_with_the_model(Flavour::Trending, 9..12).await;
}
