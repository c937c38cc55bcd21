//! The two changes that a final result can have: the claim of its prize, and the erasure of its user.

use crate::catalog::{Catalog, named};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::board::{Transfers, no_such_board};
use crate::model::digest::fingerprint;
use crate::model::error::{Result, error, require};
use crate::model::league::Seat;
use crate::model::limits::check_id;
use crate::model::ranking::result::{FinalResult, StoredResult, parse_result_id};
use crate::model::scoring::entry::Entry;
use crate::model::time::timestamp;
use crate::store::{Sql, Writes};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

const RESULTS_AT_ONCE: usize = 200;

/// Gives some of an erased user's places on one board to an id that is nobody's.
struct Disown {
    user_id: String,
    generation: Seq,
}

impl Operation for Disown {
    type Output = ();
    const KIND: Kind = Kind::Alone;

    /// Names one to begin with, since the board is known only by its generation.
    fn lanes(&self, _: &Catalog) -> Lanes {
        Lane::CATALOG.into()
    }

    fn weight(&self) -> usize {
        RESULTS_AT_ONCE
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.generations.insert(self.generation);
        needs.users.insert(&self.user_id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<()> {
        // Another node may have finished the erasure, and the id may be someone else's by now.
        if draft.find_user(&self.user_id).is_some() {
            return Ok(());
        }
        let board = draft.find_generation(self.generation);
        board.iter().try_for_each(|board| draft.require_lanes(board.lane()))?;
        let nobody = format!("erased-{:020x}", rand::random::<u128>() >> 48);
        for result in sql.some_results_of(&self.user_id, self.generation, RESULTS_AT_ONCE).await? {
            draft.writes.delete_result(&result);
            let Some(board) = board.as_ref().filter(|board| board.holds_final(result.slot)) else { continue };
            if let Some(((group, _), (_, league))) = result.league.zip(board.league()) {
                draft.writes.put_seat(
                    &nobody,
                    league,
                    Seat { period: result.slot.period, group, position: 0 },
                );
            }
            let lists_segments = board.rules_of(result.slot).transfers == Transfers::Move;
            let entry = Entry { metadata: None, ..result.entry };
            let place =
                StoredResult { user_id: nobody.clone(), entry, prize: None, claim_key: None, ..result };
            draft.writes.add_result(place, lists_segments);
        }
        for board in board.iter().flat_map(|board| board.incarnations()) {
            draft.touch(board.incarnation());
            draft
                .changed_in_past
                .extend([&self.user_id, &nobody].map(|id| (board.incarnation(), id.clone())));
        }
        Ok(())
    }
}

impl Writer {
    pub async fn disown_results(&self, user_id: &str, generation: Seq) -> Result<()> {
        self.submit(Disown { user_id: user_id.into(), generation }).await
    }

    /// Takes no lane, since no ranking shows a claim.
    pub async fn claim_prize(
        &self,
        caller: &Caller,
        board_id: &str,
        result_id: &str,
        key: Option<&str>,
    ) -> Result<FinalResult> {
        check_id("The board id", board_id)?;
        key.map_or(Ok(()), |key| check_id("The idempotency key", key))?;
        let (user_id, slot) = parse_result_id(result_id)?;
        // The period may have become final on another node a moment ago.
        self.catalog.refresh_promptly().await?;
        let (user_id, known) = (&*user_id, self.catalog.board(board_id));
        self.auth.authorize(caller, Action::UseResults(named(board_id, known.as_ref()), user_id)).await?;
        let board = &known.ok_or_else(|| no_such_board(board_id))?.board;
        let missing = || error!(NotFound, "The board {board_id:?} has no such result.");
        board.holds_final(slot).ok_or_else(missing)?;
        let read = async || {
            self.store.reads().results([(user_id, slot)].into_iter()).await?.pop().ok_or_else(missing)
        };

        let stored = read().await?;
        require!(stored.prize.is_some(), BadUserInput, "This result has won no prize.");
        let claim_key = key.map(|key| fingerprint(&(&caller.rights.user_id, key)));
        let mut claimed = StoredResult { claimed_at: Some(self.clock.now()), claim_key, ..stored };
        let transaction = self.store.lock(Lanes::NONE).await?;
        let is_first = transaction.sql().claim_prize(&claimed).await?;
        let _ = transaction.commit(Writes::default()).await?;
        if !is_first {
            let earlier = read().await?;
            require!(
                key.is_some() && earlier.claim_key == claimed.claim_key,
                AlreadyExists,
                "This prize was claimed at {}.",
                timestamp(earlier.claimed_at.unwrap_or_default())
            );
            claimed = earlier;
        }
        claimed.shown(board).ok_or_else(missing)
    }
}
