//! The one function that decides every right.

use super::board::{Board, Visibility};
use super::change::Change;
use super::error::{Result, error, require};
use super::ranking::Segment;
use super::token::{Rights, Role};
use super::user::UserPatch;

/// A board as it was named, which may not exist.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub id: &'a str,
    pub board: Option<&'a Board>,
}

impl<'a> From<&'a Board> for Named<'a> {
    fn from(board: &'a Board) -> Self {
        Self { id: &board.id, board: Some(board) }
    }
}

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// Its settings, and the totals of whichever segments the caller may read.
    ReadBoard(Named<'a>),
    ReadRanking(Named<'a>, Option<&'a Segment>),
    ReadEvents(Named<'a>, Option<&'a str>),
    WriteScore(Named<'a>, &'a Change),
    /// Add users to it, remove and void its scores, list its entries by user.
    RunBoard(&'a str),
    /// Also the attributes, wherever the user is shown.
    ReadUser(&'a str),
    SeeHidden,
    SaveUser(&'a str, &'a UserPatch),
    /// Whether a permitted `SaveUser` may alter a user who exists.
    AlterUser,
    ManageUsers,
    CreateToken(&'a Rights),
    Administer,
}

fn lists(boards: Option<&Vec<String>>, id: &str) -> bool {
    boards.is_some_and(|boards| boards.iter().any(|board| board == id))
}

impl Rights {
    pub fn may(&self, action: Action) -> bool {
        let is = |role| self.role == Some(role);
        let is_self = |id: &str| is(Role::Player) && self.user_id.as_deref() == Some(id);
        let runs_all = is(Role::Writer) && self.boards.is_none();
        let runs = |id: &str| runs_all || (is(Role::Writer) && lists(self.boards.as_ref(), id));
        let public =
            |named: Named| named.board.is_some_and(|board| board.settings.visibility == Visibility::Public);
        let reads = |named: Named| public(named) || runs_all || lists(self.boards.as_ref(), named.id);
        let maker_runs = |id| self.maker_boards.is_none() || lists(self.maker_boards.as_ref(), id);
        is(Role::Admin)
            || match action {
                Action::ReadBoard(named) => reads(named),
                Action::ReadRanking(named, segment) => {
                    let within =
                        |granted: &Vec<Segment>| segment.is_some_and(|segment| granted.contains(segment));
                    public(named) || (reads(named) && self.segments.as_ref().is_none_or(within))
                }
                Action::ReadEvents(named, user) => {
                    runs(named.id) || (user.is_some_and(is_self) && reads(named) && maker_runs(named.id))
                }
                Action::WriteScore(named, change) => {
                    let rules = named.board.and_then(|board| board.settings.players.as_ref());
                    let as_player = is_self(&change.user_id)
                        && reads(named)
                        && maker_runs(named.id)
                        && change.at.is_none()
                        && rules.is_some_and(|rules| rules.operators.contains(&change.operator));
                    (runs(named.id) || as_player)
                        && change.user.iter().all(|patch| self.may(Action::SaveUser(&change.user_id, patch)))
                }
                Action::RunBoard(id) => runs(id),
                Action::ReadUser(id) => is(Role::Writer) || is_self(id),
                Action::SeeHidden => is(Role::Writer),
                Action::SaveUser(id, patch) => {
                    is(Role::Writer) || (is_self(id) && patch.attributes.is_empty())
                }
                Action::AlterUser => runs_all || (is(Role::Player) && self.maker_boards.is_none()),
                Action::ManageUsers => runs_all,
                Action::CreateToken(grant) => {
                    is(Role::Writer)
                        && matches!(grant.role, Some(Role::Reader | Role::Player))
                        && grant.boards.iter().flatten().all(|id| runs(id))
                }
                Action::Administer => false,
            }
    }

    pub fn check(&self, action: Action) -> Result<()> {
        if self.may(action) {
            return Ok(());
        }
        let what = match action {
            Action::ReadRanking(named, _) if self.may(Action::ReadBoard(named)) => {
                format!("read the board {:?} without one of the token's segments in the scope", named.id)
            }
            Action::ReadBoard(named) | Action::ReadRanking(named, _) => {
                format!("read the board {:?}", named.id)
            }
            Action::ReadEvents(named, _) => format!("read these events of the board {:?}", named.id),
            Action::WriteScore(named, _) if self.role == Some(Role::Player) => format!(
                "make this write on the board {:?}: players write their own score, without `at` or attributes, \
                 with an operator that the board's `players` rules allow",
                named.id
            ),
            Action::WriteScore(Named { id, .. }, _) | Action::RunBoard(id) => {
                format!("write to the board {id:?}")
            }
            Action::ReadUser(_) | Action::SeeHidden => "read this user".into(),
            Action::SaveUser(..) => "save this user, or their attributes".into(),
            Action::AlterUser => "change a user who exists".into(),
            Action::ManageUsers => "list, hide or remove users".into(),
            Action::CreateToken(_) => "create a token with these rights".into(),
            Action::Administer => "manage boards, tokens or the index".into(),
        };
        require!(self.role.is_none(), Forbidden, "This token may not {what}.");
        Err(error!(Unauthenticated, "You need a token to {what}. Send it as `Authorization: Bearer …`."))
    }
}
