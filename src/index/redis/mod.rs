//! The index in Redis, which nodes share. Each step is one Lua script; `keys` lists what they store.

mod health;
mod kept;
mod keys;
mod link;
mod migration;
mod pubsub;
mod reads;
mod sentinel;
mod sentinel_url;
mod shards;
mod slots;
mod target;
mod trouble;

use std::sync::{Arc, LazyLock};

use anyhow::Context;
use async_trait::async_trait;
use redis::Cmd;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use self::health::Monitor;
use self::kept::{Keeper, Listing};
use self::keys::{Keys, script_keys};
use self::link::{Link, Script};
use self::target::Target;
use self::trouble::Trouble;
use super::{BoardHead, Change, Index, Load, LoadStep, Moves, OnChange, Read, Reading};
use crate::model::Seq;
use crate::model::board::{Board, Ties};
use crate::model::error::Result;
use crate::model::ranking::Member;
use crate::model::ranking::key::Layout;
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

/// Keeps a script to a few milliseconds.
const MOVES_PER_SCRIPT: usize = 1_000;
/// What checking and saving a ranking costs, in moves.
const MOVES_PER_RANKING: usize = 2;

pub struct RedisIndex {
    link: Arc<Link>,
    keeper: Keeper,
    publish: &'static str,
    reads: mpsc::UnboundedSender<reads::Request>,
    watches: mpsc::UnboundedSender<pubsub::Request>,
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
        namespace: &str,
        on_change: OnChange,
        stop: CancellationToken,
    ) -> anyhow::Result<(Self, String)> {
        let (target, description) = Target::probe(urls).await?;
        let refusal = || format!("can't use {description}");
        let failovers = target.failovers();
        let link = Link::open(target.clone(), Keys::new(namespace)).await;
        let link = link.map_err(|cause| anyhow::anyhow!(target::explain(&cause))).with_context(refusal)?;
        let monitor = Monitor::start(link.clone(), &target, failovers).await.with_context(refusal)?;
        tokio::spawn(stop.clone().run_until_cancelled_owned(monitor.run()));
        if let Some(sentinels) = target.sentinels.clone() {
            tokio::spawn(stop.clone().run_until_cancelled_owned(sentinels.follow()));
        }
        let publish = if target.cluster { "SPUBLISH" } else { "PUBLISH" };

        let (reads, requests) = mpsc::unbounded_channel();
        tokio::spawn(reads::serve(link.clone(), requests));
        let (watches, requests) = mpsc::unbounded_channel();
        let listener =
            pubsub::Listener { target, link: link.clone(), on_change, requests, watched: <_>::default() };
        tokio::spawn(stop.run_until_cancelled_owned(listener.run()));
        Ok((Self { link, keeper: Keeper::default(), publish, reads, watches }, description))
    }

    /// A notice is the board's id, a NUL (which no id holds) and the movement.
    fn push_notice<'a>(
        &self,
        command: &'a mut Cmd,
        keys: &Keys,
        board: &Board,
        movement: &str,
    ) -> &'a mut Cmd {
        command.arg(self.publish).arg(keys.channel(&board.id)).arg([&board.id, "\0", movement].concat())
    }
}

#[async_trait]
impl Index for RedisIndex {
    async fn read(&self, read: Arc<Read>) -> Result<Reading> {
        let (reply, reading) = oneshot::channel();
        let _ = self.reads.send((read, reply));
        reading.await.map_err(|_| Trouble::Silent)?
    }

    async fn head(&self, board: &Board) -> Result<Option<BoardHead>> {
        let mut command = redis::cmd("HMGET");
        command.arg(self.link.keys().board(board)).arg(&["version", "edited", "torn"]);
        let (version, edited, torn): (Option<Seq>, Option<Seq>, Option<Seq>) =
            self.link.send(&command).await?;
        Ok(version.zip(edited).map(|(version, edited)| BoardHead { version, edited, torn: torn.is_some() }))
    }

    async fn open(&self, board: &Board, version: Seq) -> Result<()> {
        let arguments = |command: &mut Cmd| _ = command.arg(version).arg(board.lineage.edited);
        while !self.link.run::<bool>(&OPEN, &[self.link.keys().board(board)], arguments).await? {
            self.discard(board, Some(0)).await?;
        }
        Ok(())
    }

    async fn discard(&self, board: &Board, version: Option<Seq>) -> Result<()> {
        let keys = self.link.keys();
        let key = [keys.board(board)];
        let version = version.map_or_else(String::new, |version| version.to_string());
        loop {
            let arguments = |command: &mut Cmd| _ = self.push_notice(command, &keys, board, "").arg(&version);
            let names: Vec<String> = self.link.run(&DISCARD, &key, arguments).await?;
            if names.is_empty() {
                return Ok(());
            }
            kept::evict(&self.link, &key[0], &names.iter().map(String::as_str).collect::<Vec<_>>()).await?;
        }
    }

    async fn apply(&self, change: &Change) -> Result<bool> {
        let keys = self.link.keys();
        let board_key = keys.board(&change.board);
        let chunks = chunks(change);
        let attempt: u64 = rand::random();
        let mark = |number| {
            if (1..chunks.len()).contains(&number) { format!("{attempt}.{number}") } else { String::new() }
        };
        for (done, chunk) in chunks.iter().enumerate() {
            let declared = script_keys(&board_key, chunk.iter().map(|(moves, _)| moves.ranking.as_str()));
            let arguments = |command: &mut Cmd| {
                self.push_notice(command, &keys, &change.board, &change.movement)
                    .arg(change.from)
                    .arg(change.to);
                command.arg(change.board.lineage.edited).arg(mark(done)).arg(mark(done + 1));
                for (Moves { ranking, layout, .. }, members) in chunk {
                    command.arg(ranking).arg(layout.key_len()).arg(tie_rule(*layout)).arg(members.len());
                    for (id, row) in *members {
                        command.arg(id).arg(row.as_deref().unwrap_or_default());
                    }
                }
            };
            if !self.link.run::<bool>(&APPLY, &declared, arguments).await? {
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
        self.link
            .run(&LOAD, &script_keys(&self.link.keys().board(load.board), [load.ranking]), arguments)
            .await
    }

    async fn rankings(&self, board: &Board) -> Result<Vec<String>> {
        let mut fields: Vec<String> =
            self.link.send(redis::cmd("HKEYS").arg(self.link.keys().board(board))).await?;
        fields.retain(|field| field.starts_with(|first: char| first.is_ascii_digit()));
        Ok(fields)
    }

    async fn keep(&self, board: &Board, ranking: &str, until: Time) -> Result<()> {
        let keys = self.link.keys();
        let member = format!("{} {ranking}", keys.board(board));
        self.keeper.keep(&self.link, Listing { set: keys.kept(), member }, until).await;
        Ok(())
    }

    async fn sweep(&self, now: Time) -> Result<bool> {
        self.keeper.try_waiting_again(&self.link).await;
        kept::sweep(&self.link, &self.link.keys(), now).await
    }

    async fn was_emptied(&self) -> Result<bool> {
        kept::add_marker(&self.link).await
    }

    fn close(&self) {}

    fn watch(&self, board_id: &str, watching: bool) {
        let _ = self.watches.send(pubsub::Request::Watch { board_id: board_id.into(), watching });
    }

    fn use_namespace(&self, namespace: &str) {
        if !self.link.is_in(namespace) {
            self.link.move_to(namespace);
            let _ = self.watches.send(pubsub::Request::Resubscribe);
        }
    }

    async fn drop_if_unused(&self, namespace: &str) -> Result<()> {
        if self.link.is_in(namespace) {
            return Ok(());
        }
        kept::drop_if_unused(&self.link, &Keys::new(namespace)).await
    }

    fn trouble(&self) -> Option<&'static str> {
        self.link.trouble().map(Trouble::reason)
    }

    fn generation(&self) -> Option<u64> {
        self.link.generation()
    }
}
