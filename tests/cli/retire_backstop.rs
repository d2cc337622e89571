//! What an owner lets onto the default branch wakes the rule.

use crate::project::{NONE, Project, Run};
use crate::retire::{GREP, reporting, with_tool};

const FILE: &str = ".goldsweep/rules/narrow.toml";
const UNKNOWN: &str = "limited-history";
const VIOLATION: &str = "old_call()\n";
const WOKEN: [&str; 2] = ["gc/owner-lost", "narrow"];

fn retired(project: Project) -> Project {
    let suppression = r"suppression.on_line = '# skip(: (?<checks>\w+))?'";
    project.write(".goldsweep/owners/banner.toml", format!("{GREP}{suppression}")).commit("start");
    project.run(&["retire", "narrow", "--run-commands"]).exits(0);
    project.commit("retire");
    project
}

/// With a record as the first release wrote it, and a violation from before.
fn retired_long_ago() -> Project {
    let project = with_tool();
    project.write("src/old.py", format!("one\ntwo\nthree\n{VIOLATION}")).commit("start");
    project.run(&["retire", "narrow", "--run-commands"]).exits(0);
    let record = project.read(FILE);
    let is_old = |line: &&str| !line.starts_with("findings") && !line.starts_with("steps");
    project
        .write(FILE, record.split_inclusive('\n').filter(is_old).collect::<String>())
        .commit("retire");
    project
}

/// What CI checks out: one commit, detached, and no branch.
fn checkout(origin: &Project, branch: &str) -> Project {
    let clone = Project::new();
    clone.git(&["fetch", "-q", "--depth=1", origin.root().to_str().unwrap(), branch]);
    clone.git(&["checkout", "-q", "--detach", "FETCH_HEAD"]);
    clone
}

fn check_in(project: &Project, variables: &[(&str, &str)]) -> Run {
    Run::of(project.command().args(["check", "--format", "json"]).envs(variables.iter().copied()))
}

#[test]
fn it_is_silent_until_the_violation_lands_and_after_its_repair() {
    let project = retired(with_tool());
    assert_eq!(project.write("src/a.py", VIOLATION).check(&[]).findings(), NONE);
    project.git(&["checkout", "-qb", "topic"]);
    project.git(&["add", "-A"]);
    assert_eq!(project.check(&["--staged"]).findings(), NONE);
    project.commit("leak");
    for args in [&[][..], &["--since", "main"]] {
        let run = project.check(args).exits(0);
        assert_eq!((run.findings(), run.stdout.contains(UNKNOWN)), (vec![], false));
    }
    project.git(&["checkout", "-qB", "main"]);
    let run = project.check(&[]).exits(1).says("let a violation through at src/a.py:1");
    assert_eq!(reporting(&run), WOKEN);
    assert_eq!(reporting(&project.check(&["--since", "HEAD~"]).exits(1)), WOKEN);

    // A later change is told, and fails only for what it adds.
    project.git(&["checkout", "-qb", "later"]);
    assert_eq!(reporting(&project.check(&["--since", "main"]).exits(0)), ["gc/owner-lost"]);
    project.write("src/c.py", VIOLATION).git(&["add", "-A"]);
    assert_eq!(reporting(&project.check(&["--staged"]).exits(1)), WOKEN);
    project.remove("src/c.py").write("src/a.py", "clean\n");
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn the_base_of_a_change_counts_as_the_default_branch_does() {
    let project = retired(with_tool());
    project.git(&["checkout", "-qb", "release"]);
    project.write("src/a.py", VIOLATION).commit("leak");
    let run = project.write("src/c.py", VIOLATION).check(&["--since", "release"]).exits(1);
    assert_eq!(reporting(&run.says("the base of this change")), WOKEN);
}

#[test]
fn the_owners_own_suppression_and_an_allow_cover_a_line() {
    let project = retired(with_tool());
    let lines = "old_call() # skip\nold_call() # skip: old_call\nold_call() # goldsweep: allow narrow -- ok\n";
    project.write("src/a.py", lines).commit("allowed");
    assert_eq!(project.check(&[]).findings(), NONE);
    project.write("src/c.py", "old_call() # skip: other\n").commit("leak");
    project.check(&[]).exits(1).says("through at src/c.py:1");
}

#[test]
fn a_checkout_of_one_commit_goes_by_what_ci_says_it_is() {
    let origin = retired(with_tool());
    origin.write("src/a.py", VIOLATION).commit("leak");
    let clone = checkout(&origin, "main");
    let on =
        |branch| check_in(&clone, &[("CI_DEFAULT_BRANCH", "main"), ("CI_COMMIT_REF_NAME", branch)]);
    assert_eq!(reporting(&on("main")), WOKEN);
    assert_eq!(reporting(&on("topic")), NONE);
    let event = clone.outside("event.json");
    std::fs::write(&event, r#"{"repository": {"default_branch": "dev"}}"#).unwrap();
    let on = |name| {
        check_in(&clone, &[("GITHUB_EVENT_PATH", event.to_str().unwrap()), ("GITHUB_REF", name)])
    };
    assert_eq!(reporting(&on("refs/heads/dev")), WOKEN);
    assert_eq!(reporting(&on("refs/pull/1/merge")), NONE);
    check_in(&clone, &[]).exits(1).says("may be on the default branch");
    clone.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
    check_in(&clone, &[]).exits(0).says(UNKNOWN).says("does not show the default branch");
}

#[test]
fn an_old_record_is_compared_with_the_commit_that_added_it() {
    let project = retired_long_ago();
    project.git(&["mv", "src/old.py", "src/moved.py"]);
    project.commit("move");
    let run = project.check(&[]);
    assert_eq!((run.findings(), run.stdout.contains(UNKNOWN)), (vec![], false));
    project.write("src/a.py", VIOLATION).commit("leak");
    // Neither an edit nor a move of the rule's file makes the record new.
    let rule = format!("# Edited.\n{}", project.read(FILE));
    project
        .remove(FILE)
        .write(".goldsweep/rules/python/narrow.toml", format!("id = 'narrow'\n{rule}"));
    project.commit("tidy");
    project.check(&[]).exits(1).says("through at src/a.py:1");

    let run = checkout(&project, "main")
        .check(&[])
        .exits(0)
        .says("lacks the commit that added the record");
    assert_eq!(run.says(UNKNOWN).findings(), NONE);
}

#[test]
fn the_hook_speaks_only_once_the_rule_runs_again() {
    let project = retired(with_tool());
    let hook = || {
        let run = crate::hook::after_edit(&project, "src/a.py");
        (run.stdout + &run.stderr).contains("narrow")
    };
    project.write("src/a.py", VIOLATION);
    assert!(!hook());
    project.commit("leak");
    project.write("src/a.py", format!("{VIOLATION}\n{VIOLATION}"));
    assert!(hook());
}

#[test]
fn a_line_that_the_owner_excused_stays_excused_while_the_rule_runs_again() {
    let project = retired(with_tool());
    project.write("src/a.py", "old_call() # skip\n").commit("allowed");
    project.write("banned.txt", "old_call\nother\n");
    assert_eq!(reporting(&project.check(&[]).exits(0)), ["gc/owner-lost"]);
    project.write("src/c.py", "old_call() # skip: other\n");
    assert_eq!(reporting(&project.check(&[]).exits(1)), WOKEN);
    project.remove("src/c.py").write(FILE, format!("allow = false\n{}", project.read(FILE)));
    assert_eq!(reporting(&project.check(&[]).exits(1)), WOKEN);
}

#[test]
fn keeping_watch_is_something_to_check() {
    let project = retired(with_tool());
    for command in ["check", "audit"] {
        assert!(!project.run(&[command]).exits(0).stdout.contains("nothing-to-check"));
    }
    project.run(&["check", "banned.txt", "--select", "narrow"]).says("nothing-to-check");
}
