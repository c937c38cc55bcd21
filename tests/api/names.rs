//! Which names are refused, which count as taken, and how users are found by them.

use crate::harness::*;

fn add(name: &str) -> String {
    format!("addUser(name: {}) {{ name }}", json!(name))
}

/// Every page of a search, as ids in the order of listing.
async fn search(app: &TestApp, text: &str) -> Vec<String> {
    let (mut ids, mut after) = (Vec::new(), Value::Null);
    loop {
        let selection = "nodes { id } pageInfo { hasNextPage endCursor }";
        let page = app
            .query(&format!("users(search: {}, first: 2, after: {after}) {{ {selection} }}", json!(text)))
            .await;
        ids.extend(column(&page["nodes"], "/id"));
        if page["pageInfo"]["hasNextPage"] == false {
            return ids;
        }
        after = page["pageInfo"]["endCursor"].clone();
    }
}

#[tokio::test]
async fn a_name_that_is_invisible_or_disturbs_its_row_is_refused_with_the_character() {
    let app = TestApp::start().await;
    app.increment("mia", 1).await;
    for (name, character) in [
        ("\u{200B}", "U+200B"),
        ("\u{200E}", "U+200E"),
        ("\u{3164}", "U+3164"),
        ("\u{2800}", "U+2800"),
        (" \u{FE0F}\u{301} ", "U+FE0F"),
        ("Mia \u{202E}1 knar", "U+202E"),
        ("Mia\u{2067}", "U+2067"),
        ("Mia\nZoe", "U+000A"),
        ("Mia\u{2028}Zoe", "U+2028"),
        ("\u{1B}[2JMia", "U+001B"),
    ] {
        let quoted = json!(name);
        for field in [
            add(name),
            format!(r#"saveUser(id: "mia", user: {{name: {quoted}}}) {{ id }}"#),
            format!(
                r#"setScore(userId: "new", score: 1, options: {{user: {{defaultName: {quoted}}}}}) {{ rank }}"#
            ),
        ] {
            let refusal = app.refusal(&format!("mutation {{ {field} }}")).await;
            assert_eq!(refusal.code, "BAD_USER_INPUT");
            assert!(refusal.message.contains(character), "{}", refusal.message);
        }
    }
    assert_eq!(app.top().await, ["1 mia 1"]);
}

#[tokio::test]
async fn names_of_every_script_are_kept_whole() {
    let app = TestApp::start().await;
    for name in
        ["👨\u{200D}👩\u{200D}👧", "علی\u{200C}رضا", "محمد", "雪", "❤\u{FE0F}", "Jose\u{301}", "שרה\u{200F}!"]
    {
        assert_eq!(app.mutate(&add(name)).await["name"], name);
        assert_eq!(search(&app, name).await.len(), 1, "{name}");
    }
}

#[tokio::test]
async fn a_name_that_only_looks_different_is_taken() {
    let app = TestApp::start().await;
    for name in ["Red Team", "José", "Jose"] {
        app.mutate(&add(name)).await;
    }
    for name in ["red team", "Red  Team", "Red Team ", "Red\u{A0}Te\u{200B}am", "Ｒｅｄ Team", "Jose\u{301}"]
    {
        assert_eq!(app.refused_mutation(&add(name)).await, "ALREADY_EXISTS", "{name}");
    }
}

#[tokio::test]
async fn of_two_such_names_that_arrive_together_one_is_taken() {
    let app = TestApp::start().await;
    let adding = ["Red Team", "red team", "RED  TEAM", " Red Team"]
        .map(async |name| app.try_ask(&format!("mutation {{ {} }}", add(name)), json!({})).await);
    let outcomes = futures_util::future::join_all(adding).await;
    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 1);
}

#[tokio::test]
async fn a_search_finds_any_word_of_a_name_with_or_without_accents() {
    let app = TestApp::start().await;
    app.save_user("1", r#"name: "María García""#).await;
    app.save_user("2", r#"name: "Søren Lloyd-Webber""#).await;

    for text in ["maria", "García", "garcia", "María García ", "MARIA  GAR"] {
        assert_eq!(search(&app, text).await, ["1"], "{text}");
    }
    for text in ["soren", "lloyd-w", "webber"] {
        assert_eq!(search(&app, text).await, ["2"], "{text}");
    }
    for text in ["arcia", "\u{200B}"] {
        assert_eq!(search(&app, text).await, NO_ROWS, "{text}");
    }
}

#[tokio::test]
async fn a_user_whose_name_matches_several_times_is_listed_once() {
    let app = TestApp::start().await;
    let names = ["Ann Ann Ann Ann Ann", "Bo Anders Anton", "Anna", "Cy Ann", "Di An", "Bo"];
    for (id, name) in ["1", "2", "3", "4", "an", "6"].into_iter().zip(names) {
        app.save_user(id, &format!("name: {}", json!(name))).await;
    }
    assert_eq!(search(&app, "an").await, ["an", "2", "4", "1", "3"]);
}

#[tokio::test]
async fn a_search_follows_renaming_hiding_and_erasure() {
    let app = TestApp::start().await;
    app.save_user("1", r#"name: "Mia Oldname""#).await;
    app.save_user("1", r#"name: "Mia Newname""#).await;
    assert_eq!(search(&app, "old").await, NO_ROWS);

    app.hide("1", true).await;
    for (hidden, count) in [(true, 1), (false, 0)] {
        let found =
            app.query(&format!(r#"users(search: "new", hidden: {hidden}) {{ nodes {{ id }} }}"#)).await;
        assert_eq!(column(&found["nodes"], "/id").len(), count);
    }

    app.erase("1").await;
    for word in ["oldname", "newname"] {
        assert!(!app.stores.database.holds(word).await);
    }
}
