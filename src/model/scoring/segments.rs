//! Which segments a result counts in.
//!
//! Under MOVE, an entry counts whole in each of its [`Segments`]. Under STAY, a user has a further entry for
//! each segment that they have earned in: a [`Share`], filed under a [`Part`] of the slot.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::board::{Board, Transfers};
use crate::model::digest::digest;
use crate::model::ranking::Segment;
use crate::model::time::Time;
use crate::model::user::attributes::{Attributes, Move, Values, set_attribute};

/// Pairs of an attribute's number in `segmentBy` and a value, in order. Stored as each attribute's values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Values>", into = "Vec<Values>")]
pub struct Segments(Vec<(u8, String)>);

impl Segments {
    pub fn of(board: &Board, attributes: &Attributes) -> Self {
        let values = |name| attributes.get(name).into_iter().flat_map(|values| values.iter().cloned());
        let numbered = (0..).zip(&board.segment_by);
        numbered.flat_map(|(attribute, name)| values(name).map(move |value| (attribute, value))).collect()
    }

    pub fn values(&self, attribute: u8) -> Values {
        self.iter().filter(|(own, _)| *own == attribute).map(|(_, value)| value.clone()).collect()
    }

    /// By the attributes' names. It lists those without a value too.
    pub fn to_attributes(&self, board: &Board) -> Attributes {
        (0..).zip(&board.segment_by).map(|(attribute, name)| (name.clone(), self.values(attribute))).collect()
    }
}

impl FromIterator<(u8, String)> for Segments {
    fn from_iter<I: IntoIterator<Item = (u8, String)>>(segments: I) -> Self {
        let mut segments = Vec::from_iter(segments);
        segments.sort_unstable();
        segments.dedup();
        Self(segments)
    }
}

impl From<Vec<Values>> for Segments {
    fn from(stored: Vec<Values>) -> Self {
        let numbered = (0..).zip(&stored);
        numbered
            .flat_map(|(attribute, values)| values.iter().map(move |value| (attribute, value.clone())))
            .collect()
    }
}

impl From<Segments> for Vec<Values> {
    fn from(segments: Segments) -> Self {
        let attributes = segments.last().map_or(0, |(last, _)| last + 1);
        (0..attributes).map(|attribute| segments.values(attribute)).collect()
    }
}

impl std::ops::Deref for Segments {
    type Target = [(u8, String)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Tells a user's entries in one period apart: the whole from its shares or stages. As text, it is empty for the whole, and otherwise a digest in hex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Part([u8; 16]);

impl Part {
    pub const WHOLE: Self = Self([0; 16]);
    /// In a look-up, stands for all of them.
    pub const EVERY: Self = Self([0xFF; 16]);

    pub fn of_segment(attribute: &str, value: &str) -> Self {
        let digest = digest([attribute, "\0", value].concat());
        Self(std::array::from_fn(|at| digest[at]))
    }

    /// No attribute has an empty name.
    pub fn of_stage(id: &str) -> Self {
        Self::of_segment("", id)
    }

    pub fn is_whole(&self) -> bool {
        *self == Self::WHOLE
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_whole() { Ok(()) } else { out.write_str(&hex::encode(self.0)) }
    }
}

impl FromStr for Part {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.is_empty() { Ok(Self::WHOLE) } else { hex::FromHex::from_hex(text).map(Self) }
    }
}

impl From<Part> for String {
    fn from(part: Part) -> Self {
        part.to_string()
    }
}

impl TryFrom<String> for Part {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A segment that a write counts in, on a STAY board.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub part: Part,
    pub segment: (u8, String),
}

/// What a write says about where it counts, beyond what its user's moves tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribution {
    /// Those of `options.user` that came too late to be a move, or those of the write that it replaces.
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub attributes: Attributes,
    /// `options.segments`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub segments: Option<Vec<Segment>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    /// It has used one of `players.attempts`, which voiding it gives back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_attempt: bool,
}

impl Attribution {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// What decides a write's segments. It knows no move that was committed after it, so a replay finds the same.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub seq: Seq,
    pub at: Time,
    pub recorded_at: Time,
    pub attribution: &'a Attribution,
}

/// A user's attributes, now and in the past.
#[derive(Clone, Copy)]
pub struct Timeline<'a> {
    pub present: &'a Attributes,
    /// In order of commit. Those that a question can't depend on may be left out.
    pub moves: &'a [Move],
}

impl Timeline<'_> {
    fn before(self, is_later: impl Fn(&Move) -> bool) -> Attributes {
        let mut attributes = self.present.clone();
        for (name, values) in
            self.moves.iter().rev().filter(|each| is_later(each)).flat_map(|each| &each.from)
        {
            set_attribute(&mut attributes, name, values);
        }
        attributes
    }

    /// As a write knew them to be at some time.
    pub fn known_to(self, write: Origin, time: Time) -> Attributes {
        let mut attributes = self.before(|each| each.seq > write.seq || each.at > time);
        attributes.extend(write.attribution.attributes.clone());
        attributes
    }

    /// The attributes that a write knew otherwise than one of the same time would that is committed now.
    pub fn peculiar_to(self, write: Origin) -> Attributes {
        Move::changed(&self.known_to(write, write.at), &self.before(|each| each.at > write.at))
    }

    /// None under MOVE.
    pub fn shares(self, board: &Board, write: Origin) -> Vec<Share> {
        if board.transfers == Transfers::Move {
            return Vec::new();
        }
        let numbered =
            |named: &Segment| Some((board.attribute_number(&named.attribute)?, named.value.clone()));
        let segments = match &write.attribution.segments {
            Some(named) => named.iter().filter_map(numbered).collect(),
            None => Segments::of(board, &self.known_to(write, write.at)),
        };
        let share = |segment: (u8, String)| Share {
            part: Part::of_segment(&board.segment_by[usize::from(segment.0)], &segment.1),
            segment,
        };
        segments.0.into_iter().map(share).collect()
    }

    /// Under MOVE, for an entry whose period ended at `end`. `opener` is the write that began the entry.
    pub fn at_end(self, end: Time, opener: Option<Origin>) -> Attributes {
        match opener.filter(|opener| opener.recorded_at >= end) {
            Some(late) => self.known_to(late, end - 1),
            // The entry followed its user for as long as the period lasted.
            None => self.before(|each| each.recorded_at >= end),
        }
    }
}
