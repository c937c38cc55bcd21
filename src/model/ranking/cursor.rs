//! Cursors: a place in a list, signed with the list that it came from.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use crate::model::board::Board;
use crate::model::error::{Error, Result, error, require};
use crate::model::ranking::{Group, RankingId};
use crate::model::scoring::entry::Slot;

const MARK: usize = 3;

/// The cursors of one list.
#[derive(Clone, Copy)]
pub struct Cursors {
    list: [u8; MARK],
    /// Differs once the list has started again.
    era: [u8; MARK],
}

fn mark(text: &str) -> [u8; MARK] {
    let digest = Sha256::digest(text);
    std::array::from_fn(|at| digest[at])
}

pub fn broken_cursor() -> Error {
    error!(
        BadUserInput,
        "The cursor is not one of this list's. Pass a cursor from the same field and scope, unchanged."
    )
}

impl Cursors {
    pub fn of_list(name: &str) -> Self {
        Self { list: mark(name), era: [0; MARK] }
    }

    pub fn of_ranking(order: &str, board: &Board, ranking: &RankingId) -> Self {
        let slot = Slot::new(board.incarnation(), board.window_of(ranking.slot), 0);
        // A league's group belongs to its period, so a cursor from the one before has expired.
        let (group, league_group) = match ranking.group {
            Group::League { group, .. } => (Group::Everyone, group.stored()),
            _ => (ranking.group.clone(), -1),
        };
        let timeless = RankingId { slot: Slot { part: ranking.slot.part, ..slot }, group };
        Self {
            list: mark(&format!("{order}\0{}\0{}", board.id, timeless.name())),
            era: mark(&format!("{}.{}.{league_group}", ranking.slot.board, ranking.slot.period)),
        }
    }

    pub fn encode(self, place: &[u8]) -> String {
        URL_SAFE_NO_PAD.encode([&self.list, &self.era, place].concat())
    }

    pub fn decode(self, cursor: &str) -> Result<Vec<u8>> {
        let bytes = URL_SAFE_NO_PAD.decode(cursor).map_err(|_| broken_cursor())?;
        let (era, place) = (bytes.strip_prefix(&self.list).and_then(|rest| rest.split_at_checked(MARK)))
            .ok_or_else(broken_cursor)?;
        require!(
            era == self.era,
            CursorExpired,
            "The cursor is from another period, or the ranking was cleared, rebuilt or made final since. Start from \
             the first page."
        );
        Ok(place.to_vec())
    }

    pub fn decode_text(self, cursor: &str) -> Result<String> {
        String::from_utf8(self.decode(cursor)?)
            .ok()
            .filter(|text| !text.contains('\0'))
            .ok_or_else(broken_cursor)
    }
}
