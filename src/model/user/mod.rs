pub mod attributes;
pub mod blocked_words;
pub mod name;
pub mod status;

use serde::Serialize;

use self::attributes::{Attributes, StatedAt, Values, set_attribute};
use self::status::Status;
use crate::model::Metadata;
use crate::model::error::{Error, Result, error};
use crate::model::limits::{self, at_most, check_distinct_ids, check_id};
use crate::model::time::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct User {
    pub id: String,
    pub name: String,
    pub metadata: Option<Metadata>,
    pub attributes: Attributes,
    pub hidden: bool,
    pub status: Status,
}

impl User {
    /// Stands for a user who is gone, in the repeated answer to an earlier write.
    pub fn erased(id: &str) -> Self {
        let (id, name) = (id.to_owned(), id.to_owned());
        Self {
            id,
            name,
            metadata: None,
            attributes: Attributes::new(),
            hidden: false,
            status: Status::default(),
        }
    }

    /// Holds the place of an erased user in a final ranking.
    pub fn nameless(id: &str) -> Self {
        Self { name: "Erased user".into(), ..Self::erased(id) }
    }

    /// Each value, with its attribute's name.
    pub fn attribute_values(&self) -> impl Iterator<Item = (&String, &String)> {
        self.attributes.iter().flat_map(|(name, values)| values.iter().map(move |value| (name, value)))
    }
}

/// What is `None` stays as it is.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UserPatch {
    pub name: Option<String>,
    /// The name for a new user, when `name` is not given.
    pub default_name: Option<String>,
    pub metadata: Option<Option<Metadata>>,
    pub attributes: Vec<(String, Values)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name_locked: Option<bool>,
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
        for (_, values) in &self.attributes {
            at_most("The number of an attribute's values", values.len(), limits::VALUES)?;
            values.iter().try_for_each(|value| check_id("An attribute's value", value))?;
        }
        Ok(())
    }

    /// If it holds as of `at`: whether something later is known of any attribute that it names.
    pub fn is_outdated(&self, stated_at: &StatedAt, at: Time) -> bool {
        self.attributes.iter().any(|(name, _)| stated_at.get(name) > Some(&at))
    }

    /// Without those attributes.
    pub fn without_outdated(&self, stated_at: &StatedAt, at: Time) -> Self {
        let mut patch = self.clone();
        patch.attributes.retain(|(name, _)| stated_at.get(name) <= Some(&at));
        patch
    }

    pub fn create(&self, id: &str) -> Result<User> {
        let name = self.name.as_ref().or(self.default_name.as_ref()).cloned();
        let name = name.ok_or_else(|| error!(BadUserInput, "The new user {id:?} needs a name."))?;
        name::check(&name)?;
        self.apply(User { name, ..User::erased(id) })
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
        user.status.name_locked = self.name_locked.unwrap_or(user.status.name_locked);
        for (name, values) in &self.attributes {
            set_attribute(&mut user.attributes, name, values);
        }
        at_most("The user's number of attributes", user.attributes.len(), limits::ATTRIBUTES)?;
        let bytes = user.attribute_values().map(|(name, value)| name.len() + value.len()).sum();
        at_most("The size of the user's attributes in bytes", bytes, limits::ATTRIBUTE_BYTES)?;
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
