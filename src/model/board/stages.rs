//! The settings of a board whose score is made of stages: levels, races or rounds.

use serde::{Deserialize, Serialize};

use super::{Board, Settings, SortOrder, Transfers};
use crate::model::error::{Result, error, require};
use crate::model::limits::{self, at_most, check_distinct_ids, check_id};
use crate::model::ranking::Measure;
use crate::model::scoring::entry::Slot;
use crate::model::scoring::segments::Part;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageRules {
    pub combine: Measure,
    /// Only a user's best so many stages count.
    pub best: Option<usize>,
    /// With fewer stages, a user has no overall rank.
    pub at_least: usize,
    /// The only stages that exist.
    pub ids: Option<Vec<String>>,
}

/// A stage's id, with the part of each slot that its entries are filed under.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub id: String,
    pub part: Part,
}

impl Stage {
    pub fn new(id: &str) -> Self {
        Self { id: id.to_owned(), part: Part::of_stage(id) }
    }
}

impl StageRules {
    pub fn has(&self, stage: &str) -> bool {
        self.ids.as_ref().is_none_or(|ids| ids.iter().any(|id| id == stage))
    }

    /// Whether every stage of these rules exists under the others too.
    pub fn is_within(&self, other: &Self) -> bool {
        self.ids.as_ref().map_or(other.ids.is_none(), |ids| ids.iter().all(|id| other.has(id)))
    }

    pub(super) fn check(&self, settings: &Settings) -> Result<()> {
        let (rules, count) = (&settings.structure, self.ids.as_ref().map(Vec::len));
        require!(
            rules.transfers == Transfers::Move,
            BadUserInput,
            "stages can't be combined with transfers: STAY."
        );
        if let Some(window) = rules.windows.iter().find(|window| window.sheds_increments()) {
            let key = &window.key;
            return Err(error!(
                BadUserInput,
                "stages can't be combined with the rolling or trending window {key:?}."
            ));
        }
        require!(self.at_least > 0, BadUserInput, "stages.atLeast must be 1 or more.");
        require!(
            self.best != Some(0),
            BadUserInput,
            "stages.best must be 1 or more. Leave it out to count all."
        );
        at_most("stages.best", self.best.unwrap_or(0), limits::BEST_STAGES)?;
        at_most("The number of stages.ids", count.unwrap_or(0), limits::LIST)?;
        check_distinct_ids("A stage's id", self.ids.iter().flatten())?;
        require!(
            count.is_none_or(|count| count >= self.at_least),
            BadUserInput,
            "stages.ids lists fewer stages than stages.atLeast, so nobody could be ranked."
        );
        require!(
            count.is_some() || settings.players.is_none(),
            BadUserInput,
            "stages.ids is required on a board with `players`, or they could invent stages."
        );
        let most_counted = self.best.into_iter().chain(count).min();
        require!(
            rules.order == SortOrder::HighestFirst
                || self.combine == Measure::Average
                || most_counted.is_some_and(|most| self.at_least >= most),
            BadUserInput,
            "The lowest sum leads, so skipping a stage would win. Make stages.atLeast equal to stages.best, or to \
             the number of stages.ids."
        );
        Ok(())
    }
}

impl Board {
    /// The rules by which this slot's entries are made from stages, if they are.
    pub fn overall_rules(&self, slot: Slot) -> Option<&StageRules> {
        self.stages.as_ref().filter(|_| slot.part.is_whole())
    }

    /// `argument` says where the id was given.
    pub fn stage(&self, argument: &str, id: &str) -> Result<Stage> {
        check_id(argument, id)?;
        let Some(rules) = &self.stages else {
            return Err(error!(
                BadUserInput,
                "The board {:?} has no stages, so it takes no {argument}.", self.id
            ));
        };
        require!(
            rules.has(id),
            BadUserInput,
            "The board {:?} has no stage {id:?}. Its stages.ids lists those that exist.",
            self.id
        );
        Ok(Stage::new(id))
    }
}
