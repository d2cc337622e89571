//! A check at the top also checks each folder that has a config of its own.

use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project, Run};

fn monorepo() -> Project {
    let project = Project::new();
    project.write("goldsweep.toml", "").write("api/goldsweep.toml", "");
    project.write("api/.goldsweep/rules/r.toml", NO_CONSOLE).write("api/a.ts", "console.log(1)\n");
    project.write("top.ts", "console.log(1)\n").commit("start");
    project
}

#[test]
fn each_way_to_check_reaches_a_nested_root() {
    let project = monorepo();
    for args in [&[][..], &["api/a.ts"], &["api", "top.ts"]] {
        let run = project.check(args).exits(1).says("api/goldsweep.toml");
        assert_eq!(run.findings(), ["api/a.ts:1:1 r"]);
    }
    project.check(&["top.ts"]).exits(0);
    project.check(&["--select", "ai/*"]).exits(0);
    project.write("api/b.ts", "console.log(2)\n");
    assert_eq!(project.check(&["--since", "main"]).exits(1).findings(), ["api/b.ts:1:1 r"]);
    project.check(&["--staged"]).exits(0);
    project.git(&["add", "-A"]);
    assert_eq!(project.check(&["--staged"]).exits(1).findings(), ["api/b.ts:1:1 r"]);

    Run::of(project.command().arg("baseline").current_dir(project.root().join("api"))).exits(0);
    assert_eq!(project.check(&[]).exits(0).json()["summary"]["baselined"], 2);
}

#[test]
fn a_rule_in_both_roots_reports_once_and_a_namesake_gets_its_folder() {
    let project = monorepo();
    project.rule("r", NO_CONSOLE);
    assert_eq!(project.check(&[]).findings(), ["api/a.ts:1:1 r", "top.ts:1:1 r"]);
    project.rule("r", NO_OLD);
    assert_eq!(project.check(&[]).findings(), ["api/a.ts:1:1 api/r"]);
}

#[test]
fn roots_nest_to_any_depth_and_repairs_name_paths_from_the_top() {
    let project = monorepo();
    project.write("api/v2/goldsweep.toml", "").write("api/v2/.goldsweep/rules/old.toml", NO_OLD);
    project.write("api/v2/b.ts", "old(1)\n");
    let run = project.check(&["api/v2/b.ts"]).exits(1).says("fresh(1)");
    assert_eq!(run.findings(), ["api/v2/b.ts:1:1 old"]);
    assert!(!run.stdout.contains("\"b.ts\""));
}

#[test]
fn samples_are_counted_and_a_broken_root_fails_the_run() {
    let project = Project::new();
    project.write("goldsweep.toml", "exclude = ['old/']");
    for folder in ["tests/fixtures/a", "examples/b", "old"] {
        project.write(format!("{folder}/goldsweep.toml"), "broken");
    }
    let run = project.write("AGENTS.md", "# Notes\n").check(&[]).exits(0);
    assert_eq!(run.problems(), NONE);
    assert_eq!(run.json()["summary"]["sample_roots"], 2);
    let run = project.write("api/goldsweep.toml", "broken").check(&[]).exits(2);
    assert_eq!(run.problems(), ["unreadable api/goldsweep.toml"]);
}

#[test]
fn a_new_nested_root_weakens_nothing_and_an_old_one_is_guarded() {
    let project = monorepo();
    project.write("web/goldsweep.toml", "").check(&["--since", "main"]).exits(0);
    project.remove("api/.goldsweep/rules/r.toml");
    project.check(&["--since", "main"]).exits(1).says("gc/policy-weakened");
}
