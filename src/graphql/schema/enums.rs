//! The model's enums as clients see them. The compiler checks that each has the variants of its original.

use std::borrow::Cow;

use async_graphql::parser::types::Field;
use async_graphql::registry::Registry;
use async_graphql::{
    ContextSelectionSet, Enum, InputType, InputValueError, InputValueResult, OutputType, Positioned,
    ServerResult, Value,
};

use crate::model::access::token;
use crate::model::board::{self, window};
use crate::model::scoring::{change, event};
use crate::model::webhook::{self, delivery};
use crate::model::{league, ranking, user};

/// Which end of a column is the better one.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "board::SortOrder")]
enum SortOrder {
    /// For points and sales.
    HighestFirst,
    /// For times and strokes.
    LowestFirst,
}

/// How equal results rank. Under every rule they are listed by the time at which they were reached.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "board::Ties")]
enum Ties {
    /// 1, 2, 3, 4
    Earliest,
    /// 1, 2, 2, 4
    Shared,
    /// 1, 2, 2, 3
    Dense,
}

/// What happens to a score when its user changes segment. Ended periods keep their segments under both.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "board::Transfers")]
enum Transfers {
    /// The whole score moves with the user: guilds, countries.
    Move,
    /// Points stay where they were earned: sales regions, racing teams. A user is ranked in each segment with
    /// what they earned there. The board takes increments only.
    Stay,
}

/// How several scores make one: those of a segment's members, or of a user's stages.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "ranking::Measure")]
enum Measure {
    /// Added up.
    Sum,
    /// Ranked exactly, and shown rounded to the board's decimals.
    Average,
}

/// Who may read a board's rankings and settings.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "board::Visibility")]
enum Visibility {
    /// Read with a token only.
    Private,
    /// Read by anyone.
    Public,
}

/// A length of period that follows the calendar of the board's time zone.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "window::CalendarUnit")]
enum CalendarUnit {
    /// Starts on the hour.
    Hour,
    /// Starts at midnight.
    Day,
    /// Starts on Monday.
    Week,
    /// Starts on the first.
    Month,
    /// Starts in January, April, July and October.
    Quarter,
    /// Starts on the first of January.
    Year,
}

/// Anyone reads the rankings and settings of public boards. To a caller who may not read a board, it looks
/// the same whether or not it exists. What a role is not given here is FORBIDDEN.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "token::Role")]
enum Role {
    /// Also reads the rankings and settings of the private boards in its `boards`.
    Reader,
    /// A reader who is `userId`. Also reads their own user and events, saves their own name and metadata and the
    /// attributes that the server lets players set, erases themself, merges a guest whose token they hold into
    /// themself, and writes their own score, without `at`, on boards they can read, as the board's `players` allows.
    Player,
    /// A backend. On its `boards`, reads everything, writes, removes and voids scores, ends periods, and creates
    /// reader and player tokens. Without `boards` that is every board, and it also lists, changes, hides, bans,
    /// merges and removes users; with `boards` it may create users, but change none.
    /// No token has a right that its maker lacks.
    Writer,
    /// Everything, including boards, tokens and webhooks.
    Admin,
}

/// How a value is applied to a score.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "change::Operator")]
enum ScoreOperator {
    /// Adds it.
    Increment,
    /// Replaces the score.
    Set,
    /// Keeps the better of the two.
    Best,
}

/// What an event did.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "event::EventKind")]
enum ScoreEventKind {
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

/// Whether there is a user with an id.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "user::Existence")]
enum UserExistence {
    /// There is none; otherwise the answer is ALREADY_EXISTS.
    New,
    /// There is one; otherwise the answer is NOT_FOUND.
    Existing,
}

/// Where a place in a league's group leads.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "league::Zone")]
enum Zone {
    /// One tier up.
    Promotion,
    /// One tier down.
    Relegation,
}

/// What a webhook is told of.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "webhook::WebhookEvent")]
enum WebhookEvent {
    /// `period.final`: the board, window, period, number of entries, and the first hundred with their prizes.
    PeriodFinal,
    /// `top.changed`: who entered, left or moved in the top, each with both ranks. Bursts are merged; the last is current.
    TopChanged,
}

/// The body of a webhook's messages.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "webhook::WebhookFormat")]
enum WebhookFormat {
    /// Standard Webhooks: `{type, timestamp, data}`, signed.
    Standard,
    /// `{text}`, a sentence for a Slack channel's address. A name in it can't mention or link anything.
    Slack,
}

/// How far a webhook's message has come.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "delivery::DeliveryStatus")]
enum DeliveryStatus {
    /// It is being sent, or will be tried again.
    Pending,
    /// The receiver answered 2xx.
    Delivered,
    /// It was given up after three days or a 410, or the webhook was disabled when it was made.
    Failed,
}

/// Lets resolvers and input objects use the model's enums directly, by way of their mirrors above.
macro_rules! expose {
    ($($model:ty as $mirror:ty,)+) => {$(
        impl InputType for $model {
            type RawValueType = Self;

            fn type_name() -> Cow<'static, str> {
                <$mirror as InputType>::type_name()
            }

            fn create_type_info(registry: &mut Registry) -> String {
                <$mirror as InputType>::create_type_info(registry)
            }

            fn parse(value: Option<Value>) -> InputValueResult<Self> {
                <$mirror>::parse(value).map(Self::from).map_err(InputValueError::propagate)
            }

            fn to_value(&self) -> Value {
                <$mirror>::from(*self).to_value()
            }

            fn as_raw_value(&self) -> Option<&Self> {
                Some(self)
            }
        }

        impl OutputType for $model {
            fn type_name() -> Cow<'static, str> {
                <$mirror as OutputType>::type_name()
            }

            fn create_type_info(registry: &mut Registry) -> String {
                <$mirror as OutputType>::create_type_info(registry)
            }

            async fn resolve(&self, _: &ContextSelectionSet<'_>, _: &Positioned<Field>) -> ServerResult<Value> {
                Ok(self.to_value())
            }
        }
    )+};
}

expose! {
    board::SortOrder as SortOrder,
    board::Ties as Ties,
    board::Transfers as Transfers,
    ranking::Measure as Measure,
    board::Visibility as Visibility,
    window::CalendarUnit as CalendarUnit,
    token::Role as Role,
    change::Operator as ScoreOperator,
    event::EventKind as ScoreEventKind,
    league::Zone as Zone,
    user::Existence as UserExistence,
    webhook::WebhookEvent as WebhookEvent,
    webhook::WebhookFormat as WebhookFormat,
    delivery::DeliveryStatus as DeliveryStatus,
}
