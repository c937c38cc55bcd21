//! Look-ups and listings of boards, users and tokens.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;

use super::paging::Lister;
use super::{Listing, Paging, ReadContext};
use crate::auth::Auth;
use crate::catalog::{Catalog, named};
use crate::clock::Clock;
use crate::coalesce::{BatchLoader, Loaded};
use crate::model::Seq;
use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::access::token::Token;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::limits::{self, check_id};
use crate::model::ranking::cursor::broken_cursor;
use crate::model::user::User;
use crate::model::user::name::{self, Match};
use crate::store::Store;

pub struct Directory {
    store: Arc<Store>,
    catalog: Arc<Catalog>,
    auth: Arc<Auth>,
    clock: Arc<Clock>,
    users: BatchLoader<String, Arc<User>>,
}

impl Directory {
    pub fn new(store: Arc<Store>, catalog: Arc<Catalog>, auth: Arc<Auth>, clock: Arc<Clock>) -> Self {
        Self { store, catalog, auth, clock, users: BatchLoader::default() }
    }

    pub(super) async fn look_up_users(&self, ids: Vec<String>) -> Result<Loaded<String, Arc<User>>> {
        let query = |ids: HashSet<String>| async move {
            let users = self.store.reads().users(ids.iter().map(String::as_str)).await?;
            Ok(users.into_iter().map(|user| (user.id.clone(), user)).collect())
        };
        self.users.load(ids.into_iter(), query).await
    }

    async fn look_up_user(&self, id: &str) -> Result<Option<Arc<User>>> {
        Ok(self.look_up_users(vec![id.into()]).await?.get(id).cloned())
    }

    pub async fn board(&self, context: &ReadContext, id: &str) -> Result<Option<Arc<Board>>> {
        check_id("The board id", id)?;
        self.catalog.refresh_promptly().await?;
        self.catalog.check_readable(id)?;
        let known = self.catalog.board(id);
        context.caller.rights.check(Action::ReadBoard(named(id, known.as_ref())))?;
        let board = known.map(|known| known.board.clone());
        if let Some((dependencies, board)) = context.dependencies.as_ref().zip(board.as_ref()) {
            dependencies.lock().note_board(board, board.window_numbers(), self.clock.now());
        }
        Ok(board)
    }

    /// From 0 to 1, for the rebuild that is making this incarnation.
    pub async fn rebuild_progress(&self, next: Seq) -> Result<f64> {
        Ok(self.store.reads().rebuild_progress(next).await?.map_or(1.0, |progress| progress.fraction()))
    }

    pub async fn boards(&self, caller: &Caller, paging: &Paging) -> Result<Listing<Arc<Board>>> {
        let lister = Lister::new("boards", paging)?;
        self.catalog.refresh_promptly().await?;
        let all = self.catalog.boards();
        let boards = all.range::<str, _>(lister.rest()).map(|(id, known)| (id, &known.board));
        let readable = boards.filter(|(_, board)| caller.rights.may(Action::ReadBoard((&***board).into())));
        Ok(lister.page(readable.map(|(id, board)| (id, board.clone()))))
    }

    pub async fn tokens(&self, caller: &Caller, paging: &Paging) -> Result<Listing<Token>> {
        caller.rights.check(Action::Administer)?;
        let lister = Lister::new("tokens", paging)?;
        self.catalog.refresh_promptly().await?;
        let (credentials, now) = (self.catalog.credentials(), self.clock.now());
        let holders = credentials.tokens.range::<str, _>(lister.rest());
        let valid = holders.filter(|(_, holder)| credentials.check(holder, now).is_ok());
        Ok(lister.page(valid.filter_map(|(id, holder)| Some((id, holder.token.clone()?)))))
    }

    pub async fn user(&self, caller: &Caller, id: &str) -> Result<Option<Arc<User>>> {
        self.auth.authorize(caller, Action::ReadUser(id)).await?;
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
    ) -> Result<Listing<Arc<User>>> {
        self.auth.authorize(caller, Action::ManageUsers).await?;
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
            found.insert(Match::first(&user.id, &user.name, &prefix), user);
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
    ) -> Result<BTreeMap<Match, Arc<User>>> {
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
