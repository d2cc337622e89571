//! A file's role comes from what the repository says of it.

use crate::project::{NONE, Project, Run};

const DEFINITION: &str = "export function loadUserProfile() {}\n";
const GONE: [&str; 1] = ["`loadUserProfile` is no longer in the code."];

/// Guidance names a function that `home` defined as `text`, until the last commit.
fn after_deleting(home: &str, text: &str) -> Project {
    let project = Project::new();
    project.write("AGENTS.md", "# Guide\n\nCall `loadUserProfile` for the current user.\n");
    project.write(home, text).write("src/main.ts", "export {};\n").commit("Add profiles");
    project.remove(home).commit("Drop profiles");
    project
}

fn dead_symbols(project: &Project, args: &[&str]) -> Run {
    project.check(&[&["--select", "ai/dead-symbol"], args].concat())
}

#[test]
fn a_name_that_survives_only_in_foreign_code_is_gone() {
    let named = r#"{"name": "a"}"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: &[(&str, Files<'_>, bool)] = &[
        ("lib/a.ts", &[], false),
        ("lib/a.ts", &[(".gitattributes", "lib/** linguist-vendored")], true),
        ("lib/a.ts", &[("lib/.gitattributes", "*.ts linguist-vendored=true")], true),
        ("lib/a.ts", &[("lib/.cargo-checksum.json", "{}")], true),
        ("vendor/a/a.ts", &[("vendor/a/package.json", named)], true),
        ("vendor/a/a.ts", &[(".gitattributes", "vendor/** -linguist-vendored")], false),
        (
            "vendor/a/a.ts",
            &[("vendor/a/package.json", named), ("pnpm-workspace.yaml", "packages: [vendor/*]")],
            false,
        ),
        ("services/db-snapshots/a.ts", &[("services/db-snapshots/package.json", named)], false),
    ];
    for &(copy, files, is_gone) in cases {
        let project = after_deleting("src/user.ts", DEFINITION);
        project.write(copy, DEFINITION);
        files.iter().for_each(|(path, text)| _ = project.write(path, text));
        let messages = dead_symbols(&project, &[]).messages();
        assert_eq!(messages, GONE[..usize::from(is_gone)], "{copy} with {files:?}");
    }
}

#[test]
fn cached_history_follows_a_change_of_roles() {
    let project = after_deleting("apps/vendor/user.ts", DEFINITION);
    assert_eq!(dead_symbols(&project, &[]).messages(), NONE);
    project.write(".gitattributes", "apps/vendor/** -linguist-vendored\n");
    assert_eq!(dead_symbols(&project, &[]).messages(), GONE);
    project.remove(".gitattributes");
    assert_eq!(dead_symbols(&project, &[]).messages(), NONE);
}

#[test]
fn staged_files_are_judged_by_the_staged_attributes() {
    let project = after_deleting("src/user.ts", DEFINITION);
    project.write("lib/a.ts", DEFINITION).commit("Copy profiles");
    project.write(".gitattributes", "lib/** linguist-vendored\n").git(&["add", "-A"]);
    project.write(".gitattributes", "");
    assert_eq!(dead_symbols(&project, &["--staged"]).messages(), GONE);
    assert_eq!(dead_symbols(&project, &[]).messages(), NONE);
}

#[test]
fn a_role_that_cannot_be_decided_is_a_problem_and_no_finding() {
    let project = after_deleting("src/user.ts", DEFINITION);
    project.write("package.json", "{").write("vendor/a/package.json", "{}");
    let run = dead_symbols(project.write("vendor/a/a.ts", DEFINITION), &[]);
    assert_eq!(run.messages(), NONE);
    assert_eq!(run.problems(), ["undetermined package.json"]);
}

#[test]
fn only_a_real_definition_can_be_lost() {
    let cases = [
        ("src/a.ts", "// function loadUserProfile() {}\n", false),
        ("src/a.py", "HELP = '''\ndef loadUserProfile(): pass\n'''\n", false),
        ("src/a.ts", "function f(\n  loadUserProfile: Loader\n) {}\n", false),
        ("src/a.test.ts", DEFINITION, false),
        ("tests/support.ts", DEFINITION, true),
        ("src/a.js", "exports.loadUserProfile = () => {};\n", true),
        ("src/a.go", "package a\n\nvar (\n\tloadUserProfile func()\n)\n", true),
        ("src/a.rb", "def loadUserProfile\nend\n", true),
    ];
    for (home, text, is_lost) in cases {
        let messages = dead_symbols(&after_deleting(home, text), &[]).messages();
        assert_eq!(messages, GONE[..usize::from(is_lost)], "{text}");
    }
}
