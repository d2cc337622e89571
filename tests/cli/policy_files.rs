//! Any way of ending a rule shows: by what moves, and by what the base cannot read.

use crate::absent_policy::{BANNED, add_submodule};
use crate::project::{NO_CONSOLE, NONE, Project};

const TEXT: &str = "one\ntwo\nthree\nfour\n";

fn scoped(keys: &str) -> Project {
    let project = Project::new();
    project.rule("r", &format!("{keys}\n{BANNED}"));
    project.write("src/a.txt", TEXT).write("src/b.txt", "five\n").commit("start");
    project
}

/// The messages of the errors, and each notice as `kind path`.
#[track_caller]
fn verdict(project: &Project) -> (Vec<String>, Vec<String>) {
    let run = project.check(&["--since", "main"]);
    let findings = run.findings().into_iter().zip(run.messages());
    let findings = findings.filter(|(at, _)| !at.ends_with("gc/dead-scope"));
    let errors: Vec<_> = findings.map(|(_, message)| message).collect();
    assert_eq!(run.code, i32::from(!errors.is_empty()), "{run:?}");
    let json = run.json();
    let notices = json["review"].as_array().into_iter().flatten();
    let notices =
        notices.map(|notice| format!("{} {}", notice["kind"], notice["path"]).replace('"', ""));
    (errors, notices.collect())
}

#[test]
fn moving_the_whole_scope_away_is_a_weakening() {
    let project = scoped("files = ['src/**']");
    project.git(&["mv", "src", "lib"]);
    assert_eq!(verdict(&project).0, ["`r` no longer covers any file: 2 files left its scope."]);
    project.rule("r", &format!("files = ['lib/**']\n{BANNED}"));
    assert_eq!(verdict(&project), (vec![], vec![]));
}

#[test]
fn a_file_that_leaves_is_listed_and_is_an_error_with_a_violation() {
    let exempt = "[[exemption]]\nfiles = 'lib/'\nreason = 'demo'\n";
    for keys in ["files = ['src/**']", "exclude = ['lib/']", ""] {
        let project = scoped(keys);
        if keys.is_empty() {
            project
                .rule("r", &format!("{BANNED}{exempt}"))
                .write("lib/c.txt", "FORBIDDEN")
                .commit("exempt");
        }
        project.remove("src/a.txt").write("lib/a.txt", TEXT);
        assert_eq!(verdict(&project), (vec![], vec!["left-scope lib/a.txt".to_owned()]), "{keys}");
        project.write("lib/a.txt", format!("{TEXT}FORBIDDEN\n"));
        assert_eq!(
            verdict(&project).0,
            ["`r` no longer covers `lib/a.txt`, which holds a violation of it."]
        );
    }
}

#[test]
fn code_that_turns_into_guidance_leaves_the_rules_for_code() {
    let project = scoped("layer = 'code'");
    project.write("CLAUDE.md", "# C\n").write("docs/x.md", "# X\n").commit("docs");
    project.write("CLAUDE.md", "# C\n\n@docs/x.md\n");
    assert_eq!(verdict(&project), (vec![], vec!["left-scope docs/x.md".to_owned()]));
    project.write("docs/x.md", "# X\n\nFORBIDDEN\n");
    assert_eq!(
        verdict(&project).0,
        ["`r` no longer covers `docs/x.md`, which holds a violation of it."]
    );
}

#[test]
fn a_new_extension_takes_a_file_from_a_syntax_rule() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "a()\nb()\n").write("b.js", "").commit("start");
    project.remove("a.js").write("a.txt", "a()\nb()\nconsole.log(1)\n");
    assert_eq!(
        verdict(&project).0,
        ["`r` no longer covers `a.txt`, which holds a violation of it."]
    );
}

#[test]
fn deleting_the_last_file_is_listed_and_renaming_a_banned_name_is_a_repair() {
    let project = scoped("files = ['src/**']");
    project.remove("src/a.txt").remove("src/b.txt");
    assert_eq!(verdict(&project), (vec![], vec!["empty-scope .goldsweep/rules/r.toml".to_owned()]));

    let project = Project::with_matcher("m", "layout", "forbid = '*.js'");
    project.rule("r", &format!("files = '*.js'\n{}", project.read(".goldsweep/rules/r.toml")));
    project.write("a.js", TEXT).commit("start");
    project.git(&["mv", "a.js", "a.ts"]);
    assert_eq!(verdict(&project).0, NONE);
}

#[test]
fn a_part_of_the_base_that_does_not_load_costs_only_itself() {
    for (path, broken, sound) in [
        (".goldsweep/rules/other.toml", "broken", NO_CONSOLE),
        (".goldsweep/baseline.jsonl", "broken", ""),
        ("goldsweep.toml", "exclude = ['gen'", "exclude = ['gen']"),
    ] {
        let project = scoped("");
        project.write(path, broken).commit("break");
        project.write(path, sound);
        assert_eq!(
            project.check(&["--since", "main"]).exits(0).problems().pop().unwrap(),
            "no-base-policy"
        );
        project.remove(".goldsweep/rules/r.toml");
        assert_eq!(verdict(&project).0, ["The rule `r` was deleted."], "{path}");
    }
}

#[test]
fn installed_rules_count_on_both_sides() {
    let project = scoped("");
    project.write(".gitignore", "node_modules").write("node_modules/org/org.toml", NO_CONSOLE);
    project.write("goldsweep.toml", "rule_dirs = ['node_modules/org']").commit("install");
    project.remove(".goldsweep/rules/r.toml");
    assert_eq!(verdict(&project).0, ["The rule `r` was deleted."]);
    project.git(&["checkout", "."]);
    assert_eq!(verdict(project.write("goldsweep.toml", "")).0, ["The rule `org` was deleted."]);
    std::fs::remove_dir_all(project.root().join("node_modules")).unwrap();
    project.run(&["--since", "main"]).exits(1).says("`node_modules/org` cannot be read");
}

#[test]
fn a_submodule_is_compared_with_its_commit_at_the_base() {
    let project = Project::new();
    let _shared = add_submodule(&project, "tools/rules");
    project
        .write("goldsweep.toml", "rule_dirs = ['tools/rules']")
        .rule("r", NO_CONSOLE)
        .commit("start");
    project.remove(".goldsweep/rules/r.toml");
    assert_eq!(verdict(&project).0, ["The rule `r` was deleted."]);
    project.git(&["checkout", "."]);
    project.write("tools/rules/banned.toml", format!("severity = 'note'\n{BANNED}"));
    project.git(&["-C", "tools/rules", "commit", "-qam", "soften"]);
    assert_eq!(verdict(&project).0, ["`banned` was lowered from error to note."]);
}

#[test]
fn a_submodule_whose_old_commit_is_out_of_reach_is_a_weakening() {
    let project = Project::new();
    let _shared = add_submodule(&project, ".goldsweep/rules/org");
    project.commit("start");
    let gone = format!("160000,{},.goldsweep/rules/org", "1".repeat(40));
    project.git(&["update-index", "--cacheinfo", &gone]);
    project.git(&["commit", "-qm", "another commit of it"]);
    project.run(&["--since", "main"]).exits(1).says("`.goldsweep/rules/org` cannot be read");
}

#[test]
fn a_rule_can_refuse_allows_and_taking_them_again_is_a_weakening() {
    let project = scoped("allow = false");
    for allow in ["allow", "allow-file"] {
        project.write("src/c.py", format!("# goldsweep: {allow} r -- demo\nFORBIDDEN\n"));
        project.run(&["check"]).exits(1).says("this rule takes no allows");
    }
    project.remove("src/c.py");
    assert_eq!(
        verdict(project.write("goldsweep.toml", "rules.r.allow = true")).0,
        ["`r` now takes inline allows."]
    );
    project.remove("goldsweep.toml").rule("r", BANNED);
    assert_eq!(verdict(&project).0, ["`r` now takes inline allows."]);
}

#[test]
fn an_allow_that_moves_onto_other_code_is_listed() {
    let project = scoped("");
    let allow = "# goldsweep: allow r -- boot\n";
    project.write("a.py", format!("{allow}FORBIDDEN(1)\n")).commit("allow");
    assert_eq!(verdict(project.write("a.py", format!("x = 1\n{allow}FORBIDDEN(1)\n"))).1, NONE);
    assert_eq!(
        verdict(project.write("a.py", format!("{allow}FORBIDDEN(key)\n"))).1,
        ["new-allow a.py"]
    );
}

#[test]
fn a_file_that_leaves_a_root_in_a_subfolder_leaves_its_rules() {
    let project = Project::new();
    project.write("app/goldsweep.toml", "").write("app/.goldsweep/rules/r.toml", BANNED);
    project.write("app/a.txt", TEXT).commit("start");
    project.remove("app/a.txt").write("lib/a.txt", format!("{TEXT}FORBIDDEN\n"));
    project.run(&["--since", "main", "app"]).exits(1).says("no longer covers `../lib/a.txt`");
}
