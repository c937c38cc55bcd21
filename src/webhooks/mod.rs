//! Webhooks: managing them, watching the tops that they announce, and sending their messages.
//!
//! A message is a row in SQL. Any node sends those that are due, one at a time for each webhook, so a slow receiver
//! holds up only its own.

mod courier;
mod manage;
mod send;
mod top;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;

use self::courier::Courier;
pub use self::courier::secret_text;
use self::top::Watches;
use crate::auth::Auth;
use crate::model::Seq;
use crate::model::webhook::Webhook;
use crate::model::webhook::address::AllowedHosts;
use crate::read::Rankings;
use crate::tasks::Tasks;
use crate::telemetry::Metrics;
use crate::write::Writer;

#[derive(Clone)]
pub struct BoardWebhook {
    pub board: String,
    pub webhook: Webhook,
}

/// Every board's webhooks, by id.
type Registered = Arc<BTreeMap<Seq, BoardWebhook>>;

pub struct Webhooks {
    /// With the stores, the catalog and the clock.
    rankings: Arc<Rankings>,
    writer: Arc<Writer>,
    auth: Arc<Auth>,
    metrics: Arc<Metrics>,
    tasks: Tasks,
    courier: Courier,
    /// As of this version of the catalog.
    registered: Mutex<(Seq, Registered)>,
    /// The webhooks that this node is sending to.
    sending: Mutex<HashSet<Seq>>,
    watches: Mutex<Watches>,
}

impl Webhooks {
    pub fn new(
        rankings: Arc<Rankings>,
        writer: Arc<Writer>,
        auth: Arc<Auth>,
        metrics: Arc<Metrics>,
        tasks: Tasks,
        allowed: AllowedHosts,
    ) -> Arc<Self> {
        Arc::new(Self {
            rankings,
            writer,
            auth,
            metrics,
            tasks,
            courier: Courier::new(allowed),
            registered: Mutex::default(),
            sending: Mutex::default(),
            watches: Mutex::default(),
        })
    }

    fn registered(&self) -> Registered {
        let (catalog, mut registered) = (&self.rankings.catalog, self.registered.lock());
        let version = catalog.version();
        if registered.0 != version {
            let mut all = BTreeMap::new();
            for (board, known) in catalog.boards().iter() {
                for webhook in &known.board.settings.webhooks {
                    all.insert(webhook.id, BoardWebhook { board: board.clone(), webhook: webhook.clone() });
                }
            }
            *registered = (version, Arc::new(all));
        }
        registered.1.clone()
    }
}
