//! `goldsweep hook`, when the agent means to stop.

use serde_json::json;

use crate::hook::{after_edit, places, send, send_with};
use crate::project::{NO_CONSOLE, NONE, Project, Run};

fn stop(project: &Project, conversation: &str) -> Run {
    let event = json!({
        "hook_event_name": "Stop", "cwd": project.root(), "session_id": conversation, "stop_hook_active": false,
    });
    send(project, &event.to_string()).exits(0)
}

fn blocks(run: Run) -> bool {
    !run.stdout.is_empty() && run.json()["decision"] == "block"
}

fn project() -> Project {
    let project = Project::new();
    project
        .rule("r", NO_CONSOLE)
        .write("old.js", "console.log(0)\n")
        .write("a.js", "")
        .write("b.js", "");
    project.write(".gitignore", "dist/\n").commit("start");
    project
}

#[test]
fn the_whole_uncommitted_change_is_checked() {
    let project = project();
    assert_eq!(places(stop(&project, "s")), NONE);
    project.write("b.js", "console.log(2)\n").git(&["add", "b.js"]);
    project.write("a.js", "console.log(1)\n").write("new/c.js", "console.log(3)\n");
    project.write("dist/d.js", "console.log(4)\n").write("old.js", "f()\nconsole.log(0)\n");
    assert_eq!(places(stop(&project, "s")), ["a.js:1", "b.js:1", "new/c.js:1"]);
}

#[test]
fn before_the_first_commit_all_is_new() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "console.log(1)\n").git(&["add", "-A"]);
    assert_eq!(places(stop(&project, "s")), ["a.js:1"]);
}

#[test]
fn what_a_merge_brings_is_old() {
    let project = project();
    project.git(&["checkout", "-qb", "side"]);
    project.write("a.js", "console.log(1)\n").commit("side");
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "--no-ff", "--no-commit", "side"]);
    assert_eq!(places(after_edit(&project, "a.js")), NONE);
    assert_eq!(places(stop(project.write("b.js", "console.log(2)\n"), "s")), ["b.js:1"]);
}

#[test]
fn rules_of_diffs_and_weakened_policy_count() {
    let project = project();
    project.rule("news", "message = 'Tell the news.'\ncochange = { when = 'a.js', then = 'NEWS' }");
    project.rule("kept", "message = '$PATH $REASON'\nlayout.immutable = 'b.js'").commit("rules");
    assert_eq!(after_edit(project.write("a.js", "f()\n"), "a.js").exits(0).stdout, "");
    project.remove("b.js").remove(".goldsweep/rules/r.toml");
    let run = stop(&project, "s").says("Tell the news.").says("b.js was deleted").says("weakened");
    assert!(blocks(run));
}

#[test]
fn a_finding_sends_the_agent_back_once_even_if_the_tool_never_marks_a_retry() {
    let project = project();
    project.write("a.js", "console.log(1)\n");
    assert!(blocks(stop(&project, "s")));
    project.write("a.js", "f()\nconsole.log(1)\n");
    assert!(!blocks(stop(&project, "s").says("systemMessage").says("a.js:2:1")));
    assert!(blocks(stop(&project, "another")));
    assert!(blocks(stop(project.write("b.js", "console.log(2)\n"), "s")));
    assert_eq!(stop(project.write("a.js", "").write("b.js", ""), "s").stdout, "");
    assert!(blocks(stop(project.write("a.js", "console.log(1)\n"), "s")));

    let unmarked = json!({"hook_event_name": "Stop", "cwd": project.root()}).to_string();
    assert!(!blocks(send_with(&project, &unmarked, &["--no-cache"]).says("a.js:1:1")));
    assert_eq!([(); 2].map(|()| blocks(send(&project, &unmarked))), [true, false]);
}

#[test]
fn a_warning_is_told_to_the_person_once() {
    let project = project();
    project
        .rule("w", "message = 'm'\nseverity = 'warning'\nfiles = '*.js'\ntext.regex = 'eval'")
        .commit("rule");
    project.write("a.js", "eval(a)\n");
    assert!(!blocks(stop(&project, "s").says("systemMessage").says("a.js:1:1")));
    assert_eq!(stop(&project, "s").stdout, "");
}

#[test]
fn each_root_with_a_change_is_checked_under_its_own_rules() {
    let project = Project::new();
    for root in ["api", "web"] {
        project.write(format!("{root}/goldsweep.toml"), "");
    }
    project.write("web/.goldsweep/rules/r.toml", NO_CONSOLE).commit("start");
    project.write("web/a.js", "console.log(1)\n").write("api/b.js", "console.log(1)\n");
    assert_eq!(places(stop(&project, "s").says("/web:")), ["a.js:1"]);
    // One that cannot be checked hides neither itself nor the other.
    project.write("api/goldsweep.toml", "broken");
    assert!(blocks(stop(&project, "t").says("no longer loads").says("a.js:1:1")));
    // What was broken before is for the person to hear of.
    project.remove("web/a.js").commit("broken");
    project.write("api/b.js", "f()\n");
    let event =
        json!({"hook_event_name": "Stop", "cwd": project.root(), "stop_hook_active": false});
    send(&project, &event.to_string()).exits(1).says("invalid TOML");
}

#[test]
fn a_new_allow_and_an_edited_matcher_are_told_to_the_person_once() {
    let project = project();
    project.write("a.js", "console.log(1) // goldsweep: allow r -- it is fine\n");
    assert!(!blocks(stop(&project, "s").says("a.js:1: allows `r`: it is fine")));
    assert_eq!(stop(&project, "s").stdout, "");
    project.write("a.js", "").rule("r", &NO_CONSOLE.replace("console.log", "console.debug"));
    stop(&project, "s").says("The matcher of `r` was edited");
}

#[test]
fn a_rule_that_the_agent_broke_is_its_to_repair_and_the_others_still_run() {
    let (project, file) = (project(), ".goldsweep/rules/other.toml");
    project.rule("other", "message = 'm'\nfiles = '*.js'\ntext.regex = 'eval'").commit("rule");
    project.write(file, "mesage = 'm'\nfiles = '*.js'\ntext.regex = 'eval'");
    assert!(blocks(after_edit(&project, file).exits(0).says("other.toml:1: ").says("mesage")));
    project.write("a.js", "console.log(1)\n");
    assert_eq!(places(after_edit(&project, "a.js").says("Not checked")), ["a.js:1"]);
    let run = stop(&project, "s").says("no longer loads").says("a.js:1:1");
    assert!(!run.stdout.contains("weakened") && blocks(run));
    project.write("goldsweep.toml", "broken");
    assert!(blocks(after_edit(&project, "goldsweep.toml").exits(0).says("invalid TOML")));
}

#[test]
fn what_the_agent_committed_in_its_turn_is_checked_and_what_it_pulled_is_not() {
    let project = project();
    project.git(&["checkout", "-qb", "theirs"]);
    project.write("b.js", "console.log(2)\n").commit("theirs");
    project.git(&["checkout", "-q", "main"]);
    let edit =
        json!({"session_id": "s", "cwd": project.root(), "tool_input": {"file_path": "a.js"}});
    send(&project, &edit.to_string()).exits(0);
    project.git(&["merge", "-q", "theirs"]);
    project.write("a.js", "console.log(1)\n").commit("first");
    project.git(&["checkout", "-qb", "work"]);
    project.write("c.js", "f()\n").commit("second");
    assert_eq!(places(stop(&project, "another")), NONE);
    assert!(blocks(stop(&project, "s").says("a.js:1:1")));
    assert_eq!(places(stop(&project, "s").says("systemMessage")), ["a.js:1"]);
    assert_eq!(places(stop(&project, "s")), NONE);
    // A later turn may do all its work in the shell.
    project.write("c.js", "console.log(3)\n").commit("third");
    assert_eq!(places(stop(&project, "s")), ["c.js:1"]);
}

#[test]
fn a_finding_comes_with_its_line_and_no_credential() {
    let project = project();
    let run = stop(project.write("a.js", "  console.log(run); run('mysql -phunter2');\n"), "s");
    run.says(r"\n    | console.log(run); run('mysql -p*******');\n");
}
