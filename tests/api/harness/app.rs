//! A server on its real start-up path, and the stores under it.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Instant;

use rankwire::{ManualClock, Server, Settings};
use tokio::runtime::Runtime;

use super::database::Database;
use super::{Client, PATIENCE, RedisServer, column, json, new_runtime, off_runtime};

const ADMIN_KEY: &str = "an-admin-key-for-tests";

/// What the nodes of one installation share. Cloning it and changing a URL puts a proxy in the way.
#[derive(Clone)]
pub struct Stores {
    pub database: Arc<Database>,
    pub database_url: Option<String>,
    pub redis_url: Option<String>,
    pub clock: Option<ManualClock>,
    own_redis: Option<Arc<RedisServer>>,
}

impl Stores {
    /// The back end that the environment names.
    pub async fn new() -> Self {
        let database = Arc::new(Database::create().await);
        let redis_url = std::env::var("RANKWIRE_TEST_REDIS_URL").ok().filter(|url| !url.is_empty());
        Self { database_url: database.server_url(), database, redis_url, clock: None, own_redis: None }
    }

    /// The same, with a Redis even where the environment names none, so that several nodes can run.
    pub async fn shared() -> Self {
        let stores = Self::new().await;
        if stores.redis_url.is_some() { stores } else { stores.with_own_redis().await }
    }

    /// With a Redis that no other test uses, so that it can be damaged.
    pub async fn fragile() -> Self {
        Self::new().await.with_own_redis().await
    }

    async fn with_own_redis(self) -> Self {
        let redis = RedisServer::start().await;
        Self { redis_url: Some(redis.url()), own_redis: Some(Arc::new(redis)), ..self }
    }

    /// With a clock that stands at this time until the test moves it.
    pub fn at(self, time: &str) -> Self {
        Self { clock: Some(ManualClock::at(time.parse().unwrap())), ..self }
    }

    pub fn set_clock(&self, time: &str) {
        self.clock.as_ref().expect("these stores use the real clock").set(time.parse().unwrap());
    }

    pub fn redis(&self) -> &RedisServer {
        self.own_redis.as_ref().expect("only fragile stores have a Redis of their own")
    }

    /// After a `crash`, a thread that was busy may hold the old server's claim for a while.
    pub async fn start(&self) -> TestApp {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.try_start().await {
                Err(error)
                    if format!("{error:#}").contains("another server") && Instant::now() < deadline => {}
                started => return started.expect("the server starts"),
            }
        }
    }

    pub async fn try_start(&self) -> anyhow::Result<TestApp> {
        let settings = Settings {
            listen: "127.0.0.1:0".parse()?,
            data_dir: self.database.data_dir().into(),
            database_url: self.database_url.clone(),
            redis_url: self.redis_url.clone(),
            admin_key: Some(ADMIN_KEY.into()),
            clock: self.clock.clone(),
            webhook_hosts: vec!["127.0.0.1".into()],
            ..Default::default()
        };
        let runtime = new_runtime();
        match runtime.spawn(Server::start(settings)).await? {
            Ok(server) => {
                let client = Client::new(server.address(), Some(ADMIN_KEY));
                Ok(TestApp { node: Some((runtime, server)), client, stores: self.clone() })
            }
            Err(error) => {
                runtime.shutdown_background();
                Err(error)
            }
        }
    }
}

/// One node, and an admin's client for it. Dropping it checks that the index agrees with SQL.
pub struct TestApp {
    /// Each node has its own runtime, so that none of its tasks outlives it.
    node: Option<(Runtime, Server)>,
    client: Client,
    pub stores: Stores,
}

impl TestApp {
    pub async fn start() -> Self {
        Stores::new().await.start().await
    }

    /// Starts with these settings on the board `default`.
    pub async fn with_board(settings: &str) -> Self {
        let app = Self::start().await;
        app.configure(settings).await;
        app
    }

    /// The same, on a clock that the test controls.
    pub async fn with_board_at(time: &str, settings: &str) -> Self {
        let app = Stores::new().await.at(time).start().await;
        app.configure(settings).await;
        app
    }

    pub async fn pair() -> (Self, Self) {
        let stores = Stores::shared().await;
        (stores.start().await, stores.start().await)
    }

    /// Moves the clock, and writes, because a write makes a node look at the clock at once.
    pub async fn travel_to(&self, time: &str) {
        self.stores.set_clock(time);
        self.save_user("timekeeper", &format!("name: {}", json!(time))).await;
    }

    pub fn stop(self) -> Stores {
        self.stores.clone()
    }

    pub async fn restart(self) -> Self {
        self.stop().start().await
    }

    /// Ends every task where it stands, as the death of the process would.
    pub fn crash(mut self) -> Stores {
        let node = self.node.take();
        off_runtime(|| drop(node));
        self.stores.clone()
    }
}

impl Deref for TestApp {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for TestApp {
    fn drop(&mut self) {
        let Some((runtime, server)) = self.node.take() else { return };
        let failed = std::thread::panicking();
        off_runtime(move || {
            runtime.block_on(async {
                if !failed {
                    // The test's own connections belong to a runtime that this call blocks.
                    assert_index_agrees_with_sql(&Client::new(server.address(), Some(ADMIN_KEY))).await;
                }
                server.stop().await;
            });
        });
    }
}

async fn assert_index_agrees_with_sql(admin: &Client) {
    const BOARDS: &str = "{ boards(first: 1000) { nodes { id } } }";
    const CHECK: &str = "mutation($board: ID) { checkIndex(board: $board) { faults } }";
    for board in column(&admin.ask_once_available(BOARDS, json!({})).await["nodes"], "/id") {
        let check = admin.ask_once_available(CHECK, json!({ "board": board })).await;
        assert_eq!(check["faults"], json!([]), "the index of board {board} differs from SQL");
    }
}
