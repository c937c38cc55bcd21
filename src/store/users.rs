//! Users, and finding them by name.

use std::sync::Arc;

use sea_orm::{ColumnTrait, Condition, DbBackend, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::entities::users::{Column, Entity, Model};
use super::entities::{entries, events, name_parts};
use super::{Sql, Writes, from_optional_json, to_json};
use crate::model::Seq;
use crate::model::board::lane::Lanes;
use crate::model::error::Result;
use crate::model::user::User;
use crate::model::user::attributes::StatedAt;
use crate::model::user::name::{self, Match};
use crate::model::user::status::Status;

pub(super) const NAME_PART_KEY: [name_parts::Column; 3] =
    [name_parts::Column::Hidden, name_parts::Column::Part, name_parts::Column::UserId];

/// A user's row.
#[derive(Clone, PartialEq)]
pub struct StoredUser {
    pub user: Arc<User>,
    /// At least the lanes in which they have entries.
    pub lanes: Lanes,
    /// They are gone, and only their id is still taken.
    pub erasing: bool,
    pub stated_at: StatedAt,
    /// The number of the last change of their attributes.
    pub last_move: Option<Seq>,
}

impl StoredUser {
    /// What is left of a user until all their other rows have been deleted.
    pub fn erased(id: &str) -> Self {
        let user = User { name: String::new(), hidden: true, ..User::erased(id) };
        Self {
            user: Arc::new(user),
            lanes: Lanes::NONE,
            erasing: true,
            stated_at: StatedAt::new(),
            last_move: None,
        }
    }

    pub(super) fn from_row(row: Model) -> Result<Self> {
        let attributes = from_optional_json(row.attributes.as_deref())?;
        let status = from_optional_json(row.status.as_deref())?;
        let user = User {
            id: row.id,
            name: row.name,
            metadata: row.metadata,
            attributes,
            hidden: row.hidden,
            status,
        };
        Ok(Self {
            user: Arc::new(user),
            lanes: Lanes::from_stored(row.lanes),
            erasing: row.erasing,
            stated_at: from_optional_json(row.stated_at.as_deref())?,
            last_move: row.last_move,
        })
    }
}

fn name_parts_of(user: Option<&User>) -> Vec<name_parts::Model> {
    let Some(user) = user else { return Vec::new() };
    let folded = name::fold(&user.name);
    let row =
        |part: &str| name_parts::Model { hidden: user.hidden, part: part.into(), user_id: user.id.clone() };
    name::later_parts(&folded).map(row).collect()
}

/// The texts and ids of an index on these three columns, where the text starts with `prefix`, from just
/// after `after`.
fn matches_in<E: EntityTrait>(
    [hidden, text, id]: [E::Column; 3],
    is_hidden: bool,
    prefix: &str,
    after: &Match,
) -> Select<E> {
    let (from_text, from_id) = (after.text.as_str(), after.user_id.as_str()).max((prefix, ""));
    E::find()
        .select_only()
        .columns([text, id])
        .filter(hidden.eq(is_hidden))
        .filter(text.between(from_text.to_owned(), format!("{prefix}{}", char::MAX)))
        .filter(Condition::any().add(text.gt(from_text)).add(id.gt(from_id)))
        .order_by_asc(text)
        .order_by_asc(id)
}

fn ids_after(after: &str) -> Select<Entity> {
    Entity::find().select_only().column(Column::Id).filter(Column::Id.gt(after)).order_by_asc(Column::Id)
}

impl Sql<'_> {
    /// Leaves out those who have been erased.
    pub async fn users(&self, ids: impl Iterator<Item = &str>) -> Result<Vec<Arc<User>>> {
        let stored = self.stored_users(ids).await?;
        Ok(stored.into_iter().filter(|stored| !stored.erasing).map(|stored| stored.user).collect())
    }

    pub async fn stored_users(&self, ids: impl Iterator<Item = &str>) -> Result<Vec<StoredUser>> {
        let rows = self.find::<Entity>(&[Column::Id], ids.map(|id| vec![id.into()]).collect()).await?;
        rows.into_iter().map(StoredUser::from_row).collect()
    }

    /// The ids of the next users, from just after `after`.
    pub async fn user_ids_after(&self, after: &str, limit: usize) -> Result<Vec<String>> {
        self.pools.timed(ids_after(after).limit(limit as u64).into_tuple().all(self)).await
    }

    /// To the next thousand. It goes in steps, since one count of them all may take too long.
    pub async fn count_users_roughly(&self) -> Result<u64> {
        let (mut after, mut count) = (String::new(), 0);
        for step in [100_000, 1_000] {
            while let Some(id) =
                self.pools.timed(ids_after(&after).offset(step - 1).into_tuple().one(self)).await?
            {
                (after, count) = (id, count + step);
            }
        }
        Ok(count + 1_000)
    }

    /// Locks in order of id, so that two transactions never wait for each other in a circle.
    pub async fn lock_users(&self, ids: impl Iterator<Item = &str>) -> Result<Vec<StoredUser>> {
        let mut ids: Vec<_> = ids.collect();
        ids.sort_unstable();
        let rows =
            self.find_and_lock::<Entity>(Column::Id, ids.into_iter().map(Into::into).collect()).await?;
        rows.into_iter().map(StoredUser::from_row).collect()
    }

    pub(super) async fn lock_users_if_unchanged(&self, mut expected: Vec<StoredUser>) -> Result<bool> {
        // On SQLite, nobody else has written since the transaction began.
        if self.backend() == DbBackend::Sqlite {
            return Ok(true);
        }
        let mut found = self.lock_users(expected.iter().map(|stored| stored.user.id.as_str())).await?;
        for users in [&mut expected, &mut found] {
            users.sort_unstable_by(|left, right| left.user.id.cmp(&right.user.id));
        }
        Ok(found == expected)
    }

    /// The generations in which a user has events.
    pub async fn generations_with_events(&self, user_id: &str) -> Result<Vec<Seq>> {
        let own = events::Entity::find().filter(events::Column::UserId.eq(user_id));
        self.pools
            .timed(own.select_only().column(events::Column::Board).distinct().into_tuple().all(self))
            .await
    }

    /// The incarnations in which a user has entries.
    pub async fn incarnations_with_entries(&self, user_id: &str) -> Result<Vec<Seq>> {
        let own = entries::Entity::find().filter(entries::Column::UserId.eq(user_id));
        self.pools
            .timed(own.select_only().column(entries::Column::Board).distinct().into_tuple().all(self))
            .await
    }

    /// The ids of up to `limit` users whose name reads the same as this one.
    pub async fn users_named(&self, name: &str, limit: usize) -> Result<Vec<String>> {
        const PAGE: usize = 1_000;
        let (folded, reading) = (name::fold(name), name::reading(name));
        let mut found = Vec::new();
        for hidden in [false, true] {
            let mut after = Some(String::new());
            while let Some(last_id) = after.filter(|_| found.len() < limit) {
                let alike = Entity::find()
                    .filter(Column::Hidden.eq(hidden))
                    .filter(Column::Folded.eq(&folded))
                    .filter(Column::Id.gt(last_id));
                let page = self.all(alike.order_by_asc(Column::Id).limit(PAGE as u64)).await?;
                after = page.get(PAGE - 1).map(|row| row.id.clone());
                found.extend(
                    page.into_iter().filter(|row| name::reading(&row.name) == reading).map(|row| row.id),
                );
            }
        }
        Ok(found)
    }

    /// The first `limit` matches of a folded prefix after `after`, in order. A user may have several.
    pub async fn name_matches(
        &self,
        prefix: &str,
        hidden: Option<bool>,
        after: &Match,
        limit: usize,
    ) -> Result<Vec<Match>> {
        let mut found: Vec<(String, String)> = Vec::new();
        for hidden in hidden.map_or(vec![false, true], |hidden| vec![hidden]) {
            let names =
                matches_in::<Entity>([Column::Hidden, Column::Folded, Column::Id], hidden, prefix, after);
            found.extend(self.pools.timed(names.limit(limit as u64).into_tuple().all(self)).await?);
            if !prefix.is_empty() {
                let parts = matches_in::<name_parts::Entity>(NAME_PART_KEY, hidden, prefix, after);
                found.extend(self.pools.timed(parts.limit(limit as u64).into_tuple().all(self)).await?);
            }
        }
        found.sort_unstable();
        Ok(found.into_iter().take(limit).map(|(text, user_id)| Match { text, user_id }).collect())
    }
}

impl Writes {
    /// The commit fails with a conflict unless the user's row is still `before`.
    pub fn put_user(&mut self, before: Option<&StoredUser>, after: &StoredUser) {
        let user = &*after.user;
        let (old_parts, new_parts) =
            (name_parts_of(before.map(|before| &*before.user)), name_parts_of(Some(user)));
        if old_parts != new_parts {
            let key = |row: name_parts::Model| vec![row.hidden.into(), row.part.into(), row.user_id.into()];
            self.deleted.name_parts.extend(old_parts.into_iter().map(key));
            self.name_parts.extend(new_parts);
        }
        self.expected_users.extend(before.cloned());
        let rows = if before.is_none() { &mut self.new_users } else { &mut self.users };
        rows.push(Model {
            id: user.id.clone(),
            name: user.name.clone(),
            folded: name::fold(&user.name),
            hidden: user.hidden,
            lanes: after.lanes.stored(),
            erasing: after.erasing,
            stated_at: (!after.stated_at.is_empty()).then(|| to_json(&after.stated_at)),
            last_move: after.last_move,
            status: (user.status != Status::default()).then(|| to_json(&user.status)),
            metadata: user.metadata.clone(),
            attributes: (!user.attributes.is_empty()).then(|| to_json(&user.attributes)),
        });
    }
}
