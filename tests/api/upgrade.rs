//! What a release stored opens whole. `tests/formats` has its databases, and the answers that it gave from them.

use crate::harness::*;

fn recorded(stores: &Stores, extension: &str) -> String {
    let dialect = stores.database.dialect();
    let path = format!("{}/tests/formats/1/{dialect}.{extension}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

/// Stores that hold the first release's database, at the time when it stopped.
async fn first_release() -> (Stores, Vec<Value>) {
    let stores = Stores::new().await;
    stores.database.execute(&recorded(&stores, "sql")).await;
    let answers: Value = serde_json::from_str(&recorded(&stores, "json")).unwrap();
    (stores.at(&text(&answers["time"])), answers["steps"].as_array().unwrap().clone())
}

async fn assert_answers(app: &TestApp, steps: &[Value]) {
    for step in steps {
        let document = text(&step["document"]);
        let client =
            if step["token"] == "admin" { (*app).clone() } else { app.with_token(step["token"].as_str()) };
        let reply = client.post(&document, json!({})).await;
        assert_eq!(reply["errors"][0]["extensions"]["code"], step["code"], "{document}: {reply}");
        assert!(same_json(&step["data"], &reply["data"]), "{document}\n was {}\n is {reply}", step["data"]);
    }
}

#[tokio::test]
async fn the_first_releases_data_gives_the_answers_that_it_gave() {
    let (stores, steps) = first_release().await;
    assert_answers(&stores.start().await, &steps).await;
}

#[tokio::test]
async fn an_upgrade_that_was_cut_short_goes_on() {
    let (stores, steps) = first_release().await;
    // Stops it among its last steps. MySQL can't roll back those before.
    stores.database.execute("CREATE TABLE rankwire_name_parts (in_the_way integer)").await;
    assert!(stores.try_start().await.is_err());
    stores.database.execute("DROP TABLE rankwire_name_parts").await;
    assert_answers(&stores.start().await, &steps).await;
}

#[tokio::test]
async fn its_users_are_found_by_surname_and_without_accents() {
    let app = first_release().await.0.start().await;
    for (search, id) in [("garcia", "maria"), ("maria g", "maria"), ("zoë", "zoe"), ("hand", "hidden")] {
        let found = app.query(&format!(r#"users(search: "{search}") {{ nodes {{ id }} }}"#)).await;
        assert_eq!(column(&found["nodes"], "/id"), [id], "{search}");
    }
}

#[tokio::test]
async fn its_increments_leave_their_rolling_window() {
    let app = first_release().await.0.start().await;
    assert_eq!(app.page(r#"top(board: "hot")"#).await.total, 4);
    app.travel_to("2100-01-01T00:00:00Z").await;
    eventually(async || app.page(r#"top(board: "hot")"#).await.total, 0).await;
}

#[tokio::test]
async fn its_writes_keep_their_order_among_late_ones() {
    let app = first_release().await.0.start().await;
    let sales = async || {
        let page = r#"top(board: "sales", first: 100) { nodes { score achievedAt user { id } } }"#;
        app.query(page).await["nodes"].clone()
    };
    let before = sales().await;

    // Each replays a user's ledger, and the second undoes the first.
    for user in column(&before, "/user/id") {
        for score in [1, 0] {
            let write = app.set(&user, score).on("sales").at("2020-01-01T00:00:00Z");
            write.without_saving_the_user().await;
        }
    }
    assert_eq!(sales().await, before);
}

#[tokio::test]
async fn its_boards_give_the_same_rankings_after_a_rebuild() {
    let app = first_release().await.0.start().await;
    let rankings = async || {
        let mut rankings = Vec::new();
        for board in ["default", "sales", "laps", "hot"] {
            let top = format!(
                r#"top(board: "{board}", first: 100) {{ nodes {{ rank score achievedAt user {{ id }} }} }}"#
            );
            rankings.push(app.query(&top).await);
        }
        rankings
    };
    let before = rankings().await;
    for board in ["default", "sales", "laps", "hot"] {
        app.mutate(&format!(
            r#"updateBoard(id: "{board}", settings: {{segmentBy: ["new", "region"]}}) {{ id }}"#
        ))
        .await;
    }
    assert_eq!(rankings().await, before);
}

#[tokio::test]
async fn its_points_stay_in_the_regions_that_ended_periods_have_them_in() {
    let app = first_release().await.0.start().await;
    let scope = r#"scope: {window: "month", at: "2025-12-15T00:00:00Z"}"#;
    let december = format!(r#"topSegments(board: "sales", attribute: "region", {scope})"#);
    let before = app.rows(&december).await;
    assert_eq!(before.len(), 2);

    for transfers in ["STAY", "MOVE"] {
        app.mutate(&format!(r#"updateBoard(id: "sales", settings: {{transfers: {transfers}}}) {{ id }}"#))
            .await;
        assert_eq!(app.rows(&december).await, before, "{transfers}");
    }
}

#[tokio::test]
async fn a_node_of_the_first_release_can_no_longer_write() {
    let app = first_release().await.0.start().await;
    // The statement with which each of its writes begins.
    let lock = "SELECT id, instance, seq, clock, epoch, catalog FROM rankwire_head";
    assert!(app.stores.database.try_execute(lock).await.is_err());
}
