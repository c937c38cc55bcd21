//! What makes two requests the same, for the result cache and for live queries.

use crate::graphql::Prepared;
use crate::model::access::caller::Caller;

/// All that a reply depends on, apart from the rankings.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key<Text> {
    document: u64,
    operation: Text,
    pub(super) variables: Text,
    /// A digest that is equal for callers who may see the same.
    audience: [u8; 32],
}

pub type OwnedKey = Key<Box<str>>;

impl<'a> Key<&'a str> {
    pub fn new(caller: &Caller, Prepared { request, document, .. }: &'a Prepared) -> Self {
        Self {
            document: document.id,
            operation: request.operation_name.as_deref().unwrap_or_default(),
            variables: request.variables(),
            audience: if document.needs.privacy { caller.private_audience } else { caller.audience },
        }
    }

    pub fn into_owned(self) -> OwnedKey {
        Key {
            document: self.document,
            operation: self.operation.into(),
            variables: self.variables.into(),
            audience: self.audience,
        }
    }
}

impl OwnedKey {
    pub fn borrowed(&self) -> Key<&str> {
        Key {
            document: self.document,
            operation: &self.operation,
            variables: &self.variables,
            audience: self.audience,
        }
    }
}
