//! Creating, changing, clearing and deleting boards.

use crate::harness::*;

const SETTINGS: &str = "id order ties decimals tiebreakers { name order } timeZone segmentBy title metadata
    windows { key every cron rolling halfLife keepPeriods currentPeriod { startsAt endsAt } }
    visibility players { operators minValue maxValue writesPerMinute } opensAt closesAt keepEvents";

#[tokio::test]
async fn the_default_board_exists_and_is_private() {
    let app = TestApp::start().await;

    assert_eq!(
        app.query(&format!("board {{ {SETTINGS} }}")).await,
        json!({
            "id": "default", "order": "HIGHEST_FIRST", "ties": "EARLIEST", "decimals": 3, "tiebreakers": [],
            "timeZone": "UTC", "segmentBy": [], "title": null, "metadata": null,
            "windows": [{
                "key": "all", "every": null, "cron": null, "rolling": null, "halfLife": null,
                "keepPeriods": null, "currentPeriod": null,
            }],
            "visibility": "PRIVATE", "players": null, "opensAt": null, "closesAt": null, "keepEvents": null,
        })
    );
    assert_eq!(app.with_token(None).refused_page("top").await, "UNAUTHENTICATED");
    assert_eq!(app.with_token(None).increment("mia", 1).refused().await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn a_board_keeps_every_setting() {
    let app = TestApp::with_board_at(MONDAY_NOON, "").await;
    let settings = r#"order: LOWEST_FIRST, ties: DENSE, decimals: 2, tiebreakers: [{name: "stars"}],
        timeZone: "Asia/Tokyo", segmentBy: ["region"], title: "Laps", metadata: {unit: "s"},
        windows: [{key: "day", every: DAY, keepPeriods: 7}], visibility: PUBLIC,
        players: {operators: [BEST], minValue: 0.5, maxValue: 600},
        opensAt: "2026-03-01T09:00:00+09:00", closesAt: "2026-04-01T00:00:00Z", keepEvents: "PT15M""#;
    app.create_board("laps", settings).await;
    let app = app.restart().await;

    assert_eq!(
        app.query(&format!(r#"board(id: "laps") {{ {SETTINGS} }}"#)).await,
        json!({
            "id": "laps", "order": "LOWEST_FIRST", "ties": "DENSE", "decimals": 2,
            "tiebreakers": [{ "name": "stars", "order": "HIGHEST_FIRST" }],
            "timeZone": "Asia/Tokyo", "segmentBy": ["region"], "title": "Laps", "metadata": { "unit": "s" },
            "windows": [{
                "key": "day", "every": "DAY", "cron": null, "rolling": null, "halfLife": null, "keepPeriods": 7,
                "currentPeriod": { "startsAt": "2026-03-01T15:00:00Z", "endsAt": "2026-03-02T15:00:00Z" },
            }],
            "visibility": "PUBLIC",
            "players": { "operators": ["BEST"], "minValue": 0.5, "maxValue": 600, "writesPerMinute": 60 },
            "opensAt": "2026-03-01T00:00:00Z", "closesAt": "2026-04-01T00:00:00Z", "keepEvents": "PT15M",
        })
    );
}

#[tokio::test]
async fn each_kind_of_window_is_described() {
    let windows = r#"windows: [{key: "a", cron: "0 9 * * 1"}, {key: "b", rolling: "P7D"}, {key: "c", halfLife: "PT6H"}]"#;
    let app = TestApp::with_board(windows).await;
    let windows = app.query("board { windows { cron rolling halfLife } }").await["windows"].take();

    assert_eq!(
        [&windows[0]["cron"], &windows[1]["rolling"], &windows[2]["halfLife"]],
        ["0 9 * * 1", "P7D", "PT6H"]
    );
}

#[tokio::test]
async fn an_update_changes_what_is_given_and_null_restores_a_default() {
    let app = TestApp::with_board(r#"title: "Sales", visibility: PUBLIC, decimals: 1, ties: DENSE"#).await;
    app.configure("visibility: null, decimals: null").await;

    let expected = json!({ "title": "Sales", "visibility": "PRIVATE", "decimals": 3, "ties": "DENSE" });
    assert_eq!(app.query("board { title visibility decimals ties }").await, expected);
}

#[tokio::test]
async fn an_update_of_some_player_rules_keeps_the_others() {
    let app = TestApp::with_board("players: {operators: [BEST], minValue: 1, maxValue: 100}").await;
    let steps = [
        ("{writesPerMinute: 10}", json!([["BEST"], 1, 100, 10])),
        ("{operators: [SET]}", json!([["SET"], 1, 100, 10])),
        ("{minValue: null}", json!([["SET"], null, 100, 10])),
        ("{operators: null, writesPerMinute: null}", json!([[], null, 100, 60])),
    ];

    for (given, expected) in steps {
        app.configure(&format!("players: {given}")).await;
        let board = app.query("board { players { operators minValue maxValue writesPerMinute } }").await;
        let rules: Vec<_> = board["players"].as_object().unwrap().values().collect();
        assert_eq!(json!(rules), expected, "{given}");
    }

    app.configure("players: null").await;
    let without_operators = r#"updateBoard(id: "default", settings: {players: {maxValue: 5}}) { id }"#;
    assert_eq!(app.refused_mutation(without_operators).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn an_update_of_a_window_keeps_what_is_not_given() {
    let app =
        TestApp::with_board(r#"windows: [{key: "w", every: WEEK, keepPeriods: 4}, {key: "gone"}]"#).await;
    let steps = [
        ("", json!(["WEEK", null, 4])),
        ("keepPeriods: 8", json!(["WEEK", null, 8])),
        (r#"cron: "0 9 * * 1""#, json!([null, "0 9 * * 1", 8])),
        ("every: DAY, keepPeriods: null", json!(["DAY", null, null])),
        ("cron: null, keepPeriods: 2", json!(["DAY", null, 2])),
        ("every: null", json!([null, null, null])),
    ];

    for (given, expected) in steps {
        app.configure(&format!(r#"windows: [{{key: "w", {given}}}]"#)).await;
        let board = app.query("board { windows { every cron keepPeriods } }").await;
        let window = json!({ "every": expected[0], "cron": expected[1], "keepPeriods": expected[2] });
        assert_eq!(board["windows"], json!([window]), "{given}");
    }
}

#[tokio::test]
async fn a_tiebreaker_that_is_listed_again_keeps_its_order() {
    let app = TestApp::with_board(r#"tiebreakers: [{name: "time", order: LOWEST_FIRST}]"#).await;
    app.configure(r#"tiebreakers: [{name: "goals"}, {name: "time"}]"#).await;

    assert_eq!(
        app.query("board { tiebreakers { order } }").await["tiebreakers"],
        json!([{ "order": "HIGHEST_FIRST" }, { "order": "LOWEST_FIRST" }])
    );
}

#[tokio::test]
async fn bad_settings_are_refused_with_their_cause() {
    let app = TestApp::start().await;
    let many = |count, item: fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
    let windows = format!("windows: [{}]", many(9, |n| format!(r#"{{key: "w{n}"}}"#)));
    let tiebreakers = format!("tiebreakers: [{}]", many(5, |n| format!(r#"{{name: "t{n}"}}"#)));
    let attributes = format!("segmentBy: [{}]", many(5, |n| format!(r#""a{n}""#)));
    let bad_input = [
        ("decimals: 10", "decimals"),
        ("decimals: -1", "decimals"),
        (r#"timeZone: "Mars/Olympus""#, "Mars/Olympus"),
        ("windows: []", "window"),
        (r#"windows: [{key: "twice"}, {key: "twice", every: DAY}]"#, "twice"),
        (r#"windows: [{key: ""}]"#, "key"),
        (r#"windows: [{key: "w", every: DAY, rolling: "P1D"}]"#, "rolling"),
        (r#"windows: [{key: "w", cron: "every day"}]"#, "cron"),
        (r#"windows: [{key: "w", cron: "0 0 0 * * *"}]"#, "cron"),
        (r#"windows: [{key: "w", cron: "0 0 30 2 *"}]"#, "0 0 30 2 *"),
        (r#"windows: [{key: "w", rolling: "PT0S"}]"#, ""),
        (r#"windows: [{key: "w", rolling: "P1M"}]"#, "P1M"),
        (r#"windows: [{key: "w", halfLife: "-PT1H"}]"#, ""),
        (r#"windows: [{key: "w", every: DAY, keepPeriods: -1}]"#, "keepPeriods"),
        (r#"windows: [{key: "w", keepPeriods: 1}]"#, "keepPeriods"),
        (r#"windows: [{key: "w", rolling: "P7D"}], keepEvents: "P6D""#, "keepEvents"),
        (r#"windows: [{key: "w", halfLife: "P1D"}], tiebreakers: [{name: "t"}]"#, "tiebreak"),
        (r#"windows: [{key: "w", halfLife: "P1D"}], order: LOWEST_FIRST"#, "HIGHEST_FIRST"),
        (r#"segmentBy: ["twice", "twice"]"#, "twice"),
        (r#"title: "\u0000""#, "title"),
        (r#"opensAt: "2026-02-01T00:00:00Z", closesAt: "2026-01-01T00:00:00Z""#, "closesAt"),
        ("players: {operators: [SET], minValue: 2, maxValue: 1}", "minValue"),
    ];
    let too_many = [(windows.as_str(), "window"), (&tiebreakers, "tiebreak"), (&attributes, "segment")];

    let mut wrong = Vec::new();
    for (code, cases) in [("BAD_USER_INPUT", &bad_input[..]), ("LIMIT_EXCEEDED", &too_many)] {
        for (settings, cause) in cases {
            let create = format!(
                r#"mutation {{ createBoard(id: "b{}", settings: {{{settings}}}) {{ id }} }}"#,
                wrong.len()
            );
            let outcome = app.try_ask(&create, json!({})).await;
            if !outcome.as_ref().is_err_and(|refusal| refusal.code == code && refusal.message.contains(cause))
            {
                wrong.push(format!("{settings}: {outcome:?}"));
            }
        }
    }

    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(column(&app.query("boards { nodes { id } }").await["nodes"], "/id"), ["default"]);
}

#[tokio::test]
async fn a_board_must_be_new_to_be_created_and_known_to_be_changed() {
    let app = TestApp::start().await;

    assert_eq!(app.refused_mutation(r#"createBoard(id: "default") { id }"#).await, "ALREADY_EXISTS");
    assert_eq!(app.refused_mutation(r#"createBoard(id: "") { id }"#).await, "BAD_USER_INPUT");
    assert_eq!(app.refused_mutation(r#"updateBoard(id: "missing", settings: {}) { id }"#).await, "NOT_FOUND");
    assert_eq!(app.refused_mutation(r#"clearBoard(id: "missing") { id }"#).await, "NOT_FOUND");
    assert_eq!(app.delete_board("missing").await, false);
    assert_eq!(app.query(r#"board(id: "missing") { id }"#).await, Value::Null);
}

#[tokio::test]
async fn boards_with_awkward_ids_stay_apart_and_are_listed_by_pages() {
    let app = TestApp::start().await;
    let ids = ["Default", "a", "a ", "a:b", "a{b}", "{}", "*", "雪"];
    for (score, id) in (1..).zip(ids) {
        app.create_board(id, "").await;
        app.increment("mia", score).on(id).await;
    }
    for (score, id) in (1..).zip(ids) {
        assert_eq!(app.rows(&format!(r#"top(board: "{id}")"#)).await, [format!("1 mia {score}")]);
    }

    let selection = "{ edges { cursor node { id } } pageInfo { hasNextPage endCursor } }";
    let first = app.query(&format!("boards(first: 5) {selection}")).await;
    let rest = app.query(&format!("boards(after: {}) {selection}", first["edges"][4]["cursor"])).await;
    let listed = [column(&first["edges"], "/node/id"), column(&rest["edges"], "/node/id")].concat();
    assert_eq!(listed, ["*", "Default", "a", "a ", "a:b", "a{b}", "default", "{}", "雪"]);
    assert_eq!([&first["pageInfo"]["hasNextPage"], &rest["pageInfo"]["hasNextPage"]], [true, false]);
}

#[tokio::test]
async fn clearing_removes_entries_and_events_and_keeps_settings_and_users() {
    let app = TestApp::with_board(r#"title: "Sales", segmentBy: ["region"]"#).await;
    app.create_board("other", "").await;
    app.increment("mia", 5).in_region("east").await;
    app.increment("mia", 7).on("other").await;
    app.clear_board("default").await;

    assert_eq!(app.top().await, NO_ROWS);
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, NO_ROWS);
    assert_eq!(app.event_ids().await, NO_ROWS);
    assert_eq!(app.query("board { title }").await["title"], "Sales");
    assert_eq!(app.rows(r#"top(board: "other")"#).await, ["1 mia 7"]);

    app.increment("mia", 1).without_saving_the_user().await;
    assert_eq!(app.top().await, ["1 mia 1"]);
    assert_eq!(app.rows(r#"topSegments(attribute: "region")"#).await, ["1 east 1"]);
}

#[tokio::test]
async fn a_board_that_is_made_again_starts_clean() {
    let app = TestApp::start().await;
    app.create_board("cup", "").await;
    app.increment("mia", 5).on("cup").await;
    assert_eq!(app.rows(r#"top(board: "cup")"#).await, ["1 mia 5"]);

    assert_eq!(app.delete_board("cup").await, true);
    assert_eq!(app.refused_page(r#"top(board: "cup")"#).await, "NOT_FOUND");
    app.create_board("cup", "order: LOWEST_FIRST").await;
    app.increment("zoe", 1).on("cup").await;

    assert_eq!(app.rows(r#"top(board: "cup")"#).await, ["1 zoe 1"]);
    let ledger = app.query(r#"scoreEvents(board: "cup") { nodes { user { id } } }"#).await;
    assert_eq!(column(&ledger["nodes"], "/user/id"), ["zoe"]);
}

#[tokio::test]
async fn a_deleted_board_leaves_nothing_in_either_store() {
    let app = Stores::fragile().await.start().await;
    app.create_board("cup", "").await;
    app.increment("mia", 5).on("cup").option(r#"metadata: "left behind""#).await;
    assert_eq!(app.rows(r#"top(board: "cup")"#).await, ["1 mia 5"]);
    let traces = async || {
        [app.stores.database.holds("left behind").await, app.stores.redis().holds("left behind").await]
    };
    assert_eq!(traces().await, [true, true]);

    app.delete_board("cup").await;
    eventually(traces, [false, false]).await;
}

#[tokio::test]
async fn the_default_board_cannot_be_deleted() {
    let app = TestApp::start().await;

    assert_eq!(app.refused_mutation(r#"deleteBoard(id: "default")"#).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn only_admins_write_before_a_board_opens_or_after_it_closes() {
    let hours = r#"opensAt: "2026-03-03T00:00:00Z", closesAt: "2026-03-04T00:00:00Z""#;
    let app = TestApp::with_board_at(MONDAY_NOON, hours).await;
    let writer = app.granted("role: WRITER").await;
    assert_eq!(writer.increment("mia", 1).refused().await, "BOARD_CLOSED");
    assert_eq!(writer.refused_mutation(r#"addUser(name: "Early") { id }"#).await, "BOARD_CLOSED");

    app.travel_to("2026-03-03T00:00:00Z").await;
    writer.increment("mia", 1).key("in time").await;

    app.travel_to("2026-03-04T00:00:00Z").await;
    assert_eq!(writer.increment("mia", 1).refused().await, "BOARD_CLOSED");
    assert_eq!(writer.increment("mia", 1).at("2026-03-03T12:00:00Z").refused().await, "BOARD_CLOSED");
    assert_eq!(writer.increment("mia", 1).key("in time").await["replayed"], true);
    app.increment("mia", 10).await;
    assert_eq!(writer.top().await, ["1 mia 11"]);

    writer.void(&app.event_ids().await[..1]).await;
    assert_eq!(writer.top().await, ["1 mia 10"]);
}

#[tokio::test]
async fn a_boards_generation_changes_only_when_it_starts_again() {
    let generation = async |app: &TestApp| app.query("board { generation }").await;
    let app = TestApp::start().await;
    let first = generation(&app).await;
    app.increment("mia", 1).await;
    app.configure(r#"title: "Sales""#).await;
    let app = app.restart().await;
    assert_eq!(generation(&app).await, first);

    app.clear_board("default").await;
    assert_ne!(generation(&app).await, first);
    assert_ne!(generation(&TestApp::start().await).await, first);
}
