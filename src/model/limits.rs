//! The API's limits on what users store and ask for, and the checks of text against them.

use crate::model::Metadata;
use crate::model::error::{Result, require};

pub const DEFAULT_PAGE: usize = 10;
/// Rows in a page, ids in a list, changes in a batch.
pub const LIST: usize = 1_000;
pub const RADIUS: usize = 100;
pub const ID_BYTES: usize = 255;
pub const NAME_CHARS: usize = 255;
pub const METADATA_BYTES: usize = 4_096;
pub const ATTRIBUTES: usize = 16;
/// Of one attribute.
pub const VALUES: usize = 16;
/// All of a user's values, each with its attribute's name.
pub const ATTRIBUTE_BYTES: usize = 16_384;
pub const WINDOWS: usize = 8;
pub const TIEBREAKERS: usize = 4;
pub const SEGMENT_ATTRIBUTES: usize = 4;
/// The segments that one write or one entry of a MOVE board can count in.
pub const SEGMENTS: usize = SEGMENT_ATTRIBUTES * VALUES;
/// The most for `stages.best`. A user's overall entry holds that many results.
pub const BEST_STAGES: usize = 1_000;
pub const DECIMALS: u8 = 9;
/// The most for `periodsAgo` and `keepPeriods`, and of a manual window's seasons.
pub const PERIODS: usize = 10_000;
/// The most calendar units in one period.
pub const TIMES: usize = 1_000;
/// Of one window.
pub const PRIZES: usize = 100;
pub const TIERS: usize = 50;
pub const LEAGUE_PRIZES: usize = 200;
/// The most for `maxEntries`. A batch with a newcomer counts the entries.
pub const CAPPED_ENTRIES: usize = 100_000;
pub const SNAPSHOT_RANKS: usize = 1_000_000;
/// Of one board.
pub const WEBHOOKS: usize = 20;
/// The places that a webhook's message lists.
pub const ANNOUNCED_PLACES: usize = 100;
pub const URL_BYTES: usize = 2_048;

pub fn at_most(what: &str, count: usize, limit: usize) -> Result<()> {
    require!(count <= limit, LimitExceeded, "{what} is {count}; the limit is {limit}.");
    Ok(())
}

/// A size, offset or radius as the client sent it.
pub fn count(what: &str, value: i32, limit: usize) -> Result<usize> {
    require!(value >= 0, BadUserInput, "{what} is {value}; it can't be negative.");
    at_most(what, value as usize, limit)?;
    Ok(value as usize)
}

pub fn check_id(what: &str, id: &str) -> Result<()> {
    require!(!id.is_empty(), BadUserInput, "{what} is empty.");
    require!(id.len() <= ID_BYTES, LimitExceeded, "{what} has {} bytes; the limit is {ID_BYTES}.", id.len());
    check_no_nul(what, id)
}

pub fn check_name(what: &str, name: &str) -> Result<()> {
    require!(!name.trim().is_empty(), BadUserInput, "{what} is empty.");
    let chars = name.chars().count();
    require!(chars <= NAME_CHARS, LimitExceeded, "{what} has {chars} characters; the limit is {NAME_CHARS}.");
    check_no_nul(what, name)
}

pub fn check_no_nul(what: &str, text: &str) -> Result<()> {
    require!(!text.contains('\0'), BadUserInput, "{what} contains a NUL character. Remove it.");
    Ok(())
}

pub fn check_metadata(metadata: Option<&Metadata>) -> Result<()> {
    at_most("The size of the metadata in bytes", metadata.map_or(0, String::len), METADATA_BYTES)
}

/// Checks each name as an id, and that none repeats.
pub fn check_distinct_ids<'a>(what: &str, ids: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for id in ids {
        check_id(what, id)?;
        require!(seen.insert(id), BadUserInput, "{what}, {id:?}, is given twice.");
    }
    Ok(())
}
