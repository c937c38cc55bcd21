//! A write that has a ref: a lasting name, under which it can be repeated or replaced.

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::board::stages::Stage;
use crate::model::digest::fingerprint;
use crate::model::limits;
use crate::model::scoring::change::{Operator, Write, with_sorted_keys};
use crate::model::scoring::segments::Attribution;
use crate::model::time::Time;

/// The last write under a ref. It outlives the write's event, so that `keepEvents` makes no ref count twice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedWrite {
    /// Stored beside the rest, where an erasure can find it.
    #[serde(skip)]
    pub user_id: String,
    pub seq: Seq,
    operator: Operator,
    value: i64,
    tiebreaks: Vec<i64>,
    pub at: Time,
    metadata_digest: Option<String>,
    #[serde(default, skip_serializing_if = "Attribution::is_empty")]
    pub attribution: Attribution,
    pub voided: bool,
    /// The ids of the ref's latest events, oldest first.
    pub events: Vec<Seq>,
}

fn metadata_digest(write: &Write) -> Option<String> {
    write.metadata.as_deref().map(|metadata| fingerprint(&with_sorted_keys(metadata)))
}

impl NamedWrite {
    /// `earlier` is what the ref held until now.
    pub fn new(user_id: &str, write: &Write, attribution: Attribution, earlier: Option<Self>) -> Self {
        let mut named = Self {
            user_id: user_id.to_owned(),
            seq: write.seq,
            operator: write.operator,
            value: write.value,
            tiebreaks: write.tiebreaks.clone(),
            at: write.at,
            metadata_digest: metadata_digest(write),
            attribution,
            voided: false,
            events: earlier.map(|earlier| earlier.events).unwrap_or_default(),
        };
        named.add_event(write.seq);
        named
    }

    pub fn voided_by(mut self, event: Seq) -> Self {
        self.voided = true;
        self.add_event(event);
        self
    }

    fn add_event(&mut self, id: Seq) {
        self.events.push(id);
        self.events.drain(..self.events.len().saturating_sub(limits::LIST));
    }

    /// Whether another write brings nothing new. `own` is this one under the board's present rules.
    pub fn is_repeated_by(&self, own: &Write, user_id: &str, write: &Write) -> bool {
        self.user_id == user_id
            && (own.operator, own.value, own.at) == (write.operator, write.value, write.at)
            && (&own.tiebreaks, &own.shares, &own.stage) == (&write.tiebreaks, &write.shares, &write.stage)
            && self.metadata_digest == metadata_digest(write)
    }

    /// As it was written, without its metadata and shares.
    pub fn write(&self) -> Write {
        let Self { seq, operator, value, at, .. } = *self;
        Write {
            seq,
            operator,
            value,
            tiebreaks: self.tiebreaks.clone(),
            metadata: None,
            at,
            shares: Vec::new(),
            stage: self.attribution.stage.as_deref().map(Stage::new),
        }
    }
}
