//! `test`, `rules` and `explain`.

use crate::project::{NO_CONSOLE, Project};

fn tested(rest: &str) -> crate::project::Run {
    Project::plain().rule("r", &format!("{NO_CONSOLE}{rest}")).run(&["test"])
}

#[test]
fn a_miss_and_a_false_alarm_are_different_verdicts() {
    tested("[examples]\nbad = ['console.log(1)']\ngood = ['log(1)']").exits(0).says("2 passed");
    let run = tested("[examples]\nbad = ['log(1)']\ngood = ['console.log(1)']").exits(1);
    run.says("miss[r]").says("r.toml:7:8").says("false alarm[r]").says("r.toml:8:9");
}

#[test]
fn an_example_can_fix_the_lines_and_the_repair() {
    let example = |expectation| {
        let code = "code = \"console.log(1)\\nconsole.log(2)\"";
        tested(&format!(
            "[repair]\nreplace = 'log($$$ARGS)'\n[examples]\nbad = [{{ {code}, {expectation} }}]"
        ))
    };
    example("lines = [1, 2], fixed = \"log(1)\\nlog(2)\"").exits(0);
    example("lines = [1]").exits(1).says("false alarm[r]");
    example("lines = [1, 2, 3]").exits(1).says("miss[r]");
    example("fixed = 'log(1)'").exits(1).says("wrong repair[r]");
}

#[test]
fn an_example_with_a_path_tries_the_scope() {
    let rule = |path| {
        format!(
            "files = ['src/**']{NO_CONSOLE}[examples]\nbad = [{{ path = '{path}', code = 'console.log(1)' }}]"
        )
    };
    Project::plain().rule("r", &rule("src/a.js")).run(&["test"]).exits(0);
    Project::plain()
        .rule("r", &rule("lib/a.js"))
        .run(&["test"])
        .exits(1)
        .says("outside the rule's scope");
}

#[test]
fn a_rule_without_examples_is_named() {
    tested("").exits(0).says("No examples: r");
}

#[test]
fn rules_lists_what_is_on_and_explain_says_why() {
    let project = Project::plain();
    project.rule(
        "r",
        &format!("aliases = ['old']\nrationale = 'It leaks.'\nstatus = 'trial'{NO_CONSOLE}"),
    );
    let listed = project.run(&["rules"]).exits(0).says("r error trial Log through").stdout;
    assert!(!listed.contains("hygiene/"));
    project.run(&["rules", "--all"]).says("hygiene/conflict-marker error off");
    project.run(&["explain", "old"]).exits(0).says("Why: It leaks.");
    project.run(&["explain", "nothing"]).exits(2);
}
