//! Policy that is tracked but absent, and git that fails, are exit code 2.

use std::fs;

use crate::project::{NO_CONSOLE, NONE, Project, Run};

pub(crate) const BANNED: &str = "message = 'm'\n[text]\nregex = 'FORBIDDEN'\n";

/// Adds a repository with the rule `banned` as a submodule, and returns that repository.
pub(crate) fn add_submodule(project: &Project, folder: &str) -> Project {
    let shared = Project::new();
    shared.write("banned.toml", BANNED).commit("rules");
    let url = shared.root().display().to_string();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, folder]);
    shared
}

fn gated() -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("src/a.js", "console.log(1)\n");
    project.write("goldsweep.toml", "").run(&["baseline"]).exits(0);
    project.write(".goldsweep/ledger.jsonl", "").commit("start");
    project
}

fn leave_out(project: &Project, path: &str) {
    project.git(&["sparse-checkout", "set", "--no-cone", "/*", &format!("!/{path}")]);
}

#[test]
fn every_command_refuses_policy_that_a_sparse_checkout_leaves_out() {
    for path in [".goldsweep/rules/r.toml", ".goldsweep/baseline.jsonl", "goldsweep.toml"] {
        let project = gated();
        leave_out(&project, path);
        for command in ["check", "baseline", "fix", "rules", "test", "sweep", "audit", "report"] {
            project.run(&[command]).exits(2).says(path).says("git sparse-checkout");
        }
        assert!(!project.root().join(path).exists());
    }
}

#[test]
fn an_absent_file_is_never_written_anew() {
    let project = gated();
    leave_out(&project, "goldsweep.toml");
    project.run(&["init"]).exits(2).says("git sparse-checkout");
    project.run(&["new", "x"]).exits(2).says("git sparse-checkout");
    leave_out(&project, ".goldsweep/ledger.jsonl");
    project.run(&["check"]).exits(0);
    project.run(&["coach"]).exits(2).says("ledger.jsonl");
}

#[test]
fn a_sparse_checkout_with_all_the_policy_is_checked() {
    let project = gated();
    project.write("b.js", "");
    leave_out(&project, "src/a.js");
    assert_eq!(project.check(&[]).exits(0).problems(), ["not-a-file src/a.js"]);
}

#[test]
fn an_unfetched_submodule_of_rules_is_refused() {
    for (folder, config) in [
        (".goldsweep/rules/shared", ""),
        (".goldsweep", ""),
        ("tools/rules", "rule_dirs = ['tools/rules']"),
    ] {
        let project = Project::new();
        let _shared = add_submodule(&project, folder);
        project.write("goldsweep.toml", config).write("a.txt", "fine").commit("start");
        project.run(&["check"]).exits(0);
        project.git(&["submodule", "deinit", "-q", "--all"]);
        project.run(&["check"]).exits(2).says("git submodule update");
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_absent_rules_is_refused() {
    let project = Project::new();
    let _shared = add_submodule(&project, "shared");
    project
        .link(".goldsweep/rules/org", "../../shared")
        .write("a.txt", "FORBIDDEN")
        .commit("start");
    project.run(&["check"]).exits(1);
    project.git(&["submodule", "deinit", "-q", "--all"]);
    project.run(&["check"]).exits(2).says("git submodule update");
    fs::remove_dir(project.root().join("shared")).unwrap();
    project.run(&["check"]).exits(2).says("leads to nothing");
}

#[test]
fn a_repository_that_git_refuses_is_not_clean() {
    let project = gated();
    for args in [
        &["check", "--format", "json"][..],
        &["check", "--since", "main"],
        &["rules"],
        &["baseline"],
        &["fix"],
    ] {
        let mut command = project.command();
        // Git's own switch for testing its check of ownership.
        command.args(args).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
        Run::of(&mut command).exits(2).says("dubious ownership");
    }
}

#[test]
fn a_damaged_history_is_named_and_its_answer_is_not_cached() {
    let project = Project::new();
    project.write("src/keep.py", "").write("src/prices.py", "x = 1\n");
    project
        .write("AGENTS.md", "# A\n\nWhen prices change, edit `src/prices.py`.\n")
        .commit("start");
    let middle = project.write("n", "1").commit("work");
    project.remove("src/prices.py").commit("remove");
    project.write("n", "2").commit("more");
    let tree = project.git(&["rev-parse", &format!("{middle}^{{tree}}")]);
    for id in [middle, tree] {
        let object = project.root().join(".git/objects").join(&id[..2]).join(&id[2..]);
        fs::rename(&object, project.outside("object")).unwrap();
        assert_eq!(project.check(&[]).exits(2).problems(), ["git-unavailable"]);
        fs::rename(project.outside("object"), &object).unwrap();
    }
    let run = project.check(&[]);
    assert_eq!(
        (run.findings(), run.problems()),
        (vec!["AGENTS.md:3:27 ai/dead-path".to_owned()], NONE.map(String::from).to_vec())
    );
}

#[test]
fn every_command_agrees_that_a_reactivated_rule_is_in_force() {
    let project = Project::new();
    project.rule("narrow", "message = 'm'\n[text]\nregex = 'old_get'");
    project.rule("wide", "message = 'm'\n[text]\nregex = 'old_[a-z]+'").write("a.txt", "ok");
    project.run(&["retire", "narrow"]).exits(0);
    project.run(&["explain", "narrow"]).says("narrow (error, retired;");
    project.remove(".goldsweep/rules/wide.toml");
    project.run(&["rules", "--select", "narrow"]).says("narrow error active");
    project.run(&["explain", "narrow"]).says("narrow (error, active;");
}

#[test]
fn a_partial_clone_fails_only_where_the_missing_base_could_hide_something() {
    let origin = gated();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.write("src/a.js", "console.log(1)\ngo()\n").commit("honest");
    let check_clone = || {
        let (clone, url) = (Project::plain(), format!("file://{}", origin.root().display()));
        clone.git(&["clone", "-q", "--filter=blob:none", &url, "."]);
        clone.check(&["--since", "HEAD~1"])
    };
    assert_eq!(check_clone().exits(0).problems(), ["limited-history src/a.js"]);
    origin.remove(".goldsweep/rules/r.toml").commit("weaken");
    check_clone().exits(2).says("git diff --stat");
}
