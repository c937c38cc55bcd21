//! Finds out whether Redis would do Rankwire's work, at start and every second after, and replaces the
//! connection when that may help. A replica, a full server and a narrow ACL all answer PING.

use std::sync::Arc;

use anyhow::bail;
use futures_util::FutureExt;
use redis::{Cmd, RedisError, RedisResult};

use super::link::{Link, PING_EVERY, RETRY_AFTER};
use super::sentinel::Failovers;
use super::shards::{Shard, Survey};
use super::target::{Address, Target};
use super::trouble::Trouble;
use crate::telemetry::log_outage;

pub struct Monitor {
    link: Arc<Link>,
    /// `None` for a single Redis.
    survey: Option<Survey>,
    /// The primaries that were answering when the cluster's connection was made.
    connected_to: Option<Vec<Address>>,
    failovers: Failovers,
}

fn is_silent(shard: &Shard) -> bool {
    shard.health.as_ref().is_err_and(|cause| Trouble::of(cause) == Trouble::Silent)
}

impl Monitor {
    /// Fails if this Redis can never work. One that is only full, say, leaves the node unready for now.
    pub async fn start(link: Arc<Link>, target: &Target, failovers: Failovers) -> anyhow::Result<Self> {
        let survey = target.cluster.then(|| Survey::new(target.clone()));
        let mut monitor = Self { link, survey, connected_to: None, failovers };
        for cause in monitor.check().await {
            let trouble = Trouble::of(&cause);
            // In a cluster or under Sentinel, a primary that has turned replica is a failover under way.
            let is_failover = (target.cluster || target.sentinels.is_some()) && trouble == Trouble::Replica;
            if let Some(remedy) = trouble.remedy().filter(|_| !is_failover) {
                bail!("{} ({cause}). {remedy}", trouble.reason());
            }
        }
        Ok(monitor)
    }

    pub async fn run(mut self) {
        loop {
            tokio::time::sleep(RETRY_AFTER).await;
            let failures = self.check().await;
            let is_out_of_reach = failures.iter().any(|cause| Trouble::of(cause) == Trouble::Silent);
            if let Some(cause) = failures.first() {
                log_outage("redis", cause);
            }
            if !is_out_of_reach {
                let _ = tokio::time::timeout(PING_EVERY - RETRY_AFTER, self.link.suspected()).await;
            }
        }
    }

    fn probe(&self) -> Cmd {
        let channel = self.link.keys().channel("board");
        let mut probe = redis::cmd("EVAL");
        probe.arg(include_str!("lua/probe.lua")).arg(0).arg(format!("{channel}:1")).arg(channel);
        probe.arg(if self.survey.is_some() { "S" } else { "" });
        probe
    }

    /// Tells the link what it finds, and gives each server's failure.
    async fn check(&mut self) -> Vec<RedisError> {
        let probe = self.probe();
        let healths = match &mut self.survey {
            None => vec![self.check_single(&probe).await],
            Some(survey) => match survey.run(&probe).await {
                Ok(shards) => self.mend_cluster(shards).await,
                Err(cause) => {
                    self.link.suspect();
                    vec![Err(cause)]
                }
            },
        };
        // While one shard works, so do its boards, and every other node has the same shards to offer.
        let any_works = healths.iter().any(Result::is_ok);
        let failures: Vec<_> = healths.into_iter().filter_map(Result::err).collect();
        let troubles = failures.iter().map(Trouble::of);
        let most_telling = troubles.min_by_key(|trouble| *trouble == Trouble::Silent);
        self.link.set_trouble(most_telling.filter(|_| !any_works));
        failures
    }

    async fn check_single(&mut self, probe: &Cmd) -> RedisResult<()> {
        if self.failovers.next().now_or_never().is_some() {
            self.link.suspect();
        }
        if self.link.needs_reconnecting() {
            self.link.reconnect().await?;
        }
        let given_up = |_| Err(std::io::Error::from(std::io::ErrorKind::ConnectionAborted).into());
        self.link.try_send(probe).await.unwrap_or_else(given_up).map(drop)
    }

    async fn mend_cluster(&mut self, shards: Vec<Shard>) -> Vec<RedisResult<()>> {
        let (silent, answering): (Vec<_>, Vec<_>) = shards.iter().partition(|shard| is_silent(shard));
        self.link.slots.set_silent(silent.iter().flat_map(|shard| shard.slots.iter().copied()).collect());

        let answering: Vec<_> = answering.iter().map(|shard| shard.primary.clone()).collect();
        let connected_to = self.connected_to.get_or_insert_with(|| answering.clone());
        let has_new_primary = answering.iter().any(|primary| !connected_to.contains(primary));
        // A silent shard explains the failed commands, and a new connection would not bring it back.
        if has_new_primary || silent.is_empty() && self.link.is_suspect() {
            match self.link.reconnect().await {
                Ok(()) => *connected_to = answering,
                Err(cause) => return vec![Err(cause)],
            }
        } else if silent.is_empty() {
            // The survey has not tried the connections that commands use.
            let _ = self.link.send::<()>(&redis::cmd("PING")).await;
        }
        shards.into_iter().map(|shard| shard.health).collect()
    }
}
