//! Notices that a watched top has changed.
//!
//! It compares the top with the one in the webhook's last message, so a change is never lost with a node. While that
//! message is undelivered, no further one is made: they arrive in order, and a burst becomes one.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::{BoardWebhook, Webhooks};
use crate::model::Seq;
use crate::model::access::caller::Caller;
use crate::model::error::Result;
use crate::model::ranking::Scope;
use crate::model::time::Time;
use crate::model::webhook::delivery::Delivery;
use crate::model::webhook::message::{Listed, Message, TopChanged};
use crate::read::{Paging, ReadContext, Wants};

/// Even if nothing was written: a trending score may have faded, or another node's message be out of date.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(30);
const WHILE_RECEIVER_FAILS: Duration = Duration::from_secs(2);

/// All that a top depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct BoardState {
    edited: Seq,
    version: Seq,
    period: Time,
}

#[derive(Clone, Copy)]
pub enum Watch {
    Looking,
    Waiting {
        until: Instant,
    },
    /// The last message was right for this state.
    Announced {
        state: BoardState,
        at: Instant,
    },
}

/// By webhook.
pub type Watches = HashMap<Seq, Watch>;

impl Webhooks {
    /// Reads nothing for a board that is idle.
    pub fn watch_tops(self: &Arc<Self>) {
        let (registered, mut watches) = (self.registered(), self.watches.lock());
        watches.retain(|id, _| registered.contains_key(id));
        for (id, target) in registered.iter().filter(|(_, target)| target.webhook.watches_top()) {
            let Some(state) = self.state_of(target) else { continue };
            let has_nothing_to_do = watches.get(id).is_some_and(|watch| match *watch {
                Watch::Looking => true,
                Watch::Waiting { until } => Instant::now() < until,
                Watch::Announced { state: seen, at } => seen == state && at.elapsed() < LOOK_AGAIN_AFTER,
            });
            if !has_nothing_to_do {
                watches.insert(*id, Watch::Looking);
                let (this, target) = (self.clone(), target.clone());
                self.tasks.spawn("top", async move {
                    let watch =
                        this.look(&target, state).await.unwrap_or(Watch::Waiting { until: Instant::now() });
                    this.watches.lock().insert(target.webhook.id, watch);
                });
            }
        }
    }

    fn state_of(&self, BoardWebhook { board, webhook }: &BoardWebhook) -> Option<BoardState> {
        let known = self.rankings.catalog.board(board)?;
        let window = known.board.named_window(webhook.window.as_deref()).ok()?;
        let period = known.board.period_start(window, self.rankings.clock.now()).ok()?;
        Some(BoardState {
            edited: known.board.lineage.edited,
            version: known.versions.newest.load(SeqCst),
            period,
        })
    }

    async fn look(self: &Arc<Self>, target: &BoardWebhook, state: BoardState) -> Result<Watch> {
        let last = self.rankings.store.reads().last_top_delivery(target.webhook.id).await?;
        let Some(Delivery { id, message: Message::TopChanged(announced), due: None, .. }) = last else {
            let is_failing = last.is_none_or(|last| last.log.count > 0);
            return Ok(Watch::Waiting {
                until: Instant::now() + WHILE_RECEIVER_FAILS * u32::from(is_failing),
            });
        };
        let Some(changed) = self.read_top(target).await?.since(&announced) else {
            return Ok(Watch::Announced { state, at: Instant::now() });
        };
        self.writer.post_top(changed, id).await?;
        self.start_sending(id.webhook);
        Ok(Watch::Waiting { until: Instant::now() })
    }

    /// Without any changes.
    pub(super) async fn read_top(
        &self,
        BoardWebhook { board, webhook }: &BoardWebhook,
    ) -> Result<TopChanged> {
        let context = ReadContext { caller: Caller::the_node(), wants: Wants::default(), dependencies: None };
        let scope = Scope { window: webhook.window.clone(), ..Scope::default() };
        let paging = Paging::forward(Some(webhook.top as i32), None);
        let page = self.rankings.range(&context, board, &scope, &paging, [None; 2]).await?;
        let entries =
            page.rows().map(|entry| Listed::new(entry.rank(), entry.row.id, entry.score(), entry.prize()));
        Ok(TopChanged {
            board: board.clone(),
            window: page.view.board().window(page.view.ranking.slot.window).key.clone(),
            period: page.view.period.map(Into::into),
            changes: Vec::new(),
            entries: entries.collect(),
        })
    }
}
