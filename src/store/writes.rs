use sea_orm::Value;

use super::bulk::{IfPresent, Inserts};
use super::chores::CHORE_KEY;
use super::entities::{
    boards, chores, credentials, entries, events, expiries, head, home, journal, name_parts, receipts,
    totals, users,
};
use super::rankings::{ENTRY_KEY, TOTAL_KEY};
use super::users::NAME_PART_KEY;
use super::{Head, Sql};
use crate::model::error::Result;

type Keys = Vec<Vec<Value>>;

/// All that one commit stores. Deletions come first, and no row may be put twice.
#[derive(Default)]
pub struct Writes {
    head: Vec<Head>,
    pub(super) home: Vec<home::Model>,
    pub(super) boards: Vec<boards::Model>,
    pub(super) credentials: Vec<credentials::Model>,
    pub(super) users: Vec<users::Model>,
    pub(super) new_users: Vec<users::Model>,
    pub(super) deleted_users: Keys,
    pub(super) name_parts: Vec<name_parts::Model>,
    pub(super) deleted_name_parts: Keys,
    pub(super) entries: Vec<entries::Model>,
    pub(super) new_entries: Vec<entries::Model>,
    pub(super) deleted_entries: Keys,
    pub(super) totals: Vec<totals::Model>,
    pub(super) deleted_totals: Keys,
    pub(super) events: Vec<events::Model>,
    pub(super) replaced_events: Vec<events::Model>,
    pub(super) expiries: Vec<expiries::Model>,
    pub(super) cancelled_expiries: Keys,
    pub(super) receipts: Vec<receipts::Model>,
    pub(super) journal: Vec<journal::Model>,
    pub(super) chores: Vec<chores::Model>,
    pub(super) ensured_chores: Vec<chores::Model>,
    pub(super) finished_chores: Keys,
}

impl Writes {
    pub fn put_head(&mut self, head: Head) {
        self.head = vec![head];
    }

    pub(super) async fn run(self, sql: &Sql<'_>) -> Result<()> {
        sql.delete::<users::Entity>(&[users::Column::Id], self.deleted_users).await?;
        sql.delete::<name_parts::Entity>(&NAME_PART_KEY, self.deleted_name_parts).await?;
        sql.delete::<entries::Entity>(&ENTRY_KEY, self.deleted_entries).await?;
        sql.delete::<totals::Entity>(&TOTAL_KEY, self.deleted_totals).await?;
        sql.delete::<expiries::Entity>(
            &[expiries::Column::UserId, expiries::Column::Board],
            self.cancelled_expiries,
        )
        .await?;
        sql.delete::<chores::Entity>(&CHORE_KEY, self.finished_chores).await?;

        let mut inserts = Inserts::new(sql);
        inserts.add::<head::Entity>(&self.head, IfPresent::Replace);
        inserts.add::<home::Entity>(&self.home, IfPresent::Replace);
        inserts.add::<boards::Entity>(&self.boards, IfPresent::Replace);
        inserts.add::<credentials::Entity>(&self.credentials, IfPresent::Replace);
        inserts.add::<users::Entity>(&self.users, IfPresent::Replace);
        inserts.add::<entries::Entity>(&self.entries, IfPresent::Replace);
        inserts.add::<users::Entity>(&self.new_users, IfPresent::Fail);
        inserts.add::<entries::Entity>(&self.new_entries, IfPresent::Fail);
        inserts.add::<name_parts::Entity>(&self.name_parts, IfPresent::Fail);
        inserts.add::<totals::Entity>(&self.totals, IfPresent::Replace);
        inserts.add::<events::Entity>(&self.events, IfPresent::Fail);
        inserts.add::<events::Entity>(&self.replaced_events, IfPresent::Replace);
        inserts.add::<expiries::Entity>(&self.expiries, IfPresent::Fail);
        inserts.add::<receipts::Entity>(&self.receipts, IfPresent::Replace);
        inserts.add::<journal::Entity>(&self.journal, IfPresent::Fail);
        inserts.add::<chores::Entity>(&self.chores, IfPresent::Replace);
        inserts.add::<chores::Entity>(&self.ensured_chores, IfPresent::Keep);
        inserts.run(sql).await
    }
}
