//! Boards and credentials.

use foldhash::HashSet;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entities::{boards, credentials};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::access::token::{Credential, NEVER, StoredCredential};
use crate::model::board::lane::Lane;
use crate::model::board::{Board, Lineage, SETTINGS_FORMAT, Settings};
use crate::model::error::{Result, error};
use crate::model::time::Time;

/// In a credential's row, this may follow the id, and the expiry follows it.
const EXPIRY_MARK: char = '@';

pub type StoredBoard = boards::Model;

/// How much of a board's ledger is gone.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pruned {
    /// The id of the last event that `keepEvents` or a clearing has dropped.
    pub through: Seq,
    /// When that was recorded, if it was `keepEvents`.
    pub recorded_at: Option<Time>,
}

impl StoredBoard {
    /// Without settings, a deleted board.
    pub fn new(id: &str, lineage: Lineage, settings: Option<&Settings>, pruned: Pruned) -> Self {
        Self {
            id: id.into(),
            born: lineage.born,
            generation: lineage.generation,
            incarnation: lineage.incarnation,
            next_incarnation: lineage.next,
            former_incarnation: lineage.former,
            rebuilt: lineage.rebuilt,
            edited: lineage.edited,
            lane: lineage.lane.stored(),
            pruned: pruned.through,
            pruned_at: pruned.recorded_at,
            commit_order_through: lineage.commit_order_through,
            settings: settings.map(to_json),
        }
    }

    pub fn pruned(&self) -> Pruned {
        Pruned { through: self.pruned, recorded_at: self.pruned_at }
    }

    pub fn exists(&self) -> bool {
        self.settings.is_some()
    }

    /// The present one, and any that a rebuild is making.
    pub fn incarnations(&self) -> impl Iterator<Item = Seq> + use<> {
        std::iter::once(self.incarnation).chain(self.next_incarnation)
    }

    /// `None` for a deleted board. Fails for settings that only a later release can read.
    pub fn parse(&self) -> Result<Option<Board>> {
        let Some(json) = &self.settings else { return Ok(None) };
        let Self { born, generation, incarnation, rebuilt, edited, commit_order_through, .. } = *self;
        let (next, former, lane) =
            (self.next_incarnation, self.former_incarnation, Lane::from_stored(self.lane));
        let lineage = Lineage {
            born,
            generation,
            incarnation,
            next,
            former,
            rebuilt,
            edited,
            lane,
            commit_order_through,
        };
        let settings =
            serde_json::from_str::<Settings>(json).ok().filter(|settings| settings.format <= SETTINGS_FORMAT);
        let board = settings.and_then(|settings| Board::new(self.id.clone(), lineage, settings).ok());
        board.map(Some).ok_or_else(|| {
            error!(
                Internal,
                "This node can't read the settings of the board {:?}. It may need upgrading.", self.id
            )
        })
    }
}

impl Sql<'_> {
    pub async fn boards_by_id(&self, ids: impl Iterator<Item = &str>) -> Result<Vec<StoredBoard>> {
        self.find::<boards::Entity>(&[boards::Column::Id], ids.map(|id| vec![id.into()]).collect()).await
    }

    /// Leaves out incarnations that have ended.
    pub async fn boards_by_incarnation(
        &self,
        wanted: impl IntoIterator<Item = Seq>,
    ) -> Result<Vec<StoredBoard>> {
        let mut wanted = HashSet::from_iter(wanted);
        let mut found = Vec::new();
        for column in [boards::Column::Incarnation, boards::Column::NextIncarnation] {
            let keys = wanted.iter().map(|incarnation| vec![(*incarnation).into()]).collect();
            found.extend(self.find::<boards::Entity>(&[column], keys).await?);
            found.iter().flat_map(StoredBoard::incarnations).for_each(|known| _ = wanted.remove(&known));
        }
        found.retain(StoredBoard::exists);
        Ok(found)
    }

    pub async fn boards_by_generation(&self, wanted: impl Iterator<Item = Seq>) -> Result<Vec<StoredBoard>> {
        let keys = wanted.map(|generation| vec![generation.into()]).collect();
        self.find::<boards::Entity>(&[boards::Column::Generation], keys).await
    }

    pub async fn boards_edited_after(&self, seq: Seq) -> Result<Vec<StoredBoard>> {
        self.all(boards::Entity::find().filter(boards::Column::Edited.gt(seq))).await
    }

    pub async fn credentials_edited_after(&self, mut seq: Seq) -> Result<Vec<StoredCredential>> {
        const PAGE: usize = 10_000;
        let mut found = Vec::new();
        loop {
            let newer = credentials::Entity::find().filter(credentials::Column::Edited.gt(seq));
            let page = self.all(newer.order_by_asc(credentials::Column::Edited).limit(PAGE as u64)).await?;
            let last_page = page.len() < PAGE;
            for row in page {
                seq = row.edited;
                let expires = row.expires.unwrap_or(NEVER);
                let id = row.id.split_once(EXPIRY_MARK).map_or(&*row.id, |(id, _)| id).to_owned();
                found.push(StoredCredential { id, credential: from_json(&row.body)?, expires });
            }
            if last_page {
                return Ok(found);
            }
        }
    }

    /// When the last signing key expires. One of the first release never expires, since nothing tells what it has signed.
    pub async fn last_key_expiry(&self) -> Result<Time> {
        // Only keys have ids that start with a k. Unlike LIKE, a range uses the index in any collation.
        let keys = credentials::Entity::find().filter(credentials::Column::Id.between("k", "l"));
        Ok(self.all(keys).await?.into_iter().map(|row| row.expires.unwrap_or(NEVER)).max().unwrap_or(0))
    }
}

impl Writes {
    pub fn put_board(&mut self, board: StoredBoard) {
        self.boards.push(board);
    }

    /// No two may have the same `edited`.
    pub fn put_credential(&mut self, stored: StoredCredential, edited: Seq) {
        let StoredCredential { mut id, credential, expires } = stored;
        // These are renewed. Each expiry gets its own row, because the tidy job takes no lane, and could
        // otherwise delete a row that was renewed just after the job had found it expired.
        if matches!(credential, Credential::Cutoff { .. } | Credential::PublicKey(_)) {
            id = format!("{id}{EXPIRY_MARK}{expires}");
        }
        let expires = (expires != NEVER).then_some(expires);
        self.credentials.push(credentials::Model { id, body: to_json(&credential), edited, expires });
    }
}
