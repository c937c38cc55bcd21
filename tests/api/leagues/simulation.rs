//! Many seasons on two nodes, with players coming and going, against a plain model.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;

const TIERS: usize = 3;
const SIZE: usize = 4;
const PROMOTE: usize = 2;
const RELEGATE: usize = 2;
const USERS: usize = 16;

#[derive(Clone, Default)]
struct Player {
    is_hidden: bool,
    /// In this season: each increment, with the step that made it and its event.
    writes: Vec<(i64, usize, String)>,
    /// Their tier and group in this season.
    seat: Option<(usize, usize)>,
    /// The tier of their last season, and the one that it has earned them.
    last: Option<(usize, usize)>,
    idle_seasons: usize,
    assigned: Option<usize>,
}

struct Model {
    shares_ranks: bool,
    idle_drop: usize,
    players: BTreeMap<String, Player>,
    seated: [usize; TIERS],
}

struct Row {
    id: String,
    rank: usize,
    score: i64,
    step: isize,
}

impl Row {
    fn zone(&self) -> Option<&'static str> {
        [Some("RELEGATION"), None, Some("PROMOTION")][(self.step + 1) as usize]
    }

    fn text(&self) -> String {
        let rest = self.zone().into_iter().chain((self.rank == 1).then_some("cup"));
        rest.fold(format!("{} {} {}", self.rank, self.id, self.score), |text, more| format!("{text} {more}"))
    }
}

impl Model {
    fn tier_of(&self, player: &Player) -> usize {
        let earned =
            player.last.map_or(0, |(_, next)| next.saturating_sub(self.idle_drop * player.idle_seasons));
        player.seat.map(|(tier, _)| tier).or(player.assigned).unwrap_or(earned)
    }

    fn write(&mut self, id: &str, write: (i64, usize, String)) {
        let mut player = self.players.get(id).cloned().unwrap_or_default();
        if player.seat.is_none() {
            let tier = self.tier_of(&player);
            (player.seat, player.assigned) = (Some((tier, self.seated[tier] / SIZE)), None);
            self.seated[tier] += 1;
        }
        player.writes.push(write);
        self.players.insert(id.into(), player);
    }

    fn group(&self, seat: Option<(usize, usize)>) -> Vec<Row> {
        let Some((tier, _)) = seat else { return Vec::new() };
        let members = self.players.iter().filter(|(_, each)| each.seat == seat && !each.is_hidden);
        let mut results = Vec::from_iter(members.filter_map(|(id, player)| {
            Some((-player.writes.iter().map(|write| write.0).sum::<i64>(), player.writes.last()?.1, id))
        }));
        results.sort();
        let promoted = if tier + 1 < TIERS { (PROMOTE * results.len()).div_ceil(SIZE) } else { 0 };
        let relegated = if tier > 0 { RELEGATE * results.len() / SIZE } else { 0 };
        let row = |(position, (score, _, id)): (usize, &(i64, usize, &String))| {
            let better = if self.shares_ranks {
                results.iter().filter(|other| other.0 < *score).count()
            } else {
                position
            };
            let step = if better < promoted { 1 } else { -isize::from(better >= results.len() - relegated) };
            Row { id: (*id).clone(), rank: better + 1, score: -score, step }
        };
        results.iter().enumerate().map(row).collect()
    }

    fn rows_of(&self, id: &str) -> Vec<String> {
        self.group(self.players.get(id).and_then(|player| player.seat)).iter().map(Row::text).collect()
    }

    /// Gives what `finalResults` should have for each user who was ranked.
    fn end_season(&mut self) -> BTreeMap<String, Value> {
        let (mut results, mut players) = (BTreeMap::new(), self.players.clone());
        for (id, player) in &mut players {
            let own = self.group(player.seat).into_iter().find(|row| row.id == *id);
            player.idle_seasons += 1;
            player.writes.clear();
            let Some((tier, _)) = player.seat.take() else { continue };
            player.last = Some((tier, tier.saturating_add_signed(own.as_ref().map_or(0, |row| row.step))));
            player.idle_seasons = 0;
            let result =
                |row: Row| json!({ "tier": format!("T{tier}"), "rank": row.rank, "zone": row.zone() });
            results.extend(own.map(|row| (id.clone(), result(row))));
        }
        (self.players, self.seated) = (players, [0; TIERS]);
        results
    }

    async fn check(&self, app: &Client, id: &str, seed: u64) {
        let (player, found) = (self.players.get(id).cloned().unwrap_or_default(), standing(app, id).await);
        let name = |tier| format!("T{tier}");
        let expected = json!([
            name(self.tier_of(&player)),
            player.seat.is_some(),
            player.last.map(|(tier, _)| name(tier))
        ]);
        assert_eq!(
            json!([found["tier"], found["group"].is_string(), found["previousTier"]]),
            expected,
            "seed {seed}, {id}"
        );
        assert_eq!(group(app, id, "").await, self.rows_of(id), "seed {seed}, {id}");
    }
}

async fn act(model: &mut Model, app: &Client, random: &mut StdRng, id: &str, step: usize) {
    match (random.random_range(0..20), model.players.get_mut(id)) {
        (0 | 1, Some(player)) => {
            player.is_hidden = !player.is_hidden;
            app.hide(id, player.is_hidden).await;
        }
        (2, Some(_)) => {
            model.players.remove(id);
            app.erase(id).await;
        }
        (3, Some(player)) => {
            player.writes.clear();
            app.remove_score(id).await;
        }
        (4, Some(player)) => {
            let tier = player.assigned.insert(random.random_range(0..TIERS));
            app.mutate(&format!(r#"setTier(userId: "{id}", tier: "T{tier}") {{ tier }}"#)).await;
        }
        (5..=8, Some(player)) if !player.writes.is_empty() => {
            app.void(&[player.writes.remove(random.random_range(0..player.writes.len())).2]).await;
        }
        _ => {
            let by = random.random_range(1..4);
            model.write(id, (by, step, text(&app.increment(id, by).await["eventId"])));
        }
    }
}

#[tokio::test]
async fn many_seasons_agree_with_a_plain_model() {
    for seed in seeds(0..2) {
        let (mut random, (first, second)) = (StdRng::seed_from_u64(seed), TestApp::pair().await);
        let (shares_ranks, idle_drop, nodes) = (seed % 2 == 0, (seed % 3) as usize, [&first, &second]);
        let mut model = Model { shares_ranks, idle_drop, players: BTreeMap::new(), seated: [0; TIERS] };
        let tier = |n| {
            format!(
                r#"{{name: "T{n}", promote: {PROMOTE}, relegate: {RELEGATE}, prizes: [{{upToRank: 1, value: "cup"}}]}}"#
            )
        };
        let (tiers, ties) =
            (String::from_iter((0..TIERS).map(tier)), if shares_ranks { "SHARED" } else { "EARLIEST" });
        let league =
            format!(r#"window: "season", groupSize: {SIZE}, idleDrop: {idle_drop}, tiers: [{tiers}]"#);
        first.configure(&format!("ties: {ties} {SEASONS} league: {{{league}}}")).await;

        for season in 0..10 {
            for step in 0..random.random_range(0..36) {
                let (id, node) = (format!("u{}", random.random_range(0..USERS)), random.random_range(0..2));
                act(&mut model, nodes[node], &mut random, &id, step).await;
                model.check(nodes[1 - node], &id, seed).await;
            }
            if season % 3 == 1 {
                let update = format!(
                    r#"mutation {{ updateBoard(id: "default", settings: {{decimals: {}}}) {{ id }} }}"#,
                    season % 2
                );
                first.ask_once_available(&update, json!({})).await;
            }
            let groups = BTreeMap::from_iter(model.players.keys().map(|id| (id.clone(), model.rows_of(id))));
            end_season(&first).await;
            let results = model.end_season();
            // Otherwise the next season's first writes race the job that makes this one final.
            if random.random() {
                finalize_last(&second).await;
                for (id, rows) in groups {
                    assert_eq!(group(&first, &id, "periodsAgo: 1").await, rows, "seed {seed}, {id}");
                }
                for (id, result) in results {
                    let field =
                        format!(r#"finalResults(userId: "{id}", first: 1) {{ nodes {{ tier rank zone }} }}"#);
                    assert_eq!(first.query(&field).await["nodes"][0], result, "seed {seed}, {id}");
                }
            }
        }
    }
}
