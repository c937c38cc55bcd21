//! The index in Redis, which nodes share. Each step is one Lua script; `keys` lists what they store.

mod keys;
mod link;
mod pubsub;
mod reads;

use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use redis::{Cmd, Value};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use self::keys::{Keys, script_keys};
use self::link::{Link, Script, Target};
use super::{BoardHead, Change, Index, Load, LoadStep, Moves, OnChange, Read, Reading};
use crate::model::Seq;
use crate::model::board::{Board, Ties};
use crate::model::error::Result;
use crate::model::key::Layout;
use crate::model::ranking::Member;
use crate::model::time::Time;

macro_rules! script {
    ($name:literal) => {
        LazyLock::new(|| {
            Script::new(concat!(include_str!("lua/common.lua"), include_str!(concat!("lua/", $name, ".lua"))))
        })
    };
}
use script;

static APPLY: LazyLock<Script> = script!("apply");
static LOAD: LazyLock<Script> = script!("load");
static OPEN: LazyLock<Script> = script!("open");
static DISCARD: LazyLock<Script> = script!("discard");
static EVICT: LazyLock<Script> = script!("evict");

/// Keeps a script to a few milliseconds.
const MOVES_PER_SCRIPT: usize = 1_000;
/// What checking and saving a ranking costs, in moves.
const MOVES_PER_RANKING: usize = 2;
const SWEEP_AT_ONCE: usize = 100;

pub struct RedisIndex {
    link: Arc<Link>,
    keys: Keys,
    publish: &'static str,
    reads: mpsc::UnboundedSender<reads::Request>,
    watches: mpsc::UnboundedSender<(String, bool)>,
}

/// As `common.lua` numbers them.
fn tie_rule(layout: Layout) -> u8 {
    match layout.ties {
        Ties::Earliest => 0,
        Ties::Shared => 1,
        Ties::Dense => 2,
    }
}

type Chunk<'a> = Vec<(&'a Moves, &'a [Member])>;

/// Always one at least, which moves the version.
fn chunks(change: &Change) -> Vec<Chunk<'_>> {
    let (mut full, mut chunk, mut cost) = (Vec::new(), Chunk::new(), 0);
    for moves in &change.moves {
        for members in moves.members.chunks(MOVES_PER_SCRIPT) {
            if cost > 0 && cost + members.len() > MOVES_PER_SCRIPT {
                full.push(std::mem::take(&mut chunk));
                cost = 0;
            }
            cost += members.len() + MOVES_PER_RANKING;
            chunk.push((moves, members));
        }
    }
    full.push(chunk);
    full
}

impl RedisIndex {
    /// Also gives a description of the server. Its tasks run until `stop`.
    pub async fn open(
        urls: &str,
        instance: &str,
        on_change: OnChange,
        stop: CancellationToken,
    ) -> anyhow::Result<(Self, String)> {
        let (target, description) = Target::probe(urls).await?;
        let link = Link::open(target.clone(), stop.clone()).await;
        let link = link.map_err(|cause| anyhow::anyhow!("can't use {description}: {cause}"))?;
        let keys = Keys::new(instance);
        let publish = if target.cluster { "SPUBLISH" } else { "PUBLISH" };

        let (reads, requests) = mpsc::unbounded_channel();
        tokio::spawn(reads::serve(link.clone(), keys.clone(), requests));
        let (watches, requests) = mpsc::unbounded_channel();
        let listener =
            pubsub::Listener { target, keys: keys.clone(), on_change, requests, watched: <_>::default() };
        tokio::spawn(stop.run_until_cancelled_owned(listener.run()));
        Ok((Self { link, keys, publish, reads, watches }, description))
    }

    fn push_notice<'a>(&self, command: &'a mut Cmd, board: &Board) -> &'a mut Cmd {
        command.arg(self.publish).arg(self.keys.channel(&board.id)).arg(&board.id)
    }

    async fn evict(&self, board_key: &str, names: &[&str]) -> Result<()> {
        let keys = script_keys(board_key, names.iter().copied());
        self.link.run::<Value>(&EVICT, &keys, |command| _ = command.arg(names)).await.map(drop)
    }
}

#[async_trait]
impl Index for RedisIndex {
    async fn read(&self, read: Arc<Read>) -> Result<Reading> {
        let (reply, reading) = oneshot::channel();
        let _ = self.reads.send((read, reply));
        reading.await.map_err(|_| link::unavailable())?
    }

    async fn head(&self, board: &Board) -> Result<Option<BoardHead>> {
        let mut command = redis::cmd("HMGET");
        command.arg(self.keys.board(board)).arg(&["version", "edited", "torn"]);
        let (version, edited, torn): (Option<Seq>, Option<Seq>, Option<Seq>) =
            self.link.send(&command).await?;
        Ok(version.zip(edited).map(|(version, edited)| BoardHead { version, edited, torn: torn.is_some() }))
    }

    async fn open(&self, board: &Board, version: Seq) -> Result<()> {
        let arguments = |command: &mut Cmd| _ = command.arg(version).arg(board.lineage.edited);
        while !self.link.run::<bool>(&OPEN, &[self.keys.board(board)], arguments).await? {
            self.discard(board, Some(0)).await?;
        }
        Ok(())
    }

    async fn discard(&self, board: &Board, version: Option<Seq>) -> Result<()> {
        let key = [self.keys.board(board)];
        let version = version.map_or_else(String::new, |version| version.to_string());
        loop {
            let arguments = |command: &mut Cmd| _ = self.push_notice(command, board).arg(&version);
            let names: Vec<String> = self.link.run(&DISCARD, &key, arguments).await?;
            if names.is_empty() {
                return Ok(());
            }
            self.evict(&key[0], &names.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        }
    }

    async fn apply(&self, change: &Change) -> Result<bool> {
        let (board_key, chunks) = (self.keys.board(&change.board), chunks(change));
        let attempt: u64 = rand::random();
        let mark = |number| {
            if (1..chunks.len()).contains(&number) { format!("{attempt}.{number}") } else { String::new() }
        };
        for (done, chunk) in chunks.iter().enumerate() {
            let keys = script_keys(&board_key, chunk.iter().map(|(moves, _)| moves.ranking.as_str()));
            let arguments = |command: &mut Cmd| {
                self.push_notice(command, &change.board).arg(change.from).arg(change.to);
                command.arg(change.board.lineage.edited).arg(mark(done)).arg(mark(done + 1));
                for (Moves { ranking, layout, .. }, members) in chunk {
                    command.arg(ranking).arg(layout.key_len()).arg(tie_rule(*layout)).arg(members.len());
                    for (id, row) in *members {
                        command.arg(id).arg(row.as_deref().unwrap_or_default());
                    }
                }
            };
            if !self.link.run::<bool>(&APPLY, &keys, arguments).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn load(&self, load: Load<'_>, step: LoadStep<'_>) -> Result<bool> {
        let arguments = |command: &mut Cmd| {
            command.arg(load.ranking).arg(load.token);
            match step {
                LoadStep::Begin => _ = command.arg("begin"),
                LoadStep::Finish(version) => _ = command.arg("finish").arg(version),
                LoadStep::Rows(number, members) => {
                    command.arg("rows").arg(number).arg(load.layout.key_len()).arg(tie_rule(load.layout));
                    for (id, row) in members {
                        row.iter().for_each(|row| _ = command.arg(id).arg(row));
                    }
                }
            }
        };
        self.link.run(&LOAD, &script_keys(&self.keys.board(load.board), [load.ranking]), arguments).await
    }

    async fn rankings(&self, board: &Board) -> Result<Vec<String>> {
        let mut fields: Vec<String> = self.link.send(redis::cmd("HKEYS").arg(self.keys.board(board))).await?;
        fields.retain(|field| field.starts_with(|first: char| first.is_ascii_digit()));
        Ok(fields)
    }

    async fn keep(&self, board: &Board, ranking: &str, until: Time) -> Result<()> {
        let member = format!("{} {ranking}", self.keys.board(board));
        self.link.send(redis::cmd("ZADD").arg(self.keys.kept()).arg("GT").arg(until).arg(member)).await
    }

    async fn sweep(&self, now: Time) -> Result<bool> {
        let mut due = redis::cmd("ZRANGEBYSCORE");
        due.arg(self.keys.kept()).arg("-inf").arg(now).arg("LIMIT").arg(0).arg(SWEEP_AT_ONCE);
        let unused: Vec<String> = self.link.send(&due).await?;
        for member in &unused {
            if let Some((board_key, name)) = member.split_once(' ') {
                self.evict(board_key, &[name]).await?;
            }
            self.link.send::<()>(redis::cmd("ZREM").arg(self.keys.kept()).arg(member)).await?;
        }
        Ok(unused.len() == SWEEP_AT_ONCE)
    }

    fn watch(&self, board_id: &str, watching: bool) {
        let _ = self.watches.send((board_id.into(), watching));
    }

    fn generation(&self) -> Option<u64> {
        self.link.generation()
    }
}
