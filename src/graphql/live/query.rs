//! Live queries. Subscribers who ask the same share one execution and one payload. It runs again
//! when its board may have changed, and is sent if it differs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::outbox::{Delivery, Sink};
use super::pace::{Busy, Large, RETRY_AFTER};
use crate::catalog::Watch;
use crate::graphql::Api;
use crate::graphql::cache::OwnedKey;
use crate::graphql::document::Bound;
use crate::graphql::reply::{Reply, Reservation};
use crate::model::access::caller::Caller;
use crate::model::access::source::Source;
use crate::model::error::{Code, error};
use crate::model::time::{Micros, SECOND};
use crate::read::Wants;

/// How often a trending ranking is sent when only time has changed it.
const DECAY_STEP: Micros = 10 * SECOND;
/// A check now and then keeps a watched ranking in the index.
const CHECK_AT_LEAST_EVERY: Duration = Duration::from_secs(240);
/// The database's clock, which ends periods, may move against ours.
const CLOCK_CHECK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct LiveQueries {
    groups: Mutex<HashMap<Arc<OwnedKey>, Arc<Group>>>,
    next_member: AtomicU64,
}

/// The subscribers of one live query.
#[derive(Default)]
struct Group {
    members: Mutex<HashMap<u64, Member>>,
    /// The number of the newest member, to tell whether any has joined without looking at them all.
    newest: AtomicU64,
    joined_or_left: Notify,
}

struct Member {
    sink: Sink,
    has_result: bool,
}

/// Dropping it leaves the group.
pub struct Membership {
    group: Arc<Group>,
    member: u64,
}

impl Drop for Membership {
    fn drop(&mut self) {
        let mut members = self.group.members.lock();
        members.remove(&self.member);
        if members.is_empty() {
            self.group.joined_or_left.notify_one();
        }
    }
}

/// What a group runs.
pub struct LiveQuery {
    pub caller: Arc<Caller>,
    pub board_id: String,
    pub operation: Bound,
    pub wants: Wants,
}

/// The outcome of checking a live query, and of running it if that was needed.
struct Refresh {
    reply: Arc<Reply>,
    reservation: Option<Reservation>,
    /// The newest member when it began. Those who joined later need a result that is read later.
    newest: u64,
}

impl Api {
    pub(in crate::graphql) fn join(
        self: &Arc<Self>,
        key: OwnedKey,
        query: LiveQuery,
        sink: Sink,
    ) -> Membership {
        let mut groups = self.live.groups.lock();
        let group = groups.entry(Arc::new(key)).or_insert_with_key(|key| {
            let group = Arc::<Group>::default();
            tokio::spawn(self.clone().keep_current(key.clone(), group.clone(), query));
            group
        });
        let member = self.live.next_member.fetch_add(1, Relaxed) + 1;
        let mut members = group.members.lock();
        members.insert(member, Member { sink, has_result: false });
        group.newest.store(member, Relaxed);
        group.joined_or_left.notify_one();
        Membership { group: group.clone(), member }
    }

    async fn keep_current(self: Arc<Self>, key: Arc<OwnedKey>, group: Arc<Group>, query: LiveQuery) {
        self.services.metrics.live_queries.inc();
        let mut watch = self.services.rankings.watch(&query.board_id);
        let mut last: Option<Arc<Reply>> = None;
        let large = self.pace.weigh(&query.board_id, query.operation.cost.work());
        // Members up to this number have had a result.
        let mut served = 0;
        while !self.disband_if_empty(&key, &group) {
            let mut busy = self.pace.begin();
            let previous = last.as_ref().map(|last| (last, served));
            let refresh = self.refresh(&mut busy, large.as_ref(), &mut watch, &group, &query, previous).await;
            let reply = &refresh.reply;
            if reply.code.is_some_and(Code::is_outage) {
                tokio::time::sleep(RETRY_AFTER).await;
                continue;
            }
            let ran_again = last.as_ref().is_some_and(|last| !Arc::ptr_eq(last, reply));
            group.deliver(&query, last.as_deref(), &refresh, refresh.newest > served);
            served = refresh.newest;
            drop(refresh.reservation);
            last = Some(refresh.reply).filter(|reply| reply.code.is_none());
            if let Some(reply) = &last {
                busy.rest(ran_again).await;
                self.wait_for_cause(&mut watch, &group, served, reply).await;
            }
        }
        self.services.metrics.live_queries.dec();
    }

    fn disband_if_empty(&self, key: &OwnedKey, group: &Group) -> bool {
        if !group.members.lock().is_empty() {
            return false;
        }
        let mut groups = self.live.groups.lock();
        let empty = group.members.lock().is_empty();
        if empty {
            groups.remove(key);
        }
        empty
    }

    /// `previous` is the last result, and the newest member who got it. Checking it is cheap, so that takes a
    /// small turn whatever the query's size. A small query runs again in the same turn.
    async fn refresh(
        &self,
        busy: &mut Busy<'_>,
        large: Option<&Large>,
        watch: &mut Watch,
        group: &Group,
        query: &LiveQuery,
        previous: Option<(&Arc<Reply>, u64)>,
    ) -> Refresh {
        let Some(large) = large else {
            let check_or_run = || async move {
                match self.check(watch, group, previous).await {
                    Some(unchanged) => unchanged,
                    None => self.run_again(watch, group, query).await,
                }
            };
            return busy.in_small_turn(check_or_run).await;
        };
        if previous.is_some()
            && let Some(unchanged) = busy.in_small_turn(|| self.check(watch, group, previous)).await
        {
            return unchanged;
        }
        Box::pin(busy.in_large_turn(large, || self.run_again(watch, group, query))).await
    }

    /// The last result, if it is still right.
    async fn check(
        &self,
        watch: &mut Watch,
        group: &Group,
        previous: Option<(&Arc<Reply>, u64)>,
    ) -> Option<Refresh> {
        let (last, served) = previous?;
        watch.forget_changes();
        let newest = group.newest.load(Relaxed);
        let dependencies = &last.dependencies;
        let has_decayed = dependencies.decays
            && (newest > served || self.services.clock.now() >= dependencies.read_at + DECAY_STEP);
        let holds = !has_decayed && self.services.rankings.still_holds(dependencies).await;
        holds.then(|| Refresh { reply: last.clone(), reservation: None, newest })
    }

    async fn run_again(&self, watch: &mut Watch, group: &Group, query: &LiveQuery) -> Refresh {
        watch.forget_changes();
        let newest = group.newest.load(Relaxed);
        let mut reply =
            self.execute(&query.caller, Source::Backend, query.operation.clone(), query.wants, true).await;
        let reservation = reply.reservation.take();
        Refresh { reply: Arc::new(reply), reservation, newest }
    }

    /// Returns when the result may have changed, a member has joined, or the last one has left.
    async fn wait_for_cause(&self, watch: &mut Watch, group: &Group, served: u64, reply: &Reply) {
        let dependencies = &reply.dependencies;
        let waiting_since = std::time::Instant::now();
        let deadline = dependencies
            .until
            .into_iter()
            .chain(dependencies.decays.then_some(dependencies.read_at + DECAY_STEP))
            .min();
        while waiting_since.elapsed() < CHECK_AT_LEAST_EVERY
            && group.newest.load(Relaxed) == served
            && !group.members.lock().is_empty()
        {
            let nap = match deadline.map(|deadline| deadline - self.services.clock.now()) {
                None => CHECK_AT_LEAST_EVERY,
                Some(..=0) => return,
                Some(left) => CLOCK_CHECK.min(Duration::from_micros(left as u64)),
            };
            tokio::select! {
                () = watch.changed() => return,
                () = group.joined_or_left.notified() => {}
                () = tokio::time::sleep(nap) => {}
            }
        }
    }
}

impl Group {
    /// Serves the members up to `newest`, and drops those for whom the query has ended.
    fn deliver(
        &self,
        query: &LiveQuery,
        last: Option<&Reply>,
        Refresh { reply, reservation, newest }: &Refresh,
        any_joined: bool,
    ) {
        let deleted = last.is_some_and(|last| {
            last.dependencies.born.is_some() && last.dependencies.born != reply.dependencies.born
        });
        let differs = last.is_none_or(|last| last.body != reply.body);
        if !(deleted || differs || any_joined) {
            return;
        }
        let failure = reply.code.map(|_| reply.clone());
        let deletion =
            deleted.then(|| Reply::refused(error!(NotFound, "The board {:?} was deleted.", query.board_id)));
        self.members.lock().retain(|number, member| {
            if number > newest {
                return true;
            }
            if let Some(end) = failure.as_ref().or(deletion.as_ref().filter(|_| member.has_result)) {
                member.sink.send(Delivery::Failed(end.clone()), None);
                return false;
            }
            if !std::mem::replace(&mut member.has_result, true) || differs {
                member
                    .sink
                    .send(Delivery::Latest { reply: reply.clone(), _reservation: reservation.clone() }, None);
            }
            true
        });
    }
}
