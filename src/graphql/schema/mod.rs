//! The API's types and resolvers. They turn arguments into the model's terms and call the services.

mod access;
mod arguments;
mod boards;
mod connections;
mod declarations;
mod enums;
mod events;
mod inputs;
mod leagues;
mod mutation;
mod periods;
mod places;
mod query;
mod render;
mod rows;
mod scalars;
mod scores;
mod settings;
mod subscription;
mod tokens;
mod updates;
mod users;
mod webhooks;
mod window_inputs;
mod windows;

use std::sync::Arc;

use async_graphql::registry::Registry;
use async_graphql::{Context, OutputType, SDLExportOptions, SchemaBuilder, SubscriptionType};

pub use self::declarations::{Declaration, Declarations, RowCount, TypeId};
use self::mutation::Mutation;
use self::query::Query;
pub use self::scalars::check_scalar;
use self::subscription::Subscription;
use super::reply::Meter;
use crate::model::access::caller::Caller;
use crate::model::access::source::Source;
use crate::read::{Directory, Ledger, Rankings, ReadContext};
use crate::services::Services;
use crate::sync::Published;
use crate::write::Writer;
use parking_lot::Mutex;

pub type Schema = async_graphql::Schema<Query, Mutation, Subscription>;

pub fn builder() -> SchemaBuilder<Query, Mutation, Subscription> {
    // Documents are checked against our own limits before the library sees them.
    Schema::build(Query, Mutation, Subscription).limit_recursive_depth(2 * super::limits::NESTING)
}

/// The schema in the GraphQL definition language.
pub fn sdl() -> String {
    let options = SDLExportOptions::new().prefer_single_line_descriptions().use_space_ident().indent_width(2);
    builder().finish().sdl_with_options(options)
}

/// The types, to check inputs against.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    Query::create_type_info(&mut registry);
    Mutation::create_type_info(&mut registry);
    <Subscription as SubscriptionType>::create_type_info(&mut registry);
    f64::create_type_info(&mut registry);
    registry
}

/// What the resolvers of one execution share.
pub struct Call {
    services: Arc<Services>,
    /// A subscription is charged when it begins, so its later runs count as a backend's.
    source: Source,
    pub read_context: ReadContext,
    pub meter: Meter,
    /// Writes that are on their way to the index. The reply is held back until they are there.
    pub unpublished: Mutex<Vec<Published>>,
}

impl Call {
    pub fn new(
        services: Arc<Services>,
        source: Source,
        read_context: ReadContext,
        meter: Meter,
    ) -> Arc<Self> {
        Arc::new(Self { services, source, read_context, meter, unpublished: Mutex::default() })
    }

    fn caller(&self) -> &Arc<Caller> {
        &self.read_context.caller
    }

    fn rankings(&self) -> &Rankings {
        &self.services.rankings
    }

    fn directory(&self) -> &Directory {
        &self.services.directory
    }

    fn ledger(&self) -> &Ledger {
        &self.services.ledger
    }

    fn writer(&self) -> &Writer {
        &self.services.writer
    }
}

fn call<'a>(context: &Context<'a>) -> &'a Call {
    context.data_unchecked::<Arc<Call>>()
}
