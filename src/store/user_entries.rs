//! One user's entries, across boards, windows and periods.

use sea_orm::{ColumnTrait, Condition, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, Select};

use super::Sql;
use super::entities::entries::{Column, Entity, Model};
use super::entries::{ENTRY_KEY, UserEntry, entry};
use crate::model::Seq;
use crate::model::error::Result;
use crate::model::scoring::entry::Slot;

/// Most users have fewer entries than this in all.
const PAGE: usize = 32;

/// The entries that a change to their users must reach at once.
#[derive(Default)]
pub struct RecentEntries {
    /// At least the newest entry in each window of each board. Each comes with all its parts, some maybe twice.
    pub entries: Vec<UserEntry>,
    /// Pairs of a user and a board on which they may have older entries than those.
    pub with_older: Vec<(String, Seq)>,
}

fn of_user(user_id: &str, order: Order, limit: usize) -> Select<Entity> {
    let theirs = Entity::find().filter(Column::UserId.eq(user_id)).limit(limit as u64);
    ENTRY_KEY[1..].iter().fold(theirs, |select, column| select.order_by(*column, order.clone()))
}

impl Sql<'_> {
    /// Its cost grows with the number of a user's boards and windows, but not with their past.
    pub async fn recent_entries(&self, user_ids: impl Iterator<Item = &str>) -> Result<RecentEntries> {
        let keys = user_ids.map(|id| vec![id.into()]).collect();
        let mut rows = self.find_last::<Entity>(&[Column::UserId], keys, &ENTRY_KEY[1..], PAGE).await?;
        rows.sort_unstable_by(|left, right| {
            let place = |row: &Model| (row.board, row.window_no, row.period);
            (&right.user_id, place(right), &right.part).cmp(&(&left.user_id, place(left), &left.part))
        });
        let mut recent = RecentEntries::default();
        let mut further = Vec::new();
        for first_page in rows.chunk_by(|left, right| left.user_id == right.user_id) {
            let mut last = first_page.get(PAGE - 1).cloned();
            while let Some(row) = last {
                recent.with_older.push((row.user_id.clone(), row.board));
                if !row.part.is_empty() {
                    let slot = Slot::new(row.board, row.window_no as u8, row.period).every_part();
                    recent.entries.extend(self.entries([(&*row.user_id, slot)].into_iter()).await?);
                }
                let page = self.page_past_window(&row).await?;
                last = page.get(PAGE - 1).cloned();
                further.extend(page);
            }
        }
        recent.entries.extend(rows.into_iter().chain(further).map(entry).collect::<Result<Vec<_>>>()?);
        Ok(recent)
    }

    /// Goes on towards lower keys, leaving out the rest of this row's window.
    async fn page_past_window(&self, row: &Model) -> Result<Vec<Model>> {
        let same_board = of_user(&row.user_id, Order::Desc, PAGE)
            .filter(Column::Board.eq(row.board))
            .filter(Column::WindowNo.lt(row.window_no));
        let mut page = if row.window_no > 0 { self.all(same_board).await? } else { Vec::new() };
        if page.len() < PAGE {
            page.extend(
                self.all(
                    of_user(&row.user_id, Order::Desc, PAGE - page.len()).filter(Column::Board.lt(row.board)),
                )
                .await?,
            );
        }
        Ok(page)
    }

    /// In every window and period, for pairs of a user and a board.
    pub async fn entries_on_boards(
        &self,
        pairs: impl Iterator<Item = (&str, Seq)>,
    ) -> Result<Vec<UserEntry>> {
        let keys = pairs.map(|(user_id, board)| vec![user_id.into(), board.into()]).collect();
        self.find::<Entity>(&ENTRY_KEY[..2], keys).await?.into_iter().map(entry).collect()
    }

    /// The users of some of a board's entries, one for each.
    pub async fn owners_of_entries(&self, board: Seq, limit: usize) -> Result<Vec<String>> {
        let ids = Entity::find().select_only().column(Column::UserId).filter(Column::Board.eq(board));
        self.pools.timed(ids.limit(limit as u64).into_tuple().all(self)).await
    }

    /// The next slots, all of one board, in which the segments' totals don't yet know whether the user is hidden.
    pub async fn miscounted_slots(
        &self,
        user_id: &str,
        hidden: bool,
        after: Option<Slot>,
        limit: usize,
    ) -> Result<Vec<Slot>> {
        let in_a_segment = Column::Segments.is_not_null();
        let miscounted =
            of_user(user_id, Order::Asc, limit).filter(Column::Hidden.ne(hidden)).filter(in_a_segment);
        // Plain ranges of the key, nearest first. Not every database reads "after this key" as one.
        let ranges = after.map_or(vec![Condition::all()], |Slot { board, window, period, part }| {
            let (same_board, window) = (Condition::all().add(Column::Board.eq(board)), i16::from(window));
            let same_window = same_board.clone().add(Column::WindowNo.eq(window));
            vec![
                same_window.clone().add(Column::Period.eq(period)).add(Column::Part.gt(part.to_string())),
                same_window.add(Column::Period.gt(period)),
                same_board.add(Column::WindowNo.gt(window)),
                Condition::all().add(Column::Board.gt(board)),
            ]
        });
        let rows = self.first_rows_among(miscounted, ranges).await?;
        let mut slots = rows.into_iter().map(|row| Ok(entry(row)?.1)).collect::<Result<Vec<_>>>()?;
        let board = slots.first().map(|slot| slot.board);
        slots.retain(|slot| Some(slot.board) == board);
        Ok(slots)
    }
}
