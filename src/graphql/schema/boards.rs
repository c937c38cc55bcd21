//! A board as clients see it.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};

use super::access::BoardAccess;
use super::call;
use super::leagues::League;
use super::scalars::{DateTime, Duration, Json, Score};
use super::windows::BoardWindow;
use crate::model::access::Action;
use crate::model::board::{self, SortOrder, Ties, Transfers, Visibility};
use crate::model::error::Result;
use crate::model::ranking::Measure;
use crate::model::scoring::change::Operator;

pub struct Board(pub Arc<board::Board>);

/// A leaderboard: its rules, and the windows that it ranks over.
#[Object]
impl Board {
    /// Opaque, and compared byte for byte.
    #[graphql(tag = "shared")]
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    /// Changes when the board is cleared or made again, and differs between databases.
    #[graphql(tag = "shared")]
    async fn generation(&self, context: &Context<'_>) -> ID {
        format!("{}-{:x}", call(context).services.instance, self.0.generation()).into()
    }

    /// Which scores lead.
    #[graphql(tag = "shared")]
    async fn order(&self) -> SortOrder {
        self.0.order
    }

    /// How equal results rank.
    #[graphql(tag = "shared")]
    async fn ties(&self) -> Ties {
        self.0.ties
    }

    /// How many decimal places scores and tiebreaks may have.
    #[graphql(tag = "shared")]
    async fn decimals(&self) -> i32 {
        self.0.decimals.into()
    }

    /// Further columns, compared in turn when scores are equal.
    #[graphql(tag = "shared")]
    async fn tiebreakers(&self) -> Vec<Tiebreaker> {
        self.0
            .tiebreakers
            .iter()
            .map(|column| Tiebreaker { name: column.name.clone(), order: column.order })
            .collect()
    }

    /// One write counts in all of them. Reads use the first unless their scope names another.
    #[graphql(tag = "shared", tag = "items=4")]
    async fn windows(&self) -> Vec<BoardWindow<'_>> {
        self.0.window_numbers().map(|number| BoardWindow { board: &self.0, number }).collect()
    }

    /// The IANA zone in which periods begin and end.
    #[graphql(tag = "shared")]
    async fn time_zone(&self) -> &str {
        &self.0.time_zone
    }

    /// User attributes whose values each get a ranking and a total.
    #[graphql(tag = "shared")]
    async fn segment_by(&self) -> &[String] {
        &self.0.segment_by
    }

    /// What happens to a score when its user changes segment.
    #[graphql(tag = "shared")]
    async fn transfers(&self) -> Transfers {
        self.0.transfers
    }

    /// How a user's stages make their overall result. Null on a board without stages.
    #[graphql(tag = "shared")]
    async fn stages(&self) -> Option<StageRules> {
        self.0.stages.as_ref().map(|rules| StageRules {
            combine: rules.combine,
            best: rules.best.map(|best| best as i32),
            at_least: rules.at_least as i32,
            ids: rules.ids.as_ref().map(|ids| ids.iter().map(ID::from).collect()),
        })
    }

    /// Set while new rules are being applied, and after that has failed. Until it ends, the old rules hold.
    #[graphql(tag = "shared")]
    async fn rebuild(&self, context: &Context<'_>) -> Option<Result<Rebuild>> {
        let call = call(context);
        if let Some(board::Rebuild::Failed(cause)) = &self.0.settings.rebuild {
            // It may quote a score that this caller can't read.
            let may_know = call.caller().rights.may(Action::RunBoard(&self.0.id));
            let error = if may_know { cause } else { "The new rules could not be applied." };
            return Some(Ok(Rebuild { progress: 0.0, error: Some(error.into()) }));
        }
        let progress = Box::pin(call.directory().rebuild_progress(self.0.lineage.next?)).await;
        Some(progress.map(|progress| Rebuild { progress, error: None }))
    }

    /// A name to show.
    #[graphql(tag = "shared")]
    async fn title(&self) -> Option<&str> {
        self.0.settings.title.as_deref()
    }

    /// Shown to all who can read the board.
    #[graphql(tag = "shared")]
    async fn metadata(&self, context: &Context<'_>) -> Option<Result<Json>> {
        Json::shown(call(context), self.0.settings.metadata.as_ref()).await
    }

    /// Who may read it.
    #[graphql(tag = "shared")]
    async fn visibility(&self) -> Visibility {
        self.0.settings.visibility
    }

    /// Null if players write nothing.
    #[graphql(tag = "shared")]
    async fn players(&self) -> Option<PlayerRules> {
        self.0.settings.players.as_ref().map(|rules| PlayerRules {
            operators: rules.operators.clone(),
            min_value: rules.min_value.map(Score),
            max_value: rules.max_value.map(Score),
            writes_per_minute: rules.writes_per_minute as i32,
            attempts: rules.attempts,
            guests: rules.guests,
        })
    }

    /// Until then, only admins can write.
    #[graphql(tag = "shared")]
    async fn opens_at(&self) -> Option<DateTime> {
        self.0.settings.opens_at.map(DateTime)
    }

    /// From then on, only admins can write.
    #[graphql(tag = "shared")]
    async fn closes_at(&self) -> Option<DateTime> {
        self.0.settings.closes_at.map(DateTime)
    }

    /// How long the ledger is kept. Null for ever.
    #[graphql(tag = "shared")]
    async fn keep_events(&self) -> Option<Duration> {
        self.0.settings.keep_events.map(Duration)
    }

    /// Null on a board without one.
    #[graphql(tag = "shared")]
    async fn league(&self) -> Option<League<'_>> {
        self.0.settings.league.as_ref().map(|rules| League { board: &self.0, rules })
    }

    /// How many users a period of the first window takes. Null for any number.
    #[graphql(tag = "shared")]
    async fn max_entries(&self) -> Option<usize> {
        self.0.settings.max_entries
    }

    /// What the caller may do here.
    async fn access(&self, context: &Context<'_>) -> BoardAccess {
        BoardAccess::of(&call(context).caller().rights, &self.0)
    }
}

/// How a user's results in the stages make their overall result.
#[derive(SimpleObject)]
struct StageRules {
    /// Their sum, or their average.
    #[graphql(tag = "shared")]
    combine: Measure,
    /// Only a user's best so many stages count. Null for all.
    #[graphql(tag = "shared")]
    best: Option<i32>,
    /// A user with fewer stages is ranked in those, and not overall.
    #[graphql(tag = "shared")]
    at_least: i32,
    /// The only stages that exist. Null if a write may name any.
    #[graphql(tag = "shared", tag = "weight=200")]
    ids: Option<Vec<ID>>,
}

/// New rules on their way.
#[derive(SimpleObject)]
struct Rebuild {
    /// From 0 to 1.
    #[graphql(tag = "shared")]
    progress: f64,
    /// Why it stopped, such as a score that the new decimals can't hold. The board is as it was.
    #[graphql(tag = "shared")]
    error: Option<String>,
}

/// A column that decides between equal scores.
#[derive(SimpleObject)]
struct Tiebreaker {
    /// What it measures.
    #[graphql(tag = "shared")]
    name: String,
    /// Which values lead.
    #[graphql(tag = "shared")]
    order: SortOrder,
}

/// What a player may do to their own score.
#[derive(SimpleObject)]
struct PlayerRules {
    /// The writes that they may make.
    #[graphql(tag = "shared")]
    operators: Vec<Operator>,
    /// The least value of one write.
    #[graphql(tag = "shared")]
    min_value: Option<Score>,
    /// The greatest value of one write.
    #[graphql(tag = "shared")]
    max_value: Option<Score>,
    /// Per player and node.
    #[graphql(tag = "shared")]
    writes_per_minute: i32,
    /// Writes that a player may make in a period of the first window. Null for any number.
    #[graphql(tag = "shared")]
    attempts: Option<u32>,
    /// Whether guests may read this board, and write by these rules.
    #[graphql(tag = "shared")]
    guests: bool,
}
