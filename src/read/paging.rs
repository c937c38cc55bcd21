//! The arguments that choose a page of a list.

use std::ops::Bound::{Excluded, Unbounded};

use super::view::View;
use crate::index::Slice;
use crate::model::error::{Result, require};
use crate::model::limits;
use crate::model::ranking::cursor::{Cursors, broken_cursor};

/// The arguments of a connection.
#[derive(Default)]
pub struct Paging {
    pub first: Option<i32>,
    pub after: Option<String>,
    pub last: Option<i32>,
    pub before: Option<String>,
    pub offset: Option<i32>,
}

impl Paging {
    pub fn forward(first: Option<i32>, after: Option<String>) -> Self {
        Self { first, after, ..Self::default() }
    }

    pub fn is_backward(&self) -> bool {
        self.last.is_some() || (self.first.is_none() && self.before.is_some() && self.after.is_none())
    }

    pub fn size(&self) -> Result<usize> {
        require!(
            self.first.is_none() || self.last.is_none(),
            BadUserInput,
            "Give `first` or `last`, not both."
        );
        let name = if self.last.is_some() { "last" } else { "first" };
        self.first
            .or(self.last)
            .map_or(Ok(limits::DEFAULT_PAGE), |size| limits::count(name, size, limits::LIST))
    }

    pub(super) fn slice(&self, view: &View) -> Result<Slice> {
        let skip = limits::count("offset", self.offset.unwrap_or(0), usize::MAX)? as u32;
        require!(
            skip == 0 || !self.is_backward(),
            BadUserInput,
            "`offset` counts from the start: use it with `first`."
        );
        let key = |cursor: &String| {
            let key = view.rank_cursors().decode(cursor)?;
            if key.len() == view.layout.key_len() { Ok(key) } else { Err(broken_cursor()) }
        };
        Ok(Slice {
            after: self
                .after
                .as_ref()
                .map(key)
                .transpose()?
                .map(|key| view.layout.past(key))
                .unwrap_or_default(),
            before: self.before.as_ref().map(key).transpose()?.unwrap_or_default(),
            skip,
            take: self.size()? as u32,
            from_end: self.is_backward(),
            ..Slice::default()
        })
    }
}

/// A page of items, each with its cursor.
pub struct Listing<T> {
    pub items: Vec<(String, T)>,
    pub has_previous: bool,
    pub has_next: bool,
}

/// Pages a list whose items each have a place as text.
pub struct Lister {
    cursors: Cursors,
    pub after: Option<String>,
    pub size: usize,
}

impl Lister {
    pub fn new(list: &str, paging: &Paging) -> Result<Self> {
        let cursors = Cursors::of_list(list);
        let after = paging.after.as_deref().map(|cursor| cursors.decode_text(cursor)).transpose()?;
        Ok(Self { cursors, after, size: paging.size()? })
    }

    pub fn rest(&self) -> (std::ops::Bound<&str>, std::ops::Bound<&str>) {
        (self.after.as_deref().map_or(Unbounded, Excluded), Unbounded)
    }

    pub fn page<T>(&self, mut rest: impl Iterator<Item = (impl AsRef<str>, T)>) -> Listing<T> {
        let items = rest
            .by_ref()
            .take(self.size)
            .map(|(place, item)| (self.cursors.encode(place.as_ref().as_bytes()), item));
        Listing {
            items: items.collect(),
            has_previous: self.after.is_some(),
            has_next: rest.next().is_some(),
        }
    }
}
