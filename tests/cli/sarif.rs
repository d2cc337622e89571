//! SARIF, as code scanning needs it. `sarif/validate.sh` checks it with the official validators.

use std::path::Path;

use serde_json::{Value, json};

use crate::project::{NO_CONSOLE, Project, Run, assert_current};

fn sarif_run(project: &Project, args: &[&str]) -> Value {
    project.run(&[&["--format", "sarif"], args].concat()).json()["runs"][0].take()
}

fn uri(result: &Value) -> &Value {
    &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
}

#[test]
fn the_example_log_is_current() {
    let project = Project::new();
    project.copy_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/shop")).commit("start");
    assert_current("sarif/example.sarif", &project.run(&["--format", "sarif"]).exits(1).stdout);
}

#[test]
fn line_hashes_are_those_of_the_upload_action() {
    let project = Project::new();
    project.rule("r", "message = 'm'\n[text]\nregex = '[a-dé]'");
    project.write("1.txt", " a\nb\n  \t\tc\n d").write("2.txt", "é😀\r\nx\n");
    let run = sarif_run(&project, &[]);
    let results = run["results"].as_array().unwrap().iter();
    let hashes: Vec<_> =
        results.map(|result| &result["partialFingerprints"]["primaryLocationLineHash"]).collect();
    let expected = [
        "271789c17abda88f:1",
        "54703d4cd895b18:1",
        "180aee12dab6264:1",
        "a23a3dc5e078b07b:1",
        "d710e435736300a1:1",
    ];
    assert_eq!(hashes, expected);
}

#[test]
fn uris_are_encoded_and_relative_to_the_repository() {
    let project = Project::new();
    project.write("web/goldsweep.toml", "").write("web/.goldsweep/rules/r.toml", NO_CONSOLE);
    project.write("web/my file #1 é.js", "console.log(1)");
    let log = Run::of(
        project.command().current_dir(project.root().join("web")).args(["--format", "sarif"]),
    )
    .json();
    assert_eq!(uri(&log["runs"][0]["results"][0]), "web/my%20file%20%231%20%C3%A9.js");
    assert_eq!(log["runs"][0]["automationDetails"]["id"], "goldsweep/web/");
}

#[test]
fn a_partial_scan_has_a_category_of_its_own() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "");
    let full = sarif_run(&project, &[]);
    assert_eq!(
        (&full["automationDetails"]["id"], &full["results"]),
        (&json!("goldsweep/"), &json!([]))
    );
    for args in [&["a.js"][..], &["--select", "r"]] {
        assert_eq!(sarif_run(&project, args)["automationDetails"]["id"], "goldsweep/partial/");
    }
}

#[test]
fn problems_are_notifications() {
    let project = Project::new();
    project
        .rule("r", NO_CONSOLE)
        .write("goldsweep.toml", "limits.max_file_size = 4")
        .write("a.js", "let a;");
    project.run(&["--sarif", "out/log.sarif"]).exits(2).says("problem[too-large]");
    let log: Value = serde_json::from_str(&project.read("out/log.sarif")).unwrap();
    let invocation = &log["runs"][0]["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    assert_eq!(uri(&invocation["toolExecutionNotifications"][0]), "a.js");
}

#[test]
fn over_githubs_limit_the_most_severe_are_kept_and_the_log_says_so() {
    let project = Project::new();
    project
        .rule("a", "message = 'm'\nseverity = 'note'\n[text]\nregex = 'a'")
        .write("a.txt", "a\n".repeat(25_100));
    project.rule("z", "message = 'm'\n[text]\nregex = 'z'").write("z.txt", "z");
    let run = sarif_run(&project, &[]);
    let results = run["results"].as_array().unwrap();
    assert!(results.len() < 25_000 && results.iter().any(|result| result["ruleId"] == "z"));
    assert!(run["invocations"][0].to_string().contains("102 least severe were left out"));
}
