//! A transaction's working copy of the rows that it reads, and its edits to them.

mod account;
mod contests;
mod credentials;
mod finish;
mod gather;
mod history;
mod leagues;
mod merge;
mod moves;
mod rebuild;
mod refs;
mod score;
mod stages;
mod totals;

use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::account::Account;
use self::contests::{AttemptsKey, Contests};
use self::credentials::CredentialEdit;
pub use self::finish::Finished;
pub use self::gather::Needs;
pub use self::history::read_history;
use self::leagues::{Leagues, PlayerKey};
pub use self::merge::EVENTS_PER_MERGE_STEP;
use self::refs::Refs;
use self::totals::TotalDelta;
use super::WriterParts;
use super::lane_cache::LaneCache;
use crate::catalog::Catalog;
use crate::model::Seq;
use crate::model::access::profile::ProfileRules;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::board::{Board, no_such_board};
use crate::model::error::{Error, Result, error};
use crate::model::league::player::Player;
use crate::model::scoring::attempts::Attempts;
use crate::model::scoring::change::Write;
use crate::model::scoring::entry::{Entry, Expiry, Slot};
use crate::model::scoring::event::{Event, EventKind};
use crate::model::scoring::named::NamedWrite;
use crate::model::scoring::segments::{Attribution, Part};
use crate::model::time::Time;
use crate::model::user::User;
use crate::model::user::attributes::{Move, StatedAt};
use crate::store::{Commit, Pruned, Receipt, RefKey, StoredBoard, TierKey, Writes};

/// A board as a commit finds it or leaves it.
#[derive(Clone)]
pub struct BoardState {
    pub board: Arc<Board>,
    pub version: Seq,
    pub pruned: Pruned,
}

/// Why an operation can't run in this transaction, though it may in a later one.
pub enum Deferral {
    NeedsLanes(Lanes),
    UserIsBeingErased,
}

/// What an operation's client must wait for after the commit.
#[derive(Default)]
pub struct Effects {
    /// The incarnations that the index must have.
    pub boards: Vec<Seq>,
    pub edits_catalog: bool,
}

/// How to take back one edit.
enum Undo {
    User(String, Option<Arc<User>>),
    StatedAt(String, Option<StatedAt>),
    Entry(String, Slot, Option<Arc<Entry>>),
    Ref(RefKey, Option<NamedWrite>),
    Player(PlayerKey, Option<Player>),
    Seating(TierKey),
    Attempts(AttemptsKey, Option<Attempts>),
}

fn restore<K: Eq + Hash, V>(edits: &mut HashMap<K, V>, key: K, before: Option<V>) {
    match before {
        Some(value) => edits.insert(key, value),
        None => edits.remove(&key),
    };
}

/// The running operation's work, which a refusal takes back.
#[derive(Default)]
struct Tentative {
    undo: Vec<Undo>,
    totals: Vec<TotalDelta>,
    events: Vec<Event>,
    voided: Vec<(Seq, Seq)>,
    moves: Vec<Move>,
    expiries: Vec<Expiry>,
    cancelled_expiries: Vec<Expiry>,
    effects: Effects,
    deferral: Option<Deferral>,
    /// How many events it has replayed.
    replayed: usize,
}

pub struct Draft<'a> {
    pub catalog: &'a Catalog,
    cache: &'a LaneCache,
    pub profile_rules: &'a ProfileRules,
    pub now: Time,
    /// The last number given out.
    seq: Seq,
    /// The lanes that the transaction holds, and the commits that it follows in them.
    lanes: Lanes,
    heads: Vec<Commit>,
    /// Users' rows are locked as they are read, and not only checked at the commit.
    pub locks_users: bool,

    /// By incarnation.
    boards: HashMap<Seq, BoardState>,
    incarnations: HashMap<String, Seq>,
    accounts: HashMap<String, Account>,
    pub receipts: HashMap<String, Receipt>,
    refs: Refs,
    leagues: Leagues,
    contests: Contests,
    /// The generations that are known to have no events and no entries.
    pub unused: HashSet<Seq>,
    /// Stored events, kept for the next replay, by generation, user and how many were asked for.
    histories: HashMap<(Seq, String, usize), Vec<Event>>,
    /// The periods in which all of a user's stages have been read.
    periods_read: HashSet<(String, Slot)>,
    /// The readings of the names given to users in this transaction.
    new_names: HashSet<String>,
    /// A user whose entries have changed in a way that no event tells, so that a rebuild has to replay them.
    heir_to_replay: Option<String>,

    /// The incarnations that get a new version.
    touched: HashSet<Seq>,
    events: Vec<Event>,
    /// The events that a write under their ref has replaced, by board and id.
    voided: Vec<(Seq, Seq)>,
    moves: Vec<Move>,
    totals: Vec<TotalDelta>,
    credentials: HashMap<String, CredentialEdit>,
    ended: Vec<Arc<Board>>,
    /// The ids whose rows in final rankings have changed, each with the board's incarnation. Not undone.
    pub changed_in_past: Vec<(Seq, String)>,
    edits_boards: bool,
    /// Whether there is anything to commit.
    has_work: bool,
    /// Not undone, so an operation adds to it only once it can't be refused.
    pub writes: Writes,
    tentative: Tentative,
}

impl<'a> Draft<'a> {
    pub fn new(parts: &'a WriterParts, cache: &'a LaneCache, heads: Vec<Commit>) -> Self {
        let real_time = parts.clock.believed();
        Self {
            catalog: &parts.catalog,
            cache,
            profile_rules: &parts.profile_rules,
            now: parts.clock.for_commit(heads.iter().map(|head| head.written_at)),
            seq: heads.iter().map(|head| head.next_seq(real_time)).max().unwrap_or(real_time),
            lanes: heads.iter().map(|head| head.lane).collect(),
            heads,
            locks_users: false,
            boards: HashMap::default(),
            incarnations: HashMap::default(),
            accounts: HashMap::default(),
            receipts: HashMap::default(),
            refs: Refs::default(),
            leagues: Leagues::default(),
            contests: Contests::default(),
            unused: HashSet::default(),
            histories: HashMap::default(),
            periods_read: HashSet::default(),
            new_names: HashSet::default(),
            heir_to_replay: None,
            touched: HashSet::default(),
            events: Vec::new(),
            voided: Vec::new(),
            moves: Vec::new(),
            totals: Vec::new(),
            credentials: HashMap::default(),
            ended: Vec::new(),
            changed_in_past: Vec::new(),
            edits_boards: false,
            has_work: false,
            writes: Writes::default(),
            tentative: Tentative::default(),
        }
    }

    pub fn next_seq(&mut self) -> Seq {
        self.seq += 1;
        self.seq
    }

    /// When a write happened, if it says so. Nothing happens in the future.
    fn time_of(&self, at: Option<Time>) -> Time {
        at.map_or(self.now, |at| at.min(self.now))
    }

    /// Accepts the running operation's work.
    pub fn keep(&mut self) -> Effects {
        let work = &mut self.tentative;
        work.undo.clear();
        work.replayed = 0;
        self.totals.append(&mut work.totals);
        self.events.append(&mut work.events);
        self.voided.append(&mut work.voided);
        self.moves.append(&mut work.moves);
        work.expiries.drain(..).for_each(|expiry| self.writes.add_expiry(expiry));
        work.cancelled_expiries.drain(..).for_each(|expiry| self.writes.cancel_expiry(&expiry));
        self.touched.extend(&work.effects.boards);
        self.has_work = true;
        std::mem::take(&mut work.effects)
    }

    /// Takes it back, so that a bad write fails alone.
    pub fn undo(&mut self) -> Effects {
        for step in std::mem::take(&mut self.tentative).undo.into_iter().rev() {
            match step {
                Undo::User(id, user) => self.account(&id).user = user,
                Undo::StatedAt(id, stated_at) => self.account(&id).stated_at = stated_at,
                Undo::Entry(id, slot, entry) => self.account(&id).entry_mut(slot).current = entry,
                Undo::Ref(key, named) => restore(&mut self.refs.edited, key, named),
                Undo::Player(key, player) => restore(&mut self.leagues.edited_players, key, player),
                Undo::Seating(tier) => *self.leagues.newly_seated.entry(tier).or_default() -= 1,
                Undo::Attempts(key, attempts) => restore(&mut self.contests.edited_attempts, key, attempts),
            }
        }
        Effects::default()
    }

    /// Moves the lanes' heads even if every operation is refused. A batch that read them earlier then has to run
    /// again, at a later time.
    pub fn commit_regardless(&mut self) {
        self.has_work = true;
    }

    /// The error for the operation to return. Its client never sees it.
    pub fn defer(&mut self, deferral: Deferral) -> Error {
        self.tentative.deferral = Some(deferral);
        error!(Unavailable, "The write has to wait.")
    }

    pub fn take_deferral(&mut self) -> Option<Deferral> {
        self.tentative.deferral.take()
    }

    /// Defers the operation unless the transaction holds these lanes.
    pub fn require_lanes(&mut self, lanes: impl Into<Lanes>) -> Result<()> {
        let lanes = lanes.into();
        if self.lanes.contains(lanes) { Ok(()) } else { Err(self.defer(Deferral::NeedsLanes(lanes))) }
    }

    /// Only for a look. To change a board, get it with [`Draft::board`].
    pub fn find_board(&self, id: &str) -> Option<Arc<Board>> {
        self.incarnation(*self.incarnations.get(id)?)
    }

    /// `None` if it has ended.
    pub fn incarnation(&self, incarnation: Seq) -> Option<Arc<Board>> {
        self.boards.get(&incarnation).map(|state| state.board.clone())
    }

    pub fn find_generation(&self, generation: Seq) -> Option<Arc<Board>> {
        let mut boards = self.incarnations.values().filter_map(|incarnation| self.incarnation(*incarnation));
        boards.find(|board| board.generation() == generation)
    }

    pub fn board(&mut self, id: &str) -> Result<Arc<Board>> {
        let board = self.find_board(id).ok_or_else(|| no_such_board(id))?;
        self.require_lanes(board.lane()).map(|()| board)
    }

    pub fn pruned(&self, board: &Board) -> Pruned {
        self.boards[&board.incarnation()].pruned
    }

    /// Gives the board a new version, and makes the client wait until the index has that.
    pub fn touch(&mut self, incarnation: Seq) {
        let held = self.boards.get(&incarnation).is_some_and(|state| self.lanes.contains(state.board.lane()));
        if held && !self.tentative.effects.boards.contains(&incarnation) {
            self.tentative.effects.boards.push(incarnation);
        }
    }

    /// Saves a new board, a new incarnation of one, or new settings.
    pub fn put_board(&mut self, board: Arc<Board>, pruned: Pruned) {
        self.writes.put_board(StoredBoard::new(&board.id, board.lineage, Some(&board.settings), pruned));
        self.edit_boards();
        if let Some(state) = self.boards.get_mut(&board.incarnation()) {
            state.board = board.clone();
            self.touch(board.incarnation());
        }
    }

    pub fn set_pruned(&mut self, board: &Board, pruned: Pruned) {
        self.writes.put_board(StoredBoard::new(&board.id, board.lineage, Some(&board.settings), pruned));
        self.boards.entry(board.incarnation()).and_modify(|state| state.pruned = pruned);
    }

    /// Its rows can't be reached from now on.
    pub fn end_incarnation(&mut self, board: &Arc<Board>) {
        self.edit_boards();
        self.ended.push(board.clone());
    }

    fn edit_boards(&mut self) {
        assert!(self.lanes.contains(Lane::CATALOG), "boards are edited in the catalog's lane");
        self.edits_boards = true;
        self.tentative.effects.edits_catalog = true;
    }

    /// An event of this moment that has no value and no score yet.
    pub fn new_event(
        &self,
        id: Seq,
        kind: EventKind,
        board: &Board,
        user_id: &str,
        token_id: Option<String>,
    ) -> Event {
        Event {
            id,
            board: board.generation(),
            user_id: user_id.into(),
            kind,
            value: None,
            tiebreaks: Vec::new(),
            score: None,
            metadata: None,
            at: self.now,
            recorded_at: self.now,
            token_id,
            voids: None,
            voided: false,
            removed: None,
            reference: None,
            attribution: Attribution::default(),
        }
    }

    /// The event that voids another, given by its id and time. Its score is what the entry is left with.
    /// `undone` is the write that it takes back, if the board's rules can express that.
    pub fn new_voiding(
        &mut self,
        id: Seq,
        board: &Board,
        user_id: &str,
        (voids, at): (Seq, Time),
        undone: Option<Write>,
    ) -> Result<Event> {
        let stage = undone.as_ref().and_then(|write| write.stage.clone());
        let score =
            self.score_after(board, user_id, at, undone.as_ref().map(Write::part).unwrap_or_default())?;
        let attribution = Attribution { stage: stage.map(|stage| stage.id), ..Attribution::default() };
        let (value, tiebreaks) =
            undone.map_or((None, Vec::new()), |write| (Some(write.value), write.tiebreaks));
        let event = self.new_event(id, EventKind::Void, board, user_id, None);
        Ok(Event { value, tiebreaks, score, voids: Some(voids), attribution, ..event })
    }

    /// An event's `score`: that of its entry in the first window, as it is now.
    fn score_after(&mut self, board: &Board, user_id: &str, at: Time, part: Part) -> Result<Option<i64>> {
        let slot = Slot { part, ..Slot::at(board, 0, at)? };
        Ok(self.entry(user_id, slot).and_then(|entry| entry.shown(board, slot, self.now)?.try_into().ok()))
    }

    pub fn record(&mut self, board: &Board, event: Event) {
        self.enter_lane(&event.user_id, board.incarnation());
        self.touch(board.incarnation());
        self.tentative.events.push(event);
    }

    pub fn add_expiries(&mut self, expiries: impl IntoIterator<Item = Expiry>) {
        self.tentative.expiries.extend(expiries);
    }
}
