//! Text with holes that are filled anew for each request.

use std::collections::HashMap;
use std::io::Write;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::Context;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// A prime that is larger than any board.
const STRIDE: u64 = 2_654_435_761;

pub type Lists = HashMap<String, Vec<String>>;

/// `<1..9>` is a random number, `<each 9>` each number from 1 to 9 in a scattered order, `<n>` the socket's number,
/// and `<name>` a random item of that list.
pub struct Template(Vec<Part>);

enum Part {
    Text(String),
    Random(RangeInclusive<u64>),
    Each { of: u64, taken: AtomicU64 },
    SocketNumber,
    OneOf(Vec<String>),
}

impl Template {
    pub fn parse(mut text: &str, lists: &Lists) -> anyhow::Result<Self> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = text.split_once('<') {
            let (hole, after) = rest.split_once('>').context("a hole is not closed")?;
            parts.push(Part::Text(before.into()));
            parts.push(match hole.split_once("..") {
                Some((low, high)) => Part::Random(low.parse()?..=high.parse()?),
                None if let Some(of) = hole.strip_prefix("each ") => {
                    Part::Each { of: of.parse()?, taken: 0.into() }
                }
                None if hole == "n" => Part::SocketNumber,
                None => Part::OneOf(lists.get(hole).with_context(|| format!("no list {hole}"))?.clone()),
            });
            text = after;
        }
        parts.push(Part::Text(text.into()));
        Ok(Self(parts))
    }

    /// Replaces the contents of `out`.
    pub fn fill(&self, socket_number: usize, out: &mut Vec<u8>) {
        out.clear();
        for part in &self.0 {
            match part {
                Part::Text(text) => out.write_all(text.as_bytes()),
                Part::Random(range) => write!(out, "{}", rand::rng().random_range(range.clone())),
                Part::Each { of, taken } => write!(out, "{}", 1 + taken.fetch_add(1, Relaxed) * STRIDE % of),
                Part::SocketNumber => write!(out, "{socket_number}"),
                Part::OneOf(list) => {
                    out.write_all(list.choose(&mut rand::rng()).map_or(b"", |s| s.as_bytes()))
                }
            }
            .expect("a Vec takes every write");
        }
    }
}
