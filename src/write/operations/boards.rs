//! Creating, editing, clearing and deleting boards.

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::board::{Board, DEFAULT_BOARD, Lineage, Settings};
use crate::model::error::{Result, require};
use crate::model::job::Job;
use crate::model::limits::check_id;
use crate::store::{EventRange, Sql, StoredBoard};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

pub type SettingsEdit = Box<dyn Fn(&mut Settings) -> Result<()> + Send + Sync>;

enum Edit {
    Create(SettingsEdit, Lane),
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
            let board = draft.edited(
                id,
                Lineage { born: seq, incarnation: seq, edited: seq, lane: *lane, commit_order_through: 0 },
                Settings::default(),
                edit,
            )?;
            return Ok(draft.save_board(board, 0));
        }
        let old = draft.board(id)?;
        let afresh = Lineage { incarnation: seq, edited: seq, ..old.lineage };
        let mut settings = old.settings.clone();
        match &self.edit {
            Edit::Update(edit) => {
                let board = draft.edited(id, Lineage { edited: seq, ..old.lineage }, settings, edit)?;
                if board.settings.structure == old.settings.structure {
                    return Ok(draft.save_board(board, draft.pruned(&old)));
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
                draft.retire(&old);
                draft.writes.put_board(StoredBoard::new(id, afresh, None, 0));
                return Ok(old);
            }
            Edit::Create(..) | Edit::Clear => {}
        }
        let board = Board::new(id.clone(), afresh, settings)?;
        // A feed that has yet to send the last event must learn that it is gone.
        let all = EventRange {
            board: old.incarnation(),
            user_id: None,
            after: 0,
            before: Seq::MAX,
            newest_first: true,
            among: None,
        };
        let last_event = sql.events(all, 1).await?.pop().map(|event| event.id);
        let pruned = last_event.unwrap_or(draft.pruned(&old));
        draft.retire(&old);
        Ok(draft.save_board(board, pruned))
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

    fn save_board(&mut self, board: Board, pruned: Seq) -> Arc<Board> {
        let board = Arc::new(board);
        Job::upkeep_of(&board).iter().for_each(|job| self.writes.schedule(job));
        self.put_board(board.clone(), pruned);
        board
    }

    fn retire(&mut self, board: &Arc<Board>) {
        self.end_incarnation(board);
        self.writes.schedule(&Job::PurgeBoard { board: board.incarnation() });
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
