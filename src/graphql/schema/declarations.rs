//! What each field declares about its caching and its cost, gathered into a table when the node starts.
//!
//! A field declares with `#[graphql(tag = "…")]`, or in square brackets in `rendered!`. Clients never see the
//! tags. One that is forgotten costs speed and never privacy: a field without any is not cached, is private
//! to its caller, and has its rows read in full.
//!
//! | Tag | The field |
//! |---|---|
//! | `shared` | is the same for all players with the same grant |
//! | `brief` | needs no more of a ranking's row than its result, id and name |
//! | `cacheable` | is both, and reads only rankings, so its result holds until they change |
//! | `snapshot` | shows a row's rank in the last snapshot, which has to be looked up |
//! | `live` | is a query that can also be subscribed to |
//! | `rows` | lists the rows of a page |
//! | `items=N` | is a list of about N items |
//! | `weight=N` | may be long, and counts as N values |
//!
//! A root field's argument that is a list or an `Int` is taken for its number of rows, unless it is tagged
//! `radius` (that many on each side of one) or `position` (no number of rows at all).

use async_graphql::parser::types::OperationType;
use async_graphql::registry::{MetaField, MetaTypeName, Registry};
use foldhash::HashMap;

pub const LIVE: &str = "live";

/// An object type's place in the table.
#[derive(Clone, Copy)]
pub struct TypeId(usize);

/// Stands for all the types of introspection. They are the library's, so they can't carry tags.
const INTROSPECTION: TypeId = TypeId(0);

#[derive(Clone, Copy)]
pub enum RowCount {
    Exact,
    Radius,
}

#[derive(Clone)]
pub struct Declaration {
    pub shared: bool,
    pub brief: bool,
    pub from_snapshot: bool,
    pub cacheable: bool,
    pub live: bool,
    pub lists_rows: bool,
    pub items: usize,
    pub weight: usize,
    /// The arguments that say how many rows it reads or writes.
    pub row_arguments: Vec<(String, RowCount)>,
    /// The type whose fields are selected below it.
    pub returns: TypeId,
}

const UNDECLARED: Declaration = Declaration {
    shared: false,
    brief: false,
    from_snapshot: false,
    cacheable: false,
    live: false,
    lists_rows: false,
    items: 1,
    weight: 1,
    row_arguments: Vec::new(),
    returns: INTROSPECTION,
};

impl Declaration {
    fn of(field: &MetaField, returns: TypeId) -> Self {
        let mut declared = Self { returns, row_arguments: row_arguments(field), ..UNDECLARED };
        for tag in &field.tags {
            let (name, number) = tag.split_once('=').unwrap_or((tag, ""));
            match (name, number.parse()) {
                ("shared", _) => declared.shared = true,
                ("brief", _) => declared.brief = true,
                ("snapshot", _) => declared.from_snapshot = true,
                ("cacheable", _) => declared = declared.made_cacheable(),
                (LIVE, _) => declared.live = true,
                ("rows", _) => declared.lists_rows = true,
                ("items", Ok(items)) => declared.items = items,
                ("weight", Ok(weight)) => declared.weight = weight,
                _ => panic!("the field {} has the unknown tag {tag:?}", field.name),
            }
        }
        declared
    }

    fn made_cacheable(self) -> Self {
        Self { cacheable: true, shared: true, brief: true, ..self }
    }
}

fn row_arguments(field: &MetaField) -> Vec<(String, RowCount)> {
    let mut counting = Vec::new();
    for (name, argument) in &field.args {
        let can_count = argument.ty.starts_with('[') || argument.ty.trim_end_matches('!') == "Int";
        match argument.tags.first().map(String::as_str) {
            None if can_count => counting.push((name.clone(), RowCount::Exact)),
            Some("radius") => counting.push((name.clone(), RowCount::Radius)),
            None | Some("position") => {}
            Some(tag) => panic!("the argument {name} of {} has the unknown tag {tag:?}", field.name),
        }
    }
    counting
}

fn introspection() -> HashMap<String, Declaration> {
    let lists =
        [("types", 70), ("fields", 4), ("directives", 4), ("args", 2), ("inputFields", 2), ("enumValues", 2)];
    let mut fields: HashMap<_, _> =
        lists.into_iter().map(|(name, items)| (name.into(), Declaration { items, ..UNDECLARED })).collect();
    fields.insert("description".into(), Declaration { weight: 8, ..UNDECLARED });
    fields
}

pub struct Declarations {
    types: Vec<HashMap<String, Declaration>>,
    query: TypeId,
    mutation: TypeId,
    subscription: TypeId,
    undeclared: Declaration,
}

impl Declarations {
    pub fn new(registry: &Registry) -> Self {
        let objects: Vec<_> =
            registry.types.iter().filter_map(|(name, ty)| Some((name, ty.fields()?))).collect();
        let id_of = |wanted: &str| {
            let position = objects.iter().position(|(name, _)| *name == wanted);
            position.map_or(INTROSPECTION, |position| TypeId(position + 1))
        };
        let mut types = vec![introspection()];
        for (_, fields) in &objects {
            let mut declared = HashMap::default();
            declared.insert("__typename".into(), UNDECLARED.made_cacheable());
            for (name, field) in *fields {
                let returns = id_of(MetaTypeName::concrete_typename(&field.ty));
                declared.insert(name.clone(), Declaration::of(field, returns));
            }
            types.push(declared);
        }
        Self {
            types,
            query: id_of("Query"),
            mutation: id_of("Mutation"),
            subscription: id_of("Subscription"),
            undeclared: UNDECLARED,
        }
    }

    pub fn root(&self, operation: OperationType) -> TypeId {
        match operation {
            OperationType::Query => self.query,
            OperationType::Mutation => self.mutation,
            OperationType::Subscription => self.subscription,
        }
    }

    pub fn field(&self, parent: TypeId, name: &str) -> &Declaration {
        self.types[parent.0].get(name).unwrap_or(&self.undeclared)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declared(path: &[&str]) -> Declaration {
        let all = Declarations::new(&crate::graphql::schema::registry());
        let root = Declaration { returns: all.root(OperationType::Query), ..UNDECLARED };
        path.iter().fold(root, |parent, name| all.field(parent.returns, name).clone())
    }

    #[test]
    fn a_field_that_declares_nothing_is_private_uncached_and_read_in_full() {
        for path in [&["viewer"][..], &["top", "nodes", "user", "attributes"]] {
            let field = declared(path);
            assert!(!field.shared && !field.cacheable && !field.brief, "{path:?}");
        }
    }

    #[test]
    fn fields_of_one_name_declare_for_themselves() {
        assert_eq!(declared(&["viewer", "boards"]).weight, 200);
        assert_eq!(declared(&["boards"]).weight, 1);
        assert!(declared(&["rank"]).cacheable);
        assert!(!declared(&["rank", "rank"]).cacheable);
    }
}
