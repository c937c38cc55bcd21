pub mod name;

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::error::{Error, Result, error};
use crate::model::limits::{self, at_most, check_distinct_ids, check_id};
use crate::model::time::Time;
use crate::model::{Metadata, Seq};

pub type Attributes = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq)]
pub struct User {
    pub id: String,
    pub name: String,
    pub metadata: Option<Metadata>,
    pub attributes: Attributes,
    pub hidden: bool,
}

impl User {
    /// Stands for a user who is gone, in the repeated answer to an earlier write.
    pub fn erased(id: &str) -> Self {
        let (id, name) = (id.to_owned(), id.to_owned());
        Self { id, name, metadata: None, attributes: Attributes::new(), hidden: false }
    }
}

/// A change of a user's attributes.
#[derive(Clone, Debug)]
pub struct Move {
    pub user_id: String,
    pub at: Time,
    pub seq: Seq,
    /// All that they had until then.
    pub from: Attributes,
}

/// What is `None` stays as it is.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UserPatch {
    pub name: Option<String>,
    /// The name for a new user, when `name` is not given.
    pub default_name: Option<String>,
    pub metadata: Option<Option<Metadata>>,
    pub attributes: Vec<(String, Option<String>)>,
}

impl UserPatch {
    pub fn check(&self) -> Result<()> {
        self.name
            .iter()
            .chain(&self.default_name)
            .try_for_each(|name| limits::check_name("The name", name))?;
        limits::check_metadata(self.metadata.as_ref().and_then(Option::as_ref))?;
        // One patch may remove every attribute and set as many new ones.
        at_most("The number of attributes given", self.attributes.len(), 2 * limits::ATTRIBUTES)?;
        check_distinct_ids("An attribute's name", self.attributes.iter().map(|(name, _)| name))?;
        let mut values = self.attributes.iter().filter_map(|(_, value)| value.as_deref());
        values.try_for_each(|value| check_id("An attribute's value", value))
    }

    pub fn create(&self, id: &str) -> Result<User> {
        let name = self.name.as_ref().or(self.default_name.as_ref()).cloned();
        let name = name.ok_or_else(|| error!(BadUserInput, "The new user {id:?} needs a name."))?;
        name::check(&name)?;
        let id = id.to_owned();
        self.apply(User { id, name, metadata: None, attributes: Attributes::new(), hidden: false })
    }

    /// A patch that would be refused counts as a change.
    pub fn changes(&self, user: &User) -> bool {
        self.apply(user.clone()).as_ref() != Ok(user)
    }

    pub fn apply(&self, mut user: User) -> Result<User> {
        // A name that is stored already stays usable, whatever the rules were when it was chosen.
        if let Some(name) = self.name.as_ref().filter(|name| **name != user.name) {
            name::check(name)?;
            user.name.clone_from(name);
        }
        if let Some(metadata) = &self.metadata {
            user.metadata.clone_from(metadata);
        }
        for (name, value) in &self.attributes {
            match value {
                Some(value) => user.attributes.insert(name.clone(), value.clone()),
                None => user.attributes.remove(name),
            };
        }
        at_most("The user's number of attributes", user.attributes.len(), limits::ATTRIBUTES)?;
        Ok(user)
    }
}

/// Which users a save is meant for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existence {
    New,
    Existing,
}

pub fn no_such_user(id: &str) -> Error {
    error!(NotFound, "There is no user {id:?}. Add them with addUser or saveUser, or pass options.user.")
}
