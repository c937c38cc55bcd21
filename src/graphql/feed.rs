//! The `scoreEvents` subscription: it reads the ledger from its own place, as fast as its client reads.

use std::sync::Arc;

use futures_util::StreamExt;
use tokio_util::task::AbortOnDropHandle;

use super::Api;
use super::answer::Answer;
use super::bind::Bound;
use super::outbox::{Delivery, Port};
use super::pace::RETRY_AFTER;
use super::schema::Call;
use crate::model::access::caller::Caller;
use crate::model::error::Result;
use crate::model::scoring::event::Recorded;
use crate::read::Dependencies;
use crate::read::Feed;
use crate::read::ReadContext;

impl Api {
    /// "From now" is settled before this returns, so a write that the client sends next is in the feed.
    pub(super) async fn start_feed(
        self: &Arc<Self>,
        caller: Arc<Caller>,
        mut feed: Feed,
        operation: Bound,
        port: Port,
    ) -> AbortOnDropHandle<()> {
        let api = self.clone();
        let mut watch = api.services.rankings.watch(&feed.board_id);
        let mut first = Some(api.services.ledger.next_events(&caller, &mut feed).await);
        AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                let room = port.room().await;
                let mut busy = api.pace.begin();
                let read = match first.take() {
                    Some(read) => read,
                    None => {
                        watch.forget_changes();
                        busy.in_turn(|| api.services.ledger.next_events(&caller, &mut feed)).await
                    }
                };
                match api.deliver_events(&caller, &operation, read, &port, room).await {
                    Err(error) if error.code.is_outage() => tokio::time::sleep(RETRY_AFTER).await,
                    Err(error) => return port.send(Delivery::Failed(Answer::refused(error)), None),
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
        port: &Port,
        room: Option<tokio::sync::OwnedSemaphorePermit>,
    ) -> Result<Pending> {
        let (events, more) = read?;
        let found = !events.is_empty();
        if found {
            let call = Call::new(
                self.services.clone(),
                ReadContext { caller: caller.clone(), with_details: true, dependencies: None },
            );
            let responses =
                self.schema.execute_stream(operation.clone().into_request().data(call).data(events));
            let answers = responses
                .map(|response| Answer::executed(&response, Dependencies::default()))
                .collect()
                .await;
            port.send(Delivery::Events(answers), room);
        }
        Ok(if more { Pending::More } else { Pending::None { found } })
    }
}

enum Pending {
    More,
    None { found: bool },
}
