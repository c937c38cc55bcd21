//! The GraphQL API. `document` turns a request into an operation, async-graphql runs that against `schema`,
//! and `reply` writes the result. `cache` and `live` share one reply among all who ask the same.

mod cache;
mod document;
mod limits;
mod live;
mod reply;
mod request;
mod schema;

use std::sync::Arc;
use std::time::Instant;

use async_graphql::ValidationMode;
use async_graphql::parser::types::Field;
pub use async_graphql::parser::types::OperationType;
use async_graphql_value::Value;
use tokio_util::task::AbortOnDropHandle;

use self::cache::{Key, ResultCache};
use self::document::{Bound, Document, Documents};
pub use self::live::{Delivery, Outbox, Outgoing, Sink};
use self::live::{LiveQueries, LiveQuery, Pace};
pub use self::reply::Reply;
use self::reply::{Refusal, ReplyBudget};
pub use self::request::Request;
pub use self::schema::sdl;
use self::schema::{Call, Schema};
use crate::model::access::caller::Caller;
use crate::model::access::source::Source;
use crate::model::board::DEFAULT_BOARD;
use crate::model::error::{Error, Result, error};
use crate::model::limits::check_id;
use crate::read::{Feed, ReadContext, Wants};
use crate::services::Services;

/// A request this large takes milliseconds to check and to answer.
const BULK_REQUEST_BYTES: usize = 16 << 10;
/// Against the rate of its address, a request counts as these rows, and one for every so many bytes, before any
/// that it asks for.
const ROWS_OF_A_REQUEST: usize = 10;
const BYTES_OF_A_ROW: usize = 100;

pub struct Api {
    pub services: Arc<Services>,
    schema: Schema,
    documents: Arc<Documents>,
    cache: ResultCache,
    live: LiveQueries,
    pace: Pace,
    reply_budget: ReplyBudget,
}

/// A request whose document is valid.
pub struct Prepared {
    pub kind: OperationType,
    request: Request,
    source: Source,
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
        Arc::new(Self {
            services,
            schema,
            documents: Documents::new(),
            cache: ResultCache::default(),
            live: LiveQueries::default(),
            pace: Pace::default(),
            reply_budget: ReplyBudget::default(),
        })
    }

    pub async fn prepare(&self, request: Request, source: Source) -> Result<Prepared, Refusal> {
        self.services.throttle.charge_rows(source, ROWS_OF_A_REQUEST + request.bytes() / BYTES_OF_A_ROW)?;
        let document = self.documents.find(&request).await?;
        let kind = document.operation(request.operation_name.as_deref())?.node.ty;
        Ok(Prepared { kind, request, source, document })
    }

    /// Runs a query or a mutation.
    pub async fn run(self: &Arc<Self>, caller: &Arc<Caller>, prepared: Prepared) -> Arc<Reply> {
        if prepared.request.bytes() < BULK_REQUEST_BYTES {
            return self.run_here(caller, &prepared).await;
        }
        let (api, caller) = (self.clone(), caller.clone());
        let running = self.services.tasks.in_bulk(async move { api.run_here(&caller, &prepared).await });
        // As with any request, the work stops when its client leaves.
        AbortOnDropHandle::new(running).await.unwrap_or_else(|cause| Reply::refused(Error::internal(cause)))
    }

    async fn run_here(&self, caller: &Arc<Caller>, prepared: &Prepared) -> Arc<Reply> {
        let asked = Instant::now();
        let reply = match prepared.kind {
            OperationType::Query => self.query(caller, prepared, asked).await,
            OperationType::Mutation => self.execute_bound(caller, prepared, self.bind(prepared), false).await,
            OperationType::Subscription => Reply::refused(error!(
                BadUserInput,
                "A subscription needs a websocket, at this same address."
            )),
        };
        self.services.metrics.requests.inc();
        self.services.metrics.request_seconds.observe(asked.elapsed().as_secs_f64());
        reply
    }

    pub async fn subscribe(
        self: &Arc<Self>,
        caller: &Arc<Caller>,
        prepared: &Prepared,
        sink: Sink,
    ) -> Result<Subscribed> {
        let operation = self.bind(prepared)?;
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
        let declarations = &self.documents.declarations;
        if !declarations.field(declarations.root(OperationType::Subscription), &field.name.node).live {
            let feed = Feed::new(
                board_id,
                text_argument(field, "userId"),
                text_argument(field, "after").as_deref(),
            )?;
            return Ok(Box::new(self.start_feed(caller.clone(), feed, operation, sink).await));
        }
        let query = LiveQuery {
            caller: caller.clone(),
            board_id,
            operation: operation.into_query(),
            wants: prepared.document.needs.rows,
        };
        Ok(Box::new(self.join(Key::new(caller, prepared).into_owned(), query, sink)))
    }

    /// Counts a reply's error as it goes to a client.
    pub fn note_sent(&self, reply: &Reply) {
        if let Some(code) = reply.code {
            self.services.metrics.errors.get_or_create(&[("code", code.as_str())]).inc();
        }
    }

    /// Also charges its address for the rows that it asks for.
    fn bind(&self, prepared: &Prepared) -> Result<Bound> {
        let operation = self.documents.bind(&prepared.document, &prepared.request)?;
        self.services.throttle.charge_rows(prepared.source, operation.cost.work()).map(|()| operation)
    }

    /// With `to_cache`, the reply of a cacheable operation says what it depends on.
    async fn execute_bound(
        &self,
        caller: &Arc<Caller>,
        prepared: &Prepared,
        operation: Result<Bound>,
        to_cache: bool,
    ) -> Arc<Reply> {
        let operation = match operation {
            Ok(operation) => operation,
            Err(error) => return Reply::refused(error),
        };
        let (with_dependencies, rows) = (to_cache && operation.cacheable, operation.cost.work());
        let wants = prepared.document.needs.rows;
        let mut reply = self.execute(caller, prepared.source, operation, wants, with_dependencies).await;
        reply.rows = rows;
        Arc::new(reply)
    }

    async fn execute(
        &self,
        caller: &Arc<Caller>,
        source: Source,
        operation: Bound,
        wants: Wants,
        with_dependencies: bool,
    ) -> Reply {
        let is_mutation = operation.kind() == OperationType::Mutation;
        let meter = self.reply_budget.meter(caller, is_mutation);
        // Other replies reserve their memory once they turn out to be large.
        if !is_mutation
            && operation.cost.is_bulky(wants.details)
            && let Err(error) = Box::pin(meter.reserve()).await
        {
            return Reply::not_executed(error);
        }
        let dependencies = with_dependencies.then(Default::default);
        let context = ReadContext { caller: caller.clone(), wants, dependencies };
        let call = Call::new(self.services.clone(), source, context, meter);
        let response = Box::pin(self.schema.execute(operation.into_request().data(call.clone()))).await;
        if is_mutation {
            let unpublished = std::mem::take(&mut *call.unpublished.lock());
            for published in unpublished {
                let _ = published.await;
            }
        }

        let mut reply = Reply::executed(&response, call.meter.spent());
        reply.reservation = call.meter.finish(reply.body.len());
        if let Some(dependencies) = &call.read_context.dependencies {
            reply.dependencies = std::mem::take(&mut *dependencies.lock());
        }
        reply
    }
}
