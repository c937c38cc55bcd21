//! Saving, finding, hiding and erasing users.

use crate::harness::*;

async fn found(app: &TestApp, arguments: &str) -> Vec<String> {
    let mut ids =
        column(&app.query(&format!("users({arguments}) {{ nodes {{ id }} }}")).await["nodes"], "/id");
    ids.sort();
    ids
}

#[tokio::test]
async fn a_saved_user_is_on_no_board() {
    let app = TestApp::start().await;
    let saved = app.save_user("mia", r#"name: "Mia""#).await;

    assert_eq!(
        saved,
        json!({ "id": "mia", "name": "Mia", "metadata": null, "hidden": false, "attributes": [] })
    );
    assert_eq!(app.query(r#"user(id: "mia") { name }"#).await["name"], "Mia");
    assert_eq!(app.query(r#"user(id: "Mia") { name }"#).await, Value::Null);
    assert_eq!(app.top().await, NO_ROWS);
}

#[tokio::test]
async fn saving_keeps_what_is_omitted() {
    let app = TestApp::start().await;
    let attributes = r#"attributes: [{name: "region", value: "east"}, {name: "team", value: "red"}]"#;
    app.save_user("mia", &format!(r#"name: "Mia", metadata: {{avatar: "a", flag: "f"}}, {attributes}"#))
        .await;

    let changed = app.save_user("mia", r#"attributes: [{name: "team", value: null}]"#).await;
    assert_eq!(changed["name"], "Mia");
    assert_eq!(changed["metadata"], json!({ "avatar": "a", "flag": "f" }));
    assert_eq!(changed["attributes"], json!([{ "name": "region", "value": "east" }]));

    assert_eq!(
        app.save_user("mia", r#"metadata: {avatar: "b"}"#).await["metadata"],
        json!({ "avatar": "b" })
    );
    assert_eq!(app.save_user("mia", "metadata: null").await["metadata"], Value::Null);
}

#[tokio::test]
async fn the_limit_on_attributes_counts_those_saved_before() {
    let app = TestApp::start().await;
    let sixteen: String = (0..16).map(|n| format!(r#"{{name: "a{n}", value: "v"}}"#)).collect();
    app.save_user("mia", &format!(r#"name: "Mia", attributes: [{sixteen}]"#)).await;

    assert_eq!(app.increment("mia", 1).in_region("east").refused().await, "LIMIT_EXCEEDED");
}

#[tokio::test]
async fn a_rename_shows_everywhere_at_once_and_moves_nobody() {
    let board = r#"windows: [{key: "all"}, {key: "day", every: DAY}], segmentBy: ["region"]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, board).await;
    app.create_board("other", "").await;
    for user in ["mia", "zoe"] {
        app.increment(user, 5).in_region("east").at("2026-03-01T12:00:00Z").await;
        app.increment(user, 5).on("other").await;
    }
    let names = async |arguments| {
        column(
            &app.query(&format!("top({arguments}) {{ nodes {{ user {{ name }} }} }}")).await["nodes"],
            "/user/name",
        )
    };
    let places = [
        "first: 2",
        r#"board: "other""#,
        r#"scope: {window: "day", periodsAgo: 1}"#,
        r#"scope: {segment: {attribute: "region", value: "east"}}"#,
    ];
    for place in places {
        assert_eq!(names(place).await, ["mia", "zoe"]);
    }

    app.save_user("mia", r#"name: "Mia II""#).await;
    for place in places {
        assert_eq!(names(place).await, ["Mia II", "zoe"], "{place}");
    }
    assert_eq!(app.events("user { name }").await[0]["user"]["name"], "Mia II");
}

#[tokio::test]
async fn a_ranked_user_shows_current_attributes_to_an_admin() {
    let app = TestApp::start().await;
    app.increment("mia", 1).in_region("east").await;
    let selection = "user { hidden attributes { value } }";
    assert_eq!(
        app.entry("mia", selection).await["user"],
        json!({ "hidden": false, "attributes": [{ "value": "east" }] })
    );

    app.move_to("mia", "west").await;
    assert_eq!(app.entry("mia", selection).await["user"]["attributes"], json!([{ "value": "west" }]));
}

#[tokio::test]
async fn a_search_matches_the_start_of_a_name_in_any_case_or_a_whole_id() {
    let app = TestApp::start().await;
    for (id, name) in
        [("1", "Mia"), ("2", "MIAMI"), ("3", "Amia"), ("4", "Émile"), ("mia", "Zoe"), ("6", "100%_\\")]
    {
        app.save_user(id, &format!("name: {}", json!(name))).await;
    }

    assert_eq!(found(&app, r#"search: "mia""#).await, ["1", "2", "mia"]);
    assert_eq!(found(&app, r#"search: "Mi""#).await, ["1", "2"]);
    assert_eq!(found(&app, r#"search: "éM""#).await, ["4"]);
    assert_eq!(found(&app, r#"search: "100%_\\""#).await, ["6"]);
    for nobody in ["%", "_ia", "ia"] {
        assert_eq!(found(&app, &format!(r#"search: "{nobody}""#)).await, NO_ROWS, "{nobody}");
    }
}

#[tokio::test]
async fn users_are_listed_by_pages_each_once() {
    let app = TestApp::start().await;
    app.fill(7, |n| n).await;
    app.save_user("u", r#"name: "Found by id""#).await;

    for search in ["null", r#""u""#] {
        let (mut seen, mut after) = (Vec::new(), Value::Null);
        loop {
            let selection = "edges { node { id } } pageInfo { hasNextPage endCursor }";
            let page = app
                .query(&format!("users(search: {search}, first: 3, after: {after}) {{ {selection} }}"))
                .await;
            seen.extend(column(&page["edges"], "/node/id"));
            if page["pageInfo"]["hasNextPage"] == false {
                break;
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
        seen.sort();
        assert_eq!(seen, ["u", "u1", "u2", "u3", "u4", "u5", "u6", "u7"], "{search}");
    }
}

#[tokio::test]
async fn a_hidden_leader_holds_no_rank_and_returns_to_their_place() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 30), ("zoe", 30), ("ann", 10)]).await;
    app.mutate(r#"hideUser(id: "mia") { id }"#).await;

    for read in ["top", "scoreRange", r#"around(userId: "zoe")"#, r#"among(userIds: ["mia", "zoe", "ann"])"#]
    {
        let page = app.page(read).await;
        assert_eq!(page.rows, ["1 zoe 30", "2 ann 10"], "{read}");
        assert_eq!(page.total, 2, "{read}");
    }
    assert_eq!(app.entry("mia", "rank").await, Value::Null);
    assert_eq!(app.query("rankOfScore(score: 20)").await, 2);
    assert_eq!(found(&app, "hidden: true").await, ["mia"]);
    assert_eq!(found(&app, "hidden: false").await, ["ann", "zoe"]);

    app.hide("mia", false).await;
    assert_eq!(app.top().await, ["1 mia 30", "2 zoe 30", "3 ann 10"]);
}

#[tokio::test]
async fn a_hidden_user_keeps_scoring() {
    let app = TestApp::start().await;
    app.increment("mia", 1).await;
    app.hide("mia", true).await;
    let update = app.increment("mia", 2).await;

    assert_eq!((&update["score"], &update["rank"]), (&json!(3), &Value::Null));
    let app = app.restart().await;
    assert_eq!(app.top().await, NO_ROWS);
    app.hide("mia", false).await;
    assert_eq!(app.top().await, ["1 mia 3"]);
}

#[tokio::test]
async fn erasing_the_leader_closes_the_gap() {
    let app = TestApp::start().await;
    app.increment_each(&[("mia", 30), ("zoe", 20), ("ann", 10)]).await;

    assert_eq!(app.erase("mia").await, true);
    assert_eq!(app.erase("mia").await, false);
    let page = app.page("top").await;
    assert_eq!(page.rows, ["1 zoe 20", "2 ann 10"]);
    assert_eq!(page.total, 2);
    assert_eq!(column(&app.events("user { id }").await, "/user/id"), ["zoe", "ann"]);
    assert_eq!(app.query(r#"user(id: "mia") { id }"#).await, Value::Null);

    assert_eq!(app.increment("mia", 1).await["score"], 1);
}

#[tokio::test]
async fn an_erased_user_is_nowhere_in_sql_or_redis() {
    let app = Stores::fragile().await.at(MONDAY_NOON).start().await;
    app.configure(r#"windows: [{key: "all"}, {key: "day", every: DAY}], segmentBy: ["region"]"#).await;
    let secrets =
        ["Quillfeather", "quillfeather", "portrait.png", "private note", "home address", "her deal"];
    let profile = r#"name: "Quillfeather", metadata: "portrait.png",
        attributes: [{name: "region", value: "east"}, {name: "street", value: "home address"}]"#;
    app.increment("zoe", 1).in_region("east").await;
    for board in ["default", "kept", "cleared", "deleted"] {
        if board != "default" {
            app.create_board(board, "").await;
        }
        let write =
            app.increment("mia", 5).on(board).key(board).at("2026-03-01T12:00:00Z").without_saving_the_user();
        write.named("her deal").option(&format!(r#"metadata: "private note", user: {{{profile}}}"#)).await;
        app.rows(&format!(r#"top(board: "{board}")"#)).await;
    }
    app.top_in(r#"window: "day", periodsAgo: 1, segment: {attribute: "region", value: "east"}"#).await;
    assert!(app.stores.database.holds(secrets[0]).await && app.stores.redis().holds(secrets[0]).await);

    app.save_user("mia", r#"attributes: [{name: "street", value: "elsewhere"}]"#).await;
    app.clear_board("cleared").await;
    app.delete_board("deleted").await;
    app.erase("mia").await;

    for secret in secrets {
        let traces = async || {
            (secret, app.stores.database.holds(secret).await, app.stores.redis().holds(secret).await)
        };
        eventually(traces, (secret, false, false)).await;
    }
    assert_eq!(app.top().await, ["1 zoe 1"]);
}

#[tokio::test]
async fn a_dropped_period_leaves_redis_with_its_names() {
    let app = Stores::fragile().await.at(MONDAY_NOON).start().await;
    app.configure(r#"windows: [{key: "day", every: DAY, keepPeriods: 0}]"#).await;
    app.increment("Quillfeather", 1).await;
    assert!(app.stores.redis().holds("Quillfeather").await);

    app.travel_to("2026-03-03T00:00:01Z").await;
    eventually(async || app.stores.redis().holds("Quillfeather").await, false).await;
}

#[tokio::test]
async fn an_erased_name_is_in_none_of_sqlites_files() {
    let mut stores = Stores::new().await;
    stores.database_url = None;
    stores.redis_url = None;
    let app = stores.start().await;
    let on_disk = || {
        let files = std::fs::read_dir(stores.database.data_dir()).unwrap();
        files
            .map(|file| std::fs::read(file.unwrap().path()).unwrap())
            .any(|bytes| String::from_utf8_lossy(&bytes).contains("Quillfeather"))
    };
    app.save_user("mia", r#"name: "Quillfeather""#).await;
    assert!(on_disk());

    app.erase("mia").await;
    assert!(!on_disk());
}

#[tokio::test]
async fn erasing_a_user_ends_their_tokens() {
    let app = TestApp::start().await;
    app.increment("mia", 1).await;
    let player = app.granted(r#"role: PLAYER, userId: "mia", boards: ["default"]"#).await;
    assert_eq!(player.top().await, ["1 mia 1"]);

    app.erase("mia").await;
    app.increment("mia", 1).await;
    assert_eq!(player.refused_page("top").await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn a_user_erased_during_an_outage_leaves_redis_afterwards_though_nobody_reads() {
    let mut stores = Stores::fragile().await;
    let link = Proxy::intercept(&mut stores.redis_url);
    let app = stores.start().await;
    app.increment("Quillfeather", 1).await;
    assert!(stores.redis().holds("Quillfeather").await);

    link.cut();
    app.erase("Quillfeather").await;
    link.mend();

    eventually(async || stores.redis().holds("Quillfeather").await, false).await;
}

#[tokio::test]
async fn a_default_name_names_a_new_user_and_renames_nobody() {
    let app = TestApp::start().await;

    assert_eq!(app.save_user("mia", r#"defaultName: "First""#).await["name"], "First");
    assert_eq!(app.save_user("mia", r#"defaultName: "Second""#).await["name"], "First");
    assert_eq!(app.save_user("zoe", r#"name: "Zoe", defaultName: "Other""#).await["name"], "Zoe");
}

#[tokio::test]
async fn a_save_can_be_meant_for_a_new_user_only_or_for_one_who_exists() {
    let app = TestApp::start().await;
    let save = |name: &str, only: &str| {
        format!(r#"saveUser(id: "mia", user: {{ name: {name:?} }}, only: {only}) {{ name }}"#)
    };

    assert_eq!(app.refused_mutation(&save("Ghost", "EXISTING")).await, "NOT_FOUND");
    assert_eq!(app.mutate(&save("Mia", "NEW")).await["name"], "Mia");
    assert_eq!(app.refused_mutation(&save("Twin", "NEW")).await, "ALREADY_EXISTS");
    assert_eq!(app.mutate(&save("Maria", "EXISTING")).await["name"], "Maria");
    app.erase("mia").await;
    assert_eq!(app.refused_mutation(&save("Ghost", "EXISTING")).await, "NOT_FOUND");
}
