//! Conflicting operations that share transactions, on two nodes, must add up to what the ledger says.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::harness::*;

const WINDOWS: [&str; 3] = ["all", "day", "recent"];
const REGIONS: [&str; 2] = ["east", "west"];

fn random_mutation(random: &mut StdRng) -> String {
    let (id, by) = (random.random_range(0..4), random.random_range(1..100));
    let region = REGIONS[random.random_range(0..2)];
    let user = format!(r#"{{name: "N{by}", attributes: [{{name: "region", value: "{region}"}}]}}"#);
    let change = format!(r#"{{userId: "{id}", value: {by}, options: {{user: {user}}}}}"#);
    match random.random_range(0..14) {
        0 => format!(r#"removeUser(id: "{id}")"#),
        1 => format!(r#"removeScore(userId: "{id}")"#),
        2 => format!(r#"saveUser(id: "{id}", user: {user}) {{ id }}"#),
        3 | 4 => format!(r#"hideUser(id: "{id}", hidden: {}) {{ id }}"#, by % 3 == 0),
        5 => format!(r#"applyScores(changes: [{change}, {{userId: "ghost", value: 1}}]) {{ score }}"#),
        6..9 => format!(r#"incrementScore(userId: "{id}", by: {by}) {{ rank }}"#),
        _ => format!("applyScores(changes: [{change}]) {{ score }}"),
    }
}

/// By user id: the score and region of each visible user, from the ledger alone.
async fn standings_by_ledger(app: &TestApp) -> BTreeMap<String, (i64, String)> {
    let mut standings = BTreeMap::new();
    let events = app.events("kind value user { id hidden attributes { value } }").await;
    for event in events.as_array().unwrap().iter().filter(|event| event["user"]["hidden"] == false) {
        let (id, region) = (text(&event["user"]["id"]), text(&event["user"]["attributes"][0]["value"]));
        match event["value"].as_i64() {
            Some(by) => standings.entry(id).or_insert((0, region)).0 += by,
            None => drop(standings.remove(&id)),
        }
    }
    standings
}

async fn scores(app: &TestApp, field: &str) -> BTreeMap<String, i64> {
    let member = |row: &String| {
        let cells: Vec<_> = row.split(' ').collect();
        (cells[1].to_owned(), cells[2].parse().unwrap())
    };
    app.rows(field).await.iter().map(member).collect()
}

#[tokio::test]
async fn rankings_and_totals_agree_with_the_ledger_after_conflicting_writes() {
    let stores = Stores::shared().await.at(MONDAY_NOON);
    let nodes = [stores.start().await, stores.start().await];
    let windows = r#"[{key: "all"}, {key: "day", every: DAY}, {key: "recent", rolling: "PT1H"}]"#;
    nodes[0].configure(&format!(r#"windows: {windows}, segmentBy: ["region"]"#)).await;
    let mut random = StdRng::seed_from_u64(1);

    for round in 0..12 {
        let mutations = [(); 30].map(|()| format!("mutation {{ {} }}", random_mutation(&mut random)));
        let sent =
            mutations.iter().zip(nodes.iter().cycle()).map(|(text, node)| node.try_ask(text, json!({})));
        for refusal in join_all(sent).await.into_iter().filter_map(Result::err) {
            assert_eq!(refusal.code, "NOT_FOUND", "{refusal:?}");
        }

        let reader = &nodes[round % 2];
        let standings = standings_by_ledger(reader).await;
        let (mut users, mut totals) = (BTreeMap::new(), BTreeMap::new());
        for (id, (score, region)) in standings {
            users.insert(id, score);
            *totals.entry(region).or_insert(0) += score;
        }
        for window in WINDOWS {
            let scope = format!(r#"scope: {{window: "{window}"}}"#);
            assert_eq!(scores(reader, &format!("top({scope})")).await, users, "{window}");
            let field = format!(r#"topSegments(attribute: "region", {scope})"#);
            assert_eq!(scores(reader, &field).await, totals, "{window}");
        }
    }

    // Exactly the increments above must leave, whatever was removed and written again in one transaction.
    nodes[0].travel_to("2026-03-02T12:30:00Z").await;
    for id in ["0", "1", "2", "3"] {
        nodes[0].increment(id, 1).await;
        nodes[0].hide(id, false).await;
    }
    stores.set_clock("2026-03-02T13:15:00Z");
    eventually(async || nodes[1].top_in(r#"window: "recent""#).await, ["1 0 1", "2 1 1", "3 2 1", "4 3 1"])
        .await;
}
