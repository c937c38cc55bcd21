//! Two boards get the same random writes. On one they are shared between two users, who are then merged.
//! `RANKWIRE_TEST_SEEDS=100..200` runs other seeds.

use jiff::{SignedDuration, Timestamp};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::*;

const WRITES: i64 = 40;
const STAGES: [&str; 3] = ["x", "y", "z"];

/// The rows, with all that tells which write each stems from. `old` and `new` write on the first board as `twin`
/// does on the second.
async fn ranking(app: &Client, board: &str, scope: &str) -> String {
    let field = format!(
        r#"top(board: "{board}", scope: {{{scope}}}) {{ nodes {{ rank score metadata achievedAt user {{ id }} }} }}"#
    );
    app.query(&field).await.to_string().replace("twin", "new")
}

async fn run(seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    let (only_sums, has_stages) = (seed.is_multiple_of(2), seed % 4 >= 2);
    let mut windows = vec![r#"{key: "all"}, {key: "day", every: DAY}"#];
    let rolls = only_sums && !has_stages;
    windows.extend(rolls.then_some(r#"{key: "rolling", rolling: "PT30H30M"}"#));
    let stages = if has_stages { "{best: 2}" } else { "null" };
    let settings = format!("windows: [{}], stages: {stages}", windows.concat());
    let app = TestApp::with_board_at(MONDAY_NOON, &settings).await;
    app.create_board("twin", &settings).await;

    // What a removal has cancelled does not come back.
    let cancelled = json!({ "user": { "name": "U" }, "stage": has_stages.then_some("x") });
    app.apply(&[json!({ "userId": "old", "value": 100, "options": cancelled })]).await;
    app.remove_score("old").await;

    let mut hours = Vec::from_iter(1..=WRITES);
    hours.shuffle(&mut random);
    for hour in hours {
        let at = MONDAY_NOON.parse::<Timestamp>().unwrap() - SignedDuration::from_hours(hour);
        let operator =
            if only_sums { "INCREMENT" } else { ["INCREMENT", "SET", "BEST"].choose(&mut random).unwrap() };
        let stage = has_stages.then(|| STAGES.choose(&mut random));
        let options =
            json!({ "user": { "name": "U" }, "at": at.to_string(), "metadata": hour, "stage": stage });
        let (user, value) =
            (*["old", "new", "rival"].choose(&mut random).unwrap(), random.random_range(1..4));
        let twin = if user == "rival" { user } else { "twin" };
        let is_voided = random.random_ratio(1, 8);
        for (board, user) in [("default", user), ("twin", twin)] {
            let change = json!({ "board": board, "userId": user, "operator": operator, "value": value, "options": options });
            let document =
                "mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { eventId } }";
            let event = app.ask_with(document, json!({ "changes": [change] })).await[0]["eventId"].take();
            if is_voided {
                app.mutate(&format!(r#"voidScoreEvents(board: "{board}", ids: [{event}]) {{ id }}"#)).await;
            }
        }
    }

    app.merge("old", "new").await;

    let mut scopes = Vec::from_iter((0..3).map(|ago| format!(r#"window: "day", periodsAgo: {ago}"#)));
    scopes.extend(rolls.then(|| r#"window: "rolling""#.into()));
    scopes.extend(STAGES.iter().filter(|_| has_stages).map(|stage| format!(r#"stage: "{stage}""#)));
    scopes.push(String::new());
    for time in [MONDAY_NOON, "2026-03-02T23:00:00Z"] {
        app.travel_to(time).await;
        for scope in &scopes {
            let both = async || [ranking(&app, "default", scope).await, ranking(&app, "twin", scope).await];
            // Increments leave a rolling window a moment after the clock has moved.
            let difference = async || Some(both().await).filter(|[merged, twin]| merged != twin);
            println!("seed {seed}, {scope}");
            eventually(difference, None).await;
        }
    }
}

#[tokio::test]
async fn a_merged_user_equals_one_who_made_all_the_writes() {
    for seed in seeds(0..4) {
        run(seed).await;
    }
}
