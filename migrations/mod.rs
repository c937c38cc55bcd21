//! The SQL schema. Each node applies what is missing when it starts.

use sea_orm::sea_query::{DynIden, IntoIden};
use sea_orm_migration::{MigrationTrait, MigratorTrait};

mod m0001_first_tables;
mod m0002_second_format;

pub struct Migrator;

impl MigratorTrait for Migrator {
    /// The default would clash with any other SeaORM program in the same database.
    fn migration_table_name() -> DynIden {
        "rankwire_migrations".into_iden()
    }

    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(m0001_first_tables::Migration), Box::new(m0002_second_format::Migration)]
    }
}
