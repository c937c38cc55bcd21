//! Creating, editing, clearing and deleting boards.

use std::sync::Arc;

use super::{Draft, Needs, Operation};
use crate::engine::{Caller, Engine};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::board::{Board, DEFAULT_BOARD, Lineage, Settings};
use crate::model::error::{Result, require};
use crate::model::limits::check_id;
use crate::store::{AT_ONCE, Chore, EventRange, Sql, StoredBoard};

pub type SettingsEdit = Box<dyn Fn(&mut Settings) -> Result<()> + Send + Sync>;

enum Edit {
    Create(SettingsEdit),
    Update(SettingsEdit),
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
    const ALONE: bool = true;

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Arc<Board>> {
        let (id, seq) = (&self.id, draft.next_seq());
        if let Edit::Create(edit) = &self.edit {
            require!(
                draft.board(id).is_err(),
                AlreadyExists,
                "There is already a board {id:?}. Change it with updateBoard."
            );
            let board = draft.edited(
                id,
                Lineage { born: seq, incarnation: seq, edited: seq },
                Settings::default(),
                edit,
            )?;
            return Ok(draft.start_incarnation(board, 0));
        }
        let old = draft.board(id)?;
        let afresh = Lineage { incarnation: seq, edited: seq, ..old.lineage };
        let mut settings = old.settings.clone();
        match &self.edit {
            Edit::Update(edit) => {
                let board = draft.edited(id, Lineage { edited: seq, ..old.lineage }, settings, edit)?;
                if board.settings.structure == old.settings.structure {
                    return Ok(draft.update_settings(board));
                }
                require!(
                    sql.board_is_empty(old.incarnation()).await?,
                    BadUserInput,
                    "The settings from order to segmentBy can change only while the board has no entries or \
                     events. Clear it first, or make another board."
                );
                settings = board.settings;
            }
            Edit::Delete => {
                draft.end_incarnation(&old);
                draft.writes.put_board(StoredBoard::new(id, afresh, None));
                return Ok(old);
            }
            Edit::Create(_) | Edit::Clear => {}
        }
        let board = Board::new(id.clone(), afresh, settings)?;
        // A feed that has yet to send the last event must learn that it is gone.
        let all = EventRange {
            board: old.incarnation(),
            user_id: None,
            after: 0,
            before: Seq::MAX,
            newest_first: true,
        };
        let last_event = sql.events(all, 1).await?.pop().map(|event| event.id);
        let pruned = last_event.unwrap_or(draft.boards[&old.incarnation()].stored.pruned);
        draft.end_incarnation(&old);
        Ok(draft.start_incarnation(board, pruned))
    }
}

impl Draft<'_> {
    fn edited(
        &self,
        id: &str,
        lineage: Lineage,
        mut settings: Settings,
        edit: &SettingsEdit,
    ) -> Result<Board> {
        edit(&mut settings)?;
        settings.check()?;
        let board = Board::new(id.into(), lineage, settings)?;
        // A cron line can be well formed and never come true.
        board.window_numbers().try_for_each(|window| board.current_period(window, self.now).map(drop))?;
        Ok(board)
    }

    fn update_settings(&mut self, board: Board) -> Arc<Board> {
        let board = Arc::new(board);
        if board.settings.keep_events.is_some() {
            self.writes.set_chore(&Chore::PruneEvents(board.incarnation()), Some(AT_ONCE));
        }
        self.edits_catalog = true;
        if let Some(draft) = self.boards.get_mut(&board.incarnation()) {
            let edited = StoredBoard::new(&board.id, board.lineage, Some(&board.settings));
            draft.stored =
                StoredBoard { version: draft.stored.version, pruned: draft.stored.pruned, ..edited };
            (draft.board, draft.touched) = (board.clone(), true);
        }
        board
    }

    fn start_incarnation(&mut self, board: Board, pruned: Seq) -> Arc<Board> {
        self.edits_catalog = true;
        let stored = StoredBoard::new(&board.id, board.lineage, Some(&board.settings));
        self.writes.put_board(StoredBoard { pruned, ..stored });
        Arc::new(board)
    }

    /// Its rows can't be reached from now on, and upkeep deletes them a chunk at a time.
    fn end_incarnation(&mut self, board: &Arc<Board>) {
        self.edits_catalog = true;
        self.writes.set_chore(&Chore::PurgeBoard(board.incarnation()), Some(AT_ONCE));
        self.ended.push(board.clone());
    }
}

impl Engine {
    async fn edit_board(&self, caller: &Caller, id: String, edit: Edit) -> Result<Arc<Board>> {
        self.authorize(caller, Action::Administer).await?;
        check_id("The board id", &id)?;
        let deletes_default = matches!(edit, Edit::Delete) && id == DEFAULT_BOARD;
        require!(
            !deletes_default,
            BadUserInput,
            "The board {id:?} can't be deleted. Empty it with clearBoard."
        );
        self.queue.submit(EditBoard { id, edit }).await
    }

    pub async fn create_board(&self, caller: &Caller, id: String, edit: SettingsEdit) -> Result<Arc<Board>> {
        self.edit_board(caller, id, Edit::Create(edit)).await
    }

    pub async fn update_board(&self, caller: &Caller, id: String, edit: SettingsEdit) -> Result<Arc<Board>> {
        self.edit_board(caller, id, Edit::Update(edit)).await
    }

    pub async fn clear_board(&self, caller: &Caller, id: String) -> Result<Arc<Board>> {
        self.edit_board(caller, id, Edit::Clear).await
    }

    /// False if there was no such board.
    pub async fn delete_board(&self, caller: &Caller, id: String) -> Result<bool> {
        match self.edit_board(caller, id, Edit::Delete).await {
            Err(error) if error.code == crate::model::error::Code::NotFound => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }
}
