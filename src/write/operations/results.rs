//! The two changes that a final result can have: the claim of its prize, and the erasure or merge of its user.

use std::collections::BTreeSet;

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
use crate::model::scoring::merge::with_prize_of;
use crate::model::time::timestamp;
use crate::model::user::status::is_banned;
use crate::store::{Sql, Writes};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

const RESULTS_AT_ONCE: usize = 200;

/// Gives some of an erased user's places on one board to their heir or, where the heir has a place of their own or
/// there is none, to an id that is nobody's.
struct Disown {
    user_id: String,
    heir: Option<String>,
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
        needs.users.extend(self.heir.as_deref());
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<()> {
        // Another node may have finished the erasure, and the id may be someone else's by now.
        if draft.find_user(&self.user_id).is_some() {
            return Ok(());
        }
        let board = draft.find_generation(self.generation);
        board.iter().try_for_each(|board| draft.require_lanes(board.lane()))?;
        let nobody = format!("erased-{:020x}", rand::random::<u128>() >> 48);
        let heir = self.heir.as_deref().filter(|heir| draft.find_user(heir).is_some());
        let results = sql.some_results_of(&self.user_id, self.generation, RESULTS_AT_ONCE).await?;
        let periods =
            BTreeSet::from_iter(results.iter().filter_map(|result| Some((heir?, result.slot.whole()))));
        let heirs_own = sql.results(periods.into_iter()).await?;
        for result in results {
            draft.writes.delete_result(&result);
            let Some(board) = board.as_ref().filter(|board| board.holds_final(result.slot)) else { continue };
            let lists_segments = board.rules_of(result.slot).transfers == Transfers::Move;
            let own = heirs_own.iter().find(|own| own.slot == result.slot.whole());
            if let Some(rewarded) = own.and_then(|own| with_prize_of(board, own, &result)) {
                draft.writes.delete_result(&rewarded);
                draft.writes.add_result(rewarded, lists_segments);
            }
            let place = match heir.filter(|_| own.is_none()) {
                Some(heir) => StoredResult { user_id: heir.into(), ..result },
                None => {
                    let entry = Entry { metadata: None, ..result.entry };
                    StoredResult { user_id: nobody.clone(), entry, prize: None, claim_key: None, ..result }
                }
            };
            if let Some(((group, _), (_, league))) = place.league.zip(board.league()) {
                draft.writes.put_seat(
                    &place.user_id,
                    league,
                    Seat { period: place.slot.period, group, position: 0 },
                );
            }
            draft.writes.add_result(place, lists_segments);
        }
        for board in board.iter().flat_map(|board| board.incarnations()) {
            draft.touch(board.incarnation());
            // A change to the heir then takes this lane, and so comes wholly before or after.
            heir.iter().for_each(|heir| draft.enter_lane(heir, board.incarnation()));
            let changed = [&*self.user_id, &*nobody].into_iter().chain(heir);
            draft.changed_in_past.extend(changed.map(|id| (board.incarnation(), id.to_owned())));
        }
        Ok(())
    }
}

impl Writer {
    pub async fn disown_results(&self, user_id: &str, heir: Option<String>, generation: Seq) -> Result<()> {
        self.submit(Disown { user_id: user_id.into(), heir, generation }).await
    }

    /// No ranking shows a claim, so it is no commit of the board's lane. It locks that only against a merge.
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
        let users = self.store.reads().users([user_id].into_iter()).await?;
        if users.iter().any(|user| user.status.banned) {
            return Err(is_banned(user_id));
        }

        let transaction = self.store.lock(board.lane().into()).await?;
        let stored =
            transaction.sql().results([(user_id, slot)].into_iter()).await?.pop().ok_or_else(missing)?;
        require!(stored.prize.is_some(), BadUserInput, "This result has won no prize.");
        let claim_key = key.map(|key| fingerprint(&(&caller.rights.user_id, key)));
        let mut claimed = StoredResult { claimed_at: Some(self.clock.now()), claim_key, ..stored.clone() };
        let is_first = transaction.sql().claim_prize(&claimed).await?;
        let _ = transaction.commit(Writes::default()).await?;
        if !is_first {
            require!(
                key.is_some() && stored.claim_key == claimed.claim_key,
                AlreadyExists,
                "This prize was claimed at {}.",
                timestamp(stored.claimed_at.unwrap_or_default())
            );
            claimed = stored;
        }
        claimed.shown(board).ok_or_else(missing)
    }
}
