//! `goldsweep hook`.

use std::fs;

use serde_json::json;

use crate::project::{NO_CONSOLE, Project, Run};

fn send(project: &Project, event: &str) -> Run {
    let file = project.outside("event.json");
    fs::write(&file, event).unwrap();
    let mut command = project.command();
    Run::of(
        command.current_dir(project.outside("")).arg("hook").stdin(fs::File::open(file).unwrap()),
    )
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
