//! A write that has a ref: a lasting name, under which it can be repeated or replaced.

use serde::{Deserialize, Serialize};

use crate::model::Seq;
use crate::model::digest::fingerprint;
use crate::model::limits;
use crate::model::scoring::change::{Operator, Write, with_sorted_keys};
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
    pub voided: bool,
    /// The ids of the ref's latest events, oldest first.
    pub events: Vec<Seq>,
}

fn metadata_digest(write: &Write) -> Option<String> {
    write.metadata.as_deref().map(|metadata| fingerprint(&with_sorted_keys(metadata)))
}

impl NamedWrite {
    /// `earlier` is what the ref held until now.
    pub fn new(user_id: &str, write: &Write, earlier: Option<Self>) -> Self {
        let mut named = Self {
            user_id: user_id.to_owned(),
            seq: write.seq,
            operator: write.operator,
            value: write.value,
            tiebreaks: write.tiebreaks.clone(),
            at: write.at,
            metadata_digest: metadata_digest(write),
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

    /// Whether this other write brings nothing new.
    pub fn is_repeated_by(&self, user_id: &str, write: &Write) -> bool {
        self.user_id == user_id
            && (self.operator, self.value, self.at) == (write.operator, write.value, write.at)
            && self.tiebreaks == write.tiebreaks
            && self.metadata_digest == metadata_digest(write)
    }

    /// Without its metadata.
    pub fn write(&self) -> Write {
        let Self { seq, operator, value, at, .. } = *self;
        Write { seq, operator, value, tiebreaks: self.tiebreaks.clone(), metadata: None, at }
    }
}
