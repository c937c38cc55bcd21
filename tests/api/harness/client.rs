//! A GraphQL client over HTTP, with one helper for each thing that a user does.

use std::fmt::Display;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use super::write::Write;
use super::{PATIENCE, Subscription, Value, column, json, text};

const PAGE_INFO: &str = "totalCount pageInfo { hasNextPage hasPreviousPage startCursor endCursor }";

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    address: SocketAddr,
    token: Option<String>,
}

/// The first error of a reply.
#[derive(Debug, PartialEq)]
pub struct Refusal {
    pub code: String,
    pub message: String,
}

/// A page of entries or of segment totals. A row reads "rank id score".
#[derive(Debug)]
pub struct Page {
    pub rows: Vec<String>,
    pub total: u64,
    pub has_previous: bool,
    pub has_next: bool,
    /// The cursors, as GraphQL literals.
    pub start: Value,
    pub end: Value,
}

impl Page {
    /// `field` with the selection that a page is read from.
    pub fn selection(field: &str) -> String {
        let member = if field.starts_with("topSegments") { "value" } else { "user { id }" };
        format!("{field} {{ nodes {{ rank exactScore {member} }} {PAGE_INFO} }}")
    }

    pub fn read(connection: &Value) -> Self {
        let row = |node: &Value| {
            let member = node.get("value").unwrap_or(&node["user"]["id"]);
            format!("{} {} {}", node["rank"], text(member), text(&node["exactScore"]))
        };
        let info = &connection["pageInfo"];
        Self {
            rows: connection["nodes"].as_array().unwrap().iter().map(row).collect(),
            total: connection["totalCount"].as_u64().unwrap(),
            has_previous: info["hasPreviousPage"].as_bool().unwrap(),
            has_next: info["hasNextPage"].as_bool().unwrap(),
            start: info["startCursor"].clone(),
            end: info["endCursor"].clone(),
        }
    }
}

/// The value of a reply's first root field, or the reply's first error.
pub fn root_field(reply: &Value) -> Result<Value, Refusal> {
    match reply.pointer("/errors/0") {
        Some(error) => {
            Err(Refusal { code: text(&error["extensions"]["code"]), message: text(&error["message"]) })
        }
        None => Ok(reply["data"].as_object().and_then(|data| data.values().next()).expect("data").clone()),
    }
}

impl Client {
    pub fn new(address: SocketAddr, token: Option<&str>) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE * 2).build();
        Self { http: http.unwrap(), address, token: token.map(str::to_owned) }
    }

    pub fn with_token(&self, token: Option<&str>) -> Self {
        Self { token: token.map(str::to_owned), ..self.clone() }
    }

    /// A client with a new token, such as `role: WRITER`.
    pub async fn granted(&self, grant: &str) -> Self {
        let token = self.mutate(&format!("createToken(grant: {{{grant}}}) {{ secret }}")).await;
        self.with_token(token["secret"].as_str())
    }

    /// A new guest's id and secret, and their client.
    pub async fn guest(&self, name: &str) -> (String, String, Self) {
        let field = format!("signInGuest(name: {}) {{ secret token {{ userId }} }}", json!(name));
        let made = self.with_token(None).mutate(&field).await;
        (text(&made["token"]["userId"]), text(&made["secret"]), self.with_token(made["secret"].as_str()))
    }

    /// The whole reply.
    pub async fn post(&self, document: &str, variables: Value) -> Value {
        let mut request = self.http.post(format!("http://{}/graphql", self.address));
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let response = request.json(&json!({ "query": document, "variables": variables })).send().await;
        response.unwrap().json().await.unwrap()
    }

    /// A counter of `/metrics`, by its name without the prefix.
    pub async fn metric(&self, name: &str) -> u64 {
        let page = self.http.get(format!("http://{}/metrics", self.address)).send().await.unwrap();
        let (page, start) = (page.text().await.unwrap(), format!("rankwire_{name} "));
        page.lines().find_map(|line| line.strip_prefix(&start)?.parse().ok()).expect("such a counter")
    }

    pub async fn try_ask(&self, document: &str, variables: Value) -> Result<Value, Refusal> {
        root_field(&self.post(document, variables).await)
    }

    pub async fn ask_with(&self, document: &str, variables: Value) -> Value {
        self.try_ask(document, variables).await.unwrap_or_else(|refusal| panic!("{document}: {refusal:?}"))
    }

    pub async fn ask(&self, document: &str) -> Value {
        self.ask_with(document, json!({})).await
    }

    pub async fn query(&self, field: &str) -> Value {
        self.ask(&format!("{{ {field} }}")).await
    }

    pub async fn mutate(&self, field: &str) -> Value {
        self.ask(&format!("mutation {{ {field} }}")).await
    }

    pub async fn refusal(&self, document: &str) -> Refusal {
        match self.try_ask(document, json!({})).await {
            Ok(answer) => panic!("{document:.300} was accepted: {answer}"),
            Err(refusal) => refusal,
        }
    }

    /// The error code that a query of this field gets.
    pub async fn refused_query(&self, field: &str) -> String {
        self.refusal(&format!("{{ {field} }}")).await.code
    }

    pub async fn refused_mutation(&self, field: &str) -> String {
        self.refusal(&format!("mutation {{ {field} }}")).await.code
    }

    pub async fn refused_page(&self, field: &str) -> String {
        self.refused_query(&Page::selection(field)).await
    }

    pub async fn subscribe_with(&self, document: &str, variables: Value) -> Subscription {
        Subscription::open(self.address, self.token.as_deref(), document, variables).await
    }

    pub async fn subscribe(&self, field: &str) -> Subscription {
        self.subscribe_with(&format!("subscription {{ {field} }}"), json!({})).await
    }

    /// Subscribes to a field that gives a page.
    pub async fn watch(&self, field: &str) -> Subscription {
        self.subscribe(&Page::selection(field)).await
    }

    pub async fn page(&self, field: &str) -> Page {
        Page::read(&self.query(&Page::selection(field)).await)
    }

    /// Tries again while the answer is UNAVAILABLE, the only error that an outage may cause.
    pub async fn ask_once_available(&self, document: &str, variables: Value) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.try_ask(document, variables.clone()).await {
                Ok(answer) => return answer,
                Err(refusal) => assert!(
                    refusal.code == "UNAVAILABLE" && Instant::now() < deadline,
                    "{document}: {refusal:?}"
                ),
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    pub async fn page_once_available(&self, field: &str) -> Page {
        Page::read(&self.ask_once_available(&format!("{{ {} }}", Page::selection(field)), json!({})).await)
    }

    pub async fn rows(&self, field: &str) -> Vec<String> {
        self.page(field).await.rows
    }

    pub async fn top(&self) -> Vec<String> {
        self.rows("top").await
    }

    pub async fn top_in(&self, scope: &str) -> Vec<String> {
        self.rows(&format!("top(scope: {{{scope}}})")).await
    }

    pub async fn top_ids(&self) -> Vec<String> {
        column(&self.query("top { nodes { user { id } } }").await["nodes"], "/user/id")
    }

    pub async fn entry(&self, user: &str, selection: &str) -> Value {
        self.query(&format!("rank(userId: {}) {{ {selection} }}", json!(user))).await
    }

    /// The default board's ledger.
    pub async fn events(&self, selection: &str) -> Value {
        self.query(&format!("scoreEvents(first: 1000) {{ nodes {{ {selection} }} }}")).await["nodes"].take()
    }

    pub async fn event_ids(&self) -> Vec<String> {
        column(&self.events("id").await, "/id")
    }

    pub async fn void(&self, ids: &[impl serde::Serialize]) {
        self.mutate(&format!("voidScoreEvents(ids: {}) {{ id }}", json!(ids))).await;
    }

    pub fn increment(&self, user: &str, by: impl Display) -> Write {
        Write::new(self, "incrementScore", user, format!("by: {by}"))
    }

    pub fn set(&self, user: &str, score: impl Display) -> Write {
        Write::new(self, "setScore", user, format!("score: {score}"))
    }

    pub fn submit_best(&self, user: &str, score: impl Display) -> Write {
        Write::new(self, "submitBestScore", user, format!("score: {score}"))
    }

    /// One write after another, so that the order of ties is known.
    pub async fn increment_each(&self, scores: &[(&str, i64)]) {
        for (user, by) in scores {
            self.increment(user, by).await;
        }
    }

    /// Enters the users `u1` to `u{count}`, in that order.
    pub async fn fill(&self, count: i64, score: impl Fn(i64) -> i64) {
        let change = |n| json!({ "userId": format!("u{n}"), "value": score(n), "options": { "user": { "name": "U" } } });
        for changes in (1..=count).map(change).collect::<Vec<_>>().chunks(1000) {
            self.apply(changes).await;
        }
        // On a busy machine, the first load may take longer than a read or a write's `rank` waits.
        self.page_once_available("top(first: 0)").await;
    }

    pub async fn apply(&self, changes: &[Value]) {
        let document = "mutation($changes: [ScoreChange!]!) { applyScores(changes: $changes) { changed } }";
        self.ask_with(document, json!({ "changes": changes })).await;
    }

    pub async fn remove_score(&self, user: &str) -> Value {
        self.mutate(&format!("removeScore(userId: {})", json!(user))).await
    }

    pub async fn save_user(&self, user: &str, input: &str) -> Value {
        let selection = "id name metadata hidden attributes { name value }";
        self.mutate(&format!("saveUser(id: {}, user: {{{input}}}) {{ {selection} }}", json!(user))).await
    }

    pub async fn move_to(&self, user: &str, region: &str) {
        self.save_user(user, &format!(r#"attributes: [{{name: "region", value: {}}}]"#, json!(region))).await;
    }

    pub async fn hide(&self, user: &str, hidden: bool) {
        self.mutate(&format!("hideUser(id: {}, hidden: {hidden}) {{ id }}", json!(user))).await;
    }

    pub async fn ban(&self, user: &str, banned: bool) -> Value {
        self.mutate(&format!("banUser(id: {}, banned: {banned}) {{ hidden banned }}", json!(user))).await
    }

    pub async fn merge(&self, from: &str, into: &str) {
        self.mutate(&format!("mergeUsers(from: {}, into: {}) {{ id }}", json!(from), json!(into))).await;
    }

    pub async fn erase(&self, user: &str) -> Value {
        self.mutate(&format!("removeUser(id: {})", json!(user))).await
    }

    pub async fn create_board(&self, id: &str, settings: &str) {
        self.mutate(&format!("createBoard(id: {}, settings: {{{settings}}}) {{ id }}", json!(id))).await;
    }

    /// Changes settings of the board `default`.
    pub async fn configure(&self, settings: &str) {
        self.mutate(&format!(r#"updateBoard(id: "default", settings: {{{settings}}}) {{ id }}"#)).await;
    }

    pub async fn clear_board(&self, id: &str) {
        self.mutate(&format!("clearBoard(id: {}) {{ id }}", json!(id))).await;
    }

    pub async fn delete_board(&self, id: &str) -> Value {
        self.mutate(&format!("deleteBoard(id: {})", json!(id))).await
    }
}
