//! Tells an outage of the database, which a client should wait out, from a fault in one statement.

use std::fmt;

use sea_orm::{DbErr, RuntimeErr};
use sqlx::error::DatabaseError;
use sqlx::mysql::MySqlDatabaseError;
use sqlx::postgres::{PgDatabaseError, PgSeverity};

use crate::model::error::{Error, error};

/// MySQL marks a replica by making it read-only.
pub const MYSQL_IS_STANDBY: &str = "(@@global.read_only OR @@global.innodb_read_only)";

/// Why the database can't serve just now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    Silent,
    /// A lock was held for too long, or a transaction was given up for another's sake.
    Busy,
    ReadOnly,
    DiskFull,
    NoConnections,
    NoAccess,
}

impl Trouble {
    /// Safe to show to anyone.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Silent => "the database is not answering",
            Self::Busy => "the database is too busy",
            Self::ReadOnly => "the database is a standby, or read-only",
            Self::DiskFull => "the database's disk is full or failing",
            Self::NoConnections => "the database has no connections left",
            Self::NoAccess => "the database refuses this server's account, or lacks its tables",
        }
    }

    pub fn for_client(self) -> Error {
        error!(Unavailable, "Nothing was written, because {self}. Try again shortly.")
    }

    /// `None` for a fault, which would happen again however long one waited.
    pub fn of(cause: &DbErr) -> Option<Self> {
        match (cause, driver_error(cause)) {
            (_, Some(cause)) => Self::of_driver(cause),
            (DbErr::ConnectionAcquire(_) | DbErr::Conn(_), None) => Some(Self::Silent),
            _ => None,
        }
    }

    pub fn of_driver(cause: &sqlx::Error) -> Option<Self> {
        use sqlx::Error::*;
        match cause {
            Database(refusal) => Self::of_refusal(&**refusal),
            Configuration(own) => own.downcast_ref().copied(),
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed | BeginFailed => {
                Some(Self::Silent)
            }
            _ => None,
        }
    }

    fn of_refusal(refusal: &dyn DatabaseError) -> Option<Self> {
        if let Some(postgres) = refusal.try_downcast_ref::<PgDatabaseError>() {
            Self::of_postgres(postgres.code())
        } else if let Some(mysql) = refusal.try_downcast_ref::<MySqlDatabaseError>() {
            Self::of_mysql(mysql.number())
        } else {
            Self::of_sqlite(sqlite_code(refusal)?)
        }
    }

    /// By SQLSTATE, whose first two characters are a class of errors.
    fn of_postgres(code: &str) -> Option<Self> {
        Some(match (code, code.get(..2)?) {
            ("25006", _) => Self::ReadOnly,
            ("53100" | "58030", _) => Self::DiskFull,
            ("53300", _) => Self::NoConnections,
            ("3D000" | "42P01" | "42501", _) | (_, "28") => Self::NoAccess,
            // 25P02 is what the statements after a failed one get, so that one has the real cause.
            ("55P03" | "57014" | "25P02" | "25P03" | "25P04", _) | (_, "40" | "53") => Self::Busy,
            (_, "08" | "57") => Self::Silent,
            _ => return None,
        })
    }

    fn of_mysql(number: u16) -> Option<Self> {
        Some(match number {
            1036 | 1290 | 1792 | 1836 => Self::ReadOnly,
            3 | 1021 | 1030 | 1114 => Self::DiskFull,
            1040 | 1203 | 1226 => Self::NoConnections,
            1044 | 1045 | 1049 | 1142 | 1146 => Self::NoAccess,
            1205 | 1213 | 1317 | 1412 | 1969 | 3024 | 3101 => Self::Busy,
            1047 | 1053 | 1152..=1161 | 1180 | 1927 | 4031 => Self::Silent,
            _ => return None,
        })
    }

    /// The low byte of an extended result code is its kind.
    fn of_sqlite(code: u32) -> Option<Self> {
        Some(match code & 0xFF {
            5 | 6 | 15 => Self::Busy,
            8 => Self::ReadOnly,
            10 | 13 => Self::DiskFull,
            3 | 14 => Self::NoAccess,
            _ => return None,
        })
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.reason())
    }
}

impl std::error::Error for Trouble {}

fn driver_error(cause: &DbErr) -> Option<&sqlx::Error> {
    let (DbErr::Conn(cause) | DbErr::Exec(cause) | DbErr::Query(cause)) = cause else { return None };
    if let RuntimeErr::SqlxError(cause) = cause { Some(cause) } else { None }
}

fn sqlite_code(refusal: &dyn DatabaseError) -> Option<u32> {
    refusal.code()?.parse().ok()
}

/// Whether this answer to COMMIT proves that nothing was stored. A lost link proves nothing, and neither
/// does a server or a pooler that says goodbye.
pub fn commit_was_refused(cause: &DbErr) -> bool {
    const SQLITE_FAILED_WRITE: u32 = 778;
    let Some(sqlx::Error::Database(refusal)) = driver_error(cause) else {
        // Without a connection, nothing was sent.
        return matches!(cause, DbErr::ConnectionAcquire(_) | DbErr::Conn(_));
    };
    if let Some(postgres) = refusal.try_downcast_ref::<PgDatabaseError>() {
        let ended_while_idle = postgres.code() == "25P03";
        ended_while_idle || (postgres.severity() == PgSeverity::Error && !postgres.code().starts_with("08"))
    } else if let Some(mysql) = refusal.try_downcast_ref::<MySqlDatabaseError>() {
        matches!(mysql.number(), 1114 | 1205 | 1213 | 1290 | 1792 | 1836 | 3101 | 4031)
    } else {
        // After other errors of input and output, such as a failed sync, the commit may be in the log.
        sqlite_code(&**refusal).is_some_and(|code| code & 0xFF != 10 || code == SQLITE_FAILED_WRITE)
    }
}

/// Whether another transaction was in a write's way, so that it may work if it reads again.
pub fn is_conflict(cause: &DbErr) -> bool {
    const DEADLOCK: [&str; 2] = ["40P01", "40001"];
    const LOCK_TIMEOUT: &str = "55P03";
    const HEAD_IS_GONE: &str = "22012";
    let Some(sqlx::Error::Database(refusal)) = driver_error(cause) else { return false };
    refusal.is_unique_violation()
        || refusal
            .code()
            .is_some_and(|code| DEADLOCK.contains(&&*code) || code == LOCK_TIMEOUT || code == HEAD_IS_GONE)
}
