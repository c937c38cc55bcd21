//! Checks variables and arguments against their types, before anything runs.

use async_graphql::Value;
use async_graphql::registry::{MetaType, MetaTypeName, Registry};

use super::schema::check_scalar;
use crate::model::error::{Error, Result, error, require};

/// Puts a step in front of the path that an error's message starts with.
fn within(step: impl std::fmt::Display) -> impl FnOnce(Error) -> Error {
    move |error| Error { message: format!("{step}{}", error.message), ..error }
}

/// `name` is what to call the value in a message.
pub fn check_input(registry: &Registry, name: impl std::fmt::Display, ty: &str, value: &Value) -> Result<()> {
    check(registry, ty, value).map_err(within(name))
}

fn check(registry: &Registry, ty: &str, value: &Value) -> Result<()> {
    match (MetaTypeName::create(ty), value) {
        (MetaTypeName::NonNull(_), Value::Null) => {
            Err(error!(BadUserInput, ": A value of the type {ty} is required."))
        }
        (MetaTypeName::NonNull(inner), _) => check(registry, inner, value),
        (_, Value::Null) => Ok(()),
        (MetaTypeName::List(inner), Value::List(items)) => {
            items.iter().enumerate().try_for_each(|(at, item)| {
                check(registry, inner, item).map_err(|error| within(format_args!("[{at}]"))(error))
            })
        }
        (MetaTypeName::List(inner), _) => check(registry, inner, value),
        (MetaTypeName::Named(name), _) => check_named(registry, name, value),
    }
}

fn check_named(registry: &Registry, name: &str, value: &Value) -> Result<()> {
    match (registry.types.get(name), value) {
        (Some(MetaType::InputObject { input_fields, .. }), Value::Object(given)) => {
            for (key, value) in given {
                let field = input_fields
                    .get(key.as_str())
                    .ok_or_else(|| error!(BadUserInput, ": {name} has no field \"{:.64}\".", key.as_str()))?;
                check(registry, &field.ty, value).map_err(|error| within(format_args!(".{key}"))(error))?;
            }
            for field in
                input_fields.values().filter(|field| field.ty.ends_with('!') && field.default_value.is_none())
            {
                require!(
                    given.contains_key(field.name.as_str()),
                    BadUserInput,
                    ": {name} needs the field \"{}\".",
                    field.name
                );
            }
            Ok(())
        }
        (Some(MetaType::Enum { enum_values, .. }), _) => {
            let given = match value {
                Value::Enum(given) => given.as_str(),
                Value::String(given) => given,
                _ => "",
            };
            let known = || enum_values.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            require!(enum_values.contains_key(given), BadUserInput, ": A {name} is one of {}.", known());
            Ok(())
        }
        _ => check_scalar(name, value).map_err(within(": ")),
    }
}
