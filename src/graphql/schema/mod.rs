//! The API's types and resolvers. They turn arguments into the model's terms and call the services.

mod arguments;
mod boards;
mod connections;
mod events;
mod inputs;
mod mutation;
mod query;
mod render;
mod rows;
mod scalars;
mod settings;
mod subscription;
mod tokens;
mod updates;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use async_graphql::registry::Registry;
use async_graphql::{Context, OutputType, SDLExportOptions, SchemaBuilder, SubscriptionType};

use self::mutation::Mutation;
use self::query::Query;
pub use self::query::RANKING_READS;
pub use self::rows::{DETAIL_FIELDS, PRIVATE_FIELD};
pub use self::scalars::check_scalar;
pub use self::subscription::FEED;
use self::subscription::Subscription;
use super::limits::REPLY_BYTES;
use crate::model::access::caller::Caller;
use crate::model::error::{Result, require};
use crate::read::ReadContext;
use crate::services::Services;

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
    pub services: Arc<Services>,
    pub reader: ReadContext,
    reply_bytes: AtomicUsize,
}

impl Call {
    pub fn new(services: Arc<Services>, reader: ReadContext) -> Arc<Self> {
        Arc::new(Self { services, reader, reply_bytes: AtomicUsize::new(0) })
    }

    fn caller(&self) -> &Arc<Caller> {
        &self.reader.caller
    }

    fn room(&self) -> usize {
        REPLY_BYTES.saturating_sub(self.reply_bytes.load(Relaxed))
    }

    /// Counts bytes of users' data on their way into the reply.
    fn spend(&self, bytes: usize) -> Result<()> {
        let spent = self.reply_bytes.fetch_add(bytes, Relaxed) + bytes;
        require!(
            spent <= REPLY_BYTES,
            LimitExceeded,
            "The reply is over {REPLY_BYTES} bytes. Ask for fewer rows or fields."
        );
        Ok(())
    }
}

fn call<'a>(context: &Context<'a>) -> &'a Call {
    context.data_unchecked::<Arc<Call>>()
}
