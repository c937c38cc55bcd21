//! What an operation is, and how one of any type waits in the queue.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::draft::{Deferral, Draft, Effects, Needs};
use crate::catalog::Catalog;
use crate::model::board::lane::Lanes;
use crate::model::error::{Error, Result, error};
use crate::store::Sql;
use crate::sync::Published;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Works on the draft alone, and mostly adds rows. A batch of these can do without a lock.
    Scores,
    /// Shares a transaction with others.
    Shared,
    /// Edits boards, or reads rows that the draft might hold, so it has a transaction to itself.
    Alone,
    /// The node's own work. It is alone too, is never refused for lack of room, and goes before bulk writes.
    Upkeep,
}

pub trait Operation: Send + Sync + 'static {
    type Output: Send + 'static;
    const KIND: Kind;
    /// Its work is taken back even when it is accepted.
    const IS_TRIAL: bool = false;

    /// The board whose share of the queue it takes.
    fn board(&self) -> Option<&str> {
        None
    }

    /// The lanes that it needs, as far as this node knows. If it needs more, it runs again with those.
    fn lanes(&self, catalog: &Catalog) -> Lanes {
        catalog.lanes_of(self.board())
    }

    /// How many changes it counts as.
    fn weight(&self) -> usize {
        1
    }

    /// Names what it will read, so that the whole batch's rows come in a few queries.
    fn needs<'a>(&'a self, _: &mut Needs<'a>) {}

    /// After a refusal the draft is put back as it was. It may be called again after a rollback.
    fn apply(&self, draft: &mut Draft, sql: &Sql) -> impl Future<Output = Result<Self::Output>> + Send;
}

pub enum Outcome<T> {
    Done(Result<T>),
    /// It is committed, and its client may read on, but must not be answered before it is published.
    Publishing(T, Published),
    /// It did nothing, and can be submitted again.
    Deferred(Deferral),
}

/// An operation of any type, with the client who waits for it.
#[async_trait]
pub trait Pending: Send + Sync {
    fn needs<'a>(&'a self, needs: &mut Needs<'a>);
    /// Fails only if the whole transaction has.
    async fn run(&self, draft: &mut Draft, sql: &Sql) -> Result<Effects>;
    fn answer(self: Box<Self>, failure: Option<&Error>);
    /// Only for an operation that was accepted.
    fn answer_early(self: Box<Self>, published: Published);
}

pub struct Submitted<O: Operation> {
    operation: Arc<O>,
    outcome: Mutex<Option<Outcome<O::Output>>>,
    reply: oneshot::Sender<Outcome<O::Output>>,
}

impl<O: Operation> Submitted<O> {
    pub fn new(operation: Arc<O>) -> (Box<Self>, impl Future<Output = Outcome<O::Output>>) {
        let (reply, outcome) = oneshot::channel();
        let cut_short = |_| {
            Outcome::Done(Err(error!(
                OutcomeUnknown,
                "The write was cut short. Retry with the same idempotency key."
            )))
        };
        let submitted = Box::new(Self { operation, outcome: Mutex::new(None), reply });
        (submitted, async move { outcome.await.unwrap_or_else(cut_short) })
    }
}

#[async_trait]
impl<O: Operation> Pending for Submitted<O> {
    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        self.operation.needs(needs);
    }

    async fn run(&self, draft: &mut Draft, sql: &Sql) -> Result<Effects> {
        let result = self.operation.apply(draft, sql).await;
        let deferral = draft.take_deferral();
        let effects = match &result {
            Ok(_) if O::IS_TRIAL => draft.undo(),
            Ok(_) => draft.keep(),
            Err(error) if error.code.is_outage() && deferral.is_none() => return Err(error.clone()),
            Err(_) => draft.undo(),
        };
        let outcome = match (result, deferral) {
            (Err(_), Some(deferral)) => Outcome::Deferred(deferral),
            (result, _) => Outcome::Done(result),
        };
        *self.outcome.lock() = Some(outcome);
        Ok(effects)
    }

    fn answer(self: Box<Self>, failure: Option<&Error>) {
        let failure = failure.map(|error| Outcome::Done(Err(error.clone())));
        if let Some(outcome) = failure.or(self.outcome.into_inner()) {
            let _ = self.reply.send(outcome);
        }
    }

    fn answer_early(self: Box<Self>, published: Published) {
        if let Some(Outcome::Done(Ok(output))) = self.outcome.into_inner() {
            let _ = self.reply.send(Outcome::Publishing(output, published));
        }
    }
}
