//! The demo's boards, their invented members, and the changes that keep them moving.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::model::scoring::decimal::Decimal;

const REGIONS: [&str; 4] = ["North", "East", "South", "West"];
const LEVELS: [&str; 5] = ["forest", "caves", "desert", "glacier", "volcano"];
/// How many of a board's changes pass before another group of members gets lucky.
const STREAK_CHANGES: usize = 12;

pub struct DemoBoard {
    pub id: &'static str,
    settings: fn() -> Value,
    /// Each is an emoji, a space and a name.
    members: &'static [&'static str],
    /// Of one change, in the board's smallest unit.
    amounts: Range<u32>,
    decimals: u8,
    has_regions: bool,
    /// Empty for a board without stages.
    stages: &'static [&'static str],
    /// How far apart the changes are that each member starts with.
    history_step: SignedDuration,
    changes_at_once: usize,
}

#[rustfmt::skip]
pub static BOARDS: [DemoBoard; 5] = [
    DemoBoard {
        id: "arcade",
        settings: || {
            json!({
                "title": "Asteroid Alley",
                "windows": [
                    {
                        "key": "weekly",
                        "every": "WEEK",
                        // A snapshot a minute, so that a visitor sees a chart of ranks grow.
                        "history": { "cron": "* * * * *" },
                        "prizes": [
                            { "upToRank": 1, "value": "500 gems" },
                            { "upToRank": 3, "value": "200 gems" },
                            { "topPercent": 25, "value": "50 gems" },
                        ],
                    },
                    { "key": "all" },
                ],
            })
        },
        members: &[
            "🦊 PixelFox", "🐙 InkStorm", "🚀 NovaDash", "🐼 BambooByte", "👾 GlitchKid", "🦉 NightHoot",
            "🐉 EmberWing", "🐢 TurboShell", "🦄 PrismHorn", "🐝 BuzzCombo", "🦈 FinalFin", "🤖 BoltBot",
            "🐸 LagLeaper", "👻 BooSter", "🐧 IceSlide", "🦖 RetroRex", "🍄 SporeLord", "🌵 SpikeRun",
            "🐱 NineLives", "🦀 SideStep", "🦥 SlowMo", "🐺 MoonHowl", "🦩 OneLegUp", "🐳 DeepDive",
        ],
        amounts: 150..1200,
        decimals: 0,
        has_regions: false,
        stages: &[],
        history_step: SignedDuration::from_hours(4 * 24),
        changes_at_once: 1,
    },
    DemoBoard {
        id: "sales",
        settings: || {
            json!({
                "title": "Sales at Example Woodland Co.",
                "windows": [{ "key": "monthly", "every": "MONTH" }, { "key": "all" }],
                "segmentBy": ["region"],
                "transfers": "STAY",
                "metadata": { "format": "money", "currency": "USD" },
            })
        },
        members: &[
            "🦡 Bea Badger", "🦦 Otto Otter", "🦔 Hattie Hedgehog", "🦌 Dara Deer", "🐻 Bruno Bear",
            "🦝 Remy Raccoon", "🐰 Rosa Rabbit", "🦆 Dev Duck", "🐭 Mina Mouse", "🦢 Sven Swan",
            "🐗 Bo Boar", "🦅 Edie Eagle", "🐌 Sami Snail", "🦇 Basil Bat", "🐞 Lola Ladybird", "🦎 Nico Newt",
        ],
        amounts: 12_000..180_000,
        decimals: 2,
        has_regions: true,
        stages: &[],
        history_step: SignedDuration::from_hours(12 * 24),
        changes_at_once: 1,
    },
    DemoBoard {
        id: "trending",
        settings: || {
            json!({
                "title": "Trending in the Imaginary Shop",
                "windows": [{ "key": "hot", "halfLife": "PT2M" }, { "key": "all" }],
            })
        },
        members: &[
            "🧦 Self-Pairing Socks", "☕ Bottomless Mug", "🌂 Indoor Umbrella", "🎒 Weightless Backpack",
            "🌱 Unkillable Fern", "⏰ Polite Alarm Clock", "🛹 Uphill Skateboard", "🧩 One-Piece Puzzle",
            "🔦 Dark Flashlight", "🥁 Silent Drum Kit", "🧊 Instant Ice Mix", "🪁 Windless Kite",
            "🍕 Pocket Pizza Oven", "🔭 Hindsight Telescope", "🧲 Lost-Key Magnet", "🎈 Heavy Balloon",
        ],
        amounts: 10..90,
        decimals: 0,
        has_regions: false,
        stages: &[],
        history_step: SignedDuration::from_secs(30),
        changes_at_once: 1,
    },
    DemoBoard {
        id: "levels",
        settings: || {
            json!({
                "title": "Gem Quest: best three levels",
                "windows": [{ "key": "weekly", "every": "WEEK" }, { "key": "all" }],
                "stages": { "best": 3, "ids": LEVELS },
            })
        },
        members: &[
            "🧙 MossMage", "🧝 FernArrow", "🧜 TideSinger", "🧚 GlimmerWisp", "🧛 CountCarat", "🧞 ThirdWish",
            "🦂 DuneSting", "🐲 HoardKeeper", "🦜 LootParrot", "🐒 VineSwing", "🐐 CliffHopper", "🐫 MirageMile",
            "🦭 FloeRider", "🐊 SnapTrap", "🦋 OpalWing", "🐜 TunnelAce",
        ],
        amounts: 5..60,
        decimals: 0,
        has_regions: false,
        stages: &LEVELS,
        history_step: SignedDuration::from_hours(2 * 24),
        changes_at_once: 1,
    },
    DemoBoard {
        id: "league",
        settings: || {
            json!({
                "title": "Word Sprint",
                "windows": [{ "key": "season", "cron": "* * * * *", "keepPeriods": 10 }],
                "league": {
                    "groupSize": 8,
                    "tiers": [
                        { "name": "Bronze", "promote": 3 },
                        { "name": "Silver", "promote": 2, "relegate": 2 },
                        { "name": "Gold", "relegate": 3, "prizes": [{ "upToRank": 1, "value": "100 gems" }] },
                    ],
                },
            })
        },
        members: &[
            "🐨 Koala", "🦒 LongWord", "🐹 NibbleNoun", "🦓 StripeType", "🦘 VerbHopper", "🐯 TypoTiger",
            "🦚 FineQuill", "🐮 MooScript", "🦁 RoarDraft", "🐷 InkOink", "🐔 Scratchpad", "🐶 DogEar",
            "🐴 PaceReader", "🐠 SchoolFish", "🐘 NeverForget", "🦙 DramaComma", "🐑 Woolgather", "🦕 Thesaurus",
            "🐡 PuffPiece", "🐛 Bookworm", "🦑 SquidInk", "🐬 Porpoiseful", "🦏 RhymeHorn", "🦞 ClauseClaw",
        ],
        amounts: 5..40,
        decimals: 0,
        has_regions: false,
        stages: &[],
        // A league's past is final.
        history_step: SignedDuration::ZERO,
        // So that the groups fill soon after a season turns.
        changes_at_once: 8,
    },
];

impl DemoBoard {
    pub fn settings(&self) -> Value {
        let mut settings = (self.settings)();
        settings["visibility"] = "PUBLIC".into();
        settings["decimals"] = self.decimals.into();
        settings["keepEvents"] = "P90D".into();
        settings
    }

    /// Creates the members, with enough of a past to fill earlier periods and the console's charts.
    pub fn history(&self) -> Vec<Value> {
        let now = Timestamp::now();
        let mut changes = Vec::new();
        for steps_ago in [5, 4, 3, 2, 1, 0, 0, 0] {
            for position in 0..self.members.len() {
                let mut change = self.change(position, 1);
                change["options"]["user"] = self.user(position);
                let age = self.history_step * steps_ago;
                change["options"]["at"] = json!(age.is_positive().then(|| now - age));
                changes.push(change);
            }
        }
        changes
    }

    pub fn next_changes(&self, turns_so_far: usize) -> Vec<Value> {
        (0..self.changes_at_once).map(|n| self.next_change(turns_so_far * self.changes_at_once + n)).collect()
    }

    /// Half of the changes are larger and go to a few members on a streak, so that places keep changing.
    fn next_change(&self, changes_so_far: usize) -> Value {
        if rand::random() {
            let streak = changes_so_far / STREAK_CHANGES * 5 + rand::random_range(0..2);
            self.change(streak % self.members.len(), 2)
        } else {
            self.change(rand::random_range(0..self.members.len()), 1)
        }
    }

    fn change(&self, position: usize, boost: u32) -> Value {
        let (_, name) = self.member(position);
        let amount = Decimal::from_units(rand::random_range(self.amounts.clone()) * boost, self.decimals);
        json!({
            "board": self.id,
            "userId": name.to_lowercase().replace(' ', "-"),
            "value": amount.to_string(),
            "options": { "stage": self.stages.choose(&mut rand::rng()) },
        })
    }

    fn user(&self, position: usize) -> Value {
        let (avatar, name) = self.member(position);
        let mut user = json!({ "name": name, "metadata": { "avatar": avatar } });
        if self.has_regions {
            user["attributes"] = json!([{ "name": "region", "value": REGIONS[position % REGIONS.len()] }]);
        }
        user
    }

    fn member(&self, position: usize) -> (&'static str, &'static str) {
        self.members[position].split_once(' ').expect("a member has an emoji and a name")
    }
}
