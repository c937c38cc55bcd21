//! Two boards get the same random writes. One has its final rules from the start, and the other's change at
//! random. `RANKWIRE_TEST_SEEDS=100..200` runs other seeds.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use tokio::task::JoinHandle;

use super::{LARGE, rebuilt, update};
use crate::harness::*;

const BOARDS: [&str; 2] = ["default", "twin"];
const USERS: [&str; 6] = ["a", "b", "c", "d", "e", "z"];
const VALUES: [&str; 3] = ["x", "y", "z"];

struct Rules {
    settings: String,
    tiebreakers: Vec<String>,
}

struct Run {
    app: TestApp,
    random: StdRng,
    /// Otherwise there are sets and bests, and no rules that would refuse them.
    only_sums: bool,
    has_stages: bool,
    hour: i64,
    final_tiebreakers: Vec<String>,
    /// The ids of each write or removal, on both boards.
    events: Vec<[String; 2]>,
    updating: Option<JoinHandle<Value>>,
}

fn instant(hour: i64) -> String {
    (MONDAY_NOON.parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hour)).to_string()
}

impl Run {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.random.random_ratio(1, times)
    }

    fn some_of<T: Copy>(&mut self, choices: &[T]) -> Vec<T> {
        let mut chosen = Vec::from_iter(choices.iter().copied().filter(|_| self.random.random_bool(0.6)));
        chosen.shuffle(&mut self.random);
        chosen
    }

    fn rules(&mut self) -> Rules {
        let trends = self.only_sums && self.one_in(4);
        let transfers = if self.only_sums && !trends && self.one_in(2) { "STAY" } else { "MOVE" };
        let order = |run: &mut Self| if trends || run.one_in(2) { "HIGHEST_FIRST" } else { "LOWEST_FIRST" };
        let tiebreakers = if trends { Vec::new() } else { self.some_of(&["t1", "t2"]) };
        let columns = tiebreakers
            .iter()
            .map(|name| format!(r#"{{name: "{name}", order: {}, initial: 0}}"#, order(self)));
        let columns = String::from_iter(columns);

        let kept = self.pick(&["null", "1", "3"]);
        let short = format!(
            r#"{{key: "short", {}, keepPeriods: {kept}}}"#,
            self.pick(&["every: DAY", r#"cron: "0 0,12 * * *""#])
        );
        let rolling = format!(r#"{{key: "rolling", rolling: "PT{}H30M"}}"#, self.pick(&[10, 40]));
        let optional = [&short, r#"{key: "week", every: WEEK}"#, &rolling];
        let mut windows = self.some_of(&optional[..if self.only_sums { 3 } else { 2 }]);
        windows.extend(trends.then_some(r#"{key: "hot", halfLife: "PT241M"}"#));
        // Whether a removal is accepted must not depend on the rules.
        windows.push(r#"{key: "all"}"#);
        windows.shuffle(&mut self.random);

        let stages = match (self.has_stages, self.pick(&[1, 2])) {
            (false, _) => "null".into(),
            (true, best) if self.one_in(2) => format!("{{best: {best}, atLeast: {best}}}"),
            (true, at_least) => format!("{{combine: AVERAGE, atLeast: {at_least}, ids: {VALUES:?}}}"),
        };
        let settings = format!(
            "order: {}, ties: {}, decimals: {}, tiebreakers: [{columns}], windows: [{}], timeZone: {:?}, \
             segmentBy: {:?}, transfers: {transfers}, stages: {stages}",
            order(self),
            self.pick(&["EARLIEST", "SHARED", "DENSE"]),
            self.pick(&[0, 1, 3]),
            windows.concat(),
            self.pick(&["UTC", "Asia/Tokyo"]),
            self.some_of(&["region", "tags"]),
        );
        Rules { settings, tiebreakers: tiebreakers.into_iter().map(String::from).collect() }
    }

    /// The writes go on meanwhile.
    async fn change_rules(&mut self, settings: &str) {
        if let Some(earlier) = self.updating.take() {
            earlier.await.unwrap();
        }
        println!("new rules: {settings}");
        let (client, document) = ((*self.app).clone(), update(settings));
        self.updating = Some(tokio::spawn(async move { client.ask(&document).await }));
    }

    fn user_input(&mut self) -> Value {
        let region = json!({ "name": "region", "value": (!self.one_in(5)).then(|| self.pick(&VALUES)) });
        let tags = json!({ "name": "tags", "values": self.some_of(&VALUES) });
        json!({ "defaultName": "U", "attributes": self.some_of(&[&region, &tags]) })
    }

    async fn write(&mut self, user: &str) {
        let operator = if self.only_sums { "INCREMENT" } else { self.pick(&["INCREMENT", "SET", "BEST"]) };
        let value = if self.only_sums { self.pick(&[1, 2, 3]) } else { self.pick(&[-1, 0, 1, 2]) };
        let options = json!({
            "user": if self.one_in(4) { self.user_input() } else { json!({ "defaultName": "U" }) },
            "at": self.one_in(3).then(|| instant(self.hour - self.random.random_range(0..80))),
            "ref": self.one_in(4).then(|| self.pick(&["r", "s", "t"])),
            "stage": self.has_stages.then(|| self.pick(&VALUES)),
            "metadata": self.events.len(),
        });
        let tiebreak = self.pick(&[0, 1]);
        let document = "mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { eventId } }";
        let reply = loop {
            let present = self.app.query("board { tiebreakers { name } }").await;
            let present = column(&present["tiebreakers"], "/name");
            // Each column has values of its own. One that the board lacks just now has its initial on the twin.
            let value_of =
                |name: &String| if present.contains(name) { tiebreak + i64::from(name == "t2") } else { 0 };
            let changes = BOARDS.iter().zip([&present, &self.final_tiebreakers]).map(|(board, names)| {
                let mut options = options.clone();
                options["tiebreaks"] = names.iter().map(value_of).collect();
                json!({ "board": board, "userId": user, "operator": operator, "value": value, "options": options })
            });
            let changes = Vec::from_iter(changes);
            println!("hour {}: {}", self.hour, changes[0]);
            let reply = self.app.try_ask(document, json!({ "changes": changes })).await;
            let later =
                column(&self.app.query("board { tiebreakers { name } }").await["tiebreakers"], "/name");
            match reply {
                Ok(reply) if later == present => break reply,
                // The switch came in between, so it is not known which columns the write has met.
                Ok(reply) => self.void(&[0, 1].map(|board| text(&reply[board]["eventId"]))).await,
                Err(refusal) => assert_ne!(later, present, "{refusal:?}"),
            }
        };
        self.events.push([0, 1].map(|board| text(&reply[board]["eventId"])));
    }

    async fn void(&self, ids: &[String; 2]) {
        println!("void {}", ids[0]);
        let mut outcomes = Vec::new();
        for (board, id) in BOARDS.iter().zip(ids) {
            let document =
                format!(r#"mutation {{ voidScoreEvents(board: "{board}", ids: ["{id}"]) {{ kind }} }}"#);
            outcomes.push(self.app.try_ask(&document, json!({})).await.map_err(|refusal| refusal.code));
        }
        assert_eq!(outcomes[0], outcomes[1]);
    }

    async fn remove_score(&mut self, user: &str) {
        println!("remove {user}");
        let mut ids = Vec::new();
        for board in BOARDS {
            if self.app.mutate(&format!(r#"removeScore(board: "{board}", userId: "{user}")"#)).await == true {
                let last = self
                    .app
                    .query(&format!(r#"scoreEvents(board: "{board}", last: 1) {{ nodes {{ id }} }}"#))
                    .await;
                ids.push(text(&last["nodes"][0]["id"]));
            }
        }
        assert_ne!(ids.len(), 1, "only one board had {user}");
        self.events.extend(<[String; 2]>::try_from(ids));
    }

    async fn step(&mut self) {
        let user = self.pick(&USERS);
        match self.random.random_range(0..100) {
            0..66 => self.write(user).await,
            66..76 if !self.events.is_empty() => {
                let recent =
                    self.random.random_range(self.events.len().saturating_sub(12)..self.events.len());
                self.void(&self.events[recent]).await;
            }
            76..84 => {
                let document =
                    "mutation($id: ID!, $user: UserInput!) { saveUser(id: $id, user: $user) { id } }";
                let variables = json!({ "id": user, "user": self.user_input() });
                println!("hour {}: save {variables}", self.hour);
                self.app.ask_with(document, variables).await;
            }
            84..88 => {
                let hide =
                    format!(r#"mutation {{ hideUser(id: "{user}", hidden: {}) {{ id }} }}"#, self.one_in(3));
                println!("{hide}");
                self.app.post(&hide, json!({})).await;
            }
            88..92 => self.remove_score(user).await,
            92 => println!("erased {user}: {}", self.app.erase(user).await),
            _ => {
                self.hour += self.pick(&[1, 7, 20, 50]);
                self.app.travel_to(&instant(self.hour)).await;
            }
        }
    }

    /// Every ranking of the last days, as this board has it.
    async fn rankings(&self, board: &str) -> Vec<(String, Value)> {
        let settings = self
            .app
            .query(r#"board(id: "twin") { segmentBy windows { key currentPeriod { endsAt } } }"#)
            .await;
        let mut rankings = Vec::new();
        for window in settings["windows"].as_array().unwrap() {
            let key = &window["key"];
            let periods =
                if window["currentPeriod"].is_null() { vec![None] } else { Vec::from_iter((0..8).map(Some)) };
            for ago in periods {
                let scope = format!("window: {key}, periodsAgo: {}", json!(ago));
                // The order of floating-point sums may decide among equal trending scores.
                let place = if key == "hot" { "" } else { "rank topPercent" };
                let node = format!(
                    "{place} score tiebreaks achievedAt metadata stageCount user {{ id }} segments {{ attribute value }}"
                );
                let among = |segment: &str| {
                    format!(
                        r#"among(board: "{board}", userIds: {USERS:?}, scope: {{{scope} {segment}}}) {{ nodes {{ {node} }} }}"#
                    )
                };
                let mut fields = vec![among("")];
                fields.extend(
                    VALUES
                        .iter()
                        .filter(|_| self.has_stages)
                        .map(|stage| among(&format!("stage: {stage:?}"))),
                );
                for attribute in settings["segmentBy"].as_array().unwrap() {
                    fields.extend(VALUES.map(|value| {
                        among(&format!(r#"segment: {{attribute: {attribute}, value: "{value}"}}"#))
                    }));
                    let totals = format!(
                        r#"topSegments(board: "{board}", attribute: {attribute}, scope: {{{scope}}})"#
                    );
                    fields.push(format!("{totals} {{ nodes {{ value score memberCount }} }}"));
                }
                for field in fields {
                    let mut nodes = match self.app.try_ask(&format!("{{ {field} }}"), json!({})).await {
                        Ok(mut page) => page["nodes"].take(),
                        Err(refusal) => json!([refusal.code]),
                    };
                    nodes.as_array_mut().unwrap().sort_by_key(Value::to_string);
                    rankings.push((field, nodes));
                }
            }
        }
        rankings
    }

    async fn first_difference(&self) -> Option<String> {
        let pairs = self.rankings(BOARDS[0]).await.into_iter().zip(self.rankings(BOARDS[1]).await);
        let mut differing = pairs.filter(|((_, changed), (_, twin))| changed != twin);
        differing
            .next()
            .map(|((field, changed), (_, twin))| format!("{field}: {changed}, and on the twin {twin}"))
    }
}

async fn compare_twins(default_seeds: Range<u64>, bystanders: i64) {
    for seed in seeds(default_seeds) {
        let app = Stores::new().await.at(&instant(0)).start().await;
        let (random, only_sums, has_stages) = (StdRng::seed_from_u64(seed), seed % 3 == 0, seed % 3 == 1);
        let mut run = Run {
            app,
            random,
            only_sums,
            has_stages,
            hour: 0,
            final_tiebreakers: Vec::new(),
            events: Vec::new(),
            updating: None,
        };
        let Rules { settings: final_rules, tiebreakers } = run.rules();
        println!("seed {seed}\nfinal rules: {final_rules}");
        run.final_tiebreakers = tiebreakers;
        run.app.create_board("twin", &final_rules).await;
        let first_rules = run.rules().settings;
        run.app.configure(&first_rules).await;
        for board in BOARDS {
            // They come between the other users, so that a rebuild has done some of those and not others.
            let change = |n| json!({ "board": board, "userId": format!("m{n}"), "value": 9, "options": { "user": { "name": "M" }, "stage": has_stages.then_some("x") } });
            for changes in Vec::from_iter((0..bystanders).map(change)).chunks(1_000) {
                run.app.apply(changes).await;
            }
        }

        for round in 0..4 {
            let settings = if round == 3 { final_rules.clone() } else { run.rules().settings };
            run.change_rules(&settings).await;
            for _ in 0..30 {
                run.step().await;
            }
        }
        while run.app.query("board { rebuild { error } }").await["rebuild"] == json!({ "error": null }) {
            run.step().await;
        }
        run.updating.take().unwrap().await.unwrap();
        assert_eq!(rebuilt(&run.app).await, Value::Null);
        // Increments leave a rolling window in the background.
        eventually(async || run.first_difference().await, None).await;
    }
}

#[tokio::test]
async fn a_small_board_changed_at_random_equals_one_that_always_had_its_rules() {
    compare_twins(0..6, 0).await;
}

#[tokio::test]
async fn a_large_board_changed_at_random_equals_one_that_always_had_its_rules() {
    compare_twins(6..8, LARGE).await;
}
