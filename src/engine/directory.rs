//! Look-ups and listings of boards, users and tokens.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use super::catalog::named;
use super::{Caller, Engine, Paging, Visit};
use crate::model::access::Action;
use crate::model::board::Board;
use crate::model::cursor::{Cursors, broken_cursor};
use crate::model::error::Result;
use crate::model::limits::{self, check_id};
use crate::model::name::{self, Match};
use crate::model::token::Token;
use crate::model::user::User;

/// A page of items, each with its cursor.
pub struct Listing<T> {
    pub items: Vec<(String, T)>,
    pub has_previous: bool,
    pub has_next: bool,
}

/// Pages a list whose items each have a place as text.
struct Lister {
    cursors: Cursors,
    after: Option<String>,
    size: usize,
}

impl Lister {
    fn new(list: &str, paging: &Paging) -> Result<Self> {
        let cursors = Cursors::of_list(list);
        let after = paging.after.as_deref().map(|cursor| cursors.decode_text(cursor)).transpose()?;
        Ok(Self { cursors, after, size: paging.size()? })
    }

    fn rest(&self) -> (std::ops::Bound<&str>, std::ops::Bound<&str>) {
        (self.after.as_deref().map_or(Unbounded, Excluded), Unbounded)
    }

    fn page<T>(&self, mut rest: impl Iterator<Item = (impl AsRef<str>, T)>) -> Listing<T> {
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

impl Engine {
    pub async fn board(&self, visit: &Visit, id: &str) -> Result<Option<Arc<Board>>> {
        check_id("The board id", id)?;
        self.refresh_promptly().await?;
        let tracked = self.catalog.board(id);
        visit.caller.rights.check(Action::ReadBoard(named(id, tracked.as_ref())))?;
        let board = tracked.map(|tracked| tracked.board.clone());
        if let Some((trace, board)) = visit.trace.as_ref().zip(board.as_ref()) {
            trace.lock().note_board(board, board.window_numbers(), self.now());
        }
        Ok(board)
    }

    pub async fn boards(&self, caller: &Caller, paging: &Paging) -> Result<Listing<Arc<Board>>> {
        let lister = Lister::new("boards", paging)?;
        self.refresh_promptly().await?;
        let state = self.catalog.state.read();
        let boards = state.boards.range::<str, _>(lister.rest()).map(|(id, tracked)| (id, &tracked.board));
        let readable = boards.filter(|(_, board)| caller.rights.may(Action::ReadBoard((&***board).into())));
        Ok(lister.page(readable.map(|(id, board)| (id, board.clone()))))
    }

    pub async fn tokens(&self, caller: &Caller, paging: &Paging) -> Result<Listing<Token>> {
        caller.rights.check(Action::Administer)?;
        let lister = Lister::new("tokens", paging)?;
        self.refresh_promptly().await?;
        let (state, now) = (self.catalog.state.read(), self.now());
        let holders = state.credentials.tokens.range::<str, _>(lister.rest());
        let valid = holders.filter(|(_, holder)| state.credentials.check(holder, now).is_ok());
        Ok(lister.page(valid.filter_map(|(id, holder)| Some((id, holder.token()?.clone())))))
    }

    pub async fn user(&self, caller: &Caller, id: &str) -> Result<Option<Arc<User>>> {
        self.authorize(caller, Action::ReadUser(id)).await?;
        check_id("The user id", id)?;
        self.look_up_user(id).await
    }

    /// By the part of the name that matched, then by id.
    pub async fn users(
        &self,
        caller: &Caller,
        search: &str,
        hidden: Option<bool>,
        paging: &Paging,
    ) -> Result<Listing<User>> {
        self.authorize(caller, Action::ManageUsers).await?;
        limits::check_no_nul("The search", search)?;
        limits::at_most("The length of the search", search.chars().count(), limits::NAME_CHARS)?;
        let lister = Lister::new("users", paging)?;
        let after = lister.after.as_deref().map_or(Ok(Match::default()), parse_match)?;

        let prefix = name::fold(search);
        let mut found = BTreeMap::new();
        // A search of only accents or invisible characters matches no name, though it folds to nothing.
        if !prefix.is_empty() || search.trim().is_empty() {
            found = self.users_matching(&prefix, hidden, after.clone(), lister.size + 1).await?;
        }
        if !search.is_empty()
            && let Some(user) = self.look_up_user(search).await?
            && hidden.is_none_or(|hidden| user.hidden == hidden)
        {
            found.insert(Match::first(&user.id, &user.name, &prefix), (*user).clone());
        }
        let rest = found.into_iter().filter(|(place, _)| *place > after);
        Ok(lister.page(rest.map(|(place, user)| (serde_json::to_string(&place).unwrap_or_default(), user))))
    }

    /// At least `count` users, if there are so many, each at the one place where they are listed.
    async fn users_matching(
        &self,
        prefix: &str,
        hidden: Option<bool>,
        mut after: Match,
        count: usize,
    ) -> Result<BTreeMap<Match, User>> {
        let mut found = BTreeMap::new();
        loop {
            let matches = self.store.reads().name_matches(prefix, hidden, &after, count).await?;
            let ids: BTreeSet<_> = matches.iter().map(|matched| matched.user_id.as_str()).collect();
            for user in self.store.reads().users(ids.into_iter()).await? {
                let place = Match::first(&user.id, &user.name, prefix);
                if matches.binary_search(&place).is_ok() {
                    found.insert(place, user);
                }
            }
            match matches.get(count - 1) {
                Some(last) if found.len() < count => after = last.clone(),
                _ => return Ok(found),
            }
        }
    }
}

fn parse_match(cursor: &str) -> Result<Match> {
    let place = serde_json::from_str::<Match>(cursor).ok();
    place
        .filter(|place| !place.text.contains('\0') && !place.user_id.contains('\0'))
        .ok_or_else(broken_cursor)
}
