use std::fmt;
use std::time::Duration;

use strum::{EnumIter, IntoStaticStr};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What clients see as `extensions.code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    BadUserInput,
    NotFound,
    AlreadyExists,
    OutOfRange,
    BoardClosed,
    PeriodFinal,
    BoardFull,
    NoAttemptsLeft,
    IdempotencyConflict,
    CursorExpired,
    Unauthenticated,
    Forbidden,
    LimitExceeded,
    RateLimited,
    Internal,
    Unavailable,
    OutcomeUnknown,
    PersistedQueryNotFound,
}

impl Code {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether the fault lies with the server or its stores, and not with the request.
    pub fn is_outage(self) -> bool {
        matches!(self, Self::Unavailable | Self::OutcomeUnknown | Self::Internal)
    }
}

/// A refusal that is safe to show to the client. Causes that are not go to the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// Which change of a batch was refused.
    pub index: Option<usize>,
    /// The seconds until a rate allows it.
    pub retry_after: Option<u32>,
}

impl Error {
    /// Names the change at fault, when there are several.
    pub fn in_change(self, index: usize, of: usize) -> Self {
        let message = if of > 1 { format!("changes[{index}]: {}", self.message) } else { self.message };
        Self { message, index: Some(index), ..self }
    }

    /// Names the setting at fault.
    pub fn about(self, setting: &str) -> Self {
        Self { message: format!("{setting}: {}", self.message), ..self }
    }

    /// A refusal by a rate, which says when to try again.
    pub fn rate_limited(rule: impl fmt::Display, wait: Duration) -> Self {
        let seconds = (wait.as_secs_f64().ceil() as u32).max(1);
        let plural = if seconds == 1 { "" } else { "s" };
        Self {
            retry_after: Some(seconds),
            ..error!(RateLimited, "{rule} Try again in {seconds} second{plural}.")
        }
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        tracing::error!(%cause, "internal error");
        error!(Internal, "Something went wrong in the server. Its log has the cause.")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// `error!(NotFound, "No user {id:?}.")`
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::model::error::Error {
            code: $crate::model::error::Code::$code,
            message: format!($($message)+),
            index: None,
            retry_after: None,
        }
    };
}

/// Returns that error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($error:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::model::error::error!($($error)+).into());
        }
    }};
}

pub(crate) use {error, require};
