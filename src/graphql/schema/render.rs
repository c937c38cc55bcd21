//! Types that resolve in one step, straight to JSON text.
//!
//! A page has thousands of fields, and the executor spends a future and a map entry on each. These types
//! have no arguments, no errors and nothing to wait for, so they need neither. `rendered!` is their one
//! definition, for the schema and for the reply. `bind` has already applied fragments and directives.

use async_graphql::parser::types::{Selection, SelectionSet};
use async_graphql::registry::{MetaField, MetaType, Registry};
use async_graphql::{ContextSelectionSet, ServerResult, Value};

use super::Call;
use super::scalars::DateTime;
use crate::graphql::reply::write_string;
use crate::model::access::token::Rights;
use crate::model::league::Zone;
use crate::model::scoring::decimal::Decimal;
use crate::model::scoring::event::EventKind;

pub struct Output<'a> {
    pub rights: &'a Rights,
    bytes: Vec<u8>,
    room: usize,
}

pub trait Render {
    fn render(self, selection: &SelectionSet, out: &mut Output);
}

/// JSON text; empty for null.
pub struct Raw<'a>(pub &'a [u8]);
pub struct List<I>(pub I);

impl Output<'_> {
    /// Writes `open`, the items with commas between, and `close`. It stops early when the reply is too large.
    fn join<T>(
        &mut self,
        [open, close]: &[u8; 2],
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(T, &mut Self),
    ) {
        self.bytes.push(*open);
        for (position, item) in items.into_iter().enumerate() {
            if self.bytes.len() > self.room {
                break;
            }
            if position > 0 {
                self.bytes.push(b',');
            }
            write(item, self);
        }
        self.bytes.push(*close);
    }

    /// `write` gets each selected field's name and own selection.
    pub fn object(
        &mut self,
        selection: &SelectionSet,
        mut write: impl FnMut(&str, &SelectionSet, &mut Self),
    ) {
        self.join(b"{}", &selection.items, |item, out| {
            let Selection::Field(field) = &item.node else { unreachable!("bind leaves only fields") };
            out.bytes.push(b'"');
            out.bytes.extend_from_slice(field.node.response_key().node.as_bytes());
            out.bytes.extend_from_slice(b"\":");
            write(&field.node.name.node, &field.node.selection_set.node, out);
        });
    }
}

macro_rules! leaves {
    ($($type:ty: |$value:ident, $bytes:ident| $write:expr;)+) => {$(
        impl Render for $type {
            fn render(self, _: &SelectionSet, out: &mut Output) {
                let ($value, $bytes) = (self, &mut out.bytes);
                $write;
            }
        }
    )+};
}

leaves! {
    u32: |number, bytes| bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    f64: |number, bytes| _ = serde_json::to_writer(bytes, &number);
    bool: |flag, bytes| bytes.extend_from_slice(if flag { b"true" } else { b"false" });
    &str: |text, bytes| write_string(bytes, text);
    String: |text, bytes| write_string(bytes, &text);
    Decimal: |score, bytes| score.write(bytes);
    EventKind: |kind, bytes| _ = serde_json::to_writer(bytes, &async_graphql::InputType::to_value(&kind));
    Zone: |zone, bytes| _ = serde_json::to_writer(bytes, &zone);
    DateTime: |time, bytes| write_string(bytes, &crate::model::time::timestamp(time.0).to_string());
    Raw<'_>: |json, bytes| bytes.extend_from_slice(if json.0.is_empty() { b"null" } else { json.0 });
}

impl<T: Render> Render for Option<T> {
    fn render(self, selection: &SelectionSet, out: &mut Output) {
        match self {
            Some(value) => value.render(selection, out),
            None => Raw(&[]).render(selection, out),
        }
    }
}

impl<I: IntoIterator<Item: Render>> Render for List<I> {
    fn render(self, selection: &SelectionSet, out: &mut Output) {
        out.join(b"[]", self.0, |item, out| item.render(selection, out));
    }
}

pub async fn resolve(value: impl Render + Copy, context: &ContextSelectionSet<'_>) -> ServerResult<Value> {
    let call = context.data_unchecked::<std::sync::Arc<Call>>();
    let render = || {
        let rights = &call.caller().rights;
        let mut out = Output { rights, bytes: Vec::with_capacity(1024), room: call.meter.room() };
        value.render(&context.item.node, &mut out);
        out.bytes
    };
    let at_field =
        |error| context.set_error_path(async_graphql::Error::from(error).into_server_error(context.item.pos));
    let mut bytes = render();
    if call.meter.must_reserve_for(bytes.len()) {
        // The text was cut short where the room ended, so it is written again.
        drop(bytes);
        Box::pin(call.meter.reserve()).await.map_err(at_field)?;
        bytes = render();
    }
    call.meter.spend(bytes.len()).map_err(at_field)?;
    Ok(Value::Binary(bytes.into()))
}

/// A field of a `rendered!` type, as the schema shows it.
pub struct RenderedField {
    pub name: &'static str,
    pub ty: &'static str,
    pub description: &'static [&'static str],
    /// See `declarations`.
    pub tags: &'static [&'static str],
}

/// Adds an object type to the schema. A description is given as its lines.
pub fn declare(registry: &mut Registry, name: &str, description: &[&str], fields: &[RenderedField]) {
    let describe = |lines: &[&str]| Some(lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n"));
    let field = |RenderedField { name, ty, description, tags }: &RenderedField| MetaField {
        name: (*name).into(),
        description: describe(description),
        ty: (*ty).into(),
        args: Default::default(),
        deprecation: Default::default(),
        cache_control: Default::default(),
        external: false,
        requires: None,
        provides: None,
        visible: None,
        shareable: false,
        inaccessible: false,
        tags: tags.iter().map(|tag| (*tag).into()).collect(),
        override_from: None,
        compute_complexity: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    };
    let object = MetaType::Object {
        name: name.into(),
        description: describe(description),
        fields: fields.iter().map(field).map(|field| (field.name.clone(), field)).collect(),
        cache_control: Default::default(),
        extends: false,
        shareable: false,
        resolvable: true,
        keys: None,
        visible: None,
        inaccessible: false,
        interface_object: false,
        tags: Vec::new(),
        is_subscription: false,
        rust_typename: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    };
    registry.types.insert(name.into(), object);
}

/// Defines object types, and a function `declare_all` that adds them to the schema.
macro_rules! rendered {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident from $source:ty => |$value:pat_param, $rights:pat_param| {
            $($(#[doc = $field_doc:literal])+ $field:ident: $type:literal $([$($tag:ident),+])? = $expression:expr,)+
        }
    )+) => {
        $(impl super::render::Render for $source {
            fn render(self, selection: &async_graphql::parser::types::SelectionSet, out: &mut super::render::Output) {
                let ($value, $rights) = (self, out.rights);
                out.object(selection, |name, selection, out| match name {
                    $(stringify!($field) => $expression.render(selection, out),)+
                    _ => stringify!($name).render(selection, out), // __typename
                });
            }
        })+

        fn declare_all(registry: &mut async_graphql::registry::Registry) {
            $(super::render::declare(registry, stringify!($name), &[$($doc),+], &[$(
                super::render::RenderedField {
                    name: stringify!($field),
                    ty: $type,
                    description: &[$($field_doc),+],
                    tags: &[$($(stringify!($tag)),+)?],
                }
            ),+]);)+
        }
    };
}

/// Lets resolvers return these types of a `rendered!` block, whose fields are `using` those others.
macro_rules! output_types {
    ($($name:ident),+; using $($used:ty),+) => {
        fn declare_used(registry: &mut async_graphql::registry::Registry) {
            $(<$used as async_graphql::OutputType>::create_type_info(registry);)+
        }

        $(impl async_graphql::OutputType for $name {
            fn type_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn create_type_info(registry: &mut async_graphql::registry::Registry) -> String {
                declare_used(registry);
                declare_all(registry);
                Self::qualified_type_name()
            }

            async fn resolve(
                &self,
                context: &async_graphql::ContextSelectionSet<'_>,
                _: &async_graphql::Positioned<async_graphql::parser::types::Field>,
            ) -> async_graphql::ServerResult<async_graphql::Value> {
                super::render::resolve(self, context).await
            }
        })+
    };
}

pub(super) use {output_types, rendered};
