//! The GraphQL API. There is one executor, async-graphql's, and the caches go around it:
//! `document` → `bind` → `cost` → execute → `answer`, which `answers` and `live` share out.

mod answer;
mod answers;
mod bind;
mod cost;
mod document;
mod escapes;
mod feed;
mod inputs;
mod limits;
mod live;
mod outbox;
mod pace;
mod request;
mod schema;
mod survey;

use std::sync::Arc;
use std::time::Instant;

use async_graphql::ValidationMode;
use async_graphql::parser::types::Field;
pub use async_graphql::parser::types::OperationType;
use async_graphql_value::Value;

pub use self::answer::Answer;
use self::answer::Refusal;
use self::answers::Question;
use self::bind::Bound;
use self::document::{Document, Documents};
use self::live::LiveQuery;
pub use self::outbox::{Delivery, Letter, Outbox, Port};
pub use self::request::Request;
pub use self::schema::sdl;
use self::schema::{Call, FEED, RANKING_READS, Schema};
use crate::model::access::caller::Caller;
use crate::model::board::DEFAULT_BOARD;
use crate::model::error::{Result, error};
use crate::model::limits::check_id;
use crate::read::Feed;
use crate::read::ReadContext;
use crate::services::Services;

pub struct Api {
    pub services: Arc<Services>,
    schema: Schema,
    documents: Arc<Documents>,
    answers: answers::Answers,
    live: live::LiveQueries,
    pace: pace::Pace,
}

/// A request whose document is valid.
pub struct Prepared {
    pub kind: OperationType,
    request: Request,
    document: Arc<Document>,
}

/// Dropping it ends the subscription.
pub type Subscribed = Box<dyn Send + Sync>;

/// An `ID` or `String` argument.
fn text_argument(field: &Field, name: &str) -> Option<String> {
    match &field.get_argument(name)?.node {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

impl Api {
    pub fn new(services: Arc<Services>) -> Arc<Self> {
        // `Documents` validates each document once, and `bind` each request's variables.
        let schema = schema::builder().validation_mode(ValidationMode::Fast).finish();
        let (answers, live, pace) = Default::default();
        Arc::new(Self { services, schema, documents: Documents::new(), answers, live, pace })
    }

    pub async fn prepare(&self, request: Request) -> Result<Prepared, Refusal> {
        let document = self.documents.find(&request).await?;
        let kind = document.operation(request.operation_name.as_deref())?.node.ty;
        Ok(Prepared { kind, request, document })
    }

    /// Runs a query or a mutation.
    pub async fn run(&self, caller: &Arc<Caller>, prepared: &Prepared) -> Arc<Answer> {
        let asked = Instant::now();
        let answer = match prepared.kind {
            OperationType::Query => self.query(caller, prepared, asked).await,
            OperationType::Mutation => self.bind_and_execute(caller, prepared, false).await,
            OperationType::Subscription => Answer::refused(error!(
                BadUserInput,
                "A subscription needs a websocket, at this same address."
            )),
        };
        self.services.metrics.requests.inc();
        self.services.metrics.request_seconds.observe(asked.elapsed().as_secs_f64());
        answer
    }

    pub async fn subscribe(
        self: &Arc<Self>,
        caller: &Arc<Caller>,
        prepared: &Prepared,
        port: Port,
    ) -> Result<Subscribed> {
        let mut operation = self.bind(prepared)?;
        let field = match operation.root_fields().collect::<Vec<_>>()[..] {
            [field] if !field.name.node.starts_with("__") => field,
            _ => {
                return Err(error!(
                    BadUserInput,
                    "A subscription selects exactly one field. Open one for each."
                ));
            }
        };
        let board_id = text_argument(field, "board")
            .or_else(|| text_argument(field, "id"))
            .unwrap_or_else(|| DEFAULT_BOARD.into());
        check_id("The board id", &board_id)?;
        if field.name.node == FEED {
            let feed = Feed::new(
                board_id,
                text_argument(field, "userId"),
                text_argument(field, "after").as_deref(),
            )?;
            return Ok(Box::new(self.start_feed(caller.clone(), feed, operation, port).await));
        }
        operation.0.node.ty = OperationType::Query;
        let query = LiveQuery {
            caller: caller.clone(),
            board_id,
            operation,
            with_details: prepared.document.interests.details,
        };
        Ok(Box::new(self.join(Question::new(caller, prepared).into_owned(), query, port)))
    }

    /// Counts an answer's error as it goes to a client.
    pub fn note_sent(&self, answer: &Answer) {
        if let Some(code) = answer.code {
            self.services.metrics.errors.get_or_create(&[("code", code.as_str())]).inc();
        }
    }

    fn bind(&self, Prepared { request, document, .. }: &Prepared) -> Result<Bound> {
        let operation = document.operation(request.operation_name.as_deref())?;
        let bound = bind::bind(&self.documents.registry, &document.syntax, operation, request.variables())?;
        cost::check_cost(&bound).map(|()| bound)
    }

    /// With `to_keep`, the answer carries a dependencies if it reads nothing but rankings.
    async fn bind_and_execute(
        &self,
        caller: &Arc<Caller>,
        prepared: &Prepared,
        to_keep: bool,
    ) -> Arc<Answer> {
        let operation = match self.bind(prepared) {
            Ok(operation) => operation,
            Err(error) => return Answer::refused(error),
        };
        let reads_rankings = |field: &Field| {
            field.name.node == "__typename" || RANKING_READS.contains(&field.name.node.as_str())
        };
        let traced = to_keep && operation.root_fields().all(reads_rankings);
        self.execute(caller, operation, prepared.document.interests.details, traced).await
    }

    async fn execute(
        &self,
        caller: &Arc<Caller>,
        operation: Bound,
        with_details: bool,
        traced: bool,
    ) -> Arc<Answer> {
        let reader =
            ReadContext { caller: caller.clone(), with_details, dependencies: traced.then(Default::default) };
        let call = Call::new(self.services.clone(), reader);
        let response = Box::pin(self.schema.execute(operation.into_request().data(call.clone()))).await;
        let dependencies =
            call.reader.dependencies.as_ref().map(|dependencies| std::mem::take(&mut *dependencies.lock()));
        Answer::executed(&response, dependencies.unwrap_or_default())
    }
}
