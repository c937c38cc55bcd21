//! The SQL schema. Each node applies what is missing when it starts.

use sea_orm_migration::{MigrationTrait, MigratorTrait};

mod m0001_first_tables;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(m0001_first_tables::Migration)]
    }
}
