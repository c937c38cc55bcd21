//! Merges one user into another, board by board in order of id. The erasure that follows passes on final results.

use std::sync::Arc;

use super::{Jobs, Next, Run};
use crate::model::access::caller::Caller;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::job::Job;
use crate::model::user::User;

impl Jobs {
    /// Returns once `into` has everything, and nothing of `from` is left.
    pub async fn merge_users(
        self: &Arc<Self>,
        caller: &Caller,
        from: String,
        into: String,
        from_token: Option<&str>,
    ) -> Result<Arc<User>> {
        let heir = self.writer.begin_merge(caller, from.clone(), into.clone(), from_token).await?;
        self.finish(Job::MergeUsers { from: from.clone(), into, board: None }).await?;
        self.finish_erasure(from).await.map(|()| heir)
    }

    /// Whether a merge is part of the way through this board. Until its end, it needs the board's oldest events.
    pub(super) async fn is_merging_on(&self, board_id: &str) -> Result<bool> {
        let begun = self.store.reads().begun_jobs("merge_users").await?;
        Ok(begun.iter().any(
            |stored| matches!(stored.job(), Ok(Job::MergeUsers { board: Some(id), .. }) if id == board_id),
        ))
    }
}

/// `board` is the one that it has come to.
pub async fn step(run: &mut Run<'_>, from: String, into: String, board: Option<String>) -> Result<Next> {
    if let Some(id) = &board
        && run.jobs.writer.merge_on_board(&from, &into, id).await?
    {
        return run.save().await;
    }
    let Some(next) = next_board(run.jobs, &from, board).await? else {
        return run.jobs.writer.end_merge(from, into).await.map(|()| Next::Done);
    };
    run.job = Job::MergeUsers { from, into, board: Some(next) };
    run.save().await
}

/// The first on which the user has anything.
async fn next_board(jobs: &Jobs, user_id: &str, after: Option<String>) -> Result<Option<String>> {
    let sql = jobs.store.reads();
    let generations = sql.generations_with_events(user_id).await?;
    let incarnations = sql.incarnations_with_entries(user_id).await?;
    let leagues = sql.leagues_of(user_id).await?;
    let is_theirs = |board: &Arc<Board>| {
        generations.contains(&board.generation())
            || board.incarnations().any(|board| incarnations.contains(&board.incarnation()))
            || board.league().is_some_and(|(_, league)| leagues.contains(&league))
    };
    jobs.catalog.refresh().await?;
    let boards = jobs.catalog.boards();
    let found = boards.iter().find(|(id, known)| Some(*id) > after.as_ref() && is_theirs(&known.board));
    Ok(found.map(|(id, _)| id.clone()))
}
