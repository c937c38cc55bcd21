//! Live queries. Subscribers who ask the same question share one execution and one payload. It runs again
//! when its board may have changed, and is sent if it differs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Api;
use super::answer::Answer;
use super::answers::OwnedQuestion;
use super::bind::Bound;
use super::outbox::{Delivery, Port};
use super::pace::RETRY_AFTER;
use crate::catalog::Watch;
use crate::model::access::caller::Caller;
use crate::model::error::{Code, error};
use crate::model::time::{Micros, SECOND};

/// How often a trending ranking is sent when only time has changed it.
const DECAY_STEP: Micros = 10 * SECOND;
/// Looking now and then keeps a watched ranking in the index.
const LOOK_AT_LEAST_EVERY: Duration = Duration::from_secs(240);
/// The database's clock, which ends periods, may move against ours.
const CLOCK_CHECK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct LiveQueries {
    groups: Mutex<HashMap<Arc<OwnedQuestion>, Arc<Group>>>,
    next_member: AtomicU64,
}

#[derive(Default)]
struct Group {
    members: Mutex<HashMap<u64, Member>>,
    /// The number of the newest member, to tell whether any has joined without looking at them all.
    newest: AtomicU64,
    joined_or_left: Notify,
}

struct Member {
    port: Port,
    has_answer: bool,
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
    pub with_details: bool,
}

impl Api {
    pub(super) fn join(
        self: &Arc<Self>,
        question: OwnedQuestion,
        query: LiveQuery,
        port: Port,
    ) -> Membership {
        let mut groups = self.live.groups.lock();
        let group = groups.entry(Arc::new(question)).or_insert_with_key(|question| {
            let group = Arc::<Group>::default();
            tokio::spawn(self.clone().keep_current(question.clone(), group.clone(), query));
            group
        });
        let member = self.live.next_member.fetch_add(1, Relaxed) + 1;
        let mut members = group.members.lock();
        members.insert(member, Member { port, has_answer: false });
        group.newest.store(member, Relaxed);
        group.joined_or_left.notify_one();
        Membership { group: group.clone(), member }
    }

    async fn keep_current(
        self: Arc<Self>,
        question: Arc<OwnedQuestion>,
        group: Arc<Group>,
        query: LiveQuery,
    ) {
        self.services.metrics.live_queries.inc();
        let mut watch = self.services.rankings.watch(&query.board_id);
        let mut last: Option<Arc<Answer>> = None;
        let mut served = 0;
        while !self.disband_if_empty(&question, &group) {
            let mut busy = self.pace.begin();
            let (newest, answer) = busy
                .in_turn(|| async {
                    watch.forget_changes();
                    // Those who join from here on need an answer that is read later than this one.
                    let newest = group.newest.load(Relaxed);
                    (newest, self.current_answer(&query, last.as_ref(), newest > served).await)
                })
                .await;
            if answer.code.is_some_and(Code::is_outage) {
                tokio::time::sleep(RETRY_AFTER).await;
                continue;
            }
            let ran_again = last.as_ref().is_some_and(|last| !Arc::ptr_eq(last, &answer));
            group.deliver(&query, last.as_deref(), &answer, newest, newest > served);
            served = newest;
            last = Some(answer).filter(|answer| answer.code.is_none());
            if let Some(answer) = &last {
                busy.rest(ran_again).await;
                self.wait_for_cause(&mut watch, &group, served, answer).await;
            }
        }
        self.services.metrics.live_queries.dec();
    }

    fn disband_if_empty(&self, question: &OwnedQuestion, group: &Group) -> bool {
        if !group.members.lock().is_empty() {
            return false;
        }
        let mut groups = self.live.groups.lock();
        let empty = group.members.lock().is_empty();
        if empty {
            groups.remove(question);
        }
        empty
    }

    async fn current_answer(
        &self,
        query: &LiveQuery,
        last: Option<&Arc<Answer>>,
        any_joined: bool,
    ) -> Arc<Answer> {
        match last.filter(|last| {
            !(last.dependencies.decays
                && (any_joined || self.services.clock.now() >= last.dependencies.read_at + DECAY_STEP))
        }) {
            Some(last) if self.services.rankings.still_holds(&last.dependencies).await => last.clone(),
            _ => self.execute(&query.caller, query.operation.clone(), query.with_details, true).await,
        }
    }

    async fn wait_for_cause(&self, watch: &mut Watch, group: &Group, served: u64, answer: &Answer) {
        let dependencies = &answer.dependencies;
        let waiting_since = std::time::Instant::now();
        let deadline = dependencies
            .until
            .into_iter()
            .chain(dependencies.decays.then_some(dependencies.read_at + DECAY_STEP))
            .min();
        while waiting_since.elapsed() < LOOK_AT_LEAST_EVERY
            && group.newest.load(Relaxed) == served
            && !group.members.lock().is_empty()
        {
            let nap = match deadline.map(|deadline| deadline - self.services.clock.now()) {
                None => LOOK_AT_LEAST_EVERY,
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
        last: Option<&Answer>,
        answer: &Arc<Answer>,
        newest: u64,
        any_joined: bool,
    ) {
        let deleted = last.is_some_and(|last| {
            last.dependencies.born.is_some() && last.dependencies.born != answer.dependencies.born
        });
        let differs = last.is_none_or(|last| last.body != answer.body);
        if !(deleted || differs || any_joined) {
            return;
        }
        let failure = answer.code.map(|_| answer.clone());
        let deletion =
            deleted.then(|| Answer::refused(error!(NotFound, "The board {:?} was deleted.", query.board_id)));
        self.members.lock().retain(|number, member| {
            if *number > newest {
                return true;
            }
            if let Some(end) = failure.as_ref().or(deletion.as_ref().filter(|_| member.has_answer)) {
                member.port.send(Delivery::Failed(end.clone()), None);
                return false;
            }
            if !std::mem::replace(&mut member.has_answer, true) || differs {
                member.port.send(Delivery::Latest(answer.clone()), None);
            }
            true
        });
    }
}
