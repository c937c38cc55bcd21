//! The ledger's events.

use super::render::{List, Raw, output_types, rendered};
use super::rows::User;
use super::scalars::DateTime;
use crate::model::scoring::event::{EventKind, Recorded};

pub struct ScoreEvent(pub Recorded);

rendered! {
    /// One accepted write, as the ledger has it.
    ScoreEvent from &ScoreEvent => |ScoreEvent(Recorded { board, user, event, undone }), _| {
        /// Also its cursor.
        id: "ID!" = event.id.to_string(),
        /// What it did.
        kind: "ScoreEventKind!" = event.kind,
        /// Whose score it touched.
        user: "User!" = &User(user.clone()),
        /// As written. For a VOID, that of the event it undid.
        value: "Score" = event.value.map(|units| board.as_written(event.id, units)),
        /// As written, one for each of the board's present tiebreakers.
        tiebreaks: "[Score!]!" = List(event.value.into_iter().flat_map(|_| {
            board.tiebreaks_as_written(event.id, event.kind == EventKind::Increment, &event.tiebreaks)
        })),
        /// The score just afterwards, in the board's first window, under the rules of that time.
        score: "Score" = event.score.map(|units| board.as_written(event.id, units)),
        /// The score as text, for clients whose numbers hold only 15 digits.
        exactScore: "String" = event.score.map(|units| board.as_written(event.id, units).to_string()),
        /// As written.
        metadata: "JSON" = Raw(event.metadata.as_deref().unwrap_or_default().as_bytes()),
        /// When it happened.
        at: "DateTime!" = DateTime(event.at),
        /// When it was committed.
        recordedAt: "DateTime!" = DateTime(event.recorded_at),
        /// The token that wrote it. Null for the admin key.
        tokenId: "ID" = event.token_id.as_deref(),
        /// As written. For a VOID, that of the event it undid.
        ref: "ID" = event.reference.as_deref(),
        /// The stage that it was written to. For a VOID, that of the event it undid.
        stage: "ID" = event.attribution.stage.as_deref(),
        /// Whether it has been undone.
        voided: "Boolean!" = event.voided,
        /// For a VOID, the event that it undid.
        voids: "ID" = event.voids.map(|id| id.to_string()),
        /// The same event whole. Null once `keepEvents` has dropped it.
        voidedEvent: "ScoreEvent" = undone.as_deref().map(|event| {
            ScoreEvent(Recorded { board: board.clone(), user: user.clone(), event: event.clone(), undone: None })
        }).as_ref(),
    }
}

output_types!(ScoreEvent; using User, EventKind);
