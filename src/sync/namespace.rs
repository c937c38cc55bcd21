//! Keeps the index on the database's namespace, and clears away those that the database has left.
//! `store::home` says why it changes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::index::Index;
use crate::model::error::Result;
use crate::store::Store;
use crate::tasks::POLL_EVERY;

/// By then all of this database's nodes have left a namespace, for long enough that Redis shows it as idle.
const LEFT_WITHIN: Duration = Duration::from_secs(7);

pub async fn follow_namespace(store: Arc<Store>, index: Arc<dyn Index>, mut in_use: String) {
    let mut since = Instant::now();
    loop {
        tokio::time::sleep(POLL_EVERY).await;
        let Ok(namespaces) = store.namespaces(Some(&in_use)).await else { continue };
        if namespaces.present != in_use {
            index.use_namespace(&namespaces.present);
            in_use = namespaces.present;
            since = Instant::now();
        }
        if !namespaces.former.is_empty() && since.elapsed() >= LEFT_WITHIN {
            let _ = drop_namespaces(&store, &*index, &namespaces.former).await;
            // An attempt that failed counts as a use, so the next one waits as long.
            since = Instant::now();
        }
    }
}

async fn drop_namespaces(store: &Store, index: &dyn Index, former: &[String]) -> Result<()> {
    for namespace in former {
        index.drop_if_unused(namespace).await?;
    }
    store.forget_namespaces(former).await
}
