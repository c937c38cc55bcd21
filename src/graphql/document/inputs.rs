//! Checks variables and arguments against their types, before anything runs.

use async_graphql::Value;
use async_graphql::registry::{MetaType, MetaTypeName, Registry};

use crate::graphql::schema::check_scalar;
use crate::model::error::{Error, Result, error, require};

/// Up to here, a double holds every whole number exactly.
const MAX_SAFE_INTEGER: f64 = ((1_u64 << 53) - 1) as f64;

/// Where a value was written.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Here `3.0` is a Float, and no Int.
    Document,
    /// JSON has one kind of number, so here `3.0` is 3.
    Variables,
}

/// Puts a step in front of the path that an error's message starts with.
fn within(step: impl std::fmt::Display) -> impl FnOnce(Error) -> Error {
    move |error| Error { message: format!("{step}{}", error.message), ..error }
}

/// `name` is what to call the value in a message. A variable's `3.0` becomes 3 where an Int or an ID is due.
pub fn check_input(
    registry: &Registry,
    source: Source,
    name: impl std::fmt::Display,
    ty: &str,
    value: &mut Value,
) -> Result<()> {
    check(registry, source, ty, value).map_err(within(name))
}

fn check(registry: &Registry, source: Source, ty: &str, value: &mut Value) -> Result<()> {
    match (MetaTypeName::create(ty), value) {
        (MetaTypeName::NonNull(_), Value::Null) => {
            Err(error!(BadUserInput, ": A value of the type {ty} is required."))
        }
        (_, Value::Null) => Ok(()),
        (MetaTypeName::List(inner), Value::List(items)) => {
            items.iter_mut().enumerate().try_for_each(|(at, item)| {
                check(registry, source, inner, item).map_err(|error| within(format_args!("[{at}]"))(error))
            })
        }
        (MetaTypeName::NonNull(inner) | MetaTypeName::List(inner), value) => {
            check(registry, source, inner, value)
        }
        (MetaTypeName::Named(name), value) => check_named(registry, source, name, value),
    }
}

/// The integer that a number such as `3.0` or `1e3` stands for.
fn whole_float(value: &Value) -> Option<i64> {
    let Value::Number(number) = value else { return None };
    let float = number.as_f64().filter(|_| number.is_f64())?;
    (float.fract() == 0.0 && float.abs() <= MAX_SAFE_INTEGER).then_some(float as i64)
}

fn check_named(registry: &Registry, source: Source, name: &str, value: &mut Value) -> Result<()> {
    match (registry.types.get(name), value) {
        (Some(MetaType::InputObject { input_fields, .. }), Value::Object(given)) => {
            for (key, value) in given.iter_mut() {
                let field = input_fields
                    .get(key.as_str())
                    .ok_or_else(|| error!(BadUserInput, ": {name} has no field \"{:.64}\".", key.as_str()))?;
                check(registry, source, &field.ty, value)
                    .map_err(|error| within(format_args!(".{key}"))(error))?;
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
        (Some(MetaType::Enum { enum_values, .. }), value) => {
            let given = match &*value {
                Value::Enum(given) => given.as_str(),
                Value::String(given) => given,
                _ => "",
            };
            let known = || enum_values.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            require!(enum_values.contains_key(given), BadUserInput, ": A {name} is one of {}.", known());
            Ok(())
        }
        (_, value) => {
            if let Some(whole) = whole_float(value)
                && source == Source::Variables
                && matches!(name, "Int" | "ID")
            {
                *value = whole.into();
            }
            check_scalar(name, value).map_err(within(": "))
        }
    }
}
