//! What the caller may do, so that a client need not work it out from their role.

use async_graphql::SimpleObject;

use super::rows::Segment;
use crate::model::access::Action;
use crate::model::access::token::Rights;
use crate::model::board::Board;

/// What the caller may do, apart from any one board.
#[derive(SimpleObject)]
pub struct Access {
    /// List, change, hide, ban, merge and erase users.
    manage_users: bool,
    /// Manage boards, tokens and webhooks, and write to a board that is not open.
    administer: bool,
}

impl Access {
    pub fn of(rights: &Rights) -> Self {
        Self { manage_users: rights.may(Action::ManageUsers), administer: rights.may(Action::Administer) }
    }
}

/// What the caller may do on one board.
#[derive(SimpleObject)]
pub struct BoardAccess {
    /// The only segments whose rankings they may read. Null if they may read every ranking.
    #[graphql(tag = "weight=200")]
    segments: Option<Vec<Segment>>,
    /// Write, remove and void anyone's scores, read the ledger, and create readers' and players' tokens.
    manage_scores: bool,
}

impl BoardAccess {
    pub fn of(rights: &Rights, board: &Board) -> Self {
        let segments = rights.segments_on(board).map(|granted| {
            let on_board = granted.iter().filter(|segment| board.segment_by.contains(&segment.attribute));
            on_board.cloned().map(Segment).collect()
        });
        Self { segments, manage_scores: rights.may(Action::RunBoard(&board.id)) }
    }
}
