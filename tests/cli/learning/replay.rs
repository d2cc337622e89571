//! `replay`.

use serde_json::{Value, json};

use super::places;
use crate::project::{NO_CONSOLE, Project};

fn replay(project: &Project, args: &[&str]) -> Value {
    project.run(&[&["replay", "r", "--format", "json"], args].concat()).exits(0).json()
}

fn trend(replay: &Value) -> Vec<u64> {
    replay["trend"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point["violations"].as_u64().unwrap())
        .collect()
}

#[test]
fn each_violation_is_followed_from_its_commit_to_its_fate() {
    let project = Project::new();
    let first = project
        .write("cli/main.ts", "console.log(1);\n")
        .write("old.ts", "console.log(0);\n")
        .commit("Start");
    let second = project.write("src/a.ts", "console.log(2);\nconsole.log(3);\n").commit("Add");
    project
        .write("src/a.ts", "\nconsole.log(2, 2);\nconsole.log(3);\n")
        .commit("Edit one in place");
    let fix = project.write("src/a.ts", "\nlog(2, 2);\nconsole.log(3);\n").commit("Fix one");
    project
        .write("src/a.ts", "\nlog(2, 2);\n")
        .write("src/b.ts", "console.log(3);\n")
        .commit("Move one");
    project
        .remove("old.ts")
        .remove("cli/main.ts")
        .write("cli/run.ts", "console.log(1);\n")
        .commit("Tidy");
    project.rule("r", NO_CONSOLE).write("uncommitted.ts", "console.log(9);\n");
    let status = project.git(&["status", "--porcelain"]);

    let all = replay(&project, &[]);
    assert_eq!(places(&all["fixed"]), ["src/a.ts:2"]);
    assert_eq!(
        [&all["fixed"][0]["introduced"]["commit"], &all["fixed"][0]["fixed"]["commit"]],
        [&second, &fix]
    );
    assert_eq!(places(&all["stayed"]), ["cli/run.ts:1", "src/b.ts:1"]);
    assert_eq!(
        [0, 1].map(|index| &all["stayed"][index]["introduced"]["commit"]),
        [&first, &second]
    );
    assert_eq!((&all["deleted"], &all["possible_exceptions"]), (&json!(1), &json!({"cli/": 1})));
    assert_eq!(trend(&all), [2, 4, 4, 3, 3, 2]);

    let recent = replay(&project, &["--since", &second]);
    assert_eq!(
        (trend(&recent), &recent["fixed"][0]["introduced"]),
        (vec![4, 3, 3, 2], &Value::Null)
    );
    project.run(&["replay", "r"]).says("over all 6 commits").says("falling, from 4 to 2");
    assert_eq!(project.git(&["status", "--porcelain"]), status);
}

#[test]
fn rules_that_span_files_or_need_a_diff_are_replayed_too() {
    let project = Project::new();
    project.write("src/a.py", "").commit("Add a");
    project.write("src/a.md", "").commit("Describe a");
    project.write("src/b.py", "b").commit("Add b");
    for matcher in [
        "files = ['*.py']\n[layout]\ncompanion = '$STEM.md'",
        "[cochange]\nwhen = '*.py'\nthen = '*.md'",
    ] {
        let replay = replay(project.rule("r", &format!("message = 'No.'\n{matcher}")), &[]);
        assert_eq!(
            [places(&replay["fixed"]), places(&replay["stayed"])],
            [["src/a.py:1"], ["src/b.py:1"]]
        );
    }
}

#[test]
fn what_cannot_be_replayed_is_said() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("goldsweep.toml", "[limits]\nmax_file_size = 100\n");
    project.write("a.ts", "console.log(1);\n").commit("Start");
    project.write("a.ts", "console.log(1);\n".repeat(10)).commit("Grow");
    let run = project.run(&["replay", "r", "--format", "json"]).exits(2);
    assert_eq!(
        (run.problems(), &run.json()["fixed"]),
        (vec!["too-large a.ts".to_owned()], &json!([]))
    );
    project.run(&["replay", "nothing"]).exits(2).says("nothing");
    project.run(&["replay", "gc/policy-weakened"]).exits(2).says("has no history");
    project.run(&["replay", "r", "--since", "HEAD"]).exits(2).says("no commits since");
}
