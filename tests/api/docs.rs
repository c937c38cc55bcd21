//! The GraphQL examples of the README and the docs work, and give the results that they show.
//!
//! Each page runs on a new server, in order, as the admin. A `json` block right after a `graphql` block is
//! its `data`, or its whole reply; the string "…" matches anything. A subscription gives its first message.
//! These comment lines steer an example: `# Variables: {…}`, `# With the new token`, `# With no token`, and
//! `# At TIME`, which moves the clock. An event id that a result shows stands for the real one from there on.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::*;

struct Example {
    document: String,
    shown: Option<Value>,
}

impl Example {
    fn comment(&self, start: &str) -> Option<&str> {
        self.document.lines().find_map(|line| line.strip_prefix("# ")?.strip_prefix(start))
    }

    /// Puts real event ids in place of those that the page shows.
    fn with_ids(&self, ids: &HashMap<String, String>) -> Self {
        let replace = |text: String| ids.iter().fold(text, |text, (shown, real)| text.replace(shown, real));
        let shown = self.shown.as_ref().map(|shown| replace(shown.to_string()).parse().unwrap());
        Self { document: replace(self.document.clone()), shown }
    }

    async fn reply(&self, client: &Client) -> Value {
        let variables =
            self.comment("Variables:").map_or(json!({}), |json| serde_json::from_str(json).unwrap());
        if self.document.lines().any(|line| line.starts_with("subscription")) {
            client.subscribe_with(&self.document, variables).await.reply().await
        } else {
            client.post(&self.document, variables).await
        }
    }

    fn accepts(&self, reply: &Value) -> bool {
        match &self.shown {
            Some(shown) if shown.get("errors").is_some() => {
                same_json(&shown["errors"][0]["extensions"], &reply["errors"][0]["extensions"])
            }
            Some(shown) => {
                reply.get("errors").is_none() && same_json(shown.get("data").unwrap_or(shown), &reply["data"])
            }
            None => reply.get("errors").is_none(),
        }
    }
}

fn learn_event_ids(shown: &Value, actual: &Value, ids: &mut HashMap<String, String>) {
    match shown {
        Value::String(id) if id.len() == 16 && id.parse::<u64>().is_ok() => {
            ids.entry(id.clone()).or_insert_with(|| text(actual));
        }
        Value::Array(items) => (0..).zip(items).for_each(|(n, item)| learn_event_ids(item, &actual[n], ids)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| learn_event_ids(field, &actual[key], ids))
        }
        _ => {}
    }
}

fn examples(page: &str) -> Vec<Example> {
    let example = |rest: &str| {
        let (document, after) = rest.split_once("```").unwrap();
        let shown =
            after.trim_start().strip_prefix("```json\n").map(|json| json.split_once("```").unwrap().0);
        let parse = |json| serde_json::from_str(json).unwrap_or_else(|error| panic!("{json}: {error}"));
        Example { document: document.into(), shown: shown.map(parse) }
    };
    page.split("```graphql\n").skip(1).map(example).collect()
}

/// Returns how many examples the page has.
async fn run_page(path: PathBuf) -> usize {
    let examples = examples(&fs::read_to_string(&path).unwrap());
    if examples.is_empty() {
        return 0;
    }
    let app = Stores::new().await.at(MONDAY_NOON).start().await;
    let (mut new_token, mut ids) = (None, HashMap::new());
    for written in &examples {
        let example = &written.with_ids(&ids);
        let client = if example.comment("With the new token").is_some() {
            app.with_token(Some(new_token.as_deref().expect("an earlier example creates a token")))
        } else if example.comment("With no token").is_some() {
            app.with_token(None)
        } else {
            Client::clone(&app)
        };
        let label = format!("{}:\n{}", path.display(), example.document);
        let reply = if let Some(time) = example.comment("At ") {
            app.travel_to(time).await;
            settled_reply(example, &client).await
        } else {
            example.reply(&client).await
        };
        if let Some(shown) = &written.shown {
            learn_event_ids(shown.get("data").unwrap_or(shown), &reply["data"], &mut ids);
        }
        assert!(written.with_ids(&ids).accepts(&reply), "{label}gave {reply}");
        new_token = reply.pointer("/data/createToken/secret").map(text).or(new_token);
    }
    examples.len()
}

/// After the clock moved, a read may have to wait for old increments to leave a rolling window.
async fn settled_reply(example: &Example, client: &Client) -> Value {
    if !example.document.contains("mutation") {
        let settled = async || {
            let reply = example.reply(client).await;
            (!example.accepts(&reply)).then(|| format!("{} gave {reply}", example.document))
        };
        eventually(settled, None).await;
    }
    example.reply(client).await
}

#[tokio::test]
async fn every_example_gives_the_result_that_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|file| file.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));

    let mut examples_run = 0;
    for page in pages.chain([root.join("README.md")]) {
        examples_run += run_page(page).await;
    }
    assert!(examples_run >= 40, "only {examples_run} examples were found");
}
