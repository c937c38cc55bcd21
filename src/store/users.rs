use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::entities::users::{Column, Entity, Model};
use super::{Sql, Writes, from_optional_json, to_json};
use crate::model::error::Result;
use crate::model::user::{User, fold_case};

fn user(row: Model) -> Result<User> {
    let attributes = from_optional_json(row.attributes.as_deref())?;
    Ok(User {
        id: row.id,
        name: row.name,
        metadata: row.metadata,
        attributes,
        hidden: row.hidden,
        created: row.created,
    })
}

impl Sql<'_> {
    pub async fn users(&self, ids: impl Iterator<Item = &str>) -> Result<Vec<User>> {
        let rows = self.find::<Entity>(&[Column::Id], ids.map(|id| vec![id.into()]).collect()).await?;
        rows.into_iter().map(user).collect()
    }

    /// The ids of up to `limit` users with exactly this name.
    pub async fn users_named(&self, name: &str, limit: usize) -> Result<Vec<String>> {
        let alike = Entity::find()
            .filter(Column::Hidden.is_in([false, true]))
            .filter(Column::Folded.eq(fold_case(name)));
        let exact = alike.filter(Column::Name.eq(name)).limit(limit as u64);
        Ok(self.all(exact).await?.into_iter().map(|row| row.id).collect())
    }

    /// Users whose folded name starts with `prefix`, by folded name and id, from just after `after`.
    pub async fn users_by_name(
        &self,
        prefix: &str,
        hidden: bool,
        after: Option<(&str, &str)>,
        limit: usize,
    ) -> Result<Vec<User>> {
        let (name, id) = after.filter(|(name, _)| *name >= prefix).unwrap_or((prefix, ""));
        let select = Entity::find()
            .filter(Column::Hidden.eq(hidden))
            .filter(Column::Folded.between(name.to_owned(), format!("{prefix}{}", char::MAX)))
            .filter(Condition::any().add(Column::Folded.gt(name)).add(Column::Id.gt(id)))
            .order_by_asc(Column::Folded)
            .order_by_asc(Column::Id);
        self.all(select.limit(limit as u64)).await?.into_iter().map(user).collect()
    }
}

impl Writes {
    pub fn put_user(&mut self, user: &User, is_new: bool) {
        let rows = if is_new { &mut self.new_users } else { &mut self.users };
        rows.push(Model {
            id: user.id.clone(),
            name: user.name.clone(),
            folded: fold_case(&user.name),
            hidden: user.hidden,
            created: user.created,
            metadata: user.metadata.clone(),
            attributes: (!user.attributes.is_empty()).then(|| to_json(&user.attributes)),
        });
    }

    pub fn delete_user(&mut self, id: &str) {
        self.deleted_users.push(vec![id.into()]);
    }
}
