use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::board::Board;
use crate::model::board::stages::Stage;
use crate::model::error::{Result, error};
use crate::model::scoring::change::{Operator, Write};
use crate::model::scoring::segments::{Attribution, Origin, Segments};
use crate::model::time::Time;
use crate::model::user::User;
use crate::model::{Metadata, Seq};

/// What an event did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// Added its value.
    Increment,
    /// Replaced the score.
    Set,
    /// Kept the better result.
    Best,
    /// Took the user off the board.
    Remove,
    /// Undid the event named in `voids`.
    Void,
}

impl From<Operator> for EventKind {
    fn from(operator: Operator) -> Self {
        match operator {
            Operator::Increment => Self::Increment,
            Operator::Set => Self::Set,
            Operator::Best => Self::Best,
        }
    }
}

/// A line of a board's ledger. Its numbers are in the notation of its time: see `board::notation`.
#[derive(Clone, Debug)]
pub struct Event {
    pub id: Seq,
    /// The board's generation.
    pub board: Seq,
    pub user_id: String,
    pub kind: EventKind,
    pub value: Option<i64>,
    pub tiebreaks: Vec<i64>,
    pub score: Option<i64>,
    pub metadata: Option<Metadata>,
    pub at: Time,
    pub recorded_at: Time,
    pub token_id: Option<String>,
    pub voids: Option<Seq>,
    pub voided: bool,
    pub removed: Option<Removed>,
    /// The ref of the write, or of the write that it voids.
    pub reference: Option<String>,
    pub attribution: Attribution,
}

/// An event, with what it takes to show it.
#[derive(Clone)]
pub struct Recorded {
    pub board: Arc<Board>,
    pub user: Arc<User>,
    pub event: Event,
    /// For a voiding, the event that it undid, if that is still kept.
    pub undone: Option<Box<Event>>,
}

/// What a removal took, as far as replaying the user's writes would not tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Removed {
    /// The write that began the oldest of the entries.
    pub since: Seq,
    /// The window, period and segments of those in ended periods. A rebuild makes this meaningless.
    pub segments: Vec<(u8, Time, Segments)>,
}

impl Event {
    pub fn origin(&self) -> Origin<'_> {
        Origin { seq: self.id, at: self.at, recorded_at: self.recorded_at, attribution: &self.attribution }
    }

    /// The write that this event records, as it was written and without its shares. `None` for a removal or a voiding.
    pub fn write(&self) -> Option<Write> {
        let operator = match self.kind {
            EventKind::Increment => Operator::Increment,
            EventKind::Set => Operator::Set,
            EventKind::Best => Operator::Best,
            EventKind::Remove | EventKind::Void => return None,
        };
        let (tiebreaks, metadata) = (self.tiebreaks.clone(), self.metadata.clone());
        Some(Write {
            seq: self.id,
            operator,
            value: self.value?,
            tiebreaks,
            metadata,
            at: self.at,
            shares: Vec::new(),
            stage: self.attribution.stage.as_deref().map(Stage::new),
        })
    }
}

pub fn parse_event_id(text: &str) -> Result<Seq> {
    let id = text.parse().ok().filter(|id| (0..Seq::MAX).contains(id));
    id.ok_or_else(|| error!(BadUserInput, "\"{text:.64}\" is not the id of an event."))
}
