//! A write to a score: as it was asked for, as the board takes it, and what came of it.

use serde::{Deserialize, Serialize, Serializer};

use crate::model::board::stages::Stage;
use crate::model::board::{Board, Transfers};
use crate::model::error::{Result, error, require};
use crate::model::limits::{self, at_most, check_id, check_metadata};
use crate::model::ranking::Segment;
use crate::model::scoring::decimal::Decimal;
use crate::model::scoring::segments::{Part, Share};
use crate::model::time::{MINUTE, Time, timestamp};
use crate::model::user::UserPatch;
use crate::model::{Metadata, Seq};

/// How a value is applied to a score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    /// Adds it.
    #[default]
    Increment,
    /// Replaces the score.
    Set,
    /// Keeps the better of the two.
    Best,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub board: String,
    pub user_id: String,
    pub operator: Operator,
    pub value: Decimal,
    pub user: Option<UserPatch>,
    pub tiebreaks: Option<Vec<Decimal>>,
    pub metadata: Option<Metadata>,
    pub at: Option<Time>,
    /// The API's `ref`. Without these three, a change has the digest that stored idempotency keys know it by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub segments: Option<Vec<Segment>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
}

/// A change in the board's units, with its place in the order of all writes.
#[derive(Clone, Debug)]
pub struct Write {
    pub seq: Seq,
    pub operator: Operator,
    pub value: i64,
    pub tiebreaks: Vec<i64>,
    pub metadata: Option<Metadata>,
    pub at: Time,
    pub shares: Vec<Share>,
    pub stage: Option<Stage>,
}

pub fn with_sorted_keys(json: &str) -> String {
    let Ok(mut value) = serde_json::from_str::<serde_json::Value>(json) else { return json.to_owned() };
    value.sort_all_objects();
    value.to_string()
}

impl Write {
    pub fn is_zero(&self) -> bool {
        self.value == 0 && self.tiebreaks.iter().all(|tiebreak| *tiebreak == 0)
    }

    /// The entry that it is applied to in each window: its stage's, or else the whole.
    pub fn part(&self) -> Part {
        self.stage.as_ref().map_or(Part::WHOLE, |stage| stage.part)
    }

    /// That, and its shares.
    pub fn parts(&self) -> impl Iterator<Item = Part> + Clone {
        std::iter::once(self.part()).chain(self.shares.iter().map(|share| share.part))
    }
}

impl Change {
    /// The checks that need no board.
    pub fn check(&self) -> Result<()> {
        check_id("The board id", &self.board)?;
        check_id("The user id", &self.user_id)?;
        self.reference.iter().try_for_each(|name| check_id("The ref", name))?;
        check_metadata(self.metadata.as_ref())?;
        at_most("The number of segments", self.segments.as_ref().map_or(0, Vec::len), limits::SEGMENTS)?;
        self.segments.iter().flatten().try_for_each(Segment::check)?;
        self.user.as_ref().map_or(Ok(()), UserPatch::check)
    }

    /// With keys and attributes in order, since a client may build its retry from an unordered map.
    pub fn in_one_spelling(&self) -> Self {
        let mut change = self.clone();
        change.user.iter_mut().for_each(|user| user.attributes.sort_unstable());
        change.segments.iter_mut().for_each(|segments| segments.sort_unstable());
        let users = change.user.iter_mut().flat_map(|user| user.metadata.iter_mut().flatten());
        for text in change.metadata.iter_mut().chain(users) {
            *text = with_sorted_keys(text);
        }
        change
    }

    fn check_segments(&self, board: &Board) -> Result<()> {
        let Some(segments) = &self.segments else { return Ok(()) };
        require!(
            board.transfers == Transfers::Stay,
            BadUserInput,
            "options.segments needs a board with transfers: STAY. On {:?}, a score goes where its user goes.",
            board.id
        );
        segments.iter().try_for_each(|segment| segment.attribute_on(board).map(drop))
    }

    /// Its shares are left for the caller, who knows the user.
    pub fn to_write(&self, board: &Board, seq: Seq, now: Time) -> Result<Write> {
        let id = &board.id;
        let value = self.value.to_units(board.decimals)?;
        let increment = self.operator == Operator::Increment;
        if let Some(objection) = board.objection(self.operator, value) {
            let way_out = if increment { " Void the event instead." } else { "" };
            return Err(error!(BadUserInput, "The board {id:?} {objection}.{way_out}"));
        }
        self.check_segments(board)?;
        let stage = self.stage.as_deref().map(|stage| board.stage("options.stage", stage)).transpose()?;
        require!(
            stage.is_some() || board.stages.is_none(),
            BadUserInput,
            "The board {id:?} has stages, so a write needs options.stage."
        );
        let columns = board.tiebreakers.len();
        let tiebreaks = match self.tiebreaks.as_deref().unwrap_or_default() {
            [] if increment => vec![0; columns],
            given => {
                let count = given.len();
                require!(
                    count == columns,
                    BadUserInput,
                    "The board {id:?} has {columns} tiebreakers, and options.tiebreaks has {count} values."
                );
                given.iter().map(|value| value.to_units(board.decimals)).collect::<Result<_>>()?
            }
        };
        let at = self.at.unwrap_or(now);
        require!(
            at <= now + MINUTE,
            BadUserInput,
            "options.at is in the future: the server's time is {}.",
            timestamp(now)
        );
        Ok(Write {
            seq,
            operator: self.operator,
            value,
            tiebreaks,
            metadata: self.metadata.clone(),
            at: at.min(now),
            shares: Vec::new(),
            stage,
        })
    }
}

/// What a write did. An idempotency key keeps this, so it holds nothing that erasing a user must remove.
#[derive(Clone, Debug, Deserialize)]
pub struct Outcome {
    pub incarnation: Seq,
    /// One for each window of the board.
    pub windows: Vec<WindowOutcome>,
    /// The first release did not store this.
    #[serde(default)]
    pub event: Option<Seq>,
    /// The sort key that the user had in the first window, in base64.
    #[serde(default)]
    pub previous_key: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct WindowOutcome {
    pub key: String,
    pub period: Time,
    pub score: Decimal,
    pub previous: Option<Decimal>,
    pub changed: bool,
    /// False for a write too late for this window.
    pub counted: bool,
    /// The first release did not store this.
    #[serde(default)]
    pub superseded: bool,
}

// Millions are kept for a week, so they are written as lists, without their fields' names. Serde reads both.
impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        (self.incarnation, &self.windows, self.event, &self.previous_key).serialize(out)
    }
}

impl Serialize for WindowOutcome {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { key, period, score, previous, changed, counted, superseded } = self;
        (key, period, score, previous, changed, counted, superseded).serialize(out)
    }
}
