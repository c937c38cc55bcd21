//! The arguments of reads and score writes.

use async_graphql::{ID, InputObject, MaybeUndefined};

use super::scalars::{DateTime, Json, Score};
use crate::model::board::DEFAULT_BOARD;
use crate::model::error::{Error, Result, require};
use crate::model::ranking::{Scope, Segment};
use crate::model::scoring::change::{Change, Operator};
use crate::model::user::UserPatch;
use crate::model::user::attributes::Values;

/// Every `board` argument may be null, which means the same as leaving it out.
pub fn default_board() -> Option<ID> {
    Some(DEFAULT_BOARD.into())
}

pub fn board_id(board: Option<ID>) -> String {
    board.map_or_else(|| DEFAULT_BOARD.into(), |id| id.0)
}

pub fn strings(ids: Vec<ID>) -> Vec<String> {
    ids.into_iter().map(|id| id.0).collect()
}

/// Which of a board's rankings to read. Omitted: its first window, now, all users. A period in a window
/// that never resets is BAD_USER_INPUT; one that `keepPeriods` has dropped is NOT_FOUND.
#[derive(Default, InputObject)]
pub struct RankingScope {
    /// A window's key.
    window: Option<String>,
    /// The period that holds this instant.
    at: Option<DateTime>,
    /// 1 is the previous period. Not together with `at`.
    periods_ago: Option<i32>,
    /// Rank within one segment.
    segment: Option<SegmentInput>,
    /// Rank within one stage.
    stage: Option<ID>,
    /// Rank within this user's league group, in the league's window. Empty until they have one; a live query follows
    /// them into the next.
    group_of: Option<ID>,
}

pub fn to_scope(scope: Option<RankingScope>) -> Scope {
    let RankingScope { window, at, periods_ago, segment, stage, group_of } = scope.unwrap_or_default();
    Scope {
        window,
        at: at.map(|time| time.0),
        periods_ago,
        segment: segment.map(Into::into),
        stage: stage.map(|id| id.0),
        group_of: group_of.map(|id| id.0),
        ..Scope::default()
    }
}

/// The users who share one value of an attribute.
#[derive(InputObject)]
pub struct SegmentInput {
    /// One of the board's `segmentBy`.
    attribute: String,
    /// Compared byte for byte.
    value: String,
}

impl From<SegmentInput> for Segment {
    fn from(SegmentInput { attribute, value }: SegmentInput) -> Self {
        Self { attribute, value }
    }
}

/// What is omitted stays as it is.
#[derive(InputObject)]
pub struct UserInput {
    /// Required for a new user, unless `defaultName` is given.
    name: Option<String>,
    /// The name for a user who is new, if `name` is omitted. A user who exists keeps theirs.
    default_name: Option<String>,
    /// Replaces the old value whole.
    metadata: MaybeUndefined<Json>,
    /// A null value removes the attribute. Under `transfers: MOVE`, a new value moves the user's entries, with their
    /// scores, to the new segment in all open periods and all-time; ended periods keep the segments that they ended with.
    attributes: Option<Vec<AttributeInput>>,
    /// A player can't change a locked name, or this. Their `saveUser` is refused, and a score that brings another
    /// name counts without it.
    name_locked: Option<bool>,
}

/// Sets or removes one of a user's attributes.
#[derive(InputObject)]
struct AttributeInput {
    /// Such as `region`.
    name: String,
    /// Null removes it.
    value: Option<String>,
    /// In place of `value`: up to 16, such as a product's categories. The user counts in each, and once overall.
    values: Option<Vec<String>>,
}

impl AttributeInput {
    fn into_pair(self) -> Result<(String, Values)> {
        let Self { name, value, values } = self;
        require!(
            value.is_none() || values.is_none(),
            BadUserInput,
            "The attribute \"{name:.255}\" has both value and values. Give one of them."
        );
        Ok((name, value.into_iter().chain(values.into_iter().flatten()).collect()))
    }
}

impl TryFrom<UserInput> for UserPatch {
    type Error = Error;

    fn try_from(
        UserInput { name, default_name, metadata, attributes, name_locked }: UserInput,
    ) -> Result<Self> {
        let attributes =
            attributes.into_iter().flatten().map(AttributeInput::into_pair).collect::<Result<_>>()?;
        Ok(Self {
            name,
            default_name,
            metadata: metadata.map_value(|json| json.0).into(),
            attributes,
            name_locked,
        })
    }
}

/// The optional parts of a score write.
#[derive(Default, InputObject)]
pub struct WriteOptions {
    /// Saves the user first, as `saveUser` does. Without it, an unknown user is NOT_FOUND. With `at`, its attributes
    /// are those of that time: they count for this write, and replace none that are known from a later time.
    user: Option<UserInput>,
    /// One for each tiebreaker of the board. An increment may omit them.
    tiebreaks: Option<Vec<Score>>,
    /// Kept with the event, and with the entry if the write changes it.
    metadata: Option<Json>,
    /// When it happened, so that a late write counts in its own period and in its place among the user's
    /// other writes. Up to a minute ahead reads as now; more is refused.
    at: Option<DateTime>,
    /// Your lasting name for this write on this board, such as a deal's id. Writing it again replaces the earlier
    /// write in one step, even with another user, value or time; with nothing new, it does nothing. Without `at`,
    /// a replacement keeps the earlier time. `keepEvents` never makes a ref count twice. Not for players.
    #[graphql(name = "ref")]
    reference: Option<ID>,
    /// On a STAY board, the segments that this write counts in. Default: the user's at its time. Not for players.
    segments: Option<Vec<SegmentInput>>,
    /// Required on a board with stages, and refused on others.
    stage: Option<ID>,
}

/// One write of a batch.
#[derive(InputObject)]
pub struct ScoreChange {
    /// Whose score.
    pub user_id: ID,
    /// How to apply the value.
    #[graphql(default)]
    pub operator: Operator,
    /// The amount to add, or the score.
    pub value: Score,
    /// On which board.
    #[graphql(default_with = "default_board()")]
    pub board: Option<ID>,
    /// The user, tiebreaks, metadata, time, ref, segments and stage.
    pub options: Option<WriteOptions>,
}

impl TryFrom<ScoreChange> for Change {
    type Error = Error;

    fn try_from(ScoreChange { user_id, operator, value, board, options }: ScoreChange) -> Result<Self> {
        let WriteOptions { user, tiebreaks, metadata, at, reference, segments, stage } =
            options.unwrap_or_default();
        Ok(Self {
            board: board_id(board),
            user_id: user_id.0,
            operator,
            value: value.0,
            user: user.map(TryInto::try_into).transpose()?,
            tiebreaks: tiebreaks.map(|values| values.into_iter().map(|value| value.0).collect()),
            metadata: metadata.map(|json| json.0),
            at: at.map(|time| time.0),
            stage: stage.map(|id| id.0),
            reference: reference.map(|name| name.0),
            segments: segments.map(|segments| segments.into_iter().map(Into::into).collect()),
        })
    }
}
