//! `gc/dead-scope`, stale exclusions, `gc/untested` and `gc/noisy`.

use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project};

const RULE: &str = ".goldsweep/rules/r.toml";

#[test]
fn a_scope_whose_folder_moved_is_reported_and_follows_it() {
    let project = Project::new();
    project.rule("r", &format!("files = ['src/api/**/*.ts', '*.tsx']\n{NO_CONSOLE}"));
    project.write("src/api/routes.ts", "export const routes = [];\n").commit("start");
    assert_eq!(project.check(&[]).findings(), NONE);
    project.git(&["mv", "src/api", "src/http"]);
    project.write("src/http/new.ts", "console.log(1);\n").commit("move");
    project.check(&[]).says("the rule checks nothing").says("moved `src/api` to `src/http`");
    project.run(&["fix", "--review"]).exits(1);
    assert_eq!(project.check(&[]).findings(), ["src/http/new.ts:1:1 r"]);
}

#[test]
fn a_layout_rule_may_keep_its_scope_empty() {
    let project = Project::new();
    project
        .rule("r", "message = 'm'\nfiles = ['legacy/**']\n[layout]\nforbid = true")
        .write("a.ts", "");
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn an_exclusion_of_nothing_is_stale_and_is_removed() {
    for (before, after) in [
        ("['src/gone/**', 'src/a/**']", "['src/a/**']"),
        ("['src/a/**', 'src/gone/**']", "['src/a/**']"),
        ("[\n  'src/gone/**',\n  'src/a/**',\n]", "[\n  'src/a/**',\n]"),
        ("'src/gone/**'", "[]"),
    ] {
        let project = Project::new();
        project.write("src/a/x.ts", "").write("goldsweep.toml", format!("exclude = {before}\n"));
        project.rule("r", &format!("exclude = {before}\n{NO_CONSOLE}"));
        assert_eq!(
            project.check(&[]).messages(),
            ["The exclusion `src/gone/**` excludes nothing."; 2]
        );
        project.run(&["fix", "--review"]).exits(0);
        assert_eq!(project.read("goldsweep.toml"), format!("exclude = {after}\n"));
        assert_eq!(project.read(RULE), format!("exclude = {after}\n{NO_CONSOLE}"));
    }
}

#[test]
fn foresight_is_questioned_only_by_an_audit_and_ignored_output_never() {
    let project = Project::new();
    project.write(".gitignore", "dist/\n").write("a.ts", "");
    project.rule("r", &format!("exclude = ['*.min.js', 'web/dist/**']\n{NO_OLD}"));
    assert_eq!(project.check(&[]).findings(), NONE);
    assert_eq!(
        project.run(&["audit", "--format", "json"]).messages(),
        ["The exclusion `*.min.js` excludes nothing."]
    );
}

#[test]
fn a_rule_without_examples_is_untested_when_asked() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).rule("tested", NO_OLD).write("a.ts", "");
    assert_eq!(project.check(&[]).findings(), NONE);
    let expected = [format!("{RULE}:2:1 gc/untested")];
    assert_eq!(project.check(&["--select", "gc/untested"]).findings(), expected);
    assert_eq!(project.run(&["audit", "--format", "json"]).findings(), expected);
}

#[test]
fn a_rule_is_noisy_from_five_exceptions_that_outnumber_its_findings() {
    for (allowed, reported, is_noisy) in [(4, 0, false), (5, 4, true), (5, 5, false)] {
        let project = Project::new();
        let code = "old(1); // goldsweep: allow r -- fine\n".repeat(allowed)
            + &"old(2);\n".repeat(reported);
        project.rule("r", NO_OLD).write("a.ts", code);
        assert_eq!(project.check(&[]).stdout.contains("gc/noisy"), is_noisy);
    }
    let project = Project::new();
    project.rule("r", &format!("{NO_OLD}[[exemption]]\nfiles = ['a.ts']\nreason = 'r'"));
    assert_eq!(project.write("a.ts", "old(1);\n".repeat(50)).check(&[]).findings(), NONE);
}
