//! A board's settings as clients give them.

use async_graphql::{InputObject, MaybeUndefined};

use super::scalars::{DateTime, Duration, Json, Score};
use crate::engine::SettingsEdit;
use crate::model::board::{PlayerRules, Settings, SortOrder, Tiebreaker, Ties, Visibility};
use crate::model::change::Operator;
use crate::model::error::{Result, require};
use crate::model::limits;
use crate::model::window::{CalendarUnit, Window, WindowKind};

/// The settings from `order` to `segmentBy` can change only while the board is empty.
#[derive(Default, InputObject)]
pub struct BoardSettings {
    /// Default HIGHEST_FIRST.
    order: MaybeUndefined<SortOrder>,
    /// Default EARLIEST.
    ties: MaybeUndefined<Ties>,
    /// 0 to 9, default 3. A score times 10^decimals fits a signed 64-bit integer, or is OUT_OF_RANGE.
    decimals: MaybeUndefined<i32>,
    /// Further columns, compared in turn when scores are equal.
    tiebreakers: MaybeUndefined<Vec<TiebreakerInput>>,
    /// One write counts in all of them. Default: one all-time window with the key `all`.
    windows: MaybeUndefined<Vec<WindowInput>>,
    /// An IANA name, default UTC.
    time_zone: MaybeUndefined<String>,
    /// User attributes, such as `region`, whose values each get a ranking and a total.
    segment_by: MaybeUndefined<Vec<String>>,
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
}

/// What a player may do to their own score.
#[derive(InputObject)]
struct PlayerRulesInput {
    /// The writes that they may make.
    operators: Vec<Operator>,
    /// A value below this is OUT_OF_RANGE.
    min_value: Option<Score>,
    /// A value above this is OUT_OF_RANGE.
    max_value: Option<Score>,
    /// Per player and node; beyond it, RATE_LIMITED.
    #[graphql(default = 60)]
    writes_per_minute: i32,
}

/// A column that decides between equal scores.
#[derive(InputObject)]
struct TiebreakerInput {
    /// What it measures.
    name: String,
    /// Which values lead.
    #[graphql(default)]
    order: SortOrder,
}

/// At most one of `every`, `cron`, `rolling` and `halfLife`; with none, the window is all-time.
#[derive(InputObject)]
struct WindowInput {
    /// Names it in a scope.
    key: String,
    /// Starts empty at each boundary, in the board's time zone.
    every: Option<CalendarUnit>,
    /// The same, on a five-field cron schedule.
    cron: Option<String>,
    /// The sum of the increments made this long ago or less. The board takes increments only.
    rolling: Option<Duration>,
    /// Trending: each increment's weight halves in this time. The board takes increments of 0 or more only,
    /// ranks the highest first and has no tiebreakers; the window has no segment totals. Scores are shown as
    /// of now, rounded to the board's decimals, and entries that have faded to 0 drop out.
    half_life: Option<Duration>,
    /// How many ended periods stay readable. Default: all.
    keep_periods: Option<i32>,
}

impl WindowInput {
    fn to_window(&self) -> Result<Window> {
        let kinds = [
            self.every.map(WindowKind::Calendar),
            self.cron.clone().map(WindowKind::Cron),
            self.rolling.map(|length| WindowKind::Rolling(length.0)),
            self.half_life.map(|length| WindowKind::HalfLife(length.0)),
        ];
        let mut kinds = kinds.into_iter().flatten();
        let (key, kind) = (self.key.clone(), kinds.next().unwrap_or(WindowKind::AllTime));
        require!(
            kinds.next().is_none(),
            BadUserInput,
            "The window \"{key:.255}\" has more than one of every, cron, rolling and halfLife."
        );
        let keep_periods = self
            .keep_periods
            .map(|count| limits::count("keepPeriods", count, limits::PERIODS))
            .transpose()?;
        Ok(Window { key, kind, keep_periods })
    }
}

impl PlayerRulesInput {
    fn to_rules(&self) -> PlayerRules {
        let all = [Operator::Increment, Operator::Set, Operator::Best];
        let mut operators: Vec<_> =
            all.into_iter().filter(|operator| self.operators.contains(operator)).collect();
        operators.sort_by_key(|operator| self.operators.iter().position(|given| given == operator));
        PlayerRules {
            operators,
            min_value: self.min_value.map(|score| score.0),
            max_value: self.max_value.map(|score| score.0),
            writes_per_minute: self.writes_per_minute.max(0) as u32,
        }
    }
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
        Box::new(move |settings| {
            let defaults = Settings::default();
            macro_rules! set {
                ($given:ident => $($field:ident).+, |$value:ident| $convert:expr) => {
                    match &self.$given {
                        MaybeUndefined::Undefined => {}
                        MaybeUndefined::Null => settings.$($field).+ = defaults.$($field).+,
                        MaybeUndefined::Value($value) => settings.$($field).+ = $convert,
                    }
                };
            }
            let column =
                |column: &TiebreakerInput| Tiebreaker { name: column.name.clone(), order: column.order };
            set!(order => structure.order, |order| *order);
            set!(ties => structure.ties, |ties| *ties);
            set!(decimals => structure.decimals, |places| decimals(*places)?);
            set!(tiebreakers => structure.tiebreakers, |columns| columns.iter().map(column).collect());
            set!(windows => structure.windows, |windows| windows.iter().map(WindowInput::to_window).collect::<Result<_>>()?);
            set!(time_zone => structure.time_zone, |zone| zone.clone());
            set!(segment_by => structure.segment_by, |names| names.clone());
            set!(title => title, |title| Some(title.clone()));
            set!(metadata => metadata, |json| Some(json.0.clone()));
            set!(visibility => visibility, |visibility| *visibility);
            set!(players => players, |rules| Some(rules.to_rules()));
            set!(opens_at => opens_at, |time| Some(time.0));
            set!(closes_at => closes_at, |time| Some(time.0));
            set!(keep_events => keep_events, |length| Some(length.0));
            Ok(())
        })
    }
}
