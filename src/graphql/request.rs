use serde::Deserialize;
use serde_json::value::RawValue;

use crate::model::error::{Result, error, require};

/// A GraphQL request, as HTTP and the socket protocols carry it.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a `query`")]
pub struct Request {
    pub query: Option<String>,
    pub operation_name: Option<String>,
    /// Left as text until it is known that no cached reply will do.
    pub variables: Option<Box<RawValue>>,
    pub extensions: Option<serde_json::Map<String, serde_json::Value>>,
}

impl Request {
    pub fn from_json(json: &[u8]) -> Result<Self> {
        // serde would take a list for the fields in order.
        require!(
            json.trim_ascii_start().starts_with(b"{"),
            BadUserInput,
            "A request is one JSON object, such as {{\"query\": \"…\"}}."
        );
        serde_json::from_slice::<Self>(json).map_err(|cause| malformed("The request", &cause))?.checked()
    }

    /// From the query string of a URL.
    pub fn from_url_query(text: &str) -> Result<Self> {
        let mut request = Self::default();
        for (name, value) in serde_urlencoded::from_str::<Vec<(String, String)>>(text)
            .map_err(|cause| malformed("The URL", &cause))?
        {
            match name.as_str() {
                _ if value.is_empty() => {}
                "query" => request.query = Some(value),
                "operationName" => request.operation_name = Some(value),
                "variables" => {
                    request.variables =
                        serde_json::from_str(&value).map_err(|cause| malformed("`variables`", &cause))?
                }
                "extensions" => {
                    request.extensions =
                        serde_json::from_str(&value).map_err(|cause| malformed("`extensions`", &cause))?
                }
                _ => {}
            }
        }
        request.checked()
    }

    fn checked(self) -> Result<Self> {
        require!(self.variables().starts_with('{'), BadUserInput, "`variables` must be a JSON object.");
        require!(
            self.query.is_some() || self.persisted_hash().is_some(),
            BadUserInput,
            "The request has no `query`."
        );
        Ok(self)
    }

    pub fn bytes(&self) -> usize {
        self.variables().len() + self.query.as_ref().map_or(0, String::len)
    }

    pub fn variables(&self) -> &str {
        self.variables.as_deref().map_or("{}", RawValue::get)
    }

    /// The hash that names an automatic persisted query.
    pub fn persisted_hash(&self) -> Option<&str> {
        self.extensions.as_ref()?.get("persistedQuery")?.get("sha256Hash")?.as_str()
    }
}

pub fn malformed(what: &str, cause: &dyn std::fmt::Display) -> crate::model::error::Error {
    error!(BadUserInput, "{what} is malformed: {:.200}.", cause.to_string())
}
