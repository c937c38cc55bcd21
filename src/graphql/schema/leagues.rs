//! Leagues and contests: their settings, and a user's standing in them.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};

use super::call;
use super::inputs::{board_id, default_board};
use super::window_inputs::PrizeInput;
use super::windows::Prize;
use crate::model::board::Board;
use crate::model::error::Result;
use crate::model::league::{self, player};
use crate::model::limits;
use crate::model::scoring::entry::Slot;
use crate::read;

/// A user's first write of a period puts them in a group of their tier, in the order of arrival. The period is
/// final at its end, and their place in the group decides their next tier. Newcomers start in the first tier.
#[derive(InputObject)]
pub struct LeagueInput {
    /// A window with periods. Default: the one that the league has, or else the first.
    window: Option<String>,
    /// At most 1,000.
    #[graphql(default = 30)]
    group_size: i32,
    /// Lowest first, and at most 50. Players keep their tier by its name, or else by its position.
    tiers: Vec<TierInput>,
    /// Tiers lost for each whole period without a write.
    #[graphql(default)]
    idle_drop: i32,
}

/// The counts are for a full group. In a smaller one they shrink in proportion, `promote` rounded up and
/// `relegate` down, and never overlap. Users who share a rank share the better outcome.
#[derive(InputObject)]
struct TierInput {
    /// Such as Gold.
    name: String,
    /// How many move up. The top tier promotes nobody.
    #[graphql(default)]
    promote: i32,
    /// How many move down. The first tier relegates nobody.
    #[graphql(default)]
    relegate: i32,
    /// Default: the league's.
    group_size: Option<i32>,
    /// By rank within the group.
    prizes: Option<Vec<PrizeInput>>,
}

fn count(what: &str, given: i32) -> Result<u32> {
    limits::count(what, given, limits::LIST).map(|count| count as u32)
}

impl LeagueInput {
    pub fn to_league(&self, default_window: Option<&String>) -> Result<league::League> {
        let tier = |tier: &TierInput| {
            Ok(league::Tier {
                name: tier.name.clone(),
                promote: count("promote", tier.promote)?,
                relegate: count("relegate", tier.relegate)?,
                group_size: tier.group_size.map(|size| count("groupSize", size)).transpose()?,
                prizes: tier.prizes.iter().flatten().map(PrizeInput::to_prize).collect::<Result<_>>()?,
            })
        };
        Ok(league::League {
            window: self.window.as_ref().or(default_window).cloned().unwrap_or_default(),
            group_size: count("groupSize", self.group_size)?,
            tiers: self.tiers.iter().map(tier).collect::<Result<_>>()?,
            idle_drop: count("idleDrop", self.idle_drop)?,
        })
    }
}

pub struct League<'a> {
    pub board: &'a Board,
    pub rules: &'a league::League,
}

/// Groups, promotion and relegation, as they were last set.
#[Object]
impl League<'_> {
    /// The window's key.
    #[graphql(tag = "shared")]
    async fn window(&self) -> &str {
        &self.rules.window
    }

    /// Unless a tier has its own.
    #[graphql(tag = "shared")]
    async fn group_size(&self) -> u32 {
        self.rules.group_size
    }

    /// Lowest first.
    #[graphql(tag = "shared", tag = "items=10")]
    async fn tiers(&self) -> Vec<Tier<'_>> {
        self.rules.tiers.iter().map(Tier).collect()
    }

    /// Tiers lost for each whole period without a write.
    #[graphql(tag = "shared")]
    async fn idle_drop(&self) -> u32 {
        self.rules.idle_drop
    }

    /// True while the present period still has other rules, or none. These start with the next.
    #[graphql(tag = "shared")]
    async fn is_pending(&self, context: &Context<'_>) -> Result<bool> {
        let present =
            Slot::at(self.board, self.board.required_league()?.0, call(context).services.clock.now())?;
        Ok(self.board.league_in(present) != Some(self.rules))
    }
}

struct Tier<'a>(&'a league::Tier);

/// One level of a league. The counts are for a full group.
#[Object]
impl Tier<'_> {
    /// Such as Gold.
    #[graphql(tag = "shared")]
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// How many move up.
    #[graphql(tag = "shared")]
    async fn promote(&self) -> u32 {
        self.0.promote
    }

    /// How many move down.
    #[graphql(tag = "shared")]
    async fn relegate(&self) -> u32 {
        self.0.relegate
    }

    /// Null for the league's.
    #[graphql(tag = "shared")]
    async fn group_size(&self) -> Option<u32> {
        self.0.group_size
    }

    /// By rank within the group.
    #[graphql(tag = "shared", tag = "items=4")]
    async fn prizes(&self) -> Vec<Prize<'_>> {
        self.0.prizes.iter().map(Prize).collect()
    }
}

/// Where a user stands in a league.
#[derive(SimpleObject)]
struct LeagueStanding {
    /// That of their group or, until they have one, the one that their first write will put them in.
    tier: String,
    /// Null until their first write of the period.
    group: Option<ID>,
    /// The tier of the last period that they played, before this one.
    previous_tier: Option<String>,
}

impl From<player::LeagueStanding> for LeagueStanding {
    fn from(player::LeagueStanding { tier, group, previous_tier }: player::LeagueStanding) -> Self {
        Self { tier, group: group.map(|(period, group)| group.public_id(period).into()), previous_tier }
    }
}

/// One tier in the present period.
#[derive(SimpleObject)]
struct TierCount {
    /// The tier's.
    name: String,
    /// How many users have been given a group, including any who were hidden or removed since.
    players: u32,
    /// How many groups they make.
    groups: u32,
}

pub struct LeagueQueries;

#[Object]
impl LeagueQueries {
    /// A user's tier and group. For admins, writers and that user.
    async fn league(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<LeagueStanding> {
        let (call, board) = (call(context), board_id(board));
        Box::pin(call.rankings().league_standing(call.caller(), &board, &user_id)).await.map(Into::into)
    }

    /// How many players each tier has in the present period, lowest tier first. For admins and writers.
    #[graphql(tag = "items=10")]
    async fn tier_counts(
        &self,
        context: &Context<'_>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<Vec<TierCount>> {
        let (call, board) = (call(context), board_id(board));
        let counts = Box::pin(call.rankings().tier_counts(call.caller(), &board)).await?.into_iter();
        Ok(counts
            .map(|read::TierCount { name, players, groups }| TierCount { name, players, groups })
            .collect())
    }

    /// How many of `players.attempts` a user has left in the present period. Null if there is no limit. For admins,
    /// writers and that user.
    async fn attempts_left(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Option<Result<u32>> {
        let (call, board) = (call(context), board_id(board));
        Box::pin(call.rankings().attempts_left(call.caller(), &board, &user_id)).await.transpose()
    }
}

pub struct LeagueMutations;

#[Object]
impl LeagueMutations {
    /// Puts a user in a tier. It takes effect with their next group, whatever their last has earned them. For admins
    /// and writers.
    async fn set_tier(
        &self,
        context: &Context<'_>,
        user_id: ID,
        #[graphql(desc = "The tier's name.")] tier: String,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> Result<LeagueStanding> {
        let call = call(context);
        Box::pin(call.writer().set_tier(call.caller(), board_id(board), user_id.0, tier))
            .await
            .map(Into::into)
    }
}
