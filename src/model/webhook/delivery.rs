//! One message on its way to one webhook, and when it is tried again.

use serde::{Deserialize, Serialize};

use super::WebhookFormat;
use super::message::Message;
use crate::model::Seq;
use crate::model::time::{DAY, HOUR, Micros, SECOND, Time};

/// How long an attempt waits for its reply.
pub const REPLY_WITHIN: Micros = 20 * SECOND;
/// If a node dies during an attempt, the next is made this long after it began.
const ATTEMPT_LEASE: Micros = REPLY_WITHIN + 5 * SECOND;
/// Each pause is three times the one before.
const FIRST_PAUSE: Micros = 5 * SECOND;
const LONGEST_PAUSE: Micros = HOUR;
const TRY_FOR: Micros = 3 * DAY;
const LOGGED_ATTEMPTS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeliveryId {
    pub webhook: Seq,
    pub number: Seq,
}

/// It is the `webhook-id` header too, so it has no dots.
impl std::fmt::Display for DeliveryId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "msg_{:x}_{:x}", self.webhook, self.number)
    }
}

impl DeliveryId {
    /// Of the one that only records the top that a webhook began with, and is never sent or listed.
    pub fn of_baseline(webhook: Seq) -> Self {
        Self { webhook, number: webhook }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (webhook, number) = text.strip_prefix("msg_")?.split_once('_')?;
        Some(Self {
            webhook: Seq::from_str_radix(webhook, 16).ok()?,
            number: Seq::from_str_radix(number, 16).ok()?,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attempt {
    pub at: Time,
    /// `None` if there was no reply.
    pub status: Option<u16>,
    /// The start of the reply's body, or why there was none.
    pub reply: String,
}

impl Attempt {
    pub fn succeeded(&self) -> bool {
        matches!(self.status, Some(200..300))
    }

    /// The receiver has said that it wants no more.
    pub fn met_gone(&self) -> bool {
        self.status == Some(410)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Log {
    pub count: u32,
    /// The last few, oldest first.
    pub attempts: Vec<Attempt>,
    /// Since when attempts have been failing, and how many have.
    failing: Option<(Time, u32)>,
}

#[derive(Clone, Debug)]
pub struct Delivery {
    pub id: DeliveryId,
    pub created_at: Time,
    pub message: Message,
    /// When to try next. `None` once it is delivered or given up.
    pub due: Option<Time>,
    pub log: Log,
}

impl Delivery {
    pub fn status(&self) -> DeliveryStatus {
        match self.log.attempts.last() {
            _ if self.due.is_some() => DeliveryStatus::Pending,
            Some(last) if last.succeeded() => DeliveryStatus::Delivered,
            _ => DeliveryStatus::Failed,
        }
    }

    pub fn body(&self, format: WebhookFormat) -> String {
        match format {
            WebhookFormat::Standard => self.message.standard_body(self.created_at),
            WebhookFormat::Slack => self.message.slack_body(),
        }
    }

    /// Keeps other nodes from it while one tries. False unless it is due.
    pub fn begin_attempt(&mut self, now: Time) -> bool {
        let due = self.due.as_mut().filter(|due| **due <= now);
        due.map(|due| *due = now + ATTEMPT_LEASE).is_some()
    }

    /// `jitter`, from 0 to 1, lengthens the pause by up to a tenth.
    pub fn end_attempt(&mut self, attempt: Attempt, now: Time, jitter: f64) {
        let (since, failures) = self.log.failing.unwrap_or((attempt.at, 0));
        let goes_on = !attempt.succeeded() && !attempt.met_gone() && attempt.at < since + TRY_FOR;
        let pause = FIRST_PAUSE.saturating_mul(3_i64.saturating_pow(failures)).min(LONGEST_PAUSE);
        self.due = goes_on.then(|| now + pause + (jitter * pause as f64) as Micros / 10);
        self.log.failing = goes_on.then_some((since, failures + 1));
        self.log.count += 1;
        self.log.attempts.push(attempt);
        self.log.attempts.drain(..self.log.attempts.len().saturating_sub(LOGGED_ATTEMPTS));
    }

    /// Starts again, under the same id.
    pub fn send_again(&mut self, now: Time) {
        self.due = Some(now);
        self.log.failing = None;
    }

    /// A reply may quote the message, so those go too.
    pub fn forget_user(&mut self, user_id: &str) {
        self.message.people().for_each(|person| drop(person.take_if(|person| person.id == user_id)));
        let answered = self.log.attempts.iter_mut().filter(|attempt| attempt.status.is_some());
        answered.for_each(|attempt| attempt.reply.clear());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::webhook::message::Test;

    #[test]
    fn a_message_is_tried_for_three_days_with_growing_pauses_and_a_bounded_log() {
        let (id, message) = (DeliveryId { webhook: 1, number: 2 }, Message::Test(Test { board: "b".into() }));
        let mut delivery = Delivery { id, created_at: 0, message, due: Some(0), log: Log::default() };
        let mut times = Vec::new();
        while let Some(at) = delivery.due {
            assert!(
                !delivery.begin_attempt(at - 1) && delivery.begin_attempt(at) && !delivery.begin_attempt(at)
            );
            delivery.end_attempt(Attempt { at, status: Some(302), reply: String::new() }, at, 0.0);
            times.push(at / SECOND);
        }
        assert_eq!(times[..9], [0, 5, 20, 65, 200, 605, 1820, 5420, 9020]);
        assert!((TRY_FOR..TRY_FOR + HOUR).contains(&(times[times.len() - 1] * SECOND)));
        assert_eq!(
            (delivery.status(), delivery.log.attempts.len()),
            (DeliveryStatus::Failed, LOGGED_ATTEMPTS)
        );
    }
}
