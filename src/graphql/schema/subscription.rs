//! The subscription type. Its live queries are `Query`'s own fields, run again when their rankings
//! change (see `graphql::live`), so here they are only declared.

use std::borrow::Cow;
use std::pin::Pin;

use async_graphql::registry::{MetaType, Registry};
use async_graphql::{Context, ID, OutputType, Response, SubscriptionType};
use futures_util::{Stream, stream};

use super::declarations::LIVE;
use super::events::ScoreEvent;
use super::inputs::default_board;
use super::query::Query;
use crate::model::scoring::event::Recorded;

/// A cursor's place moves with the scores, so live queries take none.
const CURSOR_ARGUMENTS: [&str; 3] = ["after", "last", "before"];

struct Feeds;

/// Live queries send their result at once, then again whenever it changes, for whatever reason (a score,
/// a rename, a new period; decay alone, every ten seconds). Bursts are merged; the last message is current.
/// They stay open through an outage of Redis or SQL and resume. They end, with an error, when the board is
/// deleted or the right to read it is lost.
#[async_graphql::Subscription(name = "Subscription")]
impl Feeds {
    /// Every event, once, in ledger order, never merged: from now, or from the event after the id `after`.
    #[allow(unused_variables, reason = "`graphql::live::feed` has used the arguments to read the events")]
    async fn score_events(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "Only this user's events.")] user_id: Option<ID>,
        #[graphql(desc = "The id of the last event received, to resume with no gap and no repeat.")]
        after: Option<String>,
        #[graphql(default_with = "default_board()")] board: Option<ID>,
    ) -> impl Stream<Item = ScoreEvent> + use<> {
        stream::iter(context.data_unchecked::<Vec<Recorded>>().clone().into_iter().map(ScoreEvent))
    }
}

pub struct Subscription;

impl SubscriptionType for Subscription {
    fn type_name() -> Cow<'static, str> {
        Feeds::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        Query::create_type_info(registry);
        let declared = Feeds::create_type_info(registry);
        let query = registry.types[&*Query::type_name()].clone();
        if let Some(MetaType::Object { fields, .. }) = registry.types.get_mut(&*Self::type_name()) {
            let queries = query.fields().into_iter().flat_map(|fields| fields.values());
            let live = queries.filter(|field| field.tags.iter().any(|tag| tag == LIVE));
            for (position, mut field) in live.cloned().enumerate() {
                field.args.retain(|name, _| !CURSOR_ARGUMENTS.contains(&name.as_str()));
                field.description = Some(format!("`Query.{}`, live.", field.name));
                fields.shift_insert(position, field.name.clone(), field);
            }
        }
        // This is the last root to be declared.
        super::arguments::describe_arguments(registry);
        declared
    }

    fn create_field_stream<'a>(
        &'a self,
        context: &'a Context<'_>,
    ) -> Option<Pin<Box<dyn Stream<Item = Response> + Send + 'a>>> {
        Feeds.create_field_stream(context)
    }
}
