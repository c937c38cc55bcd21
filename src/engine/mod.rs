//! Keeps the store and the index in step, and checks every caller's rights.

mod auth;
mod catalog;
mod check;
mod clock;
mod directory;
mod ledger;
mod load;
mod lookups;
mod notices;
mod pages;
mod provider;
mod rates;
mod reads;
mod shared_run;
mod signing;
mod sync;
mod upkeep;
mod write;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::auth::Caller;
pub use self::clock::ManualClock;
pub use self::directory::Listing;
pub use self::ledger::{Feed, Recorded};
pub use self::notices::Watch;
pub use self::pages::{Page, Paging, Ranked};
pub use self::provider::ProviderSettings;
pub use self::reads::{Trace, Visit};
pub use self::shared_run::SharedRun;
pub use self::write::{Grant, ScoreUpdate, SettingsEdit};
use crate::index::{Index, MemoryIndex, RedisIndex};
use crate::model::avatar::AvatarHost;
use crate::model::time::Time;
use crate::store::{Store, Tenancy};
use crate::telemetry::Metrics;

pub struct EngineSettings<'a> {
    pub database_url: Option<&'a str>,
    pub sqlite_file: &'a std::path::Path,
    pub redis_url: Option<&'a str>,
    pub admin_key: &'a str,
    pub provider: Option<ProviderSettings>,
    pub avatar_hosts: Vec<AvatarHost>,
    pub write_queue: usize,
    pub clock: Option<ManualClock>,
}

pub struct Engine {
    pub metrics: Metrics,
    /// The store and the index in words, without passwords.
    pub stores: [String; 2],
    /// Tells this database from others.
    pub instance: String,
    store: Store,
    index: Box<dyn Index>,
    clock: clock::Clock,
    catalog: catalog::Catalog,
    notices: Arc<notices::Notices>,
    auth: auth::Authenticator,
    avatar_hosts: Vec<AvatarHost>,
    rates: rates::Rates,
    loads: load::Loads,
    lookups: lookups::Lookups,
    queue: write::Queue,
    writing: TaskTracker,
    stop: CancellationToken,
}

impl Engine {
    pub async fn start(settings: EngineSettings<'_>) -> anyhow::Result<Arc<Self>> {
        let tenancy = if settings.redis_url.is_some() { Tenancy::Shared } else { Tenancy::Sole };
        let store = Store::open(settings.database_url, settings.sqlite_file, tenancy).await?;
        let namespace = store.first_namespace(tenancy == Tenancy::Shared).await?;
        let (head, database_time) = store.polls().head().await?;
        let clock = clock::Clock::new(settings.clock, database_time, head.written_at);
        let notices = Arc::new(notices::Notices::default());
        let stop = CancellationToken::new();
        let unless_started = stop.clone().drop_guard();
        let (index, index_description): (Box<dyn Index>, _) = match settings.redis_url {
            Some(urls) => {
                let notices = notices.clone();
                let on_change = Arc::new(move |board_id: &str| notices.notify(board_id));
                let (index, description) =
                    RedisIndex::open(urls, &namespace, on_change, stop.clone()).await?;
                (Box::new(index), description)
            }
            None => (Box::new(MemoryIndex::default()), "in this process".into()),
        };
        let (queue, jobs) = write::Queue::new(settings.write_queue);
        let engine = Arc::new(Self {
            metrics: Metrics::default(),
            stores: [store.describe(), index_description],
            instance: head.instance,
            store,
            index,
            clock,
            catalog: catalog::Catalog::default(),
            notices,
            auth: auth::Authenticator::new(settings.admin_key, settings.provider)?,
            avatar_hosts: settings.avatar_hosts,
            rates: rates::Rates::default(),
            loads: load::Loads::default(),
            lookups: lookups::Lookups::default(),
            queue,
            writing: TaskTracker::new(),
            stop,
        });
        engine.refresh().await?;
        engine.start_writing(jobs);
        engine.start_upkeep(namespace);
        unless_started.disarm();
        Ok(engine)
    }

    /// Finishes the writes that it has accepted.
    pub async fn stop(&self) {
        self.queue.close();
        self.writing.close();
        self.writing.wait().await;
        self.stop.cancel();
        self.store.close().await;
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// Runs a task until it ends or the engine stops.
    fn spawn<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> tokio::task::JoinHandle<Option<T>> {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(task))
    }
}
