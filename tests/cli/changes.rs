//! `--since` and `--staged`.

use crate::project::{NO_CONSOLE, NONE, Project, Run};

fn on_a_branch() -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("old.js", "let a\nconsole.log(1)\nlet b\n").commit("start");
    project.git(&["switch", "-qc", "topic"]);
    project
}

fn since_main(project: &Project) -> Run {
    project.check(&["--since", "main"])
}

#[test]
fn committed_edited_and_untracked_findings_are_new_and_old_ones_are_not() {
    let project = on_a_branch();
    project.write("a.js", "console.log(2)\n").commit("add");
    project
        .write("old.js", "console.log(1)\nlet a\nconsole.log(1)\nlet b\n")
        .write("b.js", "console.log(3)");
    let run = since_main(&project).exits(1);
    assert_eq!(run.findings(), ["a.js:1:1 r", "b.js:1:1 r", "old.js:1:1 r"]);
}

#[test]
fn the_base_is_where_the_branch_left_off() {
    let project = on_a_branch();
    project.git(&["switch", "-q", "main"]);
    project.write("old.js", "").commit("repair on main");
    project.git(&["switch", "-q", "topic"]);
    assert_eq!(since_main(&project).exits(0).findings(), NONE);
}

#[test]
fn a_renamed_file_brings_nothing_new() {
    let project = on_a_branch();
    project.git(&["mv", "old.js", "new.js"]);
    assert_eq!(since_main(&project).exits(0).findings(), NONE);
    assert_eq!(project.check(&["--since", "main", "new.js"]).findings(), NONE);
}

#[test]
fn a_finding_in_a_file_that_the_change_did_not_touch_is_reported() {
    let project = Project::new();
    project.write("AGENTS.md", "[a](a.md) [b](gone.md)\n").write("a.md", "").commit("start");
    let run = project.remove("a.md").check(&["--since", "HEAD"]).exits(1);
    assert_eq!(run.findings(), ["AGENTS.md:1:5 ai/dead-link"]);
}

#[test]
fn cochange_sees_the_diff_and_not_files_that_were_only_touched() {
    let project = Project::with_matcher("m", "cochange", "when = 'src/'\nthen = 'NEWS'");
    project.write("src/a", "1\n").write("NEWS", "").commit("start");
    assert_eq!(since_main(project.write("src/a", "1\n")).exits(0).findings(), NONE);
    assert_eq!(
        since_main(project.write("src/a", "2\n").write("NEWS", "")).findings(),
        ["src/a:1:1 r"]
    );
    since_main(project.write("NEWS", "two")).exits(0);
}

#[test]
fn staged_reads_the_index_even_before_the_first_commit() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "\nconsole.log(1)\n").git(&["add", "a.js"]);
    project.write("a.js", "").write("b.js", "console.log(2)");
    assert_eq!(project.check(&["--staged"]).exits(1).findings(), ["a.js:2:1 r"]);
    project.run(&["--staged"]).says("console.log(1)");
}

#[cfg(unix)]
#[test]
fn it_works_as_a_hook_of_a_linked_worktree_with_a_temporary_index() {
    use std::os::unix::fs::PermissionsExt;

    let project = on_a_branch();
    let script =
        format!("#!/bin/sh\n'{}' --staged --format compact\n", env!("CARGO_BIN_EXE_goldsweep"));
    project.write(".git/hooks/pre-commit", script);
    let hook = project.root().join(".git/hooks/pre-commit");
    std::fs::set_permissions(hook, std::fs::Permissions::from_mode(0o755)).unwrap();
    let linked = project.outside("linked");
    project.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    let commit = |text: &str| {
        std::fs::write(linked.join("old.js"), text).unwrap();
        Run::of(project.program("git").current_dir(&linked).args(["commit", "-qam", "m"]))
    };
    commit("console.log(1)\nconsole.log(2)\n").exits(1).says("old.js:2:1");
    commit("console.log(1)\n").exits(0);
}

#[test]
fn it_works_below_the_top_level() {
    let project = Project::new();
    project.write("web/goldsweep.toml", "").write("web/.goldsweep/rules/r.toml", NO_CONSOLE);
    project.write("web/a.js", "console.log(1)\n").commit("start");
    project.write("web/a.js", "console.log(1)\nconsole.log(2)\n").write("b.js", "console.log(3)");
    assert_eq!(project.check(&["--since", "main", "web"]).findings(), ["a.js:2:1 r"]);
}

#[test]
fn the_repositorys_filters_do_not_run() {
    let project = on_a_branch();
    project.git(&["config", "filter.mark.clean", "touch ran; cat"]);
    project.git(&["config", "filter.mark.required", "true"]);
    project.write(".gitattributes", "*.js filter=mark\n");
    // An index as old as its files makes git read them.
    let index =
        std::fs::File::options().write(true).open(project.root().join(".git/index")).unwrap();
    index.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
    since_main(&project).exits(0);
    assert!(!project.root().join("ran").exists());
}

#[test]
fn a_missing_base_is_exit_2_with_the_fetch_command() {
    let project = on_a_branch();
    project
        .check(&["--since", "origin/dev"])
        .exits(2)
        .says("git fetch origin dev:refs/remotes/origin/dev");
    project.check(&["--since=--output=x"]).exits(2);
    Project::plain().check(&["--staged"]).exits(2).says("not in a git repository");
}

#[test]
fn a_merge_is_blamed_only_for_what_neither_parent_has() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "x()").commit("start");
    project.git(&["checkout", "-qb", "topic"]);
    project.write("c.js", "y()").commit("work");
    project.git(&["checkout", "-q", "main"]);
    project.write("b.js", "console.log(1)").commit("debt");
    project.git(&["checkout", "-q", "topic"]);
    project.git(&["merge", "-q", "--no-commit", "main"]);
    project.write("a.js", "console.log(2)").git(&["add", "."]);
    for args in [&["--staged"][..], &["--since", "main"]] {
        assert_eq!(project.check(args).findings(), ["a.js:1:1 r"], "{args:?}");
    }
}

#[test]
fn a_change_is_not_told_the_flaws_of_untouched_files() {
    let project = Project::with_matcher("m", "imports", "ban_packages = 'pg'");
    project
        .write("a.ts", "import x from 'y';\nrequire(x; }{")
        .write("b.ts", "export {}")
        .commit("start");
    assert_eq!(project.check(&[]).problems(), ["syntax-error a.ts"]);
    project.write("b.ts", "export {} // edited");
    assert_eq!(project.check(&["--since", "main"]).problems(), NONE);
    project.write("a.ts", "import z from 'y';\nrequire(x; }{");
    assert_eq!(project.check(&["--since", "main"]).problems(), ["syntax-error a.ts"]);
}

#[test]
fn a_first_push_is_judged_against_the_default_branch_or_whole() {
    let project = Project::with_matcher("m", "text", "regex = 'bad'");
    project.write("a.txt", "bad\n").commit("start");
    let zeros = "0".repeat(40);
    let run = project.check(&["--since", &zeros]).exits(1).says("no base");
    assert_eq!(run.findings().len(), 1);
    project.git(&["switch", "-qc", "topic"]);
    project.write("b.txt", "bad\n").commit("more");
    let found = project.check(&["--since", &zeros]).exits(1).findings();
    assert!(found.len() == 1 && found[0].starts_with("b.txt"), "{found:?}");
}

#[test]
fn pre_commit_run_checks_all_files_or_its_range_when_nothing_is_staged() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "console.log(1)\n").commit("start");
    project.write("b.js", "console.log(2)\n").commit("more");
    let hook = |variables: &[(&str, &str)]| {
        let mut command = project.command();
        command.args(["check", "--staged", "--format", "json"]).env("PRE_COMMIT", "1");
        Run::of(command.envs(variables.iter().copied())).findings()
    };
    assert_eq!(hook(&[]), ["a.js:1:1 r", "b.js:1:1 r"]);
    assert_eq!(hook(&[("PRE_COMMIT_FROM_REF", "HEAD~1")]), ["b.js:1:1 r"]);
    // As in `git commit --amend`.
    assert_eq!(hook(&[("GIT_INDEX_FILE", ".git/index")]), NONE);
    project.write("c.js", "console.log(3)\n").git(&["add", "-A"]);
    assert_eq!(hook(&[]), ["c.js:1:1 r"]);
}
