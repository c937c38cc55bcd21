//! Builds a node's parts, hands each what it needs, and starts their background tasks.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;

use crate::auth::{AddressLimits, Auth, ProviderSettings, Throttle};
use crate::catalog::{Catalog, Notices};
use crate::clock::{Clock, ManualClock};
use crate::index::{Index, MemoryIndex, RedisIndex, SavedRankings};
use crate::jobs::{self, Jobs};
use crate::model::access::profile::ProfileRules;
use crate::model::board::lane::Lanes;
use crate::model::webhook::address::AllowedHosts;
use crate::read::{Directory, History, Ledger, Rankings, Scores, Seats};
use crate::store::{Commit, Store, Tenancy};
use crate::sync::{CatchUp, Follower, Loader, Publisher, WarmUp, follow_namespace};
use crate::tasks::Tasks;
use crate::telemetry::Metrics;
use crate::webhooks::Webhooks;
use crate::write::{Writer, WriterParts};

const FORGET_ADDRESSES_EVERY: Duration = Duration::from_secs(30);
/// A node stops without saving its counts of reads if SQL takes longer.
const SAVE_READS_WITHIN: Duration = Duration::from_secs(1);

pub struct ServiceSettings<'a> {
    pub database_url: Option<&'a str>,
    pub sqlite_file: &'a Path,
    pub redis_url: Option<&'a str>,
    pub admin_key: &'a str,
    pub provider: Option<ProviderSettings>,
    pub profile_rules: ProfileRules,
    pub address_limits: AddressLimits,
    pub webhook_hosts: AllowedHosts,
    pub write_queue: usize,
    pub clock: Option<ManualClock>,
}

/// The parts that the API calls. None of them knows this struct.
pub struct Services {
    pub auth: Arc<Auth>,
    pub throttle: Arc<Throttle>,
    pub rankings: Arc<Rankings>,
    pub ledger: Ledger,
    pub scores: Scores,
    pub directory: Arc<Directory>,
    pub writer: Arc<Writer>,
    pub jobs: Arc<Jobs>,
    pub webhooks: Arc<Webhooks>,
    pub clock: Arc<Clock>,
    pub metrics: Arc<Metrics>,
    pub tasks: Tasks,
    /// The database and the index in words, without passwords.
    pub stores: [String; 2],
    /// Tells this database from others.
    pub instance: String,
    store: Arc<Store>,
    index: Arc<dyn Index>,
    catalog: Arc<Catalog>,
    warm_up: Arc<WarmUp>,
    _bulk_threads: Box<dyn Send + Sync>,
}

impl Services {
    pub async fn start(settings: ServiceSettings<'_>) -> anyhow::Result<Arc<Self>> {
        let (bulk_threads, tasks) = Tasks::new()?;
        let unless_started = tasks.stop.clone().drop_guard();
        let metrics = Arc::new(Metrics::default());
        let notices = Arc::new(Notices::default());

        let tenancy = if settings.redis_url.is_some() { Tenancy::Shared } else { Tenancy::Sole };
        let store = Arc::new(Store::open(settings.database_url, settings.sqlite_file, tenancy).await?);
        let namespace = store.first_namespace(tenancy == Tenancy::Shared).await?;
        let (index, index_description) =
            open_index(settings.redis_url, &store, &namespace, &notices, &tasks).await?;
        let heads = store.polls().heads(Lanes::ALL).await?;
        let clock = start_clock(&store, &heads, settings.clock).await?;
        let catalog = Catalog::load(store.clone(), clock.clone(), notices.clone()).await?;
        let auth =
            Auth::new(settings.admin_key, settings.provider, store.clone(), catalog.clone(), clock.clone())?;

        let catch_up = CatchUp::new(
            store.clone(),
            index.clone(),
            catalog.clone(),
            clock.clone(),
            metrics.clone(),
            tasks.clone(),
        );
        let follower = Follower::new(catch_up.clone(), &heads);
        let writer = Writer::start(WriterParts {
            store: store.clone(),
            catalog: catalog.clone(),
            auth: auth.clone(),
            clock: clock.clone(),
            publisher: Publisher::new(
                index.clone(),
                catalog.clone(),
                catch_up.clone(),
                notices.clone(),
                metrics.clone(),
                tasks.clone(),
            ),
            follower: follower.clone(),
            metrics: metrics.clone(),
            tasks: tasks.clone(),
            profile_rules: settings.profile_rules,
            queue_capacity: settings.write_queue,
        });
        let loader = Loader::new(catch_up.clone());
        let warm_up = WarmUp::new(loader.clone(), catch_up.clone());
        let rankings = Arc::new(Rankings {
            store: store.clone(),
            index: index.clone(),
            catalog: catalog.clone(),
            notices,
            clock: clock.clone(),
            loader,
            catch_up,
            seats: Seats::default(),
            history: History::new(store.clone(), catalog.clone()),
        });
        let directory = Arc::new(Directory::new(store.clone(), catalog.clone(), auth.clone(), clock.clone()));
        let services = Arc::new(Self {
            ledger: Ledger::new(store.clone(), catalog.clone(), directory.clone()),
            scores: Scores {
                store: store.clone(),
                catalog: catalog.clone(),
                auth: auth.clone(),
                clock: clock.clone(),
            },
            jobs: Jobs::new(
                store.clone(),
                catalog.clone(),
                writer.clone(),
                clock.clone(),
                rankings.loader.clone(),
                metrics.clone(),
                tasks.clone(),
            ),
            webhooks: Webhooks::new(
                rankings.clone(),
                writer.clone(),
                auth.clone(),
                metrics.clone(),
                tasks.clone(),
                settings.webhook_hosts,
            ),
            stores: [store.describe(), index_description],
            instance: store.instance().await?,
            throttle: Throttle::new(settings.address_limits),
            auth,
            rankings,
            directory,
            writer,
            clock,
            metrics,
            store,
            index,
            catalog,
            warm_up,
            tasks,
            _bulk_threads: Box::new(bulk_threads),
        });
        services.start_tasks(&follower, namespace);
        unless_started.disarm();
        Ok(services)
    }

    /// None of these grows with the number of idle boards.
    fn start_tasks(self: &Arc<Self>, follower: &Arc<Follower>, namespace: String) {
        let tasks = &self.tasks;
        tasks.repeat("catalog", &self.catalog, async |catalog| catalog.refresh().await);
        tasks.repeat("commits", follower, async |follower| follower.read_commits().await);
        tasks.repeat("index check", follower, async |follower| follower.check_index());
        tasks.repeat("jobs", &self.jobs, async |jobs| jobs.start_due().await);
        tasks.repeat("expiry", &self.jobs, async |jobs| jobs::expire_increments(&jobs).await);
        tasks.repeat("webhooks", &self.webhooks, async |webhooks| webhooks.send_due().await);
        tasks.repeat("tops", &self.webhooks, async |webhooks| webhooks.watch_tops());
        tasks.repeat("claim", &self.store, async |store| store.renew_claim().await);
        tasks.repeat("health", &self.store, async |store| store.check_health().await);
        tasks.repeat(
            "sweep",
            self,
            async |this| while this.index.sweep(this.clock.now()).await == Ok(true) {},
        );
        tasks.repeat("throttle", &self.throttle, async |throttle| {
            tokio::time::sleep(FORGET_ADDRESSES_EVERY).await;
            throttle.forget_idle();
        });
        tasks.spawn("namespace", follow_namespace(self.store.clone(), self.index.clone(), namespace));
        tasks.spawn("sign-in keys", self.auth.clone().follow_provider());
        tasks.spawn("warm-up", self.warm_up.clone().run());
        tasks.spawn("demand", self.warm_up.clone().save_regularly());
    }

    /// What keeps this node from serving, if anything does.
    pub fn unready(&self) -> Option<&'static str> {
        self.catalog.trouble().or_else(|| self.index.trouble())
    }

    /// Finishes the writes that it has accepted.
    pub async fn stop(&self) {
        self.writer.stop().await;
        let _ = tokio::time::timeout(SAVE_READS_WITHIN, self.warm_up.save()).await;
        self.tasks.stop.cancel();
        self.index.close();
        self.store.close().await;
    }
}

/// Also describes it.
async fn open_index(
    redis_url: Option<&str>,
    store: &Store,
    namespace: &str,
    notices: &Arc<Notices>,
    tasks: &Tasks,
) -> anyhow::Result<(Arc<dyn Index>, String)> {
    let saved = store.file_beside(".rankings").map(SavedRankings);
    let restored = saved.clone().filter(|_| redis_url.is_none()).map(MemoryIndex::restored);
    saved.iter().try_for_each(SavedRankings::delete).context("can't delete the saved rankings")?;
    let Some(urls) = redis_url else {
        return Ok((Arc::new(restored.unwrap_or_default()), "in this process".into()));
    };
    let notices = notices.clone();
    let on_change = Arc::new(move |board_id: &str, movement: &str| {
        notices.note_movement(board_id, movement);
        notices.notify(board_id);
    });
    let (index, description) = RedisIndex::open(urls, namespace, on_change, tasks.stop.clone()).await?;
    Ok((Arc::new(index), description))
}

async fn start_clock(
    store: &Store,
    heads: &[Commit],
    manual: Option<ManualClock>,
) -> anyhow::Result<Arc<Clock>> {
    let last_tidied = jobs::last_tidied(store).await?;
    let last_seen_running = heads.iter().map(|head| head.written_at).fold(last_tidied, i64::max);
    let (_, database_time) = store.polls().catalog_version().await?;
    let clock = Clock::new(manual, database_time, last_seen_running);
    heads.iter().for_each(|head| clock.reach(head.written_at));
    Ok(Arc::new(clock))
}
