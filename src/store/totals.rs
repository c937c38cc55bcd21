//! The sum and the number of members of each segment.

use foldhash::HashMap;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select, Value};

use super::entities::totals::{Column, Entity, Model};
use super::{Sql, Writes};
use crate::model::error::{Error, Result};
use crate::model::ranking::total::Total;
use crate::model::scoring::entry::Slot;

pub(super) const TOTAL_KEY: [Column; 6] =
    [Column::Board, Column::WindowNo, Column::Period, Column::Part, Column::Attribute, Column::Segment];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TotalId {
    pub slot: Slot,
    pub attribute: u8,
    pub value: String,
}

fn total_key(TotalId { slot, attribute, value }: &TotalId) -> Vec<Value> {
    let (window, attribute) = (i16::from(slot.window), i16::from(*attribute));
    vec![
        slot.board.into(),
        window.into(),
        slot.period.into(),
        slot.part.to_string().into(),
        attribute.into(),
        value.into(),
    ]
}

fn total(row: Model) -> Result<(TotalId, Total)> {
    let part = row.part.parse().map_err(Error::internal)?;
    let slot = Slot { board: row.board, window: row.window_no as u8, period: row.period, part };
    let sum = row.total.parse().map_err(Error::internal)?;
    let total = Total { sum, members: row.members, reached: (row.reached_at, row.reached) };
    Ok((TotalId { slot, attribute: row.attribute as u8, value: row.segment }, total))
}

pub(super) fn in_period(slot: Slot) -> Select<Entity> {
    Entity::find()
        .filter(Column::Board.eq(slot.board))
        .filter(Column::WindowNo.eq(i16::from(slot.window)))
        .filter(Column::Period.eq(slot.period))
}

impl Sql<'_> {
    pub async fn totals(&self, ids: impl Iterator<Item = &TotalId>) -> Result<HashMap<TotalId, Total>> {
        self.find::<Entity>(&TOTAL_KEY, ids.map(total_key).collect()).await?.into_iter().map(total).collect()
    }

    /// The next of a period's totals, in all its parts and attributes. Empty once there are no more.
    pub async fn totals_of_period(
        &self,
        period: Slot,
        after: Option<&TotalId>,
        limit: usize,
    ) -> Result<Vec<(TotalId, Total)>> {
        // Plain ranges of the key, nearest first. Not every database reads "after this key" as one.
        let ranges = after.map_or(vec![Condition::all()], |TotalId { slot, attribute, value }| {
            let (part, attribute) = (slot.part.to_string(), i16::from(*attribute));
            let same_part = Condition::all().add(Column::Part.eq(&part));
            vec![
                same_part.clone().add(Column::Attribute.eq(attribute)).add(Column::Segment.gt(value)),
                same_part.add(Column::Attribute.gt(attribute)),
                Condition::all().add(Column::Part.gt(part)),
            ]
        });
        let in_order =
            TOTAL_KEY[3..].iter().fold(in_period(period), |select, column| select.order_by_asc(*column));
        let rows = self.first_rows_among(in_order.limit(limit as u64), ranges).await?;
        rows.into_iter().map(total).collect()
    }

    /// An attribute's next totals by value, from just after `after`.
    pub(super) async fn totals_after(
        &self,
        slot: Slot,
        attribute: u8,
        after: &str,
        limit: usize,
    ) -> Result<Vec<(TotalId, Total)>> {
        let select = in_period(slot)
            .filter(Column::Part.eq(slot.part.to_string()))
            .filter(Column::Attribute.eq(i16::from(attribute)))
            .filter(Column::Segment.gt(after))
            .order_by_asc(Column::Segment);
        self.all(select.limit(limit as u64)).await?.into_iter().map(total).collect()
    }
}

impl Writes {
    pub fn set_total(&mut self, id: &TotalId, total: Option<&Total>) {
        let Some(total) = total else { return self.deleted.totals.push(total_key(id)) };
        self.totals.push(Model {
            board: id.slot.board,
            window_no: id.slot.window.into(),
            period: id.slot.period,
            part: id.slot.part.into(),
            attribute: id.attribute.into(),
            segment: id.value.clone(),
            total: total.sum.to_string(),
            members: total.members,
            reached_at: total.reached.0,
            reached: total.reached.1,
        });
    }
}
