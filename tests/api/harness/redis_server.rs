//! A `redis-server` that belongs to one test.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use parking_lot::Mutex;
use redis::{FromRedisValue, RedisResult};
use tempfile::TempDir;

use super::eventually;

pub struct RedisServer {
    process: Mutex<Child>,
    port: u16,
    dir: TempDir,
}

impl RedisServer {
    pub async fn start() -> Self {
        loop {
            let port = free_port();
            let dir = TempDir::new().unwrap();
            let redis = Self { process: Mutex::new(spawn(port, &dir)), port, dir };
            if redis.comes_up().await {
                return redis;
            }
        }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// Kills the server and starts it again, with the data of its last `SAVE`.
    pub async fn restart(&self) {
        self.kill();
        *self.process.lock() = spawn(self.port, &self.dir);
        assert!(self.comes_up().await, "another process took the port of Redis");
    }

    pub async fn run(&self, command: &[&str]) {
        self.query::<redis::Value>(command).await;
    }

    pub async fn query<T: FromRedisValue>(&self, command: &[&str]) -> T {
        self.try_query(command).await.unwrap()
    }

    /// Sorted, and as bytes because a key need not be text.
    pub async fn keys(&self) -> Vec<Vec<u8>> {
        let mut keys: Vec<Vec<u8>> = self.query(&["KEYS", "*"]).await;
        keys.sort();
        keys
    }

    pub async fn evict(&self, key: &[u8]) {
        self.send::<()>(redis::cmd("DEL").arg(key)).await.unwrap();
    }

    /// Whether any key or value holds these bytes.
    pub async fn holds(&self, needle: &str) -> bool {
        self.run(&["SAVE"]).await;
        String::from_utf8_lossy(&std::fs::read(self.dir.path().join("dump.rdb")).unwrap()).contains(needle)
    }

    /// False if the port was taken between choosing it and starting on it.
    async fn comes_up(&self) -> bool {
        let exited = || self.process.lock().try_wait().unwrap().is_some();
        let own_id = format!("process_id:{}\r", self.process.lock().id());
        let answers = async || {
            let info = self.try_query::<String>(&["INFO"]).await;
            info.is_ok_and(|info| info.contains(&own_id) && info.contains("\nloading:0"))
        };
        eventually(async || exited() || answers().await, true).await;
        !exited()
    }

    async fn try_query<T: FromRedisValue>(&self, command: &[&str]) -> RedisResult<T> {
        self.send(redis::Cmd::new().arg(command)).await
    }

    async fn send<T: FromRedisValue>(&self, command: &redis::Cmd) -> RedisResult<T> {
        let config = redis::AsyncConnectionConfig::new().set_response_timeout(Some(super::PATIENCE));
        let client = redis::Client::open(self.url())?;
        command.query_async(&mut client.get_multiplexed_async_connection_with_config(&config).await?).await
    }

    fn kill(&self) {
        let mut process = self.process.lock();
        process.kill().unwrap();
        process.wait().unwrap();
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Below the range that the system gives to outgoing connections, so it stays free during a restart.
fn free_port() -> u16 {
    let ports = std::iter::repeat_with(|| rand::random_range(20_000..30_000));
    ports.into_iter().find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

fn spawn(port: u16, dir: &TempDir) -> Child {
    Command::new("redis-server")
        .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", "", "--rdbcompression", "no"])
        .current_dir(dir)
        .stdout(Stdio::null())
        .spawn()
        .expect("these tests need redis-server on the PATH")
}
