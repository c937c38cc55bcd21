//! Boards and credentials.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entities::{boards, credentials, entries, events};
use super::{Sql, Writes, from_json, to_json};
use crate::model::Seq;
use crate::model::board::{Board, Lineage, Settings};
use crate::model::error::Result;
use crate::model::token::Credential;

pub type StoredBoard = boards::Model;

impl StoredBoard {
    /// An empty board; without settings, a deleted one.
    pub fn new(
        id: &str,
        Lineage { born, incarnation, edited }: Lineage,
        settings: Option<&Settings>,
    ) -> Self {
        Self {
            id: id.into(),
            born,
            incarnation,
            edited,
            version: edited,
            pruned: 0,
            settings: settings.map(to_json),
        }
    }

    pub fn exists(&self) -> bool {
        self.settings.is_some()
    }

    pub fn parse(&self) -> Result<Option<Board>> {
        let lineage = Lineage { born: self.born, incarnation: self.incarnation, edited: self.edited };
        self.settings
            .as_deref()
            .map(|json| Board::new(self.id.clone(), lineage, from_json(json)?))
            .transpose()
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
        let keys = wanted.into_iter().map(|incarnation| vec![incarnation.into()]).collect();
        let mut found = self.find::<boards::Entity>(&[boards::Column::Incarnation], keys).await?;
        found.retain(StoredBoard::exists);
        Ok(found)
    }

    pub async fn boards_edited_after(&self, seq: Seq) -> Result<Vec<StoredBoard>> {
        self.all(boards::Entity::find().filter(boards::Column::Edited.gt(seq))).await
    }

    /// Whether it has neither entries nor events.
    pub async fn board_is_empty(&self, board: Seq) -> Result<bool> {
        Ok(self.first(entries::Entity::find().filter(entries::Column::Board.eq(board))).await?.is_none()
            && self.first(events::Entity::find().filter(events::Column::Board.eq(board))).await?.is_none())
    }

    pub async fn credentials_edited_after(&self, mut seq: Seq) -> Result<Vec<(String, Credential)>> {
        const PAGE: usize = 10_000;
        let mut found = Vec::new();
        loop {
            let newer = credentials::Entity::find().filter(credentials::Column::Edited.gt(seq));
            let page = self.all(newer.order_by_asc(credentials::Column::Edited).limit(PAGE as u64)).await?;
            let last_page = page.len() < PAGE;
            for row in page {
                seq = row.edited;
                found.push((row.id, from_json(&row.body)?));
            }
            if last_page {
                return Ok(found);
            }
        }
    }
}

impl Writes {
    pub fn put_board(&mut self, board: StoredBoard) {
        self.boards.push(board);
    }

    /// Those put so far.
    pub fn boards(&self) -> &[StoredBoard] {
        &self.boards
    }

    /// No two may have the same `edited`.
    pub fn put_credential(&mut self, id: String, credential: &Credential, edited: Seq) {
        self.credentials.push(credentials::Model { id, body: to_json(credential), edited });
    }
}
