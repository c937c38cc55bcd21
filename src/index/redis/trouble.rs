//! Why Redis can't be used, in words that are safe to show to anyone.

use redis::{ErrorKind, RedisError};

use crate::model::error::{Error, error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Silent,
    Replica,
    Denied,
    WrongPassword,
    OutOfMemory,
    CannotSave,
    TooFewReplicas,
    Loading,
    Busy,
    ClusterDown,
    Migrating,
    Refused,
}

impl Trouble {
    pub fn of(cause: &RedisError) -> Self {
        // A command that an ACL denies inside a script has no code of its own.
        let says = |words| cause.detail().is_some_and(|detail| detail.contains(words));
        match cause.code() {
            _ if cause.kind() == ErrorKind::AuthenticationFailed => Self::WrongPassword,
            Some("NOAUTH" | "WRONGPASS") => Self::WrongPassword,
            Some("READONLY" | "MASTERDOWN") => Self::Replica,
            Some("NOPERM") => Self::Denied,
            Some("ERR")
                if says("ACL") || says("user executing the script") || says("nknown") && says("command") =>
            {
                Self::Denied
            }
            Some("OOM") => Self::OutOfMemory,
            Some("MISCONF") => Self::CannotSave,
            Some("NOREPLICAS") => Self::TooFewReplicas,
            Some("LOADING") => Self::Loading,
            Some("BUSY") => Self::Busy,
            Some("CLUSTERDOWN") => Self::ClusterDown,
            Some("TRYAGAIN" | "ASK") => Self::Migrating,
            // The cluster client gives up on a redirection when the shard that it leads to is down.
            Some("MOVED") | None => Self::Silent,
            Some(_) => Self::Refused,
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Silent => "Redis is not answering",
            Self::Replica => "Redis is a read-only replica",
            Self::Denied => "Redis denies a command, key or channel that Rankwire needs",
            Self::WrongPassword => "Redis refuses the user or password",
            Self::OutOfMemory => "Redis is out of memory",
            Self::CannotSave => "Redis refuses writes because it can't save to its disk",
            Self::TooFewReplicas => "Redis refuses writes because it has too few replicas",
            Self::Loading => "Redis is loading its data",
            Self::Busy => "Redis is busy with a long script",
            Self::ClusterDown => "Redis Cluster is down",
            Self::Migrating => "Redis is moving the board to another shard",
            Self::Refused => "Redis refused a command",
        }
    }

    /// What to change, for the kinds that no amount of waiting mends.
    pub fn remedy(self) -> Option<&'static str> {
        match self {
            Self::Replica => Some("Give the address of the primary"),
            Self::Denied => Some("This ACL is enough: ~rankwire:* &rankwire:* +@all -@dangerous +info"),
            _ => None,
        }
    }

    /// Whether a new connection might lead to another server, or to a better one.
    pub fn calls_for_reconnection(self) -> bool {
        matches!(self, Self::Silent | Self::Replica | Self::Loading | Self::ClusterDown | Self::WrongPassword)
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Self {
        error!(Unavailable, "{}, so rankings can't be read. Try again shortly.", trouble.reason())
    }
}
