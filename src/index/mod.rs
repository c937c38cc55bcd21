//! Ordered bytes and change notices. The index finds, counts, slices and stores rows; what they mean is
//! the model's business. All that it holds can be rebuilt from SQL.
//!
//! A board is in the index at one version, with whichever of its rankings have been loaded. A change
//! applies only on top of the version that it starts from.

mod memory;
mod redis;

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;

pub use self::memory::{MemoryIndex, SavedRankings};
pub use self::redis::RedisIndex;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::ranking::key::Layout;
use crate::model::ranking::{Member, Place, RankingId};
use crate::model::time::Time;

/// A place between rows, given as bytes that sort there. Empty means no bound.
pub type Bound = Vec<u8>;

#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// The rows that match.
    pub low: Bound,
    pub high: Bound,
    /// Narrow the page, and not the count.
    pub after: Bound,
    pub before: Bound,
    pub skip: u32,
    pub take: u32,
    pub from_end: bool,
}

#[derive(Clone, Debug)]
pub enum Query {
    Slice(Box<Slice>),
    /// A full page around a member, shifted at either end.
    Around {
        member: String,
        radius: u32,
    },
}

/// Queries on one ranking, answered from one version.
#[derive(Debug)]
pub struct Read {
    pub board: Arc<Board>,
    pub ranking: String,
    pub layout: Layout,
    /// Rows from here on are treated as absent.
    pub end: Bound,
    pub with_details: bool,
    pub queries: Vec<Query>,
}

#[derive(Clone, Debug, Default)]
pub struct Found {
    /// How many rows the ranking has.
    pub size: u32,
    /// The positions of the matching rows.
    pub matching: std::ops::Range<u32>,
    /// Of the first row, or without one, of the slice's `low`.
    pub place: Place,
    /// Joined end to end.
    pub rows: Bytes,
}

#[derive(Clone, Copy, Debug)]
pub struct BoardHead {
    pub version: Seq,
    /// The version of the board's settings.
    pub edited: Seq,
    /// A change is applied in part, so nothing can be read.
    pub torn: bool,
}

#[derive(Debug, Default)]
pub struct Reading {
    /// `None` if the board is not in the index.
    pub head: Option<BoardHead>,
    /// If the ranking is loaded: a version since which it has not changed, and the answers.
    pub ranking: Option<(Seq, Vec<Found>)>,
}

/// New rows for some members of one ranking.
#[derive(Debug)]
pub struct Moves {
    pub ranking: String,
    pub layout: Layout,
    pub members: Vec<Member>,
}

impl Moves {
    pub fn new(board: &Board, ranking: &RankingId, members: Vec<Member>) -> Self {
        Self { ranking: ranking.name(), layout: ranking.layout(board), members }
    }
}

/// Takes a board from one version to another. Rankings that are not loaded are passed over.
#[derive(Debug)]
pub struct Change {
    pub board: Arc<Board>,
    pub from: Seq,
    pub to: Seq,
    pub moves: Vec<Moves>,
    /// Goes to other nodes with the notice: a `Movement` as JSON, or nothing.
    pub movement: String,
}

/// One node's attempt to fill a ranking. Changes apply to it meanwhile, and rows from SQL never replace
/// those that a change has touched. So it is exact once the board reaches the version that SQL had at the end.
#[derive(Clone, Copy)]
pub struct Load<'a> {
    pub board: &'a Board,
    pub ranking: &'a str,
    pub layout: Layout,
    pub token: u32,
}

#[derive(Clone, Copy)]
pub enum LoadStep<'a> {
    Begin,
    /// Numbered from 1.
    Rows(u32, &'a [Member]),
    /// Needs the board at this version or a later one.
    Finish(Seq),
}

/// Called with a board's id, and the `movement` of the change.
pub type OnChange = Arc<dyn Fn(&str, &str) + Send + Sync>;

#[async_trait]
pub trait Index: Send + Sync {
    async fn read(&self, read: Arc<Read>) -> Result<Reading>;

    async fn head(&self, board: &Board) -> Result<Option<BoardHead>>;

    /// Puts an absent board at this version, with no ranking loaded.
    async fn open(&self, board: &Board, version: Seq) -> Result<()>;

    /// Removes a board with its rankings, unless it has moved on from `version`.
    async fn discard(&self, board: &Board, version: Option<Seq>) -> Result<()>;

    /// False if the board is in the index and the change does not fit on it. Safe to repeat.
    async fn apply(&self, change: &Change) -> Result<bool>;

    /// False if the load can't go on: another is under way or done, or its data is gone.
    async fn load(&self, load: Load<'_>, step: LoadStep<'_>) -> Result<bool>;

    /// The names of a board's rankings that are here.
    async fn rankings(&self, board: &Board) -> Result<Vec<String>>;

    /// Keeps a ranking at least until then. With an empty name, it keeps the board alone.
    async fn keep(&self, board: &Board, ranking: &str, until: Time) -> Result<()>;

    /// Removes some of what is no longer kept, and says whether there may be more.
    async fn sweep(&self, now: Time) -> Result<bool>;

    /// Whether it has lost everything since any node last asked, or was never asked.
    async fn was_emptied(&self) -> Result<bool>;

    /// Comes after the node's last write. It may block.
    fn close(&self);

    /// Starts or stops hearing of other nodes' changes to a board.
    fn watch(&self, board_id: &str, watching: bool);

    /// Moves all later commands and the watched boards to this namespace, which keeps one database's rankings
    /// apart from another's. A change starts a new generation; the same name again does nothing.
    fn use_namespace(&self, namespace: &str);

    /// Removes all that another namespace holds, unless a node has used it in the last four seconds or the
    /// index can't tell. A call that is cut short counts as a use, and a later one finishes its work.
    async fn drop_if_unused(&self, namespace: &str) -> Result<()>;

    /// Why the index can't do its work at present, in words that anyone may see.
    fn trouble(&self) -> Option<&'static str>;

    /// `None` while unreachable. It changes whenever the index may have gone back in time.
    fn generation(&self) -> Option<u64>;
}
