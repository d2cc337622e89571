//! The baseline.

use crate::project::{NO_CONSOLE, NONE, Project};

const FILE: &str = ".goldsweep/baseline.jsonl";

fn with_debt() -> Project {
    let project = Project::plain();
    project.rule("r", NO_CONSOLE).write("a.js", "console.log(1)\nconsole.log(2)\n");
    project.write("b.js", "console.log(3)\n").run(&["baseline"]).exits(0).says("3 added");
    project
}

#[test]
fn it_is_one_sorted_line_a_finding() {
    let text = with_debt().read(FILE);
    let lines: Vec<_> = text.lines().collect();
    assert!(lines.is_sorted() && lines.len() == 3, "{text}");
    assert!(lines[2].starts_with(r#"{"v":1,"path":"b.js","rule":"r","hash":""#), "{text}");
}

#[test]
fn it_survives_moved_lines_new_line_ends_and_reformatting() {
    let project = with_debt();
    project.write("a.js", "\u{feff}f()\r\nconsole.log( 2 )\r\n  console.log(\r\n1)\r\n");
    project.write(FILE, format!("\u{feff}{}\r\n", project.read(FILE).replace('\n', " \r\n")));
    assert_eq!(project.check(&[]).exits(0).json()["summary"]["baselined"], 3);
    assert_eq!(project.check(&["--no-baseline"]).findings().len(), 3);
}

#[test]
fn it_survives_a_trailing_comma_and_an_edit_inside_a_flagged_block() {
    let project = with_debt();
    let handler = |call| format!("try:\n    f()\nexcept:\n    {call}\n");
    project
        .write("goldsweep.toml", "packs = ['python']")
        .write("c.py", handler("g(1)"))
        .run(&["baseline"]);
    project.write("c.py", handler("g(2)")).write("b.js", "console.log(\n  3,\n)\n");
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn a_replacement_a_copy_and_a_move_to_an_old_file_are_new() {
    let project = with_debt();
    project.write("a.js", "console.log(1)\nconsole.log(9)\nconsole.log(1)\nconsole.log(3)\n");
    let run = project.remove("b.js").check(&[]).exits(1);
    assert_eq!(run.findings(), ["a.js:2:1 r", "a.js:3:1 r", "a.js:4:1 r"]);
}

#[test]
fn a_vanished_path_passes_its_lines_to_one_file() {
    let project = with_debt();
    let code = project.read("a.js");
    project
        .remove("a.js")
        .write("lib/a.js", format!("{code}console.log(9)\n"))
        .write("copy.js", &code);
    assert_eq!(project.check(&[]).findings(), ["copy.js:1:1 r", "copy.js:2:1 r", "lib/a.js:3:1 r"]);
    project.run(&["baseline", "--prune"]).exits(0).says("3 findings: 0 added, 0 dropped");
    assert_eq!(project.read(FILE).matches("lib/a.js").count(), 2);
}

#[test]
fn prune_drops_what_was_repaired_or_deleted_and_accepts_nothing() {
    let project = with_debt();
    project.remove("b.js").write("a.js", "console.log(2)\nconsole.log(9)\n");
    project.run(&["baseline", "--prune"]).exits(0).says("1 finding: 0 added, 2 dropped");
    assert_eq!(project.check(&[]).findings(), ["a.js:2:1 r"]);
}

#[test]
fn prune_keeps_the_lines_of_what_it_did_not_check() {
    let project = with_debt();
    let before = project.read(FILE);
    project
        .rule("s", "message = 'm'\n[text]\nregex = 'zzz'")
        .write("a.js", "let tidy = 'all repaired';\n");
    project.run(&["baseline", "--prune", "--select", "s"]).exits(0);
    project.run(&["baseline", "--prune", "b.js"]).exits(0);
    project.write("goldsweep.toml", "exclude = 'a.js'").run(&["baseline", "--prune"]).exits(0);
    project.write("goldsweep.toml", "limits.max_file_size = 20");
    project.run(&["baseline", "--prune"]).exits(2).says("too-large");
    assert_eq!(project.read(FILE), before);
}

#[test]
fn an_alias_keeps_a_renamed_rules_lines_and_unknown_fields_stay() {
    let project = with_debt();
    project.write(FILE, project.read(FILE).replace('}', r#","ticket":"A-1"}"#));
    project.rule("r", &format!("id = 'logging'\naliases = ['r']\n{NO_CONSOLE}"));
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
    project.run(&["baseline"]).exits(0);
    let text = project.read(FILE);
    assert_eq!((text.matches("logging").count(), text.matches("A-1").count()), (3, 3));
}

#[test]
fn a_damaged_or_newer_file_is_refused_and_left_as_it_is() {
    let project = with_debt();
    for (line, cause) in [
        ("<<<<<<< HEAD", "merge conflict"),
        (r#"{"v":2,"paths":[]}"#, "format version 2"),
        (r#"{"v":1,"path":"a.js""#, "no line of a baseline"),
    ] {
        project.write(FILE, format!("\n{line}\n"));
        project.run(&["check"]).exits(2).says(cause).says("baseline.jsonl:2");
        project.run(&["baseline"]).exits(2);
        assert!(project.read(FILE).contains(line));
    }
}

#[test]
fn a_line_does_not_accept_a_repaired_finding_that_a_change_brings_back() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "console.log(1)\n").run(&["baseline"]).exits(0);
    project.commit("adopt");
    project.git(&["branch", "old"]);
    project.write("a.js", "ok()\n").commit("repair");
    project.write("a.js", "ok()\nconsole.log(1)\n").git(&["add", "-A"]);
    for args in [&["--since", "HEAD"][..], &["--staged"]] {
        let run = project.check(args).exits(1).says("brings it back");
        assert_eq!(run.findings(), ["a.js:2:1 r"]);
    }
    project.check(&["--since", "old"]).exits(0);

    // A branch from before the repair has not brought it back, nor has a move or a merge there.
    project.git(&["checkout", "-qf", "old"]);
    project.git(&["mv", "a.js", "b.js"]);
    project.check(&["--staged"]).exits(0);
    project.check(&["--since", "main"]).exits(0);
    project.git(&["reset", "-q", "--hard"]);
    project.write("a.js", "console.log(1)\nmore()\n").commit("go on");
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "-q", "--no-commit", "-X", "theirs", "old"]);
    assert_eq!(project.read("a.js"), "console.log(1)\nmore()\n");
    project.check(&["--staged"]).exits(0);
}

#[test]
fn a_line_may_be_committed_with_its_code_or_before_it() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).commit("start");
    project.write("a.js", "console.log(1)\n").write("b.js", "console.log(2)\n");
    project.run(&["baseline"]).exits(0);
    project.git(&["add", ".goldsweep", "a.js"]);
    project.check(&["--staged"]).exits(0);
    project.git(&["commit", "-qm", "adopt"]);
    project.git(&["add", "b.js"]);
    project.check(&["--staged"]).exits(0);
}
