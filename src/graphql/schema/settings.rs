//! A board's settings as clients give them.

use async_graphql::{ID, InputObject, MaybeUndefined};

use super::inputs::strings;
use super::leagues::LeagueInput;
use super::scalars::{DateTime, Duration, Json, Score};
use super::window_inputs::WindowInput;
use crate::model::board::stages::StageRules;
use crate::model::board::{PlayerRules, Settings, SortOrder, Tiebreaker, Ties, Transfers, Visibility};
use crate::model::error::{Result, require};
use crate::model::limits;
use crate::model::ranking::Measure;
use crate::model::scoring::change::Operator;
use crate::write::SettingsEdit;

const DEFAULT_WRITES_PER_MINUTE: u32 = 60;

/// What is omitted stays, also within `players`, a window or a tiebreaker, and null restores a default.
/// The settings from `order` to `stages` are its rules: see `updateBoard`.
#[derive(Default, InputObject)]
pub struct BoardSettings {
    /// Default HIGHEST_FIRST.
    order: MaybeUndefined<SortOrder>,
    /// Default EARLIEST.
    ties: MaybeUndefined<Ties>,
    /// 0 to 9, default 3. A score times 10^decimals fits a signed 64-bit integer, or is OUT_OF_RANGE.
    decimals: MaybeUndefined<i32>,
    /// Further columns, compared in turn when scores are equal. List all that the board is to have.
    tiebreakers: MaybeUndefined<Vec<TiebreakerInput>>,
    /// One write counts in each. List all that the board is to have. Default: one all-time window with the key `all`.
    windows: MaybeUndefined<Vec<WindowInput>>,
    /// An IANA name, default UTC.
    time_zone: MaybeUndefined<String>,
    /// User attributes, such as `region`, whose values each get a ranking and a total.
    segment_by: MaybeUndefined<Vec<String>>,
    /// Default MOVE.
    transfers: MaybeUndefined<Transfers>,
    /// Default: none. It is replaced whole, and can be turned on or off only on a board without results.
    stages: MaybeUndefined<StageRulesInput>,
    /// A name to show.
    title: MaybeUndefined<String>,
    /// Shown to all who can read the board.
    metadata: MaybeUndefined<Json>,
    /// Default PRIVATE, for the board `default` too.
    visibility: MaybeUndefined<Visibility>,
    /// Default: players write nothing.
    players: MaybeUndefined<PlayerRulesInput>,
    /// Before this, by the server's clock, all but admins get BOARD_CLOSED. The board stays readable.
    opens_at: MaybeUndefined<DateTime>,
    /// From this on, by the server's clock, all but admins get BOARD_CLOSED. The board stays readable.
    closes_at: MaybeUndefined<DateTime>,
    /// How long the ledger is kept; no shorter than the longest rolling window. Default: for ever.
    keep_events: MaybeUndefined<Duration>,
    /// Default: none. It is replaced whole. It starts, changes or ends with the next period, or at once on a board
    /// that has had no writes.
    league: MaybeUndefined<LeagueInput>,
    /// How many users a period of the first window takes, at most 100,000. After that, newcomers get BOARD_FULL.
    max_entries: MaybeUndefined<i32>,
}

/// Each write names a stage, and applies to the user's result there. Every stage has its own ranking, and the
/// board's ranking combines a user's stages, in each window, period and segment. Stages need no setting up, and
/// a board may have millions. Tiebreaks are summed over the stages that count. A write's reply describes its stage.
/// Where the lowest sum leads, skipping must not win: `atLeast` has to equal `best`, or the number of `ids`.
#[derive(InputObject)]
struct StageRulesInput {
    /// How the stages that count make the overall score.
    #[graphql(default)]
    combine: Measure,
    /// Only a user's best so many stages count, at most 1,000. Default: all.
    best: Option<i32>,
    /// A user with fewer stages is ranked in those, and not overall.
    #[graphql(default = 1)]
    at_least: i32,
    /// The only stages that exist, at most 1,000. Required if players may write, or they could invent more.
    ids: Option<Vec<ID>>,
}

impl StageRulesInput {
    fn to_rules(&self) -> StageRules {
        let count = |given: i32| given.max(0) as usize;
        let ids = self.ids.clone().map(strings);
        StageRules { combine: self.combine, best: self.best.map(count), at_least: count(self.at_least), ids }
    }
}

/// What a player may do to their own score. What is omitted stays, and null restores a default.
#[derive(InputObject)]
struct PlayerRulesInput {
    /// The writes that they may make. Required on a board that has no `players` yet.
    operators: MaybeUndefined<Vec<Operator>>,
    /// A value below this is OUT_OF_RANGE.
    min_value: MaybeUndefined<Score>,
    /// A value above this is OUT_OF_RANGE.
    max_value: MaybeUndefined<Score>,
    /// Per player and node, default 60; beyond it, RATE_LIMITED.
    writes_per_minute: MaybeUndefined<i32>,
    /// Writes that a player may make in a period of the first window, across nodes; then NO_ATTEMPTS_LEFT. A void
    /// gives one back. Default: no limit.
    attempts: MaybeUndefined<i32>,
    /// Guests may read this board, and write by these rules. So may every other player. Default false.
    guests: MaybeUndefined<bool>,
}

/// A column that decides between equal scores. If the board has one of this name, what is omitted stays.
#[derive(InputObject)]
struct TiebreakerInput {
    /// What it measures.
    name: String,
    /// Which values lead. Default HIGHEST_FIRST.
    order: MaybeUndefined<SortOrder>,
    /// Its value in results that were written before it was added. Required on a board that has any.
    initial: Option<Score>,
}

/// A setting after an edit: the old value if it was omitted, and `None` if it was null.
pub(super) fn edited<Given, T>(
    given: &MaybeUndefined<Given>,
    old: Option<T>,
    convert: impl Fn(&Given) -> T,
) -> Option<T> {
    match given {
        MaybeUndefined::Undefined => old,
        MaybeUndefined::Null => None,
        MaybeUndefined::Value(value) => Some(convert(value)),
    }
}

impl TiebreakerInput {
    fn to_tiebreaker(&self, existing: &[Tiebreaker]) -> Tiebreaker {
        let old = existing.iter().find(|column| column.name == self.name);
        let order = edited(&self.order, old.map(|old| old.order), |order| *order);
        let initial = self.initial.map(|score| score.0).or(old.and_then(|old| old.initial));
        Tiebreaker { name: self.name.clone(), order: order.unwrap_or_default(), initial }
    }
}

impl PlayerRulesInput {
    fn to_rules(&self, old: Option<&PlayerRules>) -> Result<PlayerRules> {
        require!(
            old.is_some() || !self.operators.is_undefined(),
            BadUserInput,
            "The board has no `players` rules yet, so give players.operators: the writes that they may make."
        );
        let operators = edited(&self.operators, old.map(|old| old.operators.clone()), |operators| {
            without_repeats(operators)
        });
        let writes_per_minute =
            edited(&self.writes_per_minute, old.map(|old| old.writes_per_minute), |rate| {
                (*rate).max(0) as u32
            });
        Ok(PlayerRules {
            operators: operators.unwrap_or_default(),
            guests: edited(&self.guests, old.map(|old| old.guests), |guests| *guests).unwrap_or_default(),
            min_value: edited(&self.min_value, old.and_then(|old| old.min_value), |score| score.0),
            max_value: edited(&self.max_value, old.and_then(|old| old.max_value), |score| score.0),
            writes_per_minute: writes_per_minute.unwrap_or(DEFAULT_WRITES_PER_MINUTE),
            attempts: edited(&self.attempts, old.and_then(|old| old.attempts), |count| {
                (*count).max(0) as u32
            }),
        })
    }
}

fn without_repeats(operators: &[Operator]) -> Vec<Operator> {
    let mut distinct = Vec::new();
    for operator in operators {
        if !distinct.contains(operator) {
            distinct.push(*operator);
        }
    }
    distinct
}

fn decimals(places: i32) -> Result<u8> {
    let most = limits::DECIMALS;
    require!(
        (0..=i32::from(most)).contains(&places),
        BadUserInput,
        "decimals is {places}; it must be from 0 to {most}."
    );
    Ok(places as u8)
}

impl BoardSettings {
    /// What is omitted stays, and null restores the default.
    pub fn into_edit(self) -> SettingsEdit {
        let omitted_rules = [
            self.order.is_undefined(),
            self.ties.is_undefined(),
            self.decimals.is_undefined(),
            self.tiebreakers.is_undefined(),
            self.windows.is_undefined(),
            self.time_zone.is_undefined(),
            self.segment_by.is_undefined(),
            self.transfers.is_undefined(),
            self.stages.is_undefined(),
        ];
        let apply = Box::new(move |settings: &mut Settings| {
            let defaults = Settings::default();
            let old = settings.clone();
            macro_rules! set {
                ($given:ident => $($field:ident).+, |$value:ident| $convert:expr) => {
                    match &self.$given {
                        MaybeUndefined::Undefined => {}
                        MaybeUndefined::Null => settings.$($field).+ = defaults.$($field).+,
                        MaybeUndefined::Value($value) => settings.$($field).+ = $convert,
                    }
                };
            }
            let tiebreaker = |column: &TiebreakerInput| column.to_tiebreaker(&old.structure.tiebreakers);
            let window = |window: &WindowInput| window.to_window(&old.structure.windows);
            set!(order => structure.order, |order| *order);
            set!(ties => structure.ties, |ties| *ties);
            set!(decimals => structure.decimals, |places| decimals(*places)?);
            set!(tiebreakers => structure.tiebreakers, |columns| columns.iter().map(tiebreaker).collect());
            set!(windows => structure.windows, |windows| windows.iter().map(window).collect::<Result<_>>()?);
            set!(time_zone => structure.time_zone, |zone| zone.clone());
            set!(segment_by => structure.segment_by, |names| names.clone());
            set!(transfers => structure.transfers, |transfers| *transfers);
            set!(stages => structure.stages, |rules| Some(rules.to_rules()));
            set!(title => title, |title| Some(title.clone()));
            set!(metadata => metadata, |json| Some(json.0.clone()));
            set!(visibility => visibility, |visibility| *visibility);
            set!(players => players, |rules| Some(rules.to_rules(old.players.as_ref())?));
            set!(opens_at => opens_at, |time| Some(time.0));
            set!(closes_at => closes_at, |time| Some(time.0));
            set!(keep_events => keep_events, |length| Some(length.0));
            set!(max_entries => max_entries, |count| Some((*count).max(0) as usize));
            let first_window = settings.structure.windows.first().map(|window| window.key.clone());
            let league_window = old.league.map(|league| league.window).or(first_window);
            set!(league => league, |rules| Some(rules.to_league(league_window.as_ref())?));
            Ok(())
        });
        SettingsEdit { apply, names_rules: omitted_rules.contains(&false) }
    }
}
