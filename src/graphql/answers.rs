//! The result cache. An answer is used again only once the index has confirmed, after the request
//! arrived, that its rankings have not changed.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::answer::Answer;
use super::{Api, Prepared};
use crate::coalesce::SingleFlight;
use crate::model::access::caller::Caller;
use crate::model::time::Micros;

const CACHED_BYTES: u64 = 64 << 20;
const LARGEST_CACHED: usize = 512 << 10;
/// A question is cached only once it repeats within about this many others.
const RECENT_QUESTIONS: usize = 32_768;
/// Trending scores shrink all the time.
const DECAY_UNNOTICED: Micros = 20_000;

/// All that an answer depends on, apart from the rankings.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question<Text> {
    document: u64,
    operation: Text,
    variables: Text,
    audience: [u8; 32],
}

pub type OwnedQuestion = Question<Box<str>>;

impl<'a> Question<&'a str> {
    pub fn new(caller: &Caller, Prepared { request, document, .. }: &'a Prepared) -> Self {
        Self {
            document: document.id,
            operation: request.operation_name.as_deref().unwrap_or_default(),
            variables: request.variables(),
            audience: if document.interests.private { caller.private_audience } else { caller.audience },
        }
    }

    pub fn into_owned(self) -> OwnedQuestion {
        Question {
            document: self.document,
            operation: self.operation.into(),
            variables: self.variables.into(),
            audience: self.audience,
        }
    }
}

impl OwnedQuestion {
    fn borrowed(&self) -> Question<&str> {
        Question {
            document: self.document,
            operation: &self.operation,
            variables: &self.variables,
            audience: self.audience,
        }
    }
}

struct Slot {
    question: OwnedQuestion,
    answer: Mutex<Arc<Answer>>,
    /// The answer may grow to this size before the slot has to be weighed again.
    room: usize,
    running: SingleFlight<Arc<Answer>>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<u64, Arc<Slot>> for BySize {
    fn weight(&self, _: &u64, slot: &Arc<Slot>) -> u64 {
        (slot.room + slot.question.variables.len() + 1_024) as u64
    }
}

pub struct Answers {
    slots: Cache<u64, Arc<Slot>, BySize>,
    recent: Box<[AtomicU64]>,
    hasher: foldhash::quality::RandomState,
}

impl Default for Answers {
    fn default() -> Self {
        let recent = (0..RECENT_QUESTIONS).map(|_| AtomicU64::new(0)).collect();
        Self { slots: Cache::with_weighter(16_384, CACHED_BYTES, BySize), recent, hasher: Default::default() }
    }
}

impl Answers {
    fn keep(&self, hash: u64, question: Question<&str>, answer: &Arc<Answer>) {
        if !answer.dependencies.is_complete() || answer.code.is_some() || answer.body.len() > LARGEST_CACHED {
            self.slots.remove(&hash);
            return;
        }
        let (question, room) = (question.into_owned(), 2 * answer.body.len());
        self.slots.insert(
            hash,
            Arc::new(Slot {
                question,
                answer: Mutex::new(answer.clone()),
                room,
                running: SingleFlight::default(),
            }),
        );
    }
}

impl Api {
    pub(super) async fn query(
        &self,
        caller: &Arc<Caller>,
        prepared: &Prepared,
        asked: Instant,
    ) -> Arc<Answer> {
        let (answers, question) = (&self.answers, Question::new(caller, prepared));
        let hash = answers.hasher.hash_one(&question);
        let Some(slot) = answers.slots.get(&hash).filter(|slot| slot.question.borrowed() == question) else {
            let repeats = answers.recent[hash as usize % RECENT_QUESTIONS].swap(hash, Relaxed) == hash;
            let answer = self.bind_and_execute(caller, prepared, repeats).await;
            if repeats {
                answers.keep(hash, question, &answer);
            }
            return answer;
        };
        let cached = slot.answer.lock().clone();
        let decayed = cached.dependencies.decays
            && self.services.clock.now() > cached.dependencies.read_at + DECAY_UNNOTICED;
        if !decayed && self.services.rankings.still_holds(&cached.dependencies).await {
            self.services.metrics.cache_hits.inc();
            return cached;
        }
        let renew = || async {
            let answer = self.bind_and_execute(caller, prepared, true).await;
            if answer.code.is_none() && answer.body.len() <= slot.room {
                *slot.answer.lock() = answer.clone();
            } else {
                answers.keep(hash, question, &answer);
            }
            answer
        };
        slot.running.run_after(asked, renew).await
    }
}
