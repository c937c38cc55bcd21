//! One user's scores, window by window: as they are, and as a write would leave them.

use async_graphql::SimpleObject;

use super::rows::Period;
use super::scalars::Score;
use crate::model::error::Result;
use crate::read;
use crate::write::Preview;

/// A user's result in the present period of one window.
#[derive(SimpleObject)]
pub struct WindowScore {
    /// The window's key.
    window: String,
    /// Null in a window that never resets.
    period: Option<Period>,
    /// In a trending window, as of now.
    score: Score,
    /// The score as text, for clients whose numbers hold only 15 digits.
    exact_score: String,
    /// One for each tiebreaker of the board.
    tiebreaks: Vec<Score>,
}

impl From<read::WindowScore> for WindowScore {
    fn from(read::WindowScore { window, period, score, tiebreaks }: read::WindowScore) -> Self {
        Self {
            window,
            period: period.map(Period),
            score: Score(score),
            exact_score: score.to_string(),
            tiebreaks: tiebreaks.into_iter().map(Score).collect(),
        }
    }
}

/// What a write would do in one window.
#[derive(SimpleObject)]
pub struct WindowPreview {
    /// The window's key.
    window: String,
    /// The period that it would count in. Null in a window that never resets.
    period: Option<Period>,
    /// Null if the user has no entry there.
    previous_score: Option<Score>,
    /// Just after the write.
    score: Score,
    /// Whether the score or a tiebreak would be new.
    changed: bool,
    /// Whether a SET with a later time would replace whatever it did.
    superseded: bool,
}

impl WindowPreview {
    /// For each window that the write would count in.
    pub fn list(Preview { board, outcome }: Preview) -> Result<Vec<Self>> {
        let mut previews = Vec::new();
        for (number, window) in board.window_numbers().zip(outcome.windows) {
            if window.counted {
                previews.push(Self {
                    period: board.current_period(number, window.period)?.map(Period),
                    window: window.key,
                    previous_score: window.previous.map(Score),
                    score: Score(window.score),
                    changed: window.changed,
                    superseded: window.superseded,
                });
            }
        }
        Ok(previews)
    }
}
