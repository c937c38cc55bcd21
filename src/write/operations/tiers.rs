//! Putting a user in a tier by hand.

use crate::model::access::Action;
use crate::model::access::caller::Caller;
use crate::model::error::{Result, error};
use crate::model::league::player::LeagueStanding;
use crate::model::limits::check_id;
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

struct SetTier {
    board: String,
    user_id: String,
    tier: String,
}

impl Operation for SetTier {
    type Output = LeagueStanding;
    const KIND: Kind = Kind::Shared;

    fn board(&self) -> Option<&str> {
        Some(&self.board)
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.scorer(&self.board, &self.user_id);
        needs.users.insert(&self.user_id);
    }

    async fn apply(&self, draft: &mut Draft<'_>, _: &Sql<'_>) -> Result<LeagueStanding> {
        let (board, user) = (draft.board(&self.board)?, draft.user(&self.user_id)?);
        let present = board.league_rules(draft.now)?.1;
        let leagues = || board.settings.league.iter().chain([present]);
        if leagues().all(|league| league.tier_number(&self.tier).is_none()) {
            let names =
                Vec::from_iter(leagues().take(1).flat_map(|league| &league.tiers).map(|tier| &tier.name));
            return Err(error!(BadUserInput, "The league has no tier {:?}. It has {names:?}.", self.tier));
        }
        draft.assign_tier(&board, &user.id, &self.tier)
    }
}

impl Writer {
    pub async fn set_tier(
        &self,
        caller: &Caller,
        board: String,
        user_id: String,
        tier: String,
    ) -> Result<LeagueStanding> {
        self.auth.authorize(caller, Action::RunBoard(&board)).await?;
        check_id("The board id", &board)?;
        check_id("The user id", &user_id)?;
        check_id("The tier", &tier)?;
        self.submit(SetTier { board, user_id, tier }).await
    }
}
