//! `gc/restated`.

use crate::project::{NONE, Project};

const RULE: &str = r#"
message = "Log through the shared logger."
files = ["src/**"]
[syntax]
language = "typescript"
rule = { pattern = "console.log($$$ARGS)" }
[examples]
bad = ["console.log(user)"]
good = ["logger.info(user)"]
"#;
const ONLY: [&str; 2] = ["--select", "gc/restated"];

fn with_guidance(text: &str) -> Project {
    let project = Project::new();
    project.rule("no-console", RULE).write("src/a.ts", "\n").write("AGENTS.md", text);
    project
}

#[test]
fn only_a_line_that_adds_nothing_is_flagged() {
    let restated = [
        "Never use `console.log`.",
        "Don't call `console.log()`; use `logger.info` instead.",
        "Use the shared logger instead of `console.log(...)`.",
        "**No** `console.log` in `src/`.",
        "Log through the shared logger.",
    ];
    let kept = [
        "Never use `console.log`: it skips redaction, which caused an outage.",
        "Never use `console.log` or `console.error`.",
        "Never use `console.log`. Run the tests first.",
        "Use `console.log` in scripts.",
        "Use `console.log`, not `logger.info`.",
        "Never use `alert`.",
        "Never use `console.log` in these:\n  - workers",
    ];
    let items: String = restated.iter().chain(&kept).map(|line| format!("- {line}\n")).collect();
    let project = with_guidance(&items);
    let run = project.check(&ONLY).exits(0).says("what `no-console` enforces. Line 2 could go.");
    let lines: Vec<_> = run
        .findings()
        .iter()
        .map(|finding| finding.split(':').nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(lines, ["1", "2", "3", "4", "5"]);
    project.run(&["fix", "--review", "--select", "gc/restated"]).exits(0);
    assert_eq!(project.read("AGENTS.md"), kept.map(|line| format!("- {line}\n")).concat());
}

#[test]
fn prose_that_reaches_further_than_the_rule_stays() {
    let project = with_guidance("# Rules\n\nNever use `console.log`.\n");
    assert_eq!(project.check(&ONLY).findings().len(), 1);
    assert_eq!(project.write("server/b.ts", "\n").check(&ONLY).findings(), NONE);
    project.remove("server/b.ts").rule("no-console", &format!("status = 'trial'\n{RULE}"));
    assert_eq!(project.check(&ONLY).findings(), NONE);
}

#[test]
fn the_owner_of_a_retired_rule_enforces_it_too() {
    let project = with_guidance("Never use `console.log`.\n");
    project.rule(
        "wide",
        "message = 'm'\nsyntax = { language = 'typescript', rule.pattern = '$O.log($$$)' }",
    );
    project.run(&["retire", "no-console"]).exits(0);
    project.check(&ONLY).says("`wide`, the owner of `no-console`, enforces");
    project.run(&["retire", "no-console", "--obsolete", "Logs are welcome."]).exits(0);
    assert_eq!(project.check(&ONLY).findings(), NONE);
}
