//! `[syntax]`.

use crate::project::{NO_CONSOLE, Project};

fn with_rule(language: &str, rest: &str) -> Project {
    let project = Project::new();
    project.rule("r", &format!("message = 'm'\n[syntax]\nlanguage = '{language}'\n{rest}"));
    project
}

#[test]
fn a_pattern_matches_code_and_not_its_mention() {
    let project = Project::new();
    project
        .rule("r", NO_CONSOLE)
        .write("a.js", "// console.log(1)\n'console.log(2)';\nconsole.log(console.log(3));");
    assert_eq!(project.check(&[]).exits(1).findings(), ["a.js:3:1 r", "a.js:3:13 r"]);
}

#[test]
fn typescript_includes_tsx_and_html_includes_its_scripts() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.tsx", "<a>{console.log(1)}</a>");
    project.write("b.html", "<p>console.log(1)</p>\n<script>console.log(2)</script>");
    assert_eq!(project.check(&[]).findings(), ["a.tsx:1:5 r", "b.html:2:9 r"]);
}

#[test]
fn a_go_or_c_call_needs_no_context() {
    let go = with_rule("go", "rule.pattern = 'fmt.Println($A)'");
    assert_eq!(
        go.write("a.go", "package a\nfunc f() { fmt.Println(1) }").check(&[]).findings(),
        ["a.go:2:12 r"]
    );
    let c = with_rule("c", "rule.pattern = 'gets($A)'");
    assert_eq!(c.write("a.c", "void f() { gets(a); }").check(&[]).findings(), ["a.c:1:12 r"]);
}

#[test]
fn constraints_utils_and_transforms_work_as_in_ast_grep() {
    let rule = r#"
message = "Call $UPPER."
[syntax]
language = "python"
rule = { pattern = "$F($$$)", not = { matches = "in-test" } }
utils.in-test.inside = { kind = "function_definition", regex = "^def test_", stopBy = "end" }
constraints.F.regex = "^(eval|exec)$"
transform.UPPER.convert = { source = "$F", toCase = "upperCase" }
"#;
    let project = Project::new();
    project.rule("r", rule).write("a.py", "eval(a)\nevaluate(a)\ndef test_a():\n  exec(a)\n");
    assert_eq!(project.check(&[]).messages(), ["Call EVAL."]);
}

#[test]
fn a_query_applies_its_predicates() {
    let project = Project::new();
    let query = "(function_item name: (identifier) @name (#match? @name \"_v[0-9]$\")) @match";
    project.rule(
        "r",
        &format!("message = 'Rename $name.'\n[syntax]\nlanguage = 'rust'\nquery = '{query}'"),
    );
    let run = project.write("a.rs", "fn a() {}\nfn a_v2() {}\n").check(&[]);
    assert_eq!(run.findings(), ["a.rs:2:1 r"]);
    assert_eq!(run.messages(), ["Rename a_v2."]);
}

#[test]
fn ast_greps_own_ignore_comment_hides_nothing() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "// ast-grep-ignore\nconsole.log(1)");
    assert_eq!(project.check(&[]).findings(), ["a.js:2:1 r"]);
}

#[test]
fn syntax_that_the_grammar_lacks_is_named_and_fails_nothing() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.js", "console.log(1);\nlet = = console.log[(0)];\n");
    let run = project.check(&["--fail-on", "never"]).exits(0).says("cannot parse line 2");
    assert_eq!(run.findings(), ["a.js:1:1 r"]);
    assert_eq!(run.problems(), ["syntax-error a.js"]);
}

#[test]
fn new_writes_a_working_rule_for_every_language() {
    let project = Project::new();
    let languages = "bash c cpp csharp css dart elixir go haskell hcl html java javascript json kotlin lua \
        markdown nix php python ruby rust scala solidity swift tsx typescript yaml zig";
    for language in languages.split_whitespace() {
        project.run(&["new", language, "--language", language]).exits(0);
    }
    project.run(&["new", "team/plain"]).exits(0);
    project.run(&["test"]).exits(0).says("30 rules, 60 examples: 60 passed");
    project.run(&["new", "go"]).exits(2).says("already a rule `go`");
    project.run(&["new", "../out"]).exits(2).says("cannot be a rule's id");
}
