use sea_orm::Value;

use super::bulk::{IfPresent, Inserts, RowAddress};
use super::entities::{
    attempts, boards, commits, credentials, deliveries, entries, events, expiries, home, jobs, journal,
    memberships, mentions, moves, name_parts, outcomes, players, ranks, receipts, refs, results, seats,
    snapshots, tiers, totals, users,
};
use super::entries::ENTRY_KEY;
use super::journal::JOURNAL_KEY;
use super::ledger::EXPIRY_KEY;
use super::results::RESULT_KEY;
use super::totals::TOTAL_KEY;
use super::users::NAME_PART_KEY;
use super::{Commit, Sql, StoredUser, Verdict};
use crate::model::error::Result;

type Keys = Vec<Vec<Value>>;

/// Rows to delete, by their keys.
#[derive(Default, PartialEq)]
pub(super) struct Deletions {
    pub name_parts: Keys,
    pub entries: Keys,
    pub events: Keys,
    pub memberships: Vec<memberships::Model>,
    pub totals: Keys,
    pub results: Keys,
    pub expiries: Keys,
    /// By user and board.
    pub users_expiries: Keys,
    pub receipts: Keys,
    pub journal: Keys,
}

/// All that one commit stores. Deletions come first, and no row may be put twice.
#[derive(Default)]
pub struct Writes {
    /// What the writer read, and must still be so.
    pub(super) expected_heads: Vec<Commit>,
    pub(super) expected_users: Vec<StoredUser>,

    pub(super) deleted: Deletions,

    // These replace any row with their key.
    pub(super) home: Vec<home::Model>,
    pub(super) boards: Vec<boards::Model>,
    pub(super) credentials: Vec<credentials::Model>,
    pub(super) users: Vec<users::Model>,
    pub(super) entries: Vec<entries::Model>,
    /// One for each of `entries`.
    pub(super) entry_addresses: Vec<Option<RowAddress>>,
    pub(super) totals: Vec<totals::Model>,
    pub(super) refs: Vec<refs::Model>,
    pub(super) replaced_events: Vec<events::Model>,
    pub(super) journal_floors: Vec<journal::Model>,
    pub(super) jobs: Vec<jobs::Model>,
    pub(super) players: Vec<players::Model>,
    pub(super) seats: Vec<seats::Model>,
    pub(super) tiers: Vec<tiers::Model>,
    pub(super) outcomes: Vec<outcomes::Model>,
    pub(super) attempts: Vec<attempts::Model>,

    // If a row with the key of one of these exists, the commit has met a conflict.
    pub(super) commits: Vec<commits::Model>,
    pub(super) new_users: Vec<users::Model>,
    pub(super) name_parts: Vec<name_parts::Model>,
    pub(super) moves: Vec<moves::Model>,
    pub(super) new_entries: Vec<entries::Model>,
    pub(super) memberships: Vec<memberships::Model>,
    pub(super) events: Vec<events::Model>,
    pub(super) expiries: Vec<expiries::Model>,
    pub(super) receipts: Vec<receipts::Model>,
    pub(super) journal: Vec<journal::Model>,
    pub(super) results: Vec<results::Model>,
    pub(super) snapshots: Vec<snapshots::Model>,
    pub(super) ranks: Vec<ranks::Model>,
    pub(super) deliveries: Vec<deliveries::Model>,
    pub(super) mentions: Vec<mentions::Model>,
}

impl Writes {
    pub(super) fn only_inserts(&self) -> bool {
        self.expected_users.is_empty() && self.deleted == Deletions::default()
    }

    pub(super) async fn run(mut self, sql: &Sql<'_>) -> Result<Verdict> {
        if !sql.lock_users_if_unchanged(std::mem::take(&mut self.expected_users)).await? {
            return Ok(Verdict::Conflict);
        }
        let deleted = std::mem::take(&mut self.deleted);
        sql.delete::<name_parts::Entity>(&NAME_PART_KEY, deleted.name_parts).await?;
        sql.delete::<entries::Entity>(&ENTRY_KEY, deleted.entries).await?;
        sql.delete::<events::Entity>(&[events::Column::Board, events::Column::Id], deleted.events).await?;
        sql.delete_rows::<memberships::Entity>(&deleted.memberships).await?;
        sql.delete::<totals::Entity>(&TOTAL_KEY, deleted.totals).await?;
        sql.delete::<results::Entity>(&RESULT_KEY, deleted.results).await?;
        sql.delete::<expiries::Entity>(&EXPIRY_KEY, deleted.expiries).await?;
        sql.delete::<expiries::Entity>(&EXPIRY_KEY[..2], deleted.users_expiries).await?;
        sql.delete::<receipts::Entity>(&[receipts::Column::Id], deleted.receipts).await?;
        sql.delete::<journal::Entity>(&JOURNAL_KEY, deleted.journal).await?;
        self.into_inserts(sql).run(sql).await
    }

    pub(super) fn into_inserts(mut self, sql: &Sql) -> Inserts {
        // Other lanes may be inserting the same ones. In one order, neither waits for the other in a circle.
        self.new_users.sort_unstable_by(|left, right| left.id.cmp(&right.id));
        self.receipts.sort_unstable_by(|left, right| left.id.cmp(&right.id));
        // In order, each finds the upper pages of its indexes in the processor's cache.
        self.new_entries.sort_unstable_by(|left, right| left.user_id.cmp(&right.user_id));
        self.name_parts.sort_unstable_by(|left, right| left.part.cmp(&right.part));

        let mut inserts = Inserts::new(sql);
        inserts.add::<commits::Entity>(&self.commits, IfPresent::Fail);
        inserts.add::<users::Entity>(&self.new_users, IfPresent::Fail);
        inserts.add::<receipts::Entity>(&self.receipts, IfPresent::Fail);
        inserts.add::<name_parts::Entity>(&self.name_parts, IfPresent::Fail);
        inserts.add::<moves::Entity>(&self.moves, IfPresent::Fail);
        inserts.add::<entries::Entity>(&self.new_entries, IfPresent::Fail);
        inserts.add::<memberships::Entity>(&self.memberships, IfPresent::Fail);
        inserts.add::<events::Entity>(&self.events, IfPresent::Fail);
        inserts.add::<expiries::Entity>(&self.expiries, IfPresent::Fail);
        inserts.add::<journal::Entity>(&self.journal, IfPresent::Fail);
        inserts.add::<results::Entity>(&self.results, IfPresent::Fail);
        inserts.add::<snapshots::Entity>(&self.snapshots, IfPresent::Fail);
        inserts.add::<ranks::Entity>(&self.ranks, IfPresent::Fail);
        inserts.add::<deliveries::Entity>(&self.deliveries, IfPresent::Fail);
        inserts.add::<mentions::Entity>(&self.mentions, IfPresent::Fail);
        inserts.add::<home::Entity>(&self.home, IfPresent::Replace);
        inserts.add::<boards::Entity>(&self.boards, IfPresent::Replace);
        inserts.add::<credentials::Entity>(&self.credentials, IfPresent::Replace);
        inserts.add::<users::Entity>(&self.users, IfPresent::Replace);
        inserts.replace_at::<entries::Entity>(&self.entries, self.entry_addresses);
        inserts.add::<totals::Entity>(&self.totals, IfPresent::Replace);
        inserts.add::<refs::Entity>(&self.refs, IfPresent::Replace);
        inserts.add::<events::Entity>(&self.replaced_events, IfPresent::Replace);
        inserts.add::<journal::Entity>(&self.journal_floors, IfPresent::Replace);
        inserts.add::<jobs::Entity>(&self.jobs, IfPresent::Replace);
        inserts.add::<players::Entity>(&self.players, IfPresent::Replace);
        inserts.add::<seats::Entity>(&self.seats, IfPresent::Replace);
        inserts.add::<tiers::Entity>(&self.tiers, IfPresent::Replace);
        inserts.add::<outcomes::Entity>(&self.outcomes, IfPresent::Replace);
        inserts.add::<attempts::Entity>(&self.attempts, IfPresent::Replace);
        inserts
    }
}
