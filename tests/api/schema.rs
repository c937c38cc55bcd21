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

/// Lists the parts of `item`, itself included, that have no description.
fn undescribed(path: &str, item: &Value) -> Vec<String> {
    let path = format!("{path}/{}", text(&item["name"]));
    let parts =
        ["fields", "args", "inputFields", "enumValues"].iter().filter_map(|kind| item[kind].as_array());
    let own = item["description"].as_str().is_none_or(str::is_empty).then(|| path.clone());
    parts.flatten().flat_map(|part| undescribed(&path, part)).chain(own).collect()
}

#[tokio::test]
async fn every_type_field_argument_and_enum_value_is_described() {
    let app = TestApp::start().await;
    let document = "{ __schema { types { name description
        fields { name description args { name description } }
        inputFields { name description }
        enumValues { name description }
    } } }";
    let schema = app.ask(document).await;

    let is_ours = |item: &&Value| item["name"] != "ID" && !text(&item["name"]).starts_with("__");
    let types = schema["types"].as_array().unwrap().iter().filter(is_ours);
    assert_eq!(types.flat_map(|item| undescribed("", item)).collect::<Vec<_>>(), NO_ROWS);
}
