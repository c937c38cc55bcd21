//! Turns an operation and its variables into plain fields with literal arguments, as the specification's
//! `CollectFields` and `CoerceVariableValues` describe.
//!
//! The library would run a key that is selected twice two times, ignore variables' defaults in `@skip`,
//! take an omitted variable for null, and pass over fragments at the root of a subscription.

use std::collections::HashMap;

use async_graphql::parser::types::{
    Directive, DocumentOperations, ExecutableDocument, Field, OperationDefinition, OperationType, Selection,
    SelectionSet,
};
use async_graphql::registry::{MetaType, Registry};
use async_graphql::{Name, Positioned, Value as ConstValue, Variables};
use async_graphql_value::Value;

use super::cost::{self, Cost};
use super::inputs::{Source, check_input};
use crate::graphql::limits::ARGUMENT_BYTES;
use crate::graphql::request::malformed;
use crate::graphql::schema::{Declarations, TypeId};
use crate::model::error::{Result, error, require};

/// Up to this many keys, looking through them all is quicker than hashing.
const FEW_KEYS: usize = 16;

/// An operation that is ready to run.
#[derive(Clone)]
pub struct Bound {
    operation: Positioned<OperationDefinition>,
    pub cost: Cost,
    /// Whether all of its root fields are.
    pub cacheable: bool,
}

pub fn fields(set: &SelectionSet) -> impl Iterator<Item = &Field> {
    set.items
        .iter()
        .filter_map(|item| if let Selection::Field(field) = &item.node { Some(&field.node) } else { None })
}

impl Bound {
    pub fn root_fields(&self) -> impl Iterator<Item = &Field> {
        fields(&self.operation.node.selection_set.node)
    }

    pub fn kind(&self) -> OperationType {
        self.operation.node.ty
    }

    /// A live query runs as the query of the same name.
    pub fn into_query(mut self) -> Self {
        self.operation.node.ty = OperationType::Query;
        self
    }

    pub fn into_request(self) -> async_graphql::Request {
        let mut request = async_graphql::Request::new("");
        request.set_parsed_query(ExecutableDocument {
            operations: DocumentOperations::Single(self.operation),
            fragments: HashMap::new(),
        });
        request
    }
}

struct Binder<'a> {
    registry: &'a Registry,
    declarations: &'a Declarations,
    document: &'a ExecutableDocument,
    variables: Variables,
    argument_bytes: usize,
    cost: Cost,
    cacheable: bool,
}

/// The fields that share a response key.
struct Group<'a> {
    first: &'a Positioned<Field>,
    others: Vec<&'a Positioned<Field>>,
}

#[derive(Default)]
struct Groups<'a> {
    list: Vec<Group<'a>>,
    positions: foldhash::HashMap<&'a str, usize>,
}

impl<'a> Groups<'a> {
    fn add(&mut self, field: &'a Positioned<Field>) -> Result<()> {
        let key_of = |field: &'a Positioned<Field>| field.node.response_key().node.as_str();
        let key = key_of(field);
        let early = self.list.iter().take(FEW_KEYS).position(|group| key_of(group.first) == key);
        let Some(position) = early.or_else(|| self.positions.get(key).copied()) else {
            if self.list.len() >= FEW_KEYS {
                self.positions.insert(key, self.list.len());
            }
            self.list.push(Group { first: field, others: Vec::new() });
            return Ok(());
        };
        let (first, other) = (&self.list[position].first.node, &field.node);
        let same = first.name.node == other.name.node
            && first.arguments.len() == other.arguments.len()
            && first.arguments.iter().all(|(name, value)| other.get_argument(&name.node) == Some(value));
        require!(
            same,
            BadUserInput,
            "\"{key}\" is selected twice, as different fields or with different arguments. Give one an alias."
        );
        self.list[position].others.push(field);
        Ok(())
    }
}

pub fn bind(
    registry: &Registry,
    declarations: &Declarations,
    document: &ExecutableDocument,
    operation: &Positioned<OperationDefinition>,
    variables: &str,
) -> Result<Bound> {
    let mut variables: Variables =
        serde_json::from_str(variables).map_err(|cause| malformed("`variables`", &cause))?;
    for definition in &operation.node.variable_definitions {
        let name = &definition.node.name.node;
        if let Some(default) =
            definition.node.default_value.as_ref().filter(|_| !variables.contains_key(name))
        {
            variables.insert(name.clone(), default.node.clone());
        }
        let ty = definition.node.var_type.node.to_string();
        check_input(
            registry,
            Source::Variables,
            format_args!("${name}"),
            &ty,
            variables.get_mut(name).unwrap_or(&mut ConstValue::Null),
        )?;
    }
    let root = registry.types.get(match operation.node.ty {
        OperationType::Query => "Query",
        OperationType::Mutation => "Mutation",
        OperationType::Subscription => "Subscription",
    });
    let mut binder = Binder {
        registry,
        declarations,
        document,
        variables,
        argument_bytes: 0,
        cost: Cost::default(),
        cacheable: true,
    };
    let ty = operation.node.ty;
    let (selection_set, _) =
        binder.selection([&operation.node.selection_set], declarations.root(ty), root)?;
    binder.cost.check()?;
    let definition =
        OperationDefinition { ty, variable_definitions: Vec::new(), directives: Vec::new(), selection_set };
    Ok(Bound {
        operation: operation.position_node(definition),
        cost: binder.cost,
        cacheable: binder.cacheable,
    })
}

fn size_of(value: &ConstValue) -> usize {
    32 + match value {
        ConstValue::String(text) => text.len(),
        ConstValue::List(items) => items.iter().map(size_of).sum(),
        ConstValue::Object(fields) => fields.iter().map(|(key, value)| key.len() + size_of(value)).sum(),
        _ => 0,
    }
}

impl<'a> Binder<'a> {
    /// Gives the merged selection, and how many values it has below the root.
    /// `root` is given for the root's fields, the only ones of ours that take arguments.
    fn selection(
        &mut self,
        sets: impl IntoIterator<Item = &'a Positioned<SelectionSet>>,
        parent: TypeId,
        root: Option<&MetaType>,
    ) -> Result<(Positioned<SelectionSet>, usize)> {
        let (mut groups, mut position) = (Groups::default(), None);
        for set in sets {
            position.get_or_insert(set.pos);
            self.collect(&set.node, &mut groups)?;
        }
        let mut items = Vec::with_capacity(groups.list.len());
        let mut values = 0_usize;
        for Group { first, others } in groups.list {
            let Field { alias, name, selection_set, .. } = &first.node;
            let declared = self.declarations.field(parent, &name.node);
            let (selection_set, inner_values) = if selection_set.node.items.is_empty() {
                (selection_set.clone(), 0)
            } else {
                let sets: Vec<_> =
                    std::iter::once(first).chain(others).map(|field| &field.node.selection_set).collect();
                self.selection(sets, declared.returns, None)?
            };
            let arguments = self.arguments(&first.node, root)?;
            let field = Field {
                alias: alias.clone(),
                name: name.clone(),
                arguments,
                directives: Vec::new(),
                selection_set,
            };
            if root.is_some() {
                self.cost.add_root_field(self.declarations, &field, declared, inner_values);
                self.cacheable &= declared.cacheable;
            } else {
                values = values.saturating_add(cost::values(&field, declared, declared.items, inner_values));
            }
            items.push(first.position_node(Selection::Field(first.position_node(field))));
        }
        Ok((Positioned::new(SelectionSet { items }, position.unwrap_or_default()), values))
    }

    /// The schema has no interfaces or unions, so a fragment that is valid always applies.
    fn collect(&mut self, set: &'a SelectionSet, groups: &mut Groups<'a>) -> Result<()> {
        for selection in &set.items {
            if !self.includes(selection.node.directives())? {
                continue;
            }
            match &selection.node {
                Selection::Field(field) => groups.add(field)?,
                Selection::InlineFragment(fragment) => {
                    self.collect(&fragment.node.selection_set.node, groups)?
                }
                Selection::FragmentSpread(spread) => {
                    self.collect(
                        &self.document.fragments[&spread.node.fragment_name.node].node.selection_set.node,
                        groups,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn includes(&mut self, directives: &[Positioned<Directive>]) -> Result<bool> {
        for Positioned { node: directive, .. } in directives {
            let (name, condition) = (directive.name.node.as_str(), directive.get_argument("if"));
            match (name, condition.map(|condition| self.resolve(&condition.node)).transpose()?.flatten()) {
                ("skip", Some(ConstValue::Boolean(true))) | ("include", Some(ConstValue::Boolean(false))) => {
                    return Ok(false);
                }
                (_, Some(ConstValue::Boolean(_))) => {}
                _ => return Err(error!(BadUserInput, "@{name} needs true or false for `if`.")),
            }
        }
        Ok(true)
    }

    fn arguments(
        &mut self,
        field: &Field,
        root: Option<&MetaType>,
    ) -> Result<Vec<(Positioned<Name>, Positioned<Value>)>> {
        let declared = root.and_then(|root| root.field_by_name(&field.name.node));
        let mut arguments = Vec::with_capacity(field.arguments.len());
        for (name, given) in &field.arguments {
            let mut value = self.resolve(&given.node)?;
            let argument = declared.and_then(|field| field.args.get(name.node.as_str()));
            if let Some(argument) =
                argument.filter(|argument| value.is_some() || argument.default_value.is_none())
            {
                check_input(
                    self.registry,
                    Source::Document,
                    &name.node,
                    &argument.ty,
                    value.as_mut().unwrap_or(&mut ConstValue::Null),
                )?;
            }
            arguments.extend(value.map(|value| (name.clone(), given.position_node(value.into_value()))));
        }
        Ok(arguments)
    }

    /// `None` for a variable that was omitted.
    fn resolve(&mut self, value: &Value) -> Result<Option<ConstValue>> {
        Ok(match value {
            Value::Variable(name) => {
                let value = self.variables.get(name);
                self.argument_bytes += value.map_or(0, size_of);
                require!(
                    self.argument_bytes <= ARGUMENT_BYTES,
                    LimitExceeded,
                    "Counting each use of a variable, the arguments are over {ARGUMENT_BYTES} bytes."
                );
                value.cloned()
            }
            Value::List(items) => {
                let items = items.iter().map(|item| Ok(self.resolve(item)?.unwrap_or_default()));
                Some(ConstValue::List(items.collect::<Result<_>>()?))
            }
            Value::Object(fields) => {
                let given = |(key, value): (&Name, _)| {
                    self.resolve(value).transpose().map(|value| Ok((key.clone(), value?)))
                };
                Some(ConstValue::Object(fields.iter().filter_map(given).collect::<Result<_>>()?))
            }
            leaf => leaf.clone().into_const(),
        })
    }
}
