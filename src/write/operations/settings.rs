//! Changing a board's settings: at once where its entries can stay or are few, and otherwise by a rebuild.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::catalog::Catalog;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::board::rule_change::RuleChange;
use crate::model::board::window::Window;
use crate::model::board::{Board, Lineage, Rebuild, Settings, Structure};
use crate::model::error::{Result, error};
use crate::model::job::{Job, RebuildProgress};
use crate::model::limits::check_id;
use crate::model::scoring::event::Event;
use crate::model::time::Time;
use crate::store::{EventRange, Sql};
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

/// A board with fewer events than this, and fewer entries, is rebuilt in the commit that changes its rules.
const SMALL_BOARD: usize = 5_000;
/// For a larger one the client waits this long, in which a board of some tens of thousands is done.
const WAIT_FOR_REBUILD: Duration = Duration::from_secs(3);
const LOOK_AT_REBUILD_EVERY: Duration = Duration::from_millis(50);

pub struct SettingsEdit {
    #[allow(clippy::type_complexity, reason = "it has one use")]
    pub apply: Box<dyn Fn(&mut Settings) -> Result<()> + Send + Sync>,
    /// Whether it gives any setting of the [`Structure`]. Only then does it replace rules that are under way.
    pub names_rules: bool,
}

impl SettingsEdit {
    pub(super) fn applied(
        &self,
        id: &str,
        lineage: Lineage,
        mut settings: Settings,
        now: Time,
    ) -> Result<Board> {
        (self.apply)(&mut settings)?;
        settings.check()?;
        let board = Board::new(id.into(), lineage, settings)?;
        // A cron line can be well formed and never come true.
        for window in board.window_numbers() {
            board.current_period(window, now)?;
            board.snapshot_due(window, now)?;
        }
        Ok(board)
    }
}

struct UpdateBoard {
    id: String,
    edit: SettingsEdit,
    drop_windows: Vec<String>,
}

impl Operation for UpdateBoard {
    type Output = Arc<Board>;
    const KIND: Kind = Kind::Alone;

    fn board(&self) -> Option<&str> {
        Some(&self.id)
    }

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        catalog.lanes_of([&*self.id]) | Lane::CATALOG
    }

    /// It may replay a small board, which is work for the bulk threads.
    fn weight(&self) -> usize {
        if self.edit.names_rules { crate::model::limits::LIST } else { 1 }
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(&self.id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<Arc<Board>> {
        let old = draft.board(&self.id)?;
        let (lineage, pruned) = (Lineage { edited: draft.next_seq(), ..old.lineage }, draft.pruned(&old));
        let is_unused = sql.last_event(old.generation()).await?.is_none()
            && sql.owners_of_entries(old.incarnation(), 1).await?.is_empty()
            && pruned.recorded_at.is_none();
        draft.unused.extend(is_unused.then_some(old.generation()));
        if !self.edit.names_rules {
            let board = self.edit.applied(&self.id, lineage, old.settings.clone(), draft.now)?;
            board.next.iter().try_for_each(|next| next.settings.check())?;
            return draft.save_board(board, pruned);
        }

        old.require_settled(draft.now)?;
        let (others, rules) = self.plan(draft, sql, &old).await?;
        if let Some(next) = old.next.as_ref().filter(|next| next.settings.structure == rules) {
            let board =
                with_rebuild(&old, Lineage { next: Some(next.incarnation()), ..lineage }, others, rules)?;
            return check_old_rules(&board).and_then(|()| draft.save_board(board, pruned));
        }
        old.next.iter().for_each(|next| draft.retire(next));
        if old.can_become(&rules) {
            let settings = Settings { structure: rules, ..others };
            let board = Board::new(self.id.clone(), Lineage { next: None, ..lineage }, settings)?;
            return draft.save_board(board, pruned);
        }

        let next = draft.next_seq();
        let board = with_rebuild(&old, Lineage { next: Some(next), ..lineage }, others, rules)?;
        match read_if_small(sql, &old).await? {
            Some(histories) => draft.rebuild_at_once(sql, Arc::new(board), histories).await,
            None => {
                check_old_rules(&board)?;
                draft.writes.schedule(&Job::Rebuild { board: next, progress: RebuildProgress::default() });
                draft.save_board(board, pruned)
            }
        }
    }
}

impl UpdateBoard {
    /// The edited settings, and the rules among them as they can be carried out.
    async fn plan(&self, draft: &Draft<'_>, sql: &Sql<'_>, old: &Board) -> Result<(Settings, Structure)> {
        let mut settings = Settings { rebuild: None, ..old.settings.clone() };
        settings.structure.windows.iter_mut().for_each(Window::forget_reach);
        let new = self.edit.applied(&self.id, old.lineage, settings, draft.now)?;
        let is_empty = sql.last_event(old.generation()).await?.is_none()
            && sql.owners_of_entries(old.incarnation(), 1).await?.is_empty();
        let change = RuleChange {
            old,
            new: &new,
            dropped_through: draft.pruned(old).recorded_at,
            drop_windows: &self.drop_windows,
            now: draft.now,
        };
        change.check_final_periods()?;
        let rules = if is_empty { new.settings.structure.clone() } else { change.plan()? };
        Ok((new.settings, rules))
    }
}

/// The board under its old rules, with the other settings as edited, on its way to the new rules.
fn with_rebuild(old: &Board, lineage: Lineage, others: Settings, rules: Structure) -> Result<Board> {
    let (structure, rebuild) = (old.settings.structure.clone(), Some(Rebuild::Towards(rules)));
    Board::new(old.id.clone(), lineage, Settings { structure, rebuild, ..others })
}

/// The other settings apply at once, so until the switch they have to suit the old rules too.
fn check_old_rules(board: &Board) -> Result<()> {
    board.settings.check().map_err(|cause| {
        error!(
            BadUserInput,
            "{cause} That is by the old rules, which hold during the rebuild. Change it afterwards."
        )
    })
}

/// Each user of the board with all their events, unless the board is too large for that.
async fn read_if_small(sql: &Sql<'_>, board: &Board) -> Result<Option<BTreeMap<String, Vec<Event>>>> {
    let owners = sql.owners_of_entries(board.incarnation(), SMALL_BOARD).await?;
    let events = sql.events(EventRange::after(board.generation(), 0), SMALL_BOARD).await?;
    if owners.len().max(events.len()) == SMALL_BOARD {
        return Ok(None);
    }
    let mut histories: BTreeMap<_, _> = owners.into_iter().map(|id| (id, Vec::new())).collect();
    events.into_iter().for_each(|event| histories.entry(event.user_id.clone()).or_default().push(event));
    Ok(Some(histories))
}

impl Writer {
    pub async fn update_board(
        &self,
        caller: &Caller,
        id: String,
        edit: SettingsEdit,
        drop_windows: Vec<String>,
    ) -> Result<Arc<Board>> {
        self.auth.authorize(caller, Action::Administer).await?;
        check_id("The board id", &id)?;
        let names_rules = edit.names_rules;
        let board = self.submit(UpdateBoard { id, edit, drop_windows }).await?;

        let began = Instant::now();
        while names_rules && board.next.is_some() && began.elapsed() < WAIT_FOR_REBUILD {
            tokio::time::sleep(LOOK_AT_REBUILD_EVERY).await;
            let known = self.catalog.board(&board.id).map(|known| known.board.clone());
            let has_ended = |known: &Arc<Board>| {
                known.lineage.edited > board.lineage.edited && known.lineage.next != board.lineage.next
            };
            if let Some(later) = known.filter(has_ended) {
                return Ok(later);
            }
        }
        Ok(board)
    }
}
