//! A score write that is sent when it is awaited.

use futures_util::future::BoxFuture;

use super::{Client, Value, json};

const UPDATE: &str = "user { id name } score exactScore previousScore rank changed replayed eventId \
                      windows { window score previousScore rank changed }";

/// It saves the user too, with their id for a name, unless told otherwise.
#[must_use]
pub struct Write {
    client: Client,
    field: &'static str,
    arguments: Vec<String>,
    options: Vec<String>,
    user: Option<String>,
}

impl Write {
    pub(super) fn new(client: &Client, field: &'static str, user: &str, value: String) -> Self {
        let arguments = vec![format!("userId: {}", json!(user)), value];
        let user = Some(format!("name: {}", json!(user)));
        Self { client: client.clone(), field, arguments, options: Vec::new(), user }
    }

    pub fn on(mut self, board: &str) -> Self {
        self.arguments.push(format!("board: {}", json!(board)));
        self
    }

    pub fn key(mut self, key: &str) -> Self {
        self.arguments.push(format!("idempotencyKey: {}", json!(key)));
        self
    }

    pub fn option(mut self, option: &str) -> Self {
        self.options.push(option.into());
        self
    }

    pub fn at(self, time: &str) -> Self {
        self.option(&format!("at: {}", json!(time)))
    }

    pub fn named(self, name: &str) -> Self {
        self.option(&format!("ref: {}", json!(name)))
    }

    pub fn in_stage(self, stage: &str) -> Self {
        self.option(&format!("stage: {}", json!(stage)))
    }

    pub fn tiebreaks(self, tiebreaks: &[i64]) -> Self {
        self.option(&format!("tiebreaks: {tiebreaks:?}"))
    }

    pub fn in_region(mut self, region: &str) -> Self {
        let attribute = format!(r#"attributes: [{{name: "region", value: {}}}]"#, json!(region));
        self.user = self.user.map(|name| format!("{name}, {attribute}"));
        self
    }

    pub fn without_saving_the_user(self) -> Self {
        Self { user: None, ..self }
    }

    /// The error code that the write gets.
    pub async fn refused(self) -> String {
        self.client.refusal(&self.document()).await.code
    }

    fn document(&self) -> String {
        let user = self.user.as_ref().map(|user| format!("user: {{{user}}}")).unwrap_or_default();
        let (arguments, options) = (self.arguments.join(", "), self.options.join(", "));
        format!("mutation {{ {}({arguments}, options: {{{user} {options}}}) {{ {UPDATE} }} }}", self.field)
    }
}

impl IntoFuture for Write {
    type Output = Value;
    type IntoFuture = BoxFuture<'static, Value>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.client.ask(&self.document()).await })
    }
}
