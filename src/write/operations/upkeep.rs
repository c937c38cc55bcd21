//! The steps of background work that readers can see, and that therefore need a lane. Each checks what it
//! was planned from, so however many nodes try it, it is done once.

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::model::Seq;
use crate::model::board::Board;
use crate::model::board::lane::Lanes;
use crate::model::error::Result;
use crate::model::scoring::decay;
use crate::model::scoring::entry::{Expiry, Slot};
use crate::model::time::Time;
use crate::store::{Pruned, Sql};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

pub(super) fn lanes_of(catalog: &Catalog, incarnations: impl IntoIterator<Item = Seq>) -> Lanes {
    incarnations.into_iter().filter_map(|board| Some(catalog.incarnation(board)?.board.lane())).collect()
}

impl Draft<'_> {
    /// `None` if the incarnation has ended.
    pub(super) fn board_for_upkeep(&mut self, incarnation: Seq) -> Result<Option<Arc<Board>>> {
        let Some(board) = self.incarnation(incarnation) else { return Ok(None) };
        self.require_lanes(board.lane()).map(|()| Some(board))
    }
}

struct Expire(Vec<Expiry>);

impl Operation for Expire {
    type Output = ();
    const KIND: Kind = Kind::Upkeep;

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        lanes_of(catalog, self.0.iter().map(|expiry| expiry.board))
    }

    fn weight(&self) -> usize {
        self.0.len()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs
            .entries
            .extend(self.0.iter().map(|expiry| (expiry.user_id.as_str(), expiry.slot().every_part())));
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<()> {
        let remaining = sql.remaining_expiries(&self.0).await?;
        for expiry in &remaining {
            let board = draft.board_for_upkeep(expiry.board)?;
            let Some(user) = board.and(draft.find_user(&expiry.user_id)) else { continue };
            let whole = expiry.slot();
            for slot in expiry.shares.iter().map(|part| Slot { part: *part, ..whole }).chain([whole]) {
                if let Some(entry) = draft.entry(&user.id, slot) {
                    let rest = (*entry).clone().expire(expiry.value, &expiry.tiebreaks);
                    draft.set_entry(&user, slot, rest.map(Arc::new));
                }
            }
        }
        remaining.iter().for_each(|expiry| draft.writes.delete_expiry(expiry));
        Ok(())
    }
}

struct MarkPruned {
    board: Seq,
    pruned: Pruned,
    /// Of the settings by which the events were chosen.
    edited: Seq,
}

impl Operation for MarkPruned {
    /// Whether they may be deleted.
    type Output = bool;
    const KIND: Kind = Kind::Upkeep;

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        lanes_of(catalog, [self.board])
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.incarnations.insert(self.board);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<bool> {
        let board = draft.board_for_upkeep(self.board)?;
        let Some(board) = board.filter(|board| board.lineage.edited == self.edited) else { return Ok(false) };
        draft.set_pruned(&board, self.pruned.max(draft.pruned(&board)));
        Ok(true)
    }
}

struct DropFaded {
    slot: Slot,
    user_ids: Vec<String>,
    now: Time,
}

impl Operation for DropFaded {
    type Output = ();
    const KIND: Kind = Kind::Upkeep;

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        lanes_of(catalog, [self.slot.board])
    }

    fn weight(&self) -> usize {
        self.user_ids.len()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.entries.extend(self.user_ids.iter().map(|id| (id.as_str(), self.slot)));
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
        let board = draft.board_for_upkeep(self.slot.board)?;
        let Some(half_life) = board.and_then(|board| board.window(self.slot.window).half_life()) else {
            return Ok(());
        };
        for id in &self.user_ids {
            if let Some(user) = draft.find_user(id)
                && draft
                    .entry(id, self.slot)
                    .is_some_and(|entry| decay::is_negligible(entry.score, self.now, half_life))
            {
                draft.set_entry(&user, self.slot, None);
            }
        }
        Ok(())
    }
}

/// Makes the totals of some slots of one board count a user, or leave them out, as the user now is.
struct Recount {
    user_id: String,
    slots: Vec<Slot>,
}

impl Operation for Recount {
    type Output = ();
    const KIND: Kind = Kind::Alone;

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        lanes_of(catalog, self.slots.first().map(|slot| slot.board))
    }

    fn weight(&self) -> usize {
        self.slots.len()
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.entries.extend(self.slots.iter().map(|slot| (self.user_id.as_str(), slot.every_part())));
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<()> {
        let Some(user) = draft.user_even_if_erased(&self.user_id) else { return Ok(()) };
        for slot in &self.slots {
            if draft.board_for_upkeep(slot.board)?.is_some() {
                let entry = draft.entry(&user.id, *slot);
                draft.set_entry(&user, *slot, entry);
                draft.touch(slot.board);
            }
        }
        Ok(())
    }
}

impl Writer {
    /// Takes increments out of their rolling windows.
    pub async fn expire(&self, due: Vec<Expiry>) -> Result<()> {
        self.submit(Expire(due)).await
    }

    /// Tells readers and voidings that these events are gone. False if the board has changed since.
    pub async fn mark_pruned(&self, board: &Board, pruned: Pruned) -> Result<bool> {
        self.submit(MarkPruned { board: board.incarnation(), pruned, edited: board.lineage.edited }).await
    }

    pub async fn drop_faded(&self, slot: Slot, user_ids: Vec<String>, now: Time) -> Result<()> {
        self.submit(DropFaded { slot, user_ids, now }).await
    }

    pub async fn recount(&self, user_id: &str, slots: Vec<Slot>) -> Result<()> {
        self.submit(Recount { user_id: user_id.into(), slots }).await
    }
}
