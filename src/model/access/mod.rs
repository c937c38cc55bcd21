//! The one function that decides every right.

pub mod avatar;
pub mod caller;
pub mod guest;
pub mod profile;
pub mod source;
pub mod token;

use crate::model::access::token::{Rights, Role};
use crate::model::board::{Board, Visibility};
use crate::model::error::{Result, error, require};
use crate::model::ranking::Segment;
use crate::model::scoring::change::Change;
use crate::model::user::UserPatch;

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
    /// Their tier, their group and the attempts that they have left.
    ReadStanding(Named<'a>, &'a str),
    /// List a user's final results, and claim their prizes.
    UseResults(Named<'a>, &'a str),
    /// Add users to it, remove and void its scores, list its entries by user, end its periods.
    RunBoard(&'a str),
    /// Also the attributes, wherever the user is shown.
    ReadUser(&'a str),
    SeeHidden,
    SaveUser(&'a str, &'a UserPatch),
    /// Whether a permitted `SaveUser` may alter a user who exists.
    AlterUser,
    ManageUsers,
    EraseUser(&'a str),
    /// Merge a guest, whose token they show, into this user.
    AbsorbGuest(&'a str),
    CreateToken(&'a Rights),
    Administer,
}

fn lists(boards: Option<&Vec<String>>, id: &str) -> bool {
    boards.is_some_and(|boards| boards.iter().any(|board| board == id))
}

/// The rule that keeps a player from a write.
#[derive(Clone, Copy)]
enum PlayerRefusal {
    OtherUser,
    NameLock,
    Time,
    Ref,
    Segments,
    Unreadable,
    OutsideMaker,
    NoRules,
    NoGuests,
    Operator,
}

impl PlayerRefusal {
    fn explain(self) -> &'static str {
        match self {
            Self::OtherUser => "a player writes only as the user of their token, whom `viewer` shows",
            Self::NameLock => "a player can't set `nameLocked`; leave it out",
            Self::Time => "a player can't set `at`; leave it out",
            Self::Ref => "a player can't set `ref`; leave it out",
            Self::Segments => "a player can't set `segments`; leave them out",
            Self::Unreadable => "the board is neither public nor among the token's `boards`",
            Self::OutsideMaker => "the writer that made the token is limited to other boards",
            Self::NoRules => "no `players` rules are set for it; an admin sets them in the board's settings",
            Self::NoGuests => "it admits no guests; an admin sets `players.guests` in the board's settings",
            Self::Operator => "its operator is not among the board's `players.operators`",
        }
    }
}

impl Board {
    pub fn admits_guests(&self) -> bool {
        self.settings.players.as_ref().is_some_and(|rules| rules.guests)
    }
}

impl Rights {
    fn is_player(&self, user_id: &str) -> bool {
        self.role == Some(Role::Player) && self.user_id.as_deref() == Some(user_id)
    }

    fn maker_runs(&self, board_id: &str) -> bool {
        self.maker_boards.is_none() || lists(self.maker_boards.as_ref(), board_id)
    }

    fn refuse_player_save(&self, user_id: &str, patch: Option<&UserPatch>) -> Option<PlayerRefusal> {
        if !self.is_player(user_id) {
            return Some(PlayerRefusal::OtherUser);
        }
        patch.is_some_and(|patch| patch.name_locked.is_some()).then_some(PlayerRefusal::NameLock)
    }

    /// The board's rules come last, so that a board which the player may not read looks like none at all.
    fn refuse_player_write(&self, named: Named, change: &Change) -> Option<PlayerRefusal> {
        if let Some(refusal) = self.refuse_player_save(&change.user_id, change.user.as_ref()) {
            return Some(refusal);
        }
        if change.at.is_some() {
            return Some(PlayerRefusal::Time);
        }
        if change.reference.is_some() {
            return Some(PlayerRefusal::Ref);
        }
        if change.segments.is_some() {
            return Some(PlayerRefusal::Segments);
        }
        if !self.may(Action::ReadBoard(named)) {
            return Some(PlayerRefusal::Unreadable);
        }
        if !self.maker_runs(named.id) {
            return Some(PlayerRefusal::OutsideMaker);
        }
        match named.board.and_then(|board| board.settings.players.as_ref()) {
            Some(rules) if self.is_guest && !rules.guests => Some(PlayerRefusal::NoGuests),
            Some(rules) if rules.operators.contains(&change.operator) => None,
            Some(_) => Some(PlayerRefusal::Operator),
            None => Some(PlayerRefusal::NoRules),
        }
    }

    /// Why a player may not do this, where other players or other arguments might.
    fn reason_for_player(&self, action: Action) -> Option<&'static str> {
        match action {
            Action::WriteScore(named, change) => {
                self.refuse_player_write(named, change).map(PlayerRefusal::explain)
            }
            Action::SaveUser(id, patch) => {
                self.refuse_player_save(id, Some(patch)).map(PlayerRefusal::explain)
            }
            Action::ReadBoard(named)
            | Action::ReadRanking(named, _)
            | Action::ReadEvents(named, _)
            | Action::ReadStanding(named, _)
            | Action::UseResults(named, _)
                if !self.may(Action::ReadBoard(named)) =>
            {
                Some(PlayerRefusal::Unreadable.explain())
            }
            Action::ReadEvents(_, Some(id)) | Action::ReadStanding(_, id) if self.is_player(id) => {
                Some(PlayerRefusal::OutsideMaker.explain())
            }
            Action::ReadEvents(..) => Some("a player reads only their own events; give their id as `userId`"),
            Action::UseResults(named, id) if self.is_player(id) => Some(match self.maker_runs(named.id) {
                true => "a result shows a rank on the whole board, and the token is limited to segments",
                false => PlayerRefusal::OutsideMaker.explain(),
            }),
            Action::UseResults(..) => Some("a player reads and claims only their own"),
            Action::ReadStanding(..) => Some("a player reads only their own"),
            Action::ReadUser(_) => Some("a player reads only their own user"),
            Action::EraseUser(id) if !self.is_player(id) => Some("a player erases only themself"),
            Action::AbsorbGuest(id) if !self.is_player(id) => {
                Some("a player merges a guest only into themself")
            }
            Action::AlterUser | Action::EraseUser(_) | Action::AbsorbGuest(_) => {
                Some("the writer that made the token is limited to boards, and changes no users")
            }
            _ => None,
        }
    }

    /// The only segments whose rankings they may read on this board, if there is such a limit.
    pub fn segments_on(&self, board: &Board) -> Option<&Vec<Segment>> {
        self.segments.as_ref().filter(|_| board.settings.visibility != Visibility::Public)
    }

    pub fn may(&self, action: Action) -> bool {
        let is = |role| self.role == Some(role);
        let runs_all = is(Role::Writer) && self.boards.is_none();
        let runs = |id: &str| runs_all || (is(Role::Writer) && lists(self.boards.as_ref(), id));
        let public =
            |named: Named| named.board.is_some_and(|board| board.settings.visibility == Visibility::Public);
        // Anyone can be a guest, so a player who has signed in has at least a guest's rights.
        let as_guest = |named: Named| is(Role::Player) && named.board.is_some_and(Board::admits_guests);
        let reads = |named: Named| {
            public(named) || runs_all || lists(self.boards.as_ref(), named.id) || as_guest(named)
        };
        is(Role::Admin)
            || match action {
                Action::ReadBoard(named) => reads(named),
                Action::ReadRanking(named, segment) => {
                    let within =
                        |granted: &Vec<Segment>| segment.is_some_and(|segment| granted.contains(segment));
                    public(named) || (reads(named) && self.segments.as_ref().is_none_or(within))
                }
                Action::ReadEvents(named, user) => {
                    let own = user.is_some_and(|id| self.is_player(id));
                    runs(named.id) || (own && reads(named) && self.maker_runs(named.id))
                }
                Action::ReadStanding(named, user) => self.may(Action::ReadEvents(named, Some(user))),
                Action::UseResults(named, user) => {
                    self.may(Action::ReadEvents(named, Some(user)))
                        && self.may(Action::ReadRanking(named, None))
                }
                Action::WriteScore(named, change) => {
                    runs(named.id) || self.refuse_player_write(named, change).is_none()
                }
                Action::RunBoard(id) => runs(id),
                Action::ReadUser(id) => is(Role::Writer) || self.is_player(id),
                Action::SeeHidden => is(Role::Writer),
                Action::SaveUser(id, patch) => {
                    is(Role::Writer) || self.refuse_player_save(id, Some(patch)).is_none()
                }
                Action::AlterUser => runs_all || (is(Role::Player) && self.maker_boards.is_none()),
                Action::ManageUsers => runs_all,
                Action::EraseUser(id) | Action::AbsorbGuest(id) => {
                    runs_all || (self.is_player(id) && self.may(Action::AlterUser))
                }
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
            Action::ReadStanding(named, _) => {
                format!("read this user's standing on the board {:?}", named.id)
            }
            Action::UseResults(named, _) => format!("use these final results of the board {:?}", named.id),
            Action::WriteScore(named, _) if self.role == Some(Role::Player) => {
                format!("make this write on the board {:?}", named.id)
            }
            Action::WriteScore(Named { id, .. }, _) | Action::RunBoard(id) => {
                format!("write to the board {id:?}")
            }
            Action::ReadUser(_) | Action::SeeHidden => "read this user".into(),
            Action::SaveUser(..) => "save this user".into(),
            Action::AlterUser => "change a user who exists".into(),
            Action::ManageUsers => "list, hide, ban or merge users".into(),
            Action::EraseUser(_) => "remove this user".into(),
            Action::AbsorbGuest(_) => "merge these users".into(),
            Action::CreateToken(_) => "create a token with these rights".into(),
            Action::Administer => "manage boards, tokens, webhooks or the index".into(),
        };
        if self.role == Some(Role::Player)
            && let Some(reason) = self.reason_for_player(action)
        {
            return Err(error!(Forbidden, "This token may not {what}: {reason}."));
        }
        require!(self.role.is_none(), Forbidden, "This token may not {what}.");
        Err(error!(Unauthenticated, "You need a token to {what}. Send it as `Authorization: Bearer …`."))
    }
}
