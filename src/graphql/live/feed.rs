//! The `scoreEvents` subscription: it reads the ledger from its own place, as fast as its client reads.

use std::sync::Arc;

use futures_util::StreamExt;
use tokio_util::task::AbortOnDropHandle;

use super::outbox::{Delivery, Sink};
use super::pace::RETRY_AFTER;
use crate::graphql::Api;
use crate::graphql::document::Bound;
use crate::graphql::reply::Reply;
use crate::graphql::schema::Call;
use crate::model::access::caller::Caller;
use crate::model::access::source::Source;
use crate::model::error::{Code, Result};
use crate::model::scoring::event::Recorded;
use crate::read::{Feed, ReadContext};

impl Api {
    /// "From now" is fixed before this returns, so a write that the client sends next is in the feed.
    pub(in crate::graphql) async fn start_feed(
        self: &Arc<Self>,
        caller: Arc<Caller>,
        mut feed: Feed,
        operation: Bound,
        sink: Sink,
    ) -> AbortOnDropHandle<()> {
        let api = self.clone();
        let mut watch = api.services.rankings.watch(&feed.board_id);
        let mut first = Some(
            api.pace.begin().in_small_turn(|| api.services.ledger.next_events(&caller, &mut feed)).await,
        );
        AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                let room = sink.room().await;
                let mut busy = api.pace.begin();
                let read = match first.take() {
                    Some(read) => read,
                    None => {
                        watch.forget_changes();
                        busy.in_small_turn(|| api.services.ledger.next_events(&caller, &mut feed)).await
                    }
                };
                match api.deliver_events(&caller, &operation, read, &sink, room).await {
                    Err(error) if error.code.is_outage() => tokio::time::sleep(RETRY_AFTER).await,
                    Err(error) => return sink.send(Delivery::Failed(Reply::refused(error)), None),
                    Ok(Pending::More) => {}
                    Ok(Pending::None { found }) => {
                        busy.rest(found).await;
                        watch.changed().await;
                    }
                }
            }
        }))
    }

    async fn deliver_events(
        &self,
        caller: &Arc<Caller>,
        operation: &Bound,
        read: Result<(Vec<Recorded>, bool)>,
        sink: &Sink,
        room: Option<tokio::sync::OwnedSemaphorePermit>,
    ) -> Result<Pending> {
        let (events, more) = read?;
        let found = !events.is_empty();
        if found {
            let replies = loop {
                match self.render_events(caller, operation, events.clone()).await {
                    Some(replies) => break replies,
                    None => tokio::time::sleep(RETRY_AFTER).await,
                }
            };
            sink.send(Delivery::Events(replies), room);
        }
        Ok(if more { Pending::More } else { Pending::None { found } })
    }

    /// One reply for each event. `None` if they are large, and the memory budget has no room for them.
    async fn render_events(
        &self,
        caller: &Arc<Caller>,
        operation: &Bound,
        events: Vec<Recorded>,
    ) -> Option<Vec<Reply>> {
        let context = ReadContext { caller: caller.clone(), wants: Default::default(), dependencies: None };
        let call = Call::new(
            self.services.clone(),
            Source::Backend,
            context,
            self.reply_budget.meter(caller, false),
        );
        let request = operation.clone().into_request().data(call.clone()).data(events);
        let responses = self.schema.execute_stream(request);
        let mut replies: Vec<_> = responses.map(|response| Reply::executed(&response, 0)).collect().await;
        if replies.iter().any(|reply| reply.code == Some(Code::Unavailable)) {
            return None;
        }
        // They are sent together, so one can hold the reservation for all.
        let reservation = call.meter.finish(replies.iter().map(|reply| reply.body.len()).sum());
        if let Some(last) = replies.last_mut() {
            last.reservation = reservation;
        }
        Some(replies)
    }
}

/// Whether the ledger has further events for a feed, and if not, whether the last read found any.
enum Pending {
    More,
    None { found: bool },
}
