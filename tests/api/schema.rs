//! The committed schema is the server's, and explains itself.

use std::process::Command;

use crate::harness::*;

#[test]
fn the_committed_schema_is_what_the_binary_prints() {
    let output = Command::new(env!("CARGO_BIN_EXE_rankwire")).arg("schema").output().unwrap();
    let committed = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/schema.graphql")).unwrap();

    assert!(output.status.success());
    assert!(
        output.stdout == committed,
        "schema.graphql is stale: run `cargo run -- schema > schema.graphql`"
    );
}

#[tokio::test]
async fn every_type_field_and_enum_value_is_described() {
    let app = TestApp::start().await;
    let schema = app.query(
        "__schema { types { name description
            fields { name description } inputFields { name description } enumValues { name description }
        } }",
    );

    let mut undescribed = Vec::new();
    for item in schema.await["types"].as_array().unwrap() {
        let name = text(&item["name"]);
        let members =
            ["fields", "inputFields", "enumValues"].iter().filter_map(|kind| item[kind].as_array()).flatten();
        let labelled = members.map(|member| (format!("{name}.{}", text(&member["name"])), member));
        for (label, part) in labelled.chain([(name.clone(), item)]) {
            let built_in = name.starts_with("__") || name == "ID";
            if !built_in && part["description"].as_str().is_none_or(str::is_empty) {
                undescribed.push(label);
            }
        }
    }

    assert!(undescribed.is_empty(), "{undescribed:?}");
}
