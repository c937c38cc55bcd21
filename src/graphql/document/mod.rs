//! A document is parsed and validated once, and then found again by its text or its hash.
//! Each request then binds one of its operations to the request's variables.

mod bind;
mod cost;
mod escapes;
mod inputs;
mod measure;
mod text;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextValidation};
use async_graphql::parser::types::{
    BaseType, DocumentOperations, ExecutableDocument, InlineFragment, OperationDefinition, Selection,
    SelectionSet, Type,
};
use async_graphql::registry::Registry;
use async_graphql::{Positioned, ServerError, ValidationResult};
use futures_util::FutureExt;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

pub use self::bind::Bound;
use self::escapes::expand_escapes;
use self::measure::{Needs, measure};
use self::text::check_text;
use crate::graphql::reply::Refusal;
use crate::graphql::request::Request;
use crate::graphql::schema::{self, Declarations, Schema};
use crate::model::error::{Error, Result, error, require};

/// How much text of documents each cache holds. Their syntax trees take some 50 times as much.
const CACHED_BYTES: u64 = 2 << 20;
/// A longer document is parsed on another thread, or it would hold up the other requests of its thread.
const PARSED_IN_PLACE: usize = 4 << 10;
const SMALL_AT_ONCE: usize = 8;

pub struct Document {
    pub id: u64,
    pub syntax: ExecutableDocument,
    pub needs: Needs,
    bytes: usize,
}

impl Document {
    pub fn operation(&self, name: Option<&str>) -> Result<&Positioned<OperationDefinition>> {
        let found = match (&self.syntax.operations, name.filter(|name| !name.is_empty())) {
            (DocumentOperations::Single(only), None) => Some(only),
            (DocumentOperations::Single(_), Some(_)) => None,
            (DocumentOperations::Multiple(named), Some(name)) => named.get(name),
            (DocumentOperations::Multiple(named), None) => {
                require!(
                    named.len() == 1,
                    BadUserInput,
                    "The document has several operations. Choose one with `operationName`."
                );
                named.values().next()
            }
        };
        found.ok_or_else(|| {
            error!(BadUserInput, "The document has no operation named \"{:.64}\".", name.unwrap_or_default())
        })
    }
}

#[derive(Clone)]
struct ByText;

impl Weighter<String, Arc<Document>> for ByText {
    fn weight(&self, _: &String, document: &Arc<Document>) -> u64 {
        document.bytes as u64 + 64
    }
}

/// The library validates only on its way to executing. This stops it there.
struct ValidateOnly;

impl ExtensionFactory for ValidateOnly {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(Self)
    }
}

#[async_trait::async_trait]
impl Extension for ValidateOnly {
    async fn validation(
        &self,
        context: &ExtensionContext<'_>,
        next: NextValidation<'_>,
    ) -> Result<ValidationResult, Vec<ServerError>> {
        next.run(context).await.and(Err(Vec::new()))
    }
}

pub struct Documents {
    registry: Registry,
    pub declarations: Declarations,
    validator: Schema,
    by_text: Cache<String, Arc<Document>, ByText>,
    by_hash: Cache<String, Arc<Document>, ByText>,
    next_id: AtomicU64,
    /// Parsing a large document takes megabytes, so they take turns.
    large: Arc<Semaphore>,
    /// When hundreds of new documents arrive at once, other requests get in after every few.
    small: Semaphore,
}

fn named_type(ty: &Type) -> &str {
    match &ty.base {
        BaseType::Named(name) => name,
        BaseType::List(item) => named_type(item),
    }
}

/// The library's validation passes over `__typename` with its directives, so they move to a fragment.
fn for_validation(mut syntax: ExecutableDocument) -> ExecutableDocument {
    fn lift(set: &mut SelectionSet) {
        for item in &mut set.items {
            match &mut item.node {
                Selection::Field(field)
                    if field.node.name.node == "__typename" && !field.node.directives.is_empty() =>
                {
                    let directives = std::mem::take(&mut field.node.directives);
                    let selection_set = item.position_node(SelectionSet { items: vec![item.clone()] });
                    let fragment = InlineFragment { type_condition: None, directives, selection_set };
                    item.node = Selection::InlineFragment(item.position_node(fragment));
                }
                Selection::Field(field) => lift(&mut field.node.selection_set.node),
                Selection::InlineFragment(fragment) => lift(&mut fragment.node.selection_set.node),
                Selection::FragmentSpread(_) => {}
            }
        }
    }
    match &mut syntax.operations {
        DocumentOperations::Single(only) => lift(&mut only.node.selection_set.node),
        DocumentOperations::Multiple(named) => {
            named.values_mut().for_each(|one| lift(&mut one.node.selection_set.node))
        }
    }
    syntax.fragments.values_mut().for_each(|fragment| lift(&mut fragment.node.selection_set.node));
    syntax
}

impl Documents {
    pub fn new() -> Arc<Self> {
        // Few shards, since a document has to fit in one.
        let cache = || {
            let options = quick_cache::OptionsBuilder::new()
                .shards(4)
                .estimated_items_capacity(4_096)
                .weight_capacity(CACHED_BYTES)
                .build();
            Cache::with_options(
                options.expect("all options are given"),
                ByText,
                Default::default(),
                Default::default(),
            )
        };
        let registry = schema::registry();
        Arc::new(Self {
            declarations: Declarations::new(&registry),
            registry,
            validator: schema::builder().extension(ValidateOnly).finish(),
            by_text: cache(),
            by_hash: cache(),
            next_id: AtomicU64::new(0),
            large: Arc::new(Semaphore::new(1)),
            small: Semaphore::new(SMALL_AT_ONCE),
        })
    }

    pub async fn find(self: &Arc<Self>, request: &Request) -> Result<Arc<Document>, Refusal> {
        let hash = request.persisted_hash();
        let Some(text) = &request.query else {
            // Clients match this message to the letter.
            let unknown = || error!(PersistedQueryNotFound, "PersistedQueryNotFound").into();
            return hash.and_then(|hash| self.by_hash.get(&hash.to_ascii_lowercase())).ok_or_else(unknown);
        };
        let document = match self.by_text.get(text) {
            Some(document) => document,
            None if text.len() <= PARSED_IN_PLACE => {
                let _turn = self.small.acquire().await;
                tokio::task::yield_now().await;
                self.prepare(text)?
            }
            None => {
                let turn = self.large.clone().acquire_owned().await;
                let (documents, text) = (self.clone(), text.clone());
                tokio::task::spawn_blocking(move || (documents.prepare(&text), turn).0)
                    .await
                    .map_err(Error::internal)??
            }
        };
        if let Some(hash) = hash {
            let actual = hex::encode(Sha256::digest(text));
            require!(
                hash.eq_ignore_ascii_case(&actual),
                BadUserInput,
                "The persisted query's sha256Hash is not that of its text."
            );
            self.by_hash.insert(actual, document.clone());
        }
        Ok(document)
    }

    pub fn bind(&self, document: &Document, request: &Request) -> Result<Bound> {
        let operation = document.operation(request.operation_name.as_deref())?;
        bind::bind(&self.registry, &self.declarations, &document.syntax, operation, request.variables())
    }

    fn prepare(&self, text: &str) -> Result<Arc<Document>, Refusal> {
        // Many clients may have waited for their turn with the same text.
        if let Some(document) = self.by_text.get(text) {
            return Ok(document);
        }
        check_text(text)?;
        let syntax = async_graphql::parser::parse_query(expand_escapes(text))
            .map_err(|cause| Refusal(vec![cause.into()]))?;
        let needs = measure(&self.declarations, &syntax)?;
        for variable in
            syntax.operations.iter().flat_map(|(_, operation)| &operation.node.variable_definitions)
        {
            // The library panics on an unknown one that has a default.
            let name = named_type(&variable.node.var_type.node);
            let known = self.registry.types.get(name).is_some_and(|ty| ty.is_input());
            require!(known, BadUserInput, "There is no input type \"{name}\".");
        }
        let mut request = async_graphql::Request::new("");
        request.set_parsed_query(for_validation(syntax.clone()));
        let verdict = self
            .validator
            .execute(request)
            .now_or_never()
            .ok_or_else(|| Error::internal("validation had to wait"))?;
        if !verdict.errors.is_empty() {
            return Err(Refusal(verdict.errors));
        }
        let document =
            Arc::new(Document { id: self.next_id.fetch_add(1, Relaxed), syntax, needs, bytes: text.len() });
        // If another request has just parsed the same text, use its id, or their live queries would run apart.
        self.by_text.get_or_insert_with(text, || Ok(document))
    }
}
