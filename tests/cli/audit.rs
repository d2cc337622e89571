//! `audit`, and `gc/redundant` as a finding like any other.

use serde_json::Value;

use crate::project::{NONE, Project, Run};

pub(crate) fn text_rule(regex: &str, keys: &str) -> String {
    format!("message = 'm'\n{keys}\n[text]\nregex = '{regex}'\n")
}

pub(crate) fn audit(project: &Project, args: &[&str]) -> Run {
    project.run(&[&["audit", "--format", "json"], args].concat())
}

/// The rules that `gc/redundant` flags, each as `id strength`.
pub(crate) fn redundant(run: &Run) -> Vec<String> {
    let json = run.json();
    let verdicts =
        json["rules"].as_array().unwrap().iter().filter(|verdict| verdict["strength"].is_string());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    verdicts
        .map(|verdict| format!("{} {}", text(&verdict["rule"]), text(&verdict["strength"])))
        .collect()
}

fn pair() -> Project {
    let project = Project::new();
    project.rule("narrow", &text_rule("old_call", "")).rule("wide", &text_rule("old_", ""));
    project.write("a.txt", "clean\n");
    project
}

const FOUND: [&str; 1] = [".goldsweep/rules/narrow.toml:3:1 gc/redundant"];
const ONLY: [&str; 2] = ["--select", "gc/redundant"];

#[test]
fn an_audit_gives_a_verdict_on_each_rule_and_leaves_code_findings_out() {
    let project = pair();
    project.write("a.txt", "old_call\nold_name # goldsweep: allow wide -- kept\n");
    let run = audit(&project, &[]).exits(0);
    assert!(run.findings().contains(&FOUND[0].to_owned()));
    assert!(run.findings().iter().all(|finding| finding.contains(" gc/")));
    let rules = &run.json()["rules"];
    assert_eq!(rules[0]["verdict"], "redundant");
    assert_eq!(rules[0]["findings"], 1);
    assert!(rules[0]["evidence"].to_string().contains("wide.toml"));
    assert_eq!(rules[1]["rule"], "wide");
    assert_ne!(rules[1]["verdict"], "redundant");
    project.run(&["audit"]).says("narrow redundant (proved)");
    project.run(&["audit", "--format", "markdown"]).says("| `narrow` | redundant (proved) |");
    audit(&project, &["--fail-on", "warning"]).exits(1);
    assert_eq!(redundant(&audit(&project, &["narrow"])), ["narrow proved"]);
    assert_eq!(redundant(&audit(&project, &["wide"])), NONE);
    assert_eq!(audit(&project, &ONLY).findings(), FOUND);
    project.run(&["audit", "narow"]).exits(2).says("Did you mean `narrow`?");
}

#[test]
fn the_baseline_allows_exemptions_and_sarif_carry_it() {
    let project = pair();
    assert_eq!(project.check(&ONLY).exits(0).findings(), FOUND);
    project.run(&["check", "--format", "sarif"]).says("\"ruleId\": \"gc/redundant\"");
    assert_eq!(project.check(&["a.txt"]).findings(), NONE);

    project.run(&["baseline"]).exits(0);
    assert_eq!(project.check(&ONLY).findings(), NONE);
    project.remove(".goldsweep/baseline.jsonl");

    let exemption = "[[rules.'gc/redundant'.exemption]]\nfiles = ['narrow.toml']\nreason = 'kept'";
    assert_eq!(project.write("goldsweep.toml", exemption).check(&ONLY).findings(), NONE);
    project.remove("goldsweep.toml");

    let allow = "# goldsweep: allow-file gc/redundant -- its message is better";
    project.rule("narrow", &text_rule("old_call", allow));
    let run = project.check(&ONLY);
    assert_eq!((run.findings().len(), &run.json()["summary"]["suppressed"]), (0, &1.into()));
}

#[test]
fn a_change_is_told_only_of_the_redundancy_that_it_brings() {
    let project = Project::new();
    project.rule("narrow", &text_rule("old_call", "")).write("a.txt", "clean\n").commit("one");
    project.rule("wide", &text_rule("old_", ""));
    let since = [&ONLY[..], &["--since", "HEAD"]].concat();
    assert_eq!(project.check(&since).findings(), FOUND);
    project.commit("two");
    assert_eq!(project.write("a.txt", "other\n").check(&since).findings(), NONE);
}

#[test]
fn of_equal_rules_one_stays() {
    let project = Project::new();
    for (id, regex) in [("a", "ab+"), ("b", "abb*"), ("c", "ab"), ("d", "ab")] {
        project.rule(id, &text_rule(regex, ""));
    }
    assert_eq!(redundant(&audit(&project, &[])), ["b proved", "c proved", "d proved"]);
    project.rule("d", &(text_rule("ab", "") + "[repair]\nreplace = 'x'"));
    assert_eq!(redundant(&audit(&project, &[])), ["a proved", "b proved", "c proved"]);
}

#[test]
fn the_owner_must_reach_as_far_and_weigh_as_much() {
    let exempt = |glob| format!("exemption = [{{ files = ['{glob}'], reason = 'r' }}]");
    let cases = [
        ("files = ['src/api/*.py']", "files = ['src/**']", true),
        ("files = ['src/**/*.{js,ts}']", "files = ['*.js', '*.ts']", true),
        ("files = ['src/**']", "exclude = ['/docs/']", true),
        ("files = ['src/**']", "exclude = ['docs/']", false),
        ("files = ['src/**']", "files = ['src/**', '!*.md']", false),
        ("files = ['src/**/*.py']", "files = ['src/**', '!*.md']", false),
        ("files = ['src/*.py']\nexclude = ['*.md']", "files = ['src/**', '!*.md']", true),
        ("", "files = ['src/**']", false),
        ("exclude = ['tests/**']", &exempt("tests/unit/**"), true),
        (&exempt("tests/unit/**"), &exempt("tests/**"), false),
        ("", "exemption = [{ files = ['a'], reason = 'r', expires = 2020-01-01 }]", true),
        ("severity = 'warning'", "", true),
        ("", "severity = 'warning'", false),
        ("", "status = 'trial'", false),
        ("", "status = 'retired'", false),
        ("layer = 'code'", "", true),
        ("", "layer = 'code'", false),
    ];
    for (narrow, wide, is_covered) in cases {
        let project = pair();
        project
            .rule("narrow", &text_rule("old_call", narrow))
            .rule("wide", &text_rule("old_", wide));
        let found = project.check(&ONLY).findings();
        assert_eq!(found.len(), usize::from(is_covered), "{narrow} within {wide}");
    }
}

#[test]
fn an_inline_allow_of_the_owner_alone_keeps_the_rule() {
    let project = pair();
    project.write("a.py", "old_call()  # goldsweep: allow wide -- needed\n");
    assert_eq!(redundant(&audit(&project, &[])), NONE);
}

#[test]
fn equal_findings_are_only_observed_and_a_huge_automaton_is_unknown() {
    let project = Project::new();
    project.rule("digits", &text_rule("v[0-7]", "")).rule("later", &text_rule("v[3-9]", ""));
    project.write("a.txt", "v4 v5\n");
    let run = audit(&project, &[]).says("is not proved to report");
    assert_eq!(redundant(&run), ["later observed"]);
    assert_eq!(project.check(&ONLY).findings(), NONE);
    project.rule("later", &text_rule("v[3-9]", "examples = { bad = ['v9'] }"));
    project.rule("digits", &text_rule("v[0-7]", "examples = { bad = ['v0'] }"));
    assert_eq!(redundant(&audit(&project, &[])), NONE);

    let project = Project::new();
    project.rule("a", &text_rule("x[xy]{30}z", "")).rule("b", &text_rule("x[xy]{30}[zw]", ""));
    project.write("goldsweep.toml", "ignore = ['gc/untested']");
    assert_eq!(redundant(&audit(&project, &[])), ["a unknown"]);
}

#[test]
fn rules_outside_the_root_and_built_in_owners_count() {
    let project = Project::new();
    project.write("goldsweep.toml", "packs = ['rust']").write("a.rs", "fn f() {}\n");
    let copy = include_str!("../../rules/packs/rust/dbg.toml").replace("rust/dbg", "mine");
    project.write("../rules/mine.toml", copy);
    let run = audit(&project, &["--rules", "../rules", "--select", "gc/redundant"]);
    assert_eq!(run.findings(), ["goldsweep.toml:1:1 gc/redundant"]);
    assert_eq!(redundant(&run), ["mine proved"]);
}
