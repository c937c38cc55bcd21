//! Pages of the lists that are not rankings.

use async_graphql::Object;

use super::boards::Board;
use super::events::ScoreEvent;
use super::periods::FinalResult;
use super::places::Place;
use super::rows::{PageInfo, User};
use super::tokens::Token;
use super::webhooks::{Webhook, WebhookDelivery};
use crate::read::Listing;

macro_rules! connection {
    ($connection:ident, $edge:ident, $node:ident) => {
        pub struct $connection(Listing<$node>);
        struct $edge<'a>(&'a (String, $node));

        impl $connection {
            pub fn new<T>(
                Listing { items, has_previous, has_next }: Listing<T>,
                node: impl Fn(T) -> $node,
            ) -> Self {
                let items = items.into_iter().map(|(cursor, item)| (cursor, node(item))).collect();
                Self(Listing { items, has_previous, has_next })
            }
        }

        /// A page of a list.
        #[Object]
        impl $connection {
            /// The items on this page.
            #[graphql(tag = "rows")]
            async fn nodes(&self) -> Vec<&$node> {
                self.0.items.iter().map(|(_, node)| node).collect()
            }

            /// The same, each with its cursor.
            #[graphql(tag = "rows")]
            async fn edges(&self) -> Vec<$edge<'_>> {
                self.0.items.iter().map($edge).collect()
            }

            /// How to get the neighbouring pages.
            async fn page_info(&self) -> PageInfo {
                let cursor = |(cursor, _): &(String, $node)| cursor.clone();
                let Listing { items, has_previous, has_next } = &self.0;
                PageInfo {
                    more: (*has_previous, *has_next),
                    start_cursor: items.first().map(cursor),
                    end_cursor: items.last().map(cursor),
                }
            }
        }

        /// An item with its cursor.
        #[Object]
        impl $edge<'_> {
            /// The item.
            async fn node(&self) -> &$node {
                &self.0.1
            }

            /// Its place in the list.
            async fn cursor(&self) -> &str {
                &self.0.0
            }
        }
    };
}

connection!(ScoreEventConnection, ScoreEventEdge, ScoreEvent);
connection!(PlaceConnection, PlaceEdge, Place);
connection!(FinalResultConnection, FinalResultEdge, FinalResult);
connection!(WebhookConnection, WebhookEdge, Webhook);
connection!(WebhookDeliveryConnection, WebhookDeliveryEdge, WebhookDelivery);
connection!(BoardConnection, BoardEdge, Board);
connection!(UserConnection, UserEdge, User);
connection!(TokenConnection, TokenEdge, Token);
