//! Creating, clearing and deleting boards.

use std::sync::Arc;

use super::SettingsEdit;
use crate::catalog::Catalog;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::board::record::WindowRecord;
use crate::model::board::window::Window;
use crate::model::board::{Board, DEFAULT_BOARD, Lineage, Settings};
use crate::model::error::{Code, Result, require};
use crate::model::job::Job;
use crate::model::limits::check_id;
use crate::store::{Pruned, Sql, StoredBoard};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

enum Edit {
    Create(SettingsEdit, Lane),
    Clear,
    Delete,
}

struct EditBoard {
    id: String,
    edit: Edit,
}

impl Operation for EditBoard {
    /// The board as it is afterwards, or as it was deleted.
    type Output = Arc<Board>;
    const KIND: Kind = Kind::Alone;

    fn board(&self) -> Option<&str> {
        Some(&self.id)
    }

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        let own =
            if let Edit::Create(_, lane) = self.edit { lane.into() } else { catalog.lanes_of([&*self.id]) };
        own | Lane::CATALOG
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Arc<Board>> {
        let (id, seq) = (&self.id, draft.next_seq());
        if let Edit::Create(edit, lane) = &self.edit {
            require!(
                draft.find_board(id).is_none(),
                AlreadyExists,
                "There is already a board {id:?}. Change it with updateBoard."
            );
            let board = edit.applied(id, Lineage::new(seq, *lane), Settings::default(), draft.now)?;
            return draft.save_board(board, Pruned::default());
        }
        let old = draft.board(id)?;
        if matches!(self.edit, Edit::Delete) {
            draft.end_generation(&old);
            Job::tidying_after(&old, None).iter().for_each(|job| draft.writes.schedule(job));
            draft.writes.put_board(StoredBoard::new(id, old.lineage.cleared(seq), None, Pruned::default()));
            return Ok(old);
        }

        // With nothing left to rebuild, any new rules hold at once.
        let newest = old.next.as_ref().unwrap_or(&old).settings.clone();
        let mut settings = Settings { notations: Vec::new(), rebuild: None, ..newest };
        settings.structure.windows.iter_mut().for_each(Window::forget_reach);
        settings.records.values_mut().for_each(WindowRecord::clear);
        let board = Board::new(id.clone(), old.lineage.cleared(seq), settings)?;
        // A feed that has yet to send the last event must learn that it is gone.
        let through = sql.last_event(old.generation()).await?.unwrap_or(draft.pruned(&old).through);
        draft.end_generation(&old);
        draft.save_board(board, Pruned { through, recorded_at: None })
    }
}

impl Draft<'_> {
    pub(super) fn save_board(&mut self, board: Board, pruned: Pruned) -> Result<Arc<Board>> {
        let old = self.find_board(&board.id);
        let is_new = old.as_ref().is_none_or(|old| old.generation() != board.generation());
        let is_unused = is_new || self.unused.contains(&board.generation());
        let board =
            Arc::new(board.with_records_in_step(old.as_deref(), self.now, is_unused, || self.next_seq())?);
        let tidying = old.iter().flat_map(|old| Job::tidying_after(old, Some(&board)));
        tidying.chain(Job::upkeep_of(&board)).for_each(|job| self.writes.schedule(&job));
        self.put_board(board.clone(), pruned);
        Ok(board)
    }

    /// Changes what is stored with a board's settings, and is none of its rules: its records or its webhooks.
    pub(super) fn amend_board(
        &mut self,
        board: &Board,
        amend: impl FnOnce(&mut Settings),
    ) -> Result<Arc<Board>> {
        let (lineage, mut settings) =
            (Lineage { edited: self.next_seq(), ..board.lineage }, board.settings.clone());
        amend(&mut settings);
        let amended = Arc::new(Board::new(board.id.clone(), lineage, settings)?);
        self.put_board(amended.clone(), self.pruned(board));
        Ok(amended)
    }

    pub(super) fn retire(&mut self, board: &Arc<Board>) {
        self.end_incarnation(board);
        self.writes.schedule(&Job::PurgeBoard { board: board.incarnation() });
    }

    fn end_generation(&mut self, board: &Arc<Board>) {
        board.incarnations().for_each(|board| self.retire(board));
        self.writes.schedule(&Job::PurgeLedger { generation: board.generation() });
    }
}

impl Writer {
    async fn edit_board(&self, caller: &Caller, id: String, edit: Edit) -> Result<Arc<Board>> {
        self.auth.authorize(caller, Action::Administer).await?;
        check_id("The board id", &id)?;
        let deletes_default = matches!(edit, Edit::Delete) && id == DEFAULT_BOARD;
        require!(
            !deletes_default,
            BadUserInput,
            "The board {id:?} can't be deleted. Empty it with clearBoard."
        );
        self.submit(EditBoard { id, edit }).await
    }

    pub async fn create_board(&self, caller: &Caller, id: String, edit: SettingsEdit) -> Result<Arc<Board>> {
        self.edit_board(caller, id, Edit::Create(edit, self.catalog.emptiest_lane())).await
    }

    pub async fn clear_board(&self, caller: &Caller, id: String) -> Result<Arc<Board>> {
        self.edit_board(caller, id, Edit::Clear).await
    }

    /// False if there was no such board.
    pub async fn delete_board(&self, caller: &Caller, id: String) -> Result<bool> {
        match self.edit_board(caller, id, Edit::Delete).await {
            Err(error) if error.code == Code::NotFound => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }
}
