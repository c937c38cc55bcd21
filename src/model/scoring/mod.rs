//! Writes, the entries that they make, and the ledger that records them.

pub mod attempts;
pub mod change;
pub mod decay;
pub mod decimal;
pub mod entry;
pub mod event;
pub mod late;
pub mod merge;
pub mod named;
pub mod overall;
pub mod replay;
pub mod segments;
