//! `goldsweep hook`, after an edit.

use std::fs;

use serde_json::json;

use crate::project::{NO_CONSOLE, NONE, Project, Run};

/// Runs the hook outside the repository, so that only the event can lead it there.
pub(crate) fn send_with(project: &Project, event: &str, args: &[&str]) -> Run {
    let file = project.outside("event.json");
    fs::write(&file, event).unwrap();
    let mut command = project.command();
    command.current_dir(project.outside("")).arg("hook").args(args);
    Run::of(command.stdin(fs::File::open(file).unwrap()))
}

pub(crate) fn send(project: &Project, event: &str) -> Run {
    send_with(project, event, &[])
}

/// The `path:line` of each finding in an answer, once.
pub(crate) fn places(run: Run) -> Vec<String> {
    let run = run.exits(0);
    let found = regex::Regex::new(r"\\n  ([\w./]+:\d+):\d+").unwrap();
    let places = found.captures_iter(&run.stdout).map(|found| found[1].to_owned());
    let places: std::collections::BTreeSet<_> = places.collect();
    assert_eq!(places.is_empty(), run.stdout.is_empty(), "{}", run.stdout);
    places.into_iter().collect()
}

pub(crate) fn after_edit(project: &Project, file: &str) -> Run {
    let event = json!({
        "hook_event_name": "PostToolUse", "cwd": project.root(), "tool_name": "Edit",
        "tool_input": {"file_path": project.root().join(file)},
    });
    send(project, &event.to_string())
}

#[test]
fn an_error_in_the_edited_file_blocks_and_old_debt_does_not() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "console.log(1)\n").run(&["baseline"]);
    project.write("b.js", "console.log(3)\n");
    assert_eq!(after_edit(&project, "a.js").exits(0).stdout, "");
    project.write("a.js", "console.log(1)\nconsole.log(2)\n");
    let answer = after_edit(&project, "a.js").exits(0).json();
    let reason = answer["reason"].as_str().unwrap();
    assert_eq!(answer["decision"], "block");
    assert!(reason.contains("a.js:2:1") && !reason.contains("a.js:1:") && !reason.contains("b.js"));
}

#[test]
fn a_warning_is_context() {
    let project = Project::new();
    project
        .rule("r", &format!("severity = 'warning'\n{NO_CONSOLE}"))
        .write("a.js", "console.log(1)");
    let answer = after_edit(&project, "a.js").exits(0).json();
    assert!(
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("a.js:1:1")
    );
    assert_eq!(answer.get("decision"), None);
}

#[test]
fn events_without_a_file_of_the_project_are_passed_over() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("../scratch.js", "console.log(1)");
    project.write(".gitignore", "out.js").write("out.js", "console.log(1)");
    for file in ["../scratch.js", "deleted.js", "out.js"] {
        assert_eq!(after_edit(&project, file).exits(0).stdout, "");
    }
    assert_eq!(send(&project, r#"{"tool_input": {"command": "ls"}}"#).exits(0).stdout, "");
}

#[test]
fn its_own_failures_go_to_the_person() {
    let project = Project::new();
    send(&project, "not JSON").exits(1).says("no hook event");
    after_edit(project.rule("r", "broken").write("a.js", ""), "a.js").exits(1).says("invalid TOML");
}

#[test]
fn what_depends_on_other_files_is_still_seen() {
    let project = Project::new();
    project
        .rule("r", NO_CONSOLE)
        .write(".gitignore", "dist/\n")
        .write("dist/a.js", "console.log(1)\n");
    assert_eq!(after_edit(&project, "dist/a.js").stdout, "");

    project.write("old.js", "console.log(1)\n").run(&["baseline"]).exits(0);
    after_edit(project.write("new.js", "console.log(1)\n"), "new.js").says("block");
    assert_eq!(after_edit(project.remove("old.js"), "new.js").stdout, "");

    project.rule("pairs", "message = 'm'\nfiles = ['*.py']\n[layout]\ncompanion = '$STEM.pyi'");
    after_edit(project.write("a.py", ""), "a.py").says("pairs");
    assert_eq!(after_edit(project.write("a.pyi", ""), "a.py").stdout, "");
}

#[test]
fn what_the_last_commit_has_is_old_wherever_it_moves() {
    let project = Project::new();
    let function = "function pay(card) {\n  console.log(card);\n}\n";
    project.rule("r", NO_CONSOLE).write("a.js", "console.log(1)\n").write("b.js", function);
    project.commit("start");
    let edit = |path, text: &str| places(after_edit(project.write(path, text), path));
    assert_eq!(edit("a.js", "let a\nconsole.log(1)\n"), NONE);
    assert_eq!(edit("a.js", "console.log(2)\nconsole.log(1)\n"), ["a.js:1"]);
    assert_eq!(edit("a.js", "let a\nconsole.log(1)\n"), NONE);
    project.commit("more");
    assert_eq!(edit("a.js", "console.log(1)\nlet b\nlet a\nconsole.log(1)\n"), ["a.js:1"]);
    // A copy is new, and a move is not.
    assert_eq!(edit("c.js", function), ["c.js:2"]);
    project.write("b.js", "let b\n");
    assert_eq!(edit("c.js", function), NONE);
    project.remove("a.js");
    assert_eq!(edit("d.js", "let a\nconsole.log(1)\n"), NONE);
}

#[test]
fn an_edit_that_restores_the_last_commit_introduces_nothing() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("src/a.js", "console.log(1)\n").commit("start");
    let input = json!({"file_path": "src/a.js", "old_string": "f", "new_string": "console.log"});
    let event = json!({"cwd": project.root(), "tool_input": input});
    assert_eq!(places(send(&project, &event.to_string())), NONE);
}

#[test]
fn a_twin_above_a_baselined_finding_is_told() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "let a\nconsole.log(1)\n").run(&["baseline"]);
    project.commit("start");
    project.write("a.js", "console.log(1)\nlet b\nlet a\nconsole.log(1)\n");
    assert_eq!(places(after_edit(&project, "a.js")), ["a.js:1"]);
}

#[test]
fn what_the_file_had_before_the_edit_is_old_though_uncommitted() {
    for project in [Project::new(), Project::plain()] {
        project.rule("r", NO_CONSOLE).write("a.js", "console.log(1)\r\nconsole.log(2)\r\nf()\r\n");
        let edit = |mut input: serde_json::Value, response| {
            input["file_path"] = json!("a.js");
            let event =
                json!({"cwd": project.root(), "tool_input": input, "tool_response": response});
            places(send(&project, &event.to_string()))
        };
        let replace = |old, new| edit(json!({"old_string": old, "new_string": new}), json!({}));
        assert_eq!(replace("g()\nf()", "console.log(2)\nf()"), ["a.js:2"]);
        assert_eq!(replace("g()", "f()"), NONE);
        assert_eq!(edit(json!({}), json!({"originalFile": "console.log(2)\n"})), ["a.js:1"]);
        // With no one way back, nothing is taken for old.
        for new in ["console", "gone", ""] {
            assert_eq!(replace("g", new), ["a.js:1", "a.js:2"]);
        }
    }
}

#[test]
fn an_immutable_file_may_be_added_and_restored_but_not_edited() {
    let project = Project::with_matcher("$PATH $REASON", "layout", "immutable = 'db/'");
    project.write("db/1.py", "a = 1\n").write("db/1.sql", "a;\n").commit("start");
    for (path, old) in [("db/1.py", "a = 1\n"), ("db/1.sql", "a;\n")] {
        after_edit(project.write(path, "b\n"), path).says("block").says("was edited");
        assert_eq!(after_edit(project.write(path, old.replace('\n', "\r\n")), path).stdout, "");
    }
    assert_eq!(after_edit(project.write("db/2.py", "b\n"), "db/2.py").exits(0).stdout, "");
}

#[test]
fn a_fault_of_a_new_rule_is_told() {
    let project = Project::new();
    project.write("a.js", "").commit("start");
    project.rule("r", &format!("files = ['nowhere/**']{NO_CONSOLE}"));
    after_edit(&project, ".goldsweep/rules/r.toml").exits(0).says("gc/dead-scope");
    project.commit("rule");
    project.rule("r", &format!("# Edited.\nfiles = ['nowhere/**']{NO_CONSOLE}"));
    assert_eq!(after_edit(&project, ".goldsweep/rules/r.toml").exits(0).stdout, "");
}

#[cfg(unix)]
#[test]
fn a_file_without_new_findings_lists_no_other() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("src/old.js", "console.log(1)\n");
    project.rule("kept", "message = 'm'\nlayout.immutable = 'db/'").write("db/1.sql", "");
    project
        .rule("both", "message = 'm'\ncochange = { when = '*.js', then = 'NEWS' }")
        .commit("start");
    let git_calls = |path: &str| {
        let (event, trace) =
            (project.outside("event.json"), project.outside(&path.replace('/', "-")));
        fs::write(&event, json!({"tool_input": {"file_path": path}}).to_string()).unwrap();
        let mut command = project.command();
        command.arg("hook").env("GIT_TRACE", &trace).stdin(fs::File::open(event).unwrap());
        assert_eq!(Run::of(&mut command).exits(0).stdout, "");
        fs::read_to_string(trace).unwrap()
    };
    project.write("new.js", "f()\n").write("src/old.js", "f()\nconsole.log(1)\n");
    let (clean, old) = (git_calls("new.js"), git_calls("src/old.js"));
    assert!(!clean.contains("cat-file") && old.contains("cat-file"), "{clean}");
    for calls in [clean, old] {
        let lists_all = |line: &str| line.ends_with(" .") || line.contains("diff-index");
        assert!(!calls.lines().any(lists_all), "{calls}");
    }
}

#[test]
fn an_immutable_file_of_the_branch_alone_may_be_edited() {
    let project = Project::with_matcher("$PATH $REASON", "layout", "immutable = 'db/'");
    project.write("db/1.sql", "a;\n").commit("start");
    project.git(&["checkout", "-qb", "work"]);
    project.write("db/2.sql", "a;\n").commit("add");
    assert_eq!(after_edit(project.write("db/2.sql", "b;\n"), "db/2.sql").exits(0).stdout, "");
    after_edit(project.write("db/1.sql", "b;\n"), "db/1.sql").says("was edited");
}
