//! The ledger is never rewritten. An event keeps the decimals and tiebreakers that the board had when it was
//! written, and is restated in the present ones whenever it is used.

use serde::{Deserialize, Serialize};

use super::stages::Stage;
use super::{Board, Settings, Structure};
use crate::model::Seq;
use crate::model::error::{Result, error, require};
use crate::model::scoring::change::{Operator, Write};
use crate::model::scoring::decimal::Decimal;

/// How the events up to some id were written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notation {
    through: Seq,
    decimals: u8,
    tiebreakers: Vec<String>,
}

impl Notation {
    fn of(rules: &Structure, through: Seq) -> Self {
        let tiebreakers = rules.tiebreakers.iter().map(|column| column.name.clone()).collect();
        Self { through, decimals: rules.decimals, tiebreakers }
    }
}

impl Settings {
    /// With other rules for all that comes after `seq`.
    pub fn with_rules(&self, rules: &Structure, seq: Seq) -> Self {
        let mut settings = Self { structure: rules.clone(), rebuild: None, ..self.clone() };
        settings.records.retain(|key, _| {
            self.structure
                .window_number(key)
                .is_some_and(|old| rules.same_window(&self.structure, old).is_some())
        });
        let so_far = Notation::of(&self.structure, seq);
        if so_far != Notation::of(rules, seq) {
            settings.notations.push(so_far);
        }
        settings
    }
}

impl Board {
    fn earlier_notation(&self, event: Seq) -> Option<&Notation> {
        self.settings.notations.iter().find(|notation| event <= notation.through)
    }

    /// A number that this event holds.
    pub fn as_written(&self, event: Seq, units: i64) -> Decimal {
        let decimals = self.earlier_notation(event).map_or(self.decimals, |notation| notation.decimals);
        Decimal::from_units(units, decimals)
    }

    /// An event's tiebreaks, one for each of the present tiebreakers. One that was added since has its `initial`,
    /// or in an increment adds nothing.
    pub fn tiebreaks_as_written(&self, event: Seq, is_increment: bool, stored: &[i64]) -> Vec<Decimal> {
        let Some(notation) = self.earlier_notation(event) else {
            return stored.iter().map(|units| self.decimal(*units)).collect();
        };
        let mut tiebreaks = Vec::new();
        for column in &self.tiebreakers {
            let own = notation.tiebreakers.iter().zip(stored).find(|(name, _)| **name == column.name);
            let own = own.map(|(_, units)| Decimal::from_units(*units, notation.decimals));
            tiebreaks.push(own.or(column.initial.filter(|_| !is_increment)).unwrap_or(Decimal::ZERO));
        }
        tiebreaks
    }

    /// What a sum that began with this event starts from: the `initial` of each tiebreaker added since.
    pub fn initial_tiebreaks(&self, event: Seq) -> Result<Vec<i64>> {
        let Some(notation) = self.earlier_notation(event) else { return Ok(Vec::new()) };
        let initials = self.tiebreakers.iter().map(|column| {
            let initial = column.initial.filter(|_| !notation.tiebreakers.contains(&column.name));
            initial.unwrap_or(Decimal::ZERO).to_units(self.decimals)
        });
        initials.collect()
    }

    /// A stored write in the present notation. Fails if the present rules would have refused it.
    pub fn restate(&self, mut write: Write) -> Result<Write> {
        let (event, decimals) = (write.seq, self.decimals);
        if self.earlier_notation(event).is_some() {
            let units = |number: Decimal| {
                number.to_units(decimals).map_err(|_| {
                    error!(
                        BadUserInput,
                        "decimals: the event {event} has the number {number}, which a board with {decimals} \
                         decimal places can't hold. Void that event, or choose other decimals."
                    )
                })
            };
            let is_increment = write.operator == Operator::Increment;
            let tiebreaks = self.tiebreaks_as_written(event, is_increment, &write.tiebreaks);
            write.tiebreaks = tiebreaks.into_iter().map(units).collect::<Result<_>>()?;
            write.value = units(self.as_written(event, write.value))?;
        }
        if let (Some(rules), Some(Stage { id, .. })) = (&self.stages, &write.stage) {
            require!(
                rules.has(id),
                BadUserInput,
                "stages.ids: the event {event} is in the stage {id:?}. Void that stage's events, or keep it."
            );
        }
        match self.objection(write.operator, write.value) {
            None => Ok(write),
            Some(objection) => Err(error!(
                BadUserInput,
                "The event {event} breaks these rules: the board {objection}. Void that event, or choose \
                 other windows or transfers."
            )),
        }
    }
}
