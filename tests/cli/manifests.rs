//! What is known of packages, and what is said when a manifest cannot be read.

use crate::project::{NONE, Project, Run};

fn with_files(project: Project, files: &[(&str, &str)]) -> Project {
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project
}

fn with_guidance(guidance: &str, files: &[(&str, &str)]) -> Project {
    let project = with_files(Project::new(), files);
    project.write("AGENTS.md", format!("# Checks\n\n```sh\n{guidance}\n```\n")).commit("Start");
    project
}

fn dead_commands(project: &Project) -> Run {
    project.check(&["--select", "ai/dead-command"])
}

#[test]
fn a_broken_manifest_is_named_once_by_import_rules_also_on_a_warm_cache() {
    let cases = [
        (["a.ts", "b.ts"], "import 'lib';", "package.json", "{\n,,}"),
        (["a.py", "b.py"], "import lib", "pyproject.toml", "\n[project"),
        (["src/lib.rs", "src/b.rs"], "use lib::a;", "Cargo.toml", "\n[package"),
    ];
    for (importers, code, manifest, text) in cases {
        let project = Project::with_matcher("$TO", "imports", "ban_packages = 'lib'");
        project.write(importers[0], code).write(importers[1], code).write(manifest, text);
        for _ in 0..2 {
            let run = project.check(&[]).exits(2).says("invalid at line 2").says("Fix that line");
            assert_eq!(run.problems(), [format!("unreadable {manifest}")]);
            assert_eq!(run.messages(), ["lib", "lib"]);
        }
    }
}

#[test]
fn a_manifest_that_no_import_depends_on_is_not_read() {
    let project = Project::with_matcher("$TO", "imports", "ban_packages = 'lib'");
    let files = [
        ("a/Cargo.toml", "package.name = 'a'"),
        ("a/src/lib.rs", "use lib::a;"),
        ("b/Cargo.toml", "["),
        ("package.json", "{"),
    ];
    let run = with_files(project, &files).check(&[]);
    assert_eq!(run.messages(), ["lib"]);
    assert_eq!(run.problems(), NONE);
}

#[test]
fn a_changed_workspace_changes_what_its_unchanged_members_inherit() {
    let project = Project::with_matcher("$PACKAGE $VERSION", "dependency", "pinned = true");
    project.write("a/package.json", r#"{"dependencies": {"x": "catalog:"}}"#);
    for (version, expected) in [("^1", &["x ^1"][..]), ("1.0.0", &[]), ("^1", &["x ^1"])] {
        project.write("pnpm-workspace.yaml", format!("catalog: {{x: {version}}}"));
        assert_eq!(project.check(&[]).messages(), expected);
    }
}

#[test]
fn a_broken_workspace_is_blamed_and_not_its_member() {
    let project = Project::with_matcher("$PACKAGE", "dependency", "pinned = true");
    project.write("a/package.json", r#"{"dependencies": {"x": "catalog:", "y": "^1"}}"#);
    project.write("pnpm-workspace.yaml", "catalog:\n  x: a: b\n");
    let run = project.check(&[]).says("YAML is invalid at line 2");
    assert_eq!(run.messages(), ["y"]);
    assert_eq!(run.problems(), ["undetermined pnpm-workspace.yaml"]);
}

#[test]
fn a_command_is_neither_dead_nor_alive_by_a_manifest_that_cannot_be_read() {
    let cases: [(_, &[(&str, &str)], _); 3] = [
        ("npm run lint", &[("package.json", "{,,}")], "package.json"),
        ("cargo test -p core", &[("Cargo.toml", "[package")], "Cargo.toml"),
        ("make lint", &[("Makefile", "include a.mk"), ("a.mk", "\0\0\u{1}\u{2}\0\u{3}\0")], "a.mk"),
    ];
    for (command, files, culprit) in cases {
        let run = dead_commands(&with_guidance(command, files));
        assert_eq!(run.messages(), NONE);
        assert_eq!(run.problems(), [format!("undetermined {culprit}")]);
    }
}

#[test]
fn a_file_that_is_included_twice_hides_no_dead_target() {
    let files = [
        ("Makefile", "include a.mk b.mk # shared rules\n"),
        ("a.mk", "include b.mk\nlint:\n"),
        ("b.mk", "test:\n"),
    ];
    let run = dead_commands(&with_guidance("make lint\nmake test\nmake deploy", &files));
    assert_eq!(run.messages(), ["`Makefile` has no target `deploy`."]);
}
