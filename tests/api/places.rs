//! A user's places on every board, for a profile page.

use crate::harness::*;

/// Each place reads "board window stage rank".
async fn places(client: &Client, arguments: &str) -> (Vec<String>, Value) {
    let selection = "nodes { board window stage entry { rank } } pageInfo { hasNextPage endCursor }";
    let mut page = client.query(&format!(r#"placesOf(userId: "ann", {arguments}) {{ {selection} }}"#)).await;
    let row = |node: &Value| {
        ["/board", "/window", "/stage", "/entry/rank"]
            .map(|field| text(node.pointer(field).unwrap()))
            .join(" ")
    };
    (page["nodes"].as_array().unwrap().iter().map(row).collect(), page["pageInfo"].take())
}

async fn profile() -> TestApp {
    let app =
        TestApp::with_board_at(MONDAY_NOON, r#"windows: [{key: "week", every: WEEK}, {key: "all"}]"#).await;
    app.create_board("levels", r#"stages: {ids: ["two", "ten", "one"], atLeast: 2}, visibility: PUBLIC"#)
        .await;
    app.create_board("sales", r#"segmentBy: ["region"], transfers: STAY"#).await;
    app.increment("ann", 1).await;
    app.increment("bob", 2).await;
    app.increment("ann", 1).on("sales").in_region("east").await;
    for stage in ["ten", "two"] {
        app.increment("ann", 1).on("levels").in_stage(stage).await;
    }
    app
}

const ALL: [&str; 6] = [
    "default week null 2",
    "default all null 2",
    "levels all null 1",
    "levels all two 1",
    "levels all ten 1",
    "sales all null 1",
];

#[tokio::test]
async fn every_board_window_and_stage_is_listed_once_across_pages() {
    let app = profile().await;
    assert_eq!(places(&app, "").await.0, ALL);

    let (mut listed, mut info) = (Vec::new(), json!({ "hasNextPage": true }));
    while info["hasNextPage"] == true {
        let (rows, next) = places(&app, &format!("first: 2, after: {}", info["endCursor"])).await;
        assert_eq!(rows.len(), 2);
        listed.extend(rows);
        info = next;
    }
    assert_eq!(listed, ALL);
    assert_eq!(places(&app, r#"board: "levels""#).await.0, ALL[2..5]);
    assert_eq!(places(&app, r#"window: "week""#).await.0, ALL[..1]);
}

#[tokio::test]
async fn only_present_ranks_are_places() {
    let app = profile().await;
    app.travel_to("2026-03-10T12:00:00Z").await;
    app.mutate(r#"updateBoard(id: "levels", settings: {stages: {atLeast: 3}}) { id }"#).await;
    assert_eq!(places(&app, "").await.0, [ALL[1], ALL[4], ALL[3], ALL[5]]);
    app.hide("ann", true).await;
    assert_eq!(places(&app, "").await.0, NO_ROWS);
}

#[tokio::test]
async fn a_caller_sees_only_the_rankings_that_they_may_read() {
    let app = profile().await;
    let anyone = app.with_token(None);
    assert_eq!(places(&anyone, "").await.0, ALL[2..5]);
    let regional = app
        .granted(r#"role: READER, boards: ["sales"], segments: [{attribute: "region", value: "east"}]"#)
        .await;
    assert_eq!(places(&regional, "").await.0, ALL[2..5]);

    let on = |board| format!(r#"placesOf(userId: "ann", board: "{board}") {{ nodes {{ board }} }}"#);
    assert_eq!(
        [anyone.refused_query(&on("sales")).await, anyone.refused_query(&on("none")).await],
        ["UNAUTHENTICATED"; 2]
    );
    assert_eq!(app.refused_query(&on("none")).await, "NOT_FOUND");
    assert_eq!(
        app.refused_query(r#"placesOf(userId: "ann", after: "x") { nodes { board } }"#).await,
        "BAD_USER_INPUT"
    );
}
