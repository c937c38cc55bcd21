//! The names of keys and channels. With `P` for `rankwire:<namespace>:{<escaped board id>}`:
//!
//! | Key | Type | Holds |
//! |---|---|---|
//! | `P:<incarnation>` | hash | the board's `version`, and the state of each ranking by name |
//! | `P:<incarnation>:sorted:<ranking>` | sorted set | brief rows, all with the score 0 |
//! | `P:<incarnation>:rows:<ranking>` | hash | whole rows by member id |
//! | `P:<incarnation>:results:<ranking>` | sorted set | the different results, under DENSE |
//! | `P:<incarnation>:touched:<ranking>` | set | members changed during a load |
//! | `rankwire:<namespace>:kept` | sorted set | `P:<incarnation> <ranking>`, by the time it may go; and `marker`, whose absence tells that Redis was emptied |
//!
//! `P` is also the board's channel. The braces put all of a board in one cluster slot.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::board::Board;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone)]
pub struct Keys {
    namespace: Arc<str>,
}

impl Keys {
    pub fn new(namespace: &str) -> Self {
        Self { namespace: namespace.into() }
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn kept(&self) -> String {
        format!("rankwire:{}:kept", self.namespace)
    }

    pub fn channel(&self, board_id: &str) -> String {
        format!("rankwire:{}:{{{}}}", self.namespace, utf8_percent_encode(board_id, ESCAPED))
    }

    pub fn board(&self, board: &Board) -> String {
        format!("{}:{}", self.channel(&board.id), board.incarnation())
    }
}

/// A script's keys: the board's, then those of each ranking.
pub fn script_keys<'a>(board_key: &str, rankings: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let of_ranking =
        |name| [":sorted:", ":rows:", ":results:", ":touched:"].map(|part| [board_key, part, name].concat());
    std::iter::once(board_key.to_owned()).chain(rankings.into_iter().flat_map(of_ranking)).collect()
}
