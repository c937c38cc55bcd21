//! A board's settings, as they are stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::notation::Notation;
use super::record::WindowRecord;
use super::stages::StageRules;
use super::window::{Window, WindowKind};
use crate::model::Metadata;
use crate::model::error::{Result, require};
use crate::model::league::League;
use crate::model::limits::{self, at_most, check_distinct_ids};
use crate::model::scoring::change::Operator;
use crate::model::scoring::decimal::Decimal;
use crate::model::time::{Micros, Time};
use crate::model::webhook::Webhook;

/// A node refuses a board whose stored settings have a later version, or a field that it does not know.
/// It would otherwise rank by part of the rules, and drop the rest when it saves them.
pub const SETTINGS_FORMAT: u8 = 1;

/// Which end of a column is the better one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SortOrder {
    /// For points and sales.
    #[default]
    HighestFirst,
    /// For times and strokes.
    LowestFirst,
}

/// How equal results rank. Under every rule they are listed in the order in which they were reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ties {
    /// 1, 2, 3, 4
    Earliest,
    /// 1, 2, 2, 4
    Shared,
    /// 1, 2, 2, 3
    Dense,
}

/// Who may read a board's rankings and settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    /// Read with a token only.
    Private,
    /// Read by anyone.
    Public,
}

/// What happens to a score when its user changes segment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Transfers {
    /// The whole score moves with the user.
    #[default]
    Move,
    /// Points stay where they were earned.
    Stay,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tiebreaker {
    pub name: String,
    pub order: SortOrder,
    /// Its value in results that were written before it was added.
    pub initial: Option<Decimal>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlayerRules {
    pub operators: Vec<Operator>,
    pub min_value: Option<Decimal>,
    pub max_value: Option<Decimal>,
    pub writes_per_minute: u32,
    /// In a period of the first window.
    pub attempts: Option<u32>,
    #[serde(default)]
    pub guests: bool,
}

/// The settings that give stored entries and events their meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    pub order: SortOrder,
    pub ties: Ties,
    pub decimals: u8,
    pub tiebreakers: Vec<Tiebreaker>,
    pub windows: Vec<Window>,
    pub time_zone: String,
    pub segment_by: Vec<String>,
    #[serde(default)]
    pub transfers: Transfers,
    pub stages: Option<StageRules>,
}

impl Structure {
    pub fn window(&self, window: u8) -> &Window {
        &self.windows[usize::from(window)]
    }

    pub fn window_number(&self, key: &str) -> Option<u8> {
        self.window_numbers().find(|window| self.window(*window).key == key)
    }

    pub fn window_numbers(&self) -> std::ops::Range<u8> {
        0..self.windows.len() as u8
    }

    pub fn attribute_number(&self, name: &str) -> Option<u8> {
        self.segment_by.iter().position(|own| own == name).map(|position| position as u8)
    }
}

/// A change of rules that the board's entries have to be worked out again for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Rebuild {
    Towards(Structure),
    /// With the reason.
    Failed(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The version of this JSON. The first release wrote none.
    #[serde(default)]
    pub format: u8,
    pub structure: Structure,
    pub title: Option<String>,
    pub metadata: Option<Metadata>,
    pub visibility: Visibility,
    pub players: Option<PlayerRules>,
    pub opens_at: Option<Time>,
    pub closes_at: Option<Time>,
    pub keep_events: Option<Micros>,
    /// As it was last set. Its window's record says since when, and what held before.
    pub league: Option<League>,
    /// In a period of the first window.
    pub max_entries: Option<usize>,
    /// Oldest first.
    #[serde(default)]
    pub notations: Vec<Notation>,
    pub rebuild: Option<Rebuild>,
    /// By the windows' keys.
    #[serde(default)]
    pub records: BTreeMap<String, WindowRecord>,
    #[serde(default)]
    pub webhooks: Vec<Webhook>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: SETTINGS_FORMAT,
            structure: Structure {
                order: SortOrder::HighestFirst,
                ties: Ties::Earliest,
                decimals: 3,
                tiebreakers: Vec::new(),
                windows: vec![Window::new("all".into(), WindowKind::AllTime)],
                time_zone: "UTC".into(),
                segment_by: Vec::new(),
                transfers: Transfers::Move,
                stages: None,
            },
            title: None,
            metadata: None,
            visibility: Visibility::Private,
            players: None,
            opens_at: None,
            closes_at: None,
            keep_events: None,
            league: None,
            max_entries: None,
            notations: Vec::new(),
            rebuild: None,
            records: BTreeMap::new(),
            webhooks: Vec::new(),
        }
    }
}

impl Settings {
    pub fn record(&self, window_key: &str) -> &WindowRecord {
        static BLANK: WindowRecord = WindowRecord::BLANK;
        self.records.get(window_key).unwrap_or(&BLANK)
    }

    pub fn record_mut(&mut self, window_key: &str) -> &mut WindowRecord {
        self.records.entry(window_key.into()).or_default()
    }

    pub fn check(&self) -> Result<()> {
        let Structure { decimals, tiebreakers, windows, segment_by, order, transfers, .. } = &self.structure;
        at_most("The number of tiebreakers", tiebreakers.len(), limits::TIEBREAKERS)?;
        at_most("The number of windows", windows.len(), limits::WINDOWS)?;
        at_most("The number of attributes in segmentBy", segment_by.len(), limits::SEGMENT_ATTRIBUTES)?;
        for initial in tiebreakers.iter().filter_map(|column| column.initial) {
            initial.to_units(*decimals).map_err(|error| error.about("A tiebreaker's initial"))?;
        }
        require!(!windows.is_empty(), BadUserInput, "A board needs at least one window.");
        check_distinct_ids("A tiebreaker's name", tiebreakers.iter().map(|column| &column.name))?;
        check_distinct_ids("A window's key", windows.iter().map(|window| &window.key))?;
        check_distinct_ids("An attribute in segmentBy", segment_by.iter())?;
        for window @ Window { key, .. } in windows {
            window.check()?;
            require!(
                window.half_life().is_none() || (tiebreakers.is_empty() && *order == SortOrder::HighestFirst),
                BadUserInput,
                "The window {key:?} has a halfLife, which needs HIGHEST_FIRST and no tiebreakers."
            );
            require!(
                window.half_life().is_none() || *transfers == Transfers::Move,
                BadUserInput,
                "The window {key:?} has a halfLife, which can't be combined with transfers: STAY."
            );
            require!(
                window.rolling().zip(self.keep_events).is_none_or(|(length, kept)| kept >= length),
                BadUserInput,
                "keepEvents is shorter than the rolling window {key:?}."
            );
        }
        for key in self.webhooks.iter().filter_map(|webhook| webhook.window.as_ref()) {
            require!(
                windows.iter().any(|window| window.key == *key),
                BadUserInput,
                "windows: a webhook names the window {key:?}. Keep the window, or delete the webhook first."
            );
        }
        self.structure.stages.iter().try_for_each(|stages| stages.check(self))?;
        self.league.iter().try_for_each(|league| league.check(self))?;
        require!(self.max_entries != Some(0), BadUserInput, "maxEntries must be 1 or more.");
        at_most("maxEntries", self.max_entries.unwrap_or(0), limits::CAPPED_ENTRIES)?;
        self.title.as_deref().map_or(Ok(()), |title| limits::check_name("The title", title))?;
        limits::check_metadata(self.metadata.as_ref())?;
        let open_hours = self.opens_at.zip(self.closes_at);
        require!(
            open_hours.is_none_or(|(from, to)| from < to),
            BadUserInput,
            "closesAt is not after opensAt."
        );
        if let Some(rules) = &self.players {
            let bounds = rules.bounds(*decimals).map_err(|error| error.about("players"))?;
            require!(!bounds.is_empty(), BadUserInput, "players.minValue is above players.maxValue.");
            require!(rules.writes_per_minute > 0, BadUserInput, "players.writesPerMinute must be 1 or more.");
            require!(rules.attempts != Some(0), BadUserInput, "players.attempts must be 1 or more.");
        }
        Ok(())
    }
}

impl PlayerRules {
    pub fn bounds(&self, decimals: u8) -> Result<std::ops::RangeInclusive<i64>> {
        let units = |bound: Option<Decimal>, open| bound.map_or(Ok(open), |bound| bound.to_units(decimals));
        Ok(units(self.min_value, i64::MIN)?..=units(self.max_value, i64::MAX)?)
    }
}
